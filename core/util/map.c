#include "util/map.h"

#include <stdint.h>
#include <string.h>

struct map_slot {
    const char *key;
    const void *value;
    uint64_t hash;
};

// Some keys are kilobytes long, so this takes eight bytes at a time.
static uint64_t hash_of(const char *key)
{
    uint64_t hash = 0, word;
    size_t left = strlen(key);
    for (; left >= sizeof word; left -= sizeof word, key += sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 0x100000001b3;
    return hash ^ hash >> 32;
}

static struct map_slot *find_slot(const struct map *map, const char *key, uint64_t hash)
{
    for (uint64_t place = hash;; place++) {
        struct map_slot *slot = &map->slots[place & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

struct map map_with_room(struct arena *arena, size_t count)
{
    size_t capacity = 16;
    while (capacity < count * 2)
        capacity *= 2;
    return (struct map){NEW_ARRAY(arena, struct map_slot, capacity), 0, capacity};
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? (void *)find_slot(map, key, hash_of(key))->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, const void *value)
{
    if (map->count * 2 >= map->capacity) {
        struct map old = *map;
        map->capacity = old.capacity ? old.capacity * 4 : 16;
        map->slots = NEW_ARRAY(arena, struct map_slot, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                *find_slot(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
    uint64_t hash = hash_of(key);
    struct map_slot *slot = find_slot(map, key, hash);
    map->count += !slot->key;
    *slot = (struct map_slot){key, value, hash};
}
