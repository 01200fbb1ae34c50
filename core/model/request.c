#include "model/request.h"

#include "model/identity.h"

bool request_switch(struct arena *arena, struct request *request, const char *name, bool on,
                    struct origin origin, struct error *error)
{
    requested_specs *same = on ? &request->with : &request->without;
    requested_specs *opposite = on ? &request->without : &request->with, kept = {0};
    FOR_EACH (requested, *opposite) {
        if (!text_equal(requested->spec.name, name))
            PUSH(arena, kept, *requested);
        else if (text_equal(requested->origin.file, origin.file))
            return origin_error(error, origin, "%s is given to both with and without; drop one",
                                name);
    }
    *opposite = kept;
    FOR_EACH (requested, *same)
        if (text_equal(requested->spec.name, name))
            return true;
    PUSH(arena, *same, {.spec = spec_any(name), .origin = origin});
    return true;
}

struct external *request_external(struct arena *arena, struct request *request, const char *name)
{
    FOR_EACH (external, request->externals)
        if (text_equal(external->name, name))
            return external;
    PUSH(arena, request->externals, {.name = name});
    return &request->externals.items[request->externals.count - 1];
}

struct compiler *request_compiler(const struct request *request, const char *name)
{
    if (!name)
        return (struct compiler *)&request->root_compiler;
    FOR_EACH (compiler, request->compilers)
        if (text_equal(compiler->name, name))
            return compiler;
    return NULL;
}

struct request request_copy(struct arena *arena, const struct request *request)
{
    struct request copy = *request;
    UNSHARE(arena, copy.roots);
    UNSHARE(arena, copy.constraints);
    UNSHARE(arena, copy.with);
    UNSHARE(arena, copy.without);
    UNSHARE(arena, copy.externals);
    UNSHARE(arena, copy.compilers);
    UNSHARE(arena, copy.packages);
    UNSHARE(arena, copy.locked);
    UNSHARE(arena, copy.updates);
    return copy;
}

// A root is about one node. A constraint is about each node that it binds.
static bool is_about(const struct spec *spec, bool is_root, const struct spec *node)
{
    struct identity identity = spec_identity(node);
    return is_root ? spec_same_id(spec, node) : identity_is_bound_by(&identity, spec);
}

// Whether a bare constraint and `spec` are about the same slot. Without slots they always are.
static bool share_a_slot(const struct request *request, const struct spec *constraint,
                         const struct spec *spec, bool is_root)
{
    bool has_slots = false;
    FOR_EACH (root, request->roots) {
        if (!text_equal(root->spec.name, spec->name))
            continue;
        has_slots = has_slots || root->spec.slot;
        if (is_about(constraint, false, &root->spec) && is_about(spec, is_root, &root->spec))
            return true;
    }
    return !has_slots || is_root;
}

static void give_way(struct arena *arena, struct spec *earlier, const struct spec *spec)
{
    if (*spec->range_text) {
        earlier->range = range_any();
        earlier->range_text = "";
    }
    FOR_EACH (feature, spec->features)
        spec_drop_feature(arena, earlier, feature->name);
}

static void override_constraint(struct arena *arena, const struct request *request,
                                struct requested_spec *earlier, const struct spec *spec,
                                bool is_root)
{
    if (!spec_is_bare(&earlier->spec)) {
        if (is_about(spec, is_root, &earlier->spec))
            give_way(arena, &earlier->spec, spec);
    } else if (spec_is_bare(spec)) {
        if (share_a_slot(request, &earlier->spec, spec, is_root))
            give_way(arena, &earlier->spec, spec);
    } else if (*spec->range_text && !earlier->spec.features.count) {
        UNSHARE(arena, earlier->spared);
        PUSH(arena, earlier->spared, spec_id(arena, spec));
    }
}

void request_override(struct arena *arena, struct request *request, const struct spec *spec,
                      bool is_root, struct origin origin)
{
    FOR_EACH (root, request->roots)
        if (!text_equal(root->origin.file, origin.file) && is_about(spec, is_root, &root->spec))
            give_way(arena, &root->spec, spec);
    FOR_EACH (constraint, request->constraints)
        if (!text_equal(constraint->origin.file, origin.file) &&
            text_equal(constraint->spec.name, spec->name))
            override_constraint(arena, request, constraint, spec, is_root);
}
