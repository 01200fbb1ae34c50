// Loads the recipes that a request can reach, and no others.
#pragma once

#include "resolve/problem.h"

// Fills in the problem's packages, with their features and links.
bool reach_packages(struct problem *problem, enum reach reach, struct error *error);
