// The audit's checks, a source file each. Those that can fail do so for a fault in the recipe or
// the host; what they find goes in the report.
#pragma once

#include "audit/report.h"

void check_exclusions(struct subject *subject, struct report *report);
void check_libraries(struct subject *subject, struct report *report);
void check_folders(struct subject *subject, struct report *report);
bool check_dlopens(struct subject *subject, struct report *report, struct error *error);
bool check_symbols(struct subject *subject, struct report *report, struct error *error);
bool check_proofs(struct subject *subject, struct report *report, struct error *error);
bool check_smoke_tests(struct subject *subject, struct report *report, struct error *error);

// Patterns for the sonames that a `without` of this name rules out.
strings excluded_libraries(struct arena *arena, const struct plan *plan, const char *name);
// Reports each library that the file loads, and of which `others` has another generation.
void check_generations(struct subject *subject, struct report *report, const struct own_file *file,
                       const struct closure *others);
