"""`promote` between repositories that are not signed; `history`, `prune` and `diff A B`."""
import json
import platform
import shlex
import shutil
import unittest

from operations_case import OperationsCase, indexed_files, record_of
from support import SOURCE_DIR, sha256


class Promote(OperationsCase):
    def test_production_goes_forward_back_and_forward_again_while_staging_is_pruned(self):
        first = self.rpm_of(self.ship("1.0"), "app")
        self.promote()
        self.assertEqual((self.production / first.name).read_bytes(), first.read_bytes())
        self.assertHas((self.production / "site.repo").read_text(), "baseurl=file://%s\n" % self.production)
        self.assertEqual(sha256(self.production / "site.lock"), sha256(self.repository / "site.lock"))
        self.assertFalse(self.promote("--json").json["changed"])
        self.ship("1.1")
        self.ship("2.0", "--keep", "1")
        self.assertHas(self.assert_refused("promote", self.repository, self.production, "--at", 2),
                       "app-site-1.1-1", "was deleted")
        self.assert_refused("promote", self.repository, self.production, "--dry-run", code=0)
        self.assertHas(self.promote().out, "publication 2", "app-site 1.0-1 -> 2.0-1")
        self.assertEqual(self.listed(), ["app-site-1.0-1", "app-site-2.0-1"])
        self.node_dnf("install", "app-site")

        line = self.go_back(1, "--json").json["repositories"][0]["distro_sync"]
        self.assertEqual(self.listed(), ["app-site-1.0-1"])
        self.assertFalse((self.production / "site.lock").exists())
        self.node_dnf(*shlex.split(line)[1:])
        self.assertEqual(self.releases(), {"app-site": "1.0-1"})
        self.promote()
        self.assertEqual(self.listed(), ["app-site-1.0-1", "app-site-2.0-1"])
        # Staging has deleted 1.0, and production still has it.
        self.promote("--at", 1)
        self.assertEqual(self.listed(), ["app-site-1.0-1"])
        self.assert_whole(self.production)

        history = self.operate("history", self.production, "--json").json["publications"]
        self.assertEqual([(each["number"], each["action"], each["packages"][0]["to"]) for each in history], [
            (1, "promoted from publication 1", "1.0"), (2, "promoted from publication 3", "2.0"),
            (3, "returned to publication 1", "1.0"), (4, "promoted from publication 3", "2.0"),
            (5, "promoted from publication 1", "1.0")])
        self.assertRegex(self.operate("history", self.repository).out,
                         r"(?m)^2 +20\d\d-.*Z  published  \(some of its RPMs are deleted\)\n(.*\n)* +changed  "
                         r"app-site 1.0-1 -> 1.1-1")

    def test_only_takes_a_hotfix_and_what_it_needs_and_the_gate_refuses_a_half(self):
        def ship(net, app, other):
            self.files("net", "share/net", version=net)
            self.files("app", "bin/app", version=app, words='depends "net"')
            self.files("other", "bin/other", version=other)
            self.site("app", "other")
            self.publish("app", "other")
        ship("1.0", "1.0", "1.0")
        self.promote()
        ship("1.0", "1.1", "1.1")
        self.assertHas(self.promote("--only", "ap", code=2), "did you mean 'app'")
        self.promote("--only", "app")
        self.assertEqual(self.listed(), ["app-site-1.0-1", "app-site-1.1-1", "net-site-1.0-1", "other-site-1.0-1"])
        ship("2.0", "1.1", "1.1")
        self.assertHas(self.assert_refused("promote", self.repository, self.production, "--only", "net"),
                       "Closed: app-site 1.1 needs", "Way out: leave out --only")
        changed = self.promote("--only", "app-site", "--json").json["repositories"][0]["packages"]
        self.assertEqual([(each["name"], each["reasons"]) for each in changed],
                         [("app-site", ["dependencies"]), ("net-site", ["source"])])

    def test_a_hotfix_from_elsewhere_is_neither_taken_back_nor_given_other_bytes(self):
        self.ship("1.0")
        self.promote()
        staging = self.repository
        apart = ("--out", "hotfix", "--previous", self.production, "--lock", "hotfix.lock")
        self.ship("1.0", *apart, words='homepage "https://example.org/hotfix"')
        self.promote()
        self.assertHas(self.assert_refused("promote", staging, self.production),
                       "take back its app-site 1.0-2", "--at 1")
        self.ship("1.0", words='homepage "https://example.org/routine"')
        self.assertHas(self.assert_refused("promote", staging, self.production), "other RPMs as app-site 1.0-2")

    def test_upgrade_rules_hold_for_what_production_skips_also_after_going_back(self):
        rule = 'upgrade { when = "3", from = ">=2", because = "of its database" }'
        for version in ("1.0", "2.0", "3.0"):
            self.ship(version, words=rule)
        self.promote("--at", 1)
        self.assertHas(self.assert_refused("promote", self.repository, self.production), "from 1.0 to 3.0", "database")
        self.promote("--at", 2)
        self.promote()
        self.go_back(1)
        self.assertHas(self.assert_refused("promote", self.repository, self.production), "from 1.0 to 3.0")

    def test_an_advisory_that_is_known_later_bars_a_promotion_and_not_a_return(self):
        advisory = 'advisory "CVE-1" { when = "<2", severity = "critical", about = "A hole" }'
        self.ship("1.0")
        self.promote()
        self.ship("1.1")
        self.assertFalse(self.ship("1.1", words=advisory).json["changed"])
        self.assertHas(self.assert_refused("promote", self.repository, self.production), "app-site 1.1 has CVE-1 open")
        self.ship("2.0", words=advisory)
        self.promote()
        self.assertHas(self.go_back(1).err, "warning: app-site 1.0 has CVE-1 open")

    def test_a_damaged_rpm_is_not_promoted_and_a_lost_one_is_put_back(self):
        rpm = self.rpm_of(self.ship("1.0"), "app")
        whole = rpm.read_bytes()
        rpm.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        self.assertHas(self.promote(code=1), rpm.name, "lost or damaged")
        self.assertFalse(self.production.exists())
        rpm.write_bytes(whole)
        url = self.serve_staging()
        self.operate("promote", url, self.production)
        (self.production / rpm.name).unlink()
        self.assertHas(self.assert_refused("prune", self.production, "--keep", 1), rpm.name, "lost")
        self.promote()
        self.assert_whole(self.production)
        self.assertEqual(self.operate("diff", self.production, url).out, "No package changes.\n")

        self.assertHas(self.operate("promote", self.production, url, code=2), "only a folder")
        self.assertHas(self.operate("history", self.project / "dist", code=2), self.repository)
        self.assertHas(self.promote("--at", 9, code=2), "last publication", "is 1")
        self.assertHas(self.operate("promote", self.project / "dist", self.production, code=2), "--out folder")
        other = self.hpcbuild("rpm", "app", "--json").json["repository"]
        self.assertHas(self.assert_refused("promote", other, self.production, code=2), "of generic", "of site")
        self.operate("promote", self.project / "dist", "2027")
        for source in (self.repository, self.project / "dist"):
            self.assertHas(self.operate("promote", source, "2027/site/", code=2), "a variant's folder", "2027/site/")
        self.assertEqual(sorted(path.parts[-3] for path in self.elsewhere.glob("2027/*/*/hpcbuild.json")),
                         ["generic", "site"])

    def test_a_base_and_its_stack_go_forward_and_back_only_together(self):
        self.files("mpi", "bin/mpi", words='depends "net"')
        self.variant("core", 'stack "net"')
        self.variant("campus", 'builds_on "core"\nstack "mpi"')
        self.write("matrix.lua", 'axes { variant = { "campus", "core" } }')
        staging = self.project / "dist"
        self.files("net", "share/net", version="1.0")
        self.hpcbuild("matrix", "run")
        core, campus = (next((staging / name).iterdir()) for name in ("core", "campus"))
        self.assertHas(self.operate("promote", campus, self.production, code=1), "must lie beside it")
        self.operate("promote", staging, self.production)
        self.files("net", "share/net", version="2.0")
        self.hpcbuild("matrix", "run")
        for half in (core, campus):
            self.assertHas(self.assert_refused("promote", half, self.production), "mpi-campus", "net-core")
        promoted = self.operate("promote", staging, self.production, "--json").json["repositories"]
        self.assertEqual([each["repository"].split("/")[-2] for each in promoted], ["core", "campus"])

        self.assertHas(self.go_back(1, code=2), "own numbers", "core/" + core.name)
        self.assertHas(self.go_back("core=first", code=2), "publication's number")
        self.assertHas(self.assert_refused("promote", self.production, self.production, "--at", "core=1"), "mpi-campus")
        self.go_back("core=1,campus=1")
        shutil.copy(str(self.production / "campus" / core.name / "campus.repo"),
                    str(self.node.folder / "no-repositories"))
        self.node.dnf([], "install", "mpi-campus")
        self.assertEqual(self.releases(), {"mpi-campus": "1.0-1", "net-core": "1.0-1"})


class Prune(OperationsCase):
    def test_it_keeps_what_a_return_to_a_kept_publication_needs(self):
        for version in ("1.0", "2.0", "3.0"):
            self.ship(version)
            self.promote()
        self.go_back(1)
        self.assertHas(self.operate("prune", self.production, code=2), "--keep N")
        before = self.snapshot(self.production)
        told = self.operate("prune", self.production, "--keep", 2, "--dry-run", "--json").json["removed"]
        self.assertEqual(self.operate("prune", self.production, "--older-than", "1d", "--json").json["removed"], [])
        self.assertEqual(self.snapshot(self.production), before)
        done = self.operate("prune", self.production, "--keep", 2)
        gone = sorted(path for path in set(before) - set(self.snapshot(self.production)) if path.endswith(".rpm"))
        self.assertEqual(gone, [str(self.production / place) for place in told])
        self.assertEqual({"-2.0-" in place for place in told if "stack-" not in place}, {True})
        self.assertHas(done.out, *told)
        self.assertHas(self.assert_refused("promote", self.production, self.production, "--at", 2), "was deleted")
        self.go_back(3)
        self.assert_whole(self.production)

        # Publication 4, with app 1.0, was in use until ten days ago.
        record = record_of(self.production)
        for publication in record["publications"]:
            publication["time_ms"] -= (10 if publication["number"] > 4 else 100) * 86400 * 1000
        self.write(self.production / "hpcbuild.json", json.dumps(record))
        self.operate("prune", self.production, "--older-than", "30d")
        self.operate("prune", self.production, "--older-than", "30d", "--keep", 1)
        self.assertEqual(self.listed(), ["app-site-1.0-1", "app-site-3.0-1"])
        self.operate("prune", self.production, "--older-than", "1w")
        self.assertEqual(self.listed(), ["app-site-3.0-1"])

    def test_a_backup_brings_back_a_lost_file_and_a_pruned_release(self):
        self.ship("1.0")
        self.promote()
        backup = self.top / "backup"
        self.command("cp", "-r", self.production, backup)
        lost, = self.production.glob("source/app-site-1.0-*")
        lost.unlink()
        self.ship("2.0", words='advisory "CVE-1" { when = "<2", severity = "low" }')
        self.promote()
        self.assertHas(self.assert_refused("promote", self.production, self.production, "--at", 1), "restore the file")
        shutil.copy(str(backup / "source" / lost.name), str(lost))
        self.go_back(1)
        self.promote()
        self.operate("prune", self.production, "--keep", 1)
        self.assertHas(self.assert_refused("promote", self.production, self.production, "--at", 1), "a backup")
        self.assertHas(self.operate("promote", backup, self.production, "--at", 1).err, "affected by CVE-1")
        self.assert_whole(self.production)
        self.node_dnf("install", "app-site")
        self.assertEqual(self.releases(), {"app-site": "1.0-1"})


class Diff(OperationsCase):
    def test_it_names_packages_reasons_files_and_relations(self):
        self.files("app", "bin/app", "share/old")
        self.files("note", "share/note")
        self.files("gone", "share/gone")
        self.site("app", "note", "gone")
        self.publish("app", "note", "gone")
        self.promote()
        self.files("app", "bin/app", "share/new|one", version="1.1", words='requires_rpm "mailx"')
        self.edit("recipes/note.lua", "The note package", "A note")
        self.files("extra_one", "share/extra")
        self.site("app", "note", "extra_one")
        self.publish("app", "note", "extra_one", "--drop", "gone-site")
        changes = self.operate("diff", self.production, self.repository, "--json").json["packages"]
        keys = ("name", "change", "from", "to", "reasons")
        self.assertEqual([tuple(each[key] for key in keys) for each in changes], [
            ("app-site", "rebuilt", "1.0", "1.1", ["source", "steps"]), ("extra_one-site", "added", None, "1.0", []),
            ("gone-site", "removed", "1.0", None, []), ("note-site", "repackaged", "1.0", "1.0", ["description"]),
            ("stack-site", "repackaged", "1", "1", ["relations"])])
        prefix = "/opt/hpcbuild/site/app/"
        self.assertEqual((changes[0]["files"]["added"], changes[0]["files"]["removed"]),
                         ([prefix + "share/new|one"], [prefix + "share/old"]))
        self.assertIn(prefix + "bin/app", changes[0]["files"]["changed"])
        self.assertIn("app-site Requires: mailx", changes[0]["relations"]["added"])
        self.assertEqual(changes[3]["relations"], {"added": [], "removed": []})
        self.assertHas(self.operate("diff", self.production, self.repository).out,
                       "rebuilt     app-site 1.0-1 -> 1.1-1: source, steps\n", "    - %sshare/old\n" % prefix)
        self.assertHas(self.operate("diff", self.production, self.repository, "--format", "markdown").out,
                       "| extra\\_one-site | added |  | 1.0-1 |  |\n", "```diff\n", "\n+ app-site Requires: mailx\n")
        self.promote()
        self.assertNotIn("gone-site-1.0-1", self.listed())
        self.go_back(1)
        self.assertEqual(self.listed(), ["app-site-1.0-1", "gone-site-1.0-1", "note-site-1.0-1"])


class OlderFormats(OperationsCase):
    def open_sample(self, name):
        self.repository = self.top / ("sample-" + name)
        self.production = self.top / ("production-" + name)
        shutil.copytree(str(SOURCE_DIR / "tests/formats" / name / "repository"), str(self.repository))

    @unittest.skipUnless(shutil.which("gpg"), "gpg is not installed")
    def test_each_command_works_on_each_sample(self):
        self.make_key("Site")
        for name in sorted(path.name for path in SOURCE_DIR.glob("tests/formats/[0-9]")):
            self.open_sample(name)
            before = self.snapshot(self.repository)
            self.assertHas(self.operate("history", self.repository).out, "added    note-site 1.0-1")
            self.promote()
            self.assertEqual(self.operate("diff", self.repository, self.production, "--json").json["packages"], [])
            self.assertEqual(self.snapshot(self.repository), before)
            self.assertEqual((record_of(self.production)["variant"], record_of(self.production)["target"]),
                             ("site", "debian12-x86_64"))
            self.operate("sign", self.repository, "--key", "Site")
            self.operate("prune", self.repository, "--keep", 1)
            self.assertEqual({str(path.relative_to(self.repository)) for path in self.repository.rglob("*.rpm")},
                             {place for place in indexed_files(self.repository) if place.endswith(".rpm")})
            self.assert_whole(self.repository)

    @unittest.skipUnless(platform.machine() == "x86_64", "the sample's libraries are for x86_64")
    def test_a_publication_of_format_1_can_be_taken_and_returned_to(self):
        self.open_sample("1-history")
        self.promote("--at", 2)
        self.assertIn("net-site-2.0-1", self.listed())
        changes = self.operate("diff", self.production, self.repository, "--json").json["packages"]
        self.assertIn(("net-site", "rebuilt", "2.0", "1.0"),
                      [(each["name"], each["change"], each["from"], each["to"]) for each in changes])
        self.operate("promote", self.repository, self.repository, "--at", 2)
        self.assertEqual(self.operate("diff", self.production, self.repository, "--json").json["packages"], [])
        self.operate("prune", self.repository, "--keep", 1)
        self.assertEqual(self.listed(self.repository), self.listed())
        self.new_node("app-site")
        self.assertEqual(self.releases()["net-site"], "2.0-1")
