"""Seeded problems that are hard for a solver, each with a way to know its answer.

A problem maps each package's name to its number of releases, which are 1.0, 2.0 and so on. The roots
are given as spans of releases, and so are both sides of a rule. A span is an inclusive pair.
"""
import collections
import itertools
import random

Rule = collections.namedtuple("Rule", "owner word when target span")
Problem = collections.namedtuple("Problem", "title releases roots rules solvable preferred")
Problem.__new__.__defaults__ = ({},)  # `preferred` has the releases that the answer is known to have
MOST_RELEASES = 300


def has_matching(choices):
    """Whether each list of holes can get a hole of its own."""
    tenant = {}

    def place(pigeon, tried):
        for hole in choices[pigeon]:
            if hole not in tried:
                tried.add(hole)
                if hole not in tenant or place(tenant[hole], tried):
                    tenant[hole] = pigeon
                    return True
        return False
    return all(place(pigeon, set()) for pigeon in range(len(choices)))


def preferred_releases(choices, width):
    """Each pigeon in turn takes its last hole that leaves room for the others."""
    choices, releases = list(choices), {}
    for pigeon, holes in enumerate(choices):
        for index in reversed(range(len(holes))):
            choices[pigeon] = [holes[index]]
            if has_matching(choices):
                releases["p%d" % pigeon] = (index + 1) * width
                break
    return releases


def pigeon_rules(choices, width, by_conflicts, releases):
    """A pigeon's Nth `width` releases take the Nth of its holes. No two pigeons may share a hole:
    either their releases conflict, or they need different releases of the hole's package."""
    rules = []
    tenants = collections.defaultdict(list)
    for pigeon, holes in enumerate(choices):
        releases["p%d" % pigeon] = len(holes) * width
        for index, hole in enumerate(holes):
            tenants[hole].append(("p%d" % pigeon, (index * width + 1, (index + 1) * width)))
    for hole, seats in sorted(tenants.items()):
        if by_conflicts:
            rules += [Rule(one, "conflicts", when, other, span)
                      for (one, when), (other, span) in itertools.combinations(seats, 2)]
        else:
            releases["h%d" % hole] = len(seats)
            rules += [Rule(pigeon, "depends", when, "h%d" % hole, (number, number))
                      for number, (pigeon, when) in enumerate(seats, 1)]
    return rules


def pigeonholes(chance, small):
    """About as many holes as pigeons. Some pigeons can use only some of the holes."""
    pigeons = chance.randint(2, 5) if small else chance.randint(8, 24)
    holes = pigeons + chance.choice([-1, -1, 0, 0, 1])
    crowd, share = chance.choice([0, pigeons // 2]), chance.choice([1, 1, 0.7])
    choices = []
    for pigeon in range(pigeons):
        # The crowd needs all of the highest holes, which the other pigeons would prefer.
        mine = range(holes - crowd if pigeon >= pigeons - crowd else 0, holes)
        choices.append([hole for hole in mine if chance.random() < share] or [mine[0]])
    width = 1 if small else chance.choice([1, 1, 2, MOST_RELEASES // holes])
    releases = {}
    rules = pigeon_rules(choices, width, chance.random() < 0.5, releases)
    roots = {"p%d" % pigeon: (1, releases["p%d" % pigeon]) for pigeon in range(pigeons)}
    return Problem("%d pigeons, %d holes" % (pigeons, holes), releases, roots, rules,
                   has_matching(choices), preferred_releases(choices, width))


def trap(chance, small):
    """The root's newest release closes one hole too many, so the answer is its older release."""
    pigeons = chance.randint(2, 4) if small else chance.randint(8, 24)
    releases = {"top": 2}
    rules = pigeon_rules([range(pigeons)] * pigeons, 1, chance.random() < 0.5, releases)
    for pigeon in range(pigeons):
        rules += [Rule("top", "depends", (1, 1), "p%d" % pigeon, (1, pigeons)),
                  Rule("top", "depends", (2, 2), "p%d" % pigeon, (1, pigeons - 1))]
    return Problem("a trap of %d pigeons" % pigeons, releases, {"top": (1, 2)}, rules, True)


def lockstep(chance, small):
    """A chain in which each release needs the same release of the next package, or one just above."""
    length = chance.randint(2, 5) if small else chance.randint(5, 20)
    count = chance.randint(2, 6) if small else chance.choice([20, 50, 100, MOST_RELEASES])
    slack, gaps = chance.choice([0, 0, 1, 3]), chance.choice([0, 0, 0.02])
    names = ["p%d" % number for number in range(length)]
    lowest = chance.choice([1, 2, chance.randint(1, count)])
    last = chance.choice([1, chance.randint(1, count)])
    rules, reached = [], set(range(lowest, count + 1))
    for owner, target in zip(names, names[1:]):
        banned = {release for release in range(1, count + 1) if chance.random() < gaps}
        spans = {release: (release, min(release + slack, count)) for release in range(1, count + 1)}
        rules += [Rule(owner, "depends", (release, release), target, span)
                  for release, span in spans.items()]
        rules += [Rule(owner, "conflicts", (1, count), target, (release, release))
                  for release in sorted(banned)]
        reached = {step for release in reached
                   for step in range(spans[release][0], spans[release][1] + 1)} - banned
    return Problem("%d in lockstep, %d releases" % (length, count), dict.fromkeys(names, count),
                   {names[0]: (lowest, count), names[-1]: (last, last)}, rules, last in reached)


def colouring(colours):
    """Neighbours in Mycielski's graph must have different releases, and there is one release too few.
    The graph has no triangle, so counting does not help: this is for reaching the limit on steps."""
    count, edges = 2, [(0, 1)]
    for _ in range(colours - 1):
        edges += [(one + count, other) for edge in edges for one, other in (edge, edge[::-1])]
        edges += [(one + count, 2 * count) for one in range(count)]
        count = 2 * count + 1
    names = ["p%d" % number for number in range(count)]
    rules = [Rule(names[one], "conflicts", (colour, colour), names[other], (colour, colour))
             for one, other in edges for colour in range(1, colours + 1)]
    return Problem("a colouring with %d releases" % colours, dict.fromkeys(names, colours),
                   dict.fromkeys(names, (1, colours)), rules, False)


def generate(seed):
    """One problem in five is small enough for exhaustive_search."""
    if seed % 250 == 1:
        return colouring(5 + seed // 250 % 4)
    chance = random.Random(seed)
    return chance.choice([pigeonholes, pigeonholes, trap, lockstep, lockstep])(chance, is_small(seed))


def is_small(seed):
    return seed % 5 == 0


def spec(name, span):
    return ("%s >=%d <=%d" % (name, *span)).strip()


def write(problem, folder):
    """Writes the recipes, and returns the arguments of `resolve`."""
    lines = {name: ["release '%d.0' { path = '../src' }" % release for release in range(1, count + 1)]
             for name, count in problem.releases.items()}
    for rule in problem.rules:
        lines[rule.owner].append("%s '%s' { when = '%s', because = 'it was generated' }" % (
            rule.word, spec(rule.target, rule.span), spec("", rule.when)))
    folder.mkdir(exist_ok=True)
    for name, text in lines.items():
        (folder / (name + ".lua")).write_text("\n".join(text) + "\nfunction build(b) end\n")
    return [spec(name, span) for name, span in problem.roots.items()]


def is_answer(problem, chosen):
    """`chosen` maps the name of each package in the answer to its release."""
    def within(name, span):
        return span[0] <= chosen.get(name, 0) <= span[1]
    applying = [rule for rule in problem.rules if within(rule.owner, rule.when)]
    needed = {rule.target for rule in applying if rule.word == "depends"}
    return (set(chosen) == needed | set(problem.roots)
            and all(within(name, span) for name, span in problem.roots.items())
            and all(within(rule.target, rule.span) == (rule.word == "depends") for rule in applying))


def exhaustive_search(problem):
    """The answer that the order of preference picks, or None. Packages are decided in that order,
    newest release first, so the first complete answer is the preferred answer."""
    def extend(order, chosen):
        if len(chosen) == len(order):
            more = [rule.target for name in order for rule in problem.rules
                    if rule.owner == name and rule.word == "depends" and rule.target not in order
                    and rule.when[0] <= chosen[name] <= rule.when[1]]
            if not more:
                return chosen if is_answer(problem, chosen) else None
            order = order + more[:1]
        name = order[len(chosen)]
        answers = (extend(order, dict(chosen, **{name: release}))
                   for release in range(problem.releases[name], 0, -1))
        return next(filter(None, answers), None)
    return extend(list(problem.roots), {})


def fault_in(seed, problem, code, chosen, errors):
    """What is wrong with an outcome of `resolve`, or None."""
    if code != (0 if problem.solvable else 1):
        return "exit code %d: %s" % (code, errors[:200])
    if problem.solvable and not is_answer(problem, chosen):
        return "the answer breaks a rule"
    if problem.solvable and not problem.preferred.items() <= chosen.items():
        return "a newer release was possible"
    if is_small(seed) and exhaustive_search(problem) != chosen:
        return "exhaustive search gives another answer"
    return None


def chosen_in(report):
    return {node["name"]: int(node["version"].split(".")[0]) for node in report["packages"]}
