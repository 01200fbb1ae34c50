#include "cli/building.h"

#include "build/build.h"
#include "build/scheduler.h"
#include "cli/sources.h"
#include "network/network.h"
#include "plan/needs.h"
#include "plan/planner.h"
#include "util/json.h"
#include "util/path.h"

#include <sched.h>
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
    return examination->missing.count;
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

bool building_plan(struct session *session, struct building *building, struct error *error)
{
    struct arena *arena = session->arena;
    struct examination *examination = &building->examination;
    struct chosen_source *sources;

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
    if (examination->missing.count && !doctor_approve(examination, error))
        return false;
    building->plan = (struct plan){
        .graph = &session->graph,
        .root = examination->root,
        .home = session->home,
        .scratch = examination->scratch,
        .isolated = examination->isolated,
    };
    return planner_run(&(struct planner){arena, session->catalog, examination->installed, sources},
                       examination->nodes, &building->plan, error);
}

static int job_count(const struct session *session)
{
    cpu_set_t cores;
    if (session->options.jobs)
        return session->options.jobs;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool building_list(struct building *building, struct agenda *agenda, struct error *error)
{
    node_list nodes = building->plan.graph->nodes;
    building->was_cached = NEW_ARRAY(agenda->arena, bool, nodes.count);
    FOR_EACH (node, nodes) {
        const struct job *job = building->plan.jobs[(*node)->index];
        building->was_cached[(*node)->index] = job && job->entry && path_exists(job->entry);
    }
    size_t before = agenda->tasks.count;
    build_tasks(agenda, &building->plan);
    return agenda->tasks.count == before || doctor_approve(&building->examination, error);
}

bool building_schedule(struct session *session, const struct agenda *agenda, struct error *error)
{
    return scheduler_run(
        agenda,
        &(struct schedule){job_count(session), session->options.keep_going, &session->progress},
        error);
}

const char *building_status(const struct building *building, const struct node *node)
{
    if (node->external)
        return "external";
    return building->was_cached[node->index] ? "cached" : "built";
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
