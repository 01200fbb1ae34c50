// Values are written as JSON, because JSON is valid YAML and needs no other quoting.
#include "inspect/spack.h"

#include "util/json.h"
#include "util/path.h"

#include <string.h>

// One entry below a package's `externals`.
struct spack_external {
    const char *package, *id, *spec, *prefix;
    const struct node *node;         // NULL for a compiler
    const struct compiler *compiler; // NULL for a node
    strings provides;
};

struct spack_file {
    struct arena *arena;
    const struct graph *graph;
    VECTOR(struct spack_external) externals;
    struct buffer text;
};

static const char *quoted(struct arena *arena, const char *text)
{
    json_auto_t *value = json_any_text(text);
    return json_canonical(arena, value);
}

// A later +NAME or ~NAME replaces an earlier one. The values of one NAME= are joined.
static void add_variant(struct arena *arena, strings *variants, const char *setting)
{
    size_t name_length = strcspn(setting, "=");
    bool has_value = setting[name_length];
    FOR_EACH (earlier, *variants) {
        if (!has_value && text_equal(*earlier + 1, setting + 1)) {
            *earlier = setting;
            return;
        }
        if (has_value && strncmp(*earlier, setting, name_length + 1) == 0) {
            strings values = text_split(arena, *earlier + name_length + 1, ",");
            strings more = text_split(arena, setting + name_length + 1, ",");
            FOR_EACH (value, more)
                strings_add_once(arena, &values, *value);
            *earlier = text_format(arena, "%.*s=%s", (int)name_length, setting,
                                   strings_join(arena, values, ","));
            return;
        }
    }
    PUSH(arena, *variants, setting);
}

static void add_variants(struct arena *arena, const struct node *node,
                         const struct spack_rule *rule, strings *variants)
{
    // The features of an external are not known, so Spack is left to assume its defaults.
    if (node->external)
        return;
    FOR_EACH (pair, rule->features) {
        const struct setting *feature = settings_find(node->features, pair->feature);
        char sign = feature && feature->on ? '+' : '~';
        add_variant(arena, variants, text_format(arena, "%c%s", sign, pair->variant));
    }
    FOR_EACH (setting, rule->variants)
        add_variant(arena, variants, *setting);
}

static const char *spec_of(struct arena *arena, const char *package, const char *version,
                           const char *variants)
{
    return text_format(arena, "%s@%s%s%s", package, version, *variants ? " " : "", variants);
}

// Spack wants each id only once in all of its files, and two stacks may share a base.
static const char *id_of(const struct spack_file *file, const char *name)
{
    return text_format(file->arena, "%s/%s", file->graph->request->variant, name);
}

static bool add_node(struct spack_file *file, const struct node *node, struct error *error)
{
    struct arena *arena = file->arena;
    struct spack_external external = {.package = node->recipe->name,
                                      .id = id_of(file, node->id),
                                      .prefix = node->layout.prefix,
                                      .node = node};
    strings variants = {0};
    FOR_EACH (rule, node->recipe->spack) {
        if (!node_matches(node, &rule->when))
            continue;
        if (rule->name || rule->absent)
            external.package = rule->name;
        add_variants(arena, node, rule, &variants);
        strings_add_all(arena, &external.provides, rule->provides);
    }
    if (!external.package || node->identity.build_only)
        return true;
    if (node_is_unbound(node) || !external.prefix)
        return error_set(error, ERROR_INPUT,
                         "Spack needs the prefix and the exact version of %s; put this in the "
                         "variant: external \"%s\" { prefix = \"...\", version = \"...\" }",
                         node->id, node->recipe->name);
    external.spec =
        spec_of(arena, external.package, node->version, strings_join(arena, variants, " "));
    PUSH(arena, file->externals, external);
    return true;
}

// Spack may use a plain C library with any compiler. Naming its compiler would forbid that.
static bool depends_on_its_compiler(const struct node *node)
{
    return !node->external && (node->recipe->compiler_bound || node->identity.compiler);
}

static const struct spack_external *find_external(const struct spack_file *file,
                                                  const struct node *node,
                                                  const struct compiler *compiler)
{
    FOR_EACH (external, file->externals) {
        const struct compiler *other = external->compiler;
        bool same_compiler = compiler && other && text_equal(other->name, compiler->name) &&
                             text_equal(other->prefix, compiler->prefix) &&
                             text_equal(other->cc, compiler->cc);
        if (same_compiler || (node && external->node == node))
            return external;
    }
    return NULL;
}

// The programs that Spack should know. The build root's gcc has the usual ones. In Spack, gfortran
// cannot be a part of another family's compiler.
static struct compiler with_programs(const struct compiler *compiler)
{
    struct compiler whole = *compiler;
    if (!whole.name) {
        whole.cc = "gcc";
        whole.cxx = "g++";
        whole.fc = "gfortran";
    } else if (whole.family != FAMILY_GCC && whole.fc && strstr(whole.fc, "gfortran")) {
        whole.fc = NULL;
    }
    return whole;
}

// For a vendor's compiler, Spack wants the top of the whole installation as the prefix.
static const char *prefix_before(struct arena *arena, const char *prefix, const char *folder)
{
    const char *found = strstr(prefix, folder);
    return found && found != prefix ? text_slice(arena, prefix, (size_t)(found - prefix)) : prefix;
}

static struct spack_external describe_compiler(struct arena *arena, const struct compiler *declared)
{
    struct compiler compiler = with_programs(declared);
    struct spack_external external = {.prefix = compiler.prefix ? compiler.prefix : SYSTEM_PREFIX,
                                      .compiler = declared};
    const char *variants = "";
    switch (compiler.family) {
    case FAMILY_CLANG:
        external.package = "llvm";
        variants = compiler.fc ? "+clang +flang" : "+clang ~flang";
        break;
    case FAMILY_INTEL:
        external.package = text_equal(compiler.cc, "icc") ? "intel-oneapi-compilers-classic"
                                                          : "intel-oneapi-compilers";
        external.prefix = prefix_before(arena, external.prefix, "/compiler/");
        break;
    case FAMILY_NVHPC:
        external.package = "nvhpc";
        external.prefix = prefix_before(arena, external.prefix, "/Linux_");
        variants = "~blas ~lapack ~mpi";
        break;
    default:
        external.package = "gcc";
        variants = text_format(arena, "languages:=c%s%s", compiler.cxx ? ",c++" : "",
                               compiler.fc ? ",fortran" : "");
    }
    external.spec = spec_of(arena, external.package, compiler.version, variants);
    return external;
}

static bool add_compiler_of(struct spack_file *file, const struct node *node, struct error *error)
{
    struct arena *arena = file->arena;
    const struct compiler *compiler = node->compiler;
    const char *name = module_compiler_name(compiler);
    if (find_external(file, NULL, compiler))
        return true;
    if (!compiler->version || compiler->family == FAMILY_UNKNOWN)
        return origin_error(error, compiler->origin,
                            "Spack needs the exact version of the compiler %s; run this on the "
                            "build host, or with the lock that `hpcbuild rpm` wrote there",
                            name);
    struct spack_external external = describe_compiler(arena, compiler);
    const char *owner = node->in_base ? node->identity.variant : "";
    external.id =
        id_of(file, compiler->name ? text_format(arena, "%s%%%s", owner, name) : "build-root/gcc");
    PUSH(arena, file->externals, external);
    return true;
}

static void write_programs(struct spack_file *file, const struct compiler *declared)
{
    struct compiler compiler = with_programs(declared);
    const char *bin =
        path_join(file->arena, compiler.prefix ? compiler.prefix : SYSTEM_PREFIX, "bin");
    const struct {
        const char *language, *program;
    } programs[] = {{"c", compiler.cc}, {"cxx", compiler.cxx}, {"fortran", compiler.fc}};
    if (compiler.module)
        buffer_add(&file->text, "      modules: [%s]\n", quoted(file->arena, compiler.module));
    buffer_add(&file->text, "      extra_attributes:\n        compilers:\n");
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        if (!programs[i].program)
            continue;
        const char *path = path_join(file->arena, bin, programs[i].program);
        buffer_add(&file->text, "          %s: %s\n", programs[i].language,
                   quoted(file->arena, path));
    }
}

// Spack allows an application only one copy of each package that it links to, however indirectly.
// So only linked libraries are listed; a launcher or a plugin may well use another copy.
static void write_dependencies(struct spack_file *file, const struct node *node)
{
    struct arena *arena = file->arena;
    struct buffer lines = {.arena = arena};
    if (depends_on_its_compiler(node)) {
        struct compiler compiler = with_programs(node->compiler);
        buffer_add(&lines, "      - {id: %s, deptypes: build, virtuals: \"c%s%s\"}\n",
                   quoted(arena, find_external(file, NULL, node->compiler)->id),
                   compiler.cxx ? ",cxx" : "", compiler.fc ? ",fortran" : "");
    }
    FOR_EACH (edge, node->edges) {
        const struct spack_external *library = find_external(file, edge->node, NULL);
        if (library && !edge->each && edge_has_kind(edge, EDGE_LINK))
            buffer_add(&lines, "      - {id: %s, deptypes: [build, link]}\n",
                       quoted(arena, library->id));
    }
    if (lines.length)
        buffer_add(&file->text, "      dependencies:\n%s", buffer_text(&lines));
}

static void write_package(struct spack_file *file, const char *package)
{
    struct arena *arena = file->arena;
    bool has_node = false;
    buffer_add(&file->text, "  %s:\n    externals:\n", quoted(arena, package));
    FOR_EACH (external, file->externals) {
        if (!text_equal(external->package, package))
            continue;
        buffer_add(&file->text, "    - spec: %s\n      prefix: %s\n      id: %s\n",
                   quoted(arena, external->spec), quoted(arena, external->prefix),
                   quoted(arena, external->id));
        if (external->node)
            write_dependencies(file, external->node);
        else
            write_programs(file, external->compiler);
        has_node |= external->node != NULL;
    }
    if (has_node)
        buffer_add(&file->text, "    buildable: false\n");
}

// The variant's `stack` gives the order, and packages that it does not list come last.
static strings providers_of(const struct spack_file *file, const char *virtual)
{
    strings packages = {0};
    FOR_EACH (root, file->graph->request->roots)
        FOR_EACH (external, file->externals)
            if (strings_have(external->provides, virtual) &&
                identity_matches(&external->node->identity, &root->spec))
                strings_add_once(file->arena, &packages, external->package);
    FOR_EACH (external, file->externals)
        if (strings_have(external->provides, virtual))
            strings_add_once(file->arena, &packages, external->package);
    return packages;
}

static void write_virtuals(struct spack_file *file, strings packages)
{
    struct arena *arena = file->arena;
    strings virtuals = {0};
    FOR_EACH (external, file->externals)
        FOR_EACH (virtual, external->provides)
            if (!strings_have(packages, *virtual))
                strings_add_once(arena, &virtuals, *virtual);
    if (virtuals.count)
        buffer_add(&file->text, "  all:\n    providers:\n");
    FOR_EACH (virtual, virtuals) {
        json_auto_t *providers = json_strings(providers_of(file, *virtual));
        buffer_add(&file->text, "      %s: %s\n", quoted(arena, *virtual),
                   json_canonical(arena, providers));
    }
    FOR_EACH (virtual, virtuals)
        buffer_add(&file->text, "  %s:\n    buildable: false\n", quoted(arena, *virtual));
}

const char *spack_packages_yaml(struct arena *arena, const struct graph *graph, struct error *error)
{
    struct spack_file file = {.arena = arena, .graph = graph, .text.arena = arena};
    FOR_EACH (node, graph->nodes) {
        if (!add_node(&file, *node, error))
            return NULL;
        bool exported = find_external(&file, *node, NULL);
        if (exported && depends_on_its_compiler(*node) && !add_compiler_of(&file, *node, error))
            return NULL;
    }
    strings packages = {0};
    FOR_EACH (external, file.externals)
        strings_add_once(arena, &packages, external->package);
    strings_sort(&packages);
    buffer_add(&file.text,
               "# The %s stack, for Spack 1.1 and later. Written by `hpcbuild export spack`.\n"
               "packages:%s\n",
               graph->request->variant, packages.count ? "" : " {}");
    write_virtuals(&file, packages);
    FOR_EACH (package, packages)
        write_package(&file, *package);
    return buffer_text(&file.text);
}
