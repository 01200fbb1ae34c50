// Reads a variant's `package` word, which sets a package's RPM name, prefix and numbering.
#include "recipes/read.h"
#include "util/path.h"

#include <ctype.h>

static bool read_prefix(struct declaration *declaration, const char **prefix)
{
    *prefix = field_text(declaration, "prefix");
    if (!*prefix)
        return true;
    // configure, libtool and make all use the prefix without quoting it.
    if (**prefix != '/' || !text_is_word(*prefix, "/._+-"))
        return REFUSE(declaration,
                      "prefix must be an absolute path of letters, digits and . _ + -, not '%s'",
                      *prefix);
    *prefix = path_absolute(declaration->arena, *prefix);
    static const char *const taken[] = {"/usr", "/bin",  "/sbin", "/lib", "/lib64", "/etc",
                                        "/dev", "/proc", "/sys",  "/tmp", "/build"};
    bool usable = !text_equal(*prefix, "/");
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        usable = usable && !path_below(*prefix, taken[i]);
    return usable || text_equal(*prefix, SYSTEM_PREFIX) || text_starts(*prefix, "/usr/local/") ||
           REFUSE(declaration,
                  "the prefix %s belongs to the system; choose /usr itself, or a folder of its "
                  "own, such as /opt/NAME",
                  *prefix);
}

static bool read_libdir(struct declaration *declaration, struct package_setting *setting)
{
    const char *given = field_text(declaration, "libdir");
    const char *below = given && setting->prefix ? path_below(given, setting->prefix) : NULL;
    setting->libdir = below ? below : given;
    return !given || (text_starts(setting->libdir, "lib") && text_is_word(setting->libdir, "_-")) ||
           REFUSE(declaration, "libdir is one folder in the prefix, such as \"lib64\", not '%s'",
                  given);
}

bool read_package_setting(struct declaration *declaration, struct request *request)
{
    struct package_setting setting = {
        .package = declaration->subject,
        .name = field_text(declaration, "name"),
        .release_min = field_number(declaration, "release_min", 0),
        .epoch = field_number(declaration, "epoch", 0),
        .uid = field_number(declaration, "uid", 0),
        .restart = field_true(declaration, "restart"),
        .provides = field_texts(declaration, "provides"),
        .obsoletes = field_texts(declaration, "obsoletes"),
        .origin = declaration->origin,
    };
    if (!declared_id(declaration, &setting.package) || !read_prefix(declaration, &setting.prefix) ||
        !read_libdir(declaration, &setting) || !declared_rpm_names(declaration, setting.provides) ||
        !declared_rpm_names(declaration, setting.obsoletes))
        return false;
    if (setting.name &&
        (!isalnum((unsigned char)*setting.name) || !text_is_word(setting.name, "._+-")))
        return REFUSE(declaration,
                      "an RPM's name has only letters, digits and . _ + -, unlike '%s'",
                      setting.name);
    FOR_EACH (earlier, request->packages) {
        if (text_equal(earlier->package, setting.package)) {
            *earlier = setting;
            return true;
        }
    }
    PUSH(declaration->arena, request->packages, setting);
    return true;
}
