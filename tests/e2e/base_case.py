"""A site in two variants, for the tests of `builds_on`."""
from publishing_case import PublishingCase

CUDA = 'feature "cuda" { about = "GPUs" }\n'


class BaseCase(PublishingCase):
    """core has sched, which needs net. campus builds on core, and its mpi needs net too."""

    def setUp(self):
        super().setUp()
        self.files("net", "share/net", version="1.0 1.1 2.0", words=CUDA)
        self.files("sched", "bin/sched", words='depends "net"')
        self.files("mpi", "bin/mpi", words=CUDA + 'depends "net"\ndepends "net +cuda" { when = "+cuda" }')
        self.core()
        self.campus()

    def use_real_programs(self):
        self.library("net", "1.0 1.1 2.0", words=CUDA)
        self.program("sched", links=["net"])
        self.program("mpi", links=["net"], words=CUDA + 'depends "net +cuda" { when = "+cuda" }')

    def core(self, net="1.0", words=""):
        self.variant("core", 'stack "sched"\nconstrain "net %s"\n%s\n' % (net, words))

    def campus(self, words="", name="campus"):
        self.variant(name, 'builds_on "core"\nstack "mpi"\n%s\n' % words)

    def on(self, variant, command, *arguments, **options):
        return self.hpcbuild(command, *arguments, "--variant", variant, "--json", **options)

    def error_of(self, variant, command, *arguments, code=2):
        return self.on(variant, command, *arguments, code=code).json["error"]

    def rpm_refused(self, variant, *arguments):
        """Runs `rpm`, which must exit 1 and change nothing. Returns its message."""
        before = self.snapshot()
        error = self.error_of(variant, "rpm", *arguments, code=1)
        self.assertEqual(self.snapshot(), before)
        self.assertHas(error, "\nWay out: ")
        return error

    def publish_both(self):
        self.on("core", "rpm")
        return self.on("campus", "rpm")

    def folder(self, variant, out="dist"):
        return next((self.project / out / variant).iterdir())

    def dnf_on_both(self, *arguments, out="dist", code=0):
        return self.node.dnf([self.folder("core", out), self.folder("campus", out)], *arguments, code=code)

    def matrix_of_both(self):
        self.write("matrix.lua", 'axes { variant = { "campus", "core" } }\n')
