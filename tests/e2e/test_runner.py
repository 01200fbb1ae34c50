"""tests/runner.py, on miniature suites."""
import sys

from support import SOURCE_DIR, Case


class Skips(Case):
    def setUp(self):
        super().setUp()
        self.runner = self.write("runner.py", (SOURCE_DIR / "tests/runner.py").read_bytes())
        self.write("e2e/test_small.py", """
            import unittest
            class Small(unittest.TestCase):
                def test_passes(self):
                    pass
                def test_skips(self):
                    self.skipTest("a tool is missing")
        """)

    def run_suite(self, expected_skips, code):
        listing = self.write("skips", expected_skips) if expected_skips else None
        return self.command(sys.executable, "-B", self.runner, env={"HPCBUILD_TEST_EXPECTED_SKIPS": listing}, code=code)

    def test_a_skip_passes_outside_ci(self):
        self.assertHas(self.run_suite(None, code=0), "a tool is missing", "1 passed, 0 failed, 1 skipped")

    def test_a_listed_skip_passes_in_ci(self):
        self.assertHas(self.run_suite("# why\ntest_small.Small.test_skips\n", code=0), "1 skipped")

    def test_any_other_skip_fails_in_ci(self):
        result = self.run_suite("test_small.Small.test_skips_too\n", code=1)
        self.assertHas(result, "FAILED test_small.Small.test_skips", "a tool is missing", "1 passed, 1 failed")


class Sample(Case):
    def sampled(self, count):
        """The numbers of the tests that run, of `count` tests that are each skipped with their number."""
        runner = self.write("runner.py", (SOURCE_DIR / "tests/runner.py").read_bytes())
        tests = "".join("    def test_%d(self): self.skipTest('%d')\n" % (number, number) for number in range(count))
        self.write("e2e/test_many.py", "import unittest\nclass Many(unittest.TestCase):\n" + tests)
        result = self.command(sys.executable, "-B", runner, env={"HPCBUILD_TEST_ONE_IN": "3"})
        return {int(line.split()[-1]) for line in result.out.splitlines() if line.startswith("skipped")}

    def test_a_third_of_the_tests_run_and_new_ones_displace_none(self):
        earlier, later = self.sampled(60), self.sampled(90)
        self.assertIn(len(earlier), range(10, 31))
        self.assertEqual({number for number in later if number < 60}, earlier)
