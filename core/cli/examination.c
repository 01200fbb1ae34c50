#include "cli/examination.h"

#include "plan/needs.h"
#include "util/path.h"

#include <unistd.h>

void examination_require(struct arena *arena, struct examination *examination, need_list needs,
                         const struct target *target)
{
    strings packages = needs_packages(arena, needs, target);
    FOR_EACH (package, packages)
        if (!system_has(examination->installed, *package))
            strings_add_once(arena, &examination->missing, *package);
    strings_sort(&examination->missing);
}

void examination_require_packaging(struct session *session, struct examination *examination)
{
    need_list needs = {0};
    examination->packaging = true;
    needs_add(session->arena, &needs, examination->root, "packaging");
    examination_require(session->arena, examination, needs, &session->target);
}

// Before fetching, the source is known only if upstream is ruled out or there is no other.
static const struct source *likely_source(const struct session *session, const struct node *node)
{
    FOR_EACH (source, node->release->sources)
        if (source->kind == SOURCE_APT && session->fetcher.distro_only &&
            text_equal(session->target.family, "debian"))
            return source;
    return node->release->sources.count == 1 ? node->release->sources.items : NULL;
}

bool examination_make(struct session *session, struct examination *examination, struct error *error)
{
    struct arena *arena = session->arena;
    const struct options *options = &session->options;
    if (!session_open(session, error))
        return false;
    *examination = (struct examination){
        .catalog = session->catalog,
        .graph = &session->graph,
        .root =
            catalog_sandbox(session->catalog, options->sandbox ? options->sandbox : "host", error),
        .home = session->home,
        .scratch = options->scratch
                       ? text_format(arena, "%s/hpcbuild-%u",
                                     path_absolute(arena, options->scratch), (unsigned)geteuid())
                       : path_join(arena, session->home, "scratch"),
        .isolated = !text_equal(options->isolation, "none"),
    };
    if (!examination->root || !session_selection(session, &examination->nodes, error))
        return false;
    examination->installed = system_packages_read(arena, &session->target, session->home, error);
    if (!examination->installed)
        return false;
    need_list needs = {0};
    FOR_EACH (name, examination->root->base)
        needs_add(arena, &needs, examination->root, *name);
    if (examination->isolated)
        needs_add(arena, &needs, examination->root, "sandbox");
    examination_require(arena, examination, needs, &session->target);
    FOR_EACH (node, examination->nodes)
        if (!(*node)->external)
            examination_require(
                arena, examination,
                needs_of_node(arena, examination->root, *node, likely_source(session, *node)),
                &session->target);
    return true;
}
