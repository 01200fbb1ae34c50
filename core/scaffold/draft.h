// A recipe that is being drafted from a spec file, and how the spec's text becomes Lua.
#pragma once

#include "recipes/catalog.h"
#include "scaffold/parsed_spec.h"

struct draft {
    struct arena *arena;
    const struct parsed_spec *spec;
    const char *name; // the recipe's
    struct catalog *catalog;
    const struct build_root *root;
    const char *source_top; // the unpacked release; NULL if it could not be had
    struct buffer words;    // the recipe's text so far
    strings systems;        // the system names that `words` has
    strings subpackages;    // the spec's subpackages that have files, and so get a `subpackage`
    strings scriptlets;     // the shell text of each `scriptlet`
    strings notes;          // what the recipe does not carry over; each may have several lines
};

void draft_note(struct draft *draft, const char *format, ...) PRINTF(2);
// Starts a new paragraph of `words`, unless the last one is empty.
void draft_paragraph(struct draft *draft);
void draft_add_system(struct draft *draft, const char *name);
// Adds `word { ITEMS } { FIELDS }`. For a package other than the main one, the fields include its
// `subpackage`. If the draft lacks that subpackage, the word becomes a note. Nothing is added
// without items.
void draft_add_word(struct draft *draft, const char *word, strings items, strings fields,
                    const struct spec_package *package);

const char *lua_quoted(struct arena *arena, const char *text);
// A long string if the text has several lines or quotes, and else the same as lua_quoted.
const char *lua_text(struct arena *arena, const char *text);
const char *lua_list(struct arena *arena, strings texts);       // a single text needs no braces
const char *lua_comment(struct arena *arena, const char *text); // ends with a newline

// Replaces the marks of rpmspec.h with {prefix} and {lib}. NULL if the text has other words in
// braces that hpcbuild would take for placeholders.
const char *with_placeholders(struct arena *arena, const char *text);
// Replaces the marks of rpmspec.h with the paths that the spec's own RPMs had.
const char *with_system_paths(struct arena *arena, const char *text);
// Whether the text has a match for an extended regular expression. ^ and $ match at each line.
bool text_has_match(const char *text, const char *expression);
// Whether a macro that nothing defined is left in the text.
bool has_unknown_macro(const char *text);
