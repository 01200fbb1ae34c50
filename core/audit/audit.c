#include "audit/audit.h"

#include "audit/checks.h"
#include "util/path.h"

static void check_damage(const struct installation *installation, struct report *report)
{
    const char *top = build_prefix_on_host(installation->arena, installation->build);
    FOR_EACH (file, installation->files)
        if (file->regular && !file->loaded &&
            elf_file_is_damaged(path_join(installation->arena, top, file->path)))
            report_add(report, (struct finding){
                                   .kind = FINDING_DAMAGED_FILE,
                                   .file = file,
                                   .cause = "an ELF file ends before its headers say that it does",
                                   .next_step = "look in the log for a full disk, or for a step "
                                                "that edits the file",
                               });
}

const char *audit_key(struct arena *arena, const struct plan *plan, const struct build *build)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct audit_rules rules = audit_rules_gather(scratch, plan, build->node);
    return text_copy(arena, audit_rules_hash(scratch, &rules));
}

bool audit_build(const struct plan *plan, const struct build *build, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct audit_rules rules = audit_rules_gather(arena, plan, build->node);
    struct installation installation;
    if (!installation_read(arena, plan, build, &rules, &installation, error))
        return false;
    AUTO_MERGED_USR struct merged_usr merged_usr = {0};
    installation.merged_usr = &merged_usr;
    struct report report = {.installation = &installation};
    check_damage(&installation, &report);
    check_runpaths_and_flags(&installation, &report);
    // This check adds what each file opens to that file's closure, which the later checks read.
    if (!check_dlopens(&installation, &report, error))
        return false;
    check_exclusions(&installation, &report);
    check_libraries(&installation, &report);
    return check_symbols(&installation, &report, error) &&
           check_cpu_baseline(&installation, &report, error) &&
           check_proofs(&installation, &report, error) &&
           check_smoke_tests(&installation, &report, error) && report_conclude(&report, error);
}
