"""Runs the end-to-end tests and the unit tests in $HPCBUILD's build folder, in parallel. See tests/run."""
import collections
import concurrent.futures
import itertools
import multiprocessing
import os
import re
import subprocess
import sys
import unittest
import zlib
from pathlib import Path

TESTS = Path(__file__).resolve().parent
UNIT_TIMEOUT = 600
CMOCKA_TEST = re.compile(r"^\[ RUN +\] (\S+)\n(.*?)^\[ +(OK|FAILED|SKIPPED) +\] \1$", re.S | re.M)
CMOCKA_STATUS = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}

Outcome = collections.namedtuple("Outcome", "name status detail")


def run_unit_program(name):
    program = Path(os.environ["HPCBUILD"]).parent / "unit" / name
    done = subprocess.run(["timeout", str(UNIT_TIMEOUT), str(program)], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=str(TESTS.parent),
                          encoding="utf-8", errors="replace")
    outcomes = [Outcome("unit.%s.%s" % (name, test), CMOCKA_STATUS[status], detail.strip())
                for test, detail, status in CMOCKA_TEST.findall(done.stdout)]
    explained = any(outcome.status == "failed" for outcome in outcomes)
    if not outcomes or (done.returncode and not explained):  # the program crashed, or leaked memory
        detail = "exit %d\n%s" % (done.returncode, done.stdout[-6000:])
        outcomes.append(Outcome("unit." + name, "failed", detail))
    return outcomes


class Recorder(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.passed = []

    def addSuccess(self, test):
        self.passed.append((test, ""))


def run_e2e_tests(names):
    result = Recorder()
    unittest.defaultTestLoader.loadTestsFromNames(names).run(result)
    groups = {"passed": result.passed, "failed": result.failures + result.errors,
              "skipped": result.skipped}
    return [Outcome(test.id(), status, detail)
            for status, group in groups.items() for test, detail in group]


def flattened(suite):
    for item in suite:
        yield from flattened(item) if isinstance(item, unittest.TestSuite) else [item]


def batch_of(test):
    """Tests that share a setUpClass run together, and every other test runs alone."""
    has_class_setup = type(test).setUpClass.__func__ is not unittest.TestCase.setUpClass.__func__
    return type(test) if has_class_setup else test.id()


def in_sample(test):
    """HPCBUILD_TEST_ONE_IN=N keeps about one test in N. The name decides, so a new test displaces no other."""
    return zlib.crc32(test.id().encode()) % int(os.environ.get("HPCBUILD_TEST_ONE_IN", "1")) == 0


def find_jobs(words):
    """The work for the pool: a (function, argument) pair for each unit program and each batch."""
    def wanted(name):
        return not words or any(word in name for word in words)

    loader = unittest.TestLoader()
    tests = [test for test in flattened(loader.discover(str(TESTS / "e2e"))) if wanted(test.id()) and in_sample(test)]
    if loader.errors:
        sys.exit("\n".join(loader.errors))
    programs = sorted(source.stem for source in TESTS.glob("unit/test_*.c"))
    return [(run_unit_program, name) for name in programs if wanted("unit." + name)] + [
        (run_e2e_tests, [test.id() for test in batch])
        for _, batch in itertools.groupby(tests, batch_of)]


def run_timed(function, argument):
    """A job's outcomes, and the CPU seconds that it took with its child processes."""
    before = sum(os.times()[:4])
    outcomes = function(argument)
    return outcomes, sum(os.times()[:4]) - before


def refuse_unexpected_skip(outcome):
    """With HPCBUILD_TEST_EXPECTED_SKIPS, only the tests that its file lists may be skipped."""
    listing = os.environ.get("HPCBUILD_TEST_EXPECTED_SKIPS")
    if outcome.status != "skipped" or not listing or outcome.name in Path(listing).read_text().splitlines():
        return outcome
    return Outcome(outcome.name, "failed", "It was skipped, and %s does not list it: %s" % (listing, outcome.detail))


def main(words):
    jobs = find_jobs(words)
    if not jobs:
        sys.exit("no test's name holds " + " or ".join(words))
    counts, cpu_seconds = collections.Counter(), collections.Counter()
    multiprocessing.set_start_method("fork")  # workers keep the test modules that were loaded
    # One more worker than cores, since some tests mostly wait.
    with concurrent.futures.ProcessPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        for future in concurrent.futures.as_completed([pool.submit(run_timed, *job) for job in jobs]):
            outcomes, seconds = future.result()
            for name, status, detail in map(refuse_unexpected_skip, outcomes):
                counts[status] += 1
                cpu_seconds[name] = seconds / len(outcomes)
                if status == "failed":
                    print("FAILED %s\n%s\n" % (name, detail), flush=True)
                elif status == "skipped":
                    print("skipped %s: %s" % (name, detail), flush=True)
    if os.environ.get("HPCBUILD_TEST_TIMES"):
        for name, seconds in cpu_seconds.most_common():
            print("%6.2f s  %s" % (seconds, name))
    skipped = ", %d skipped" % counts["skipped"] if counts["skipped"] else ""
    print("%d passed, %d failed%s" % (counts["passed"], counts["failed"], skipped))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
