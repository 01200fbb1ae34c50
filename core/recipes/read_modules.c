// Reads a variant's `modules`.
#include "recipes/read.h"
#include "util/path.h"

#include <string.h>

static bool check_root(struct declaration *declaration, const char *root)
{
    if (*root != '/' || !text_is_word(root, "/._+-"))
        return REFUSE(declaration,
                      "root is an absolute path of letters, digits and . _ + -, unlike '%s'", root);
    return !text_equal(path_absolute(declaration->arena, root), "/") ||
           REFUSE(declaration, "root is a folder for modules alone, such as /opt/modulefiles");
}

static bool check_pattern(struct declaration *declaration, const char *pattern)
{
    struct arena *arena = declaration->arena;
    static const struct module_name_parts sample = {"x", "x", "x", "x", "x"};
    const char *name = module_name_expand(arena, pattern, &sample);
    if (strpbrk(name, "{}"))
        return REFUSE(declaration,
                      "the placeholders of name are {name}, {version}, {slot}, {compiler} and "
                      "{variant}; '%s' has another",
                      pattern);
    if (!strstr(pattern, "{name}"))
        return REFUSE(declaration, "name needs {name}, as in \"{name}/{version}\"");
    // A module system hides a name that starts with a dot, and reads - and + as options.
    strings parts = text_split(arena, name, "/");
    bool plain = text_equal(strings_join(arena, parts, "/"), name);
    FOR_EACH (part, parts)
        plain = plain && text_is_word(*part, "._+-") && !strchr(".+-", **part);
    if (!plain)
        return REFUSE(declaration,
                      "between its slashes, name takes letters, digits and . _ + -, with a letter, "
                      "digit or placeholder first; '%s' does not fit",
                      pattern);
    return !text_ends(name, ".lua") ||
           REFUSE(declaration, "the modulefiles are in Tcl, so name cannot end in .lua");
}

bool read_modules(struct declaration *declaration, struct request *request)
{
    const char *root = field_text(declaration, "root"), *name = field_text(declaration, "name");
    if (text_equal(request->modules.origin.file, declaration->origin.file))
        return REFUSE(declaration, "line %d has `modules` already; put all its fields there",
                      request->modules.origin.line);
    if ((root && !check_root(declaration, root)) || (name && !check_pattern(declaration, name)))
        return false;
    request->modules = (struct module_scheme){
        .root = root ? path_absolute(declaration->arena, root) : USUAL_MODULE_ROOT,
        .name = name,
        .hierarchy = field_true(declaration, "hierarchy"),
        .origin = declaration->origin,
    };
    return true;
}
