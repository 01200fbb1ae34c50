#include "test/test_stack.h"

#include "build/build_tree.h"
#include "model/base.h"
#include "model/placeholder.h"
#include "plan/needs.h"
#include "test/base_system.h"
#include "test/published_stack.h"
#include "test/test_script.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

struct test_run {
    struct arena *arena;
    const struct project *project;
    const struct test_options *options;
    struct published_stack stack;
    VECTOR(struct planned_test) tests;
    strings known_names; // of all the tests that apply, whether they were asked for or not
    const char *log_id;  // a hash that keeps apart the logs of other repositories and images
    struct base_system base;
    struct node_tree tree;
    struct test_report *report;
    struct error *error;
};

// A node that fits, with the version and features that were published; or NULL. Among several, the
// one that `tested` depends on comes first, and then one that has the same compiler.
static struct node *installed_node(const struct test_run *run, const struct node *tested,
                                   const struct spec *spec)
{
    node_list closure = node_closure(run->arena, tested);
    struct node *found = NULL;
    FOR_EACH (node, run->stack.nodes) {
        if (!node_matches(*node, spec))
            continue;
        FOR_EACH (dependency, closure)
            if ((*dependency)->index == (*node)->index)
                return *node;
        if (!found ||
            (found->compiler != tested->compiler && (*node)->compiler == tested->compiler))
            found = *node;
    }
    return found;
}

static struct node *installed_copy_of(const struct test_run *run, const struct node *original)
{
    FOR_EACH (node, run->stack.nodes)
        if ((*node)->index == original->index)
            return *node;
    return NULL;
}

static void load(const struct test_run *run, struct node *node, node_list *loaded)
{
    FOR_EACH (earlier, *loaded)
        if (*earlier == node)
            return;
    PUSH(run->arena, *loaded, node);
}

// The node, those that the test needs, and then what they need at run time. The list is empty if
// the stack lacks one of the test's `needs`.
static node_list nodes_to_load(const struct test_run *run, struct node *node,
                               const struct installed_test *test)
{
    node_list loaded = {0};
    load(run, node, &loaded);
    FOR_EACH (spec, test->needs) {
        struct node *needed = installed_node(run, node, spec);
        if (!needed)
            return (node_list){0};
        load(run, needed, &loaded);
    }
    for (size_t i = 0; i < loaded.count; i++)
        FOR_EACH (edge, loaded.items[i]->edges) {
            struct node *dependency = installed_copy_of(run, edge->node);
            if (dependency && edge_at_run_time(edge))
                load(run, dependency, &loaded);
        }
    return loaded;
}

// Of several declarations of one name, the last that fits the node counts.
static bool test_applies(const struct node *node, const struct installed_test *test)
{
    const struct installed_test *counted = NULL;
    FOR_EACH (other, node->recipe->tests)
        if (text_equal(other->name, test->name) && node_matches(node, &other->when))
            counted = other;
    return counted == test;
}

static bool plan_test(struct test_run *run, struct planned_test planned)
{
    const struct installed_test *test = planned.test;
    FOR_EACH (file, test->files)
        if (!path_exists(*file) || path_is_folder(*file))
            return origin_error(run->error, test->origin, "the test %s lists %s, which is no file",
                                test->name, *file);
    // Placeholders may name the test's `needs`, as if the package depended on them.
    struct node with_needs = *planned.node;
    UNSHARE(run->arena, with_needs.edges);
    FOR_EACH (spec, test->needs)
        PUSH(run->arena, with_needs.edges, {.node = installed_node(run, planned.node, spec)});
    planned.script =
        placeholders_expand(run->arena, &with_needs, test->script, test->origin, run->error);
    PUSH(run->arena, run->tests, planned);
    return planned.script;
}

static bool has_own_node(node_list nodes)
{
    FOR_EACH (node, nodes)
        if (!(*node)->in_base)
            return true;
    return false;
}

// Unless it is `asked_for`, a package of the base runs only the tests that need the stack above it.
// The base's own `hpcbuild test` runs the others.
static bool plan_tests_of(struct test_run *run, struct node *node, bool asked_for)
{
    strings wanted = run->options->names;
    bool has_test = false;
    FOR_EACH (test, node->recipe->tests) {
        node_list loaded = nodes_to_load(run, node, test);
        if (!loaded.count || !test_applies(node, test) || !(asked_for || has_own_node(loaded)))
            continue;
        has_test = true;
        strings_add_once(run->arena, &run->known_names, test->name);
        if ((!wanted.count || path_matches_any(wanted, test->name)) &&
            !plan_test(run, (struct planned_test){node, test, .loaded = loaded}))
            return false;
    }
    if (!has_test && asked_for)
        PUSH(run->arena, run->report->untested, node->id);
    return true;
}

static bool is_asked_for(const struct node *node, strings only)
{
    FOR_EACH (name, only)
        if (text_equal(*name, node->id) || base_node_is_named(node, *name))
            return true;
    return !node->in_base;
}

static bool plan_tests(struct test_run *run, node_list selected, strings only)
{
    FOR_EACH (original, selected) {
        struct node *node = installed_copy_of(run, *original);
        if (node && !node->external && !plan_tests_of(run, node, is_asked_for(*original, only)))
            return false;
    }
    if (!run->known_names.count)
        return error_set(run->error, ERROR_FAILED,
                         "nothing was tested, since no `test` applies to %s; add one to a recipe, "
                         "or with `amend`",
                         run->report->untested.count
                             ? strings_join(run->arena, run->report->untested, ", ")
                             : "an external");
    FOR_EACH (pattern, run->options->names) {
        bool matched = false;
        FOR_EACH (name, run->known_names)
            matched |= path_matches(*pattern, *name);
        if (!matched)
            return error_set(run->error, ERROR_INPUT, "--test %s: this stack's tests are %s",
                             *pattern, strings_join(run->arena, run->known_names, ", "));
    }
    return true;
}

static bool install(struct test_run *run, const char *work)
{
    const struct project *project = run->project;
    if (!base_system_open(project, run->options->image, work, &run->base, run->error))
        return false;
    run->report->base = run->base.shown;
    struct node_tree_input input = {
        .base = run->base.folder,
        .etc = run->base.etc,
        .rpms = run->stack.rpms,
        .prefixes = run->stack.prefixes,
        .externals = base_system_externals(project, &run->base, run->stack.nodes),
    };
    return node_tree_make(run->arena, &input, path_join(run->arena, work, "node"), &run->tree,
                          run->error);
}

static const char *explain_missing(const struct test_run *run, strings missing)
{
    struct arena *arena = run->arena;
    const char *advice = run->base.is_image
                             ? "add them to the image, or choose other tests with --test"
                             : system_install_command(arena, &run->project->target, missing);
    return text_format(arena, "needs packages that %s lacks: %s\n  %s", run->base.shown,
                       strings_join(arena, missing, " "), advice);
}

// A test that needs tools is taken to compile, and so to need the node's compiler.
static strings system_names(struct arena *arena, const struct planned_test *planned)
{
    const struct compiler *compiler = planned->node->compiler;
    strings names = {0};
    FOR_EACH (name, planned->test->system)
        if (!need_is_replaced(*name, compiler))
            PUSH(arena, names, *name);
    if (planned->test->system.count)
        strings_add_all(arena, &names, compiler->system);
    return names;
}

static bool run_test(struct test_run *run, const struct planned_test *planned, const char *work)
{
    struct arena *arena = run->arena;
    const struct project *project = run->project;
    const struct node *node = planned->node;
    struct test_result result = {node->id, node->version, planned->test->name,
                                 planned->test->origin, .outcome = TEST_NOT_RUN};
    const char *subject = text_format(arena, "%s.%s", node->id, result.name);
    strings missing = base_system_lacks(project, &run->base, system_names(arena, planned));
    if (missing.count) {
        result.reason = explain_missing(run, missing);
        PUSH(arena, run->report->results, result);
        return true;
    }
    result.log = text_format(arena, "%s/logs/.tests/%s.%.8s.log", project->runtime->home, subject,
                             run->log_id);
    progress_report(project->runtime->progress, PROGRESS_PHASE, subject, "test");
    bool started = test_script_run(arena, planned, &run->tree, path_join(arena, work, subject),
                                   &result, run->error);
    progress_report(project->runtime->progress, PROGRESS_DONE, subject, "%s",
                    test_outcome_name(result.outcome));
    PUSH(arena, run->report->results, result);
    return started;
}

static bool install_and_run(struct test_run *run, const char *work)
{
    if (!install(run, work))
        return false;
    FOR_EACH (planned, run->tests)
        if (!run_test(run, planned, work))
            return false;
    return true;
}

static bool check_can_run(const struct project *project, const struct publish_options *published,
                          struct error *error)
{
    if (text_equal(project->options.isolation, "none"))
        return error_set(error, ERROR_INPUT,
                         "test needs isolation, to install RPMs without changing this host; drop "
                         "--isolation none");
    if (published->previous)
        return error_set(error, ERROR_INPUT,
                         "test installs the repository in --out; drop --previous");
    return project_is_native(project) ||
           error_set(error, ERROR_INPUT, "this host is %s; test for %s on a host that is",
                     project->runtime->host.arch, project->target.arch);
}

static void add_with_run_time_needs(struct arena *arena, node_list *nodes, struct node *node)
{
    FOR_EACH (each, *nodes)
        if (*each == node)
            return;
    PUSH(arena, *nodes, node);
    FOR_EACH (edge, node->edges)
        if (edge_at_run_time(edge))
            add_with_run_time_needs(arena, nodes, edge->node);
}

// `rpm --only` does not publish a tool that is needed only for building, so a test must not ask for
// it.
static node_list nodes_to_require(struct arena *arena, node_list selected, strings only)
{
    node_list required = {0};
    FOR_EACH (node, selected)
        if ((*node)->in_base ? is_asked_for(*node, only)
                             : !only.count || identity_is_among(&(*node)->identity, only))
            add_with_run_time_needs(arena, &required, *node);
    return required;
}

bool test_stack(const struct project *project, const struct graph *graph,
                const struct plan_options *plan, const struct publish_options *published,
                const struct test_options *options, struct test_report *report, struct error *error)
{
    struct test_run run = {project->arena, project, options, .report = report, .error = error};
    struct build_host host;
    if (!check_can_run(project, published, error) ||
        !host_needs_gather(project, graph, plan, &host, error))
        return false;
    node_list required = nodes_to_require(run.arena, host.nodes, plan->only);
    if (!published_stack_read(project, published, graph, required, &run.stack, error) ||
        !plan_tests(&run, host.nodes, plan->only) ||
        !build_tree_prepare_scratch(run.arena, host.scratch, error))
        return false;
    const char *repository = path_absolute(run.arena, published_folder(project, published));
    const char *image = options->image ? options->image : "";
    run.log_id = hash_text(run.arena, text_format(run.arena, "%s\n%s", repository, image));
    const char *work = folder_create_tmp(run.arena, host.scratch, error);
    if (!work)
        return false;
    bool finished = install_and_run(&run, work);
    tree_discard(work);
    return finished;
}
