"""Each kind of audit finding, on packages that build and link without complaint.

Vendor and driver libraries here are small stand-ins, compiled by the tests.
"""
import platform
import re
import textwrap
import unittest
from pathlib import Path

from support import Case

PREFIX = "/opt/hpcbuild/generic"

# elf PATH CODE [FLAGS...] installs a program, or a library if PATH has ".so" in it. It does not
# pass $LDFLAGS by itself. `text PATH TEXT` installs a text file.
TOOLS = r"""
    top=$DESTDIR$PREFIX
    elf() {
        path=$1 code=$2; shift 2
        case $path in /*) ;; *) path=$top/$path ;; esac
        case $path in *.so*) set -- -shared -fPIC -Wl,-soname,"${path##*/}" "$@" ;; esac
        mkdir -p "${path%/*}"
        echo "$code" | cc -w -xc - -xnone -o "$path" -Wl,--no-as-needed "$@"
    }
    text() { mkdir -p "$(dirname "$top/$1")"; printf '%s\n' "$2" > "$top/$1"; }
    MAIN='int main(void) { return 0; }'
"""


class AuditCase(Case):
    def make(self, name, script, words=""):
        return self.package(name, "1.0", words, textwrap.dedent(TOOLS) + textwrap.dedent(script))

    def vendor(self, name, script):
        """An installed stand-in for a vendor's package; returns the option that binds it."""
        prefix = self.top / "stand-in" / name
        (prefix / "include").mkdir(parents=True)
        self.command("sh", "-ec", textwrap.dedent(TOOLS) + textwrap.dedent(script),
                     env={"PREFIX": prefix})
        return "--external=%s=%s" % (name, prefix)

    def external_recipe(self, name, installed, words=""):
        self.recipe(name, """
            summary "A stand-in"
            license "MIT"
            installed { %s, version_file = "version", version = function(text) return text end }
            %s
        """ % (installed, words))

    def add_words(self, name, words):
        path = self.project / "recipes" / (name + ".lua")
        self.write(path, (path.read_text() + textwrap.dedent(words) + "\n").encode())

    def assertFinds(self, kinds, *parts, arguments=()):
        """Asserts that the build of app fails, with these kinds of finding and no other."""
        result = self.hpcbuild("build", "app", *arguments, code=1)
        self.assertHas(result, "the audit of app 1.0", *parts)
        found = set(re.findall(r"^ +([a-z]+-[a-z]+): ", result.err, re.MULTILINE))
        self.assertEqual(found, set(kinds.split()), result)
        return result

    def assertPasses(self, *arguments):
        return self.hpcbuild("build", "app", "--json", *arguments).packages["app"]


class Libraries(AuditCase):
    def test_a_library_that_was_not_installed_is_missing(self):
        self.make("app", """
            elf /tmp/libgone.so.3 ''
            elf lib/app/plugin.so '' /tmp/libgone.so.3
        """)
        self.assertFinds("missing-library", "libgone.so.3 is not found", "in lib/app/plugin.so")
        self.assertFinds("missing-library")  # a failed verdict is not kept as a pass

    def test_missing_runpath_names_the_folder(self):
        self.library("net")
        self.make("app", 'elf bin/app "$MAIN" %s/net/lib/libnet.so' % PREFIX, 'depends "net"')
        self.assertFinds("missing-library", "libnet.so.1", PREFIX + "/net/lib is in the RUNPATH")

    def test_a_system_library_must_be_declared(self):
        self.make("app", 'elf bin/app "$MAIN" -l:libz.so.1')
        self.assertFinds("undeclared-library", "libz.so.1", "in bin/app", 'add system "zlib"')
        self.add_words("app", 'system "zlib"')
        self.assertPasses()

    def test_a_build_dependencys_library_may_not_be_linked(self):
        self.library("net")
        self.make("app", 'elf bin/app "$MAIN" -L{0} -Wl,-rpath,{0} -lnet'.format(
            PREFIX + "/net/lib"), 'depends "net" { kind = "build" }')
        self.assertFinds("undeclared-library", "libnet.so.1 belongs to net 1.0")

    def test_the_systems_copy_may_not_stand_in_for_the_stacks(self):
        self.library("z")
        self.make("app", 'elf bin/app "$MAIN" %s/z/lib/libz.so' % PREFIX, 'depends "z"')
        self.assertFinds("outside-prefix", "libz.so.1 resolves to /", "z 1.0 in %s/z" % PREFIX)

    def test_two_sonames_of_one_library_are_a_finding(self):
        self.make("app", """
            elf lib/libdup.so.1 ''
            elf lib/libdup.so.2 ''
            elf lib/libold.so.1 '' $LDFLAGS "$top/lib/libdup.so.1"
            elf bin/app "$MAIN" $LDFLAGS -L"$top/lib" -l:libold.so.1 -l:libdup.so.2 \\
                -Wl,-rpath-link,"$top/lib"
        """)
        self.assertFinds("duplicate-library", "libdup.so.2", "libdup.so.1 (for libold.so.1)",
                         "in bin/app")

    def test_two_copies_of_one_soname_are_a_finding(self):
        self.make("app", """
            for side in left right; do
                elf lib/$side/libdup.so.1 ''
                elf lib/lib$side.so.1 '' "$top/lib/$side/libdup.so.1" -Wl,-rpath,'$ORIGIN'/$side
            done
            elf bin/app "$MAIN" $LDFLAGS "$top/lib/libleft.so.1" "$top/lib/libright.so.1"
        """)
        self.assertFinds("duplicate-library", "lib/left/libdup.so.1", "lib/right/libdup.so.1")

    def test_a_plugin_and_its_host_must_agree_on_a_soname(self):
        self.make("app", """
            elf lib/libdup.so.1 ''
            elf lib/libdup.so.2 ''
            elf bin/app "$MAIN" $LDFLAGS "$top/lib/libdup.so.1"
            elf lib/app/plugin.so '' $LDFLAGS "$top/lib/libdup.so.2"
        """, 'plugins "lib/app" { hosts = "bin/app" }')
        self.assertFinds("duplicate-library", "libdup.so.1", "in lib/app/plugin.so")

    def test_a_truncated_elf_file_is_a_finding(self):
        self.make("app", """
            elf lib/libcut.so.1 ''
            truncate -s 4000 "$top/lib/libcut.so.1"
        """)
        self.assertFinds("damaged-file", "in lib/libcut.so.1")


class Symbols(AuditCase):
    def test_a_vendor_library_too_old_for_a_plugin_is_a_finding(self):
        """Open MPI 1.8 compiled against hcoll 2.0, and then failed in a job."""
        self.external_recipe("standin_hcoll", 'libraries = "libstandin_hcoll.so"')
        self.make("app", """
            elf lib/openmpi/mca_coll_hcoll.so '
                void hcoll_init(void), hcoll_check_mem_release_cb_needed(void);
                void open(void) { hcoll_init(); hcoll_check_mem_release_cb_needed(); }
            ' $LDFLAGS -lstandin_hcoll
        """, 'depends "standin_hcoll"')
        script = """
            printf %s > "$top/include/version"
            elf lib/libstandin_hcoll.so.1 'void hcoll_init(void) {} %s'
            ln -s libstandin_hcoll.so.1 "$top/lib/libstandin_hcoll.so"
        """
        old = self.vendor("standin_hcoll", script % ("2.0.472", ""))
        result = self.assertFinds(
            "missing-symbol", "in lib/openmpi/mca_coll_hcoll.so", "standin_hcoll 2.0.472",
            "hcoll_check_mem_release_cb_needed", arguments=[old])
        self.assertLacks(result, "hcoll_init")
        (self.top / "stand-in").rename(self.top / "replaced")
        self.assertPasses(self.vendor("standin_hcoll", script % (
            "3.2", "void hcoll_check_mem_release_cb_needed(void) {}")))

    def test_hosts_supply_symbols(self):
        self.make("app", """
            elf bin/app "void from_host(void) {} $MAIN" -rdynamic
            elf lib/app/plugin.so 'void from_host(void); void run(void) { from_host(); }'
        """)
        self.assertFinds("missing-symbol", "from_host", 'hosts = "bin/app"')
        self.add_words("app", 'plugins "lib/app/*.so" { hosts = "bin/ap" }')
        self.assertFinds("missing-symbol", "no ELF file matches bin/ap")
        self.edit("recipes/app.lua", '"bin/ap"', '"bin/*"')
        self.assertPasses()

    def test_a_plugins_host_may_be_in_a_dependency(self):
        self.make("daemon", 'elf bin/daemon "void from_host(void) {} $MAIN" -rdynamic')
        self.make("app", "elf lib/hook.so 'void from_host(); void f() { from_host(); }'", """
            depends "daemon" { kind = "run" }
            plugins "lib/hook.so" { hosts = "{daemon.prefix}/bin/daemon" }
        """)
        self.assertPasses()

    def test_immediate_binding_needs_one_host_with_every_symbol(self):
        self.make("app", """
            elf bin/one "void one(void) {} $MAIN" -rdynamic
            elf bin/two "void two(void) {} $MAIN" -rdynamic
            for binding in lazy now; do
                elf lib/app/$binding.so 'void one(), two(); void f() { one(); two(); }' \\
                    -Wl,-z,$binding
            done
        """, 'plugins "lib/app" { hosts = "bin/*" }')
        result = self.assertFinds("missing-symbol", "-z now", "in lib/app/now.so")
        self.assertLacks(result, "lazy.so")

    def test_a_missing_symbol_version_is_a_finding(self):
        self.make("app", """
            echo 'V_1 { *; };' > old.map
            echo 'V_2 { *; };' > new.map
            elf lib/libv.so.1 'void f(void) {}' -Wl,--version-script=old.map
            elf /tmp/libv.so.1 'void f(void) {}' -Wl,--version-script=new.map
            elf bin/app 'void f(void); int main(void) { f(); }' $LDFLAGS /tmp/libv.so.1
        """)
        self.assertFinds("missing-symbol", "symbol version V_2", "f@V_2", "in bin/app")

    def test_many_plugins_with_one_fault_take_few_lines(self):
        self.make("app", """
            elf lib/app/0.so 'void absent(void); void run(void) { absent(); }'
            for n in $(seq 199); do ln "$top/lib/app/0.so" "$top/lib/app/$n.so"; done
            elf bin/app "$MAIN" -Wl,-rpath,/build/source
        """)
        result = self.assertFinds("missing-symbol bad-runpath", "2 findings", "and 197 more")
        report = result.err[result.err.index("the audit of"):]
        self.assertLessEqual(len(report.splitlines()), 13, report)
        log = re.search(r"full list is in (\S+)", report).group(1)
        self.assertHas((self.project / log).read_text(), "lib/app/199.so")


class Drivers(AuditCase):
    def setUp(self):
        super().setUp()
        self.external_recipe(
            "standin_gpu", 'libraries = "libstandin_rt.so", stubs = "libstandin_driver.so"',
            'driver "libstandin_driver.so.1"')
        self.toolkit = self.vendor("standin_gpu", """
            printf 12.2 > "$top/include/version"
            elf lib/libstandin_rt.so ''
            elf lib/stubs/libstandin_driver.so.1 'void launch(void) {}'
            mv "$top/lib/stubs/libstandin_driver.so.1" "$top/lib/stubs/libstandin_driver.so"
        """)

    def test_only_optional_files_may_need_a_driver(self):
        self.make("app", """
            for path in lib/app/plugin.so lib/libcore.so.1; do
                elf $path 'void launch(void); void f(void) { launch(); }' $LDFLAGS -lstandin_driver
            done
        """, 'depends "standin_gpu"')
        result = self.assertFinds("driver-library", "libstandin_driver.so.1",
                                  "in lib/libcore.so.1", arguments=[self.toolkit])
        self.assertLacks(result, "plugin.so")
        self.add_words("app", 'subpackage "gpu" { summary = "GPU", files = "lib/libcore.so*" }')
        self.assertPasses(self.toolkit)

    def test_symbols_are_checked_against_the_stub(self):
        self.make("app", """
            elf lib/app/plugin.so 'void launch(), newer(); void f() { launch(); newer(); }' \\
                $LDFLAGS -lstandin_driver
        """, 'depends "standin_gpu"')
        self.assertFinds("missing-symbol", "defines newer\n", arguments=[self.toolkit])


class Folders(AuditCase):
    def test_stubs_build_system_and_relative_runpaths_are_findings(self):
        self.make("app", """
            elf bin/stubs "$MAIN" -Wl,-rpath,/opt/toolkit/lib/stubs/
            elf bin/build "$MAIN" -Wl,-rpath,"$PWD/.libs"
            elf bin/system "$MAIN" -Wl,--disable-new-dtags,-rpath,/usr/lib64
            elf bin/relative "$MAIN" -Wl,-rpath,"$PREFIX/lib:"
            elf bin/sound "$MAIN" $LDFLAGS -Wl,-rpath,'$ORIGIN/../lib'
        """)
        result = self.assertFinds(
            "bad-runpath", "4 findings", '"/opt/toolkit/lib/stubs/", a stubs folder',
            '"/build/source/.libs", a build folder', 'RPATH has "/usr/lib64", a system folder',
            '"", a relative folder')
        self.assertLacks(result, "bin/sound")

    def test_bad_folders_in_flags_for_users_are_findings(self):
        self.make("app", """
            text lib/pkgconfig/app.pc 'gpu=/opt/toolkit/lib
                Libs: -L${gpu}/stubs -lapp'
            text share/app/cc-wrapper-data.txt 'linker_flags=-Wl,-rpath -Wl,/usr/lib64'
            text bin/app-config "echo -I$PWD/include"
            text lib/pkgconfig/sound.pc "Libs: -L$PREFIX/lib -I/usr/include"
        """)
        self.assertFinds(
            "bad-flags", "3 findings", "/opt/toolkit/lib/stubs, a stubs", "in lib/pkgconfig/app.pc",
            "/usr/lib64, a system", "in share/app/cc-wrapper-data.txt",
            "/build/source/include, a build", "in bin/app-config")


class Features(AuditCase):
    def test_proof_files_must_match_the_features_state(self):
        self.make("app", "text lib/app/net.so ''", """
            feature "gpu" { about = "GPU", proof = "lib/app/gpu*" }
            feature "net" { about = "Network", proof = "lib/app/net*" }
        """)
        self.assertFinds("missing-proof feature-trace", "gpu is on", "no file matches lib/app/gpu*",
                         "net is off", "in lib/app/net.so", arguments=["--with", "gpu"])
        self.assertPasses("--with", "net")

    def test_proof_commands_must_match_the_features_state(self):
        self.make("app", """
            text bin/app-info '#!/bin/sh
                echo gpu:no net:yes'
            chmod +x "$top/bin/app-info"
        """, """
            feature "gpu" { about = "GPU", proof_command = "app-info | grep gpu:yes" }
            feature "net" { about = "Network", proof_command = "app-info | grep net:yes" }
        """)
        self.assertFinds("missing-proof feature-trace", "gpu is on", "net is off", "ask for +net",
                         "net:yes",
                         arguments=["--with", "gpu"])
        self.assertPasses("--with", "net")

    def test_a_failing_smoke_test_fails_the_audit(self):
        self.library("app", words="""
            smoke_test [[
              echo '#include <app.h>
                    int puts(const char *); int main(void) { puts(app_version()); }' > t.c
              $CC $CPPFLAGS t.c $LDFLAGS -lapp
              test ! -e %s
              echo "it says $(./a.out)" >&2
              test "$(./a.out)" = 2.0
              true
            ]]
        """ % self.project)
        self.assertFinds("smoke-test", "recipes/app.lua:", "exits with 1", "| it says 1.0")
        self.edit("recipes/app.lua", "= 2.0", "= 1.0")
        self.assertEqual(self.assertPasses()["status"], "cached")


class Without(AuditCase):
    def test_without_finds_a_direct_link(self):
        self.make("app", 'elf bin/app "$MAIN" -l:libz.so.1', """
            feature "zlib" { about = "Compression", default = true }
            system "zlib"
        """)
        self.assertPasses()
        self.assertFinds("excluded-library", "libz.so.1 is linked, despite --without zlib",
                         "in bin/app", arguments=["--without", "zlib"])

    def test_without_rules_out_every_soname_and_the_driver_of_a_toolkit(self):
        self.external_recipe(
            "standin_gpu", 'libraries = "libstandin_rt.so", stubs = "libstandin_driver.so"')
        self.make("app", """
            for name in rt-12.2.so.1 driver.so.1 rt_other.so.1; do
                elf lib/libstandin_$name ''
            done
            elf bin/app "$MAIN" $LDFLAGS "$top"/lib/*
        """)
        self.assertFinds("excluded-library", "2 findings", "libstandin_rt-12.2.so.1 is linked",
                         "libstandin_driver.so.1 is linked", arguments=["--without", "standin_gpu"])

    def through_an_external(self, user):
        self.external_recipe("standin_mxm", 'libraries = "libstandin_messaging.so"')
        self.external_recipe("standin_hcoll", 'libraries = "libstandin_hcoll.so", files = "{lib}"')
        hcoll = self.vendor("standin_hcoll", """
            printf 3.2 > "$top/include/version"
            elf lib/libstandin_messaging.so.2 ''
            elf lib/libstandin_hcoll.so ''
            elf %s '' "$top/lib/libstandin_messaging.so.2" -Wl,-rpath,"$top/lib"
        """ % user)
        self.make("app", "elf lib/app/coll.so '' $LDFLAGS -lstandin_hcoll",
                  'depends "standin_hcoll"')
        self.assertPasses(hcoll)
        return self.assertFinds("excluded-library", "libstandin_messaging.so.2 is needed by", user,
                                "standin_hcoll 3.2", arguments=[hcoll, "--without", "standin_mxm"])

    def test_without_finds_a_library_that_an_external_loads(self):
        self.assertHas(self.through_an_external("lib/libstandin_hcoll.so"), "in lib/app/coll.so")

    def test_without_finds_a_library_that_an_externals_plugin_loads(self):
        self.through_an_external("lib/hcoll/transport.so")


class Dlopen(AuditCase):
    def test_a_declared_dlopen_must_reach_its_dependency(self):
        self.library("pmi")
        self.make("app", """
            code='void pmi_version(void); void run(void) { pmi_version(); }'
            elf lib/app/found.so "$code" $LDFLAGS
            elf lib/app/lost.so ''
        """, """
            depends "pmi" { kind = "dlopen", opens = "libpmi.so.1", from = "lib/app/*" }
        """)
        result = self.assertFinds("broken-dlopen", 'dlopen("libpmi.so.1") should reach pmi 1.0',
                                  "in lib/app/lost.so", "RUNPATH")
        self.assertLacks(result, "found.so")
        self.edit("recipes/app.lua", "lib/app/*", "lib/app/found.so")
        self.assertPasses()
        self.edit("recipes/app.lua", 'from = "lib/app/found.so"', 'from = { "lib/app/f*", "x.so" }')
        self.assertFinds("broken-dlopen", "x.so should open libpmi.so.1")
        self.edit("recipes/app.lua", "libpmi.so.1", "libpmi.so.2")
        self.assertFinds("broken-dlopen missing-symbol", "has no such file")

    def test_without_from_any_file_may_open_the_library(self):
        self.library("pmi")
        words = 'depends "pmi" { kind = "dlopen", opens = "libpmi.so.1" }'
        self.make("app", 'elf bin/app "$MAIN"', words)
        self.assertFinds("broken-dlopen", "but finds nothing", "RUNPATH")
        self.make("app", 'elf bin/app "$MAIN"; elf bin/tool "$MAIN" $LDFLAGS', words)
        self.assertPasses()


class Waivers(AuditCase):
    def test_a_waiver_covers_only_what_it_names(self):
        self.make("app", """
            for name in a b; do
                elf lib/app/$name.so.0 'void one(), two(); void f() { one(); two(); }'
                ln -s $name.so.0 "$top/lib/app/$name.so"
            done
        """, """
            waive "missing-symbol" { files = "lib/app/a.so", because = "preloaded" }
            waive "missing-symbol" { names = "one", because = "preloaded" }
            waive "missing-library" { names = "two", because = "another kind" }
            waive "missing-symbol" { names = "two", when = "2", because = "another release" }
        """)
        self.assertFinds("missing-symbol", "defines two\n", "in lib/app/b.so.0\n")
        self.edit("recipes/app.lua", 'when = "2"', 'when = "1"')
        self.assertEqual(self.assertPasses()["status"], "cached")
        self.edit("recipes/app.lua", 'names = "one"', 'names = "three"')
        self.assertFinds("missing-symbol", "defines one\n")

    def test_bad_waivers_are_refused(self):
        for waiver, cause in [
            ('"missing-symbl" { names = "x", because = "y" }', "did you mean 'missing-symbol'"),
            ('"smoke-test" { names = "x", because = "y" }', "can be waived"),
            ('"missing-symbol" { files = "*", because = "y" }', "narrow"),
            ('"missing-symbol" { names = "x" }', "because"),
        ]:
            with self.subTest(waiver):
                self.package("app", words="waive " + waiver)
                self.assertHas(self.hpcbuild("build", "app", code=2), "recipes/app.lua:4", cause)


@unittest.skipUnless(platform.machine() == "x86_64", "the CPU baseline is checked only on x86_64")
class CpuBaseline(AuditCase):
    ADD = "'void add(int *restrict a, int *restrict b) { for (int i = 0; i < 64; i++) a[i] += b[i]; }'"

    def test_each_instruction_set_is_named(self):
        samples = {"SSE3": "haddps %xmm0,%xmm1", "SSSE3": "pshufb %xmm0,%xmm1",
                   "SSE4.1": "pmulld %xmm0,%xmm1", "SSE4.2": "crc32 %eax,%eax",
                   "POPCNT": "popcnt %eax,%eax", "LZCNT": "lzcnt %eax,%eax",
                   "BMI": "andn %eax,%eax,%eax", "BMI2": "shlx %eax,%eax,%eax",
                   "AVX": "vmovups %ymm0,%ymm1", "AVX2": "vpaddd %ymm0,%ymm1,%ymm1",
                   "FMA": "vfmadd231sd %xmm0,%xmm1,%xmm1", "AVX-512": "vaddps %zmm0,%zmm1,%zmm1"}
        self.make("app", "\n".join("""elf lib/lib%s.so 'void f(void) { asm("%s"); }'""" % sample
                                   for sample in samples.items()))
        result = self.assertFinds("cpu-baseline")
        log = Path(re.search(r"full list is in (\S+)", result.err).group(1)).read_text()
        found = re.findall(r"cpu-baseline: (\S+) instructions.*\n +in lib/lib(\S+)[.]so\n", log)
        self.assertEqual(set(found), {(name, name) for name in samples})

    def test_the_variants_cpu_decides_and_a_waiver_names_the_set(self):
        self.make("app", "elf lib/libapp.so %s -O3 -mavx2" % self.ADD)
        self.assertFinds("cpu-baseline", "AVX2", "lib/libapp.so", 'cpu "x86-64-v3"')
        self.variant("old", 'stack "app"; cpu "sandybridge"')
        self.assertFinds("cpu-baseline", "AVX2", "sandybridge", arguments=("--variant", "old"))
        self.variant("new", 'stack "app"; cpu "haswell"')
        self.assertPasses("--variant", "new")
        self.add_words("app", 'waive "cpu-baseline" { names = "AVX2", because = "a test" }')
        self.assertPasses()

    def test_code_that_is_picked_at_run_time_passes(self):
        self.make("app", r"""
            FAST='__attribute__((target("avx2"))) void fast(void) { asm("vpaddd %%ymm0,%%ymm1,%%ymm1"); }'
            elf lib/libasks.so "$FAST"' void f(void) { if (__builtin_cpu_supports("avx2")) fast(); }'
            elf lib/libifunc.so "$FAST"' static void *pick(void) { return fast; }
                void f(void) __attribute__((ifunc("pick")));'
            elf lib/app/kernel_avx2.so %s -O3 -mavx2
            elf lib/glibc-hwcaps/x86-64-v3/libadd.so %s -O3 -mavx2
        """ % (self.ADD, self.ADD))
        self.assertPasses()

    def test_the_file_that_picks_may_itself_need_nothing_new(self):
        self.make("app", r"""
            elf lib/libasks.so 'void f(void) { asm("cpuid" ::: "rax", "rbx", "rcx", "rdx"); }'
            elf lib/app/kernel_avx2.so %s -O3 -mavx2
        """ % self.ADD)
        self.assertPasses()

    def test_a_table_does_not_hide_the_start_of_the_next_function(self):
        # Read without a break, the table and the lzcnt make one old instruction.
        self.make("app", """elf lib/libapp.so 'asm(".text; table: .byte 0xb8; f: lzcnt %eax,%eax; ret");'""")
        self.assertFinds("cpu-baseline", "LZCNT")

    def test_a_name_alone_or_a_lower_hwcaps_level_does_not_pass(self):
        self.make("app", "elf lib/app/kernel_avx2.so %s -O3 -mavx2\n"
                         "elf lib/glibc-hwcaps/x86-64-v2/libadd.so %s -O3 -mavx2" % (self.ADD, self.ADD))
        self.assertFinds("cpu-baseline", "kernel_avx2.so", "x86-64-v2/libadd.so")

    def test_a_table_among_the_code_and_tzcnt_pass(self):
        self.make("app", r"""
            elf lib/libapp.so 'asm(".text; table: .byte 0xc5, 0xfc, 0x10, 0xc8, 0x06, 0x07");
                int f(unsigned x) { return __builtin_ctz(x); }' -O2
        """)
        self.assertPasses()


class Generations(AuditCase):
    def load_both(self, old, new):
        self.make("app", """
            elf lib/libwire.so.1 '%s'
            elf lib/libwire-3.so.200 '%s'
            elf bin/app "$MAIN" $top/lib/libwire.so.1 $top/lib/libwire-3.so.200 $LDFLAGS
        """ % (old, new))

    def test_names_that_differ_by_a_number_clash_if_they_share_an_api(self):
        self.load_both("int wire_open, wire_old;", "int wire_open, wire_new;")
        self.assertFinds("duplicate-library", "libwire.so.1", "libwire-3.so.200")

    def test_siblings_that_share_one_helper_pass(self):
        self.load_both("int a1, a2, a3, a4, helper;", "int b1, b2, b3, b4, helper;")
        self.assertPasses()
