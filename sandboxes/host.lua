summary "This machine's /usr, read-only"

-- The parts of /etc that compilers, interpreters and rpmbuild read. The rest stays hidden from builds.
etc {
  "alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "debian_version",
  "redhat-release", "rpm", "magic", "perl", "python3*", "crypto-policies", "protocols", "services",
}

base { "toolchain" }

-- A pinned root that extends this file installs these packages. They cover every bundled recipe.
packages {
  "toolchain", "packaging", "autotools", "cmake", "flex", "python", "fortran", "zlib", "numa", "verbs",
  "libfabric", "munge", "pciaccess", "ncurses", "dbus", "pam", "mariadb", "json-c", "lua",
  "http-parser", "jwt", "yaml", "lz4", "readline", "curl", "freeipmi", "perl-xs",
}

provides "toolchain" {
  debian = { "gcc", "g++", "libc6-dev", "make", "binutils", "pkg-config", "patch", "perl", "file" },
  el = { "gcc", "gcc-c++", "glibc-devel", "make", "binutils", "pkgconf-pkg-config", "patch",
         "perl-interpreter", "file", "diffutils", "findutils" },
  suse = { "gcc", "gcc-c++", "glibc-devel", "make", "binutils", "pkg-config", "patch", "perl",
           "file", "diffutils", "findutils" },
  libraries = {
    "ld-linux*", "ld64.so.*", "libc.so.*", "libm.so.*", "libmvec.so.*", "libdl.so.*", "librt.so.*",
    "libpthread.so.*", "libutil.so.*", "libresolv.so.*", "libanl.so.*", "libnsl.so.*",
    "libcrypt.so.*", "libgcc_s.so.*", "libstdc++.so.*", "libatomic.so.*", "libgomp.so.*",
  },
}

-- The programs that hpcbuild itself runs.
provides "sandbox" { debian = "bubblewrap", el = "bubblewrap", suse = "bubblewrap" }
provides "packaging" { debian = "rpm", el = "rpm-build", suse = "rpm-build" }
provides "publishing" { debian = "createrepo-c", el = "createrepo_c", suse = "createrepo_c" }

provides "autotools" {
  debian = { "autoconf", "automake", "libtool" },
  el = { "autoconf", "automake", "libtool" },
  suse = { "autoconf", "automake", "libtool" },
}
provides "cmake" { debian = "cmake", el = "cmake", suse = "cmake" }
provides "meson" { debian = "meson", el = "meson", suse = "meson" }
provides "flex" { debian = "flex", el = "flex", suse = "flex" }
provides "python" { debian = "python3", el = "python3", suse = "python3" }
provides "fortran" {
  debian = "gfortran", el = "gcc-gfortran", suse = "gcc-fortran",
  libraries = { "libgfortran.so.*", "libquadmath.so.*" },
}

provides "zlib" {
  debian = "zlib1g-dev", el = "zlib-devel", suse = "zlib-devel",
  libraries = "libz.so.*", headers = "zlib.h",
}
provides "numa" {
  debian = "libnuma-dev", el = "numactl-devel", suse = "libnuma-devel",
  libraries = "libnuma.so.*", headers = "numa.h",
}
-- rdma-core-devel provides both RPM names, and MLNX_OFED 4.9 has packages of these names. Asking for
-- rdma-core-devel itself would replace the vendor's verbs.
provides "verbs" {
  debian = { "libibverbs-dev", "librdmacm-dev" }, el = { "libibverbs-devel", "librdmacm-devel" },
  suse = { "libibverbs-devel", "librdmacm-devel" },
  libraries = { "libibverbs.so.*", "librdmacm.so.*", "libmlx5.so.*" },
  headers = { "infiniband/verbs.h", "rdma/rdma_cma.h" },
}
provides "libfabric" {
  debian = "libfabric-dev", el = "libfabric-devel", suse = "libfabric-devel",
  libraries = "libfabric.so.*", headers = "rdma/fabric.h",
}
provides "munge" {
  debian = "libmunge-dev", el = "munge-devel", suse = "munge-devel",
  libraries = "libmunge.so.*", headers = "munge.h",
}
provides "munged" { debian = "munge", el = "munge", suse = "munge" } -- the daemon, for tests
provides "pciaccess" {
  debian = "libpciaccess-dev", el = "libpciaccess-devel", suse = "libpciaccess-devel",
  libraries = "libpciaccess.so.*", headers = "pciaccess.h",
}
provides "ncurses" {
  debian = "libncurses-dev", el = "ncurses-devel", suse = "ncurses-devel",
  libraries = { "libncurses*.so.*", "libtinfo.so.*" }, headers = "curses.h",
}
provides "dbus" {
  debian = "libdbus-1-dev", el = "dbus-devel", suse = "dbus-1-devel", libraries = "libdbus-1.so.*",
}
provides "pam" {
  debian = "libpam0g-dev", el = "pam-devel", suse = "pam-devel",
  libraries = { "libpam.so.*", "libpam_misc.so.*" }, headers = "security/pam_appl.h",
}
provides "mariadb" {
  debian = "libmariadb-dev", el = "mariadb-connector-c-devel", suse = "libmariadb-devel",
  libraries = { "libmariadb.so.*", "libmysqlclient.so.*" },
}
provides "json-c" {
  debian = "libjson-c-dev", el = "json-c-devel", suse = "libjson-c-devel",
  libraries = "libjson-c.so.*", headers = "json-c/json.h",
}
provides "lua" { debian = "liblua5.4-dev", el = "lua-devel", suse = "lua53-devel", libraries = "liblua*.so*" }
provides "http-parser" {
  debian = "libhttp-parser-dev", el = "http-parser-devel", suse = "http-parser-devel",
  libraries = "libhttp_parser.so.*", headers = "http_parser.h",
}
-- On EL, only EPEL has libjwt.
provides "jwt" {
  debian = "libjwt-dev", el = "libjwt-devel", suse = "libjwt-devel", libraries = "libjwt.so.*", headers = "jwt.h",
}
provides "yaml" {
  debian = "libyaml-dev", el = "libyaml-devel", suse = "libyaml-devel",
  libraries = "libyaml-0.so.*", headers = "yaml.h",
}
provides "lz4" {
  debian = "liblz4-dev", el = "lz4-devel", suse = "liblz4-devel", libraries = "liblz4.so.*", headers = "lz4.h",
}
provides "readline" {
  debian = "libreadline-dev", el = "readline-devel", suse = "readline-devel",
  libraries = { "libreadline.so.*", "libhistory.so.*" }, headers = "readline/readline.h",
}
provides "curl" {
  debian = "libcurl4-openssl-dev", el = "libcurl-devel", suse = "libcurl-devel", libraries = "libcurl.so.*",
}
provides "freeipmi" {
  debian = { "libfreeipmi-dev", "libipmimonitoring-dev" }, el = "freeipmi-devel", suse = "freeipmi-devel",
  libraries = { "libfreeipmi.so.*", "libipmimonitoring.so.*" }, headers = "ipmi_monitoring.h",
}
-- The packages that compile a Perl module written in C.
provides "perl-xs" {
  debian = "perl", el = { "perl-devel", "perl-ExtUtils-MakeMaker", "perl-ExtUtils-Constant" }, suse = "perl",
  libraries = "libperl.so*",
}

-- A site's own spec files often ask for these, and `new` turns their BuildRequires into these names.
provides "bison" { debian = "bison", el = "bison", suse = "bison" }
provides "gnupg" { debian = "gnupg", el = "gnupg2", suse = "gpg2" }
provides "procps" { debian = "procps", el = "procps-ng", suse = "procps" }
provides "python-devel" {
  debian = { "python3-dev", "python3-setuptools" }, el = { "python3-devel", "python3-setuptools" },
  suse = { "python3-devel", "python3-setuptools" }, libraries = "libpython3*.so*",
}
provides "openssl" {
  debian = "libssl-dev", el = "openssl-devel", suse = "libopenssl-devel",
  libraries = { "libssl.so.*", "libcrypto.so.*" }, headers = "openssl/evp.h",
}
provides "bzip2" {
  debian = "libbz2-dev", el = "bzip2-devel", suse = "libbz2-devel", libraries = "libbz2.so.*", headers = "bzlib.h",
}
provides "ipmiconsole" {
  debian = "libipmiconsole-dev", el = "freeipmi-devel", suse = "freeipmi-devel",
  libraries = "libipmiconsole.so.*", headers = "ipmiconsole.h",
}
provides "net-snmp" {
  debian = "libsnmp-dev", el = "net-snmp-devel", suse = "net-snmp-devel", libraries = "libnetsnmp*.so.*",
}

-- No recipe asks for these libraries, but vendors' libraries need them. They are listed so that `doctor`
-- can name a missing package.
provides "ibnetdisc" {
  debian = "libibnetdisc5", el = "infiniband-diags", suse = "libibnetdisc5", libraries = "libibnetdisc.so.*",
}
provides "ibmad" { debian = "libibmad5", el = "infiniband-diags", suse = "libibmad5", libraries = "libibmad.so.*" }
provides "ibumad" { debian = "libibumad3", el = "libibumad", suse = "libibumad3", libraries = "libibumad.so.*" }
