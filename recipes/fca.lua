-- Proprietary, and only ever an external: it came with older releases of MLNX_OFED.
summary "Mellanox's Fabric Collective Accelerator, hcoll's forerunner"
license "LicenseRef-Mellanox-Proprietary"

installed {
  prefixes = "/opt/mellanox/fca",
  headers = "fca/fca_api.h",
  libraries = "libfca.so",
  files = { "{include}/fca", "{include}/fca_core", "etc" },
  version_file = "fca/fca_version.h",
  version = function(header) return macro(header, "FCA_VERNO_MAJOR") .. "." .. macro(header, "FCA_VERNO_MINOR") end,
  rpm = "fca",
}

network_path "rdma" { ports = "rdma", because = "no knob is known; avoid the library fca" }
