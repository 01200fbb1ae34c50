"""`builds_on`: two repositories that nodes see as one."""
import fcntl
import gzip
import json
import shutil

from base_case import BaseCase
from support import HPCBUILD, sha256


class Installing(BaseCase):
    def test_a_gpu_stack_leaves_the_base_untouched_and_installs_from_its_repo_file(self):
        self.use_real_programs()
        self.edit("recipes/mpi.lua", "function build", 'test "runs" { run = "mpi | grep net" }\nfunction build')
        self.publish_both()
        base = self.snapshot("dist/core"), (self.project / "locks/core.lock").read_text()
        self.campus('stack "net"', name="gpu")
        self.assertHas(self.hpcbuild("rpm", "--variant", "gpu", "--with", "cuda"),
                       "core.repo dist/gpu/", "dnf install stack-core stack-gpu_cuda")
        self.assertEqual((self.snapshot("dist/core"), (self.project / "locks/core.lock").read_text()), base)
        self.assertEqual(list(self.folder("campus").rglob("*-core-*")), [])

        for variant in ("campus", "gpu"):
            shutil.copy(str(self.folder(variant) / (variant + ".repo")), str(self.node.folder / "no-repositories"))
        self.assertLacks(self.node.dnf([], "install", "stack-core", "stack-campus", "stack-gpu_cuda"), "more than once")
        self.assertHas(self.node.execute("/opt/hpcbuild/campus/mpi/bin/mpi"), "net 1.0")
        self.assertHas(self.node.execute("/opt/hpcbuild/gpu/mpi_cuda/bin/mpi"), "net 2.0")

        sbom = json.loads((self.folder("campus") / "campus.cdx.json").read_text())
        self.assertIn("net-core", [component["bom-ref"] for component in sbom["components"]])
        self.assertHas(self.hpcbuild("test", "--variant", "campus"), "1 of 1 tests passed")
        self.assertTrue(self.on("campus", "verify").json["identical"])

    def test_the_bases_section_follows_the_base_until_it_is_edited(self):
        self.publish_both()
        own, of_base = self.folder("campus") / "campus.repo", self.folder("core") / "core.repo"
        self.edit(of_base, "baseurl=file://", "baseurl=http://mirror")
        self.files("sched", "bin/sched", "bin/more", words='depends "net"')
        self.on("core", "rpm")
        self.assertHas(own.read_text(), "baseurl=http://mirror/", "baseurl=file://")
        self.edit(own, "http://mirror", "http://other")
        edited = own.read_text()
        self.assertFalse(self.on("campus", "rpm").json["changed"])
        self.assertEqual(own.read_text(), edited)

    def test_a_fresh_host_finds_the_base_beside_a_previous_url(self):
        self.publish_both()
        dist = self.project / "dist"
        server = self.serve({"/%s" % path.relative_to(dist): path.read_bytes()
                             for path in dist.rglob("*") if path.is_file()})
        fresh = ["--out", "fresh", "--previous", "%s/%s" % (server.url, self.folder("campus").relative_to(dist))]
        self.core(net="1.1")
        self.assertHas(self.error_of("campus", "rpm", *fresh, code=1), "net-core is published at 1.0")
        self.core()
        self.on("campus", "rpm", *fresh)
        self.assertFalse((self.project / "fresh/core").exists())
        self.assertHas((self.folder("campus", "fresh") / "campus.repo").read_text(), "[hpcbuild-campus.core]")

    def test_a_link_that_only_the_stack_opens_reaches_the_node(self):
        self.library("net", "1.0")
        source = '#include <dlfcn.h>\nint main(void) { return !dlopen("libnet.so", RTLD_NOW); }'
        self.package("mpi", words='depends "net" { kind = "dlopen", opens = "libnet.so" }', files={"main.c": source},
                     script='$CC $CFLAGS main.c $LDFLAGS -ldl -o out; install -D out "$DESTDIR$PREFIX/bin/mpi"')
        self.publish_both()
        self.dnf_on_both("install", "mpi-campus")
        self.node.execute("/opt/hpcbuild/campus/mpi/bin/mpi")

    def test_check_gives_a_class_both_repositories(self):
        self.write("nodes.txt", self.node.inventory(self.hpcbuild("inventory").out.strip()))
        self.campus('node_class "compute" { inventory = "../../nodes.txt" }')
        self.publish_both()
        self.assertHas(self.on("campus", "check"), "net-core-1.0")
        shutil.rmtree(str(self.project / "dist/core"))
        self.assertHas(self.error_of("campus", "check"), "dist/core", "base of campus")


class StackAbove(BaseCase):
    def test_the_base_cannot_give_up_a_slot_that_it_uses(self):
        self.files("sched", "bin/sched", words='depends "net" { each = true, kind = "dlopen" }')
        self.files("mpi", "bin/mpi", words='depends "net 1"')
        self.variant("core", 'stack { "sched", "net:1", "net:2" }')
        self.publish_both()
        self.variant("core", 'stack { "sched", "net:2" }')
        self.assertHas(self.rpm_refused("core"), "mpi-campus 1.0 needs net1-core, which would leave the base core")
        self.variant("core", 'stack { "sched", "net:1" }')
        self.on("core", "rpm")

    def test_it_is_refused_before_any_build_unless_nodes_get_the_same_base(self):
        self.assertHas(self.rpm_refused("campus"), "hpcbuild rpm --variant core")
        self.assertEqual(list(self.home.glob("store/*/builds/*")), [])
        self.on("core", "rpm")
        self.core(net="1.1")
        self.assertHas(self.rpm_refused("campus"), "net-core is published at 1.0, and the base now has 1.1")
        self.core(words='with "cuda"')
        self.assertHas(self.rpm_refused("campus"), "net-core 1.0 was published with other features")
        self.core()
        self.assertHas(self.error_of("campus", "rpm", "--only", "net"), "--variant core")
        self.files("sched", "bin/sched", "bin/more", words='depends "net"')  # campus does not use sched
        self.on("campus", "rpm", "--out", "new", "--previous", "dist")
        self.assertHas((self.folder("campus", "new") / "campus.repo").read_text(), self.folder("core"))

    def test_the_base_must_come_from_the_same_build_root(self):
        self.on("core", "rpm")
        details = next(self.folder("core").glob("details/net-core-*"))
        record = self.folder("core") / "hpcbuild.json"

        # Editing the recorded inputs stands in for a base that was built elsewhere.
        def record_root(**fields):
            old_digest = sha256(details)
            content = json.loads(gzip.decompress(details.read_bytes()).decode())
            content["build_inputs"]["root"].update(fields)
            details.write_bytes(gzip.compress(json.dumps(content).encode()))
            self.edit(record, old_digest, sha256(details))

        record_root(packages=["gcc 1.0"])
        self.on("campus", "rpm")
        record_root(identity="another")
        self.assertHas(self.rpm_refused("campus"), "net-core 1.0 was published with another build root")

    def test_it_cannot_have_a_file_of_the_base(self):
        self.files("mpi", "bin/sched", words='depends "net"')
        self.core(words='package "sched" { prefix = "/usr" }')
        self.campus('package "mpi" { prefix = "/usr" }')
        self.on("core", "rpm")
        self.assertHas(self.rpm_refused("campus"), "sched-core and mpi-campus both have /usr/bin/sched")

    def test_it_waits_for_a_run_that_publishes_the_base(self):
        self.on("core", "rpm")
        self.core(net="2.0")
        self.on("core", "rpm", "--out", "next", "--previous", "dist", "--lock", "next.lock")
        self.core()
        with open(str(self.folder("core") / ".lock"), "w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            run = self.start(HPCBUILD, "rpm", "--variant", "campus")
            self.wait_until(lambda: list(self.home.glob("store/*/packages/mpi-campus-*")), "mpi is packaged")
            # The copy stands in for a run that switches the base while it has the lock.
            self.command("cp", "-rT", self.folder("core", "next"), self.folder("core"))
        self.assertHas(self.finish(run, code=1), "net-core is published at 2.0")
        self.assertFalse((self.project / "dist/campus").exists())

    def test_a_package_moves_into_a_new_base_under_its_name(self):
        named = 'package "net" { name = "net", prefix = "/opt/net" }'
        self.variant("campus", 'stack { "mpi", "net 1.0" }\n' + named)
        self.on("campus", "rpm")
        self.node.dnf(self.folder("campus"), "install", "stack-campus")
        self.core(net="1.1", words=named)
        self.campus()
        self.assertHas(self.publish_both().err, "net now comes from the base core")
        self.dnf_on_both("upgrade", "--best")
        self.assertEqual(self.node.installed()["net"], "1.1")


class ChangingTheBase(BaseCase):
    def test_a_broken_range_is_refused_and_a_matrix_moves_both(self):
        self.publish_both()
        self.dnf_on_both("install", "stack-core", "stack-campus")
        shutil.rmtree(str(self.home))  # the gate needs only the records
        self.core(net="2.0")
        self.assertHas(self.rpm_refused("core"), "Closed: mpi-campus 1.0 needs (net-core", "hpcbuild matrix run")
        self.assertHas(self.rpm_refused("core", "--out", "new", "--previous", "dist"), "mpi-campus")
        self.hpcbuild("promote", "dist", "live")
        self.matrix_of_both()
        self.hpcbuild("matrix", "run")
        times = [json.loads((self.folder(name) / "hpcbuild.json").read_text())["publications"][1]["time_ms"]
                 for name in ("core", "campus")]
        self.assertLess(*times)
        for variant, way_out in [("core", "move the two together"), ("campus", "promote the base core first")]:
            refused = self.hpcbuild("promote", self.folder(variant), self.folder(variant, "live"), code=1)
            self.assertHas(refused, way_out)
            self.assertLacks(refused, "requires_rpm")
        self.node.dnf([self.folder("core"), self.folder("campus", "live")], "upgrade", "--nobest")
        self.assertEqual(self.node.installed()["net-core"], "1.0")
        self.dnf_on_both("upgrade", "--best")
        self.assertEqual(self.node.installed()["net-core"], "2.0")

    def test_a_class_that_has_both_moves_with_both(self):
        self.publish_both()
        self.dnf_on_both("install", "stack-core", "stack-campus")
        self.write("nodes.txt", self.node.inventory(self.hpcbuild("inventory").out.strip()))
        nodes = 'node_class "compute" { inventory = "../../nodes.txt" }'
        self.core(net="2.0", words=nodes)
        self.campus(nodes)
        self.matrix_of_both()
        self.hpcbuild("matrix", "run")

    def test_a_stack_keeps_its_rpms_while_the_base_builds_against_the_old_release(self):
        self.files("net", "share/net", version="1.0 1.1", words='abi { breaks = "major" }')
        self.edit("recipes/mpi.lua", 'depends "net +cuda" { when = "+cuda" }', "")
        self.publish_both()
        self.core(net="1.1", words='build_against "net 1.0"')
        self.assertTrue(self.on("core", "rpm").json["changed"])
        self.assertFalse(self.on("campus", "rpm").json["changed"])

    def test_a_cell_that_stands_apart_finds_the_base(self):
        self.files("mpi", "bin/mpi", version="1.0 2.0", words='depends "net"')
        self.write("matrix.lua", 'axes { variant = "campus", versions = "mpi 1.0" }\naxes { variant = "core" }')
        self.hpcbuild("matrix", "run")
        self.assertHas(next(self.project.glob("dist/matrix/*/campus/*/campus.repo")).read_text(), self.folder("core"))

    def test_a_change_to_the_base_selects_the_stack_too(self):
        self.matrix_of_both()
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            self.command("git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments)

        def changed():
            cells = self.hpcbuild("matrix", "list", "--changed-since", "HEAD", "--json").json["cells"]
            return [cell["name"] for cell in cells]

        self.campus('with "cuda"\nstack "net"')
        self.assertEqual(changed(), ["campus"])
        self.campus()
        self.core(net="1.1")
        self.assertEqual(changed(), ["campus", "core"])

    def test_a_lost_symbol_is_refused_and_a_harmless_fix_is_not(self):
        self.use_real_programs()
        self.variant("core", 'stack "net 1.0"')
        self.publish_both()
        amended = 'stack "net 1.0"\namend "net" (function() flags { cflags = "%s" } end)'
        self.variant("core", amended % "-Dnet_version=renamed")
        self.assertHas(self.rpm_refused("core"), "Loads: mpi-campus 1.0 takes net_version from net-core")
        self.variant("core", amended % "-O1")
        stack = self.snapshot("dist/campus")
        self.assertTrue(self.on("core", "rpm").json["changed"])
        self.assertEqual(self.snapshot("dist/campus"), stack)

    def test_a_base_stays_if_a_stack_that_must_follow_it_fails(self):
        self.matrix_of_both()
        self.hpcbuild("matrix", "run")
        self.files("mpi", "bin/mpi", words='depends "net"', script="echo '#!/no/such/shell' >bin/mpi")
        self.core(net="2.0")
        before = self.snapshot("dist/core", "dist/campus", "locks")
        cells = self.hpcbuild("matrix", "run", "--json", code=1).json["cells"]
        self.assertEqual([cell["status"] for cell in cells], ["failed", "failed"])
        self.assertEqual(self.snapshot("dist/core", "dist/campus", "locks"), before)
        self.core(words='amend "sched" (function() flags { cflags = "-O1" } end)')
        cells = self.hpcbuild("matrix", "run", "--json", code=1).json["cells"]
        self.assertEqual([cell["status"] for cell in cells], ["failed", "passed"])

    def test_a_pipeline_publishes_a_base_and_its_stacks_in_one_job(self):
        self.matrix_of_both()
        self.campus('stack "net"')
        lines = self.hpcbuild("matrix", "gitlab").out.splitlines()
        publishing = [line for line in lines if "hpcbuild matrix run" in line]
        self.assertEqual(len(publishing), 1, lines)
        self.assertHas(publishing[0], "--cell campus", "--cell core")
        self.assertEqual([line for line in lines if line.startswith("build-") and "/" in line], [])
