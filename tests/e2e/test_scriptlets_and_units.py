"""Scriptlets, units of every kind, relations to other RPMs, and what an amendment removes."""
import shutil
import unittest

from building import INSTALL, BuildCase, built

UNITS = INSTALL + """
    folder=$DESTDIR$PREFIX/lib/systemd/system
    mkdir -p "$folder" "$DESTDIR/usr/lib/systemd/system"
    for unit in check.timer check.service 'worker@.service'; do cp unit "$folder/$unit"; done
    cp unit "$DESTDIR/usr/lib/systemd/system/api.socket"
    cp unit "$DESTDIR$PREFIX/share/example"
"""
UNIT = "[Install]\nWantedBy=multi-user.target\n"
# rpm would read these lines as macros, sections and conditions.
AWKWARD = "%{name} %(echo x) %% 'a\\b' \\%{\n%files\n%if 0\n# é \\\nend"


class ScriptletsAndUnits(BuildCase):
    def setUp(self):
        super().setUp()
        self.site("app")

    def test_a_scriptlet_gets_its_argument_and_its_text_stays_text(self):
        self.package("app", words="""
            scriptlet "pre" { run = [[echo "pre $1 %%{name} %%(x)" >>/said; exit 0]], because = "a test" }
            scriptlet "pre" { run = "echo second >>/said", because = "a test" }
            scriptlet "postun" { run = "echo postun $1 >>/said", because = "a test" }
            scriptlet "post" { run = "echo post $1 >>/said\\ncat >/awkward <<'E'\\n" .. %r .. "\\nE",
                               because = "a test" }
        """ % AWKWARD)
        self.publish()
        self.node.add_programs("sh", "cat")
        self.dnf("install", "app-site")
        self.dnf("remove", "app-site")
        self.assertEqual((self.node.root / "said").read_text(), "pre 1 %{name} %(x)\nsecond\npost 1\npostun 0\n")
        self.assertEqual((self.node.root / "awkward").read_text(encoding="utf-8"), AWKWARD + "\n")

    def test_a_post_finds_the_files_of_the_main_and_the_system_rpm(self):
        for name, place in (("app", ""), ("tool", ', subpackage = "system"')):
            self.package(name, script=INSTALL + 'install -D README "$DESTDIR/etc/%s.conf"' % name, words="""
                scriptlet "post" { run = "cat /etc/%s.conf {prefix}/share/README >/said", because = "a test"%s }
            """ % (name, place))
        self.site("app", "tool")
        self.publish()
        self.node.add_programs("sh", "cat")
        for name in ("app", "tool"):
            rpms = sorted(self.repository.glob(name + "-site-*.rpm"))
            for order in (rpms, rpms[::-1]):
                self.node.rpm("-i", *order)
                self.assertEqual((self.node.root / "said").read_text(), "%s 1.0\n" % name * 2)
                self.node.rpm("-e", name + "-site", name + "-site-system")
        self.dnf("--setopt=install_weak_deps=False", "install", "app-site")
        self.assertEqual(list(self.node.installed()), ["app-site"])

    def test_a_failing_post_skips_no_later_post_and_is_reported(self):
        self.package("app", words="""
            scriptlet "post" { run = "# counts {1..3} are the shell's", because = "a test" }
            scriptlet "post" { run = "exit 3", because = "a test" }
            scriptlet "post" { run = "echo last $1 >/said", because = "a test" }
        """)
        self.publish()
        self.node.add_programs("sh")
        self.assertHas(self.dnf("install", "app-site", code=None), "exit status 3")
        self.assertEqual((self.node.root / "said").read_text(), "last 1\n")

    def test_a_failing_pre_stops_the_install_also_beside_our_own_steps(self):
        self.package("app", words="""
            file "share" { owner = "nobody" }
            scriptlet "pre" { run = "exit 3", because = "a test" }
        """)
        self.publish()
        self.node.add_programs("sh")
        self.dnf("install", "app-site", code=1)
        self.assertEqual(self.node.installed(), {})

    @unittest.skipUnless(shutil.which("systemctl"), "systemd is not installed")
    def test_timers_sockets_and_templates_are_installed_and_removal_disables_them(self):
        self.package("app", script=UNITS, files={"README": "", "unit": UNIT}, words="""
            service { "check.timer", "worker@.service", "api.socket" }
            service "api" { from = "share/example" }
        """)
        self.publish()
        self.node.add_programs("sh", "systemctl")
        self.dnf("install", "app-site")
        self.assertEqual(sorted(path.name for path in (self.node.root / "usr/lib/systemd/system").iterdir()),
                         ["api.service", "api.socket", "check.service", "check.timer", "worker@.service"])
        self.node.run("systemctl", "--root", self.node.root, "enable", "check.timer", "api.socket", "worker@1")
        self.assertEqual(len(list(self.node.root.glob("etc/systemd/system/*/*"))), 3)
        self.node.dnf_with_proc(self.repository, "remove", "app-site")
        self.assertEqual(list(self.node.root.glob("etc/systemd/system/*/*")), [])

    def test_relations_and_the_vendor_reach_dnf(self):
        self.package("app", words="""
            recommends_rpm { "mailer", "absent" }  conflicts_rpm "app-ohpc < 2"
            provides_rpm "checker = 3"  obsoletes_rpm "old-app"
        """)
        self.site("app", words='vendor "100% %{name} HPC"')
        self.publish()
        self.node.install_stand_in("old-app", "1")
        others = [self.node.stand_in(name, "1") for name in ("mailer", "app-ohpc")]
        system = self.node.stand_in_repository("os", *others)
        self.node.dnf([system, self.repository], "install", "stack-site", "checker")
        vendors = self.node.installed("%{VENDOR}")
        self.assertEqual(sorted(vendors), ["app-site", "mailer", "stack-site"])
        self.assertEqual({vendors["app-site"], vendors["stack-site"]}, {"100% %{name} HPC"})
        self.assertHas(self.node.dnf([system, self.repository], "install", "app-ohpc", code=1), "conflicts with")

    def test_an_amendment_replaces_and_removes_without_a_compile(self):
        self.package("app", words="""
            requires_rpm { "one", "two" }
            account "app"
            file "share/README" { mode = "0600", owner = "app" }
            scriptlet "post" { run = "echo old", because = "a test" }
        """)
        self.publish()
        self.site("app", words="""amend "app" (function()
            remove "requires_rpm" "one"
            remove "account"
            file "share/README" { owner = "root" }
            scriptlet "post" { run = "echo new", because = "a test" }
        end)""")
        result = self.publish()
        self.assertEqual(built(result), [])
        self.assertLacks(" ".join(result.packages["app"]["rpms"]), "-system-")
        about = "\n".join(self.node.query(self.rpm_of(result, "app"), "--requires", "--scripts", "-lv"))
        self.assertHas(about, "manual: two", "echo new", "-rw-------    1 root")
        self.assertLacks(about, "manual: one", "echo old")

    def test_an_amendment_removes_any_word_and_names_what_is_not_there(self):
        self.package("lib")
        self.package("app", "1.0 2.0", words='depends "lib >=1"\npatch "absent.patch"')
        amendment = 'amend "app" (function()\nremove "depends" "lib"\nremove "release" "2.0"\nremove %s\nend)'
        self.site("app", words=amendment % '"patch" "absent.patch"')
        packages = self.build("--variant", "site").packages
        self.assertEqual({name: about["version"] for name, about in packages.items()}, {"app": "1.0"})
        for removal, cause in (('"patch" "absent.path"', "did you mean 'absent.patch'?"),
                               ('"pacth"', "did you mean 'patch'?"), ('"service"', "has no service to remove")):
            self.site("app", words=amendment % removal)
            self.assertHas(self.hpcbuild("resolve", "--variant", "site", code=2), "site.lua:6", cause)
