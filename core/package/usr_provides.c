#include "package/usr_provides.h"

#include "util/file.h"
#include "util/path.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

const char *soname_capability(struct arena *arena, const struct elf_file *elf, const char *soname,
                              const char *version)
{
    bool is_usual = text_starts(soname, "lib") || text_starts(soname, "ld.") ||
                    text_starts(soname, "ld-") || text_starts(soname, "ld6");
    if (!is_usual || !strstr(soname, ".so") || !text_is_word(soname, "._+-") ||
        (*version && !text_is_word(version, "._+-")))
        return NULL;
    if (elf->word_bits == 64)
        return text_format(arena, "%s(%s)(64bit)", soname, version);
    return *version ? text_format(arena, "%s(%s)", soname, version) : text_copy(arena, soname);
}

static void provide(struct package *package, const struct package_file *file, const char *name,
                    const char *version)
{
    struct relation relation = {.name = name};
    if (version && text_is_word(version, "._+~")) {
        relation.comparison = "=";
        relation.version = version;
    }
    if (name)
        package_relate(package, file->subpackage, PROVIDES, relation);
}

void usr_provide_library(struct package *package, const struct package_file *file,
                         const struct elf_file *elf, const char *soname)
{
    provide(package, file, soname_capability(package->arena, elf, soname, ""), NULL);
    // The first version that a library defines is its own name.
    for (size_t i = 1; i < elf->versions.count; i++)
        provide(package, file,
                soname_capability(package->arena, elf, soname, elf->versions.items[i]), NULL);
}

static void provide_pkgconfig(struct package *package, const struct package_file *file,
                              strings lines)
{
    struct arena *arena = package->arena;
    const char *version = NULL;
    FOR_EACH (line, lines)
        if (text_starts(*line, "Version:"))
            version = text_trim(arena, *line + strlen("Version:"));
    // Backwards, since a variable may use those that are defined before it.
    for (size_t i = lines.count; version && i-- > 0;) {
        const char *line = lines.items[i], *equals = strchr(line, '=');
        if (!equals || strlen(version) > 200)
            continue;
        const char *variable = text_trim(arena, text_slice(arena, line, (size_t)(equals - line)));
        version = text_replace(arena, version, text_format(arena, "${%s}", variable),
                               text_trim(arena, equals + 1));
    }
    const char *file_name = path_name(file->path);
    const char *name = text_slice(arena, file_name, strlen(file_name) - strlen(".pc"));
    if (text_is_word(name, "._+-"))
        provide(package, file, text_format(arena, "pkgconfig(%s)", name), version);
}

// The pattern's second group, or NULL.
static const char *second_group(struct arena *arena, const regex_t *pattern, const char *line)
{
    regmatch_t groups[3];
    if (regexec(pattern, line, COUNT_OF(groups), groups, 0) != 0)
        return NULL;
    return text_slice(arena, line + groups[2].rm_so, (size_t)(groups[2].rm_eo - groups[2].rm_so));
}

static void provide_perl_module(struct package *package, const struct package_file *file,
                                const char *module, const char *version)
{
    if (module && !text_equal(module, "main"))
        provide(package, file, text_format(package->arena, "perl(%s)", module), version);
}

static void provide_perl(struct package *package, const struct package_file *file, strings lines)
{
    __attribute__((cleanup(regfree))) regex_t package_line, version_line;
    // A version stands after "package NAME " or after "$VERSION = ".
    if (regcomp(&package_line, "^\\s*(package)\\s+([[:alnum:]_:]+)(\\s+v?[0-9._]+)?\\s*[;{]",
                REG_EXTENDED) != 0 ||
        regcomp(&version_line,
                "(^\\s*package\\s+\\S+\\s+|[$:]VERSION\\s*=\\s*['\"]?)v?([0-9][0-9._]*)",
                REG_EXTENDED) != 0)
        abort();
    const char *module = NULL, *version = NULL;
    bool in_manual = false;
    FOR_EACH (line, lines) {
        if (text_starts(*line, "__END__") || text_starts(*line, "__DATA__"))
            break;
        if (**line == '=')
            in_manual = !text_starts(*line, "=cut");
        if (in_manual || (*line)[strspn(*line, " \t")] == '#')
            continue;
        const char *declared = second_group(package->arena, &package_line, *line);
        if (declared) {
            provide_perl_module(package, file, module, version);
            module = declared;
            version = NULL;
        }
        if (!version)
            version = second_group(package->arena, &version_line, *line);
    }
    provide_perl_module(package, file, module, version);
}

bool usr_provide_text(struct package *package, const struct package_file *file, struct error *error)
{
    bool is_pkgconfig = path_matches("/usr/lib*/pkgconfig/*.pc", file->path) ||
                        path_matches("/usr/share/pkgconfig/*.pc", file->path);
    if (!is_pkgconfig && !text_ends(file->path, ".pm"))
        return true;
    enum { LONGEST_READ = 8 << 20 }; // a module that is any longer ends in data
    AUTO_ARENA struct arena *scratch = arena_new();
    const char *text = file_read_part(scratch, file->host_path, 0, LONGEST_READ, NULL, error);
    if (!text)
        return false;
    strings lines = text_split(scratch, text, "\r\n");
    if (is_pkgconfig && text_ends(file->path, ".pc"))
        provide_pkgconfig(package, file, lines);
    else
        provide_perl(package, file, lines);
    return true;
}
