"""Drafts recipes from the spec files in Debian 13's tarballs of five tools, edits a few lines, and compares the
installed RPMs with those specs. Then that munge authenticates a job of the bundled `core`'s Slurm, with a SPANK
plugin that is drafted from spank/greet.spec. Builds go into your usual store."""
import argparse
import difflib
import fnmatch
import os
import re
import shutil
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

import spec_listing
from site_node import SiteNode
from support import Case, remove_tree
from whole_site import UNOPTIMISED

HERE = Path(__file__).resolve().parent
MOST_EDITS = 10
# genders comes before powerman, whose BuildRequires then finds its recipe.
TARBALLS = {
    "munge": ("0.5.16", "gz", "fa27205d6d29ce015b0d967df8f3421067d7058878e75d0d5ec3d91f4d32bb57"),
    "pdsh": ("2.35", "gz", "75ef15347848fff43f8d6ff9c4424fe05c7dd2cdba029139901f861a05093cfe"),
    "conman": ("0.3.1", "xz", "69b449e4a9e992f7e1c6becfb3689be723cefaf94c75226a0bae685df3bc4cb3"),
    "genders": ("1.27-3", "gz", "c176045a7dd125313d44abcb7968ded61826028fe906028a2967442426229894"),
    "powerman": ("2.4.4", "gz", "3f46cf5feecdd06e1f2de966becf9100ef8e6690d20f9fbe2431f51465e7205a"),
}
# Each edit replaces a text of the draft. In the new text, & stands for the old.
EDITS = {
    "munge": [
        # configure looks for /etc/sysconfig on the build host.
        ('  "--disable-static",\n', '&  "--with-sysconfigdir=/etc/sysconfig",\n')],
    "pdsh": [],
    "conman": [
        # configure would use the library that is on the build host for powerman.
        ("function build", 'configure "--without-tcp-wrappers"\n&')],
    "genders": [
        # configure looks only for `python`.
        ("--with-python-extensions ", "&PYTHON=/usr/bin/python3 "),
        # The Perl module would get a RUNPATH into the build tree.
        ("\nmake\n", "\nmake LD_RUN_PATH={lib}\n"),
        # The same holds here. And setuptools would install the Python module as an egg, which nothing finds.
        ('DESTDIR="${DESTDIR}" make install', 'SETUPTOOLS_USE_DISTUTILS=stdlib & LD_RUN_PATH="$PREFIX/lib"')],
    "powerman": [
        ('\nsystem "tcp_wrappers-devel"', '& { debian = "libwrap0-dev", libraries = "libwrap.so.*" }'),
        # snmppower is left out, so that the build host needs no net-snmp.
        ('system "net-snmp"\n', ""), ("--with-snmppower", "--without-snmppower"),
        # redfishpower is newer than the spec, and needs a library that the spec does not name.
        ("function build", 'configure "--without-redfishpower"\n&'),
        # configure.ac asks git for the version.
        ('  b:sh("autoreconf',
         """  b:sh(("sed -i 's/m4_esyscmd(.*)/[%s])/' configure.ac"):format(b.version), "prepare")\n&""")],
    "greet": [
        ("function build", 'plugins "lib/slurm/greet.so" { hosts = "{slurm.prefix}/sbin/slurmstepd" }\n&')],
}
STALE = "the spec is older than this release, which has no such file"
# Patterns for the differences from the spec that are right, and their reasons.
DIFFERENCES = {
    "*": {
        "adds /usr/share/modulefiles/*": "every package gets a modulefile",
        "adds /usr/share/licenses/*": "every package carries its licence",
        "lacks *.la": "libtool's archives are never packaged",
    },
    "munge": {"adds /usr/lib/sysusers.d/munge.conf": "the account comes through sysusers.d, and not useradd"},
    "powerman": {
        "lacks /usr/share/doc/powerman/NEWS": STALE, "lacks /usr/share/doc/powerman/TODO": STALE,
        "lacks /usr/sbin/vpcd": STALE, "lacks /usr/lib/tmpfiles.d/powerman.conf": STALE,
        "lacks /usr/sbin/snmppower": "an edit leaves it out",
        "adds */powerman-tools-system-folders.service": "the build installs /var/run/powerman, which each boot creates",
    },
}


class SpecFiles(Case):
    """All tests share one project and one node."""
    options = None
    node = None
    specs = {}

    def setUp(self):
        super().setUp()
        self.project = self.options.folder / "project"
        self.env = dict(os.environ, HPCBUILD_SOURCE="distro")
        if not self.node:
            self.publish_and_install()

    def download(self, name):
        version, compression, digest = TARBALLS[name]
        self.write(self.top / "recipes" / (name + ".lua"),
                   'release "1" { apt = "%s", suite = "trixie", sha256 = "%s" }\nfunction build(b) b:sh "true" end\n'
                   % (name, digest))
        self.hpcbuild("fetch", name, cwd=self.top)
        usual_home = Path.home() / ".cache/hpcbuild" if os.geteuid() else "/var/cache/hpcbuild"
        home = Path(os.environ.get("HPCBUILD_HOME") or usual_home)
        copy = self.project / ("%s_%s.orig.tar.%s" % (name, version, compression))
        return shutil.copy(str(home / "downloads" / digest), str(copy))

    def draft(self, name, given):
        report = self.hpcbuild("new", given, "--json").json
        path = self.project / report["recipe"]
        drafted = edited = path.read_text()
        for old, new in EDITS[name]:
            self.assertEqual(edited.count(old), 1, old)
            edited = edited.replace(old, new.replace("&", old))
        path.write_text(edited)
        changes = difflib.SequenceMatcher(None, drafted.splitlines(), edited.splitlines()).get_opcodes()
        count = sum(max(end - start, new_end - new_start) for kind, start, end, new_start, new_end in changes
                    if kind != "equal")
        print("%s: %d edited lines" % (name, count), file=sys.stderr)
        self.assertLessEqual(count, MOST_EDITS)
        return report

    def publish(self, variant):
        ccache = ["--ccache"] if self.options.quick else []
        return self.project / self.hpcbuild("rpm", "--variant", variant, "--json", *ccache).json["repository"]

    def publish_and_install(self):
        shutil.rmtree(str(self.project), ignore_errors=True)
        self.project.mkdir()
        for name in TARBALLS:
            tarball = self.download(name)
            report = self.draft(name, tarball)
            with tarfile.open(tarball) as archive:
                member = next(path for path in archive.getnames() if path.endswith("/" + report["spec"]))
                text = archive.extractfile(member).read().decode()
            self.specs[name] = re.sub("@PROJECT@|@PACKAGE_NAME@", name, text)
        # Slurm requires the RPM munge, so ours takes that name.
        self.variant("tools", 'stack { "%s" }\npackage "munge" { name = "munge" }\n' % '", "'.join(TARBALLS))
        SpecFiles.tools = self.publish("tools")
        node = SiteNode(self.options.folder / "node", provides=["logrotate", "expect", "perl", "pkgconfig"],
                        without=["munge"])
        node.root.add_programs("sh", "systemd-sysusers")
        rpms = [path for path in self.tools.glob("*.rpm") if not path.name.startswith("stack-")]
        node.root.dnf_with_proc(self.tools, "install", *node.root.rpm("-qp", "--qf", "%{NAME} ", *rpms).out.split())
        SpecFiles.node = node

    def assert_matches_its_spec(self, name):
        spec = self.write(self.top / "input.spec", re.sub("@[A-Z_]+@", "1", self.specs[name]).encode())
        macros = ["--define=%s %s" % item for item in spec_listing.EL_MACROS.items()]
        expanded = self.node.root.run("rpmspec", "--parse", *macros, spec).out
        main = "munge" if name == "munge" else name + "-tools"
        rpms = [rpm for rpm in self.node.root.installed() if (rpm + "-").startswith(main + "-")]
        listing = self.node.root.rpm("-q", "--qf", spec_listing.QUERY, *rpms).out
        entries = spec_listing.entries_of(expanded, name)
        files = spec_listing.files_of(listing, main, "/opt/hpcbuild/tools/" + name)
        left = spec_listing.differences(entries, files)
        print("\n  %d paths in the spec, %d in %d RPMs" % (len(entries), len(files), len(rpms)), file=sys.stderr)
        self.assertGreater(len(entries), 10)
        for pattern, reason in dict(DIFFERENCES["*"], **DIFFERENCES.get(name, {})).items():
            explained = fnmatch.filter(left, pattern)
            left = [line for line in left if line not in explained]
            if explained:
                print("  %s (%d): %s" % (pattern, len(explained), reason), file=sys.stderr)
        self.assertEqual(left, [])

    def test_munge_matches_its_spec(self):
        self.assert_matches_its_spec("munge")
        root = self.node.root.root
        uid = next(line.split(":")[2] for line in (root / "etc/passwd").open() if line.startswith("munge:"))
        status = (root / "etc/munge").stat()
        self.assertEqual((status.st_uid, status.st_mode & 0o777), (int(uid), 0o700))

    def test_pdsh_matches_its_spec_and_runs(self):
        self.assert_matches_its_spec("pdsh")
        self.assertEqual(self.node.log_in("module load pdsh; pdsh -R exec -w n1 echo %h").out, "n1: n1\n")

    def test_conman_matches_its_spec(self):
        self.assert_matches_its_spec("conman")

    def test_genders_matches_its_spec_and_its_modules_load(self):
        self.assert_matches_its_spec("genders")
        shown = self.node.log_in("""
            module load genders
            echo 'n1 login' >genders
            nodeattr -f genders -n login
            python3 -c 'import genders; print(*genders.Genders("genders").getnodes("login"))'
            perl -MGenders -le 'print Genders->new("genders")->getnodes("login")'
        """).out
        self.assertEqual(shown.split(), ["n1"] * 3)

    def test_powerman_matches_its_spec(self):
        self.assert_matches_its_spec("powerman")

    def test_slurm_runs_a_job_with_our_munge_and_a_spank_plugin(self):
        if self.options.quick:
            for name in ("libevent", "hwloc", "ucx", "pmix", "slurm"):
                self.write("recipes/%s.lua" % name, UNOPTIMISED % (name, ""))
        self.draft("greet", HERE / "spank/greet.spec")
        self.variant("plugins", 'builds_on "core"\nstack "greet"\n')
        repositories = [self.tools, self.publish("core"), self.publish("plugins")]
        root, work = self.node.root, self.node.work
        root.dnf_with_proc(repositories, "install", "slurm-core-slurmd", "slurm-core-slurmctld", "stack-plugins")
        shutil.copy(str(root.root / "etc/slurm/plugstack.conf.d/greet.conf"), str(work))
        (work / "job").write_text("""
            cp greet.conf "$(dirname "$SLURM_CONF")/plugstack.conf"
            munged=$(cat /run/munge/munged.pid)
            readlink "/proc/$munged/exe"
            srun -n 2 --greet=hello printenv GREETING | sort
            munged --stop
            timeout 60 srun true 2>&1 | grep -qi munge && echo refused
        """)
        shown = self.node.log_in("module load munge slurm\n./with-slurm.sh sh -e job").out
        self.assertEqual(shown.splitlines(),
                         ["/opt/hpcbuild/tools/munge/sbin/munged", "hello, task 0", "hello, task 1", "refused"])


def main():
    parser = argparse.ArgumentParser(prog="spec_files", description=__doc__)
    parser.add_argument("tests", nargs="*", metavar="WORD", help="run only the tests whose names hold a word")
    parser.add_argument("--keep", action="store_true", help="leave the project and the node")
    parser.add_argument("--quick", action="store_true", help="use ccache, and compile `core` with -O0 -g0")
    options = SpecFiles.options = parser.parse_args()
    options.folder = Path(tempfile.mkdtemp(prefix="hpcbuild-acceptance-"))
    names = [name for name in unittest.defaultTestLoader.getTestCaseNames(SpecFiles)
             if not options.tests or any(word in name for word in options.tests)]
    try:
        result = unittest.TextTestRunner(verbosity=2).run(unittest.TestSuite(map(SpecFiles, names)))
    finally:
        if options.keep:
            print("kept", options.folder)
        else:
            remove_tree(options.folder)
    return 0 if names and result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
