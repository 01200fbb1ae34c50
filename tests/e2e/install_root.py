"""An empty root that real dnf installs into, as root or as an ordinary user.

The root has no operating system. A package without files, `base`, stands in for one, and provides
the sonames of the system's libraries. Programs run on the system's /usr with the root's /opt.
The system is this host, unless a test names another tree.
"""
import fnmatch
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import Result

C_LIBRARY = ("libc.so.*", "libm.so.*", "ld-linux*", "ld64.so.*")
DRIVERS = ("libcuda.so*", "libnvidia-*")
FORTRAN = ("gfortran", "gcc-gfortran")  # packages with Fortran modules require one of these
SEARCH_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

SPEC = """\
Name: {name}
Version: {version}
Release: {release}
Summary: A stand-in
License: MIT
AutoReqProv: no
{tags}
%description
%files
"""


def matches(name, patterns):
    return any(fnmatch.fnmatch(name, pattern) for pattern in patterns)


class InstallRoot:
    """`base` provides the system's libraries that match `libraries` and not `withheld`. It also
    provides the sonames of `files`, and the names in `provides` and `fortran`.
    Each command returns a Result, and asserts its exit code."""

    def __init__(self, folder, libraries=C_LIBRARY, provides=(), files=(), withheld=DRIVERS, system="/",
                 fortran=FORTRAN):
        self.folder, self.system = Path(folder), Path(system).resolve()
        self.root, self.stand_ins = self.folder / "root", self.folder / "stand-ins"
        for path in (self.root / "opt", self.stand_ins, self.folder / "no-repositories"):
            path.mkdir(parents=True)
        (self.folder / "dnf.conf").write_text("[main]\n")
        # Debian's rpm would keep its database in the home folder.
        (self.folder / ".rpmmacros").write_text("%_dbpath /var/lib/rpm\n")
        offered = [path for path in self.system_libraries(libraries) if not matches(path.name, withheld)]
        names = self.sonames([*offered, *files])
        names += ["rtld(GNU_HASH)", "/bin/sh", *fortran, *provides]
        self.install_stand_in("base", "1", ["Provides: " + name for name in names])

    def run(self, *command, code=0, stdin=""):
        done = subprocess.run(
            [str(word) for word in command], input=stdin, cwd=str(self.folder),
            env={"PATH": SEARCH_PATH, "HOME": str(self.folder), "LC_ALL": "C.UTF-8",
                 "SYSTEMD_OFFLINE": "1"},
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
        result = Result(done.args, done.returncode, done.stdout, done.stderr)
        if code is not None and result.code != code:
            raise AssertionError("expected exit %d from %s" % (code, result))
        return result

    def run_as_root(self, *command, **options):
        """rpm calls chroot, so an ordinary user runs it as the root of a new user namespace."""
        return self.run(*(["unshare", "-r"] if os.geteuid() else []), *command, **options)

    def system_libraries(self, patterns):
        cache = self.run("ldconfig", "-p", "-C", self.system / "etc/ld.so.cache").out
        lines = [line.split() for line in cache.splitlines()]
        paths = [self.system / words[-1][1:] for words in lines if "=>" in words and matches(words[0], patterns)]
        # An absolute link in another tree leads to this host's file.
        return [path for path in paths if self.system in path.resolve().parents]

    def sonames(self, paths):
        elfdeps = self.run("rpm", "-E", "%{_rpmconfigdir}/elfdeps").out.strip()
        listed = "".join("%s\n" % path for path in paths)
        return sorted(set(self.run(elfdeps, "--provides", stdin=listed).out.split()))

    def add_programs(self, *names):
        """Copies this host's programs, with their libraries, into the root for scriptlets."""
        programs = [shutil.which(name, path=SEARCH_PATH) for name in names]
        copies = {path: path for path in re.findall(r"\s(/\S+) \(", self.run("ldd", *programs).out)}
        copies.update({folder + Path(path).name: path
                       for path in programs for folder in ("/usr/bin/", "/bin/")})
        for inside, path in copies.items():
            (self.root / inside[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, str(self.root / inside[1:]))
        for folder in ("etc", "dev"):
            (self.root / folder).mkdir(exist_ok=True)

    def stand_in(self, name, version, tags=(), body="", release="1"):
        """Builds an RPM, and returns its path. `tags` go in its spec's header, and `body` after %files."""
        spec = self.stand_ins / (name + ".spec")
        spec.write_text(SPEC.format(name=name, version=version, release=release,
                                    tags="\n".join(tags)) + body)
        path = self.stand_ins / ("%s-%s.rpm" % (name, version))
        macros = {"_topdir": self.stand_ins, "_tmppath": self.stand_ins, "_rpmdir": self.stand_ins,
                  "_dbpath": self.stand_ins / "database", "_rpmfilename": path.name,
                  "__spec_install_post": "%{nil}", "_build_id_links": "none"}
        self.run("rpmbuild", "-bb", spec, *("--define=%s %s" % item for item in macros.items()))
        return path

    def install_stand_in(self, name, version, tags=(), body="", code=0):
        return self.rpm("-U", "--oldpackage", "--replacepkgs",
                        self.stand_in(name, version, tags, body), code=code)

    def stand_in_repository(self, name, *rpms):
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        for rpm in rpms:
            shutil.copy(str(rpm), str(folder))
        self.run("createrepo_c", "--no-database", folder)
        return folder

    def inventory(self, command):
        """What the command from `hpcbuild inventory` prints on this node."""
        rpm = shutil.which("rpm")
        return self.run_as_root("sh", "-c", 'rpm() { %s --root "$0" "$@"; }; %s' % (rpm, command),
                                self.root).out

    def files(self):
        """The paths in the root, without rpm's and dnf's own files."""
        return sorted(str(path.relative_to(self.root)) for path in self.root.rglob("*")
                      if not re.match("var(/lib|/log|/cache|$)|run|etc/dnf",
                                      str(path.relative_to(self.root))))

    def rpm(self, *arguments, code=0):
        return self.run_as_root("rpm", "--root", self.root, *arguments, code=code)

    def dnf(self, repository, *arguments, code=0, within=()):
        """Runs dnf in the root. `repository` is a folder, or a list of folders."""
        folders = repository if isinstance(repository, list) else [repository]
        return self.run_as_root(
            *within, "dnf", "-y", "-c", self.folder / "dnf.conf", "--noplugins", "--releasever=1",
            "--installroot", self.root, "--setopt=reposdir=%s" % (self.folder / "no-repositories"),
            "--setopt=gpgcheck=0", "--refresh",
            *("--repofrompath=repo%d,%s" % (number, Path(folder).resolve().as_uri())
              for number, folder in enumerate(folders)), *arguments, code=code)

    def dnf_with_proc(self, repository, *arguments):
        """Runs dnf with /proc mounted in the root, which systemd's tools need in scriptlets."""
        (self.root / "proc").mkdir(exist_ok=True)
        return self.dnf(repository, *arguments, within=[
            "unshare", "--mount", "sh", "-ec", 'mount --rbind /proc "$0/proc"; exec "$@"', self.root])

    def installed(self, shown="%{VERSION}"):
        """Maps each installed package but `base` to its version, or to the query format `shown`."""
        lines = self.rpm("-qa", "--qf", "%{NAME} " + shown + "\\n").out.splitlines()
        return dict(line.split(" ", 1) for line in lines if not line.startswith("base "))

    def query(self, package, *options):
        """The lines that rpm prints about an RPM file, as for --requires or --list."""
        return self.rpm("-qp", *options, package).out.splitlines()

    def entering(self, *options):
        """The start of a command line that runs a program as a node would. The program sees the root's
        /opt, an empty /tmp and its own network. `options` are more arguments for bwrap."""
        return ["bwrap", "--ro-bind", str(self.system), "/", "--ro-bind", "/sys", "/sys",
                "--ro-bind", str(self.root / "opt"), "/opt",
                "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--chdir", "/tmp",
                "--setenv", "HOME", "/tmp", "--unshare-all", "--die-with-parent",
                *(str(option) for option in options), "--"]

    def execute(self, *command, code=0):
        return self.run(*self.entering(), *command, code=code)
