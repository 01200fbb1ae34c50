summary "Enterprise Linux 9, from AlmaLinux"
extends "host"

dist "el9"
dnf { releasever = "9" }
packages { "almalinux-release", "glibc-minimal-langpack", "gawk", "tar", "which" }

local site = "https://repo.almalinux.org/almalinux/"
for _, part in ipairs { "BaseOS", "AppStream", "CRB" } do
  repository(part:lower()) { url = site .. "9/" .. part .. "/$basearch/os/", key = site .. "RPM-GPG-KEY-AlmaLinux-9" }
end
