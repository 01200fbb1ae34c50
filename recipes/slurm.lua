summary "Slurm, a workload manager for clusters"
license "GPL-2.0-or-later"
homepage "https://slurm.schedmd.com"

-- Features

feature "pmix" {
  about = "srun --mpi=pmix", default = true,
  on = "--with-pmix={pmix.prefixes}", off = "--without-pmix", proof = "lib/slurm/mpi_pmix_v*.so",
}
feature "ucx" {
  about = "the pmix plugin's own traffic through UCX (PMIxDirectConnUCX)",
  on = "--with-ucx={ucx.prefix}", off = "--without-ucx",
  proof_command = [[grep -qs 'libucp[.]so' {lib}/slurm/mpi_pmix_v*.so]],
}
feature "hwloc" {
  about = "read each node's topology with hwloc", default = true,
  on = "--with-hwloc={hwloc.prefix}", off = "--without-hwloc",
  proof_command = [[grep -q 'libhwloc[.]so' "$PREFIX/sbin/slurmd"]],
}
feature "munge" {
  about = "authenticate with MUNGE", default = true,
  on = "--with-munge", off = "--without-munge", proof = "lib/slurm/auth_munge.so",
}
feature "nvml" {
  about = "find NVIDIA GPUs (AutoDetect=nvml)",
  on = "--with-nvml", off = "--without-nvml", proof = "lib/slurm/gpu_nvml.so",
}
feature "cgroup2" {
  about = "cgroup v2, which EL9 boots with", when = ">=22.05", default = true,
  on = "--with-bpf", off = "--without-bpf", proof = "lib/slurm/cgroup_v2.so",
}
feature "pam" {
  about = "pam_slurm_adopt, which admits ssh logins only into a user's own job, and pam_slurm", default = true,
  on = "--enable-pam", off = "--disable-pam", proof = "lib/security/pam_slurm_adopt.so",
}
feature "mysql" {
  about = "accounting in MariaDB or MySQL, through slurmdbd", default = true,
  on = "--with-mysql_config=/usr/bin",
  off = { "--without-mysql_config", "ac_cv_path_HAVEMYSQLCONFIG=no" }, -- 22.05 ignores the first
  proof = "lib/slurm/accounting_storage_mysql.so",
}
feature "json" {
  about = "--json output", when = ">=21.08", default = true,
  on = "--with-json", off = "--without-json", proof = "lib/slurm/serializer_json.so",
}
-- Older releases have no switch for Lua, so their link test is made to fail.
feature "lua" {
  about = "job_submit.lua and the other Lua plugins", default = true,
  off = { "--without-lua", "lua_CFLAGS=-DNO_LUA", "lua_LIBS=-lno-lua" },
  proof = "lib/slurm/job_submit_lua.so",
}

-- Each of the next features needs one more library on the build host and on the nodes, so none is a default.

feature "restd" {
  about = "slurmrestd, the REST API", proof = "sbin/slurmrestd",
  on = { "--enable-slurmrestd", "--with-http-parser" }, off = { "--disable-slurmrestd", "--without-http-parser" },
}
feature "restd" {
  about = "slurmrestd, the REST API", when = ">=26.05", proof = "sbin/slurmrestd",
  on = { "--enable-slurmrestd", "--with-libhttp-parser" }, off = { "--disable-slurmrestd", "--without-libhttp-parser" },
}
feature "jwt" {
  about = "auth/jwt, and from 23.11 auth/slurm, which needs no munge; on EL, libjwt is in EPEL",
  on = "--with-jwt", off = "--without-jwt", proof = "lib/slurm/auth_jwt.so",
}
feature "perl" {
  about = "the Perl API, seff and the other contribs, and the Torque and LSF wrappers",
  proof = "lib/perl5/vendor_perl/auto/Slurm/Slurm.so",
}
feature "lz4" {
  about = "sbcast --compress", on = "--with-lz4", off = "--without-lz4",
  proof_command = [[grep -qs 'liblz4[.]so' "$PREFIX/sbin/slurmd"]],
}
-- With --without-lz4 alone, configure ends in 'conditional "BUILD_LZ4" was never defined'.
feature "lz4" {
  about = "sbcast --compress", when = ">=26.05", proof = "lib/slurm/compress_lz4.so",
  on = "--with-lz4", off = { "--without-lz4", "BUILD_LZ4_TRUE=#", "BUILD_LZ4_FALSE=" },
}
feature "readline" {
  about = "line editing in scontrol and sacctmgr", on = "--with-readline", off = "--without-readline",
}
feature "curl" {
  about = "the InfluxDB and Elasticsearch plugins", on = "--with-libcurl", off = "--without-libcurl",
  proof = "lib/slurm/acct_gather_profile_influxdb.so",
}
feature "ipmi" {
  about = "energy accounting through FreeIPMI", on = "--with-freeipmi", off = "--without-freeipmi",
  proof = "lib/slurm/acct_gather_energy_ipmi.so",
}
feature "yaml" {
  about = "--yaml output, and from 25.05 topology.yaml", when = ">=21.08",
  on = "--with-yaml", off = "--without-yaml", proof = "lib/slurm/serializer_yaml.so",
}

-- Dependencies

local mpi_guide = "https://slurm.schedmd.com/mpi_guide.html"

depends "pmix >=1.2 <4" {
  when = "<22.05 +pmix", kind = "dlopen", because = "it has plugins for pmix 1 to 3 only", see = mpi_guide,
}
depends "pmix >=2 <6" {
  when = ">=22.05 <25.05.2 +pmix", kind = "dlopen",
  because = "it has plugins for pmix 2 to 5 only", see = "auxdir/x_ac_pmix.m4 in 22.05.8 and 24.11.5",
}
depends "pmix >=2 <7" {
  when = ">=25.05.2 +pmix", kind = "dlopen",
  because = "it has plugins for pmix 2 to 6 only", see = "CHANGELOG/slurm-25.05.md",
}

-- There is a plugin for each major of pmix, which opens its libpmix by the full path, and ucx by name. The name is the
-- bare one up to 23.02, and then the soname.
local plugin, libpmix = "lib/slurm/mpi_pmix_v*.so", "{pmix.lib}/libpmix.so"
depends "pmix" { when = "<23.11 +pmix", kind = "dlopen", each = true, opens = libpmix, from = plugin }
depends "pmix" { when = ">=23.11 +pmix", kind = "dlopen", each = true, opens = libpmix .. ".2", from = plugin }
depends "ucx" { when = "<23.11 +ucx", kind = "dlopen", opens = "libucp.so", from = plugin }
depends "ucx" { when = ">=23.11 +ucx", kind = "dlopen", opens = "libucp.so.0", from = plugin }
depends "slurm +pmix" { when = "+ucx", because = "only the pmix plugin uses ucx", see = mpi_guide }

depends "slurm +json" { when = ">=21.08 +restd", because = "slurmrestd speaks JSON", see = "auxdir/slurmrestd.m4" }
depends "slurm +json" { when = ">=23.11 +jwt", because = "auth/slurm's tokens are JSON", see = "src/plugins/auth" }
conflicts "slurm +restd" { when = "<21.08", because = "this recipe builds 20.11 without JSON, which slurmrestd needs" }

depends "hwloc" { when = "+hwloc" }
depends "cuda" { when = "+nvml" }

system "python"
system "numa"
system "munge" { when = "+munge" }
system "dbus" { when = "+cgroup2" }
system "pam" { when = "+pam" }
system "mariadb" { when = "+mysql" }
system "json-c" { when = "+json" }
system "lua" { when = "+lua" }
system "http-parser" { when = "+restd" }
system "jwt" { when = "+jwt" }
system "perl-xs" { when = "+perl" }
system "lz4" { when = "+lz4" }
system "readline" { when = "+readline" }
system "curl" { when = "+curl" }
system "freeipmi" { when = "+ipmi" }
system "yaml" { when = "+yaml" }

abi { breaks = "minor", grows = "patch" } -- each YY.MM has its own soname

-- Building

configure {
  "--disable-static", "--disable-debug", "--sysconfdir=/etc/slurm", "--localstatedir=/var",
  "--sharedstatedir=/var/lib", "--enable-x11",
}
configure "--with-systemdsystemunitdir={prefix}/lib/systemd/system" { when = ">=21.08" }
configure "--enable-pkgconfig" { when = ">=24.05" }
configure "--without-rpath" { because = "it would put /usr/lib64, where munge is, into RUNPATHs" }
configure { "_cv_systemd_presence=no", "SYSTEMD_TASKSMAX_OPTION=TasksMax=infinity" } {
  because = "the units must not depend on whether the build host has systemd",
}

local function keep_out(when, switches)
  configure(switches) { when = when, because = "configure would use these libraries if the build host had them" }
end
keep_out(nil, { "--without-hdf5", "--without-ofed", "--without-rsmi" })
keep_out("<21.08", { "--without-json", "--without-yaml", "--without-zlib" })
keep_out("<23.11", { "--without-netloc" })
keep_out("<24.05", { "--without-rrdtool" })
keep_out(">=22.05", { "--without-oneapi" })
keep_out(">=23.02", { "--without-rdkafka", "--without-hpe-slingshot" })
keep_out(">=23.11", { "--disable-sview" })
keep_out(">=24.05", { "--without-s2n" })
keep_out(">=26.05", { "--without-llhttp-parser" })

unharden "now" { because = "a plugin names symbols of daemons that may never load it" }
flags { cflags = "-fno-strict-aliasing", because = "upstream's default build has it, and --disable-debug drops it" }

local install_completion = [[
  folder=$DESTDIR$PREFIX/share/bash-completion/completions
  install -D -m 644 -t "$folder" contribs/slurm_completion_help/slurm_completion.sh
  for command in sacct sacctmgr salloc sbatch scancel scontrol sinfo sprio squeue sreport srun sshare sstat; do
    ln -s slurm_completion.sh "$folder/$command"
  done
]]

-- Upstream's rules give the modules a RUNPATH into the build tree, and on EL9 install them where Perl does not look.
local install_perl = [[
  modules={lib}/perl5/vendor_perl
  for api in libslurm libslurmdb; do (
    cd "contribs/perlapi/$api/perl"
    perl Makefile.PL
    make pure_all CC="$CC" LD="$CC" CCFLAGS="$(perl -MConfig -e 'print $Config{ccflags}') $CPPFLAGS" \
      OPTIMIZE="$CFLAGS" LDDLFLAGS="-shared -L../../../../src/api/.libs $LDFLAGS" OTHERLDFLAGS= LD_RUN_PATH=
    find blib '(' -name .exists -o -name '*.bs' ')' -delete
    mkdir -p "$DESTDIR$modules"
    cp -R blib/lib/. blib/arch/. "$DESTDIR$modules"
  ) done
  for tools in seff sjobexit torque openlava; do
    make -C "contribs/$tools" install-binSCRIPTS DESTDIR="$DESTDIR" _perldir="$modules"
  done
  install -m 755 contribs/sjstat "$DESTDIR$PREFIX/bin"
  # Torque's wrapper would hide the mpiexec of every MPI.
  rm "$DESTDIR$PREFIX/bin/mpiexec"
]]

function build(b)
  local function install(script) b:sh(b:expand(script), "install") end
  b:autotools()
  install [[for part in pmi pmi2 nss_slurm sgather; do make -C "contribs/$part" install DESTDIR="$DESTDIR"; done]]
  if b:matches "+pam" then
    install [[
      for module in pam pam_slurm_adopt; do
        make -C "contribs/$module" install DESTDIR="$DESTDIR" PAM_DIR={lib}/security LIB_LDFLAGS=-lpam
      done
    ]]
  end
  if b:matches "+perl" then install(install_perl) end
  if b:matches "<21.08" then
    install [[install -D -m 644 -t "$DESTDIR$PREFIX/lib/systemd/system" etc/slurm*d.service]]
  end
  install(install_completion)
  install [[install -D -m 644 -t "$DESTDIR$PREFIX/share/slurm/examples" etc/*.example]]
  -- Older releases build sview wherever GTK's headers happen to be.
  install [[rm -f "$DESTDIR$PREFIX/bin/sview"]]
end

-- Packages and checks

-- The names are those of upstream's slurm.spec, so that `package "slurm" { name = "slurm" }` upgrades its RPMs.
local function daemon(name, fields)
  subpackage(name) {
    summary = fields.summary, needs = fields.needs, when = fields.when, recommended = false,
    files = { "sbin/" .. name, "lib/systemd/system/" .. name .. ".service", fields.files },
  }
  service(name) { subpackage = name, when = fields.when }
end
daemon("slurmd", { summary = "Slurm's daemon for compute nodes", files = "sbin/slurmstepd", needs = "pmix" })
daemon("slurmctld", { summary = "Slurm's controller", needs = "pmix" })
daemon("slurmdbd", { summary = "Slurm's accounting daemon, and its database plugins", files = "lib/slurm/*_mysql.so" })
daemon("sackd", { summary = "Slurm's daemon for login nodes, for auth/slurm or configless use", when = ">=23.11" })
daemon("slurmrestd", { summary = "Slurm's REST API", when = "+restd" })
subpackage "pmix" {
  summary = "Slurm's plugin for srun --mpi=pmix", feature = "pmix", files = "lib/slurm/mpi_pmix*", recommended = true,
}
subpackage "pam_slurm" {
  summary = "Slurm's PAM modules", feature = "pam", files = "lib/security", recommended = false,
}
subpackage "libpmi" { summary = "Slurm's PMI-1 and PMI-2 libraries", files = "lib/libpmi*", recommended = false }
subpackage "nvml" { summary = "NVIDIA GPU detection for Slurm", feature = "nvml", files = "lib/slurm/gpu_nvml.so" }
subpackage "perlapi" { summary = "Slurm's Perl API", feature = "perl", files = "lib/perl5", recommended = false }

local function perl_tools(name, summary, commands, modules)
  local files = {}
  for command in commands:gmatch "%S+" do files[#files + 1] = "bin/" .. command end
  subpackage(name) { summary = summary, feature = "perl", files = files, needs = "perlapi", recommended = false }
  -- EL splits Perl's own library into many RPMs.
  for module in modules:gmatch "%S+" do
    requires_rpm("perl(" .. module .. ")") { subpackage = name, when = "+perl os=el" }
  end
end
perl_tools("contribs", "seff, smail, sjobexitmod and sjstat", "seff smail sjobexitmod sjstat",
  "autouse File::Basename Getopt::Long Getopt::Std lib POSIX Sys::Hostname")
perl_tools("torque", "Torque's and PBS's commands, for Slurm", "q* pbsnodes generate_pbs_nodefile",
  "autouse English File::Temp FindBin Getopt::Long lib Switch")
perl_tools("openlava", "OpenLava's and LSF's commands, for Slurm", "bjobs bkill bsub lsid",
  "autouse File::Basename FindBin Getopt::Long lib")
requires_rpm "perl(AutoLoader)" { subpackage = "perlapi", when = "+perl os=el" }

-- slurm.spec, EPEL or OpenHPC has these too. Their files are in the main package here, or are not built.
for name in ("doc example-configs gui libs nss_slurm pmi pmi-devel rrdtool slurmsmwd sview"):gmatch "%S+" do
  subpackage(name) { retired = true }
end

account "slurm" { home = "/var/spool/slurmctld" }
account "slurmrestd" { subpackage = "slurmrestd", when = ">=25.05 +restd" } -- its unit names this user
folder "/var/log/slurm" { owner = "slurm", mode = "0750" }
folder "/var/spool/slurmctld" { owner = "slurm", mode = "0700", subpackage = "slurmctld" }
folder "/var/spool/slurmd" { subpackage = "slurmd" }
-- These are the site's to write: a node that has a slurm.conf does not ask the controller for one.
config_file { "/etc/slurm/slurm.conf", "/etc/slurm/cgroup.conf" }
config_file "/etc/slurm/slurmdbd.conf" { mode = "0600", subpackage = "slurmdbd" }
-- OpenHPC's slurm.conf names the epilog, and EPEL's logs need their rotation. A takeover must not erase either.
config_file { "/etc/slurm/slurm.epilog.clean", "/etc/logrotate.d/slurm" }
expose "share/slurm/examples/*.conf.example" { into = "/etc/slurm" }
expose { "bin/*", "sbin/slurm*d", "sbin/sackd", "share/man/man[158]/*", "share/bash-completion/completions/*" }
for _, os in ipairs { "el", "suse" } do
  expose "lib/security/*.so" { into = "/usr/lib64/security", when = "+pam os=" .. os }
  expose "lib/libnss_slurm.so.2" { into = "/usr/lib64", when = "+pam os=" .. os }
end
local searched_by_perl = {
  debian = "/usr/share/perl5", el = "/usr/lib64/perl5/vendor_perl", suse = "/usr/lib/perl5/site_perl",
}
for os, folder in pairs(searched_by_perl) do
  for _, below in ipairs { "", "/Slurm", "/auto/Slurm", "/auto/Slurmdb" } do
    expose("lib/perl5/vendor_perl" .. below .. "/*.*") { into = folder .. below, when = "+perl os=" .. os }
  end
end
requires_rpm "munge" { when = "+munge" }

plugins "lib/slurm/*_*.so" { hosts = { "sbin/*", "bin/*", "lib/slurm/libslurmfull.so" } }
waive "missing-symbol" {
  when = "<24.05", files = "lib/slurm/switch_cray_aries.so", names = "print_jobinfo",
  because = "upstream compiles that function only on a Cray, and only a Cray loads this plugin",
}
waive "missing-symbol" {
  when = "23.02 -restd", files = "lib/slurm/openapi_*.so", names = { "*bind_operation_handler", "openapi_get_db_conn" },
  because = "upstream builds these plugins even without slurmrestd, which alone loads them",
}
waive "missing-symbol" {
  when = "+perl", files = "lib/perl5", names = { "Perl*", "perl_*", "PL_*" },
  because = "the perl program that loads a module defines these",
}
waive "missing-symbol" {
  when = "24.11", files = "lib/slurm/gpu_nrt.so", names = "gpu_common_underscorify_tolower",
  because = "upstream links it without its helper library; only AutoDetect=nrt, for AWS Neuron, loads it",
}
waive "missing-symbol" {
  when = "+nvml", files = "lib/slurm/gpu_nvml.so", names = "nvml*",
  because = "Slurm opens the driver's libnvidia-ml itself, and loads this plugin only if that worked",
}

spack {
  features = { "hwloc", "nvml", "pam", "readline", "restd", "mysql=mariadb", "cgroup2=cgroup" },
  variants = "sysconfdir=/etc/slurm",
}
spack { when = ">=22.05", features = "pmix" }

smoke_test [[ "$PREFIX/sbin/slurmd" -V | grep -q '^slurm [0-9]' ]]
-- configure can settle on another pmix than the one it was given.
smoke_test [[
  prefixes=$(echo "{pmix.prefixes}" | tr : ' ')
  for pmix in $prefixes; do
    major=$(sed -n 's/^#define PMIX_VERSION_MAJOR *\([0-9]*\).*/\1/p' "$pmix/include/pmix_version.h")
    grep -qF "$pmix/lib" "{lib}/slurm/mpi_pmix_v$major.so"
  done
  test "$(echo {lib}/slurm/mpi_pmix_v*.so | wc -w)" = "$(echo "$prefixes" | wc -w)"
]] { when = "+pmix" }
-- configure only warns if it cannot use readline.
smoke_test [[ grep -q 'libreadline[.]so' "$PREFIX/bin/scontrol" ]] { when = "+readline" }

local function cluster_test(name, when, auth, system_names)
  local script = "slurm-" .. name .. ".sh"
  test(name) {
    when = when, files = { "tests/slurm-cluster.sh", "tests/" .. script }, system = system_names,
    run = ("sh slurm-cluster.sh %s sh %s"):format(auth, script),
  }
end
cluster_test("jobs", "+munge", "munge", "munged")
cluster_test("pmix", "+munge +pmix", "munge", "munged")
cluster_test("rest", ">=23.11 +restd +jwt +perl", "slurm", "python")
test "jobs-without-munge" {
  when = ">=23.11 +jwt", files = { "tests/slurm-cluster.sh", "tests/slurm-jobs.sh" },
  run = "sh slurm-cluster.sh slurm sh slurm-jobs.sh",
}

-- Upgrades. The daemons read the state and database of two earlier majors, and from 24.11 on of three.

local oldest_before = {
  ["20.11"] = "19.05", ["21.08"] = "20.02", ["22.05"] = "20.11", ["23.02"] = "21.08", ["23.11"] = "22.05",
  ["24.05"] = "23.02", ["24.11"] = "23.02", ["25.05"] = "23.11", ["25.11"] = "24.05", ["26.05"] = "24.11",
}
for major, oldest in pairs(oldest_before) do
  upgrade { when = major, from = ">=" .. oldest, because = "slurmdbd and slurmctld read no older database or state" }
end

-- Advisories. A Slurm with neither munge nor jwt authenticates nobody, so its users have no rights to gain.

local function authenticated(range, feature)
  if feature then return { range .. " " .. feature } end
  return { range .. " +munge", range .. " +jwt -munge" }
end

local function vulnerable(name, range, severity, about, feature)
  for _, when in ipairs(authenticated(range, feature)) do
    advisory(name) {
      when = when, severity = severity, about = about, see = "https://github.com/SchedMD/slurm/tree/master/CHANGELOG",
    }
  end
end

local december_2023 = "<22.05.11 || >=23.02 <23.02.7 || 23.11.0"
vulnerable("CVE-2023-41914", "<22.05.10 || >=23.02 <23.02.6", "critical", "a user can take over any file on a node")
vulnerable("CVE-2023-49933", december_2023, "important", "a signed message can be extended")
vulnerable("CVE-2023-49934", "23.11.0", "critical", "SQL injection in slurmdbd", "+mysql")
vulnerable("CVE-2023-49935", ">=23.02 <23.02.7 || 23.11.0", "critical", "a user can reuse root's MUNGE tokens")
vulnerable("CVE-2023-49936", december_2023, "important", "a malformed message crashes a daemon")
vulnerable("CVE-2023-49937", december_2023, "important", "a message makes a daemon free memory twice")
vulnerable("CVE-2023-49938", "<22.05.11 || >=23.02 <23.02.7", "important",
  "sbcast can open a file with another group's rights")
vulnerable("CVE-2024-48936", ">=24.05 <24.05.4", "important", "with stepmgr, a user can run steps in another's job")
vulnerable("CVE-2025-43904", "<23.11.11 || >=24.05 <24.05.8 || >=24.11 <24.11.5", "important",
  "a coordinator can make a user an administrator", "+mysql")

-- Upstream fixed these only in the majors that it still supported. The patches fix them in 24.11.
local function patched(name, severity, about, feature)
  vulnerable(name, "<25.05.9 || >=25.11 <25.11.8 || >=26.05 <26.05.4", severity, about, feature)
  for _, when in ipairs(authenticated(">=24.11.5 <=24.11.7", feature)) do
    patch("patches/slurm-24.11-" .. name .. ".patch") { when = when, fixes = name }
  end
end
patched("CVE-2026-65107", "important", "slurmd takes sbcast's shared objects without verifying the credential")
patched("CVE-2026-65108", "important", "a job's environment can overflow the stack of slurmstepd, which runs as root")
patched("CVE-2026-65109", "important", "cleaning up an OCI container can make root remove files elsewhere")
patched("CVE-2026-65138", "important", "a malformed message crashes slurmd, or makes it read past a buffer")
patched("CVE-2026-65139", "important", "SQL injection in slurmdbd, through cluster names and ids", "+mysql")
patched("CVE-2026-65140", "important", "an operator can create or alter administrators", "+mysql")
patched("CVE-2026-65165", "important", "a step with an arbitrary distribution can miscount its nodes")
patched("CVE-2026-65168", "important", "slurmstepd trusts the lengths in requests on its socket")

-- Network policy

network_settings { file = "/etc/slurm/mpi.conf", when = ">=22.05" }
network_path "mpi/pmix" {
  when = "+pmix +ucx", ports = "all", allow = "PMIxNetDevicesUCX={ports}",
  libraries = "ucx", off = "PMIxDirectConnUCX=false",
}
network_path "daemons" { ports = "ip", because = "they use the addresses in slurm.conf: SlurmctldHost and NodeAddr" }

-- Releases. The checksums are those of GitHub's tag archives, not of download.schedmd.com's files.

local function tarball(tag)
  return ("https://github.com/SchedMD/slurm/archive/slurm-%s.tar.gz"):format(tag)
end

upstream {
  git = "https://github.com/SchedMD/slurm.git", tag = "slurm-{major}-{minor}-{patch}-1",
  url = "https://github.com/SchedMD/slurm/archive/slurm-{major}-{minor}-{patch}-1.tar.gz",
}

release "26.05.5" {
  url = tarball "26-05-5-1",
  sha256 = "42cc1177e14db84a0f1407ed1e01f7d0e5e12a3cb1a12da3ce00d63e17021bb3",
  fallback = {
    apt = "slurm-wlm", suite = "forky",
    sha256 = "42cc1177e14db84a0f1407ed1e01f7d0e5e12a3cb1a12da3ce00d63e17021bb3",
  },
}
release "26.05.3" { url = tarball "26-05-3-1",
  sha256 = "eeb2508a6307ecb08b385bc33e31497d4fc2e5c0c186a988f74b86ffb4bf38bf" }
release "26.05.1" { url = tarball "26-05-1-1",
  sha256 = "432362d3ced66476a8edb61b6c06b6f0c0c1b3bbbf40589fae94de0664c803b5" }
release "25.11.6" { url = tarball "25-11-6-1",
  sha256 = "2e305a5cc051d08ded4d710e349636b6a054da2c371bbce85797744b693ca790" }
release "25.05.8" { url = tarball "25-05-8-1",
  sha256 = "3f77fa80fdcec1e8a47f146bf0b34a6a6c2435f13dad26aea758a7a0f8c82954" }
release "24.11.7" { url = tarball "24-11-7-1",
  sha256 = "f0912d85a9a9b417fd23ca4997c8d3dfed89b3b70b15aad4da54f2812d30d48c" }
release "24.11.6" { url = tarball "24-11-6-1",
  sha256 = "282708483326f381eb001a14852a1a82e65e18f37b62b7a5f4936c0ed443b600" }
release "24.11.5" { url = tarball "24-11-5-1", date = "2025-05-07", built = true,
  sha256 = "e1a5547edd212c38b5e3230a284133f777b32746551f094aaa81cc4af375e332",
  fallback = {
    apt = "slurm-wlm", suite = "trixie",
    sha256 = "e1a5547edd212c38b5e3230a284133f777b32746551f094aaa81cc4af375e332",
  },
}
release "24.05.8" { url = tarball "24-05-8-1",
  sha256 = "06f4b837c3f7ec523a8924a5fee23d8305f20ca8ef3ad6128e128e87986821e4" }
release "23.11.11" { url = tarball "23-11-11-1",
  sha256 = "e9234e664ce30be206f73c0ff1a5f33e0ce32be35ece812eac930fcaa9da2c2f" }
release "23.02.7" { url = tarball "23-02-7-1",
  sha256 = "3f60ad5b5a492312d1febb9f9167caa3aee7f8438bb032590a993f5a65c5e4db" }
release "22.05.11" { url = tarball "22-05-11-1",
  sha256 = "8953c3302f8c20a4d8c1f5330eec6d85ae166591818647b14efbac75649cf050" }
release "22.05.9" { url = tarball "22-05-9-1",
  sha256 = "c9aaa2362b5bf7a4745c8bf90e8dd2ca50802f1241dd1f5220aec8448c09b514" }
release "22.05.8" { url = tarball "22-05-8-1", date = "2023-01-26", built = true,
  sha256 = "8c8f6a26a5d51e6c63773f2e02653eb724540ee8b360125c8d7732314ce737d6",
  fallback = {
    apt = "slurm-wlm", suite = "bookworm",
    sha256 = "8c8f6a26a5d51e6c63773f2e02653eb724540ee8b360125c8d7732314ce737d6",
  },
}
release "21.08.8" { url = tarball "21-08-8-2",
  sha256 = "876d7dfa716990d7e579cfb9c6ffc123258e03a1450e993ade596d2ee90afcdd" }
release "20.11.9" { url = tarball "20-11-9-1",
  sha256 = "98d36f3487e95af610db305a3ee1c1a7d370a3e1efef9fabee8b0edb98a6604b" }
