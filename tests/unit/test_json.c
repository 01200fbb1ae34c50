// JSON from text that is not UTF-8, and our json_pack beside jansson's.
#include "util/json.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static void assert_json(json_t *value, const char *expected)
{
    AUTO_ARENA struct arena *arena = arena_new();
    assert_string_equal(json_canonical(arena, value), expected);
    json_decref(value);
}

static void only_stray_bytes_are_escaped(void **state)
{
    (void)state;
    assert_json(json_pack("[sss]", "é\xE9€", "cut \xE2\x82", "\xC0\x80 \xED\xA0\x80"),
                "[\"é<E9>€\",\"cut <E2><82>\",\"<C0><80> <ED><A0><80>\"]");
}

static void no_member_is_lost(void **state)
{
    (void)state;
    json_t *object = json_pack("{ss s[s]}", "k\xFF", "v", "list", "\xFE");
    json_set_text(object, "set\xFD", "\xFC");
    assert_json(object, "{\"k<FF>\":\"v\",\"list\":[\"<FE>\"],\"set<FD>\":\"<FC>\"}");
}

static void formats_mean_what_they_do_in_jansson(void **state)
{
    (void)state;
    json_auto_t *shared = json_array();
#define ARGUMENTS                                                                                  \
    "{s:s+, ss? ss* sb si sI sf sn so so? sO s[{}[i]]}", "joined", "a", "b", "null", NULL,         \
        "absent", NULL, "b", 1, "i", -2, "I", (json_int_t)1 << 40, "f", 0.5, "n", "o",             \
        json_object(), "o?", NULL, "O", shared, "nested", 3
    json_auto_t *ours = json_pack_any_text(ARGUMENTS), *theirs = json_pack_ex(NULL, 0, ARGUMENTS);
    assert_non_null(theirs);
    assert_true(json_equal(ours, theirs));
}

static void canonical_text_is_what_jansson_writes(void **state)
{
    (void)state;
    AUTO_ARENA struct arena *arena = arena_new();
    char ascii[128] = {0};
    for (int i = 1; i < 128; i++)
        ascii[i - 1] = (char)i;
    json_auto_t *value = json_pack("{s[sbbnif{}[]] ss ss ss ss}", "z", "", 1, 0, -7, 0.5, ascii,
                                   ascii, "é", "€", "p10", "a", "p1", "b");
    char *theirs = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    assert_string_equal(json_canonical(arena, value), theirs);
    free(theirs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_stray_bytes_are_escaped),
                                       cmocka_unit_test(no_member_is_lost),
                                       cmocka_unit_test(canonical_text_is_what_jansson_writes),
                                       cmocka_unit_test(formats_mean_what_they_do_in_jansson)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
