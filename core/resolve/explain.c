#include "resolve/explain.h"

#include "resolve/blame.h"
#include "resolve/domain.h"

#include <string.h>

enum { WIDEST_COLUMN = 56, MOST_REASONS = 4, MOST_RELEASES = 8 };
// In a refusal of more than MOST_LINES, a package with more than MOST_RULES gets one line for them
// all.
enum { MOST_LINES = 40, MOST_RULES = 3, MOST_NAMES = 12 };

static const char *name_of(const struct constraint *constraint)
{
    return constraint->package->id;
}

static const char *asker(const struct problem *problem, const struct constraint *constraint)
{
    return constraint->origin.file
               ? text_format(problem->arena, "%s asks for", problem->request->variant)
               : "you asked for";
}

static const char *switch_text(const struct problem *problem, const struct constraint *constraint)
{
    const char *name = constraint->requested->spec.name, *who = asker(problem, constraint);
    if (constraint->kind == CONSTRAINT_WITHOUT)
        return text_format(problem->arena, "%s a stack without %s", who, name);
    return text_format(problem->arena, "%s a stack with %s", who, name);
}

static const char *declared_text(const struct problem *problem, const struct constraint *constraint)
{
    struct arena *arena = problem->arena;
    const struct target *target = &problem->request->target;
    version_range range = {0};
    FOR_EACH (feature, constraint->package->recipe->features)
        if (text_equal(feature->name, constraint->feature.name) &&
            spec_fits_target(&feature->when, target))
            range = range_union(arena, range, feature->when.range);
    if (!range.count)
        return text_format(arena, "%s has no feature %s on this system", name_of(constraint),
                           constraint->feature.name);
    return text_format(arena, "%s has %s only in %s", name_of(constraint), constraint->feature.name,
                       range_text(arena, range));
}

static const char *rule_text(struct arena *arena, const struct constraint *constraint)
{
    struct spec subject = constraint->rule->when, object = constraint->rule->spec;
    subject.name = name_of(constraint);
    bool depends = constraint->kind == CONSTRAINT_DEPENDS;
    if (text_equal(object.name, constraint->package->recipe->name) && !*object.range_text &&
        (object.features.count || object.compiler_test))
        object.name = NULL;
    return text_format(arena, "%s %s %s", spec_text(arena, &subject),
                       depends ? "needs" : "conflicts with", spec_text(arena, &object));
}

static const char *base_text(const struct problem *problem, const struct node *node)
{
    struct buffer text = {.arena = problem->arena};
    buffer_add(&text, "the base %s has %s %s", problem->request->base->request->variant, node->id,
               node_version_text(problem->arena, node));
    FOR_EACH (feature, node->features)
        buffer_add(&text, " %c%s", feature->on ? '+' : '-', feature->name);
    return buffer_text(&text);
}

static const char *ids_text(struct arena *arena, package_list nodes, const char *separator)
{
    strings ids = {0};
    FOR_EACH (package, nodes)
        PUSH(arena, ids, (*package)->id);
    return strings_join(arena, ids, separator);
}

static const char *process_text(const struct problem *problem, const struct constraint *constraint)
{
    package_list loadable = {0};
    FOR_EACH (load, constraint->package->loads)
        if (text_equal(load->package->recipe->name, constraint->other->recipe->name))
            PUSH(problem->arena, loadable, (struct package_state *)load->package);
    return text_format(problem->arena, "a process of %s can load only one of %s",
                       name_of(constraint), ids_text(problem->arena, loadable, ", "));
}

static const char *constraint_text(const struct problem *problem,
                                   const struct constraint *constraint)
{
    struct arena *arena = problem->arena;
    const struct setting *feature = &constraint->feature;
    switch (constraint->kind) {
    case CONSTRAINT_WITH:
    case CONSTRAINT_WITHOUT:
        return switch_text(problem, constraint);
    case CONSTRAINT_ROOT:
    case CONSTRAINT_CONSTRAIN:
        return text_format(arena, "%s %s", asker(problem, constraint),
                           spec_text(arena, &constraint->requested->spec));
    case CONSTRAINT_EXTERNAL:
        return text_format(arena, "the installed %s is %s", name_of(constraint),
                           constraint->version);
    case CONSTRAINT_BASE:
        return base_text(problem, constraint->package->fixed);
    case CONSTRAINT_PROCESS:
        return process_text(problem, constraint);
    case CONSTRAINT_LOCKED:
        if (constraint->other)
            return text_format(arena, "the lock has %s on %s", name_of(constraint),
                               constraint->other->id);
        return text_format(arena, "the lock has %s %s", name_of(constraint), constraint->version);
    case CONSTRAINT_CHOSEN:
        if (constraint->other)
            return text_format(arena, "%s takes %s", name_of(constraint), constraint->other->id);
        return text_format(arena, "%s %s%s was chosen first", name_of(constraint),
                           constraint->version ? "" : (feature->on ? "+" : "-"),
                           constraint->version ? constraint->version : feature->name);
    case CONSTRAINT_DECLARED:
        return declared_text(problem, constraint);
    case CONSTRAINT_DEFAULT:
        return text_format(arena, "%s has %s %s by default", name_of(constraint), feature->name,
                           feature->on ? "on" : "off");
    default:
        return rule_text(arena, constraint);
    }
}

// The constraint's file and line, followed by `separator` and the rule's `because` if it has one.
// "" if the constraint comes from no file.
static const char *origin_and_reason(struct arena *arena, const struct constraint *constraint,
                                     const char *separator)
{
    if (constraint->kind == CONSTRAINT_EXTERNAL) {
        const struct external *external = constraint->package->external;
        if (external->found_in)
            return text_format(arena, "found in %s", external->found_in);
        if (!external->origin.file)
            return "given with --external";
    }
    if (!constraint->origin.file)
        return "";
    const char *place = origin_text(arena, constraint->origin);
    const struct rule *rule = constraint->rule;
    if (!rule || !rule->because)
        return place;
    return text_format(arena, "%s%s%s%s", place, separator, rule->inferred ? "inferred: " : "",
                       strings_join(arena, text_split(arena, rule->because, " \t\r\n"), " "));
}

static int in_explanation_order(const void *left, const void *right)
{
    const struct constraint *first = *(const struct constraint *const *)left,
                            *second = *(const struct constraint *const *)right;
    if ((first->kind == CONSTRAINT_PROCESS) != (second->kind == CONSTRAINT_PROCESS))
        return first->kind == CONSTRAINT_PROCESS ? 1 : -1;
    if (first->package && second->package && first->package != second->package)
        return first->package->index < second->package->index ? -1 : 1;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return first->number < second->number ? -1 : 1;
}

static const char *releases_text(struct arena *arena, const struct recipe *recipe)
{
    strings versions = {0};
    FOR_EACH (release, recipe->releases)
        PUSH(arena, versions, release->version);
    if (versions.count > MOST_RELEASES)
        return text_format(arena, "%zu from %s to %s", versions.count,
                           versions.items[versions.count - 1], versions.items[0]);
    return strings_join(arena, versions, ", ");
}

// A note for when the ranges demanded of a package overlap, but the package has no release in the
// overlap; else NULL.
static const char *missing_release(const struct problem *problem, constraint_list culprits,
                                   size_t index)
{
    struct arena *arena = problem->arena;
    const struct spec *spec = demanded_spec(culprits.items[index]);
    package_list nodes = spec ? problem_nodes_of(problem, spec->name) : (package_list){0};
    if (!nodes.count || nodes.items[0]->external)
        return NULL;
    const struct recipe *recipe = nodes.items[0]->recipe;
    version_range range = spec->range;
    if (culprits.items[index]->requested)
        range = range_intersect(arena, range,
                                identity_series(arena, &culprits.items[index]->package->identity));
    // With several nodes, two demands need not be about the same one.
    for (size_t i = 0; nodes.count == 1 && i < index; i++) {
        const struct spec *other = demanded_spec(culprits.items[i]);
        if (!other || !text_equal(other->name, spec->name))
            continue;
        if (!recipe_has_release_in(recipe, range))
            break;
        if (recipe_has_release_in(recipe, other->range))
            range = range_intersect(arena, range, other->range);
    }
    if (!range.count || recipe_has_release_in(recipe, range))
        return NULL;
    return text_format(arena, "%s has no release %s; it has %s", spec->name,
                       range_text(arena, range), releases_text(arena, recipe));
}

// A note for when a `with` fails because no package of the stack has that feature; else NULL.
static const char *missing_feature(const struct problem *problem, constraint_list culprits,
                                   size_t index)
{
    if (culprits.items[index]->kind != CONSTRAINT_WITH)
        return NULL;
    const char *name = culprits.items[index]->requested->spec.name;
    strings owners = {0};
    FOR_EACH (package, problem->packages)
        if (package_feature(*package, name) && !(*package)->fixed)
            strings_add_once(problem->arena, &owners, (*package)->recipe->name);
    if (!owners.count)
        return text_format(problem->arena, "no package that this stack can have has the feature %s",
                           name);
    FOR_EACH (culprit, culprits)
        if ((*culprit)->package && strings_have(owners, (*culprit)->package->recipe->name))
            return NULL;
    return text_format(problem->arena, "%s is a feature of %s", name,
                       strings_join(problem->arena, owners, ", "));
}

// A note for when no slot that the request makes has a release for a `depends`; else NULL.
static const char *limited_slots(const struct problem *problem, const struct constraint *culprit)
{
    if (culprit->kind != CONSTRAINT_DEPENDS || range_is_any(culprit->rule->spec.range))
        return NULL;
    const struct package_state *from = culprit->package;
    const struct need *need = from->needs[culprit->rule - from->recipe->depends.items];
    package_list slots = {0};
    FOR_EACH (dependency, need->dependencies) {
        const struct package_state *to = (*dependency)->to;
        if (!to->identity.slot || to == from ||
            !literal_is_empty(package_within(problem->arena, to, culprit->rule->spec.range)))
            return NULL;
        PUSH(problem->arena, slots, (*dependency)->to);
    }
    return text_format(problem->arena, "the stack has %s only as %s", culprit->rule->spec.name,
                       ids_text(problem->arena, slots, " and "));
}

// A note that names the compiler which a rule has tested; else NULL.
static const char *tested_compiler(struct arena *arena, const struct constraint *culprit)
{
    const struct rule *rule = culprit->rule;
    if (!rule || (!rule->when.compiler_test && !rule->spec.compiler_test))
        return NULL;
    return text_format(arena, "%s is built with %s", name_of(culprit),
                       compiler_text(arena, culprit->package->compiler));
}

static void add_note(struct arena *arena, strings *notes, const char *note)
{
    if (note)
        strings_add_once(arena, notes, note);
}

// Notes on compilers, and on releases, features and slots that do not exist. No constraint can show
// those, since no line of a recipe states them.
static strings notes_on_facts(const struct problem *problem, constraint_list culprits)
{
    strings notes = {0};
    for (size_t i = 0; i < culprits.count; i++) {
        const char *note = missing_release(problem, culprits, i);
        note = note ? note : missing_feature(problem, culprits, i);
        add_note(problem->arena, &notes, note ? note : limited_slots(problem, culprits.items[i]));
        add_note(problem->arena, &notes, tested_compiler(problem->arena, culprits.items[i]));
    }
    return notes;
}

static void add_switch_words(struct arena *arena, strings *words, const char *option,
                             requested_specs switches)
{
    FOR_EACH (requested, switches)
        if (!requested->origin.file)
            STRINGS_ADD(arena, words, option, requested->spec.name);
}

static const char *request_text(struct arena *arena, const struct request *request)
{
    strings parts = {0}, words = {0};
    FOR_EACH (root, request->roots)
        strings_add_once(arena, &parts,
                         root->origin.file ? request->variant : spec_text(arena, &root->spec));
    PUSH(arena, words, strings_join(arena, parts, ", "));
    add_switch_words(arena, &words, "--with", request->with);
    add_switch_words(arena, &words, "--without", request->without);
    return strings_join(arena, words, " ");
}

static const char *some_names(struct arena *arena, strings names)
{
    if (names.count <= MOST_NAMES)
        return strings_join(arena, names, ", ");
    size_t more = names.count - MOST_NAMES;
    names.count = MOST_NAMES;
    return text_format(arena, "%s and %zu more", strings_join(arena, names, ", "), more);
}

static void add_name(struct arena *arena, strings *names, struct map *seen, const char *name)
{
    if (!map_get(seen, name))
        PUSH(arena, *names, name);
    map_put(arena, seen, name, name);
}

// The culprits from `first` on that are rules of the same package.
static constraint_list rules_from(constraint_list culprits, size_t first)
{
    constraint_list rules = {.items = culprits.items + first};
    while (first + rules.count < culprits.count && rules.items[rules.count]->rule &&
           rules.items[rules.count]->package == rules.items[0]->package)
        rules.count++;
    return rules;
}

static const char *many_rules_text(struct arena *arena, constraint_list rules)
{
    strings targets = {0};
    struct map seen = {0};
    FOR_EACH (rule, rules)
        add_name(arena, &targets, &seen, (*rule)->rule->spec.name);
    return text_format(arena, "%s has %zu rules on %s; the first is at %s", name_of(rules.items[0]),
                       rules.count, some_names(arena, targets),
                       origin_text(arena, rules.items[0]->origin));
}

// Takes the rules of packages that have many out of the sorted list, and returns a line for each
// such package.
static strings fold_many_rules(struct arena *arena, constraint_list *culprits)
{
    strings lines = {0};
    constraint_list kept = {0};
    for (size_t i = 0; i < culprits->count;) {
        constraint_list rules = rules_from(*culprits, i);
        if (culprits->count > MOST_LINES && rules.count > MOST_RULES) {
            PUSH(arena, lines, many_rules_text(arena, rules));
            i += rules.count;
        } else {
            PUSH(arena, kept, culprits->items[i++]);
        }
    }
    *culprits = kept;
    return lines;
}

static int most_dead_ends_first(const void *left, const void *right)
{
    const struct package_state *first = *(struct package_state *const *)left,
                               *second = *(struct package_state *const *)right;
    if (first->variable->dead_ends != second->variable->dead_ends)
        return first->variable->dead_ends > second->variable->dead_ends ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

bool explain_limit(const struct problem *problem, struct error *error)
{
    struct arena *arena = problem->arena;
    package_list packages = problem->packages;
    UNSHARE(arena, packages);
    SORT(packages, most_dead_ends_first);
    strings names = {0};
    FOR_EACH (package, packages)
        if ((*package)->variable->dead_ends || !packages.items[0]->variable->dead_ends)
            PUSH(arena, names, identity_id(arena, &(*package)->identity));
    return error_set(
        error, ERROR_FAILED,
        "resolving %s stopped at its limit of %d million steps\n"
        "  the packages in conflict are %s\n"
        "narrow some of them with --pin or `constrain`, or relax the rules between them",
        request_text(arena, problem->request), SEARCH_STEPS / 1000000, some_names(arena, names));
}

const char *explain_failure(const struct problem *problem, constraint_list culprits)
{
    struct arena *arena = problem->arena;
    SORT(culprits, in_explanation_order);
    strings notes = fold_many_rules(arena, &culprits);
    size_t column = 0;
    FOR_EACH (culprit, culprits) {
        size_t width = strlen(constraint_text(problem, *culprit));
        if (width > column && width <= WIDEST_COLUMN && *origin_and_reason(arena, *culprit, ""))
            column = width;
    }
    struct buffer text = {.arena = arena};
    buffer_add(&text, "no consistent stack for %s", request_text(arena, problem->request));
    FOR_EACH (culprit, culprits) {
        const char *from = origin_and_reason(arena, *culprit, "  ");
        buffer_add(&text, "\n  %-*s%s%s", *from ? (int)column : 0,
                   constraint_text(problem, *culprit), *from ? "  " : "", from);
    }
    strings_add_all(arena, &notes, notes_on_facts(problem, culprits));
    if (problem->solver.budget->cut_short)
        PUSH(arena, notes,
             "some of these may play no part: shortening the list reached its limit on steps");
    FOR_EACH (note, notes)
        buffer_add(&text, "\n  %s", *note);
    return buffer_text(&text);
}

// Whether to leave an obstacle out of the one-line reason, because the printed graph already shows
// it.
static bool is_obvious(const struct package_state *package, const struct constraint *obstacle,
                       constraint_list obstacles)
{
    const struct spec *spec = demanded_spec(obstacle);
    if (spec)
        return !*spec->range_text && !spec->features.count &&
               !(obstacle->rule && obstacle->package == package);
    if (obstacle->kind != CONSTRAINT_CHOSEN || obstacle->other)
        return false;
    FOR_EACH (other, obstacles)
        if ((*other)->rule && (*other)->package == obstacle->package)
            return true;
    return obstacle->package == package;
}

// Stands in for the reasons when the budget was too small to find out which obstacles matter.
static const char *owners_of_obstacles(struct arena *arena, constraint_list obstacles)
{
    strings names = {0};
    struct map seen = {0};
    FOR_EACH (obstacle, obstacles)
        if ((*obstacle)->package)
            add_name(arena, &names, &seen, name_of(*obstacle));
    return text_format(arena, "the rules and versions of %s exclude it", some_names(arena, names));
}

const char *explain_not_newest(struct problem *problem, const struct package_state *package,
                               constraint_list obstacles)
{
    struct arena *arena = problem->arena;
    obstacles = blame_minimal(problem, obstacles);
    if (problem->solver.budget->cut_short)
        return text_format(arena, "not %s: %s", package_version(package, NEWEST),
                           owners_of_obstacles(arena, obstacles));
    SORT(obstacles, in_explanation_order);
    strings reasons = {0};
    FOR_EACH (obstacle, obstacles) {
        if (is_obvious(package, *obstacle, obstacles))
            continue;
        const char *said = constraint_text(problem, *obstacle),
                   *from = origin_and_reason(arena, *obstacle, ": ");
        strings_add_once(arena, &reasons, *from ? text_format(arena, "%s (%s)", said, from) : said);
    }
    strings_add_all(arena, &reasons, notes_on_facts(problem, obstacles));
    if (!reasons.count)
        PUSH(arena, reasons, "only releases that were passed over would bring it in");
    if (reasons.count > MOST_REASONS + 1) {
        reasons.items[MOST_REASONS] =
            text_format(arena, "and %zu more", reasons.count - MOST_REASONS);
        reasons.count = MOST_REASONS + 1;
    }
    return text_format(arena, "not %s: %s", package_version(package, NEWEST),
                       strings_join(arena, reasons, "; "));
}
