"""Updates that rebuild, and publish, only what they must."""
from building import BuildCase, built

ABI = 'abi { breaks = "major", grows = "minor" }'


class Updates(BuildCase):
    def setUp(self):
        super().setUp()
        self.library("net", "1.0 1.1 2.0", ABI)
        self.library("mid", links=["net"])
        self.program("app", links=["mid", "net"])

    def ship(self, version, against="1.0", **options):
        self.site("app", words='constrain "net %s"\nbuild_against "net %s"' % (version, against))
        return self.publish(**options)

    def test_a_dependency_moves_while_its_dependents_keep_their_rpms(self):
        self.ship("1.0")
        self.dnf("install", "stack-site")
        result = self.ship("1.1")
        self.assertEqual(built(result), ["net"])
        self.assertRegex(result.err, r"app +\S+  audited")
        self.assertEqual(self.published(),
                         ["app-site-1.0-1", "mid-site-1.0-1", "net-site-1.0-1", "net-site-1.1-1"])
        self.dnf("upgrade", "--best")
        self.assertEqual(self.node.execute("/opt/hpcbuild/site/app/bin/app").out,
                         "app 1.0\nmid 1.0\nnet 1.1\n")

    def test_from_an_empty_store_the_older_release_is_built_and_not_published(self):
        self.assertEqual(built(self.ship("1.1")), ["app", "mid", "net", "net@build"])
        self.assertNotIn("net-site-1.0-1", self.published())
        self.assertEqual(built(self.publish("--locked", "--only", "mid")), [])

    def test_dependents_are_audited_against_what_is_shipped(self):
        self.edit("recipes/net.lua", "function build",
                  'flags { when = "1.1", cppflags = "-Dnet_version=renamed" }\nfunction build')
        self.assertHas(self.ship("1.1", code=1), "missing-symbol", "net_version", "net 1.1")

    def test_a_release_outside_the_range_is_refused_before_any_build(self):
        self.assertHas(self.ship("2.0", code=1), "built against net 1.0, accepts >=1.0 <2")
        self.edit("recipes/app.lua", 'depends "net"', 'depends "net >=1.1"')
        self.assertHas(self.ship("1.1", code=1), "app needs net >=1.1", "build_against")
        self.assertFalse((self.home / "logs").exists())

    def test_an_urgent_patch_changes_one_package_even_when_every_key_has_changed(self):
        self.site("app")
        self.publish()
        # It stands in for an update of the host's compiler, which is in every key too.
        self.site("app", words='cpu "x86-64-v2"\n'
                  'amend "app" (function() flags { cppflags = "-DFIXED" } end)')
        before = set(self.repository.glob("*.rpm"))
        self.publish("--only", "app")
        self.assertEqual([path.name.split(".h")[0] for path in
                          set(self.repository.glob("*.rpm")) - before], ["app-site-1.0-2"])
