summary "Process Management Interface for Exascale: how launchers and MPI ranks talk"
license "BSD-3-Clause"
homepage "https://openpmix.org"

-- By itself, configure uses MUNGE if the build host has it. A pmix with MUNGE cannot talk to one without.
feature "munge" {
  about = "authenticate clients with MUNGE",
  on = "--with-munge", off = "--without-munge",
  proof_command = [[
    test -e {lib}/pmix/mca_psec_munge.so || pmix_info | grep -q 'psec: munge'
  ]],
}

depends "libevent >=2.0.21" { because = "configure refuses an older one", see = "config/pmix_setup_libevent.m4" }
depends "hwloc 1" { when = "2", because = "pmix 2 predates hwloc 2", see = "Spack's pmix package" }
depends "hwloc >=1.5" {
  when = ">=3 <4.2.7", because = "configure refuses an older one", see = "config/pmix_setup_hwloc.m4 in pmix 4.2.2",
}
depends "hwloc >=1.11" { when = ">=4.2.7", because = "configure refuses an older one", see = "VERSION in pmix 4.2.9" }
depends "hwloc >=2.1" { when = ">=6", because = "configure refuses an older one", see = "VERSION in pmix 6.0.0" }
system "zlib"
system "munge" { when = "+munge" }

-- The soname is libpmix.so.2 throughout, but upstream keeps the ABI only within an X.Y series.
abi { breaks = "minor", grows = "patch" }

configure {
  "--disable-static", "--disable-debug", "--without-tests-examples",
  "--with-libevent={libevent.prefix}", "--with-zlib",
}
configure "--with-hwloc={hwloc.prefix}" { when = ">=3" }
configure "--without-libev" { when = ">=3 <6" }
configure "--disable-python-bindings" { when = ">=4" }
configure "--disable-pmi-backward-compatibility" { when = "<4", because = "libpmi and libpmi2 are Slurm's" }
configure {
  "--without-curl", "--without-jansson", "--without-lustre", "--without-alps", "--without-tm", "--without-smtp",
} { when = ">=4 <=5.0.2 || >=6", optional = true, because = "configure would use any of these that the build host has" }
configure "--disable-devel-check" { when = ">=4.2" }
configure { "--disable-sphinx", "--without-zlibng" } { when = ">=5", optional = true }

function build(b)
  b:autotools()
end

plugins "lib/libmca_common_dstore.so.*" { when = "<4", hosts = "lib/libpmix.so.*" }
plugins "lib/pmix/*.so" { when = "<4", hosts = "lib/libpmix.so.*" }

subpackage "devel" { files = { "bin/pmixcc", "share/pmix/*-wrapper-data.txt" } }

spack { features = "munge" }

smoke_test [[ pmix_info | grep -q 'psec: native' ]] { when = ">=3" }

network_settings { file = "etc/pmix-mca-params.conf" }
-- A PMIx server listens only on loopback, unless remote tools are allowed.
network_path "ptl" {
  when = ">=4", ports = "ip", allow = "ptl_base_if_include=lo,{ports}", off = "ptl_base_if_include=lo",
  displaces = { "ptl_base_if_exclude", "ptl_tcp_if_exclude" },
}
network_path "ptl/tcp" {
  when = "<4", ports = "ip", allow = "ptl_tcp_if_include=lo,{ports}", off = "ptl_tcp_if_include=lo",
  displaces = "ptl_tcp_if_exclude",
}

local follows_links = "<3.1.7 || >=3.2 <3.2.5 || >=4 <4.1.3 || >=4.2 <4.2.6"
advisory "CVE-2023-41915" {
  when = follows_links .. " || 5.0.0", severity = "important",
  about = "a local user can take over any file where the server runs as root, as it does under Slurm",
  see = "https://nvd.nist.gov/vuln/detail/CVE-2023-41915",
}
patch "patches/pmix-chown-follows-no-link.patch" { when = follows_links, fixes = "CVE-2023-41915" }

installed {
  prefixes = { "/usr", "/opt/pmix*", "/opt/ohpc/admin/pmix" },
  headers = { "pmix.h", "pmix_server.h" },
  libraries = "libpmix.so",
  files = { "{include}/pmix*", "{lib}/pmix", "{lib}/pkgconfig/pmix.pc", "share/pmix", "bin/pmixcc" },
  version_file = "pmix_version.h",
  version = function(header)
    return macro(header, "PMIX_VERSION_MAJOR") .. "." .. macro(header, "PMIX_VERSION_MINOR")
      .. "." .. macro(header, "PMIX_VERSION_RELEASE")
  end,
  rpm = "pmix",
}

local function tarball(version)
  return ("https://github.com/openpmix/openpmix/releases/download/v%s/pmix-%s.tar.bz2"):format(version, version)
end

upstream {
  git = "https://github.com/openpmix/openpmix.git", tag = "v{version}",
  url = "https://github.com/openpmix/openpmix/releases/download/v{version}/pmix-{version}.tar.bz2",
}

release "6.1.0" { url = tarball "6.1.0",
  sha256 = "bb9021c8e100a376f5070ecca727f83a29b5f652dfe381793b88daa79a3b98a2" }
release "6.0.0" { url = tarball "6.0.0",
  sha256 = "bfe969966d0ce82e032739cac286239bd5ad74a831d7adae013284919f125318" }
release "5.0.11" { url = tarball "5.0.11",
  sha256 = "e10baa9821882140ebd134051702d65b1561fe91954d3978f7ea2c4e4cd36e7f" }
release "5.0.10" { url = tarball "5.0.10",
  sha256 = "78663f6b932589d68e24feaf7f8a948d60be68d91965f3effbacb4cd88cf9a95" }
release "5.0.8" { url = tarball "5.0.8",
  sha256 = "bf5f0a341d0ec7f465627a7570f4dcda3b931bc859256428a35f6c72f13462d0" }
-- Debian's tarball of 5.0.7 lacks the macros of config/oac, so it cannot be a fallback.
release "5.0.7" { url = tarball "5.0.7", built = true,
  sha256 = "b9e6ad482fcdcb58c9b9553ae56956b6d7df875d5605b6ecb96adaff16b2b07a" }
release "5.0.6" { url = tarball "5.0.6",
  sha256 = "ea51baa0fdee688d54bc9f2c11937671381f00de966233eec6fd88807fb46f83" }
release "5.0.5" { url = tarball "5.0.5", date = "2024-12-15", built = true,
  sha256 = "a12e148c8ec4b032593a2c465a762e93c43ad715f3ceb9fbc038525613b0c70d",
  fallback = {
    apt = "openmpi", suite = "trixie", inside = "3rd-party/openpmix",
    sha256 = "97f10c04e9b9a1771db3fd005009e4c07afa3ce739f940e41eb0fc7397cb9473",
  },
}
release "5.0.2" { url = tarball "5.0.2",
  sha256 = "28227ff2ba925da2c3fece44502f23a91446017de0f5a58f5cea9370c514b83c" }
release "4.2.9" { url = tarball "4.2.9",
  sha256 = "6b11f4fd5c9d7f8e55fc6ebdee9af04b839f44d06044e58cea38c87c168784b3" }
release "4.2.8" { url = tarball "4.2.8",
  sha256 = "09b442878e233f3d7f11168e129b32e5c8573c3ab6aaa9f86cf2d59c31a43dc9" }
release "4.2.6" { url = tarball "4.2.6",
  sha256 = "10b0d5a7fca70272e9427c677557578ac452cea02aeb00e30dec2116d20c3cd0" }
release "4.2.2" { url = tarball "4.2.2", date = "2022-10-25", built = true,
  sha256 = "935b2f492e4bc409017f1425a83366aa72a7039605ea187c9fac7bb1371cd73c",
  fallback = {
    apt = "pmix", suite = "bookworm",
    sha256 = "4a534a8f87220c6f0d1b4b3195820f585ffaf3ceb8e21e40460d58439b81d47b",
    prepare = [[
      sed -i '/pmix_show_help.h"$/a #include "src/mca/base/pmix_mca_base_vari.h"' src/mca/base/pmix_mca_base_var.c
      ./autogen.pl
    ]],
    system = { "autotools", "flex" },
  },
}
release "4.1.2" { url = tarball "4.1.2",
  sha256 = "670d3a02b39fb2126fe8084174cf03c484e027b5921b5c98a851108134e2597a" }
-- No checksum of this release's tarball could be confirmed, so its source is the tag's commit.
release "3.2.5" {
  git = "https://github.com/openpmix/openpmix.git", commit = "29b6ce807c4e534f0a7a22844ac3830259e3d897",
  prepare = "./autogen.pl", system = { "autotools", "flex" },
}
release "3.2.3" { url = tarball "3.2.3",
  sha256 = "9b835f23c2f94a193c14012ee68b3657a61c568598cdd1212a3716b32d41a135" }
release "3.1.6" { url = tarball "3.1.6",
  sha256 = "3df0e0cb0cae67b59edba1d90f55d73467be8404874fe89056690739e039a840" }
release "3.1.5" { url = tarball "3.1.5",
  sha256 = "88934195174455df478b996313095df25b51d0caf5a5cce01b22f0ccdc6c5cf7" }
release "2.2.3" { url = tarball "2.2.3",
  sha256 = "6fa5d45eb089e29101190c645e986342a24a03a4ea3a936db0b120aafa45b1f0" }
