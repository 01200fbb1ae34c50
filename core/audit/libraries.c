// Each library that a file loads is there, declared, in its place, and loaded once.
#include "audit/checks.h"
#include "plan/needs.h"
#include "util/path.h"

#include <string.h>

// The file and the NEEDED entry in hand.
struct check {
    struct subject *subject;
    struct report *report;
    strings declared; // patterns for the system's libraries
    const struct own_file *file;
    const struct library_link *link;
};

static void add(const struct check *check, enum finding_kind kind, const char *cause,
                const char *next_step)
{
    report_add(check->report,
               (struct finding){kind, check->file, check->link->name, cause, next_step});
}

// "" for an entry of the file itself.
static const char *needed_by(struct arena *arena, const struct library_link *link)
{
    return link->from->parent ? text_format(arena, ", which %s needs,", link->from->path) : "";
}

static const struct package *supplier_of(struct subject *subject, const char *name)
{
    return map_get(&subject->suppliers, library_stem(subject->arena, name));
}

static const char *runpath_advice(struct arena *arena, const struct package *supplier)
{
    return text_format(arena,
                       "link with $LDFLAGS, so that %s's copy is used and %s is in the RUNPATH",
                       supplier->node->id, supplier->node->layout.lib);
}

static const char *own_folder_with(const struct subject *subject, const char *name)
{
    FOR_EACH (file, subject->files)
        if (text_equal(path_name(file->path), name))
            return path_parent(subject->arena, subject_path(subject, file->path));
    return NULL;
}

static const char *advice_for_missing(const struct check *check)
{
    struct arena *arena = check->subject->arena;
    const struct package *supplier = supplier_of(check->subject, check->link->name);
    const char *folder = own_folder_with(check->subject, check->link->name);
    if (check->link->from->parent)
        return "install it in the loader's path, or add its folder to the RUNPATH of the library "
               "that needs it";
    if (folder)
        return text_format(arena, "the package has it in %s: add that to the RUNPATH", folder);
    if (supplier)
        return runpath_advice(arena, supplier);
    return "install it with the package, or add the `depends` or `system` that supplies it; "
           "name a device driver's library with `driver`";
}

static void report_missing(const struct check *check)
{
    struct arena *arena = check->subject->arena;
    add(check, FINDING_MISSING_LIBRARY,
        text_format(arena, "%s%s is not found", check->link->name, needed_by(arena, check->link)),
        advice_for_missing(check));
}

static void check_versions(const struct check *check)
{
    struct arena *arena = check->subject->arena;
    strings missing = link_missing_versions(arena, check->link);
    FOR_EACH (version, missing)
        report_add(check->report,
                   (struct finding){
                       FINDING_MISSING_SYMBOL,
                       check->file,
                       *version,
                       text_format(arena, "the symbol version %s%s is not in %s", *version,
                                   needed_by(arena, check->link), check->link->to->path),
                       "it was linked against a newer copy than the one that it loads: use one "
                       "copy for both",
                   });
}

static bool check_prefix(const struct check *check)
{
    struct subject *subject = check->subject;
    const struct library_link *link = check->link;
    const struct package *supplier = supplier_of(subject, link->name);
    const struct package *owner = subject_owner(subject, link->to->file);
    if (!supplier || owner == supplier)
        return true;
    add(check, FINDING_OUTSIDE_PREFIX,
        text_format(subject->arena, "%s%s resolves to %s, not to the copy of %s in %s", link->name,
                    needed_by(subject->arena, link), link->to->path,
                    package_text(subject->arena, supplier), supplier->node->layout.prefix),
        link->from->parent
            ? "link that library directly, so that the graph's copy is loaded first, "
              "or make the other copy an external"
            : runpath_advice(subject->arena, supplier));
    return false;
}

static const char *advice_for_undeclared(const struct subject *subject, const char *name)
{
    FOR_EACH (provided, subject->plan->root->provides)
        if (path_matches_any(provided->libraries, name))
            return text_format(subject->arena,
                               "add system \"%s\" to the recipe, or configure without it",
                               provided->name);
    return "add system \"NAME\" { libraries = \"SONAME\" } to the recipe, or configure without it";
}

static void check_declared(const struct check *check)
{
    struct arena *arena = check->subject->arena;
    const struct library_link *link = check->link;
    const struct package *owner = subject_owner(check->subject, link->to->file);
    if (owner && !owner->linkable)
        add(check, FINDING_UNDECLARED_LIBRARY,
            text_format(arena, "%s belongs to %s, which is not declared as a library", link->name,
                        package_text(arena, owner)),
            text_format(arena, "add depends \"%s\" to the recipe, with the default kind",
                        owner->node->recipe->name));
    else if (!owner && !path_matches_any(check->declared, path_name(link->name)))
        add(check, FINDING_UNDECLARED_LIBRARY,
            text_format(arena, "%s is linked from %s, but no dependency declares it", link->name,
                        path_parent(arena, link->to->path)),
            advice_for_undeclared(check->subject, link->name));
}

static bool is_optional(const struct subject *subject, const struct own_file *file)
{
    const struct node *node = subject->node;
    FOR_EACH (plugins, node->recipe->plugins)
        if (node_matches(node, &plugins->when) && own_file_matches(file, plugins->files))
            return true;
    FOR_EACH (part, node->recipe->subpackages)
        if (node_matches(node, &part->when) && own_file_matches(file, part->files) &&
            (!part->feature || settings_on(node->features, part->feature)))
            return true;
    // Programs link to lib/; what lies deeper is opened, unless a closure shows otherwise.
    return !file->loaded->elf->program && strchr(file->path, '/') != strrchr(file->path, '/');
}

static void check_driver(const struct check *check)
{
    struct arena *arena = check->subject->arena;
    const struct loaded *top = check->link->from;
    while (top->parent)
        top = top->parent;
    // A library that the file opens at run time may fail to load without harm.
    if (top == check->file->loaded && !is_optional(check->subject, check->file))
        add(check, FINDING_DRIVER_LIBRARY,
            text_format(arena, "%s%s comes with a driver, so this fails on a node without one",
                        check->link->name, needed_by(arena, check->link)),
            "build the code that uses it as a plugin, and put that in a `subpackage`");
}

static void report_duplicate(struct subject *subject, struct report *report,
                             const struct own_file *file, const char *name, const char *cause)
{
    report_add(report, (struct finding){
                           FINDING_DUPLICATE_LIBRARY, file, name, cause,
                           text_format(subject->arena,
                                       "build all that uses %s against one copy, and bundle none",
                                       library_stem(subject->arena, name))});
}

// A system library that gets the graph's copy in place of the system's is as it should be.
static void check_shadow(const struct check *check)
{
    struct subject *subject = check->subject;
    const struct library_link *link = check->link;
    if (link->shadowed && subject_owner(subject, link->shadowed))
        report_duplicate(subject, check->report, check->file, link->name,
                         text_format(subject->arena,
                                     "two copies of %s: %s expects %s, but %s is loaded first",
                                     link->name, path_name(link->from->path), link->shadowed->path,
                                     link->to->file->path));
}

static void check_link(const struct check *check)
{
    const struct library_link *link = check->link;
    if (subject_is_driver(check->subject, link->name)) {
        check_driver(check);
        return;
    }
    check_shadow(check);
    if (!subject_answers_for(check->subject, link))
        return;
    if (!link->to) {
        report_missing(check);
        return;
    }
    check_versions(check);
    if (check_prefix(check) && link->from == check->file->loaded)
        check_declared(check);
}

static const char *copy_text(struct arena *arena, const struct loaded *copy)
{
    if (!copy->parent || !copy->parent->parent)
        return copy->path;
    return text_format(arena, "%s (for %s)", copy->path, path_name(copy->parent->path));
}

void check_generations(struct subject *subject, struct report *report, const struct own_file *file,
                       const struct closure *others)
{
    struct arena *arena = subject->arena;
    struct map first = {0};
    FOR_EACH (other, others->files) {
        const char *stem = (*other)->elf->soname ? library_stem(arena, (*other)->elf->soname) : "";
        if (*stem && !map_get(&first, stem))
            map_put(arena, &first, stem, *other);
    }
    FOR_EACH (each, file->closure.files) {
        const struct loaded *copy = *each;
        const char *soname = copy->elf->soname;
        const struct loaded *other = soname ? map_get(&first, library_stem(arena, soname)) : NULL;
        // Under one soname the loader takes one file; check_shadow tells if that is the wrong one.
        if (!other || text_equal(other->elf->soname, soname) ||
            report_waives(report, FINDING_DUPLICATE_LIBRARY, file, other->elf->soname))
            continue;
        report_duplicate(subject, report, file, soname,
                         text_format(arena, "two generations of one library are loaded: %s and %s",
                                     copy_text(arena, other), copy_text(arena, copy)));
    }
}

static strings declared_libraries(const struct subject *subject)
{
    strings patterns = {0};
    FOR_EACH (package, subject->packages) {
        if (!package->linkable)
            continue;
        need_list needs = needs_of_node(subject->arena, subject->plan->root, package->node, NULL);
        FOR_EACH (need, needs)
            strings_add_all(subject->arena, &patterns, (*need)->libraries);
    }
    return patterns;
}

void check_libraries(struct subject *subject, struct report *report)
{
    strings declared = declared_libraries(subject);
    FOR_EACH (file, subject->files) {
        FOR_EACH (link, file->closure.links)
            check_link(&(struct check){subject, report, declared, file, link});
        check_generations(subject, report, file, &file->closure);
    }
}
