summary "PMIx Reference RunTime Environment: the launcher behind Open MPI 5's mpirun"
license "BSD-3-Clause"
homepage "https://docs.prrte.org"

depends "pmix >=4.2.4" { when = "3", because = "configure refuses an older one", see = "VERSION in prrte 3.0.8" }
depends "pmix <=5" { when = "3", because = "pmix 6 goes with prrte 4", see = "Spack's prrte package" }
depends "pmix >=6.0" { when = "4.0", because = "prrte 4.0 is written for pmix 6.0", see = "Spack's prrte package" }
depends "pmix >=6.1" { when = ">=4.1", because = "prrte 4.1 is written for pmix 6.1", see = "Spack's prrte package" }
conflicts "pmix >=4.2.5 <=4.2.7" {
  when = "3.0.5", because = "both declare pmix_getline, so prrte does not compile",
  see = "https://github.com/openpmix/prrte/pull/1957",
}
depends "hwloc >=1.11" { because = "configure refuses an older one", see = "VERSION in prrte 3.0.8" }
depends "hwloc >=2.1" { when = ">=4", because = "configure refuses an older one", see = "VERSION in prrte 4.0.0" }
depends "libevent >=2.0.21" { because = "configure refuses an older one", see = "VERSION in prrte 3.0.8" }

abi { breaks = "major", grows = "minor" }

configure {
  "--disable-static", "--disable-debug", "--disable-devel-check", "--with-slurm",
  "--with-pmix={pmix.prefix}", "--with-hwloc={hwloc.prefix}", "--with-libevent={libevent.prefix}",
}
configure {
  "--disable-sphinx", "--without-libev", "--without-tm", "--without-pbs", "--without-lsf", "--without-sge",
  "--without-alps",
} { optional = true, because = "configure would use any of these that the build host has" }
configure "--without-pals" { when = ">=4", optional = true }
configure "--enable-mca-no-build=prtereachable-netlink" { because = "it would be built wherever libnl's headers are" }
configure "--enable-prte-prefix-by-default" { because = "other nodes then find prted with no PATH set" }

function build(b)
  b:autotools()
end

subpackage "devel" { files = "bin/pcc" } -- a link to pmixcc

requires_rpm "openssh-clients" -- outside a Slurm job, prterun reaches other nodes with ssh

spack { variants = "schedulers=slurm" }

smoke_test [[ test "$(prterun --map-by :oversubscribe -n 2 echo up | grep -c up)" = 2 ]]

test "ranks" {
  run = [[
    prterun --map-by :oversubscribe -n 2 printenv PMIX_RANK > ranks
    test "$(sort ranks | tr -d '\n')" = 01
  ]],
}

network_settings { file = "etc/prte-mca-params.conf" }
-- prrte uses the loopback interface only on a host that has no other.
network_path "oob/tcp" {
  ports = "ip", allow = "prte_if_include=lo,{ports}", displaces = { "prte_if_exclude", "oob_tcp_if_exclude" },
}

advisory "prrte-missing-cache-level" {
  when = "4.1.0", severity = "moderate", about = "crashes on a node whose cores differ and that lacks a cache level",
  see = "https://github.com/openpmix/prrte/pull/2417",
}
patch "patches/prrte-missing-cache-level.patch" { when = "4.1.0", fixes = "prrte-missing-cache-level" }

local function tarball(version)
  return ("https://github.com/openpmix/prrte/releases/download/v%s/prrte-%s.tar.bz2"):format(version, version)
end

upstream {
  git = "https://github.com/openpmix/prrte.git", tag = "v{version}",
  url = "https://github.com/openpmix/prrte/releases/download/v{version}/prrte-{version}.tar.bz2",
}

release "4.1.0" { url = tarball "4.1.0",
  sha256 = "285ad62b670075708b9fcfe14c54baa599733bc274d10502a82e8eebba0b7c70" }
release "4.0.0" { url = tarball "4.0.0",
  sha256 = "3c2ec961e0ba0c99128c7bf3545f4789d55a85a70ce958e868ae5e3db6ed4de4" }
release "3.0.14" { url = tarball "3.0.14",
  sha256 = "c3d8e8f79d7498dd18bb0e3fd5a2b761922c3e1e67b94a23d3ae6c4b6f8e8d0e" }
release "3.0.13" { url = tarball "3.0.13",
  sha256 = "635a546b3d3cfa587f4122bfaa0038df07b56381ffd649e57b089893712fa231" }
release "3.0.11" { url = tarball "3.0.11",
  sha256 = "37af5a82d333a54c0bac358f06c194427b7dbfa7b8b85f2ddd1145acf71cfdd4" }
release "3.0.8" { url = tarball "3.0.8", date = "2024-12-15", built = true,
  sha256 = "e798192fa0ab38172818a109a6c89bcc37e4b1123ca150d8c115dee5231750de",
  fallback = {
    apt = "openmpi", suite = "trixie", inside = "3rd-party/prrte",
    sha256 = "97f10c04e9b9a1771db3fd005009e4c07afa3ce739f940e41eb0fc7397cb9473",
  },
}
release "3.0.5" { url = tarball "3.0.5",
  sha256 = "75ce732b02f3bc7eff5e51b81469e4373f1effc6a42d8445e2935d3670e58c8e" }
