"""What a change rebuilds, and what it leaves alone."""
import hashlib
import json
import shutil

from building import INSTALL, BuildCase, built

PATCH = "--- a/README\n+++ b/README\n@@ -1 +1 @@\n-net 1.0\n+%s\n"


class Rebuild(BuildCase):
    """app needs net, which needs base; tool needs base too."""

    def setUp(self):
        super().setUp()
        self.package("base")
        self.package("net", words='depends "base"\nfeature "mt" { about = "Threads" }\n-- here')
        self.package("app", words='depends "net"')
        self.package("tool", words='depends "base"')
        self.site("app", "tool")
        self.first = self.build("--variant", "site")
        self.assertEqual(built(self.first), ["app", "base", "net", "tool"])

    def again(self, *arguments, **options):
        return built(self.build("--variant", "site", *arguments, **options))

    def test_an_unchanged_stack_comes_from_the_store(self):
        second = self.build("--variant", "site")
        self.assertEqual({package["status"] for package in second.packages.values()}, {"cached"})
        for name, package in second.packages.items():
            self.assertEqual(package["path"], self.first.packages[name]["path"])

    def test_a_step_rebuilds_its_node_and_dependents_and_going_back_is_free(self):
        self.edit("recipes/net.lua", "install -D", "true; install -D")
        self.assertEqual(self.again(), ["app", "net"])
        self.edit("recipes/net.lua", "true; install -D", "install -D")
        self.assertEqual(self.again(), [])

    def test_comments_summaries_ranges_and_file_lists_rebuild_nothing(self):
        for old, new in [("-- here", "-- A comment.\n\n-- here"), ("The net package", "Better"),
                         ('depends "base"', 'depends "base >=1 <9"'),
                         ("-- here", 'abi { breaks = "major", grows = "minor" }\n-- here'),
                         ("-- here", 'subpackage "doc" { summary = "Docs", files = "share/*" }')]:
            self.edit("recipes/net.lua", old, new)
            self.assertEqual(self.again(), [], new)

    def test_no_packaging_or_checking_word_changes_a_build_key(self):
        self.edit("recipes/net.lua", "-- here", """
            description "Longer"  homepage "https://example.org"
            subpackage "doc" { summary = "Docs", files = "share/*", recommended = true }
            account "net" { home = "/var/lib/net" }
            folder "/var/lib/net" { owner = "net", mode = "0700" }
            config_file "/etc/net.conf" { from = "share/README" }
            service "net.service"
            expose "share/README" { into = "/usr/share/net" }
            requires_rpm "bash"  recommends_rpm "less"  conflicts_rpm "old"  provides_rpm "any"  obsoletes_rpm "gone"
            file "share/README" { owner = "net", mode = "0600", config = true }
            scriptlet "post" { run = "true", because = "it is a test" }
            noarch = true
            spack { name = "network" }
            modulefile { set = "NET={prefix}", family = "net" }
            driver "libcard.so.1"
            plugins "lib/*.so" { hosts = "bin/net" }
            waive "missing-library" { names = "libgone.so.1", because = "it is optional" }
            smoke_test "true"
            test "runs" { run = "true" }
            advisory "NET-1" { severity = "low", about = "A fault" }
            upgrade { from = ">=0.9", because = "its state changed" }
            conflicts "base 9" { because = "it is too new" }
            network_settings { file = "share/README" }
        """)
        self.edit("recipes/net.lua", '"MIT"', '"BSD-3-Clause"')
        self.site("app", "tool", words="""
            package "net" { name = "network", release_min = 7, epoch = 2, provides = "net-ohpc",
                            obsoletes = "net-ohpc", uid = 450, restart = true }
            vendor "Example"
            modules { root = "/opt/modulefiles" }
            accept "NET-1" { because = "it is harmless" }
        """)
        self.assertEqual(self.again(), [])

    def test_the_projects_folder_and_the_users_variables_rebuild_nothing(self):
        moved = self.top / "moved here"
        shutil.copytree(str(self.project), str(moved))
        self.assertEqual(self.again("-j1", "--scratch", self.scratch, "--offline", cwd=moved,
                                    env={"CFLAGS": "-O0", "CC": "false", "TZ": "Asia/Tokyo"}), [])

    def test_editing_a_patch_rebuilds(self):
        self.edit("recipes/net.lua", "-- here", 'patch "fix.patch"')
        for text in ("first", "second"):
            self.write("recipes/fix.patch", PATCH % text)
            result = self.build("--variant", "site")
            self.assertEqual(built(result), ["app", "net"])
            self.assertEqual(self.read(result, "net", "share/README"), text + "\n")

    def test_flags_features_and_the_prefix_each_rebuild(self):
        self.edit("recipes/net.lua", "-- here", 'flags { cflags = "-g" }')
        self.assertEqual(self.again(), ["app", "net"])
        self.assertEqual(self.again("--with", "mt"), ["app", "net"])
        self.site("app", "tool", words='package "tool" { prefix = "/opt/tool" }')
        self.assertEqual(self.again(), ["tool"])

    def test_the_key_is_the_hash_of_the_recorded_inputs(self):
        records = [json.loads(path.read_text()) for path in self.home.glob("store/*/builds/*/build.json")]
        self.assertEqual(len(records), 4)
        for record in records:
            text = json.dumps(record["inputs"], sort_keys=True, separators=(",", ":"))
            self.assertEqual(hashlib.sha256(text.encode()).hexdigest(), record["key"])
            self.assertLacks(text, self.top)

    def test_another_source_rebuilds(self):
        self.package("tool", words='depends "base"', script=INSTALL, files={"README": "new\n"})
        result = self.build("--variant", "site")
        self.assertEqual(built(result), ["tool"])
        self.assertEqual(self.read(result, "tool", "share/README"), "new\n")


class Repackage(BuildCase):
    def setUp(self):
        super().setUp()
        self.library("net")
        self.program("app", links=["net"])
        self.site("app")
        self.first = self.publish()

    def files(self):
        """What a rewrite of any file of the repository, or of the lock, would change."""
        paths = [*self.repository.rglob("*"), self.project / "locks/site.lock"]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}

    def test_running_again_touches_nothing(self):
        before = self.files()
        self.assertEqual(built(self.publish()), [])
        self.assertEqual(self.files(), before)

    def test_a_summary_repackages_that_package_and_compiles_nothing(self):
        self.edit("recipes/app.lua", "The app package", "Better words")
        result = self.publish()
        self.assertEqual(built(result), [])
        self.assertEqual(self.published(), ["app-site-1.0-1", "app-site-1.0-2", "net-site-1.0-1"])
        self.assertEqual(self.node.query(self.rpm_of(result, "app"), "--qf", "%{SUMMARY}"),
                         ["Better words"])

    def test_a_deleted_repository_comes_back_from_the_store(self):
        before = self.rpm_of(self.first, "app").read_bytes()
        shutil.rmtree(str(self.project / "dist"))
        result = self.publish()
        self.assertEqual(built(result), [])
        self.assertEqual(self.rpm_of(result, "app").read_bytes(), before)

    def test_another_store_gives_the_same_bytes(self):
        second = self.publish("--out", "elsewhere", env={
            "HPCBUILD_HOME": self.top / "another store", "TZ": "Asia/Tokyo"})
        self.assertEqual(built(second), ["app", "net"])
        for name in ("app", "net"):
            one, other = self.rpm_of(self.first, name), self.rpm_of(second, name)
            self.assertNotEqual(one, other)
            self.assertTrue(one.read_bytes() == other.read_bytes(), name)
