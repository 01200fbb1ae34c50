// What the dynamic loader reads in an ELF file.
#pragma once

#include "util/text.h"

struct elf_file {
    const char *soname; // NULL if it has none
    strings needed;
};

// NULL for anything but a dynamic ELF program or library.
const struct elf_file *elf_file_read(struct arena *arena, const char *path);
