#include "plan/environment.h"

#include "model/placeholder.h"
#include "sandbox/sandbox.h"

struct variables {
    strings cflags, cxxflags, fcflags, cppflags, ldflags;
    strings path, library_path, pkg_config_path, cmake_prefix_path;
};

// `hardening` may be NULL.
static void add_compiler_flags(struct arena *arena, const struct request *request,
                               const struct compiler *compiler, const struct hardening *hardening,
                               struct variables *variables)
{
    strings *lists[] = {&variables->cflags, &variables->cxxflags, &variables->fcflags};
    for (enum language language = 0; language < LANGUAGES; language++) {
        PUSH(arena, *lists[language], language_flags(arena, request, compiler, language));
        if (hardening && hardening->compiler_flags[language])
            PUSH(arena, *lists[language], hardening->compiler_flags[language]);
    }
    if (hardening)
        PUSH(arena, variables->ldflags, hardening->linker_flags);
}

// A compiler's prefix may hold other libraries and programs too, so it comes after the packages.
static void add_compiler_folders(struct arena *arena, const struct compiler *compiler,
                                 struct variables *variables)
{
    if (compiler->runtime_folders.count)
        PUSH(arena, variables->ldflags, compiler_runpath_flags(arena, compiler));
    if (compiler->prefix)
        PUSH(arena, variables->path, text_format(arena, "%s/bin", compiler->prefix));
    if (compiler->binutils)
        PUSH(arena, variables->path, text_format(arena, "%s/bin", compiler->binutils));
}

// A language without a program gets `false`. Otherwise configure would take the build root's.
static void name_programs(struct arena *arena, const struct compiler *compiler,
                          strings *environment)
{
    static const char *const names[] = {"CC", "CXX", "FC"};
    for (enum language language = 0; language < LANGUAGES; language++) {
        const char *program = language_program(arena, compiler, language);
        PUSH(arena, *environment,
             text_format(arena, "%s=%s", names[language], program ? program : "false"));
    }
    // Without F77, configure looks for a Fortran 77 compiler by itself, and finds the build root's.
    const char *fc = language_program(arena, compiler, LANGUAGE_FORTRAN);
    if (compiler->name)
        PUSH(arena, *environment, text_format(arena, "F77=%s", fc ? fc : "false"));
}

static void add_library(struct arena *arena, const struct layout *layout,
                        struct variables *variables)
{
    if (!layout->implicit) {
        PUSH(arena, variables->cppflags, TEXT_CONCAT(arena, "-I", layout->include));
        PUSH(arena, variables->ldflags, TEXT_CONCAT(arena, "-L", layout->lib));
        PUSH(arena, variables->pkg_config_path, TEXT_CONCAT(arena, layout->lib, "/pkgconfig"));
        PUSH(arena, variables->pkg_config_path,
             TEXT_CONCAT(arena, layout->prefix, "/share/pkgconfig"));
        PUSH(arena, variables->cmake_prefix_path, layout->prefix);
    }
    if (layout->stubs)
        PUSH(arena, variables->ldflags, TEXT_CONCAT(arena, "-L", layout->stubs));
    if (layout->runpath)
        PUSH(arena, variables->ldflags, TEXT_CONCAT(arena, "-Wl,-rpath,", layout->runpath));
    // An external may be in another folder on the build host than on the nodes. RUNPATH then names
    // the nodes' folder, so the build needs its own search path.
    if (!layout->implicit && !text_equal(layout->runpath, layout->lib)) {
        PUSH(arena, variables->ldflags, TEXT_CONCAT(arena, "-Wl,-rpath-link,", layout->lib));
        PUSH(arena, variables->library_path, layout->lib);
    }
}

// Our own packages go first on search paths, because a vendor's folder may hold another copy of a
// library that we build.
static node_list externals_last(struct arena *arena, node_list nodes)
{
    node_list ordered = {0};
    for (int external = 0; external < 2; external++)
        FOR_EACH (node, nodes)
            if (((*node)->external != NULL) == external)
                PUSH(arena, ordered, *node);
    return ordered;
}

static void add_dependencies(struct arena *arena, node_list libraries, node_list visible,
                             struct variables *variables)
{
    FOR_EACH (library, libraries)
        add_library(arena, &(*library)->layout, variables);
    FOR_EACH (other, visible)
        if (!(*other)->layout.implicit)
            PUSH(arena, variables->path, TEXT_CONCAT(arena, (*other)->layout.prefix, "/bin"));
    // Several externals may share a folder.
    strings *lists[] = {
        &variables->cppflags,     &variables->ldflags,         &variables->path,
        &variables->library_path, &variables->pkg_config_path, &variables->cmake_prefix_path};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_drop_repeats(lists[i]);
}

static bool add_recipe_flags(struct arena *arena, const struct node *node,
                             struct variables *variables, struct error *error)
{
    FOR_EACH (flags, node->recipe->flags) {
        const char *texts[] = {flags->cflags, flags->cxxflags, flags->fcflags, flags->cppflags,
                               flags->ldflags};
        strings *lists[] = {&variables->cflags, &variables->cxxflags, &variables->fcflags,
                            &variables->cppflags, &variables->ldflags};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            if (!texts[i] || !node_matches(node, &flags->when))
                continue;
            const char *text = placeholders_expand(arena, node, texts[i], flags->origin, error);
            if (!text)
                return false;
            PUSH(arena, *lists[i], text);
        }
    }
    return true;
}

// Tells libtool which folders the loader searches by itself. Otherwise libtool would put a folder
// such as /usr/lib64 into RUNPATHs.
static void name_system_folders(struct arena *arena, const struct node *node, node_list libraries,
                                strings *environment)
{
    strings folders = {0};
    if (node && node->layout.implicit)
        PUSH(arena, folders, node->layout.lib);
    FOR_EACH (library, libraries)
        if ((*library)->layout.implicit)
            strings_add_once(arena, &folders, (*library)->layout.lib);
    if (folders.count)
        PUSH(arena, *environment,
             text_format(arena, "LT_SYS_LIBRARY_PATH=:%s", strings_join(arena, folders, ":")));
}

static const char *assign(struct arena *arena, const char *name, strings values, const char *gap)
{
    return TEXT_CONCAT(arena, name, "=", strings_join(arena, values, gap));
}

static bool make_variables(struct arena *arena, const struct request *request,
                           const struct compiler *compiler, const struct node *node,
                           const struct hardening *hardening, node_list libraries,
                           node_list visible, strings *environment, struct error *error)
{
    struct variables variables = {0};
    add_compiler_flags(arena, request, compiler, hardening, &variables);
    STRINGS_ADD(arena, &variables.ldflags, "-Wl,--enable-new-dtags");
    if (node && node->layout.runpath)
        PUSH(arena, variables.ldflags, text_format(arena, "-Wl,-rpath,%s", node->layout.runpath));
    libraries = externals_last(arena, libraries);
    add_dependencies(arena, libraries, externals_last(arena, visible), &variables);
    add_compiler_folders(arena, compiler, &variables);
    PUSH(arena, variables.path, SANDBOX_PATH);
    if (node && !add_recipe_flags(arena, node, &variables, error))
        return false;
    name_programs(arena, compiler, environment);
    STRINGS_ADD(arena, environment, assign(arena, "CFLAGS", variables.cflags, " "),
                assign(arena, "CXXFLAGS", variables.cxxflags, " "),
                assign(arena, "FCFLAGS", variables.fcflags, " "),
                assign(arena, "FFLAGS", variables.fcflags, " "),
                assign(arena, "CPPFLAGS", variables.cppflags, " "),
                assign(arena, "LDFLAGS", variables.ldflags, " "),
                assign(arena, "PATH", variables.path, ":"),
                assign(arena, "PKG_CONFIG_PATH", variables.pkg_config_path, ":"),
                assign(arena, "CMAKE_PREFIX_PATH", variables.cmake_prefix_path, ":"));
    if (variables.library_path.count)
        PUSH(arena, *environment, assign(arena, "LD_LIBRARY_PATH", variables.library_path, ":"));
    name_system_folders(arena, node, libraries, environment);
    if (node)
        PUSH(arena, *environment, text_format(arena, "PREFIX=%s", node->layout.prefix));
    return true;
}

bool environment_make(struct arena *arena, const struct request *request, const struct node *node,
                      node_list libraries, node_list visible, strings *environment,
                      struct error *error)
{
    const struct compiler *compiler = node ? node->compiler : &request->root_compiler;
    return make_variables(arena, request, compiler, node, NULL, libraries, visible, environment,
                          error);
}

bool environment_for_build(struct arena *arena, const struct request *request,
                           const struct node *node, const struct hardening *hardening,
                           strings *environment, struct error *error)
{
    return make_variables(arena, request, node->compiler, node, hardening,
                          node_process(arena, node), node_closure(arena, node), environment, error);
}

strings environment_for_trial(struct arena *arena, const struct request *request,
                              const struct compiler *compiler)
{
    struct hardening hardening = hardening_for_trial(arena, compiler, &request->target);
    strings environment = {0};
    AUTO_ERROR struct error none = {0}; // only a recipe's flags can fail
    make_variables(arena, request, compiler, NULL, &hardening, (node_list){0}, (node_list){0},
                   &environment, &none);
    return environment;
}
