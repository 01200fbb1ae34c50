#include "diff/release_notes.h"

#include "diff/reasons.h"
#include "model/version.h"
#include "repository/later_advisories.h"
#include "repository/new_release.h"
#include "util/json.h"
#include "util/path.h"

#include <string.h>

// The sentence for each reason. A reason that is not listed reads "Change the WORD".
static const struct {
    const char *word, *sentence;
} sentences[] = {
    {"compiler", "Rebuild with a changed compiler"},
    {"date", "Change the date of the files"},
    {"dependencies", "Rebuild against changed dependencies"},
    {"environment", "Change the build's variables or flags"},
    {"hpcbuild", "Follow the rules of a newer hpcbuild"},
    {"network", "Change the network settings"},
    {"relations", "Change what the package requires or provides"},
    {"release", "Publish the same inputs under a higher release number"},
    {"root", "Rebuild with changed system packages"},
    {"steps", "Change the build's commands"},
    {"tools", "Repackage with changed RPM tools"},
    {"unknown", "Rebuild from changed inputs"},
};

static const char *sentence_of(struct arena *arena, const struct change_reason *reason)
{
    const char *names = reason->text + strlen(reason->word);
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (text_equal(sentences[i].word, reason->word))
            return text_format(arena, "%s%s", sentences[i].sentence, names);
    return text_format(arena, "Change the %s", reason->text);
}

static void add_version(struct arena *arena, const char *from, const char *to, strings *notes)
{
    if (!text_equal(from, to))
        PUSH(arena, *notes,
             text_format(arena, "%s from %s to %s",
                         version_compare(to, from) < 0 ? "Go back" : "Update", from, to));
}

// Adds a note for each advisory that affects `these` and not `others`.
static void add_advisories(struct arena *arena, const char *verb, advisory_list these,
                           advisory_list others, strings *notes)
{
    FOR_EACH (found, these) {
        const struct advisory *advisory = found->advisory;
        if (found->state != ADVISORY_FIXED && !advisories_affect(others, advisory->name))
            PUSH(arena, *notes,
                 text_format(arena, "%s %s (%s)%s%s", verb, advisory->name,
                             severity_name(advisory->severity), advisory->about ? ": " : "",
                             advisory->about ? advisory->about : ""));
    }
}

// The release's entry in the SBOM has "FILE DIGEST" of each patch.
static strings published_patches(struct arena *arena, const struct record_entry *entry)
{
    const char *text = entry->details->component;
    json_auto_t *component = text ? json_loads(text, 0, NULL) : NULL;
    strings patches = {0};
    size_t index;
    json_t *property;
    json_array_foreach (json_object_get(component, "properties"), index, property)
        if (text_equal(json_text(property, "name"), "hpcbuild:patch") &&
            json_text(property, "value"))
            PUSH(arena, patches, text_copy(arena, json_text(property, "value")));
    return patches;
}

// Returns whether any patch has come, gone or changed. If none has, only their order can differ.
static bool add_patches(struct arena *arena, const struct record_entry *earlier,
                        const struct build *build, strings *notes)
{
    size_t count = notes->count;
    strings old = published_patches(arena, earlier), old_names = {0}, names = {0};
    FOR_EACH (patch, old) {
        const char *space = strrchr(*patch, ' ');
        PUSH(arena, old_names, text_slice(arena, *patch, space ? (size_t)(space - *patch) : 0));
    }
    FOR_EACH (patch, build->patches) {
        const char *name = path_name((*patch)->path);
        const char *verb = strings_have(old_names, name) ? "Change" : "Add";
        if (!strings_have(old, text_format(arena, "%s %s", name, (*patch)->digest)))
            PUSH(arena, *notes, text_format(arena, "%s the patch %s", verb, name));
        PUSH(arena, names, name);
    }
    FOR_EACH (name, old_names)
        if (!strings_have(names, *name))
            PUSH(arena, *notes, text_format(arena, "Drop the patch %s", *name));
    return notes->count > count;
}

static strings notes_since_release(struct arena *arena, const struct record_entry *earlier,
                                   const struct record_entry *next, const struct build *build,
                                   const struct request *variant)
{
    strings notes = {0};
    add_version(arena, earlier->version, next->version, &notes);
    bool names_version = notes.count, names_patches = false;
    if (build) {
        advisory_list before = later_advisories_of(arena, build->node, variant, earlier);
        add_advisories(arena, "Fix", before, build->node->advisories, &notes);
        add_advisories(arena, "Become affected by", build->node->advisories, before, &notes);
        names_patches = add_patches(arena, earlier, build, &notes);
    }
    change_reasons reasons = reasons_find(arena, earlier, next);
    FOR_EACH (reason, reasons)
        if (!(names_version && text_equal(reason->word, "source")) &&
            !(names_patches && text_equal(reason->word, "patches")))
            PUSH(arena, notes, sentence_of(arena, reason));
    return notes;
}

// The lock has a release's version and key, but not the inputs of that key.
static strings notes_since_lock(struct arena *arena, struct locked_release locked,
                                const struct source_package *package)
{
    strings notes = {0};
    add_version(arena, locked.version, package->version, &notes);
    const char *word = text_equal(locked.key, package->key) ? "release" : "unknown";
    if (!notes.count)
        PUSH(arena, notes, sentence_of(arena, &(struct change_reason){word, word}));
    return notes;
}

bool release_notes_write(struct repository *repository, struct locked_release locked,
                         const struct request *variant, const struct target *target, long long now,
                         struct source_package *package, struct error *error)
{
    struct arena *arena = repository->arena;
    struct record_entry *earlier = record_current(repository->record, package->name);
    if (earlier && !repository_load_details(repository, earlier, error))
        return false;
    struct record_entry next = new_release_foresee(arena, package, variant, target);
    const char *epoch = next.epoch ? text_format(arena, "%d:", next.epoch) : "";
    struct changelog_entry entry = {
        .date = changelog_date(arena, now),
        .version = text_format(arena, "%s%s-%s", epoch, next.version, next.release)};
    if (earlier) {
        entry.notes = notes_since_release(arena, earlier, &next, package->build, variant);
    } else if (locked.version) {
        entry.notes = notes_since_lock(arena, locked, package);
    } else {
        // A first release does not read the clock, so two sites that start alike get equal RPMs.
        entry.date = changelog_date(arena, package->date);
        PUSH(arena, entry.notes, text_format(arena, "Package version %s", package->version));
    }
    package->changelog =
        changelog_extend(arena, earlier ? earlier->changelog : locked.changelog, entry);
    return true;
}
