summary "Unified Collective Communication: collective operations over UCX"
license "BSD-3-Clause"
homepage "https://github.com/openucx/ucc"

feature "cuda" {
  about = "collectives on NVIDIA GPU memory; needs nvcc",
  on = "--with-cuda={cuda.prefix}", off = "--without-cuda", proof = "lib/ucc/libucc_mc_cuda.so*",
}

-- ucc compiles against UCS structures that change with each minor release of ucx.
depends "ucx >=1.11" {
  abi = { breaks = "minor" },
  because = "ucc states this minimum, though its own test never fails", see = "config/m4/ucx.m4 in ucc",
}
depends "ucx >=1.14" {
  when = ">=1.4.4", because = "it calls ucp_memh_pack and ucs_mpool_params_reset", see = "the source of ucc 1.4.4",
}
local because, see = "later ucx changed the arguments of ucs_config_parser_*", "src/utils/ucc_parser.c in ucc"
depends "ucx <=1.18" { when = "1.3", because = because, see = see }
depends "ucx <=1.16" { when = "1.2", because = because, see = see }
depends "ucx <=1.14" { when = "1.1", because = because, see = see }
depends "ucx +cuda" { when = "+cuda", because = "GPU buffers travel between nodes through ucx", inferred = true }
depends "cuda >=11.0" { when = "+cuda", because = "configure refuses an older one", see = "config/m4/cuda.m4 in ucc" }
conflicts "cuda >=13" {
  when = "<=1.4.4 +cuda", because = "ucc compiles for sm_52, which CUDA 13 dropped", see = "config/m4/cuda.m4 in ucc",
}
conflicts "cuda >=12.2" {
  when = "1.2.0 +cuda", because = "both define the operators of half floats",
  see = "https://github.com/openucx/ucc/pull/847",
}
system "autotools"

abi { breaks = "major", grows = "minor" }

configure { "--disable-static", "--with-ucx={ucx.prefix}" }
configure {
  "--without-nccl", "--without-rocm", "--without-rccl", "--without-sharp", "--without-ibverbs", "--without-rdmacm",
  "--without-doca_urom",
} { optional = true, because = "configure would use any of these that the build host has" }
flags { cflags = "-Wno-error", cxxflags = "-Wno-error", because = "a newer compiler's warnings would trip -Werror" }

function build(b)
  b:sh("./autogen.sh", "autogen") -- a tag's archive has no configure
  b:autotools()
end

subpackage "cuda" { summary = "CUDA components for UCC", feature = "cuda", files = "lib/ucc/*_cuda*" }

spack { features = "cuda" }

smoke_test [[ ucc_info -v ]]

local function tarball(version)
  return ("https://github.com/openucx/ucc/archive/refs/tags/v%s.tar.gz"):format(version)
end

upstream {
  git = "https://github.com/openucx/ucc.git", tag = "v{version}",
  url = "https://github.com/openucx/ucc/archive/refs/tags/v{version}.tar.gz",
}

release "1.8.0" { url = tarball "1.8.0",
  sha256 = "1fc0b7c5d6e5592ae1efff13705ff5cee2e67eba67914c2c70039e6854310b67" }
release "1.7.0" { url = tarball "1.7.0",
  sha256 = "b40df0db75b8505844547574a3a7dad16c9033d7e1ca099ea8508bc57a62b454" }
release "1.6.0" { url = tarball "1.6.0",
  sha256 = "c77897cdaec2114234504fd9259d5143a6933a8ee51aad52fbc4ad1c9752114d" }
release "1.5.1" { url = tarball "1.5.1",
  sha256 = "7921424e4b6b756133497ab6fdfb8d038eea33f337d4c2dbce13f59e04d16e5b" }
release "1.4.4" { url = tarball "1.4.4",
  sha256 = "e098e427c7b72b5434ae1e0da2258ab3bc271142c136b0bf4cf40ef9948b70d0" }
release "1.3.0" { url = tarball "1.3.0",
  sha256 = "b56379abe5f1c125bfa83be305d78d81a64aa271b7b5fff0ac17b86725ff3acf" }
release "1.2.0" { url = tarball "1.2.0",
  sha256 = "c1552797600835c0cf401b82dc89c4d27d5717f4fb805d41daca8e19f65e509d" }
release "1.1.0" { url = tarball "1.1.0",
  sha256 = "74c8ba75037b5bd88cb703e8c8ae55639af3fecfd4428912a433c010c97b4df7" }
