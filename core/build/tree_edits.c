#include "build/tree_edits.h"

#include "util/file.h"
#include "util/map.h"
#include "util/path.h"
#include "util/process.h"
#include "util/tree.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

// These three are in the record's folder.
#define SOURCE_LIST "source-files" // a path on each line
#define STAMP_LIST "stamps"        // a stamp, a space and a path on each line
#define ORIGINAL "original"        // the baseline's copy of the source's files

// A larger file is data, which nobody mends in an editor.
enum { LARGEST_SOURCE_FILE = 16 << 20 };

// Lists regular files only. A build may have put a link in place of its source folder, and
// following that link would lead out of the sandbox.
static bool list_files(struct arena *arena, const char *top, tree_entries *files,
                       struct error *error)
{
    tree_entries entries = {0};
    if (path_is_folder(top) && !path_read_link(arena, top) &&
        !tree_list(arena, top, &entries, error))
        return false;
    FOR_EACH (entry, entries)
        if (S_ISREG(entry->status.st_mode) && !strchr(entry->path, '\n'))
            PUSH(arena, *files, *entry);
    return true;
}

static struct map by_path(struct arena *arena, tree_entries files)
{
    struct map map = {0};
    FOR_EACH (file, files)
        map_put(arena, &map, file->path, file);
    return map;
}

static const char *stamp_of(struct arena *arena, const struct stat *status)
{
    return text_format(arena, "%jd.%ld,%jd,%d", (intmax_t)status->st_mtim.tv_sec,
                       status->st_mtim.tv_nsec, (intmax_t)status->st_size,
                       !!(status->st_mode & S_IXUSR));
}

static strings read_lines(struct arena *arena, const struct tree_record *record, const char *name)
{
    AUTO_ERROR struct error absent = {0};
    const char *text = file_read(arena, path_join(arena, record->folder, name), NULL, &absent);
    return text_split(arena, text ? text : "", "\n");
}

static bool write_lines(struct arena *arena, const struct tree_record *record, const char *name,
                        strings lines, struct error *error)
{
    const char *path = path_join(arena, record->folder, name);
    return file_write_scratch(path, strings_join(arena, lines, "\n"), error);
}

// Maps each path to its stamp.
static struct map read_stamps(struct arena *arena, const struct tree_record *record)
{
    struct map stamps = {0};
    strings lines = read_lines(arena, record, STAMP_LIST);
    FOR_EACH (line, lines) {
        const char *space = strchr(*line, ' ');
        if (space)
            map_put(arena, &stamps, space + 1, text_slice(arena, *line, (size_t)(space - *line)));
    }
    return stamps;
}

bool tree_edits_list_source(const struct tree_record *record, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    tree_entries files = {0};
    strings paths = {0};
    if (!list_files(arena, path_join(arena, record->tree, "source"), &files, error))
        return false;
    FOR_EACH (file, files)
        PUSH(arena, paths, file->path);
    return write_lines(arena, record, SOURCE_LIST, paths, error);
}

bool tree_edits_have_baseline(const struct tree_record *record)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return path_exists(path_join(arena, record->folder, STAMP_LIST));
}

// file_copy_scratch would wait for the disk at each new folder, and a source has thousands.
static void create_parents(struct arena *arena, const char *path)
{
    const char *parent = path_parent(arena, path);
    if (path_exists(parent))
        return;
    create_parents(arena, parent);
    mkdir(parent, 0777);
}

static bool update_original(const struct tree_record *record, const struct tree_entry *file,
                            struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *from = text_format(arena, "%s/source/%s", record->tree, file->path);
    const char *to = text_format(arena, "%s/" ORIGINAL "/%s", record->folder, file->path);
    if (file->status.st_size > LARGEST_SOURCE_FILE)
        return true;
    create_parents(arena, to);
    return file_copy_scratch(from, to, error);
}

bool tree_edits_set_baseline(const struct tree_record *record, edit_list pending, edit_list adopted,
                             struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    tree_entries files = {0};
    if (!list_files(arena, path_join(arena, record->tree, "source"), &files, error))
        return false;
    struct map present = by_path(arena, files), old_stamps = read_stamps(arena, record);
    struct map is_pending = {0}, is_source = {0};
    strings source_files = read_lines(arena, record, SOURCE_LIST), stamps = {0};
    FOR_EACH (edit, pending)
        map_put(arena, &is_pending, edit->path, edit);
    FOR_EACH (edit, adopted)
        PUSH(arena, source_files, edit->path);
    FOR_EACH (path, source_files) {
        map_put(arena, &is_source, *path, *path);
        if (!map_get(&present, *path) && !map_get(&is_pending, *path))
            unlink(text_format(arena, "%s/" ORIGINAL "/%s", record->folder, *path));
    }
    FOR_EACH (file, files) {
        const char *old = map_get(&old_stamps, file->path);
        const char *stamp = map_get(&is_pending, file->path) ? old : stamp_of(arena, &file->status);
        if (!text_equal(stamp, old) && map_get(&is_source, file->path) &&
            !update_original(record, file, error)) {
            // The disk is probably full, and half of a first copy is of no use.
            if (!old_stamps.count)
                tree_discard(path_join(arena, record->folder, ORIGINAL));
            return false;
        }
        if (stamp)
            PUSH(arena, stamps, text_format(arena, "%s %s", stamp, file->path));
    }
    return write_lines(arena, record, SOURCE_LIST, source_files, error) &&
           write_lines(arena, record, STAMP_LIST, stamps, error);
}

struct content {
    const char *bytes; // NULL if the file is absent, too large or unreadable
    size_t length;
};

static struct content content_of(struct arena *arena, const char *top,
                                 const struct tree_entry *file)
{
    AUTO_ERROR struct error unreadable = {0};
    struct content content = {0};
    if (file && file->status.st_size <= LARGEST_SOURCE_FILE)
        content.bytes =
            file_read(arena, path_join(arena, top, file->path), &content.length, &unreadable);
    return content;
}

static bool is_text(struct content content)
{
    return content.bytes && strlen(content.bytes) == content.length;
}

// `before` or `after` is NULL if that folder lacks the file. Adds nothing if the two are equal.
static void add_edit(struct arena *arena, struct tree_edits *edits, const struct tree_entry *before,
                     const struct tree_entry *after, enum edit_kind kind)
{
    AUTO_ARENA struct arena *contents = arena_new();
    struct content old = content_of(contents, edits->before, before);
    struct content new = content_of(contents, edits->after, after);
    if (before && after && old.length == new.length &&
        (!old.bytes || !new.bytes || memcmp(old.bytes, new.bytes, old.length) == 0) &&
        !((before->status.st_mode ^ after->status.st_mode) & S_IXUSR))
        return;
    const char *path = before ? before->path : after->path;
    PUSH(arena, edits->list, {path, kind, (!before || is_text(old)) && (!after || is_text(new))});
}

static bool find_edits(struct arena *arena, const struct map *stamps, struct tree_edits *edits,
                       struct error *error)
{
    tree_entries originals = {0}, files = {0};
    edits->strip = 1;
    if (!list_files(arena, edits->before, &originals, error) ||
        !list_files(arena, edits->after, &files, error))
        return false;
    struct map original_of = by_path(arena, originals), present = by_path(arena, files);
    FOR_EACH (file, files) {
        const char *stamp = map_get(stamps, file->path);
        const struct tree_entry *original = map_get(&original_of, file->path);
        enum edit_kind if_not_source = stamp ? EDIT_GENERATED : EDIT_NEW;
        if (!text_equal(stamp, stamp_of(arena, &file->status)))
            add_edit(arena, edits, original, file, original ? EDIT_CHANGED : if_not_source);
    }
    FOR_EACH (original, originals)
        if (!map_get(&present, original->path))
            add_edit(arena, edits, original, NULL, EDIT_REMOVED);
    return true;
}

bool tree_edits_find(struct arena *arena, const struct tree_record *record,
                     struct tree_edits *edits, struct error *error)
{
    *edits = (struct tree_edits){.before = path_join(arena, record->folder, ORIGINAL),
                                 .after = path_join(arena, record->tree, "source")};
    struct map stamps = read_stamps(arena, record);
    return !tree_edits_have_baseline(record) || find_edits(arena, &stamps, edits, error);
}

bool tree_edits_compare(struct arena *arena, const struct tree_record *record, const char *before,
                        struct tree_edits *edits, struct error *error)
{
    *edits =
        (struct tree_edits){.before = before, .after = path_join(arena, record->tree, "source")};
    return find_edits(arena, &(struct map){0}, edits, error);
}

static const char *git_mode(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IXUSR) ? "100755" : "100644";
}

// Puts as many folders before the path as `patch` will strip.
static const char *name_in_patch(struct arena *arena, const char *side, const char *path, int strip)
{
    for (; strip > 0; strip--)
        path = path_join(arena, side, path);
    return path;
}

// Only git's header lines can carry an execute bit, or create an empty file. GNU patch reads them.
static const char *git_header(struct arena *arena, const struct edit *edit, int strip,
                              const char *before, const char *after)
{
    const char *quote = strchr(edit->path, ' ') ? "\"" : "";
    const char *old = name_in_patch(arena, "a", edit->path, strip);
    const char *new = name_in_patch(arena, "b", edit->path, strip);
    struct buffer header = {.arena = arena};
    buffer_add(&header, "diff --git %s%s%s %s%s%s\n", quote, old, quote, quote, new, quote);
    if (edit->kind == EDIT_REMOVED)
        buffer_add(&header, "deleted file mode %s\n", git_mode(before));
    else if (edit->kind != EDIT_CHANGED)
        buffer_add(&header, "new file mode %s\n", git_mode(after));
    else if (!text_equal(git_mode(before), git_mode(after)))
        buffer_add(&header, "old mode %s\nnew mode %s\n", git_mode(before), git_mode(after));
    return buffer_text(&header);
}

// patch takes a name with spaces only if a tab follows it.
static const char *label(struct arena *arena, const char *side, const char *path, int strip)
{
    return text_format(arena, "%s%s", name_in_patch(arena, side, path, strip),
                       strchr(path, ' ') ? "\t" : "");
}

const char *tree_edits_diff(struct arena *arena, const struct tree_edits *edits,
                            const struct edit *edit, struct error *error)
{
    bool had_file = edit->kind == EDIT_CHANGED || edit->kind == EDIT_REMOVED;
    bool has_file = edit->kind != EDIT_REMOVED;
    const char *before = had_file ? path_join(arena, edits->before, edit->path) : "/dev/null";
    const char *after = has_file ? path_join(arena, edits->after, edit->path) : "/dev/null";
    struct process diff = {0};
    STRINGS_ADD(arena, &diff.arguments, "diff", "--unified", "--text", "--show-c-function",
                "--label", had_file ? label(arena, "a", edit->path, edits->strip) : before,
                "--label", has_file ? label(arena, "b", edit->path, edits->strip) : after, before,
                after);
    PUSH(arena, diff.environment, "LC_ALL=C");
    struct process_result result;
    if (!process_run(arena, &diff, &result, error))
        return NULL;
    if (result.status <= 1)
        return text_format(arena, "%s%s", git_header(arena, edit, edits->strip, before, after),
                           result.output);
    error_set(error, ERROR_FAILED, "cannot compare %s: %s", edit->path,
              text_trim(arena, result.errors));
    return NULL;
}
