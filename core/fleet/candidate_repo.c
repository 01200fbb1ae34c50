#include "fleet/candidate_repo.h"

#include "rpm/file_conflicts.h"
#include "rpm/rpm_header.h"
#include "util/path.h"

static void find_latest(struct arena *arena, const struct record *record,
                        struct candidate_repo *candidate)
{
    long long newest = 0;
    strings files = {0};
    FOR_EACH (package, record->packages)
        newest = package->revision > newest ? package->revision : newest;
    bool any_older = false;
    FOR_EACH (package, record->packages) {
        any_older |= package->revision < newest;
        if (package->revision == newest)
            strings_add_all(arena, &files, package->files);
    }
    for (Id id = candidate->repo->start; any_older && id < candidate->repo->end; id++) {
        const char *file =
            solvable_lookup_location(pool_id2solvable(candidate->repo->pool, id), NULL);
        if (file && strings_have(files, path_name(file)))
            PUSH(arena, candidate->latest, id);
    }
}

bool candidate_repo_read(struct rpm_pool *rpm_pool, const char *folder, const struct record *record,
                         struct candidate_repo *candidate, struct error *error)
{
    struct arena *arena = rpm_pool->arena;
    strings paths = {0};
    FOR_EACH (package, record->packages)
        FOR_EACH (file, package->files)
            if (package->current && !text_ends(*file, ".src.rpm"))
                PUSH(arena, paths,
                     path_join(arena, folder, record_rpm_place(arena, record, *file)));
    *candidate = (struct candidate_repo){.repo = rpm_pool_repository(rpm_pool, folder, error)};
    if (!candidate->repo || !rpm_headers_read(arena, paths, &candidate->current, error))
        return false;
    FOR_EACH (package, candidate->current)
        map_put(arena, &candidate->by_name, package->name, package);
    find_latest(arena, record, candidate);
    return true;
}

bool candidate_repo_add_base(struct rpm_pool *rpm_pool, const char *folder,
                             const struct record *record, struct candidate_repo *candidate,
                             struct error *error)
{
    struct candidate_repo base;
    if (!candidate_repo_read(rpm_pool, folder, record, &base, error))
        return false;
    candidate->base = base.repo;
    candidate->base_record = record;
    FOR_EACH (package, base.current)
        PUSH(rpm_pool->arena, candidate->current, *package);
    FOR_EACH (package, candidate->current)
        map_put(rpm_pool->arena, &candidate->by_name, package->name, package);
    return true;
}

bool candidate_repo_has(const struct candidate_repo *candidate, Id id)
{
    const Repo *repo = pool_id2solvable(candidate->repo->pool, id)->repo;
    return repo && (repo == candidate->repo || repo == candidate->base);
}

strings candidate_repo_undeclared_conflicts(struct arena *arena,
                                            const struct candidate_repo *candidate)
{
    package_refs packages = {0};
    FOR_EACH (package, candidate->current)
        PUSH(arena, packages, package);
    file_conflict_list conflicts = file_conflicts_find(arena, packages, (package_refs){0});
    strings lines = {0};
    FOR_EACH (conflict, conflicts)
        if (!packages_declare_conflict(conflict->one, conflict->other))
            PUSH(arena, lines,
                 text_format(arena, "%s and %s both have %s", conflict->one->name,
                             conflict->other->name, conflict->path));
    return lines;
}
