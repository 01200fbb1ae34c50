#include "pipeline/kept_checks.h"

#include "audit/static_links.h"
#include "fetch/url.h"
#include "package/file_relations.h"
#include "util/path.h"
#include "util/tree.h"

// The command that drops the provider's entry, in the lock that has it.
static const char *rebuild_command(const struct run_input *input, const struct node *provider)
{
    struct project project = *input->planned->project;
    struct request_options request = *input->request;
    struct arena *arena = project.arena;
    if (provider->in_base) {
        project = *project.base;
        request = (struct request_options){0};
        provider = provider->in_base;
    }
    project.options.locked = false;
    project.options.isolation = NULL;
    strings words = {0}, options = stack_request_arguments(&project, &request);
    STRINGS_ADD(arena, &words, "hpcbuild", "update", provider->id, "--rebuild");
    FOR_EACH (option, options)
        PUSH(arena, words, url_shown(arena, *option));
    return strings_shell_line(arena, words);
}

bool kept_check_static_links(const struct run_input *input, struct error *error)
{
    const struct stack_plan *planned = input->planned;
    AUTO_ARENA struct arena *arena = arena_new();
    struct static_link_cache cache = {.arena = arena};
    FOR_EACH (each, planned->build_host.nodes) {
        const struct node *node = *each;
        if (node->external || node->in_base || node->identity.build_only)
            continue;
        node_list linked = static_links_find(&cache, &planned->plan, node);
        lock_record_static_links(planned->project->lock, node, linked);
        FOR_EACH (provider, linked)
            if ((*provider)->kept)
                return error_set(error, ERROR_FAILED,
                                 "%s links %s statically, so it has the code of %s, and would "
                                 "never get that of %s\nWay out: %s",
                                 node->id, (*provider)->id, (*provider)->kept->version,
                                 (*provider)->version, rebuild_command(input, *provider));
    }
    return true;
}

// The path on a node that a link leads to, or that a script is run by; else NULL.
static const char *path_needed_by(struct arena *arena, const struct build *build,
                                  const struct tree_entry *entry)
{
    const char *path = path_join(arena, build->node->layout.prefix, entry->path);
    if (entry->link)
        return path_absolute(arena, path_join(arena, path_parent(arena, path), entry->link));
    if (!S_ISREG(entry->status.st_mode) || !(entry->status.st_mode & 0111))
        return NULL;
    strings words = interpreter_words(arena, TEXT_CONCAT(arena, build->tree, path));
    return words.count && *words.items[0] == '/' ? words.items[0] : NULL;
}

static bool build_has_path(struct arena *arena, const struct build *build, const char *path)
{
    struct stat status;
    return lstat(TEXT_CONCAT(arena, build->tree, path), &status) == 0;
}

static bool check_paths_of(const struct run_input *input, const struct node *node,
                           struct error *error)
{
    const struct plan *plan = &input->planned->plan;
    const struct build *build = plan->builds[node->index];
    AUTO_ARENA struct arena *arena = arena_new();
    node_list providers = {0}, closure = node_closure(arena, node);
    FOR_EACH (dependency, closure)
        if ((*dependency)->kept && (*dependency)->built_against)
            PUSH(arena, providers, *dependency);
    AUTO_ERROR struct error no_prefix = {0};
    tree_entries entries = {0};
    if (providers.count)
        tree_list(arena, build_prefix_on_host(arena, build), &entries, &no_prefix);
    FOR_EACH (entry, entries) {
        const char *path = path_needed_by(arena, build, entry);
        if (!path || build_has_path(arena, build, path))
            continue;
        FOR_EACH (each, providers) {
            const struct node *provider = *each;
            if (build_has_path(arena, plan->builds[provider->built_against->index], path) &&
                !build_has_path(arena, plan->builds[provider->index], path))
                return error_set(error, ERROR_FAILED,
                                 "%s of %s needs %s, which %s %s has and %s lacks\nWay out: %s",
                                 entry->path, node->id, path, provider->id, provider->kept->version,
                                 provider->version, rebuild_command(input, provider));
        }
    }
    return true;
}

bool kept_check_paths(const struct run_input *input, struct error *error)
{
    FOR_EACH (node, input->planned->build_host.nodes) {
        bool is_shipped = !(*node)->external && !(*node)->in_base && !(*node)->identity.build_only;
        if (is_shipped && !check_paths_of(input, *node, error))
            return false;
    }
    return true;
}

// Whether the task builds, audits or packages the kept release, or something built against it.
static bool concerns(struct arena *arena, const struct graph *graph, const struct task *task,
                     const struct node *provider)
{
    const struct node *node = task->build->node;
    const struct node *owner = provider->in_base ? provider->in_base : provider;
    if (!owner->kept || !owner->built_against)
        return false;
    if (node->kept_for)
        return text_equal(node->id, owner->kept->id);
    node_list closure = node_closure(arena, node);
    FOR_EACH (dependency, closure)
        if ((*dependency)->kept &&
            (task->plan->graph == graph ? *dependency == provider
                                        : text_equal((*dependency)->id, owner->id)))
            return true;
    return false;
}

const char *kept_way_out(const struct run_input *input, task_list tasks)
{
    const struct graph *graph = input->planned->plan.graph;
    struct buffer text = {.arena = input->planned->project->arena};
    FOR_EACH (each, graph->nodes) {
        const struct node *provider = *each;
        bool is_suspect = false;
        FOR_EACH (task, tasks)
            if ((*task)->failure && (*task)->build)
                is_suspect |= concerns(text.arena, graph, *task, provider);
        if (is_suspect)
            buffer_add(&text,
                       "\nThe dependents of %s stay built against %s, while nodes get %s\n"
                       "Way out: if that is the cause, rebuild them after `%s`",
                       provider->id,
                       (provider->in_base ? provider->in_base : provider)->kept->version,
                       provider->version, rebuild_command(input, provider));
    }
    return buffer_text(&text);
}
