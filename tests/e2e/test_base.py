"""`builds_on`: resolving and building over a base, and what the other commands tell about it."""
import json
import platform
import unittest

from base_case import CUDA, BaseCase
from building import built


class Resolving(BaseCase):
    def test_the_bases_nodes_keep_their_versions_and_names(self):
        net = self.on("campus", "resolve").packages["net"]
        self.assertEqual([net[key] for key in ("variant", "version", "rpm_name", "prefix")],
                         ["core", "1.0", "net-core", "/opt/hpcbuild/core/net"])
        self.assertHas(self.hpcbuild("resolve", "--variant", "campus"), "net 1.0  (from core)", "\nsched 1.0")

    def test_the_bases_lock_decides_and_is_never_written(self):
        self.on("campus", "fetch")
        self.assertFalse((self.project / "locks/core.lock").exists())
        self.assertHas(self.error_of("campus", "resolve", "--locked", code=1), "locks/core.lock", "base of campus")
        self.on("core", "fetch")
        self.core(net=">=1")
        before = (self.project / "locks/core.lock").read_text()
        self.assertEqual(self.on("campus", "update").json["changes"], [])
        self.assertHas(self.error_of("campus", "update", "net"), "hpcbuild update net --variant core")
        self.assertEqual(self.on("campus", "resolve", "--locked").packages["net"]["version"], "1.0")
        self.assertEqual((self.project / "locks/core.lock").read_text(), before)
        targets = json.loads((self.project / "locks/campus.lock").read_text())["targets"]
        self.assertEqual([list(target["packages"]) for target in targets.values()], [["mpi"]])

    def test_a_listed_package_gets_a_node_of_its_own(self):
        self.campus('stack "net"')
        packages = self.on("campus", "resolve", "--with", "cuda").packages
        self.assertEqual(packages["mpi"]["depends"], ["net"])
        self.assertEqual(packages["sched"]["depends"], ["core/net"])
        self.assertEqual({name: package["rpm_name"] for name, package in packages.items()},
                         {"core/net": "net-core", "sched": "sched-core",
                          "net": "net-campus_cuda", "mpi": "mpi-campus_cuda"})
        self.assertFalse(packages["core/net"]["features"]["cuda"])

    def test_two_copies_never_meet_in_one_process(self):
        self.files("mpi", "bin/mpi", words='depends "net"\ndepends "sched"')
        self.campus('stack "net"')
        self.assertHas(self.error_of("campus", "resolve", code=1), "net", "sched")
        self.files("mpi", "bin/mpi", words='depends "net"\ndepends "sched" { kind = "run" }')
        self.on("campus", "resolve")

    def test_a_demand_that_the_base_cannot_meet_names_the_bases_line(self):
        for arguments in (["--with", "cuda"], ["net 2"], ["--pin", "net 2"]):
            self.assertHas(self.error_of("campus", "resolve", *arguments, code=1), "variants/core.lua:2")
        self.assertEqual(self.on("campus", "resolve", "net 1").packages["net"]["variant"], "core")

    def test_without_leaves_the_base_alone(self):
        self.core(words='with "cuda"')
        self.campus('without "cuda"')
        self.assertTrue(self.on("campus", "resolve").packages["net"]["features"]["cuda"])

    def test_bad_bases_are_refused_at_their_line(self):
        for words, cause in [('builds_on "campus"', "in a circle"), ('builds_on "tcp"', "no base of its own"),
                             ('cpu "x86-64-v3"', "built for x86-64-v3")]:
            self.core(words=words)
            self.campus('cpu "x86-64-v2"')
            self.assertHas(self.error_of("campus", "resolve"), "campus.lua:1: ", cause)
            self.assertHas(self.hpcbuild("lint", "campus", code=1), cause)
        for base, cause in [("campus", "cannot build on itself"), ("cor", "'core'")]:
            self.variant("campus", 'builds_on "%s"\nstack "mpi"' % base)
            self.assertHas(self.error_of("campus", "resolve"), "campus.lua:1: ", cause)

    def test_words_that_could_not_reach_the_base_are_refused(self):
        for words in ('amend "net" (function() end)', 'package "net" { epoch = 1 }', 'build_against "net 1.0"'):
            self.campus(words)
            self.assertHas(self.error_of("campus", "resolve"), "campus.lua:3: ", "belongs to the base core")
        self.variant("common", 'amend "net" (function() end)')
        self.core(words='extends "common"')
        self.campus('extends "common"')
        self.on("campus", "resolve")

    def test_two_packages_cannot_share_a_name(self):
        self.core(words='package "net" { name = "net" }')
        self.campus('stack "net"\npackage "net" { name = "net" }')
        self.assertHas(self.error_of("campus", "resolve"), "campus.lua:4: ", "base core")

    def test_one_name_cannot_mean_two_compilers_across_an_edge(self):
        self.files("net", "share/net", words=CUDA + 'compiler_bound { because = "Fortran modules" }')
        compiler = 'compiler "new" { prefix = "/absent/%s", cc = "gcc", rpm = false }\n'
        self.core(words=compiler % "gcc14" + 'stack "net %new"')
        self.campus(compiler % "gcc15" + 'stack "mpi %new"')
        self.assertHas(self.error_of("campus", "resolve"), "campus.lua:3: mpi%new would use net%new", "core.lua:3")
        self.campus(compiler % "gcc14" + 'stack "mpi %new"')
        self.assertEqual(self.on("campus", "resolve").packages["net%new"]["variant"], "core")

    def test_external_on_the_command_line_places_the_bases_external(self):
        self.recipe("vendor", 'installed { headers = "vendor.h" }')
        self.files("net", "share/net", words='depends "vendor"')
        self.edit("recipes/mpi.lua", 'depends "net +cuda" { when = "+cuda" }', 'depends "vendor"')
        packages = self.on("campus", "resolve", "--external", "vendor=3.1").packages
        self.assertEqual([packages["vendor"][key] for key in ("variant", "version")], ["core", "3.1"])
        self.assertEqual(packages["mpi"]["rpm_name"], "mpi-campus")

    def test_an_external_in_place_of_the_bases_build_is_a_flavour(self):
        self.assertEqual(self.on("campus", "resolve", "--external", "net=1.5").packages["mpi"]["rpm_name"],
                         "mpi-campus_extnet")
        self.campus('external "net" { version = "1.5" }')
        self.assertEqual(self.on("campus", "resolve").packages["mpi"]["rpm_name"], "mpi-campus")

    def test_why_asks_the_base(self):
        self.assertHas(self.hpcbuild("why", "net", "--variant", "campus"), "of the base core",
                       "campus -> mpi -> net", "core -> sched -> net", "core asked for net 1.0",
                       "mpi-campus requires (net-core")
        self.campus('stack "net"')
        self.assertHas(self.hpcbuild("why", "core/net", "--variant", "campus"), "core -> sched -> net")
        self.assertHas(self.hpcbuild("why", "net", "--variant", "campus"), "the newest release")
        self.hpcbuild("lint", "campus")

    def test_the_bases_name_may_come_before_a_bare_name_or_an_id(self):
        self.variant("core", 'stack { "net:1", "net:2" }')
        self.campus('stack "net:2"')
        self.assertHas(self.hpcbuild("why", "core/net", "--variant", "campus"), "core -> net:1", "core -> net:2")
        self.assertLacks(self.hpcbuild("why", "net", "--variant", "campus"), "core -> net:2")
        for name in ("net", "net:2"):
            self.assertHas(self.error_of("campus", "update", "core/" + name), "update %s --variant core" % name)

    def test_only_the_base_can_accept_its_advisories(self):
        self.edit("recipes/net.lua", "function build", 'advisory "CVE-1" { severity = "critical" }\nfunction build')
        accept = 'accept "CVE-1" { because = "we are offline" }'
        self.campus(accept)
        self.assertHas(self.hpcbuild("advisories", "--variant", "campus", code=1), "in the base core",
                       "has effect only there")
        self.core(words=accept)
        self.on("campus", "advisories")


class Building(BaseCase):
    def test_the_base_is_built_once_with_its_own_keys(self):
        self.core(words='amend "net" (function() flags { cflags = "-DSITE" } end)')
        self.campus('cpu "x86-64-v2"\nwithout "cuda"\nstack "net"')
        self.assertEqual(built(self.on("campus", "build", "--only", "mpi")), ["mpi", "net"])
        self.assertEqual(built(self.on("campus", "build", "--only", "core/net")), ["core/net"])
        above = self.on("campus", "build")
        self.assertEqual(built(above), ["sched"])
        alone = self.on("core", "build")
        self.assertEqual(built(alone), [])
        self.assertEqual(alone.packages["net"]["key"], above.packages["core/net"]["key"])
        self.assertEqual(self.on("campus", "log", "core/net").json["log"], alone.packages["net"]["log"])

    @unittest.skipUnless(platform.machine() == "x86_64", "this host is not x86_64")
    def test_the_stack_takes_the_bases_cpu(self):
        self.package("mpi", script='mkdir -p "$DESTDIR$PREFIX"; echo $CFLAGS >"$DESTDIR$PREFIX/flags"')
        self.core(words='cpu "x86-64-v2"')
        self.assertHas(self.read(self.on("campus", "build", "--only", "mpi"), "mpi", "flags"), "-msse4.2")

    def test_doctor_and_fetch_cover_the_base(self):
        self.files("sched", "bin/sched", words='system "absent" { debian = "no-such", el = "no-such" }')
        self.assertEqual(self.on("campus", "doctor", code=1).json["missing_packages"], ["no-such"])
        self.assertTrue(self.on("campus", "fetch").packages["sched"]["digest"])


class Network(BaseCase):
    def setUp(self):
        super().setUp()
        words = 'network_path "tcp" { ports = "ip", deny = "skip={ports}" }\nnetwork_settings { file = "etc/conf" }\n'
        self.files("net", "share/net", words=words)
        self.files("mpi", "bin/mpi", words=words + 'depends "net"')

    def test_the_stack_follows_the_bases_policy_and_ships_only_its_own_settings(self):
        self.core(words='network { avoid_ports = "eth1" }')
        report = self.on("campus", "network").json
        self.assertEqual({path["package"]: path["closed"] for path in report["paths"]}, {"net": True, "mpi": True})
        self.assertEqual([file["path"] for file in report["files"]], ["/opt/hpcbuild/campus/mpi/etc/conf"])

    def test_a_policy_that_cannot_reach_the_base_is_refused(self):
        self.campus('network { avoid_ports = "eth1" }')
        self.assertHas(self.error_of("campus", "network"), "campus.lua:3: ", "net would stay open")
        self.campus('network { avoid_ports = "eth1" }\nstack "net"')
        paths = self.on("campus", "network").json["paths"]
        self.assertEqual({path["package"]: path["closed"] for path in paths},
                         {"core/net": False, "net": True, "mpi": True})
