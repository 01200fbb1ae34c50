"""A variant's own compilers, from the probe to the RPMs.

The compilers here are stand-ins: scripts that answer --version as a vendor's compiler does, and
otherwise run this host's gcc. Each has a real run-time library in its prefix.
"""
import gzip
import json
import shutil
import unittest
from pathlib import Path

from building import BuildCase, built
from install_root import InstallRoot

GCC = "gcc (A site's build 1.2) %s\nCopyright (C) 2025 Free Software Foundation, Inc."
INTEL = "Intel(R) oneAPI DPC++/C++ Compiler 2024.2.0 (2024.2.0.20240602)"
NVHPC = "\nnvc 24.5-1 64-bit target on x86-64 Linux -tp znver3\nNVIDIA Compilers and Tools"
CLANG = "AMD clang version 16.0.3 (CLANG: AOCC_4.2.0-Build#89 2023_12_13)"

# A real compiler would refuse another family's flags. A stand-in drops its own, which gcc would refuse.
PROGRAM = """#!/bin/sh
[ "$1" != --version ] || { cat <<'BANNER'
%(banner)s
BANNER
exit; }
for word; do
  shift
  case $word in -tp=* | -fp-model=*) ;; *) set -- "$@" "$word" ;; esac
done
exec /usr/bin/%(real)s -L%(lib)s "$@"
"""
USES_RUNTIME = """
    echo 'int imf(void); int main(void) { return imf() != 7; }' >main.c
    $CC $CFLAGS main.c %s -limf -o out
    install -D out "$DESTDIR$PREFIX/bin/app"
"""
FORTRAN_MODULE = """
    printf 'module m\\ncontains\\nsubroutine say\\nprint *, 1\\nend subroutine\\nend module\\n' >m.f90
    $FC $FCFLAGS -fPIC -shared m.f90 %s -o libm90.so
    install -D -m 644 m.mod "$DESTDIR$PREFIX/include/m.mod"
    install -D libm90.so "$DESTDIR$PREFIX/lib/libm90.so"
"""
LIBTOOL_PROJECT = {
    "configure.ac": "AC_INIT([net], [1])\nAM_INIT_AUTOMAKE([foreign])\nLT_INIT\nAC_OUTPUT([Makefile])\n",
    "Makefile.am": "lib_LTLIBRARIES = libnet.la\nlibnet_la_SOURCES = net.c\n",
    "net.c": "int net;",
}
needs_gfortran = unittest.skipUnless(shutil.which("gfortran"), "gfortran is not installed")


class CompilerCase(BuildCase):
    def setUp(self):
        super().setUp()
        self.prefix = self.top / "vendor"

    def install(self, banner=GCC % "15.2.0", runtime=False, **programs):
        """Makes the prefix. `programs` maps each name to the host's program that it runs."""
        for name, real in (programs or {"cc": "gcc"}).items():
            self.write(self.prefix / "bin" / name,
                       (PROGRAM % {"banner": banner, "real": real, "lib": self.prefix / "lib"}).encode())
        if runtime:
            (self.prefix / "lib").mkdir()
            self.command("gcc", "-shared", "-fPIC", "-xc", "-", "-o", self.prefix / "lib/libimf.so",
                         stdin="int imf(void) { return 7; }")

    def declare(self, *stack, fields='cc = "cc", rpm = false'):
        self.site(*stack, words='compiler "new" { prefix = "%s", %s }' % (self.prefix, fields))

    def on_site(self, command, *arguments, **options):
        return self.hpcbuild(command, "--variant", "site", *arguments, **options)

    def build_site(self, *arguments, **options):
        return self.build("--variant", "site", *arguments, **options)

    def target_in_lock(self):
        return next(iter(json.loads((self.project / "locks/site.lock").read_text())["targets"].values()))

    def requires(self, result, package, name):
        return self.command("rpm", "-qp", "--requires", self.rpm_of(result, package, name)).out.splitlines()


class Declarations(CompilerCase):
    def test_a_wrong_declaration_is_refused_at_its_line(self):
        self.package("app")
        for fields, cause in [
                ('cxx = "g++"', "needs cc"),
                ('cc = "/opt/gcc/bin/gcc"', "not a path"),
                ('cc = "gcc -m64"', "without flags"),
                ('cc = "gcc", prefix = "/opt/gcc"', "rpm = false"),
                ('cc = "gcc", prefix = "/opt/my gcc", rpm = false', "only letters"),
                ('cc = "gcc", prefix = "/usr", rpm = false', "drop prefix"),
                ('cc = "gcc", prefix = "/opt/gcc/bin", rpm = false', "drop /bin"),
                ('cc = "gcc", rpm = false', "with a prefix"),
                ('cc = "gcc", binutils = "/opt/binutils"', "with a prefix"),
                ('cc = "gcc", prefix = "/opt/gcc", rpm = false, binutils = "/opt/a:b"', "only letters"),
                ('cc = "gcc", module = "a]; exit"', "one module's name"),
                ('cc = "gcc", version = "new"', "not a version")]:
            self.site("app", words='compiler "new" { %s }' % fields)
            self.assertHas(self.on_site("resolve", code=2), "site.lua:3", cause)

    def test_a_prefix_must_not_hold_a_package_of_the_stack(self):
        self.package("app")
        self.site("app %new", words='compiler "new" { prefix = "/opt", cc = "cc", rpm = false }')
        self.write("matrix.lua", 'axes { variant = "site" }')
        self.assertHas(self.hpcbuild("matrix", "list", code=2), "site.lua:3", "/opt, overlaps that of app%new")


class Probing(CompilerCase):
    def test_each_family_is_recognised_and_gets_only_its_own_flags(self):
        # The output is compressed, since hpcbuild removes hardening flags from installed text.
        self.package("app", script='mkdir -p "$DESTDIR$PREFIX"\n'
                     'echo "$CC|$CXX|$CFLAGS|$LDFLAGS" | gzip >"$DESTDIR$PREFIX/said"')
        self.declare("app %new")
        for banner, family, version, wanted, unwanted in [
                (GCC % "15.2.0", "gcc", "15.2.0", ["-specs=", "-fstack-clash-protection"], []),
                (CLANG, "clang", "16.0.3", ["-D_FORTIFY_SOURCE=2", "-fstack-protector-strong"], ["-specs="]),
                (INTEL, "intel", "2024.2.0", ["-fp-model=precise"], ["-specs="]),
                (NVHPC, "nvhpc", "24.5", ["-tp=px"], ["-specs=", "-march", "-fstack"])]:
            self.install(banner)
            self.on_site("fetch")
            self.assertEqual(self.target_in_lock()["compilers"], {"new": {"family": family, "version": version}})
            said = Path(self.build_site().packages["app%new"]["path"]) / "said"
            environment = gzip.decompress(said.read_bytes()).decode()
            self.assertHas(environment, "%s/bin/cc|false|" % self.prefix, "-z,now", *wanted)
            self.assertLacks(environment, *unwanted)

    def test_a_rule_sees_the_probed_then_the_given_then_the_locked_version(self):
        self.package("app", "1.0 2.0", 'conflicts "%gcc>=15" { when = "2" }')

        def chosen(fields=""):
            self.declare("app %new", fields='cc = "cc", rpm = false, ' + fields)
            return self.on_site("resolve", "--json").packages["app%new"]["version"]

        self.assertEqual(chosen(), "2.0")
        self.install()
        self.assertEqual(chosen('version = "14.1"'), "1.0")
        self.on_site("fetch")
        shutil.rmtree(str(self.prefix))
        self.edit("locks/site.lock", '"version": "1.0"', '"version": "2.0"')
        self.assertEqual(chosen(), "1.0")
        self.assertEqual(chosen('version = "14.1"'), "2.0")

    def test_locked_refuses_another_version_of_a_compiler(self):
        self.install()
        self.package("app")
        self.declare("app %new")
        self.on_site("fetch")
        self.on_site("resolve", "--locked")
        self.install(GCC % "15.3.0")
        self.assertHas(self.on_site("resolve", "--locked", code=1),
                       "%new (compiler) would be 15.3.0, and the lock has 15.2.0")
        self.assertHas(self.on_site("update"), "%new 15.2.0 -> 15.3.0", "will be rebuilt: app%new")
        self.on_site("resolve", "--locked")

    def test_resolve_takes_the_roots_gcc_from_the_lock_and_a_build_probes_it(self):
        self.package("app", words='conflicts "%gcc>=5" { because = "it is too old" }')
        self.site("app")
        self.on_site("resolve")
        self.assertHas(self.on_site("doctor", code=1), "it is too old")
        self.assertHas(self.build_site(code=1), "it is too old")
        self.package("app", words='conflicts "%gcc>=99" { because = "it is too old" }')
        self.on_site("fetch")
        version = self.command("gcc", "-dumpfullversion").out.strip()
        self.edit("locks/site.lock", '"gcc": "%s"' % version, '"gcc": "99.1"')
        self.assertHas(self.on_site("resolve", code=1), "it is too old")
        self.build_site("--locked")

    def test_a_probe_cannot_write_to_the_host(self):
        self.write(self.prefix / "bin/cc", "#!/bin/sh\ntouch %s/mark %s/mark\n" % (self.prefix, self.top))
        self.package("app")
        self.declare("app %new")
        self.on_site("resolve")
        self.assertEqual(list(self.top.rglob("mark")), [])


class Doctor(CompilerCase):
    def assertStops(self, *parts):
        problems = self.on_site("doctor", "--json", code=1).json["problems"]
        self.assertEqual([(problem["kind"], problem["subject"]) for problem in problems], [("compiler", "%new")])
        self.assertHas(self.build_site(code=1), "nothing was built", *parts)

    def test_a_compiler_that_cannot_build_stops_the_run_before_any_build(self):
        self.package("app")
        self.declare("app %new", fields='cc = "cc", rpm = false, version = "15.2.0"')
        self.assertStops("this host has no %s" % self.prefix, "site.lua:3")
        self.install(other="gcc")
        self.assertStops("no program %s/bin/cc" % self.prefix)
        self.install("Tiny C 0.9.27")
        self.assertStops("none of gcc, clang, intel and nvhpc", "Tiny C")
        self.install(cc="gcc -B/nowhere -nostdinc")
        self.assertStops("a trial program failed", "stdio.h")
        self.install()
        self.assertHas(self.on_site("doctor"), "%new", "gcc 15.2.0 in %s" % self.prefix)
        self.package("app", words='system "fortran"')
        self.assertStops("app%new needs Fortran")

    def test_an_unused_compiler_need_not_be_here(self):
        self.package("app")
        self.declare("app")
        self.assertEqual(built(self.build_site()), ["app"])

    def test_the_system_packages_of_a_compiler_are_asked_for(self):
        self.package("app")
        self.site("app %old", words='compiler "old" { cc = "gcc-1", system = "gcc-1-absent" }')
        report = self.on_site("doctor", "--json", code=1).json
        self.assertEqual(report["missing_packages"], ["gcc-1-absent"])
        self.assertEqual([problem["kind"] for problem in report["problems"]], ["packages"])


class Building(CompilerCase):
    def test_a_change_in_the_prefix_rebuilds_only_what_that_compiler_built(self):
        self.install()
        self.package("base")
        self.package("app", words='depends "base"')
        self.declare("app %new")
        # A link that leaves the prefix is not followed, or this one would hash the whole host.
        (self.prefix / "sysroot").symlink_to("/")
        self.assertEqual(built(self.build_site()), ["app%new", "base"])
        self.assertEqual(built(self.build_site()), [])
        self.write(self.prefix / "libexec/cc1", "patched")
        self.assertEqual(built(self.build_site()), ["app%new"])

    def library_apart(self, name, body, *flags):
        """Makes libNAME.so.1 in a prefix of its own, and returns the flags that link to it with an RPATH."""
        folder = self.top / name / "lib"
        folder.mkdir(parents=True, exist_ok=True)
        self.command("gcc", "-shared", "-fPIC", "-xc", "-", "-Wl,-soname,lib%s.so.1" % name, *flags,
                     "-o", folder / ("lib%s.so.1.0" % name), stdin=body)
        if not (folder / ("lib%s.so.1" % name)).exists():
            (folder / ("lib%s.so.1" % name)).symlink_to("lib%s.so.1.0" % name)
        return ["-L%s" % folder, "-l:lib%s.so.1" % name, "-Wl,--disable-new-dtags,-rpath,%s" % folder]

    def program_apart(self, path, body, flags):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.command("gcc", "-xc", "-", *flags, "-o", path, stdin="#include <stdio.h>\n#include <unistd.h>\n" + body)

    def test_a_compiler_may_have_its_libraries_and_binutils_in_other_prefixes(self):
        """A stand-in for a gcc from Spack: its cc1 and its assembler find their libraries by RPATH."""
        self.install()
        gmp = self.library_apart("gmp", "int gmp(void) { return 6; }")
        mpfr = self.library_apart("mpfr", "int gmp(void); int mpfr(void) { return gmp(); }", *gmp)
        zlib = self.library_apart("zlib", "int zlib(void) { return 0; }")
        cc1, binutils = self.prefix / "libexec/gcc/target/15/cc1", self.top / "binutils"
        self.program_apart(cc1, 'int mpfr(void); int main(void) { printf("gmp %d\\n", mpfr()); }', mpfr)
        self.program_apart(binutils / "bin/as", """
            int zlib(void);
            int main(int n, char **words) { puts("our as"); fflush(0); return zlib() + execv("/usr/bin/as", words); }
        """, zlib)
        self.write(self.top / "gmp/lib/libother.so", "no build may find this")
        self.package("app", script="""
            mkdir -p "$DESTDIR$PREFIX"
            { %s; echo 'int n;' | $CC -c -xc -; ls %s; } >"$DESTDIR$PREFIX/output"
        """ % (cc1, self.top / "gmp/lib"))
        self.declare("app %new", fields='cc = "cc", rpm = false, binutils = "%s"' % binutils)
        self.assertEqual(self.read(self.build_site(), "app%new", "output"), "gmp 6\nour as\nlibgmp.so.1\n")
        self.assertEqual(built(self.build_site()), [])
        self.library_apart("gmp", "int gmp(void) { return 7; }")
        self.assertHas(self.read(self.build_site(), "app%new", "output"), "gmp 7")
        self.write(binutils / "bin/ranlib", "patched")
        self.assertEqual(built(self.build_site()), ["app%new"])
        shutil.rmtree(str(binutils))
        self.assertHas(self.on_site("doctor", code=1), "this host has no %s" % binutils)

    def test_a_prefix_may_be_a_link_to_the_real_one(self):
        self.install(runtime=True)
        latest = self.top / "latest"
        latest.symlink_to(self.prefix)
        self.package("app", words='smoke_test "app"', script=USES_RUNTIME % "$LDFLAGS")
        self.site("app %new", words='compiler "new" { prefix = "%s", cc = "cc", rpm = false }' % latest)
        path = self.build_site().packages["app%new"]["path"]
        self.assertHas(self.command("readelf", "-d", path + "/bin/app"), ":%s/lib]" % latest)

    def test_the_audit_refuses_a_program_that_cannot_find_the_run_time_library(self):
        self.install(runtime=True)
        self.package("app", script=USES_RUNTIME % "")
        self.declare("app %new")
        self.assertHas(self.build_site(code=1), "libimf.so is not found", "the compiler's %s/lib" % self.prefix)

    @needs_gfortran
    def test_the_audit_refuses_the_systems_copy_of_a_run_time_library(self):
        self.install(cc="gcc", fc="gfortran")
        (self.prefix / "lib").mkdir()
        system = self.command("gfortran", "-print-file-name=libgfortran.so.5").out.strip()
        shutil.copy(system, str(self.prefix / "lib"))
        self.declare("app %new", fields='cc = "cc", fc = "fc", rpm = false')
        self.package("app", words='system "fortran"', script=FORTRAN_MODULE % "")
        self.assertHas(self.build_site(code=1), "not to its compiler's %s/lib/libgfortran.so.5" % self.prefix)
        self.package("app", words='system "fortran"', script=FORTRAN_MODULE % "$LDFLAGS")
        self.build_site()

    @unittest.skipUnless(shutil.which("ccache"), "ccache is not installed")
    def test_ccache_reaches_a_compiler_in_a_prefix_through_libtool(self):
        self.install()
        self.recipe("net", self.release("net", "1", LIBTOOL_PROJECT) + """
            function build(b)
              b:sh "autoreconf -i"
              b:autotools { configure = "--disable-static" }
            end""")
        self.declare("net %new")
        self.build_site("--ccache")
        folder = next((self.home / "ccache").glob("net-*/files"))
        self.assertRegex(self.command("ccache", "-s", env={"CCACHE_DIR": folder}).out, r"(?i)miss(es:)? +1\b")

    def test_a_recipe_can_hand_the_run_time_folders_to_its_wrappers(self):
        self.install(runtime=True)
        self.recipe("app", 'summary "An app"\nlicense "MIT"\n' + self.release("app", "1.0") + """
            function build(b)
              b:sh('mkdir -p "$DESTDIR$PREFIX"; echo ' .. b:quote(b.compiler_ldflags) .. ' >"$DESTDIR$PREFIX/flags"')
            end""")
        self.declare("app", "app %new")
        result = self.build_site()
        self.assertEqual(self.read(result, "app", "flags"), "\n")
        self.assertEqual(self.read(result, "app%new", "flags"), "-Wl,-rpath,%s/lib\n" % self.prefix)


class Packages(CompilerCase):
    def check_node(self, code=0):
        """Runs `check` on a class of nodes that are like self.node, and have no other repository."""
        self.write("recipes/variants/nodes.txt", self.node.inventory(self.hpcbuild("inventory").out))
        empty = self.node.stand_in_repository("empty")
        variant = (self.project / "recipes/variants/site.lua").read_text()
        self.variant("site", variant + 'node_class "all" { inventory = "nodes.txt", repositories = "%s" }' % empty)
        result = self.on_site("check", code=code)
        self.variant("site", variant)
        return result

    def test_the_run_time_package_is_required_and_the_program_then_runs(self):
        self.install(INTEL, runtime=True)
        self.package("app", words='test "runs" { run = "app" }', script=USES_RUNTIME % "$LDFLAGS")
        self.declare("app %new", fields='cc = "cc", rpm = "vendor-runtime >= 2024"')
        requires = self.requires(self.publish(), "app%new", "app-new-site")
        self.assertIn("vendor-runtime >= 2024", requires)
        self.assertLacks("\n".join(requires), "libimf")
        self.assertHas(self.dnf("install", "app-new-site", code=1), "nothing provides vendor-runtime")
        self.assertHas(self.check_node(code=1), "vendor-runtime")
        self.node.install_stand_in("vendor-runtime", "2024.2")
        self.check_node()
        self.dnf("install", "app-new-site")
        self.node.run(*self.node.entering("--ro-bind", self.prefix, self.prefix), "/opt/hpcbuild/site/app-new/bin/app")
        self.on_site("test")
        self.on_site("verify")

        self.declare("app %new")
        requires = self.requires(self.publish(), "app%new", "app-new-site")
        self.assertLacks("\n".join(requires), "libimf", "vendor-runtime")

    @needs_gfortran
    def test_fortran_modules_require_a_gfortran_of_the_same_major_version(self):
        self.package("lib", words='system "fortran"', script=FORTRAN_MODULE % "$LDFLAGS")
        self.site("lib")
        result = self.publish()
        self.assertLacks("\n".join(self.requires(result, "lib", "lib-site")), "(gfortran ", "gcc-")
        wanted = [line for line in self.requires(result, "lib", "lib-site-devel") if "fortran" in line]
        name = wanted[0].lstrip("(").split()[0]
        major = int(self.command("gcc", "-dumpversion").out.split(".")[0])
        self.install_root = InstallRoot(self.top / "node", libraries=["lib[cm].so.*", "ld*", "libg*", "libquadmath*"],
                                        fortran=())
        self.node.install_stand_in(name, "%d.1.0" % (major + 1))
        self.assertHas(self.dnf("install", "lib-site-devel", code=1), "nothing provides (" + name)
        self.node.install_stand_in(name, "%d.9.1" % major)
        self.dnf("install", "lib-site-devel")

    def test_the_wrappers_of_a_compiler_from_the_build_root_require_its_packages(self):
        self.library("mpi", words='compiler_bound { because = "it has wrappers" }')
        self.site("mpi", "mpi %other", words='compiler "other" { cc = "cc", system = "gcc" }')
        result = self.publish()
        self.assertIn("gcc", self.requires(result, "mpi%other", "mpi-other-site-devel"))
        self.assertNotIn("gcc", self.requires(result, "mpi%other", "mpi-other-site"))
        self.assertNotIn("gcc", self.requires(result, "mpi", "mpi-site-devel"))
