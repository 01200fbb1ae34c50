// The flags that every build gets from its compiler, in the spelling of that compiler's family.
#pragma once

#include "model/request.h"

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN, LANGUAGES };

enum compiler_family language_family(const struct compiler *compiler, enum language language);
// What a build gets as CC, CXX or FC; NULL if the compiler has no program for the language.
const char *language_program(struct arena *arena, const struct compiler *compiler,
                             enum language language);
// Optimisation, debug information and the variant's `cpu`.
const char *language_flags(struct arena *arena, const struct request *request,
                           const struct compiler *compiler, enum language language);
// Whether the language's program takes the code generation flags of gcc's C compiler, such as
// -march and -fstack-protector-strong.
bool language_takes_gcc_flags(const struct compiler *compiler, enum language language);
