"""tests/bench/cold takes half an hour on a real stack, so a fault in it must show on a small one."""
import sys

from building import BuildCase
from support import HPCBUILD, SOURCE_DIR

MAIN = "const char *net_version(void);\nint main(void) { return UNPATCHED; }\n"
PATCH = """\
--- a/main.c
+++ b/main.c
@@ -2 +2 @@
-int main(void) { return UNPATCHED; }
+int main(void) { return !net_version(); }
"""
# These steps fail on a side that lacks the patch, the dependency or the hardening. Only hpcbuild's
# side has a prefix in /opt, and only that side may have the switch that saves work.
SCRIPT = """
    $CC $CPPFLAGS $CFLAGS main.c $LDFLAGS -lnet -o app
    ./app
    readelf -d app | grep -q NOW
    test -s "${CFLAGS##*-specs=}"
    case $PREFIX in /opt/*) test -n "--disable-static" ;; *) test -z "--disable-static" ;; esac
    install -D app "$DESTDIR$PREFIX/bin/app"
"""


class ColdBenchmark(BuildCase):
    def test_both_sides_build_the_same_stack(self):
        self.library("net")
        self.package("app", words='depends "net" patch "fix.patch"', files={"main.c": MAIN}, script=SCRIPT)
        self.write("recipes/fix.patch", PATCH)
        self.site("app")
        result = self.command(sys.executable, SOURCE_DIR / "tests/bench/cold", "--variant", "site",
                              env={"HPCBUILD": HPCBUILD})
        self.assertHas(result.out, "net by hand", "app by hand", "on the critical path", "of that wall time")
        cpu_table = result.out.split("\nCPU s")[1].split("\n\n")[0]
        self.assertEqual({row.split()[0] for row in cpu_table.splitlines()[1:]}, {"net", "app", "stack", "all"})
