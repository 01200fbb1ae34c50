// A variant's `package`.
#include "recipes/read.h"
#include "util/path.h"

#include <ctype.h>

static bool read_prefix(struct declaration *it, const char **prefix)
{
    *prefix = field_text(it, "prefix");
    if (!*prefix)
        return true;
    // It goes unquoted through configure, libtool and make.
    if (**prefix != '/' || !text_is_word(*prefix, "/._+-"))
        return REFUSE(it,
                      "prefix must be an absolute path of letters, digits and . _ + -, not '%s'",
                      *prefix);
    *prefix = path_absolute(it->arena, *prefix);
    static const char *const taken[] = {"/usr", "/bin",  "/sbin", "/lib", "/lib64", "/etc",
                                        "/dev", "/proc", "/sys",  "/tmp", "/build"};
    bool usable = !text_equal(*prefix, "/");
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        usable = usable && !path_below(*prefix, taken[i]);
    return usable || text_equal(*prefix, SYSTEM_PREFIX) || text_starts(*prefix, "/usr/local/") ||
           REFUSE(it,
                  "the prefix %s belongs to the system; choose /usr itself, or a folder of its "
                  "own, such as /opt/NAME",
                  *prefix);
}

static bool read_libdir(struct declaration *it, struct package_setting *setting)
{
    const char *given = field_text(it, "libdir");
    const char *below = given && setting->prefix ? path_below(given, setting->prefix) : NULL;
    setting->libdir = below ? below : given;
    return !given || (text_starts(setting->libdir, "lib") && text_is_word(setting->libdir, "_-")) ||
           REFUSE(it, "libdir is one folder in the prefix, such as \"lib64\", not '%s'", given);
}

bool read_package_setting(struct declaration *it, struct request *request)
{
    struct package_setting setting = {
        .package = it->subject,
        .name = field_text(it, "name"),
        .release_min = field_number(it, "release_min", 0),
        .epoch = field_number(it, "epoch", 0),
        .uid = field_number(it, "uid", 0),
        .restart = field_true(it, "restart"),
        .provides = field_texts(it, "provides"),
        .obsoletes = field_texts(it, "obsoletes"),
        .origin = it->origin,
    };
    if (!declared_name(it, setting.package) || !read_prefix(it, &setting.prefix) ||
        !read_libdir(it, &setting) || !declared_rpm_names(it, setting.provides) ||
        !declared_rpm_names(it, setting.obsoletes))
        return false;
    if (setting.name &&
        (!isalnum((unsigned char)*setting.name) || !text_is_word(setting.name, "._+-")))
        return REFUSE(it, "an RPM's name has only letters, digits and . _ + -, unlike '%s'",
                      setting.name);
    FOR_EACH (earlier, request->packages) {
        if (text_equal(earlier->package, setting.package)) {
            *earlier = setting;
            return true;
        }
    }
    PUSH(it->arena, request->packages, setting);
    return true;
}
