"""Hosts as sites have them. On each, a build works, or doctor names the true cause."""
import os
import shutil
import signal
import socket
import struct
from pathlib import Path

from building import GATE, INSTALL, BuildCase, built
from support import HPCBUILD, build_function


class Permissions(BuildCase):
    LISTING = ("mkdir made; touch made/file; cd /build; "
               "find . ! -path './stage/*' -printf '%p %M %u %g\\n' | sort; ls -lR . | grep -c '^[^ ]*+' || true")

    def listing(self, name, **options):
        """The modes, owners and number of ACLs that a step sees, from the home `name`."""
        patch = self.write("recipes/fix.patch", "--- a/README\n+++ b/README\n@@ -1 +1 @@\n-probe 1.0\n+new\n")
        patch.chmod(0o644 if name == "plain" else 0o600)
        return self.output_of(self.LISTING, words='patch "fix.patch"',
                              env={"HPCBUILD_HOME": self.top / name / "home"}, **options)

    def test_no_umask_shows_in_the_tree(self):
        plain = self.listing("plain")
        self.assertHas(plain, "./stage drwxr-xr-x builder builder", "./patches/1 -rw-r--r--")
        for mask in (0o000, 0o077, 0o277):
            self.assertEqual(self.listing(oct(mask), preexec_fn=lambda: os.umask(mask)), plain)

    def test_no_default_acl_or_setgid_group_shows_in_the_tree(self):
        group_folder = self.top / "group"
        group_folder.mkdir()
        if os.geteuid() == 0:
            os.chown(str(group_folder), -1, 50)
        group_folder.chmod(0o2770)
        owner, group, named_group, mask, others = 1, 4, 8, 16, 32
        entries = [(owner, 7, -1), (group, 7, -1), (named_group, 7, os.getegid()), (mask, 7, -1), (others, 0, -1)]
        try:
            os.setxattr(str(group_folder), "system.posix_acl_default",
                        struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))
        except OSError:
            self.skipTest("the temporary folder's file system has no ACLs")
        self.assertEqual(self.listing("group"), self.listing("plain"))


class LinkedFolders(BuildCase):
    def setUp(self):
        super().setUp()
        self.library("net")
        self.program("app", links=["net"])

    def linked_host(self, local):
        """A container whose /opt, /tmp, /var and /home are links, and whose /usr/local leads to `local`.
        Its /bin and /lib are folders of their own, as with a split /usr."""
        self.write(self.top / "local/include/hidden.h", "")
        shown = ["/etc", "/bin", "/sbin", "/lib", "/lib64"] + [
            str(path) for path in Path("/usr").iterdir() if path.name != "local"]
        command = [*self.as_ordinary_user(), "bwrap", "--unshare-all", "--unshare-user",
                   "--uid", "1000", "--gid", "1000", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"]
        for path in shown:
            command += ["--ro-bind-try", path, path]
        for name in ("opt", "tmp", "var", "home"):
            command += ["--dir", "/disk/" + name, "--symlink", "disk/" + name, "/" + name]
        return command + ["--ro-bind", "/var/lib", "/disk/var/lib", "--symlink", local, "/usr/local",
                          "--ro-bind", self.top / "local", os.path.join("/usr", local),
                          "--bind", self.top, "/disk/home/test", "--chdir", "/home/test/project", "--"]

    def test_builds_work_where_system_folders_are_links(self):
        self.portable_copy()
        self.site("app")
        for name in ("net", "app"):
            self.edit("recipes/%s.lua" % name, "file://%s" % self.top, "file:///home/test")
        self.edit("recipes/net.lua", "$CC", "test ! -e /usr/local/include; test ! -w /usr/local/.; $CC")
        for number, local in enumerate(["/apps/local", "../srv/local", "site"]):
            result = self.command(*self.linked_host(local), "/home/test/hpcbuild", "rpm", "--variant", "site",
                                  "--json", env={"HPCBUILD_HOME": "/home/test/home%d" % number, "HOME": "/home/test"})
            self.assertEqual(built(result), ["app", "net"], local)

    def test_a_prefix_may_lie_below_a_linked_usr_local(self):
        self.portable_copy()
        self.site("app", words='package "net" { prefix = "/usr/local/stack/net" }')
        for name in ("net", "app"):
            self.edit("recipes/%s.lua" % name, "file://%s" % self.top, "file:///home/test")
        result = self.command(*self.linked_host("/apps/local"), "/home/test/hpcbuild", "build", "--variant", "site",
                              "--json", env={"HPCBUILD_HOME": "/home/test/home"})
        self.assertEqual(result.packages["net"]["prefix"], "/usr/local/stack/net")

    def test_the_home_and_the_scratch_folder_may_be_links(self):
        for number, link in enumerate([self.home, self.home / "scratch", self.scratch]):
            real = self.top / ("disk%d" % number)
            real.mkdir()
            link.symlink_to(real)
        self.assertEqual(built(self.build("net")), ["net"])
        self.assertEqual(built(self.build("app", "--scratch", self.scratch)), ["app"])
        self.hpcbuild("gc", "--max-size", "0G")
        self.assertEqual(list(self.home.glob("store/*/builds/net-*")), [])
        self.assertTrue(self.home.is_symlink() and (self.home / "scratch").is_symlink())

    def test_doctor_names_a_home_that_is_a_broken_link(self):
        self.home.symlink_to("/unmounted/home")
        self.assertHas(self.hpcbuild("doctor", code=1), "is a link to /unmounted/home, which is not there")


class RefusedNamespaces(BuildCase):
    def without(self, kind):
        """The start of a command line that runs as a user, where no namespace of that kind can be made."""
        return ["unshare", "--user", "--map-root-user", "sh", "-ec",
                'echo 0 >/proc/sys/user/max_%s_namespaces; exec "$@"' % kind, "sh",
                "bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
                "--dev-bind", "/", "/", HPCBUILD]

    def test_without_network_namespaces_the_network_stays_closed(self):
        server = self.serve({"/": b"reached"})
        name = "\0" + self.top.name
        for kind, suffix in ((socket.SOCK_STREAM, "s"), (socket.SOCK_DGRAM, "d")):
            listener = socket.socket(socket.AF_UNIX, kind)
            self.addCleanup(listener.close)
            listener.bind(name + suffix)
            if kind == socket.SOCK_STREAM:
                listener.listen(5)
        tries = self.write("tries.py", """
            from socket import *
            for attempt in (lambda: create_connection(("127.0.0.1", %d)).send(b"GET /\\n\\n"),
                            lambda: socket(AF_UNIX).connect(%r),
                            lambda: socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", %r),
                            socketpair):
                try:
                    attempt()
                    print("yes")
                except PermissionError:
                    print("no")
        """ % (server.port, name + "s", name + "d"))
        self.assertEqual(self.command("python3", tries).out.split(), ["yes"] * 4)
        self.wait_until(lambda: server.requests, "the server is reached from outside the sandbox")
        self.package("app", files={"README": "", "tries.py": tries.read_bytes()},
                     script=INSTALL + 'python3 tries.py >"$DESTDIR$PREFIX/output"')
        result = self.command(*self.without("net"), "build", "app", "--json")
        self.assertEqual(self.read(result, "app", "output").split(), ["no", "no", "no", "yes"])
        self.assertEqual(len(server.requests), 1)
        self.assertLacks(Path(result.packages["app"]["log"]).read_text(), "bwrap")

    def test_doctor_warns_that_there_is_no_loopback_interface(self):
        self.assertHas(self.command(*self.without("net"), "doctor"), "warning", "user.max_net_namespaces")
        self.assertLacks(self.hpcbuild("doctor"), "namespaces")

    def test_another_refused_kind_is_named(self):
        result = self.command(*self.without("pid"), "doctor", code=1)
        self.assertHas(result, "refuses PID namespaces", "user.max_pid_namespaces")
        self.assertLacks(result, "max_user_namespaces")

    def test_a_masked_proc_is_not_blamed_on_namespaces(self):
        result = self.command("bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
                              "--dev-bind", "/", "/", "--tmpfs", "/proc/fs", HPCBUILD, "doctor", code=1)
        self.assertHas(result, "parts of /proc are masked", "--privileged")
        self.assertLacks(result, "max_user_namespaces")


class NoFileLocks(BuildCase):
    """A preloaded library stands in for Lustre without `flock`, in folders whose name has "lustre"."""

    STAND_IN = r"""
        #include <errno.h>
        #include <stdio.h>
        #include <string.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        enum { GET_LOCK = 5, SET_LOCK_AND_WAIT = 7 };
        int fcntl(int fd, int command, long argument)
        {
            char link[64], path[4096] = "";
            sprintf(link, "/proc/self/fd/%d", fd);
            if (command < GET_LOCK || command > SET_LOCK_AND_WAIT ||
                readlink(link, path, sizeof path - 1) < 0 || !strstr(path, "lustre"))
                return syscall(SYS_fcntl, fd, command, argument);
            errno = ENOSYS;
            return -1;
        }
        int fcntl64(int fd, int command, long argument) { return fcntl(fd, command, argument); }
    """

    def setUp(self):
        super().setUp()
        self.command("cc", "-shared", "-fPIC", self.write("stand-in.c", self.STAND_IN), "-o", "stand-in.so")
        self.env["LD_PRELOAD"] = self.project / "stand-in.so"
        self.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        self.lustre = self.top / "lustre"
        self.lustre.mkdir()
        self.package("app")
        self.site("app")

    def test_a_home_without_locks_is_refused_with_the_mount_option(self):
        self.env["HPCBUILD_HOME"] = self.lustre / "home"
        problem, = self.hpcbuild("doctor", "--json", code=1).json["problems"]
        self.assertEqual(problem["kind"], "locks")
        self.assertHas(problem["fix"], "HPCBUILD_HOME", "-o flock")
        result = self.build("app", code=1)
        self.assertHas(result.err, "has no file locks", "-o flock")
        self.assertLacks(result.err, "waiting for another run")

    def test_nothing_is_published_into_a_folder_without_locks(self):
        self.assertHas(self.publish("--out", self.lustre, code=1).err, "has no file locks", "-o flock")
        self.assertEqual(list(self.lustre.rglob("*.rpm")), [])

    def test_a_scratch_folder_without_locks_works(self):
        self.assertEqual(built(self.build("app", "--scratch", self.lustre)), ["app"])


class InheritedState(BuildCase):
    def test_ignored_and_blocked_signals_reach_no_step(self):
        def as_a_careless_parent():
            for number in (signal.SIGCHLD, signal.SIGHUP, signal.SIGINT, signal.SIGPIPE):
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGALRM})
        output = self.output_of("grep -E 'Sig(Blk|Ign)' /proc/self/status", preexec_fn=as_a_careless_parent)
        # The C library keeps the signals from 32 up to itself.
        self.assertEqual([int(mask, 16) & 0x7fffffff for mask in output.split()[1::2]], [0, 0])

    def test_a_logout_under_nohup_stops_no_build(self):
        self.package("app", script=GATE + INSTALL)
        run = self.start_build("app", start_new_session=True,
                               preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        self.wait_at_gate()
        os.killpg(run.pid, signal.SIGHUP)
        self.open_gate()
        self.assertEqual(built(self.finish(run)), ["app"])

    def test_an_open_descriptor_reaches_no_step(self):
        with open(str(self.write("secret", "mine\n"))) as secret:
            output = self.output_of("ls -l /proc/self/fd/", pass_fds=[secret.fileno()])
        self.assertHas(output, "/dev/null")
        self.assertLacks(output, "secret")

    def test_a_run_works_with_its_standard_streams_closed(self):
        self.package("app")
        result = self.command("sh", "-c", 'exec "$0" build app --json <&- 2>&-', HPCBUILD)
        self.assertEqual(built(result), ["app"])
        for path in self.home.rglob(".locks/*"):
            self.assertEqual(path.read_text(), "", path)


class SharedScratch(BuildCase):
    def setUp(self):
        super().setUp()
        self.package("app", script='install -D README "$DESTDIR$PREFIX/first"\n' + GATE + INSTALL)

    def assert_whole(self, prefix):
        self.assertEqual(sorted(path.name for path in prefix.rglob("*") if path.is_file()), ["README", "first"])

    def test_runs_with_different_homes_build_at_once_in_trees_of_their_own(self):
        runs = [self.start_build("app", env={"HPCBUILD_HOME": self.top / name}) for name in ("one", "two")]
        self.wait_at_gate(2)
        self.open_gate()
        for run in runs:
            self.assert_whole(Path(self.finish(run).packages["app"]["path"]))

    def test_containers_whose_homes_have_one_path_take_turns(self):
        def start(name):
            (self.top / name).mkdir()
            return self.start("bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
                              "--die-with-parent", "--dev-bind", "/", "/", "--bind", self.top / name, self.home,
                              HPCBUILD, "build", "app", "--scratch", self.scratch)
        self.home.mkdir()
        first = start("one")
        self.wait_at_gate()
        second = start("two")
        self.assertTrue(any("waiting for another run" in line for line in second.stderr))
        for name, run in (("one", first), ("two", second)):
            self.wait_at_gate()
            self.open_gate()
            self.finish(run)
            self.assert_whole(next((self.top / name).glob("store/*/builds/app-*/tree")))

    def test_a_scratch_folder_that_another_user_made_first_is_refused(self):
        if os.geteuid():
            self.skipTest("it needs root, to make another user's folder")
        (self.scratch / "hpcbuild-0").mkdir(parents=True)
        self.scratch.chmod(0o1777)
        os.chown(str(self.scratch / "hpcbuild-0"), 1234, 1234)
        self.assertHas(self.finish(self.start_build("app"), 1), "belongs to another user")


class Distributions(BuildCase):
    def doctor_on(self, release, *arguments, code=None):
        """Runs doctor with these lines as os-release. A stand-in for rpm lists one package."""
        self.write(self.top / "bin/rpm", "#!/bin/sh\nprintf 'installed\\tNbash\\tV5\\tP\\tR\\n'\n")
        self.env["HPCBUILD_HOME"] = self.top / release.replace(" ", "")
        return self.command("bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
                            "--dev-bind", "/", "/", "--ro-bind", self.write("os-release", release.replace(";", "\n")),
                            os.path.realpath("/etc/os-release"), HPCBUILD, "doctor", *arguments, code=code,
                            env={"PATH": "%s:%s" % (self.top / "bin", self.env["PATH"])})

    def test_rebuilds_of_el_are_called_el(self):
        for release, dist in [('ID="rocky";ID_LIKE="rhel centos fedora";VERSION_ID="9.4"', "el9"),
                              ('ID="toss";VERSION_ID="4.7";PLATFORM_ID="platform:el8"', "el8")]:
            result = self.doctor_on(release)
            self.assertHas(result, dist + " ", "sudo dnf install")
            self.assertLacks(result, "does not support")

    def test_an_unknown_distribution_is_named_and_not_guessed(self):
        result = self.doctor_on('ID="amzn";ID_LIKE="centos rhel fedora";VERSION_ID="2"')
        self.assertHas(result, "warning: host: hpcbuild does not support amzn2", "--sandbox el9")
        result = self.doctor_on("ID=arch")
        self.assertHas(result, "does not support arch", "install the packages that EL calls")
        self.assertLacks(result, "dnf")

    def test_a_release_whose_rpm_is_too_old_is_refused(self):
        for release, dist, tool in [('ID="sles";VERSION_ID="12.5"', "suse12", "zypper"),
                                    ('ID="centos";ID_LIKE="rhel fedora";VERSION_ID="7"', "el7", "yum")]:
            problems = {problem["kind"]: problem for problem in self.doctor_on(release, "--json").json["problems"]}
            self.assertHas(problems["distribution"]["text"], dist, "older than 4.14")
            self.assertHas(problems["packages"]["fix"], "sudo %s install" % tool)


class Sources(BuildCase):
    def test_doctor_names_git_only_if_a_source_needs_it(self):
        folder = self.top / "bin"
        folder.mkdir()
        for program in filter(None, map(shutil.which, ["bwrap", "dpkg-query", "rpm"])):
            (folder / Path(program).name).symlink_to(program)
        self.package("app")
        self.hpcbuild("doctor", "app", env={"PATH": folder})
        self.recipe("app", 'summary "s"\nlicense "MIT"\nrelease "1.0" { git = "%s", commit = "%s" }\n%s'
                    % (self.project, "a" * 40, build_function(INSTALL)))
        self.assertHas(self.hpcbuild("doctor", "app", env={"PATH": folder}, code=1),
                       "the source of app is a git commit", "install git")
        self.package("app", words='source "plugin" { git = "%s", commit = "%s" }' % (self.project, "a" * 40))
        self.assertHas(self.hpcbuild("doctor", "app", env={"PATH": folder}, code=1),
                       'the source "plugin" of app is a git commit')

    def test_doctor_offline_names_each_source_that_is_not_here(self):
        server = self.serve()
        for name in ("one", "two"):
            self.package(name)
            self.edit("recipes/%s.lua" % name, "file://%s/sources" % self.project, server.url)
        problem, = self.hpcbuild("doctor", "one", "two", "--offline", "--json", code=1).json["problems"]
        self.assertEqual(problem["kind"], "source")
        self.assertHas(problem["text"], "one 1.0", "two 1.0")
        self.assertHas(problem["fix"], "hpcbuild fetch", "--mirror")
        self.assertHas(self.hpcbuild("doctor", "one", "two", "--offline", "--mirror", "sources"), "can be built here")
        self.assertEqual(server.requests, [])
        self.assertEqual(list(self.project.rglob("*.lock")), [])


class Latin1(BuildCase):
    def test_json_reports_keep_every_field_in_a_folder_whose_name_is_not_utf8(self):
        self.package("app")
        self.site("app")
        folder = os.fsdecode(bytes(self.top) + b"/caf\xe9")
        os.symlink(str(self.top), folder)
        self.env["HPCBUILD_HOME"] = folder + "/home"
        self.assertHas(self.build("app").packages["app"]["path"], "/caf<E9>/home/store")
        self.assertHas(self.publish("--out", folder + "/dist").json["repository"], "/caf<E9>/dist/site")
        self.assertHas(self.build("app", "--recipes", folder + "/absent", code=2).json["error"], "caf<E9>/absent")
