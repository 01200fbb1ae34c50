#include "model/root.h"

#include <string.h>

const struct system_need *root_describe(const struct build_root *root,
                                        const struct system_need *need)
{
    if (need->debian.count || need->el.count || need->suse.count || need->libraries.count ||
        need->headers.count)
        return need;
    for (size_t i = root->provides.count; i-- > 0;)
        if (text_equal(root->provides.items[i].name, need->name))
            return &root->provides.items[i];
    return need;
}

strings system_need_packages(struct arena *arena, const struct system_need *need,
                             const struct target *target)
{
    strings packages = text_equal(target->family, "debian") ? need->debian
                       : text_equal(target->family, "suse") ? need->suse
                                                            : need->el;
    if (!packages.count)
        STRINGS_ADD(arena, &packages, need->name);
    return packages;
}

const char *dist_family(const char *dist)
{
    static const char *const families[][2] = {{"el", "el"},
                                              {"fedora", "el"},
                                              {"suse", "suse"},
                                              {"debian", "debian"},
                                              {"ubuntu", "debian"}};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *number = text_starts(dist, families[i][0]) ? dist + strlen(families[i][0]) : "";
        if (*number && strspn(number, "0123456789") == strlen(number))
            return families[i][1];
    }
    return NULL;
}
