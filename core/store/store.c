#include "store/store.h"

#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <stdio.h>

// A later layout takes another folder, so that releases can share one home.
#define STORE_FORMAT "1"

const char *store_path(struct arena *arena, const char *home, const char *shelf, const char *name,
                       const char *key)
{
    return text_format(arena, "%s/store/" STORE_FORMAT "/%s/%s-%.32s", home, shelf, name, key);
}

struct waiter {
    const struct progress *progress;
    const char *subject;
};

static void report_wait(void *context)
{
    const struct waiter *waiter = context;
    progress_report(waiter->progress, PROGRESS_PHASE, waiter->subject, "waiting for another run");
}

int store_lock(const char *entry, const struct progress *progress, const char *subject,
               struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *path =
        text_format(arena, "%s/.locks/%s", path_parent(arena, entry), path_name(entry));
    return file_lock(path, report_wait, &(struct waiter){progress, subject}, error);
}

const char *store_draft(struct arena *arena, const char *entry, struct error *error)
{
    return folder_draft(arena, path_parent(arena, entry), error);
}

bool store_commit(const char *draft, const char *entry, struct error *error)
{
    if (rename(draft, entry) == 0)
        return true;
    // Where locks do not work, another run may have been first. Its entry is as good.
    if (errno == ENOTEMPTY || errno == EEXIST)
        return tree_remove(draft, error);
    return error_errno(error, "cannot create %s", entry);
}
