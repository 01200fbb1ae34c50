"""Sources and recipe repositories from git, and their pins in the lock."""
import json
import shutil
import socket
import subprocess
import unittest

from support import Case, build_function


@unittest.skipUnless(shutil.which("git"), "making a repository needs git")
class GitCase(Case):
    def setUp(self):
        super().setUp()
        self.repository = self.top / "upstream.git"
        self.repository.mkdir()
        self.url = "file://%s" % self.repository
        self.git("init", "-q")
        self.git("symbolic-ref", "HEAD", "refs/heads/main")

    def git(self, *arguments, **options):
        return self.command("git", "-c", "user.name=T", "-c", "user.email=t@example.org",
                            *arguments, cwd=self.repository, **options).out.strip()

    def commit(self, files):
        for name, content in files.items():
            self.write(self.repository / name, content)
        self.git("add", "-A")
        self.git("commit", "-qm", "Change")
        return self.git("rev-parse", "HEAD")

    def serve_repository(self):
        """Git's smart HTTP protocol on loopback, answered by the real upload-pack."""
        def upload_pack(handler, kind, start, options, request):
            answer = subprocess.check_output(
                ["git", "upload-pack", "--stateless-rpc"] + options + [str(self.repository)],
                input=request, env=self.env)
            handler.reply(200, start + answer,
                          {"Content-Type": "application/x-git-upload-pack-" + kind})

        server = self.serve({
            "/r/info/refs?service=git-upload-pack": lambda it: upload_pack(
                it, "advertisement", b"001e# service=git-upload-pack\n0000",
                ["--advertise-refs"], b""),
            "/r/git-upload-pack": lambda it: upload_pack(
                it, "result", b"", [], it.rfile.read(int(it.headers["Content-Length"]))),
        })
        plain = server.RequestHandlerClass
        server.RequestHandlerClass = type("Posting", (plain,), {"do_POST": plain.do_GET})
        return server


class GitSources(GitCase):
    def from_git(self, url, commit, more="", script="true"):
        self.recipe("app", 'summary "A"\nlicense "MIT"\nrelease "1.0" { git = "%s", commit = "%s"'
                    "%s }\n%s" % (url, commit, more, build_function(script)))

    def test_a_build_gets_the_commit_and_not_the_tip(self):
        first = self.commit({"README": "one\n", "src/run": "#!/bin/sh\ncat README\n"})
        self.commit({"README": "two\n"})
        self.write(self.user_home / ".gitconfig", "[core]\nautocrlf = true\n")
        self.from_git(self.url, first, script="""
            test ! -e .git
            test ! README -nt src/run
            test ! src/run -nt README
            mkdir -p "$DESTDIR$PREFIX"
            src/run > "$DESTDIR$PREFIX/said"
        """)
        built = self.hpcbuild("build", "app", "--json").packages["app"]
        self.assertEqual((self.top / built["path"] / "said").read_bytes(), b"one\n")

    def test_http_is_upstream_and_a_commit_can_be_carried(self):
        commit = self.commit({"README": "one"})
        server = self.serve_repository()
        self.from_git(server.url + "/r", commit)
        self.hpcbuild("fetch", "app", code=1)
        self.assertEqual(server.requests, [])
        self.hpcbuild("fetch", "app", "--source", "upstream")
        (self.home / "downloads").rename(self.top / "mirror")
        shutil.rmtree(str(self.home))
        mirror = {"HPCBUILD_MIRROR": self.top / "mirror"}
        result = self.hpcbuild("fetch", "app", "--offline", "--json", env=mirror)
        self.assertEqual(result.packages["app"]["digest"], commit)

        other = "1" * 40
        (self.top / "mirror" / commit).rename(self.top / "mirror" / other)
        self.from_git(server.url + "/r", other)
        self.assertHas(self.hpcbuild("fetch", "app", env=mirror, code=1), "does not hold", other)

    def test_https_goes_through_the_proxy(self):
        origin, proxy = self.serve(), self.serve()
        self.from_git("https://127.0.0.1:%d/r" % origin.port, self.commit({"README": "one"}))
        self.hpcbuild("fetch", "app", "--source", "upstream", env={"https_proxy": proxy.url}, code=1)
        self.assertEqual(set(proxy.requests), {"127.0.0.1:%d" % origin.port})

    def test_an_unknown_commit_and_a_tag_id_are_told(self):
        commit = self.commit({"README": "one"})
        self.git("tag", "-am", "Release", "v1")
        self.from_git(self.url, "1" * 40)
        self.assertHas(self.hpcbuild("fetch", "app", code=1), "no branch or tag there leads to")
        self.from_git(self.url, self.git("rev-parse", "v1"))
        self.assertHas(self.hpcbuild("fetch", "app", code=1), "its commit is " + commit)

    def test_a_silent_server_gives_way_to_the_fallback(self):
        with socket.socket() as silent:
            silent.bind(("127.0.0.1", 0))
            silent.listen(1)
            commit = self.commit({"README": "one"})
            self.from_git("git://127.0.0.1:%d/r" % silent.getsockname()[1], commit,
                          ', mirrors = "%s"' % self.url)
            result = self.hpcbuild("fetch", "app", "--source", "upstream", "--json")
        self.assertEqual(result.packages["app"]["digest"], commit)


class RecipeRepositories(GitCase):
    def publish(self, versions, folder=""):
        recipe = self.package("app", versions)
        text = recipe.read_bytes()
        recipe.unlink()
        return self.commit({folder + "app.lua": text,
                            folder + "variants/site.lua": 'stack { "app" }'})

    def site(self, command, recipes, *arguments, **options):
        return self.hpcbuild(command, "--variant", "site", "--recipes", recipes, *arguments,
                             **options)

    def pins(self):
        return json.loads((self.project / "locks/site.lock").read_text())["recipes"]

    def test_a_commit_is_used_and_pinned(self):
        first, second = self.publish("1.0"), self.publish("1.0 2.0")
        self.assertHas(self.site("fetch", self.url + "#" + first.upper()).out, "app 1.0")
        self.assertEqual(self.pins(), [{"url": self.url, "commit": first}])
        self.assertHas(self.site("resolve", self.url + "#" + second, "--locked", code=1).err,
                       first, second)
        shutil.rmtree(str(self.repository))
        self.site("fetch", self.url + "#" + first, "--locked", "--offline")

    def test_a_branch_stays_until_update(self):
        first = self.publish("1.0", "recipes/")
        server = self.serve_repository()
        url = server.url.replace("//", "//me:secret@") + "/r#main"
        self.site("fetch", url)
        second = self.publish("1.0 2.0", "recipes/")
        asked = len(server.requests)
        self.site("fetch", url, "--locked")
        self.assertEqual(len(server.requests), asked)
        self.assertEqual(self.pins(), [{"url": server.url + "/r", "ref": "main", "commit": first}])
        result = self.site("update", url)
        self.assertHas(result.out, "%s -> %s" % (first[:12], second[:12]), "app 1.0 -> 2.0")
        self.assertLacks(result, "secret")
        self.assertEqual(self.pins()[0]["commit"], second)

    def test_a_tag_a_short_id_and_no_ref_become_whole_commits(self):
        first = self.publish("1.0")
        self.git("tag", "-am", "Release", "v1")
        second = self.publish("1.0 2.0")
        for suffix, commit in ("#v1", first), ("", second), ("#" + first[:8], first):
            self.site("fetch", self.url + suffix)
            self.assertEqual([pin["commit"] for pin in self.pins()], [commit])

    def test_a_forgotten_repository_is_noticed(self):
        commit = self.publish("1.0")
        self.site("fetch", self.url + "#main")
        self.package("app")
        self.variant("site", 'stack { "app" }')
        hint = ["--recipes", self.url + "#main"]
        self.assertHas(self.hpcbuild("fetch", "--variant", "site", "--locked", code=1).err, *hint)
        self.assertHas(self.hpcbuild("rpm", "--variant", "site", code=2).err, *hint)
        self.assertHas(self.hpcbuild("resolve", "--variant", "site").err, *hint)
        self.assertEqual(len(self.pins()), 1)
        self.assertEqual(self.hpcbuild("update", "--variant", "site", "--json").json["recipes"],
                         [{"url": self.url, "from": commit, "to": None}])
        self.hpcbuild("fetch", "--variant", "site", "--locked")

    def test_faults_name_the_repository(self):
        commit = self.commit({"app.lua": "sumary 'x'"})
        self.assertHas(self.hpcbuild("resolve", "app", "--recipes", self.url + "#main", code=2),
                       "%s#%s/app.lua:1" % (self.url, commit[:12]))
        self.assertHas(self.site("resolve", self.url + "#mian", code=2), self.url, "'mian'")
        self.assertHas(self.site("resolve", self.url + "#", code=2), "URL#COMMIT")
        self.assertHas(self.site("resolve", self.url + "x#" + "1" * 40, code=1), self.url + "x")
