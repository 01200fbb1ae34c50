"""`gather`, and the downloads that `gc` leaves for the locks."""
import json
import os
import shutil

from building import BuildCase, built
from root_case import RootCase
from support import HPCBUILD, sha256

INSTALL_ALL = 'install -d "$DESTDIR$PREFIX"; cat README $(ls *.txt 2>/dev/null) >"$DESTDIR$PREFIX/seen"\n'


class GatherCase(BuildCase):
    def setUp(self):
        super().setUp()
        self.folder = self.top / "carried"

    def gather(self, *arguments, **options):
        return self.hpcbuild("gather", self.folder, *arguments, **options)

    def second_source(self, name, when=""):
        path = self.write("sources/%s.txt" % name, name + "\n")
        return 'source "%s" { url = "file://%s", sha256 = "%s", when = "%s" }\n' % (name, path, sha256(path), when)

    def leave_only_the_folder(self):
        shutil.rmtree(str(self.project / "sources"))
        self.env["HPCBUILD_HOME"] = self.top / "empty"

    def build_without_network(self, *arguments):
        namespace = ["unshare", "--net"] if os.geteuid() == 0 else ["bwrap", "--dev-bind", "/", "/", "--unshare-net"]
        if self.command(*namespace, "true", code=None).code:
            self.skipTest("this host allows no network namespace")
        return self.command(*namespace, HPCBUILD, "build", *arguments, "--offline", "--locked", "--mirror",
                            self.folder, "--json")

    def locks(self):
        return {path: path.read_bytes() for path in (self.project / "locks").rglob("*.lock")}


class Gather(GatherCase):
    def test_an_empty_home_with_no_network_builds_every_flavour_from_the_folder(self):
        self.package("lib", "1.0 1.1", words='abi { breaks = "major", grows = "minor" }')
        self.package("common")
        self.package("gpu")
        self.package("arm")
        self.package("app", script=INSTALL_ALL, words="""
            feature "gpu" {}
            depends "lib"
            depends "common"
            depends "gpu" { when = "+gpu" }
            depends "arm" { when = "arch=s390x" }
        """ + self.second_source("always", ">=1") + self.second_source("kernels", "+gpu"))
        self.variant("core", 'stack "common"')
        self.site("app", words='builds_on "core"\nbuild_against "lib 1.0"')
        repository = self.top / "repository"
        repository.mkdir()
        (self.project / "recipes").rename(repository / "recipes")
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "recipes"], ["branch", "stable"]):
            self.command("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *step, cwd=repository)
        recipes = ("--recipes", "file://%s#stable" % repository)
        site = ("--variant", "site") + recipes
        self.hpcbuild("fetch", *site)
        self.assertHas(self.gather(*site, code=1), "locks/core.lock pins nothing", "fetch --variant core")
        self.hpcbuild("fetch", "--variant", "core", *recipes)
        for request in (["--with", "gpu"], [], ["--arch", "s390x"]):
            self.hpcbuild("fetch", *site, *request)
        locks, wanted = self.locks(), {sha256(path) for path in (self.project / "sources").iterdir()}

        self.env["HPCBUILD_HOME"] = self.top / "laptop"
        report = self.gather(*site, "--json").json
        self.assertEqual(report["locks"], ["locks/site.lock", "locks/core.lock"])
        self.assertEqual(self.gather(*recipes, "--json").json["locks"], ["locks/core.lock", "locks/site.lock"])
        self.assertEqual({path.name for path in self.folder.iterdir() if len(path.name) == 64}, wanted)
        self.assertEqual(self.locks(), locks)

        self.leave_only_the_folder()
        shutil.rmtree(str(repository))
        self.assertEqual(built(self.build_without_network(*site)), ["app", "common", "lib", "lib@build"])
        flavour = self.build_without_network(*site, "--with", "gpu")
        self.assertEqual(self.read(flavour, "app", "seen"), "app 1.0\nalways\nkernels\n")

    def test_the_earlier_release_that_dependents_stay_on_is_kept_and_gathered(self):
        self.library("lib", "1.0 1.1", words='abi { breaks = "major", grows = "minor" }')
        self.program("app", links=["lib"])
        self.site("app", words='constrain "lib 1.0"')
        self.publish()
        self.site("app", words='constrain "lib 1.1"')
        self.hpcbuild("fetch", "--variant", "site")
        self.hpcbuild("gc", "--max-size", "0", "--downloads")
        for archive in (self.project / "sources").iterdir():
            archive.unlink()
        self.assertLacks(self.gather(), "lacks")
        self.leave_only_the_folder()
        self.assertEqual(built(self.build_without_network("--variant", "site")), ["app", "lib", "lib@build"])

    def test_one_run_names_every_missing_file_and_the_next_mends_a_damaged_copy(self):
        for name in ("one", "two", "three"):
            self.package(name)
        self.site("one", "two", "three")
        self.assertHas(self.gather(code=1), "no lock")
        self.hpcbuild("update", "--variant", "site")
        for name in ("one", "two"):
            (self.project / ("sources/%s-1.0.tar.gz" % name)).unlink()
        self.assertHas(self.gather(code=1), "cannot fetch one 1.0", "cannot fetch two 1.0", "incomplete")
        copy, = self.folder.iterdir()
        copy.write_bytes(b"cut short")
        self.package("one")
        self.package("two")
        self.gather()
        self.assertEqual([sha256(path) == path.name for path in self.folder.iterdir()], [True] * 3)

    def test_a_lock_that_is_behind_and_a_folder_outside_the_project_are_named(self):
        self.package("app", "1.0 2.0")
        outside = self.write(self.top / "checkout/README", "mine").parent
        self.recipe("own", 'release "1.0" { path = "%s" }\nfunction build(b) end' % outside)
        self.site("app 1.0", "own")
        self.hpcbuild("fetch", "--variant", "site")
        self.site("app 2.0", "own")
        self.assertHas(self.gather().err, "lacks app 2.0", "%s, which is outside the project" % outside)
        self.assertTrue((self.folder / sha256(self.project / "sources/app-2.0.tar.gz")).exists())


class GatherRoot(GatherCase, RootCase):
    def test_the_folder_has_the_pinned_root_of_another_target(self):
        self.hpcbuild("fetch", "--variant", "site", "--sandbox", "old")
        self.hpcbuild("gc", "--max-size", "0", "--downloads")
        (self.project / "root.tar").unlink()
        self.assertHas(self.gather(env={"HPCBUILD_HOME": self.top / "other"}, code=1), "the build root old")
        self.gather()
        self.leave_only_the_folder()
        result = self.build_without_network("--variant", "site", "--sandbox", "old")
        self.assertHas(self.read(result, "app", "seen"), "of the root")


class Gc(GatherCase):
    def downloads(self):
        return sorted(path.name for path in (self.home / "downloads").iterdir())

    def gc(self, **options):
        return self.hpcbuild("gc", "--max-size", "0", "--downloads", cwd=self.user_home, **options)

    def test_gc_in_any_folder_keeps_what_the_locks_name(self):
        self.package("app", "1.0 2.0", words='feature "gpu" {}\n' + self.second_source("kernels", "+gpu"))
        self.site("app")
        self.build("app 1.0")
        self.hpcbuild("fetch", "--variant", "site", "--with", "gpu")
        self.hpcbuild("fetch", "--variant", "site")
        everything = self.downloads()
        lock = (self.project / "locks/site.lock").read_text()
        self.write("locks/site.lock", "<<<<<<< ours\n" + lock)
        self.assertHas(self.gc(code=2), "site.lock", "removed nothing")
        self.assertEqual(self.downloads(), everything)
        self.write("locks/site.lock", json.dumps(json.loads(lock)))
        self.gc()
        self.assertEqual(self.downloads(), sorted(sha256(self.project / "sources" / name)
                                                  for name in ("app-2.0.tar.gz", "kernels.txt")))
        shutil.rmtree(str(self.project / "locks"))
        self.gc()
        self.assertEqual(self.downloads(), [])
