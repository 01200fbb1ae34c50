summary "Open MPI, an implementation of the Message Passing Interface"
license "BSD-3-Clause"
homepage "https://www.open-mpi.org"

-- Features

feature "fortran" {
  about = "mpif.h, use mpi and use mpi_f08", default = true,
  on = "--enable-mpi-fortran=usempif08", off = "--disable-mpi-fortran", proof = "lib/libmpi_usempif08.so*",
}
feature "ucx" {
  about = "point-to-point and one-sided traffic through UCX", when = ">=1.10.2",
  on = "--with-ucx={ucx.prefix}", off = "--without-ucx", proof = "lib/openmpi/mca_pml_ucx.so",
}
feature "ucx" {
  about = "point-to-point and one-sided traffic through UCX", when = ">=4", default = true,
  on = "--with-ucx={ucx.prefix}", off = "--without-ucx", proof = "lib/openmpi/mca_pml_ucx.so",
}
feature "verbs" {
  about = "InfiniBand and RoCE without UCX (btl/openib)", when = "<=4.1",
  on = "--with-verbs", off = "--without-verbs", proof = "lib/openmpi/mca_btl_openib.so",
}
feature "ofi" {
  about = "networks that libfabric drives", when = ">=1.10 <3.0.4",
  on = "--with-libfabric={libfabric.prefix}", off = "--without-libfabric", proof = "lib/openmpi/mca_mtl_ofi.so",
}
feature "ofi" {
  about = "networks that libfabric drives", when = ">=3.0.4",
  on = "--with-ofi={libfabric.prefix}", off = "--without-ofi", proof = "lib/openmpi/mca_mtl_ofi.so",
}
feature "mxm" {
  about = "Mellanox's messaging library before UCX", when = ">=1.5.4 <1.10",
  on = "--with-mxm={mxm.prefix}", off = "--without-mxm", proof = "lib/openmpi/mca_mtl_mxm.so",
}
feature "mxm" {
  about = "Mellanox's messaging library before UCX", when = ">=1.10 <=4.1",
  on = "--with-mxm={mxm.prefix}", off = "--without-mxm", proof = "lib/openmpi/mca_pml_yalla.so",
}
feature "hcoll" {
  about = "collectives through NVIDIA's hcoll", when = ">=1.7.3 <6",
  on = "--with-hcoll={hcoll.prefix}", off = "--without-hcoll", proof = "lib/openmpi/mca_coll_hcoll.so",
}
feature "fca" {
  about = "collectives through Mellanox's FCA, hcoll's forerunner", when = ">=1.5 <=4.1",
  on = "--with-fca={fca.prefix}", off = "--without-fca", proof = "lib/openmpi/mca_coll_fca.so",
}
feature "ucc" {
  about = "collectives through UCC", when = ">=4.1.4",
  on = "--with-ucc={ucc.prefix}", off = "--without-ucc", proof = "lib/openmpi/mca_coll_ucc.so",
}
feature "romio" {
  about = "ROMIO for MPI-IO, beside Open MPI's own OMPIO", when = ">=2",
  on = "--enable-io-romio", off = "--disable-io-romio", proof = "lib/openmpi/mca_io_romio*.so",
}

-- configure can print "CUDA support: no" and still succeed, so the proof asks the finished build.
local built_with_cuda = [[
  ompi_info --parsable --all | grep -q mpi_built_with_cuda_support:value:true
]]
feature "cuda" {
  about = "buffers in NVIDIA GPU memory", when = ">=1.7 <5",
  on = "--with-cuda={cuda.prefix}", off = "--without-cuda", proof_command = built_with_cuda,
}
feature "cuda" {
  about = "buffers in NVIDIA GPU memory", when = ">=5",
  on = { "--with-cuda={cuda.prefix}", "--with-cuda-libdir={cuda.stubs}" }, off = "--without-cuda",
  proof = "lib/openmpi/mca_accelerator_cuda.so", proof_command = built_with_cuda,
}

-- Dependencies. Open MPI's source bundles pmix, prrte, hwloc and libevent; those copies are never used.

local issue = "https://github.com/open-mpi/ompi/issues/"
local cross_version = "the PMIx cross-version matrix in Open MPI's wiki"

depends "pmix 1" { when = "2", because = "Open MPI 2 speaks only pmix 1", see = cross_version }
depends "pmix >=2" { when = "3", because = "Open MPI 3 dropped pmix 1", see = cross_version }
depends "pmix >=1.2" {
  when = "4", because = "configure refuses an older one", see = "config/opal_check_pmi.m4 in 4.1.4",
}
conflicts "pmix 4" {
  when = ">=3 <4.0.6 || >=4.1.0 <4.1.2",
  because = "it crashes or does not compile with pmix 4 before 4.0.6 and 4.1.2", see = issue .. "8335",
}
depends "pmix <=4.2.2" {
  when = ">=3 <=4.1.5", because = "pmix 4.2.3 broke Open MPI before 4.1.6", see = issue .. "11472",
}
depends "pmix >=4.2.0" { when = ">=5", because = "configure refuses an older one", see = "VERSION in 5.0.7" }

depends "prrte >=3.0.0" { when = ">=5", kind = "run", because = "mpirun starts prterun", see = "VERSION in 5.0.7" }

depends "hwloc >=1.5 <2" { when = "<=3.1", because = "hwloc 2 needs Open MPI 4", see = "Spack's openmpi package" }
depends "hwloc >=1.5" {
  when = "4", because = "configure refuses an older one", see = "opal/mca/hwloc/external/configure.m4 in 4.1.4",
}
depends "hwloc >=1.11 <3" {
  when = ">=5", because = "configure refuses any other", see = "config/opal_config_hwloc.m4 in 5.0.7",
}

depends "libevent" { when = "<5" }
depends "libevent >=2.0.21" { when = ">=5", because = "configure refuses an older one", see = "VERSION in 5.0.7" }

-- Dependencies of features

depends "ucx" { when = "+ucx" }
conflicts "ucx 1.8" {
  when = ">=4.0.6 +ucx", because = "ucx 1.8 corrupts data, so Open MPI refuses it", see = issue .. "8321",
}
conflicts "ucx 1.8.0" { when = "<4.0.6 +ucx", because = "ucx 1.8.0 corrupts data", see = issue .. "8321" }
depends "ucx >=1.9" {
  when = ">=5 +ucx", because = "configure refuses an older one", see = "config/ompi_check_ucx.m4 in 5.0.7",
}
depends "ucx +mt" { when = ">=3 +ucx", because = "MPI_THREAD_MULTIPLE needs it", see = "Spack's openmpi package" }
depends "ucx +cuda" {
  when = ">=3 +ucx +cuda", because = "GPU buffers are handed to ucx as they are", see = "Spack's openmpi package",
}

depends "hcoll >=3.2" {
  when = "<=1.10.0 +hcoll", symbols = { "hcoll_get_version", "hcoll_check_mem_release_cb_needed" },
  because = "hcoll 2.0 lacks hcoll_check_mem_release_cb_needed, so jobs fail",
  see = "https://www.open-mpi.org/community/lists/users/2015/12/28202.php", inferred = true,
}
depends "hcoll >=3.2" {
  when = ">=1.10.1 +hcoll", symbols = "hcoll_get_version",
  because = "hcoll 2.0 and 3.0 lack coll_alltoallv and coll_gatherv", see = issue .. "5839", inferred = true,
}

depends "libfabric" { when = "+ofi" }
depends "libfabric 1" {
  when = "<4.1.7 +ofi || >=5 <5.0.6 +ofi", because = "Open MPI does not compile against the headers of libfabric 2",
  see = "NEWS in 4.1.7",
}

depends "ucc" { when = "+ucc" }
depends "ucc >=1.2" { when = ">=5.0.5 +ucc", because = "ucc 1.1 lacks names that it uses", see = "ompi/mca/coll/ucc" }

depends "cuda" { when = "+cuda" }
depends "cuda >=12.2" {
  when = "4.1.7 +cuda", because = "4.1.7 does not compile against an older one; 4.1.8 does", see = issue .. "13005",
}

depends "mxm" { when = "+mxm" }
depends "fca" { when = "+fca" }

compiler_bound { because = "its Fortran modules and its wrappers belong to one compiler" }
conflicts "%gcc>=16" {
  when = ">=5 <=5.0.10", because = "GCC 16 cannot inline a function of part/persist", see = issue .. "13847",
}

system "fortran" { when = "+fortran" }
system "verbs" { when = "+verbs" }
system "zlib" { when = "<5" }

abi { breaks = "major", grows = "minor" }
abi { breaks = "minor", when = "1" } -- 1.8 and 1.10 have different sonames

-- Building

configure {
  "--disable-static", "--enable-dlopen", "--disable-oshmem", "--disable-mpi-java",
  "--with-hwloc={hwloc.prefix}", "--with-libevent={libevent.prefix}", "--with-slurm", "--with-cma",
}
configure {
  "--without-psm2", "--without-portals4", "--without-usnic", "--without-ugni", "--without-udreg",
  "--without-knem", "--without-xpmem", "--without-cray-xpmem", "--without-memkind", "--without-valgrind",
  "--without-tm", "--without-lsf", "--without-sge", "--without-alps",
  "--without-lustre", "--without-gpfs", "--without-pvfs2", "--without-ime",
} { optional = true, because = "configure would use any of these that the build host has" }
configure "--with-pmix={pmix.prefix}" { when = ">=2" }
configure "--disable-vt" { when = "1" }
configure "--enable-mpirun-prefix-by-default" { when = "<5" }
configure { "--disable-libompitrace", "--without-psm", "--without-pmi" } { when = "<5", optional = true }
configure "--with-prrte={prrte.prefix}" { when = ">=5" }
configure { "--disable-sphinx", "--without-rocm" } { when = ">=5", optional = true }
-- Only these components become plugins. The rest stay in the libraries, so a starting rank opens few files.
local optional_components = {
  "common-ucx", "pml-ucx", "osc-ucx", "coll-hcoll", "coll-ucc", "common-ofi", "btl-ofi", "mtl-ofi", "io-romio341",
  "accelerator-cuda", "btl-smcuda", "coll-cuda", "rcache-gpusm", "rcache-rgpusm",
}
configure("--enable-mca-dso=" .. table.concat(optional_components, ",")) {
  when = ">=5", because = "otherwise libmpi itself needs hcoll and ucx, and no program starts on a node without them",
}
-- Unless it is turned off, reachable/netlink is built on any host that has libnl's headers.
configure "--enable-mca-no-build=btl-uct,reachable-netlink" {
  when = ">=3", because = "btl/uct uses an API that changes with any ucx release; pml/ucx carries the same traffic",
}

function build(b)
  -- The wrappers get none of LDFLAGS, and users' programs too must find the compiler's run-time libraries.
  b:autotools { configure = b.compiler_ldflags ~= "" and "--with-wrapper-ldflags=" .. b.compiler_ldflags or nil }
end

-- Packages and checks

plugins { "lib/openmpi/*.so", "lib/libmca_common_*.so.*" } { when = "<5", hosts = "lib/libmpi.so.*" }

subpackage "devel" {
  files = {
    "bin/mpicc", "bin/mpiCC", "bin/mpic++", "bin/mpicxx", "bin/mpif77", "bin/mpif90", "bin/mpifort", "bin/ortecc",
    "bin/opal_wrapper", "share/openmpi/*-wrapper-data.txt",
  },
}
subpackage "hcoll" {
  summary = "hcoll collectives for Open MPI", feature = "hcoll", files = "lib/openmpi/mca_coll_hcoll.so",
}
subpackage "cuda" {
  summary = "CUDA components for Open MPI", feature = "cuda",
  files = { "lib/openmpi/mca_*cuda.so", "lib/openmpi/mca_rcache_*gpusm.so" },
}

requires_rpm "openssh-clients" { when = "<5" } -- outside a Slurm job, mpirun does not start without ssh

modulefile { family = "MPI", set = "MPI_HOME={prefix}" }

spack { provides = "mpi", features = { "fortran", "cuda", "romio" }, variants = "schedulers=slurm fabrics=cma ~vt" }
for _, fabric in ipairs { "ucx", "verbs", "ofi", "mxm", "hcoll", "fca", "ucc" } do
  spack { when = "+" .. fabric, variants = "fabrics=" .. fabric }
end

smoke_test [[
  echo '#include <mpi.h>
        int main(int argc, char **argv) {
          int one = 1, ranks = 0;
          MPI_Init(&argc, &argv);
          MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
          return MPI_Finalize() || ranks != 2;
        }' > ranks.c
  mpicc ranks.c -o ranks
  mpirun --oversubscribe --bind-to none --mca plm_rsh_agent false --mca pml ob1 -n 2 ./ranks
]]

local mpirun = "mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 --mca plm_rsh_agent false -n 2 "
local reduce = "mpicc reduce.c -o reduce\n" .. mpirun
test "reduce" { files = "tests/reduce.c", system = "toolchain", run = reduce .. "./reduce 2" }
-- Unless it is told otherwise, pml/ucx runs only on nodes that have an RDMA device.
test "reduce-ucx" {
  when = "+ucx", files = "tests/reduce.c", system = "toolchain",
  run = reduce .. "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any ./reduce 2",
}
test "reduce-dlopen" {
  when = ">=3", files = { "tests/reduce.c", "tests/open-reduce.c" }, system = "toolchain",
  run = "mpicc -shared -fPIC reduce.c -o reduce.so\ncc open-reduce.c -ldl -o reduce\n" .. mpirun .. "./reduce 2",
}
test "reduce-fortran" {
  when = "+fortran", files = "tests/reduce.f90", system = "fortran",
  run = "mpifort reduce.f90 -o reduce\n" .. mpirun .. "./reduce",
}
test "reduce-srun" {
  when = ">=2", needs = "slurm +pmix +munge", system = { "toolchain", "munged" },
  files = { "tests/reduce.c", "tests/slurm-cluster.sh" },
  run = "mpicc reduce.c -o reduce\nsh slurm-cluster.sh munge srun --mpi=pmix -n 2 ./reduce 2",
}

-- Known faults

local function patched_fault(name, fields)
  advisory(name) { when = fields.when, severity = "important", about = fields.about, see = fields.see }
  patch("patches/" .. name .. ".patch") { when = fields.when, fixes = name }
end

patched_fault("openmpi-unsigned-long-min-max", {
  when = "4.0.7 || >=4.1.2 <=4.1.4", about = "MPI_MIN and MPI_MAX treat MPI_UNSIGNED_LONG as signed",
  see = issue .. "10648",
})
patched_fault("openmpi-get-accumulate-result", {
  when = ">=4.1.1 <=4.1.4", about = "MPI_Get_accumulate can return wrong values into a buffer that is not contiguous",
  see = "NEWS in 4.1.5",
})
patched_fault("openmpi-size-of-queued-ack", {
  when = ">=5 <5.0.9", about = "pml/ob1 can overrun a buffer when the network has no room for an acknowledgement",
  see = "the release notes of 5.0.9",
})
patched_fault("openmpi-second-memory-framework", {
  when = "5.0 +ucx", about = "with UCX's components as plugins, MPI_Finalize crashes in Python and other programs "
    .. "that load libmpi with dlopen",
  see = "opal/mca/common/ucx/Makefile.am",
})

-- Network policy

network_settings { file = "etc/openmpi-mca-params.conf" }
-- Open MPI refuses an if_exclude beside an if_include. The policy uses if_include, so that a job can still name ports.
network_path "btl/tcp" {
  ports = "ip", allow = "btl_tcp_if_include={ports}", displaces = "btl_tcp_if_exclude", off = "btl=^tcp",
}
network_path "oob/tcp" {
  when = "<5", ports = "ip", allow = "oob_tcp_if_include={ports}", displaces = "oob_tcp_if_exclude",
}
network_path "btl/openib" {
  when = "<5 +verbs", ports = "rdma", libraries = "verbs", off = "btl=^openib",
  allow = { "btl_openib_if_include={ports}", "btl_openib_warn_nonexistent_if=0" },
  displaces = { "btl_openib_if_exclude", "btl_openib_ipaddr_include", "btl_openib_ipaddr_exclude" },
}
network_path "pml/ucx" { when = "+ucx", libraries = "ucx", off = "pml=^ucx" }
network_path "osc/ucx" { when = ">=3.1 +ucx", libraries = "ucx", off = "osc=^ucx" }
network_path "coll/hcoll" { when = "+hcoll", libraries = { "hcoll", "ucx", "mxm", "verbs" }, off = "coll=^hcoll" }
network_path "coll/ucc" { when = "+ucc", libraries = { "ucc", "ucx" }, off = "coll=^ucc" }
network_path "coll/fca" { when = "+fca", libraries = { "fca", "verbs" }, off = "coll=^fca" }
network_path "pml/yalla" { when = "+mxm", libraries = { "mxm", "verbs" }, off = "pml=^yalla" }
network_path "mtl/mxm" { when = "+mxm", libraries = { "mxm", "verbs" }, off = "mtl=^mxm" }
network_path "ofi" {
  when = "+ofi", libraries = { "ofi", "libfabric", "verbs" }, off = { "mtl=^ofi", "btl=^ofi,usnic" },
  ports = "all", because = "libfabric has no one setting for ports; avoid the library ofi",
}

-- Releases

local function tarball(version)
  local series = version:match("%d+%.%d+")
  return ("https://download.open-mpi.org/release/open-mpi/v%s/openmpi-%s.tar.bz2"):format(series, version)
end

upstream {
  git = "https://github.com/open-mpi/ompi.git", tag = "v{version}",
  url = "https://download.open-mpi.org/release/open-mpi/v{major}.{minor}/openmpi-{version}.tar.bz2",
}

release "5.0.10" { url = tarball "5.0.10",
  sha256 = "0acecc4fc218e5debdbcb8a41d182c6b0f1d29393015ed763b2a91d5d7374cc6" }
release "5.0.9" { url = tarball "5.0.9",
  sha256 = "dfb72762531170847af3e4a0f21d77d7b23cf36f67ce7ce9033659273677d80b" }
release "5.0.8" { url = tarball "5.0.8",
  sha256 = "53131e1a57e7270f645707f8b0b65ba56048f5b5ac3f68faabed3eb0d710e449" }
release "5.0.7" { url = tarball "5.0.7", date = "2025-02-14", built = true,
  sha256 = "119f2009936a403334d0df3c0d74d5595a32d99497f9b1d41e90019fee2fc2dd",
  fallback = {
    apt = "openmpi", suite = "trixie",
    sha256 = "97f10c04e9b9a1771db3fd005009e4c07afa3ce739f940e41eb0fc7397cb9473",
  },
}
release "5.0.6" { url = tarball "5.0.6",
  sha256 = "bd4183fcbc43477c254799b429df1a6e576c042e74a2d2f8b37d537b2ff98157" }
release "5.0.5" { url = tarball "5.0.5",
  sha256 = "6588d57c0a4bd299a24103f4e196051b29e8b55fbda49e11d5b3d32030a32776" }
release "5.0.3" { url = tarball "5.0.3",
  sha256 = "990582f206b3ab32e938aa31bbf07c639368e4405dca196fabe7f0f76eeda90b" }
release "4.1.8" { url = tarball "4.1.8",
  sha256 = "466f68e3132a1dc02710cc2011fafced8336d98359fa2dae4dddcfd5719f12a9" }
release "4.1.7" { url = tarball "4.1.7",
  sha256 = "54a33cb7ad81ff0976f15a6cc8003c3922f0f3d8ceed14e1813ef3603f22cd34" }
release "4.1.6" { url = tarball "4.1.6",
  sha256 = "f740994485516deb63b5311af122c265179f5328a0d857a567b85db00b11e415" }
release "4.1.5" { url = tarball "4.1.5",
  sha256 = "a640986bc257389dd379886fdae6264c8cfa56bc98b71ce3ae3dfbd8ce61dbe3" }
release "4.1.4" { url = tarball "4.1.4", date = "2022-05-26", built = true,
  sha256 = "92912e175fd1234368c8730c03f4996fe5942e7479bb1d10059405e7f2b3930d",
  fallback = {
    apt = "openmpi", suite = "bookworm",
    sha256 = "ddaee7dbdb01eb4fab1fda5b5e03e8bbff026711806c095c1f39bb410f99f263",
  },
}
release "4.1.1" { url = tarball "4.1.1",
  sha256 = "e24f7a778bd11a71ad0c14587a7f5b00e68a71aa5623e2157bafee3d44c07cda" }
release "4.0.7" { url = tarball "4.0.7",
  sha256 = "7d3ecc8389161eb721982c855f89c25dca289001577a01a439ae97ce872be997" }
release "3.1.6" { url = tarball "3.1.6",
  sha256 = "50131d982ec2a516564d74d5616383178361c2f08fdd7d1202b80bdf66a0d279" }
release "2.1.6" { url = tarball "2.1.6",
  sha256 = "98b8e1b8597bbec586a0da79fcd54a405388190247aa04d48e8c40944d4ca86e" }
release "1.10.7" { url = tarball "1.10.7",
  sha256 = "a089ece151fec974905caa35b0a59039b227bdea4e7933069e94bee4ed0e5a90" }
release "1.10.1" { url = tarball "1.10.1",
  sha256 = "7919ecde15962bab2e26d01d5f5f4ead6696bbcacb504b8560f2e3a152bfe492" }
release "1.10.0" { url = tarball "1.10.0",
  sha256 = "26b432ce8dcbad250a9787402f2c999ecb6c25695b00c9c6ee05a306c78b6490" }
release "1.8.8" { url = tarball "1.8.8",
  sha256 = "a28382d1e6a36f4073412dc00836ff2524e42b674da9caf6ca7377baad790b94" }
