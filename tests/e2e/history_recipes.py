"""The tiny site that test_histories.py changes: a library `net`, and a program `app` that calls it."""
import collections
import textwrap

# All that the recipes and the variant say at one time. net's recipe also lists the releases of the `earlier` Sites.
Site = collections.namedtuple("Site", "net net_patch app app_patch soname symbol subpackage prefix data earlier")
FIRST_SITE = Site(net=(1, 0), net_patch=0, app=(1, 0), app_patch=0, soname=1, symbol=1,
                  subpackage="tools", prefix=None, data="share/old", earlier=())
# The data file is in share/new, and share/old is a link to that folder.
LINKED = "linked"
# Each flavour's feature, and the packages that it gives another name.
FLAVOURS = {"gpu": ["app"], "mt": ["net", "app"]}

RECIPE = """summary "The %s package"
license "MIT"
%s%s
local scripts = {
%s}
function build(b) b:sh(scripts[b.version]) end
"""
# The sources include no system header, since compiling those would take most of a build's time.
NET_SOURCE = """
    int open(const char *, int, ...);
    long read(int, void *, unsigned long);
    const char *SYMBOL(void)
    {
        static char text[100];
        return read(open(DATA, 0), text, sizeof text - 1) > 0 ? text : "net lacks its data";
    }
"""
NET_SCRIPT = r"""
    top=$DESTDIR$PREFIX
    mkdir -p "$top/lib" "$top/include" "$top/bin" "$top/{data}"
    $CC $CFLAGS -fPIC -shared -Wl,-soname,libnet.so.{site.soname} -DSYMBOL=net_text_{site.symbol} \
        -DDATA="\"$PREFIX/{data}/text\"" net.c $LDFLAGS -o "$top/lib/libnet.so.{site.soname}"
    ln -s libnet.so.{site.soname} "$top/lib/libnet.so"
    echo '#define net_text net_text_{site.symbol}' >"$top/include/net.h"
    echo '{text}' >"$top/{data}/text"
    printf '#!/bin/sh\nread text <%s && echo "$text"\n' "$PREFIX/{data}/text" >"$top/bin/net"
    chmod +x "$top/bin/net"
    {link}
"""
APP_SOURCE = """
    #include <net.h>
    const char *net_text(void);
    int printf(const char *, ...);
    int main(void) { printf("%s with %s", TEXT, net_text()); }
"""
# The file `noise` makes each rebuild of app differ, while net's rebuilds are identical.
APP_SCRIPT = """
    top=$DESTDIR$PREFIX
    mkdir -p "$top/bin" "$top/share"
    $CC $CPPFLAGS $CFLAGS -DTEXT='"{text}"' app.c $LDFLAGS -lnet -o "$top/bin/app"
    od -N8 /dev/urandom >"$top/share/noise"
"""


def version_text(version):
    return "%d.%d" % version


def text_of(site, package):
    """What the package's program says about itself."""
    return "%s %s patch %d" % (package, version_text(getattr(site, package)), getattr(site, package + "_patch"))


def rpm_name(package, flavour):
    return package + "-site" + ("_" + flavour if package in FLAVOURS.get(flavour, []) else "")


def net_script(site):
    return NET_SCRIPT.format(
        site=site, text=text_of(site, "net"), data="share/new" if site.data == LINKED else site.data,
        link='ln -s new "$top/share/old"' if site.data == LINKED else "")


def listing_earlier(site, before):
    """The recipe goes on listing the release that net moves from, so app can stay built against it."""
    if site.net == before.net:
        return site
    return site._replace(earlier=before.earlier + (before._replace(earlier=()),))


def write_recipes(case, checkout, site):
    def recipe(name, source, words, scripts):
        """`scripts` maps each version to its build's script."""
        releases = "".join(case.release(name, version, {name + ".c": source}) for version in scripts)
        table = "".join('["%s"] = [==[\n%s]==],\n' % (version, textwrap.dedent(script))
                        for version, script in scripts.items())
        case.write(checkout / "recipes" / (name + ".lua"), RECIPE % (name, releases, "\n".join(words), table))

    net_words = ['feature "mt" {}', 'abi { breaks = "major", grows = "minor" }']
    if site.subpackage:
        net_words.append('subpackage "%s" { files = "bin/net" }' % site.subpackage)
    recipe("net", NET_SOURCE, net_words, {version_text(each.net): net_script(each) for each in (*site.earlier, site)})
    recipe("app", APP_SOURCE, ['feature "gpu" {}', 'depends "net"'],
           {version_text(site.app): APP_SCRIPT.format(text=text_of(site, "app"))})
    case.write(checkout / "recipes/variants/site.lua", 'summary "A site"\nstack "app %s"\nconstrain "net %s"\n%s\n' % (
        version_text(site.app), version_text(site.net),
        'package "net" { prefix = "%s" }' % site.prefix if site.prefix else ""))


def next_minor(version):
    return version[0], version[1] + 1


def next_major(version):
    return version[0] + 1, 0


def update(site, dice):
    return site._replace(**dice.choice([
        {"net": next_minor(site.net)}, {"net": next_major(site.net)}, {"net_patch": site.net_patch + 1},
        {"app": next_minor(site.app)}, {"app_patch": site.app_patch + 1}]))


def new_soname(site, dice):
    """Upstream may or may not keep the promise of its version number."""
    return site._replace(soname=site.soname + 1, net=dice.choice([next_major(site.net), next_minor(site.net)]))


def lose_symbol(site, dice):
    return site._replace(symbol=site.symbol + 1, net=dice.choice([site.net, next_minor(site.net)]))


def rename_subpackage(site, dice):
    names = [name for name in ("tools", "utils", "cli") if name != site.subpackage]
    return site._replace(subpackage=dice.choice(names), net=dice.choice([site.net, next_minor(site.net)]))


def drop_subpackage(site, dice):
    """The subpackage's file moves to the main package. If there is no subpackage, one comes back."""
    return site._replace(subpackage=None if site.subpackage else "tools",
                         net=dice.choice([site.net, next_minor(site.net)]))


def move_prefix(site, dice):
    return site._replace(prefix=dice.choice([path for path in (None, "/opt/a", "/opt/b") if path != site.prefix]))


def move_file(site, dice):
    return site._replace(data=dice.choice([path for path in ("share/old", "share/new", LINKED) if path != site.data]))


EDITS = collections.OrderedDict([
    ("update", update), ("new soname", new_soname), ("lost symbol", lose_symbol),
    ("renamed subpackage", rename_subpackage), ("dropped subpackage", drop_subpackage),
    ("moved prefix", move_prefix), ("moved file", move_file)])
