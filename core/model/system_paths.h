// The places outside its prefix where a build may install, and the folders that belong to the
// operating system.
#pragma once

#include <stdbool.h>

#define SYSTEM_PLACES_TEXT                                                                         \
    "/etc, /var, /run, or /usr/lib's systemd, tmpfiles.d, sysusers.d and udev"

// Whether an absolute path is in one of SYSTEM_PLACES_TEXT.
bool path_is_in_system_place(const char *path);
// Whether many packages put files in this folder, as in /etc/logrotate.d. No RPM of ours owns it.
bool path_is_system_folder(const char *path);
