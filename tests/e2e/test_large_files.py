"""No log, source or installed file has to fit in memory, as under a login node's `ulimit -v`."""
import os
import subprocess

from building import INSTALL, BuildCase
from support import HPCBUILD

LIMIT_MB, SIZE_MB = 160, 192


class LimitedCase(BuildCase):
    def limited(self, *arguments, then="", **options):
        """Runs hpcbuild with less address space than the test's file takes."""
        line = 'set -o pipefail; ulimit -c 0 -v %d; "$@" %s' % (1024 * LIMIT_MB, then)
        return self.command("bash", "-c", line, "bash", HPCBUILD, *arguments, **options)

    def setUp(self):
        super().setUp()
        if b"libasan" in subprocess.check_output(["ldd", str(HPCBUILD)]):
            self.skipTest("AddressSanitizer cannot start under a limit on address space")


class LargeFiles(LimitedCase):
    def test_log_prints_all_of_a_large_log(self):
        log = self.write(self.home / "logs/app/generic.0.log", "start\n")
        os.truncate(str(log), SIZE_MB << 20)
        self.assertEqual(int(self.limited("log", "app", then="| wc -c").out), SIZE_MB << 20)

    def test_a_failed_step_is_explained_from_the_end_of_a_large_log(self):
        self.package("app", script="head -c %dM /dev/zero; yes | head -n 2000000; echo the cause; false\n"
                     % SIZE_MB)
        self.assertHas(self.limited("build", "app", code=1), "app 1.0 failed", "the cause")

    def test_a_smoke_test_may_print_without_end(self):
        self.package("app", words='smoke_test "head -c %dM /dev/zero; echo; echo the cause >/dev/stdout; '
                     'exit 3"' % SIZE_MB)
        self.assertHas(self.limited("build", "app", code=1), "exits with 3", "| the cause")

    def test_a_large_source_file_is_hashed_and_installed(self):
        os.truncate(str(self.write("src/data", "start\n")), SIZE_MB << 20)
        self.recipe("app", """
            release "1.0" { path = "../src" }
            function build(b) b:sh 'mkdir -p "$DESTDIR$PREFIX/bin"; mv data "$DESTDIR$PREFIX/bin/app-config"' end
        """)
        prefix = self.limited("build", "app", "--json").packages["app"]["path"]
        self.assertEqual(os.path.getsize(prefix + "/bin/app-config"), SIZE_MB << 20)

    def test_a_large_file_comes_from_git_and_goes_through_the_cache(self):
        os.truncate(str(self.write("upstream/data", "start\n")), SIZE_MB << 20)
        self.command("sh", "-ec", "git init -q; git -c core.bigFileThreshold=1m -c core.compression=1 add data; "
                     "git -c user.name=a -c user.email=a@example.org commit -qm data",
                     cwd=self.project / "upstream")
        commit = self.command("git", "rev-parse", "HEAD", cwd=self.project / "upstream").out.strip()
        self.recipe("app", """
            release "1.0" { git = "file://%s/upstream", commit = "%s" }
            function build(b) b:sh 'mkdir -p "$DESTDIR$PREFIX"; mv data "$DESTDIR$PREFIX"' end
        """ % (self.project, commit))
        self.limited("build", "app", "--cache", self.top / "shared")
        again = self.limited("build", "app", "--cache", self.top / "shared", "--json",
                             env={"HPCBUILD_HOME": self.top / "other"})
        self.assertNotIn("unpack", again.err)
        self.assertEqual(os.path.getsize(again.packages["app"]["path"] + "/data"), SIZE_MB << 20)

    def test_verify_finds_a_difference_far_into_a_file(self):
        self.package("app", script=INSTALL + 'cd "$DESTDIR$PREFIX/share"; truncate -s 17M data\n'
                     'date "+made at %T.%N" >>data\n')
        self.site("app")
        self.publish()
        self.assertHas(self.hpcbuild("verify", "--variant", "site", code=1),
                       "share/data", "the time of the build")


class DeepStack(LimitedCase):
    def test_a_deep_stack_is_planned_in_little_memory(self):
        self.package("p1", script="false\n")
        for number in range(2, 201):
            self.package("p%d" % number, words='depends "p%d"' % (number - 1))
        self.site("p200")
        self.assertHas(self.limited("rpm", "--variant", "site", code=1), "p1 1.0 failed")


class MergedUsr(BuildCase):
    def test_an_audit_merges_usr_once_and_leaves_out_the_hosts_manuals(self):
        self.package("app", script='install -D -m 644 README "$DESTDIR$PREFIX/share/man/man1/app.1"\n', words="""
            smoke_test "test $(ls /usr/share/man/man1) = app.1"
            smoke_test "stat -c 'made %i %y' /usr; false"
            smoke_test "sleep 0.02; stat -c 'made %i %y' /usr; false"
        """)
        self.variant("site", 'stack "app" package "app" { prefix = "/usr" }')
        result = self.hpcbuild("build", "--variant", "site", code=1)
        first, second = [line for line in result.text.splitlines() if "| made" in line]
        self.assertEqual(first, second)
        self.assertEqual(result.text.count("exits with"), 2, result)
