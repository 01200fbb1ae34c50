// Versions, ranges and specs: examples, and seeded properties against a model in integers.
#include "model/spec.h"
#include "model/version.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct spec parsed(struct arena *arena, const char *text)
{
    AUTO_ERROR struct error error = {0};
    struct spec spec;
    if (!spec_parse(arena, text, &spec, &error))
        fail_msg("%s", error.text);
    return spec;
}

static void versions_take_rpms_spelling(void **state)
{
    static const char *const cases[][2] = {
        {"4.1.8", "4.1.8"},     {"2.0rc1", "2.0~rc1"}, {"2.0-RC1", "2.0~rc1"},
        {"2.0~rc1", "2.0~rc1"}, {"5.0a1", "5.0~a1"},   {"1.0.beta", "1.0~beta"},
        {"1.1.1a", "1.1.1a"},   {"22.05", "22.05"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(version_parse(*state, cases[i][0]), cases[i][1]);
    static const char *const bad[] = {"", "v1", "1.", "1..2", "1-2", "1 2", "1:2", "1/2"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_null(version_parse(*state, bad[i]));
}

static void versions_take_rpms_order(void **state)
{
    strings rising = text_split(*state,
                                "1.9 1.10a1 1.10b2 1.10rc1 1.10rc10 1.10 1.10.0 1.10.1 "
                                "1.10.1a 2 22.05.8 22.11 99999999999999999999999",
                                " ");
    for (size_t i = 0; i < rising.count; i++)
        for (size_t j = 0; j < rising.count; j++)
            assert_int_equal(version_compare(version_parse(*state, rising.items[i]),
                                             version_parse(*state, rising.items[j])) < 0,
                             i < j);
}

static void a_version_stands_for_its_series(void **state)
{
    static const char *const cases[][2] = {
        {"x 4.1", "4.1"},
        {"x <=4.2.2", "<4.2.3"},
        {"x >4.9", ">=4.10"},
        {"x <=22.05", "<22.06"},
        {"x <=99", "<100"},
        {"x !=1.8", "<1.8 || >=1.9"},
        {"x 1.8 || 1.9", ">=1.8 <1.10"},
        {"x <2 || >=2", "any"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(range_text(*state, parsed(*state, cases[i][0]).range), cases[i][1]);
}

static void specs_read_as_people_type_them(void **state)
{
    static const char *const spellings[] = {
        "x>=1.9<2+mt -cuda",
        " x >= 1.9, < 2, +mt, -cuda\r\n",
        "x +mt -cuda >=1.9.x <2.*",
        "x\xC2\xA0>=1.9\xC2\xA0<2\t+mt +mt -cuda",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct spec spec = parsed(*state, spellings[i]);
        assert_string_equal(spec_text(*state, &spec), "x >=1.9 <2 +mt -cuda");
    }
}

static void refusals_name_the_way_out(void **state)
{
    static const char *const cases[][2] = {
        {"x@4.1", "'x 4.1'"},           {"x@4.1:4.3+a~b", "'x >=4.1 <=4.3 +a -b'"},
        {"x ^y", "of its own"},         {"x cuda", "+cuda"},
        {"x-4.1", "put a space"},       {"x 1.9, 1.10", "'||'"},
        {"x 1 ||", "each side"},        {"x >=", "needs a version"},
        {"x +a -a", "both on and off"}, {"x 1 - 2", ">=1.9 <2"},
        {"x %gcc@11", "no version"},    {"x %a %b", "one compiler"},
        {"x :5", "right after"},        {"x:new", "series"},
        {"x os=el9", "`when`"},         {"", "name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_ERROR struct error error = {0};
        struct spec spec;
        assert_false(spec_parse(*state, cases[i][0], &spec, &error));
        assert_int_equal(error.kind, ERROR_INPUT);
        if (!strstr(error.text, cases[i][1]))
            fail_msg("%s", error.text);
    }
}

// Each of a version's three parts is one of these. With 9 and 10, the end of a series must carry.
static const int part_values[] = {0, 8, 9, 10};
enum { VALUES = COUNT_OF(part_values), VERSIONS = VALUES * VALUES * VALUES, ROUNDS = 500 };

static int pick(unsigned short seed[3], int count)
{
    return (int)(nrand48(seed) % count);
}

// Cuts the numbered version down to `parts` parts, and returns a number that sorts as the result.
static int series_of(int version, int parts)
{
    for (; parts < 3; parts++)
        version /= VALUES;
    return version;
}

static const char *version_text(struct arena *arena, int version, int parts)
{
    strings digits = {0};
    for (int part = 1; part <= parts; part++)
        PUSH(arena, digits,
             text_format(arena, "%d", part_values[series_of(version, part) % VALUES]));
    return strings_join(arena, digits, ".");
}

// Appends a bound, and returns the versions that meet it, one bit each.
static uint64_t add_bound(struct buffer *text, unsigned short seed[3])
{
    static const struct {
        const char *sign;
        bool holds[3]; // before, in and after the series
    } relations[] = {{"", {0, 1, 0}},   {"!=", {1, 0, 1}}, {"<", {1, 0, 0}},
                     {"<=", {1, 1, 0}}, {">", {0, 0, 1}},  {">=", {0, 1, 1}}};
    int relation = pick(seed, COUNT_OF(relations)), bound = pick(seed, VERSIONS),
        parts = 1 + pick(seed, 3);
    buffer_add(text, " %s%s", relations[relation].sign, version_text(text->arena, bound, parts));
    uint64_t members = 0;
    for (int version = 0; version < VERSIONS; version++) {
        int order = series_of(version, parts) - series_of(bound, parts);
        members |= (uint64_t)relations[relation].holds[(order >= 0) + (order > 0)] << version;
    }
    return members;
}

static version_range random_range(struct arena *arena, unsigned short seed[3], uint64_t *members)
{
    strings alternatives = {0};
    *members = 0;
    for (size_t wanted = 1 + (size_t)pick(seed, 3); alternatives.count < wanted;) {
        struct buffer text = {.arena = arena};
        uint64_t all = UINT64_MAX;
        for (int bounds = 1 + pick(seed, 3); bounds; bounds--)
            all &= add_bound(&text, seed);
        *members |= all;
        if (all)
            PUSH(arena, alternatives, text.data);
    }
    return parsed(arena, text_format(arena, "x%s", strings_join(arena, alternatives, " ||"))).range;
}

static void assert_members(const char **versions, version_range range, uint64_t members)
{
    for (int version = 0; version < VERSIONS; version++)
        assert_int_equal(range_contains(range, versions[version]), members >> version & 1);
    for (size_t i = 1; i < range.count; i++)
        assert_true(version_compare(range.items[i - 1].below, range.items[i].from) < 0);
}

static void ranges_behave_as_sets(void **state)
{
    unsigned short seed[3] = {1, 2, 3};
    // A pre-release lies in the series of its release.
    const char *versions[VERSIONS];
    for (int version = 0; version < VERSIONS; version++)
        versions[version] = text_format(*state, "%s%s", version_text(*state, version, 3),
                                        version % 3 ? "" : "~rc1");
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_ARENA struct arena *arena = arena_new();
        uint64_t in_left, in_right;
        version_range left = random_range(arena, seed, &in_left),
                      right = random_range(arena, seed, &in_right);
        assert_members(versions, left, in_left);
        assert_members(versions, range_complement(arena, left), ~in_left);
        assert_members(versions, range_intersect(arena, left, right), in_left & in_right);
        assert_members(versions, range_union(arena, left, right), in_left | in_right);
        const char *text = range_is_any(left) ? "" : range_text(arena, left);
        assert_members(versions, parsed(arena, text_format(arena, "x %s", text)).range, in_left);
    }
}

static void any_text_is_refused_or_reads_back_the_same(void **state)
{
    strings pieces =
        text_split(*state, " ; ; ;1;9;1.9;.;rc;a;x;+;-;+f;>=;<;!=;=;||;,;@;:;~;*;\xC2", ";");
    unsigned short seed[3] = {4, 5, 6};
    int accepted = 0;
    for (int round = 0; round < 40 * ROUNDS; round++) {
        AUTO_ARENA struct arena *arena = arena_new();
        AUTO_ERROR struct error error = {0};
        struct buffer text = {.arena = arena};
        buffer_add(&text, "x ");
        for (int count = 1 + pick(seed, 7); count; count--)
            buffer_add(&text, "%s", pieces.items[pick(seed, (int)pieces.count)]);
        struct spec spec;
        if (!spec_parse(arena, text.data, &spec, &error)) {
            assert_true(text_starts(error.text, "cannot read"));
            continue;
        }
        accepted++;
        struct spec again = parsed(arena, spec_text(arena, &spec));
        assert_string_equal(spec_text(arena, &again), spec_text(arena, &spec));
        assert_string_equal(range_text(arena, again.range), range_text(arena, spec.range));
    }
    assert_true(accepted > ROUNDS);
}

static int set_up(void **state)
{
    *state = arena_new();
    return 0;
}

static int tear_down(void **state)
{
    arena_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_take_rpms_spelling),
        cmocka_unit_test(versions_take_rpms_order),
        cmocka_unit_test(a_version_stands_for_its_series),
        cmocka_unit_test(specs_read_as_people_type_them),
        cmocka_unit_test(refusals_name_the_way_out),
        cmocka_unit_test(ranges_behave_as_sets),
        cmocka_unit_test(any_text_is_refused_or_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
