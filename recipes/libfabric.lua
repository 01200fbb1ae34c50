summary "OpenFabrics Interfaces: one API for InfiniBand, RoCE, TCP and shared memory"
license "BSD-2-Clause OR GPL-2.0-only"
homepage "https://ofiwg.github.io/libfabric/"

feature "verbs" {
  about = "InfiniBand and RoCE", default = true,
  on = "--enable-verbs", off = "--disable-verbs",
  -- fi_info would not do, since libfabric 1.13 lists the provider only on a host that has a device.
  proof_command = [[readelf -d {lib}/libfabric.so | grep -q 'NEEDED.*libibverbs']],
}

system "verbs" { when = "+verbs" }

-- libfabric 2 kept the soname and the ABI of libfabric 1, but its headers dropped some names.
abi { breaks = "major", grows = "minor" }

configure {
  "--disable-static", "--enable-tcp", "--enable-udp", "--enable-sockets", "--enable-shm", "--enable-rxm",
}
configure {
  "--disable-psm", "--disable-psm2", "--disable-psm3", "--disable-opx", "--disable-efa", "--disable-cxi",
  "--disable-gni", "--disable-usnic", "--disable-ucx", "--disable-lpp", "--disable-xpmem", "--disable-kdreg2",
  "--without-uring", "--without-dsa", "--without-cuda", "--without-gdrcopy", "--without-rocr", "--without-ze",
  "--without-neuron", "--without-synapseai",
} { optional = true, because = "configure would use any of these that the build host has" }

function build(b)
  b:autotools()
end

spack { variants = "fabrics=tcp,udp,sockets,shm,rxm" }
spack { when = "+verbs", variants = "fabrics=verbs" }

smoke_test [[ fi_info --list | grep -q '^tcp:' ]]

test "pingpong" {
  run = [[
    # With -c, each side checks the bytes of every message.
    fi_pingpong -p tcp -e msg -c -I 5 -S 65536 &
    server=$!
    for try in $(seq 60); do
      if fi_pingpong -p tcp -e msg -c -I 5 -S 65536 127.0.0.1; then wait $server; exit; fi
      sleep 0.5
    done
    exit 1
  ]],
}

network_settings { environment = true }
network_path "verbs" { when = "+verbs", libraries = "verbs", off = "FI_PROVIDER=^verbs" }
network_path "providers" { ports = "all", because = "each provider has its own setting; avoid the library libfabric" }

installed {
  prefixes = { "/usr", "/opt/amazon/efa", "/opt/cray/libfabric/*", "/opt/ohpc/pub/mpi/libfabric/*" },
  headers = "rdma/fabric.h",
  libraries = "libfabric.so",
  files = { "{include}/rdma/fi_*.h", "{lib}/libfabric", "{lib}/pkgconfig/libfabric.pc", "bin/fi_info" },
  version_file = "rdma/fabric.h",
  version = function(header)
    local version = macro(header, "FI_MAJOR_VERSION") .. "." .. macro(header, "FI_MINOR_VERSION")
    return header:find("FI_REVISION_VERSION") and version .. "." .. macro(header, "FI_REVISION_VERSION") or version
  end,
  rpm = "libfabric",
}

local function tarball(version)
  return ("https://github.com/ofiwg/libfabric/releases/download/v%s/libfabric-%s.tar.bz2"):format(version, version)
end

upstream {
  git = "https://github.com/ofiwg/libfabric.git", tag = "v{version}",
  url = "https://github.com/ofiwg/libfabric/releases/download/v{version}/libfabric-{version}.tar.bz2",
}

release "2.5.1" { url = tarball "2.5.1",
  sha256 = "ac34788a52b3e4a3a1ef712ec29bc4261c63dfbd9e5e4d6e202a0c3687be368d" }
release "2.3.1" { url = tarball "2.3.1",
  sha256 = "2e939f17ce4d30a999d0445f741d3055b19dfd894eff70450e23470fe774f35a" }
release "2.1.0" { url = tarball "2.1.0", date = "2025-03-14", built = true,
  sha256 = "97df312779e2d937246d2f46385b700e0958ed796d6fed7aae77e2d18923e19f",
  fallback = {
    apt = "libfabric", suite = "trixie",
    sha256 = "1a66369772d5bb151737214af1c478993e969cf298e8f9ed369e7a2ab8d8c6df",
    prepare = "./autogen.sh", system = "autotools",
  },
}
release "1.22.0" { url = tarball "1.22.0",
  sha256 = "485e6cafa66c9e4f6aa688d2c9526e274c47fda3a783cf1dd8f7c69a07e2d5fe" }
release "1.13.1" { url = tarball "1.13.1", date = "2021-08-24", built = true,
  sha256 = "8e6eed38c4a39aa4cbf7d5d3734f0eecbfc030182f1f9b3be470702f2586d30e",
  fallback = {
    apt = "mpich", suite = "bookworm", inside = "modules/libfabric",
    sha256 = "b27039f964afeb6b8a3e009c56b441cbe368c26d6d6476ad3bb7190996875860",
  },
}
