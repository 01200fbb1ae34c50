// The rules that recipes state: a new release has no serious advisory open, and nodes may upgrade
// to it. Releases that are published already are not judged again, so they hold up no other fix.
#include "repository/gate/rules.h"
#include "repository/relation_queries.h"
#include "repository/upgrade_step.h"

static const char *advise_on_advisory(const struct gate *gate, const struct record_entry *entry,
                                      const char *advisory)
{
    const struct record_entry *published = record_current(gate->request->before, entry->name);
    bool same_version = published && text_equal(published->version, entry->version);
    return text_format(gate->arena,
                       "move %s to a release without %s (try `hpcbuild update %s`), add a patch "
                       "that `fixes` it, or write accept \"%s\" { because = \"...\" } in the "
                       "variant%s",
                       entry->details->package, advisory, entry->details->package, advisory,
                       same_version ? "; or leave it as published, and name the others with --only"
                                    : "");
}

// Only `promote` brings a release that has these. Going back to a release that the repository had
// is not refused, since that may be the only way to get the nodes running again.
static void check_later_advisories(struct gate *gate, const struct record_entry *entry)
{
    FOR_EACH (publication, gate->request->before->publications)
        if (entry->open_advisories.count &&
            strings_have(publication->added, entry_id(gate->arena, entry)))
            return;
    FOR_EACH (name, entry->open_advisories)
        refusal_add(
            &gate->refusal,
            "promote a publication that has the fix, or name the other packages with --only; "
            "or `accept` the advisory in the variant, and run `hpcbuild rpm` again",
            "Advisories: %s %s has %s open", entry->name, entry->version, *name);
}

void rule_no_open_advisory(struct gate *gate)
{
    FOR_EACH (entry, gate->request->after->packages) {
        if (!gate_is_new(gate, entry))
            continue;
        check_later_advisories(gate, entry);
        const char *way_out = NULL; // one for each package, however many advisories it has
        FOR_EACH (advisory, entry->details->advisories) {
            if (!advisory->bars_publishing)
                continue;
            if (!way_out)
                way_out = advise_on_advisory(gate, entry, advisory->name);
            refusal_add(&gate->refusal, way_out, "Advisories: %s %s has %s (%s) open%s%s",
                        entry->name, entry->version, advisory->name, advisory->severity,
                        advisory->about ? ": " : "", advisory->about ? advisory->about : "");
        }
    }
}

static void check_step(struct gate *gate, const struct record_entry *entry, const char *from,
                       const char *start, const char *afterwards)
{
    const char *fault = upgrade_step_fault(gate->arena, entry, from);
    if (!fault)
        return;
    const char *way_out = upgrade_step_way_out(gate->arena, entry, from);
    refusal_add(&gate->refusal, text_format(gate->arena, "%s%s", way_out, afterwards),
                "Upgrades: %s, %s", start, fault);
}

static bool replaces(const struct record_entry *entry, const struct listed_package *package)
{
    if (!upgrade_step_concerns(entry, package->name))
        return false;
    FOR_EACH (rpm, entry->details->rpms)
        if (text_equal(rpm->header.name, entry->name) && package_obsoletes(&rpm->header, package))
            return true;
    return text_equal(entry->name, package->name);
}

static void check_from_publication(struct gate *gate, const struct record_entry *entry)
{
    // Nodes keep a package that was dropped, so without a current release the last one counts.
    const struct record *before = gate->request->before;
    const struct record_entry *last = NULL;
    FOR_EACH (earlier, before->packages)
        if (text_equal(earlier->name, entry->name) && !(last && last->current))
            last = earlier;
    if (last)
        check_step(gate, entry, last->version, "after the last publication", "");
    FOR_EACH (rpm, gate->rpms)
        if (rpm->was_current && replaces(entry, &rpm->header))
            check_step(gate, entry, rpm->entry->version, "after the last publication", "");
}

static bool check_from_classes(struct gate *gate, const struct record_entry *entry,
                               struct error *error)
{
    struct arena *arena = gate->arena;
    FOR_EACH (class, gate->request->classes) {
        AUTO_ARENA struct arena *scratch = arena_new();
        inventory installed = {0};
        if (!inventory_read(scratch, class->inventory, &installed, error))
            return origin_error(error, class->origin, "%s", error->text);
        const char *start = text_format(arena, "on the node class %s", class->name);
        FOR_EACH (package, installed)
            if (replaces(entry, package))
                check_step(gate, entry, evr_version(arena, package->evr), start,
                           ". Take the class's inventory again after each step");
    }
    return true;
}

bool rule_upgrades(struct gate *gate, struct error *error)
{
    FOR_EACH (entry, gate->request->after->packages) {
        if (!gate_is_new(gate, entry) || !entry->details->upgrades.count)
            continue;
        check_from_publication(gate, entry);
        if (!check_from_classes(gate, entry, error))
            return false;
    }
    return true;
}
