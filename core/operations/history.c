#include "operations/history.h"

#include "diff/change_report.h"
#include "util/json.h"
#include "util/map.h"

#include <time.h>

// One of the two releases may be NULL.
struct release_step {
    const char *name;
    const struct record_entry *from, *to;
};

struct history_line {
    const struct record_publication *publication;
    VECTOR(struct release_step) steps;
    bool whole; // the repository still has all its RPMs
};

// Plays the publications from the first.
struct replay {
    struct arena *arena;
    struct map current;
    int incomplete; // how many of the current releases lack files
};

static bool lacks_files(const struct record_entry *entry)
{
    return entry && (!entry->files.count || entry->files.count < entry->rpms.count);
}

static void take_step(struct replay *replay, struct history_line *line, const char *name,
                      const struct record_entry *to)
{
    const struct record_entry *from = map_get(&replay->current, name);
    map_put(replay->arena, &replay->current, name, to);
    replay->incomplete += lacks_files(to) - lacks_files(from);
    if (from || to)
        PUSH(replay->arena, line->steps, {name, from, to});
}

// A line for each publication.
static struct history_line *history_of(struct arena *arena, const struct record *record)
{
    struct history_line *lines = NEW_ARRAY(arena, struct history_line, record->publications.count);
    struct replay replay = {.arena = arena};
    struct map by_id = {0};
    FOR_EACH (entry, record->packages)
        map_put(arena, &by_id, entry_id(arena, entry), entry);
    FOR_EACH (publication, record->publications) {
        struct history_line *line = &lines[publication - record->publications.items];
        line->publication = publication;
        FOR_EACH (name, publication->dropped)
            take_step(&replay, line, *name, NULL);
        FOR_EACH (id, publication->added) {
            const struct record_entry *entry = map_get(&by_id, *id);
            take_step(&replay, line, entry->name, entry);
        }
        line->whole = !replay.incomplete;
    }
    return lines;
}

// In UTC, as RFC 3339 has it. NULL for a publication of format 1.
static const char *date_text(struct arena *arena, const struct record_publication *publication)
{
    time_t seconds = (time_t)(publication->time_ms / 1000);
    struct tm parts;
    char text[64];
    bool known = seconds && gmtime_r(&seconds, &parts) &&
                 strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return known ? text_copy(arena, text) : NULL;
}

static const char *step_word(const struct release_step *step)
{
    return !step->from ? "added" : !step->to ? "removed" : "changed";
}

const char *history_text(struct arena *arena, const struct record *record)
{
    struct buffer text = {.arena = arena};
    const struct history_line *lines = history_of(arena, record);
    for (size_t i = 0; i < record->publications.count; i++) {
        const struct record_publication *publication = lines[i].publication;
        const char *date = date_text(arena, publication);
        buffer_add(&text, "%-4zu %s  %s%s\n", i + 1, date ? date : "(date not recorded)",
                   publication->action ? publication->action : "published",
                   lines[i].whole ? "" : "  (some of its RPMs are deleted)");
        FOR_EACH (folder, publication->recipes)
            buffer_add(&text, "       recipes  %s\n", *folder);
        FOR_EACH (step, lines[i].steps)
            buffer_add(&text, "       %-7s  %s %s\n", step_word(step), step->name,
                       release_step_text(arena, step->from, step->to));
    }
    return buffer_text(&text);
}

static json_t *step_json(const struct release_step *step)
{
    const struct record_entry *from = step->from, *to = step->to;
    return json_pack("{ss ss? ss? ss? ss?}", "name", step->name, "from",
                     from ? from->version : NULL, "to", to ? to->version : NULL, "from_release",
                     from ? from->release : NULL, "to_release", to ? to->release : NULL);
}

json_t *history_json(struct arena *arena, const struct record *record)
{
    json_t *array = json_array();
    const struct history_line *lines = history_of(arena, record);
    for (size_t i = 0; i < record->publications.count; i++) {
        const struct record_publication *publication = lines[i].publication;
        json_t *packages = json_array();
        FOR_EACH (step, lines[i].steps)
            json_array_append_new(packages, step_json(step));
        json_t *object = json_pack("{si ss? ss? so so sb}", "number", (int)i + 1, "date",
                                   date_text(arena, publication), "action", publication->action,
                                   "recipes", json_strings(publication->recipes), "packages",
                                   packages, "whole", lines[i].whole);
        json_array_append_new(array, object);
    }
    return array;
}
