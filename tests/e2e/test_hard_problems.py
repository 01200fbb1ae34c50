"""`resolve` answers or refuses problems that a plain search would never finish."""
import random
import sys

from support import SOURCE_DIR, Case, remove_tree

sys.path.append(str(SOURCE_DIR / "tests/bench"))
import hard_problems  # noqa: E402


class HardProblems(Case):
    def resolve(self, problem, **options):
        specs = hard_problems.write(problem, self.project / "recipes")
        result = self.hpcbuild("resolve", "--json", *specs, **options)
        remove_tree(self.project / "recipes")
        return result

    def pigeons(self, count, holes, by_conflicts):
        releases = {}
        rules = hard_problems.pigeon_rules([range(holes)] * count, 1, by_conflicts, releases)
        roots = {"p%d" % pigeon: (1, holes) for pigeon in range(count)}
        return hard_problems.Problem("pigeons", releases, roots, rules, count <= holes)

    def test_seeded_problems_get_the_right_outcome(self):
        for seed in [2, 3, 4, 14, *range(5, 105, 5)]:
            problem = hard_problems.generate(seed)
            result = self.resolve(problem, code=None)
            chosen = hard_problems.chosen_in(result.json) if result.code == 0 else None
            self.assertIsNone(hard_problems.fault_in(seed, problem, result.code, chosen, result.err), seed)

    def test_too_few_holes_are_refused_by_counting(self):
        for by_conflicts in False, True:
            result = self.resolve(self.pigeons(13, 12, by_conflicts), code=1)
            self.assertHas(result, "no consistent stack", "you asked for p12", "p0 has ")

    def test_a_release_that_leaves_too_few_holes_is_passed_over(self):
        for seed in range(4):
            problem = hard_problems.trap(random.Random(seed), small=False)
            top = self.resolve(problem).packages["top"]
            self.assertEqual(top["version"], "1.0")
            self.assertHas(top["why_not_newest"], "not 2.0: ")

    def test_a_package_with_many_rules_in_a_refusal_gets_one_line(self):
        rules = [hard_problems.Rule("a", "depends", (release, release), "b", (release, release))
                 for release in range(1, 41)]
        problem = hard_problems.Problem("lockstep", {"a": 40, "b": 40}, {"a": (2, 40), "b": (1, 1)},
                                        rules, False)
        result = self.resolve(problem, code=1)
        self.assertHas(result.err, "a has 39 rules on b; the first is at ./recipes/a.lua:42", "a 1.0")
        self.assertLess(len(result.err.splitlines()), 8)

    def test_past_the_limit_the_packages_in_conflict_are_named(self):
        problem = hard_problems.colouring(6)
        problem.releases["bystander"], problem.roots["bystander"] = 2, (1, 2)
        reason, names, advice = self.resolve(problem, code=1).err.splitlines()[-3:]
        self.assertHas(reason, "stopped at its limit of 250 million steps")
        self.assertRegex(names, r"the packages in conflict are (p\d+, ){11}p\d+ and \d+ more$")
        self.assertHas(advice, "--pin")
