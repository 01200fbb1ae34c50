"""Python and Perl modules work after `module load`, and their RPMs require the interpreter."""
import os
import unittest

from building import BuildCase

LMOD = "/usr/share/lmod/lmod/init/bash"
PYTHON = """
    folder=$DESTDIR$PREFIX/lib/python$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')/site-packages
    mkdir -p "$folder"
"""
# The declarations stand in for Python.h and XSUB.h, which need more packages.
COMPILED = PYTHON + """
    echo 'import base' >"$folder/app.py"
    echo 'extern int Py_IsInitialized(void); int f(void) { return Py_IsInitialized(); }' >py.c
    $CC -shared -fPIC py.c $LDFLAGS -o "$folder/fast.so"
    perl=$DESTDIR$PREFIX/lib/perl5/vendor_perl
    mkdir -p "$perl/auto/App"
    echo 'package App; 1;' >"$perl/App.pm"
    echo 'extern void Perl_croak(void); void f(void) { Perl_croak(); }' >xs.c
    $CC -shared -fPIC xs.c $LDFLAGS -o "$perl/auto/App/App.so"
"""


@unittest.skipUnless(os.path.exists("/usr/bin/python3"), "the build root has no Python")
class LanguageModules(BuildCase):
    def setUp(self):
        super().setUp()
        self.package("base", script=PYTHON + '    echo "x = 1" >"$folder/base.py"\n')
        self.site("app")

    @unittest.skipUnless(os.path.exists(LMOD), "Lmod is not installed")
    def test_modules_load_with_no_waiver_and_require_their_interpreter(self):
        self.package("app", script=COMPILED, words="""
            depends "base" { kind = "run" }
            subpackage "perl" { files = "lib/perl5" }
            modulefile { prepend = "APP_PATH={prefix}/a $b" }
            test "import" { run = 'python3 -c "import app"; perl -MApp -e1; [ "$APP_PATH" ]', system = "python" }
            file "lib/perl5" { owner = "app" }
        """)
        result = self.publish()
        self.assertHas(self.hpcbuild("test", "--variant", "site"), "import")
        python = self.command("/usr/bin/python3", "-c", 'import sys; print("%d.%d" % sys.version_info[:2])').out.strip()
        perl = "perl(:MODULE_COMPAT_%s)" % self.command("/usr/bin/perl", "-e", 'printf "%vd", $^V').out
        self.assertIn("python(abi) = " + python, self.node.query(self.rpm_of(result, "app"), "--requires"))
        self.assertIn(perl, self.node.query(self.rpm_of(result, "app", "app-site-perl"), "--requires"))
        self.node.install_stand_in("interpreters", "1", ["Provides: python(abi) = 2.7, /usr/bin/perl, " + perl])
        self.assertHas(self.dnf("install", "app-site", code=1), "nothing provides python(abi)")
        self.node.install_stand_in("python", "1", ["Provides: python(abi) = " + python])
        self.dnf("install", "app-site")
        modules = self.node.root / "usr/share/modulefiles"
        said = self.node.run(*self.node.entering("--ro-bind", modules, "/tmp/modules"), "bash", "-c", """
            export MODULEPATH=/tmp/modules PYTHONPATH=/mine APP_PATH=/mine; . %s
            module load app/site && python3 -c 'import app' && perl -MApp -e1 && echo "${PYTHONPATH##*:} $APP_PATH"
        """ % LMOD)
        self.assertEqual(said.out, "/mine /opt/hpcbuild/site/app/a $b:/mine\n")

    def test_a_symbol_that_the_interpreter_lacks_is_still_found(self):
        self.package("app", script=COMPILED.replace("Py_IsInitialized", "PyString_FromString"))
        self.assertHas(self.build("app", code=1), "PyString_FromString")

    def test_modules_for_a_python_that_the_root_lacks_are_refused(self):
        self.package("app", script='install -D README "$DESTDIR$PREFIX/lib64/python3.1/site-packages/app.py"\n')
        self.assertHas(self.publish(code=1), 'requires_rpm "python(abi) = 3.1"')
