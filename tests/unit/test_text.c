// Texts around the sizes at which formatting and arenas change their way.
#include "util/text.h"

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static void texts_of_any_length_stay_whole(void **state)
{
    (void)state;
    static const int lengths[] = {0, 1, 255, 4095, 4096, 4097, 16382, 16383, 16384, 70000, 1};
    static char letters[70001];
    for (size_t i = 0; i + 1 < sizeof letters; i++)
        letters[i] = (char)('a' + i % 23);
    for (size_t first = 0; first < COUNT_OF(lengths); first++) {
        AUTO_ARENA struct arena *arena = arena_new();
        const char *texts[COUNT_OF(lengths)];
        for (size_t i = first; i < COUNT_OF(lengths); i++)
            texts[i] = text_format(arena, "%.*s", lengths[i], letters);
        for (size_t i = first; i < COUNT_OF(lengths); i++) {
            assert_int_equal(strlen(texts[i]), lengths[i]);
            assert_memory_equal(texts[i], letters, (size_t)lengths[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(texts_of_any_length_stay_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
