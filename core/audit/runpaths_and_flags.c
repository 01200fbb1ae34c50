// Checks that no RUNPATH names a stubs, build or system folder, and that the compiler flags which
// the package gives its users do not either.
#include "audit/checks.h"
#include "audit/flag_text.h"
#include "util/file.h"
#include "util/path.h"

#include <string.h>

enum folder_fault { FOLDER_SOUND, FOLDER_RELATIVE, FOLDER_STUBS, FOLDER_BUILD, FOLDER_SYSTEM };

static const struct {
    const char *what, *next_step;
} faults[] = {
    [FOLDER_RELATIVE] = {"a relative folder, so what loads depends on where a job starts",
                         "start it with $ORIGIN or /, and leave no entry empty"},
    [FOLDER_STUBS] = {"a stubs folder, whose libraries would hide the real driver",
                      "give stubs only to this build's own link lines, and only with -L"},
    [FOLDER_BUILD] = {"a build folder, which nodes do not have",
                      "use $PREFIX there, not the source folder or $DESTDIR"},
    [FOLDER_SYSTEM] = {"a system folder, whose libraries can win over the stack's",
                       "drop it; a configure option that names /usr is the usual source"},
};

static bool is_usr_or_top(const char *prefix)
{
    return text_equal(prefix, "/usr") || text_equal(prefix, "/");
}

static bool in_a_known_prefix(const struct installation *installation, const char *folder)
{
    FOR_EACH (package, installation->packages) {
        const struct layout *layout = &package->node->layout;
        if (layout->prefix && !is_usr_or_top(layout->prefix) && path_below(folder, layout->prefix))
            return true;
    }
    FOR_EACH (compiler, installation->rules->of[RULE_COMPILER])
        if (path_below(folder, compiler->name))
            return true;
    return false;
}

static bool is_system_folder(const struct installation *installation, const char *folder)
{
    struct view *view = &installation->loader->view;
    const struct view_file *found = view_find(view, folder);
    FOR_EACH (system, installation->loader->system_folders)
        if (text_equal(folder, *system) || (found && found == view_find(view, *system)))
            return true;
    return path_below(folder, "/usr/local");
}

static bool is_build_folder(const struct installation *installation, const char *folder)
{
    const char *tops[] = {"/build", "/tmp", installation->plan->scratch, installation->plan->home};
    for (size_t i = 0; i < COUNT_OF(tops); i++)
        if (tops[i] && path_below(folder, tops[i]))
            return true;
    return false;
}

static enum folder_fault classify(const struct installation *installation, const char *folder)
{
    if (folder[0] != '/')
        return FOLDER_RELATIVE;
    const struct view_file *real = view_find(&installation->loader->view, folder);
    folder = path_absolute(installation->arena, folder);
    if (text_equal(path_name(real ? real->path : folder), "stubs"))
        return FOLDER_STUBS;
    if (in_a_known_prefix(installation, folder))
        return FOLDER_SOUND;
    if (is_build_folder(installation, folder))
        return FOLDER_BUILD;
    return is_system_folder(installation, folder) ? FOLDER_SYSTEM : FOLDER_SOUND;
}

static void check_search_path(const struct installation *installation, struct report *report,
                              const struct own_file *file, const char *tag, strings folders)
{
    FOR_EACH (folder, folders) {
        enum folder_fault fault =
            classify(installation, loaded_expand(installation->arena, file->loaded, *folder));
        if (fault != FOLDER_SOUND)
            report_add(report,
                       (struct finding){FINDING_BAD_RUNPATH, file, *folder,
                                        text_format(installation->arena, "the %s has \"%s\", %s",
                                                    tag, *folder, faults[fault].what),
                                        faults[fault].next_step});
    }
}

// A system folder is harmless after -I, since compilers ignore that for their own folders. It is
// also harmless in the full path of one library, which changes no search.
static bool can_hide_libraries(const struct installation *installation,
                               const struct flag_folder *folder)
{
    return folder->use == FOLDER_RUNPATH ||
           (folder->use == FOLDER_LINK &&
            !text_equal(folder->path, installation->node->layout.lib));
}

static void check_flags(const struct installation *installation, struct report *report,
                        const struct own_file *file)
{
    struct arena *arena = installation->arena;
    AUTO_ERROR struct error unreadable = {0}; // packaging reports an unreadable file
    const char *path =
        path_join(arena, build_prefix_on_host(arena, installation->build), file->path);
    enum { LONGEST_READ = 4 << 20 }; // NAME-config may be a large program
    const char *text = file_read_part(arena, path, 0, LONGEST_READ, NULL, &unreadable);
    flag_folders folders = flag_text_folders(arena, text ? text : "");
    FOR_EACH (folder, folders) {
        enum folder_fault fault = classify(installation, folder->path);
        if (fault == FOLDER_SOUND ||
            (fault == FOLDER_SYSTEM && !can_hide_libraries(installation, folder)))
            continue;
        report_add(report, (struct finding){FINDING_BAD_FLAGS, file, folder->path,
                                            text_format(arena, "users are handed %s, %s",
                                                        folder->path, faults[fault].what),
                                            faults[fault].next_step});
    }
}

static bool holds_flags_for_users(const struct own_file *file)
{
    static const char *const endings[] = {".pc", ".cmake", "-wrapper-data.txt", "-config"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends(file->path, endings[i]))
            return file->regular;
    return false;
}

void check_runpaths_and_flags(struct installation *installation, struct report *report)
{
    FOR_EACH (file, installation->files) {
        if (file->loaded) {
            check_search_path(installation, report, file, "RUNPATH", file->loaded->elf->runpath);
            check_search_path(installation, report, file, "RPATH", file->loaded->elf->rpath);
        } else if (holds_flags_for_users(file)) {
            check_flags(installation, report, file);
        }
    }
}
