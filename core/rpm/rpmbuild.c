#include "rpm/rpmbuild.h"

#include "rpm/install_script.h"
#include "rpm/package_json.h"
#include "rpm/relation_text.h"
#include "rpm/source_rpm.h"
#include "rpm/spec_file.h"
#include "sandbox/sandbox.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>

const char *rpmbuild_entry(struct arena *arena, const struct plan *plan,
                           const struct source_package *source_package)
{
    const char *name = text_format(arena, "%s-%s", source_package->name, source_package->version);
    // The published subpackages and the changelog are not in the key, but they are in the RPMs.
    const char *published = strings_join(arena, source_package->published_subpackages, " ");
    if (source_package->changelog.count) {
        json_auto_t *changelog = changelog_json(source_package->changelog);
        published = TEXT_CONCAT(arena, published, json_canonical(arena, changelog));
    }
    if (*published)
        name = text_format(arena, "%s-%.8s", name, hash_text(arena, published));
    const char *release =
        source_package_release(arena, source_package, &plan->graph->request->target);
    return store_path(arena, plan->home, STORE_PACKAGES, name, release);
}

strings rpmbuild_files(struct arena *arena, const char *entry)
{
    strings names = folder_names(arena, entry), files = {0};
    FOR_EACH (name, names)
        if (text_ends(*name, ".rpm"))
            PUSH(arena, files, *name);
    return files;
}

// rpmbuild reads only rpm's own macro file, so no setting of the distribution, the host or the user
// reaches an RPM. Nor does the clock.
static const char script[] =
    "cd /build/work\n"
    "mkdir stage\n"
    "[ ! -d /build/tree ] || cp -RP /build/tree/. stage\n"
    "sh -e sources/" INSTALL_SCRIPT " stage\n"
    "for folder in sources/*; do\n"
    "  [ ! -d \"$folder\" ] || tar -C sources --sort=name --owner=0 --group=0 --numeric-owner \\\n"
    "    --mode=u=rwX,go=rX,a-s --format=gnu --mtime=\"@$SOURCE_DATE_EPOCH\" --remove-files \\\n"
    "    -cf \"$folder.tar\" \"${folder#*/}\"\n"
    "done\n"
    "touch -d \"@$SOURCE_DATE_EPOCH\" sources/*\n"
    "macros=$(rpm -E '%{getconfdir}')/macros\n"
    "package() {\n"
    "  rpmbuild --macros=\"$macros\" --quiet --nodeps -D '_topdir /build/work/rpm' \\\n"
    "    -D '_tmppath /tmp' -D '_dbpath /build/work/rpm/db' \\\n"
    "    -D '_sourcedir /build/work/sources' -D '_rpmdir /build/work/out' \\\n"
    "    -D '_srcrpmdir /build/work/out' -D '_srcdefattr (0644,root,root,0755)' \\\n"
    "    -D '_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \\\n"
    "    -D 'use_source_date_epoch_as_buildtime 1' -D 'source_date_epoch_from_changelog 0' \\\n"
    "    -D '_buildhost hpcbuild' -D '_rpmformat 4' -D '_use_internal_dependency_generator 1' \\\n"
    "    -D '_binary_payload w3.gzdio' -D '_source_payload w1.gzdio' -D '_smp_mflags -j1' \\\n"
    "    -D '_binary_filedigest_algorithm 8' -D '_source_filedigest_algorithm 8' \\\n"
    "    -D 'optflags none' -D \"_target_platform $ARCH-linux\" -D \"_arch $ARCH\" \\\n"
    "    ${ISA:+-D \"__isa $ISA\"} -D '_smp_build_ncpus 1' -D '_smp_build_nthreads 1' \"$@\"\n"
    "}\n"
    "package -bb --noclean out/package.spec\n"
    "package -bs sources/*.spec\n";

// The tree is moved into place, because rpm 4.20 and later ignore --buildroot.
static const struct spec_building finished_tree = {
    .tags = "",
    .sections = "\n%install\nmkdir -p %{buildroot}\nmv -T /build/work/stage %{buildroot}\n"};

static struct sandbox packaging_sandbox(const struct plan *plan, const struct package *package,
                                        const char *work)
{
    struct arena *arena = package->arena;
    const struct source_package *source = package->source;
    const char *isa = rpm_isa(source->arch);
    struct sandbox sandbox = {.root = plan->root, .isolated = plan->isolated};
    if (source->build)
        PUSH(arena, sandbox.mounts, {source->build->tree, "/build/tree", false});
    PUSH(arena, sandbox.mounts, {work, "/build/work", true});
    STRINGS_ADD(
        arena, &sandbox.environment, text_format(arena, "SOURCE_DATE_EPOCH=%lld", source->date),
        text_format(arena, "ARCH=%s", source->arch), text_format(arena, "ISA=%s", isa ? isa : ""));
    strings_add_all(arena, &sandbox.environment, plan->variations);
    return sandbox;
}

static bool run_script(const struct plan *plan, const struct package *package, const char *work,
                       struct error *error)
{
    struct arena *arena = package->arena;
    struct sandbox sandbox = packaging_sandbox(plan, package, work);
    struct process_result result;
    const char *out = path_join(arena, work, "out");
    if ((plan->isolated && !sandbox_lend(plan->root, work, error)) ||
        !sandbox_run_script(arena, &sandbox, script, &result, error) ||
        !sandbox_reclaim(out, error))
        return false;
    if (result.status != 0)
        return error_set(error, ERROR_FAILED, "rpmbuild could not package %s:\n    %s",
                         package->source->name,
                         text_replace(arena, text_trim(arena, result.errors), "\n", "\n    "));
    // The repository's index records the time of each RPM file.
    const struct timespec date = {.tv_sec = package->source->date};
    const struct timespec times[] = {date, date};
    strings files = rpmbuild_files(arena, out);
    FOR_EACH (name, files)
        if (utimensat(AT_FDCWD, path_join(arena, out, *name), times, 0) != 0)
            return error_errno(error, "cannot set the time of %s", *name);
    return true;
}

static bool write_inputs(const struct plan *plan, const struct package *package, const char *work,
                         struct error *error)
{
    struct arena *arena = package->arena;
    const char *spec = spec_file_text(package, finished_tree, error);
    if (!spec)
        return false;
    json_auto_t *description = package_json(plan, package);
    const char *sources = path_join(arena, work, "sources"), *out = path_join(arena, work, "out");
    return file_write_scratch(path_join(arena, out, RPMBUILD_RECORD),
                              json_render(arena, description), error) &&
           file_write_scratch(path_join(arena, out, "package.spec"), spec, error) &&
           file_write_scratch(path_join(arena, sources, INSTALL_SCRIPT),
                              install_script_text(package), error) &&
           source_rpm_gather(package, sources, error);
}

bool rpmbuild_run(const struct plan *plan, const struct package *package, struct error *error)
{
    const char *entry = rpmbuild_entry(package->arena, plan, package->source);
    const char *work = store_tmp(package->arena, entry, error);
    if (!work)
        return false;
    bool made = folder_reset_access(work, error) && write_inputs(plan, package, work, error) &&
                run_script(plan, package, work, error) &&
                store_commit(path_join(package->arena, work, "out"), entry, error);
    tree_discard(work);
    return made;
}
