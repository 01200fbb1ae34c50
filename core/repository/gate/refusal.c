#include "repository/gate/refusal.h"

enum { MOST_FAULTS_SHOWN = 20 };

void refusal_add(struct refusal *refusal, const char *way_out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    strings_add_once(refusal->arena, &refusal->faults,
                     text_vformat(refusal->arena, format, values));
    va_end(values);
    strings_add_once(refusal->arena, &refusal->ways_out, way_out);
}

void refusal_add_mismatch(struct refusal *refusal, const struct record_entry *entry,
                          const char *otherwise, const char *format, ...)
{
    struct arena *arena = refusal->arena;
    const struct gate_request *request = refusal->request;
    va_list values;
    va_start(values, format);
    strings_add_once(arena, &refusal->faults, text_vformat(arena, format, values));
    va_end(values);
    refusal->any_mismatch = true;
    bool in_run = strings_have(request->published, entry->name) ||
                  strings_have(request->left_out, entry->name);
    if (!in_run)
        strings_add_once(arena, &refusal->to_rebuild, entry->name);
    else if (request->left_out.count)
        refusal->without_only = true;
    else
        strings_add_once(arena, &refusal->ways_out, otherwise);
}

// Dropping a package alone would break those that require it.
static void add_dependents(struct refusal *refusal)
{
    strings *names = &refusal->to_rebuild;
    for (size_t i = 0; i < names->count; i++)
        FOR_EACH (entry, refusal->request->after->packages)
            FOR_EACH (need, entry->details->needs) {
                if (!entry->current || !text_equal(need->name, names->items[i]))
                    continue;
                if (strings_have(refusal->request->left_out, entry->name))
                    refusal->without_only = true;
                else if (!strings_have(refusal->request->published, entry->name))
                    strings_add_once(refusal->arena, names, entry->name);
            }
}

static const char *way_to_move_both(const struct refusal *refusal)
{
    const char *base = refusal->request->base, *stack = refusal->request->standing_stack;
    return text_format(refusal->arena,
                       "%s builds on %s, so move the two together: list both in the axis `variant` "
                       "of matrix.lua and run `hpcbuild matrix run`, or `promote` their whole "
                       "--out folder. Or first publish %s without %s, with --drop",
                       stack, base, stack, strings_join(refusal->arena, refusal->to_rebuild, ","));
}

// --only and --drop share one line, since a run that heeded only one would be refused again.
static const char *way_to_rebuild(struct refusal *refusal)
{
    add_dependents(refusal);
    if (!refusal->to_rebuild.count)
        return refusal->without_only ? "leave out --only" : NULL;
    if (refusal->request->standing_stack)
        return way_to_move_both(refusal);
    return text_format(refusal->arena,
                       "%spublish them in the same run (`hpcbuild matrix run` takes several "
                       "flavours), or take them out with --drop %s",
                       refusal->without_only ? "leave out --only; as for the packages that the "
                                               "variant does not build, "
                                             : "",
                       strings_join(refusal->arena, refusal->to_rebuild, ","));
}

bool refusal_conclude(struct refusal *refusal, struct error *error)
{
    if (!refusal->faults.count)
        return true;
    struct buffer text = {.arena = refusal->arena};
    buffer_add(&text, "%s stays as it was, since nodes would not work with this publication",
               refusal->request->shown);
    for (size_t i = 0; i < refusal->faults.count && i < MOST_FAULTS_SHOWN; i++)
        buffer_add(&text, "\n  %s", refusal->faults.items[i]);
    if (refusal->faults.count > MOST_FAULTS_SHOWN)
        buffer_add(&text, "\n  and %zu more", refusal->faults.count - MOST_FAULTS_SHOWN);
    const char *rebuild = way_to_rebuild(refusal);
    if (rebuild)
        buffer_add(&text, "\nWay out: %s", rebuild);
    const struct gate_request *request = refusal->request;
    if (request->base && !request->standing_stack && refusal->any_mismatch)
        buffer_add(&text,
                   "\nWay out: if this was built on another state of the base %s, publish or "
                   "promote that first, or both together",
                   request->base);
    FOR_EACH (way, refusal->ways_out)
        buffer_add(&text, "\nWay out: %s", *way);
    return error_set(error, ERROR_FAILED, "%s", buffer_text(&text));
}
