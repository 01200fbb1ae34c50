"""Plays one seeded history of a site's publications, for test_histories.py."""
import collections
import fcntl
import os
import random
import re
import signal
from pathlib import Path

from history_nodes import Nodes, Release
from history_recipes import EDITS, FIRST_SITE, FLAVOURS, listing_earlier, next_minor, rpm_name, write_recipes
from support import HPCBUILD, sha256

LOCK = "locks/site.lock"
RULES = ("As asked", "Closed", "Loads", "Moves on", "One name, one thing", "overtaken", "audit")

# One command. It is `matrix run` if it has `cells`, a list of flavours in which "" is the plain stack.
Run = collections.namedtuple("Run", "checkout site out home previous only flavour cells drop keep")


def contents(*paths):
    """Each file's checksum, and each folder, at or below the paths."""
    found = [each for path in paths if path and path.exists() for each in [path, *path.rglob("*")]]
    return {str(path): sha256(path) if path.is_file() else "folder" for path in found}


def guarded_by(run):
    """What a refusal must leave alone."""
    return contents(run.out, run.previous, (run.checkout / LOCK).parent)


def arguments_of(run):
    words = ["matrix", "run", "--reports", "reports"] if run.cells else ["rpm", "--variant", "site"]
    options = [("--out", run.out), ("--previous", run.previous), ("--only", run.only),
               ("--with", run.flavour), ("--drop", ",".join(run.drop)), ("--keep", run.keep)]
    return words + [str(word) for option in options if option[1] for word in option]


def refusal_of(run, result):
    """With --json, a matrix gives the reason in each cell of its report."""
    if run.cells and "cells" in result.json:
        return "\n".join(sorted({cell.get("detail", "") for cell in result.json["cells"]}))
    return result.err[result.err.find("error:"):].strip()


def waits_for_lock(process, path):
    waiter = r"-> \S+ +\S+ +WRITE %d \S+:%d " % (process.pid, path.stat().st_ino)
    return re.search(waiter, Path("/proc/locks").read_text())


class History:
    """`current` is what the runs have said that they published. The nodes are checked against it, and
    against the text that the recipes of each release put into its program."""

    def __init__(self, case, seed, home, counts):
        self.case, self.counts, self.dice = case, counts, random.Random(seed)
        self.nodes = Nodes(case, random.Random(seed), counts)
        self.checkout, self.out, self.home = case.project, case.top / "out", home
        self.sites, self.old_locks = [FIRST_SITE], []
        self.current, self.checksums = {}, {}
        self.repository = self.publication = self.distro_sync = None
        self.folders = 0
        self.log = []

    def play(self, steps):
        self.publish(self.next_run())
        kinds = collections.OrderedDict([
            ("--only", self.only), ("flavour", self.flavour), ("two runs at once", self.two_runs),
            ("clean checkout", self.clean_checkout), ("lost RPM", self.lose_rpm), ("revert", self.revert)])
        for number in range(1, steps + 1):
            # These kinds come twice as often as each edit, since most of them make an edit too.
            kind = self.dice.choice(2 * list(kinds) + list(EDITS))
            self.log.append("step %d: %s" % (number, kind))
            self.counts["step: " + kind] += 1
            if kind in EDITS:
                self.edit(kind)
                self.publish(self.next_run(keep=self.dice.choice([None] * 5 + [1, 2])))
            else:
                kinds[kind]()
        self.move_within_range()

    def move_within_range(self):
        """Whatever came before, app keeps its RPMs when net alone takes its next minor release."""
        self.log.append("last step: move within range")
        self.publish(self.next_run())
        site, files = self.sites[-1], self.current["app-site"].files
        self.sites.append(listing_earlier(site._replace(net=next_minor(site.net)), site))
        self.publish(self.next_run())
        self.case.assertEqual(self.current["app-site"].files, files, "app has not stayed")

    def new_folder(self, name):
        self.folders += 1
        return self.case.top / ("%s%d" % (name, self.folders))

    def next_run(self, **options):
        return Run(self.checkout, self.sites[-1], self.out, self.home, previous=None, only=None, flavour="",
                   cells=(), drop=(), keep=None)._replace(**options)

    def any_run(self, **options):
        choices = [{}, {}, {}, {"only": "net"}, {"only": "app"}, {"flavour": "gpu"}]
        return self.next_run(**self.dice.choice(choices), **options)

    def edit(self, kind=None):
        kind = kind or self.dice.choice(["revert", *EDITS])
        if kind == "revert" and len(self.sites) == 1:
            kind = "update"
        if kind == "revert":
            self.sites.append(self.dice.choice([self.sites[-2], self.dice.choice(self.sites[:-1])]))
        else:
            self.sites.append(listing_earlier(EDITS[kind](self.sites[-1], self.dice), self.sites[-1]))
        self.counts["edit: " + kind] += 1

    def revert(self):
        if len(self.sites) == 1:
            self.edit("update")
            self.publish(self.next_run())
        self.edit("revert")
        self.publish(self.any_run())

    def only(self):
        self.edit()
        self.publish(self.next_run(only=self.dice.choice(["net", "net", "app"])))

    def flavour(self):
        if self.dice.random() < 0.4:
            self.edit()
        self.publish(self.next_run(flavour=self.dice.choice(["gpu", "gpu", "mt"])))

    def new_checkout(self, lock):
        checkout = self.new_folder("checkout")
        checkout.mkdir()
        if lock:
            self.case.write(checkout / LOCK, lock)
        return checkout

    def any_home(self):
        """Sometimes a new runner with an empty store, where app is rebuilt with other bytes."""
        return self.new_folder("home") if self.dice.random() < 0.25 else self.home

    def clean_checkout(self):
        """CI may have the newest lock, an older one or none."""
        self.checkout = self.new_checkout(self.dice.choice([self.old_locks[-1], self.dice.choice(self.old_locks), b""]))
        if self.dice.random() < 0.8:
            self.edit()
        previous, self.out = self.out, self.new_folder("out")
        before = contents(previous)
        self.publish(self.any_run(previous=previous, home=self.any_home()))
        self.case.assertEqual(contents(previous), before, "the --previous folder has changed")

    def lose_rpm(self):
        current = sorted(self.repository / file for release in self.current.values() for file in release.files)
        # Keys differ between hosts, so the choice must not depend on them.
        every = sorted(self.repository.rglob("*.rpm"), key=lambda path: str(path).split(".h")[0])
        path = self.dice.choice(self.dice.choice([current, current, every]))
        self.log.append("  %s is lost" % path.name)
        if self.dice.random() < 0.7:
            path.unlink()
        else:
            path.write_bytes(path.read_bytes()[:1000])
        if self.dice.random() < 0.3:
            self.edit()
        self.publish(self.any_run(home=self.any_home()))

    def two_runs(self):
        """Two pushes, each in its own checkout. Both runs get as far as the repository's lock, and the
        dice say which takes it first."""
        self.edit()
        runs = [self.any_run(checkout=self.new_checkout(self.old_locks[-1]))]
        self.edit()
        runs.append(self.any_run())
        self.dice.shuffle(runs)
        before = [guarded_by(run) for run in runs]
        first, second = self.start_together(runs)
        releases_before = self.releases()
        passed = [self.judge(runs[0], self.case.finish(first, code=None), before[0])]
        published = self.releases() - releases_before
        # The second run must leave its own lock as it was, and the repository as the first run left it.
        before[1] = {path: digest for path, digest in before[1].items() if str(runs[1].checkout / "locks") in path}
        before[1].update(contents(self.out))
        second.send_signal(signal.SIGCONT)
        passed.append(self.judge(runs[1], self.case.finish(second, code=None), before[1]))
        self.case.assertLessEqual(published, self.releases(), "the second run has undone the first")
        for run, has_passed in zip(runs, passed):
            if not has_passed:
                self.counts["way out: run again with the newest recipes"] += 1
                self.publish(run._replace(site=self.sites[-1]))

    def start_together(self, runs):
        """Returns both processes. The first goes on, and the second is stopped until it gets SIGCONT."""
        path = self.repository / ".lock"
        with path.open("a") as held:
            fcntl.lockf(held, fcntl.LOCK_EX)
            processes = [self.start(run) for run in runs]
            self.case.wait_until(lambda: all(each.poll() is not None or waits_for_lock(each, path)
                                             for each in processes), "both runs wait for the repository")
            if processes[1].poll() is None:
                processes[1].send_signal(signal.SIGSTOP)
                os.waitid(os.P_PID, processes[1].pid, os.WSTOPPED)
        return processes

    def releases(self):
        return {file for release in self.current.values() for file in release.files}

    def start(self, run):
        write_recipes(self.case, run.checkout, run.site)
        if run.cells:
            self.case.write(run.checkout / "matrix.lua", 'axes { variant = "site", features = { %s } }\n'
                            % ", ".join('"%s"' % (cell and "+" + cell) for cell in run.cells))
        self.log.append("  %s\n    in %s, with %s: hpcbuild %s" % (
            run.site._replace(earlier=[each.net for each in run.site.earlier]), run.checkout.name,
            run.home.name if run.home != self.home else "the usual store",
            " ".join(arguments_of(run)).replace("%s/" % self.case.top, "")))
        return self.case.start(HPCBUILD, *arguments_of(run), "--json", cwd=run.checkout,
                               env={"HPCBUILD_HOME": run.home})

    def publish(self, run):
        """Runs the command, and follows the way out of a refusal. The next run may be refused for
        another fault, but a way out that was followed must not be named again."""
        followed = set()
        while True:
            before = guarded_by(run)
            result = self.case.finish(self.start(run), code=None)
            if self.judge(run, result, before):
                return
            self.counts["refusals after a way out, for another fault"] += bool(followed)
            named = set()
            for way_out in re.findall(r"Way out: (.*)", refusal_of(run, result)):
                ways = [way for words, way in WAYS_OUT if words in way_out]
                self.case.assertTrue(ways, "the test cannot follow this way out: %s" % result)
                for way in ways:
                    self.case.assertNotIn(way, followed, "the way out has not worked: %s" % result)
                    if way not in named:
                        run = way(self, run, way_out)
                    named.add(way)
            followed |= named

    def leave_out_only(self, run, _):
        self.case.assertTrue(run.only, "the run has no --only to leave out")
        self.counts["way out: leave out --only"] += 1
        return run._replace(only=None)

    def rebuild_dependents(self, run, _):
        self.counts["way out: update --rebuild"] += 1
        self.case.hpcbuild("update", "net", "--rebuild", "--variant", "site", cwd=run.checkout,
                           env={"HPCBUILD_HOME": run.home})
        return run

    def publish_together_or_drop(self, run, way_out):
        names = re.search(r"--drop (\S+)", way_out).group(1).split(",")
        if self.dice.random() < 0.5:
            self.counts["way out: --drop"] += 1
            return run._replace(drop=names)
        self.counts["way out: matrix run"] += 1
        cells = {run.flavour, *(name.partition("_")[2] for name in names)}
        self.case.assertLessEqual(cells, {"", *FLAVOURS})
        return run._replace(cells=sorted(cells), flavour="", only=None)

    def avoid_change_of_type(self, run, _):
        if self.dice.random() < 0.5:
            self.counts["way out: another name for the folder"] += 1
            self.sites[-1] = run.site._replace(data="share/new")
        else:
            self.counts["way out: another prefix"] += 1
            self.sites[-1] = run.site._replace(prefix="/opt/" + self.new_folder("net").name)
        return run._replace(site=self.sites[-1])

    def judge(self, run, result, before):
        """Checks what a finished run has left, and returns whether it has published."""
        if result.code == 0:
            self.note_publication(run, result)
            self.nodes.check(self.repository, self.publication, self.current, self.distro_sync)
            return True
        refusal = refusal_of(run, result)
        self.log.append("    refused: " + refusal.replace("\n", "\n    "))
        rules = [rule for rule in RULES if re.search(r"\b%s(:| this one| of app)" % rule, refusal)]
        self.case.assertTrue(result.code == 1 and rules and "Way out: " in refusal, result)
        self.case.assertEqual(guarded_by(run), before, "a refused run has changed files")
        self.counts["runs: refused"] += 1
        self.counts.update("refusal: " + rule for rule in rules)
        return False

    def note_publication(self, run, result):
        for name in run.drop:
            self.current.pop(name, None)
        for flavour in run.cells or [run.flavour]:
            report = self.report_of_cell(run, flavour) if run.cells else result.json
            self.note_releases(run, flavour, report)
        line = re.search(r"dnf distro-sync .*", result.err)
        # A run that makes no publication need not repeat the line.
        if line or report["publication"] != self.publication:
            self.distro_sync = line and line.group()
        self.repository, self.publication = Path(report["repository"]), report["publication"]
        self.log.append("    publication %d; %s" % (self.publication, self.distro_sync or "no distro-sync line"))
        self.old_locks.append((run.checkout / LOCK).read_bytes())
        self.counts["runs: with a kept release"] += "net@build" in [each["id"] for each in report["packages"]]
        self.counts["runs: exit 0"] += 1
        for file in self.releases():
            checksum = sha256(self.repository / file)
            self.case.assertEqual(self.checksums.setdefault(file, checksum), checksum, file + " has other bytes")

    def report_of_cell(self, run, flavour):
        """After a matrix, `rpm` must have nothing to do, and its report names the cell's RPMs."""
        report = self.case.finish(self.start(run._replace(cells=(), flavour=flavour, drop=(), keep=None))).json
        self.case.assertFalse(report["changed"], "rpm has published again what the matrix had")
        return report

    def note_releases(self, run, flavour, report):
        packages = {package["id"]: package for package in report["packages"] if package["rpms"]}
        if "stack" in report:
            packages["stack"] = report["stack"]
        self.case.assertLessEqual({run.only} if run.only else {"net", "app"}, set(packages))
        for name, package in packages.items():
            if name != "stack":
                self.case.assertEqual(package["rpm_name"], rpm_name(name, flavour))
            files = sorted(Path(path).name for path in package["rpms"])
            self.current[package["rpm_name"]] = Release(name, flavour, run.site, package.get("prefix"), files)


# The words by which a way out is known, and the method that follows it.
WAYS_OUT = [("leave out --only", History.leave_out_only), ("--drop ", History.publish_together_or_drop),
            ("install it under another name", History.avoid_change_of_type),
            ("--rebuild", History.rebuild_dependents)]
