"""Publishes the bundled `core` and `campus` from real sources, with one more compiler. Then dnf installs them,
and a user reaches each MPI through Lmod and runs jobs under Slurm. Builds go into your usual store."""
import argparse
import hashlib
import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

from site_node import SiteNode
from support import Case, remove_tree

SUITES = Path(__file__).resolve().parent / "suites"
TWO_RANKS = ["rank 0 of 2: sum 3", "rank 1 of 2: sum 3"]
# The compiler's module, the MPI's module, the MPI's prefix, and its PMIx.
MPIS = [
    ("gcc", "openmpi/4.1.4", "openmpi4", "pmix4"),
    ("gcc", "openmpi/5.0.7", "openmpi5", "pmix5"),
    ("gcc", "mpich/4.0.2", "mpich", "pmix5"),
    ("gcc15", "openmpi/5.0.7", "openmpi5-gcc15", "pmix5"),
]
CAMPUS = """extends "campus"
compiler "gcc15" { prefix = "%s", cc = "gcc", cxx = "g++", fc = "gfortran", rpm = false }
stack "openmpi:5 %%gcc15 5.0.7"
"""
GPU = """builds_on "core"
stack "ucx 1.13.1 +cuda"
external "cuda" { prefix = "/usr/local/cuda-12.2", from = "%s", rpm = false }
"""
UNOPTIMISED = 'amend "%s" (function() flags { cflags = "-O0 -g0", cxxflags = "-O0 -g0", fcflags = "-O0 -g0" }%s end)\n'


def digests(folder):
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in folder.rglob("*") if path.is_file()}


class WholeSite(Case):
    """All tests share one project, its two repositories, and one node."""
    options = None
    node = None

    def setUp(self):
        super().setUp()
        self.project = self.options.project
        self.env = dict(os.environ, HPCBUILD_SOURCE="distro")
        if not self.node:
            self.publish_and_install()

    def publish(self, variant, *arguments, **options):
        ccache = ["--ccache"] if self.options.quick else []
        return self.hpcbuild("rpm", "--variant", variant, "--json", *ccache, *arguments, **options)

    def repository(self, variant):
        return next(self.project.glob("dist/%s/*/repodata" % variant)).parent

    def publish_and_install(self):
        if self.options.quick:
            for name in ("libevent", "hwloc", "ucx", "pmix", "prrte", "slurm", "openmpi", "mpich"):
                more = ' configure "--enable-fast=O0"' if name == "mpich" else ""
                self.write("recipes/%s.lua" % name, UNOPTIMISED % (name, more))
        self.variant("campus", CAMPUS % self.options.gcc15)
        self.publish("core")
        self.publish("campus")
        node = SiteNode(self.options.nodes / "node", shared=[self.options.gcc15])
        node.root.dnf([self.repository("core"), self.repository("campus")], "install", "--best", "stack-core",
                      "slurm-core-slurmd", "slurm-core-slurmctld", "stack-campus-devel")
        WholeSite.node = node

    def in_slurm(self, compiler, mpi, script):
        """Runs a script in a cluster of one node, with nothing but `module load` to find the programs."""
        (self.node.work / "job").write_text(script)
        return self.node.log_in("module load slurm %s/campus %s\n./with-slurm.sh sh -e job" % (compiler, mpi)).out

    def test_all_mpis_share_one_slurm_ucx_and_hwloc(self):
        installed = self.node.root.installed()
        for name in ("slurm", "ucx", "hwloc"):
            copies = [rpm for rpm in installed if re.fullmatch(name + ".*-(core|campus)", rpm)]
            self.assertEqual(copies, [name + "-core"])
            self.assertEqual(list(self.repository("campus").glob(name + "*")), [])
        plugins = self.node.root.root.glob("opt/hpcbuild/core/slurm/lib/slurm/mpi_pmix_v*.so")
        self.assertEqual(sorted(path.name for path in plugins), ["mpi_pmix_v4.so", "mpi_pmix_v5.so"])
        in_core, in_campus = (self.hpcbuild("build", "--variant", variant, "--json").packages
                              for variant in ("core", "campus"))
        for name in ("ucx", "hwloc"):
            self.assertEqual(in_campus[name]["path"], in_core[name]["path"])

    def test_each_mpi_compiles_and_runs_c_and_fortran_under_srun(self):
        for compiler, mpi, prefix, pmix in MPIS:
            with self.subTest(prefix):
                shown = self.in_slurm(compiler, mpi, """
                    command -v mpicc
                    mpicc ranks.c -o in-c
                    mpifort ranks.f90 -o in-fortran
                    for program in in-c in-fortran; do srun --mpi=pmix_v%s -n 2 ./$program | sort; done
                    srun --mpi=pmix -n 2 ./in-c | sort
                """ % pmix[-1])
                self.assertEqual(shown.splitlines(), ["/opt/hpcbuild/campus/%s/bin/mpicc" % prefix] + TWO_RANKS * 3)

    def test_each_wrapper_calls_its_own_compiler_and_its_module_names_it(self):
        for compiler, cc in (("gcc15", self.options.gcc15 / "bin/gcc"), ("gcc", "gcc")):
            version = self.command(cc, "-dumpfullversion").out.strip()
            shown = self.node.log_in("""
                module load %s/campus openmpi/5.0.7
                mpifort -dumpfullversion; module whatis openmpi/5.0.7 2>&1
            """ % compiler).out
            self.assertEqual(shown.split()[0], version)
            self.assertRegex(shown, "Fortran modules were made by .*gcc " + re.escape(version))

    def test_lmod_keeps_one_compiler_and_one_mpi(self):
        shown = self.node.log_in("""
            module load openmpi/5.0.7 2>/dev/null || echo hidden
            module load gcc/campus mpich; module load openmpi/5.0.7; module load gcc15/campus
            echo "$LOADEDMODULES"; type -ap mpicc | grep /opt
        """).out
        self.assertEqual(shown.split(), ["hidden", "gcc15/campus:openmpi/5.0.7",
                                         "/opt/hpcbuild/campus/openmpi5-gcc15/bin/mpicc"])

    def test_hpcc_passes_its_own_checks_on_two_mpis(self):
        source = self.hpcbuild("build", "hpcc", "--recipes", SUITES, "--json", cwd=self.top).packages["hpcc"]["path"]
        self.command("cp", "-f", Path(source, "share/hpcc.tar"), self.node.work)
        for mpi in ("openmpi/4.1.4", "mpich/4.0.2"):
            with self.subTest(mpi):
                report = self.in_slurm("gcc", mpi, "./run-hpcc.sh /tmp/hpcc.tar").splitlines()
                for line in ("Success=1", "CommWorldProcs=2", "MPIRandomAccess_Errors=0", "PTRANS_residual=0"):
                    self.assertIn(line, report)
                self.assertTrue([line for line in report if "PASSED" in line])
                self.assertEqual([line for line in report if re.search("FAILED|[1-9][0-9]* tests .* failed", line)], [])

    def test_a_cuda_stack_leaves_the_base_untouched(self):
        before, installed = digests(self.repository("core")), self.node.root.installed("%{VERSION}-%{RELEASE}")
        self.variant("gpu", GPU % self.options.cuda)
        self.publish("gpu")
        self.assertEqual(digests(self.repository("core")), before)
        self.node.root.dnf([self.repository(name) for name in ("core", "campus", "gpu")], "install", "--best",
                           "stack-gpu", "ucx-gpu-cuda")
        now = self.node.root.installed("%{VERSION}-%{RELEASE}")
        self.assertEqual({name: now[name] for name in installed}, installed)
        with_cuda = self.node.root.root.glob("opt/hpcbuild/*/ucx/lib/ucx/libuct_cuda.so.0")
        self.assertEqual([path.parts[-5] for path in with_cuda], ["gpu"])

    def refused_change_of_core(self, words, *arguments):
        before = digests(self.repository("core")), digests(self.project / "locks")
        self.write(self.top / "change/variants/core.lua", 'extends "core"\n' + words)
        result = self.publish("core", "--recipes", self.top / "change", *arguments, code=1)
        self.assertEqual((digests(self.repository("core")), digests(self.project / "locks")), before)
        return result

    def test_the_base_cannot_drop_a_feature_that_an_mpi_needs(self):
        self.assertHas(self.refused_change_of_core('stack "ucx -mt"'), "openmpi5-campus", "feature:mt")

    def test_the_base_cannot_drop_a_symbol_that_only_an_mpi_uses(self):
        words = 'amend "hwloc" (function() flags { cppflags = "-Dhwloc_get_closest_objs=hwloc_renamed" } end)'
        result = self.refused_change_of_core(words, "--only", "hwloc")
        self.assertHas(result, "openmpi4-campus", "hwloc_get_closest_objs")


def main():
    parser = argparse.ArgumentParser(prog="whole_site", description=__doc__)
    parser.add_argument("gcc15", type=Path, help="a prefix with gcc, g++ and gfortran 15; make-gcc15 makes one")
    parser.add_argument("cuda", type=Path, help="a CUDA 12.2 toolkit with NVML; no GPU is needed")
    parser.add_argument("tests", nargs="*", metavar="WORD", help="run only the tests whose names hold a word")
    parser.add_argument("--project", type=Path, help="keep the project and its repositories in this folder")
    parser.add_argument("--quick", action="store_true", help="compile with -O0 -g0 and ccache")
    options = WholeSite.options = parser.parse_args()
    options.nodes = Path(tempfile.mkdtemp(prefix="hpcbuild-acceptance-"))
    options.project = (options.project or options.nodes / "project").resolve()
    options.gcc15, options.cuda = options.gcc15.absolute(), options.cuda.absolute()
    options.project.mkdir(exist_ok=True)
    names = [name for name in unittest.defaultTestLoader.getTestCaseNames(WholeSite)
             if not options.tests or any(word in name for word in options.tests)]
    try:
        result = unittest.TextTestRunner(verbosity=2).run(unittest.TestSuite(map(WholeSite, names)))
    finally:
        remove_tree(options.nodes)
    return 0 if names and result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
