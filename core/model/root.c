#include "model/root.h"

const struct system_need *root_describe(const struct build_root *root,
                                        const struct system_need *need)
{
    if (need->debian.count || need->el.count || need->suse.count || need->libraries.count ||
        need->headers.count)
        return need;
    FOR_EACH (provided, root->provides)
        if (text_equal(provided->name, need->name))
            return provided;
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
