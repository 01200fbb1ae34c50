"""Each release's changelog says why it changed, and is the same when the release is made again."""
import calendar
import json
import shutil
import time

from publishing_case import PublishingCase
from support import sha256

PATCH = "--- /dev/null\n+++ b/news\n@@ -0,0 +1 @@\n+mended\n"


def on(day):
    return {"SOURCE_DATE_EPOCH": calendar.timegm(time.strptime(day, "%Y-%m-%d"))}


class Changelog(PublishingCase):
    def changelog(self, result, package):
        """The lines of the RPM's changelog, with each release cut to its number."""
        text = self.command("rpm", "-qp", "--changelog", self.rpm_of(result, package),
                            env={"TZ": "UTC", "LC_ALL": "C.UTF-8"}).out
        return [line.rsplit(".h", 1)[0] if line.startswith("*") else line for line in text.splitlines() if line]

    def test_it_tells_versions_advisories_patches_and_dependencies(self):
        fault = 'advisory "CVE-2027-1" { when = "<1.2", severity = "moderate", about = "a leak" }\n'
        self.package("lib", words=fault)
        self.package("app", words='depends "lib"')
        self.site("app")
        self.publish()
        self.write("recipes/leak.patch", PATCH)
        self.package("lib", words=fault + 'patch "leak.patch" { fixes = "CVE-2027-1" }')
        patched = self.publish(env=on("2027-03-02"))
        self.assertEqual(self.changelog(patched, "app")[:2], [
            "* Tue Mar 02 2027 hpcbuild - 1.0-2", "- Rebuild against changed dependencies (lib)"])
        self.package("lib", "1.1", words=fault)
        # A host whose clock is behind must not put the entries out of order.
        self.assertEqual(self.changelog(self.publish(env=on("2027-01-01")), "lib"), [
            "* Tue Mar 02 2027 hpcbuild - 1.1-1",
            "- Update from 1.0 to 1.1",
            "- Become affected by CVE-2027-1 (moderate): a leak",
            "- Drop the patch leak.patch",
            "* Tue Mar 02 2027 hpcbuild - 1.0-2",
            "- Fix CVE-2027-1 (moderate): a leak",
            "- Add the patch leak.patch",
            "* Wed Jan 01 2020 hpcbuild - 1.0-1",
            "- Package version 1.0"])

    def test_neither_a_later_day_nor_new_words_change_a_release(self):
        fault = 'advisory "BUG-1" { when = "1.0", severity = "low", about = [[%s]] }'
        odd = "100% %{name} \\%{ %(echo no) <é> &\n%files\n" + "é" * 300
        self.package("app")
        self.site("app")
        self.publish()
        self.package("app", "1.1", words=fault % odd)
        result = self.publish(env=on("2027-03-02"))
        note = self.changelog(result, "app")[2]
        self.assertRegex(note, r"^- Fix BUG-1 \(low\): 100% %\{name\} \\ %\{ %\(echo no\) <é> & %files é+\.\.\.$")
        digest = sha256(self.rpm_of(result, "app"))

        self.package("app", "1.1", words=fault % "other words")
        later = on("2028-01-01")
        self.assertEqual(self.rpm_of(self.publish(env=later), "app"), self.rpm_of(result, "app"))
        self.hpcbuild("verify", "--variant", "site", env=later)
        shutil.rmtree(str(self.project / "dist"))
        from_lock = self.publish(env=dict(later, HPCBUILD_HOME=self.top / "empty"))
        self.assertEqual(sha256(self.rpm_of(from_lock, "app")), digest)

        self.edit("locks/site.lock", "2027-03-02", "2027-02-30")
        self.assertHas(self.publish(code=2), "releases.app-site.changelog[0].date must be a day")

    def test_the_lock_alone_carries_it_on_and_keeps_ten_entries(self):
        self.package("app")
        self.site("app")
        self.publish()
        path = self.project / "locks/site.lock"
        lock = json.loads(path.read_text())
        locked = lock["targets"][self.repository.name]["releases"]["app-site"]
        locked["changelog"] = [{"date": "2025-01-%02d" % day, "version": "0.%d-1" % day, "notes": ["Old"]}
                               for day in range(10, 0, -1)]
        path.write_text(json.dumps(lock))
        shutil.rmtree(str(self.project / "dist"))
        self.package("app", "0.9")
        days = {time.strftime("* %a %b %d %Y hpcbuild - 0.9-1", time.gmtime(time.time() + later)) for later in (0, 600)}
        lines = self.changelog(self.publish(), "app")
        self.assertIn(lines[0], days)
        self.assertEqual(lines[1], "- Go back from 1.0 to 0.9")
        self.assertEqual((len(lines), lines[-2]), (20, "* Thu Jan 02 2025 hpcbuild - 0.2-1"))
