"""Compares installed RPMs with the %files of a spec. None of hpcbuild's own reading of specs is used."""
import collections
import fnmatch
import re

EL_MACROS = {"rhel": "9", "_prefix": "/usr", "_exec_prefix": "/usr", "_libdir": "/usr/lib", "_sysconfdir": "/etc",
             "_mandir": "/usr/share/man", "_localstatedir": "/var", "_rundir": "/run", "systemd_requires": "%{nil}",
             "_unitdir": "/usr/lib/systemd/system", "_tmpfilesdir": "/usr/lib/tmpfiles.d"}
QUERY = "[%{FILENAMES} %{=NAME} %{FILEMODES:octal} %{FILEUSERNAME}:%{FILEGROUPNAME} -%{FILEFLAGS:fflags}\\n]"

Entry = collections.namedtuple("Entry", "pattern part folder mode owner flags")
File = collections.namedtuple("File", "part folder mode owner flags")


def entries_of(expanded, name):
    """The paths of each %files section. `part` is the subpackage, and `flags` are in rpm's letters."""
    entries = []
    for part, body in re.findall(r"^%files *(\S*)\n(.*?)(?=^%files|^%changelog|\Z)", expanded, re.M | re.S):
        for line in body.splitlines():
            attr = re.search(r"%attr\((\d+),(\w+),(\w+)\)", line)
            flags = "".join(letter for letter, sign in (("c", "%config"), ("n", "noreplace"), ("g", "%ghost"))
                            if sign in line)
            folder = "/usr/share/%s/%s/" % ("licenses" if "%license" in line else "doc", name)
            for word in line.split("#")[0].split():
                if not word.startswith("%"):
                    path = word if word.startswith("/") else folder + word.split("/")[-1]
                    entries.append(Entry(re.sub(r"\.gz$", "", path), part, "%dir" in line, attr and int(attr[1], 8),
                                         "%s:%s" % attr.group(2, 3) if attr else "root:root", flags))
    return entries


def files_of(listing, main, prefix):
    """Reads the output of QUERY. The prefix counts as /usr, and the -system RPM as the main one."""
    files = {}
    # A file of the prefix comes last, and so replaces the link to it in /usr.
    for line in sorted(listing.splitlines(), key=lambda line: line.startswith(prefix)):
        path, rpm, mode, owner, flags = line.split()
        files[path.replace(prefix, "/usr")] = File(re.sub("^system$", "", rpm[len(main) + 1:]), mode.startswith("4"),
                                                   int(mode, 8) & 0o7777, owner, re.sub("[^cng]", "", flags))
    return files


def covers(entry, path):
    wanted, parts = entry.pattern.strip("/").split("/"), path.strip("/").split("/")
    deep_enough = len(parts) == len(wanted) if entry.folder else len(parts) >= len(wanted)
    return deep_enough and all(map(fnmatch.fnmatchcase, parts, wanted))


def differences(entries, files):
    """A line for each way in which the files differ from the entries."""
    found, named = [], set()
    for entry in entries:
        paths = [path for path in files if covers(entry, path)]
        named.update(paths)
        if not paths:
            found.append("lacks " + entry.pattern)
        for path in paths:
            file = files[path]
            # Several subpackages may own a folder, and rpm gives a folder no configuration flags.
            fields = ("mode", "owner") if file.folder else ("part", "mode", "owner", "flags")
            found += ["%s of %s is %r, not %r" % (field, path, getattr(file, field), getattr(entry, field))
                      for field in fields if getattr(entry, field) not in (None, getattr(file, field))]
    return found + ["adds " + path for path in sorted(files) if path not in named and not files[path].folder]
