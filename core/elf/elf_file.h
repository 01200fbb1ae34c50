// What the dynamic loader reads in an ELF file.
#pragma once

#include "util/map.h"
#include "util/text.h"

struct elf_symbol {
    const char *name;
    const char *version; // NULL for a symbol without a version
    const char *library; // the soname that should define this undefined, versioned symbol
    bool weak;           // the loader accepts it if nothing defines it
    const struct elf_symbol *other_version; // the next definition of the same name
};
typedef VECTOR(struct elf_symbol) elf_symbols;

// The loader refuses the file unless `library` has `version`.
struct version_need {
    const char *library, *version;
};

struct elf_file {
    const char *soname; // NULL if the file has none
    strings needed;
    strings runpath, rpath; // as written, empty entries included; a RUNPATH cancels the RPATH
    int machine, word_bits;
    bool program;       // the file names an interpreter, and has no soname
    bool only_gnu_hash; // it has a DT_GNU_HASH table, and no DT_HASH
    bool bind_now;      // linked with -z now
    elf_symbols undefined, defined;
    VECTOR(struct version_need) version_needs;
    strings versions;       // the symbol versions that it defines; the first is its own name
    struct map definitions; // `defined` by name
};

// Returns NULL for anything but a dynamic ELF program or library.
const struct elf_file *elf_file_read(struct arena *arena, const char *path);
// Whether the file is a program or library for `arch` with debug information, and without appended
// data. Stripping would cut such data off.
bool elf_file_can_be_stripped(const char *path, const char *arch);
// Whether an ELF machine number belongs to `arch`. Always true for an unknown architecture.
bool elf_machine_is(int machine, const char *arch);
// Whether the file is an ELF file for `arch`. Only its header is read.
bool elf_header_is_for(const char *path, const char *arch);
// Whether the file is an ELF file that was cut short.
bool elf_file_is_damaged(const char *path);

// The symbols that a static library defines, from its index.
strings elf_archive_symbols(struct arena *arena, const char *path);
// The functions whose code is in the file, exported or not. Weak ones are left out, since C++
// copies them into every file that uses them.
strings elf_file_functions(struct arena *arena, const char *path);

// Whether the loader would take this symbol from the file. A NULL `version` matches every version.
bool elf_file_defines(const struct elf_file *file, const char *name, const char *version);
const char *elf_symbol_text(struct arena *arena, const struct elf_symbol *symbol); // NAME[@VERSION]
