#include "package/rpmbuild.h"

#include "package/capabilities.h"
#include "package/spec_file.h"
#include "sandbox/sandbox.h"
#include "store/store.h"
#include "util/file.h"
#include "util/path.h"

#include <fcntl.h>

const char *rpmbuild_entry(struct arena *arena, const struct plan *plan,
                           const struct bundle *bundle)
{
    return store_path(arena, plan->home, STORE_PACKAGES,
                      text_format(arena, "%s-%s", bundle->name, bundle->version),
                      bundle_release(arena, bundle, &plan->graph->request->target));
}

strings rpmbuild_files(struct arena *arena, const char *entry)
{
    strings names = folder_names(arena, entry), files = {0};
    FOR_EACH (name, names)
        if (text_ends(*name, ".rpm"))
            PUSH(arena, files, *name);
    return files;
}

static bool stage_settings(struct arena *arena, const struct bundle *bundle, const char *stage,
                           struct error *error)
{
    // Their folders must have the mode that the other packages give them.
    mode_t mask = umask(022);
    bool written = true;
    FOR_EACH (file, bundle->settings)
        written =
            written && file_write(text_format(arena, "%s%s", stage, file->path), file->text, error);
    umask(mask);
    return written;
}

// Without --noclean it would delete the tree.
static const char script[] =
    "rpmbuild -bb --quiet --noclean --buildroot /build/stage -D '_topdir /tmp/rpm' \\\n"
    "  -D '_tmppath /tmp' -D '_dbpath /tmp/rpm/db' -D '_rpmdir /build/out' \\\n"
    "  -D '_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' /build/out/package.spec";

static bool run_in(struct arena *arena, const struct plan *plan, const struct bundle *bundle,
                   const char *stage, const char *out, struct error *error)
{
    struct sandbox sandbox = {.root = plan->root, .isolated = plan->isolated};
    PUSH(arena, sandbox.mounts, {stage, "/build/stage", false});
    PUSH(arena, sandbox.mounts, {out, "/build/out", true});
    PUSH(arena, sandbox.environment, text_format(arena, "SOURCE_DATE_EPOCH=%lld", bundle->date));
    struct process_result result;
    if ((plan->isolated && !sandbox_lend(out, error)) ||
        !sandbox_run_script(arena, &sandbox, script, &result, error) ||
        !sandbox_reclaim(out, error))
        return false;
    if (result.status != 0)
        return error_set(error, ERROR_FAILED, "rpmbuild could not package %s:\n    %s",
                         bundle->name,
                         text_replace(arena, text_trim(arena, result.errors), "\n", "\n    "));
    // The repository's metadata records these times.
    const struct timespec times[] = {{.tv_sec = bundle->date}, {.tv_sec = bundle->date}};
    strings files = rpmbuild_files(arena, out);
    FOR_EACH (name, files)
        if (utimensat(AT_FDCWD, path_join(arena, out, *name), times, 0) != 0)
            return error_errno(error, "cannot set the time of %s", *name);
    return true;
}

bool rpmbuild_run(struct arena *arena, const struct plan *plan, const struct bundle *bundle,
                  struct error *error)
{
    const char *entry = rpmbuild_entry(arena, plan, bundle);
    struct contents contents = {0};
    if (!contents_divide(arena, bundle, &contents, error) ||
        !capabilities_add(arena, plan, bundle, &contents, error))
        return false;
    const char *draft = store_draft(arena, entry, error);
    if (!draft)
        return false;
    const char *out = path_join(arena, draft, "out"),
               *stage = bundle->job ? bundle->job->tree : path_join(arena, draft, "stage");
    bool made = (bundle->job || stage_settings(arena, bundle, stage, error)) &&
                file_write(path_join(arena, out, "package.spec"),
                           spec_file_text(arena, bundle, &contents, &plan->graph->request->target),
                           error) &&
                run_in(arena, plan, bundle, stage, out, error) && store_commit(out, entry, error);
    AUTO_ERROR struct error ignored = {0};
    tree_remove(draft, &ignored);
    return made;
}
