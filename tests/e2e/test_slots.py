"""Slots and `each` edges, from the variant to the installed RPMs. tests/cases/slots has the solver's output."""
import json

from building import built
from publishing_case import PublishingCase

# Like Slurm, `host` has a plugin for each slot of `net`. Each plugin's RUNPATH leads to its own slot.
PLUGIN = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(void)
    {
        void *net = dlopen("libnet.so.1", RTLD_NOW);
        const char *(*version)(void) = net ? dlsym(net, "net_version") : 0;
        return !version || puts(version()) < 0;
    }
"""
HOST = """
    summary "A host of plugins"
    license "MIT"
    %s
    depends "net <3" { kind = "dlopen", each = true, opens = "libnet.so.1", from = "bin/plugin-*" }
    function build(b)
      b:sh(b:expand [[
        mkdir -p "$DESTDIR$PREFIX/bin"
        echo "$CPPFLAGS $LDFLAGS" >"$DESTDIR$PREFIX/flags"
        for net in $(echo {net.prefixes} | tr : ' ' %s); do
          $CC $CFLAGS plugin.c $LDFLAGS -Wl,-rpath,$net/lib -ldl -o "$DESTDIR$PREFIX/bin/plugin-${net##*/}"
        done
      ]])
    end
"""


class SlotCase(PublishingCase):
    def host(self, which=""):
        self.recipe("host", HOST % (self.release("host", "1.0", {"plugin.c": PLUGIN}), which))

    def locked(self):
        targets = json.loads((self.project / "locks/site.lock").read_text())["targets"]
        return next(iter(targets.values()))["packages"]

    def on_site(self, command, *arguments, **options):
        return self.hpcbuild(command, *arguments, "--variant", "site", **options)


class Slots(SlotCase):
    def setUp(self):
        super().setUp()
        self.library("net", "1.0 1.1 2.0 3.0")

    def test_slots_install_side_by_side_and_each_dependent_runs_on_its_own(self):
        self.program("old", links=["net"], words='depends "net <2"')
        self.program("new", links=["net"])
        self.host()
        self.site("old", "new", "host", "net:1", "net:2")
        result = self.publish()
        self.assertEqual(built(result), ["host", "net:1", "net:2", "new", "old"])
        self.assertLacks(self.read(result, "host", "flags"), "site/net")
        self.dnf("install", "host-site")
        self.assertEqual(self.node.installed()["net1-site"], "1.1")
        self.assertEqual(self.node.installed()["net2-site"], "2.0")
        self.dnf("install", "stack-site")
        for program, output in (("old/bin/old", "net 1.1"), ("new/bin/new", "net 2.0"),
                                ("host/bin/plugin-net1", "1.1"), ("host/bin/plugin-net2", "2.0")):
            self.assertHas(self.node.execute("/opt/hpcbuild/site/" + program), output)

    def test_the_audit_finds_a_slot_that_no_plugin_opens(self):
        self.host("| cut -d' ' -f1")
        self.site("host", "net:1", "net:2")
        self.assertHas(self.on_site("build", code=1), "broken-dlopen", "should reach net:2 2.0")

    def test_one_prefix_of_several_slots_is_refused(self):
        self.package("host", words='depends "net" { each = true }\nflags { cflags = "-I{net.include}" }')
        self.site("host", "net:1", "net:2")
        self.assertHas(self.on_site("build", code=2), "each of 2 slots", "{net.prefixes}")

    def test_a_dependent_does_not_inherit_an_each_edge(self):
        self.package("host", words='depends "net" { each = true }')
        self.package("probe", words='depends "host"', script="""
            mkdir -p "$DESTDIR$PREFIX"
            { echo "$LDFLAGS"; ls /opt/hpcbuild/site; } >"$DESTDIR$PREFIX/output"
        """)
        self.site("probe", "net:1", "net:2")
        output = self.read(self.build("--variant", "site"), "probe", "output")
        self.assertHas(output, "site/host")
        self.assertLacks(output, "net1", "net2")

    def test_without_slots_an_each_edge_builds_as_any_other(self):
        self.package("host", words='depends "net" { each = true }')
        self.build("host")
        self.package("host", words='depends "net"')
        self.assertEqual(built(self.build("host")), [])

    def test_the_lock_keeps_an_edge_in_its_slot_until_an_update(self):
        self.package("app", words='depends "net"')
        self.site("app", "net:1")
        self.on_site("fetch")
        self.site("app", "net:1", "net:2")
        self.on_site("fetch")
        self.assertEqual(self.locked()["app"]["slots"], {"net": "1"})
        self.assertEqual(self.locked()["net:2"]["version"], "2.0")
        self.package("app", words='depends "net >=2"')
        self.assertHas(self.on_site("resolve", "--locked", code=1), "app would take net:2, and the lock has net:1")
        self.package("app", words='depends "net"')
        self.assertHas(self.on_site("update"), "takes net:2")
        self.assertEqual(self.locked()["app"]["slots"], {"net": "2"})

    def test_making_slots_moves_no_locked_version_and_no_dependent(self):
        self.package("app", "1.0 1.1", words='depends "net"')
        self.package("newcomer", words='depends "net"')
        self.site("app 1.0", "net 1.0")
        self.on_site("fetch")

        def resolved(*stack):
            self.site(*stack)
            return {name: [package["version"]] + package["depends"]
                    for name, package in self.on_site("resolve", "--json").packages.items()}

        self.assertEqual(resolved("app", "net", "net:2"), {"app": ["1.0", "net"], "net": ["1.0"], "net:2": ["2.0"]})
        self.assertEqual(resolved("app:1", "newcomer", "net:1", "net:2"), {
            "app:1": ["1.0", "net:1"], "newcomer": ["1.0", "net:2"], "net:1": ["1.0"], "net:2": ["2.0"]})
        self.on_site("fetch")
        self.assertEqual(self.locked()["app:1"]["slots"], {"net": "1"})
        self.on_site("update", "net:1")
        self.assertEqual(resolved("app:1", "net:1", "net:2")["net:1"], ["1.1"])

    def test_a_slot_that_leaves_the_stack_is_reported_once(self):
        self.files("net", "share/net", version="1.0 2.0")
        self.site("net:1", "net:2")
        self.assertLacks(self.publish(), "has left")
        self.site("net:2")
        self.assertHas(self.publish(), "net1-site has left the stack", "--drop net1-site")
        self.assertLacks(self.publish(), "has left")

    def test_a_word_on_an_id_that_lacks_or_adds_a_compiler_is_refused(self):
        compiler = 'compiler "new" { cc = "gcc" }\n'
        for word in ('constrain "net:1 1.0"', 'package "net:1" { epoch = 1 }', 'build_against "net:1 1.0"'):
            self.site("net:1 %new", words=compiler + word)
            self.assertHas(self.on_site("resolve", code=2), "site.lua:4: site has no net:1, only net:1%new")
        self.site("net", words=compiler + 'constrain "net %new 1.0"')
        self.assertHas(self.on_site("resolve", code=2), "site has no net%new, only net;")
        self.site("net %gcc")
        self.assertHas(self.on_site("resolve", code=2), "without % gets the build root's gcc")
        self.site("net:1 %new", words=compiler + 'constrain "net:1 %new 1.0"')
        self.assertEqual(self.on_site("resolve", "--json").packages["net:1%new"]["version"], "1.0")

    def test_update_takes_an_id_or_a_name(self):
        self.site("net:1", "net:2")
        self.on_site("fetch")
        self.library("net", "1.0 1.1 1.2 2.0 2.1")
        for word, versions in (("net:1", ["1.2", "2.0"]), ("net", ["1.2", "2.1"]), ("net 1.0", ["1.0", "2.1"])):
            self.on_site("update", word)
            self.assertEqual([self.locked()[name]["version"] for name in ("net:1", "net:2")], versions)

    def test_only_and_log_take_an_id_or_a_name(self):
        self.site("net:1", "net:2", "net:3")
        self.assertEqual(built(self.publish("--only", "net:2")), ["net:2"])
        self.assertEqual(self.published(), ["net2-site-2.0-1"])
        self.assertHas(self.on_site("log", "net:2"), "net:2 2.0")
        self.assertHas(self.hpcbuild("log", "net"), "net:2 2.0")
        self.assertHas(self.on_site("log", "net", code=2), "name one of net:1, net:2, net:3")
        self.assertHas(self.on_site("build", "--only", "net:4", code=2), "it has net:1, net:2, net:3")
        self.assertEqual(built(self.publish("--only", "net")), ["net:1", "net:3"])

    def test_build_against_and_package_take_an_id(self):
        self.library("net", "1.0 1.1 2.0", 'abi { breaks = "major", grows = "minor" }')
        self.program("old", links=["net"], words='depends "net <2"')
        self.site("old", "net:1", "net:2", words="""
            build_against "net:1 1.0"
            package "net" { epoch = 2 }
            package "net:2" { name = "libnet", prefix = "/opt/net" }
        """)
        packages = self.on_site("resolve", "--json").packages
        self.assertEqual({name: (package["version"], package["prefix"]) for name, package in packages.items()}, {
            "old": ("1.0", "/opt/hpcbuild/site/old"), "net:1": ("1.1", "/opt/hpcbuild/site/net1"),
            "net:1@build": ("1.0", "/opt/hpcbuild/site/net1"), "net:2": ("2.0", "/opt/net")})
        self.publish()
        self.dnf("install", "stack-site")
        self.assertEqual(self.node.installed("%{EPOCH}")["libnet"], "2")

    def test_two_slots_cannot_share_a_name_or_a_prefix(self):
        self.site("net:1", "net:2", words='package "net" { name = "net" }')
        self.assertHas(self.on_site("resolve", code=2), "net:1 and net:2 would both be packaged as net")
        self.site("net:1", "net:2", words='package "net" { prefix = "/opt/net" }')
        self.assertHas(self.on_site("build", code=2), "the prefix of net:2, /opt/net")


class Compilers(SlotCase):
    def test_an_id_with_a_percent_sign_goes_through_every_command(self):
        self.library("net")
        self.program("app", links=["net"], words="""
            test "runs" { run = "app" }
            network_settings { environment = true }
            network_path "tcp" { ports = "ip", deny = "APP_AVOID={ports}" }
        """)
        self.site("app:1", "app:1 %name", words="""
            compiler "name" { cc = "gcc" }
            network { avoid_ports = "eth9" }
        """)
        result = self.publish()
        self.assertEqual(built(result), ["app:1", "app:1%name", "net"])
        self.dnf("install", "app1-name-site")
        self.assertHas(self.node.execute("/opt/hpcbuild/site/app1-name/bin/app"), "app 1.0")
        self.assertHas(self.on_site("why", "app:1 %name"), "site -> app:1%name")
        self.assertHas(self.on_site("test", "--only", "app:1%name"), "app:1%name")
        self.on_site("verify", "--only", "app:1%name")
        self.on_site("doctor")
        self.hpcbuild("lint")
