// Each declared dlopen leads to the dependency that it names.
#include "audit/checks.h"
#include "model/placeholder.h"
#include "util/path.h"

struct opening {
    const struct node *dependency;
    const struct rule *rule;
    const char *name;
};

// NULL unless the name leads into the dependency.
static const char *path_opened(struct subject *subject, const struct opening *opening,
                               const struct own_file *file)
{
    const char *path = loader_search(subject->arena, subject->loader, file->loaded, opening->name);
    const struct package *owner =
        path ? subject_owner(subject, view_find(&subject->loader->view, path)) : NULL;
    return owner && owner->node == opening->dependency ? path : NULL;
}

static void report_broken(struct subject *subject, struct report *report,
                          const struct opening *opening, const struct own_file *file)
{
    struct arena *arena = subject->arena;
    const struct node *dependency = opening->dependency;
    const char *found =
        loader_search(arena, subject->loader, file ? file->loaded : NULL, opening->name);
    const char *lib = dependency->layout.lib;
    bool exists = view_find(&subject->loader->view, path_join(arena, lib, opening->name));
    report_add(
        report,
        (struct finding){
            FINDING_BROKEN_DLOPEN,
            file,
            opening->name,
            text_format(arena, "dlopen(\"%s\") should reach %s %s (%s), but finds %s",
                        opening->name, dependency->id, dependency->version,
                        origin_text(arena, opening->rule->origin), found ? found : "nothing"),
            exists ? text_format(arena, "link with $LDFLAGS, so that %s is in the RUNPATH", lib)
                   : text_format(arena, "%s has no such file: correct `opens`", lib),
        });
}

static void check_pattern(struct subject *subject, struct report *report,
                          const struct opening *opening, const char *pattern)
{
    bool matched = false;
    FOR_EACH (file, subject->files) {
        if (!file->loaded || !own_file_matches(file, (strings){.items = &pattern, .count = 1}))
            continue;
        matched = true;
        const char *path = path_opened(subject, opening, file);
        if (path)
            loader_load(subject->arena, subject->loader, &file->closure, path);
        else if (!subject_is_driver(subject, opening->name))
            report_broken(subject, report, opening, file);
    }
    if (!matched)
        report_add(report, (struct finding){
                               FINDING_BROKEN_DLOPEN,
                               NULL,
                               opening->name,
                               text_format(subject->arena,
                                           "%s should open %s (%s), but no such ELF file was built",
                                           pattern, opening->name,
                                           origin_text(subject->arena, opening->rule->origin)),
                               "look in the log for why configure left it out, or correct `from`",
                           });
}

// Without `from`, any of the package's files may be the one.
static void check_anywhere(struct subject *subject, struct report *report,
                           const struct opening *opening)
{
    FOR_EACH (file, subject->files)
        if (file->loaded && path_opened(subject, opening, file))
            return;
    if (!subject_is_driver(subject, opening->name))
        report_broken(subject, report, opening, NULL);
}

bool check_dlopens(struct subject *subject, struct report *report, struct error *error)
{
    FOR_EACH (edge, subject->node->edges) {
        FOR_EACH (each, edge->rules) {
            const struct rule *rule = *each;
            if (rule->kind != EDGE_DLOPEN || !rule->opens)
                continue;
            struct opening opening = {edge->node, rule,
                                      placeholders_expand(subject->arena, subject->node,
                                                          rule->opens, rule->origin, error)};
            if (!opening.name)
                return false;
            FOR_EACH (pattern, rule->from)
                check_pattern(subject, report, &opening, *pattern);
            if (!rule->from.count)
                check_anywhere(subject, report, &opening);
        }
    }
    return true;
}
