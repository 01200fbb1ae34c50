#include "pipeline/pipeline.h"

#include "pipeline/kept_checks.h"
#include "util/path.h"

static struct failure failure_from(struct arena *arena, const struct error *error)
{
    return (struct failure){error->kind, text_copy(arena, error->text)};
}

static void report_rebuilds(const struct project *project, const struct graph *graph)
{
    FOR_EACH (node, graph->nodes)
        if ((*node)->why_not_kept)
            progress_report(project->runtime->progress, PROGRESS_REMARK, (*node)->id,
                            "its dependents are built against %s, since %s", (*node)->version,
                            (*node)->why_not_kept);
}

bool pipeline_resolve(const struct project *project, const struct request_options *request,
                      struct graph *graph, struct error *error)
{
    const struct stack_request *made = stack_request_make(project, request, error);
    if (!made || !stack_request_resolve(project, request, made, graph, error))
        return false;
    if (!request->in_matrix)
        report_rebuilds(project, graph);
    return true;
}

const struct stack_plan *pipeline_plan(const struct project *project, const struct graph *graph,
                                       const struct plan_options *options, struct error *error)
{
    return plan_stage_fetch_and_plan(project, graph, options, error);
}

// A matrix cell fails only if one of its own tasks is unfinished. `stop` is the whole run's error.
static struct failure failure_of_cell(struct arena *arena, task_list tasks, struct failure stop)
{
    const char *failures = tasks_failures(arena, tasks);
    FOR_EACH (task, tasks)
        if ((*task)->state != TASK_DONE)
            return (struct failure){ERROR_FAILED, failures ? failures : stop.text};
    return (struct failure){0};
}

const struct run_output *pipeline_run(const struct runtime *runtime, run_inputs inputs,
                                      const struct run_options *options,
                                      struct task_graph *task_graph)
{
    struct arena *arena = runtime->arena;
    struct run_output *outputs = NEW_ARRAY(arena, struct run_output, inputs.count);
    AUTO_ERROR struct error error = {0};
    for (size_t i = 0; i < inputs.count; i++)
        if (!run_stage_add_tasks(task_graph, &inputs.items[i], options, &outputs[i].tasks, &error))
            outputs[i].failure = failure_from(arena, &error);
    error_clear(&error);
    if (run_stage_execute(runtime, task_graph, options, &error))
        return outputs;
    struct failure stop = failure_from(arena, &error);
    for (size_t i = 0; i < inputs.count; i++)
        if (!outputs[i].failure.text)
            outputs[i].failure =
                inputs.items[i].label ? failure_of_cell(arena, outputs[i].tasks.all, stop) : stop;
    return outputs;
}

void pipeline_publish(joint_members members, const struct run_options *options)
{
    publish_together(members, options);
}

// Each group holds the stacks that go into one repository.
typedef VECTOR(stack_list *) stack_groups;

// Leaves out the stacks that have failed, or that publish nothing.
static stack_groups group_by_repository(struct arena *arena, stack_list stacks)
{
    stack_groups groups = {0};
    struct map by_folder = {0};
    FOR_EACH (stack, stacks) {
        if ((*stack)->failure.text || !(*stack)->publish)
            continue;
        const char *folder = published_folder((*stack)->project, (*stack)->publish);
        stack_list *group = map_get(&by_folder, folder);
        if (!group) {
            group = NEW(arena, stack_list);
            map_put(arena, &by_folder, folder, group);
            PUSH(arena, groups, group);
        }
        PUSH(arena, *group, *stack);
    }
    return groups;
}

static stack_plans plans_of(struct arena *arena, stack_list stacks)
{
    stack_plans plans = {0};
    FOR_EACH (stack, stacks)
        PUSH(arena, plans, (*stack)->planned);
    return plans;
}

static void fail_all(struct arena *arena, stack_list stacks, const struct error *error)
{
    FOR_EACH (stack, stacks)
        (*stack)->failure = failure_from(arena, error);
}

static void resolve_and_plan(const struct pipeline *pipeline, struct stack *stack)
{
    AUTO_ERROR struct error error = {0};
    struct plan_options options = pipeline->plan;
    if (stack->publish) {
        options.packaging = true;
        options.out = path_absolute(stack->project->arena,
                                    stack->publish->out ? stack->publish->out : DEFAULT_OUT);
    }
    if (stack->graph.nodes.count ||
        pipeline_resolve(stack->project, &stack->request, &stack->graph, &error))
        stack->planned = pipeline_plan(stack->project, &stack->graph, &options, &error);
    if (!stack->planned)
        stack->failure = failure_from(pipeline->runtime->arena, &error);
}

// The variants that these groups publish for the target of `stack`.
static strings variants_moving(struct arena *arena, stack_groups groups, const struct stack *stack)
{
    const struct target *target = &stack->project->target;
    strings variants = {0};
    FOR_EACH (group, groups) {
        const struct stack *other = (*group)->items[0];
        if (text_equal(other->project->target.dist, target->dist) &&
            text_equal(other->project->target.arch, target->arch))
            PUSH(arena, variants, other->project->variant.variant);
    }
    return variants;
}

// The RPMs need their release numbers before they can be made. Doing this early also means that
// most refusals come before an hour of building, not after it.
static void prepare_repository(struct arena *arena, stack_list group, strings moving)
{
    AUTO_ERROR struct error error = {0};
    struct publish_stage *publishing =
        publish_stage_prepare(group.items[0]->publish, plans_of(arena, group), moving, &error);
    FOR_EACH (stack, group)
        (*stack)->publishing = publishing;
    if (!publishing)
        fail_all(arena, group, &error);
}

// How the stack's run ended, with what that means for the releases that the lock keeps.
static struct failure outcome_of(struct arena *arena, const struct stack *stack,
                                 const struct run_input *input, const struct run_output *output)
{
    struct failure failure = output->failure;
    AUTO_ERROR struct error error = {0};
    if (failure.text)
        failure.text = TEXT_CONCAT(arena, failure.text, kept_way_out(input, output->tasks.all));
    else if (stack->publish &&
             (!kept_check_static_links(input, &error) || !kept_check_paths(input, &error)))
        failure = failure_from(arena, &error);
    return failure;
}

static task_list run_stacks(const struct pipeline *pipeline, stack_list stacks)
{
    struct arena *arena = pipeline->runtime->arena;
    struct task_graph task_graph = {.arena = arena};
    stack_list running = {0};
    run_inputs inputs = {0};
    FOR_EACH (each, stacks) {
        struct stack *stack = *each;
        AUTO_ERROR struct error error = {0};
        if (stack->failure.text)
            continue;
        struct run_input input = {
            .planned = stack->planned, .request = &stack->request, .label = stack->label};
        if (stack->publishing)
            input.packages = publish_stage_packages(stack->publishing, stack->planned);
        if (pipeline->before_run && !pipeline->before_run(pipeline->context, &input, &error)) {
            stack->failure = failure_from(arena, &error);
            continue;
        }
        PUSH(arena, running, stack);
        PUSH(arena, inputs, input);
    }
    const struct run_output *outputs =
        pipeline_run(pipeline->runtime, inputs, &pipeline->run, &task_graph);
    for (size_t i = 0; i < running.count; i++) {
        running.items[i]->tasks = outputs[i].tasks;
        running.items[i]->failure =
            outcome_of(arena, running.items[i], &inputs.items[i], &outputs[i]);
    }
    return task_graph.tasks;
}

// The folder of the group's base, or of the group itself if it has no base.
static const char *folder_of_base(const stack_list *group)
{
    const struct stack *stack = group->items[0];
    const struct project *project = stack->project;
    return published_folder(project->base ? project->base : project, stack->publish);
}

// The groups without a base come first, so that each is published before what builds on it.
static stack_groups bases_first(struct arena *arena, stack_groups groups)
{
    stack_groups ordered = {0};
    for (int above = 0; above < 2; above++)
        FOR_EACH (group, groups)
            if (((*group)->items[0]->project->base != NULL) == above)
                PUSH(arena, ordered, *group);
    return ordered;
}

static void publish_on_base(const struct pipeline *pipeline, stack_groups groups,
                            const char *folder)
{
    struct arena *arena = pipeline->runtime->arena;
    stack_groups together = {0};
    joint_members members = {0};
    FOR_EACH (group, groups) {
        if (!text_equal(folder_of_base(*group), folder))
            continue;
        PUSH(arena, together, *group);
        PUSH(arena, members,
             {.publishing = (*group)->items[0]->publishing, .plans = plans_of(arena, **group)});
    }
    pipeline_publish(members, &pipeline->run);
    for (size_t i = 0; i < members.count; i++) {
        if (members.items[i].failed)
            fail_all(arena, *together.items[i], &members.items[i].error);
        error_clear(&members.items[i].error);
    }
}

task_list pipeline_make(const struct pipeline *pipeline, stack_list stacks)
{
    struct arena *arena = pipeline->runtime->arena;
    FOR_EACH (stack, stacks)
        resolve_and_plan(pipeline, *stack);

    stack_groups planned = group_by_repository(arena, stacks);
    FOR_EACH (group, planned)
        prepare_repository(arena, **group, variants_moving(arena, planned, (*group)->items[0]));

    task_list tasks = run_stacks(pipeline, stacks);

    stack_groups built = bases_first(arena, group_by_repository(arena, stacks));
    strings base_folders = {0};
    FOR_EACH (group, built)
        strings_add_once(arena, &base_folders, folder_of_base(*group));
    FOR_EACH (folder, base_folders)
        publish_on_base(pipeline, built, *folder);
    return tasks;
}

static const char *failed_stage(const struct stack *stack)
{
    if (!stack->graph.nodes.count)
        return "resolve";
    if (!stack->planned)
        return "plan";
    if (stack->publish && !stack->publishing)
        return "publish";
    if (!stack->tasks.builds)
        return "doctor";
    FOR_EACH (task, stack->tasks.all)
        if ((*task)->state != TASK_DONE)
            return "build";
    return "publish";
}

void pipeline_add_failures(struct arena *arena, const struct stack *stack, failure_reports *reports)
{
    size_t before = reports->count;
    failure_reports_add(arena, stack->tasks.all, reports);
    if (stack->failure.text && reports->count == before)
        PUSH(arena, *reports, {.phase = failed_stage(stack), .cause = stack->failure.text});
}

bool pipeline_make_one(const struct pipeline *pipeline, struct stack *stack, task_list *tasks,
                       struct error *error)
{
    task_list made = pipeline_make(pipeline, (stack_list){.items = &stack, .count = 1});
    if (tasks)
        *tasks = made;
    if (pipeline->failures)
        pipeline_add_failures(pipeline->runtime->arena, stack, pipeline->failures);
    return !stack->failure.text || error_set(error, stack->failure.kind, "%s", stack->failure.text);
}
