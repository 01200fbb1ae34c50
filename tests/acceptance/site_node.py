"""A node that has several repositories installed, and on which a user logs in and has Lmod."""
import shutil
from pathlib import Path

from install_root import DRIVERS, InstallRoot
from installed_stack import BECOME_TESTER, NODE_FILES, PROGRAMS, STACK_LIBRARIES, system_copies, system_provides

TIMEOUT = 1800
LMOD_LOGIN_SCRIPTS = ("/etc/profile.d/lmod.sh", "/etc/profile.d/modules.sh")


class SiteNode:
    """`shared` are folders that the node mounts at the same path, as it would a compiler's prefix.
    The node's operating system has the RPMs in `provides`, and lacks those in `without`."""

    def __init__(self, folder, shared=(), provides=(), without=()):
        self.folder, self.shared = Path(folder), list(shared)
        of_system = [name for name in system_provides(Path("/")) if name not in without]
        self.root = InstallRoot(self.folder, libraries=["*"], provides=of_system + list(provides),
                                withheld=DRIVERS + STACK_LIBRARIES)
        self.work = self.folder / "work"
        shutil.copytree(str(PROGRAMS), str(self.work))
        for name, text in NODE_FILES.items():
            (self.folder / name).write_text(text)
        for prefix in self.shared:
            if prefix.parts[1] == "opt":
                (self.root.root / prefix.relative_to("/")).mkdir(parents=True)

    def log_in(self, script):
        """Runs a script in a login shell of an ordinary user. PATH has nothing of the stack."""
        profile = self.root.root / "etc/profile.d"
        profile.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, map(Path, LMOD_LOGIN_SCRIPTS)):
            shutil.copy(str(path), str(profile))
        shown = [(self.folder / name, "/etc/" + name) for name in NODE_FILES]
        shown += [(profile, "/etc/profile.d"), (self.root.root / "usr/share/modulefiles", "/mnt")]
        shown += [(prefix, prefix) for prefix in self.shared]
        shown += [("/dev/null", path) for path in system_copies(self.root)]
        bwrap_command = self.root.entering(
            "--unshare-user", "--uid", "0", "--gid", "0", "--hostname", "node", "--cap-add", "ALL",
            "--bind", self.work, "/tmp", "--tmpfs", "/run",
            *(word for source, target in shown for word in ("--ro-bind", source, target)))
        # The host has no /usr/share/modulefiles to mount the root's on, so the session finds those in /mnt.
        (self.work / "session").write_text("set -e\nPATH=$PATH:/usr/sbin\nmodule use --append /mnt\n" + script)
        # Slurm's getaddrinfo finds nothing while 127.0.0.1 is the only address.
        setup = "ip address add 127.0.0.2/8 dev lo"
        return self.root.run("timeout", TIMEOUT, *bwrap_command, "sh", "-ec", setup + BECOME_TESTER,
                             "node", "bash -l session")
