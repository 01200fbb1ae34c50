// The parts of a draft. Each function adds the words for some parts of the spec, and a note for
// whatever no word can say.
#pragma once

#include "fetch/archive_info.h"
#include "scaffold/draft.h"

// draft_tags.c
void draft_about(struct draft *draft);     // Summary, License, URL and %description
void draft_relations(struct draft *draft); // comes after draft_files and draft_scriptlets
// The subpackages that a package of the spec requires.
strings draft_sibling_needs(const struct draft *draft, const struct spec_package *package);

// draft_files.c
struct draft_files {
    strings patterns;         // of every package, relative to the prefix or absolute
    const char *install_docs; // shell text that installs the files of %doc and %license
};
struct draft_files draft_files(struct draft *draft);

// draft_scriptlets.c
void draft_scriptlets(struct draft *draft, strings file_patterns);

// draft_steps.c
#define SOURCES_FOLDER "rpm-sources" // in the release's source; holds the spec's further sources
void draft_steps(struct draft *draft, enum build_system build_system, const char *install_docs);
