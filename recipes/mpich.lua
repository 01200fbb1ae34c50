summary "MPICH, an implementation of the Message Passing Interface"
license "mpich2"
homepage "https://www.mpich.org"

-- Features

local function links_to(library)
  return ([[readelf -d {lib}/libmpi.so | grep -q 'NEEDED.*%s\.so']]):format(library)
end

feature "fortran" {
  about = "mpif.h, use mpi and use mpi_f08", default = true,
  on = "--enable-fortran=all", off = "--disable-fortran", proof = "lib/libmpifort.so*",
}
feature "ucx" {
  about = "traffic between nodes through UCX", default = true,
  on = "--with-ucx={ucx.prefix}", off = "--without-ucx", proof_command = links_to "libucp",
}
feature "ofi" {
  about = "traffic between nodes through libfabric",
  on = "--with-libfabric={libfabric.prefix}", off = "--without-libfabric", proof_command = links_to "libfabric",
}
feature "pmix" {
  about = "start ranks with srun --mpi=pmix or prrte, and not with MPICH's own Hydra", default = true,
  on = "--with-pmix={pmix.prefix}", off = "--with-pm=hydra", proof_command = links_to "libpmix",
}

-- Dependencies. MPICH's source bundles hwloc, ucx and libfabric; those copies are never used.

depends "hwloc >=2" { because = "configure refuses an older one", see = "confdb/aclocal_modules.m4 in 4.0.2" }
depends "mpich +ofi" { when = "-ucx", because = "MPICH needs ucx or libfabric", inferred = true }
depends "ucx >=1.9" {
  when = "+ucx", because = "configure refuses an older one", see = "src/mpid/ch4/netmod/ucx/subconfigure.m4",
}
depends "libfabric >=1.5" { when = "+ofi", because = "MPICH uses the API of 1.5", see = "Spack's mpich package" }
depends "pmix" { when = "+pmix" }
depends "prrte" { when = "+pmix", kind = "run", because = "mpiexec starts prterun", inferred = true }

compiler_bound { because = "its Fortran modules and its wrappers belong to one compiler" }

system "fortran" { when = "+fortran" }
system "python" -- configure generates some of the bindings

abi { breaks = "major", grows = "minor" }

-- Building

configure { "--disable-static", "--with-hwloc={hwloc.prefix}", "--enable-romio", "--with-file-system=ufs+nfs" }
configure "--with-device=ch4:ucx" { when = "+ucx -ofi" }
configure "--with-device=ch4:ofi" { when = "-ucx +ofi" }
configure "--with-device=ch4:ucx,ofi" {
  when = "+ucx +ofi", because = "jobs use ucx, unless they set MPIR_CVAR_CH4_NETMOD=ofi",
}
configure "--with-datatype-engine=dataloop" {
  because = "only GPU buffers need yaksa, which is slow to compile, and reduces unsigned types wrongly up to 4.0.2",
}
configure {
  "--without-cuda", "--without-hip", "--without-ze", "--without-nccl", "--without-rccl", "--without-ucc",
  "--without-hcoll", "--without-xpmem", "--without-netloc", "--without-slurm", "--without-pbs",
} { optional = true, because = "configure would use any of these that the build host has" }
flags {
  when = "4.0 +fortran %gcc", fcflags = "-std=legacy",
  because = "configure needs -fallow-argument-mismatch, which this implies, and which gfortran 8 lacks",
}
-- Unlike CFLAGS, this variable does not reach the wrappers.
configure "MPICHLIB_CFLAGS=-std=gnu17 -fpermissive" {
  when = "4.0 %gcc>=14",
  because = "GCC 14 refuses the old C of configure's tests, which then find no weak symbols and no __thread",
}

function build(b)
  b:autotools()
  if b:matches "+pmix" then
    -- With pmix, MPICH installs no launcher.
    b:sh(b:expand [[
      cd "$DESTDIR$PREFIX/bin"
      printf '#!/bin/sh\nexec "%s" "$@"\n' "{prrte.prefix}/bin/prterun" > mpiexec
      chmod +x mpiexec
      ln -s mpiexec mpirun
    ]], "install")
  end
end

-- Packages and checks

subpackage "devel" { files = { "bin/mpicc", "bin/mpic++", "bin/mpicxx", "bin/mpif77", "bin/mpif90", "bin/mpifort" } }

requires_rpm "openssh-clients" { when = "-pmix" } -- outside a Slurm job, Hydra reaches other nodes with ssh

modulefile { family = "MPI", set = "MPI_HOME={prefix}" }

spack { provides = "mpi", features = "fortran", variants = "device=ch4 datatype-engine=dataloop +romio ~libxml2" }
spack { when = "+ucx", variants = "netmod=ucx" }
spack { when = "-ucx", variants = "netmod=ofi" }
spack { when = "+pmix", variants = "pmi=pmix ~hydra" }

-- prterun reads this variable, and Hydra oversubscribes unasked.
local two_ranks = "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe mpiexec -n 2"

smoke_test([[
  echo '#include <mpi.h>
        int main(int argc, char **argv) {
          int one = 1, ranks = 0;
          MPI_Init(&argc, &argv);
          MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
          return MPI_Finalize() || ranks != 2;
        }' > ranks.c
  mpicc ranks.c -o ranks
  UCX_TLS=self,sm FI_PROVIDER=sockets ]] .. two_ranks .. " ./ranks")

local reduce = "mpicc reduce.c -o reduce\n"
test "reduce" { files = "tests/reduce.c", system = "toolchain", run = reduce .. two_ranks .. " ./reduce 2" }
-- MPIR_CVAR_NOLOCAL makes ranks on one node talk as if they were on two.
for _, network in ipairs { "ucx", "ofi" } do
  test("reduce-" .. network) {
    when = "+" .. network, files = "tests/reduce.c", system = "toolchain",
    run = reduce .. ("MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_CH4_NETMOD=%s %s ./reduce 2"):format(network, two_ranks),
  }
end
test "reduce-fortran" {
  when = "+fortran", files = "tests/reduce.f90", system = "fortran",
  run = "mpifort reduce.f90 -o reduce\n" .. two_ranks .. " ./reduce",
}
test "reduce-srun" {
  when = "+pmix", needs = "slurm +pmix +munge", system = { "toolchain", "munged" },
  files = { "tests/reduce.c", "tests/slurm-cluster.sh" },
  run = reduce .. "sh slurm-cluster.sh munge srun --mpi=pmix -n 2 ./reduce 2",
}

-- Network policy

network_settings { environment = true }
network_path "ch4/ucx" { when = "+ucx", libraries = "ucx", because = "build MPICH with -ucx +ofi" }
network_path "ch4/ofi" { when = "+ofi", libraries = { "ofi", "libfabric" }, because = "build MPICH with -ofi" }
network_path "hydra" { when = "-pmix", ports = "ip", allow = "HYDRA_IFACE={port}" }

-- Releases

local function tarball(version)
  return ("https://www.mpich.org/static/downloads/%s/mpich-%s.tar.gz"):format(version, version)
end

upstream {
  git = "https://github.com/pmodels/mpich.git", tag = "v{version}",
  url = "https://www.mpich.org/static/downloads/{version}/mpich-{version}.tar.gz",
}

release "5.0.1" { url = tarball "5.0.1",
  sha256 = "8c1832a13ddacf071685069f5fadfd1f2877a29e1a628652892c65211b1f3327" }
release "4.3.2" { url = tarball "4.3.2",
  sha256 = "47d774587a7156a53752218c811c852e70ac44db9c502dc3f399b4cb817e3818" }
release "4.2.3" { url = tarball "4.2.3",
  sha256 = "7a019180c51d1738ad9c5d8d452314de65e828ee240bcb2d1f80de9a65be88a8" }
release "4.0.2" { url = tarball "4.0.2", date = "2022-04-07", built = true,
  sha256 = "5a42f1a889d4a2d996c26e48cbf9c595cbf4316c6814f7c181e3320d21dedd42",
  fallback = {
    apt = "mpich", suite = "bookworm",
    sha256 = "b27039f964afeb6b8a3e009c56b441cbe368c26d6d6476ad3bb7190996875860",
  },
}
