"""--executor slurm, on the distribution's own Slurm with two nodes, in namespaces of its own."""
import os
import re
import shutil
import signal

from matrix_case import MatrixCase
from support import HPCBUILD, SOURCE_DIR

# Holds a build while its tree has no file `go`. All runs keep this text in the recipe, so their keys match.
HELD = "touch waiting; until [ -e go ]; do sleep 0.05; done; "


class Slurm(MatrixCase):
    def setUp(self):
        super().setUp()
        if os.geteuid() or not shutil.which("slurmd", path="/usr/sbin"):
            self.skipTest("it needs root, and Slurm's daemons in /usr/sbin")
        state = self.state = self.top / "slurm"
        state.mkdir()
        cluster = self.start("unshare", "--net", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child",
                             SOURCE_DIR / "tests/e2e/cluster.sh", state)
        self.assertEqual(cluster.stdout.readline(), "ready\n")
        self.env["SLURM_CONF"] = state / "slurm.conf"
        self.inside = ["nsenter", "--target", cluster.pid, "--net", "--uts"]
        self.edit("recipes/net.lua", "$CC", HELD + "$CC")
        self.axes("", "+fast", "+broken")

    def submit(self, *arguments, **options):
        return self.start(*self.inside, HPCBUILD, "matrix", "run", "--json", "--scratch", self.scratch,
                          "--executor", "slurm", "--partition", "build", *arguments, **options)

    def slurm(self, *command):
        return self.command(*self.inside, *command).out

    def queued(self):
        return self.slurm("squeue", "-h", "-t", "PD", "-o", "%a %l %E").splitlines()

    def held_job(self):
        self.wait_at_gate()
        self.in_trees("waiting")[0].unlink()
        return self.slurm("squeue", "-h", "-t", "R", "-o", "%i").split()[0]

    def test_a_matrix_survives_scancel_and_gives_the_same_bytes(self):
        run = self.submit("--time", "5", "--account", "hpc")
        job = self.held_job()
        self.wait_until(lambda: len(self.queued()) >= 3, "every job is submitted")
        self.assertEqual(self.queued(), ["hpc 5:00 afterok:%s(unfulfilled)" % job] * 3)
        self.slurm("scancel", job)
        result = self.finish(run, 1)
        self.assertHas(result.json["cells"][0]["detail"], "job %s, for site/net, ended as CANCELLED" % job)
        self.assertEqual(self.builds(result), ["base"])

        run = self.submit()
        self.wait_at_gate()
        self.open_gate()
        result = self.finish(run, 1)
        self.assertEqual(self.states(result), {"site": "passed", "site_fast": "passed", "site_broken": "failed"})
        self.assertEqual(self.builds(result), ["app", "app", "net"])
        self.assertHas(result.json["cells"][2]["detail"], "app 1.0 failed in build", "<b>&.h")
        self.assertEqual(set(self.slurm("squeue", "-h", "-t", "all", "-o", "%N").split()), {"n1", "n2"})

        run = self.start(HPCBUILD, "matrix", "run", "--out", "local", "--scratch", self.scratch,
                         env={"HPCBUILD_HOME": self.top / "local"})
        self.wait_at_gate()
        self.open_gate()
        self.finish(run, 1)
        self.assertEqual(self.sums(self.project / "dist"), self.sums(self.project / "local"))

    def test_a_job_builds_with_the_compiler_of_its_node(self):
        self.write(self.top / "vendor/bin/gcc", '#!/bin/sh\nexec /usr/bin/gcc "$@"\n')
        self.site("base %new", words='compiler "new" { prefix = "%s/vendor", cc = "gcc", rpm = false }' % self.top)
        self.axes("")
        self.assertEqual(self.builds(self.finish(self.submit())), ["base%new"])
        self.assertEqual(self.slurm("squeue", "-h", "-t", "all", "-o", "%T").split(), ["COMPLETED"])

    def test_a_requeue_is_reported_and_ctrl_c_cancels_all(self):
        self.env["SQUEUE_NAMES"] = "a filter from a profile"
        run = self.submit("-j", 1)
        del self.env["SQUEUE_NAMES"]
        job = self.held_job()
        self.read_until(run, "job %s running" % job)
        self.slurm("scontrol", "requeue", job)
        self.read_until(run, "job %s was requeued" % job)
        run.send_signal(signal.SIGINT)
        self.assertHas(self.finish(run, 1), "the jobs are cancelled")
        self.wait_until(lambda: not self.slurm("squeue", "-h"), "the queue is empty")

    def test_a_jobs_failed_tree_outlives_the_nodes_scratch_folder(self):
        self.edit("recipes/base.lua", "$CC", "echo in-the-job >left; echo noise-$((1 + 1)); seq 50; false; $CC")
        result = self.command(*self.inside, HPCBUILD, "build", "base", "--executor", "slurm", "--partition", "build",
                              "--scratch", self.scratch, "--json", "--verbose", code=1)
        failure, = result.json["failures"]
        self.assertEqual((failure["package"], failure["phase"]), ("base", "build"))
        self.assertHas(result.err, "| noise-2")
        self.assertEqual(result.json["error"].count("shell:"), 1)
        shutil.rmtree(str(self.scratch))
        self.assertEqual(self.command("sh", "-c", failure["shell"] + " -- cat left").out, "in-the-job\n")

    def wrap(self, program, script):
        """Puts a site's wrapper before the real program, which is "$real" in the script."""
        self.write(self.top / "bin" / program, "#!/bin/sh\nreal=%s\n%s\n" % (shutil.which(program), script))
        self.env["PATH"] = "%s:%s" % (self.top / "bin", self.env["PATH"])

    def start_base(self, **options):
        """Builds one small package in a batch job."""
        return self.start(*self.inside, HPCBUILD, "build", "base", "--executor", "slurm", "--partition", "build",
                          **options)

    def test_jobs_past_a_submit_limit_are_submitted_as_earlier_ones_end(self):
        (self.state / "two-jobs-at-most").touch()
        self.edit("recipes/net.lua", HELD, "")
        self.axes("", "+fast")
        result = self.finish(self.submit())
        self.assertEqual(self.builds(result), ["app", "app", "base", "net"])
        self.assertHas(result.err, "submitted as earlier jobs end", "AssocMaxSubmitJobLimit")

    def test_a_whole_node_comes_with_its_memory_unless_the_user_or_the_site_says_otherwise(self):
        runs = [self.start_base(env={"HPCBUILD_HOME": self.top / "all"})]
        self.read_until(runs[-1], "queued")
        runs.append(self.start_base(env={"HPCBUILD_HOME": self.top / "some", "SBATCH_MEM_PER_NODE": 300}))
        self.read_until(runs[-1], "queued")
        (self.state / "no-memory-requests").touch()
        runs.append(self.start_base())
        for run in runs:
            self.finish(run)
        given = self.slurm("squeue", "-h", "-t", "all", "-S", "i", "-O", "tres-alloc:80")
        self.assertEqual(re.findall(r"mem=(\w+)", given), ["1000M", "300M", "20M"])

    def test_a_run_survives_sbatchs_banners_and_a_logout_under_nohup(self):
        self.wrap("sbatch", 'printf "Welcome\\n2024\\n"; "$real" "$@"; echo "120 hours are left"')
        self.wrap("squeue", 'echo "$*" >>%s/asked; exec "$real" "$@"' % self.top)
        run = self.start_base(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        self.read_until(run, "job 1 queued")
        run.send_signal(signal.SIGHUP)
        self.assertHas(self.finish(run).out, "built")
        self.assertHas((self.top / "asked").read_text(), "--user=0 ")

    def test_a_job_that_runs_out_of_time(self):
        if not os.environ.get("HPCBUILD_TEST_SLOW"):
            self.skipTest("Slurm's shortest limit is a minute; set HPCBUILD_TEST_SLOW=1")
        self.assertHas(self.finish(self.submit("--time", "1"), 1), "ended as TIMEOUT; give it more with --time")

    def test_a_refused_submission_is_reported_with_slurms_reason(self):
        self.assertHas(self.finish(self.submit("--partition", "none"), 1), "cannot submit", "nvalid partition")

    def read_until(self, run, text):
        self.assertTrue(any(text in line for line in run.stderr), text)
