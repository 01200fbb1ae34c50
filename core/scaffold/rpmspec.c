#include "scaffold/rpmspec.h"

#include "sandbox/sandbox.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <ctype.h>
#include <string.h>

#define WORK "/build/spec"

// These replace the distribution's macros, so that a spec reads the same on every host. The paths
// are EL's, with the package's prefix in place of /usr.
static const char *const macros[] = {
    ("_prefix " PREFIX_MARK),
    ("_lib " LIB_MARK),
    ("_sourcedir " SOURCES_MARK),
    "_vendor redhat",
    "_topdir /tmp/rpm",
    "_tmppath /tmp",
    "_dbpath /tmp/rpm/db",
    "_builddir $PWD/..",
    "_exec_prefix %{_prefix}",
    "_usr %{_prefix}",
    "_bindir %{_prefix}/bin",
    "_sbindir %{_prefix}/sbin",
    "_libdir %{_prefix}/%{_lib}",
    "_libexecdir %{_prefix}/libexec",
    "_includedir %{_prefix}/include",
    "_datadir %{_prefix}/share",
    "_datarootdir %{_datadir}",
    "_mandir %{_datadir}/man",
    "_infodir %{_datadir}/info",
    "_docdir %{_datadir}/doc",
    "_defaultdocdir %{_datadir}/doc",
    "_pkgdocdir %{_docdir}/%{name}",
    "_licensedir %{_datadir}/licenses",
    "_javadir %{_datadir}/java",
    "bash_completions_dir %{_datadir}/bash-completion/completions",
    "perl_vendorlib %{_datadir}/perl5/vendor_perl",
    "perl_vendorarch %{_libdir}/perl5/vendor_perl",
    "_sysconfdir /etc",
    "_initddir /etc/rc.d/init.d",
    "_initrddir %{_initddir}",
    "_var /var",
    "_localstatedir /var",
    "_sharedstatedir /var/lib",
    "_rundir /run",
    "_runstatedir /run",
    "_unitdir /usr/lib/systemd/system",
    "_userunitdir /usr/lib/systemd/user",
    "_presetdir /usr/lib/systemd/system-preset",
    "_tmpfilesdir /usr/lib/tmpfiles.d",
    "_sysusersdir /usr/lib/sysusers.d",
    "_udevrulesdir /usr/lib/udev/rules.d",

    "optflags $CFLAGS",
    "build_cflags $CFLAGS",
    "build_cxxflags $CXXFLAGS",
    "build_fflags $FCFLAGS",
    "build_ldflags $LDFLAGS",
    "__global_ldflags $LDFLAGS",
    "set_build_flags %{nil}",
    ("_smp_mflags " PARALLEL_MARK),
    "__cc $CC",
    "__cxx $CXX",
    "__cpp $CC -E",
    "__ar ar",
    "__as as",
    "__make make",
    "__install install",
    "__mkdir mkdir",
    "__mkdir_p mkdir -p",
    "__cp cp",
    "__mv mv",
    "__rm rm",
    "__sed sed",
    "__cat cat",
    "__chmod chmod",
    "__perl perl",
    "__python3 python3",
    "python3 python3",
    "python3_pkgversion 3",
    ("make_build make " PARALLEL_MARK),
    "make_install make install DESTDIR=\"$DESTDIR\"",
    "makeinstall %{make_install}",
    ("configure ./configure --prefix=%{_prefix} --libdir=%{_libdir} --sysconfdir=%{_sysconfdir} "
     "--localstatedir=%{_localstatedir} --sharedstatedir=%{_sharedstatedir}"),
    ("cmake cmake %{?cmake_folders} -DCMAKE_INSTALL_PREFIX=%{_prefix} "
     "-DCMAKE_INSTALL_LIBDIR=%{_lib} -DBUILD_SHARED_LIBS=ON"),
    "cmake3 %{cmake}",
    ("cmake_build make -C objects " PARALLEL_MARK),
    "cmake_install make -C objects install DESTDIR=\"$DESTDIR\"",
    ("meson meson setup objects --prefix=%{_prefix} --libdir=%{_libdir} "
     "--sysconfdir=%{_sysconfdir} --localstatedir=%{_localstatedir}"),
    "meson_build ninja -C objects",
    "meson_install meson install -C objects",

    "systemd_requires %{nil}",
    "systemd_ordering %{nil}",
    "sysusers_requires_compat %{nil}",
    ("systemd_post() " SERVICE_MARK " %*"),
    ("systemd_preun() " SERVICE_MARK " %*"),
    ("systemd_postun() " SERVICE_MARK " %*"),
    ("systemd_postun_with_restart() " RESTART_MARK " %*"),
    "ldconfig /sbin/ldconfig",
    "ldconfig_scriptlets(n:) %{nil}",
    "ldconfig_post(n:) %{nil}",
    "ldconfig_postun(n:) %{nil}",
    // rpm has %bcond only from 4.17 on.
    ("bcond() %{lua: local name = rpm.expand('%1') "
     "local function given(how) return rpm.expand('%{?_' .. how .. '_' .. name .. ':1}') == '1' "
     "end "
     "if given('with') or rpm.expand('%2') ~= '0' and not given('without') then "
     "rpm.define('with_' .. name .. ' 1') end}"),
};

// The limits stop a spec whose shell never ends, or prints without end.
static const char script[] =
    "cd " SOURCES_MARK "\n"
    "command -v rpmspec >/dev/null || exit 127\n"
    "macros=$(rpm -E '%{getconfdir}')/macros:" WORK "/macros\n"
    "ulimit -f 16384\n"
    "status=0\n"
    "timeout 60 rpmspec --macros=\"$macros\" --parse " WORK "/input.spec \\\n"
    "  </dev/null >/tmp/output 2>/tmp/errors || status=$?\n"
    "cat /tmp/output\n"
    "tail -n 20 /tmp/errors >&2\n"
    "exit $status\n";
enum { STATUS_TIMED_OUT = 124, STATUS_NO_RPMSPEC = 127 };

static void add_options(struct buffer *out, const char *how, strings names)
{
    FOR_EACH (name, names)
        buffer_add(out, "%%_%s_%s --%s-%s\n", how, text_replace(out->arena, *name, "-", "_"), how,
                   *name);
}

static const char *macros_text(struct arena *arena, const struct rpmspec_input *input)
{
    struct buffer out = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        buffer_add(&out, "%%%s\n", macros[i]);
    buffer_add(&out, "%%rhel %d\n%%el%d 1\n%%dist .el%d\n", input->el, input->el, input->el);
    // A spec for EL8 may choose the folders itself, and run make there.
    if (strstr(input->text, "cmake_build"))
        buffer_add(&out, "%%cmake_folders -S . -B objects\n");
    add_options(&out, "with", input->with);
    add_options(&out, "without", input->without);
    return buffer_text(&out);
}

// The length of `word` in a text that starts with that whole word, and else 0. A space in `word`
// stands for any blanks.
static size_t word_at(const char *text, const char *word)
{
    const char *at = text;
    for (; *word; word++) {
        size_t length = *word == ' ' ? strspn(at, " \t") : *at == *word;
        if (!length)
            return 0;
        at += length;
    }
    return isalpha((unsigned char)*at) || *at == '_' ? 0 : (size_t)(at - text);
}

// Each version of rpm treats these words differently, and no macro file can redefine them. So they
// are renamed before rpm sees them. The lines keep their numbers.
static const char *with_portable_words(struct arena *arena, const char *text)
{
    static const char *const renames[][2] = {
        {"\n%prep", "\n" PREP_LINE},
        {"%setup", PREP_MARK "setup"},
        {"%autosetup", PREP_MARK "autosetup"},
        {"%autopatch", PREP_MARK "autopatch"},
        {"%patch", PREP_MARK "patch"},
        {"%buildroot", "${DESTDIR}"},
        {"%define _prefix", "%define replaced_prefix"},
        {"%global _prefix", "%global replaced_prefix"},
    };
    text = text_replace(arena, text, "%{buildroot}", "${DESTDIR}");
    text = text_replace(arena, text, "%{?buildroot}", "${DESTDIR}");
    struct buffer out = {.arena = arena};
    while (*text) {
        size_t length = 0, i = 0;
        while (i < COUNT_OF(renames) && !(length = word_at(text, renames[i][0])))
            i++;
        if (length) {
            buffer_add(&out, "%s", renames[i][1]);
        } else {
            length = text_starts(text, "%%") ? 2 : 1 + strcspn(text + 1, "%\n");
            buffer_add_bytes(&out, text, length);
        }
        text += length;
    }
    return buffer_text(&out);
}

// The spec's folder may be a home folder, so the spec sees only the small files that it names.
static bool copy_named_files(struct arena *arena, const struct rpmspec_input *input, const char *to,
                             struct error *error)
{
    enum { LARGEST = 1 << 20 };
    strings names = folder_names(arena, input->folder);
    FOR_EACH (name, names) {
        const char *from = path_join(arena, input->folder, *name);
        struct stat status;
        if (**name != '.' && strstr(input->text, *name) && lstat(from, &status) == 0 &&
            S_ISREG(status.st_mode) && status.st_size <= LARGEST &&
            !file_copy_scratch(from, path_join(arena, to, *name), error))
            return false;
    }
    return true;
}

static bool write_inputs(struct arena *arena, const struct rpmspec_input *input, const char *work,
                         struct error *error)
{
    const char *sources = path_join(arena, work, path_below(SOURCES_MARK, WORK));
    const char *spec = with_portable_words(arena, input->text);
    return folder_create(sources, error) && copy_named_files(arena, input, sources, error) &&
           file_write_scratch(path_join(arena, work, "input.spec"), spec, error) &&
           file_write_scratch(path_join(arena, work, "macros"), macros_text(arena, input), error);
}

static bool refuse(struct arena *arena, const struct rpmspec_input *input,
                   const struct process_result *result, struct error *error)
{
    if (result->status == STATUS_NO_RPMSPEC)
        return error_set(error, ERROR_FAILED,
                         "reading %s needs rpmspec; install rpm-build, or rpm on Debian",
                         input->shown);
    if (result->status == STATUS_TIMED_OUT)
        return error_set(error, ERROR_INPUT,
                         "rpm did not finish reading %s in a minute; look at the commands in its "
                         "%%(...)",
                         input->shown);
    const char *said = text_replace(arena, result->errors, WORK "/input.spec", input->shown);
    said = text_replace(arena, text_trim(arena, said), "\n", "\n    ");
    const char *advice = strstr(said, "Unknown tag: %")
                             ? "\n  The distribution's macros are not read. Define that macro at "
                               "the spec's top, with %global"
                             : "";
    return error_set(error, ERROR_INPUT, "rpm cannot read %s:\n    %s%s", input->shown, said,
                     advice);
}

const char *rpmspec_expand(struct arena *arena, const struct rpmspec_input *input, const char *work,
                           struct error *error)
{
    struct sandbox sandbox = {.root = input->root, .isolated = input->isolated};
    PUSH(arena, sandbox.mounts, {work, WORK, false});
    struct process_result result;
    if (!write_inputs(arena, input, work, error) ||
        (input->isolated && !sandbox_lend(input->root, work, error)) ||
        !sandbox_run_script(arena, &sandbox, script, &result, error) ||
        (result.status != 0 && !refuse(arena, input, &result, error)))
        return NULL;
    return result.output;
}
