#include "rpm/spec_file.h"

#include "package/scriptlets.h"
#include "rpm/files_section.h"
#include "rpm/relation_text.h"

#include <string.h>

// The files are packaged as they were audited, and the subpackages are only those that we list.
static const char preamble[] =
    "%global __spec_install_post %{nil}\n"
    "%global __check_files %{nil}\n"
    "%global debug_package %{nil}\n"
    "%global _debuginfo_subpackages 0\n"
    "%global _debugsource_packages 0\n"
    "%global _build_id_links none\n"
    "%global clamp_mtime_to_source_date_epoch 0\n"
    "%global __docdir_path /usr/share/doc:/usr/share/man:/usr/share/info\n";

static const char *one_line(struct arena *arena, const char *text, const char *gap)
{
    strings words = text_split(arena, text, " \t\r\n\f\v");
    const char *line = words.count ? strings_join(arena, words, gap) : "-";
    // At the end of a line, a backslash would join it to the next.
    return text_format(arena, "%s%s", text_replace(arena, line, "%", "%%"),
                       text_ends(line, "\\") ? " " : "");
}

static void add_description(struct buffer *spec, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *line = text_slice(spec->arena, text, length);
        char first = line[strspn(line, " \t\r\f\v")];
        // A leading % or # starts a section or a comment even when escaped, so a no-break space
        // precedes it.
        buffer_add(spec, "%s%s%s\n", first == '%' || first == '#' ? "\u00a0" : "",
                   text_replace(spec->arena, line, "%", "%%"), text_ends(line, "\\") ? " " : "");
        text += length + (text[length] == '\n');
    }
}

static void add_main_tags(struct buffer *spec, const struct package *package)
{
    const struct source_package *source = package->source;
    const char *license = source->license ? source->license : "Unspecified";
    buffer_add(spec, "\nName: %s\nVersion: %s\nRelease: %s\nLicense: %s\n", source->name,
               source->version, package->release, one_line(spec->arena, license, " "));
    if (source->homepage)
        buffer_add(spec, "URL: %s\n", one_line(spec->arena, source->homepage, "%20"));
    if (source->vendor)
        buffer_add(spec, "Vendor: %s\n", one_line(spec->arena, source->vendor, " "));
    if (source->epoch)
        buffer_add(spec, "Epoch: %d\n", source->epoch);
}

static void add_relations(struct buffer *spec, const struct subpackage *subpackage, bool compiles)
{
    static const char *const tags[] = {[PROVIDES] = "Provides",
                                       [REQUIRES] = "Requires",
                                       [RECOMMENDS] = "Recommends",
                                       [CONFLICTS] = "Conflicts",
                                       [OBSOLETES] = "Obsoletes"};
    bool derives_sonames = compiles && !text_equal(subpackage->suffix, SUFFIX_DEBUG);
    buffer_add(spec, derives_sonames ? "AutoProv: no\n" : "AutoReqProv: no\n");
    for (int kind = 0; kind < RELATION_KINDS; kind++) {
        strings texts = {0};
        FOR_EACH (relation, subpackage->relations[kind])
            if (!compiles || !relation->from_linker)
                strings_add_once(spec->arena, &texts, relation_text(spec->arena, relation));
        FOR_EACH (text, texts)
            buffer_add(spec, "%s: %s\n", tags[kind], *text);
    }
}

// The main RPM and its subpackages name each other, so rpm installs them in any order. Only
// Requires(post) decides that order; rpm 4.18 ignores the "post" of OrderWithRequires(post).
static void add_order_for_post(struct buffer *spec, const struct subpackage *subpackage)
{
    FOR_EACH (relation, subpackage->relations[REQUIRES])
        if (strings_have(subpackage->before_post, relation->name))
            buffer_add(spec, "Requires(post): %s\n", relation_text(spec->arena, relation));
}

static void add_subpackage(struct buffer *spec, const struct package *package,
                           const struct subpackage *subpackage, bool compiles)
{
    const struct subpackage_rule *rule = subpackage->rule;
    const char *description = subpackage->suffix ? NULL : package->source->description;
    if (rule)
        description = rule->description;
    if (subpackage->suffix)
        buffer_add(spec, "\n%%package -n %s\n", subpackage->name);
    buffer_add(spec, "Summary: %s\n", one_line(spec->arena, subpackage->summary, " "));
    if (rule && rule->license)
        buffer_add(spec, "License: %s\n", one_line(spec->arena, rule->license, " "));
    if (subpackage->noarch)
        buffer_add(spec, "BuildArch: noarch\n");
    // In a new image, a program that creates accounts must be installed first.
    if (subpackage->has_owners)
        buffer_add(spec, "OrderWithRequires: systemd shadow-utils\n");
    add_relations(spec, subpackage, compiles);
    add_order_for_post(spec, subpackage);
    buffer_add(spec, "\n%%description -n %s\n", subpackage->name);
    add_description(spec, description ? description : subpackage->summary);
}

// rpm takes a line that starts with % for a section or a condition, even if the % is escaped. It
// also miscounts the braces after "\%".
static bool can_stand_in_spec(struct arena *arena, const char *shell)
{
    strings lines = text_split(arena, shell, "\n");
    FOR_EACH (line, lines)
        if ((*line)[strspn(*line, " \t\r\f\v")] == '%' || strstr(*line, "\\%"))
            return false;
    return true;
}

// Runs shell text from a Lua script, with the PATH and the $1 that rpm would give it.
static void add_shell_in_lua(struct buffer *spec, const char *shell)
{
    buffer_add(spec,
               "local status = os.execute('export PATH=/sbin:/bin:/usr/sbin:/usr/bin; set -- '\n"
               "  .. math.floor(tonumber(arg[2]) or 0) .. '\\n' .. table.concat({\n");
    while (*shell) {
        size_t length = strcspn(shell, "\n");
        buffer_add(spec, "  %s,\n",
                   lua_quoted_text(spec->arena, text_slice(spec->arena, shell, length)));
        shell += length + (shell[length] == '\n');
    }
    buffer_add(
        spec,
        "}, '\\n'))\nif status ~= true and status ~= 0 then error('the scriptlet failed') end\n");
}

static void add_scripts(struct buffer *spec, const struct subpackage *subpackage)
{
    struct arena *arena = spec->arena;
    FOR_EACH (script, subpackage->scripts) {
        buffer_add(spec, "\n%%%s -n %s", script_phase_name(script->phase), subpackage->name);
        if (!script->lua && can_stand_in_spec(arena, script->shell)) {
            buffer_add(spec, "\n%s\n\n", text_replace(arena, script->shell, "%", "%%"));
            continue;
        }
        buffer_add(spec, " -p <lua>\n%s",
                   script->lua ? text_replace(arena, script->lua, "%", "%%") : "");
        if (script->shell)
            add_shell_in_lua(spec, script->shell);
    }
}

// rpm miscounts the braces after "\%", so a space comes between the two.
static const char *changelog_line(struct arena *arena, const char *text)
{
    return one_line(arena, text_replace(arena, text, "\\%", "\\ %"), " ");
}

static void add_changelog(struct buffer *spec, changelog_entries changelog)
{
    if (changelog.count)
        buffer_add(spec, "\n%%changelog\n");
    FOR_EACH (entry, changelog) {
        struct tm day;
        char date[32];
        changelog_parse_date(entry->date, &day);
        strftime(date, sizeof date, "%a %b %d %Y", &day);
        buffer_add(spec, "* %s hpcbuild - %s\n", date, changelog_line(spec->arena, entry->version));
        FOR_EACH (note, entry->notes)
            buffer_add(spec, "- %s\n", changelog_line(spec->arena, *note));
        buffer_add(spec, "\n");
    }
}

const char *spec_file_text(const struct package *package, struct spec_building building,
                           struct error *error)
{
    struct buffer spec = {.arena = package->arena};
    buffer_add(&spec, "%s", preamble);
    add_main_tags(&spec, package);
    buffer_add(&spec, "%s", building.tags);
    FOR_EACH (subpackage, package->subpackages)
        add_subpackage(&spec, package, *subpackage, building.compiles);
    buffer_add(&spec, "%s", building.sections);
    FOR_EACH (subpackage, package->subpackages)
        add_scripts(&spec, *subpackage);
    FOR_EACH (subpackage, package->subpackages)
        if (!files_section_add(&spec, package, *subpackage, error))
            return NULL;
    add_changelog(&spec, package->source->changelog);
    return buffer_text(&spec);
}
