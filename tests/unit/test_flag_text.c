// The folders in flags, however a .pc file, wrapper data or a script spells them.
#include "audit/flag_text.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

static void assert_folders(const char *text, const char *expected)
{
    static const char *const uses[] = {[FOLDER_HEADERS] = "I",
                                       [FOLDER_LINK] = "L",
                                       [FOLDER_RUNPATH] = "R",
                                       [FOLDER_OF_LIBRARY] = "F"};
    AUTO_ARENA struct arena *arena = arena_new();
    flag_folders folders = flag_text_folders(arena, text);
    strings found = {0};
    FOR_EACH (folder, folders)
        PUSH(arena, found, text_format(arena, "%s%s", uses[folder->use], folder->path));
    assert_string_equal(strings_join(arena, found, " "), expected);
}

static void reads_each_spelling(void **state)
{
    (void)state;
    assert_folders("Libs: -L/a -L /b -lx -I/c -isystem /d", "L/a L/b I/c I/d");
    assert_folders("-Wl,-rpath,/a -Wl,-rpath=/b:/c -Wl,-rpath -Wl,/d -R/e", "R/a R/b R/c R/d R/e");
    assert_folders("-Xlinker -rpath -Xlinker /a -Wl,-rpath-link,/b", "R/a L/b");
    assert_folders("linker_flags=-L/a/x/../stubs/\r\nlibs=/b/libx.so.1 /c/liby.a",
                   "L/a/stubs F/b F/c");
}

static void fills_in_variables(void **state)
{
    (void)state;
    assert_folders("top=/a\nlib=${top}/lib\nLibs: -L${lib}/stubs", "L/a/lib/stubs");
    assert_folders("lib=\"/a\"\n  echo \"-L$lib\" '-I/b'", "L/a I/b");
}

static void skips_what_is_no_folder(void **state)
{
    (void)state;
    assert_folders("# -L/a\n-L${unknown}/usr/lib -L@{libdir} -L. cd /tmp $", "");
}

static void bounds_variables_that_double(void **state)
{
    (void)state;
    AUTO_ARENA struct arena *arena = arena_new();
    struct buffer text = {.arena = arena};
    buffer_add(&text, "x=y\n");
    for (int i = 0; i < 200; i++)
        buffer_add(&text, "x=$x$x\n");
    buffer_add(&text, "-L/a\n");
    assert_folders(buffer_text(&text), "L/a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_spelling),
        cmocka_unit_test(fills_in_variables),
        cmocka_unit_test(skips_what_is_no_folder),
        cmocka_unit_test(bounds_variables_that_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
