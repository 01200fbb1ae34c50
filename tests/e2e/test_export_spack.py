"""`export spack`. Spack itself is not run: these tests read the file as Spack's manual describes it."""
import unittest

from support import Case

try:
    import yaml
except ImportError:
    yaml = None

BOUND = 'compiler_bound { because = "Fortran modules" }\n'


@unittest.skipUnless(yaml, "PyYAML is not installed")
class Export(Case):
    def export(self, variant="site"):
        packages = yaml.safe_load(self.hpcbuild("export", "spack", "--variant", variant).out)["packages"]
        externals = [external for package in packages.values() for external in package.get("externals", [])]
        self.by_id = {external["id"]: external for external in externals}
        self.assertEqual(len(self.by_id), len(externals))
        return packages

    def dependencies(self, external):
        return [self.by_id[edge["id"]]["spec"].split()[0] for edge in external.get("dependencies", [])]

    def test_a_recipe_gives_spacks_names_and_declarations_add_up(self):
        self.package("net", words="""
            feature "mt" { default = true }  feature "gpu" {}  feature "rdma" { default = true }
            spack { name = "lib-net", features = { "mt=threads", "gpu" }, variants = "+docs fabrics=tcp" }
            spack { when = "+rdma", variants = { "fabrics=verbs,tcp", "~docs" } }
            spack { when = "+gpu", variants = "fabrics=nvlink" }
        """)
        self.package("ours", words="spack { name = false }")
        self.package("no", words='depends "net"\ndepends "ours"')
        self.variant("site", 'stack "no"')
        packages = self.export()
        self.assertEqual(sorted(packages), ["lib-net", "no"])
        self.assertEqual(packages["lib-net"], {"buildable": False, "externals": [
            {"spec": "lib-net@1.0 +threads ~gpu ~docs fabrics=tcp,verbs", "prefix": "/opt/hpcbuild/site/net",
             "id": "site/net"}]})
        self.assertEqual(self.dependencies(packages["no"]["externals"][0]), ["lib-net@1.0"])

    def test_each_mpi_depends_on_its_own_compiler_and_slot_and_libraries_on_none(self):
        self.package("launch", "4.0 5.0")
        self.package("sched", words='depends "launch" { kind = "dlopen", each = true }')
        self.package("zeta", "1.0 2.0", BOUND + 'spack { provides = "mpi" }\n'
                     'depends "launch 4" { when = "1" }\ndepends "launch 5" { when = "2" }')
        self.package("alpha", words=BOUND + 'spack { provides = "mpi" }')
        self.variant("below", 'stack { "sched", "launch:4", "launch:5" }')
        self.variant("site", """
            builds_on "below"
            compiler "intel" { prefix = "/absent/oneapi/compiler/2024.2", cc = "icx", fc = "ifx", rpm = false,
                               version = "2024.2.1", module = "intel/2024.2" }
            stack { "zeta:1", "zeta:2 %intel", "alpha" }
        """)
        packages = self.export()
        gcc = "gcc@" + self.command("gcc", "-dumpfullversion").out.strip()
        copies = packages["zeta"]["externals"]
        self.assertEqual({external["prefix"]: self.dependencies(external) for external in copies},
                         {"/opt/hpcbuild/site/zeta1": [gcc, "launch@4.0"],
                          "/opt/hpcbuild/site/zeta2-intel": ["intel-oneapi-compilers@2024.2.1", "launch@5.0"]})
        self.assertEqual(packages["sched"]["externals"],
                         [{"spec": "sched@1.0", "prefix": "/opt/hpcbuild/below/sched", "id": "site/sched"}])
        programs = "/absent/oneapi/compiler/2024.2/bin/"
        self.assertEqual(packages["intel-oneapi-compilers"], {"externals": [{
            "spec": "intel-oneapi-compilers@2024.2.1", "prefix": "/absent/oneapi", "id": "site/%intel",
            "modules": ["intel/2024.2"],
            "extra_attributes": {"compilers": {"c": programs + "icx", "fortran": programs + "ifx"}}}]})
        self.assertEqual(packages["all"], {"providers": {"mpi": ["zeta", "alpha"]}})
        self.assertEqual(packages["mpi"], {"buildable": False})
        self.assertFalse((self.project / "locks").exists())

    def test_the_bundled_site_is_described_in_spacks_words(self):
        packages = self.export("campus")
        specs = [external["spec"].split() for external in packages["openmpi"]["externals"]]
        self.assertEqual({spec[0] for spec in specs}, {"openmpi@4.1.4", "openmpi@5.0.7"})
        for spec in specs:
            self.assertLessEqual({"+fortran", "~cuda", "fabrics=cma,ucx", "schedulers=slurm"}, set(spec))
        self.assertHas(packages["mpich"]["externals"][0]["spec"], "netmod=ucx", "pmi=pmix")
        self.assertHas(packages["ucx"]["externals"][0]["spec"], "+thread_multiple")

    def test_gfortran_is_not_offered_as_a_part_of_clang(self):
        self.package("lib")
        self.variant("site", 'stack "lib %mixed"\ncompiler "mixed" { prefix = "/absent", cc = "clang", '
                             'fc = "gfortran", version = "18.1.8", rpm = false }')
        packages = self.export()
        self.assertEqual(packages["llvm"]["externals"][0]["spec"], "llvm@18.1.8 +clang ~flang")
        self.assertEqual(packages["lib"]["externals"][0]["dependencies"],
                         [{"id": "site/%mixed", "deptypes": "build", "virtuals": "c"}])

    def test_what_spack_could_not_read_is_refused(self):
        self.variant("site", 'stack "lib"')
        for fields, cause in (('features = "gpu"', "gpu"), ('variants = "-static"', "~NAME"),
                              ('variants = "+a+b"', "spaces between"), ('name = "a b"', "Spack's names")):
            self.package("lib", words="spack { %s }" % fields)
            self.assertHas(self.hpcbuild("export", "spack", "--variant", "site", code=2), "lib.lua:", cause)
        self.assertHas(self.hpcbuild("export", "easybuild", code=2), "export spack")

    def test_a_compiler_of_unknown_version_is_refused(self):
        self.package("lib")
        self.variant("site", 'compiler "new" { prefix = "/absent", cc = "gcc", rpm = false }\nstack "lib %new"')
        result = self.hpcbuild("export", "spack", "--variant", "site", code=2)
        self.assertHas(result, "site.lua:1", "version")
        self.assertEqual(result.out, "")
