#include "repository/index.h"

#include "repository/updateinfo.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"

#include <string.h>

bool index_write(struct arena *arena, const char *folder, const char *tmp,
                 const struct record *record, bool update, struct error *error)
{
    const char *list = path_join(arena, tmp, "packages");
    const char *revision = text_format(arena, "%lld", record->revision);
    struct process process = {0};
    STRINGS_ADD(arena, &process.arguments, "createrepo_c", "--quiet", "--no-database",
                "--general-compress-type=gz", "--revision", revision, "--set-timestamp-to-revision",
                "--pkglist", list, "--outputdir", tmp);
    if (update)
        STRINGS_ADD(arena, &process.arguments, "--update", "--update-md-path", folder);
    STRINGS_ADD(arena, &process.arguments, folder);
    struct process_result result;
    if (!file_write_scratch(list, strings_join(arena, record_files(arena, record), "\n"), error) ||
        !process_run(arena, &process, &result, error))
        return false;
    // createrepo_c leaves out an RPM that it cannot read, and still exits 0.
    if (result.status != 0 || strstr(result.errors, "Cannot read package"))
        return error_set(
            error, ERROR_FAILED,
            "createrepo_c cannot index %s: %s\nIf that disk is full, free some space; if "
            "an RPM is damaged, delete it. Then run the command again",
            folder, text_trim(arena, result.errors));
    return updateinfo_add_to_index(arena, record, path_join(arena, tmp, "repodata"), error);
}

bool index_is_intact(struct arena *arena, const char *folder, const struct record *record)
{
    FOR_EACH (name, record->metadata)
        if (!path_exists(text_format(arena, "%s/repodata/%s", folder, *name)))
            return false;
    AUTO_ERROR struct error unreadable = {0};
    const char *digest = hash_file(arena, path_join(arena, folder, INDEX_PLACE), &unreadable);
    return digest && text_equal(digest, record->index_digest);
}
