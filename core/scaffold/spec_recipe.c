#include "scaffold/spec_recipe.h"

#include "scaffold/draft_parts.h"
#include "scaffold/rpmspec.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/tree.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SPEC = 1 << 20, DEFAULT_EL = 9 };

// Lower is better, and 0 is no spec of this package. A spec in a subfolder may be that of a bundled
// library, so it counts only with the package's name.
static size_t rank_of(struct arena *arena, const char *path, const char *name)
{
    bool is_template = text_ends(path, ".spec.in");
    bool has_name = name && text_starts(path_name(path), name);
    size_t depth = text_split(arena, path, "/").count;
    if ((!is_template && !text_ends(path, ".spec")) || (depth > 1 && !has_name))
        return 0;
    return depth * 4 + (has_name ? 0 : 2) + is_template;
}

const char *spec_find(struct arena *arena, const char *top, const char *name)
{
    tree_entries entries = {0};
    AUTO_ERROR struct error unreadable = {0};
    tree_list(arena, top, &entries, &unreadable);
    const char *best = NULL;
    size_t best_rank = 0;
    FOR_EACH (entry, entries) {
        size_t rank = S_ISREG(entry->status.st_mode) ? rank_of(arena, entry->path, name) : 0;
        if (rank && (!best || rank < best_rank)) {
            best = entry->path;
            best_rank = rank;
        }
    }
    return best;
}

// Fills in what configure or make would.
static const char *fill_template(struct arena *arena, const char *text,
                                 const struct spec_origin *origin)
{
    const char *file = path_name(origin->path);
    const char *name = origin->name ? origin->name : text_slice(arena, file, strcspn(file, "."));
    const char *version = origin->version ? origin->version : "0";
    const char *const values[][2] = {
        {"@NAME@", name},       {"@PROJECT@", name},
        {"@PACKAGE@", name},    {"@PACKAGE_NAME@", name},
        {"@RELEASE@", "1"},     {"@PACKAGE_TARNAME@", name},
        {"@VERSION@", version}, {"@PACKAGE_VERSION@", version},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        text = text_replace(arena, text, values[i][0], values[i][1]);
    return text;
}

// Lists the spec's lines that match, since the draft has only their results.
static void note_lines(struct draft *draft, const char *text, const char *expression,
                       const char *heading)
{
    struct arena *arena = draft->arena;
    struct buffer found = {.arena = arena};
    int number = 1;
    for (const char *at = text; *at && !text_starts(at, "%changelog"); number++) {
        size_t length = strcspn(at, "\n");
        const char *line = text_trim(arena, text_slice(arena, at, length));
        if (*line != '#' && strpbrk(line, "%@") && text_has_match(line, expression) &&
            !text_has_match(line, "^BuildRoot:|^%(el)?if +%[{][?]?_?with(out)?[ _][^&|]*$"))
            buffer_add(&found, "\nline %d: %s", number, line);
        at += length + (at[length] != '\0');
    }
    if (found.length)
        draft_note(draft, "%s%s", heading, buffer_text(&found));
}

// Lists the spec's options. note_lines leaves out the lines that test only one of them.
static void note_options(struct draft *draft, const char *text)
{
    static const char *const starts[] = {"?_with_", "%{with ", "%bcond_with ", "%bcond_without ",
                                         "%bcond "};
    struct arena *arena = draft->arena;
    strings names = {0};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        for (const char *at = text; (at = strstr(at, starts[i]));) {
            at += strlen(starts[i]);
            const char *name = text_slice(arena, at, strcspn(at, " \t\n:}"));
            if (name_is_valid(name))
                PUSH(arena, names, name);
        }
    strings_drop_repeats(&names);
    if (names.count)
        draft_note(draft,
                   "The spec's options are fixed: %s. Draft again with --with or --without, or "
                   "write a `feature`.",
                   strings_join(arena, names, ", "));
}

static const char *read_text(struct arena *arena, const struct spec_origin *origin,
                             struct error *error)
{
    const char *text = file_read_text(arena, origin->path, LARGEST_SPEC, error);
    if (!text)
        return NULL;
    text = text_replace(arena, text_replace(arena, text, "\r\n", "\n"), "\r", "\n");
    int number = 1;
    for (const char *at = text; *at; number++) {
        size_t length = strcspn(at, "\n");
        json_auto_t *utf8 = json_stringn(at, length);
        if (!utf8) {
            error_set(error, ERROR_INPUT, "%s:%d: this is not UTF-8; save the file as UTF-8",
                      origin->shown, number);
            return NULL;
        }
        at += length + (at[length] != '\0');
    }
    return text_ends(origin->path, ".in") ? fill_template(arena, text, origin) : text;
}

bool spec_recipe_start(const struct project *project, const struct spec_origin *origin,
                       const char *work, struct draft *draft, struct error *error)
{
    struct arena *arena = project->arena;
    const char *dist = project->target.dist;
    struct rpmspec_input input = {
        .shown = origin->shown,
        .text = read_text(arena, origin, error),
        .folder = path_parent(arena, origin->path),
        .el = dist && text_starts(dist, "el") ? (int)strtol(dist + 2, NULL, 10) : DEFAULT_EL,
        .with = origin->with,
        .without = origin->without,
        .root = project->root,
        .isolated = !text_equal(project->options.isolation, "none"),
    };
    const char *expanded = input.text ? rpmspec_expand(arena, &input, work, error) : NULL;
    if (!expanded)
        return false;
    struct parsed_spec *spec = NEW(arena, struct parsed_spec);
    *spec = parsed_spec_read(arena, expanded);
    if (!spec->packages.items[0].name || !spec_tag_value(spec->packages.items, "version"))
        return error_set(error, ERROR_INPUT, "%s has no Name or no Version", origin->shown);
    *draft = (struct draft){.arena = arena,
                            .spec = spec,
                            .catalog = project->catalog,
                            .root = project->root,
                            .words.arena = arena};
    note_options(draft, input.text);
    note_lines(draft, input.text, "^%(if|elif)|%[(]",
               text_format(arena,
                           "These conditions and commands were settled once, for EL %d. To keep a "
                           "condition, write a `when`.",
                           input.el));
    note_lines(draft, input.text, "^%(define|global)[ \t]+_prefix[ \t]",
               "The spec's own prefix. A variant's `package` can set `prefix`.");
    note_lines(draft, input.text, "^%(define|global)[ \t]+(__|debug_package|_[a-z_]*_build[ \t])",
               "Settings for rpmbuild. hpcbuild strips, hardens and derives relations by itself.");
    if (!text_ends(origin->path, ".in"))
        return true;
    note_lines(draft, input.text, "@[A-Z_]+@", "Values that the template lacks.");
    if (text_equal(spec_tag_value(spec->packages.items, "version"), "0"))
        draft_note(draft, "The version, which a template lacks. Draft from the tarball to get it.");
    return true;
}

// Wraps a note's first line, and indents the spec's text that follows.
static const char *bullet_text(struct arena *arena, const char *note)
{
    enum { WIDTH = 100 };
    size_t length = strcspn(note, "\n"), column = 0;
    struct buffer out = {.arena = arena};
    strings words = text_split(arena, text_slice(arena, note, length), " ");
    FOR_EACH (word, words) {
        bool wraps = column && column + strlen(*word) > WIDTH;
        buffer_add(&out, "%s%s", wraps ? "\n  " : column ? " " : "* ", *word);
        column = (wraps ? 0 : column) + strlen(*word) + 1;
    }
    return TEXT_CONCAT(arena, buffer_text(&out),
                       text_replace(arena, note + length, "\n", "\n    "));
}

static const char *heading_text(const struct draft *draft, const struct spec_origin *origin)
{
    struct arena *arena = draft->arena;
    struct buffer out = {.arena = arena};
    buffer_add(&out, "Drafted from %s.", path_name(origin->path));
    FOR_EACH (name, origin->with)
        buffer_add(&out, " It was read --with %s.", *name);
    FOR_EACH (name, origin->without)
        buffer_add(&out, " It was read --without %s.", *name);
    if (draft->notes.count)
        buffer_add(&out, "\nNot carried over:");
    FOR_EACH (note, draft->notes)
        buffer_add(&out, "\n%s", bullet_text(arena, *note));
    return lua_comment(arena, buffer_text(&out));
}

const char *spec_recipe_text(struct draft *draft, const struct spec_origin *origin,
                             const char *release, enum build_system build_system,
                             bool has_main_source, draft_copies *copies)
{
    struct arena *arena = draft->arena;
    draft_about(draft);
    buffer_add(&draft->words, "\n%s", release);
    draft_sources(draft, path_parent(arena, origin->path), !has_main_source, copies);
    draft_paragraph(draft);
    struct draft_files files = draft_files(draft);
    draft_paragraph(draft);
    draft_scriptlets(draft, files.patterns);
    draft_paragraph(draft);
    draft_relations(draft);
    draft_paragraph(draft);
    draft_steps(draft, build_system, files.install_docs);
    return TEXT_CONCAT(arena, heading_text(draft, origin), "\n", buffer_text(&draft->words));
}
