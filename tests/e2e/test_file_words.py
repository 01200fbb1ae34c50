"""`file`, `noarch` and installs outside the prefix: what a spec file's %files section says."""
import os
import pwd
import shutil
import unittest

from building import BuildCase, built

PREFIX = "/opt/hpcbuild/site/app"
DAEMON = """
    install -D -m 755 README "$DESTDIR$PREFIX/bin/app"
    install -D -m 644 README "$DESTDIR$PREFIX/share/notes"
    install -D -m 644 README "$DESTDIR$PREFIX/include/app.h"
    install -D -m 644 README "$DESTDIR/etc/app/app.conf"
    install -D -m 644 README "$DESTDIR/etc/app/devices/one.dev"
    install -D -m 644 README "$DESTDIR/etc/sysconfig/app"
    install -D -m 644 README "$DESTDIR/var/log/appd/appd.log"
    mkdir -p "$DESTDIR/var/lib/appd" "$DESTDIR/var/run/appd" "$DESTDIR/etc/logrotate.d"
"""
WORDS = """
    account "appd" { home = "/var/lib/appd" }
    file { "/etc/app", "var/log/appd" } { folder = true, owner = "appd", group = "appd", mode = "0750" }
    file "etc/app/app.key" { owner = "appd", group = "appd", mode = "0600", config = true, ghost = true }
    file "/var/log/appd/*.log" { ghost = true, mode = "0640" }
    file "/etc/app/devices" { config = false }
    file "/etc/sysconfig/app" { config = "replace" }
    file "bin/app" { group = "runners", mode = "4750", because = "it opens a low port" }
    file "share/notes" { omit = true }
"""


class FileWords(BuildCase):
    def setUp(self):
        super().setUp()
        self.site("app")

    def listing(self, result):
        """Maps each path of the package's RPMs to "RPM MODE OWNER:GROUP FLAGS"."""
        shown = "[%{FILENAMES} %{=NAME} %{FILEMODES:perms} %{FILEUSERNAME}:%{FILEGROUPNAME} %{FILEFLAGS:fflags}\\n]"
        rpms = [self.project / path for path in result.packages["app"]["rpms"] if ".src." not in path]
        lines = self.command("rpm", "--dbpath", self.top / "db", "-qp", "--qf", shown, *rpms).out.splitlines()
        return dict(line.strip().split(" ", 1) for line in lines)

    def test_a_daemon_gets_the_owners_modes_and_kinds_that_its_recipe_gives(self):
        self.package("app", words=WORDS, script=DAEMON)
        files = self.listing(self.publish())
        outside = {path: about for path, about in files.items() if path.startswith(("/etc", "/var"))}
        self.assertEqual(outside, {path: "app-site-system " + about for path, about in {
            "/etc/app": "drwxr-x--- appd:appd",
            "/etc/app/app.conf": "-rw-r--r-- root:root cn",
            "/etc/app/app.key": "-rw------- appd:appd cng",
            "/etc/app/devices": "drwxr-xr-x root:root",
            "/etc/app/devices/one.dev": "-rw-r--r-- root:root",
            "/etc/sysconfig/app": "-rw-r--r-- root:root c",
            "/var/lib/appd": "drwxr-xr-x root:root",
            "/var/log/appd": "drwxr-x--- appd:appd",
            "/var/log/appd/appd.log": "-rw-r----- root:root g",
            "/var/run/appd": "drwxr-xr-x root:root"}.items()})
        self.assertEqual(files[PREFIX + "/bin/app"], "app-site -rwsr-x--- root:runners")
        self.assertNotIn(PREFIX + "/share/notes", files)
        self.assertIn("/usr/lib/systemd/system/app-site-system-folders.service", files)

    def test_in_usr_one_rpm_has_it_all_and_no_folder_of_the_system(self):
        self.package("app", words=WORDS + 'subpackage "devel" { retired = true }', script=DAEMON)
        self.site("app", words='package "app" { name = "app", prefix = "/usr" }')
        files = self.listing(self.publish())
        self.assertEqual({about.split()[0] for about in files.values()}, {"app"})
        self.assertEqual(files["/etc/app/app.key"], "app -rw------- appd:appd cng")
        self.assertIn("/usr/include/app.h", files)
        self.assertFalse({"/usr/bin", "/etc", "/etc/sysconfig", "/etc/logrotate.d", "/var/run"} & set(files))
        self.edit("recipes/app.lua", "account", 'file "bin" { owner = "appd" }\naccount')
        self.assertHas(self.publish(code=2), "app.lua:", "/usr/bin is a folder of the system")

    @unittest.skipUnless(os.geteuid() == 0 and shutil.which("systemd-sysusers"),
                         "only root can give files away, and systemd creates the users")
    def test_owners_exist_before_their_files_are_unpacked(self):
        self.package("app", words=WORDS + 'file "include" { owner = "appd" }', script=DAEMON)
        self.site("app", words='package "app" { uid = 412 }')
        self.publish()
        self.node.add_programs("sh", "systemd-sysusers")
        self.node.dnf_with_proc(self.repository, "--setopt=install_weak_deps=False", "install", "app-site-devel")
        self.assertEqual((self.node.root / PREFIX[1:] / "include/app.h").stat().st_uid, 412)
        program = (self.node.root / PREFIX[1:] / "bin/app").stat()
        self.assertEqual(program.st_mode & 0o7777, 0o4750)
        self.assertIn("runners:x:%d:" % program.st_gid, (self.node.root / "etc/group").read_text())
        self.assertRaises(KeyError, pwd.getpwnam, "appd")

    def test_setuid_is_never_implied_and_saying_it_compiles_nothing(self):
        self.package("app", script='install -D -m 4755 README "$DESTDIR$PREFIX/bin/app"\n')
        self.assertHas(self.publish(code=1), "bin/app as setuid", 'file "bin/app" { mode = "4755", because')
        self.edit("recipes/app.lua", "license", 'file "bin/apq" { mode = "0755" }\nlicense')
        self.assertHas(self.publish(code=2), "app.lua:2", "did you mean 'bin/app'?")
        self.edit("recipes/app.lua", "apq", "app")
        result = self.publish()
        self.assertEqual(built(result), [])
        self.assertEqual(self.listing(result)[PREFIX + "/bin/app"], "app-site -rwxr-xr-x root:root")

    def test_a_hard_link_does_not_become_setuid_unnamed(self):
        self.package("app", words='file "bin/a" { mode = "4755", because = "a test" }', script="""
            install -D -m 755 README "$DESTDIR$PREFIX/bin/a"
            ln "$DESTDIR$PREFIX/bin/a" "$DESTDIR$PREFIX/bin/b"
        """)
        self.assertHas(self.publish(code=2), "hard links of one file", "bin/b")

    def test_a_package_may_hold_only_configuration(self):
        self.package("app", words='smoke_test "true"', script='install -D README "$DESTDIR/etc/app.conf"\n')
        self.assertEqual(self.listing(self.publish())["/etc/app.conf"], "app-site-system -rwxr-xr-x root:root cn")

    def test_a_program_outside_the_prefix_is_refused(self):
        self.package("app", script='install -D /bin/true "$DESTDIR/etc/app/helper"\n')
        self.assertHas(self.build("app", code=1), "/etc/app/helper", "audit does not check it")

    def test_noarch_is_checked_and_a_node_moves_to_it(self):
        script = """
            install -D -m 644 README "$DESTDIR$PREFIX/share/notes"
            mkdir "$DESTDIR$PREFIX/lib"; ar rc "$DESTDIR$PREFIX/lib/libapp.a" README
        """
        self.package("app", words='subpackage "doc" { files = "share", noarch = true }', script=script)
        self.publish()
        self.dnf("install", "app-site")
        self.assertEqual(self.node.installed("%{ARCH}"), {"app-site": os.uname().machine, "app-site-doc": "noarch"})
        self.edit("recipes/app.lua", "license", "noarch = true\nlicense")
        self.assertHas(self.publish(code=1), "app-site-devel is declared noarch", "libapp.a is compiled code")
        self.edit("recipes/app.lua", "license", 'file "lib" { omit = true }\nlicense')
        self.assertEqual(built(self.publish()), [])
        self.dnf("upgrade", "--best")
        self.assertEqual(set(self.node.installed("%{ARCH}").values()), {"noarch"})

    def test_mistakes_are_named_with_their_line(self):
        for words, cause in (
                ('file "bin/a" { mode = "4755" }', "needs a reason"),
                ('file "bin/*" { mode = "2755", because = "x" }', "name each file"),
                ('file "bin/a" { mode = "4777", because = "x" }', "other users rewrite"),
                ('file "bin/a" { mode = 0755 }', "put it in quotes"),
                ('file "bin/a" { mode = "u+s" }', "octal digits"),
                ('file "bin/a" { owner = "a:b" }', "owner takes a name"),
                ('file "bin/a" { owner = "400" }', "owner takes a name"),
                ('file "../a" { ghost = true }', "no '..'"),
                ('file "bin/a"', "needs either"),
                ('file "etc/a" { config = "noreplace" }', 'true, false or "replace"'),
                ('noarch "true"', "noarch = true"),
                ('noarch = "yes"', "true or false"),
                ('service "a b"', "a unit's name"),
                ('scriptlet "postin" { run = "x", because = "y" }', '"posttrans"'),
                ('scriptlet "post" { run = "x" }', "a reason"),
                ('source "x" { path = "x.tar", into = "../x" }', "within the main source"),
                ('source "x" { url = "https://example.org/x.tar" }', "source x needs sha256"),
                ('remove "patch"', "only inside an amend")):
            self.package("app", words=words)
            self.assertHas(self.hpcbuild("resolve", "app", code=2), "app.lua:4", cause)

    def test_a_misspelt_account_is_refused_before_the_build(self):
        self.package("app", words='account "munge"\nfile "share" { owner = "mugne" }', script="false\n")
        self.assertHas(self.publish(code=2), "app.lua:5", "did you mean 'munge'?")
