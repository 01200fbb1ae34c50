"""The word `modules`, with the real module systems.

Debian cannot install Lmod and Environment Modules together. HPCBUILD_TEST_MODULECMD names unpacked copies
of modulecmd.tcl to try as well.
"""
import os
import shlex
import shutil
import unittest

from building import BuildCase, built
from support import Case

LMOD = "/usr/share/lmod/lmod/libexec/lmod"
INSTALLED = [LMOD, "/usr/lib/x86_64-linux-gnu/modulecmd.tcl", "/usr/share/Modules/libexec/modulecmd.tcl"]
SYSTEMS = [path for path in INSTALLED + os.environ.get("HPCBUILD_TEST_MODULECMD", "").split(":")
           if os.path.isfile(path)]
MPI = 'compiler_bound { because = "Fortran modules" }\nmodulefile { family = "MPI" }\n'
HIERARCHY = 'modules { root = "/opt/modules", name = "{name}/{version}", hierarchy = true }\n'
OTHER = 'compiler "other" { cc = "cc" }\n'
# Each MPI's `launch` prints its own prefix.
LAUNCH = """
    mkdir -p "$DESTDIR$PREFIX/bin"
    printf '#!/bin/sh\\necho %s\\n' "${PREFIX##*/}" >"$DESTDIR$PREFIX/bin/launch"
    chmod +x "$DESTDIR$PREFIX/bin/launch"
"""


@unittest.skipUnless(SYSTEMS, "neither Lmod nor Environment Modules is installed")
class Loading(BuildCase):
    def mpi(self, name, versions="1.0"):
        self.package(name, versions, MPI, LAUNCH)

    def session(self, system, script, path="/opt/modules"):
        """Runs a shell on the node, with the function `module`. A refused `module load` does not end it."""
        command = system if system == LMOD else "tclsh " + shlex.quote(system)
        start = 'module() { eval "$(%s sh "$@")" || true; }; export MODULEPATH=%s\n' % (command, path)
        return self.node.execute("sh", "-c", start + script).out.split()

    def test_a_compiler_reveals_its_mpis_and_only_one_of_each_is_loaded(self):
        self.mpi("alpha", "1.0 2.0")
        self.mpi("beta")
        self.site("alpha:1", "alpha:2", "alpha:2 %other", "beta", words=OTHER + HIERARCHY)
        self.publish()
        self.dnf("install", "stack-site")
        for system in SYSTEMS:
            with self.subTest(system):
                shown = self.session(system, """
                    state() { echo "$LOADEDMODULES=$(launch)"; }
                    module load alpha/2.0; state
                    module load gcc/site; module load alpha/1.0; state
                    module load beta; state
                    module purge; module load gcc/site; module load alpha/2.0; module load other/site; state
                    module purge; module load other/site; module load beta; module load alpha; state
                    echo "$MODULEPATH"; module purge; echo "$MODULEPATH"
                """)
                self.assertEqual(shown[:2], ["=", "gcc/site:alpha/1.0=alpha1"])
                # Lmod swaps the two modules, and Environment Modules refuses the second.
                swapped = ["gcc/site:beta/1.0=beta", "other/site:alpha/2.0=alpha2-other"]
                refused = ["gcc/site:alpha/1.0=alpha1", "gcc/site:alpha/2.0=alpha2"]
                self.assertEqual(shown[2:4], swapped if system == LMOD else refused)
                self.assertEqual(shown[4:], [
                    "other/site:alpha/2.0=alpha2-other",
                    "/opt/modules-deps/site/mpi/other/alpha2:/opt/modules-deps/site/compiler/other:/opt/modules",
                    "/opt/modules"])
                # Some systems reload the MPI, some unload it, and some refuse the switch.
                switched = self.session(system, """
                    module load gcc/site; module load alpha/2.0; module switch gcc/site other/site
                    echo "$LOADEDMODULES=$(launch)"
                """)
                self.assertIn(switched[0], (swapped[1], "other/site=", refused[1]))

    def test_an_mpi_reveals_what_is_built_on_it(self):
        self.library("alpha", words=MPI)
        self.program("app", links=["alpha"])
        self.program("tool")
        self.site("app", "tool", words="modules { root = '/opt/modules', hierarchy = true }")
        self.publish()
        self.dnf("install", "app-site", "tool-site")
        self.write(self.node.root / "opt/modules-deps/site/mpi/gcc/alpha/ours/1", "#%Module\n")
        for system in SYSTEMS:
            shown = self.session(system, """
                module load tool; module load app; module load ours; echo "$LOADEDMODULES"
                for name in gcc alpha app ours; do module load $name; done; echo "$LOADEDMODULES"
            """)
            self.assertEqual(shown, ["tool/site", "tool/site:gcc/site:alpha/site:app/site:ours/1"], system)

    def test_two_slots_of_a_library_are_not_loaded_together(self):
        self.package("lib", "1.0 2.0")
        self.site("lib:1", "lib:2", words="modules { root = '/opt/modules' }")
        self.publish()
        self.dnf("install", "stack-site")
        for system in SYSTEMS:
            loaded = self.session(system, 'module load lib1/site; module load lib2/site; echo "$LOADEDMODULES"')
            self.assertIn(loaded, (["lib1/site"], ["lib2/site"]), system)

    def test_the_sites_own_compiler_module_is_loaded_even_if_it_has_the_same_name(self):
        self.mpi("alpha")
        compiler = 'compiler "other" { cc = "cc", module = "other/7" }\n'
        self.write(self.node.root / "opt/theirs/other/7",
                   '#%Module\nif {[info commands family] ne ""} { family compiler }\nsetenv LICENCE yes\n')
        for words, names in ((HIERARCHY, "other-site alpha"), ("modules { root = '/opt/modules' }", "alpha-other")):
            self.site("alpha %other", words=compiler + words)
            self.publish()
            self.dnf("install", "--best", "stack-site", "alpha-other-site")
            self.dnf("upgrade")
            for system in SYSTEMS:
                script = 'for name in %s; do module load $name; done; launch; echo "$LICENCE"' % names
                self.assertEqual(self.session(system, script, "/opt/theirs:/opt/modules"), ["alpha-other", "yes"],
                                 system)

    @unittest.skipUnless(shutil.which("gfortran"), "gfortran is not installed")
    def test_a_module_names_the_compiler_of_its_fortran_modules(self):
        self.package("lib", words='system "fortran"', files={"m.f90": "module m\nend module\n"},
                     script='$FC -c m.f90; install -D -m 644 m.mod "$DESTDIR$PREFIX/lib/m.mod"')
        self.site("lib")
        self.publish()
        self.dnf("install", "lib-site")
        shutil.copytree(str(self.node.root / "usr/share/modulefiles"), str(self.node.root / "opt/modules"))
        version = self.command("gcc", "-dumpfullversion").out.strip()
        for system in SYSTEMS:
            for command in ("whatis", "help"):
                shown = self.session(system, "module %s lib/site 2>&1" % command)
                self.assertHas(" ".join(shown), "Its Fortran modules were made by gcc " + version)


class Publishing(BuildCase):
    def setUp(self):
        super().setUp()
        self.package("alpha", words=MPI)
        self.package("tool")

    def test_one_package_alone_brings_what_makes_its_module_reachable(self):
        self.site("alpha", "tool", words=HIERARCHY)
        self.publish("--only", "alpha")
        self.dnf("install", "alpha-site")
        self.assertEqual(sorted(self.node.installed()), ["alpha-site", "modules-site"])
        script = self.node.root / "etc/profile.d/zz-modules-site.sh"
        shown = self.command("sh", "-c", '. "$0"; . "$0"; echo "$MODULEPATH"', script, env={"MODULEPATH": "/site"})
        self.assertEqual(shown.out, "/site:/opt/modules\n")
        self.assertTrue((self.node.root / "opt/modules/gcc/site").is_file())

    def test_a_new_root_compiles_nothing_and_moves_every_module_or_none(self):
        self.site("alpha", "tool", words=HIERARCHY)
        self.publish()
        self.dnf("install", "stack-site")
        self.edit("recipes/variants/site.lua", "/opt/modules", "/opt/moved")
        self.assertHas(self.publish("--only", "tool", code=1), "alpha-site", "modules-site(/opt/modules-deps")
        self.assertEqual(built(self.build("--variant", "site")), [])
        self.publish()
        self.dnf("upgrade", "--best", "tool-site")
        files = [path for path in self.node.files()
                 if path.startswith("opt/mo") and (self.node.root / path).is_file()]
        self.assertEqual(files, ["opt/moved-deps/site/compiler/gcc/alpha/1.0", "opt/moved/gcc/site",
                                 "opt/moved/tool/1.0"])

    def test_nodes_follow_when_the_word_is_added_and_removed(self):
        for words, arguments, module in (("", [], "usr/share/modulefiles/tool/site"),
                                         (HIERARCHY, [], "opt/modules/tool/1.0"),
                                         ("", ["--drop", "modules-site"], "usr/share/modulefiles/tool/site")):
            self.site("tool", words=words)
            self.publish(*arguments)
            self.dnf("upgrade" if self.node.installed() else "install", "--best", "stack-site", "tool-site")
            found = [path for path in self.node.files() if path.endswith(("tool/site", "tool/1.0"))]
            self.assertEqual(found, [module])


class Refusals(Case):
    def refused(self, words, *parts):
        self.variant("site", words)
        self.assertHas(self.hpcbuild("resolve", "--variant", "site", code=2), *parts)

    def test_two_modules_cannot_have_one_file(self):
        self.package("alpha", "1.0 2.0", MPI)
        self.refused(OTHER + 'stack { "alpha", "alpha %other" }\nmodules { name = "{name}/{version}" }',
                     "site.lua:3", "alpha%other", "/usr/share/modulefiles/alpha/2.0", "{compiler}")
        self.refused('stack { "alpha:1", "alpha:2" }\nmodules { name = "{name}", hierarchy = true }',
                     "alpha:1", "alpha:2", "site/compiler/gcc/alpha")
        self.refused('stack "alpha"\ncompiler "gcc" { cc = "cc" }\n' + HIERARCHY,
                     "the build root's gcc and the compiler gcc", "another name")

    def test_a_module_cannot_take_the_file_or_the_folder_of_one_of_the_base(self):
        self.package("lib")
        self.variant("below", 'stack "lib"\nmodules { name = "{name}/{version}" }')
        for pattern, path in (("{name}/{version}", "modulefiles/lib/1.0;"), ("{name}", "modulefiles/lib;"),
                              ("{name}/{version}/x", "modulefiles/lib/1.0;")):
            self.refused('builds_on "below"\nstack "lib"\nmodules { name = "%s" }' % pattern, "below's lib", path)

    def test_a_bad_root_or_name_is_refused_at_its_line(self):
        self.package("lib")
        for fields, cause in (
                ('root = "modules"', "absolute path"), ('root = "/opt/my modules"', "absolute path"),
                ('root = "/opt/$(x)"', "absolute path"), ('root = "/opt/.."', "for modules alone"),
                ('name = "{name}/{release}"', "placeholders of name"), ('name = "{version}"', "needs {name}"),
                ('name = "../{name}"', "does not fit"), ('name = "{name}/"', "does not fit"),
                ('name = "/{name}"', "does not fit"), ('name = "{name}.lua"', "in Tcl")):
            self.refused('stack "lib"\nmodules { %s }' % fields, "site.lua:2", cause)
        self.refused('stack "lib"\nmodules { root = "/m" }\nmodules { hierarchy = true }', "site.lua:3", "line 2")
