#include "model/system_paths.h"

#include "util/path.h"

#include <fnmatch.h>

bool path_is_in_system_place(const char *path)
{
    static const char *const places[] = {"/etc",
                                         "/var",
                                         "/run",
                                         "/usr/lib/systemd",
                                         "/usr/lib/tmpfiles.d",
                                         "/usr/lib/sysusers.d",
                                         "/usr/lib/udev"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (path_below(path, places[i]))
            return true;
    return false;
}

bool path_is_system_folder(const char *path)
{
    static const char *const patterns[] = {"/*",
                                           "/usr/*",
                                           "/run/lock",
                                           "/etc/cron.*",
                                           "/etc/default",
                                           "/etc/opt",
                                           "/etc/security",
                                           "/etc/sysconfig",
                                           "/etc/systemd",
                                           "/etc/systemd/system",
                                           "/etc/udev",
                                           "/etc/udev/rules.d",
                                           "/etc/security/limits.d",
                                           "/etc/bash_completion.d",
                                           "/etc/init.d",
                                           "/etc/ld.so.conf.d",
                                           "/etc/logrotate.d",
                                           "/etc/modprobe.d",
                                           "/etc/modules-load.d",
                                           "/etc/pam.d",
                                           "/etc/profile.d",
                                           "/etc/rc.d",
                                           "/etc/rc.d/*",
                                           "/etc/rsyslog.d",
                                           "/etc/sudoers.d",
                                           "/etc/sysctl.d",
                                           "/etc/tmpfiles.d",
                                           "/var/cache",
                                           "/var/lib",
                                           "/var/lock",
                                           "/var/lock/subsys",
                                           "/var/log",
                                           "/var/opt",
                                           "/var/run",
                                           "/var/spool",
                                           "/var/tmp",
                                           "/usr/lib/systemd",
                                           "/usr/lib/systemd/system",
                                           "/usr/lib/sysusers.d",
                                           "/usr/lib/tmpfiles.d",
                                           "/usr/lib/udev",
                                           "/usr/lib/udev/rules.d",
                                           "/usr/*/pkgconfig",
                                           "/usr/share/doc",
                                           "/usr/share/licenses",
                                           "/usr/share/man",
                                           "/usr/share/man/*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path, FNM_PATHNAME) == 0)
            return true;
    return false;
}
