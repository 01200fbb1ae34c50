#include "model/request.h"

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

static void override(struct arena *arena, requested_specs specs, const struct spec *spec,
                     struct origin origin)
{
    FOR_EACH (requested, specs) {
        if (!text_equal(requested->spec.name, spec->name) ||
            text_equal(requested->origin.file, origin.file))
            continue;
        if (*spec->range_text) {
            requested->spec.range = range_any();
            requested->spec.range_text = "";
        }
        FOR_EACH (feature, spec->features)
            spec_drop_feature(arena, &requested->spec, feature->name);
    }
}

void request_override(struct arena *arena, struct request *request, const struct spec *spec,
                      struct origin origin)
{
    override(arena, request->roots, spec, origin);
    override(arena, request->constraints, spec, origin);
}
