#include "repository/upgrade_step.h"

#include <string.h>

bool upgrade_step_concerns(const struct record_entry *entry, const char *replaced_name)
{
    const char *package = entry->details->package;
    AUTO_ARENA struct arena *arena = arena_new();
    return text_equal(entry->name, replaced_name) ||
           (package && strcasestr(replaced_name, id_package(arena, package)));
}

const char *upgrade_step_fault(struct arena *arena, const struct record_entry *entry,
                               const char *from)
{
    upgrade_targets targets = entry->details->upgrades;
    if (upgrade_is_allowed(targets, from))
        return NULL;
    const char *because = targets.items[0].because;
    return text_format(arena, "%s cannot go from %s to %s, only from %s%s%s", entry->name, from,
                       entry->version, range_text(arena, targets.items[0].from),
                       because ? ": " : "", because ? because : "");
}

const char *upgrade_step_way_out(struct arena *arena, const struct record_entry *entry,
                                 const char *from)
{
    const char *package = entry->details->package;
    upgrade_targets route = upgrade_route(arena, entry->details->upgrades, from);
    if (!route.count)
        return text_format(arena,
                           "first publish a release of %s that lies between, and upgrade the nodes "
                           "to it; the recipe lists none that fits, so add one with `amend`",
                           package);
    strings versions = {0}, barred_by = {0};
    FOR_EACH (step, route) {
        PUSH(arena, versions, step->version);
        FOR_EACH (name, step->barred_by)
            strings_add_once(arena, &barred_by, *name);
    }
    struct buffer text = {.arena = arena};
    buffer_add(&text,
               "go through %s %s: publish %s with --pin '%s %s', and upgrade the nodes before the "
               "next step",
               package, strings_join(arena, versions, ", then "),
               route.count > 1 ? "the first" : "it", package, route.items[0].version);
    if (barred_by.count)
        buffer_add(&text, ". Meanwhile the variant must `accept` %s",
                   strings_join(arena, barred_by, ", "));
    return buffer_text(&text);
}
