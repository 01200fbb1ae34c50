#include "diff/reasons.h"

#include "util/json.h"

#include <string.h>

enum { MOST_NAMES_SHOWN = 6 };

// The word for each input. An input that is not listed gives its own name, and NULL gives none.
struct input_word {
    const char *input, *word;
    bool follows_build; // a rebuild often changes this input too, so it then explains nothing
};

static const struct input_word build_words[] = {
    {"gcc_specs", "environment", false}, {"node", NULL, false}, {"rules", "hpcbuild", false}, {0}};

static const struct input_word package_words[] = {{"build", NULL, true},
                                                  {"conflicts", "relations", true},
                                                  {"date", "date", true},
                                                  {"features", "features", true},
                                                  {"has_modules", "packaging", false},
                                                  {"homepage", "description", false},
                                                  {"license", "description", false},
                                                  {"members", "relations", true},
                                                  {"packaging_rules", "hpcbuild", false},
                                                  {"provides", "relations", true},
                                                  {"requirements", "relations", true},
                                                  {"requires", "relations", true},
                                                  {"rules", "packaging", true},
                                                  {"settings", "network", true},
                                                  {"settings_builds", "network", true},
                                                  {"settings_keys", "network", true},
                                                  {"summary", "description", false},
                                                  {"version", "version", true},
                                                  {0}};

static json_t *parse(const char *text)
{
    return text ? json_loads(text, 0, NULL) : NULL;
}

// Format 1 has no inputs, but its SBOM has the build's key. NULL for a package that has no build.
static const char *build_key(struct arena *arena, const struct record_entry *entry)
{
    json_auto_t *inputs = parse(entry->details->package_inputs),
                *component = parse(entry->details->component);
    size_t index;
    json_t *property;
    json_array_foreach (json_object_get(component, "properties"), index, property)
        if (text_equal(json_text(property, "name"), "hpcbuild:build-key"))
            return text_copy(arena, json_text(property, "value"));
    return text_copy(arena, json_text(inputs, "build"));
}

bool reasons_is_rebuilt(struct arena *arena, const struct record_entry *from,
                        const struct record_entry *to)
{
    bool has_other_bytes = text_equal(from->key, to->key) && text_equal(from->release, to->release);
    return has_other_bytes || !text_equal(build_key(arena, from), build_key(arena, to));
}

static bool has_reason(change_reasons reasons, const char *word)
{
    FOR_EACH (reason, reasons)
        if (text_equal(reason->word, word))
            return true;
    return false;
}

static void add_reason(struct arena *arena, change_reasons *reasons, const char *word,
                       strings names)
{
    if (has_reason(*reasons, word))
        return;
    const char *more = "";
    if (names.count > MOST_NAMES_SHOWN) {
        more = text_format(arena, " and %zu more", names.count - MOST_NAMES_SHOWN);
        names.count = MOST_NAMES_SHOWN;
    }
    const char *list = strings_join(arena, names, ", ");
    PUSH(arena, *reasons,
         {word, names.count ? text_format(arena, "%s (%s%s)", word, list, more) : word});
}

// The keys that only one of two objects has, or whose values differ. Sorted.
static strings differing_keys(struct arena *arena, json_t *old, json_t *new)
{
    strings keys = {0};
    const char *key;
    json_t *value;
    json_object_foreach (old, key, value)
        if (!json_equal(value, json_object_get(new, key)))
            PUSH(arena, keys, text_copy(arena, key));
    json_object_foreach (new, key, value)
        if (!json_object_get(old, key))
            PUSH(arena, keys, text_copy(arena, key));
    strings_sort(&keys);
    return keys;
}

// From a list such as ["gcc=12.2", ...], an object such as {"gcc": "gcc=12.2", ...}.
static json_t *by_first_word(struct arena *arena, const json_t *list)
{
    json_t *object = json_object();
    strings items = json_texts(arena, list);
    FOR_EACH (item, items)
        json_set_text(object, text_slice(arena, *item, strcspn(*item, " =")), *item);
    return object;
}

// The dependencies, variables or system packages that differ.
static strings differing_parts(struct arena *arena, const char *input, json_t *old, json_t *new)
{
    if (text_equal(input, "dependencies"))
        return differing_keys(arena, old, new);
    bool is_root = text_equal(input, "root");
    if (!is_root && !text_equal(input, "environment"))
        return (strings){0};
    json_auto_t *before = by_first_word(arena, is_root ? json_object_get(old, "packages") : old);
    json_auto_t *after = by_first_word(arena, is_root ? json_object_get(new, "packages") : new);
    return differing_keys(arena, before, after);
}

// A release's date reaches the build as a variable.
static bool is_only_the_date(strings parts)
{
    return parts.count == 1 && text_equal(parts.items[0], "SOURCE_DATE_EPOCH");
}

// Each patch has a step that applies it. A change of patches is not also a change of steps.
static void forget_patch_steps(json_t *inputs)
{
    json_t *steps = json_object_get(inputs, "steps");
    for (size_t i = json_array_size(steps); i-- > 0;)
        if (text_equal(json_text(json_array_get(steps, i), "phase"), "patch"))
            json_array_remove(steps, i);
}

static void compare_inputs(struct arena *arena, const char *from, const char *to,
                           const struct input_word *words, bool rebuilt, change_reasons *reasons)
{
    json_auto_t *old = parse(from), *new = parse(to);
    if (!json_equal(json_object_get(old, "patches"), json_object_get(new, "patches"))) {
        forget_patch_steps(old);
        forget_patch_steps(new);
    }
    strings inputs = old && new ? differing_keys(arena, old, new) : (strings){0};
    FOR_EACH (input, inputs) {
        const struct input_word *known = words;
        while (known->input && !text_equal(known->input, *input))
            known++;
        const char *word = known->input ? known->word : *input;
        if (!word || (rebuilt && known->follows_build))
            continue;
        strings parts = differing_parts(arena, *input, json_object_get(old, *input),
                                        json_object_get(new, *input));
        if (!is_only_the_date(parts))
            add_reason(arena, reasons, word, parts);
        else if (!has_reason(*reasons, "source"))
            add_reason(arena, reasons, "date", (strings){0});
    }
}

static strings feature_changes(struct arena *arena, strings old, strings new)
{
    strings changes = {0};
    FOR_EACH (feature, new)
        if (!strings_have(old, *feature))
            PUSH(arena, changes, text_format(arena, "+%s", *feature));
    FOR_EACH (feature, old)
        if (!strings_have(new, *feature))
            PUSH(arena, changes, text_format(arena, "-%s", *feature));
    return changes;
}

// With equal keys, only the number or the bytes can differ.
static const char *last_reason(const struct record_entry *from, const struct record_entry *to)
{
    if (text_equal(from->key, to->key))
        return text_equal(from->release, to->release) ? "bytes" : "release";
    return from->details->package_inputs && to->details->package_inputs ? "recipe" : "unknown";
}

change_reasons reasons_find(struct arena *arena, const struct record_entry *from,
                            const struct record_entry *to)
{
    const struct release_details *old = from->details, *new = to->details;
    bool rebuilt = reasons_is_rebuilt(arena, from, to);
    change_reasons reasons = {0};
    if (rebuilt && !text_equal(from->version, to->version))
        add_reason(arena, &reasons, "source", (strings){0});
    strings features = feature_changes(arena, old->features, new->features);
    if (rebuilt && features.count)
        add_reason(arena, &reasons, "features", features);
    compare_inputs(arena, old->build_inputs, new->build_inputs, build_words, rebuilt, &reasons);
    compare_inputs(arena, old->package_inputs, new->package_inputs, package_words, rebuilt,
                   &reasons);
    if (!reasons.count)
        add_reason(arena, &reasons, last_reason(from, to), (strings){0});
    return reasons;
}
