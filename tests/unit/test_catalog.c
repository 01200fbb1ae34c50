// Recipes, variants and sandboxes, from Lua text to structs.
#include "recipes/catalog.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define SHA256 "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static const char app_recipe[] =
    "summary 'An example'\n"
    "license 'MIT'\n"
    "release '2.0' { path = 'app' }\n"
    "release '2.1.0' { url = 'https://example.org/app-2.1.0.tar.gz', sha256 = '" SHA256 "',\n"
    "  fallback = { apt = 'app', suite = 'bookworm', sha256 = '" SHA256 "' } }\n"
    "feature 'cuda' { about = 'GPU buffers', off = '--no-cuda' }\n"
    "depends 'net >=1.9'\n"
    "depends 'net +cuda' { when = '+cuda' }\n"
    "depends 'pmi <=4.2.2' { when = '<=2.0', because = 'it withdrew functions' }\n"
    "depends 'pmi' { kind = 'dlopen', opens = 'libpmi.so.2', from = 'lib/app/pmi*' }\n"
    "conflicts 'net 1.8' { because = '1.8 corrupts data' }\n"
    "system 'zlib'\n"
    "abi { breaks = 'major', grows = 'minor' }\n"
    "installed { version_file = 'app.h', version = function(h) return macro(h, 'APP') end }\n"
    "function build(b)\n"
    "  b:autotools { configure = { '--etc={prefix}/a b' } }\n"
    "  if b:matches '>=2.1 -cuda' then b:sh('echo ' .. b.version, 'check') end\n"
    "end\n";

static const char site_variant[] =
    "summary 'Our nodes'\n"
    "stack { 'app 2', 'other' }\n"
    "constrain { 'net 1.13' }\n"
    "with { 'verbs' }\n"
    "without { 'mxm' }\n"
    "external 'hcoll' { prefix = '/opt/mellanox/hcoll', rpm = 'hcoll', epoch = 1 }\n"
    "package 'app' { name = 'app', prefix = '/opt/app', release_min = 4 }\n"
    "amend 'app' (function() release '2.2' { path = 'new' } patch 'site.patch' end)\n";

struct fixture {
    struct arena *arena;
    const char *folder;
    struct catalog *catalog;
    struct error error;
};

static void put(struct fixture *fixture, const char *file, const char *text)
{
    assert_true(
        file_write(path_join(fixture->arena, fixture->folder, file), text, &fixture->error));
}

static void assert_no_error(const struct fixture *fixture)
{
    assert_string_equal(fixture->error.text ? fixture->error.text : "", "");
}

static int set_up(void **state)
{
    struct arena *arena = arena_new();
    struct fixture *fixture = *state = NEW(arena, struct fixture);
    fixture->arena = arena;
    fixture->folder = folder_create_tmp(arena, "/tmp", &fixture->error);
    fixture->catalog = catalog_open(arena, SOURCE_DIR, &fixture->error);
    assert_no_error(fixture);
    assert_true(catalog_add_folder(fixture->catalog, fixture->folder, "site", &fixture->error));
    put(fixture, "app.lua", app_recipe);
    put(fixture, "variants/site.lua", site_variant);
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    catalog_close(fixture->catalog);
    bool removed = tree_remove(fixture->folder, &fixture->error);
    error_clear(&fixture->error);
    arena_free(fixture->arena);
    return !removed;
}

static const struct recipe *load_app(struct fixture *fixture)
{
    const struct recipe *app =
        catalog_recipe(fixture->catalog, "app", (struct origin){0}, &fixture->error);
    assert_no_error(fixture);
    return app;
}

static void reads_a_recipe(void **state)
{
    struct fixture *fixture = *state;
    const struct recipe *app = load_app(fixture);
    assert_string_equal(app->summary, "An example");
    assert_int_equal(app->releases.count, 2);
    const struct release *newest = app->releases.items;
    assert_string_equal(newest->version, "2.1.0");
    assert_int_equal(newest->sources.count, 2);
    assert_int_equal(newest->sources.items[1].kind, SOURCE_APT);
    assert_string_equal(newest[1].sources.items[0].location,
                        path_join(fixture->arena, fixture->folder, "app"));
    const struct rule *rules = app->depends.items;
    assert_int_equal(app->depends.count, 4);
    assert_int_equal(rules[0].kind, EDGE_LINK);
    assert_string_equal(spec_text(fixture->arena, &rules[2].when), "<=2.0");
    assert_string_equal(origin_text(fixture->arena, rules[2].origin), "site/app.lua:9");
    assert_int_equal(rules[3].kind, EDGE_DLOPEN);
    assert_string_equal(rules[3].from.items[0], "lib/app/pmi*");
    assert_string_equal(app->conflicts.items[0].because, "1.8 corrupts data");
    assert_int_equal(app->abi.items[0].grows, 2);
    assert_int_equal(newest->origin.line, 4);
}

static void reads_a_variant_and_applies_its_amendment(void **state)
{
    struct fixture *fixture = *state;
    struct request request = {0};
    catalog_variant(fixture->catalog, "site", &request, &fixture->error);
    assert_no_error(fixture);
    assert_string_equal(spec_text(fixture->arena, &request.roots.items[0].spec), "app 2");
    assert_string_equal(request.constraints.items[0].spec.name, "net");
    assert_string_equal(request.with.items[0].spec.name, "verbs");
    assert_string_equal(request.without.items[0].spec.name, "mxm");
    assert_int_equal(request.externals.items[0].epoch, 1);
    assert_int_equal(request.packages.items[0].release_min, 4);
    const struct recipe *app = load_app(fixture);
    assert_string_equal(app->releases.items[0].version, "2.2");
    assert_string_equal(app->patches.items[0].path,
                        path_join(fixture->arena, fixture->folder, "variants/site.patch"));
}

static void reads_the_host_sandbox(void **state)
{
    struct fixture *fixture = *state;
    const struct build_root *root = catalog_build_root(fixture->catalog, "host", &fixture->error);
    assert_no_error(fixture);
    assert_true(strings_have(root->base, "toolchain"));
    const struct system_need *need =
        root_describe(root, &(struct system_need){.name = "toolchain"});
    assert_true(strings_have(need->debian, "gcc"));
}

static void records_steps(void **state)
{
    struct fixture *fixture = *state;
    struct target target = {"el", "el9", "x86_64", NULL};
    struct node node = {.id = "app",
                        .recipe = load_app(fixture),
                        .version = "2.1.0",
                        .layout = {.prefix = "/opt/app", .lib = "/opt/app/lib"},
                        .compiler = &(struct compiler){0},
                        .target = &target};
    step_list steps = {0};
    PUSH(fixture->arena, node.features, {"cuda", false});
    catalog_build_steps(fixture->catalog, fixture->arena, &node, &steps, &fixture->error);
    assert_no_error(fixture);
    assert_int_equal(steps.count, 5);
    assert_string_equal(steps.items[0].phase, "configure");
    assert_true(text_ends(steps.items[0].script, "--no-cuda \\\n  '--etc=/opt/app/a b'"));
    assert_string_equal(steps.items[4].script, "echo 2.1.0");
}

static const char *first_step(struct fixture *fixture, const struct node *node)
{
    step_list steps = {0};
    catalog_build_steps(fixture->catalog, fixture->arena, node, &steps, &fixture->error);
    assert_no_error(fixture);
    return steps.items[0].script;
}

static void steps_follow_each_change_of_a_node(void **state)
{
    struct fixture *fixture = *state;
    put(fixture, "app.lua",
        "summary 'App' license 'MIT' release '1' { path = '.' } \n"
        "feature 'cuda' {} feature 'mt' { on = '--y', off = '--x', when = '1' }\n"
        "function build(b)\n"
        "  if b.version == '4' then return b:sh(b:expand '{lib}') end\n"
        "  if b.version == '3' then return b:sh(b:matches '+cuda' and 'gpu' or 'cpu') end\n"
        "  if b.version == '2' then b:sh(b.prefix) else b:autotools() end\n"
        "end\n");
    struct target target = {"el", "el9", "x86_64", NULL};
    struct node node = {.id = "app",
                        .recipe = load_app(fixture),
                        .version = "1",
                        .layout = {.prefix = "/a", .lib = "/a/lib"},
                        .compiler = &(struct compiler){0},
                        .target = &target};
    PUSH(fixture->arena, node.features, {"cuda", false});
    PUSH(fixture->arena, node.features, {"mt", false});
    assert_true(text_ends(first_step(fixture, &node), "--x"));
    node.features.items[1].on = true;
    assert_true(text_ends(first_step(fixture, &node), "--y"));
    node.layout.lib = "/a/lib64";
    assert_non_null(strstr(first_step(fixture, &node), "$PREFIX/lib64"));
    node.version = "3";
    assert_string_equal(first_step(fixture, &node), "cpu");
    node.features.items[0].on = true;
    assert_string_equal(first_step(fixture, &node), "gpu");
    node.version = "2";
    assert_string_equal(first_step(fixture, &node), "/a");
    node.layout.prefix = "/b";
    assert_string_equal(first_step(fixture, &node), "/b");
    node.version = "4";
    node.layout.lib = "/one/lib";
    assert_string_equal(first_step(fixture, &node), "/one/lib");
    node.layout.lib = "/two/lib";
    assert_string_equal(first_step(fixture, &node), "/two/lib");
}

static void reads_an_installed_version(void **state)
{
    struct fixture *fixture = *state;
    const struct recipe *app = load_app(fixture);
    assert_string_equal(
        catalog_read_version(fixture->catalog, app, "#define APP \"2.0rc1\"\n", &fixture->error),
        "2.0~rc1");
    assert_null(catalog_read_version(fixture->catalog, app, "", &fixture->error));
    assert_string_equal(fixture->error.text, "site/app.lua:14: it does not define APP");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(reads_a_recipe),
        TEST(reads_a_variant_and_applies_its_amendment),
        TEST(reads_the_host_sandbox),
        TEST(records_steps),
        TEST(steps_follow_each_change_of_a_node),
        TEST(reads_an_installed_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
