#include "package/modulefile.h"

#include "util/path.h"

#include <string.h>

#define MODULE_FOLDER "/usr/share/modulefiles"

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

// The last `family` counts. So does a variable's last setting, since the lines run in order.
static void add_declared(const struct package *package, struct buffer *text)
{
    const char *family = NULL;
    FOR_EACH (declared, package->source->rules.system_files) {
        if (declared->kind != SYSTEM_FILE_MODULE)
            continue;
        family = declared->place ? declared->place : family;
        FOR_EACH (setting, declared->names) {
            int length = (int)strcspn(*setting, "=");
            buffer_add(text, "setenv %.*s %s\n", length, *setting,
                       tcl_word(package->arena, *setting + length + 1));
        }
        add_prepends(text, declared->prepends);
    }
    if (family) // Environment Modules has this command from version 5.1
        buffer_add(text, "if {[info commands family] ne \"\"} { family %s }\n",
                   text_replace(package->arena, family, "-", "_"));
}

void modulefile_add(struct package *package)
{
    struct arena *arena = package->arena;
    const struct build_rules *rules = &package->source->rules;
    if (!rules->module)
        return;
    struct buffer text = {.arena = arena};
    buffer_add(&text, "#%%Module1.0\nmodule-whatis %s\nconflict %s\n",
               tcl_word(arena, whatis_text(arena, package->source)), rules->recipe_name);
    add_paths(package, &text);
    add_prepends(&text, package->search_paths);
    add_declared(package, &text);
    package_add_text(package, package_main(package), path_join(arena, MODULE_FOLDER, rules->module),
                     buffer_text(&text));
}

// Both scripts do nothing on a node without a module system.
static const char sh_script[] = "# Lets `module` find this stack's modulefiles.\n"
                                "case \":${MODULEPATH-}:\" in\n"
                                "  :: | *:" MODULE_FOLDER ":*) ;;\n"
                                "  *) export MODULEPATH=\"$MODULEPATH:" MODULE_FOLDER "\" ;;\n"
                                "esac\n";

static const char csh_script[] = "# Lets `module` find this stack's modulefiles.\n"
                                 "if ($?MODULEPATH) then\n"
                                 "  if (\":${MODULEPATH}:\" !~ *:" MODULE_FOLDER ":*) then\n"
                                 "    setenv MODULEPATH \"${MODULEPATH}:" MODULE_FOLDER "\"\n"
                                 "  endif\n"
                                 "endif\n";

void module_path_scripts_add(struct package *package)
{
    // Login scripts run in the order of their names, and these must follow the module system's.
    const char *stem = text_format(package->arena, "/etc/profile.d/zz-%s", package->source->name);
    package_add_text(package, package_main(package), text_format(package->arena, "%s.sh", stem),
                     sh_script);
    package_add_text(package, package_main(package), text_format(package->arena, "%s.csh", stem),
                     csh_script);
}
