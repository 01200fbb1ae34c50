#include "pipeline/publish_settle.h"

#include "package/package.h"
#include "pipeline/publish_choice.h"

// A package that has moved to the base under its own name is no longer this repository's.
static void retire_moved_to_base(const struct publish_stage *publishing,
                                 struct publication *publication)
{
    struct arena *arena = publishing->project->arena;
    FOR_EACH (node, publishing->described.items[0].planned->plan.graph->nodes) {
        bool shipped_by_base = (*node)->in_base && !(*node)->external;
        struct record_entry *entry =
            shipped_by_base ? record_current(&publication->record, (*node)->rpm_name) : NULL;
        if (!entry)
            continue;
        publication_retire(publication, entry);
        PUSH(arena, publication->notes,
             text_format(arena, "%s now comes from the base %s", entry->name,
                         publication->record.base));
    }
}

// --only plans just the packages that it needs, so the names of the others come from the graphs.
static strings names_left_out(const struct publish_stage *publishing, strings published)
{
    struct arena *arena = publishing->project->arena;
    strings names = {0}, left_out = {0};
    FOR_EACH (package, publishing->packages.all)
        PUSH(arena, names, (*package)->name);
    FOR_EACH (plan, publishing->described)
        FOR_EACH (node, plan->planned->plan.graph->nodes)
            if (!(*node)->external && !(*node)->identity.build_only && !(*node)->in_base)
                PUSH(arena, names, (*node)->rpm_name);
    FOR_EACH (name, names)
        if (!strings_have(published, *name))
            strings_add_once(arena, &left_out, *name);
    return left_out;
}

// Tells of each package that the stack package brought to the nodes, and that no run will now
// renew.
static void note_left_behind(const struct publish_stage *publishing,
                             struct publication *publication)
{
    struct arena *arena = publishing->project->arena;
    FOR_EACH (package, publishing->selected) {
        const struct record_entry *earlier =
            (*package)->kind == PACKAGE_META
                ? record_current(publishing->repository.record, (*package)->name)
                : NULL;
        if (!earlier)
            continue;
        strings in_stack = names_left_out(publishing, (strings){0});
        FOR_EACH (entry, publication->record.packages)
            if (entry->current && !strings_have(in_stack, entry->name) &&
                strings_have(earlier->details->features, whole_capability(arena, entry->name)))
                PUSH(arena, publication->notes,
                     text_format(arena,
                                 "%s has left the stack, and gets no more fixes; it stays in the "
                                 "repository until `rpm --drop %s`, and on nodes until removed",
                                 entry->name, entry->name));
    }
}

bool publish_settle(struct publish_stage *publishing, struct publication *publication,
                    struct error *error)
{
    publication->record.base = publishing->project->variant.builds_on;
    retire_moved_to_base(publishing, publication);
    FOR_EACH (name, publishing->options->drop)
        publication_drop(publication, *name);
    if (publication->added.count && !repository_load_current(&publishing->repository, error))
        return false;
    publication_settle(publication, publish_selected_names(publishing), publishing->options->keep);
    note_left_behind(publishing, publication);
    return true;
}

bool publish_make_gate_request(struct publish_stage *publishing, struct publication *publication,
                               struct gated_change *change, struct error *error)
{
    *change = (struct gated_change){.repository = &publishing->repository};
    struct gate_request *request = &change->request;
    const struct project *project = publishing->project;
    const struct repository *repository = &publishing->repository;
    *request = (struct gate_request){.shown = repository->shown,
                                     .arch = project->target.arch,
                                     .before = repository->record,
                                     .after = &publication->record,
                                     .fetcher = repository->fetcher};
    request->published = publish_selected_names(publishing);
    request->left_out = names_left_out(publishing, request->published);
    FOR_EACH (class, project->variant.classes)
        PUSH(project->arena, request->classes, *class);
    return publication_load_details(publication, error) &&
           published_add_neighbours(repository, request, error);
}
