// Builds and publishes a matrix's cells under one scheduler.
#pragma once

#include "cli/matrix/survey.h"

// These go on past a cell that fails, and record that in its row.
void running_fetch(struct matrix_survey *survey);
void running_build(struct session *session, struct matrix_survey *survey);
