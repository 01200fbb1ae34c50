"""Fetching: downloads, fallbacks, mirrors, local files and Debian's sources, all on loopback."""
import base64
import email.utils
import hashlib
import io
import json
import os
import pwd
import select
import shutil
import socket
import ssl
import tarfile
import threading
import time
import unittest

from support import HPCBUILD, SOURCE_DIR, Case, build_function, sha256

WRONG = "0" * 64


def url_source(url, digest, more=""):
    return 'url = "%s", sha256 = "%s"%s' % (url, digest, more)


class FetchCase(Case):
    def setUp(self):
        super().setUp()
        self.env["HPCBUILD_SOURCE"] = "upstream"
        self.file = self.tarball("app-1.0", {"README": "upstream"})
        self.repacked = self.tarball("app_1.0.orig", {"README": "repacked"})
        self.sum, self.repacked_sum = sha256(self.file), sha256(self.repacked)
        self.server = self.serve({"/app-1.0.tar.gz": self.file.read_bytes(),
                                  "/repacked.tar.gz": self.repacked.read_bytes()})
        self.url = self.server.url + "/app-1.0.tar.gz"
        self.fallback = url_source(self.server.url + "/repacked.tar.gz", self.repacked_sum)
        self.variant("site", 'stack { "app" }')

    def sources(self, first, *fallbacks, name="app"):
        more = "".join("{ %s }, " % source for source in fallbacks)
        self.recipe(name, 'summary "A"\nlicense "MIT"\nrelease "1.0" { %s%s }\n%s' % (
            first, ", fallback = { %s }" % more if more else "", build_function("true")))

    def fetch(self, *arguments, **options):
        return self.hpcbuild("fetch", "--variant", "site", *arguments, **options)

    def locked_source(self):
        (target,) = json.loads((self.project / "locks/site.lock").read_text())["targets"].values()
        return target["packages"]["app"]["source"]

    def downloaded(self):
        return sorted(path.name for path in self.home.glob("downloads/*"))

    def dead_url(self, listen=False):
        """A port of ours that refuses connections, or that accepts them and says nothing."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.bind(("127.0.0.1", 0))
        if listen:
            holder.listen(8)
        return "http://127.0.0.1:%d" % holder.getsockname()[1]


class Downloads(FetchCase):
    def test_a_download_is_checked_kept_and_locked(self):
        self.sources(url_source(self.url, self.sum.upper()))
        app = self.fetch("--json").packages["app"]
        self.assertEqual((app["digest"], app["source"], app["fallback"]),
                         (self.sum, self.url, False))
        self.assertEqual(sha256(app["path"]), self.sum)
        self.assertEqual(self.locked_source(), self.sum)
        self.assertLacks(self.fetch().err, "fetched")
        self.fetch("--offline", "--locked")
        self.assertEqual(self.server.requests, ["/app-1.0.tar.gz"])

    def test_a_wrong_checksum_names_both_sums_and_never_falls_back(self):
        self.sources(url_source(self.url, WRONG), self.fallback)
        self.assertHas(self.fetch(code=1).err, WRONG, self.sum, "app.lua:3", self.url)
        self.assertEqual(self.server.requests, ["/app-1.0.tar.gz"])
        self.assertEqual(self.downloaded(), [])
        self.assertFalse((self.project / "locks").exists())

    def test_redirects_are_followed_but_not_to_files_or_for_ever(self):
        for path, target in ("/a", self.url), ("/b", "file://%s" % self.file), ("/c", "/c"):
            self.server.routes[path] = lambda request, to=target: request.reply(302, headers={"Location": to})
        for path, code in ("/b", 1), ("/c", 1), ("/a", 0):
            self.sources(url_source(self.server.url + path, self.sum))
            self.fetch(code=code)

    def test_a_busy_server_and_a_cut_transfer_are_tried_again(self):
        body = self.file.read_bytes()
        answers = [lambda request: request.reply(503),
                   lambda request: request.reply(200, body[:20], {"Content-Length": len(body)}),
                   lambda request: request.reply(200, body)]
        self.server.routes["/app-1.0.tar.gz"] = lambda request: answers.pop(0)(request)
        self.sources(url_source(self.url, self.sum))
        self.fetch()
        self.assertEqual((answers, self.downloaded()), ([], [self.sum]))

    def test_retries_end_and_a_refusal_is_not_retried(self):
        for status, tries in (503, 3), (403, 1):
            path = "/%d" % status
            self.server.routes[path] = lambda request, code=status: request.reply(code)
            self.sources(url_source(self.server.url + path, self.sum))
            self.assertHas(self.fetch(code=1).err, "error: %d" % status)
            self.assertEqual(self.server.requests.count(path), tries)

    def test_retry_after_is_obeyed_up_to_a_minute(self):
        times = []

        def busy_once(handler):
            times.append(time.monotonic())
            if len(times) == 1:
                handler.reply(429, b"busy", {"Retry-After": 1})
            else:
                handler.reply(200, self.file.read_bytes())

        in_an_hour = email.utils.formatdate(time.time() + 3600, usegmt=True)
        self.server.routes["/app-1.0.tar.gz"] = busy_once
        self.server.routes["/later"] = lambda request: request.reply(503, headers={"retry-after": in_an_hour})
        self.sources(url_source(self.server.url + "/later", self.sum))
        self.assertRegex(self.fetch(code=1).err, r"another try in 3[56]\d\d s")
        self.assertEqual(self.server.requests, ["/later"])
        self.sources(url_source(self.url, self.sum))
        self.fetch()
        self.assertGreaterEqual(times[1] - times[0], 1)

    def test_a_web_page_is_named_and_the_next_place_is_tried(self):
        gateway = self.serve({"/" + self.sum: b"\r\n<!DOCTYPE html><title>Sign in</title>"})
        self.sources(url_source(self.url, self.sum))
        result = self.fetch("--source", "distro", "--mirror", gateway.url, code=1)
        self.assertHas(result.err, gateway.url + ": it is no tar", "a web page came")
        self.assertEqual(self.downloaded(), [])
        self.fetch("--mirror", gateway.url)
        self.assertEqual(self.downloaded(), [self.sum])

    def test_a_proxy_is_used_unless_no_proxy_names_the_host(self):
        url = self.dead_url() + "/app.tar.gz"
        proxy = self.serve({url: self.file.read_bytes()})
        self.sources(url_source(url, self.sum))
        self.fetch(code=1, env={"http_proxy": proxy.url, "no_proxy": "127.0.0.1"})
        self.fetch(env={"http_proxy": proxy.url})
        self.assertEqual(proxy.requests, [url])

    def test_every_missing_source_is_named_with_no_password(self):
        self.sources(url_source(self.server.url.replace("//", "//me:secret@") + "/gone", WRONG))
        self.sources(url_source(self.server.url + "/lost", "1" * 64), name="tool")
        result = self.fetch("tool", code=1)
        self.assertHas(result.err, "cannot fetch app 1.0", "cannot fetch tool 1.0", "404")
        self.assertLacks(result, "secret")
        self.assertEqual(sorted(self.server.requests), ["/gone", "/lost"])

    def test_concurrent_runs_download_once(self):
        release = threading.Event()
        self.addCleanup(release.set)

        def slowly(handler):
            release.wait()
            handler.reply(200, self.file.read_bytes())

        self.server.routes["/app-1.0.tar.gz"] = slowly
        self.sources(url_source(self.url, self.sum))
        first = self.start(HPCBUILD, "fetch", "--variant", "site")
        self.wait_until(lambda: self.server.requests, "the first run asks")
        second = self.start(HPCBUILD, "fetch", "--variant", "site")
        self.assertTrue(any("waiting for another run" in line for line in second.stderr))
        release.set()
        self.finish(first)
        self.finish(second)
        self.assertEqual((len(self.server.requests), self.locked_source()), (1, self.sum))

    def test_a_killed_download_leaves_nothing_in_the_downloads(self):
        release, body = threading.Event(), self.file.read_bytes()
        self.addCleanup(release.set)

        def half(handler):
            handler.reply(200, body[:20], {"Content-Length": len(body)})
            release.wait()

        self.server.routes["/app-1.0.tar.gz"] = half
        self.sources(url_source(self.url, self.sum))
        run = self.start(HPCBUILD, "fetch", "app")
        self.wait_until(lambda: self.server.requests, "the run asks")
        run.kill()
        run.wait()
        self.assertEqual(self.downloaded(), [])
        self.server.routes["/app-1.0.tar.gz"] = body
        self.fetch()
        self.assertEqual([path for path in self.home.glob("partial/*") if path.is_dir()], [])


class Passwords(FetchCase):
    def test_a_password_with_any_characters_reaches_the_server_and_no_output(self):
        logins = []

        def note_login(handler):
            logins.append(base64.b64decode(handler.headers["Authorization"].split()[1]).decode())
            handler.reply(403)

        self.server.routes["/app-1.0.tar.gz"] = note_login
        passwords = ["LEFT%sRIGHT" % mark for mark in "/ ? # @ : % + = ://".split()] + ["LEFT RIGHT"]
        for password in passwords + ["LEFT%2FRIGHT"]:
            self.sources(url_source(self.url.replace("//", "//me:%s@" % password), self.sum))
            result = self.fetch(code=1)
            self.assertHas(result.err, self.url, "403")
            self.assertLacks(result, "LEFT", "RIGHT")
        self.assertEqual(logins, ["me:" + password for password in passwords + ["LEFT/RIGHT"]])

    def test_a_password_that_looks_like_a_port_or_a_host_is_hidden(self):
        for password in "4711/RIGHT", "4711?RIGHT", "4711@LEFT/RIGHT":
            url = self.url.replace("//", "//me:%s@" % password)
            self.sources(url_source(url, self.sum))
            result = self.fetch("--offline", "--mirror", url, code=1)
            self.assertLacks(result, "4711", "LEFT", "RIGHT")

    def test_an_at_sign_in_the_path_is_no_login(self):
        self.server.routes["/@site/app@1.0.tgz"] = self.file.read_bytes()
        self.sources(url_source(self.server.url + "/@site/app@1.0.tgz", self.sum))
        self.fetch()
        self.assertEqual(self.downloaded(), [self.sum])

    def test_a_proxy_gets_its_login_and_a_malformed_setting_is_not_quoted(self):
        def ask_for_login(handler):
            if handler.headers["Proxy-Authorization"] == "Basic bWU6U0VDUkVU":  # me:SECRET
                handler.reply(200, self.file.read_bytes())
            else:
                handler.reply(407, b"who?", {"Proxy-Authenticate": 'Basic realm="site"'})

        proxy = self.serve({self.url: ask_for_login})
        self.sources(url_source(self.url, self.sum))
        self.assertHas(self.fetch(env={"http_proxy": proxy.url}, code=1), "the proxy answers", "407")
        malformed = proxy.url.replace("http://", "htp://me:SECRET@")
        # A newer curl refuses an unknown scheme. EL8's takes it as HTTP, and the download succeeds.
        result = self.fetch(env={"http_proxy": malformed, "HPCBUILD_HOME": self.top / "other"}, code=None)
        self.assertIn(result.code, (0, 1))
        self.assertLacks(result, "SECRET")
        self.fetch(env={"http_proxy": proxy.url.replace("//", "//me:SECRET@")})


class SeveralChecksums(FetchCase):
    """Upstream has replaced its first upload, `self.file`, with `self.repacked`."""

    def setUp(self):
        super().setUp()
        self.accept(self.sum, self.repacked_sum)

    def accept(self, *checksums):
        self.sources('url = "%s", sha256 = { "%s" }' % (self.url, '", "'.join(checksums)))

    def upload_again(self):
        self.server.routes["/app-1.0.tar.gz"] = self.repacked.read_bytes()

    def test_any_listed_upload_is_locked_and_can_be_carried(self):
        self.upload_again()
        self.assertLacks(self.fetch(), "fallback")
        self.assertEqual((self.locked_source(), self.downloaded()),
                         (self.repacked_sum, [self.repacked_sum]))
        (self.home / "downloads").rename(self.top / "mirror")
        self.hpcbuild("fetch", "app", "--offline", "--mirror", self.top / "mirror")
        self.fetch("--offline", "--locked")

    def test_unknown_bytes_are_refused_with_every_checksum(self):
        self.accept(WRONG, self.repacked_sum)
        self.assertHas(self.fetch(code=1).err, WRONG, self.repacked_sum, self.sum)
        self.assertEqual(self.downloaded(), [])

    def test_the_locked_upload_wins_over_one_that_a_mirror_has(self):
        self.fetch()
        shutil.rmtree(str(self.home))
        self.write("mirror/app-1.0.tar.gz", self.repacked.read_bytes())
        self.fetch("--mirror", "mirror")
        self.assertEqual(self.locked_source(), self.sum)

    def test_a_lock_follows_a_replaced_upload_unless_locked(self):
        self.fetch()
        shutil.rmtree(str(self.home))
        self.upload_again()
        self.assertHas(self.fetch("--locked", code=1).err, "--locked", self.sum, self.repacked_sum)
        self.assertEqual(self.locked_source(), self.sum)
        self.assertHas(self.fetch().err, "the locked upload", "cannot be had")
        self.assertEqual(self.locked_source(), self.repacked_sum)


def tunnel(handler):
    """A proxy's answer to CONNECT, for a port on loopback."""
    port = int(handler.path.rpartition(":")[2])
    with socket.create_connection(("127.0.0.1", port)) as far:
        handler.reply(200)
        other = {far: handler.connection, handler.connection: far}
        while True:
            end = select.select(list(other), [], [])[0][0]
            data = end.recv(65536)
            if not data:
                return
            other[end].sendall(data)


@unittest.skipUnless(shutil.which("openssl"), "making a certificate needs openssl")
class Https(FetchCase):
    def setUp(self):
        super().setUp()
        self.certificate, key = self.top / "site.pem", self.top / "site.key"
        self.command("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                     "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=127.0.0.1", "-addext",
                     "subjectAltName=IP:127.0.0.1", "-out", self.certificate, "-keyout", key)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(str(self.certificate), str(key))
        accept = self.server.get_request

        def accept_securely():
            connection, address = accept()
            return context.wrap_socket(connection, server_side=True), address

        self.server.get_request = accept_securely
        self.server.handle_error = lambda *_: None  # the client hangs up on a doubtful server
        self.sources(url_source(self.url.replace("http:", "https:"), self.sum))

    def test_an_unknown_authority_is_refused_until_it_is_named(self):
        self.assertHas(self.fetch(code=1).err, "certificate", "SSL_CERT_FILE")
        self.fetch(env={"SSL_CERT_FILE": self.certificate})

    @unittest.skipUnless(shutil.which("git"), "a git address needs git")
    def test_git_trusts_the_named_authority_too(self):
        recipes = ["resolve", "app", "--recipes", self.server.url.replace("http:", "https:") + "/r"]
        self.assertHas(self.hpcbuild(*recipes, code=1).err, "certificate", "SSL_CERT_FILE")
        self.assertEqual(self.server.requests, [])
        self.hpcbuild(*recipes, env={"SSL_CERT_FILE": self.certificate}, code=1)
        self.assertEqual(self.server.requests, ["/r/info/refs?service=git-upload-pack"])

    def test_https_goes_through_a_proxy_or_names_its_refusal(self):
        address = "127.0.0.1:%d" % self.server.port
        proxy = self.serve({address: lambda request: request.reply(407)})
        plain = proxy.RequestHandlerClass
        proxy.RequestHandlerClass = type("Tunnelling", (plain,), {"do_CONNECT": plain.do_GET})
        proxy.handle_error = lambda *_: None  # either end may close the tunnel
        env = {"https_proxy": proxy.url, "SSL_CERT_FILE": self.certificate}
        self.assertHas(self.fetch(env=env, code=1).err, "407", "https_proxy")
        proxy.routes[address] = tunnel
        self.fetch(env=env)
        self.assertEqual((proxy.requests, self.downloaded()), ([address] * 2, [self.sum]))


class Builds(FetchCase):
    def test_a_wrong_checksum_stops_the_build_before_any_step(self):
        self.package("net")
        self.sources(url_source(self.url, WRONG))
        self.assertHas(self.hpcbuild("build", "net", "app", code=1).err, WRONG, self.sum)
        self.assertEqual(self.hpcbuild("build", "net", "--json").packages["net"]["status"], "built")

    def test_a_damaged_download_is_fetched_anew(self):
        self.package("app")
        download = self.top / self.fetch("--json").packages["app"]["path"]
        download.write_bytes(b"rot")
        self.assertHas(self.hpcbuild("build", "app", code=1).err, download.name, "out of the downloads")
        self.hpcbuild("build", "app")

    def test_an_archive_may_list_a_file_twice(self):
        self.write("tree/README", "text")
        self.command("tar", "-cf", "twice.tar", "tree", "./tree/README", "tree/README")
        self.recipe("app", 'release "1.0" { path = "../twice.tar" }\n' + build_function(
            'grep text README; install -D README "$DESTDIR$PREFIX/share/README"'))
        self.hpcbuild("build", "app")

    def test_an_archive_cannot_land_outside_its_folder(self):
        outside = self.top / "outside"
        outside.mkdir()
        link = tarfile.TarInfo("app/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        for links, name, cause in [([], "%s/landed" % outside, "would land outside"),
                                   ([], "../" * 20 + "%s/landed" % outside, "would land outside"),
                                   ([link], "app/link/landed", "symlink")]:
            with tarfile.open(str(self.file), "w") as archive:
                for entry in links + [tarfile.TarInfo(name)]:
                    archive.addfile(entry, io.BytesIO())
            self.sources(url_source("file://%s" % self.file, sha256(self.file)))
            self.assertHas(self.hpcbuild("build", "app", code=1).err, "cannot unpack", cause)
            self.assertEqual(list(outside.iterdir()), [])


class Fallbacks(FetchCase):
    def test_a_fallback_is_announced_and_then_stays_locked(self):
        body = self.server.routes.pop("/app-1.0.tar.gz")
        self.sources(url_source(self.url, self.sum), self.fallback)
        self.assertHas(self.fetch().err, "using the fallback", "bytes differ", "404")
        self.assertEqual(self.locked_source(), self.repacked_sum)
        self.server.routes["/app-1.0.tar.gz"] = body
        self.assertTrue(self.hpcbuild("fetch", "app", "--json").packages["app"]["fallback"])
        shutil.rmtree(str(self.home))
        self.fetch()
        self.assertEqual(self.downloaded(), [self.repacked_sum])

    def test_a_local_fallback_is_taken_only_when_upstream_fails(self):
        self.sources(url_source(self.url, self.sum), 'path = "%s"' % self.repacked)
        result = self.hpcbuild("fetch", "app", "--offline", "--json")
        self.assertEqual(result.packages["app"]["digest"], self.repacked_sum)
        self.fetch()
        self.assertEqual(self.locked_source(), self.sum)

    def test_a_locked_source_is_fetched_or_the_run_fails(self):
        self.sources(url_source(self.url, self.sum), self.fallback)
        self.fetch()
        shutil.rmtree(str(self.home))
        del self.server.routes["/app-1.0.tar.gz"]
        self.assertHas(self.fetch(code=1).err, "not the locked", "locks/site.lock")
        self.assertNotIn("/repacked.tar.gz", self.server.requests)

    def test_a_mirror_of_the_same_bytes_is_no_fallback(self):
        self.sources(url_source(self.dead_url() + "/a", self.sum, ', mirrors = "%s"' % self.url),
                     self.fallback)
        self.assertLacks(self.fetch(), "fallback")
        self.assertEqual(self.locked_source(), self.sum)

    def test_a_silent_host_is_given_up_and_not_asked_again(self):
        silent = self.dead_url(listen=True)
        self.sources(url_source(silent + "/a", self.sum), self.fallback)
        other = self.tarball("tool-1.0", {"README": "tool"})
        self.sources(url_source(silent + "/b", WRONG), 'path = "absent"',
                     url_source("file://%s" % other, sha256(other)), name="tool")
        result = self.fetch("tool")
        self.assertEqual(result.err.count("no answer for 8 s"), 1, result)
        self.assertHas(result.err, "did not answer before")

    def test_a_fallback_that_this_host_cannot_use_does_not_hurry_upstream(self):
        def slowly(handler):
            time.sleep(10)  # a hurried run gives up after 8 s
            handler.reply(200, self.file.read_bytes())

        self.server.routes["/app-1.0.tar.gz"] = slowly
        self.sources(url_source(self.url, self.sum),
                     'apt = "app", suite = "stable", sha256 = "%s"' % self.repacked_sum)
        self.fetch(env={"PATH": self.top / "no-apt"})
        self.assertEqual(self.locked_source(), self.sum)

    def test_distro_and_offline_contact_no_upstream_host(self):
        self.sources(url_source(self.url, self.sum), self.fallback)
        self.assertHas(self.fetch("--source", "distro", code=1).err, "--source upstream")
        self.assertHas(self.fetch(env={"HPCBUILD_SOURCE": "distro"}, code=1).err, "distro")
        self.assertHas(self.fetch("--offline", env={"HPCBUILD_MIRROR": self.server.url}, code=1),
                       "without --offline")
        self.assertEqual(self.server.requests, [])


class Mirrors(FetchCase):
    def setUp(self):
        super().setUp()
        self.sources(url_source(self.url, self.sum))

    def test_downloads_are_carried_to_an_offline_site(self):
        self.fetch()
        (self.home / "downloads").rename(self.top / "usb stick")
        shutil.rmtree(str(self.home))
        self.fetch("--offline", "--locked", env={"HPCBUILD_MIRROR": self.top / "usb stick"})
        self.assertEqual((self.downloaded(), len(self.server.requests)), ([self.sum], 1))

    def test_a_mirror_url_serves_under_distro(self):
        mirror = self.serve({"/hpc/" + self.sum: self.file.read_bytes()})
        self.fetch("--source", "distro", env={"HPCBUILD_MIRROR": mirror.url + "/hpc/"})
        self.assertEqual((self.downloaded(), self.server.requests), ([self.sum], []))

    def test_a_mirror_may_use_upstreams_file_names(self):
        mirror = {"HPCBUILD_MIRROR": "mirror"}
        self.assertHas(self.fetch(env=mirror, code=2).err, "HPCBUILD_MIRROR", "no folder")
        (self.project / "mirror").mkdir()
        self.assertEqual(self.fetch("--offline", env=mirror, code=1).err.count("not have it"), 1)
        self.write("mirror/app-1.0.tar.gz", self.repacked.read_bytes())
        self.assertHas(self.fetch(env=mirror, code=1).err, self.sum, self.repacked_sum)
        self.write("mirror/app-1.0.tar.gz", self.file.read_bytes())
        self.fetch(env=mirror)
        self.assertEqual(self.server.requests, [])


class LocalSources(FetchCase):
    def test_a_file_url_may_hold_a_space(self):
        path = self.write("my files/app.tar.gz", self.file.read_bytes())
        self.sources(url_source("file://%s" % path, self.sum))
        self.fetch("--offline", "--source", "distro")
        self.assertEqual(self.downloaded(), [self.sum])

    def test_a_path_with_a_checksum_is_checked(self):
        self.sources('path = "%s", sha256 = "%s"' % (self.file, WRONG))
        self.assertHas(self.fetch(code=1).err, WRONG, self.sum)

    def test_a_changed_folder_changes_the_lock_unless_locked(self):
        self.write("work/main.c", "one")
        self.sources('path = "../work"')
        self.fetch()
        before = self.locked_source()
        self.write("work/.git/HEAD", "ignored")
        self.fetch("--locked")
        self.write("work/main.c", "two")
        self.assertHas(self.fetch("--locked", code=1).err, before, "has changed")
        self.fetch()
        self.assertNotEqual(self.locked_source(), before)


@unittest.skipUnless(shutil.which("apt-get"), "Debian's sources need apt-get")
class DebianSources(FetchCase):
    """The real apt-get, against a tiny archive that stands in for Debian's."""

    OLDER = b"the tarball of an older version"

    def setUp(self):
        super().setUp()
        files = {"app_1.0.orig.tar.gz": self.repacked.read_bytes(),
                 "app_1.0-1.debian.tar.xz": b"packaging", "app_1.0-1.dsc": b"description"}
        older = {"app_0.9.orig.tar.gz": self.OLDER, "app_0.9-1.dsc": b"older description"}
        stanza = "Package: app\nBinary: app\nVersion: %s\nDirectory: pool\nChecksums-Sha256:\n%s\n"
        index = (stanza % ("1.0-1", self.listing(files)) + stanza % ("0.9-1", self.listing(older))).encode()
        files.update(older)
        release = "Codename: stable\nDate: Thu, 01 Jan 2015 00:00:00 UTC\nComponents: main\n" \
            "SHA256:\n" + self.listing({"main/source/Sources": index})
        routes = {"/pool/" + name: body for name, body in files.items()}
        routes.update({"/dists/stable/Release": release.encode(),
                       "/dists/stable/main/source/Sources": index})
        self.archive = self.serve(routes)
        self.env.update(HPCBUILD_DEBIAN_MIRROR=self.archive.url, HPCBUILD_SOURCE="distro")

    @staticmethod
    def listing(files):
        return "".join(" %s %d %s\n" % (hashlib.sha256(body).hexdigest(), len(body), name)
                       for name, body in files.items())

    def from_apt(self, name, digest):
        self.sources(url_source(self.url, self.sum),
                     'apt = "%s", suite = "stable", sha256 = "%s"' % (name, digest))

    def test_a_second_source_may_come_from_apt(self):
        self.package("top", words='source "app" { apt = "app", suite = "stable", sha256 = "%s" }' % self.repacked_sum,
                     script='[ -n "$(ls app)" ]; install -D README "$DESTDIR$PREFIX/README"')
        self.hpcbuild("build", "top")
        self.assertIn(self.repacked_sum, self.downloaded())

    def test_the_orig_tarball_is_taken_by_an_ordinary_user(self):
        self.from_apt("app", self.repacked_sum)
        program, options = HPCBUILD, {}
        if os.geteuid() == 0:
            # The checkout may lie where only root can read.
            user = pwd.getpwnam("nobody")
            for folder in "lua", "recipes", "sandboxes":
                shutil.copytree(str(SOURCE_DIR / folder), str(self.top / "share/hpcbuild" / folder))
            program = shutil.copy(str(HPCBUILD), str(self.top))
            self.command("chown", "-R", user.pw_uid, self.top)
            options["preexec_fn"] = lambda: os.setuid(user.pw_uid)
        result = self.command(program, "fetch", "--variant", "site", **options)
        self.assertHas(result.err, "using the fallback Debian's source package app/stable")
        self.assertEqual((self.downloaded(), self.server.requests), ([self.repacked_sum], []))

    def test_the_checksum_picks_among_the_versions_of_a_suite(self):
        older_sum = hashlib.sha256(self.OLDER).hexdigest()
        self.from_apt("app", older_sum)
        self.fetch()
        self.assertEqual(self.downloaded(), [older_sum])

    def test_a_wrong_checksum_and_an_unknown_package_are_named(self):
        self.from_apt("app", WRONG)
        self.assertHas(self.fetch(code=1).err, WRONG, self.repacked_sum, "app_1.0.orig.tar.gz")
        self.from_apt("nothing", WRONG)
        self.assertHas(self.fetch(code=1).err, "nothing/stable: apt-get: Unable to find")
