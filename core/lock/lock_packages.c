// What the lock pins of a graph: versions, features, slots, sources and compilers.
#include "lock/lock.h"

#include "lock/lock_state.h"

// Returns a copy, since recording a package frees the lock's own text.
static const char *package_text(const struct lock *lock, const char *name, const char *key)
{
    return text_copy(lock->arena,
                     json_text(json_object_get(lock_table(lock, "packages"), name), key));
}

static void prefer_slots(const struct lock *lock, const char *id, struct request *request)
{
    const json_t *entry = json_object_get(lock_table(lock, "packages"), id);
    const char *package;
    json_t *value;
    json_object_foreach (json_object_get(entry, "slots"), package, value) {
        const char *slot = text_copy(lock->arena, json_string_value(value));
        PUSH(lock->arena, request->locked_slots,
             {id, text_copy(lock->arena, package), *slot ? slot : NULL});
    }
}

void lock_prefer(const struct lock *lock, struct request *request)
{
    strings names = {0};
    const char *key;
    json_t *entry;
    json_object_foreach (lock_table(lock, "packages"), key, entry)
        if (json_text(entry, "version"))
            PUSH(lock->arena, names, text_copy(lock->arena, key));
    strings_sort(&names);
    request->locked = (__typeof__(request->locked)){0};
    FOR_EACH (name, names)
        PUSH(lock->arena, request->locked, {*name, package_text(lock, *name, "version")});
    request->locked_slots = (__typeof__(request->locked_slots)){0};
    FOR_EACH (name, names)
        prefer_slots(lock, *name, request);
    FOR_EACH (external, request->externals)
        if (!external->found_in && !external->version)
            external->version = package_text(lock, external->name, "external");
}

const char *lock_compiler_version(const struct lock *lock, const struct compiler *compiler)
{
    if (!compiler->name)
        return json_string_value(lock_table(lock, "gcc"));
    return json_text(json_object_get(lock_table(lock, "compilers"), compiler->name), "version");
}

void lock_prefer_compiler(const struct lock *lock, struct compiler *compiler)
{
    if (!compiler->version)
        compiler->version = text_copy(lock->arena, lock_compiler_version(lock, compiler));
    const json_t *entry =
        compiler->name ? json_object_get(lock_table(lock, "compilers"), compiler->name) : NULL;
    if (entry && compiler->family == FAMILY_UNKNOWN)
        compiler->family = compiler_family_parse(json_text(entry, "family"));
}

// The build root's gcc is not held to the lock, since it moves with the host's updates.
static void add_compiler_changes(const struct lock *lock, const struct graph *graph,
                                 struct buffer *changes)
{
    strings seen = {0};
    FOR_EACH (node, graph->nodes) {
        const struct compiler *compiler = (*node)->compiler;
        if (!compiler->name || !compiler->probed || (*node)->in_base ||
            strings_have(seen, compiler->name))
            continue;
        PUSH(lock->arena, seen, compiler->name);
        const char *locked = lock_compiler_version(lock, compiler);
        if (!text_equal(locked, compiler->version))
            buffer_add(changes, "  %%%s (compiler) would be %s, and the lock has %s\n",
                       compiler->name, compiler->version, locked ? locked : "no version of it");
    }
}

static void record_compiler(struct lock *lock, const struct compiler *compiler)
{
    if (!compiler->probed)
        return;
    if (!compiler->name) {
        json_t *target = json_section(json_section(lock->root, "targets"), lock->target);
        json_set_text(target, "gcc", compiler->version);
        return;
    }
    json_t *entry = lock_entry_to_write(lock, "compilers", compiler->name);
    json_set_text(entry, "family", compiler_family_name(compiler->family));
    json_set_text(entry, "version", compiler->version);
}

// The lock pins an external only if its version was read from a copy on this host.
static bool is_pinned(const struct node *node)
{
    return !node->external || (node->external->found_in && node->external->version);
}

const char *lock_version(const struct lock *lock, const struct node *node)
{
    return package_text(lock, node->id, node->external ? "external" : "version");
}

// A kept release has no entry of its own. The shipped node's entry holds it as "build_against".
static json_t *package_entry(const struct lock *lock, const struct node *node)
{
    return json_object_get(lock_table(lock, "packages"),
                           node->kept_for ? node->kept_for->id : node->id);
}

// What the lock has about one version of the node, as the locked release or the kept one; or NULL.
static json_t *version_entry(const struct lock *lock, const struct node *node, const char *version)
{
    json_t *locked = package_entry(lock, node), *kept = json_object_get(locked, "build_against");
    if (text_equal(json_text(locked, "version"), version))
        return locked;
    return text_equal(json_text(kept, "version"), version) ? kept : NULL;
}

const char *lock_kept_version(const struct lock *lock, const struct node *node)
{
    const json_t *kept = json_object_get(package_entry(lock, node), "build_against");
    return text_copy(lock->arena, json_text(kept, "version"));
}

settings lock_features(const struct lock *lock, const struct node *node, const char *version)
{
    settings features = {0};
    const char *name;
    json_t *on;
    json_object_foreach (json_object_get(version_entry(lock, node, version), "features"), name, on)
        PUSH(lock->arena, features, {text_copy(lock->arena, name), json_is_true(on)});
    return features;
}

const char *lock_recipe(const struct lock *lock, const struct node *node)
{
    return text_copy(lock->arena, json_text(version_entry(lock, node, node->version), "recipe"));
}

bool lock_links_statically(const struct lock *lock, const struct node *node,
                           const struct node *provider)
{
    const json_t *by_rpm = json_object_get(package_entry(lock, node), "static");
    return strings_have(json_texts_at(lock->arena, by_rpm, node->rpm_name), provider->id);
}

const char *lock_source(const struct lock *lock, const struct node *node)
{
    if (node->external)
        return NULL;
    return text_copy(lock->arena, json_text(version_entry(lock, node, node->version), "source"));
}

const char *lock_second_source(const struct lock *lock, const struct node *node, const char *name)
{
    const json_t *entry = version_entry(lock, node, node->version);
    entry = entry ? entry : package_entry(lock, node);
    return text_copy(lock->arena, json_text(json_object_get(entry, "sources"), name));
}

bool lock_source_is_stale(const struct lock *lock, const struct node *node)
{
    const char *locked = lock_source(lock, node);
    if (!locked)
        return false;
    FOR_EACH (source, node->release->sources) {
        if (source->commit ? text_equal(source->commit, locked)
                           : !source->checksums.count || strings_have(source->checksums, locked))
            return false;
    }
    return true;
}

// The slot that the lock has for an edge, or NULL. "" stands for the node that has no slot.
static const char *locked_slot(const struct lock *lock, const struct node *node,
                               const struct edge *edge)
{
    const json_t *entry = json_object_get(lock_table(lock, "packages"), node->id);
    return json_text(json_object_get(entry, "slots"), edge->node->identity.package);
}

static const char *slot_of(const struct edge *edge)
{
    return edge->node->identity.slot ? edge->node->identity.slot : "";
}

// Whether the lock pins the edge's slot. An `each` edge has no choice to keep.
static bool is_slot_pinned(const struct node *node, const struct edge *edge)
{
    return edge->among_slots && !edge->each && !node->external && !node->in_base;
}

static void add_slot_changes(const struct lock *lock, const struct node *node,
                             struct buffer *changes)
{
    FOR_EACH (edge, node->edges) {
        const char *locked = locked_slot(lock, node, edge);
        if (is_slot_pinned(node, edge) && locked && !text_equal(locked, slot_of(edge)))
            buffer_add(changes, "  %s would take %s, and the lock has %s%s%s\n", node->id,
                       edge->node->id, edge->node->identity.package, *locked ? ":" : "", locked);
    }
}

bool lock_covers(const struct lock *lock, const struct graph *graph, struct error *error)
{
    if (!lock->path)
        return error_set(error, ERROR_INPUT,
                         "--locked needs a lock; give --variant NAME or --lock FILE");
    if (!lock_table(lock, "packages"))
        return error_set(error, ERROR_FAILED,
                         "--locked: %s pins nothing for %s; run `hpcbuild fetch` without --locked "
                         "to write it",
                         lock->path, lock->target);
    struct buffer changes = {.arena = lock->arena};
    FOR_EACH (item, graph->nodes) {
        const struct node *node = *item;
        if (node->in_base || node->kept_for)
            continue;
        const char *locked = lock_version(lock, node), *kept = lock_kept_version(lock, node);
        if (kept && node->why_not_kept)
            buffer_add(&changes, "  the dependents of %s would leave %s, since %s\n", node->id,
                       kept, node->why_not_kept);
        if (is_pinned(node) && !text_equal(locked, node->version))
            buffer_add(&changes, "  %s%s would be %s, and the lock has %s\n", node->id,
                       node->external ? " (external)" : "", node->version,
                       locked ? locked : "no version of it");
        else if (lock_source_is_stale(lock, node))
            buffer_add(&changes, "  %s %s is locked to the source %s, which %s no longer lists\n",
                       node->id, node->version, lock_source(lock, node),
                       origin_text(lock->arena, node->release->origin));
        add_slot_changes(lock, node, &changes);
    }
    add_compiler_changes(lock, graph, &changes);
    return !changes.length ||
           error_set(error, ERROR_FAILED,
                     "--locked: this run would change %s\n%srun it without --locked to accept that",
                     lock->path, buffer_text(&changes));
}

// Gives `to` the fields of `from` that are about one release. `from` may be NULL.
static void copy_release_fields(json_t *to, const json_t *from)
{
    static const char *const keys[] = {"version", "source", "sources", "features", "recipe"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_object_del(to, keys[i]);
        json_object_set_new(to, keys[i], json_deep_copy(json_object_get(from, keys[i])));
    }
}

// The locked release may become the kept one, and the kept release may be shipped again.
static void move_releases(const struct lock *lock, const struct node *node, json_t *entry)
{
    const json_t *earlier = node->kept ? version_entry(lock, node, node->kept->version) : NULL;
    json_t *kept = earlier ? json_object() : NULL;
    if (kept)
        copy_release_fields(kept, earlier);
    if (!text_equal(json_text(entry, "version"), node->version))
        copy_release_fields(entry, version_entry(lock, node, node->version));
    json_object_del(entry, "build_against");
    json_object_set_new(entry, "build_against", kept);
}

static void record_node(struct lock *lock, const struct node *node)
{
    if (node->kept_for)
        node = node->kept_for;
    json_t *entry = lock_entry_to_write(lock, "packages", node->id);
    if (node->external) {
        json_set_text(entry, "external", node->version);
        return;
    }
    move_releases(lock, node, entry);
    if (lock_source_is_stale(lock, node))
        json_object_del(entry, "source");
    json_set_text(entry, "version", node->version);
    json_object_del(entry, "features");
    FOR_EACH (feature, node->features)
        json_object_set_new(json_section(entry, "features"), feature->name,
                            json_boolean(feature->on));
    json_object_del(entry, "slots");
    FOR_EACH (edge, node->edges)
        if (is_slot_pinned(node, edge))
            json_set_text(json_section(entry, "slots"), edge->node->identity.package,
                          slot_of(edge));
}

void lock_record_graph(struct lock *lock, const struct graph *graph)
{
    record_compiler(lock, &graph->request->root_compiler);
    FOR_EACH (node, graph->nodes)
        if (!(*node)->in_base)
            record_compiler(lock, (*node)->compiler);
    FOR_EACH (node, graph->nodes)
        if (is_pinned(*node) && !(*node)->in_base)
            record_node(lock, *node);
}

void lock_record_source(struct lock *lock, const struct node *node,
                        const struct chosen_source *chosen)
{
    record_node(lock, node);
    json_t *entry = version_entry(lock, node, node->version);
    if (entry)
        json_set_text(entry, "source", chosen->digest);
}

void lock_record_second_sources(struct lock *lock, const struct node *node,
                                const struct chosen_source *first)
{
    json_t *entry = version_entry(lock, node, node->version);
    if (!entry)
        return;
    // A source that only another flavour uses stays locked while the recipe has that source.
    json_auto_t *before = json_incref(json_object_get(entry, "sources"));
    json_object_del(entry, "sources");
    FOR_EACH (second, node->recipe->second_sources) {
        const char *digest = json_text(before, second->name);
        if (digest && second->when.features.count)
            json_set_text(json_section(entry, "sources"), second->name, digest);
    }
    FOR_EACH (chosen, first->seconds)
        json_set_text(json_section(entry, "sources"), chosen->second->name, chosen->digest);
}

// A run that changes nothing must leave a lock of an earlier format as it is. So a release that was
// locked without a digest gets one only once it is kept.
void lock_record_recipe(struct lock *lock, const struct node *node, const char *digest)
{
    struct lock saved = *lock;
    saved.root = lock->saved;
    bool had_none = version_entry(&saved, node, node->version) && !lock_recipe(&saved, node);
    json_t *entry = version_entry(lock, node, node->version);
    if (entry && (!had_none || node->kept_for))
        json_set_text(entry, "recipe", digest);
}

// Flavours share the entry, so each has its own list, under its RPM's name.
void lock_record_static_links(struct lock *lock, const struct node *node, node_list providers)
{
    json_t *entry = lock_entry_to_write(lock, "packages", node->id);
    json_t *by_rpm = json_section(entry, "static");
    strings ids = {0};
    FOR_EACH (provider, providers)
        PUSH(lock->arena, ids, (*provider)->id);
    json_object_del(by_rpm, node->rpm_name);
    if (ids.count)
        json_object_set_new(by_rpm, node->rpm_name, json_strings(ids));
    if (!json_object_size(by_rpm))
        json_object_del(entry, "static");
}

strings lock_version_moves(const struct lock *lock)
{
    struct lock saved = *lock;
    strings moves = {0};
    const char *name;
    json_t *entry;
    saved.root = lock->saved;
    json_object_foreach (lock_table(lock, "packages"), name, entry) {
        const char *from = package_text(&saved, name, "version"), *to = json_text(entry, "version");
        if (from && !text_equal(from, to))
            PUSH(lock->arena, moves, text_format(lock->arena, "%s %s -> %s", name, from, to));
    }
    return moves;
}
