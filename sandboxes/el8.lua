summary "Enterprise Linux 8, from AlmaLinux"
extends "host"

dist "el8"
dnf { releasever = "8" }
packages { "almalinux-release", "glibc-minimal-langpack", "gawk", "tar", "which" }

local site = "https://repo.almalinux.org/almalinux/"
for _, part in ipairs { "BaseOS", "AppStream", "PowerTools" } do
  repository(part:lower()) { url = site .. "8/" .. part .. "/$basearch/os/", key = site .. "RPM-GPG-KEY-AlmaLinux-8" }
end
