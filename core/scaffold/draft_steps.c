// Drafts `configure` and build(b) from a spec's %prep, %build and %install. The usual commands
// become b:autotools, b:cmake or b:meson. Any other build keeps its shell text.
#include "scaffold/draft_parts.h"

#include "model/system_paths.h"
#include "scaffold/rpmspec.h"

#include <string.h>

#define DESTDIR "${DESTDIR}"
#define REGENERATES "^(autoreconf|(sh +)?([.]/)?(autogen|bootstrap)([.]sh)?)( |$)"

// Each expression is matched against a command's words, without their quotes.
static const struct builder {
    const char *method, *system;
    const char *configures; // the start of the first command, before its switches
    const char *own;        // the switches that the method gives by itself
    const char *builds, *installs;
} builders[] = {
    {"autotools", NULL, "./configure",
     "^--(prefix=" PREFIX_MARK "|libdir=" PREFIX_MARK "/" LIB_MARK "|program-prefix=)$",
     "^make( (all|-j[0-9]*|V=1|VERBOSE=1|CFLAGS=[$]CFLAGS))*$",
     "^(DESTDIR=[$][{]?DESTDIR[}]? )?make( (install|DESTDIR=[$][{]?DESTDIR[}]?|INSTALL=install "
     "-p))+$"},
    {"cmake", "cmake", "cmake -S . -B objects",
     "^(-DCMAKE_INSTALL_(PREFIX|LIBDIR)=.*|-DBUILD_SHARED_LIBS=ON|[.])$", "^make -C objects$",
     "^make -C objects install DESTDIR=[$]DESTDIR$"},
    {"meson", "meson", "meson setup objects", "^--(prefix|libdir)=", "^ninja -C objects$",
     "^meson install -C objects$"},
};

// Commands that a recipe leaves out, each with its reason. A command that would have no effect in
// hpcbuild's sandbox needs no reason.
static const char *const left_out[][2] = {
    {"^(rm -[rf]+|mkdir( -p)?) [$][{]DESTDIR[}]/?$", NULL},
    {"^" PREP_MARK, NULL}, // draft_sources.c has read these
    {"^sed .*(hardcode_libdir_flag_spec|runpath_var).* libtool$",
     "Programs in a prefix need their RUNPATH"},
    {"^make (check|test)$", "Tests may need a network or other users"},
};

static const char *words_of(struct arena *arena, const char *command)
{
    return strings_join(arena, shell_words(arena, command), " ");
}

// Moves what the spec installs in a literal /usr into the prefix.
static const char *with_usr_as_prefix(struct arena *arena, const char *script)
{
    static const char *const before[] = {DESTDIR, DESTDIR "/", DESTDIR "\"", "prefix=", "PREFIX="};
    struct buffer out = {.arena = arena};
    for (const char *usr; (usr = strstr(script, "/usr"));) {
        buffer_add_bytes(&out, script, (size_t)(usr - script));
        const char *path = text_slice(arena, usr, strcspn(usr, " \t\n\"';"));
        bool moves = false;
        for (size_t i = 0; i < COUNT_OF(before); i++)
            moves |= text_ends(buffer_text(&out), before[i]);
        moves = moves && text_has_match(path, "^/usr(/|$)") && !path_is_in_system_place(path);
        script = usr + strlen("/usr");
        buffer_add(&out, "%s", moves ? PREFIX_MARK : "/usr");
        if (moves && text_has_match(path, "^/usr/local(/|$)"))
            script += strlen("/local");
        if (moves && text_starts(script, "/lib64")) {
            buffer_add(&out, "/" LIB_MARK);
            script += strlen("/lib64");
        }
    }
    return TEXT_CONCAT(arena, buffer_text(&out), script);
}

static const char *with_our_variables(struct draft *draft, const char *script)
{
    static const char *const variables[][2] = {
        {"RPM_BUILD_ROOT", DESTDIR}, {"RPM_OPT_FLAGS", "$CFLAGS"}, {"RPM_LD_FLAGS", "$LDFLAGS"}};
    struct arena *arena = draft->arena;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *name = variables[i][0], *ours = variables[i][1];
        script = text_replace(arena, script, TEXT_CONCAT(arena, "${", name, "}"), ours);
        script = text_replace(arena, script, TEXT_CONCAT(arena, "$", name), ours);
    }
    script =
        text_replace(arena, text_replace(arena, script, " " PARALLEL_MARK, ""), PARALLEL_MARK, "");
    script = text_replace(arena, script, SOURCES_MARK, "$RPM_SOURCE_DIR");
    return with_usr_as_prefix(arena, script);
}

static bool is_left_out(struct draft *draft, const char *command)
{
    const char *words = words_of(draft->arena, command);
    // An indented command may be all that a block has.
    for (size_t i = 0; i < COUNT_OF(left_out); i++) {
        if ((strchr(" \t", *command) && !strstr(command, PREP_MARK)) ||
            !text_has_match(words, left_out[i][0]))
            continue;
        if (left_out[i][1])
            draft_note(draft, "%s, so this command is left out:\n%s", left_out[i][1], command);
        return true;
    }
    return false;
}

static strings commands_of(struct draft *draft, const char *section)
{
    struct arena *arena = draft->arena;
    const char *body = spec_section_body(arena, draft->spec->packages.items, section);
    strings all = shell_commands(arena, with_our_variables(draft, body ? body : "")), kept = {0};
    FOR_EACH (command, all) {
        if (is_left_out(draft, *command))
            continue;
        PUSH(arena, kept, text_replace(arena, *command, PREP_MARK, "%")); // in a comment
        const char *rest = text_replace(arena, *command, "RPM_SOURCE_DIR", "");
        if (**command != '#' && (has_unknown_macro(rest) || text_has_match(rest, "[$][{]?RPM_")))
            draft_note(draft, "Nothing defines the macro or variable in this command of %%%s:\n%s",
                       section, *command);
    }
    return kept;
}

// A build's make is parallel by itself. A spec's is not, and its makefile may rely on that.
static bool runs_serial_make(const struct draft *draft, const char *section)
{
    const char *body = spec_section_body(draft->arena, draft->spec->packages.items, section);
    return body && !strstr(body, PARALLEL_MARK) &&
           text_has_match(body, "^([^#]*[ \t;])?make([ \t]|$)");
}

static bool is_comment_or_empty(const char *command)
{
    return strchr("#", command[strspn(command, " \t")]);
}

// The next command that does something, from `*at` on; "" if there is none. Moves `*at` past it.
static const char *next_command(strings commands, size_t *at)
{
    while (*at < commands.count)
        if (!is_comment_or_empty(commands.items[(*at)++]))
            return commands.items[*at - 1];
    return "";
}

// A Lua expression for a text with marks.
static const char *lua_with_prefix(struct arena *arena, const char *text)
{
    const char *placed = with_placeholders(arena, text);
    if (!strstr(text, PREFIX_MARK) && !strstr(text, LIB_MARK))
        return lua_text(arena, text);
    if (placed)
        return TEXT_CONCAT(arena, "b:expand ", lua_text(arena, placed));
    return text_format(arena, "((%s):gsub(\"%s\", b.prefix):gsub(\"%s\", b.libdir))",
                       lua_text(arena, text), PREFIX_MARK, LIB_MARK);
}

static void add_step(struct buffer *steps, const char *script, const char *phase)
{
    struct arena *arena = steps->arena;
    if (!text_has_match(script, "^[ \t]*[^# \t\n]"))
        return;
    script = text_trim(arena, script);
    if (strstr(script, "RPM_SOURCE_DIR"))
        script = TEXT_CONCAT(arena, "RPM_SOURCE_DIR=$PWD/" SOURCES_FOLDER "\n", script);
    if (strchr(script, '\n'))
        script = TEXT_CONCAT(arena, script, "\n");
    const char *text = lua_with_prefix(arena, script);
    // EL's /bin/sh is bash, and Debian's is not.
    if (text_has_match(
            script,
            "(^|[ \t;])(pushd|popd|source|shopt|declare|function|echo -e|\\[\\[|==)([ \t]|$)|"
            "[{][^ {}]*,[^ {}]*[}]|&>|<<<|[$][{][[:alnum:]_]+[/:^,[]|=[(]"))
        text = TEXT_CONCAT(arena, "\"bash -ec \" .. b:quote(", text, ")");
    buffer_add(steps, "  b:sh(%s, \"%s\")\n", text, phase);
}

static void add_commands(struct buffer *steps, strings commands, size_t from, const char *phase)
{
    strings rest = {.items = commands.items + from, .count = commands.count - from};
    add_step(steps, strings_join(steps->arena, rest, "\n"), phase);
}

static void add_section(const struct draft *draft, struct buffer *steps, strings commands,
                        const char *section)
{
    const char *serial =
        runs_serial_make(draft, section) ? "unset MAKEFLAGS # one job at a time\n" : "";
    const char *script = text_trim(draft->arena, strings_join(draft->arena, commands, "\n"));
    add_step(steps, TEXT_CONCAT(draft->arena, serial, script), section);
}

// Reads the switches of a command that configures. False if only a shell can tell what they are.
static bool read_switches(struct arena *arena, const struct builder *builder, const char *command,
                          strings *switches)
{
    size_t skipped = text_split(arena, builder->configures, " ").count;
    const char *start = TEXT_CONCAT(arena, builder->configures, " ");
    if (!text_starts(TEXT_CONCAT(arena, words_of(arena, command), " "), start) ||
        strpbrk(command, "$`;|&<>*?#%") || !with_placeholders(arena, command))
        return false;
    strings words = shell_words(arena, command);
    for (size_t i = skipped; i < words.count; i++)
        if (!text_has_match(words.items[i], builder->own))
            PUSH(arena, *switches, with_placeholders(arena, words.items[i]));
    return true;
}

// Adds the builder's method if %build only configures and makes, and %install starts by installing.
static bool add_builder(struct draft *draft, const struct builder *builder, strings build,
                        strings install, struct buffer *steps)
{
    struct arena *arena = draft->arena;
    size_t built = 0, installed = 0;
    strings first = {0}, switches = {0};
    const char *command;
    while (text_has_match(command = next_command(build, &built), REGENERATES))
        PUSH(arena, first, command);
    if (!read_switches(arena, builder, command, &switches) ||
        !text_has_match(words_of(arena, next_command(build, &built)), builder->builds) ||
        *next_command(build, &built))
        return false;
    const char *installs = words_of(arena, next_command(install, &installed));
    if (!text_has_match(installs, builder->installs) || !strstr(installs, " install"))
        return false;
    if (text_equal(builder->method, "cmake")) // as EL's %cmake does
        buffer_add(&draft->words, "configure \"-DBUILD_SHARED_LIBS=ON\" { optional = true }\n");
    draft_add_word(draft, "configure", switches, (strings){0}, NULL);
    add_commands(steps, first, 0, "prepare");
    if (text_equal(builder->method, "autotools") && runs_serial_make(draft, "build"))
        buffer_add(steps, "  b:autotools { make = \"-j1\" } -- the spec ran one job at a time\n");
    else
        buffer_add(steps, "  b:%s()\n", builder->method);
    add_commands(steps, install, installed, "install");
    return true;
}

void draft_steps(struct draft *draft, enum build_system build_system, const char *install_docs)
{
    struct arena *arena = draft->arena;
    struct buffer steps = {.arena = arena};
    strings prep = commands_of(draft, "prep"), build = commands_of(draft, "conf");
    strings_add_all(arena, &build, commands_of(draft, "build"));
    strings install = commands_of(draft, "install");
    const char *before_install =
        TEXT_CONCAT(arena, strings_join(arena, prep, "\n"), "\n", strings_join(arena, build, "\n"));
    add_commands(&steps, prep, 0, "prepare");
    // The spec was written for a release tarball, and an archive of a tag has no configure.
    if (build_system == BUILD_AUTORECONF && strstr(before_install, "./configure")) {
        draft_add_system(draft, "autotools");
        if (!text_has_match(before_install, REGENERATES))
            add_step(&steps, "autoreconf --force --install", "prepare");
    }
    bool added = false;
    for (size_t i = 0; i < COUNT_OF(builders) && !added; i++) {
        if (builders[i].system &&
            text_has_match(before_install, TEXT_CONCAT(arena, "^[ \t]*", builders[i].method, " ")))
            draft_add_system(draft, builders[i].system);
        added = add_builder(draft, &builders[i], build, install, &steps);
    }
    if (!added) {
        add_section(draft, &steps, build, "build");
        add_section(draft, &steps, install, "install");
    }
    add_step(&steps, install_docs, "install");
    if (!steps.length)
        draft_note(draft, "The spec installs nothing, and a recipe must. For requirements alone, "
                          "use a variant's `stack`.");
    draft_paragraph(draft);
    buffer_add(&draft->words, "function build(b)\n%send\n", buffer_text(&steps));
}
