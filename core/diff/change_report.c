#include "diff/change_report.h"

#include "util/json.h"

#include <string.h>

enum { MOST_LINES_SHOWN = 20 }; // of one list; the JSON has them all

const char *release_text(struct arena *arena, const struct record_entry *entry)
{
    const char *epoch = entry->epoch ? text_format(arena, "%d:", entry->epoch) : "";
    return text_format(arena, "%s%s-%d", epoch, entry->version, entry->number);
}

const char *release_step_text(struct arena *arena, const struct record_entry *from,
                              const struct record_entry *to)
{
    if (!from || !to)
        return release_text(arena, from ? from : to);
    return text_format(arena, "%s -> %s", release_text(arena, from), release_text(arena, to));
}

static const char *reasons_text(struct arena *arena, change_reasons reasons)
{
    strings texts = {0};
    FOR_EACH (reason, reasons)
        PUSH(arena, texts, reason->text);
    return strings_join(arena, texts, ", ");
}

static void add_lines(struct arena *arena, strings *lines, char mark, const char *what,
                      strings items)
{
    for (size_t i = 0; i < items.count && i < MOST_LINES_SHOWN; i++)
        PUSH(arena, *lines,
             text_format(arena, "%c %s", mark, text_replace(arena, items.items[i], "\n", "\\n")));
    if (items.count > MOST_LINES_SHOWN)
        PUSH(arena, *lines,
             text_format(arena, "%c and %zu more %s", mark, items.count - MOST_LINES_SHOWN, what));
}

static void add_list(struct arena *arena, strings *lines, const char *what,
                     const struct list_change *list)
{
    add_lines(arena, lines, '-', what, list->removed);
    add_lines(arena, lines, '+', what, list->added);
    add_lines(arena, lines, '~', what, list->changed);
}

// A package that comes or goes has all its files and relations, so only its RPMs are named.
static strings content_lines(struct arena *arena, const struct package_change *change)
{
    strings lines = {0};
    add_list(arena, &lines, "RPMs", &change->rpms);
    if (change->from && change->to) {
        add_list(arena, &lines, "relations", &change->relations);
        add_list(arena, &lines, "files", &change->files);
    }
    return lines;
}

const char *changes_text(struct arena *arena, package_changes changes)
{
    struct buffer text = {.arena = arena};
    FOR_EACH (change, changes) {
        buffer_add(&text, "%-10s  %s %s%s%s\n", change_kind_name(change->kind), change->name,
                   release_step_text(arena, change->from, change->to),
                   change->reasons.count ? ": " : "", reasons_text(arena, change->reasons));
        strings lines = content_lines(arena, change);
        FOR_EACH (line, lines)
            buffer_add(&text, "    %s\n", *line);
    }
    return buffer_text(&text);
}

static const char *table_cell(struct arena *arena, const char *text)
{
    struct buffer cell = {.arena = arena};
    for (; *text; text++)
        buffer_add(&cell, "%s%c", strchr("\\`*_~[]<>|&@#$", *text) ? "\\" : "",
                   *text == '\n' ? ' ' : *text);
    return buffer_text(&cell);
}

static const char *release_cell(struct arena *arena, const struct record_entry *entry)
{
    return entry ? table_cell(arena, release_text(arena, entry)) : "";
}

const char *changes_markdown(struct arena *arena, package_changes changes)
{
    if (!changes.count)
        return "No package changes.\n";
    struct buffer page = {.arena = arena};
    buffer_add(&page, "| Package | Change | From | To | Why |\n|---|---|---|---|---|\n");
    FOR_EACH (change, changes)
        buffer_add(&page, "| %s | %s | %s | %s | %s |\n", table_cell(arena, change->name),
                   change_kind_name(change->kind), release_cell(arena, change->from),
                   release_cell(arena, change->to),
                   table_cell(arena, reasons_text(arena, change->reasons)));
    // Every line begins with its mark and a space, so no file's name can end the block.
    FOR_EACH (change, changes) {
        strings lines = content_lines(arena, change);
        if (lines.count)
            buffer_add(&page, "\n### %s\n\n```diff\n%s\n```\n", table_cell(arena, change->name),
                       strings_join(arena, lines, "\n"));
    }
    return buffer_text(&page);
}

static json_t *list_json(const struct list_change *list)
{
    return json_pack("{so so}", "added", json_strings(list->added), "removed",
                     json_strings(list->removed));
}

static json_t *change_json(const struct package_change *change)
{
    const struct record_entry *from = change->from, *to = change->to;
    json_t *reasons = json_array();
    FOR_EACH (reason, change->reasons)
        json_array_append_new(reasons, json_any_text(reason->word));
    json_t *object =
        json_pack("{ss ss ss? ss? ss? ss? so}", "name", change->name, "change",
                  change_kind_name(change->kind), "from", from ? from->version : NULL, "to",
                  to ? to->version : NULL, "from_release", from ? from->release : NULL,
                  "to_release", to ? to->release : NULL, "reasons", reasons);
    if (change->has_contents) {
        json_t *files = list_json(&change->files);
        json_object_set_new(files, "changed", json_strings(change->files.changed));
        json_object_set_new(object, "files", files);
        json_object_set_new(object, "rpms", list_json(&change->rpms));
        json_object_set_new(object, "relations", list_json(&change->relations));
    }
    return object;
}

json_t *changes_json(package_changes changes)
{
    json_t *array = json_array();
    FOR_EACH (change, changes)
        json_array_append_new(array, change_json(change));
    return array;
}
