"""`outdated` and `bump`, on local git repositories and a loopback server."""
import re
import shutil

from building import BuildCase, built
from support import SOURCE_DIR, sha256


class UpstreamCase(BuildCase):
    def git(self, *arguments):
        return self.command("git", "-C", self.upstream, "-c", "user.name=test", "-c", "user.email=test@localhost",
                            *arguments).out.strip()

    def tagged(self, *tags):
        self.upstream = self.write(self.top / "upstream/README", "from git\n").parent
        self.git("init", "-q")
        self.git("add", ".")
        self.git("commit", "-qm", "first")
        for tag in tags:
            self.git("tag", "-am", tag, tag)
        return self.upstream

    def app(self, versions, **fields):
        words = ", ".join('%s = "%s"' % field for field in fields.items())
        self.package("app", versions, words="upstream { %s }" % words if fields else "")

    def bump(self, *arguments, **options):
        return self.hpcbuild("bump", *arguments, "--variant", "site", **options)

    def outdated(self, *arguments, **options):
        return self.hpcbuild("outdated", "--variant", "site", *arguments, **options)


class Outdated(UpstreamCase):
    def test_the_newest_of_the_locked_series_and_overall_leave_out_pre_releases(self):
        tags = "v1.2.0 v1.2.9 v1.2.10 v1.2.11rc1 v1.20.0 v2.0.0 v3.0.0-rc1 v3.0a1 v4.0.dev1 nightly app-9.0"
        self.app("1.2.0", git=self.tagged(*tags.split()), tag="v{version}")
        self.site("app")
        self.hpcbuild("fetch", "--variant", "site")
        lock = (self.project / "locks/site.lock").read_text()
        self.app("1.2.0 2.0.0 5.0rc1", git=self.upstream, tag="v{version}")
        self.assertEqual(self.outdated("--json").packages["app"], {
            "id": "app", "version": "1.2.0", "series": "1.2", "asked": True,
            "newest_in_series": {"version": "1.2.10", "in_recipe": False},
            "newest": {"version": "2.0.0", "in_recipe": True}})
        self.assertRegex(self.outdated().out, r"app +1\.2\.0 +1\.2\.10 \* +2\.0\.0\n\* not in the recipe")
        self.assertEqual((self.project / "locks/site.lock").read_text(), lock)

    def test_slots_ask_a_server_once_and_keep_their_own_series(self):
        self.tagged("app-23-02-7-1", "app-24-11-5-1", "app-24-11-6-1", "app-25-05-0-0rc1")
        refs = self.git("show-ref", "--tags").replace(" ", "\t") + "\n"
        server = self.serve({"/app.git/info/refs?service=git-upload-pack": refs.encode()})
        self.app("23.02.7 24.11.5", git=server.url + "/app.git", tag="app-{major}-{minor}-{patch}-1")
        self.site("app:23", "app:24")
        found = self.outdated("--json", "--source", "upstream").packages
        self.assertIsNone(found["app:23"]["newest_in_series"])
        self.assertEqual(found["app:24"]["newest_in_series"]["version"], "24.11.6")
        self.assertEqual(len([path for path in server.requests if "info/refs" in path]), 1)
        del server.requests[:]
        self.assertHas(self.outdated(code=1), "--source distro")
        self.assertHas(self.outdated("--source", "upstream", "--offline", code=1), "--offline")
        self.assertEqual(server.requests, [])

    def test_no_answer_is_a_failure_and_the_other_packages_are_still_listed(self):
        self.package("lib", "1.0 1.1")
        self.site("app", "lib 1.0")
        self.app("1.0", git=self.top / "gone", tag="v{version}")
        self.assertHas(self.outdated(code=1), "gone: git:", "1.1", "the recipe names no tags")
        self.app("1.0", git=self.tagged("release-2.0"), tag="v{version}")
        self.assertHas(self.outdated("--json", code=1).packages["app"]["failure"], "none of its 1 tags fits")

    def test_a_wrong_upstream_word_is_refused_with_its_line(self):
        self.site("app")
        for fields, said in (({"git": "x"}, "git and tag"), ({"git": "x", "tag": "v{verson}"}, "tag must have"),
                             ({"url": "file:///app.tar"}, "url must have"), ({"url": "{version}"}, "https://")):
            self.app("1.0", **fields)
            self.assertHas(self.outdated(code=2), "app.lua:4", said)


class Bump(UpstreamCase):
    def test_a_release_from_upstream_builds_once_it_is_pinned(self):
        archive = self.tarball("app-1.2.1", {"README": "fixed\n"})
        server = self.serve({"/v1.2/app-1.2.1.tar.gz": archive.read_bytes()})
        self.app("1.2.0")
        self.site("app 1.2.0")
        self.build("--variant", "site")
        self.app("1.2.0", url=server.url + "/v{major}.{minor}/app-{version}.tar.gz")
        self.assertHas(self.bump("app", "1.2.1", code=1), "--source distro")
        self.assertHas(self.bump("app", "1.2.2", "--source", "upstream", code=1), "404", "--file")
        self.assertFalse((self.project / "recipes/releases").exists())
        result = self.bump("app", "1.2.1", "--source", "upstream")
        self.assertHas(result.out, "recipes/releases/app/1.2.1.lua", sha256(archive), 'stack "app 1.2.1"', "site.lua:")
        self.assertEqual(built(self.build("--variant", "site")), [])
        self.site("app 1.2.1")
        self.assertEqual(self.read(self.build("--variant", "site", "--offline"), "app", "share/README"), "fixed\n")
        self.assertHas(self.bump("app", "1.2.1").out, "already", sha256(archive))

    def test_a_file_from_outside_the_project_travels_with_the_project(self):
        self.app("1.0")
        self.site("app")
        self.assertHas(self.bump("app", "1.1", code=2), "--file TARBALL")
        outside = self.top / "it's \"new\" app-1.1.tar.gz"
        self.tarball("app-1.1", {"README": "embargoed\n"}).rename(outside)
        report = self.bump("app", "1.1", "--file", outside, "--json").json
        self.assertEqual((report["sha256"], report["pin"]), (sha256(outside), 'stack "app 1.1"'))
        self.assertNotIn("copy", self.bump("app", "1.0.1", "--file", self.tarball("app-1.0.1", {"a": "b"}),
                                           "--json").json)
        outside.unlink()
        shutil.rmtree(str(self.home))
        moved = self.top / "moved"
        shutil.copytree(str(self.project), str(moved))
        shutil.rmtree(str(self.project))
        self.project = moved
        self.assertEqual(self.read(self.build("--variant", "site"), "app", "share/README"), "embargoed\n")
        self.hpcbuild("fetch", "app 1.0.1")

    def test_the_token_of_a_download_link_is_not_written(self):
        archive = self.tarball("app-1.1", {"README": "fixed\n"})
        server = self.serve({"/app-1.1.tar.gz?token=hunter2": archive.read_bytes()})
        self.app("1.0")
        self.site("app")
        result = self.bump("app", "1.1", "--file", server.url + "/app-1.1.tar.gz?token=hunter2", "--source", "upstream")
        self.assertLacks(result.text + (self.project / "recipes/releases/app/1.1.lua").read_text(), "hunter2")
        shutil.rmtree(str(self.home))
        self.assertEqual(self.read(self.build("--variant", "site", "--offline"), "app", "share/README"), "fixed\n")

    def test_the_wrong_archive_is_refused(self):
        self.app("1.0")
        self.site("app")
        other = self.tarball("app-1.10", {"README": "other"})
        for version, archive, said in (
                ("1.1", "sources/app-1.0.tar.gz", "the archive of app 1.0"), ("1.1", other, "is version 1.10"),
                ("1.1", self.write("page.tar.gz", "<html>log in</html>"), "cannot unpack"),
                ("1.0", self.tarball("again/app-1.0", {"README": "again"}), "with other bytes"),
                ("1.1", "absent.tar", "no such file"), ("v1.1", other, "not a version")):
            self.assertHas(self.bump("app", version, "--file", archive, code=2), said)
        self.assertFalse((self.project / "recipes/releases").exists())

    def test_without_a_url_the_release_is_the_tags_commit_and_is_prepared_as_before(self):
        self.app("0.9", git=self.tagged("v1.0", "v1.1"), tag="v{version}")
        commit = self.git("rev-parse", "HEAD")
        self.write("recipes/releases/app/1.0.lua", 'release "1.0" { git = "%s", commit = "%s", prepare = %s }'
                   % (self.upstream, commit, "[[\necho '100% \"prepared\"' >>README\n]]"))
        self.site("app")
        self.assertHas(self.bump("app", "1.2", code=1), "v1.2")
        self.assertEqual(self.bump("app", "1.1", "--json").json["commit"], commit)
        result = self.build("--variant", "site")
        self.assertEqual(self.read(result, "app", "share/README"), 'from git\n100% "prepared"\n')
        self.assertEqual(result.packages["app"]["version"], "1.1")

    def test_the_pin_names_the_slot_that_has_the_version(self):
        self.app("1.0 2.0")
        self.site("app:1 1.0", "app:2 2.0")
        archive = self.tarball("app-1.1", {"README": "new"})
        self.assertEqual(self.bump("app", "1.1", "--file", archive, "--json").json["pin"], 'stack "app:1 1.1"')

    def test_the_pin_of_a_bases_package_belongs_in_the_base(self):
        self.app("1.0 1.1")
        self.package("tool", words='depends "app"')
        self.variant("core", 'stack "app 1.0"')
        self.site("tool", words='builds_on "core"')
        report = self.bump("app", "1.1", "--json").json
        self.assertEqual((report["variant"], report["old_pin"]), ("core", "./recipes/variants/core.lua:1"))

    def test_each_bundled_recipe_spells_an_address_as_its_own_releases_do(self):
        recipes = [path for path in (SOURCE_DIR / "recipes").glob("*.lua") if "\nrelease " in path.read_text("utf-8")]
        self.assertGreaterEqual(len(recipes), 10)
        server = self.serve()
        self.site("hwloc")
        for path in recipes:
            text = path.read_text("utf-8").replace("https://", server.url + "/")
            self.assertRegex(text, r'\nupstream {\n  git = "http://.*", tag = ')
            version = re.search(r'\nrelease "([\d.]+)" {\s+url = tarball "', text).group(1)
            self.recipe(path.stem, text)
            listed = self.hpcbuild("info", path.stem, version, "--json").out
            self.recipe(path.stem, text.replace('\nrelease "%s"' % version, '\nrelease "0.1"'))
            self.bump(path.stem, version, "--source", "upstream", code=1)
            self.assertHas(listed, server.url + server.requests.pop() + '"')
