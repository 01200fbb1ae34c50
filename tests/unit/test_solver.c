// The resolver against brute force. HPCBUILD_TEST_PROBLEMS sets how many problems.
#include "resolve/answer.h"
#include "resolve/blame.h"
#include "resolve/encode.h"
#include "solver/brute_force.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct round {
    struct arena *arena;
    long seed;
    struct puzzle puzzle;
    struct catalog *catalog;
    struct request request;
    struct buffer shown;
};

static void expect(const struct round *it, bool truth, const char *fault)
{
    if (!truth)
        fail_msg("seed %ld: %s\n%s", it->seed, fault, buffer_text(&it->shown));
}

static void put(struct round *it, const char *folder, const char *file, const char *text)
{
    struct error error = {0};
    assert_true(file_write(path_join(it->arena, folder, file), text, &error));
    buffer_add(&it->shown, "--- %s\n%s", file, text);
}

static void load(struct round *it, const char *folder)
{
    struct arena *arena = it->arena;
    struct error error = {0};
    it->request.target = (struct target){"el", "el9", "x86_64", NULL};
    put(it, folder, "variants/puzzle.lua", puzzle_variant(arena, &it->puzzle));
    for (int index = 0; index < it->puzzle.package_count; index++) {
        const struct puzzle_package *package = &it->puzzle.packages[index];
        const char *name = text_format(arena, "p%d", index);
        put(it, folder, text_format(arena, "%s.lua", name),
            puzzle_recipe(arena, &it->puzzle, index));
        if (package->locked)
            PUSH(arena, it->request.locked, {name, text_format(arena, "%d", package->locked)});
        if (package->updated)
            PUSH(arena, it->request.updates, name);
    }
    it->catalog = catalog_open(arena, SOURCE_DIR, &error);
    bool loaded = it->catalog && catalog_add_folder(it->catalog, folder, "puzzle", &error) &&
                  catalog_variant(it->catalog, "puzzle", &it->request, &error);
    expect(it, loaded, error.text);
}

static int number_in(const char *name)
{
    return name[1] - '0';
}

static void compare_answer(const struct round *it, const struct graph *graph, choices solutions)
{
    struct choice ours = {0};
    FOR_EACH (node, graph->nodes) {
        ours.version[number_in((*node)->id)] = *(*node)->version - '0';
        FOR_EACH (feature, (*node)->features)
            ours.on[number_in((*node)->id)] |= (unsigned)feature->on << number_in(feature->name);
    }
    brute_force_prefer(&it->puzzle, &solutions);
    expect(it, solutions.count == 1, "the order of preference leaves a tie");
    expect(it, memcmp(&ours, solutions.items, sizeof ours) == 0, "another answer is preferred");
}

static bool *flag_of(struct binding *binding, const struct constraint *constraint)
{
    if (constraint->requested || constraint->rule)
        return &binding->statement[constraint->origin.line - 1];
    int package = number_in(constraint->package->recipe->name),
        feature = number_in(constraint->feature.name);
    return constraint->kind == CONSTRAINT_DECLARED
               ? &binding->declared[package][feature]
               : &binding->keeps_default[package][feature][constraint->feature.on];
}

static void check_culprits(const struct round *it)
{
    struct error error = {0};
    struct budget budget = {.limit = SEARCH_STEPS};
    struct problem *problem =
        problem_new(it->arena, it->catalog, &it->request, REACH_ALL, &budget, &error);
    assert_non_null(problem);
    assert_false(problem_impose(problem, problem->constraints));
    constraint_list culprits = blame_minimal(problem, blame_failure(problem));
    struct binding cited = {0};
    FOR_EACH (culprit, culprits)
        *flag_of(&cited, *culprit) = true;
    expect(it, !brute_force_solutions(it->arena, &it->puzzle, &cited, 1).count,
           "the constraints cited can all hold");
    FOR_EACH (culprit, culprits) {
        struct binding fewer = cited;
        *flag_of(&fewer, *culprit) = false;
        expect(it, brute_force_solutions(it->arena, &it->puzzle, &fewer, 1).count,
               "a constraint that was cited can be spared");
    }
}

// Returns whether the problem has an answer.
static bool check_problem(long seed, const char *folder)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct round it = {arena, seed, puzzle_random((uint64_t)seed), .shown.arena = arena};
    load(&it, folder);
    struct binding everything;
    memset(&everything, true, sizeof everything);
    choices solutions = brute_force_solutions(arena, &it.puzzle, &everything, SIZE_MAX);
    struct graph graph;
    struct error error = {0};
    struct budgets budgets = budgets_full();
    enum outcome outcome =
        answer_request(arena, it.catalog, &it.request, &budgets, true, &graph, &error);
    expect(&it, outcome != OUTCOME_ERROR, error.text);
    expect(&it, (outcome == OUTCOME_ANSWER) == (solutions.count > 0),
           "they differ on whether there is an answer");
    if (solutions.count)
        compare_answer(&it, &graph, solutions);
    else
        check_culprits(&it);
    catalog_close(it.catalog);
    return solutions.count;
}

static void answers_and_explanations_equal_brute_force(void **state)
{
    (void)state;
    const char *asked = getenv("HPCBUILD_TEST_PROBLEMS");
    long problems = asked ? strtol(asked, NULL, 10) : 1000, answered = 0;
    char folder[] = "/tmp/hpcbuild-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    for (long seed = 1; seed <= problems; seed++)
        answered += check_problem(seed, folder);
    print_message("%ld with an answer, %ld without\n", answered, problems - answered);
    assert_in_range(answered, problems / 4, 3 * problems / 4);
    struct error error = {0};
    assert_true(tree_remove(folder, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_and_explanations_equal_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
