"""The commands of both pipelines, run in order as a CI server would: each in a fresh checkout."""
import json
import os
import shutil

from matrix_case import MatrixCase
from support import HPCBUILD


class Pipelines(MatrixCase):
    def setUp(self):
        super().setUp()
        self.axes("", "+fast", words="""
            include { variant = "site", versions = "net 1" }
            runner "gpu" { features = "+fast" }
        """)
        self.said = ""

    def pipeline(self, kind):
        path = self.write(self.top / "pipeline.yml", self.hpcbuild("matrix", kind).out.encode())
        reading = "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)"
        return self.command("/usr/bin/python3", "-c", reading, path).json

    def run_job(self, name, needs, commands, results):
        for need in needs:
            self.assertTrue((self.top / need).is_dir(), "%s comes before %s" % (name, need))
        checkout = self.top / name
        shutil.copytree(str(self.project), str(checkout))
        if needs:
            shutil.copytree(str(self.top / "sources/locks"), str(checkout / "locks"))
        self.said += self.command("bash", "-ec", "\n".join(commands), cwd=checkout, env={
            "HPCBUILD_HOME": checkout / "home", "HPCBUILD_CACHE": self.top / "shared",
            "PATH": "%s:%s" % (HPCBUILD.parent, os.environ["PATH"])}).err
        for path in results:
            self.assertTrue((checkout / path).is_dir(), path)
        if not needs:  # from here on, only the cache has them
            (self.project / "sources").rename(self.top / "gone")

    def assert_built_once_as_locally(self):
        self.assertEqual(self.said.count(" unpack\n"), 6, self.said)
        (self.top / "gone").rename(self.project / "sources")
        self.matrix("run")
        published = dict(self.sums(self.top / "publish-1/dist"), **self.sums(self.top / "publish-2/dist"))
        self.assertEqual(published, self.sums(self.project / "dist"))

    def test_github(self):
        jobs = self.pipeline("github")["jobs"]
        self.assertEqual([name for name, job in jobs.items() if "gpu" in job["runs-on"]],
                         ["build-4-app", "publish-1"])
        for name, job in jobs.items():
            uploads = [step["with"]["path"] for step in job["steps"] if "upload" in step.get("uses", "")]
            self.run_job(name, job.get("needs", []), [step["run"] for step in job["steps"] if "run" in step],
                         "".join(uploads).split())
        self.assert_built_once_as_locally()

    def test_gitlab(self):
        jobs = self.pipeline("gitlab")
        self.assertEqual(jobs["build-4-app"]["tags"], ["gpu"])
        for name, job in jobs.items():
            self.run_job(name, job["needs"], job["script"], job.get("artifacts", {}).get("paths", []))
        self.assert_built_once_as_locally()

    def test_actionlint(self):
        if not shutil.which("actionlint"):
            self.skipTest("actionlint is not in PATH")
        self.pipeline("github")
        labels = self.write("actionlint.yaml", json.dumps({"self-hosted-runner": {"labels": ["gpu"]}}))
        self.assertEqual(self.command("actionlint", "-config-file", labels, self.top / "pipeline.yml").text, "")

    def test_gitlab_cannot_route_another_architecture_without_a_tag(self):
        self.axes("", words='include { variant = "site", architecture = "s390x" }')
        self.assertHas(self.hpcbuild("matrix", "gitlab").err, 'runner "TAG" { architecture = "s390x" }')

    def test_refusals(self):
        result = self.hpcbuild("matrix", "github", "--cache", "http://me:hunter2@127.0.0.1:1/", code=2)
        self.assertLacks(result, "hunter2")
        self.axes("", "+old")
        self.assertHas(self.hpcbuild("matrix", "gitlab", code=1), "site_old", "`unresolvable`")
