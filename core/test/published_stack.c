#include "test/published_stack.h"

#include "rpm/rpm_body.h"
#include "util/path.h"

static bool has_node(node_list nodes, const struct node *node)
{
    FOR_EACH (each, nodes)
        if (*each == node)
            return true;
    return false;
}

static struct node *as_published(const struct project *project, const struct node *node,
                                 const struct record_entry *entry)
{
    struct arena *arena = project->arena;
    struct node *copy = NEW(arena, struct node);
    *copy = *node;
    copy->version = entry->version;
    UNSHARE(arena, copy->features);
    FOR_EACH (feature, copy->features)
        feature->on = strings_have(entry->details->features, feature->name);
    const char *published = node_text(arena, copy), *resolved = node_text(arena, node);
    if (!text_equal(published, resolved))
        progress_report(project->runtime->progress, PROGRESS_NOTE, "warning",
                        "the published %s is tested; `hpcbuild rpm` would now make %s", published,
                        resolved);
    return copy;
}

// Source and debuginfo RPMs lie in folders of their own, and are not installed.
static bool add_rpms(struct arena *arena, const char *folder, const struct record_entry *entry,
                     strings *rpms, struct error *error)
{
    FOR_EACH (rpm, entry->rpms) {
        if (!text_equal(record_place(arena, rpm->file), rpm->file))
            continue;
        const char *path = path_join(arena, folder, rpm->file);
        bool intact = rpm->digest ? text_equal(rpm->digest, rpm_body_digest(arena, path))
                                  : rpm_body_is_whole(arena, path);
        if (!intact)
            return error_set(error, ERROR_FAILED, "%s is %s; `hpcbuild rpm` puts it back", path,
                             path_exists(path) ? "damaged" : "missing");
        PUSH(arena, *rpms, path);
    }
    return true;
}

// Adds those of the graph's nodes that the project's variant owns.
static bool add_nodes_of(const struct project *project, const struct publish_options *options,
                         const struct graph *graph, node_list required,
                         struct published_stack *stack, struct error *error)
{
    struct arena *arena = project->arena;
    const char *folder = published_folder(project, options);
    struct record record;
    if (!published_read(project, options, &record, error))
        return false;
    const char *rpm_folder =
        record.rpm_folder ? path_join(arena, folder, record.rpm_folder) : folder;
    FOR_EACH (each, graph->nodes) {
        struct node *node = *each;
        if (!text_equal(node->identity.variant, project->variant.variant))
            continue;
        if (node->external)
            PUSH(arena, stack->nodes, node);
        if (node->external || node->identity.build_only)
            continue;
        const struct record_entry *entry = record_current(&record, node->rpm_name);
        if (!entry && !has_node(required, node))
            continue;
        if (!entry)
            return error_set(error, ERROR_FAILED,
                             "%s has no %s; publish it with `hpcbuild rpm`, or test a part of the "
                             "stack with --only",
                             folder, node->rpm_name);
        const char *prefix = entry->details->prefix;
        if (prefix && !text_equal(prefix, node->layout.prefix))
            return error_set(error, ERROR_FAILED,
                             "%s was published for %s, and the variant now says %s; run `hpcbuild "
                             "rpm` first",
                             entry->name, prefix, node->layout.prefix);
        if (!add_rpms(arena, rpm_folder, entry, &stack->rpms, error))
            return false;
        PUSH(arena, stack->nodes, as_published(project, node, entry));
        PUSH(arena, stack->prefixes, node->layout.prefix);
    }
    return true;
}

bool published_stack_read(const struct project *project, const struct publish_options *options,
                          const struct graph *graph, node_list required,
                          struct published_stack *stack, struct error *error)
{
    // The stack's own nodes come first, since a test takes the first node that fits its `needs`.
    return add_nodes_of(project, options, graph, required, stack, error) &&
           (!project->base || add_nodes_of(project->base, options, graph, required, stack, error) ||
            project_blame_base(project, error));
}
