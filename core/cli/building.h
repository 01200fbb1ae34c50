// The stages from a resolved session to a filled store, which `build`, `rpm` and `shell` share.
#pragma once

#include "build/agenda.h"
#include "cli/examination.h"

#include <jansson.h>

struct building {
    struct examination examination;
    struct plan plan;
    bool *was_cached; // by node index
};

// For --print-missing.
void building_print_missing(struct session *session, const struct examination *examination);
// Fetches and plans what building->examination covers.
bool building_plan(struct session *session, struct building *building, struct error *error);
// Adds the builds that are left, if the host is fit for them.
bool building_list(struct building *building, struct agenda *agenda, struct error *error);
bool building_schedule(struct session *session, const struct agenda *agenda, struct error *error);
const char *building_status(const struct building *building, const struct node *node);
json_t *building_json(struct arena *arena, const struct building *building,
                      const struct node *node);
