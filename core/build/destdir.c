#include "build/destdir.h"

#include "elf/elf_file.h"
#include "fetch/lfs.h"
#include "model/system_paths.h"
#include "sandbox/sandbox.h"
#include "store/store.h"
#include "util/file.h"
#include "util/json.h"
#include "util/map.h"
#include "util/path.h"
#include "util/process.h"
#include "util/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_utf8(const char *text)
{
    json_auto_t *string = json_string(text);
    return string;
}

static const char *with_hex_escapes(struct arena *arena, const char *text)
{
    struct buffer shown = {.arena = arena};
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        buffer_add(&shown, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    return buffer_text(&shown);
}

static bool is_outside(const struct build *build, const char *path)
{
    const char *prefix = build->node->layout.prefix;
    return !path_below(path, prefix) && !path_below(prefix, path) && path_is_in_system_place(path);
}

static bool is_privileged(const struct tree_entry *entry)
{
    return S_ISREG(entry->status.st_mode) && (entry->status.st_mode & (S_ISUID | S_ISGID));
}

static bool check_entry(struct arena *arena, const struct build *build, const char *destdir,
                        const struct tree_entry *entry, struct error *error)
{
    const char *path = path_join(arena, "/", entry->path), *prefix = build->node->layout.prefix;
    const char *below = path_below(path, prefix);
    mode_t mode = entry->status.st_mode;
    const char *names = entry->link ? text_format(arena, "%s -> %s", path, entry->link) : path;
    if (!is_utf8(names))
        return error_set(error, ERROR_FAILED,
                         "it installed %s, whose name is not UTF-8, as names in an RPM must be; "
                         "rename or remove it in a last step",
                         with_hex_escapes(arena, names));
    if (S_ISDIR(mode))
        return true;
    if (is_outside(build, path) && S_ISREG(mode) &&
        elf_file_read(arena, path_join(arena, destdir, entry->path)))
        return error_set(error, ERROR_FAILED,
                         "it installed the program or library %s outside its prefix %s, where the "
                         "audit does not check it; install it in the prefix, and link to it with "
                         "`expose`",
                         path, prefix);
    if ((!below || !*below) && !is_outside(build, path))
        return error_set(error, ERROR_FAILED,
                         "it installed %s, outside its prefix %s; make the recipe's steps put "
                         "everything in \"$DESTDIR$PREFIX\", or else in " SYSTEM_PLACES_TEXT,
                         path, prefix);
    if (entry->link && path_below(entry->link, "/build"))
        return error_set(error, ERROR_FAILED,
                         "it installed %s as a link to %s, which exists only while it builds; "
                         "make the link relative",
                         path, entry->link);
    return entry->link || S_ISREG(mode) ||
           error_set(error, ERROR_FAILED,
                     "it installed %s, which is no file, folder or link; remove it in a last step",
                     path);
}

static bool check_destdir(struct arena *arena, const struct build *build, const char *destdir,
                          tree_entries entries, struct error *error)
{
    bool has_file = false;
    FOR_EACH (entry, entries) {
        if (!check_entry(arena, build, destdir, entry, error))
            return false;
        has_file = has_file || !S_ISDIR(entry->status.st_mode);
    }
    return has_file ||
           error_set(error, ERROR_FAILED,
                     "it installed no file; its steps must install into "
                     "\"$DESTDIR$PREFIX\", as `make install DESTDIR=\"$DESTDIR\"` does");
}

static bool check_no_lfs_pointer(struct arena *arena, const char *destdir, tree_entries entries,
                                 struct error *error)
{
    const char *pointer = NULL;
    return lfs_find_pointer(arena, destdir, entries, &pointer, error) &&
           (!pointer || error_set(error, ERROR_FAILED,
                                  "it installed /%s, which is only a Git LFS pointer; " LFS_ADVICE
                                  ", or remove the file in a last step",
                                  pointer));
}

// libtool knows its own archives by this comment at their top.
static bool is_libtool_archive(struct arena *arena, const char *destdir,
                               const struct tree_entry *entry)
{
    if (!text_ends(entry->path, ".la"))
        return false;
    const char *path = path_join(arena, "/", entry->path);
    if (entry->link)
        path = path_absolute(arena, path_join(arena, path_parent(arena, path), entry->link));
    AUTO_FD int fd = open(path_join(arena, destdir, path + 1), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char top[512] = {0};
    return fd >= 0 && read(fd, top, sizeof top - 1) > 0 &&
           fnmatch("*# Generated by *libtool*", top, 0) == 0;
}

// A libtool archive would make every dependent link all of its library's dependencies.
static bool remove_libtool_archives(struct arena *arena, const char *destdir, tree_entries *entries,
                                    struct error *error)
{
    strings archives = {0};
    tree_entries kept = {0};
    FOR_EACH (entry, *entries) {
        if (is_libtool_archive(arena, destdir, entry))
            PUSH(arena, archives, path_join(arena, destdir, entry->path));
        else
            PUSH(arena, kept, *entry);
    }
    *entries = kept;
    FOR_EACH (archive, archives)
        if (unlink(*archive) != 0)
            return error_errno(error, "cannot remove %s", *archive);
    return true;
}

// Any user can read the store's copy, since builds may run as another user. Libraries are made
// executable, because rpm 4.14 derives dependencies only from executable files when it rebuilds a
// source RPM.
static mode_t mode_in_store(const struct tree_entry *entry)
{
    const char *name = path_name(entry->path);
    bool is_library = text_ends(name, ".so") || strstr(name, ".so.");
    return S_ISDIR(entry->status.st_mode) || (entry->status.st_mode & 0111) || is_library ? 0755
                                                                                          : 0644;
}

static bool set_modes_and_times(struct arena *arena, const struct build *build, const char *destdir,
                                tree_entries entries, struct error *error)
{
    const struct timespec date = {.tv_sec = build->node->release->source_date};
    const struct timespec times[] = {date, date};
    FOR_EACH (entry, entries) {
        const char *path = path_join(arena, destdir, entry->path);
        if ((!entry->link && chmod(path, mode_in_store(entry)) != 0) ||
            utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) != 0)
            return error_errno(error, "cannot set the mode and time of %s", entry->path);
    }
    return chmod(destdir, 0755) == 0 || error_errno(error, "cannot set the mode of %s", destdir);
}

static bool move_tree(struct arena *arena, const char *from, const char *to, struct error *error)
{
    if (rename(from, to) == 0)
        return true;
    if (errno != EXDEV)
        return error_errno(error, "cannot move %s to %s", from, to);
    struct process copy = {0};
    STRINGS_ADD(arena, &copy.arguments, "cp", "-R", "-P", "--preserve=mode,timestamps,links", "--",
                from, to);
    return process_output(arena, &copy, error);
}

// Records private modes, such as 0600, setuid modes and hard links, for packaging to read back. The
// stored tree cannot be trusted to keep them, since a chmod or a copy of $HPCBUILD_HOME would lose
// them.
static void record_modes_and_links(struct arena *arena, const struct build *build,
                                   tree_entries entries, json_t *record)
{
    json_t *modes = json_section(record, "private_modes");
    json_t *hard_links = json_section(record, "hard_links");
    struct map first_names = {0};
    FOR_EACH (entry, entries) {
        const char *path = path_join(arena, "/", entry->path);
        mode_t mode = entry->status.st_mode;
        // A reader of format 1 would package such a build wrongly, without a word.
        if (is_privileged(entry) || (is_outside(build, path) && !S_ISDIR(mode)))
            json_object_set_new(record, "format", json_integer(2));
        if (entry->link ||
            (!path_below(path, build->node->layout.prefix) && !is_outside(build, path)))
            continue;
        if (is_privileged(entry))
            json_set_text(json_section(record, "privileged_modes"), path,
                          text_format(arena, "%04o", mode & 07777));
        if (!(mode & S_IROTH))
            json_set_text(modes, path, text_format(arena, "%04o", (mode & 0755) | S_IRUSR));
        if (!S_ISREG(mode) || entry->status.st_nlink < 2)
            continue;
        const char *inode = text_format(arena, "%ju", (uintmax_t)entry->status.st_ino);
        const char *first_name = map_get(&first_names, inode);
        if (first_name)
            json_set_text(hard_links, path, first_name);
        else
            map_put(arena, &first_names, inode, path);
    }
}

static bool write_record(struct arena *arena, const struct build *build, tree_entries entries,
                         const char *path, struct error *error)
{
    json_auto_t *record = json_pack("{s:i}", "format", 1);
    json_set_text(record, "name", build->node->id);
    json_set_text(record, "version", build->node->version);
    json_set_text(record, "prefix", build->node->layout.prefix);
    json_set_text(record, "source", build->source.digest);
    json_set_text(record, "key", build->key);
    json_object_set_new(record, "inputs", json_loads(build->inputs, 0, NULL));
    record_modes_and_links(arena, build, entries, record);
    return json_write(path, record, error);
}

// A mode such as 0600 protects a file on the nodes, but anyone who can fetch the RPM can read it.
static void warn_of_private_files(struct arena *arena, const struct build *build,
                                  tree_entries entries, const struct progress *progress)
{
    enum { MOST_NAMED = 5 };
    strings names = {0};
    FOR_EACH (entry, entries)
        if (S_ISREG(entry->status.st_mode) && !(entry->status.st_mode & S_IROTH) &&
            names.count <= MOST_NAMED)
            PUSH(arena, names,
                 names.count < MOST_NAMED ? path_join(arena, "/", entry->path) : "...");
    if (names.count)
        progress_report(progress, PROGRESS_NOTE, "warning",
                        "%s installed private files. They keep their modes on nodes, but anyone "
                        "who can fetch the RPM can read them: %s",
                        build->node->id, strings_join(arena, names, ", "));
}

// Sandboxes mount the prefix, so it must exist even if the build installed only into /etc.
static bool create_prefix(struct arena *arena, const struct build *build, const char *destdir,
                          tree_entries *entries, struct error *error)
{
    const char *prefix = build->node->layout.prefix + 1;
    if (path_exists(path_join(arena, destdir, prefix)))
        return true;
    const char *path = NULL;
    strings names = text_split(arena, prefix, "/");
    FOR_EACH (name, names) {
        path = path ? path_join(arena, path, *name) : *name;
        PUSH(arena, *entries, {.path = path, .status.st_mode = S_IFDIR | 0755});
    }
    return folder_create(path_join(arena, destdir, prefix), error);
}

bool destdir_commit(struct arena *arena, const struct build *build, const char *destdir,
                    const struct progress *progress, struct error *error)
{
    struct stat status;
    tree_entries entries = {0};
    // If the steps replaced DESTDIR with a link, following it would lead out of the sandbox.
    bool is_folder = lstat(destdir, &status) == 0 && S_ISDIR(status.st_mode);
    if (is_folder && !tree_list(arena, destdir, &entries, error))
        return false;
    warn_of_private_files(arena, build, entries, progress);
    if (!check_destdir(arena, build, destdir, entries, error) || !sandbox_reclaim(destdir, error))
        return false;
    // The first pass makes folders writable. The second restores the times that removals changed.
    if (!set_modes_and_times(arena, build, destdir, entries, error) ||
        !remove_libtool_archives(arena, destdir, &entries, error) ||
        !create_prefix(arena, build, destdir, &entries, error) ||
        !set_modes_and_times(arena, build, destdir, entries, error) ||
        !check_no_lfs_pointer(arena, destdir, entries, error))
        return false;
    const char *tmp = store_tmp(arena, build->entry, error);
    if (!tmp)
        return false;
    if (move_tree(arena, destdir, path_join(arena, tmp, path_name(build->tree)), error) &&
        write_record(arena, build, entries, path_join(arena, tmp, "build.json"), error) &&
        store_commit(tmp, build->entry, error))
        return true;
    tree_discard(tmp);
    return false;
}
