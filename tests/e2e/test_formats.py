"""The locks, stores and repositories of each format, which later releases must go on reading."""
import gzip
import json
import platform
import re
import shutil
import unittest
from pathlib import Path

from publishing_case import PublishingCase
from support import SOURCE_DIR

SAMPLES = SOURCE_DIR / "tests/formats"


class SampleCase(PublishingCase):
    def open_sample(self, sample, folder="repository", variant="site"):
        """Makes the sample this test's project, as if it had been published for this host."""
        self.command("cp", "-R", "%s/." % sample, self.project)
        self.env["HPCBUILD_HOME"] = self.project / "home"
        self.package("other")
        self.target = Path(self.hpcbuild("rpm", "other", "--out", "probe", "--json").json["repository"]).name
        self.repository = self.adopt(folder, variant)

    def adopt(self, folder, variant):
        """Moves one of the sample's repositories to where this host publishes the variant."""
        repository = self.project / "dist" / variant / self.target
        shutil.move(str(self.project / folder), str(repository))
        for path in (self.project / "locks" / (variant + ".lock"), repository / "hpcbuild.json"):
            path.write_text(path.read_text().replace("debian12-x86_64", self.target))
        return repository


class Formats(SampleCase):
    """tests/formats/N holds a project as the first release with those formats left it."""

    def test_every_sample_opens_whole(self):
        samples = sorted(SAMPLES.glob("[0-9]"))
        self.assertEqual([sample.name for sample in samples], ["1", "2", "3"])
        for sample in samples:
            self.setUp()
            self.open_sample(sample)
            old = {path: path.read_bytes() for path in self.repository.rglob("*.rpm")}
            locked = self.hpcbuild("resolve", "--variant", "site", "--locked", "--json")
            self.assertEqual(locked.packages["note"]["version"], "1.0")
            report = self.hpcbuild("repair", "--dry-run", "--json").json
            self.assertEqual(report["checked"], 3 + len(list(sample.glob("home/store/1/[bp]*/*"))))
            self.edit("recipes/note.lua", "A note", "Another note")
            self.assertEqual(self.publish().json["publication"], 2)
            self.assertEqual(self.published(), ["note-site-1.0-1", "note-site-1.0-2"])
            self.assertEqual({path: path.read_bytes() for path in old}, old)

    def test_a_package_of_0_2_0_does_not_share_its_key_with_todays(self):
        """0.2.0 gave a package with Python modules other relations, under the same inputs."""
        def packaging_rules():
            texts = [gzip.decompress(path.read_bytes()).decode() for path in self.repository.glob("details/*")]
            return set(re.findall(r"packaging_rules\W+(\d+)", "".join(texts)))

        self.open_sample(SAMPLES / "2")
        old = packaging_rules()
        self.publish()
        self.assertTrue(old and packaging_rules() - old)

    def test_a_newer_format_is_refused(self):
        self.open_sample(SAMPLES / "1")
        for path in (self.project / "locks/site.lock", self.project / "home/store/format.json",
                     self.repository / "hpcbuild.json"):
            before = path.read_text()
            path.write_text(json.dumps(dict(json.loads(before), format=99)))
            self.assertHas(self.publish(code=2), path.name, "has format 99", "upgrade hpcbuild")
            path.write_text(before)

    def test_a_record_that_cannot_be_written_back_whole_is_refused(self):
        self.open_sample(SAMPLES / "2")
        path = self.repository / "hpcbuild.json"
        whole = path.read_text()
        for text, cause in ((whole.replace('"epoch"', '"later"'), 'does not know the field "later"'),
                            (whole[:200], "restore it"),
                            (whole.replace('"note-site-1.0-1', '"../note-site-1.0-1'), "restore it")):
            path.write_text(text)
            self.assertHas(self.publish(code=2), "hpcbuild.json:", cause)


@unittest.skipUnless(platform.machine() == "x86_64", "the sample's libraries are for x86_64")
class FromFormat1(SampleCase):
    """tests/formats/1-history has three publications of hpcbuild 0.1.0: net 1.0, 2.0, and 1.0 again."""

    def setUp(self):
        super().setUp()
        self.open_sample(SAMPLES / "1-history")

    def test_a_node_from_the_old_repository_upgrades(self):
        self.new_node("app-site-tools-1.0-1.*", "net-site-1.0")
        self.edit("recipes/app.lua", '"tools"', '"utils"')
        result = self.publish()
        self.assertHas(result.err, "net-site-2.0-1", "withdrawn", "distro-sync")
        self.dnf("upgrade", "--best")
        self.assertEqual(self.releases(), {"app-site": "1.0-4", "app-site-utils": "1.0-4", "net-site": "1.0-2"})
        lock = json.loads((self.project / "locks/site.lock").read_text())
        self.assertEqual((self.record()["format"], lock["format"]), (3, 3))
        self.assertFalse(self.publish().json["changed"])

    def test_the_gate_knows_the_old_rpms_symbols_and_folders(self):
        self.edit("recipes/net.lua", "net_open", "renamed")
        self.assertHas(self.refused("--only", "net"), "app-site 1.0 takes net_open from net-site")
        self.edit("recipes/net.lua", "renamed", "net_open")
        self.edit("recipes/app.lua", "share/notes/README", "share/notes")
        self.assertHas(self.refused(), "share/notes as a file")

    def test_previous_may_be_of_format_1(self):
        before = self.snapshot("dist")
        self.publish("--only", "net", "--out", "fresh", "--previous", "dist")
        self.assertEqual(self.snapshot("dist"), before)
        self.assertEqual(self.indexed("net-site"), ["1.0-1", "1.0-2"])
        self.new_node("stack-site")


@unittest.skipUnless(platform.machine() == "x86_64", "the sample's RPMs are for x86_64")
class FromFormat3(SampleCase):
    """tests/formats/3-site has a base with two slots of net, and a stack with a compiler above it.

    net:1 has moved from 1.0 to 1.1, which fixed an advisory. app stayed built against 1.0.
    """

    def test_a_site_keeps_its_slots_its_kept_release_and_its_history(self):
        self.open_sample(SAMPLES / "3-site", "core", "core")
        campus = self.adopt("campus", "campus")
        old = {path: path.read_bytes() for path in (self.project / "dist").rglob("*.rpm")}
        self.edit("recipes/variants/core.lua", "net:1 1.1", "net:1 1.2")
        self.hpcbuild("rpm", "--variant", "core")
        lock = json.loads((self.project / "locks/core.lock").read_text())["targets"][self.target]
        self.assertEqual(lock["packages"]["net:1"]["build_against"]["version"], "1.0")
        self.assertIn("Fix NET-1 (moderate): loses a message", lock["releases"]["net1-core"]["changelog"][1]["notes"])
        self.assertHas(self.hpcbuild("history", self.repository).out, "net1-core", "1.0", "1.1", "1.2")
        self.hpcbuild("rpm", "--variant", "campus")
        self.node.dnf([self.repository, campus], "install", "stack-campus")
        self.assertEqual(self.releases()["net1-core"], "1.2-1")
        self.assertEqual({path: path.read_bytes() for path in old}, old)
