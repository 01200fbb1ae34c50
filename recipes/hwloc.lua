summary "Portable view of a machine's cores, caches, memory and devices"
license "BSD-3-Clause"
homepage "https://www.open-mpi.org/projects/hwloc/"

feature "cuda" {
  about = "list NVIDIA GPUs through the CUDA runtime",
  on = "--enable-cuda", off = "--disable-cuda", proof = "lib/hwloc/hwloc_cuda.so",
}
feature "nvml" {
  about = "list NVIDIA GPUs and NVLinks through the driver",
  on = "--enable-nvml", off = "--disable-nvml", proof = "lib/hwloc/hwloc_nvml.so",
}

depends "cuda" { when = "+cuda" }
depends "cuda" { when = "+nvml" }
system "pciaccess"
system "ncurses"
system "numa" { when = "1" }

abi { breaks = "major", grows = "minor" }
abi { breaks = "patch", when = "2.0.0" } -- upstream gave 2.0.0 a different soname by mistake

configure { "--disable-static", "--enable-pci" }
configure {
  "--disable-libxml2", "--disable-libudev", "--disable-cairo", "--without-x", "--disable-gl", "--disable-opencl",
} { optional = true, because = "configure would use any of these that the build host has" }
configure "--disable-rsmi" { when = ">=2.3" }
configure "--disable-levelzero" { when = ">=2.5" }
-- configure finds the CUDA toolkit through CPPFLAGS and LDFLAGS, since --with-cuda=DIR looks only in DIR/lib64.
for _, gpu in ipairs { "+cuda", "+nvml -cuda" } do
  configure "--enable-plugins=cuda,nvml" { when = gpu, because = "libhwloc must load on nodes with no GPU" }
end

function build(b)
  b:autotools()
end

plugins "lib/hwloc/*.so" { hosts = "lib/libhwloc.so.*" }
subpackage "cuda" { summary = "CUDA plugin for hwloc", feature = "cuda", files = "lib/hwloc/hwloc_cuda.so" }
subpackage "nvml" { summary = "NVML plugin for hwloc", feature = "nvml", files = "lib/hwloc/hwloc_nvml.so" }

spack { features = { "cuda", "nvml" }, variants = "libs=shared +pci ~libxml2" }

smoke_test [[ test "$(hwloc-calc --input 'socket:2 core:3 pu:1' --number-of core all)" = 6 ]]

test "binding" {
  run = [[
    # The kernel must agree with hwloc on the processor that a process is bound to.
    processor=$(hwloc-calc --physical-output --intersect pu "$(hwloc-bind --get)" | cut -d, -f1)
    hwloc-bind --physical "pu:$processor" -- grep -x "Cpus_allowed_list:.$processor" /proc/self/status
  ]],
}

advisory "hwloc-read-only-environ" {
  when = ">=2.5 <=2.7.0", severity = "important",
  about = "puts a read-only string into the environment, so a launcher that edits its environment crashes",
  see = "https://github.com/openpmix/openpmix/issues/2450",
}
advisory "CVE-2022-47022" {
  when = ">=2.1 <2.9.3", severity = "low", about = "binding a process crashes it if memory has run out",
  see = "https://github.com/open-mpi/hwloc/issues/544",
}
patch "patches/hwloc-check-cpu-alloc.patch" { when = ">=2.1 <2.9.3", fixes = "CVE-2022-47022" }

installed {
  prefixes = { "/usr", "/opt/ohpc/pub/libs/hwloc" },
  headers = "hwloc.h",
  libraries = "libhwloc.so",
  files = { "{include}/hwloc", "{lib}/hwloc", "{lib}/pkgconfig/hwloc.pc" },
  version_file = "hwloc/autogen/config.h",
  version = function(header) return macro(header, "HWLOC_VERSION") end,
  rpm = "hwloc-libs",
}

local function tarball(version, compression)
  local series = version:match("%d+%.%d+")
  return ("https://download.open-mpi.org/release/hwloc/v%s/hwloc-%s.tar."):format(series, version)
    .. (compression or "gz")
end

upstream {
  git = "https://github.com/open-mpi/hwloc.git", tag = "hwloc-{version}",
  url = "https://download.open-mpi.org/release/hwloc/v{major}.{minor}/hwloc-{version}.tar.gz",
}

release "2.14.0" { url = tarball("2.14.0", "bz2"), date = "2026-06-05", built = true,
  sha256 = "966b9bb3e9f29f8d65ce8d106779e457f40e246a645e584b100772a42f9ae94b",
  fallback = {
    apt = "hwloc", suite = "trixie-backports",
    sha256 = "966b9bb3e9f29f8d65ce8d106779e457f40e246a645e584b100772a42f9ae94b",
  },
}
release "2.13.0" { url = tarball "2.13.0",
  sha256 = "1514a5253f0a5c23bc006d3bdd30a6f6125c9a8dc9b5fa4984913d1fff45315d" }
release "2.12.2" { url = tarball "2.12.2",
  sha256 = "ff7d309fdff7ceddfe15c1e79eaff25f3126a134f29f44d4e85571f187a6bab8" }
release "2.12.0" { url = tarball("2.12.0", "bz2"), date = "2025-02-17", built = true,
  sha256 = "06a0a2bdc0a5714e839164683846a0e936a896213758e9d37e49e232b89c58d4",
  fallback = {
    apt = "hwloc", suite = "trixie",
    sha256 = "06a0a2bdc0a5714e839164683846a0e936a896213758e9d37e49e232b89c58d4",
  },
}
release "2.11.2" { url = tarball "2.11.2",
  sha256 = "866ac8ef07b350a6a2ba0c6826c37d78e8994dcbcd443bdd2b436350de19d540" }
release "2.11.1" { url = tarball "2.11.1",
  sha256 = "9f320925cfd0daeaf3a3d724c93e127ecac63750c623654dca0298504aac4c2c" }
release "2.10.0" { url = tarball "2.10.0",
  sha256 = "c7fd8a1404a9719c76aadc642864b9f77aed1dc1fc8882d6af861a9260ba240d" }
release "2.9.3" { url = tarball "2.9.3",
  sha256 = "5985db3a30bbe51234c2cd26ebe4ae9b4c3352ab788b1a464c40c0483bf4de59" }
release "2.9.0" { url = tarball "2.9.0", date = "2022-12-14", built = true,
  sha256 = "9d7d3450e0a5fea4cb80ca07dc8db939abb7ab62e2a7bb27f9376447658738ec",
  fallback = {
    apt = "hwloc", suite = "bookworm",
    sha256 = "b3fb1a43a14d8fbcd8e976de5ede2ea7ce1d768ed173adb33c7ceaaf098dc970",
  },
}
release "2.8.0" { url = tarball "2.8.0",
  sha256 = "20b2bd4df436827d8e50f7afeafb6f967259f2fb374ce7330244f8d0ed2dde6f" }
release "2.7.1" { url = tarball "2.7.1", built = true,
  sha256 = "4cb0a781ed980b03ad8c48beb57407aa67c4b908e45722954b9730379bc7f6d5",
  fallback = {
    apt = "openmpi", suite = "trixie", inside = "3rd-party/hwloc-2.7.1.tar.gz",
    sha256 = "97f10c04e9b9a1771db3fd005009e4c07afa3ce739f940e41eb0fc7397cb9473",
  },
}
release "2.4.1" { url = tarball "2.4.1",
  sha256 = "4267fe1193a8989f3ab7563a7499e047e77e33fed8f4dec16822a7aebcf78459" }
release "2.2.0" { url = tarball "2.2.0",
  sha256 = "2defba03ddd91761b858cbbdc2e3a6e27b44e94696dbfa21380191328485a433" }
release "2.0.4" { url = tarball "2.0.4",
  sha256 = "efadca880f5a59c6d5d6f7bc354546aa6f780d77cc2e139634c3de9564e7ce1f" }
release "1.11.13" { url = tarball "1.11.13",
  sha256 = "a8f781ae4d347708a07d95e7549039887f151ed7f92263238527dfb0a3709b9d" }
