#include "model/language_module.h"

#include "util/path.h"

#include <ctype.h>
#include <string.h>

static const char *joined_start(struct arena *arena, strings parts, size_t count)
{
    parts.count = count;
    return strings_join(arena, parts, "/");
}

// The folder is pythonX.Y. In Debian's python3/dist-packages only a compiled module has a version,
// as in x.cpython-311-x86_64-linux-gnu.so.
static const char *python_version(struct arena *arena, const char *folder, const char *file)
{
    const char *version = folder + strlen("python");
    if (strchr(version, '.') && text_is_word(version, "."))
        return version;
    const char *tag = strstr(file, ".cpython-3");
    if (!tag || !text_ends(file, ".so"))
        return NULL;
    const char *minor = tag + strlen(".cpython-3");
    return text_format(arena, "3.%.*s", (int)strspn(minor, "0123456789"), minor);
}

// Perl's layouts add such folders as vendor_perl, 5.32 and x86_64-linux-thread-multi.
static bool extends_perl_folder(const char *name)
{
    return text_ends(name, "_perl") || isdigit((unsigned char)*name) || strstr(name, "-linux");
}

struct language_module language_module_of(struct arena *arena, const char *path)
{
    struct language_module none = {0};
    if (!strstr(path, "/python") && !strstr(path, "/perl"))
        return none;
    strings parts = text_split(arena, path, "/");
    const char **part = parts.items, *file = path_name(path);
    // Debian's interpreters add local/ to a prefix, and a folder such as x86_64-linux-gnu to lib/.
    size_t at = text_equal(part[0], "local") ? 1 : 0;
    if (!text_starts(part[at], "lib") && !text_equal(part[at], "share"))
        return none;
    at += at + 1 < parts.count && strstr(part[at + 1], "-linux") ? 2 : 1;
    if (at + 1 >= parts.count)
        return none;
    if (path_matches("python[0-9]*", part[at]) && at + 2 < parts.count &&
        text_ends(part[at + 1], "-packages"))
        return (struct language_module){LANGUAGE_PYTHON, joined_start(arena, parts, at + 2),
                                        python_version(arena, part[at], file)};
    bool is_perl_file =
        text_ends(file, ".pm") || (text_ends(file, ".so") && strstr(path, "/auto/"));
    if (!is_perl_file || (!text_equal(part[at], "perl5") && !text_equal(part[at], "perl")))
        return none;
    while (at + 2 < parts.count && extends_perl_folder(part[at + 1]))
        at++;
    return (struct language_module){LANGUAGE_PERL, joined_start(arena, parts, at + 1), NULL};
}

strings language_module_interpreters(struct arena *arena, const struct language_module *module)
{
    strings programs = {0};
    const char *version = module->version ? module->version : "3";
    if (module->language == LANGUAGE_PERL)
        PUSH(arena, programs, "bin/perl");
    // EL8 always has the second, and has the first only with the package python36.
    if (module->language == LANGUAGE_PYTHON)
        STRINGS_ADD(arena, &programs, text_format(arena, "bin/python%s", version),
                    text_format(arena, "libexec/platform-python%s", version));
    return programs;
}

const char *language_module_search_path(struct arena *arena, const struct language_module *module,
                                        const char *prefix)
{
    const char *variable = module->language == LANGUAGE_PYTHON ? "PYTHONPATH" : "PERL5LIB";
    return text_format(arena, "%s=%s/%s", variable, prefix, module->folder);
}
