// The gate's rules, and the state that they share.
#pragma once

#include "repository/gate/refusal.h"
#include "rpm/dnf.h"
#include "rpm/file_conflicts.h"

// A binary RPM that is current, or that an older node may have.
struct gate_rpm {
    const struct record_entry *entry;
    struct listed_package header; // without the requirements that are met from outside
    Id id;                        // in the gate's pool
    bool current, was_current, in_index;
};

struct gate {
    struct arena *arena;
    const struct gate_request *request;
    struct refusal refusal;
    VECTOR(struct gate_rpm) rpms; // without debuginfo packages that are not current
    struct rpm_pool rpm_pool;
    Repo *repo; // has `rpms`, in their order
};

void rule_as_asked(struct gate *gate);
// `foreseen` is true before the builds, when only each package's name, version and features are
// known. Requirements on anything else, such as sonames, are then skipped.
void rule_closed_requirements(struct gate *gate, bool foreseen);
void rule_closed_base(struct gate *gate);
void rule_closed_files(struct gate *gate);
void rule_loads(struct gate *gate);
void rule_moves_on_epochs(struct gate *gate);
void rule_moves_on_folders(struct gate *gate);
void rule_moves_on_nodes(struct gate *gate, struct gate_report *report);
bool rule_moves_on_classes(struct gate *gate, struct error *error);
void rule_one_name(struct gate *gate);
void rule_no_open_advisory(struct gate *gate);
bool rule_upgrades(struct gate *gate, struct error *error);

// Fills in `rpms` and the pool. Call rpm_pool_close on `rpm_pool` afterwards.
void gate_load_rpms(struct gate *gate);
bool gate_is_new(const struct gate *gate, const struct record_entry *entry);
// Whether the release sorts above the current one of its name, so that an upgrade cannot leave it.
bool gate_is_ahead(const struct gate *gate, const struct record_entry *entry);
package_refs gate_current_headers(const struct gate *gate);
const struct gate_rpm *gate_rpm_of(const struct gate *gate, const struct listed_package *header);
// The way out for a package that has the files of another, as after a rename.
const char *gate_advise_obsoletes(const struct gate *gate, const struct record_entry *entry,
                                  const struct record_entry *old);
