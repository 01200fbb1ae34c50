"""`file`, `noarch` and installs outside the prefix: what a spec file's %files section says."""
import os
import pwd
import shutil
import unittest

from building import INSTALL, BuildCase, built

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

    def test_a_private_mode_is_not_lost_on_a_link(self):
        self.package("app", words='file "share/alias" { mode = "0600" }',
                     script=INSTALL + 'ln -s README "$DESTDIR$PREFIX/share/alias"')
        self.assertHas(self.publish(code=2), "app.lua:4", "is a link to README")

    def test_a_package_may_hold_only_configuration(self):
        self.package("app", words='smoke_test "true"', script='install -D README "$DESTDIR/etc/app.conf"\n')
        self.assertEqual(self.listing(self.publish())["/etc/app.conf"], "app-site-system -rwxr-xr-x root:root cn")

    def test_empty_folders_alone_give_no_system_files(self):
        self.package("app", script=INSTALL + 'mkdir -p "$DESTDIR/var/lib/app" "$DESTDIR/etc/app"')
        self.assertLacks(" ".join(self.listing(self.publish())), "/var", "/etc")
        self.edit("recipes/app.lua", "license", 'file "var/lib/app" { config = false }\nlicense')
        self.assertEqual([path for path in self.listing(self.publish()) if path.startswith(("/var", "/etc"))],
                         ["/var/lib/app"])

    def test_file_reaches_what_config_file_puts_in_etc(self):
        self.package("app", words="""
            config_file "/etc/app/app.conf" { from = "etc/app/app.conf" }
            config_file "/etc/app/db.conf" { from = "share/db.example" }
            config_file "/etc/app/site.conf"
            file { "etc/app/app.conf", "etc/app/site.conf", "share/db.example" } { group = "app", mode = "0640" }
        """, script="""
            install -D -m 644 README "$DESTDIR$PREFIX/etc/app/app.conf"
            install -D -m 644 README "$DESTDIR$PREFIX/share/db.example"
        """)
        files = self.listing(self.publish())
        self.assertEqual([files["/etc/app/%s.conf" % name] for name in ("app", "db", "site")],
                         ["app-site-system -rw-r----- root:app " + flags for flags in ("cn", "cn", "cng")])
        self.edit("recipes/app.lua", "license", 'file "/etc/app/db.conf" { omit = true }\nlicense')
        self.assertHas(self.publish(code=2), "app.lua:2", "comes from another word")

    def test_a_ghost_that_is_configuration_outlives_upgrades_and_removal(self):
        self.package("app", words="""
            config_file "/etc/app/app.conf"
            file "etc/app/app.key" { mode = "0600", config = true, ghost = true }
            file "/var/lib/app/seed" { config = true }
            file "/var/lib/app/*" { ghost = true }
        """, script=INSTALL + """
            install -D README "$DESTDIR/var/lib/app/seed"; install README "$DESTDIR/var/lib/app/pid"
        """)
        self.publish()
        self.dnf("install", "app-site")
        paths = [self.node.root / path for path in ("etc/app/app.key", "var/lib/app/seed", "var/lib/app/pid")]
        for path in paths:
            path.write_text("the node's own")
        self.site("app", words='vendor "Example"')
        self.publish()
        self.dnf("upgrade")
        self.assertEqual([path.read_text() for path in paths], ["the node's own"] * 3)
        self.dnf("remove", "app-site")
        self.assertEqual([path.exists() for path in paths], [True, True, False])

    def test_a_library_that_is_needed_cannot_be_omitted(self):
        self.package("app", words='file "lib" { omit = true }', files={"a.c": "int main(void) {}"}, script="""
            mkdir -p "$DESTDIR$PREFIX/lib" "$DESTDIR$PREFIX/bin"
            $CC $CFLAGS $LDFLAGS -shared -Wl,-soname,libown.so.1 a.c -o "$DESTDIR$PREFIX/lib/libown.so.1"
            $CC $CFLAGS $LDFLAGS a.c -Wl,--no-as-needed "$DESTDIR$PREFIX/lib/libown.so.1" -o "$DESTDIR$PREFIX/bin/app"
        """)
        self.assertHas(self.publish(code=1), "app-site(libown.so.1)")

    @unittest.skipUnless(os.geteuid() == 0 and shutil.which("useradd"), "only root can give files away")
    def test_without_systemd_useradd_creates_the_owners(self):
        self.package("app", words=WORDS, script=DAEMON)
        self.site("app", words='package "app" { uid = 412 }')
        self.publish()
        self.node.add_programs("sh", "id", "useradd", "groupadd")
        shutil.copytree(str(self.node.root / "usr/bin"), str(self.node.root / "usr/sbin"))
        (self.node.root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\n")
        (self.node.root / "etc/group").write_text("root:x:0:\n")
        self.node.dnf_with_proc(self.repository, "install", "app-site")
        folder = (self.node.root / "etc/app").stat()
        self.assertEqual((folder.st_uid, folder.st_gid), (412, 412))
        self.assertHas((self.node.root / "etc/passwd").read_text(), ":/var/lib/appd:/sbin/nologin")

    @unittest.skipUnless(os.geteuid() == 0 and shutil.which("systemd-tmpfiles"), "systemd, as root, reads the file")
    def test_a_file_in_tmpfiles_d_is_applied_on_install(self):
        self.package("app", words='expose "lib/tmpfiles.d/*"', files={"conf": "d /var/cache/app 0750 - - -\n"},
                     script='install -D -m 644 conf "$DESTDIR$PREFIX/lib/tmpfiles.d/app.conf"')
        self.publish()
        self.node.add_programs("sh", "systemd-tmpfiles")
        self.node.dnf_with_proc(self.repository, "install", "app-site")
        self.assertEqual((self.node.root / "var/cache/app").stat().st_mode & 0o777, 0o750)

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
