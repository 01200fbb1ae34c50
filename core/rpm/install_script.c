#include "rpm/install_script.h"

// No mode is left to the umask, to a default ACL or to the store.
static const char script_start[] =
    "# Turns an installed tree, given as the argument, into what is packaged.\n"
    "cd \"$1\"\n"
    "parent() { mkdir -p \".${1%/*}\"; }\n"
    "clear() { parent \"$1\"; rm -f \".$1\"; }\n"
    "write() { clear \"$1\"; printf %s \"$2\" >\".$1\"; }\n"
    "copy() { { cat \".$2\"; printf %s \"$3\"; } >.copy; clear \"$1\"; mv .copy \".$1\"; }\n"
    "symbolic_link() { clear \"$1\"; ln -s \"$2\" \".$1\"; }\n"
    "hard_link() { clear \"$1\"; ln \".$2\" \".$1\"; }\n"
    "split_debug_info() {\n"
    "  parent \"$1\"\n"
    "  objcopy --only-keep-debug --compress-debug-sections=zlib \".$2\" \".$1\"\n"
    "  objcopy --strip-debug -R .gnu_debuglink --add-gnu-debuglink=\".$1\" \".$2\"\n"
    "}\n"
    "find . -type f \\( -perm -100 -o -name '*.so' -o -name '*.so.*' \\) -exec chmod 755 {} + \\\n"
    "  -o -type f -exec chmod 644 {} +\n\n";

// Each argument is quoted. `third` may be NULL.
static void add_command(struct buffer *script, const char *command, const char *first,
                        const char *second, const char *third)
{
    strings words = {0};
    STRINGS_ADD(script->arena, &words, command, first, second, third);
    buffer_add(script, "%s\n", strings_shell_line(script->arena, words));
}

static void add_content(struct buffer *script, const struct package_file *file)
{
    switch (file->content) {
    case CONTENT_BUILT:
        break;
    case CONTENT_GENERATED:
        if (file->type == FILE_LINK)
            add_command(script, "symbolic_link", file->path, file->target, NULL);
        else if (file->type == FILE_FOLDER)
            add_command(script, "parent", text_format(script->arena, "%s/", file->path), NULL,
                        NULL);
        else
            add_command(script, "write", file->path, file->text, NULL);
        break;
    case CONTENT_COPY:
        add_command(script, "copy", file->path, file->source, file->text);
        break;
    case CONTENT_HARD_LINK:
        add_command(script, "hard_link", file->path, file->source, NULL);
        break;
    case CONTENT_DEBUG_INFO:
        add_command(script, "split_debug_info", file->path, file->source, NULL);
        break;
    }
}

// Whether the commands that cover the whole tree leave the file with another mode than its own.
static bool needs_chmod(const struct package_file *file)
{
    // The spec file gives a declared mode, which might keep rpmbuild out of a folder.
    if (file->type == FILE_LINK || file->declared)
        return false;
    return file->content != CONTENT_BUILT || (file->mode != 0644 && file->mode != 0755);
}

const char *install_script_text(const struct package *package)
{
    struct arena *arena = package->arena;
    struct buffer script = {.arena = arena};
    buffer_add(&script, "%s", script_start);
    FOR_EACH (file, package->files)
        if ((*file)->content != CONTENT_HARD_LINK)
            add_content(&script, *file);
    // Hard links come last, because objcopy may replace a file with a new one.
    FOR_EACH (file, package->files)
        if ((*file)->content == CONTENT_HARD_LINK)
            add_content(&script, *file);
    // The leading zeros also clear a setgid bit that a folder has inherited.
    buffer_add(&script, "\nfind . -type d -exec chmod 00755 {} +\n");
    FOR_EACH (subpackage, package->subpackages)
        FOR_EACH (file, (*subpackage)->files) {
            // rpmbuild must be able to read each file. The spec file gives the exact mode.
            const char *mode = text_format(arena, "%o", (*file)->mode | 0400);
            if (needs_chmod(*file))
                add_command(&script, "chmod", mode, text_format(arena, ".%s", (*file)->path), NULL);
        }
    buffer_add(&script, "find . -exec touch -h -d @%lld {} +\n", package->file_time);
    return buffer_text(&script);
}
