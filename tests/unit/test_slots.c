// The resolver against exhaustive search, on problems with slots and compilers.
// HPCBUILD_TEST_PROBLEMS sets how many problems.
#include "resolve/answer.h"
#include "resolve/blame.h"
#include "resolve/encode.h"
#include "slots/exhaustive.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// How many problems showed each thing that this test is there for.
struct tally {
    long answered, slot_choices, each_edges, passed_compilers, process_refusals;
};

struct round {
    struct arena *arena;
    long seed;
    struct site_puzzle puzzle;
    struct tally *tally;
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

static void add_lock(struct round *it, int node)
{
    static const char *const slots[] = {NULL, "1", "2"};
    struct arena *arena = it->arena;
    const char *id = node_id(arena, node);
    int release = it->puzzle.locked_release[node];
    if (release)
        PUSH(arena, it->request.locked, {id, release_text(arena, release)});
    for (int package = 0; package < PACKAGES; package++) {
        int slot = it->puzzle.locked_slot[node][package];
        if (slot != ANY)
            PUSH(arena, it->request.locked_slots,
                 {id, text_format(arena, "p%d", package), slots[slot]});
    }
}

static void load(struct round *it, const char *folder)
{
    struct arena *arena = it->arena;
    struct error error = {0};
    it->request.target = (struct target){"el", "el9", "x86_64", NULL};
    put(it, folder, "variants/puzzle.lua", site_puzzle_variant(arena, &it->puzzle));
    for (int package = 0; package < PACKAGES; package++)
        put(it, folder, text_format(arena, "p%d.lua", package),
            site_puzzle_recipe(arena, &it->puzzle, package));
    for (int node = 0; node < NODES; node++)
        add_lock(it, node);
    it->catalog = catalog_open(arena, SOURCE_DIR, &error);
    bool loaded = it->catalog && catalog_add_folder(it->catalog, folder, "puzzle", &error) &&
                  catalog_variant(it->catalog, "puzzle", &it->request, &error);
    expect(it, loaded, error.text);
}

static int number_of(const struct identity *identity)
{
    return node_at(identity->package[1] - '0', identity->slot ? *identity->slot - '0' : 0,
                   identity->compiler != NULL);
}

static void compare_answer(const struct round *it, const struct graph *graph,
                           site_choices solutions)
{
    struct site_choice ours = {0};
    bool chooses = false, each = false, passes = false;
    FOR_EACH (node, graph->nodes) {
        int number = number_of(&(*node)->identity);
        const char *version = (*node)->version;
        ours.release[number] = (uint8_t)(2 * (version[0] - '1') + (version[2] - '0') + 1);
        ours.on[number] = settings_on((*node)->features, "f");
        FOR_EACH (edge, (*node)->edges) {
            ours.edges[number] |= 1U << number_of(&edge->node->identity);
            chooses |= edge->among_slots && !edge->each;
            each |= edge->each;
            passes |= edge->node->identity.compiler != NULL;
        }
    }
    keep_preferred(&it->puzzle, &solutions);
    expect(it, solutions.count == 1, "the order of preference leaves a tie");
    expect(it, memcmp(&ours, solutions.items, sizeof ours) == 0, "another answer is preferred");
    it->tally->answered++;
    it->tally->slot_choices += chooses;
    it->tally->each_edges += each;
    it->tally->passed_compilers += passes;
}

static bool *flag_of(struct site_binding *binding, const struct constraint *constraint)
{
    int node = number_of(&constraint->package->identity);
    if (constraint->kind == CONSTRAINT_PROCESS)
        return &binding->loads_one[node][package_of(number_of(&constraint->other->identity))];
    if (constraint->kind == CONSTRAINT_DEFAULT)
        return &binding->keeps_default[node];
    return &binding->statement[constraint->origin.line - 1][node];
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
    struct site_binding cited = {0};
    bool cites_process = false;
    FOR_EACH (culprit, culprits) {
        *flag_of(&cited, *culprit) = true;
        cites_process |= (*culprit)->kind == CONSTRAINT_PROCESS;
    }
    it->tally->process_refusals += cites_process;
    expect(it, !every_solution(it->arena, &it->puzzle, &cited, 1).count,
           "the constraints cited can all hold");
    FOR_EACH (culprit, culprits) {
        struct site_binding fewer = cited;
        *flag_of(&fewer, *culprit) = false;
        expect(it, every_solution(it->arena, &it->puzzle, &fewer, 1).count,
               "a constraint that was cited can be spared");
    }
}

static void check_problem(long seed, const char *folder, struct tally *tally)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct round it = {arena, seed, site_puzzle_random((uint64_t)seed), tally,
                       .shown.arena = arena};
    load(&it, folder);
    struct site_binding everything;
    memset(&everything, true, sizeof everything);
    site_choices solutions = every_solution(arena, &it.puzzle, &everything, SIZE_MAX);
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
}

static void answers_and_explanations_equal_exhaustive_search(void **state)
{
    (void)state;
    const char *asked = getenv("HPCBUILD_TEST_PROBLEMS");
    long problems = asked ? strtol(asked, NULL, 10) : 200;
    struct tally tally = {0};
    char folder[] = "/tmp/hpcbuild-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    for (long seed = 1; seed <= problems; seed++)
        check_problem(seed, folder, &tally);
    print_message(
        "%ld with an answer: %ld choose a slot, %ld have an each edge, %ld pass a compiler "
        "down. %ld without: %ld cite a process\n",
        tally.answered, tally.slot_choices, tally.each_edges, tally.passed_compilers,
        problems - tally.answered, tally.process_refusals);
    assert_in_range(tally.answered, problems / 4, 9 * problems / 10);
    assert_true(tally.slot_choices && tally.each_edges && tally.passed_compilers &&
                tally.process_refusals);
    struct error error = {0};
    assert_true(tree_remove(folder, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_and_explanations_equal_exhaustive_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
