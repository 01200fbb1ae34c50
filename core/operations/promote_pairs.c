#include "operations/promote_pairs.h"

#include "util/path.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

// Reads N, VARIANT=N or VARIANT/DIST-ARCH=N. `places` are the repositories in FROM, and `numbers`
// has an item for each.
static bool read_at(struct arena *arena, const char *text, strings places, int *numbers,
                    struct error *error)
{
    const char *equals = strrchr(text, '='), *digits = equals ? equals + 1 : text;
    bool is_number =
        strspn(digits, "0123456789") == strlen(digits) && strlen(digits) <= MOST_DIGITS;
    int number = is_number ? (int)strtol(digits, NULL, 10) : 0;
    if (!number)
        return error_set(
            error, ERROR_INPUT,
            "--at takes a publication's number, as `hpcbuild history` lists it, not '%s'", text);
    const char *name = equals ? text_slice(arena, text, (size_t)(equals - text)) : NULL;
    size_t matches = 0, position = 0;
    for (size_t i = 0; i < places.count; i++) {
        if (name && !path_below(places.items[i], name))
            continue;
        matches++;
        position = i;
    }
    if (matches == 1) {
        numbers[position] = number;
        return true;
    }
    if (!*places.items[0])
        return error_set(error, ERROR_INPUT, "--at %s: FROM is one repository, so write --at %d",
                         text, number);
    return error_set(
        error, ERROR_INPUT,
        "--at %s: each repository has its own numbers; write --at REPOSITORY=%d, with one of %s",
        text, number, strings_join(arena, places, ", "));
}

static struct repository repository_in(struct runtime *runtime, const char *top, const char *place)
{
    return place_repository(runtime, *place ? path_join(runtime->arena, top, place) : top);
}

bool promote_find_pairs(struct runtime *runtime, const char *from, const char *to,
                        const struct operation_options *options, promotions *all,
                        struct error *error)
{
    struct arena *arena = runtime->arena;
    strings places = place_repositories_in(arena, from);
    if (!places.count)
        PUSH(arena, places, ""); // FROM itself
    else if (path_exists(path_join(arena, to, RECORD_NAME)))
        return error_set(
            error, ERROR_INPUT,
            "%s is an --out folder, and %s is a repository; name a repository such as %s", from, to,
            path_join(arena, from, places.items[0]));
    int *numbers = NEW_ARRAY(arena, int, places.count);
    FOR_EACH (text, options->at)
        if (!read_at(arena, *text, places, numbers, error))
            return false;
    for (size_t i = 0; i < places.count; i++) {
        if (options->at.count && !numbers[i])
            continue;
        struct promotion *promotion = NEW(arena, struct promotion);
        *promotion = (struct promotion){
            .from = repository_in(runtime, from, places.items[i]),
            .to = {.options = options, .repository = repository_in(runtime, to, places.items[i])},
            .base_lock.fd = -1,
            .at = numbers[i]};
        PUSH(arena, *all, promotion);
    }
    return true;
}
