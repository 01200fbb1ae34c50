"""The lock: what it pins, --locked, update, and locks that are damaged or saved oddly."""
import json

from support import HPCBUILD, Case


class LockCase(Case):
    def setUp(self):
        super().setUp()
        self.publish(app="1.0", net="1.0", tool="1.0", extra="1.0")
        self.variant("site", 'stack { "app", "tool" }')
        self.lock = self.project / "locks/site.lock"
        self.site("fetch")

    def publish(self, **versions):
        words = {
            "app": """
                feature "gpu" { about = "GPUs" }
                depends "net"
                depends "net >=2 +fast" { when = ">=2" }
                depends "extra" { when = ">=3" }
            """,
            "net": 'feature "fast" { about = "Speed" }',
        }
        for name, releases in versions.items():
            self.package(name, releases, words.get(name, ""))

    def site(self, command, *arguments, **options):
        return self.hpcbuild(command, *arguments, "--variant", "site", **options)

    def entries(self):
        (target,) = json.loads(self.lock.read_text())["targets"].values()
        return target["packages"]

    def versions(self, *arguments):
        packages = self.site("resolve", "--json", *arguments).packages
        return {name: package["version"] for name, package in packages.items()}


class Pins(LockCase):
    def test_versions_stay_and_only_fetch_writes(self):
        before = self.lock.read_bytes()
        self.publish(net="1.0 1.1")
        self.assertEqual(self.versions()["net"], "1.0")
        self.assertEqual(self.versions("net 1.1")["net"], "1.1")
        self.site("fetch")
        self.assertEqual(self.lock.read_bytes(), before)
        self.site("fetch", "net 1.1")
        changed = set(self.lock.read_bytes().splitlines()) - set(before.splitlines())
        self.assertEqual(len(changed), 2, changed)  # the version and the source

    def test_features_are_recorded_but_do_not_stick(self):
        self.site("fetch", "--with", "gpu")
        self.assertEqual(self.entries()["app"]["features"], {"gpu": True})
        app = self.site("resolve", "--locked", "--json").packages["app"]
        self.assertEqual(app["features"], {"gpu": False})

    def test_locked_refuses_a_new_version_package_or_source(self):
        before = self.lock.read_bytes()
        self.publish(net="1.0 1.1")
        self.assertHas(self.site("fetch", "net 1.1", "extra", "--locked", code=1).err,
                       "net would be 1.1, and the lock has 1.0", "extra would be 1.0")
        old = self.entries()["tool"]["source"]
        self.package("tool", files={"README": "rolled again"})
        self.assertHas(self.site("fetch", "--locked", code=1).err, old, "tool.lua:3")
        self.assertEqual(self.lock.read_bytes(), before)
        self.assertHas(self.site("fetch").err, "no longer lists")
        self.assertNotEqual(self.entries()["tool"]["source"], old)

    def test_locked_needs_a_lock(self):
        self.assertHas(self.hpcbuild("fetch", "app", "--locked", code=2), "--lock FILE")
        self.lock.unlink()
        self.assertHas(self.site("fetch", "--locked", code=1), "pins nothing")
        self.hpcbuild("fetch", "app")
        self.assertEqual(list(self.lock.parent.iterdir()), [])

    def test_other_targets_and_packages_are_kept(self):
        lock = json.loads(self.lock.read_text())
        other = {"packages": {"net": {"version": "0.9"}},
                 "releases": {"net-site": {"version": "0.9", "release": 3, "key": "0a1b2c3d"}}}
        lock["targets"]["el7-ppc64le"] = other
        self.lock.write_text(json.dumps(lock))
        self.variant("site", 'stack { "net" }')
        self.publish(net="1.0 1.1")
        self.site("update")
        targets = json.loads(self.lock.read_text())["targets"]
        self.assertEqual(targets.pop("el7-ppc64le"), other)
        self.assertEqual({name: entry["version"] for target in targets.values()
                          for name, entry in target["packages"].items()},
                         {"app": "1.0", "net": "1.1", "tool": "1.0"})

    def test_concurrent_runs_keep_each_others_entries(self):
        names = ["p%d" % number for number in range(6)]
        for name in names:
            self.package(name)
        for run in [self.start(HPCBUILD, "fetch", "--variant", "site", name) for name in names]:
            self.finish(run)
        self.assertEqual(sorted(self.entries()), ["app", "net"] + names + ["tool"])

    def test_a_link_is_written_through_and_another_variants_lock_is_not(self):
        self.lock.rename(self.project / "real.lock")
        self.lock.symlink_to("../real.lock")
        self.site("fetch", "--with", "gpu")
        self.assertTrue(self.lock.is_symlink())
        self.assertHas(self.hpcbuild("fetch", "app", "--lock", "real.lock", code=2), "variant site")
        self.assertTrue(self.entries()["app"]["features"]["gpu"])

    def test_a_probed_external_is_pinned_beside_the_built_version(self):
        self.package("net", words="""
            feature "fast" { about = "Speed" }
            installed { headers = "net.h", version_file = "net.h",
                        version = function(text) return text:match("[%d.]+") end }
        """)
        header = self.write(self.top / "vendor/include/net.h", "1.4")
        built = self.entries()["net"]
        self.variant("site", 'stack { "app" } external "net" { prefix = "%s/vendor" }' % self.top)
        self.site("fetch")
        self.assertEqual(self.entries()["net"], dict(built, external="1.4"))
        header.write_text("1.5")
        self.assertHas(self.site("fetch", "--locked", code=1), "net (external) would be 1.5")
        (self.top / "vendor").rename(self.top / "elsewhere")
        self.assertEqual(self.versions("--locked")["net"], "1.4")


class Update(LockCase):
    def test_one_package_moves_alone(self):
        self.publish(app="1.0 1.1", net="1.0 1.1", tool="1.0 1.1")
        self.assertEqual(self.site("update", "net").out,
                         "net 1.0 -> 1.1\nwill be rebuilt: net, app\n")
        self.assertEqual(self.versions("--locked"), {"app": "1.0", "net": "1.1", "tool": "1.0"})
        self.assertEqual(self.site("update", "net").out, "nothing changes in locks/site.lock\n")
        self.site("fetch", "--locked")

    def test_update_also_moves_what_the_new_version_requires(self):
        self.publish(app="1.0 3.0", net="1.0 2.0", tool="1.0 1.1")
        report = self.site("update", "app", "--json").json
        self.assertCountEqual(report["changes"], [
            {"id": "net", "from": "1.0", "to": "2.0", "details": ["+fast"]},
            {"id": "extra", "from": None, "to": "1.0", "details": []},
            {"id": "app", "from": "1.0", "to": "3.0", "details": []}])
        self.assertCountEqual(report["rebuild"], ["app", "extra", "net"])
        self.assertHas(self.site("update", "app <2").out,
                       "app 3.0 -> 1.0", "extra 1.0: no longer needed", "net 2.0: -fast")

    def test_with_no_name_all_move_and_a_hold_is_explained(self):
        self.publish(net="1.0 1.1 2.0", tool="1.0 1.1")
        self.variant("site", 'stack { "app", "tool" }\nconstrain { "net 1" }')
        before = self.lock.read_bytes()
        self.site("update", "--locked", code=1)
        self.assertEqual(self.lock.read_bytes(), before)
        self.assertHas(self.site("update").out, "net 1.0 -> 1.1", "tool 1.0 -> 1.1",
                       "net is at 1.1", "site.lua:2")

    def test_build_against_spares_dependents_and_other_targets_are_named(self):
        self.variant("site", 'stack { "app", "tool" }\nbuild_against "net 1.0"')
        self.site("update", "--arch", "ppc64le")
        self.publish(net="1.0 1.1")
        self.edit("recipes/net.lua", '"1.1" {', '"1.1" { advisory = "CVE-0000-2",')
        self.edit("recipes/net.lua", "summary", 'abi { breaks = "major" } summary')
        text = self.site("update", "net").out
        self.assertHas(text, "will be rebuilt: net\n", "advisory: net 1.1: CVE-0000-2", "-ppc64le too")

    def test_update_works_on_a_lock_with_no_variant(self):
        self.hpcbuild("fetch", "app", "--lock", "my.lock")
        self.publish(app="1.0 1.1", net="1.0 1.1")
        self.assertEqual(self.hpcbuild("update", "net", "--lock", "my.lock").out,
                         "net 1.0 -> 1.1\nwill be rebuilt: net, app\n")

    def test_bad_names_change_nothing(self):
        self.publish(net="1.0 1.1")
        before = self.lock.read_bytes()
        self.assertHas(self.site("update", "net", "toll", code=2), "did you mean 'tool'")
        self.assertHas(self.site("update", "extra", code=2), "not in this stack")
        self.assertHas(self.hpcbuild("update", "net", code=2), "--variant")
        self.assertEqual(self.lock.read_bytes(), before)


class SavedLocks(LockCase):
    def refused(self, text, place, cause):
        """`place` is a line's number, or the keys that lead to a value."""
        self.lock.write_text(text)
        self.assertHas(self.site("fetch", code=2).err, "locks/site.lock:%s" % place, cause)
        self.assertEqual(self.lock.read_text(), text)

    def test_crlf_a_byte_order_mark_and_capitals_change_nothing(self):
        digest = self.entries()["net"]["source"].encode()
        saved = b"\xef\xbb\xbf" + self.lock.read_bytes().replace(b"\n", b"\r\n").replace(
            digest, digest.upper())
        self.lock.write_bytes(saved)
        self.publish(net="1.0 1.1")
        self.assertHas(self.site("fetch").out, "net 1.0")
        self.assertEqual(self.lock.read_bytes(), saved)

    def test_a_lock_cut_anywhere_is_refused(self):
        whole = self.lock.read_text().rstrip()
        for length in range(1, len(whole), 37):
            self.lock.write_text(whole[:length])
            self.assertHas(self.site("resolve", code=2).err, "locks/site.lock:", "cut short")

    def test_a_truncated_or_conflicted_lock_is_refused(self):
        lines = self.lock.read_text().splitlines(True)
        self.refused("".join(lines[:8]) + '   "ver', 9, "cut short")
        self.refused("", 1, "cut short")
        conflict = ["<<<<<<< HEAD\n", lines[9], "=======\n", lines[9], ">>>>>>> theirs\n"]
        self.refused("".join(lines[:9] + conflict + lines[10:]), 10, "merge conflict")
        self.refused("".join(lines[:9] + conflict[3:] + lines[10:]), 11, "merge conflict")
        self.refused("".join(lines).replace('"format": 3', '"format": 4'), 1, "upgrade")

    def test_every_wrongly_typed_line_is_found(self):
        lines = self.lock.read_text().splitlines(True)
        values = [(index, line) for index, line in enumerate(lines)
                  if '": ' in line and "{" not in line and "format" not in line]
        self.assertGreater(len(values), 8)
        for index, line in values:
            key = line.split(":")[0].strip()
            wrong = "%s: 4.1%s\n" % (key, "," if line.endswith(",\n") else "")
            self.refused("".join(lines[:index] + [wrong] + lines[index + 1:]), " ",
                         key.strip('"') + " must be")

    def test_misspelt_and_missing_fields_are_named(self):
        start = '{"format": 1, "variant": "a,\\"{",\n'
        self.refused(start + '"tragets": {}}', " tragets", "did you mean 'targets'")
        self.refused(start + '"targets": {}, "recipes": [{"url": "a", "commit": "%s"},\n'
                     '{"url": "b"}]}' % ("1" * 40), " recipes[1]", 'has no "commit"')
        self.refused(start + '"targets": {"el9": {"packages": {"net": {"version": 1}}}}}',
                     " targets.el9.packages.net.version", "must be a version")
