#include "plan/needs.h"

void needs_add(struct arena *arena, need_list *needs, const struct build_root *root,
               const char *name)
{
    struct system_need *need = NEW(arena, struct system_need);
    need->name = name;
    PUSH(arena, *needs, root_describe(root, need));
}

bool need_is_replaced(const char *name, const struct compiler *compiler)
{
    return compiler->name && text_equal(name, FORTRAN_NEED);
}

void needs_add_beyond_base(struct arena *arena, need_list *needs, const struct build_root *root,
                           const struct node *node)
{
    FOR_EACH (need, node->recipe->system)
        if (node_matches(node, &need->when) && !need_is_replaced(need->name, node->compiler))
            PUSH(arena, *needs, root_describe(root, need));
    FOR_EACH (name, node->compiler->system)
        needs_add(arena, needs, root, *name);
}

need_list needs_of_node(struct arena *arena, const struct build_root *root, const struct node *node,
                        const struct source *source)
{
    need_list needs = {0};
    FOR_EACH (name, root->base)
        needs_add(arena, &needs, root, *name);
    needs_add_beyond_base(arena, &needs, root, node);
    if (source)
        FOR_EACH (name, source->system)
            needs_add(arena, &needs, root, *name);
    return needs;
}

strings needs_packages(struct arena *arena, need_list needs, const struct target *target)
{
    strings packages = {0};
    FOR_EACH (need, needs) {
        strings names = system_need_packages(arena, *need, target);
        FOR_EACH (name, names)
            strings_add_once(arena, &packages, *name);
    }
    strings_sort(&packages);
    return packages;
}
