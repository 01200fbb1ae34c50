#include "rpm/rpm_header.h"

#include "util/process.h"

#include <solv/repo_rpmdb.h>
#include <stdlib.h>

// An open RPM file whose header has been read.
struct open_rpm {
    FILE *stream;
    Pool *pool;
    void *state, *header; // libsolv's; the header belongs to the state
};

static void close_rpm(struct open_rpm *rpm)
{
    if (!rpm->stream)
        return;
    rpm_state_free(rpm->state);
    pool_free(rpm->pool);
    fclose(rpm->stream);
}

static bool refuse_damaged(const struct open_rpm *rpm, struct error *error)
{
    return error_set(error, ERROR_FAILED, "%s; the file is damaged, or is no RPM",
                     pool_errstr(rpm->pool));
}

static bool open_rpm(const char *path, struct open_rpm *rpm, struct error *error)
{
    rpm->stream = fopen(path, "re");
    if (!rpm->stream)
        return error_errno(error, "cannot read %s", path);
    rpm->pool = pool_create();
    pool_setdisttype(rpm->pool, DISTTYPE_RPM);
    rpm->state = rpm_state_create(rpm->pool, NULL);
    rpm->header = rpm_byfp(rpm->state, rpm->stream, path);
    return rpm->header || refuse_damaged(rpm, error);
}

static strings relations_of(struct arena *arena, const Solvable *solvable, Offset list)
{
    strings texts = {0};
    if (!list)
        return texts;
    for (const Id *relation = solvable->repo->idarraydata + list; *relation; relation++)
        if (*relation != SOLVABLE_PREREQMARKER)
            PUSH(arena, texts, text_copy(arena, pool_dep2str(solvable->repo->pool, *relation)));
    return texts;
}

struct file_reader {
    struct arena *arena;
    struct listed_package *package;
    size_t next; // for unmark_ghost
};

static void add_file(void *context, const char *path, struct filelistinfo *info)
{
    struct file_reader *reader = context;
    struct arena *arena = reader->arena;
    PUSH(arena, reader->package->files,
         {text_copy(arena, path), info->mode, text_copy(arena, info->digest), .ghost = true});
}

static void unmark_ghost(void *context, const char *path, struct filelistinfo *info)
{
    (void)info;
    struct file_reader *reader = context;
    while (reader->next < reader->package->files.count) {
        struct listed_file *file = &reader->package->files.items[reader->next++];
        if (text_equal(file->path, path)) {
            file->ghost = false;
            return;
        }
    }
}

// libsolv shows no flags, but can skip ghosts. So a ghost is a file that only the first pass sees.
static void read_files(struct arena *arena, void *header, struct listed_package *package)
{
    struct file_reader reader = {.arena = arena, .package = package};
    rpm_iterate_filelist(header, RPM_ITERATE_FILELIST_WITHMD5, add_file, &reader);
    rpm_iterate_filelist(header, RPM_ITERATE_FILELIST_NOGHOSTS, unmark_ghost, &reader);
}

bool rpm_header_read(struct arena *arena, const char *path, struct listed_package *package,
                     struct error *error)
{
    __attribute__((cleanup(close_rpm))) struct open_rpm rpm = {0};
    if (!open_rpm(path, &rpm, error))
        return false;
    Id id = repo_add_rpm_handle(repo_create(rpm.pool, path), rpm.header,
                                RPM_ADD_NO_FILELIST | RPM_ADD_NO_RPMLIBREQS);
    if (!id)
        return error_set(error, ERROR_FAILED, "%s: %s", path, pool_errstr(rpm.pool));
    const Solvable *solvable = pool_id2solvable(rpm.pool, id);
    *package = (struct listed_package){
        .name = text_copy(arena, pool_id2str(rpm.pool, solvable->name)),
        .evr = text_copy(arena, pool_id2str(rpm.pool, solvable->evr)),
        .arch = text_copy(arena, pool_id2str(rpm.pool, solvable->arch)),
        .provides = relations_of(arena, solvable, solvable->provides),
        .requires = relations_of(arena, solvable, solvable->requires),
        .conflicts = relations_of(arena, solvable, solvable->conflicts),
        .obsoletes = relations_of(arena, solvable, solvable->obsoletes),
        .recommends = relations_of(arena, solvable, solvable->recommends),
        .suggests = relations_of(arena, solvable, solvable->suggests),
    };
    read_files(arena, rpm.header, package);
    return true;
}

const char *listed_attributes(struct arena *arena, const char *owner, const char *group,
                              bool config, bool noreplace)
{
    return text_format(arena, "%s:%s%s%s", owner, group, config ? " %config" : "",
                       noreplace ? "(noreplace)" : "");
}

bool rpm_header_read_attributes(struct arena *arena, const char *path,
                                struct listed_package *package, struct error *error)
{
    enum { CONFIG = 1, NOREPLACE = 16 }; // bits of FILEFLAGS
    if (!process_find(arena, "rpm"))
        return true;
    struct process query = {0};
    STRINGS_ADD(arena, &query.arguments, "rpm", "--dbpath", "/dev/null", "-qp", "--nosignature",
                "--qf", "[%{FILEUSERNAME} %{FILEGROUPNAME} %{FILEFLAGS}\\n]", "--", path);
    const char *output = process_output(arena, &query, error);
    if (!output)
        return false;
    // rpm and libsolv both list the files in the header's order.
    strings words = text_split(arena, output, " \n");
    for (size_t i = 0; i < package->files.count && 3 * i + 2 < words.count; i++) {
        const char **word = words.items + 3 * i;
        unsigned long flags = strtoul(word[2], NULL, 10);
        package->files.items[i].attributes =
            listed_attributes(arena, word[0], word[1], flags & CONFIG, flags & NOREPLACE);
    }
    return true;
}

bool rpm_headers_read(struct arena *arena, strings paths, inventory *packages, struct error *error)
{
    FOR_EACH (path, paths) {
        struct listed_package package;
        if (!rpm_header_read(arena, *path, &package, error))
            return false;
        PUSH(arena, *packages, package);
    }
    return true;
}
