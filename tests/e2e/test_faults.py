"""Whatever stops a run, the repository stays whole and the next run gives the same bytes.

HPCBUILD_TEST_FAULTS sets how many seeded moments each kind of fault gets.
"""
import gzip
import os
import random
import re
import shutil
import signal
import time
from pathlib import Path

from building import BuildCase, built
from support import HPCBUILD, remove_tree, sha256

MOMENTS = int(os.environ.get("HPCBUILD_TEST_FAULTS", "5"))
PHASES = ["fetch", "unpack", "build", "audit", "package", "publish"]


def sums_of(folder):
    return {str(path.relative_to(folder)): sha256(path) for path in folder.rglob("*")
            if path.is_file() and ".draft" not in str(path)}


def processes_of(folder):
    """Those that name the folder, work in it, or have a sandbox's mount of it."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            facts = (os.readlink(str(process / "cwd")) + (process / "mountinfo").read_text()
                     + (process / "cmdline").read_text(errors="replace"))
        except OSError:
            continue
        if folder.name in facts:
            found.append(process.name)
    return found


class FaultCase(BuildCase):
    """A repository with app 1.0, and a run that is to add app 1.1 and net 1.1 from a server."""

    def setUp(self):
        super().setUp()
        self.library("net", "1.0 1.1")
        self.program("app", "1.0 1.1", links=["net"])
        self.disk = self.top / "disk"
        self.env["HPCBUILD_HOME"] = self.disk / "home"
        self.sources = {"/" + path.name: path.read_bytes() for path in self.project.glob("sources/*")}
        self.server = self.serve(dict(self.sources))
        for name in ("net", "app"):
            self.edit("recipes/%s.lua" % name, "file://%s/sources" % self.project, self.server.url)
        self.rpm = [HPCBUILD, "rpm", "--variant", "site", "--source", "upstream",
                    "--out", self.disk / "dist", "--lock", self.disk / "site.lock"]
        self.site("app 1.0", "net 1.0")
        self.command(*self.rpm)
        remove_tree(self.disk / "home")
        shutil.copytree(str(self.disk), str(self.top / "before"))
        self.repository = next(self.disk.glob("dist/site/*"))
        self.indexes = [sha256(self.repository / "repodata/repomd.xml")]
        self.site("app 1.1", "net 1.1")
        started = time.monotonic()
        self.command(*self.rpm)
        self.seconds = time.monotonic() - started
        self.indexes.append(sha256(self.repository / "repodata/repomd.xml"))
        self.expected = sums_of(self.repository)

    def rewind(self):
        self.command("sh", "-ec", 'rm -rf "$0"/*; cp -a before/. "$0"', self.disk, cwd=self.top)

    def assert_whole(self):
        index = self.repository / "repodata/repomd.xml"
        self.assertIn(sha256(index), self.indexes)
        listed = re.compile(r'<checksum type="sha256"[^>]*>(\w+)<.*?href="(.*?)"', re.S)
        files = listed.findall(index.read_text())
        primary = next(name for _, name in files if "primary" in name)
        files += listed.findall(gzip.decompress((self.repository / primary).read_bytes()).decode())
        self.assertGreater(len(files), 10)
        for digest, name in files:
            self.assertEqual(sha256(self.repository / name), digest, name)

    def assert_recovers(self, *start):
        self.assert_whole()
        self.command(*start, *self.rpm)
        self.assertEqual(sums_of(self.repository), self.expected)


class Signals(FaultCase):
    def wait_for_phase(self, process, phase):
        if phase == "publish":
            while not (self.repository / ".draft").exists() and process.poll() is None:
                time.sleep(0.001)
            return
        for line in process.stderr:
            if line.split()[-1] == phase:
                return
        self.fail("the run had no phase " + phase)

    def stop_at_seeded_moments(self, seed, stop):
        chance, stopped = random.Random(seed), 0
        for moment in range(MOMENTS):
            self.rewind()
            # A shell starts its background jobs with SIGINT ignored.
            process = self.start(*self.rpm, start_new_session=True,
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            self.wait_for_phase(process, PHASES[-1 - moment % len(PHASES)])
            time.sleep(chance.random() ** 3 * self.seconds / 5)
            if process.poll() is None:
                stop(process)
            stopped += self.finish(process, None).code != 0
            self.wait_until(lambda: not processes_of(self.top), "no process of the run is left")
            self.assert_recovers()
        self.assertGreater(stopped, MOMENTS / 2)

    def test_sigkill(self):
        self.stop_at_seeded_moments(1, lambda process: process.kill())

    def test_ctrl_c(self):
        self.stop_at_seeded_moments(2, lambda process: os.killpg(process.pid, signal.SIGINT))


class FullDisk(FaultCase):
    def test_it_fills_up_at_seeded_moments(self):
        """The disk is a tmpfs in a namespace that `holder` keeps."""
        as_user = ["--user", "--map-current-user", "--keep-caps"] if os.geteuid() else []
        holder = self.start("unshare", *as_user, "--mount", "sh", "-ec",
                            'mount -t tmpfs -o size=60m full "$0"; echo; read -r _', self.disk)
        holder.stdout.readline()
        inside = ["nsenter", "--target", holder.pid, "--mount", "--wd=%s" % self.project,
                  *(["--user", "--preserve-credentials"] if as_user else [])]
        root = Path("/proc/%d/root" % holder.pid)
        self.disk, self.repository = (root / path.relative_to("/") for path in (self.disk, self.repository))
        chance, stopped = random.Random(3), 0
        for _ in range(MOMENTS):
            self.rewind()
            process = self.start(*inside, *self.rpm)
            time.sleep(chance.random() * self.seconds * 0.8)
            with open(str(self.disk / "filler"), "wb") as filler:
                for size in (1 << 20, 4096):
                    self.fill(filler.fileno(), size)
            result = self.finish(process, None)
            if result.code:
                self.assertEqual(result.code, 1, result)
                self.assertRegex(result.err, "No space left|MB free|is full")
            stopped += result.code
            (self.disk / "filler").unlink()
            self.assert_recovers(*inside)
        self.assertGreater(stopped, 0)

    def fill(self, descriptor, size):
        try:
            while True:
                os.posix_fallocate(descriptor, os.fstat(descriptor).st_size, size)
        except OSError:
            pass


class BadServer(FaultCase):
    def cut_short(self, request, pause=0):
        body = self.sources[request.path]
        request.reply(200, body[:self.chance.randrange(len(body))], {"Content-Length": len(body)})
        request.wfile.flush()
        time.sleep(pause)

    def test_each_fault(self):
        self.chance = random.Random(4)
        self.env["HPCBUILD_PATIENCE"] = 1
        faults = [(lambda request: self.cut_short(request, 3), "no answer for 1 s"),
                  (self.cut_short, "transfer closed"),
                  (lambda request: request.reply(302, headers={"Location": request.path}), "redirects"),
                  (lambda request: request.reply(500), "500")]
        for moment in range(max(MOMENTS // 5, len(faults))):
            fault, cause = faults[moment % len(faults)]
            self.rewind()
            self.server.routes[self.chance.choice(["/net-1.1.tar.gz", "/app-1.1.tar.gz"])] = fault
            self.assertHas(self.command(*self.rpm, code=1), cause)
            self.server.routes.update(self.sources)
            self.assert_recovers()


class Crowd(BuildCase):
    def test_eight_runs_on_one_store_build_each_node_once(self):
        self.library("base")
        self.library("left", links=["base"])
        self.library("right", links=["base"])
        self.program("app", links=["left", "right"])
        self.site("app")
        runs = [self.start(HPCBUILD, "rpm", "--variant", "site", "--json") for _ in range(8)]
        results = [self.finish(run) for run in runs]
        self.assertEqual(sorted(sum(map(built, results), [])), ["app", "base", "left", "right"])
        said = "".join(result.err for result in results)
        self.assertEqual((said.count(" unpack\n"), said.count(" package\n")), (4, 5), said)
        self.assertEqual(sum(result.json["changed"] for result in results), 1)
