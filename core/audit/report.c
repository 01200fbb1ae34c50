#include "audit/report.h"

#include "util/file.h"
#include "util/path.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>

// Findings of one kind and cause, in any number of files.
struct finding_group {
    struct finding first;
    strings files;
};

struct report_limits {
    size_t groups; // the most to show of each kind
    size_t files;  // the most to show in each group
};

static const struct report_limits on_screen = {.groups = 6, .files = 3};
static const struct report_limits in_log = {.groups = SIZE_MAX, .files = SIZE_MAX};

bool report_waives(const struct report *report, enum finding_kind kind, const struct own_file *file,
                   const char *name)
{
    FOR_EACH (waiver, report->installation->rules->of[RULE_WAIVER])
        if (text_equal(waiver->name, finding_kind_name(kind)) &&
            (!waiver->files.count || (file && own_file_matches(file, waiver->files))) &&
            (!waiver->names.count || (name && path_matches_any(waiver->names, name))))
            return true;
    return false;
}

bool report_add(struct report *report, struct finding finding)
{
    if (report_waives(report, finding.kind, finding.file, finding.name))
        return false;
    struct arena *arena = report->installation->arena;
    const char *key = text_format(arena, "%d %s", finding.kind, finding.cause);
    struct finding_group *group = map_get(&report->by_text, key);
    if (!group) {
        group = NEW(arena, struct finding_group);
        group->first = finding;
        map_put(arena, &report->by_text, key, group);
        PUSH(arena, report->groups, group);
    }
    if (finding.file)
        strings_add_once(arena, &group->files, finding.file->path);
    return true;
}

const char *report_list(struct arena *arena, strings list, size_t limit)
{
    if (list.count <= limit)
        return strings_join(arena, list, ", ");
    size_t more = list.count - limit;
    list.count = limit;
    return text_format(arena, "%s and %zu more", strings_join(arena, list, ", "), more);
}

static void add_next_step(struct buffer *text, const char *next_step)
{
    if (next_step)
        buffer_add(text, "\n    next: %s", next_step);
}

// Returns whether anything was left out.
static bool render_kind(struct buffer *text, const struct report *report, enum finding_kind kind,
                        struct report_limits limits)
{
    size_t seen = 0;
    bool cut = false;
    const char *next_step = NULL; // shown once, after the groups that share it
    FOR_EACH (each, report->groups) {
        const struct finding_group *group = *each;
        if (group->first.kind != kind || ++seen > limits.groups)
            continue;
        if (!text_equal(next_step, group->first.next_step))
            add_next_step(text, next_step);
        next_step = group->first.next_step;
        buffer_add(text, "\n  %s: %s", finding_kind_name(kind), group->first.cause);
        if (group->files.count)
            buffer_add(text, "\n    in %s", report_list(text->arena, group->files, limits.files));
        cut |= group->files.count > limits.files;
    }
    add_next_step(text, next_step);
    if (seen > limits.groups)
        buffer_add(text, "\n  %s: %zu more like these", finding_kind_name(kind),
                   seen - limits.groups);
    return cut || seen > limits.groups;
}

static bool render(struct buffer *text, const struct report *report, struct report_limits limits)
{
    const struct node *node = report->installation->node;
    size_t count = report->groups.count;
    buffer_add(text, "the audit of %s %s has %zu finding%s", node->id, node->version, count,
               count == 1 ? "" : "s");
    bool cut = false;
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        cut |= render_kind(text, report, kind, limits);
    return cut;
}

static bool write_in_full(const struct report *report, const char *log)
{
    struct buffer text = {.arena = report->installation->arena};
    render(&text, report, in_log);
    buffer_add(&text, "\n");
    AUTO_FD int fd = open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    return fd >= 0 && fd_write_all(fd, text.data, text.length);
}

bool report_conclude(const struct report *report, struct error *error)
{
    if (!report->groups.count)
        return true;
    const struct installation *installation = report->installation;
    struct buffer text = {.arena = installation->arena};
    if (render(&text, report, on_screen) && write_in_full(report, installation->build->log))
        buffer_add(&text, "\n  the full list is in %s", installation->build->log);
    buffer_add(&text, "\n  the files are in %s",
               build_prefix_on_host(installation->arena, installation->build));
    if (report->groups.items[0]->first.kind != FINDING_SMOKE_TEST)
        buffer_add(&text,
                   "\n  to accept a harmless finding, add to %s: "
                   "waive \"KIND\" { files = ..., names = ..., because = ... }",
                   installation->node->recipe->file);
    return error_set(error, ERROR_FAILED, "%s", buffer_text(&text));
}
