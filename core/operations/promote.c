#include "operations/promote.h"

#include "operations/promote_advisories.h"
#include "operations/promote_pairs.h"
#include "operations/promote_releases.h"
#include "operations/promote_selection.h"
#include "operations/promote_signed_index.h"
#include "pipeline/published_repository.h"
#include "repository/gate/together.h"
#include "repository/updateinfo.h"
#include "util/file.h"
#include "util/path.h"

#include <string.h>
#include <unistd.h>

// FROM needs no lock: its record changes at one instant, and each RPM is checked against it.
static bool open_from(struct runtime *runtime, struct promotion *promotion, struct error *error)
{
    struct repository *from = &promotion->from, *to = &promotion->to.repository;
    if (!place_read(from, error))
        return false;
    if (to->folder && place_repositories_in(from->arena, to->folder).count)
        *to = place_repository(
            runtime, text_format(from->arena, "%s/%s/%s", to->shown, from->variant, from->target));
    promotion->in_place = from->folder && to->folder && path_is_same(from->folder, to->folder);
    return true;
}

static bool check_same_stack(const struct repository *from, const struct repository *to,
                             struct error *error)
{
    return (text_equal(from->variant, to->variant) && text_equal(from->target, to->target)) ||
           error_set(
               error, ERROR_INPUT,
               "%s is the repository of %s for %s, and %s is of %s for %s; name another folder",
               from->shown, from->variant, from->target, to->shown, to->variant, to->target);
}

// Bases are locked first, and switched first.
static promotions bases_first(struct arena *arena, promotions all)
{
    promotions sorted = {0};
    FOR_EACH (promotion, all)
        if (!(*promotion)->from.record->base)
            PUSH(arena, sorted, *promotion);
    FOR_EACH (promotion, all)
        if ((*promotion)->from.record->base)
            PUSH(arena, sorted, *promotion);
    return sorted;
}

static bool hold_base(promotions all, struct promotion *promotion, struct error *error)
{
    const struct repository *from = &promotion->from;
    FOR_EACH (other, all)
        if (text_equal((*other)->from.variant, from->record->base) &&
            text_equal((*other)->from.target, from->target))
            return true;
    struct repository named = promotion->to.repository;
    named.variant = from->variant;
    named.target = from->target;
    return promotion->to.options->dry_run ||
           repository_hold_base(&named, from->record->base, &promotion->base_lock, error);
}

static bool open_to(struct promotion *promotion, struct error *error)
{
    struct repository *from = &promotion->from, *to = &promotion->to.repository;
    if (!operation_lock(&promotion->to, error) || !repository_read(to, error) ||
        (promotion->in_place && !repository_read(from, error)))
        return false;
    if (!to->record->format) {
        to->variant = from->variant;
        to->target = from->target;
    }
    return check_same_stack(from, to, error) && operation_begin(&promotion->to, error);
}

static bool choose(struct promotion *promotion, strings *known, struct error *error)
{
    const struct operation_options *options = promotion->to.options;
    const struct repository *from = &promotion->from;
    size_t last = from->record->publications.count;
    promotion->number = promotion->at ? (size_t)promotion->at : last;
    if (promotion->number > last)
        return error_set(
            error, ERROR_INPUT,
            "--at %d: the last publication of %s is %zu; `hpcbuild history` lists them",
            promotion->at, from->shown, last);
    promotion->state = record_state_at(from->arena, from->record, promotion->number);
    if (options->only.count)
        return promote_select(promotion, known, error);
    promotion->chosen = promotion->state;
    return true;
}

// Whether the record's current packages are exactly FROM's.
static bool has_the_packages_of(const struct record *record, const struct record *from)
{
    FOR_EACH (entry, record->packages)
        if (entry->current && !record_current(from, entry->name))
            return false;
    FOR_EACH (release, from->packages) {
        const struct record_entry *entry =
            release->current ? record_counterpart(record, release) : NULL;
        if (release->current && !(entry && entry->current))
            return false;
    }
    return true;
}

static void describe(struct promotion *promotion)
{
    struct arena *arena = promotion->from.arena;
    strings only = promotion->to.options->only;
    const char *part =
        only.count ? text_format(arena, ", only %s", strings_join(arena, only, ", ")) : "";
    promotion->to.publication.action =
        text_format(arena, "%s publication %zu%s",
                    promotion->in_place ? "returned to" : "promoted from", promotion->number, part);
    for (size_t i = 0; i < promotion->number; i++)
        if (promotion->from.record->publications.items[i].recipes.count)
            promotion->to.recipes = promotion->from.record->publications.items[i].recipes;
}

static strings names_of(struct arena *arena, entry_list entries)
{
    strings names = {0};
    FOR_EACH (entry, entries)
        PUSH(arena, names, (*entry)->name);
    return names;
}

// Only --key signs RPMs that come from elsewhere, even if the keyring has TO's key.
static bool check_signature(struct promotion *promotion, struct error *error)
{
    const struct repository *from = &promotion->from, *to = &promotion->to.repository;
    const struct publication *publication = &promotion->to.publication;
    const char *signer = to->record->signer ? to->record->signer : from->record->signer;
    if (!signer || publication->key || !promotion->to.changes)
        return true;
    bool needs_no_key = to->record->signer && !publication->incoming.count;
    if (publication->index_lender && !signed_index_check(promotion, &needs_no_key, error))
        return false;
    if (needs_no_key || promotion->to.options->dry_run)
        return true;
    return error_set(error, ERROR_INPUT,
                     "%s is signed, so this promotion needs a newly signed index; add --key %s",
                     to->record->signer ? to->shown : from->shown, signer);
}

static bool work_out(struct promotion *promotion, struct error *error)
{
    struct operation *to = &promotion->to;
    struct publication *publication = &to->publication;
    const struct record *present = to->repository.record;
    promote_copy_advisories(promotion);
    bool is_up_to_date = present->signer && has_the_packages_of(present, promotion->from.record) &&
                         !updateinfo_differs(present, &publication->record);
    if (!to->options->key && !is_up_to_date)
        signed_index_begin(promotion);
    describe(promotion);
    publication->record.base = promotion->from.record->base;
    strings chosen = names_of(to->repository.arena, promotion->chosen);
    if (!operation_use_key(to, error) || !publication_find_files(publication, true, error) ||
        !promote_releases(promotion, error) ||
        (publication->index_lender && !signed_index_bring_releases(promotion, error)) ||
        !operation_settle(to, chosen, error))
        return false;
    publication_note_partial_fixes(publication, chosen);
    return check_signature(promotion, error) && operation_keep_signed(to, error);
}

static bool make_gate_request(struct promotion *promotion, struct gate_request *request,
                              struct error *error)
{
    struct arena *arena = promotion->from.arena;
    const struct repository *to = &promotion->to.repository;
    const char *dash = strrchr(to->target, '-');
    *request = (struct gate_request){.shown = to->shown,
                                     .arch = dash ? dash + 1 : to->target,
                                     .before = to->record,
                                     .after = &promotion->to.publication.record,
                                     .published = names_of(arena, promotion->chosen),
                                     .fetcher = to->fetcher};
    bool is_in_out_folder = repository_beside(to, to->variant).folder;
    if (!publication_load_details(&promotion->to.publication, error) ||
        (is_in_out_folder && !published_add_neighbours(to, request, error)))
        return false;
    entry_list before = record_current_releases(arena, request->before);
    promotion->changes =
        changes_between(arena, before, record_current_releases(arena, request->after));
    if (!promotion->to.options->only.count)
        return true;
    strings others = names_of(arena, promotion->state);
    strings_add_all(arena, &others, names_of(arena, before));
    FOR_EACH (name, others)
        if (!strings_have(request->published, *name))
            strings_add_once(arena, &request->left_out, *name);
    return true;
}

static bool pass_gate(struct arena *arena, promotions all, struct error *error)
{
    struct gated_change *each = NEW_ARRAY(arena, struct gated_change, all.count);
    gated_changes changes = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!all.items[i]->to.changes)
            continue;
        each[i].repository = &all.items[i]->to.repository;
        if (!make_gate_request(all.items[i], &each[i].request, error))
            return false;
        PUSH(arena, changes, &each[i]);
    }
    if (!gate_pass_together(arena, changes, error))
        return false;
    for (size_t i = 0; i < all.count; i++)
        all.items[i]->to.report = each[i].report;
    return true;
}

// FROM's copy of the lock describes only FROM's last publication. A TO with other packages gets
// none.
static bool switch_with_lock_copy(struct promotion *promotion, struct error *error)
{
    const struct publication *publication = &promotion->to.publication;
    struct arena *arena = promotion->from.arena;
    if (promotion->to.options->dry_run)
        return operation_switch(&promotion->to, error);
    const char *name = text_format(arena, "%s.lock", promotion->from.variant);
    const char *path = path_join(arena, promotion->to.repository.folder, name);
    bool describes = has_the_packages_of(&publication->record, promotion->from.record);
    const char *original = describes ? repository_find_extra(&promotion->from, name) : NULL;
    const char *text = original ? file_read(arena, original, NULL, error) : NULL;
    if (original && !text)
        return false;
    if (promotion->changes.count)
        unlink(path);
    return operation_switch(&promotion->to, error) && (!text || file_update(path, text, error));
}

static bool promote_all(struct runtime *runtime, promotions all, strings only, promotions *done,
                        struct error *error)
{
    struct arena *arena = runtime->arena;
    strings known = {0};
    FOR_EACH (promotion, all) {
        if (!hold_base(all, *promotion, error) || !open_to(*promotion, error) ||
            !choose(*promotion, &known, error))
            return false;
        if ((*promotion)->chosen.count)
            PUSH(arena, *done, *promotion);
    }
    FOR_EACH (name, only)
        if (!strings_have(known, *name))
            return error_set(error, ERROR_INPUT,
                             "--only %s: that publication has no such package%s", *name,
                             text_did_you_mean(arena, *name, known));
    FOR_EACH (promotion, *done)
        if (!work_out(*promotion, error))
            return false;
    if (!pass_gate(arena, *done, error))
        return false;
    FOR_EACH (promotion, *done)
        if (!switch_with_lock_copy(*promotion, error))
            return false;
    return true;
}

bool promote(struct runtime *runtime, const char *from, const char *to,
             const struct operation_options *options, promotions *done, struct error *error)
{
    promotions all = {0};
    bool promoted = place_check_not_a_variant(runtime->arena, to, error) &&
                    promote_find_pairs(runtime, from, to, options, &all, error);
    FOR_EACH (promotion, all)
        promoted = promoted && open_from(runtime, *promotion, error);
    if (promoted) {
        all = bases_first(runtime->arena, all);
        promoted = promote_all(runtime, all, options->only, done, error);
    }
    // Going backwards lets the first lock remove the folders that it created for all.
    for (size_t i = all.count; i-- > 0;) {
        operation_close(&all.items[i]->to, promoted && all.items[i]->chosen.count);
        repository_unlock(&all.items[i]->base_lock, false);
        repository_close(&all.items[i]->from);
    }
    return promoted;
}
