#include "package/modulefile.h"

#include "util/path.h"

#include <string.h>

static const char *tcl_word(struct arena *arena, const char *text)
{
    struct buffer word = {.arena = arena};
    for (const char *at = text; *at; at++) {
        // Lmod reads the file as Latin-1 in any locale, so other characters are escaped. Tcl 8 has
        // no escape for a character of four bytes.
        const unsigned char *bytes = (const unsigned char *)at;
        if (*bytes >= 0xC0 && *bytes < 0xF0) {
            unsigned code = *bytes & (*bytes < 0xE0 ? 0x1FU : 0x0FU);
            while ((at[1] & 0xC0) == 0x80)
                code = code << 6 | (*++at & 0x3FU);
            buffer_add(&word, "\\u%04x", code);
            continue;
        }
        buffer_add(&word, strchr("\\\"$[]{}", *at) ? "\\%c" : "%c",
                   strchr("\r\n", *at) ? ' ' : *at);
    }
    return text_format(arena, "\"%s\"", buffer_text(&word));
}

// Lmod puts this text in a long Lua string, which "]]" or "]=" could end.
static const char *whatis_text(struct arena *arena, const struct source_package *source)
{
    const char *line = text_format(arena, "%s (%s)", source->summary, source->version);
    struct buffer text = {.arena = arena};
    for (const char *at = line; *at; at++)
        buffer_add(&text, *at == ']' && (at[1] == ']' || at[1] == '=') ? "%c " : "%c", *at);
    return buffer_text(&text);
}

static void add_if_built(const struct package *package, struct buffer *text, const char *variable,
                         const char *folder)
{
    const char *path = path_join(package->arena, package->source->rules.layout.prefix, folder);
    const char *top = build_prefix_on_host(package->arena, package->source->build);
    if (path_is_folder(path_join(package->arena, top, folder)))
        buffer_add(text, "prepend-path %s %s\n", variable, path);
}

static void add_paths(const struct package *package, struct buffer *text)
{
    const struct build_rules *rules = &package->source->rules;
    FOR_EACH (library, rules->libraries)
        if (library->pkgconfig)
            buffer_add(text, "prepend-path PKG_CONFIG_PATH %s\n", library->pkgconfig);
    add_if_built(package, text, "PKG_CONFIG_PATH",
                 path_join(package->arena, rules->libdir, "pkgconfig"));
    add_if_built(package, text, "PATH", "sbin");
    add_if_built(package, text, "PATH", "bin");
    buffer_add(text, "prepend-path CMAKE_PREFIX_PATH %s\n", rules->layout.prefix);
}

// Each item is NAME=FOLDER.
static void add_prepends(struct buffer *text, strings prepends)
{
    FOR_EACH (prepend, prepends) {
        int length = (int)strcspn(*prepend, "=");
        buffer_add(text, "prepend-path %.*s %s\n", length, *prepend,
                   tcl_word(text->arena, *prepend + length + 1));
    }
}

// A variable's last setting counts, since the lines run in order.
static void add_declared(const struct package *package, struct buffer *text)
{
    FOR_EACH (declared, package->source->rules.system_files) {
        if (declared->kind != SYSTEM_FILE_MODULE)
            continue;
        FOR_EACH (setting, declared->names) {
            int length = (int)strcspn(*setting, "=");
            buffer_add(text, "setenv %.*s %s\n", length, *setting,
                       tcl_word(package->arena, *setting + length + 1));
        }
        add_prepends(text, declared->prepends);
    }
}

// Environment Modules has `family` from 5.1, and EL8 has 4.5. There, a variable remembers which
// module of the family is loaded.
static void add_family(struct buffer *text, const char *family)
{
    buffer_add(text,
               "if {[info commands family] ne \"\"} {\n"
               "    family %1$s\n"
               "} else {\n"
               "    if {[info exists env(HPCBUILD_FAMILY_%1$s)]} { conflict "
               "$env(HPCBUILD_FAMILY_%1$s) }\n"
               "    setenv HPCBUILD_FAMILY_%1$s [module-info name]\n"
               "}\n",
               family);
}

// These lines come before the module's own paths, so that its paths win over the compiler's.
static void add_other_modules(struct buffer *text, const struct module *module)
{
    if (module->family)
        add_family(text, module->family);
    // Lmod unloads a module whose folder leaves MODULEPATH. Environment Modules must be told.
    if (module->parent)
        buffer_add(text, "if {![info exists env(LMOD_VERSION_MAJOR)]} { prereq %s }\n",
                   module->parent);
    // Unlike `module load`, depends-on does not unload what the user had loaded before.
    if (module->loads)
        buffer_add(text,
                   "if {[info commands depends-on] ne \"\"} { depends-on %1$s } else { module load "
                   "%1$s }\n",
                   module->loads);
    if (module->reveals)
        buffer_add(text, "prepend-path MODULEPATH %s\n", module->reveals);
}

static bool has_fortran_modules(const struct package *package)
{
    FOR_EACH (file, package->files)
        if ((*file)->content == CONTENT_BUILT && text_ends((*file)->path, ".mod"))
            return true;
    return false;
}

static void add_compiler_note(const struct package *package, struct buffer *text)
{
    struct arena *arena = package->arena;
    const char *compiler = package->source->rules.module_compiler;
    if (!compiler)
        return;
    const char *note = has_fortran_modules(package)
                           ? text_format(arena, "Its Fortran modules were made by %s", compiler)
                           : text_format(arena, "Built with %s", compiler);
    buffer_add(text, "module-whatis %1$s\nproc ModulesHelp {} { puts stderr %1$s }\n",
               tcl_word(arena, note));
}

void modulefile_add(struct package *package)
{
    struct arena *arena = package->arena;
    const struct build_rules *rules = &package->source->rules;
    if (!rules->module.name)
        return;
    struct buffer text = {.arena = arena};
    buffer_add(&text, "#%%Module1.0\nmodule-whatis %s\n",
               tcl_word(arena, whatis_text(arena, package->source)));
    add_compiler_note(package, &text);
    buffer_add(&text, "conflict %s\n", rules->recipe_name);
    add_other_modules(&text, &rules->module);
    add_paths(package, &text);
    add_prepends(&text, package->search_paths);
    add_declared(package, &text);
    package_add_text(package, package_main(package), module_path(arena, &rules->module),
                     buffer_text(&text));
}

static void add_programs(struct arena *arena, const struct compiler *compiler, struct buffer *text)
{
    const struct {
        const char *variable, *program;
    } programs[] = {{"CC", compiler->cc}, {"CXX", compiler->cxx}, {"FC", compiler->fc}};
    if (compiler->binutils)
        buffer_add(text, "prepend-path PATH %s\n", path_join(arena, compiler->binutils, "bin"));
    if (compiler->prefix)
        buffer_add(text, "prepend-path PATH %s\n", path_join(arena, compiler->prefix, "bin"));
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (programs[i].program)
            buffer_add(text, "setenv %s %s\n", programs[i].variable,
                       compiler_program(arena, compiler, programs[i].program));
}

// The text names no version. A compiler's update then changes only the packages that it builds.
const char *modulefile_of_compiler(struct arena *arena, const struct module *module,
                                   const struct compiler *compiler, const char *variant)
{
    struct buffer text = {.arena = arena};
    buffer_add(&text, "#%%Module1.0\nmodule-whatis \"Shows what %s built for the %s stack\"\n",
               compiler->name ? compiler->name : "the system's gcc", variant);
    add_other_modules(&text, module);
    if (compiler->name && !compiler->module)
        add_programs(arena, compiler, &text);
    return buffer_text(&text);
}

// Both scripts do nothing on a node without a module system.
#define SH_SCRIPT                                                                                  \
    "# Lets `module` find this stack's modulefiles.\n"                                             \
    "case \":${MODULEPATH-}:\" in\n"                                                               \
    "  :: | *:%1$s:*) ;;\n"                                                                        \
    "  *) export MODULEPATH=\"$MODULEPATH:%1$s\" ;;\n"                                             \
    "esac\n"

#define CSH_SCRIPT                                                                                 \
    "# Lets `module` find this stack's modulefiles.\n"                                             \
    "if ($?MODULEPATH) then\n"                                                                     \
    "  if (\":${MODULEPATH}:\" !~ *:%1$s:*) then\n"                                                \
    "    setenv MODULEPATH \"${MODULEPATH}:%1$s\"\n"                                               \
    "  endif\n"                                                                                    \
    "endif\n"

void module_path_scripts_add(struct package *package, const char *root)
{
    struct arena *arena = package->arena;
    // Login scripts run in the order of their names, and these must follow the module system's.
    const char *stem = text_format(arena, "/etc/profile.d/zz-%s", package->source->name);
    package_add_text(package, package_main(package), text_format(arena, "%s.sh", stem),
                     text_format(arena, SH_SCRIPT, root));
    package_add_text(package, package_main(package), text_format(arena, "%s.csh", stem),
                     text_format(arena, CSH_SCRIPT, root));
}
