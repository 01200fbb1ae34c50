"""Keys that rpm cannot use, edited .repo files, and repositories that someone else has signed."""
import shutil
import unittest

from publishing_case import PublishingCase


@unittest.skipUnless(shutil.which("gpg"), "gpg is not installed")
class Signing(PublishingCase):
    def setUp(self):
        super().setUp()
        # Tests that used their default folder could share one gpg-agent.
        self.env["GNUPGHOME"] = self.top / "gnupg"
        self.env["GNUPGHOME"].mkdir(mode=0o700)
        self.addCleanup(self.command, "gpgconf", "--kill", "all")
        self.gpg("--quick-gen-key", "Site", "rsa2048", "sign", "never")
        self.files("app", "bin/app")
        self.site("app")

    def gpg(self, *arguments):
        return self.command("gpg", "--batch", "--yes", "--passphrase", "", *arguments)

    def test_a_subkey_that_rpm_cannot_sign_with_is_refused_before_the_builds(self):
        version = self.command("rpmsign", "--version").out.split()[-1].split(".")
        fingerprint = self.gpg("--with-colons", "-K").out.split("fpr:")[1].strip(":").split(":")[0]
        self.gpg("--quick-add-key", fingerprint, "nistp256/ecdsa", "sign")
        if [int(part) for part in version[:2]] >= [4, 20]:
            self.publish("--sign", "Site")
            return
        self.assertHas(self.publish("--sign", "Site", code=2), "ECDSA", "rpm 4.20", "RSA")
        self.assertFalse((self.home / "logs").exists())

    def test_an_edited_repo_file_keeps_its_address_and_gains_the_checks(self):
        self.publish()
        repo_file = self.write(self.repository / "site.repo",
                               "[ours]\nbaseurl = http://repo.example/site/\ngpgcheck = 0\npriority=1")
        self.publish("--sign", "Site")
        self.assertEqual(repo_file.read_text().splitlines(), [
            "[ours]", "gpgcheck=1", "repo_gpgcheck=1", "gpgkey=http://repo.example/site/site.asc",
            "baseurl = http://repo.example/site/", "priority=1"])

    def test_a_stacks_repo_file_checks_the_signatures_of_its_base(self):
        self.files("tool", "bin/tool", words='depends "app"')
        self.variant("above", 'builds_on "site"\nstack "tool"')
        self.publish()
        self.hpcbuild("rpm", "--variant", "above")
        self.publish("--sign", "Site")
        repo_file = next((self.project / "dist/above").glob("*/above.repo"))
        own, of_base = repo_file.read_text().split("[hpcbuild-above.site]")
        self.assertHas(own, "gpgcheck=0")
        self.assertHas(of_base, "\ngpgcheck=1\nrepo_gpgcheck=1\ngpgkey=file://%s/site.asc" % self.repository)
        shutil.copy(str(repo_file), str(self.node.folder / "no-repositories"))
        self.assertHas(self.node.dnf([], "install", "tool-above"), "Importing GPG key")
        self.assertIn("app-site", self.node.installed())

    def test_someone_elses_signature_stays_good(self):
        self.publish()
        index = self.repository / "repodata/repomd.xml"
        self.command("createrepo_c", "--quiet", self.repository)
        self.gpg("--armor", "--detach-sign", index)
        self.assertFalse(self.publish().json["changed"])
        self.files("app", "bin/app", version="1.1")
        self.assertHas(self.refused(), "someone else has signed", "--sign")
        self.publish("--sign", "Site")
        self.gpg("--verify", "%s.asc" % index, index)

    def test_previous_brings_signed_rpms_as_they_are(self):
        signed = self.rpm_of(self.publish("--sign", "Site"), "app")
        self.files("app", "bin/app", version="1.1")
        self.publish("--sign", "Site", "--out", "fresh", "--previous", "dist")
        self.assertEqual((self.repository / signed.name).read_bytes(), signed.read_bytes())
        index = self.repository / "repodata/repomd.xml"
        self.gpg("--verify", "%s.asc" % index, index)
