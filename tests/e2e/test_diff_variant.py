"""`diff --variant` tells what `rpm` would change.

HPCBUILD_TEST_DIFFS=COUNT or COUNT,FIRST_SEED chooses the seeded changes, which are played in runs of 25.
"""
import collections
import copy
import json
import os
import random
import shutil
import sys

from operations_case import OperationsCase
from support import build_function

ASKED = os.environ.get("HPCBUILD_TEST_DIFFS")
COUNT, _, FIRST = (ASKED or "6").partition(",")
RUN = 25
INSTALL = 'install -D -m 644 README "$DESTDIR$PREFIX/share/README"\n'
PATCH = "--- /dev/null\n+++ b/news\n@@ -0,0 +1 @@\n+%d\n"


class DiffCase(OperationsCase):
    def diff(self, *arguments, **options):
        return self.hpcbuild("diff", "--variant", "site", *arguments, **options)

    def changes(self, *arguments, **options):
        return {package["name"]: (package["change"], package["reasons"])
                for package in self.diff("--json", *arguments, **options).json["packages"]}


class Preview(DiffCase):
    def test_it_names_each_change_and_neither_builds_nor_writes(self):
        self.package("lib", "1.0")
        self.package("app", words='depends "lib"')
        self.site("app")
        self.assertEqual(self.changes(), {name + "-site": ("added", []) for name in ("app", "lib", "stack")})
        self.assertEqual(sorted(path.name for path in self.project.iterdir()), ["recipes", "sources"])
        self.publish()
        self.assertEqual(self.diff().out, "No package changes.\n")

        before = self.snapshot("dist", "locks", self.home / "store")
        self.package("lib", "1.0", script="exit 1\n")
        self.assertEqual(self.diff().out, "rebuilt     app-site 1.0-1 -> 1.0-2: dependencies (lib)\n"
                                          "rebuilt     lib-site 1.0-1 -> 1.0-2: steps\n")
        self.assertEqual(list(self.changes("--only", "lib")), ["lib-site"])
        self.assertHas(self.diff("--format", "markdown").out, "| lib-site | rebuilt | 1.0-1 | 1.0-2 | steps |")
        self.assertEqual(self.snapshot("dist", "locks", self.home / "store"), before)

        # A merge request's job has no store, no sources and no --out.
        self.recipe("app", 'summary "The app package"\nlicense "MIT"\ndepends "lib"\nrelease "1.1" { url = '
                    '"http://127.0.0.1:9/app.tar.gz", sha256 = "%s", date = "2027-01-04" }\n%s'
                    % ("a" * 64, build_function(INSTALL)))
        self.package("lib", "1.0")
        shutil.rmtree(str(self.project / "sources"))
        for previous in (self.repository, self.serve_staging()):
            self.assertEqual(self.changes("--out", "new", "--previous", previous,
                                          env={"HPCBUILD_HOME": self.top / "empty"}),
                             {"app-site": ("rebuilt", ["source"])})
        self.assertFalse((self.project / "new").exists())
        self.assertHas(self.diff("--previous", "nowhere", code=2), "--previous nowhere")
        self.assertHas(self.hpcbuild("diff", "dist", "dist", "--only", "app", code=2), "--only goes with --variant")

    def test_it_tells_of_a_refusal_and_needs_no_key(self):
        self.make_key("Site")
        self.ship("1.0", "--sign", "Site")
        self.files("app", "bin/app", version="2.0", words='upgrade { when = "2", from = ">=1.5", because = "data" }')
        no_key = {"GNUPGHOME": self.elsewhere}
        self.assertHas(self.diff(env=no_key).out, "app-site 1.0-1 -> 2.0-1", "would be refused", "    Way out:")
        self.assertEqual(self.diff("--json", env=no_key).json["refusal"], self.refused("--sign", "Site"))


def next_version(package, step):
    package["versions"].append(step(*package["versions"][-1]))


def toggle(table, key):
    table[key] = not table.get(key)


def count_up(table, key):
    table[key] = table.get(key, 0) + 1


# Each edit gets the whole site and one of its packages.
EDITS = collections.OrderedDict([
    ("nothing", lambda site, package: None),
    ("comment", lambda site, package: count_up(package, "comment")),
    ("minor release", lambda site, package: next_version(package, lambda major, minor: (major, minor + 1))),
    ("major release", lambda site, package: next_version(package, lambda major, minor: (major + 1, 0))),
    ("going back", lambda site, package: package["versions"][1:] and package["versions"].pop()),
    ("minor release of lib", lambda site, package: next_version(site["lib"], lambda major, minor: (major, minor + 1))),
    ("patch", lambda site, package: count_up(package, "patch")),
    ("steps", lambda site, package: count_up(package, "steps")),
    ("summary", lambda site, package: count_up(package, "summary")),
    ("feature", lambda site, package: toggle(package, "feature")),
    ("subpackage", lambda site, package: toggle(package, "subpackage")),
    ("prefix", lambda site, package: toggle(package, "prefix")),
    ("new name", lambda site, package: count_up(package, "name")),
    ("release_min", lambda site, package: package.update(release_min=package.get("release_min", 0) + 5)),
    ("epoch", lambda site, package: count_up(package, "epoch")),
    ("moderate advisory", lambda site, package: toggle(package, "moderate")),
    ("important advisory", lambda site, package: package.update(important=package["versions"][-1], steps=-1)),
    ("dependency", lambda site, package: toggle(site["tool"], "needs_lib")),
    ("root", lambda site, package: toggle(site, "lacks_tool")),
    ("local folder", lambda site, package: count_up(site["tool"], "content")),
    ("lost lock", lambda site, package: site.update(lose="locks")),
    ("lost repository", lambda site, package: site.update(lose="dist")),
])


def rpm_name(name, number):
    return "%s-%s" % (name, "v%d" % number if number else "site")


class SeededChanges(DiffCase):
    """`app` needs `lib`. `tool` may need it too, and is built from a local folder."""

    def write_recipe(self, name, package):
        version = "%d.%d" % package["versions"][-1]
        words = ['summary "Summary %d"\nlicense "MIT"\n-- %d' % (package.get("summary", 0), package.get("comment", 0)),
                 'feature "extra" { default = %s }' % str(bool(package.get("feature"))).lower()]
        if name == "tool":
            self.write("tool/README", "content %d\n" % package.get("content", 0))
            words.append('release "%s" { path = "../tool" }' % version)
        else:
            words += [self.release(name, "%d.%d" % each) for each in package["versions"]]
        if name == "lib":
            words.append('abi { breaks = "major", grows = "minor" }')  # so its dependents can stay
        if name == "app" or package.get("needs_lib"):
            words.append('depends "lib"')
        if package.get("patch"):
            self.write("recipes/%s.patch" % name, PATCH % package["patch"])
            words.append('patch "%s.patch"' % name)
        if package.get("subpackage"):
            words.append('subpackage "notes" { files = "share/notes" }')
        if package.get("moderate"):
            words.append('advisory "BUG-1" { when = "<1.1", severity = "moderate" }')
        if package.get("important"):
            words.append('advisory "BUG-2" { when = "%d.%d", severity = "important" }' % package["important"])
        script = INSTALL + 'echo %d >"$DESTDIR$PREFIX/share/notes"\n' % package.get("steps", 0)
        self.recipe(name, "\n".join(words + [build_function(script)]))

    def write_site(self, site):
        words = []
        for name in ("lib", "app", "tool"):
            package = site[name]
            self.write_recipe(name, package)
            fields = ["%s = %d" % (key, package[key]) for key in ("release_min", "epoch") if key in package]
            if package.get("prefix"):
                fields.append('prefix = "/opt/%s"' % name)
            if package.get("name"):
                earlier = ", ".join('"%s{part}-site"' % name if not number else '"%s{part}"' % rpm_name(name, number)
                                    for number in range(package["name"]))
                fields.append('name = "%s", obsoletes = { %s }' % (rpm_name(name, package["name"]), earlier))
            words.append('constrain "%s %d.%d"' % (name, *package["versions"][-1]))
            words.append('package "%s" { %s }' % (name, ", ".join(fields)))
        self.site("app", *([] if site.get("lacks_tool") else ["tool"]), words="\n".join(words))
        lost = site.pop("lose", None)
        if lost:
            shutil.rmtree(str(self.project / lost), ignore_errors=True)

    def current(self):
        """Maps the name of each current source package to its version, release and build key."""
        path = self.repository / "site.cdx.json"
        components = json.loads(path.read_text())["components"] if path.exists() else []
        return {each["name"]: (each["version"], [item["value"] for item in each["properties"]
                                                 if item["name"] == "hpcbuild:build-key"])
                for each in components}

    def step(self, arguments):
        """Returns whether `rpm` has published."""
        before = self.current()
        foreseen = self.diff("--json", *arguments).json
        result = self.publish(*arguments, code=None)
        if result.code:
            self.assertEqual(result.code, 1, result)
            self.assertEqual(self.current(), before)
            if "refusal" in foreseen:
                self.assertEqual(foreseen["refusal"], result.json["error"])
            else:
                self.assertRegex(result.json["error"], "  Loads: |both have /")  # only the built files show these
            return False
        after = self.current()
        done = {name: ("removed", None) for name in before if name not in after}
        for name, (release, build) in after.items():
            if name not in before:
                done[name] = ("added", release)
            elif before[name][0] != release:
                done[name] = ("repackaged" if before[name][1] == build else "rebuilt", release)
        self.assertEqual({each["name"]: (each["change"], each["to"] and each["to"] + "-" + each["to_release"])
                          for each in foreseen["packages"]}, done)
        self.assertNotIn("refusal", foreseen)
        self.counts.update(change for change, _ in done.values())
        self.counts["app stayed"] += (
            not arguments and "app-site" in after and "app-site" not in done
            and any(each["name"].startswith("lib-") and each["from"] and each["to"] not in (None, each["from"])
                    for each in foreseen["packages"]))
        return True

    def play(self, seed, steps):
        dice, log, self.counts = random.Random(seed), [], collections.Counter()
        site = {name: {"versions": [(1, 0)]} for name in ("lib", "app", "tool")}
        self.write_site(site)
        self.publish()
        for _ in range(steps):
            edited, kind, name = copy.deepcopy(site), dice.choice(list(EDITS)), dice.choice(["lib", "app", "tool"])
            EDITS[kind](edited, edited[name])
            self.write_site(edited)
            arguments = dice.choice([[]] * 6 + [["--only", "lib"], ["--only", "app"]])
            log.append(" ".join([kind, "of", name, *arguments]))
            try:
                published = self.step(arguments)
            except AssertionError as failure:
                raise AssertionError("seed %d failed after:\n%s" % (seed, "\n".join(log))) from failure
            site = edited if published else site
            self.counts["published" if published else "refused"] += 1
        self.assertTrue(self.counts["published"])
        if ASKED:
            print("\nseed %d: %s" % (seed, dict(self.counts)), file=sys.stderr)


for start in range(0, int(COUNT), RUN):
    number = int(FIRST or 0) + start // RUN
    setattr(SeededChanges, "test_diff_names_exactly_what_rpm_then_changes_%03d" % number,
            lambda case, seed=number, steps=min(RUN, int(COUNT) - start): case.play(seed, steps))
