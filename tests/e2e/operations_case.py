"""What the tests of sign, promote, history, prune and diff share."""
import gzip
import json
import re
import shutil

from publishing_case import PublishingCase
from support import sha256

LISTED = re.compile(r'<checksum type="sha256"[^>]*>(\w+)<.*?href="(.*?)"', re.S)


def indexed_files(repository):
    """Maps the place of each file that the index names to the checksum that it gives."""
    files = LISTED.findall((repository / "repodata/repomd.xml").read_text())
    primary = next(place for _, place in files if "primary" in place)
    files += LISTED.findall(gzip.decompress((repository / primary).read_bytes()).decode())
    return {place: digest for digest, place in files}


def record_of(repository):
    return json.loads((repository / "hpcbuild.json").read_text())


class OperationsCase(PublishingCase):
    """`self.repository` is the staging repository, and `self.production` is where it is promoted to."""

    def setUp(self):
        super().setUp()
        self.production = self.top / "production"
        self.elsewhere = self.top / "elsewhere"
        self.elsewhere.mkdir()

    def operate(self, *arguments, **options):
        """Runs hpcbuild outside the project, with a home that cannot be created."""
        return self.hpcbuild(*arguments, cwd=self.elsewhere, env={"HPCBUILD_HOME": "/dev/null/home"}, **options)

    def promote(self, *arguments, **options):
        return self.operate("promote", self.repository, self.production, *arguments, **options)

    def go_back(self, number, *arguments, **options):
        return self.operate("promote", self.production, self.production, "--at", number, *arguments, **options)

    def ship(self, version, *arguments, words=""):
        """Publishes `app` alone, in this version."""
        self.files("app", "bin/app", version=version, words=words)
        self.site("app")
        return self.publish("app", *arguments)

    def assert_refused(self, *arguments, code=1):
        """Runs a command that must leave production as it is. Returns its message."""
        before = self.snapshot(self.production)
        result = self.operate(*arguments, code=code)
        self.assertEqual(self.snapshot(self.production), before)
        return result.err

    def assert_whole(self, repository):
        for place, digest in indexed_files(repository).items():
            self.assertEqual(sha256(repository / place), digest, place)

    def listed(self, repository=None):
        """NAME-VERSION-N of each binary RPM in the index."""
        names = [place.split("/")[-1] for place in indexed_files(repository or self.production)]
        return sorted(name.split(".h")[0] for name in names
                      if name.endswith(".rpm") and not re.search(r"\.src\.|-debuginfo-|-devel-|^stack-", name))

    def serve_staging(self):
        """Serves the staging repository as it is now, and returns its URL."""
        return self.serve({"/" + str(path.relative_to(self.repository)): path.read_bytes()
                           for path in self.repository.rglob("*") if path.is_file()}).url

    def make_key(self, name, passphrase=""):
        if "GNUPGHOME" not in self.env:
            self.env["GNUPGHOME"] = self.top / "gnupg"
            self.env["GNUPGHOME"].mkdir(mode=0o700)
            self.write(self.env["GNUPGHOME"] / "gpg-agent.conf", "default-cache-ttl 0\ns2k-count 65536\n")
            self.addCleanup(self.command, "gpgconf", "--kill", "all")
        self.command("gpg", "--batch", "--pinentry-mode", "loopback", "--passphrase", passphrase,
                     "--quick-gen-key", name, "rsa2048", "sign", "never")

    def node_dnf(self, *arguments, code=0):
        """Runs dnf with production's own .repo file, and so with the checks that this file turns on."""
        shutil.copy(str(self.production / "site.repo"), str(self.node.folder / "no-repositories"))
        signed = "gpgcheck=1" in (self.production / "site.repo").read_text()
        return self.node.dnf([], "--setopt=hpcbuild-site.gpgcheck=%d" % signed, *arguments, code=code)
