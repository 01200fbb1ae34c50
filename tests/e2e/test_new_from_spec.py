"""`new`: a recipe from a spec file, or from an archive that holds one."""
import shutil
import unittest

from building import BuildCase
from install_root import InstallRoot
from support import as_bytes, sha256

PREFIX = "/opt/hpcbuild/site/app"
HEAD = """Name: app
Version: 1.2
Release: 3%{?dist}
Summary: An example
License: MIT
"""
# The stand-in for configure writes down its arguments, and installs where they say.
CONFIGURE = r"""
    #!/bin/sh
    for word; do case $word in --prefix=*) prefix=${word#*=};; --sysconfdir=*) etc=${word#*=};; esac; done
    echo "$@" >arguments
    printf 'all:\ninstall:\n\tsh install.sh $(DESTDIR)%s $(DESTDIR)%s\n' "$prefix" "$etc" >Makefile
"""
INSTALL = """
    for file in bin/app sbin/appd bin/starter bin/tool; do install -D README "$1/$file"; done
    for file in include/app.h share/man/man1/app.1 share/app/junk; do install -D -m 644 README "$1/$file"; done
    for file in app.conf site.conf example.dev; do install -D -m 644 README "$2/app/$file"; done
    install -D -m 644 arguments "$1/share/app/arguments"
"""
SOURCE = {"configure": CONFIGURE, "install.sh": INSTALL, "README": "old\n", "COPYING": "terms\n", "NEWS": "news\n"}
PATCH = "--- README\n+++ README\n@@ -1 +1 @@\n-old\n+patched\n"
DAEMON = HEAD + """URL: https://example.org/app
Source0: https://example.org/%{name}-%{version}.tar.gz
Source1: app.service
Patch3: mend.patch
BuildRequires: gcc, make, zlib-devel systemd-rpm-macros
Requires: logrotate >= 3
Requires(pre): shadow-utils
%{?systemd_requires}
%bcond_without color

%description
Two
lines.

%package tools
Summary: Tools
License: BSD-3-Clause
BuildArch: noarch
Requires: %{name} = %{version}-%{release}
Conflicts: old-tools < 2
%description tools
The tools.

%prep
%setup -q
%patch3 -p0

%build
%configure %{?with_color:--enable-color} \\
    --with-unitdir=%{_unitdir} --with-plugins=%{_libdir}/app
%make_build

%install
rm -rf $RPM_BUILD_ROOT
%make_install
install -D -m 644 %{SOURCE1} %{buildroot}%{_unitdir}/app.service
pushd %{buildroot}/usr/share/app
touch {a,b}.txt
echo '%{_bindir}' >where
popd

%pre
getent group appd >/dev/null || groupadd -r appd
getent passwd appd >/dev/null || \\
    %{_sbindir}/useradd -r -g appd -d %{_sharedstatedir}/app -s /sbin/nologin -c "The daemon" appd
exit 0

%post
%systemd_post app.service
echo "%{_sbindir}/appd %{_bindir}/logger $1" >/installed

%post tools -p /sbin/ldconfig

%preun
%systemd_preun app.service

%files
%defattr(-,root,root,-)
%license COPYING
%doc NEWS
%{_bindir}/app
%attr(4750, root, appd) %{_bindir}/starter
%{_sbindir}/appd
%{_includedir}/app.h
%{_mandir}/man1/app.1.gz
%{_datadir}/app
%exclude %{_datadir}/app/junk
%{_unitdir}/app.service
%dir %attr(0750,appd,appd) %{_sysconfdir}/app
%config(noreplace) %attr(640,-,appd) %{_sysconfdir}/app/app.conf
%config %{_sysconfdir}/app/site.conf
%{_sysconfdir}/app/*.dev
%ghost %attr(0600,appd,appd) /var/log/app.{log,err}

%files tools
%{_bindir}/tool
"""
SMALL = "%description\nSmall.\n%install\ninstall -D README %{buildroot}%{_datadir}/README\n%files\n%{_datadir}/README\n"


@unittest.skipUnless(shutil.which("rpmspec"), "reading a spec file needs rpmspec")
class NewFromSpec(BuildCase):
    def draft(self, spec, *options):
        """Drafts from this text, with app-1.2.tar.gz beside it. Returns the recipe's text."""
        self.tarball("app-1.2", SOURCE)
        self.report = self.hpcbuild("new", self.write("sources/app.spec", as_bytes(spec)), "--json", *options).json
        return (self.project / self.report["recipe"]).read_text(encoding="utf-8")

    def query(self, name, *options):
        rpm, = self.repository.glob(name + "-1.2-*.rpm")
        return self.command("rpm", "--dbpath", self.top / "db", "-qp", *options, rpm).out

    def test_a_daemons_spec_gives_rpms_with_its_files_owners_and_scriptlets(self):
        self.write("sources/app.service", "[Service]\nExecStart=/usr/sbin/appd\n")
        self.write("sources/mend.patch", PATCH)
        recipe = self.draft(DAEMON)
        self.assertHas(recipe, 'system "zlib"', "b:autotools()", 'account "appd" { home = "/var/lib/app" }',
                       'url = "https://example.org/app-1.2.tar.gz"', sha256(self.project / "sources/app-1.2.tar.gz"))
        shutil.rmtree(str(self.project / "sources"))
        self.site("app")
        self.publish()
        shown = "[%{FILENAMES} %{FILEMODES:perms} %{FILEUSERNAME}:%{FILEGROUPNAME} %{FILEFLAGS:fflags}\\n]"
        outside = self.query("app-site-system", "--qf", shown).splitlines()
        self.assertEqual([line.strip() for line in outside if line.startswith(("/etc", "/var"))], [
            "/etc/app drwxr-x--- appd:appd", "/etc/app/app.conf -rw-r----- root:appd cn",
            "/etc/app/example.dev -rw-r--r-- root:root", "/etc/app/site.conf -rw-r--r-- root:root c",
            "/var/log/app.err -rw------- appd:appd g", "/var/log/app.log -rw------- appd:appd g"])
        main = self.query("app-site", "--qf", shown)
        self.assertHas(main, "/bin/starter -rwsr-x--- root:appd", "/include/app.h", "/share/doc/app/NEWS",
                       "/share/licenses/app/COPYING", "/share/app/b.txt")
        self.assertLacks(main, "junk", "bin/tool")
        self.assertHas(self.query("app-site", "--requires"), "logrotate >= 3")
        self.assertEqual(self.query("app-site-tools", "--qf", "%{ARCH} %{LICENSE} %{DESCRIPTION}"),
                         "noarch BSD-3-Clause The tools.")
        self.assertHas(self.query("app-site-tools", "--conflicts"), "old-tools < 2")

        node = InstallRoot(self.top / "node", provides=["logrotate = 3"])
        node.add_programs("sh")
        node.dnf(self.repository, "install", "app-site")
        self.assertEqual(sorted(node.installed()), ["app-site", "app-site-system"])
        self.assertEqual((node.root / "installed").read_text(), PREFIX + "/sbin/appd /usr/bin/logger 1\n")
        self.assertEqual((node.root / "usr/bin/app").read_text(), "patched\n")
        self.assertHas((node.root / "usr/lib/systemd/system/app.service").read_text(), "ExecStart")
        share = node.root / PREFIX[1:] / "share/app"
        self.assertEqual((share / "where").read_text(), PREFIX + "/bin\n")
        self.assertHas((share / "arguments").read_text(), "--enable-color", "--with-unitdir=/usr/lib/systemd/system",
                       "--with-plugins=%s/lib/app" % PREFIX)

    def test_a_folders_entry_does_not_override_the_files_in_it(self):
        recipe = self.draft(HEAD + """Source: app-1.2.tar.gz
%description
%install
for file in etc/app/a.conf etc/app/b var/lib/app/root.key var/lib/app/data; do
  install -D -m 644 README %{buildroot}/$file
done
%files
%config(noreplace) /etc/app/a.conf
/etc/app
%attr(0600,root,root) /var/lib/app/root.key
%attr(0750,app,app) /var/lib/app
""")
        self.assertHas(recipe, '"/var/lib/app/*"')
        self.site("app")
        self.publish()
        shown = self.query("app-site-system", "--qf", "[%{BASENAMES} %{FILEUSERNAME} -%{FILEFLAGS:fflags}\\n]")
        self.assertLessEqual({"a.conf root -cn", "b root -", "root.key root -", "data app -"}, set(shown.splitlines()))

    def test_a_scriptlet_that_stays_keeps_what_it_requires(self):
        spec = HEAD + "Requires(pre): shadow-utils\nRequires(preun): systemd\n%description\n%files\n"
        self.assertLacks(self.draft(spec + "%pre\nuseradd -r app\n%preun\n%systemd_preun app.service\n"),
                         "requires_rpm", "scriptlet")
        self.assertHas(self.draft(spec + "%pre\nuseradd -u 399 app\n%preun\nsystemctl stop app\n", "--name", "kept"),
                       'requires_rpm "shadow-utils"', 'requires_rpm "systemd"', 'subpackage = "system"')

    def test_a_patch_under_a_shell_condition_is_listed(self):
        recipe = self.draft(HEAD + "Patch0: x.patch\n%description\n%prep\nif test -f y; then\n%patch0 -p1\nfi\n")
        self.assertHas(recipe, "%prep has a condition")

    def test_what_has_no_word_is_listed(self):
        recipe = self.draft(HEAD + """Source: app-1.2.tar.gz
Source1: absent.conf
Patch1: unused.patch
Epoch: 7
Requires: (this or that)
Suggests: extras
BuildRequires: rare-devel >= 2
%bcond_with docs
%description
%package empty
Summary: None
%description empty
%package meta
Summary: No files
Obsoletes: older-meta
%description meta
%files meta
%build
%{site_macro} now
%check
make long-test
%if 0%{?suse_version}
make other-test
%endif
%triggerin -- other
echo triggered
%post -p <lua>
print("in lua")
%postun
%site_cleanup now
%pre
useradd -r -u 64030 -G video gpu
useradd -r other && touch /made-other
%files -f more.list
%caps(cap_net_raw=p) %{_bindir}/app
%doc MISSING
/srv/app/data
""")
        notes = "\n".join(self.report["not_carried_over"])
        heading = recipe[:recipe.index("\nsummary ")]
        for part in ("absent.conf", "unused.patch", "Epoch: 7", "(this or that)", "Suggests: extras", "rare-devel",
                     "docs", "app-empty", "%{site_macro} now", "make long-test", "suse_version", "echo triggered",
                     'print("in lua")', "%site_cleanup", "more.list", "cap_net_raw", "MISSING", "/srv/app/data",
                     "older-meta"):
            self.assertHas(notes, part)
            self.assertHas(heading, part.split()[0])
        # `account` cannot say all that these commands do, so they stay.
        self.assertHas(recipe[len(heading):], "useradd -r -u 64030 -G video gpu", "touch /made-other")
        self.assertHas(notes, "The accounts of `%pre`")
        self.hpcbuild("info", "app")

    def test_the_specs_text_stays_text(self):
        text = ']] ]=] "); error("ran") --[[ \\n {lib} {a.b} $x \' caf\u00e9 ]'
        self.draft(HEAD.replace("An example", text) + "Source: app-1.2.tar.gz\nVendor: " + text
                   + "\n%description\n" + text + "\n" + text
                   + "\n%install\nmkdir -p %{buildroot}%{_datadir}\ncat >%{buildroot}%{_datadir}/text <<'END'\n"
                   + text + " %{_prefix}\nEND\n%check\n" + text + "\n%files\n%{_datadir}/text\n")
        self.site("app")
        self.publish()
        self.assertEqual(self.query("app-site", "--qf", "%{SUMMARY}\\n%{DESCRIPTION}"), "\n".join([text] * 3))
        self.assertEqual(self.read(self.build("--variant", "site"), "app", "share/text"), "%s %s\n" % (text, PREFIX))

    def test_a_specs_shell_sees_only_the_files_that_the_spec_names(self):
        self.write("sources/VERSION", "4.5\n")
        self.write("sources/private", "private text")
        written = self.top / "written"
        self.top.chmod(0o777)
        recipe = self.draft(HEAD.replace("1.2", "%(cat VERSION)") + "%description\n"
                            + "seen:%%(touch %s; cat priv* %s/sources/priv*):\n%%files\n" % (written, self.project))
        self.assertHas(recipe, 'release "4.5"', '"seen::"')
        self.assertFalse(written.exists())

    def test_a_draft_has_els_paths_whatever_the_users_macros_say(self):
        self.write(self.user_home / ".rpmmacros", "%_unitdir /elsewhere\n%fedora 40\n")
        recipe = self.draft(HEAD + "%global\t_prefix /opt/old\n%description\n%{_unitdir} %{_bindir} "
                            "%{_sharedstatedir} %{?rhel:EL}%{?fedora:Fedora}\n%files\n")
        self.assertHas(recipe, 'description "/usr/lib/systemd/system /usr/bin /var/lib EL"', "_prefix /opt/old")

    def test_with_and_without_set_the_specs_options(self):
        spec = (HEAD + "%bcond_with a\n%bcond_without b\n%bcond c 1\n%bcond d 0\n"
                "%description\n%{with a}%{with b}%{with c}%{with d}\n%files\n")
        self.assertHas(self.draft(spec), 'description "0110"')
        self.assertHas(self.draft(spec, "--name", "other", "--with", "a,d", "--without", "b,c"), 'description "1001"')

    def test_an_archives_template_gets_the_archives_name_and_version(self):
        template = HEAD.replace("app", "@PACKAGE@").replace("1.2", "@VERSION@") + SMALL
        archive = self.tarball("app-2.5", {"README": "hello", "rpm/app.spec.in": template, "Makefile": "",
                                           "bundled/zlib.spec": "not this one"})
        report = self.hpcbuild("new", archive, "--json").json
        self.assertEqual((report["name"], report["version"], report["spec"]), ("app", "2.5", "rpm/app.spec.in"))
        self.assertEqual(self.read(self.build("app"), "app", "share/README"), "hello")
        self.assertNotIn("spec", self.hpcbuild("new", archive, "--no-spec", "--name", "plain", "--json").json)

    def test_an_archive_whose_spec_is_unreadable_still_gets_a_recipe(self):
        result = self.hpcbuild("new", self.tarball("app-1", dict(SOURCE, **{"app.spec": "a = Analysis()\n"})))
        self.assertHas(result, "rpm cannot read app.spec", "built with autotools")

    def test_loose_files_are_copied_beside_the_recipe(self):
        self.write("rpmbuild/SOURCES/check.sh", "echo fine\n")
        spec = self.write("rpmbuild/SPECS/app.spec", HEAD + "Source0: check.sh\nBuildArch: noarch\n%description\n"
                          "%install\ninstall -D %{SOURCE0} $RPM_BUILD_ROOT/usr/bin/check\n%files\n/usr/bin/check\n")
        kept = self.write("recipes/files/app/check.sh", "another\n")
        self.assertHas(self.hpcbuild("new", spec, code=2), "check.sh differs")
        self.assertEqual(kept.read_text(), "another\n")
        kept.unlink()
        self.hpcbuild("new", spec)
        self.assertHas((self.project / "recipes/app.lua").read_text(), 'path = "files/app"')
        shutil.rmtree(str(self.project / "rpmbuild"))
        self.assertEqual(self.read(self.build("app"), "app", "bin/check"), "echo fine\n")

    def test_cmake_and_a_recipe_of_the_project_become_words(self):
        self.package("base")
        recipe = self.draft(HEAD + "Source: app-1.2.tar.gz\nBuildRequires: libbase-devel >= 1.0\n%description\n"
                            "%build\n%cmake -DWITH_A=ON\n%cmake_build\n%install\n%cmake_install\n%files\n")
        self.assertHas(recipe, 'depends "base >=1.0"', 'system "cmake"', 'configure "-DWITH_A=ON"', "b:cmake()")
        self.hpcbuild("lint", "app")

    def test_make_is_parallel_only_where_the_spec_says_so(self):
        self.tarball("jobs-1", {"Makefile": b'all:\n\techo "$$MAKEFLAGS" >flags\n'})
        for name, make, parallel in (("serial", "make", False), ("parallel", "make %{?_smp_mflags}", True)):
            self.draft(HEAD + "Source: jobs-1.tar.gz\n%description\n%build\n" + make
                       + "\n%install\ninstall -D flags %{buildroot}%{_prefix}/flags\n%files\n", "--name", name)
            self.assertEqual("-j" in self.read(self.build(name, "-j", "2"), name, "flags"), parallel)

    @unittest.skipUnless(shutil.which("cmake"), "the recipe needs cmake")
    def test_a_cmake_build_in_the_specs_own_folder_works(self):
        self.tarball("made-1", {"README": "hello", "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\n"
                                "project(made NONE)\ninstall(FILES README DESTINATION share)\n"})
        self.draft(HEAD + "Source: made-1.tar.gz\n%description\n%build\nmkdir out\ncd out\n%cmake ..\n%make_build\n"
                   "%install\n%make_install -C out\n%files\n")
        self.assertEqual(self.read(self.build("app"), "app", "share/README"), "hello")

    def test_a_source_that_cannot_be_had_is_listed(self):
        recipe = self.draft(HEAD + "Source: https://example.org/app-9.tar.xz\n" + SMALL)
        self.assertHas(recipe, "Source0 was not read", "--source upstream")

    def test_a_spec_from_windows_reads_as_a_clean_one(self):
        spec = HEAD + "Source: app-1.2.tar.gz\n" + SMALL
        clean = self.draft(spec)
        (self.project / "recipes/app.lua").unlink()
        self.assertEqual(self.draft(b"\xef\xbb\xbf" + spec.replace("\n", "\r\n").encode()), clean)

    def test_a_bad_spec_is_refused_with_its_line(self):
        for text, *parts in ((HEAD + "%site_requires\n" + SMALL, "line 6", "%global"),
                             (HEAD.encode() + b"Vendor: caf\xe9\n", "app.spec:6", "UTF-8"),
                             ("", "app.spec")):
            self.assertHas(self.hpcbuild("new", self.write("app.spec", text), code=2), *parts)
        self.assertFalse((self.project / "recipes").exists())
