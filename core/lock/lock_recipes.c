// The lock's pins of recipe repositories, which all targets share.
#include "lock/lock.h"

#include "lock/lock_state.h"

static json_t *find_recipes(const json_t *root, const char *url)
{
    size_t index;
    json_t *entry;
    json_array_foreach (json_object_get(root, "recipes"), index, entry)
        if (text_equal(json_text(entry, "url"), url))
            return entry;
    return NULL;
}

struct locked_recipes lock_recipes(const struct lock *lock, const char *url)
{
    const json_t *entry = find_recipes(lock->root, url);
    return (struct locked_recipes){
        .ref = text_copy(lock->arena, json_text(entry, "ref")),
        .commit = text_copy(lock->arena, json_text(entry, "commit")),
    };
}

void lock_record_recipes(struct lock *lock, const char *url, struct locked_recipes recipes)
{
    json_t *entry = find_recipes(lock->root, url);
    if (!json_object_get(lock->root, "recipes"))
        json_object_set_new(lock->root, "recipes", json_array());
    if (!entry) {
        entry = json_object();
        json_array_append_new(json_object_get(lock->root, "recipes"), entry);
    }
    PUSH(lock->arena, lock->used_recipes, url);
    json_object_clear(entry);
    json_set_text(entry, "url", url);
    json_set_text(entry, "ref", recipes.ref);
    json_set_text(entry, "commit", recipes.commit);
}

strings lock_unused_recipes(const struct lock *lock)
{
    strings unused = {0};
    const json_t *pins = json_object_get(lock->root, "recipes");
    for (size_t i = 0; i < json_array_size(pins); i++) {
        const json_t *pin = json_array_get(pins, i);
        const char *url = json_text(pin, "url"), *ref = json_text(pin, "ref");
        if (!strings_have(lock->used_recipes, url))
            PUSH(lock->arena, unused,
                 text_format(lock->arena, "%s#%s", url, ref ? ref : json_text(pin, "commit")));
    }
    return unused;
}

void lock_drop_unused_recipes(struct lock *lock)
{
    json_t *pins = json_object_get(lock->root, "recipes");
    for (size_t i = json_array_size(pins); i-- > 0;)
        if (!strings_have(lock->used_recipes, json_text(json_array_get(pins, i), "url")))
            json_array_remove(pins, i);
}

static void add_move(const struct lock *lock, const json_t *pin, recipes_moves *moves)
{
    struct arena *arena = lock->arena;
    const char *url = json_text(pin, "url");
    const char *from = json_text(find_recipes(lock->saved, url), "commit");
    const char *to = json_text(find_recipes(lock->root, url), "commit");
    if (!text_equal(from, to))
        PUSH(arena, *moves, {text_copy(arena, url), text_copy(arena, from), text_copy(arena, to)});
}

recipes_moves lock_recipes_moves(const struct lock *lock)
{
    recipes_moves moves = {0};
    const json_t *now = json_object_get(lock->root, "recipes");
    const json_t *before = json_object_get(lock->saved, "recipes");
    for (size_t i = 0; i < json_array_size(now); i++)
        add_move(lock, json_array_get(now, i), &moves);
    for (size_t i = 0; i < json_array_size(before); i++)
        if (!find_recipes(lock->root, json_text(json_array_get(before, i), "url")))
            add_move(lock, json_array_get(before, i), &moves);
    return moves;
}
