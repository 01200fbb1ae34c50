"""The commands of both pipelines, run in order as a CI server would: each in a fresh checkout."""
import json
import os
import shutil
import unittest

from matrix_case import MatrixCase
from support import HPCBUILD

PATH = "%s:%s" % (HPCBUILD.parent, os.environ["PATH"])


class CiFiles(MatrixCase):
    def setUp(self):
        super().setUp()
        self.axes("", "+fast", words="""
            include { variant = "site", versions = "net 1" }
            runner "gpu" { features = "+fast" }
        """)
        self.said = ""

    def pipeline(self, kind, *options):
        path = self.write(self.top / "pipeline.yml", self.hpcbuild("matrix", kind, *options).out.encode())
        reading = "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)"
        return self.command("/usr/bin/python3", "-c", reading, path).json

    def release_options(self):
        return ("--out", self.top / "staging", "--sign", "Site key", "--passphrase-file", self.top / "phrase",
                "--sign-into", self.top / "testing", "--promote-to", self.top / "production")

    def run_job(self, name, needs, commands, results):
        for need in needs:
            self.assertTrue((self.top / need).is_dir(), "%s comes before %s" % (name, need))
        checkout = self.top / name
        shutil.copytree(str(self.project), str(checkout))
        if needs:
            shutil.copytree(str(self.top / "sources/locks"), str(checkout / "locks"))
        self.said += self.command("bash", "-ec", "\n".join(commands), cwd=checkout, env={
            "HPCBUILD_HOME": checkout / "home", "HPCBUILD_CACHE": self.top / "shared",
            "GITHUB_STEP_SUMMARY": checkout / "summary", "PATH": PATH}).err
        for path in results:
            self.assertTrue((checkout / path).exists(), path)
        if not needs:  # after the first job, only the cache has the sources
            (self.project / "sources").rename(self.top / "gone")

    def assert_built_once_as_locally(self):
        self.assertEqual(self.said.count(" unpack\n"), 6, self.said)
        (self.top / "gone").rename(self.project / "sources")
        self.matrix("run")
        published = dict(self.sums(self.top / "publish-1/dist"), **self.sums(self.top / "publish-2/dist"))
        self.assertEqual(published, self.sums(self.project / "dist"))

    def test_githubs_jobs_build_once_what_a_local_run_builds(self):
        jobs = self.pipeline("github")["jobs"]
        self.assertEqual([name for name, job in jobs.items() if "gpu" in job["runs-on"]],
                         ["build-4-app", "diff-1", "publish-1"])
        for name, job in jobs.items():
            uploads = [step["with"]["path"] for step in job["steps"] if "upload" in step.get("uses", "")]
            self.run_job(name, job.get("needs", []), [step["run"] for step in job["steps"] if "run" in step],
                         "".join(uploads).split())
        self.assertHas((self.top / "diff-1/summary").read_text(), "## site\n", "## site_fast\n", "| app-site | added")
        self.assert_built_once_as_locally()

    def test_a_failed_build_job_leaves_its_whole_log_among_its_artifacts(self):
        self.edit("recipes/base.lua", "$CC", "echo early-$((1 + 1)); seq 300; false; $CC")
        job = self.pipeline("gitlab")["build-1-base"]
        self.command("bash", "-ec", "\n".join(job["script"]), code=1,
                     env={"PATH": PATH})
        self.assertEqual(job["artifacts"]["when"], "always")
        log, = (self.project / job["artifacts"]["paths"][0]).iterdir()
        self.assertHas(log.read_text(), "early-2\n1\n2\n")

    def test_gitlabs_jobs_build_once_what_a_local_run_builds(self):
        jobs = self.pipeline("gitlab")
        del jobs["workflow"]
        self.assertEqual(jobs["build-4-app"]["tags"], ["gpu"])
        for name, job in jobs.items():
            self.run_job(name, job["needs"], job["script"], job.get("artifacts", {}).get("paths", []))
        self.assert_built_once_as_locally()

    def test_actionlint_accepts_the_workflow(self):
        if not shutil.which("actionlint"):
            self.skipTest("actionlint is not in PATH")
        self.pipeline("github", *self.release_options())
        known = {"self-hosted-runner": {"labels": ["gpu", "hpcbuild-release"]}}
        labels = self.write("actionlint.yaml", json.dumps(known))
        self.assertEqual(self.command("actionlint", "-config-file", labels, self.top / "pipeline.yml").text, "")

    def test_gitlab_cannot_route_another_architecture_without_a_tag(self):
        self.axes("", words='include { variant = "site", architecture = "s390x" }')
        self.assertHas(self.hpcbuild("matrix", "gitlab").err, 'runner "TAG" { architecture = "s390x" }')

    def test_github_enterprise_gets_the_artifact_actions_that_it_has(self):
        for kind, version in (("github", "v4"), ("github-enterprise", "v3")):
            steps = [step for job in self.pipeline(kind)["jobs"].values() for step in job["steps"]]
            self.assertEqual({step["uses"] for step in steps if "artifact" in step.get("uses", "")},
                             {"actions/upload-artifact@" + version, "actions/download-artifact@" + version})

    def test_gitlab_has_jobs_as_a_merge_requests_child_but_no_second_pipeline(self):
        self.assertEqual(self.pipeline("gitlab")["workflow"]["rules"], [
            {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"', "when": "never"}, {"when": "always"}])

    def test_only_the_default_branch_signs_and_only_on_a_runner_without_the_project(self):
        gitlab = self.pipeline("gitlab", *self.release_options())
        github = self.pipeline("github", *self.release_options())["jobs"]
        for jobs in (gitlab, github):
            for word, names in (("--key", ["sign", "promote"]), ("phrase", ["sign", "promote"]), ("--sign", []),
                                ('"hpcbuild-release"', ["sign", "promote"])):
                self.assertEqual([name for name in jobs if word in json.dumps(jobs[name])], names)
        for name, test, when in (("publish-1", "==", "always"), ("try-1", "!=", "always"), ("sign", "==", "on_success"),
                                 ("promote", "==", "manual"), ("diff-1", "!=", "on_success")):
            self.assertEqual(gitlab[name]["rules"],
                             [{"if": "$CI_COMMIT_BRANCH %s $CI_DEFAULT_BRANCH" % test, "when": when}])
            self.assertHas(github[name]["if"], "github.ref %s format(" % test, "repository.default_branch")
        for name, inputs in (("sign", []), ("promote", ["sign"])):
            self.assertEqual(gitlab[name]["variables"], {"GIT_STRATEGY": "none"})
            self.assertEqual(gitlab[name]["dependencies"], inputs)
            self.assertEqual(github[name]["runs-on"], ["hpcbuild-release"])
            steps = github[name]["steps"]
            self.assertEqual([step["run"] for step in steps if "run" in step], gitlab[name]["script"])
            self.assertEqual([step["with"]["name"] for step in steps if "download" in step.get("uses", "")], inputs)
            self.assertLacks(json.dumps(steps), "checkout")
            self.assertLacks(github[name]["if"], "cancelled")
        self.assertEqual([gitlab[name]["stage"] for name in ("sign", "promote")], gitlab["stages"][-2:])
        self.assertEqual((github["sign"]["needs"], github["promote"]["needs"]), (["publish-1", "publish-2"], ["sign"]))
        self.assertHas(github["promote"]["if"], "workflow_dispatch")

    def test_a_pipeline_that_would_build_beside_the_key_is_refused(self):
        for options, said in ((("--sign", "key"), "--sign-into"), (("--promote-to", "/srv/b"), "dist will not do"),
                              (("--out", "/srv/a", "--sign", "key", "--sign-into", "/srv/a/"), "different")):
            self.assertHas(self.hpcbuild("matrix", "gitlab", *options, code=2), said)
        self.assertHas(self.hpcbuild("matrix", "run", "--promote-to", "/srv/b", code=2), "for a pipeline")
        self.axes("", words='runner "hpcbuild-release" { variant = "site" }')
        self.assertHas(self.hpcbuild("matrix", "github", code=2), "another tag")

    @unittest.skipUnless(shutil.which("gpg"), "gpg is not installed")
    def test_a_site_that_signed_in_place_reviews_signs_and_promotes(self):
        self.write("matrix.lua", 'axes { variant = "site" }')
        self.package("app", "1.0 2.0")
        self.site("app 1.0")
        keyring = {"GNUPGHOME": self.top / "keyring"}
        keyring["GNUPGHOME"].mkdir(mode=0o700)
        self.write(self.top / "keyring/gpg-agent.conf", "default-cache-ttl 0\ns2k-count 65536\n")
        self.addCleanup(self.command, "gpgconf", "--kill", "all", env=keyring)
        phrase = self.write(self.top / "phrase", "open sesame\n")
        self.command("gpg", "--batch", "--pinentry-mode", "loopback", "--passphrase-file", phrase,
                     "--quick-gen-key", "Site key", "rsa2048", "sign", "never", env=keyring)
        self.matrix("run", "--out", self.top / "testing", "--sign", "Site key", "--passphrase-file", phrase,
                    env=keyring)
        jobs = self.pipeline("gitlab", *self.release_options())

        def run(name, cwd=None, env=None, code=0):
            env = dict(env or {}, PATH=PATH, HPCBUILD_CACHE=self.top / "shared")
            return self.command("bash", "-ec", "\n".join(jobs[name]["script"]), cwd=cwd, env=env, code=code)

        for name in ("sources", "build-1-app", "diff-1", "try-1", "publish-1"):
            self.assertHas(run(name, env=keyring, code=1), "This runner has the signing key")
        for version in ("1.0", "2.0"):
            self.site("app " + version)
            review = run("diff-1").out
            run("publish-1")
            (self.top / version).mkdir()  # this pipeline's artifacts
            run("sign", cwd=self.top / version, env=keyring)
            if version == "2.0":
                self.assertHas(run("promote", cwd=self.top / "1.0", env=keyring, code=1), "newest pipeline")
                self.assertEqual(list((self.top / "production").rglob("app-site-2.0-*")), [])
            run("promote", cwd=self.top / version, env=keyring)
        self.assertEqual(os.listdir(str(self.top / "2.0")), jobs["sign"]["artifacts"]["paths"])
        # Going back gives production a later index than testing has.
        self.hpcbuild("promote", self.top / "production", self.top / "production", "--at", 1,
                      "--passphrase-file", phrase, env=keyring)
        self.assertHas(run("promote", cwd=self.top / "2.0", env=keyring), "1.0-1 -> 2.0-1")
        self.assertRegex(review, r"app-site.*rebuilt.*1\.0.*2\.0|rebuilt.*app-site.*1\.0.*2\.0")
        self.assertEqual((self.project / jobs["diff-1"]["artifacts"]["paths"][0]).read_text(), review)
        self.assertEqual(list((self.top / "staging").rglob("*.asc")), [])
        repository, = (self.top / "production/site").iterdir()
        self.command("gpg", "--verify", repository / "repodata/repomd.xml.asc", env=keyring)
        self.assertTrue(list(repository.rglob("app-site-2.0-1.*.rpm")))
        self.edit("recipes/app.lua", "summary", "sumary")
        run("diff-1", code=2)

    def test_an_absolute_out_keeps_the_repository_out_of_the_artifacts(self):
        self.axes("")
        served = self.top / "served"
        self.assertHas(self.hpcbuild("matrix", "gitlab").err, "100 MB", "--out")
        self.assertLacks(self.hpcbuild("matrix", "gitlab", "--out", served).err, "100 MB")
        jobs = self.pipeline("gitlab", "--out", served)
        del jobs["workflow"]
        self.assertHas(jobs["publish-1"]["rules"][0]["if"], "== $CI_DEFAULT_BRANCH")
        for name, job in jobs.items():
            self.assertFalse(served.exists(), "before " + name)
            kept = job.get("artifacts", {}).get("paths", [])
            self.run_job(name, job["needs"], job["script"], kept)
            self.assertEqual([rpm for path in kept for rpm in (self.top / name / path).rglob("*.rpm")], [])
        self.assertTrue((self.top / "publish-1" / jobs["publish-1"]["artifacts"]["reports"]["junit"]).exists())
        self.assertEqual(self.sums(served), self.sums(self.top / "try-1/dist"))
        self.assertTrue(self.sums(served))

    def test_a_password_or_an_unresolved_cell_is_refused(self):
        result = self.hpcbuild("matrix", "github", "--cache", "http://me:hunter2@127.0.0.1:1/", code=2)
        self.assertLacks(result, "hunter2")
        self.axes("", "+old")
        self.assertHas(self.hpcbuild("matrix", "gitlab", code=1), "site_old", "`unresolvable`")
