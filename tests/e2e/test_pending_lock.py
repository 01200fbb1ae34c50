"""The lock changes only with a publication, or by `fetch`, `matrix fetch` or `update`."""
import json
import os

from building import BuildCase

# A stand-in for sbatch that only keeps the job's arguments and script, and one of its variables.
SBATCH = '#!/bin/sh\n{ echo "$@"; cat; } >"$(dirname "$0")/job"\n' \
         'printf %s "$HPCBUILD_OWN_PATHS" >"$(dirname "$0")/paths"\nexit 1\n'


class PendingLock(BuildCase):
    def setUp(self):
        super().setUp()
        self.package("app", "1.0 2.0")
        self.site("app")
        self.write("matrix.lua", 'axes { variant = "site" }')
        self.lock = self.project / "locks/site.lock"

    def locked_version(self, path=None):
        target, = json.loads((path or self.lock).read_text())["targets"].values()
        return target["packages"]["app"]["version"]

    def submit(self, *command):
        self.write(self.top / "bin/sbatch", SBATCH).chmod(0o755)
        self.hpcbuild(*command, "--variant", "site", "--executor", "slurm", code=1,
                      env={"PATH": "%s:%s" % (self.top / "bin", os.environ["PATH"])})

    def test_a_trial_build_does_not_decide_what_ships(self):
        self.assertEqual(self.build("--variant", "site", "--pin", "app 1.0").packages["app"]["version"], "1.0")
        self.assertFalse(self.lock.exists())
        self.assertEqual(self.publish().packages["app"]["version"], "2.0")
        self.assertEqual(self.locked_version(), "2.0")

    def test_a_lock_that_cannot_be_written_stops_the_run_before_the_repository_changes(self):
        rpm = [self.portable_copy(), "rpm", "--variant", "site"]
        rpm = self.as_ordinary_user() + rpm
        self.command(*rpm)
        record, = self.project.glob("dist/site/*/hpcbuild.json")
        before = record.read_bytes()
        self.lock.parent.chmod(0o555)
        self.command(*rpm)  # a run that changes nothing needs no writable lock
        self.assertHas(self.command(*rpm, "--pin", "app 1.0", code=1), "cannot write the lock", "--lock")
        # This change reaches the lock only as a release number.
        self.edit("recipes/app.lua", "The app package", "An app")
        self.assertHas(self.command(*rpm, code=1), "cannot write the lock")
        self.assertEqual(record.read_bytes(), before)

    def test_commands_that_publish_nothing_leave_the_lock(self):
        self.hpcbuild("fetch", "--variant", "site")
        before = self.lock.read_bytes()
        for command in (["build"], ["repair"], ["shell", "app"], ["doctor", "--offline"], ["resolve"]):
            with self.subTest(command[0]):
                self.hpcbuild(*command, "--variant", "site", "--pin", "app 1.0")
                self.assertEqual(self.lock.read_bytes(), before)

    def test_a_failed_build_leaves_the_lock(self):
        self.publish("--pin", "app 1.0")
        before = self.lock.read_bytes()
        self.package("app", "1.0 2.0", script="false")
        self.site("app 2.0")
        self.publish(code=1)
        self.assertEqual(self.lock.read_bytes(), before)
        self.hpcbuild("matrix", "run", code=1)
        self.assertEqual(self.lock.read_bytes(), before)

    def test_fetch_update_and_a_publication_move_the_lock(self):
        self.hpcbuild("fetch", "--variant", "site", "--pin", "app 1.0")
        self.assertEqual(self.locked_version(), "1.0")
        self.hpcbuild("update", "--variant", "site")
        self.assertEqual(self.locked_version(), "2.0")
        self.assertHas(self.publish("--pin", "app 1.0").err, "app 2.0 -> 1.0")
        self.assertEqual(self.locked_version(), "1.0")
        self.site("app 2.0")
        self.hpcbuild("matrix", "fetch")
        self.assertEqual(self.locked_version(), "2.0")

    def test_a_batch_job_reads_a_copy_of_the_pending_lock(self):
        self.submit("build", "--pin", "app 1.0")
        pending, = (self.home / "logs/.batch").glob("*.lock")
        self.assertEqual(self.locked_version(pending), "1.0")
        self.assertHas((self.top / "bin/job").read_text(), "--lock", pending)
        self.assertFalse(self.lock.exists())

    def test_a_batch_job_leaves_its_parents_out_folder_out_of_a_local_source(self):
        self.recipe("app", 'summary "An app" license "MIT" release "1.0" { path = ".." }\n'
                           'function build(b) b:sh("install -D matrix.lua $DESTDIR$PREFIX/share/data") end')
        self.write("served/index.html", "not a part of the source")
        self.submit("rpm", "--out", "served")
        self.build("--variant", "site", env={"HPCBUILD_OWN_PATHS": (self.top / "bin/paths").read_text()})
        self.assertEqual(self.publish("--out", "served").packages["app"]["status"], "cached")
