#include "resolve/suggest.h"

#include "model/version.h"
#include "resolve/answer.h"
#include "resolve/domain.h"

// Trying a change runs the whole solver, so only this many constraints of a long explanation get
// suggestions.
enum { MOST_CULPRITS = 24 };

struct adviser {
    struct arena *arena;
    const struct problem *problem;
    const struct request *request;
    struct budgets budgets; // for all the changes together
    strings found;
    // Specs that are suggested for removal if no smaller change helps.
    constraint_list drops;
};

static bool answers(struct adviser *adviser, struct arena *arena, const struct request *request,
                    struct graph *graph)
{
    AUTO_ERROR struct error ignored = {0};
    return request->roots.count && !budget_refuses(&adviser->budgets.search) &&
           answer_request(arena, adviser->problem->catalog, request, &adviser->budgets, false,
                          graph, &ignored) == OUTCOME_ANSWER;
}

static bool resolves(struct adviser *adviser, const struct request *request)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct graph graph;
    return answers(adviser, arena, request, &graph);
}

static const char *with_place(struct arena *arena, const char *text, struct origin place)
{
    return place.file ? text_format(arena, "%s in %s", text, origin_text(arena, place)) : text;
}

// Adds `text` to the suggestions if the changed request resolves. `place` is the line that the user
// must edit, if no option can make the change.
static bool suggest(struct adviser *adviser, const struct request *request, const char *text,
                    struct origin place)
{
    text = with_place(adviser->arena, text, place);
    if (strings_have(adviser->found, text))
        return true;
    if (!resolves(adviser, request))
        return false;
    PUSH(adviser->arena, adviser->found, text);
    return true;
}

// The list in `request` that holds the culprit's spec.
static requested_specs *list_for(struct request *request, const struct constraint *culprit)
{
    switch (culprit->kind) {
    case CONSTRAINT_WITH:
        return &request->with;
    case CONSTRAINT_WITHOUT:
        return &request->without;
    case CONSTRAINT_ROOT:
        return &request->roots;
    default:
        return &request->constraints;
    }
}

// A copy of the request in which `spec` replaces the culprit's spec. With NULL, the culprit's spec
// is left out.
static struct request request_replacing(struct adviser *adviser, const struct constraint *culprit,
                                        const struct spec *spec)
{
    struct request request = *adviser->request;
    requested_specs *list = list_for(&request, culprit), kept = {0};
    FOR_EACH (requested, *list) {
        if (requested != culprit->requested)
            PUSH(adviser->arena, kept, *requested);
        else if (spec)
            PUSH(
                adviser->arena, kept,
                {*spec, requested->origin, requested->pinned, requested->exact, requested->spared});
    }
    *list = kept;
    return request;
}

static bool suggest_spec(struct adviser *adviser, const struct constraint *culprit,
                         const struct spec *spec)
{
    struct request request = request_replacing(adviser, culprit, spec);
    const char *text = spec_text(adviser->arena, spec);
    if ((culprit->origin.file || culprit->requested->pinned) && *spec->range_text &&
        !spec->features.count)
        return suggest(adviser, &request, text_format(adviser->arena, "--pin '%s'", text),
                       (struct origin){0});
    return suggest(adviser, &request, text, culprit->origin);
}

static bool suggest_release(struct adviser *adviser, const struct constraint *culprit,
                            const char *version)
{
    struct arena *arena = adviser->arena;
    struct spec spec = culprit->requested->spec;
    spec.range_text = version;
    spec.range = range_between(arena, version_series_start(arena, version),
                               version_series_end(arena, version));
    return suggest_spec(adviser, culprit, &spec);
}

// Suggests the nearest release that resolves. It looks first in the same minor series, then above
// the range that was asked for, then below it.
static bool suggest_other_release(struct adviser *adviser, const struct constraint *culprit)
{
    const struct package_state *package = culprit->package;
    struct spec spec = culprit->requested->spec;
    if (range_is_any(spec.range))
        return false;
    const char *lowest = spec.range.items[0].from;
    spec.range = range_any();
    spec.range_text = "";
    struct request request = request_replacing(adviser, culprit, &spec);
    if (!resolves(adviser, &request))
        return false;
    if (package->external)
        return (package->external->version &&
                suggest_release(adviser, culprit, package->external->version)) ||
               suggest_spec(adviser, culprit, &spec);
    strings versions = package->versions;
    FOR_EACH (version, versions)
        if (lowest && !range_contains(culprit->requested->spec.range, *version) &&
            text_equal(version_truncate(adviser->arena, *version, 2),
                       version_truncate(adviser->arena, lowest, 2)) &&
            suggest_release(adviser, culprit, *version))
            return true;
    size_t above = 0;
    while (above < versions.count &&
           (!lowest || version_compare(versions.items[above], lowest) >= 0))
        above++;
    for (size_t i = 0; i < versions.count; i++) {
        const char *version = versions.items[i < above ? above - 1 - i : i];
        if (!range_contains(culprit->requested->spec.range, version) &&
            suggest_release(adviser, culprit, version))
            return true;
    }
    // The spec without a range was tried above, so it serves even if the budget has run out since.
    const char *any_release = spec_text(adviser->arena, &spec);
    strings_add_once(adviser->arena, &adviser->found,
                     with_place(adviser->arena, any_release, culprit->origin));
    return true;
}

static void change_spec(struct adviser *adviser, const struct constraint *culprit)
{
    bool helped = false;
    for (size_t i = 0; i < culprit->requested->spec.features.count; i++) {
        struct spec spec = culprit->requested->spec;
        UNSHARE(adviser->arena, spec.features);
        spec.features.items[i].on = !spec.features.items[i].on;
        helped |= suggest_spec(adviser, culprit, &spec);
    }
    if (!suggest_other_release(adviser, culprit) && !helped)
        PUSH(adviser->arena, adviser->drops, culprit);
}

static void drop_spec(struct adviser *adviser, const struct constraint *culprit)
{
    struct request request = request_replacing(adviser, culprit, NULL);
    suggest(adviser, &request,
            text_format(adviser->arena, "drop %s",
                        spec_text(adviser->arena, &culprit->requested->spec)),
            culprit->origin);
}

static void change_switch(struct adviser *adviser, const struct constraint *culprit)
{
    struct arena *arena = adviser->arena;
    const char *name = culprit->requested->spec.name;
    bool with = culprit->kind == CONSTRAINT_WITH;
    struct request request = request_replacing(adviser, culprit, NULL);
    const char *drop = text_format(arena, "drop %s%s %s", culprit->origin.file ? "" : "--",
                                   with ? "with" : "without", name);
    if (!culprit->origin.file && suggest(adviser, &request, drop, culprit->origin))
        return;
    struct request opposite = request_copy(arena, &request);
    requested_specs *list = with ? &opposite.without : &opposite.with;
    PUSH(arena, *list, {.spec = spec_any(name)});
    if (!suggest(adviser, &opposite, text_format(arena, "--%s %s", with ? "without" : "with", name),
                 (struct origin){0}) &&
        culprit->origin.file)
        suggest(adviser, &request, drop, culprit->origin);
}

// Suggests turning a feature away from its default, in a spec on the command line.
static void change_default(struct adviser *adviser, const struct constraint *culprit)
{
    struct arena *arena = adviser->arena;
    struct request request = request_copy(arena, adviser->request);
    struct spec plain = identity_spec(&culprit->package->identity), *spec = NULL;
    FOR_EACH (root, request.roots)
        if (!root->origin.file && spec_same_id(&root->spec, &plain))
            spec = &root->spec;
    if (!spec) {
        PUSH(arena, request.roots, {.spec = plain});
        spec = &request.roots.items[request.roots.count - 1].spec;
    }
    if (settings_find(spec->features, culprit->feature.name))
        return;
    UNSHARE(arena, spec->features);
    PUSH(arena, spec->features, {culprit->feature.name, !culprit->feature.on});
    suggest(adviser, &request, spec_text(arena, spec), (struct origin){0});
}

static void change_external(struct adviser *adviser, const struct constraint *culprit)
{
    struct arena *arena = adviser->arena;
    const struct package_state *package = culprit->package;
    const char *name = package->external->name;
    struct request other = request_copy(arena, adviser->request), built = other;
    version_range range = {0};
    // No rule tells apart two versions within one span, so trying one version covers the span.
    for (size_t i = 0; i < package->spans.count; i++) {
        request_external(arena, &other, name)->version = package->versions.items[i];
        if (resolves(adviser, &other))
            range = range_union(arena, range, (version_range){&package->spans.items[i], 1, 0});
    }
    if (range.count && !adviser->budgets.search.cut_short)
        PUSH(arena, adviser->found,
             text_format(arena, "an installed %s %s", name, range_text(arena, range)));
    if (!culprit->package->recipe->releases.count)
        return;
    built.externals = (__typeof__(built.externals)){0};
    FOR_EACH (external, adviser->request->externals)
        if (!text_equal(external->name, name))
            PUSH(arena, built.externals, *external);
    suggest(adviser, &built,
            text_format(arena, "drop %sexternal %s", culprit->origin.file ? "" : "--", name),
            culprit->origin);
}

// Suggests that the request builds a node of its own in place of the base's.
static void change_base(struct adviser *adviser, const struct constraint *culprit)
{
    struct arena *arena = adviser->arena;
    struct request request = request_copy(arena, adviser->request);
    struct spec own = identity_spec(&culprit->package->identity);
    PUSH(arena, request.roots, {.spec = own});
    const char *text = text_format(arena, "stack \"%s\" in %s, for a copy of its own",
                                   spec_text(arena, &own), request.variant);
    suggest(adviser, &request, text, (struct origin){0});
}

// The newest release of the recipe in the range, or NULL.
static const char *newest_in(const struct recipe *recipe, version_range range)
{
    FOR_EACH (release, recipe->releases)
        if (range_contains(range, release->version))
            return release->version;
    return NULL;
}

// For each range that a `depends` demands of the package, the newest release in it.
static strings versions_by_range(struct arena *arena, const struct recipe *recipe,
                                 constraint_list culprits)
{
    strings versions = {0};
    FOR_EACH (culprit, culprits) {
        const struct spec *spec = demanded_spec(*culprit);
        if ((*culprit)->kind == CONSTRAINT_DEPENDS && text_equal(spec->name, recipe->name) &&
            !range_is_any(spec->range) && newest_in(recipe, spec->range))
            PUSH(arena, versions, newest_in(recipe, spec->range));
    }
    return versions;
}

// For each root among the culprits, the version that the package has if that is the only root.
static strings versions_by_root(struct adviser *adviser, const char *name, constraint_list culprits)
{
    struct arena *arena = adviser->arena;
    strings versions = {0};
    FOR_EACH (culprit, culprits) {
        if ((*culprit)->kind != CONSTRAINT_ROOT)
            continue;
        struct request alone = *adviser->request;
        alone.roots = (requested_specs){0};
        PUSH(arena, alone.roots, *(*culprit)->requested);
        struct graph graph;
        if (!answers(adviser, arena, &alone, &graph))
            continue;
        node_list nodes = graph_find_named(arena, &graph, name);
        FOR_EACH (node, nodes)
            PUSH(arena, versions, (*node)->version);
    }
    return versions;
}

// Tries the request with these slots as roots. They replace a root with a bare name, which would be
// one more node.
static bool suggest_slots(struct adviser *adviser, const char *name, strings slots)
{
    struct arena *arena = adviser->arena;
    struct request request = request_copy(arena, adviser->request);
    const char *replaced = "";
    request.roots = (requested_specs){0};
    FOR_EACH (root, adviser->request->roots) {
        if (!text_equal(root->spec.name, name) || !spec_is_bare(&root->spec))
            PUSH(arena, request.roots, *root);
        else if (root->origin.file)
            replaced = text_format(arena, " in place of '%s'", spec_text(arena, &root->spec));
        else // whoever types this spec means the other packages to use that very node
            return false;
    }
    strings added = {0};
    FOR_EACH (slot, slots) {
        struct spec spec = spec_any(name);
        spec.slot = *slot;
        const char *id = spec_id(arena, &spec);
        if (problem_package(adviser->problem, id))
            continue;
        PUSH(arena, request.roots, {.spec = spec});
        PUSH(arena, added, id);
    }
    const char *text = text_format(arena, "add the slot%s %s%s", added.count > 1 ? "s" : "",
                                   strings_join(arena, added, " and "), replaced);
    return added.count && suggest(adviser, &request, text, (struct origin){0});
}

// Suggests the widest slots that keep these versions apart.
static bool suggest_slots_for(struct adviser *adviser, const struct package_state *package,
                              strings versions)
{
    enum { MOST_PARTS = 3 };
    for (int parts = 1; parts <= MOST_PARTS; parts++) {
        strings slots = {0};
        FOR_EACH (version, versions)
            strings_add_once(adviser->arena, &slots,
                             version_truncate(adviser->arena, *version, parts));
        strings_sort(&slots);
        bool splits = slots.count > 1 || package->identity.slot;
        if (splits && suggest_slots(adviser, package->recipe->name, slots))
            return true;
    }
    return false;
}

// Suggests slots where no one node of a package can meet all that is demanded of it.
static void split_package(struct adviser *adviser, const char *name, constraint_list culprits)
{
    const struct package_state *package = problem_nodes_of(adviser->problem, name).items[0];
    if (!package->external &&
        !suggest_slots_for(adviser, package, versions_by_root(adviser, name, culprits)))
        suggest_slots_for(adviser, package,
                          versions_by_range(adviser->arena, package->recipe, culprits));
}

static void split_packages(struct adviser *adviser, constraint_list culprits)
{
    strings names = {0};
    FOR_EACH (culprit, culprits)
        if ((*culprit)->kind == CONSTRAINT_DEPENDS && culprits.count <= MOST_CULPRITS &&
            !range_is_any((*culprit)->rule->spec.range))
            strings_add_once(adviser->arena, &names, (*culprit)->rule->spec.name);
    FOR_EACH (name, names)
        split_package(adviser, *name, culprits);
}

struct suggestions suggest_changes(const struct problem *problem, constraint_list culprits)
{
    struct adviser adviser = {.arena = problem->arena,
                              .problem = problem,
                              .request = problem->request,
                              .budgets.search.limit = SUGGESTION_STEPS};
    size_t tried = 0;
    FOR_EACH (each, culprits) {
        const struct constraint *culprit = *each;
        if (culprit->rule || culprit->kind == CONSTRAINT_DECLARED ||
            culprit->kind == CONSTRAINT_PROCESS || ++tried > MOST_CULPRITS)
            continue;
        if (culprit->kind == CONSTRAINT_DEFAULT)
            change_default(&adviser, culprit);
        else if (culprit->kind == CONSTRAINT_EXTERNAL)
            change_external(&adviser, culprit);
        else if (culprit->kind == CONSTRAINT_BASE)
            change_base(&adviser, culprit);
        else if (culprit->package)
            change_spec(&adviser, culprit);
        else
            change_switch(&adviser, culprit);
    }
    if (!adviser.found.count)
        FOR_EACH (culprit, adviser.drops)
            drop_spec(&adviser, *culprit);
    split_packages(&adviser, culprits);
    return (struct suggestions){adviser.found, adviser.budgets.search.cut_short};
}
