// A request and the recipes that it reaches, as variables and clauses.
#pragma once

#include "model/graph.h"
#include "recipes/catalog.h"
#include "resolve/solver.h"
#include "util/map.h"

// The value of a package's variable is ABSENT, or NEWEST for its newest version, NEWEST + 1 for the
// next, and so on.
enum { ABSENT, NEWEST };

// An explanation lists the constraints of one package in this order.
enum constraint_kind {
    CONSTRAINT_WITH,
    CONSTRAINT_WITHOUT,
    CONSTRAINT_ROOT,
    CONSTRAINT_CONSTRAIN,
    CONSTRAINT_EXTERNAL, // an external has a known version
    CONSTRAINT_BASE,     // a node of the base is as the base resolved it
    CONSTRAINT_LOCKED,
    // A version, feature or slot that the order of preference has already fixed.
    CONSTRAINT_CHOSEN,
    CONSTRAINT_DECLARED, // only some releases have the feature
    CONSTRAINT_DEFAULT,
    CONSTRAINT_DEPENDS,
    CONSTRAINT_CONFLICTS,
    CONSTRAINT_PROCESS, // a process loads at most one node of each package
};

// One demand of the request or of a recipe, which an explanation can cite. The constraint binds
// only while the solver assumes `literal`.
struct constraint {
    enum constraint_kind kind;
    size_t number; // constraints are numbered as they are made
    struct literal literal;
    struct origin origin;
    const struct package_state *package; // the package concerned; NULL for `with` and `without`
    const struct requested_spec *requested;
    const struct rule *rule;
    struct setting feature; // the feature concerned, and its default or chosen state
    const char *version;    // the locked, chosen or installed version
    // The locked or chosen end of an edge, or a node of the package that a process loads once.
    const struct package_state *other;
};
typedef VECTOR(const struct constraint *) constraint_list;

typedef VECTOR(struct package_state *) package_list;
typedef VECTOR(struct dependency *) dependency_list;

// A `depends` that could apply to a node under this request. `applies` holds when it does.
struct need {
    const struct rule *rule;
    struct package_state *from;
    struct slot_choice *choice;   // NULL if only one node can meet the need
    dependency_list dependencies; // one for each node that can meet it
    bool each;                    // the rule says `each`, and the package has slots
    struct literal applies, idle;
    struct literal dropped; // the rule's constraint is switched off
};
typedef VECTOR(struct need *) need_states;

// One way to meet a need. `active` holds when the need applies and its edge goes to this node.
struct dependency {
    const struct need *need;
    struct package_state *to;
    struct literal active, inactive;
};

struct slot_option {
    struct package_state *to;
    struct variable *taken; // 1 if the edge goes to this node
};

// The nodes among which an edge chooses. All of one node's needs of one package share the choice.
struct slot_choice {
    need_states needs;
    VECTOR(struct slot_option) options; // in the order of each need's `dependencies`
    bool settled;                       // for preference.c
};

// Something that must not happen without a cause: a package being in the graph, or a feature
// leaving its default.
struct effect {
    bool asked;             // the request itself demands the effect
    dependency_list causes; // otherwise, one of these dependencies must apply
    // The effect does not happen if one of these holds. Empty if the effect needs no cause.
    literal_list unless;
    size_t number; // for circular_causes.c
};

struct feature_state {
    const char *name;
    struct variable *variable; // 1 if the feature is on; always 0 in an absent package
    struct literal declared;   // the package's versions that have the feature
    struct literal default_on;
    struct effect turned[2]; // the feature being turned off, and being turned on
    // Both arrays are indexed by state, off and then on, and are known before the search.
    // `reachable` says whether anything could put the feature in that state. `refused` says whether
    // the request forbids that state.
    bool reachable[2], refused[2];
};

// A node of a package that has several, which a process may come to load.
struct load {
    const struct package_state *package;
    struct literal loaded;
};
typedef VECTOR(struct load) load_list;

// One node that the graph could have. A package has one for each of its slots and compilers.
struct package_state {
    struct identity identity;
    const char *id; // starts with the base's name if the node is the base's
    const struct recipe *recipe;
    const struct compiler *compiler;
    const struct node *fixed;        // the base's node; NULL if the node is the request's own
    const struct external *external; // NULL if hpcbuild builds the package
    size_t index;
    version_range asked; // the versions that the request allows
    struct variable *variable;
    // The slot's, newest first. For an external, each version stands for the span at the same
    // index. No rule tells apart two versions within one span.
    strings versions;
    VECTOR(struct interval) spans;
    VECTOR(struct feature_state) features; // sorted
    // One for each `depends` of the recipe; NULL where that rule can never apply.
    struct need **needs;
    struct effect present;
    load_list loads;
    struct literal unfixed; // the constraint that fixes a node of the base is switched off
    // The newest possible value, if an older one was preferred because of this open advisory; else
    // ABSENT.
    size_t passed_over;
    const char *passed_over_for;
    bool waiting; // the package is in the queue of reachable.c
};

struct problem {
    struct arena *arena;
    struct catalog *catalog;
    const struct request *request;
    package_list packages; // the roots, then the base's nodes, then the rest in the order reached
    struct map by_id;      // a package_state for each id
    struct map by_name;    // a package_list for each package's name
    constraint_list constraints;
    size_t numbered;
    struct solver solver;
};

struct package_state *problem_package(const struct problem *problem, const char *id); // or NULL
// Every node that the package of this name could have, the base's included.
package_list problem_nodes_of(const struct problem *problem, const char *name);
// Whether a `constrain` or a pin binds this node.
bool package_is_bound_by(const struct problem *problem, const struct package_state *package,
                         const struct requested_spec *constraint);
// Whether the node passes the spec's tests of the target and the compiler. The search changes
// neither.
bool package_passes_tests(const struct problem *problem, const struct package_state *package,
                          const struct spec *spec);
struct feature_state *package_feature(const struct package_state *package, const char *name);
struct constraint *constraint_new(struct problem *problem, struct constraint constraint);
// The spec that a root, a `constrain` or a `depends` demands; NULL for any other constraint.
const struct spec *demanded_spec(const struct constraint *constraint);
// Assumes all the constraints and looks for a solution. If there is none, the caller must call
// solver_retract.
bool problem_impose(struct problem *problem, constraint_list constraints);
