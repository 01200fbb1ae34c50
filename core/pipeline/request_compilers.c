#include "pipeline/request_compilers.h"

#include "compiler/locate.h"
#include "compiler/probe.h"

// The cells of a matrix mostly have the same compilers, so a run probes each only once.
static void probe_once(const struct project *project, bool will_compile, struct compiler *compiler)
{
    struct runtime *runtime = project->runtime;
    struct arena *arena = runtime->arena;
    const char *parts[] = {project->root->folder,
                           compiler->prefix,
                           compiler->cc,
                           compiler->cxx,
                           compiler->fc,
                           compiler->binutils,
                           will_compile ? "compiles" : NULL};
    struct buffer key = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add(&key, "%s\n", parts[i] ? parts[i] : "");
    struct compiler *known = map_get(&runtime->compilers, buffer_text(&key));
    if (!known) {
        known = NEW(arena, struct compiler);
        *known = *compiler;
        compiler_locate(arena, &project->target, will_compile, known);
        bool isolated = !text_equal(project->options.isolation, "none");
        compiler_probe(arena, project->root, isolated, known);
        map_put(arena, &runtime->compilers, buffer_text(&key), known);
    }
    compiler->found_in = known->found_in;
    compiler->mounts = known->mounts;
    compiler->runtime_folders = known->runtime_folders;
    compiler->probe_failure = known->probe_failure;
    compiler->probed = known->probed;
    if (!known->probed)
        return;
    compiler->family = known->family;
    compiler->cxx_family = known->cxx_family;
    compiler->fc_family = known->fc_family;
    compiler->version = known->version;
}

static void learn_from_lock(const struct project *project, struct compiler *compiler)
{
    lock_prefer_compiler(project->lock, compiler);
    compiler->cxx_family = compiler->fc_family = compiler->family;
}

static void learn(const struct project *project, bool will_compile, struct compiler *compiler)
{
    if (project->root->folder && project_is_native(project))
        probe_once(project, will_compile, compiler);
    if (!compiler->probed)
        learn_from_lock(project, compiler);
}

// Recipes test only the C compiler, and starting a large compiler takes longer than resolving.
static void learn_cc_alone(const struct project *project, struct compiler *compiler)
{
    const char *cxx = compiler->cxx, *fc = compiler->fc;
    compiler->cxx = compiler->fc = NULL;
    learn(project, false, compiler);
    compiler->cxx = cxx;
    compiler->fc = fc;
}

void request_compilers_learn(const struct project *project, bool only_resolves,
                             struct request *request)
{
    if (only_resolves)
        learn_from_lock(project, &request->root_compiler);
    else
        learn(project, true, &request->root_compiler);
    FOR_EACH (compiler, request->compilers) {
        if (only_resolves)
            learn_cc_alone(project, compiler);
        else
            learn(project, true, compiler);
    }
}
