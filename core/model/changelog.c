#include "model/changelog.h"

#include "util/json.h"

#include <string.h>

enum { MOST_ENTRIES = 10, MOST_NOTES = 20, LONGEST_NOTE = 300 };

// rpm refuses a year before 1990, and keeps the time in 32 bits.
#define FIRST_DAY "1990-01-01"
#define LAST_DAY "2099-12-31"

static const char *day_text(struct arena *arena, const struct tm *day)
{
    return text_format(arena, "%04d-%02d-%02d", day->tm_year + 1900, day->tm_mon + 1, day->tm_mday);
}

bool changelog_parse_date(const char *text, struct tm *day)
{
    AUTO_ARENA struct arena *arena = arena_new();
    *day = (struct tm){0};
    if (!text || !strptime(text, "%Y-%m-%d", day))
        return false;
    timegm(day); // sets the weekday, and turns February 30 into a day of March
    return text_equal(text, day_text(arena, day)) && strcmp(text, FIRST_DAY) >= 0 &&
           strcmp(text, LAST_DAY) <= 0;
}

const char *changelog_date(struct arena *arena, long long seconds)
{
    struct tm day;
    if (!gmtime_r(&(time_t){seconds}, &day) || day.tm_year >= 200)
        return LAST_DAY;
    return day.tm_year < 90 ? FIRST_DAY : day_text(arena, &day);
}

// The note must be the same after a trip through JSON, or a rebuild would give other bytes.
static const char *short_line(struct arena *arena, const char *note)
{
    json_auto_t *valid = json_any_text(note);
    char *line = text_copy(arena, json_string_value(valid));
    for (char *letter = line; *letter; letter++)
        if ((unsigned char)*letter < ' ')
            *letter = ' ';
    line = strings_join(arena, text_split(arena, line, " "), " ");
    size_t length = LONGEST_NOTE;
    if (strlen(line) <= length)
        return line;
    while ((line[length] & 0xC0) == 0x80) // within a UTF-8 character
        length--;
    return text_format(arena, "%.*s...", (int)length, line);
}

changelog_entries changelog_extend(struct arena *arena, changelog_entries earlier,
                                   struct changelog_entry entry)
{
    strings notes = {0};
    for (size_t i = 0; i < entry.notes.count && i < MOST_NOTES; i++)
        PUSH(arena, notes, short_line(arena, entry.notes.items[i]));
    if (entry.notes.count > MOST_NOTES)
        PUSH(arena, notes, text_format(arena, "And %zu more", entry.notes.count - MOST_NOTES));
    entry.notes = notes;
    // rpm refuses dates that are out of order.
    if (earlier.count && strcmp(entry.date, earlier.items[0].date) < 0)
        entry.date = earlier.items[0].date;
    changelog_entries changelog = {0};
    PUSH(arena, changelog, entry);
    for (size_t i = 0; i < earlier.count && changelog.count < MOST_ENTRIES; i++)
        PUSH(arena, changelog, earlier.items[i]);
    return changelog;
}

json_t *changelog_json(changelog_entries changelog)
{
    json_t *array = json_array();
    FOR_EACH (entry, changelog)
        json_array_append_new(array,
                              json_pack("{ss ss so}", "date", entry->date, "version",
                                        entry->version, "notes", json_strings(entry->notes)));
    return array;
}

bool changelog_read(struct arena *arena, const json_t *array, changelog_entries *changelog)
{
    size_t index;
    json_t *object;
    json_array_foreach (array, index, object) {
        struct changelog_entry entry = {text_copy(arena, json_text(object, "date")),
                                        text_copy(arena, json_text(object, "version")),
                                        json_texts_at(arena, object, "notes")};
        if (!entry.version || !changelog_parse_date(entry.date, &(struct tm){0}))
            return false;
        PUSH(arena, *changelog, entry);
    }
    return true;
}
