"""A seeded repository of recipes, written as Lua for hpcbuild and as facts for clingo.

Package N depends only on earlier ones, so the first N form a graph of N nodes. One release of each
is planted, and no rule excludes it: there is an answer, though often not the newest releases.
"""
import collections
import hashlib
import random

RELEASES = 20
DEPENDENCIES = 3
# The owner's releases `when` need, or conflict with, the target's releases `span`. Both are
# inclusive pairs. `tests` is a feature that the owner must have on; `wants` is one of the target.
Rule = collections.namedtuple("Rule", "word when tests target span wants")
Package = collections.namedtuple("Package", "name planted rules")
EVERY = (1, RELEASES)
FEATURES = {"threads": True, "gpu": False}


def version(release):
    return "%d.%d.0" % (1 + (release - 1) // 5, (release - 1) % 5)


def dependency_rules(chance, planted, target):
    """A range for the owner's old releases and one for its new, then perhaps a hole."""
    turn = chance.randint(2, RELEASES)
    for when in (1, turn - 1), (turn, RELEASES):
        centre = target.planted if when[0] <= planted <= when[1] else chance.randint(8, RELEASES)
        top = RELEASES if chance.random() < 0.8 else chance.randint(centre, RELEASES)
        yield Rule("depends", when, None, target.name, (chance.randint(1, centre), top), None)
    hole = chance.randint(14, RELEASES)
    if hole != target.planted and chance.random() < 0.3:
        yield Rule("conflicts", EVERY, None, target.name, (hole, hole), None)
    if chance.random() < 0.3:
        feature = chance.choice(sorted(FEATURES))
        yield Rule("depends", EVERY, feature, target.name, EVERY, feature)


def generate(count, seed=1):
    chance, packages = random.Random(seed), []
    for number in range(count):
        planted = chance.randint(8, RELEASES)
        targets = chance.sample(packages, min(number, DEPENDENCIES))
        rules = [rule for target in targets for rule in dependency_rules(chance, planted, target)]
        packages.append(Package("p%04d" % number, planted, rules))
    return packages


def roots(packages):
    needed = {rule.target for package in packages for rule in package.rules}
    return [package.name for package in packages if package.name not in needed]


def spec(name, span, feature):
    words = [name, span[0] > 1 and ">=" + version(span[0]),
             span[1] < RELEASES and "<=" + version(span[1]), feature and "+" + feature]
    return " ".join(word for word in words if word)


def recipe(package):
    lines = ['summary "A generated package"', 'license "MIT"']
    for release in range(RELEASES, 0, -1):
        url = "https://example.org/%s-%s.tar.gz" % (package.name, version(release))
        lines.append('release "%s" { url = "%s", sha256 = "%s" }' % (
            version(release), url, hashlib.sha256(url.encode()).hexdigest()))
    lines += ['feature "%s" { about = "An option", default = %s }' % (name, str(on).lower())
              for name, on in sorted(FEATURES.items())]
    for rule in package.rules:
        when = spec("", rule.when, rule.tests)
        lines.append('%s "%s" { %sbecause = "it was generated" }' % (
            rule.word, spec(rule.target, rule.span, rule.wants), when and 'when = "%s", ' % when))
    return "\n".join(lines + ["function build(b) b:autotools() end", ""])


def variant(packages):
    return 'summary "A generated stack"\nstack {\n%s}\n' % "".join(
        '  "%s",\n' % name for name in roots(packages))


def facts(packages):
    """For stack.lp."""
    lines = ["release(1..%d)." % RELEASES] + ["root(%s)." % name for name in roots(packages)]
    lines += ["default(%s)." % name for name, on in FEATURES.items() if on]
    for package in packages:
        lines += ["%s(%s,%d,%d,%s,%s,%d,%d,%s)." % (
            rule.word, package.name, *rule.when, rule.tests or "none",
            rule.target, *rule.span, rule.wants or "none") for rule in package.rules]
    return "\n".join(lines) + "\n"
