#include "plan/steps.h"

#include "plan/hardening.h"
#include "plan/patches.h"
#include "util/path.h"

// Few builds install their licence, and an RPM must carry it.
static const char *license_script(struct arena *arena, const struct node *node)
{
    return text_format(
        arena,
        "for file in " USUAL_LICENSE_FILES "; do\n"
        "  if [ -f \"$file\" ] && [ -d \"$DESTDIR$PREFIX\" ]; then\n"
        "    install -D -m 644 \"$file\" \"$DESTDIR$PREFIX/share/licenses/%s/$file\"\n"
        "  fi\n"
        "done",
        node->recipe->name);
}

// This is a step, so that a link in the release's source cannot lead the copy out of the sandbox.
static const char *placing_script(struct arena *arena, const struct second_source *second)
{
    const char *place = text_format(arena, "./%s", second->place);
    const char *quoted = text_shell_word(arena, place);
    return text_format(arena, "mkdir -p %s\nrm -rf %s\ncp -a ../sources/%s %s",
                       text_shell_word(arena, path_parent(arena, place)), quoted, second->name,
                       quoted);
}

bool steps_plan(struct arena *arena, struct catalog *catalog, const struct build_root *root,
                struct build *build, struct error *error)
{
    step_list recipe_steps = {0};
    if (!catalog_build_steps(catalog, arena, build->node, &recipe_steps, error))
        return false;
    FOR_EACH (chosen, build->source.seconds)
        PUSH(arena, build->steps, {"prepare", placing_script(arena, chosen->second)});
    if (build->source.source->prepare)
        PUSH(arena, build->steps, {"prepare", build->source.source->prepare});
    if (!patches_plan(arena, root, recipe_steps, build, error))
        return false;
    FOR_EACH (step, recipe_steps)
        PUSH(arena, build->steps, *step);
    const char *licenses = license_script(arena, build->node);
    PUSH(arena, build->steps,
         {"install", text_format(arena, "%s\n%s", licenses, hardening_removal_script())});
    return true;
}
