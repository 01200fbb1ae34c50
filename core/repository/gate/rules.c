#include "repository/gate/rules.h"

static bool was_current(const struct gate *gate, const struct record_entry *entry)
{
    const struct gate_request *request = gate->request;
    size_t position = (size_t)(entry - request->after->packages.items);
    return position < request->before->packages.count &&
           request->before->packages.items[position].current;
}

// An earlier release that `promote` makes current again is new to the nodes too.
bool gate_is_new(const struct gate *gate, const struct record_entry *entry)
{
    return entry->current && !was_current(gate, entry);
}

bool gate_is_ahead(const struct gate *gate, const struct record_entry *entry)
{
    const struct record_entry *current = record_current(gate->request->after, entry->name);
    return current && entry_compare(entry, current) > 0;
}

static void add_rpms(struct gate *gate, const struct record_entry *entry)
{
    FOR_EACH (details, entry->details->rpms) {
        if (!entry->current && text_ends(details->header.name, "-debuginfo"))
            continue;
        struct gate_rpm rpm = {.entry = entry,
                               .header = details->header,
                               .current = entry->current,
                               .was_current = was_current(gate, entry),
                               .in_index =
                                   entry->current || (!entry->withdrawn && entry->files.count)};
        rpm.header.requires = (strings){0};
        FOR_EACH (requirement, details->header.requires)
            if (!strings_have(details->outside, *requirement))
                PUSH(gate->arena, rpm.header.requires, *requirement);
        PUSH(gate->arena, gate->rpms, rpm);
    }
}

void gate_load_rpms(struct gate *gate)
{
    const struct gate_request *request = gate->request;
    entry_list for_gate = record_entries_for_gate(gate->arena, request->after);
    FOR_EACH (entry, request->after->packages) {
        bool wanted = was_current(gate, entry);
        FOR_EACH (other, for_gate)
            wanted |= *other == entry;
        if (wanted)
            add_rpms(gate, entry);
    }
    inventory headers = {0};
    FOR_EACH (rpm, gate->rpms)
        PUSH(gate->arena, headers, rpm->header);
    rpm_pool_open(&gate->rpm_pool, gate->arena, request->fetcher, request->arch);
    gate->repo = rpm_pool_inventory(&gate->rpm_pool, headers);
    FOR_EACH (rpm, gate->rpms)
        rpm->id = gate->repo->start + (Id)(rpm - gate->rpms.items);
}

package_refs gate_current_headers(const struct gate *gate)
{
    package_refs headers = {0};
    FOR_EACH (rpm, gate->rpms)
        if (rpm->current)
            PUSH(gate->arena, headers, &rpm->header);
    return headers;
}

const struct gate_rpm *gate_rpm_of(const struct gate *gate, const struct listed_package *header)
{
    FOR_EACH (rpm, gate->rpms)
        if (&rpm->header == header)
            return rpm;
    return NULL;
}

const char *gate_advise_obsoletes(const struct gate *gate, const struct record_entry *entry,
                                  const struct record_entry *old)
{
    const char *id = entry->details->package ? entry->details->package : entry->name;
    const char *epoch = old->epoch ? text_format(gate->arena, "%d:", old->epoch) : "";
    return text_format(gate->arena,
                       "if %s takes the place of %s, say so in the variant: package \"%s\" { "
                       "obsoletes = \"%s{part} <= %s%s\" }",
                       entry->name, old->name, id, old->name, epoch, old->version);
}
