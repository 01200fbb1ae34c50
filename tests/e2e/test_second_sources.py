"""A recipe's `source`: through fetch, the lock, a mirror, the keys, the source RPM and the SBOM."""
import json
import shutil
import unittest

from building import BuildCase, built
from support import sha256

GATHER = """
    mkdir -p "$DESTDIR$PREFIX"
    cat contrib/plugin/* app.conf extra/notes >"$DESTDIR$PREFIX/all"
"""


class SecondSources(BuildCase):
    def setUp(self):
        super().setUp()
        self.archive = self.tarball("plugin-1", {"code": "plugin\n"})
        self.write("recipes/files/app.conf", "file\n")
        self.write("extra/notes", "folder\n")
        self.package("app", script=GATHER, files={"contrib/plugin/bundled": "old\n"}, words="""
            source "plugin" { url = "file://%s", sha256 = "%s", into = "contrib/plugin" }
            source "settings" { path = "files/app.conf" }
            source "extra" { path = "../extra" }
            source "unused" { path = "absent", when = ">=2" }
        """ % (self.archive, sha256(self.archive)))
        self.site("app")

    def test_each_kind_is_in_the_build_the_sbom_and_a_source_rpm_that_rebuilds(self):
        result = self.publish()
        self.assertEqual(self.read(result, "app", "all"), "plugin\nfile\nfolder\n")
        self.assertHas(next(self.repository.glob("*.cdx.json")).read_text(), sha256(self.archive))
        source_rpm = next(self.repository.glob("source/app-site-*.rpm"))
        self.assertIn("1-plugin-1.tar.gz", self.node.query(source_rpm, "-l"))
        self.command("rpmbuild", "--rebuild", "--nodeps", "-D", "_topdir %s/rebuilt" % self.top,
                     "-D", "_dbpath %s/db" % self.top, source_rpm)
        self.node.rpm("-i", *self.top.glob("rebuilt/RPMS/*/app-site-1*.rpm"))
        self.assertEqual((self.node.root / "opt/hpcbuild/site/app/all").read_text(), "plugin\nfile\nfolder\n")

    def test_the_lock_pins_them_and_a_change_builds_again(self):
        self.hpcbuild("fetch", "--variant", "site")
        lock = json.loads(next(self.project.rglob("site.lock*")).read_text())
        [target] = lock["targets"].values()
        self.assertEqual(sorted(target["packages"]["app"]["sources"]), ["extra", "plugin", "settings"])
        self.build("--variant", "site", "--locked")
        self.write("recipes/files/app.conf", "edited\n")
        self.assertHas(self.build("--variant", "site", "--locked", code=1), 'source "settings" of app', "has changed")
        self.assertEqual(built(self.build("--variant", "site")), ["app"])

    def test_a_mirror_stands_in_and_a_wrong_checksum_is_refused(self):
        self.hpcbuild("fetch", "--variant", "site")
        mirror = shutil.move(str(self.home / "downloads"), str(self.top / "mirror"))
        self.tarball("plugin-1", {"code": "other\n"})
        self.assertHas(self.hpcbuild("fetch", "--variant", "site", code=1), "app.lua:", sha256(self.archive))
        self.archive.unlink()
        self.assertHas(self.hpcbuild("fetch", "--variant", "site", code=1), 'cannot fetch the source "plugin" of app')
        result = self.build("--variant", "site", "--offline", "--mirror", mirror)
        self.assertHas(self.read(result, "app", "all"), "plugin\n")

    def test_a_private_file_is_not_published_in_the_source_rpm(self):
        (self.project / "recipes/app.lua").chmod(0o644)
        (self.project / "recipes/files/app.conf").chmod(0o600)
        self.assertHas(self.publish(code=1), "files/app.conf, which only its owner may read")
        (self.project / "recipes/app.lua").chmod(0o600)  # as under a strict umask
        self.assertEqual(built(self.publish()), [])

    @unittest.skipUnless(shutil.which("git"), "making a repository needs git")
    def test_a_git_commit_is_in_the_build_and_the_source_rpm(self):
        git = ["git", "-C", "extra", "-c", "user.name=A", "-c", "user.email=a@example.org"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add notes"]):
            self.command(*git, *words)
        commit = self.command(*git, "rev-parse", "HEAD").out.strip()
        self.write("extra/notes", "not committed\n")
        self.edit("recipes/app.lua", 'path = "../extra"',
                  'git = "file://%s/extra", commit = "%s"' % (self.project, commit))
        self.assertEqual(self.read(self.publish(), "app", "all"), "plugin\nfile\nfolder\n")
        self.assertIn("3-extra.tar", self.node.query(next(self.repository.glob("source/app-site-*.rpm")), "-l"))
