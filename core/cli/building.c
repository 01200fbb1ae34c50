#include "cli/building.h"

#include "build/build.h"
#include "build/obtain.h"
#include "cli/execution.h"
#include "cli/sources.h"
#include "network/network.h"
#include "plan/needs.h"
#include "plan/planner.h"
#include "share/share.h"
#include "util/json.h"
#include "util/path.h"

#include <stdio.h>

void building_print_missing(struct session *session, const struct examination *examination)
{
    if (session->options.json)
        session_print_json(session,
                           json_pack("{s:o}", "missing", json_strings(examination->missing)));
    else
        FOR_EACH (package, examination->missing)
            puts(*package);
}

// The whole examination takes seconds, so a run with nothing to build skips it.
static bool plainly_unfit(const struct examination *examination)
{
    FOR_EACH (node, examination->nodes)
        if ((*node)->external && !(*node)->external->found_in)
            return true;
    return examination->missing.count || examination->missing_in_root.count;
}

static void announce(struct session *session, node_list nodes)
{
    strings folders = catalog_folders(session->catalog);
    if (folders.count > 1)
        progress_report(&session->progress, PROGRESS_NOTE, "recipes", "%s",
                        strings_join(session->arena, folders, ", "));
    FOR_EACH (node, nodes)
        if ((*node)->release && (*node)->release->advisory)
            progress_report(&session->progress, PROGRESS_NOTE, "advisory", "%s %s: %s", (*node)->id,
                            (*node)->version, (*node)->release->advisory);
}

static bool make_plan(struct session *session, struct building *building,
                      const struct chosen_source *sources, bool provisional, struct error *error)
{
    const struct examination *examination = &building->examination;
    building->plan = (struct plan){
        .graph = &session->graph,
        .root = examination->root,
        .home = examination->home,
        .scratch = examination->scratch,
        .isolated = examination->isolated,
        .share = session->share,
        .ccache = session->options.ccache,
    };
    struct planner planner = {session->arena, session->catalog, examination->installed, sources,
                              provisional};
    return planner_run(&planner, examination->nodes, &building->plan, error);
}

bool building_foresee(struct session *session, struct building *building, struct error *error)
{
    struct chosen_source *sources =
        NEW_ARRAY(session->arena, struct chosen_source, session->graph.nodes.count);
    FOR_EACH (node, building->examination.nodes)
        if (!(*node)->external)
            sources[(*node)->index] = source_foresee(&session->fetcher, (*node)->release,
                                                     lock_source(session->lock, *node));
    return make_plan(session, building, sources, true, error);
}

bool building_plan(struct session *session, struct building *building, struct error *error)
{
    struct arena *arena = session->arena;
    struct examination *examination = &building->examination;
    struct chosen_source *sources;

    if (!session_is_native(session))
        return error_set(error, ERROR_INPUT, "this host is %s; build for %s on a host that is",
                         session->host.arch, session->target.arch);
    announce(session, examination->nodes);
    if ((plainly_unfit(examination) && !doctor_approve(examination, error)) ||
        !network_check(&session->graph, error) ||
        !sources_fetch(session, examination->nodes, &sources, error))
        return false;
    // A fallback source may need more tools.
    FOR_EACH (node, examination->nodes)
        if (!(*node)->external)
            examination_require(
                arena, examination,
                needs_of_node(arena, examination->root, *node, sources[(*node)->index].source),
                &session->target);
    if (plainly_unfit(examination) && !doctor_approve(examination, error))
        return false;
    return make_plan(session, building, sources, false, error);
}

bool building_list(struct session *session, struct building *building, struct agenda *agenda,
                   struct error *error)
{
    const struct plan *plan = &building->plan;
    // Tried apart first, so that an unfit plan leaves nothing in an agenda that others share.
    struct agenda trial = {.arena = agenda->arena};
    building->tasks = build_tasks(&trial, plan);
    if ((trial.tasks.count && !doctor_approve(&building->examination, error)) ||
        !sources_write_lock(session, error))
        return false;
    if (trial.tasks.count)
        building->tasks = build_tasks(agenda, plan);
    FOR_EACH (node, plan->graph->nodes) {
        const struct job *job = plan->jobs[(*node)->index];
        struct task *task = building->tasks[(*node)->index];
        if (job && job->entry)
            share_offer(plan->share, job->entry);
        if (task && !task->command.count && text_equal(task->outcome, OUTCOME_BUILT))
            task->command = execution_command(session, job);
    }
    return true;
}

bool building_run(struct session *session, struct building *building, struct error *error)
{
    struct agenda agenda = {.arena = session->arena};
    return building_plan(session, building, error) &&
           building_list(session, building, &agenda, error) &&
           execution_run(session, &agenda, error);
}

const char *building_status(const struct building *building, const struct node *node)
{
    const struct task *task = building->tasks[node->index];
    if (node->external)
        return "external";
    if (task && text_equal(task->outcome, OUTCOME_RESTORED))
        return "restored";
    return task && text_equal(task->outcome, OUTCOME_BUILT) ? "built" : "cached";
}

json_t *building_json(struct arena *arena, const struct building *building, const struct node *node)
{
    const struct job *job = building->plan.jobs[node->index];
    json_t *report = json_object();
    json_set_text(report, "id", node->id);
    json_set_text(report, "name", node->recipe->name);
    json_set_text(report, "version", node->version);
    json_set_text(report, "key", job->key);
    json_set_text(report, "status", building_status(building, node));
    json_set_text(report, "prefix", node->layout.prefix);
    json_set_text(report, "path",
                  node->external ? node->external->found_in : job_prefix_on_host(arena, job));
    json_set_text(report, "log", job->log);
    return report;
}
