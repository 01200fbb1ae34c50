"""A small stand-in for a pinned build root, made of a few of this host's programs."""
import os
import re
import shutil
import tarfile

from building import BuildCase
from support import sha256

PROGRAMS = "sh true cat ls install grep sed xargs dpkg-query".split()
STATUS = ("Package: %s\nStatus: install ok installed\nArchitecture: all\nVersion: %s\n"
          "Maintainer: none\nDescription: none\n\n")
SEEN = 'install -d "$DESTDIR$PREFIX"; cat /etc/os-release /usr/share/alias >"$DESTDIR$PREFIX/seen"\n'


class RootCase(BuildCase):
    """The sandbox `old` has the stand-in root, and the variant `site` has `app`."""

    def setUp(self):
        super().setUp()
        if not shutil.which("dpkg-query"):
            self.skipTest("the stand-in root lists its packages with dpkg-query")
        self.tree = self.top / "tree"
        programs = [shutil.which(name) for name in PROGRAMS]
        copies = {path: path for path in re.findall(r"\s(/\S+) \(", self.command("ldd", *programs).out)}
        copies.update({folder + name: path for name, path in zip(PROGRAMS, programs)
                       for folder in ("/bin/", "/usr/bin/")})
        for inside, path in copies.items():
            (self.tree / inside[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, str(self.tree / inside[1:]))
        self.write(self.tree / "etc/os-release", 'ID=debian\nVERSION_ID="7"\n')
        self.write(self.tree / "usr/share/mark", "of the root\n")
        (self.tree / "usr/share/alias").symlink_to("/usr/share/mark")
        os.mkfifo(str(self.tree / "pipe"))
        self.pack(tools="1.0")
        self.package("app", words='system "tools"', script=SEEN)
        self.site("app")

    def pack(self, **packages):
        self.write(self.tree / "var/lib/dpkg/status", "".join(STATUS % each for each in packages.items()))
        with tarfile.open(str(self.project / "root.tar"), "w") as archive:
            archive.add(str(self.tree), ".")
        self.write("sandboxes/old.lua", """
            dist "debian7"
            etc "os-release"
            provides "sandbox" { debian = "bubblewrap" }
            tarball { path = "../root.tar", sha256 = "%s" }
        """ % sha256(self.project / "root.tar"))
