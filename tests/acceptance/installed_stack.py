"""A variant's repository, installed by dnf into an empty root, and a node to run it on."""
import argparse
import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

from install_root import DRIVERS, InstallRoot, matches
from support import remove_tree

PROGRAMS = Path(__file__).resolve().parent / "programs"
TIMEOUT = 180
INTERPRETERS = ("/bin/bash", "/usr/bin/bash", "/usr/bin/env", "/usr/bin/perl", "/usr/bin/python3")
# The system may have its own copies of the stack. dnf is not offered them, and the node hides them.
STACK_LIBRARIES = ("libmpi*", "libopen-*", "libpmi*", "libprrte*", "libhwloc*", "libevent*", "libuc[cmpst].*",
                   "libslurm*")
STACK_PROGRAMS = ("mpi*", "ompi*", "orte*", "prte*", "pmix*", "ucx_*", "hwloc-*", "lstopo*", "slurm*", "srun",
                  "sinfo", "sbatch", "scontrol")
BECOME_TESTER = '\nexec unshare --map-user=1000 --map-group=1000 sh -ec "$1"'
NODE_FILES = {
    "passwd": "root:x:0:0::/root:/bin/sh\ntester:x:1000:1000::/tmp:/bin/sh\n",
    "group": "root:x:0:\ntester:x:1000:\n",
    "hosts": "127.0.0.1 localhost node\n",
}


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("repository", type=Path, help="OUT/VARIANT, or OUT/VARIANT/DIST-ARCH")
    parser.add_argument("--flavour", help="the packages with this suffix, as in cuda")
    parser.add_argument("--external", type=Path, action="append", default=[], metavar="PREFIX",
                        help="an installed copy that the node has too")
    parser.add_argument("--provide", action="append", default=[], metavar="'RPM = VERSION'",
                        help="a vendor's package that the node has")
    parser.add_argument("--system", type=Path, default=Path("/"), metavar="TREE",
                        help="the node's operating system, unpacked; by default this host's")
    parser.add_argument("--keep", action="store_true", help="leave the root and the logs")
    return parser


def find_repository(folder):
    found = [path.parent for pattern in ("repodata", "[!.]*/repodata")
             for path in folder.glob(pattern)]
    if len(found) != 1:
        sys.exit("error: %s holds %d repositories; name one, as in dist/ofed5/el9-x86_64"
                 % (folder, len(found)))
    return found[0]


def external_libraries(prefix):
    return [path for path in prefix.rglob("lib*.so*") if "stubs" not in path.parts
            and not matches(path.name, DRIVERS) and path.is_file()
            and path.read_bytes()[:4] == b"\x7fELF"]


def system_provides(system):
    """What packages may require of the operating system in the tree `system`, besides libraries."""
    pythons = [path.parent.name[len("python"):] for path in system.glob("usr/lib*/python3.*/os.py")]
    perls = [path.name[len("perl"):] for path in system.glob("usr/bin/perl5.*") if "-" not in path.name]
    return [*INTERPRETERS, "munge", "openssh-clients", *("python(abi) = " + version for version in pythons),
            *("perl(:MODULE_COMPAT_%s)" % version for version in perls)]


def system_copies(root):
    """The system's own libraries and programs of the stack, by their paths on the node."""
    system = root.system
    programs = [path for pattern in STACK_PROGRAMS for path in system.glob("usr/*bin/" + pattern)]
    files = {path.resolve() for path in programs + root.system_libraries(STACK_LIBRARIES)}
    return sorted("/" / path.relative_to(system) for path in files if path.is_file() and system in path.parents)


class InstalledStack:
    """`options` come from argument_parser(). Nothing is installed until install()."""

    def __init__(self, folder, options):
        self.folder, self.repository = Path(folder), find_repository(options.repository).resolve()
        self.variant = next(self.repository.glob("*.repo")).stem
        self.flavour = options.flavour
        self.externals = [prefix.resolve() for prefix in options.external]
        self.root = InstallRoot(
            self.folder, libraries=["*"], provides=system_provides(options.system) + options.provide,
            files=[path for prefix in self.externals for path in external_libraries(prefix)],
            withheld=DRIVERS + STACK_LIBRARIES, system=options.system)
        self.hidden = system_copies(self.root)
        self.rpms = sorted(self.repository.glob("*.rpm"))
        self.names = sorted(set(self.root.rpm("-qp", "--qf", "%{NAME}\\n", *self.rpms).out.split()))
        self.work = self.folder / "work"
        shutil.copytree(str(PROGRAMS), str(self.work))
        for name, text in NODE_FILES.items():
            (self.folder / name).write_text(text)
        for prefix in self.externals:
            if prefix.parts[1] == "opt":
                (self.root.root / prefix.relative_to("/")).mkdir(parents=True)

    def name_of(self, package):
        """The name of the package's main RPM, or None. The chosen flavour wins if the package has it."""
        plain = "%s-%s" % (package, self.variant)
        flavours = [name for name in self.names
                    if name.startswith(plain + "_") and "-" not in name[len(plain):]]
        wanted = [name for name in flavours if self.flavour in name[len(plain):].split("_")]
        if not wanted and plain in self.names:
            return plain
        return min(wanted or flavours, key=len, default=None)

    def rpm_names_of(self, package):
        """The names of the package's main RPM and of all its subpackages."""
        main = self.name_of(package)
        return [name for name in self.names if main and (name + "-").startswith(main + "-")]

    def install(self, *names):
        return self.root.dnf(self.repository, "install", "--best", *names)

    def prefix(self, package):
        """An installed package's prefix on the node, which is the folder above its lib/."""
        files = self.root.rpm("-ql", self.name_of(package)).out.splitlines()
        return min((path for path in files if path.endswith("/lib")), key=len)[:-len("/lib")]

    def run_in_slurm(self, command, *options, settings=""):
        # Slurm's getaddrinfo finds nothing while 127.0.0.1 is the only address.
        return self.run(settings + "./with-slurm.sh " + command, *options,
                        setup="ip address add 127.0.0.2/8 dev lo")

    def run(self, script, *options, setup="", code=0):
        """Runs a script on the node, as an ordinary user with a clean environment. `setup` runs first,
        as the node's root. The node has its own network. Its /tmp starts as a copy of programs/, and
        keeps its files between calls. `options` are more arguments for bwrap."""
        installed = self.root.installed()
        prefixes = [self.prefix(package) for package in ("openmpi", "slurm", "ucx", "hwloc")
                    if self.name_of(package) in installed]
        path = ["%s/%s" % (prefix, part) for prefix in prefixes for part in ("bin", "sbin")]
        shown = [(self.folder / name, "/etc/" + name) for name in NODE_FILES]
        shown += [(prefix, prefix) for prefix in self.externals]
        shown += [("/dev/null", path) for path in self.hidden]
        bwrap_command = self.root.entering(
            "--unshare-user", "--uid", "0", "--gid", "0", "--hostname", "node", "--cap-add", "ALL",
            "--bind", self.work, "/tmp", "--tmpfs", "/run",
            "--setenv", "PATH", ":".join(path + ["/usr/sbin:/usr/bin:/sbin:/bin"]),
            *(word for source, target in shown for word in ("--ro-bind", source, target)), *options)
        return self.root.run("timeout", TIMEOUT, *bwrap_command, "sh", "-ec", setup + BECOME_TESTER,
                             "node", script, code=code)


@contextlib.contextmanager
def stack_from(options):
    folder = Path(tempfile.mkdtemp(prefix="hpcbuild-acceptance-"))
    try:
        yield InstalledStack(folder, options)
    finally:
        if options.keep:
            print("kept", folder)
        else:
            remove_tree(folder)
