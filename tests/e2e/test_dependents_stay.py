"""A provider moves within its range, and what was built against it keeps its RPMs."""
import json

from base_case import BaseCase
from building import built
from publishing_case import PublishingCase
from support import remove_tree

ABI = 'abi { breaks = "major", grows = "minor" }\n'


class StayCase(PublishingCase):
    def ship(self, *arguments, stack=("app",), words="", code=0, **versions):
        """Pins the versions in the variant, and publishes."""
        self.site(*stack, words=words + "\n" + "".join('constrain "%s %s"\n' % pin for pin in versions.items()))
        return self.publish(*arguments, code=code)

    def on_site(self, command, *arguments, **options):
        return self.hpcbuild(command, *arguments, "--variant", "site", **options)

    def lock(self):
        return next(iter(json.loads((self.project / "locks/site.lock").read_text())["targets"].values()))["packages"]

    def kept(self):
        """The earlier releases that the next run would build against."""
        packages = self.on_site("resolve", "--json").packages
        return {name[:-len("@build")]: each["version"] for name, each in packages.items() if name.endswith("@build")}

    def add_words(self, name, words):
        self.edit("recipes/%s.lua" % name, "function build", words + "\nfunction build")


class RealLibraries(StayCase):
    """app links mid and net, and mid links net."""

    def setUp(self):
        super().setUp()
        self.library("net", "1.0 1.1", ABI)
        self.library("mid", links=["net"])
        self.program("app", links=["mid", "net"])

    def app_prints(self):
        return self.node.execute("/opt/hpcbuild/site/app/bin/app").out

    def test_nodes_fetch_only_the_provider_and_an_empty_store_gives_the_same_bytes(self):
        self.ship(net="1.0")
        self.dnf("install", "stack-site")
        before = self.releases()
        self.site("app")
        self.assertHas(self.on_site("update", "net"), "net 1.0 -> 1.1\n", "will be rebuilt: net\n",
                       "the dependents of net stay built against 1.0\n")
        result = self.publish("--locked")
        self.assertEqual(built(result), ["net"])
        self.assertRegex(result.err, r"app +\S+  audited")
        self.dnf("upgrade", "--best")
        self.assertEqual(dict(self.releases().items() - before.items()), {"net-site": "1.1-1"})
        self.assertEqual(self.app_prints(), "app 1.0\nmid 1.0\nnet 1.1\n")

        remove_tree(self.home)
        self.assertEqual(self.on_site("fetch", "--json").packages["net@build"]["version"], "1.0")
        for source in self.project.glob("sources/*"):
            source.unlink()
        self.on_site("verify", "--locked")

    def test_a_failed_audit_refuses_and_its_way_out_works(self):
        self.add_words("net", 'flags { when = "1.1", cppflags = "-Dnet_version=renamed" }')
        for name in ("mid", "app"):
            self.add_words(name, 'flags { cppflags = "-include {net.prefix}/include/name.h" }')
        self.edit("recipes/net.lua", "install -D out", 'mkdir -p "$DESTDIR$PREFIX/include"\n'
                  'case $CPPFLAGS in *renamed*) echo "#define net_version renamed" ;; esac '
                  '>"$DESTDIR$PREFIX/include/name.h"\ninstall -D out')
        self.ship(net="1.0")
        self.assertHas(self.refused("--pin", "net 1.1"), "missing-symbol", "net_version",
                       "hpcbuild update net --rebuild --variant site --pin 'net 1.1'")
        self.assertHas(self.refused("--pin", "net 1.1", "--only", "net"), "Loads: ", "update [NAME] --rebuild")
        self.assertHas(self.on_site("update", "net", "--rebuild", "--pin", "net 1.1"), "rebuilt: net, mid, app\n")
        self.assertEqual(built(self.ship(net="1.1")), ["app", "mid"])

    def use_static_library(self):
        """net has both kinds of library. mid loads the shared one, and app copies from the static one."""
        self.edit("recipes/net.lua", "install -D out", '$CC $CFLAGS -fPIC -c net.c\nmkdir -p "$DESTDIR$PREFIX/lib"\n'
                  'ar rcD "$DESTDIR$PREFIX/lib/libnet.a" net.o\ninstall -D out')
        self.edit("recipes/app.lua", "-lmid -lnet", "-l:libnet.a -lmid")

    def test_a_static_link_is_known_from_the_last_publication(self):
        self.use_static_library()
        self.ship(net="1.0")
        self.assertEqual({name: each.get("static") for name, each in self.lock().items()},
                         {"net": None, "mid": None, "app": {"app-site": ["net"]}})
        result = self.ship(net="1.1")
        self.assertHas(result.err, "app links it statically")
        self.assertEqual(built(result), ["app", "mid", "net"])

    def test_a_static_link_that_the_lock_does_not_know_is_refused(self):
        self.use_static_library()
        self.ship(net="1.0")
        self.edit("locks/site.lock", '"net"\n', '"other"\n')
        self.assertHas(self.refused("--pin", "net 1.1"), "app links net statically", "update net --rebuild")

    def test_a_library_of_headers_alone_counts_as_static(self):
        self.use_headers_alone()
        self.program("app", links=["net"])
        self.edit("recipes/app.lua", "-lnet", "")
        self.ship(net="1.0")
        self.assertEqual(built(self.ship(net="1.1")), ["app", "net"])

    def use_headers_alone(self):
        self.package("net", "1.0 1.1", ABI, 'install -D -m 644 net.h "$DESTDIR$PREFIX/include/net.h"',
                     {"net.h": '#define net_version() "@VERSION@"\n'})

    def test_headers_count_although_they_come_through_another_library_of_headers(self):
        self.use_headers_alone()
        self.package("mid", "1.0", 'depends "net"', 'install -D -m 644 mid.h "$DESTDIR$PREFIX/include/mid.h"',
                     {"mid.h": '#include <net.h>\n#define mid_version() net_version()\n'})
        self.program("app", links=["mid"])
        self.edit("recipes/app.lua", "-lmid", "")
        self.ship(net="1.0")
        self.ship(net="1.1")
        self.dnf("install", "stack-site")
        self.assertEqual(self.app_prints(), "app 1.0\nmid 1.1\n")

    def test_headers_count_in_a_package_that_has_only_a_static_library(self):
        self.use_headers_alone()
        self.package("mid", "1.0", 'depends "net"', '$CC $CPPFLAGS $CFLAGS -c mid.c\n'
                     'mkdir -p "$DESTDIR$PREFIX/lib"\nar rcD "$DESTDIR$PREFIX/lib/libmid.a" mid.o',
                     {"mid.c": '#include <net.h>\nconst char *mid_version(void) { return net_version(); }\n'})
        self.ship(stack=["mid"], net="1.0")
        self.assertEqual(built(self.ship(stack=["mid"], net="1.1")), ["mid", "net"])


class Entries(StayCase):
    """app needs mid, which needs net. Nothing is compiled, and `fetch` stands for a publication
    where the test needs no RPM."""

    def setUp(self):
        super().setUp()
        self.files("net", "share/net", version="1.0 1.1 1.1.1 1.2 2.0", words=ABI + 'feature "mt" {}')
        self.files("mid", "share/mid", version="1.0 1.1", words=ABI + 'depends "net"')
        self.files("app", "share/app", version="1.0 1.1", words='depends "mid"\nfeature "gpu" {}')
        self.pins = {"net": "1.0", "mid": "1.0"}
        self.move()

    def move(self, *arguments, stack=("app 1.0",), words="", **versions):
        self.pins.update(versions)
        exact = "".join('constrain "%s >=%s <%s.1"\n' % (name, pin, pin) for name, pin in self.pins.items())
        self.site(*stack, words=exact + words)
        return self.on_site("fetch", *arguments)

    def assertDropped(self, reason):
        result = self.on_site("fetch")
        self.assertHas(result.err, reason)
        self.assertEqual(self.kept(), {})
        self.assertNotIn("build_against", self.lock()["net"])

    def test_moves_of_two_providers_and_the_way_back(self):
        self.publish()
        for versions, kept, rebuilt in (
                ({"net": "1.1"}, {"net": "1.0"}, ["net"]),
                ({"net": "1.2", "mid": "1.1"}, {"net": "1.0", "mid": "1.0"}, ["mid", "net"]),
                ({"net": "1.0"}, {"mid": "1.0"}, [])):
            self.move(**versions)
            self.assertEqual((self.kept(), built(self.publish("--locked"))), (kept, rebuilt))
        self.assertEqual([name for name in self.published() if "app" in name], ["app-site-1.0-1"])

    def test_only_moves_the_provider_and_the_next_run_has_nothing_to_publish(self):
        self.publish()
        self.assertEqual(built(self.publish("--only", "net", "--pin", "net 1.2")), ["net"])
        self.assertFalse(self.publish("--pin", "net 1.2", "--locked").json["changed"])

    def test_a_move_down_stays_only_within_the_range(self):
        self.move(net="1.1.1")
        self.on_site("update")
        self.move(net="1.1")
        self.assertEqual(self.kept(), {"net": "1.1.1"})
        self.assertHas(self.move(net="1.0").err, "accepts only >=1.1 <2")
        self.assertEqual(self.kept(), {})

    def test_a_move_out_of_range_also_drops_what_was_built_on_the_provider(self):
        self.move(net="1.1", mid="1.1")
        self.assertHas(self.move(net="2.0").err, "accepts only >=1.0 <2", "its dependency net has changed")
        self.assertEqual(self.kept(), {})

    def test_update_drops_the_entries(self):
        self.move(net="1.1", mid="1.1")
        self.assertHas(self.on_site("update", "app"), "stay built against")
        report = self.on_site("update", "mid", "--rebuild", "--json").json
        self.assertEqual((report["rebuild"], self.kept()), (["app"], {"net": "1.0"}))
        self.assertIn({"of": "net", "built_against": "1.0", "why_rebuilt": None}, report["dependents"])
        self.assertHas(self.on_site("update"), "will be rebuilt: mid, app\n")
        self.assertEqual(self.kept(), {})

    def test_each_reason_to_drop_an_entry(self):
        self.write("recipes/fix.patch", "--- a/README\n+++ b/README\n@@ -0,0 +1 @@\n+fixed\n")
        self.move(net="1.2")
        start = self.snapshot("recipes", "locks")
        for name, old, new, reason in (
                ("net", 'release "1.0"', 'release "0.9"', "the recipe no longer lists 1.0"),
                ("net", "license", 'patch "fix.patch" { when = "1.0" }\nlicense', "1.0 has changed"),
                ("net", "install -D README", "install -D -m 600 README", "1.0 has changed"),
                ("net", "license", 'flags { when = "1.2", cflags = "-O1" }\nlicense', "at the same version"),
                ("net", "license", 'advisory "BAD-1" { when = "1.0", severity = "low", rebuild = true }\nlicense',
                 "1.0 has the advisory BAD-1"),
                ("net", "license", 'depends "app" { when = "1.0" }\nlicense', "1.0 needs app"),
                ("mid", 'depends "net"', 'depends "net >=1.1"', "mid needs net >=1.1"),
                ("mid", 'depends "net"', 'depends "net" { kind = "build" }', "mid has it only to build"),
                ("mid", 'depends "net"', 'depends "net" { abi = { breaks = "minor" } }', "mid, built against 1.0"),
                ("app", "license", 'conflicts "net 1.0"\nlicense', "app conflicts with 1.0")):
            with self.subTest(reason=reason):
                for path, content in start.items():
                    if content:
                        self.write(path, content)
                self.edit("recipes/%s.lua" % name, old, new)
                self.assertHas(self.on_site("fetch", "--locked", code=1), "--locked", reason)
                self.assertDropped(reason)

    def test_a_change_that_comes_with_the_move_is_seen(self):
        self.add_words("net", 'flags { cflags = "-O1" }')
        self.assertHas(self.move(net="1.1").err, "1.0 has changed")

    def test_a_new_source_of_the_earlier_release_is_seen(self):
        self.move(net="1.1")
        old = self.lock()["net"]["build_against"]["source"]
        new = self.release("net", "1.0", {"README": "uploaded again"}).split('"')[-2]
        self.edit("recipes/net.lua", old, new)
        self.assertDropped("1.0 has changed")

    def test_a_new_dependency_of_the_provider_rebuilds(self):
        self.files("zip", "share/zip")
        self.add_words("net", 'depends "zip" { when = ">=1.1" }')
        self.assertHas(self.move(net="1.1").err, "1.1 has other dependencies than 1.0")

    def test_an_unpublished_release_may_be_mended_and_an_advisory_on_the_earlier_one_is_not_the_nodes(self):
        self.publish()
        self.move(net="1.2")
        self.add_words("net", 'flags { when = "1.2", cflags = "-O1" }\n'
                       'advisory "BAD-1" { when = "1.0", severity = "critical" }')
        result = self.publish()
        self.assertEqual(built(result), ["net"])
        self.assertLacks(result.err, "is open")
        self.on_site("advisories")

    def test_a_release_that_was_passed_over_is_not_kept(self):
        self.publish()
        self.move(net="1.1")
        self.on_site("update")
        self.assertHas(self.move(net="1.2").err, "none was published against 1.1")

    def test_new_and_changed_dependents_are_built_against_the_entry(self):
        self.files("tool", "share/tool", words='depends "net"')
        self.publish()
        self.move(net="1.1", stack=("app 1.1", "tool"))
        result = self.publish()
        self.assertEqual((built(result), self.kept()), (["app", "net", "tool"], {"net": "1.0"}))
        self.assertHas(self.node.rpm("-qp", "--requires", self.rpm_of(result, "tool")), "net-site >= 1.0~")

    def test_the_variants_own_build_against_comes_first(self):
        self.move(net="1.1")
        self.move(net="1.2", words='build_against "net 1.1.1"')
        self.assertEqual(self.kept(), {"net": "1.1.1"})
        self.move()
        self.assertEqual(self.kept(), {})

    def test_the_variants_own_build_against_cannot_name_a_release_whose_fault_spreads(self):
        self.add_words("net", 'advisory "BAD-1" { when = "1.0", severity = "low", rebuild = true }')
        words = 'constrain "net 1.2"\nbuild_against "net 1.0"\n'
        self.site("app", words=words)
        self.assertHas(self.on_site("resolve", code=2), "site.lua:4", "net 1.0 has the advisory BAD-1")
        self.site("app", words=words + 'accept "BAD-1" { because = "nothing uses that macro" }')
        self.assertEqual(self.kept(), {"net": "1.0"})

    def test_diff_tells_whether_dependents_stay(self):
        self.publish()
        for version, changed in (("1.2", ["net-site"]), ("2.0", ["app-site", "mid-site", "net-site"])):
            report = self.on_site("diff", "--pin", "net " + version, "--json").json
            self.assertEqual(sorted(each["name"] for each in report["packages"]), changed)

    def test_the_earlier_source_survives_gc_and_reaches_a_host_with_no_network(self):
        self.publish()
        self.move(net="1.2")
        self.hpcbuild("gc", "--downloads", "--max-size", "0")
        remove_tree(self.project / "sources")
        self.hpcbuild("gather", self.top / "carried")
        result = self.publish("--locked", "--offline", "--mirror", self.top / "carried",
                              env={"HPCBUILD_HOME": self.top / "offline"})
        self.assertEqual(built(result), ["app", "mid", "net", "net@build"])

    def test_the_kept_release_is_explained_and_is_not_published(self):
        self.move(net="1.2")
        self.publish()
        self.assertHas(self.on_site("why", "net"), "built against 1.0")
        self.assertEqual(self.on_site("export", "spack").out.count("net@"), 1)
        sbom = next(self.repository.glob("*.cdx.json")).read_text()
        self.assertHas(sbom, '"net 1.0"')
        self.assertLacks(sbom, "@build")
        self.assertEqual([path.name.split(".h")[0] for path in self.repository.glob("source/net-*")],
                         ["net-site-1.2-1"])

    def test_an_earlier_release_that_does_not_build_names_the_way_out(self):
        self.edit("recipes/net.lua", "install -D README", 'grep -v "1.0" README\ninstall -D README')
        self.move()
        self.move(net="1.2")
        self.assertHas(self.refused(), "net@build", "hpcbuild update net --rebuild --variant site")

    def test_a_link_or_a_script_that_names_a_file_of_the_earlier_release_is_refused(self):
        self.files("net", "share/net", version="1.0 1.1", words=ABI,
                   script='install -D share/net "bin/$(tr " " - <share/net)"')
        for script in ('ln -s "$tool" bin/mid', 'ln -s "../../net/bin/${tool##*/}" bin/mid',
                       'echo "#!$tool" >bin/mid; chmod +x bin/mid'):
            with self.subTest(script=script):
                self.files("mid", "share/mid", words='depends "net"',
                           script="mkdir bin; tool=$(ls /opt/hpcbuild/site/net/bin/*)\n" + script)
                self.move(net="1.0")
                self.publish()
                self.move(net="1.1")
                self.assertHas(self.refused(), "/net/bin/net-1.0, which net 1.0 has and 1.1 lacks",
                               "hpcbuild update net --rebuild")
                self.on_site("update", "net", "--rebuild")
                self.publish()

    def test_a_lock_without_digests_of_recipes_keeps_the_release_too(self):
        path = self.project / "locks/site.lock"
        lock = json.loads(path.read_text())
        for package in next(iter(lock["targets"].values()))["packages"].values():
            del package["recipe"]
        path.write_text(json.dumps(dict(lock, format=2)))
        self.move()
        self.assertEqual(json.loads(path.read_text())["format"], 2)
        self.move(net="1.1")
        self.assertEqual(self.kept(), {"net": "1.0"})

    def test_a_lost_source_names_the_way_out(self):
        self.move(net="1.1")
        remove_tree(self.home)
        (self.project / "sources/net-1.0.tar.gz").unlink()
        self.assertHas(self.on_site("fetch", code=1), "net@build 1.0", "hpcbuild update net --rebuild")

    def test_flavours_stay_too_and_a_cell_of_other_versions_builds_against_them(self):
        self.write("matrix.lua", 'axes { variant = "site", features = { "", "+mt" } }')
        self.hpcbuild("matrix", "run")
        self.move(net="1.1")
        builds = self.hpcbuild("matrix", "run", "--json").json["builds"]
        self.assertEqual([build["id"] for build in builds if build["status"] == "built"], ["net", "net"])
        self.write("matrix.lua", 'axes { variant = "site", versions = "net 1.2" }')
        builds = self.hpcbuild("matrix", "list", "--json").json["builds"]
        self.assertEqual([build["id"] for build in builds], ["net", "mid", "app"])

    def test_one_cell_that_needs_the_newer_release_decides_for_all(self):
        self.add_words("app", 'depends "net >=1.1" { when = "+gpu" }')
        self.move(net="1.1")
        self.write("matrix.lua", 'axes { variant = "site", features = { "", "+gpu" } }')
        self.hpcbuild("matrix", "run")
        self.assertEqual(self.kept(), {})
        self.assertFalse(self.publish().json["changed"])

    def test_each_slot_has_its_own_entry(self):
        self.files("sched", "share/sched", words='depends "net" { kind = "dlopen", each = true }')
        self.site("sched", "net:1 1.0", "net:2")
        self.publish()
        self.site("sched", "net:1 1.2", "net:2")
        self.assertEqual((self.kept(), built(self.publish())), ({"net:1": "1.0"}, ["net:1"]))

    def test_network_settings_are_shipped_once(self):
        self.add_words("net", 'network_settings { file = "etc/net.conf" }\n'
                       'network_path "ip" { ports = "ip", allow = "use={ports}", off = "use=lo" }')
        policy = 'network { avoid_ports = "eth1", ports = { "eth0", "eth1" } }'
        self.move(words=policy)
        self.publish()
        self.move(net="1.1", words=policy)
        result = self.publish()
        self.assertEqual(built(result), ["net"])
        self.assertLacks(self.node.rpm("-qp", "--provides", *self.repository.glob("network-*.rpm")), "@build")


class OverABase(BaseCase):
    def setUp(self):
        super().setUp()
        self.files("net", "share/net", version="1.0 1.1", words=ABI)
        self.files("mpi", "bin/mpi", words='depends "net"')

    def test_the_stack_stays_although_nothing_in_the_base_needs_the_provider(self):
        self.variant("core", 'stack "net 1.0"')
        self.publish_both()
        self.variant("core", 'stack "net 1.1"')
        self.assertEqual(list(self.on("core", "rpm").packages), ["net"])
        self.assertFalse(self.on("campus", "rpm").json["changed"])
        self.on("campus", "verify")
        self.on("core", "update", "net", "--rebuild")
        self.assertEqual(built(self.on("campus", "rpm")), ["mpi"])

    def test_a_stack_that_needs_the_newer_release_is_rebuilt_alone(self):
        self.publish_both()
        self.core(net="1.1")
        self.assertEqual(built(self.on("core", "rpm")), ["net"])
        self.files("mpi", "bin/mpi", words='depends "net >=1.1"\ndepends "sched"')
        remove_tree(self.home)
        result = self.on("campus", "rpm")
        self.assertHas(self.node.rpm("-qp", "--requires", self.rpm_of(result, "mpi")), "net-core >= 1.1~")
        self.assertFalse(self.on("core", "rpm").json["changed"])

    def test_one_cell_that_needs_the_newer_release_decides_for_the_whole_stack(self):
        self.files("tool", "share/tool", words='depends "net"')
        self.files("mpi", "bin/mpi", words='feature "gpu" {}\ndepends "tool"\ndepends "net >=1.1" { when = "+gpu" }')
        self.publish_both()
        self.core(net="1.1")
        self.on("core", "rpm")
        self.write("matrix.lua", 'axes { variant = "campus", features = { "", "+gpu" } }')
        self.hpcbuild("matrix", "run")
        self.assertEqual(len(list(self.folder("campus").glob("tool-campus-1*.rpm"))), 2)
        result = self.on("campus", "rpm", "--with", "gpu")
        self.assertFalse(result.json["changed"])
        self.assertHas(result.err, "its dependents are built against 1.1, since mpi needs net >=1.1")
