"""Several builds at once: the job limit, interrupts, and runs that share a store."""
import itertools
import os
import pty
import signal
import subprocess
from pathlib import Path

from building import GATE, INSTALL, BuildCase, built
from support import HPCBUILD

MAKEFILE = """\
all: a b c d
a b c d:
\techo "$$(date +%s%N) 1" >>events; touch running-$@
\tuntil [ -e go ]; do sleep 0.02; done; sleep 0.05
\techo "$$(date +%s%N) -1" >>events
"""


def processes_naming(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] if word.encode() in path.read_bytes() else []
        except OSError:
            pass  # it has just ended
    return found


class Jobs(BuildCase):
    def most_at_once(self, names, jobs):
        for name in names:
            self.package(name, files={"Makefile": MAKEFILE},
                         script='touch waiting\nmake\ninstall -D events "$DESTDIR$PREFIX/events"')
        process = self.start_build(*names, "-j", jobs)
        self.wait_until(lambda: len(self.in_trees("running-*")) >= jobs, "all slots are in use")
        self.wait_until(lambda: self.open_gate() or process.poll() is not None, "the run ends")
        result = self.finish(process)
        events = sorted(tuple(map(int, line.split())) for name in names
                        for line in self.read(result, name, "events").splitlines())
        self.assertEqual(len(events), 8 * len(names))
        return max(itertools.accumulate(change for _, change in events))

    def test_one_make_takes_every_slot(self):
        self.assertEqual(self.most_at_once(["one"], 3), 3)

    def test_builds_share_the_slots(self):
        self.assertEqual(self.most_at_once(["one", "two"], 3), 3)

    def test_one_slot_runs_one_job_at_a_time(self):
        self.assertEqual(self.most_at_once(["one", "two"], 1), 1)

    def test_json_charges_each_phase_with_the_programs_that_it_ran(self):
        # The loop ends when its shell has used 50 ticks, or half a second, however busy the machine is.
        self.package("busy", script="""
            while read -r stat </proc/$$/stat; set -- $stat; [ $((${14} + ${15})) -lt 50 ]; do :; done
            """ + INSTALL)
        self.site("busy")
        phases = [phase for task in self.publish().json["tasks"] if task["subject"] == "busy"
                  for phase in task["phases"]]
        self.assertEqual([phase["name"] for phase in phases], ["unpack", "build", "install", "audit", "package"])
        _, build, install, _, _ = phases
        self.assertGreater(min(build["cpu"], build["wall"]), 0.45)
        self.assertLess(install["cpu"], build["cpu"])

    def test_the_longest_chain_starts_first(self):
        self.package("alone")
        self.package("low")
        self.package("top", words='depends "low"')
        lines = self.build("alone", "top", "-j1").err.splitlines()
        self.assertEqual([line.split()[0] for line in lines if line.endswith("built")][0], "low")

    def test_a_failure_lets_a_running_build_finish(self):
        self.package("slow", script=GATE + INSTALL)
        self.package("bad", script=GATE + "false")
        process = self.start_build("slow", "bad", "-j2")
        self.wait_at_gate(2)
        tree = next(self.scratch.glob("*/bad-*/source"))
        (tree / "waiting").rename(tree / "go")
        self.assertTrue(any("bad 1.0 failed" in line for line in process.stderr))
        self.open_gate()
        self.finish(process, code=1)
        self.assertEqual(built(self.build("slow")), [])


class Interrupts(BuildCase):
    def interrupt(self, number):
        self.package("base")
        mark = "step-of-" + self.top.name
        self.package("app", words='depends "base"',
                     script=": %s; trap '' INT TERM; test ! -e waiting; test ! -e go\n" % mark + INSTALL + GATE)
        # A shell's background job starts with SIGINT ignored.
        process = self.start_build("app", preexec_fn=lambda: signal.signal(signal.SIGINT,
                                                                           signal.SIG_DFL))
        self.wait_at_gate()
        self.assertTrue(processes_naming(mark))
        process.send_signal(number)
        self.assertIn(self.finish(process, code=None).code, (-number, 128 + number))
        self.wait_until(lambda: not processes_naming(mark), "no step is left running")
        self.open_gate()  # in the tree that was left, before the next run removes it

        process = self.start_build("app")
        self.wait_until(lambda: process.poll() is not None or self.open_gate(), "the run ends")
        self.assertEqual(built(self.finish(process)), ["app"])

    def test_ctrl_c_stops_every_process(self):
        self.interrupt(signal.SIGINT)

    def test_sigterm_stops_every_process(self):
        self.interrupt(signal.SIGTERM)

    def test_sigkill_stops_every_process(self):
        self.interrupt(signal.SIGKILL)


class SharedStore(BuildCase):
    def test_a_second_run_waits_and_uses_the_first_ones_build(self):
        self.package("app", script=GATE + 'date +%s%N >README\n' + INSTALL)
        first = self.start_build("app")
        self.wait_at_gate()
        second = self.start_build("app")
        self.assertTrue(any("waiting for another run" in line for line in second.stderr))
        self.open_gate()
        results = [self.finish(first), self.finish(second)]
        self.assertEqual(*(self.read(result, "app", "share/README") for result in results))
        self.assertLacks(results[1].err, "unpack")

    def test_runs_that_publish_at_once_lose_no_package(self):
        names = ["one", "two", "three"]
        for name in names:
            self.package(name)
        self.site(*names)
        for process in [self.start(HPCBUILD, "rpm", "--variant", "site", "--only", name)
                        for name in names]:
            self.finish(process)
        self.repository = next(self.project.glob("dist/site/[!.]*"))
        self.dnf("install", *(name + "-site" for name in names))
        self.assertEqual(len(self.node.installed()), 3)


class Progress(BuildCase):
    def test_a_pipe_gets_plain_lines(self):
        self.package("app")
        result = self.hpcbuild("build", "app")
        self.assertRegex(result.err, r"(?ms)^app +\d+:\d\d  build$.*^app +\d+:\d\d  built$")
        self.assertLacks(result, "\033", "\r")

    def test_a_terminal_gets_live_lines(self):
        self.package("app")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        subprocess.run([str(HPCBUILD), "build", "app"], cwd=str(self.project), check=True,
                       env=dict(self.env, TERM="xterm"), stdout=subprocess.DEVNULL, stderr=theirs)
        shown = ""
        while "built" not in shown:
            shown += os.read(ours, 4096).decode()
        os.close(theirs)
        self.assertRegex(shown, r"app +\d+:\d\d  build\r\n\033\[1A\033\[J")
