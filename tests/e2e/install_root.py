"""An empty root that real dnf installs into, as root or as an ordinary user.

The root has no operating system. A package without files, `base`, stands in for one: it provides
what this host's libraries do, and programs run on this host's /usr with the root's /opt.
"""
import fnmatch
import os
import subprocess
from pathlib import Path

from support import Result

C_LIBRARY = ("libc.so.*", "libm.so.*", "ld-linux*", "ld64.so.*")
DRIVERS = ("libcuda.so*", "libnvidia-*")
SEARCH_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

SPEC = """\
Name: {name}
Version: {version}
Release: 1
Summary: A stand-in without files
License: MIT
AutoReqProv: no
{tags}
%description
%files
"""


def matches(name, patterns):
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)


class InstallRoot:
    """`libraries` are patterns for the host's sonames that `base` provides, never a driver's;
    `files` are more libraries, and `provides` is anything else.
    Commands return a Result, and assert its exit code."""

    def __init__(self, folder, libraries=C_LIBRARY, provides=(), files=()):
        self.folder = Path(folder)
        self.root, self.stand_ins = self.folder / "root", self.folder / "stand-ins"
        for path in (self.root / "opt", self.stand_ins, self.folder / "no-repositories"):
            path.mkdir(parents=True)
        (self.folder / "dnf.conf").write_text("[main]\n")
        # Debian's rpm would keep its database in the home folder.
        (self.folder / ".rpmmacros").write_text("%_dbpath /var/lib/rpm\n")
        names = self.sonames([*self.host_libraries(libraries), *files])
        names += ["rtld(GNU_HASH)", "/bin/sh", *provides]
        self.install_stand_in("base", "1", ["Provides: " + name for name in names])

    def run(self, *command, code=0, stdin=""):
        done = subprocess.run(
            [str(word) for word in command], input=stdin, cwd=str(self.folder),
            env={"PATH": SEARCH_PATH, "HOME": str(self.folder), "LC_ALL": "C.UTF-8"},
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
        result = Result(done.args, done.returncode, done.stdout, done.stderr)
        if code is not None and result.code != code:
            raise AssertionError("expected exit %d from %s" % (code, result))
        return result

    def run_as_root(self, *command, **options):
        """rpm calls chroot, which a user may do in a namespace of their own."""
        return self.run(*(["unshare", "-r"] if os.geteuid() else []), *command, **options)

    def host_libraries(self, patterns):
        lines = [line.split() for line in self.run("ldconfig", "-p").out.splitlines()]
        return [words[-1] for words in lines if "=>" in words
                and matches(words[0], patterns) and not matches(words[0], DRIVERS)]

    def sonames(self, paths):
        elfdeps = self.run("rpm", "-E", "%{_rpmconfigdir}/elfdeps").out.strip()
        listed = "".join("%s\n" % path for path in paths)
        return sorted(set(self.run(elfdeps, "--provides", stdin=listed).out.split()))

    def stand_in(self, name, version, tags=()):
        """Builds an RPM without files, and returns its path. `tags` are more lines of its spec."""
        spec = self.stand_ins / (name + ".spec")
        spec.write_text(SPEC.format(name=name, version=version, tags="\n".join(tags)))
        path = self.stand_ins / ("%s-%s.rpm" % (name, version))
        macros = {"_topdir": self.stand_ins, "_tmppath": self.stand_ins, "_rpmdir": self.stand_ins,
                  "_dbpath": self.stand_ins / "database", "_rpmfilename": path.name}
        self.run("rpmbuild", "-bb", spec, *("--define=%s %s" % item for item in macros.items()))
        return path

    def install_stand_in(self, name, version, tags=(), code=0):
        return self.rpm("-U", "--oldpackage", self.stand_in(name, version, tags), code=code)

    def rpm(self, *arguments, code=0):
        return self.run_as_root("rpm", "--root", self.root, *arguments, code=code)

    def dnf(self, repository, *arguments, code=0):
        """Runs dnf with one repository, which is a folder."""
        return self.run_as_root(
            "dnf", "-y", "-c", self.folder / "dnf.conf", "--noplugins", "--releasever=1",
            "--installroot", self.root, "--setopt=reposdir=%s" % (self.folder / "no-repositories"),
            "--setopt=gpgcheck=0", "--setopt=metadata_expire=0",
            "--repofrompath=under-test," + Path(repository).resolve().as_uri(), *arguments,
            code=code)

    def installed(self, shown="%{VERSION}"):
        """The version of each installed package but `base`, by name."""
        lines = self.rpm("-qa", "--qf", "%{NAME} " + shown + "\\n").out.splitlines()
        return dict(line.split(" ", 1) for line in lines if not line.startswith("base "))

    def query(self, package, *options):
        """The lines that rpm prints about an RPM file, as for --requires or --list."""
        return self.rpm("-qp", *options, package).out.splitlines()

    def entering(self, *options):
        """The start of a command line that runs in the root: with its /opt, an empty /tmp and a
        network of its own. `options` are more of bwrap's."""
        return ["bwrap", "--ro-bind", "/", "/", "--ro-bind", str(self.root / "opt"), "/opt",
                "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--chdir", "/tmp",
                "--setenv", "HOME", "/tmp", "--unshare-all", "--die-with-parent",
                *(str(option) for option in options), "--"]

    def execute(self, *command, code=0):
        return self.run(*self.entering(), *command, code=code)
