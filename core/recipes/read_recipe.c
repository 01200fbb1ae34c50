#include "model/finding.h"
#include "model/version.h"
#include "recipes/read.h"
#include "util/path.h"

#include <string.h>

bool read_when(struct declaration *declaration, struct recipe *recipe, struct spec *when)
{
    const char *text = field_text(declaration, "when");
    if (!when_parse(declaration->arena, text ? text : "", when, declaration->error))
        return REFUSE(declaration, "when: %s", declaration->error->text);
    if (text)
        PUSH(declaration->arena, recipe->conditions,
             {.when = *when, .origin = declaration->origin});
    return true;
}

static struct abi abi_fields(const struct declaration *declaration)
{
    return (struct abi){field_number(declaration, "breaks", 0),
                        field_number(declaration, "grows", 0), spec_any(NULL), declaration->origin};
}

// A subject that starts with '%' tests the recipe's own node, and so has no name.
static bool read_rule_subject(struct declaration *declaration, const struct recipe *recipe,
                              struct spec *spec)
{
    const char *text = text_trim(declaration->arena, declaration->subject);
    if (*text == '%' && text_equal(declaration->word, "conflicts")) {
        if (!when_parse(declaration->arena, text, spec, declaration->error))
            return REFUSE(declaration, "%s", declaration->error->text);
        spec->name = recipe->name;
        return (!spec->arch && !spec->os) || REFUSE(declaration, "arch= and os= belong in `when`");
    }
    if (strchr(text, '%'))
        return REFUSE(declaration, "a recipe can test only its own compiler: write when = "
                                   "\"%%gcc>=15\", or conflicts \"%%gcc>=15\"");
    if (!declared_spec(declaration, text, spec))
        return false;
    return !spec->slot ||
           REFUSE(declaration, "only a variant makes slots; write the range, '%s %s'", spec->name,
                  spec->slot);
}

static bool read_rule(struct declaration *declaration, struct recipe *recipe, rule_list *rules)
{
    struct rule rule = {
        .because = field_text(declaration, "because"),
        .see = field_text(declaration, "see"),
        .inferred = field_true(declaration, "inferred"),
        .origin = declaration->origin,
        .kind = (enum edge_kind)(field_number(declaration, "kind", 1) - 1),
        .each = field_true(declaration, "each"),
        .opens = field_text(declaration, "opens"),
        .from = field_texts(declaration, "from"),
        .symbols = field_texts(declaration, "symbols"),
    };
    struct declaration abi;
    if (field_nested(declaration, "abi", 0, &abi))
        rule.abi = abi_fields(&abi);
    if (!read_rule_subject(declaration, recipe, &rule.spec) ||
        !read_when(declaration, recipe, &rule.when))
        return false;
    if ((rule.opens || rule.from.count) && rule.kind != EDGE_DLOPEN)
        return REFUSE(declaration, "opens and from go with kind = \"dlopen\"");
    PUSH(declaration->arena, *rules, rule);
    return true;
}

static bool read_depends(struct declaration *declaration, struct recipe *recipe)
{
    return read_rule(declaration, recipe, &recipe->depends);
}

static bool read_conflicts(struct declaration *declaration, struct recipe *recipe)
{
    return read_rule(declaration, recipe, &recipe->conflicts);
}

static bool read_system(struct declaration *declaration, struct recipe *recipe)
{
    struct system_need need = declared_system(declaration);
    if (!read_when(declaration, recipe, &need.when))
        return false;
    PUSH(declaration->arena, recipe->system, need);
    return true;
}

static bool read_abi(struct declaration *declaration, struct recipe *recipe)
{
    struct abi abi = abi_fields(declaration);
    if (!abi.breaks)
        return REFUSE(declaration, "abi needs breaks = \"major\", \"minor\" or \"patch\"");
    if (abi.grows && abi.grows < abi.breaks)
        return REFUSE(declaration, "grows cannot name a larger part of the version than breaks");
    if (!read_when(declaration, recipe, &abi.when))
        return false;
    PUSH(declaration->arena, recipe->abi, abi);
    return true;
}

static bool read_patch(struct declaration *declaration, struct recipe *recipe)
{
    struct patch patch = {
        .path = path_absolute(declaration->arena, path_join(declaration->arena, declaration->folder,
                                                            declaration->subject)),
        .strip = field_number(declaration, "strip", 1),
        .fixes = field_texts(declaration, "fixes"),
        .origin = declaration->origin,
    };
    FOR_EACH (name, patch.fixes)
        if (!declared_advisory_name(declaration, *name))
            return false;
    if (!read_when(declaration, recipe, &patch.when))
        return false;
    PUSH(declaration->arena, recipe->patches, patch);
    return true;
}

static bool read_flags(struct declaration *declaration, struct recipe *recipe)
{
    struct build_flags flags = {
        .configure = declaration->subjects,
        .optional = field_true(declaration, "optional"),
        .layer = recipe->layer,
        .cflags = field_text(declaration, "cflags"),
        .cxxflags = field_text(declaration, "cxxflags"),
        .fcflags = field_text(declaration, "fcflags"),
        .cppflags = field_text(declaration, "cppflags"),
        .ldflags = field_text(declaration, "ldflags"),
        .because = field_text(declaration, "because"),
        .origin = declaration->origin,
    };
    if (!read_when(declaration, recipe, &flags.when))
        return false;
    PUSH(declaration->arena, recipe->flags, flags);
    return true;
}

static bool read_unharden(struct declaration *declaration, struct recipe *recipe)
{
    static const char *const parts[] = {[HARDEN_STACK] = "stack",
                                        [HARDEN_FORTIFY] = "fortify",
                                        [HARDEN_NOW] = "now",
                                        [HARDEN_PIE] = "pie"};
    struct spec when;
    if (!read_when(declaration, recipe, &when))
        return false;
    FOR_EACH (name, declaration->subjects) {
        size_t part = 0;
        while (part < COUNT_OF(parts) && !text_equal(parts[part], *name))
            part++;
        if (part == COUNT_OF(parts))
            return REFUSE(declaration,
                          "unharden takes \"stack\", \"fortify\", \"now\" or \"pie\", not '%s'",
                          *name);
        PUSH(declaration->arena, recipe->unhardened, {(enum hardening_part)part, when});
    }
    return field_text(declaration, "because") ||
           REFUSE(declaration, "unharden needs a reason: add { because = \"...\" }");
}

static bool read_subpackage(struct declaration *declaration, struct recipe *recipe)
{
    struct subpackage_rule subpackage = {
        .name = declaration->subject,
        .summary = field_text(declaration, "summary"),
        .description = field_text(declaration, "description"),
        .license = field_text(declaration, "license"),
        .noarch = field_true(declaration, "noarch"),
        .files = field_texts(declaration, "files"),
        .feature = field_text(declaration, "feature"),
        .needs = field_texts(declaration, "needs"),
        .recommend = field_true(declaration, "recommended")    ? RECOMMEND_ALWAYS
                     : field_false(declaration, "recommended") ? RECOMMEND_NEVER
                                                               : RECOMMEND_IF_HARMLESS,
        .origin = declaration->origin,
    };
    if (!declared_name(declaration, subpackage.name) ||
        !read_when(declaration, recipe, &subpackage.when))
        return false;
    if (text_ends(subpackage.name, "debuginfo"))
        return REFUSE(declaration,
                      "hpcbuild makes the debuginfo package itself; choose another name");
    if (!subpackage.files.count != field_true(declaration, "retired"))
        return REFUSE(declaration,
                      "a subpackage needs files = { \"lib/...\" }, or else retired = true");
    if (subpackage.feature) {
        PUSH(declaration->arena, subpackage.when.features, {subpackage.feature, true});
        PUSH(declaration->arena, recipe->conditions,
             {.when = subpackage.when, .origin = declaration->origin});
    }
    PUSH(declaration->arena, recipe->subpackages, subpackage);
    return true;
}

static bool read_installed(struct declaration *declaration, struct recipe *recipe)
{
    struct external_probe_rule *installed = NEW(declaration->arena, struct external_probe_rule);
    *installed = (struct external_probe_rule){
        .prefixes = field_texts(declaration, "prefixes"),
        .headers = field_texts(declaration, "headers"),
        .libraries = field_texts(declaration, "libraries"),
        .stubs = field_texts(declaration, "stubs"),
        .files = field_texts(declaration, "files"),
        .version_file = field_text(declaration, "version_file"),
        .version_function = field_function(declaration, "version"),
        .rpm = field_text(declaration, "rpm"),
        .origin = declaration->origin,
    };
    recipe->installed = installed;
    return !installed->version_file == !installed->version_function ||
           REFUSE(declaration, "version_file and version = function(text) go together");
}

static bool read_driver(struct declaration *declaration, struct recipe *recipe)
{
    strings_add_all(declaration->arena, &recipe->drivers, declaration->subjects);
    return true;
}

static bool read_compiler_bound(struct declaration *declaration, struct recipe *recipe)
{
    recipe->compiler_bound = field_text(declaration, "because");
    return recipe->compiler_bound ||
           REFUSE(declaration, "compiler_bound needs a reason: write { because = \"...\" }");
}

static bool read_waiver(struct declaration *declaration, struct recipe *recipe)
{
    struct waiver waiver = {
        .finding = declaration->subject,
        .files = field_texts(declaration, "files"),
        .names = field_texts(declaration, "names"),
        .because = field_text(declaration, "because"),
        .origin = declaration->origin,
    };
    if (!waiver.because || (!waiver.files.count && !waiver.names.count))
        return REFUSE(declaration,
                      "a waiver is narrow and has a reason: give it files or names, and because");
    if (!waiver_check(&waiver, declaration->error) || !read_when(declaration, recipe, &waiver.when))
        return false;
    PUSH(declaration->arena, recipe->waivers, waiver);
    return true;
}

static bool read_plugins(struct declaration *declaration, struct recipe *recipe)
{
    struct plugins plugins = {.files = declaration->subjects,
                              .hosts = field_texts(declaration, "hosts"),
                              .origin = declaration->origin};
    if (!plugins.hosts.count)
        return REFUSE(declaration,
                      "plugins needs hosts = { \"bin/...\" }: the files that supply their symbols");
    if (!read_when(declaration, recipe, &plugins.when))
        return false;
    PUSH(declaration->arena, recipe->plugins, plugins);
    return true;
}

static bool read_smoke_test(struct declaration *declaration, struct recipe *recipe)
{
    struct smoke_test test = {.script = declaration->subject, .origin = declaration->origin};
    if (!read_when(declaration, recipe, &test.when))
        return false;
    PUSH(declaration->arena, recipe->smoke_tests, test);
    return true;
}

static bool read_build(struct declaration *declaration, struct recipe *recipe)
{
    recipe->build_function = declared_function(declaration);
    recipe->build_layer = recipe->layer;
    return true;
}

bool read_recipe_word(struct declaration *declaration, void *context)
{
    static const struct {
        const char *word;
        bool (*read)(struct declaration *, struct recipe *);
    } readers[] = {
        {"release", read_release},
        {"upstream", read_upstream},
        {"source", read_second_source},
        {"file", read_file_rule},
        {"depends", read_depends},
        {"conflicts", read_conflicts},
        {"feature", read_feature},
        {"system", read_system},
        {"abi", read_abi},
        {"patch", read_patch},
        {"configure", read_flags},
        {"flags", read_flags},
        {"unharden", read_unharden},
        {"subpackage", read_subpackage},
        {"installed", read_installed},
        {"driver", read_driver},
        {"compiler_bound", read_compiler_bound},
        {"waive", read_waiver},
        {"plugins", read_plugins},
        {"smoke_test", read_smoke_test},
        {"test", read_test},
        {"spack", read_spack},
        {"advisory", read_advisory},
        {"upgrade", read_upgrade},
        {"build", read_build},
        {"network_path", read_network_path},
        {"network_settings", read_network_settings},
    };
    struct recipe *recipe = context;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (text_equal(declaration->word, readers[i].word))
            return readers[i].read(declaration, recipe);
    if (is_system_file_word(declaration->word))
        return read_system_file(declaration, recipe);
    if (text_equal(declaration->word, "summary"))
        recipe->summary = declaration->subject;
    else if (text_equal(declaration->word, "description"))
        recipe->description = declaration->subject;
    else if (text_equal(declaration->word, "license"))
        recipe->license = declaration->subject;
    else if (text_equal(declaration->word, "homepage"))
        recipe->homepage = declaration->subject;
    else if (text_equal(declaration->word, "noarch"))
        recipe->noarch = text_equal(declaration->subject, "true");
    else if (text_equal(declaration->word, "remove"))
        return REFUSE(declaration,
                      "remove stands only inside an amend; here, delete the line itself");
    else
        return REFUSE(declaration, "%s cannot stand inside an amend", declaration->word);
    return true;
}

static int newest_first(const void *left, const void *right)
{
    return version_compare(((const struct release *)right)->version,
                           ((const struct release *)left)->version);
}

static bool check_subpackage(const struct recipe *recipe, const char *name, struct origin origin,
                             struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    strings known = {0};
    STRINGS_ADD(arena, &known, "devel");
    FOR_EACH (subpackage, recipe->subpackages)
        PUSH(arena, known, subpackage->name);
    return !name || strings_have(known, name) ||
           origin_error(error, origin, "%s has no subpackage '%s'%s", recipe->name, name,
                        text_did_you_mean(arena, name, known));
}

bool recipe_finish(struct recipe *recipe, struct error *error)
{
    SORT(recipe->releases, newest_first);
    if (!recipe->releases.count && !recipe->installed)
        return origin_error(
            error, (struct origin){recipe->file, 1},
            "this recipe has no release; add one, or `installed` if it is only ever an external");
    FOR_EACH (system_file, recipe->system_files) {
        bool with_system_files = system_file->kind == SYSTEM_FILE_SCRIPTLET &&
                                 text_equal(system_file->subpackage, "system");
        if (!with_system_files &&
            !check_subpackage(recipe, system_file->subpackage, system_file->origin, error))
            return false;
    }
    FOR_EACH (subpackage, recipe->subpackages)
        FOR_EACH (name, subpackage->needs)
            if (!check_subpackage(recipe, *name, subpackage->origin, error))
                return false;
    FOR_EACH (condition, recipe->conditions)
        if (!recipe_check_features(recipe, &condition->when, condition->origin, error))
            return false;
    return true;
}
