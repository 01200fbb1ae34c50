#include "scaffold/plain_recipe.h"

#include "plan/steps.h"
#include "scaffold/draft.h"
#include "util/path.h"

static const struct {
    const char *name;
    const char *system; // what the steps need from the build root, or NULL
    const char *steps;
    const char *words; // more lines of the recipe, or NULL
} builds[] = {
    [BUILD_CONFIGURE] = {"autotools", NULL, "  b:autotools()\n", NULL},
    [BUILD_CMAKE] = {"cmake", "cmake", "  b:cmake()\n",
                     "-- Without this, many CMake projects make only static libraries.\n"
                     "configure \"-DBUILD_SHARED_LIBS=ON\" { optional = true }\n"},
    [BUILD_AUTORECONF] = {"autotools", "autotools",
                          "  b:sh(\"autoreconf --force --install\", \"prepare\")\n"
                          "  b:autotools()\n",
                          NULL},
    [BUILD_MESON] = {"meson", "meson", "  b:meson()\n", NULL},
    [BUILD_MAKE] =
        {"make", NULL,
         "  -- Makefiles differ: check that this one knows these variables, and DESTDIR.\n"
         "  local make = 'make PREFIX=\"$PREFIX\" prefix=\"$PREFIX\"'\n"
         "  b:sh(make)\n"
         "  b:sh(make .. ' install DESTDIR=\"$DESTDIR\"', \"install\")\n",
         NULL},
};

// Adds a step for each licence file that builds do not install by themselves.
static void add_license_steps(struct buffer *out, const struct archive_info *archive)
{
    struct arena *arena = out->arena;
    strings usual = text_split(arena, USUAL_LICENSE_FILES, " ");
    FOR_EACH (file, archive->license_files) {
        if (path_matches_any(usual, *file))
            continue;
        const char *script =
            text_format(arena, "install -D -m 644 -t \"$DESTDIR$PREFIX/share/licenses/%s\" -- %s",
                        archive->name, text_shell_word(arena, *file));
        buffer_add(out, "  b:sh(%s, \"install\")\n", lua_quoted(arena, script));
    }
}

const char *plain_recipe_text(struct arena *arena, const struct archive_info *archive,
                              const char *release)
{
    struct buffer out = {.arena = arena};
    buffer_add(&out, "summary \"The %s package\"\n", archive->name);
    buffer_add(&out, "license \"Unknown\" -- put its SPDX name here");
    if (archive->license_files.count)
        buffer_add(&out, "; see %s", lua_quoted(arena, archive->license_files.items[0]));
    buffer_add(&out, "\n\n%s\n", release);
    buffer_add(&out, "-- Add what it needs: depends \"NAME >=1.2\" for a recipe, system "
                     "\"NAME\" for the build root's.\n");
    if (builds[archive->build_system].system)
        buffer_add(&out, "system \"%s\"\n", builds[archive->build_system].system);
    if (builds[archive->build_system].words)
        buffer_add(&out, "\n%s", builds[archive->build_system].words);
    buffer_add(&out, "\nfunction build(b)\n%s", builds[archive->build_system].steps);
    add_license_steps(&out, archive);
    buffer_add(&out, "end\n");
    return buffer_text(&out);
}

const char *build_system_name(enum build_system build_system)
{
    return builds[build_system].name;
}
