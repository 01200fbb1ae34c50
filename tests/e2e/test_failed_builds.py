"""A build that fails: its report, `log`, `shell`, and the next run."""
import re
from pathlib import Path

from building import INSTALL, BuildCase, built


class Report(BuildCase):
    def setUp(self):
        super().setUp()
        self.library("net")
        self.package("app", words='depends "net"', files={"README": "", "a.c": "int a = oops;\n"},
                     script="echo early-noise; seq 200; echo half >half-made\n"
                            "$CC -c a.c\necho never-$((1 + 1))\n" + INSTALL)

    def test_names_the_phase_the_cause_and_the_log(self):
        result = self.hpcbuild("build", "app", code=1)
        self.assertEqual(result.out, "")
        self.assertHas(result.err, "app 1.0 failed in build", "a.c:1:9: error: 'oops' undeclared")
        self.assertLacks(result.err, "early-noise", "\033")
        log = Path(re.search(r"log: +(\S+)", result.err).group(1)).read_text()
        self.assertHas(log, "early-noise\n1\n2\n", "'oops' undeclared")
        self.assertLacks(log, "never-2")

    def test_json_carries_the_error(self):
        self.assertHas(self.build("app", code=1).json["error"], "'oops' undeclared")

    def test_the_next_run_keeps_what_had_finished(self):
        self.build("app", code=1)
        self.build("app", code=1)
        self.edit("recipes/app.lua", "$CC -c", "$CC -Doops=1 -c")
        self.assertEqual(built(self.build("app")), ["app"])

    def test_dependents_do_not_start_and_nothing_is_published(self):
        self.package("top", words='depends "app"')
        self.site("top")
        self.assertNotRegex(self.publish(code=1).err, r"(?m)^top .* unpack")
        self.assertEqual(list(self.project.glob("dist/**/*.rpm")), [])

    def test_log_shows_failed_and_finished_builds(self):
        self.assertHas(self.hpcbuild("log", "app", code=1).err, "app")
        self.build("app", code=1)
        self.assertHas(self.hpcbuild("log", "app").out, "early-noise\n", "'oops' undeclared")
        self.assertHas(self.hpcbuild("log", "net").out, "-soname,libnet.so.1")
        self.assertHas(self.hpcbuild("log", "apq", code=2).err, "did you mean", "app")

    def test_shell_enters_the_failed_tree_with_the_steps_environment(self):
        self.build("app", code=1)
        result = self.hpcbuild("shell", "app", stdin="pwd; cat half-made; echo $PREFIX; id -un\n"
                                                     "ls /opt/hpcbuild/generic/net/include\n")
        self.assertEqual(result.out.split(), ["/build/source", "half", "/opt/hpcbuild/generic/app",
                                              "builder", "net.h"])

    def test_shell_works_before_any_build(self):
        result = self.hpcbuild("shell", "app", stdin="ls; ls /opt/hpcbuild/generic/net/include\n")
        self.assertEqual(result.out.split(), ["README", "a.c", "net.h"])

    def test_changes_made_in_a_shell_never_reach_the_store(self):
        self.hpcbuild("shell", "net", stdin="echo '#error changed' >net.c\n")
        self.assertEqual(built(self.build("net")), ["net"])


class Causes(BuildCase):
    def failure(self, script, words=""):
        self.package("app", words=words, script=script)
        return self.hpcbuild("build", "app", code=1).err

    def test_a_file_outside_the_prefix_is_named(self):
        self.assertHas(self.failure(INSTALL + 'install -D README "$DESTDIR/srv/app.conf"'),
                       "/srv/app.conf", "outside its prefix")

    def test_an_empty_install_is_refused(self):
        self.assertHas(self.failure("true"), "installed no file", "DESTDIR")

    def test_an_install_that_ignores_destdir_fails(self):
        self.assertHas(self.failure('mkdir -p "$PREFIX"'), "Read-only file system")

    def test_a_link_into_the_build_tree_is_refused(self):
        self.assertHas(self.failure(INSTALL + 'ln -s "$PWD/README" "$DESTDIR$PREFIX/link"'),
                       "/build/source/README", "relative")

    def test_a_patch_that_does_not_apply_is_named(self):
        self.write("recipes/stale.patch", "--- a/README\n+++ b/README\n@@ -1 +1 @@\n-old\n+new\n")
        self.assertHas(self.failure(INSTALL, 'patch "stale.patch"'), "stale.patch", "FAILED")

    def test_a_step_that_is_killed_fails_the_build(self):
        self.assertHas(self.failure("kill -KILL $$"), "app 1.0 failed in build")

    def test_a_step_that_reads_input_gets_none(self):
        self.package("app", script="read answer\n" + INSTALL)
        self.build("app", stdin="yes\n", code=1)
