#include "repository/gate/gate.h"

#include "repository/gate/rules.h"
#include "util/path.h"

#include <sys/stat.h>

static strings programs_of(struct arena *arena, const struct record_entry *entry)
{
    strings names = {0};
    FOR_EACH (rpm, entry->details->rpms)
        FOR_EACH (file, rpm->header.files) {
            const char *folder = path_name(path_parent(arena, file->path));
            if (!S_ISDIR(file->mode) && !text_ends(file->path, ".debug") &&
                (text_equal(folder, "bin") || text_equal(folder, "sbin")))
                strings_add_once(arena, &names, path_name(file->path));
        }
    return names;
}

static void report_lost(struct arena *arena, const char *package, const char *what, strings had,
                        strings has, struct gate_report *report)
{
    strings lost = {0};
    FOR_EACH (name, had)
        if (!strings_have(has, *name))
            PUSH(arena, lost, *name);
    if (lost.count)
        PUSH(arena, report->losses,
             text_format(arena, "%s loses the %s%s %s", package, what, lost.count > 1 ? "s" : "",
                         strings_join(arena, lost, ", ")));
}

static void report_losses(const struct gate *gate, struct gate_report *report)
{
    struct arena *arena = gate->arena;
    FOR_EACH (entry, gate->request->after->packages) {
        if (!gate_is_new(gate, entry) || !entry->details->package ||
            strings_have(gate->request->base_packages, entry->name))
            continue;
        const struct record_entry *old = record_current(gate->request->before, entry->name);
        if (!old)
            continue;
        report_lost(arena, entry->name, "program", programs_of(arena, old),
                    programs_of(arena, entry), report);
        report_lost(arena, entry->name, "feature", old->details->features, entry->details->features,
                    report);
    }
}

bool gate_foresee(struct arena *arena, const struct gate_request *request, struct error *error)
{
    struct gate gate = {arena, request, .refusal = {.arena = arena, .request = request}};
    gate_load_rpms(&gate);
    rule_closed_requirements(&gate, true);
    rule_moves_on_epochs(&gate);
    rule_one_name(&gate);
    rule_no_open_advisory(&gate);
    bool finished = rule_upgrades(&gate, error);
    rpm_pool_close(&gate.rpm_pool);
    return finished && refusal_conclude(&gate.refusal, error);
}

bool gate_pass(struct arena *arena, const struct gate_request *request, struct gate_report *report,
               struct error *error)
{
    struct gate gate = {arena, request, .refusal = {.arena = arena, .request = request}};
    gate_load_rpms(&gate);
    rule_as_asked(&gate);
    rule_closed_requirements(&gate, false);
    rule_closed_base(&gate);
    rule_closed_files(&gate);
    rule_loads(&gate);
    rule_moves_on_epochs(&gate);
    rule_moves_on_folders(&gate);
    rule_one_name(&gate);
    rule_no_open_advisory(&gate);
    bool finished = rule_upgrades(&gate, error);
    // Simulating dnf on a repository that has a fault already would only repeat that fault.
    if (!gate.refusal.faults.count)
        rule_moves_on_nodes(&gate, report);
    finished = finished && (gate.refusal.faults.count || rule_moves_on_classes(&gate, error));
    report_losses(&gate, report);
    rpm_pool_close(&gate.rpm_pool);
    return finished && refusal_conclude(&gate.refusal, error);
}

void gate_report_show(const struct gate_report *report, strings notes,
                      const struct progress *progress)
{
    FOR_EACH (note, notes)
        progress_report(progress, PROGRESS_NOTE, NULL, "%s", *note);
    FOR_EACH (loss, report->losses)
        progress_report(progress, PROGRESS_NOTE, "warning", "%s", *loss);
    if (report->distro_sync)
        progress_report(progress, PROGRESS_NOTE, NULL,
                        "On a node that has a withdrawn or dropped package, run: %s",
                        report->distro_sync);
}
