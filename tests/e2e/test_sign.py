"""`sign`, and `promote` and `prune` on signed repositories. Real dnf checks each kind of signature.

HPCBUILD_TEST_KILLS sets at how many moments each command is killed.
"""
import os
import re
import shutil
import unittest

from operations_case import OperationsCase, indexed_files, record_of
from support import HPCBUILD, remove_tree, sha256

KILLS = int(os.environ.get("HPCBUILD_TEST_KILLS", "0"))


@unittest.skipUnless(shutil.which("gpg"), "gpg is not installed")
class Sign(OperationsCase):
    def test_signing_and_a_second_key_rewrite_no_rpm_and_nodes_follow(self):
        self.make_key("First")
        self.make_key("Second", "open sesame")
        self.ship("1.0")
        self.promote()
        unsigned = indexed_files(self.production)
        self.assertTrue(self.operate("sign", self.production, "--key", "First", "--json").json["changed"])
        self.assertFalse(self.operate("sign", self.production, "--key", "First", "--json").json["changed"])
        self.assertEqual({place: sha256(self.production / place) for place in unsigned}, unsigned)
        self.assertHas((self.production / "site.repo").read_text(), "repo_gpgcheck=1")
        self.node_dnf("install", "app-site")

        self.ship("1.1")
        self.assertHas(self.assert_refused("promote", self.repository, self.production, code=2), "is signed", "--key")
        first = {place: digest for place, digest in indexed_files(self.production).items() if place.endswith(".rpm")}
        self.promote("--key", "First")
        self.assertFalse(self.promote("--json").json["changed"])

        second = ("--key", "Second", "--passphrase-file", self.write("a %{file}", b"wrong\n"))
        self.assertHas(self.assert_refused("sign", self.production, *second, code=2), "first line of")
        self.write("a %{file}", b"\xef\xbb\xbfopen sesame\r\n")
        self.assertHas(self.assert_refused("promote", self.repository, self.production, *second, code=2), "another key")
        self.operate("sign", self.production, *second)
        self.assertEqual({place: sha256(self.production / place) for place in first}, first)
        self.node_dnf("upgrade", "--best")
        self.assertEqual(self.releases()["app-site"], "1.1-1")

        self.go_back(1, *second[2:])
        removed = self.operate("prune", self.production, "--keep", 1, "--json").json["removed"]
        self.assertLessEqual(set(first), set(removed))
        self.assertEqual({str(path.relative_to(self.production)) for path in self.production.rglob("*.rpm")},
                         {place for place in indexed_files(self.production) if place.endswith(".rpm")})
        self.node_dnf("distro-sync", "app-site")
        self.assertEqual(self.releases()["app-site"], "1.0-1")
        self.assertEqual([path for path in self.production.rglob("*") if path.is_symlink()], [])

    def test_a_signed_repository_is_promoted_where_there_is_no_key(self):
        self.make_key("Site")
        no_key = {"GNUPGHOME": self.elsewhere}
        self.ship("1.0")
        self.promote()
        self.operate("sign", self.repository, "--key", "Site")
        for version, keep in (("1.0", 9), ("2.0", 9), ("3.0", 2)):
            self.ship(version, "--sign", "Site", "--keep", keep)
            source = self.serve_staging() if version == "2.0" else self.repository
            self.hpcbuild("promote", source, self.production, env=no_key)
            for place in ("repodata/repomd.xml", "repodata/repomd.xml.asc", "site.asc"):
                self.assertEqual(sha256(self.production / place), sha256(self.repository / place))
            self.assert_whole(self.production)
        self.hpcbuild("verify", "app", "--variant", "site")
        self.node_dnf("install", "app-site")
        # Staging has pruned 1.0, so production's index lacks it too.
        self.assertHas(self.hpcbuild("prune", self.production, "--keep", 2, env=no_key), "app-site-1.0-1")
        self.assertHas(self.hpcbuild("promote", self.production, self.production, "--at", 3, env=no_key, code=2),
                       "must be signed with its key", "no such secret key")
        self.go_back(3)
        self.assertEqual(self.listed(), ["app-site-2.0-1"])
        self.node_dnf("distro-sync", "app-site")

    def test_an_rpm_that_was_put_back_from_an_unsigned_copy_is_signed_again(self):
        self.make_key("Site")
        unsigned = self.rpm_of(self.ship("1.0"), "app")
        self.promote("--key", "Site")
        shutil.copy(str(unsigned), str(self.production))
        mirror = self.top / "mirror"
        self.assertHas(self.operate("promote", self.production, mirror, code=2), "--key")
        self.operate("promote", self.production, mirror, "--key", "Site")
        self.assertNotEqual(sha256(mirror / unsigned.name), sha256(unsigned))
        self.assertTrue(self.operate("sign", self.production, "--key", "Site", "--json").json["changed"])
        self.node_dnf("install", "app-site")

    @unittest.skipUnless(os.geteuid() == 0, "it needs a second user")
    def test_another_user_of_the_group_signs_and_the_first_goes_on(self):
        self.ship("1.0")
        program = self.portable_copy()
        self.production.mkdir()
        os.chown(str(self.production), 0, 4242)
        self.production.chmod(0o2775)
        first, second = (["setpriv", "--reuid=%d" % user, "--regid=4242", "--clear-groups", program]
                         for user in (4243, 65534))
        self.command(*first, "promote", self.repository, self.production, cwd="/")
        self.make_key("Site")
        self.command("gpgconf", "--kill", "all")
        self.command("chown", "-R", "65534", self.env["GNUPGHOME"])
        self.addCleanup(self.command, *second[:-1], "gpgconf", "--kill", "all")
        self.command(*second, "sign", self.production, "--key", "Site", cwd="/")
        self.assertHas(self.command(*second, "sign", self.repository, "--key", "Site", cwd="/", code=1),
                       "able to write")
        self.assertHas(self.command(*first, "prune", self.production, "--keep", 1, cwd="/"), "deleted app-site-1.0")
        self.assertEqual(list(self.production.glob("*.rpm")), [])
        self.assert_whole(self.production)


@unittest.skipUnless(shutil.which("gpg") and shutil.which("strace"), "it needs gpg and strace")
class Killed(OperationsCase):
    """strace kills the command as it is about to make a call that changes a file, or waits for a tool."""

    CALLS = "/^(rename|symlink|unlink|rmdir|mkdir|fsync|chmod|fchmod|sendfile|write$|wait4)"

    def strace(self, *options):
        return self.command("strace", "-o", self.top / "trace", "-e", "trace=" + self.CALLS, *options, code=None,
                            env={"ASAN_OPTIONS": "detect_leaks=0"})  # the leak checker cannot run under strace

    def moments(self):
        """Each is a call's name, and how many calls of that name there have been."""
        lines = [line for line in (self.top / "trace").read_text().splitlines() if re.match(r"\w+\(", line)]
        names = [line.split("(")[0] for line in lines]
        every = [(name, names[:i + 1].count(name)) for i, name in enumerate(names)]
        switch = next(i for i, line in enumerate(lines) if re.match(r'rename.*\.switch/now"', line))
        spread = [every[i * len(every) // KILLS] for i in range(KILLS)]
        self.assertGreaterEqual(len(every), KILLS)
        return every[switch:switch + 2] + spread

    def state(self):
        """What a reader sees. Signatures differ from run to run, so this has no checksums."""
        self.assert_whole(self.production)
        record, index = record_of(self.production), self.production / "repodata/repomd.xml"
        self.assertEqual(record["repomd_sha256"], sha256(index))
        if "signer" in record:
            self.command("gpg", "--verify", "%s.asc" % index, index)
        return sorted(place for place in indexed_files(self.production) if place.endswith(".rpm"))

    def read_with_dnf(self):
        """A new cache downloads every package, and checks the index if it is signed."""
        signed = "signer" in record_of(self.production)
        self.node_dnf("--setopt=cachedir=/cache%d" % self.reads, "--setopt=hpcbuild-site.repo_gpgcheck=%d" % signed,
                      "--setopt=hpcbuild-site.gpgkey=file://%s/site.asc" % self.production,
                      "install", "--downloadonly", "app-site")
        self.reads += 1

    def files_left(self):
        return sorted(str(path) for path in self.production.rglob("*")
                      if path.is_symlink() or ".xml.gz" not in path.name)

    def kill_at_moments(self, *arguments):
        saved = self.top / "saved"
        shutil.copytree(str(self.production), str(saved))
        before = self.state()
        self.assertEqual(self.strace(HPCBUILD, *arguments).code, 0)
        after, files, seen = self.state(), self.files_left(), []
        for name, count in self.moments():
            remove_tree(self.production)
            shutil.copytree(str(saved), str(self.production))
            killed = self.strace("-e", "inject=%s:signal=KILL:when=%d" % (name, count), HPCBUILD, *arguments)
            self.assertEqual(killed.code, -9, killed)
            seen.append(self.state())
            self.assertIn(seen[-1], (before, after), (name, count))
            if KILLS or len(seen) == 2:
                self.read_with_dnf()
            self.hpcbuild(*arguments)
            self.assertEqual((self.state(), self.files_left()), (after, files), (name, count))
        self.assertEqual(seen[:2], [before, after])
        remove_tree(saved)

    def test_sign_promote_and_prune_leave_the_repository_as_before_or_after(self):
        self.reads = 0
        self.make_key("Site")
        self.ship("1.0")
        self.promote()
        self.ship("2.0")
        self.kill_at_moments("sign", self.production, "--key", "Site")
        self.kill_at_moments("promote", self.repository, self.production, "--key", "Site")
        self.kill_at_moments("prune", self.production, "--keep", 1)
