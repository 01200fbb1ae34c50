"""Pinned build roots. These are small stand-ins, made of a few of this host's programs."""
import json
import os
import re
import shutil
import tarfile
import unittest

from building import BuildCase, built
from root_case import PROGRAMS, SEEN, RootCase
from support import HPCBUILD, SOURCE_DIR


class Tarball(RootCase):
    def in_root(self, *arguments, **options):
        return self.build("--variant", "site", "--sandbox", "old", *arguments, **options)

    def test_a_build_sees_the_root_and_the_lock_records_it(self):
        self.hpcbuild("fetch", "--variant", "site", "--sandbox", "old")
        self.assertHas(self.read(self.in_root(), "app", "seen"), 'VERSION_ID="7"', "of the root")
        (target, section), = json.loads((self.project / "locks/site.lock").read_text())["targets"].items()
        self.assertEqual((target[:8], section["roots"]["old"]["packages"]), ("debian7-", ["tools 1.0"]))
        self.assertEqual(built(self.in_root()), [])
        self.assertHas(self.hpcbuild("repair"), "0 damaged")

    def test_an_ordinary_user_builds_in_a_root_and_sees_none_of_the_hosts_programs(self):
        self.package("app", script='install -d "$DESTDIR$PREFIX"; ls /usr/bin >"$DESTDIR$PREFIX/seen"\n')
        program = self.portable_copy()
        result = self.command(*self.as_ordinary_user(), program, "build", "app", "--sandbox", "old", "--json")
        self.assertEqual(self.read(result, "app", "seen").split(), sorted(PROGRAMS))

    def test_a_build_sees_the_same_modes_under_any_umask(self):
        self.package("app", script='install -d "$DESTDIR$PREFIX"\n'
                     'ls -lnd /usr /usr/bin /usr/bin/ls /usr/share/mark /etc/os-release >"$DESTDIR$PREFIX/seen"\n')
        result = self.in_root(preexec_fn=lambda: os.umask(0o077))
        modes = [line[:10] for line in self.read(result, "app", "seen").splitlines()]
        self.assertEqual(modes, ["-rw-r--r--", "drwxr-xr-x", "drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"])

    def test_a_stack_and_its_base_share_the_root_and_the_builds(self):
        self.package("tool", words='depends "app"', script=SEEN)
        self.variant("above", 'builds_on "site"\nstack "tool"')
        self.assertEqual(built(self.build("--variant", "above", "--sandbox", "old")), ["app", "tool"])
        self.assertEqual(built(self.in_root()), [])

    def test_a_difference_from_the_lock_is_reported(self):
        self.hpcbuild("fetch", "--variant", "site", "--sandbox", "old")
        self.in_root()
        self.pack(tools="1.1", extra="2")
        self.assertHas(self.in_root("--locked", code=1), "pins another build root old")
        result = self.in_root()
        self.assertHas(result.err, "other packages than the lock recorded", "- tools 1.0", "+ tools 1.1", "+ extra 2")
        self.assertEqual(built(result), ["app"])

    def test_a_package_that_the_root_lacks_is_named_and_not_installed_on_the_host(self):
        self.package("app", words='system "zlib"', script=SEEN)
        self.assertHas(self.in_root(code=1), 'packages { "zlib" }')
        self.assertEqual(self.in_root("--print-missing").json["missing"], [])

    def test_fetch_fills_a_folder_that_is_all_that_offline_needs(self):
        self.hpcbuild("fetch", "--variant", "site", "--sandbox", "old")
        shutil.rmtree(str(self.home / "downloads"))
        self.hpcbuild("fetch", "--variant", "site", "--sandbox", "old")
        (self.project / "root.tar").unlink()
        shutil.rmtree(str(self.project / "sources"))
        result = self.in_root("--offline", "--locked", "--mirror", self.home / "downloads",
                              env={"HPCBUILD_HOME": self.top / "far"})
        self.assertEqual(built(result), ["app"])

    def test_an_external_is_read_in_the_root(self):
        self.recipe("vendor", """installed { headers = "vendor.h", version_file = "vendor.h",
            version = function(text) return macro(text, "V") end }""")
        self.write(self.tree / "usr/include/vendor.h", '#define V "4.9"\n')
        self.pack(tools="1.0")
        self.package("app", words='depends "vendor"')
        self.site("app", words='external "vendor" { prefix = "/usr" }')
        self.hpcbuild("fetch", "--variant", "site", "--sandbox", "old", "--lock", "other.lock")
        for sandbox, found in (("old", True), ("host", False)):
            result = self.hpcbuild("resolve", "--variant", "site", "--sandbox", sandbox)
            self.assertEqual("4.9" in result.out, found, result)

    def test_resolve_and_doctor_make_no_root(self):
        self.hpcbuild("resolve", "--variant", "site", "--sandbox", "old")
        self.assertHas(self.hpcbuild("doctor", "--sandbox", "old", code=1), "not on this host yet")
        self.assertFalse((self.home / "store").exists())

    def test_a_tarball_of_another_distribution_or_checksum_is_refused(self):
        self.in_root()
        self.edit("sandboxes/old.lua", "debian7", "debian8")
        self.assertHas(self.in_root(code=2), "old.lua:4", "it is debian7, not debian8")
        self.write("root.tar", "other bytes")
        self.assertHas(self.in_root(code=1, env={"HPCBUILD_HOME": self.top / "new"}), "wrong checksum")


class Dnf(BuildCase):
    """Real dnf, on a repository of three small packages."""

    def setUp(self):
        super().setUp()
        self.offer("release", "1", "/etc/os-release\n/usr/bin\n%install\ncd %{buildroot}\nmkdir -p etc usr/bin\n"
                   "printf 'ID=rhel\\nVERSION_ID=9.4\\n' >etc/os-release\n")
        self.offer("tools", "1")
        self.offer("ofed", "5", repository="vendor")
        self.write("sandboxes/small.lua", """
            dist "el9"
            dnf { releasever = "9" }
            repository "base" { url = "%s/base", key = false }
            packages { "release", "tools" }
        """ % self.node.folder)
        self.package("app")
        self.site("app")

    def offer(self, name, version, body="", repository="base", tags=()):
        self.node.stand_in_repository(repository, self.node.stand_in(name, version, tags, body))

    def fetch(self, sandbox, *arguments, within=(), **options):
        """Makes the root, and returns the packages that the lock then records for it."""
        as_root = ["unshare", "-r"] if os.geteuid() else []
        self.result = self.command(*as_root, *within, HPCBUILD, "fetch", "--variant", "site",
                                   "--sandbox", sandbox, *arguments, **options)
        lock = self.project / "locks/site.lock"
        if not lock.exists():
            return None
        section, = json.loads(lock.read_text())["targets"].values()
        return section["roots"].get(sandbox, {}).get("packages")

    def vendor_sandbox(self, words):
        self.write("sandboxes/mofed.lua", 'extends "small"\nrepository "vendor" { url = "%s/vendor", key = false }\n%s'
                   % (self.node.folder, words))

    def root_tarball(self, home):
        digest, = [path.read_text() for path in home.glob("bootstraps/[!.]*")]
        return home / "downloads" / digest

    def test_a_root_keeps_its_packages_until_it_is_renewed(self):
        self.assertEqual(self.fetch("small"), ["release 1-1", "tools 1-1"])
        self.offer("tools", "2")
        far = {"HPCBUILD_HOME": self.top / "far"}
        self.fetch("small", "--locked", "--offline", "--mirror", self.home / "downloads", env=far)
        self.fetch("small", "--locked", code=1, env={"HPCBUILD_HOME": self.top / "new"})
        self.assertHas(self.result, "- tools 1-1", "+ tools 2-1")
        self.assertIn("tools 1-1", self.fetch("small"))
        self.assertIn("tools 2-1", self.fetch("small", "--renew-root"))

    def test_two_repositories_in_folders_of_one_name_stay_apart(self):
        for generation in "45":
            (self.node.folder / generation).mkdir()
            self.offer("ofed", generation, repository=generation + "/RPMS")
            self.write("sandboxes/mofed%s.lua" % generation, 'extends "small" packages "ofed"\n'
                       'repository "mofed" { url = "%s/%s/RPMS", key = false }' % (self.node.folder, generation))
            self.assertIn("ofed %s-1" % generation, self.fetch("mofed" + generation))

    def test_a_folder_may_have_dnfs_variables(self):
        self.offer("ofed", "9", repository="el9")
        self.write("sandboxes/mofed.lua", 'extends "small" packages "ofed"\n'
                   'repository "mofed" { url = "%s/el$releasever", key = false }' % self.node.folder)
        self.assertIn("ofed 9-1", self.fetch("mofed"))

    def test_a_site_adds_a_repository_and_packages(self):
        self.write("recipes/sandboxes/mofed.lua", """
            extends "small"
            repository "vendor" { url = "%s/vendor", key = false }
            packages "ofed"
        """ % self.node.folder)
        self.assertEqual(self.fetch("mofed"), ["ofed 5-1", "release 1-1", "tools 1-1"])
        self.edit("recipes/sandboxes/mofed.lua", '"ofed"', '"ofde"')
        self.fetch("mofed", code=1)
        self.assertHas(self.result, "cannot make the build root mofed", "ofde")

    def test_a_vendors_package_wins_over_a_newer_one_of_the_distribution(self):
        self.offer("ucx", "1.17")
        self.offer("ucx", "1.14", repository="vendor")
        self.vendor_sandbox('packages "ucx"')
        self.assertIn("ucx 1.14-1", self.fetch("mofed"))

    def test_a_mirror_of_the_distribution_keeps_its_lower_priority(self):
        self.offer("ucx", "1.17")
        self.offer("ucx", "1.14", repository="vendor")
        self.vendor_sandbox('repository "base" { url = "%s/base/.", key = false } packages "ucx"' % self.node.folder)
        self.assertIn("ucx 1.14-1", self.fetch("mofed"))

    def test_the_verbs_of_mlnx_ofed_4_are_kept(self):
        """The names and relations are those of EL8's rdma-core and of MLNX_OFED 4.9."""
        names = ["libibverbs-devel", "librdmacm-devel"]
        self.offer("rdma-core-devel", "48", tags=["Provides: %s = 48" % name for name in names] + [
            "Obsoletes: %s < 48" % name for name in names])
        for name in names:
            self.offer(name, "41mlnx1", repository="vendor")
        verbs = re.search(r'provides "verbs" {.*?\n}', (SOURCE_DIR / "sandboxes/host.lua").read_text(), re.S).group()
        self.edit("sandboxes/small.lua", '"tools" }', '"verbs" }\n' + verbs)
        self.vendor_sandbox("")
        self.assertEqual(self.fetch("mofed"), [name + " 41mlnx1-1" for name in names] + ["release 1-1"])
        self.assertEqual(self.fetch("small"), ["rdma-core-devel 48-1", "release 1-1"])

    def test_the_hosts_proxy_is_used_and_its_excludes_are_not(self):
        """The repository's port on loopback serves nothing, so only the proxy can supply the files."""
        origin, base = self.serve(), self.node.folder / "base"
        proxy = self.serve({"%s/%s" % (origin.url, path.relative_to(base)): path.read_bytes()
                            for path in base.rglob("*") if path.is_file()})
        self.edit("sandboxes/small.lua", str(base), origin.url)
        conf = self.write(self.top / "dnf/dnf.conf", "[main]\nproxy = %s\nexclude=tools\n[other]\nproxy=_none_\n"
                          % proxy.url)
        with_conf = ["unshare", "--mount", "sh", "-ec", 'mount --bind "$0" /etc/dnf; exec "$@"', conf.parent]
        self.assertEqual(self.fetch("small", within=with_conf), ["release 1-1", "tools 1-1"])
        self.assertEqual(origin.requests, [])

    def test_a_key_file_that_rpm_refuses_serves_for_a_signed_index(self):
        """AlmaLinux 8's file begins with a key that newer rpms refuse. Here a Brainpool key stands in for it."""
        self.addCleanup(self.command, "gpgconf", "--kill", "all")
        for name, kind in (("Refused", "brainpoolP256r1"), ("Current", "rsa2048")):
            self.command("gpg", "--batch", "--passphrase", "", "--quick-gen-key", name, kind, "sign", "never")
        keys = self.write("keys", self.command("gpg", "--armor", "--export").out)
        base = self.node.folder / "base"
        self.command("rpmsign", "--addsign", "-D", "_gpg_name Current", "-D", "__gpg " + shutil.which("gpg"),
                     *base.glob("*.rpm"))
        self.node.stand_in_repository("base")
        self.edit("sandboxes/small.lua", "key = false", 'key = "%s"' % keys)
        self.fetch("small", code=1)
        self.assertHas(self.result, "Key import failed", 'signed = "index"')

        self.edit("sandboxes/small.lua", "key =", 'signed = "index", key =')
        index = base / "repodata/repomd.xml"
        self.command("gpg", "--local-user", "Current", "--armor", "--detach-sign", index)
        self.assertEqual(self.fetch("small"), ["release 1-1", "tools 1-1"])
        self.write(index, index.read_bytes() + b"\n")
        self.fetch("small", "--renew-root", code=1)
        self.assertHas(self.result, "GPG signature")

    def test_the_hosts_modes_and_paths_stay_out_of_the_tarball(self):
        self.write(self.user_home / ".rpmmacros", "%_netsharedpath /usr/bin\n")
        strict_home = self.top / "strict"
        strict_home.mkdir()
        strict_home.chmod(0o2770)
        self.command("setfacl", "--default", "--modify", "u::rwx,g::rwx,o::-", strict_home)
        self.fetch("small", env={"HOME": self.top / "another user"})
        self.fetch("small", "--renew-root", env={"HPCBUILD_HOME": strict_home}, preexec_fn=lambda: os.umask(0o077))
        modes = []
        for home in (self.home, strict_home):
            with tarfile.open(str(self.root_tarball(home))) as archive:
                modes.append({member.name: member.mode for member in archive})
                for member in archive:
                    content = archive.extractfile(member).read() if member.isfile() else b""
                    self.assertFalse(self.top.name.encode() in member.name.encode() + content, member.name)
        self.assertEqual(modes[0]["usr/bin"], 0o755)
        self.assertEqual(modes[0], modes[1])

    def test_the_tarball_is_on_the_disk_before_it_gets_its_name(self):
        trace = self.top / "trace"
        self.fetch("small", within=["strace", "-y", "-o", trace, "-e", "trace=fsync,fdatasync,/^rename"],
                   env={"ASAN_OPTIONS": "detect_leaks=0"})  # the leak checker cannot run under strace
        tarball = self.root_tarball(self.home)
        before, temporary, after = re.split(r'rename.*?"([^"]+)",.*"%s"' % re.escape(str(tarball)), trace.read_text())
        self.assertRegex(before, r"sync\(\d+<%s>" % re.escape(temporary))
        self.assertRegex(after, r"sync\(\d+<%s>" % re.escape(str(tarball.parent)))


class Mmdebstrap(BuildCase):
    @unittest.skipUnless(shutil.which("mmdebstrap") and os.geteuid() == 0, "it needs root and mmdebstrap")
    def test_a_mirror_without_debians_signature_is_refused(self):
        mirror = self.serve({"/dists/bookworm/Release": b"Suite: bookworm\nComponents: main\n"})
        self.package("app")
        result = self.hpcbuild("fetch", "app", "--sandbox", "debian12", env={"HPCBUILD_DEBIAN_MIRROR": mirror.url},
                               code=1)
        self.assertHas(result, "is not signed", "must keep Debian's signature")
        self.assertEqual([path for path in mirror.requests if "Release" not in path], [])


class Files(BuildCase):
    def test_the_bundled_sandboxes_resolve_without_their_tools(self):
        for name in ("debian12", "el8", "el9"):
            self.hpcbuild("resolve", "--variant", "ofed5", "--sandbox", name, "--offline", env={"PATH": ""})
        self.assertHas(self.hpcbuild("fetch", "hwloc", "--sandbox", "el9", "--offline", code=1), "--offline forbids")

    def test_a_mistake_in_a_sandbox_file_is_named_with_its_line(self):
        for text, cause in [('extends "el9"\nrepository "x" { url = "/x" }', ":2: give this repository's key"),
                            ('dnf { releasever = "9" }', ":1: say which distribution"),
                            ('repository "x" { url = "/x", signed = "yes" }', ':1: signed is "packages" or'),
                            ('dist "el9"', ":1: dist needs a root"),
                            ('dist "rocky9"', ":1: dist is el,"),
                            ('extends "el7"', "there is no sandbox 'el7'"),
                            ('extends "bad"', "no later folder"),
                            ('tarball { url = "https://x" }', ":1: tarball needs"),
                            ('extends "el9"\npackages "--evil"', "is no package's name")]:
            self.write("sandboxes/bad.lua", text)
            self.assertHas(self.hpcbuild("resolve", "hwloc", "--sandbox", "bad", code=2), cause)
