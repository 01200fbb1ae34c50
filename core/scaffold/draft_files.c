// Drafts `subpackage`, `file`, `service`, `expose` and `plugins` from a spec's %files sections.
#include "scaffold/draft_parts.h"

#include "model/system_paths.h"
#include "package/scriptlets.h"
#include "plan/steps.h"
#include "scaffold/rpmspec.h"
#include "util/path.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct attributes {
    const char *mode, *owner, *group; // NULL for what the build gives
};

// One path of a %files section.
struct entry {
    const struct spec_package *package;
    const char *pattern; // relative to the prefix, or absolute
    const char *line;
    struct attributes attributes;
    const char *config; // the Lua value of `config`; NULL without %config
    size_t place;       // among the entries
    bool folder, ghost, excluded, doc, license;
};

struct documents {
    const char *folder; // relative to the prefix
    strings words;      // shell words for files of the source
};

struct listing {
    struct draft *draft;
    VECTOR(struct entry) entries;
    VECTOR(struct documents) documents;
};

static struct attributes attributes_over(struct arena *arena, const char *arguments,
                                         struct attributes attributes)
{
    strings given = text_split(arena, arguments, ", \t");
    const char **fields[] = {&attributes.mode, &attributes.owner, &attributes.group};
    for (size_t i = 0; i < COUNT_OF(fields) && i < given.count; i++)
        if (!text_equal(given.items[i], "-"))
            *fields[i] = given.items[i];
    return attributes;
}

// A mode in %defattr differs for files and folders, which a pattern does not tell apart.
static struct attributes read_defaults(struct draft *draft, const char *arguments)
{
    struct attributes defaults = attributes_over(draft->arena, arguments, (struct attributes){0});
    if (!text_has_match(arguments, "^ *(-|0?644) *,[^,]*,[^,]*(, *(-|0?755) *)?$"))
        draft_note(draft, "The modes in %%defattr(%s). Give them with `file`.", arguments);
    defaults.mode = NULL;
    defaults.owner = text_equal(defaults.owner, "root") ? NULL : defaults.owner;
    defaults.group = text_equal(defaults.group, "root") ? NULL : defaults.group;
    return defaults;
}

static void read_directive(struct draft *draft, const char *name, const char *arguments,
                           struct entry *entry, struct attributes *defaults)
{
    if (text_equal(name, "defattr"))
        *defaults = read_defaults(draft, arguments);
    else if (text_equal(name, "attr"))
        entry->attributes = attributes_over(draft->arena, arguments, *defaults);
    else if (text_equal(name, "config"))
        entry->config = strstr(arguments, "noreplace") ? "true" : "\"replace\"";
    else if (text_equal(name, "dir"))
        entry->folder = true;
    else if (text_equal(name, "ghost"))
        entry->ghost = true;
    else if (text_equal(name, "exclude"))
        entry->excluded = true;
    else if (text_equal(name, "doc"))
        entry->doc = true;
    else if (text_equal(name, "license"))
        entry->license = true;
    else
        draft_note(draft, "%%%s in `%s`.", name, entry->line);
    if (strstr(arguments, "missingok"))
        draft_note(draft, "missingok in `%s`.", entry->line);
}

// "a.{x,y}" gives "a.x" and "a.y".
static void expand_braces(struct arena *arena, const char *path, strings *paths)
{
    enum { MOST_PATHS = 1000 };
    const char *open = strrchr(path, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close || paths->count > MOST_PATHS || strlen(path) > PATH_MAX) {
        PUSH(arena, *paths, path);
        return;
    }
    const char *start = text_slice(arena, path, (size_t)(open - path));
    for (const char *at = open + 1; at <= close; at += strcspn(at, ",}") + 1) {
        const char *choice = text_slice(arena, at, strcspn(at, ",}"));
        expand_braces(arena, TEXT_CONCAT(arena, start, choice, close + 1), paths);
    }
}

// The path as a recipe's pattern. NULL for a place where no build may install.
static const char *pattern_of(struct arena *arena, const char *path)
{
    path = path_absolute(arena, with_system_paths(arena, path));
    if (text_has_match(path, "^/(s?bin|lib|lib64)/"))
        path = TEXT_CONCAT(arena, "/usr", path);
    if (path_is_in_system_place(path))
        return path;
    const char *inside = path_below(path, "/usr/local");
    inside = inside ? inside : path_below(path, "/usr");
    if (!inside)
        return NULL;
    if (path_below(inside, "lib64"))
        inside = TEXT_CONCAT(arena, "lib", inside + strlen("lib64"));
    // rpmbuild compresses manual pages, and hpcbuild does not.
    if (text_has_match(inside, "^share/(man|info)/.*[.]gz$"))
        return TEXT_CONCAT(arena, text_slice(arena, inside, strlen(inside) - strlen(".gz")), "*");
    return *inside ? inside : "*";
}

static bool source_has(const struct draft *draft, const char *pattern)
{
    glob_t found;
    const char *path = path_join(draft->arena, draft->source_top, pattern);
    bool has = glob(path, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return has;
}

// A relative path after %doc or %license names files of the source, which rpmbuild would copy.
static void add_documents(struct listing *listing, struct entry entry, strings paths)
{
    struct draft *draft = listing->draft;
    struct arena *arena = draft->arena;
    strings words = {0}, usual = text_split(arena, USUAL_LICENSE_FILES, " ");
    FOR_EACH (path, paths) {
        if (draft->source_top && !source_has(draft, *path))
            draft_note(draft, "`%s` is not in the source, though %%files names it.", *path);
        else if (!entry.license || entry.package->suffix || !path_matches_any(usual, *path))
            PUSH(arena, words,
                 text_is_word(*path, "*?[]./_+-") ? *path : text_shell_word(arena, *path));
    }
    if (!words.count)
        return;
    const char *suffix = entry.package->suffix;
    entry.pattern = text_format(arena, "share/%s/%s%s%s", entry.license ? "licenses" : "doc",
                                draft->name, suffix ? "-" : "", suffix ? suffix : "");
    FOR_EACH (documents, listing->documents)
        if (text_equal(documents->folder, entry.pattern)) {
            strings_add_all(arena, &documents->words, words);
            return;
        }
    PUSH(arena, listing->documents, {entry.pattern, words});
    PUSH(arena, listing->entries, {.package = entry.package, .pattern = entry.pattern});
}

static void read_line(struct listing *listing, struct entry entry, struct attributes *defaults)
{
    struct draft *draft = listing->draft;
    struct arena *arena = draft->arena;
    entry.attributes = *defaults;
    strings paths = {0}, documents = {0};
    for (const char *at = entry.line; *(at += strspn(at, " \t"));) {
        size_t length =
            *at == '"' ? 1 + strcspn(at + 1, "\"") : strcspn(at, *at == '%' ? " \t(" : " \t");
        const char *word = text_slice(arena, at, length), *arguments = "";
        at += length + (*word == '"' && at[length]);
        if (*word != '%') {
            expand_braces(arena, word + (*word == '"'), &paths);
            continue;
        }
        at += strspn(at, " \t");
        if (*at == '(') {
            arguments = text_slice(arena, at + 1, strcspn(at + 1, ")"));
            at += 1 + strlen(arguments);
            at += *at == ')';
        }
        read_directive(draft, word + 1, arguments, &entry, defaults);
    }
    FOR_EACH (path, paths) {
        if (**path != '/' && (entry.doc || entry.license))
            PUSH(arena, documents, *path);
        else if (**path != '/' || !(entry.pattern = pattern_of(arena, *path)))
            draft_note(draft,
                       "`%s` of %s. A build installs only in its prefix, and in " SYSTEM_PLACES_TEXT
                       ".",
                       entry.line, entry.package->name);
        else if (!text_ends(entry.pattern, ".la")) // no RPM of ours has libtool's archives
            PUSH(arena, listing->entries, entry);
    }
    add_documents(listing, entry, documents);
}

static void read_section(struct listing *listing, const struct spec_package *package,
                         const struct spec_section *section)
{
    struct draft *draft = listing->draft;
    if (section->options.count)
        draft_note(draft,
                   "The list of files in `%s`. They go into the main RPM, with no attributes.",
                   section->line);
    struct attributes defaults = {0};
    strings lines = text_split(draft->arena, section->body, "\n");
    FOR_EACH (each, lines) {
        const char *line = text_trim(draft->arena, *each);
        if (*line == '#')
            continue;
        if (text_has_match(line, "%[{]|(^|[ \t])%_|/%") || text_starts(line, "%docdir"))
            draft_note(draft, "`%s` in the %%files of %s.", line, package->name);
        else
            read_line(listing, (struct entry){.package = package, .line = line}, &defaults);
    }
}

static void add_text_field(struct buffer *out, const char *field, const char *text)
{
    if (text && *text)
        buffer_add(out, "  %s = %s,\n", field,
                   lua_text(out->arena, with_system_paths(out->arena, text)));
}

static void add_subpackage(const struct listing *listing, const struct spec_package *package)
{
    struct draft *draft = listing->draft;
    struct arena *arena = draft->arena;
    const struct spec_package *parent = draft->spec->packages.items;
    strings files = {0};
    FOR_EACH (entry, listing->entries)
        if (entry->package == package && !entry->folder && !entry->excluded)
            strings_add_once(arena, &files, entry->pattern);
    if (!files.count) {
        draft_note(draft, "%s has no files, and a `subpackage` needs some.", package->name);
        return;
    }
    if (!text_starts(package->name, TEXT_CONCAT(arena, parent->name, "-")))
        draft_note(draft, "The name %s. A subpackage's name starts with the main RPM's.",
                   package->name);
    struct buffer *out = &draft->words;
    buffer_add(out, "subpackage %s {\n", lua_quoted(arena, package->suffix));
    add_text_field(out, "summary", spec_tag_value(package, "summary"));
    const char *description = spec_section_body(arena, package, "description");
    add_text_field(out, "description", description ? text_trim(arena, description) : NULL);
    add_text_field(out, "license", spec_tag_value(package, "license"));
    buffer_add(out, "  files = %s,\n", text_replace(arena, lua_list(arena, files), "\n", "\n  "));
    strings needs = draft_sibling_needs(draft, package);
    if (needs.count)
        buffer_add(out, "  needs = %s,\n", lua_list(arena, needs));
    if (text_equal(spec_tag_value(package, "buildarch"), "noarch"))
        buffer_add(out, "  noarch = true,\n");
    bool required = strings_have(draft_sibling_needs(draft, parent), package->suffix);
    buffer_add(out, "  recommended = %s,\n}\n", required ? "true" : "false");
    if (required)
        draft_note(draft,
                   "%s required %s. Now it recommends it, and requires it only for a library.",
                   parent->name, package->name);
}

static void add_exclusion(const struct listing *listing, const struct entry *excluded)
{
    struct draft *draft = listing->draft;
    FOR_EACH (other, listing->entries) {
        if (other->package == excluded->package || other->excluded || other->folder ||
            (!path_matches(other->pattern, excluded->pattern) &&
             !path_matches(excluded->pattern, other->pattern)))
            continue;
        // A subpackage's pattern wins over the main package by itself.
        if (excluded->package->suffix)
            draft_note(draft, "`%s` in %s. Narrow that subpackage's `files`, so that %s gets them.",
                       excluded->line, excluded->package->name, other->package->name);
        return;
    }
    buffer_add(&draft->words, "file %s { omit = true }\n",
               lua_quoted(draft->arena, excluded->pattern));
}

static void add_mode(struct draft *draft, const struct entry *entry, strings *fields)
{
    struct arena *arena = draft->arena;
    unsigned long mode = strtoul(entry->attributes.mode, NULL, 8) & 07777;
    bool privileged = !entry->folder && (mode & (S_ISUID | S_ISGID));
    if (privileged && strpbrk(entry->pattern, "*?[")) {
        draft_note(draft, "The mode in `%s`. `file` must name each setuid or setgid file.",
                   entry->line);
        return;
    }
    PUSH(arena, *fields, text_format(arena, "mode = \"%04lo\"", mode));
    if (privileged)
        PUSH(arena, *fields, "because = \"the spec file gave it this mode\"");
    // Only the build will show whether the path is a folder.
    if (!entry->folder && !entry->ghost &&
        !text_has_match(entry->pattern, "^s?bin/|[.](conf|cfg|key|log|sh|so)$"))
        draft_note(draft,
                   "If `%s` names a folder, rpm gave that mode to all that is in it. For that, add "
                   "a `file` for \"%s/*\".",
                   entry->line, entry->pattern);
}

// Files belong to root anyway, unless a wider entry gives them away.
static bool needs_account(const struct listing *listing, const struct entry *entry,
                          const char *name)
{
    if (!text_equal(name, "root"))
        return name;
    FOR_EACH (wider, listing->entries)
        if (wider != entry && !wider->folder &&
            (wider->attributes.owner || wider->attributes.group) &&
            path_matches(wider->pattern, entry->pattern))
            return true;
    return false;
}

// hpcbuild takes a file in these places for configuration, and rpm takes none unless told. This
// word comes first, since a file that any entry calls configuration stays so.
static void add_plain_files(const struct listing *listing)
{
    struct arena *arena = listing->draft->arena;
    strings patterns = {0}, fields = {0};
    FOR_EACH (entry, listing->entries)
        if (!entry->config && !entry->folder && !entry->ghost && !entry->excluded &&
            text_has_match(entry->pattern, "^(/?etc|/var)/"))
            PUSH(arena, patterns, entry->pattern);
    PUSH(arena, fields, "config = false");
    draft_add_word(listing->draft, "file", patterns, fields, NULL);
}

// A later `file` overrides an earlier one, so folders and patterns go before the files in them.
static int wider_first(const void *left, const void *right)
{
    const struct entry *entries[] = {left, right};
    size_t narrowness[] = {0, 0};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        for (const char *at = entries[i]->pattern; *at; at++)
            narrowness[i] += *at == '/' ? 2 : 0;
        narrowness[i] += !strpbrk(entries[i]->pattern, "*?[");
    }
    if (narrowness[0] != narrowness[1])
        return narrowness[0] < narrowness[1] ? -1 : 1;
    return entries[0]->place < entries[1]->place ? -1 : 1;
}

static void add_file(const struct listing *listing, const struct entry *entry)
{
    struct draft *draft = listing->draft;
    struct arena *arena = draft->arena;
    const struct attributes *attributes = &entry->attributes;
    // No RPM of ours owns a folder that the system shares.
    if (entry->folder && path_is_system_folder(path_join(arena, "/usr", entry->pattern)))
        return;
    strings fields = {0}, patterns = {0};
    if (entry->folder)
        PUSH(arena, fields, "folder = true");
    if (needs_account(listing, entry, attributes->owner))
        PUSH(arena, fields, TEXT_CONCAT(arena, "owner = ", lua_quoted(arena, attributes->owner)));
    if (needs_account(listing, entry, attributes->group))
        PUSH(arena, fields, TEXT_CONCAT(arena, "group = ", lua_quoted(arena, attributes->group)));
    if (attributes->mode)
        add_mode(draft, entry, &fields);
    if (!entry->folder && entry->config)
        PUSH(arena, fields, TEXT_CONCAT(arena, "config = ", entry->config));
    if (entry->ghost)
        PUSH(arena, fields, "ghost = true");
    PUSH(arena, patterns, entry->pattern);
    if (fields.count)
        draft_add_word(draft, "file", patterns, fields, NULL);
}

static void add_service(struct draft *draft, const struct entry *entry)
{
    const char *unit = path_below(entry->pattern, UNIT_FOLDER);
    if (!unit || entry->folder || entry->ghost)
        return;
    strings units = {0};
    PUSH(draft->arena, units, unit);
    if (text_has_match(
            unit, "^[[:alnum:]_][[:alnum:]_.:@-]*[.](service|socket|timer|path|target|mount)$"))
        draft_add_word(draft, "service", units, (strings){0}, entry->package);
    else if (!strchr(unit, '/'))
        draft_note(draft, "Declare each unit of `%s` with `service`, so that removal stops it.",
                   entry->line);
}

// A module in a subfolder of lib may take symbols from the package's programs.
static void add_plugins(struct draft *draft, strings patterns, strings programs)
{
    struct arena *arena = draft->arena;
    strings modules = {0}, fields = {0};
    FOR_EACH (pattern, patterns)
        if (text_has_match(*pattern, "^lib/[^/*]+/[^/]*[.](so|[*])$"))
            strings_add_once(arena, &modules,
                             path_join(arena, path_parent(arena, *pattern), "*.so"));
    if (!programs.count)
        return;
    PUSH(arena, fields, TEXT_CONCAT(arena, "hosts = ", lua_list(arena, programs)));
    draft_add_word(draft, "plugins", modules, fields, NULL);
}

// The programs were in everyone's PATH, and cron jobs and scripts may name them there.
static void add_programs(struct draft *draft, strings patterns)
{
    strings exposed = {0};
    FOR_EACH (pattern, patterns) {
        if (path_below(*pattern, "bin"))
            strings_add_once(draft->arena, &exposed, "bin/*");
        if (path_below(*pattern, "sbin"))
            strings_add_once(draft->arena, &exposed, "sbin/*");
    }
    draft_add_word(draft, "expose", exposed, (strings){0}, NULL);
    add_plugins(draft, patterns, exposed);
}

static void add_subpackages(const struct listing *listing)
{
    struct draft *draft = listing->draft;
    bool has_devel = false, main_has_headers = false;
    FOR_EACH (entry, listing->entries)
        if (entry->package->suffix && !entry->folder && !entry->excluded)
            strings_add_once(draft->arena, &draft->subpackages, entry->package->suffix);
    FOR_EACH (package, draft->spec->packages) {
        if (!package->suffix || !spec_package_is_made(package))
            continue;
        add_subpackage(listing, package);
        has_devel |= text_equal(package->suffix, "devel");
    }
    FOR_EACH (entry, listing->entries)
        main_has_headers |= !entry->package->suffix && path_below(entry->pattern, "include");
    if (main_has_headers && !has_devel)
        buffer_add(&draft->words,
                   "subpackage \"devel\" { retired = true } -- the main RPM has the headers\n");
}

static const char *documents_script(const struct listing *listing)
{
    struct buffer script = {.arena = listing->draft->arena};
    FOR_EACH (documents, listing->documents)
        buffer_add(&script,
                   "folder=$DESTDIR$PREFIX/%s\nmkdir -p \"$folder\"\ncp -R -- %s \"$folder\"\n",
                   documents->folder, strings_join(script.arena, documents->words, " "));
    return buffer_text(&script);
}

struct draft_files draft_files(struct draft *draft)
{
    struct listing listing = {.draft = draft};
    FOR_EACH (package, draft->spec->packages)
        FOR_EACH (section, package->sections)
            if (text_equal(section->name, "files"))
                read_section(&listing, package, section);
    add_subpackages(&listing);
    draft_paragraph(draft);
    struct draft_files files = {.install_docs = documents_script(&listing)};
    add_plain_files(&listing);
    FOR_EACH (entry, listing.entries)
        entry->place = (size_t)(entry - listing.entries.items);
    SORT(listing.entries, wider_first);
    FOR_EACH (entry, listing.entries) {
        if (entry->excluded) {
            add_exclusion(&listing, entry);
            continue;
        }
        add_file(&listing, entry);
        add_service(draft, entry);
        if (!entry->folder)
            PUSH(draft->arena, files.patterns, entry->pattern);
    }
    add_programs(draft, files.patterns);
    return files;
}
