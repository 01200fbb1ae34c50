#include "doctor/doctor.h"

#include "doctor/checks.h"

#include <string.h>

// Externals are checked even when the request has no answer, so that one run shows both problems.
static void check_unresolved(struct doctor *doctor)
{
    const struct build_host *build_host = doctor->build_host;
    FOR_EACH (external, build_host->graph->request->externals) {
        AUTO_ERROR struct error unknown = {0};
        const struct recipe *recipe =
            catalog_recipe(build_host->catalog, id_package(doctor->arena, external->name),
                           external->origin, &unknown);
        if (recipe && external->found_in)
            check_complete(doctor, external, recipe);
    }
    doctor_add_error(doctor,
                     (struct doctor_problem){
                         .kind = "resolve",
                         .subject = "stack",
                         .fix = "change one of these demands",
                     },
                     build_host->unresolved);
}

// The error lists each source with the places that were tried. Its last line is the way out.
static void check_sources(struct doctor *doctor)
{
    const char *text = doctor->build_host->missing_sources, *last_line = strrchr(text, '\n');
    struct doctor_problem problem = {.kind = "source",
                                     .subject = "sources",
                                     .text = text,
                                     .fix = "run `hpcbuild fetch` without --offline"};
    if (last_line && last_line[1] != ' ') {
        problem.text = text_slice(doctor->arena, text, (size_t)(last_line - text));
        problem.fix = last_line + 1;
    }
    doctor_add_problem(doctor, problem);
}

static struct doctor_report examine(struct arena *arena, const struct build_host *build_host,
                                    bool thorough)
{
    struct doctor doctor = {
        .arena = arena, .build_host = build_host, .target = &build_host->graph->request->target};
    check_host(&doctor);
    if (thorough) {
        check_git(&doctor);
        check_network_guard(&doctor);
        check_compiler(&doctor);
    }
    if (build_host->unresolved)
        check_unresolved(&doctor);
    if (build_host->missing_sources)
        check_sources(&doctor);
    if (!build_host->root->folder)
        return doctor.report;
    check_compilers(&doctor);
    check_system_libraries(&doctor);
    FOR_EACH (node, build_host->nodes) {
        if ((*node)->external && (*node)->external->found_in)
            check_external(&doctor, *node);
        else if ((*node)->external)
            check_missing_external(&doctor, *node);
    }
    return doctor.report;
}

struct doctor_report doctor_examine(struct arena *arena, const struct build_host *build_host)
{
    return examine(arena, build_host, true);
}

bool doctor_approve(const struct build_host *build_host, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    // The slow checks are left out. The sources have been fetched by now, and the first build is
    // about to try the compiler anyway.
    struct doctor_report report = examine(arena, build_host, false);
    size_t count = doctor_count_blocking(&report);
    return !count || error_set(error, ERROR_FAILED, "%zu %s the build; nothing was built\n%s",
                               count, count == 1 ? "problem stops" : "problems stop",
                               doctor_problems_text(arena, &report));
}
