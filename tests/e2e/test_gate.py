"""The gate's five rules: what each refuses, and that the way out which it names works."""
import json
import re

from building import GATE, INSTALL
from publishing_case import PublishingCase
from support import HPCBUILD


class AsAsked(PublishingCase):
    def setUp(self):
        super().setUp()
        self.files("app", "bin/app")
        self.files("tool", "bin/tool")
        self.site("app", "tool")

    def test_an_rpm_that_differs_from_its_description_is_refused(self):
        self.publish("--out", "trial")
        # Changing the description stands in for an rpmbuild that does not follow it.
        path = next(self.home.glob("store/*/packages/app-site-*/package.json"))
        description = json.loads(path.read_text())
        rpm = description["rpms"][0]
        rpm["requires"].append("libx.so.1")
        rpm["provides"].remove(next(each for each in rpm["provides"] if "-devel" in each))
        next(each for each in rpm["files"] if each["path"].endswith("bin/app"))["mode"] = "0700"
        next(each for each in rpm["files"] if "modulefiles" in each["path"]).update(owner="app", flags=["config"])
        rpm["files"].append({"path": "/opt/more", "type": "file", "mode": "0644", "owner": "root", "group": "root"})
        description["rpms"].append({"name": "app-site-debuginfo"})
        path.chmod(0o644)
        path.write_text(json.dumps(description))
        self.assertHas(self.refused(), "app-site lacks Requires: libx.so.1", "has Provides: app-site-devel",
                       "bin/app with the mode 100755, not 100700", "app-site lacks /opt/more",
                       "app/site as root:root, not as app:root %config",
                       "rpmbuild did not make app-site-debuginfo")
        self.assertFalse((self.project / "dist").exists())

    def test_a_lost_rpm_that_the_run_does_not_build_is_refused(self):
        rpm = self.rpm_of(self.publish(), "tool")
        rpm.unlink()
        self.assertHas(self.refused("--only", "app"), rpm.name + " is lost", "leave out --only")
        self.publish()
        self.assertTrue(rpm.exists())


class Closed(PublishingCase):
    def test_an_interpreter_that_nothing_provides_is_refused(self):
        script = "echo '#!/usr/bin/no-such-shell' >bin/app"
        self.files("app", "bin/app", script=script)
        self.site("app")
        way_out = re.search('requires_rpm "/usr/bin/no-such-shell"', self.refused()).group()
        self.files("app", "bin/app", script=script, words=way_out)
        self.publish()

    def test_a_broken_range_is_refused_before_any_build(self):
        self.files("net", "share/net", words='feature "mt" { about = "Threads" }')
        self.files("app", "bin/app", words='depends "net"')
        self.files("base", "share/base")
        self.edit("recipes/net.lua", "function build", 'depends "base"\nfunction build')
        self.site("app")
        self.publish()
        self.publish("--with", "mt")
        self.files("base", "share/base", version="2.0", script="exit 1")
        self.assertHas(self.refused("--only", "base"), "net-site 1.0 needs (base-site", "leave out --only")
        drop = re.search(r"--drop (\S+)", self.refused()).group(1)
        self.assertEqual(sorted(drop.split(",")), ["app-site_mt", "net-site_mt", "stack-site_mt"])
        self.files("base", "share/base", version="2.0")
        self.publish("--drop", drop)

    def test_a_new_soname_is_refused_while_a_kept_package_needs_the_old(self):
        self.library("net")
        self.program("app", links=["net"])
        self.site("app")
        self.publish()
        recipe = self.project / "recipes/net.lua"
        recipe.write_text(recipe.read_text().replace("libnet.so.1", "libnet.so.2"))
        self.assertHas(self.refused("--only", "net"), "Closed: app-site 1.0 needs net-site(libnet.so.1)")

    def test_a_renamed_package_must_obsolete_its_old_name(self):
        self.files("app", "bin/app", "share/gui", words='subpackage "gui" { files = "share/gui" }')
        self.site("app")
        self.publish()
        self.new_node("stack-site")
        self.files("app", "bin/app", "share/gui", words='subpackage "gui" { files = "share/gui" }',
                   script="echo more >>bin/app")
        self.site("app", words='package "app" { name = "renamed" }')
        self.assertHas(self.refused("--drop", "app-site"), "a node with the dropped app-site cannot install")
        obsoletes = re.search('obsoletes = ".*?"', self.refused()).group()
        self.site("app", words='package "app" { name = "renamed", %s }' % obsoletes)
        result = self.publish()
        self.assertHas(result.err, "renamed takes the place of app-site")
        self.assertNotIn("distro_sync", result.json)
        self.dnf("upgrade", "--best")
        self.assertEqual(sorted(self.releases()), ["renamed", "renamed-gui", "stack-site"])


class Loads(PublishingCase):
    def setUp(self):
        super().setUp()
        self.library("net")
        self.program("app", links=["net"])
        self.site("app")
        self.publish()

    def rename_the_symbol(self):
        for name in ("net", "app"):
            self.edit("recipes/%s.lua" % name, "$CC ", "$CC -Dnet_version=renamed ")

    def test_a_lost_symbol_is_refused_until_the_dependent_is_rebuilt(self):
        self.new_node("stack-site")
        self.rename_the_symbol()
        self.assertRegex(self.refused("--only", "net"),
                         "app-site 1.0 takes net_version from net-site.*\nWay out: leave out --only$")
        self.publish()
        self.dnf("upgrade", "--best")
        self.assertHas(self.node.execute("/opt/hpcbuild/site/app/bin/app").out, "net 1.0")

    def test_a_new_package_may_not_need_more_than_the_kept_library_has(self):
        self.rename_the_symbol()
        self.assertHas(self.refused("--only", "app"), "app-site 1.0 takes renamed from net-site")

    def test_a_moved_prefix_is_refused_and_only_brings_it_along(self):
        self.site("app", words='package "net" { prefix = "/opt/elsewhere" }')
        self.assertHas(self.refused("--only", "net"), "expects net-site in /opt/hpcbuild/site/net")
        self.publish("--only", "app")
        self.assertIn("net-site-1.0-2", self.published())

    def test_a_library_that_leaves_the_runpath_is_refused(self):
        self.site("app", words='package "net" { libdir = "lib64" }')
        recipe = self.project / "recipes/net.lua"
        recipe.write_text(recipe.read_text().replace("$PREFIX/lib/", "$PREFIX/lib64/"))
        self.assertHas(self.refused("--only", "net"), "the folder /opt/hpcbuild/site/net/lib from net-site")
        self.assertHas(self.refused("--only", "app"), "takes libnet.so.1 from net-site")

    def test_symbols_are_in_the_details_so_the_record_stays_small(self):
        self.assertLacks((self.repository / "hpcbuild.json").read_text(), "net_version")
        self.assertHas(self.command("zcat", *self.repository.glob("details/app-*")).out, "net_version")

    def test_lost_details_are_read_from_the_rpms_again(self):
        for path in self.repository.glob("details/*"):
            path.unlink()
        self.rename_the_symbol()
        self.assertHas(self.refused("--only", "net"), "takes net_version from net-site")
        self.publish()


class MovesOn(PublishingCase):
    def setUp(self):
        super().setUp()
        self.site("app")

    def test_rpm_cannot_replace_a_folder_however_long_ago_it_was_published(self):
        self.files("app", "share/data/a")
        self.publish()
        self.new_node("app-site")
        self.files("app", "share/other/a")
        self.publish("--keep", "1")
        self.files("app", "share/data")
        self.assertHas(self.refused(), "app/share/data as a file", "had a folder there")
        self.files("app", "share/other/a", script="ln -s other share/data")
        self.assertHas(self.refused(), "app/share/data as a link", 'package "app" { prefix')
        self.site("app", words='package "app" { prefix = "/opt/app2" }')
        self.publish()
        self.dnf("upgrade", "--best")
        self.assertTrue((self.node.root / "opt/app2/share/data/a").exists())

    def test_rpm_cannot_make_a_folder_of_a_link_to_one(self):
        self.files("app", "share/other/a", script="ln -s other share/data")
        self.publish()
        self.files("app", "share/other/a", "share/data/a")
        self.assertHas(self.refused(), "share/data as a folder", "had a link to a folder there")

    def test_the_changes_of_type_that_rpm_can_make_pass(self):
        self.files("app", "share/to_folder", "share/to_link", "share/a",
                   script="ln -s a share/link_to_folder; ln -s a share/link_to_file")
        self.publish()
        self.new_node("app-site")
        self.files("app", "share/to_folder/a", "share/link_to_folder/a", "share/link_to_file", "share/a",
                   script="ln -s a share/to_link")
        self.publish()
        self.dnf("upgrade", "--best")
        self.node.rpm("-V", "--nouser", "--nogroup", "app-site")

    def test_a_renamed_subpackage_is_obsoleted_and_may_come_back(self):
        def publish_with(subpackage):
            self.files("app", "bin/tool", "share/a", words='subpackage "%s" { files = "bin/*" }' % subpackage)
            return self.publish()
        publish_with("tools")
        oldest = self.new_node("stack-site")
        publish_with("utils")
        before = self.snapshot()
        self.assertFalse(self.publish().json["changed"])
        self.assertEqual(self.snapshot(), before)
        self.new_node("stack-site")
        publish_with("tools")
        wanted = {"app-site": "1.0-3", "app-site-tools": "1.0-3", "stack-site": "1-1"}
        for self.install_root in (self.node, oldest):
            self.dnf("upgrade", "--best")
            self.assertEqual(self.releases(), wanted)
        self.new_node("app-site-tools", "stack-site")
        self.assertEqual(self.releases(), wanted)

    def test_lost_programs_and_features_are_reported(self):
        self.files("app", "bin/app", "bin/old", words='feature "x" { about = "X", default = true }')
        self.publish()
        self.files("app", "bin/app")
        self.assertHas(self.publish().err, "app-site loses the program old", "app-site loses the feature x")

    def describe_class(self, settings, *inventory):
        arch = self.command("uname", "-m").out.strip()
        self.write("recipes/variants/old", "\n".join(inventory).replace("ARCH", arch) + "\nEND\n")
        self.site("app", words='package "app" { name = "app"%s }\nnode_class "old" { inventory = "old" }' % settings)

    def test_a_node_class_must_reach_the_packages_that_replace_its_own(self):
        self.files("app", "bin/app")
        old_app = ("N app 1:0.9-1 ARCH", "P app = 1:0.9-1")
        self.describe_class("", *old_app)
        self.assertHas(self.refused(), "the node class old would keep app-1:0.9-1", "{ epoch = 1 }")
        self.describe_class(", epoch = 1", *old_app, "N plugin 1-1 ARCH", "P plugin = 1-1", "R app = 1:0.9-1")
        self.assertHas(self.refused(), "the node class old cannot upgrade", "plugin-1-1")
        self.describe_class(", epoch = 1", *old_app, "F -rw-r--r-- :1 /opt/hpcbuild/site/app/bin/app/x")
        self.assertHas(self.refused(), "has the folder /opt/hpcbuild/site/app/bin/app")
        self.describe_class(", epoch = 1", *old_app)
        self.publish()


class OneNameOneThing(PublishingCase):
    def test_a_flavours_name_keeps_its_features(self):
        gpu = 'feature "gpu" { about = "GPU" }\n'
        self.files("net", "share/net", words=gpu)
        self.files("app", "bin/app", words=gpu + 'depends "net"')
        self.site("app")
        self.publish("--with", "gpu")
        self.assertHas(self.refused("net +gpu"), "app-site_gpu was published with app+gpu")

    def test_two_variants_cannot_generate_one_name(self):
        self.files("app", "bin/app", "share/gpu", words='subpackage "gpu" { files = "share/gpu" }')
        self.site("app")
        self.variant("site-gpu", 'stack "app"')
        self.hpcbuild("rpm", "--variant", "site-gpu")
        self.assertHas(self.refused(), "the variant site-gpu has published app-site-gpu too")
        self.site("app", words='package "app" { name = "other" }')
        self.publish()

    def start_slow_run(self, *arguments):
        run = self.start(HPCBUILD, "rpm", "--variant", "site", "--scratch", self.scratch, *arguments)
        self.wait_at_gate()
        return run

    def test_a_run_that_was_overtaken_does_not_undo_the_newer_one(self):
        self.package("app", script=GATE + INSTALL)
        self.site("app")
        slow = self.start_slow_run()
        self.files("app", "share/fixed")
        self.publish()
        before = self.snapshot()
        self.open_gate()
        self.assertHas(self.finish(slow, code=1), "overtaken", "changed app-site", "Way out")
        self.assertEqual(self.snapshot(), before)

    def test_two_runs_that_change_different_packages_both_publish(self):
        self.package("app", script=GATE + INSTALL)
        self.files("tool", "bin/tool")
        self.site("app", "tool")
        slow = self.start_slow_run("--only", "app")
        self.publish("--only", "tool")
        self.open_gate()
        self.finish(slow)
        self.assertEqual(self.published(), ["app-site-1.0-1", "tool-site-1.0-1"])
        self.assertHas((self.project / "locks/site.lock").read_text(), '"app-site"', '"tool-site"')

    def test_a_run_is_also_overtaken_through_previous(self):
        self.package("app", script=GATE + INSTALL)
        self.site("app")
        self.files("tool", "bin/tool")
        self.publish("tool", "--only", "tool")
        slow = self.start_slow_run("--out", "fresh", "--previous", "dist")
        self.files("app", "share/fixed")
        self.publish()
        self.open_gate()
        self.assertHas(self.finish(slow, code=1), "overtaken")
        self.assertFalse((self.project / "fresh").exists())
