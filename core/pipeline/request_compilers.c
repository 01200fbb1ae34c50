#include "pipeline/request_compilers.h"

#include "compiler/locate.h"
#include "compiler/probe.h"

// The cells of a matrix mostly have the same compilers, so a run probes each only once.
static void probe_once(const struct project *project, struct compiler *compiler)
{
    struct runtime *runtime = project->runtime;
    struct arena *arena = runtime->arena;
    const char *parts[] = {project->root->folder, compiler->prefix, compiler->cc, compiler->cxx,
                           compiler->fc};
    struct buffer key = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add(&key, "%s\n", parts[i] ? parts[i] : "");
    struct compiler *known = map_get(&runtime->compilers, buffer_text(&key));
    if (!known) {
        known = NEW(arena, struct compiler);
        *known = *compiler;
        compiler_locate(arena, &project->target, known);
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

static void learn(const struct project *project, bool may_probe, struct compiler *compiler)
{
    if (may_probe && project->root->folder && project_is_native(project))
        probe_once(project, compiler);
    if (compiler->probed)
        return;
    lock_prefer_compiler(project->lock, compiler);
    compiler->cxx_family = compiler->fc_family = compiler->family;
}

void request_compilers_learn(const struct project *project, bool gcc_from_lock,
                             struct request *request)
{
    learn(project, !gcc_from_lock, &request->root_compiler);
    FOR_EACH (compiler, request->compilers) {
        // Recipes test only the C compiler. Starting a large compiler takes longer than resolving,
        // so a command that only resolves leaves the other two programs alone.
        struct compiler probed = *compiler;
        if (gcc_from_lock)
            probed.cxx = probed.fc = NULL;
        learn(project, true, &probed);
        probed.cxx = compiler->cxx;
        probed.fc = compiler->fc;
        *compiler = probed;
    }
}
