// Checks that each library which a file loads is present, is declared, comes from the right prefix,
// and is loaded only once.
#include "audit/checks.h"
#include "elf/generations.h"
#include "util/path.h"

#include <string.h>

// One NEEDED entry that is being checked, and the file whose closure has it.
struct link_check {
    struct installation *installation;
    struct report *report;
    const struct own_file *file;
    const struct library_link *link;
};

static void add(const struct link_check *check, enum finding_kind kind, const char *cause,
                const char *next_step)
{
    report_add(check->report,
               (struct finding){kind, check->file, check->link->name, cause, next_step});
}

// Names the library that has the NEEDED entry; "" if the audited file itself has it.
static const char *needed_by(struct arena *arena, const struct library_link *link)
{
    return link->from->parent ? text_format(arena, ", which %s needs,", link->from->path) : "";
}

static const struct visible_package *supplier_of(struct installation *installation,
                                                 const char *name)
{
    return map_get(&installation->suppliers, library_stem(installation->arena, name));
}

static const char *runpath_advice(struct arena *arena, const struct visible_package *supplier)
{
    return text_format(arena,
                       "link with $LDFLAGS, so that %s's copy is used and %s is in the RUNPATH",
                       supplier->node->id, supplier->node->layout.lib);
}

static const char *own_folder_with(const struct installation *installation, const char *name)
{
    FOR_EACH (file, installation->files)
        if (text_equal(path_name(file->path), name))
            return path_parent(installation->arena, installation_path(installation, file->path));
    return NULL;
}

// Where the package's own compiler has this run-time library; NULL if it has none of that name.
static const char *compilers_copy(struct installation *installation, const char *name)
{
    FOR_EACH (compiler, installation->rules->of[RULE_COMPILER])
        FOR_EACH (folder, compiler->names) {
            const char *path = path_join(installation->arena, *folder, name);
            if (view_find(&installation->loader->view, path))
                return path;
        }
    return NULL;
}

static const char *compiler_advice(struct arena *arena, const char *copy)
{
    return text_format(arena, "link with $LDFLAGS, so that the compiler's %s is in the RUNPATH",
                       path_parent(arena, copy));
}

static bool is_from_own_compiler(const struct link_check *check)
{
    const char *path = path_absolute(check->installation->arena, check->link->to->path);
    FOR_EACH (compiler, check->installation->rules->of[RULE_COMPILER])
        if (compiler->on && path_below(path, compiler->name))
            return true;
    return false;
}

// The system's copy of a run-time library may be older than the compiler that calls it.
static bool check_runtime(const struct link_check *check)
{
    struct arena *arena = check->installation->arena;
    const struct library_link *link = check->link;
    const char *copy =
        is_runtime_soname(link->name) ? compilers_copy(check->installation, link->name) : NULL;
    if (!copy || is_from_own_compiler(check))
        return true;
    add(check, FINDING_OUTSIDE_PREFIX,
        text_format(arena, "%s resolves to %s, not to its compiler's %s", link->name,
                    link->to->path, copy),
        compiler_advice(arena, copy));
    return false;
}

static const char *advice_for_missing(const struct link_check *check)
{
    struct arena *arena = check->installation->arena;
    const struct visible_package *supplier = supplier_of(check->installation, check->link->name);
    const char *folder = own_folder_with(check->installation, check->link->name);
    if (check->link->from->parent)
        return "install it in the loader's path, or add its folder to the RUNPATH of the library "
               "that needs it";
    if (folder)
        return text_format(arena, "the package has it in %s: add that to the RUNPATH", folder);
    if (supplier)
        return runpath_advice(arena, supplier);
    const char *copy = compilers_copy(check->installation, check->link->name);
    if (copy)
        return compiler_advice(arena, copy);
    return "install it with the package, or add the `depends` or `system` that supplies it; "
           "name a device driver's library with `driver`";
}

static void report_missing(const struct link_check *check)
{
    struct arena *arena = check->installation->arena;
    add(check, FINDING_MISSING_LIBRARY,
        text_format(arena, "%s%s is not found", check->link->name, needed_by(arena, check->link)),
        advice_for_missing(check));
}

static void check_versions(const struct link_check *check)
{
    struct arena *arena = check->installation->arena;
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

static bool check_prefix(const struct link_check *check)
{
    struct installation *installation = check->installation;
    const struct library_link *link = check->link;
    const struct visible_package *supplier = supplier_of(installation, link->name);
    const struct visible_package *owner = installation_owner(installation, link->to->file);
    if (!supplier || owner == supplier)
        return true;
    add(check, FINDING_OUTSIDE_PREFIX,
        text_format(installation->arena, "%s%s resolves to %s, not to the copy of %s in %s",
                    link->name, needed_by(installation->arena, link), link->to->path,
                    visible_package_text(installation->arena, supplier),
                    supplier->node->layout.prefix),
        link->from->parent
            ? "link that library directly, so that the graph's copy is loaded first, "
              "or make the other copy an external"
            : runpath_advice(installation->arena, supplier));
    return false;
}

static const char *advice_for_undeclared(const struct installation *installation, const char *name)
{
    FOR_EACH (provided, installation->plan->root->provides)
        if (path_matches_any(provided->libraries, name))
            return text_format(installation->arena,
                               "add system \"%s\" to the recipe, or configure without it",
                               provided->name);
    return "add system \"NAME\" { libraries = \"SONAME\" } to the recipe, or configure without it";
}

static void check_declared(const struct link_check *check)
{
    struct arena *arena = check->installation->arena;
    const struct library_link *link = check->link;
    const struct visible_package *owner = installation_owner(check->installation, link->to->file);
    if (owner && !owner->linkable)
        add(check, FINDING_UNDECLARED_LIBRARY,
            text_format(arena, "%s belongs to %s, which is not declared as a library", link->name,
                        visible_package_text(arena, owner)),
            text_format(arena, "add depends \"%s\" to the recipe, with the default kind",
                        owner->node->recipe->name));
    else if (!owner && !is_from_own_compiler(check) &&
             !audit_rules_match(check->installation->rules, RULE_SYSTEM, path_name(link->name)))
        add(check, FINDING_UNDECLARED_LIBRARY,
            text_format(arena, "%s is linked from %s, but no dependency declares it", link->name,
                        path_parent(arena, link->to->path)),
            advice_for_undeclared(check->installation, link->name));
}

static bool is_optional(const struct installation *installation, const struct own_file *file)
{
    FOR_EACH (optional, installation->rules->of[RULE_OPTIONAL])
        if (own_file_matches(file, optional->files))
            return true;
    // Programs link to the libraries in lib/. A library in a deeper folder counts as a plugin.
    return !file->loaded->elf->program && strchr(file->path, '/') != strrchr(file->path, '/');
}

static void check_driver(const struct link_check *check)
{
    struct arena *arena = check->installation->arena;
    const struct loaded *top = check->link->from;
    while (top->parent)
        top = top->parent;
    // A library that the file opens at run time may fail to load without harm.
    if (top == check->file->loaded && !is_optional(check->installation, check->file))
        add(check, FINDING_DRIVER_LIBRARY,
            text_format(arena, "%s%s comes with a driver, so this fails on a node without one",
                        check->link->name, needed_by(arena, check->link)),
            "build the code that uses it as a plugin, and put that in a `subpackage`");
}

static void report_duplicate(struct installation *installation, struct report *report,
                             const struct own_file *file, const char *name, const char *cause)
{
    report_add(report, (struct finding){
                           FINDING_DUPLICATE_LIBRARY, file, name, cause,
                           text_format(installation->arena,
                                       "build all that uses %s against one copy, and bundle none",
                                       library_stem(installation->arena, name))});
}

// Reports a library of the stack that is hidden by another copy, which was loaded earlier. It is no
// fault if the stack's copy hides the system's.
static void check_shadow(const struct link_check *check)
{
    struct installation *installation = check->installation;
    const struct library_link *link = check->link;
    if (link->shadowed && installation_owner(installation, link->shadowed))
        report_duplicate(installation, check->report, check->file, link->name,
                         text_format(installation->arena,
                                     "two copies of %s: %s expects %s, but %s is loaded first",
                                     link->name, path_name(link->from->path), link->shadowed->path,
                                     link->to->file->path));
}

static void check_link(const struct link_check *check)
{
    const struct library_link *link = check->link;
    if (installation_is_driver(check->installation, link->name)) {
        check_driver(check);
        return;
    }
    check_shadow(check);
    if (!installation_is_responsible(check->installation, link))
        return;
    if (!link->to) {
        report_missing(check);
        return;
    }
    check_versions(check);
    if (check_prefix(check) && link->from == check->file->loaded && check_runtime(check))
        check_declared(check);
}

void check_generations(struct installation *installation, struct report *report,
                       const struct own_file *file, const struct closure *others)
{
    struct arena *arena = installation->arena;
    generation_pairs pairs = generations_find(arena, &file->closure, others);
    FOR_EACH (pair, pairs)
        if (!report_waives(report, FINDING_DUPLICATE_LIBRARY, file, pair->first->elf->soname))
            report_duplicate(installation, report, file, pair->second->elf->soname,
                             generations_text(arena, *pair));
}

void check_libraries(struct installation *installation, struct report *report)
{
    FOR_EACH (file, installation->files) {
        FOR_EACH (link, file->closure.links)
            check_link(&(struct link_check){installation, report, file, link});
        check_generations(installation, report, file, &file->closure);
    }
}
