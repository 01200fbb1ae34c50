summary "Unified Communication X: messaging over InfiniBand, RoCE, shared memory and TCP"
license "BSD-3-Clause"
homepage "https://openucx.org"

local verbs = {
  about = "InfiniBand and RoCE", default = true,
  off = { "--without-verbs", "--without-rdmacm" },
  proof = { "lib/ucx/libuct_ib.so*", "lib/ucx/libuct_rdmacm.so*" },
}
feature "verbs" {
  when = "<1.18", on = { "--with-verbs", "--with-rdmacm", "--with-mlx5-dv" },
  about = verbs.about, default = verbs.default, off = verbs.off, proof = verbs.proof,
}
feature "verbs" {
  when = ">=1.18", on = { "--with-verbs", "--with-rdmacm", "--with-mlx5" },
  about = verbs.about, default = verbs.default, off = verbs.off, proof = verbs.proof,
}
feature "cuda" {
  about = "buffers in NVIDIA GPU memory",
  on = "--with-cuda={cuda.prefix}", off = "--without-cuda",
  proof = { "lib/ucx/libuct_cuda.so*", "lib/ucx/libucm_cuda.so*" },
}
feature "mt" {
  about = "calls from several threads at once", default = true,
  on = "--enable-mt", off = "--disable-mt",
  proof_command = [[ucx_info -b | grep -Eq 'ENABLE_MT +1']],
}

depends "cuda" { when = "+cuda" }
conflicts "cuda 12.0" {
  when = "1.14.0 +cuda", because = "1.14.0 does not compile with CUDA 12.0",
  see = "https://github.com/openucx/ucx/issues/8936",
}
conflicts "cuda >=13" {
  when = "<1.19 +cuda", because = "CUDA 13 needs ucx 1.19",
  see = "https://github.com/openucx/ucx/issues/10788",
}
conflicts "%gcc>=15" {
  when = "<=1.18", because = "ucx includes omp.h as C, and GCC 15 has C++ templates there",
  see = "https://github.com/openucx/ucx/issues/10663",
}

system "verbs" { when = "+verbs" }
system "numa" { when = "<1.15" }

-- Only the UCP API has a stable ABI. UCT and UCS may change in any release; see ucc.lua and openmpi.lua.
abi { breaks = "major", grows = "minor" }

configure {
  "--disable-static", "--enable-cma",
  "--disable-logging", "--disable-debug", "--disable-assertions", "--disable-params-check",
  "--disable-gtest", "--disable-examples",
}
configure {
  "--without-gdrcopy", "--without-rocm", "--without-knem", "--without-xpmem", "--without-ugni", "--without-java",
} { optional = true, because = "configure would use any of these that the build host has" }
configure "--disable-optimizations" { because = "it would require the build host's own CPU" }
configure "--enable-numa" { when = "<1.15" }
configure "--disable-backtrace-detail" { when = "<1.12" }
configure "--without-fuse3" { when = ">=1.11" }
configure { "--without-bfd", "--without-go" } { when = ">=1.12" }
configure {
  "--without-mad", "--without-ze", "--without-efa", "--without-doca-gpunetio", "--without-gda", "--without-gaudi",
} { when = ">=1.16", optional = true }
flags { cflags = "-Wno-error", cxxflags = "-Wno-error", because = "a newer compiler's warnings would trip -Werror" }

function build(b)
  b:autotools()
end

subpackage "ib" {
  summary = "InfiniBand and RoCE transports for UCX", feature = "verbs",
  files = { "lib/ucx/libuct_ib*", "lib/ucx/libuct_rdmacm*" },
}
subpackage "cuda" { summary = "CUDA transports for UCX", feature = "cuda", files = "lib/ucx/*_cuda*" }

plugins "lib/libucm.so.*" { hosts = "lib/libucs.so.*" } -- libucm and libucs call each other
plugins "lib/ucx/libucx_perftest_*" { hosts = "bin/ucx_perftest" }

spack {
  features = { "verbs", "verbs=rdmacm", "cuda", "mt=thread_multiple" },
  variants = "libs=shared +cma ~examples ~optimizations",
}

smoke_test [[ UCX_TLS=self ucx_info -e -u t | grep -q 'lane.*self' ]]
smoke_test [[ ucx_info -d | grep -q 'Transport: posix' ]]

test "messages" {
  run = [[
    # Two processes exchange tagged messages, with the transports that ucx picks.
    ucx_perftest &
    server=$!
    for try in $(seq 60); do
      if ucx_perftest 127.0.0.1 -t tag_lat -s 65536 -n 10 -w 1; then wait $server; exit; fi
      sleep 0.5
    done
    exit 1
  ]],
}

advisory "ucx-1.8.0-corrupts-data" {
  when = "1.8.0", severity = "important", about = "corrupts data where TCP and shared memory are used together",
  see = "https://github.com/open-mpi/ompi/issues/8321",
}

network_settings { environment = true }
network_settings { environment = true, file = "etc/ucx/ucx.conf", when = ">=1.11" }
network_path "devices" { ports = "all", allow = "UCX_NET_DEVICES={ports}" }
network_path "uct/ib" { when = ">=1.12 +verbs", libraries = "verbs", off = "UCX_MODULES=^ib,rdmacm" }
network_path "uct/ib" { when = "<1.12 +verbs", libraries = "verbs", because = "UCX_MODULES came with 1.12" }

installed {
  prefixes = { "/usr", "/opt/ucx", "/opt/ohpc/pub/mpi/ucx-ohpc/*" },
  headers = { "ucp/api/ucp.h", "uct/api/version.h" },
  libraries = { "libucp.so", "libuct.so", "libucs.so", "libucm.so" },
  files = { "{include}/uc[mpst]", "{lib}/ucx", "{lib}/pkgconfig/ucx*.pc", "bin/ucx_info" },
  version_file = "uct/api/version.h",
  version = function(header)
    return macro(header, "UCT_VERNO_MAJOR") .. "." .. macro(header, "UCT_VERNO_MINOR")
      .. "." .. macro(header, "UCT_VERNO_PATCH")
  end,
  rpm = "ucx",
}

local function tarball(version)
  return ("https://github.com/openucx/ucx/releases/download/v%s/ucx-%s.tar.gz"):format(version, version)
end

upstream {
  git = "https://github.com/openucx/ucx.git", tag = "v{version}",
  url = "https://github.com/openucx/ucx/releases/download/v{version}/ucx-{version}.tar.gz",
}

release "1.22.0" { url = tarball "1.22.0",
  sha256 = "258941cddd14ca60d38c0d31b9b09ec1052c901086841011a498da8b55a3cb24" }
release "1.20.1" { url = tarball "1.20.1",
  sha256 = "545c419a7b5e04643cb8bff5a19b3b5071a8f8f0605f1e8efb36f8f3d7bfb9d3" }
release "1.19.1" { url = tarball "1.19.1",
  sha256 = "dea5d821fce05b6ffe175a74e6e148386dd85791409fc71242f3d1369100fd8a" }
release "1.18.1" { url = tarball "1.18.1",
  sha256 = "8018dd75f11b5e8d6e57dcdb5b798d2c1f000982c353efde1f3170025c6c3b4c" }
release "1.18.0" { url = tarball "1.18.0",
  sha256 = "fa75070f5fa7442731b4ef5fc9549391e147ed3d859afeb1dad2d4513b39dc33" }
release "1.17.0" { url = tarball "1.17.0",
  sha256 = "34658e282f99f89ce7a991c542e9727552734ac6ad408c52f22b4c2653b04276" }
release "1.16.0" { url = tarball "1.16.0",
  sha256 = "f73770d3b583c91aba5fb07557e655ead0786e057018bfe42f0ebe8716e9d28c" }
release "1.15.0" { url = tarball "1.15.0",
  sha256 = "4b202087076bc1c98f9249144f0c277a8ea88ad4ca6f404f94baa9cb3aebda6d" }
release "1.14.1" { url = tarball "1.14.1",
  sha256 = "baa0634cafb269a3112f626eb226bcd2ca8c9fcf0fec3b8e2a3553baad5f77aa" }
release "1.13.1" { url = tarball "1.13.1", date = "2022-09-07", built = true,
  sha256 = {
    "efc37829b68e131d2acc82a3fd4334bfd611156a756837ffeb650ab9a9dd3828",
    "2c4a2f96c700e3705e185c2846a710691b6e800e8aec11fd4b3e47bcc3990548", -- upstream uploaded the same files again
  },
  fallback = {
    apt = "ucx", suite = "bookworm",
    sha256 = "1a88e09ca1b406c046a469c2ae271d2c330050b5664c0bcd9890e26c6ef09f3c",
    prepare = "mv debian.upstream debian && ./autogen.sh", system = "autotools",
  },
}
release "1.12.1" { url = tarball "1.12.1",
  sha256 = "40b447c8e7da94a253f2828001b2d76021eb4ad39647107d433d62d61e18ae8e" }
release "1.11.2" { url = tarball "1.11.2",
  sha256 = "deebf86a5344fc2bd9e55449f88c650c4514928592807c9bc6fe4190e516c6df" }
release "1.10.1" { url = tarball "1.10.1",
  sha256 = "ae9a108af6842ca135e7ec9b6131469adf9f1e50f899349fafcc69a215368bc9" }
release "1.9.0" { url = tarball "1.9.0",
  sha256 = "a7a2c8841dc0d5444088a4373dc9b9cc68dbffcd917c1eba92ca8ed8e5e635fb" }
release "1.8.1" { url = tarball "1.8.1",
  sha256 = "a48820cb8d0761b5ccf3e7ba03a7c8c1dde6276017657178829e07ffc35b556a" }
release "1.8.0" { url = tarball "1.8.0",
  sha256 = "e400f7aa5354971c8f5ac6b881dc2846143851df868088c37d432c076445628d" }
