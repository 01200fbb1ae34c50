"""What the tests of kept build trees share."""
from building import BuildCase

# Each call of the compiler adds its source file to `compiled`.
MAKEFILE = """\
OBJECTS = one.o two.o main.o
app: $(OBJECTS)
\t$(CC) $(CFLAGS) $(OBJECTS) $(LDFLAGS) -o app
%.o: %.c
\techo $< >>compiled
\t$(CC) $(CFLAGS) -c $<
install: app
\tinstall -D app $(DESTDIR)$(PREFIX)/bin/app
\tln -s app $(DESTDIR)$(PREFIX)/bin/alias
"""
STEPS = """
function build(b)
  b:sh("echo configure >>configured; echo '#define MADE 1' >made.h", "configure")
  b:sh("make -j1")
  b:sh("make install", "install")
end
"""


class KeptTreeCase(BuildCase):
    """app is compiled from one.c, two.c and main.c. two.c has a fault unless a test gives another."""

    def app(self, two="int two = oops;\n", words="", files=None, folder="recipes"):
        sources = {"Makefile": MAKEFILE.encode(), "one.c": "int one = 1;\n", "two.c": two,
                   "main.c": "extern int two;\nint main(void) { return two; }\n"}
        release = self.release("app", "1.0", dict(sources, **(files or {})))
        self.write(folder + "/app.lua", 'summary "An app"\nlicense "MIT"\n%s%s\n%s' % (release, words, STEPS))
        self.site("app")

    def fail_once(self, *arguments, **options):
        """Runs a command that fails, by default `rpm`, and keeps its one failure."""
        result = self.hpcbuild(*arguments or ("rpm", "--variant", "site"), "--json", code=1, **options)
        self.failure, = result.json["failures"]
        self.assertHas(result.err, "\n  shell: %s\n" % self.failure["shell"])
        return result

    def pasted(self, more, **options):
        """Runs the failure's command with `more` after it, in a terminal that has none of hpcbuild's variables."""
        return self.command("sh", "-c", self.failure["shell"] + " " + more,
                            env={"HPCBUILD_HOME": None, "HPCBUILD_SOURCE": None}, **options)

    def in_tree(self, script, **options):
        return self.pasted("", stdin="set -e\n" + script + "\n", **options).out

    def trees(self):
        return sorted(path.name for path in self.home.glob("scratch/*") if path.name != ".locks")
