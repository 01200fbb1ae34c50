"""A small matrix, for the tests of `matrix`."""
from building import BuildCase
from support import sha256


class MatrixCase(BuildCase):
    """app needs net, which needs base. app's features: fast, and broken, which does not compile."""

    def setUp(self):
        super().setUp()
        self.library("base")
        self.library("net", "1.0 2.0", links=["base"])
        self.program("app", links=["net"], words="""
            feature "fast" {}
            feature "broken" {}
            feature "old" {}
            flags { cflags = "-include '<b>&.h'", when = "+broken" }
            depends "net 1" { when = "+old", because = "it is <old>" }
        """)
        self.site("app", words='constrain "net 2"')

    def axes(self, *features, words=""):
        self.write("matrix.lua", 'axes { variant = "site", features = { %s } }\n%s\n'
                   % (", ".join('"%s"' % each for each in features), words))

    def matrix(self, *arguments, **options):
        return self.hpcbuild("matrix", *arguments, "--json", **options)

    def states(self, result):
        return {cell["name"]: cell["status"] for cell in result.json["cells"]}

    def builds(self, result, status="built"):
        return sorted(build["id"] for build in result.json["builds"] if build["status"] == status)

    def sums(self, folder):
        return {str(path.relative_to(folder)): sha256(path) for path in folder.rglob("*.rpm")}
