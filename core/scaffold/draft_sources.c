#include "scaffold/draft_sources.h"

#include "fetch/url.h"
#include "scaffold/draft_parts.h"
#include "scaffold/rpmspec.h"
#include "util/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct numbered {
    long number;
    const char *value;
    bool applied; // of a patch
};
typedef VECTOR(struct numbered) numbered_list;

struct sources {
    struct draft *draft;
    const char *folder;
    draft_copies *copies;
    numbered_list patches;
};

// A tag without a number follows the one before it.
static numbered_list tags_named(struct arena *arena, const struct parsed_spec *spec,
                                const char *name)
{
    numbered_list list = {0};
    long number = -1;
    FOR_EACH (package, spec->packages)
        FOR_EACH (tag, package->tags) {
            if (!text_has_match(tag->name, TEXT_CONCAT(arena, "^", name, "[0-9]{0,9}$")))
                continue;
            const char *digits = tag->name + strlen(name);
            number = *digits ? strtol(digits, NULL, 10) : number + 1;
            PUSH(arena, list, {.number = number, .value = tag->value});
        }
    return list;
}

const char *spec_main_source(const struct parsed_spec *spec)
{
    const char *source = spec_tag_value(spec->packages.items, "source0");
    return source ? source : spec_tag_value(spec->packages.items, "source");
}

// rpm names a source after its last slash, which may be in a URL's fragment.
const char *spec_source_find(struct arena *arena, const char *folder, const char *source)
{
    const char *places[] = {folder, path_join(arena, folder, "../SOURCES")};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = path_absolute(arena, path_join(arena, places[i], path_name(source)));
        if (path_exists(path) && !path_is_folder(path))
            return path;
    }
    return NULL;
}

const char *draft_files_folder(const struct draft *draft)
{
    return path_join(draft->arena, "files", draft->name);
}

// The recipe's path for a source or patch.
static const char *keep_file(const struct sources *sources, const char *source)
{
    struct draft *draft = sources->draft;
    struct arena *arena = draft->arena;
    const char *found = spec_source_find(arena, sources->folder, source);
    const char *path = path_join(arena, draft_files_folder(draft), path_name(source));
    if (found)
        PUSH(arena, *sources->copies, {found, path});
    else
        draft_note(draft, "%s is not beside the spec. Save it as %s, beside this recipe.",
                   url_shown(arena, source), path);
    return lua_quoted(arena, path);
}

static void apply_patch(const struct sources *sources, struct numbered *patch, long strip)
{
    patch->applied = true;
    buffer_add(&sources->draft->words, "patch %s", keep_file(sources, patch->value));
    if (strip != 1)
        buffer_add(&sources->draft->words, " { strip = %ld }", strip);
    buffer_add(&sources->draft->words, "\n");
}

// What a line of %setup, %patch, %autosetup or %autopatch asks for.
struct prep_line {
    long strip;
    VECTOR(long) numbers;
    bool no_patches, has_more; // the line has an option that no word stands for
};

static struct prep_line read_prep_line(struct arena *arena, strings words)
{
    struct prep_line line = {0};
    const char *digits = words.items[0] + strcspn(words.items[0], "0123456789");
    bool is_setup = strstr(words.items[0], "setup");
    if (*digits)
        PUSH(arena, line.numbers, strtol(digits, NULL, 10));
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (isdigit((unsigned char)*word)) {
            PUSH(arena, line.numbers, strtol(word, NULL, 10));
            continue;
        }
        word += strspn(word, "-qvcT");
        const char *value = *word ? word + 1 : "";
        if (*word && strchr("pPnbzSa", *word) && !*value && i + 1 < words.count)
            value = words.items[++i];
        if (*word == 'p')
            line.strip = strtol(value, NULL, 10);
        else if (*word == 'P')
            PUSH(arena, line.numbers, strtol(value, NULL, 10));
        else if (*word == 'N')
            line.no_patches = true;
        else if (*word && !strchr(is_setup ? "nS" : "bzE", *word))
            line.has_more = true;
    }
    return line;
}

static void add_patches_of(const struct sources *sources, const char *text)
{
    struct draft *draft = sources->draft;
    strings words = shell_words(draft->arena, text);
    struct prep_line line = read_prep_line(draft->arena, words);
    if (line.has_more)
        draft_note(draft, "Some options of `%%%s`. See `into` of `source`, and `patch`.", text);
    if (text_starts(text, "setup") && text_has_match(text, " -[a-z]*c") &&
        !text_has_match(text, " -[a-z]*T"))
        draft_note(draft, "-c in `%%%s`. If the archive has one top folder, the steps start in it.",
                   text);
    if (text_starts(text, "patch") && !line.numbers.count)
        PUSH(draft->arena, line.numbers, 0);
    if (text_starts(text, "setup") || line.no_patches)
        return;
    FOR_EACH (patch, sources->patches)
        if (!line.numbers.count)
            apply_patch(sources, patch, line.strip);
    FOR_EACH (number, line.numbers)
        FOR_EACH (patch, sources->patches)
            if (patch->number == *number)
                apply_patch(sources, patch, line.strip);
}

void draft_sources(struct draft *draft, const char *folder, bool all, draft_copies *copies)
{
    struct arena *arena = draft->arena;
    struct sources sources = {draft, folder, copies, tags_named(arena, draft->spec, "patch")};
    numbered_list further = tags_named(arena, draft->spec, "source");
    FOR_EACH (source, further)
        if (all || source->value != spec_main_source(draft->spec))
            buffer_add(&draft->words,
                       "source \"source%ld\" { path = %s, into = \"" SOURCES_FOLDER
                       "\", unpack = false }\n",
                       source->number, keep_file(&sources, source->value));
    const char *prep = spec_section_body(arena, draft->spec->packages.items, "prep");
    strings lines = shell_commands(arena, prep ? prep : "");
    FOR_EACH (line, lines) {
        const char *text = text_trim(arena, *line);
        if (text_starts(text, PREP_MARK))
            add_patches_of(&sources, text + strlen(PREP_MARK));
    }
    if (sources.patches.count && prep && text_has_match(prep, "^[ \t]*(if|case|cd|pushd) "))
        draft_note(draft, "%%prep has a condition or changes folder, but each `patch` always "
                          "applies, first and at the top. Check its `when` and `strip`.");
    FOR_EACH (patch, sources.patches)
        if (!patch->applied)
            draft_note(draft, "%s, which no %%patch applies.", url_shown(arena, patch->value));
}
