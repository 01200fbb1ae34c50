"""The tree that a failure keeps: the command that opens it, --retry, and how long it stays."""
import os
import shutil
import time
import unittest
from pathlib import Path

from building import INSTALL, built
from kept_tree_case import KeptTreeCase
from support import HPCBUILD

MEND = "sed -i s/oops/0/ two.c"


class PrintedCommand(KeptTreeCase):
    def assert_opens_objects_and_result(self, phase, *cause):
        self.assertEqual((self.failure["package"], self.failure["phase"]), ("app", phase))
        self.assertHas(self.failure["cause"], *cause)
        self.assertHas(Path(self.failure["log"]).read_text(), "-c one.c", *cause)
        self.assertEqual(self.in_tree("ls one.o; command -v app"), "one.o\n/opt/hpcbuild/site/app/bin/app\n")

    def test_after_a_smoke_test(self):
        self.app("int two = 3;\n", 'smoke_test "app"')
        self.fail_once()
        self.assert_opens_objects_and_result("audit", "smoke-test", "exits with 3")
        self.pasted("-- app", code=3)

    def test_after_a_check_of_the_installed_files(self):
        self.app("int two;\n")
        self.edit("recipes/app.lua", "make install", "make install; mkfifo $DESTDIR$PREFIX/pipe")
        self.fail_once()
        self.assert_opens_objects_and_result("install", "/pipe")

    def test_after_packaging_whose_mending_compiles_nothing(self):
        self.app("int two;\n", 'config_file "/etc/app.conf" { from = "etc/absent" }')
        self.assertEqual(self.trees(), [])
        result = self.hpcbuild("rpm", "--variant", "site", "--json", code=None)
        self.assertNotEqual(result.code, 0)
        self.failure, = result.json["failures"]
        self.assert_opens_objects_and_result("package", "etc/absent")
        self.edit("recipes/app.lua", "etc/absent", "bin/app")
        self.assertEqual(built(self.publish()), [])
        self.assertEqual(self.trees(), [])

    def test_a_stored_build_that_fails_a_new_test_is_shown_without_objects(self):
        self.app("int two = 3;\n")
        self.publish()
        self.edit("recipes/app.lua", "function", 'smoke_test "app"\nfunction')
        self.fail_once()
        self.assertIsNone(self.failure["tree"])
        self.assertHas(self.pasted("-- app", code=3).err, "no objects")
        self.assertHas(self.hpcbuild("log", "app").out, "-c one.c", "exits with 3")

    def test_a_build_that_fails_only_under_verify(self):
        self.app("int two;\n")
        self.edit("recipes/app.lua", "make install", "make install; ! grep -q other.040trees /proc/self/mountinfo")
        self.publish()
        self.fail_once("verify", "--variant", "site")
        self.assertEqual(self.in_tree("touch one.o; ls one.o; app"), "one.o\n")

    def test_a_package_in_usr(self):
        self.app("int two = 3;\n", 'smoke_test "app"')
        self.site("app", words='package "app" { prefix = "/usr" }')
        self.fail_once()
        self.pasted("-- /usr/bin/app", code=3)
        self.pasted("--retry -- sed -i s/3/0/ two.c")

    def test_it_keeps_odd_options_and_outlives_an_edit_of_the_recipe(self):
        self.app(words='feature "fast" {}', folder="our recipes")
        self.package("top", words='depends "app"')
        self.fail_once("build", "top >=1", "--with", "fast", "--recipes", "our recipes",
                       "--scratch", self.top / "it's fast")
        self.assertEqual(self.failure["phase"], "build")
        self.edit("our recipes/app.lua", "make -j1", "make -j1 V=1")
        result = self.pasted("-- ls one.o")
        self.assertHas(result.err, self.failure["tree"], "has changed since")
        self.pasted("--fresh -- ls one.o", code=2)

    def test_a_matrix_cell_that_stands_apart(self):
        self.app(words='depends "base"')
        self.package("base", "1.0 2.0")
        self.package("net", "1.0 2.0")
        self.site("app", "net")
        self.hpcbuild("fetch", "--variant", "site")
        self.package("base", "1.0 2.0 3.0")
        self.write("matrix.lua", 'axes { variant = "site", versions = "net 1" }')
        cell, = self.hpcbuild("matrix", "run", "--json", code=1).json["cells"]
        self.failure, = cell["failures"]
        self.assertEqual(self.in_tree("ls one.o; cat /opt/hpcbuild/site/base/share/README"), "one.o\nbase 2.0\n")
        log, = self.project.glob("dist/matrix/failed-logs/*")
        self.assertEqual(log.read_text(), Path(self.failure["log"]).read_text())
        self.app("int two;\n")
        self.hpcbuild("matrix", "run")
        self.assertFalse(log.exists())

    def test_a_release_that_is_only_built_against(self):
        self.package("net", "1.0 1.1", script='touch left; grep 1.1 README; install -D README "$DESTDIR$PREFIX/README"')
        self.package("app", words='depends "net"')
        self.site("app", words='build_against "net 1.0"')
        self.fail_once()
        self.assertEqual(self.in_tree("cat left README"), "net 1.0\n")

    def test_a_package_of_the_base_that_the_stack_also_has(self):
        self.app(words='feature "mended" {}\nflags { cflags = "-Doops=0", when = "+mended" }')
        self.package("daemon", words='depends "app"')
        self.package("tool", words='depends "daemon" { kind = "build" }')
        self.variant("core", 'stack "daemon"')
        self.site("app +mended", "tool", words='builds_on "core"')
        self.fail_once("build", "--variant", "site")
        self.assertEqual(self.in_tree("ls *.o; echo $PREFIX"), "one.o\n/opt/hpcbuild/core/app\n")
        self.pasted("--retry -- " + MEND)
        self.assertHas(self.pasted("--save-patch mend", code=2), "--variant core")
        self.hpcbuild("shell", "app", "--variant", "core", "--save-patch", "mend")
        self.build("--variant", "site")

    def test_a_slot_with_a_compiler_of_its_own(self):
        self.app()
        self.site("app:1 %other", words='compiler "other" { cc = "gcc", cxx = "g++" }')
        self.fail_once()
        self.assertEqual(self.failure["package"], "app:1%other")
        self.assertEqual(self.in_tree("ls *.o; echo $PREFIX"), "one.o\n/opt/hpcbuild/site/app1-other\n")
        self.pasted("--retry --save-patch mend -- " + MEND)
        self.build("--variant", "site")

    def test_an_install_in_the_shell_shows_at_the_prefix(self):
        self.app()
        self.fail_once()
        self.in_tree(MEND + "; make install; app")

    def test_a_command_gets_its_words_and_gives_its_exit_code(self):
        self.app()
        shell = ["shell", "app", "--quiet", "--"]
        result = self.hpcbuild(*shell, "printf", "[%s]", "--json", "two words", "-1", "$PREFIX")
        self.assertEqual((result.out, result.err), ("[--json][two words][-1][$PREFIX]", ""))
        self.assertHas(self.hpcbuild(*shell, "no-such-program", code=127), "not found")
        self.assertHas(self.hpcbuild(*shell, code=2), "a command after --")


class Retry(KeptTreeCase):
    def test_it_goes_on_from_the_failed_step_and_leaves_nothing_outside_the_tree(self):
        self.app(words='smoke_test "app"')
        self.env["HPCBUILD_CACHE"] = self.top / "shared"
        self.fail_once()
        again, = self.pasted("--retry --json", code=1).json["failures"]
        self.assertHas(again["cause"], "'oops' undeclared")
        self.assertHas(self.pasted("--retry -- " + MEND).out, "passes its audit")
        self.assertEqual(self.in_tree("cat configured compiled; app").split(),
                         ["configure", "one.c", "two.c", "two.c", "two.c", "main.c"])
        for folder in (self.home / "store", self.top / "shared", self.project / "dist"):
            self.assertEqual(list(folder.rglob("app*")), [path for path in folder.rglob("app*")
                                                          if path.parent.name == ".locks"])
        self.assertHas(self.publish(code=1).err, "'oops' undeclared")

    @unittest.skipUnless(shutil.which("ccache"), "ccache is not installed")
    def test_it_adds_nothing_to_ccache(self):
        def results():
            return sorted(self.home.glob("ccache/*/files/?/?/*[MR]"))

        self.app()
        self.fail_once("build", "app", "--ccache")
        before = results()
        self.assertTrue(before)
        self.pasted("--retry -- " + MEND)
        self.assertEqual(results(), before)

    def test_after_an_audit_it_compiles_the_edit_and_audits_again(self):
        self.app("int two = 3;\n", 'smoke_test "app"')
        self.fail_once()
        self.assertHas(self.pasted("--retry -- sed -i s/3/4/ two.c", code=1), "exits with 4")
        self.pasted("-- app", code=4)
        self.pasted("--retry -- sed -i s/4/0/ two.c")
        self.assertEqual(self.in_tree("cat compiled").split(), ["one.c", "two.c", "main.c", "two.c", "two.c"])
        self.assertHas(self.publish(code=1).err, "exits with 3")

    def test_it_takes_the_recipes_changed_steps(self):
        self.app("int two;\n")
        self.edit("recipes/app.lua", "make install", "make install; false")
        self.fail_once()
        self.edit("recipes/app.lua", "; false", "")
        self.pasted("--retry")
        self.edit("recipes/app.lua", "echo configure", "echo again")
        self.pasted("--retry")
        self.assertEqual(self.in_tree("cat configured compiled").split(),
                         ["configure", "again", "one.c", "two.c", "main.c"])

    def test_it_refuses_a_tree_of_another_source(self):
        self.app()
        self.fail_once()
        self.app("int two;\n")
        self.assertHas(self.pasted("--retry", code=1), "--fresh")
        self.pasted("--retry --fresh")

    def test_a_second_source_is_part_of_the_source(self):
        self.write("extra/value.h", "int two = oops;\n")
        self.app('#include "extra/value.h"\n', 'source "extra" { path = "../extra", into = "extra" }')
        self.fail_once()
        self.pasted("--retry --save-patch mend -- sed -i s/oops/0/ extra/value.h")
        self.write("extra/more.h", "\n")
        self.assertHas(self.pasted("--retry", code=1), "--fresh")
        self.build("--variant", "site")


class Lifetime(KeptTreeCase):
    def test_a_package_has_one_tree_however_often_its_recipe_changes(self):
        for fault in ("oops", "again"):
            self.app("int two = %s;\n" % fault)
            self.fail_once()
        self.assertEqual(len(self.trees()), 2, "a tree and its record")
        self.app("int two;\n")
        self.build("--variant", "site")
        self.assertEqual(self.trees(), [])

    def test_keep_tree_keeps_a_build_that_succeeds(self):
        self.app("int two;\n")
        self.publish("--keep-tree")
        self.hpcbuild("shell", "app", "--variant", "site", "--", "sh", "-c", "ls one.o && app")

    def test_the_next_build_keeps_unsaved_edits_as_a_patch(self):
        self.app()
        self.fail_once()
        self.in_tree(MEND)
        result = self.fail_once()
        patch, = self.home.glob("logs/app/unsaved-*.patch")
        self.assertHas(result.err, patch)
        self.assertHas(patch.read_text(), "-int two = oops;\n+int two = 0;\n")

    def test_gc_keeps_unsaved_edits_and_copies_what_no_patch_would_hold(self):
        self.app()
        self.fail_once()
        self.in_tree(MEND + "; mkdir new; echo mine >new/three.c; echo '#define MADE 2' >made.h; make one.o -B")
        self.hpcbuild("gc", "--max-size", "0", "--dry-run")
        self.assertEqual(list(self.home.glob("logs/app/unsaved-*")), [])
        result = self.hpcbuild("gc", "--max-size", "0")
        self.assertEqual(self.trees(), [])
        copies, patch = sorted(self.home.glob("logs/app/unsaved-*"), key=lambda path: path.suffix)
        self.assertHas(result.err, copies, patch)
        self.assertHas(patch.read_text(), "+int two = 0;")
        self.assertEqual(sorted(path.name for path in copies.iterdir()), ["compiled", "made.h", "new"])
        self.assertEqual((copies / "new/three.c").read_text(), "mine\n")

    def test_gc_leaves_a_tree_whose_edits_it_cannot_save(self):
        self.app()
        self.fail_once()
        self.in_tree(MEND)
        shutil.rmtree(str(self.home / "logs/app"))
        (self.home / "logs/app").touch()
        self.assertHas(self.hpcbuild("gc", "--max-size", "0").err, "cannot save the edits")
        self.assertEqual(len(self.trees()), 2, "a tree and its record")

    def test_any_build_removes_old_trees_that_no_shell_has_open(self):
        self.app()
        self.fail_once("build", "app", "--scratch", self.scratch)
        tree = Path(self.failure["tree"])

        def build_another_after(days):
            os.utime(str(tree), (time.time() - days * 86400,) * 2)
            self.package("other", "%d" % days)
            self.build("other", "--scratch", self.scratch)

        build_another_after(13)
        shell = self.start(HPCBUILD, "shell", "app", "--scratch", self.scratch, "--", "sh", "-c", "echo; cat")
        shell.stdout.readline()
        build_another_after(15)
        self.assertTrue((tree / "source/one.o").exists())
        self.finish(shell)
        build_another_after(16)
        self.assertEqual(os.listdir(str(tree.parent)), [".locks"])

    def test_gc_removes_a_tree_with_its_record(self):
        self.app()
        self.fail_once()
        removed = self.hpcbuild("gc", "--max-size", "0", "--json").json["removed"]
        self.assertEqual([path for path in removed if path.startswith("scratch/")],
                         ["scratch/" + Path(self.failure["tree"]).name])
        self.assertEqual(self.trees(), [])


class Output(KeptTreeCase):
    def test_verbose_shows_each_line_of_the_build_once(self):
        self.package("app", script="echo first-$((1 + 1)); sleep 0.3; printf last-$((1 + 1))\n" + INSTALL)
        lines = self.hpcbuild("build", "app", "--verbose").err.splitlines()
        self.assertEqual(lines.count("app | first-2"), 1)
        self.assertEqual(lines.count("app | last-2"), 1)

    def test_quiet_shows_only_results_warnings_and_errors(self):
        self.package("app")
        result = self.hpcbuild("build", "app", "--quiet")
        self.assertEqual((result.out.split()[:3], result.err), (["app", "1.0", "built"], ""))
        self.assertHas(self.hpcbuild("build", "app", "--quiet", "--pin", "hwloc 2").err, "warning: the pin")
        self.package("app", script="false")
        self.assertTrue(self.hpcbuild("build", "app", "--quiet", code=1).err.startswith("error: app 1.0 failed"))
        self.assertHas(self.hpcbuild("list", "--quiet", "--verbose", code=2), "not both")

    def test_json_lists_each_failure_and_names_the_stage_of_any_other(self):
        for name in ("one", "two"):
            self.package(name, script="echo error: no %s; false" % name)
        failures = self.build("one", "two", "--keep-going", code=1).json["failures"]
        self.assertEqual(sorted((each["package"], each["version"], each["cause"]) for each in failures),
                         [("one", "1.0", "error: no one"), ("two", "1.0", "error: no two")])
        failure, = self.build("one 9", code=1).json["failures"]
        self.assertEqual((failure["package"], failure["phase"], failure["log"]), (None, "resolve", None))
