// Writes the request and the recipes as clauses, and lists them as constraints.
#pragma once

#include "resolve/problem.h"

void encode_problem(struct problem *problem);
