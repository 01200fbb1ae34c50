"""updateinfo.xml tells dnf which release fixes each advisory."""
import gzip
import shutil
from xml.etree import ElementTree

from operations_case import OperationsCase, indexed_files, record_of

FAULT = 'advisory "CVE-2027-1" { when = "%s", severity = "moderate", about = "a <b> & \\1 é" }\n'
PATCH = "--- /dev/null\n+++ b/news\n@@ -0,0 +1 @@\n+mended\n"


def fixes(repository):
    """Maps each advisory to VERSION-N of the release that the index names for it."""
    places = [place for place in indexed_files(repository) if "updateinfo" in place]
    updates = [update for place in places
               for update in ElementTree.fromstring(gzip.decompress((repository / place).read_bytes()))]
    assert len(places) == bool(updates), places
    return {update.findtext("id"): "%s-%s" % (package.get("version"), package.get("release").split(".h")[0])
            for update in updates for package in update.iter("package")}


class Updateinfo(OperationsCase):
    def pending(self):
        return self.node_dnf("updateinfo", "list", "--security", "-q").out

    def test_an_advisory_that_comes_after_its_fix_reaches_signed_production_and_outlives_a_prune(self):
        self.make_key("Site")
        self.ship("1.0")
        self.promote("--key", "Site")
        self.node_dnf("install", "app-site")
        self.ship("1.1")
        self.promote("--key", "Site")
        self.assertEqual(fixes(self.production), {})

        rpms = sorted(self.repository.rglob("*.rpm"))
        self.assertTrue(self.ship("1.1", words=FAULT % "<1.1").json["changed"])
        self.assertEqual(sorted(self.repository.rglob("*.rpm")), rpms)
        self.assertFalse(self.publish("app").json["changed"])
        self.assertHas(self.operate("history", self.repository), "renewed updateinfo.xml")
        self.promote()
        self.assertHas(self.pending(), "CVE-2027-1", "Moderate/Sec.", "app-site-1.1-1")
        self.assertHas(self.node_dnf("updateinfo", "info", "--cve", "CVE-2027-1"), "a <b> & ? é")

        self.ship("1.2", "--keep", 1, words=FAULT % "<1.1")
        self.promote("--key", "Site")
        self.assertEqual((fixes(self.repository), fixes(self.production)),
                         ({"CVE-2027-1": "1.2-1"}, {"CVE-2027-1": "1.1-1"}))
        self.operate("prune", self.production, "--keep", 1)
        self.assert_whole(self.production)
        self.node_dnf("upgrade", "--cve", "CVE-2027-1")
        self.assertEqual((self.releases()["app-site"], self.pending()), ("1.2-1", ""))
        self.assertEqual([entry["version"] for entry in record_of(self.production)["packages"]
                          if entry["name"] == "app-site" and "changelog" in entry], ["1.2"])

    def test_a_patch_that_is_dropped_and_comes_back_moves_the_fix(self):
        # Newer versions of createrepo_c have this option on by default.
        self.write(self.top / "bin/createrepo_c",
                   '#!/bin/sh\ncase "$*" in *--update*) set -- --keep-all-metadata "$@";;'
                   ' esac\nexec %s "$@"\n' % shutil.which("createrepo_c"))
        self.env["PATH"] = "%s:%s" % (self.top / "bin", self.env["PATH"])
        self.write("recipes/fix.patch", PATCH)
        open_words = FAULT % "1.0" + 'feature "gpu" {}\nadvisory "GPU-1" { when = "1.0 +gpu", severity = "low" }\n'
        patched = open_words + 'patch "fix.patch" { fixes = "CVE-2027-1" }\n'
        for version, words, expected in [("1.0", open_words, None), ("1.0", patched, "1.0-2"),
                                         ("1.0", open_words, None), ("1.0", patched, "1.0-4"),
                                         ("1.1", patched, "1.0-4"), ("1.1", "", None)]:
            self.ship(version, words=words)
            self.assertEqual(fixes(self.repository), {"CVE-2027-1": expected} if expected else {})
            self.assert_whole(self.repository)

    def test_a_new_folder_lists_the_fixes_that_the_nodes_of_the_old_one_lack(self):
        self.ship("1.0")
        self.dnf("install", "app-site")
        words = FAULT % "<1.1" + 'advisory "OLD-1" { when = "<1", severity = "low" }'
        self.ship("1.1", words=words)
        self.promote()
        self.assertFalse(self.promote("--json").json["changed"])
        self.operate("promote", self.production, self.top / "mirror")
        self.assertEqual([fixes(self.production), fixes(self.top / "mirror")], [{"CVE-2027-1": "1.1-1"}] * 2)
        self.node_dnf("upgrade", "--security")
        self.assertEqual(self.releases()["app-site"], "1.1-1")

    def test_a_hotfix_from_elsewhere_stays_listed_and_no_later_release_takes_it_back(self):
        self.ship("1.0")
        self.promote()
        staging = self.repository
        self.write("recipes/fix.patch", PATCH)
        patched = FAULT % "<2" + 'patch "fix.patch" { fixes = "CVE-2027-1" }\n'
        self.ship("1.0", "--out", "hotfix", "--previous", self.production, "--lock", "hotfix.lock", words=patched)
        self.promote()
        self.ship("1.1")
        self.assertHas(self.assert_refused("promote", staging, self.production),
                       "take back the fix for CVE-2027-1 in its app-site 1.0-2")
        self.ship("2.0")
        self.promote()
        self.assertEqual(fixes(self.production), {"CVE-2027-1": "1.0-2"})
        self.assertHas(self.go_back(1).err, "warning: app-site 1.0 is affected by CVE-2027-1 (moderate)")

    def test_a_fault_in_a_header_updates_the_dependents_too(self):
        fault = 'advisory "%s" { when = "%s", severity = "low", rebuild = true }\n'
        words = 'abi { breaks = "major", grows = "minor" }\n' + fault % ("OLD-1", "<1")
        self.library("net", words=words)
        self.program("app", links=["net"])
        self.site("app")
        self.publish()
        self.promote()
        self.node_dnf("install", "app-site")
        words += fault % ("HEADER-1", "<1.0.1")
        self.library("net", words=words)
        self.assertFalse(self.publish().json["changed"])
        self.library("net", "1.0.1", words=words)
        self.publish()
        self.program("app", "1.1", links=["net"])
        self.publish()
        self.assertFalse(self.publish().json["changed"])
        self.assertHas(self.dnf("updateinfo", "list", "-q"), "app-site-1.0-2", "net-site-1.0.1-1")
        self.promote()
        self.assertEqual(list(fixes(self.production)), ["HEADER-1"])
        self.node_dnf("upgrade", "--security")
        self.assertEqual(self.releases(), {"app-site": "1.1-1", "net-site": "1.0.1-1"})

    def test_a_dependent_has_the_fault_for_as_long_as_the_variant_builds_against_it(self):
        words = 'abi { breaks = "major", grows = "minor" }\n'
        self.files("net", "share/net", version="1.0 1.1", words=words)
        self.files("app", "share/app", words='depends "net"')
        self.site("app", words='constrain "net 1.0"')
        self.publish()
        self.dnf("install", "app-site")
        self.files("net", "share/net", version="1.0 1.1",
                   words=words + 'advisory "HEADER-1" { when = "1.0", severity = "low", rebuild = true }')
        self.site("app", words='constrain "net 1.1"\nbuild_against "net 1.0"\naccept "HEADER-1" { because = "later" }')
        self.publish()
        self.site("app", words='constrain "net 1.1"')
        self.publish()
        self.dnf("upgrade", "--security")
        self.assertEqual(self.releases(), {"app-site": "1.0-2", "net-site": "1.1-1"})

    def test_a_fault_in_a_static_library_updates_the_programs_that_link_it(self):
        script = ('$CC $CFLAGS -fPIC -c net.c; ar rcD libnet.a net.o\n'
                  'install -D -m 644 libnet.a "$DESTDIR$PREFIX/lib/libnet.a"\n'
                  'install -D -m 644 net.h "$DESTDIR$PREFIX/include/net.h"\n')
        files = {"net.h": "const char *net_version(void);\n",
                 "net.c": 'const char *net_version(void) { return "@VERSION@"; }\n'}
        self.program("app", links=["net"])
        self.site("app")
        self.package("net", "1.0", FAULT % "<1.0.1", script, files)
        self.publish()
        self.promote()
        self.package("net", "1.0.1", FAULT % "<1.0.1", script, files)
        warning = "warning: app-site still has CVE-2027-1"
        self.assertHas(self.publish("--only", "net").err, warning)
        self.assertLacks(self.publish().err, warning)
        self.assertHas(self.promote("--only", "net").err, warning)
        self.assertLacks(self.promote().err, warning)
        updateinfo, = (self.repository / place for place in indexed_files(self.repository) if "updateinfo" in place)
        self.assertHas(gzip.decompress(updateinfo.read_bytes()).decode(), "app-site-1.0-2", "net-site-1.0.1-1")
