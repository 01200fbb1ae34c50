// A hash table from strings to pointers. A zeroed map is empty; keys are not copied.
#pragma once

#include "util/arena.h"

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

struct map map_with_room(struct arena *arena, size_t count); // holds this many without growing
void *map_get(const struct map *map, const char *key);       // NULL when absent
void map_put(struct arena *arena, struct map *map, const char *key, const void *value);
