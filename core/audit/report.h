// Collects findings, drops those that are waived, and tells the rest in few lines.
#pragma once

#include "audit/subject.h"
#include "model/finding.h"

struct finding {
    enum finding_kind kind;
    const struct own_file *file; // NULL if it concerns the package as a whole
    const char *name;            // what a waiver's `names` are matched with; may be NULL
    const char *cause;           // does not name `file`, so that files with one fault are grouped
    const char *next_step;
};

// Start one as `struct report report = {.subject = subject}`.
struct report {
    const struct subject *subject;
    VECTOR(struct finding_group *) groups;
    struct map by_text;
};

bool report_waives(const struct report *report, enum finding_kind kind, const struct own_file *file,
                   const char *name);
bool report_add(struct report *report, struct finding finding); // false if it is waived

// Fails with the findings, if there are any. What does not fit a screen goes to the build's log.
bool report_conclude(const struct report *report, struct error *error);

// "a, b, c and 197 more"
const char *report_list(struct arena *arena, strings list, size_t limit);
