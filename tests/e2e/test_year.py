"""A repository lives a year. One user builds, another holds the key, and real dnf checks each signature."""
import os
import shutil
import unittest

from operations_case import OperationsCase, record_of
from support import HPCBUILD
from test_changelog import on

FAULT = 'advisory "CVE-2027-100" { when = "<1.0.1", severity = "important", about = "any user can become root" }\n'
SIGNERS_TOOLS = ("createrepo_c", "gpg", "gpgconf", "rpm", "rpmkeys", "rpmsign")


@unittest.skipUnless(os.geteuid() == 0 and shutil.which("gpg"), "it needs gpg, and root to act as two users")
class Year(OperationsCase):
    def set_up_signer(self):
        """The signer has the program without its recipes, and no compiler in its PATH. The signer cannot
        enter the builder's project or home, and the builder has no key."""
        self.signer = self.top / "signer"
        tools = self.signer / "bin"
        tools.mkdir(parents=True)
        shutil.copy(str(HPCBUILD), str(tools / "hpcbuild"))
        for tool in SIGNERS_TOOLS:
            (tools / tool).symlink_to(shutil.which(tool))
        self.write(self.signer / "passphrase", "open sesame\n")
        self.write(self.signer / ".gnupg/gpg-agent.conf", "default-cache-ttl 0\ns2k-count 65536\n")
        for folder in (self.production, self.home):
            folder.mkdir()
        for folder in (self.project, self.home, self.signer / ".gnupg"):
            folder.chmod(0o700)
        self.command("chown", "-hR", "65534:65534", self.signer, self.production)
        self.addCleanup(self.as_signer, "gpgconf", "--kill", "all")
        self.as_signer("gpg", "--batch", "--pinentry-mode", "loopback", "--passphrase-file", "passphrase",
                       "--quick-gen-key", "Site", "rsa2048", "sign", "never")

    def as_signer(self, *command):
        return self.command(shutil.which("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", *command,
                            cwd=self.signer, env={"HOME": self.signer, "PATH": self.signer / "bin",
                                                  "HPCBUILD_HOME": None})

    def operate(self, *arguments):
        return self.as_signer("hpcbuild", *arguments, "--passphrase-file", "passphrase", "--json")

    def build_on(self, day, *arguments):
        return self.publish("--out", self.top / "staging", *arguments, env=on(day))

    def bump(self, name, version):
        """Adds a release of which the recipe knows nothing, and moves the lock to it."""
        files = {path.name: path.read_bytes().replace(b'1.0"', version.encode() + b'"')
                 for path in (self.top / "upstream" / (name + "-1.0")).iterdir()}
        self.hpcbuild("bump", name, version, "--variant", "site",
                      "--file", self.tarball("%s-%s" % (name, version), files))
        self.hpcbuild("update", name, "--variant", "site")

    def versions(self):
        """What the node's programs say of themselves."""
        return "".join(self.node.execute("/opt/hpcbuild/site/%s/bin/%s" % (name, name)).out
                       for name in ("app", "tool")).splitlines()

    def pending(self):
        return self.node_dnf("updateinfo", "list", "--security", "-q").out

    def test_publish_promote_patch_go_back_and_prune(self):
        self.set_up_signer()
        self.library("net", words='abi { breaks = "major", grows = "minor" }')
        self.program("app", links=["net"])
        self.program("tool")
        self.site("app", "tool")
        for name in ("net", "tool"):
            shutil.unpack_archive(str(self.project / "sources" / (name + "-1.0.tar.gz")), str(self.top / "upstream"))

        # January: the first publication.
        self.build_on("2027-01-11")
        self.operate("promote", self.repository, self.production)
        first = self.operate("sign", self.production, "--key", "Site").json["publication"]
        self.assertHas((self.production / "site.repo").read_text(), "\ngpgcheck=1", "\nrepo_gpgcheck=1")
        self.node_dnf("install", "stack-site")
        self.assertEqual((self.versions(), self.pending()), (["app 1.0", "net 1.0", "tool 1.0"], ""))

        # April: an advisory, and the release that fixes it. Production never gets this release.
        self.edit("recipes/net.lua", "function build", FAULT + "function build")
        self.assertHas(self.hpcbuild("advisories", "--variant", "site", code=1), "CVE-2027-100")
        self.bump("net", "1.0.1")
        foreseen = self.hpcbuild("diff", "--variant", "site", "--out", self.top / "staging", "--json").json
        self.assertIn(("net-site", "1.0.1"), [(each["name"], each["to"]) for each in foreseen["packages"]])
        self.build_on("2027-04-06")
        self.assertEqual(sorted(record_of(self.repository)["publications"][-1]["added"]),
                         sorted("{name}-{to}-{to_release}".format(**each) for each in foreseen["packages"]))

        # Two days later: a better fix, and a routine update. Staging keeps nothing older.
        self.bump("net", "1.0.2")
        self.bump("tool", "1.1")
        self.build_on("2027-04-08", "--keep", 1)
        self.operate("promote", self.repository, self.production, "--key", "Site")
        self.assertHas(self.pending(), "CVE-2027-100", "Important/Sec.", "net-site-1.0.2-1")
        self.node_dnf("upgrade", "--security")
        self.assertEqual((self.versions(), self.pending()), (["app 1.0", "net 1.0.2", "tool 1.0"], ""))
        self.assertHas(self.node.rpm("-q", "--changelog", "net-site"), "Apr 06 2027", "- Fix CVE-2027-100 (important)",
                       "Apr 08 2027", "- Update from 1.0.1 to 1.0.2")

        # August: the site goes back. No release in the index has the fix then.
        back = self.operate("promote", self.production, self.production, "--at", first)
        self.assertHas(back.err, "has CVE-2027-100 open")
        self.node_dnf(*back.json["repositories"][0]["distro_sync"].replace("'", "").split()[1:])
        self.assertEqual((self.versions(), self.pending()), (["app 1.0", "net 1.0", "tool 1.0"], ""))

        # December: forward again, and a prune.
        self.operate("promote", self.repository, self.production)
        self.operate("prune", self.production, "--keep", 1)
        self.assertEqual([path.name.split(".h")[0] for path in self.production.rglob("net-site-1*.src.rpm")],
                         ["net-site-1.0.2-1"])
        self.assert_whole(self.production)
        self.node_dnf("upgrade-minimal", "--security")
        self.assertEqual(self.versions(), ["app 1.0", "net 1.0.2", "tool 1.0"])
        self.node_dnf("upgrade", "--best")
        self.assertEqual((self.versions(), self.pending()), (["app 1.0", "net 1.0.2", "tool 1.1"], ""))
