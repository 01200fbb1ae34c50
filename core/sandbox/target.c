#include "sandbox/system.h"

#include "util/file.h"
#include "util/path.h"

#include <string.h>
#include <sys/utsname.h>

static const char *release_field(struct arena *arena, strings lines, const char *name)
{
    FOR_EACH (line, lines)
        if (text_starts(*line, name))
            return strings_join(arena, text_split(arena, *line + strlen(name), "\"'"), "");
    return "";
}

bool system_target(struct arena *arena, const char *root, struct target *target,
                   struct error *error)
{
    struct utsname machine;
    const char *release = file_read(arena, path_join(arena, root, "etc/os-release"), NULL, error);
    if (!release || uname(&machine) != 0)
        return false;
    strings lines = text_split(arena, release, "\n");
    const char *id = release_field(arena, lines, "ID="),
               *version = release_field(arena, lines, "VERSION_ID=");
    strings likes = text_split(arena, release_field(arena, lines, "ID_LIKE="), " ");
    PUSH(arena, likes, id);
    const char *family = id, *name = id;
    if (strings_have(likes, "debian")) {
        family = "debian";
    } else if (strings_have(likes, "suse")) {
        family = name = "suse";
    } else if (strings_have(likes, "rhel") || strings_have(likes, "fedora")) {
        family = "el";
        bool enterprise = strings_have(likes, "rhel") ||
                          text_starts(release_field(arena, lines, "PLATFORM_ID="), "platform:el");
        name = enterprise ? "el" : id;
    }
    // It goes into RPM's Release, which has no '-'.
    const char *dist = text_format(arena, "%s%.*s", text_replace(arena, name, "-", "_"),
                                   (int)strcspn(version, "."), version);
    *target = (struct target){family, dist, text_copy(arena, machine.machine), NULL};
    return true;
}

const char *system_install_command(struct arena *arena, const struct target *target,
                                   strings packages)
{
    if (target->root)
        return text_format(arena,
                           "add packages { \"%s\" } to a sandbox of your own that extends this "
                           "one; if the root is a tarball, install them in its image",
                           strings_join(arena, packages, "\", \""));
    const char *tool = text_equal(target->family, "debian") ? "apt-get"
                       : text_equal(target->family, "suse") ? "zypper"
                                                            : "dnf";
    struct buffer command = {.arena = arena};
    buffer_add(&command, "sudo %s install", tool);
    FOR_EACH (package, packages)
        buffer_add(&command, " %s", text_shell_word(arena, *package));
    return buffer_text(&command);
}
