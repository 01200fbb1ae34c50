// Drafts the words for a spec's tags: what the package is, and how it relates to others.
#include "scaffold/draft_parts.h"

#include "model/version.h"

#include <string.h>

struct dependency {
    const char *name, *comparison, *version; // the last two may be NULL
    const char *text;
};
typedef VECTOR(struct dependency) dependencies;

static const char *const relation_words[][2] = {
    {"requires", "requires_rpm"},   {"prereq", "requires_rpm"},   {"recommends", "recommends_rpm"},
    {"conflicts", "conflicts_rpm"}, {"provides", "provides_rpm"}, {"obsoletes", "obsoletes_rpm"},
};

// The length of the word at `text`. A rich dependency, in parentheses, counts as one word.
static size_t word_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(" \t,", text[length])); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

static dependencies dependencies_of(struct arena *arena, const char *value)
{
    strings words = {0};
    for (const char *at = with_system_paths(arena, value); *(at += strspn(at, " \t,"));) {
        size_t length = word_length(at);
        PUSH(arena, words, text_slice(arena, at, length));
        at += length;
    }
    dependencies list = {0};
    for (size_t i = 0; i < words.count; i++) {
        struct dependency found = {.name = words.items[i], .text = words.items[i]};
        if (i + 2 < words.count && strchr("<=>", *words.items[i + 1])) {
            found.comparison = text_replace(arena, words.items[++i], "==", "=");
            found.version = words.items[++i];
            found.text = TEXT_CONCAT(arena, found.name, " ", found.comparison, " ", found.version);
        }
        PUSH(arena, list, found);
    }
    return list;
}

void draft_about(struct draft *draft)
{
    static const char *const words[][2] = {
        {"summary", "summary"}, {"license", "license"}, {"url", "homepage"}};
    struct arena *arena = draft->arena;
    const struct spec_package *package = draft->spec->packages.items;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *value = spec_tag_value(package, words[i][0]);
        if (value)
            buffer_add(&draft->words, "%s %s\n", words[i][1],
                       lua_quoted(arena, with_system_paths(arena, value)));
    }
    const char *description = spec_section_body(arena, package, "description");
    description = text_trim(arena, with_system_paths(arena, description ? description : ""));
    if (*description)
        buffer_add(&draft->words, "description %s\n", lua_text(arena, description));
    if (text_equal(spec_tag_value(package, "buildarch"), "noarch"))
        buffer_add(&draft->words, "noarch = true\n");
}

// "libx-devel" and "pkgconfig(libx)" both give "libx".
static const char *stem_of(struct arena *arena, const char *name)
{
    if (text_starts(name, "pkgconfig("))
        return text_slice(arena, strchr(name, '(') + 1, strcspn(strchr(name, '(') + 1, ")"));
    return text_ends(name, "-devel") ? text_slice(arena, name, strlen(name) - strlen("-devel"))
                                     : name;
}

static const char *without_lib(const char *stem)
{
    return text_starts(stem, "lib") ? stem + strlen("lib") : stem;
}

// The recipe that builds this RPM, or NULL.
static const char *recipe_for(const struct draft *draft, const char *rpm)
{
    const char *stem = stem_of(draft->arena, rpm), *names[] = {stem, without_lib(stem)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name_is_valid(names[i]) && !text_equal(names[i], draft->name) &&
            catalog_has_recipe(draft->catalog, names[i]))
            return names[i];
    return NULL;
}

static void add_depends(struct draft *draft, const char *recipe,
                        const struct dependency *dependency, const char *fields)
{
    struct arena *arena = draft->arena;
    const char *spec = recipe;
    if (dependency->version && text_is_word(dependency->version, ".") &&
        version_parse(arena, dependency->version))
        spec = TEXT_CONCAT(arena, recipe, " ",
                           text_equal(dependency->comparison, "=") ? "" : dependency->comparison,
                           dependency->version);
    else if (dependency->version)
        draft_note(draft, "The version in `%s`. Give `depends` a range.", dependency->text);
    const char *line = text_format(arena, "depends %s%s\n", lua_quoted(arena, spec), fields);
    if (!strstr(buffer_text(&draft->words), line))
        buffer_add(&draft->words, "%s", line);
}

// The build root's system names that stand for an RPM of EL.
static strings system_names_for(const struct draft *draft, const char *rpm)
{
    struct arena *arena = draft->arena;
    if (text_starts(rpm, "perl(")) // perl(A::B) is in the RPM perl-A-B
        rpm = strings_join(arena, text_split(arena, rpm, "():"), "-");
    const char *stem = stem_of(arena, rpm);
    strings by_rpm = {0}, by_name = {0}, by_stem = {0};
    FOR_EACH (provided, draft->root->provides) {
        if (strings_have(provided->el, rpm))
            PUSH(arena, by_rpm, provided->name);
        if (text_equal(provided->name, rpm))
            PUSH(arena, by_name, provided->name);
        if (text_equal(provided->name, stem) || text_equal(provided->name, without_lib(stem)))
            PUSH(arena, by_stem, provided->name);
    }
    return by_rpm.count ? by_rpm : by_name.count ? by_name : by_stem;
}

static void add_build_requirement(struct draft *draft, const struct dependency *dependency)
{
    const char *name = dependency->name, *recipe = recipe_for(draft, name);
    // These only brought macros, which rpmspec.c defines.
    if (text_has_match(name, "^(systemd|systemd-units|.*-rpm-macros|redhat-rpm-config)$"))
        return;
    if (recipe) {
        add_depends(draft, recipe, dependency, "");
        return;
    }
    strings systems = system_names_for(draft, name);
    FOR_EACH (system, systems)
        draft_add_system(draft, *system);
    if (!systems.count && name_is_valid(name)) {
        draft_add_system(draft, name);
        draft_note(draft,
                   "`system \"%s\"` has only EL's name. If the package is a library, add its "
                   "`libraries`. To build on Debian, add `debian`.",
                   name);
    } else if (!systems.count) {
        draft_note(draft, "BuildRequires: %s\nWrite a `system` for the package that has it.",
                   dependency->text);
    }
    if (dependency->version && (systems.count || name_is_valid(name)))
        draft_note(draft, "The version in `BuildRequires: %s`. `system` takes any version.",
                   dependency->text);
}

static bool is_requires(const struct spec_tag *tag)
{
    return text_equal(tag->name, "requires") || text_equal(tag->name, "prereq");
}

strings draft_sibling_needs(const struct draft *draft, const struct spec_package *package)
{
    strings needs = {0};
    FOR_EACH (tag, package->tags) {
        if (!is_requires(tag))
            continue;
        dependencies list = dependencies_of(draft->arena, tag->value);
        FOR_EACH (dependency, list) {
            const struct spec_package *sibling = spec_package_named(draft->spec, dependency->name);
            if (sibling && sibling->suffix && strings_have(draft->subpackages, sibling->suffix))
                strings_add_once(draft->arena, &needs, sibling->suffix);
        }
    }
    return needs;
}

// Whether a package was required only for commands that the draft's scriptlets no longer have.
static bool served_scriptlets(const struct draft *draft, const char *name)
{
    static const char *const commands[][2] = {{"^shadow-utils$", "(user|group)(add|mod|del)"},
                                              {"^systemd", "systemctl|systemd-"},
                                              {"/ldconfig$", "ldconfig"}};
    const char *kept = strings_join(draft->arena, draft->scriptlets, "\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_has_match(name, commands[i][0]))
            return !text_has_match(kept, commands[i][1]);
    return false;
}

static void add_relation(struct draft *draft, const struct spec_package *package,
                         const struct spec_tag *tag, const char *word)
{
    struct arena *arena = draft->arena;
    strings carried = {0};
    dependencies list = dependencies_of(arena, tag->value);
    FOR_EACH (dependency, list) {
        const char *name = dependency->name;
        bool is_sibling = spec_package_named(draft->spec, name);
        // `needs` covers siblings.
        if (is_requires(tag) && (is_sibling || (tag->qualifier && served_scriptlets(draft, name))))
            continue;
        const char *recipe = is_requires(tag) ? recipe_for(draft, name) : NULL;
        if (recipe)
            add_depends(draft, recipe, dependency, " { kind = \"run\" }");
        else if (is_sibling || !text_is_word(name, "._+-/():") ||
                 (dependency->version && !text_is_word(dependency->version, "._+~^:-")))
            draft_note(draft, "In %s, `%s` of `%s`.", package->name, dependency->text, tag->line);
        else
            PUSH(arena, carried, dependency->text);
    }
    draft_add_word(draft, word, carried, (strings){0}, package);
}

static bool is_carried_elsewhere(const struct spec_package *package, const struct spec_tag *tag)
{
    if (text_equal(tag->name, "buildarch"))
        return text_equal(tag->value, "noarch");
    if (text_has_match(tag->name, "^(version|url)$"))
        return !package->suffix;
    // rpm itself has no use for the last two.
    return !tag->qualifier &&
           text_has_match(
               tag->name,
               "^(name|summary|license|(source|patch)[0-9]*|buildrequires|buildroot|group)$");
}

static void add_tag(struct draft *draft, const struct spec_package *package,
                    const struct spec_tag *tag)
{
    for (size_t i = 0; i < COUNT_OF(relation_words); i++)
        if (text_equal(tag->name, relation_words[i][0])) {
            add_relation(draft, package, tag, relation_words[i][1]);
            return;
        }
    if (text_has_match(tag->name, "^(release|epoch)$"))
        draft_note(draft,
                   "`%s`. hpcbuild numbers releases. To replace the spec's RPMs on nodes, give a "
                   "variant's `package` their `name`, `prefix`, `release_min` and `epoch`.",
                   tag->line);
    else if (!is_carried_elsewhere(package, tag))
        draft_note(draft, "In %s, `%s`.", package->name, tag->line);
}

void draft_relations(struct draft *draft)
{
    FOR_EACH (package, draft->spec->packages)
        FOR_EACH (tag, package->tags) {
            if (!text_equal(tag->name, "buildrequires"))
                continue;
            dependencies list = dependencies_of(draft->arena, tag->value);
            FOR_EACH (dependency, list)
                add_build_requirement(draft, dependency);
        }
    draft_paragraph(draft);
    strings unmade = {0};
    FOR_EACH (package, draft->spec->packages) {
        if (!spec_package_is_made(package)) {
            PUSH(draft->arena, unmade, package->name);
            continue;
        }
        FOR_EACH (tag, package->tags)
            add_tag(draft, package, tag);
    }
    if (unmade.count)
        draft_note(draft, "These packages have no %%files as the spec was read: %s.",
                   strings_join(draft->arena, unmade, ", "));
}
