#include "cli/examination.h"

#include "plan/needs.h"
#include "root/bootstrap.h"
#include "util/path.h"

#include <unistd.h>

static void add_missing(struct arena *arena, const struct system_packages *installed,
                        strings packages, strings *missing)
{
    FOR_EACH (package, packages)
        if (!system_has(installed, *package))
            strings_add_once(arena, missing, *package);
    strings_sort(missing);
}

void examination_require(struct arena *arena, struct examination *examination, need_list needs,
                         const struct target *target)
{
    if (examination->root->folder)
        add_missing(arena, examination->installed, needs_packages(arena, needs, target),
                    target->root ? &examination->missing_in_root : &examination->missing);
}

static need_list named(struct session *session, const char *name)
{
    need_list needs = {0};
    needs_add(session->arena, &needs, session->root, name);
    return needs;
}

static void require_of_host(struct session *session, struct examination *examination,
                            const char *name)
{
    add_missing(session->arena, examination->on_host,
                needs_packages(session->arena, named(session, name), examination->host),
                &examination->missing);
}

void examination_require_packaging(struct session *session, struct examination *examination)
{
    examination->packaging = true;
    examination_require(session->arena, examination, named(session, "packaging"), &session->target);
    require_of_host(session, examination, "publishing");
}

// Before fetching, the source is known only if upstream is ruled out or there is no other.
static const struct source *likely_source(const struct session *session, const struct node *node)
{
    FOR_EACH (source, node->release->sources)
        if (source->kind == SOURCE_APT && session->fetcher.distro_only &&
            text_equal(session->host.family, "debian"))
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
        .root = session->root,
        .host = &session->host,
        .home = session->home,
        .scratch = options->scratch
                       ? text_format(arena, "%s/hpcbuild-%u",
                                     path_absolute(arena, options->scratch), (unsigned)geteuid())
                       : path_join(arena, session->home, "scratch"),
        .isolated = !text_equal(options->isolation, "none"),
    };
    if (!session_selection(session, &examination->nodes, error) ||
        !session_read_packages(session, error))
        return false;
    examination->on_host = session->on_host;
    examination->installed = session->target.root ? session->in_root : session->on_host;
    need_list needs = {0};
    FOR_EACH (name, examination->root->base)
        needs_add(arena, &needs, examination->root, *name);
    if (examination->isolated)
        require_of_host(session, examination, "sandbox");
    if (!session->root->folder && bootstrap_tool(session->root))
        require_of_host(session, examination, bootstrap_tool(session->root));
    if (options->ccache)
        needs_add(arena, &needs, examination->root, "ccache");
    examination_require(arena, examination, needs, &session->target);
    FOR_EACH (node, examination->nodes)
        if (!(*node)->external)
            examination_require(
                arena, examination,
                needs_of_node(arena, examination->root, *node, likely_source(session, *node)),
                &session->target);
    return true;
}
