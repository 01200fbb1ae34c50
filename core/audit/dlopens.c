// Checks that each dlopen that the recipe declares leads to the dependency that it names.
#include "audit/checks.h"
#include "model/placeholder.h"
#include "util/path.h"

struct opening {
    const struct audit_rule *rule;
    const struct node *dependency;
    bool each;        // other files may be there to open other slots
    const char *name; // what is opened, with its placeholders filled in
};

// The file that dlopen would find; NULL unless that file belongs to the dependency.
static const char *path_opened(struct installation *installation, const struct opening *opening,
                               const struct own_file *file)
{
    const char *path =
        loader_search(installation->arena, installation->loader, file->loaded, opening->name);
    const struct visible_package *owner =
        path ? installation_owner(installation, view_find(&installation->loader->view, path))
             : NULL;
    return owner && owner->node == opening->dependency ? path : NULL;
}

static void report_broken(struct installation *installation, struct report *report,
                          const struct opening *opening, const struct own_file *file)
{
    struct arena *arena = installation->arena;
    const struct node *dependency = opening->dependency;
    const char *found =
        loader_search(arena, installation->loader, file ? file->loaded : NULL, opening->name);
    const char *lib = dependency->layout.lib;
    bool exists = view_find(&installation->loader->view, path_join(arena, lib, opening->name));
    const char *advice =
        opening->each ? "give one file of `from` a RUNPATH with %s, or name that folder in `opens`"
                      : "link with $LDFLAGS, so that %s is in the RUNPATH";
    report_add(
        report,
        (struct finding){
            FINDING_BROKEN_DLOPEN,
            file,
            opening->name,
            text_format(arena, "dlopen(\"%s\") should reach %s %s (%s), but finds %s",
                        opening->name, dependency->id, dependency->version,
                        origin_text(arena, opening->rule->origin), found ? found : "nothing"),
            exists ? text_replace(arena, advice, "%s", lib)
                   : text_format(arena, "%s has no such file: correct `opens`", lib),
        });
}

static void check_pattern(struct installation *installation, struct report *report,
                          const struct opening *opening, const char *pattern)
{
    bool matched = false, opened = false;
    FOR_EACH (file, installation->files) {
        if (!file->loaded || !own_file_matches(file, (strings){.items = &pattern, .count = 1}))
            continue;
        matched = true;
        const char *path = path_opened(installation, opening, file);
        opened = opened || path;
        if (path)
            loader_load(installation->arena, installation->loader, &file->closure, path);
        else if (!opening->each && !installation_is_driver(installation, opening->name))
            report_broken(installation, report, opening, file);
    }
    if (matched && opening->each && !opened && !installation_is_driver(installation, opening->name))
        report_broken(installation, report, opening, NULL);
    if (!matched)
        report_add(report, (struct finding){
                               FINDING_BROKEN_DLOPEN,
                               NULL,
                               opening->name,
                               text_format(installation->arena,
                                           "%s should open %s (%s), but no such ELF file was built",
                                           pattern, opening->name,
                                           origin_text(installation->arena, opening->rule->origin)),
                               "look in the log for why configure left it out, or correct `from`",
                           });
}

// Without `from`, it is enough that any one file of the package can open the name.
static void check_anywhere(struct installation *installation, struct report *report,
                           const struct opening *opening)
{
    FOR_EACH (file, installation->files)
        if (file->loaded && path_opened(installation, opening, file))
            return;
    if (!installation_is_driver(installation, opening->name))
        report_broken(installation, report, opening, NULL);
}

bool check_dlopens(struct installation *installation, struct report *report, struct error *error)
{
    FOR_EACH (rule, installation->rules->of[RULE_DLOPEN]) {
        const struct node *dependency = graph_find(installation->plan->graph, rule->name);
        const char *name = placeholders_expand_for(installation->arena, installation->node,
                                                   dependency, rule->text, rule->origin, error);
        if (!name)
            return false;
        struct opening opening = {rule, dependency, rule->on, name};
        FOR_EACH (pattern, rule->files)
            check_pattern(installation, report, &opening, *pattern);
        if (!rule->files.count)
            check_anywhere(installation, report, &opening);
    }
    return true;
}
