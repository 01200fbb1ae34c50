#include "util/json.h"

#include "util/file.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_JSON = 64 << 20 };

json_t *json_read_versioned(const char *path, const char *what, int format, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *text = file_read_text(arena, path, LARGEST_JSON, error);
    if (!text)
        return NULL;
    json_error_t fault;
    json_auto_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    json_int_t found = json_integer_value(json_object_get(value, "format"));
    if (!value)
        error_set(error, ERROR_INPUT,
                  "%s:%d: this %s is cut short or damaged (%s); restore it, or delete it to start "
                  "a new one",
                  path, fault.line, what, fault.text);
    else if (found < 1)
        error_set(error, ERROR_INPUT,
                  "%s:1: this is not a %s of hpcbuild: it has no \"format\" with a whole number, "
                  "as in \"format\": 1",
                  path, what);
    else if (found > format)
        error_set(
            error, ERROR_INPUT,
            "%s:1: this %s has format %lld, and this hpcbuild reads up to %d; upgrade hpcbuild",
            path, what, (long long)found, format);
    else
        return json_incref(value);
    return NULL;
}

static const char *dump(struct arena *arena, const json_t *value, size_t layout)
{
    char *dumped = json_dumps(value, layout | JSON_SORT_KEYS | JSON_REAL_PRECISION(7));
    if (!dumped)
        abort();
    const char *text = text_copy(arena, dumped);
    free(dumped);
    return text;
}

const char *json_render(struct arena *arena, const json_t *value)
{
    return text_format(arena, "%s\n", dump(arena, value, JSON_INDENT(2)));
}

// Keys are hashed from long texts, and jansson writes a text one character at a time. So canonical
// JSON is written here, with the bytes that jansson would give.
static void add_canonical_text(struct buffer *out, const char *text)
{
    static const char escaped[] = "\"\\\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20\21\22\23\24\25\26"
                                  "\27\30\31\32\33\34\35\36\37";
    static const char named[] = "\"\\\b\f\n\r\t", names[] = "\"\\bfnrt";
    buffer_add_bytes(out, "\"", 1);
    for (;; text++) {
        size_t plain = strcspn(text, escaped);
        buffer_add_bytes(out, text, plain);
        text += plain;
        if (!*text)
            break;
        const char *name = strchr(named, *text);
        if (name)
            buffer_add_bytes(out, (char[]){'\\', names[name - named]}, 2);
        else
            buffer_add(out, "\\u%04X", (unsigned)*text);
    }
    buffer_add_bytes(out, "\"", 1);
}

static void add_canonical(struct buffer *out, const json_t *value);

static void add_canonical_object(struct buffer *out, const json_t *object)
{
    strings keys = {0};
    const char *key;
    const json_t *member;
    json_object_foreach ((json_t *)object, key, member)
        PUSH(out->arena, keys, key);
    strings_sort(&keys);
    buffer_add_bytes(out, "{", 1);
    for (size_t i = 0; i < keys.count; i++) {
        buffer_add_bytes(out, ",", i > 0);
        add_canonical_text(out, keys.items[i]);
        buffer_add_bytes(out, ":", 1);
        add_canonical(out, json_object_get(object, keys.items[i]));
    }
    buffer_add_bytes(out, "}", 1);
}

static void add_canonical(struct buffer *out, const json_t *value)
{
    if (json_is_string(value)) {
        add_canonical_text(out, json_string_value(value));
    } else if (json_is_object(value)) {
        add_canonical_object(out, value);
    } else if (json_is_array(value)) {
        buffer_add_bytes(out, "[", 1);
        for (size_t i = 0; i < json_array_size(value); i++) {
            buffer_add_bytes(out, ",", i > 0);
            add_canonical(out, json_array_get(value, i));
        }
        buffer_add_bytes(out, "]", 1);
    } else {
        const char *scalar = json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                                    : dump(out->arena, value, JSON_ENCODE_ANY);
        buffer_add_bytes(out, scalar, strlen(scalar));
    }
}

const char *json_canonical(struct arena *arena, const json_t *value)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct buffer out = {.arena = scratch};
    add_canonical(&out, value);
    return text_slice(arena, out.data, out.length);
}

bool json_write(const char *path, const json_t *value, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return file_update(path, json_render(arena, value), error);
}

// How many bytes the UTF-8 character at the start of `text` has; 0 if there is none.
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= strnlen(text, 4); length++) {
        json_auto_t *character = json_stringn(text, length);
        if (character)
            return length;
    }
    return 0;
}

// This takes eight bytes at a time, and so spares most texts jansson's slower check for UTF-8.
static bool is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0, word;
    for (; length >= sizeof word; length -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        bits |= word;
    }
    while (length)
        bits |= (unsigned char)text[--length];
    return !(bits & 0x8080808080808080);
}

json_t *json_any_text(const char *text)
{
    size_t size = text ? strlen(text) : 0;
    if (text && is_ascii(text, size))
        return json_stringn_nocheck(text, size);
    json_t *value = json_string(text);
    if (value || !text)
        return value;
    AUTO_ARENA struct arena *arena = arena_new();
    struct buffer utf8 = {.arena = arena};
    while (*text) {
        size_t length = character_length(text);
        if (length)
            buffer_add_bytes(&utf8, text, length);
        else
            buffer_add(&utf8, "<%02X>", (unsigned char)*text);
        text += length ? length : 1;
    }
    return json_string(buffer_text(&utf8));
}

static void set_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_set(object, key, value) == 0) { // fails if the key is not UTF-8
        json_decref(value);
        return;
    }
    json_auto_t *name = json_any_text(key);
    json_object_set_new(object, json_string_value(name), value);
}

// Skips the separators at the start of a json_pack format, and then `letter` if it comes next.
static bool take_letter(const char **format, char letter)
{
    *format += strspn(*format, " ,:\t\n");
    bool found = **format == letter;
    *format += found;
    return found;
}

static json_t *pack_text(const char **format, va_list *values)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *text = va_arg(*values, const char *);
    while (take_letter(format, '+'))
        text = text_format(arena, "%s%s", text, va_arg(*values, const char *));
    return json_any_text(text);
}

static json_t *pack_scalar(const char **format, va_list *values)
{
    switch (*(*format)++) {
    case 's':
        return pack_text(format, values);
    case 'n':
        return json_null();
    case 'b':
        return json_boolean(va_arg(*values, int));
    case 'i':
        return json_integer(va_arg(*values, int));
    case 'I':
        return json_integer(va_arg(*values, json_int_t));
    case 'f':
        return json_real(va_arg(*values, double));
    case 'o':
        return va_arg(*values, json_t *);
    case 'O':
        return json_incref(va_arg(*values, json_t *));
    default:
        abort();
    }
}

// A missing value becomes JSON's null. If the format marks it with '*', the result is NULL instead,
// and the value is left out.
static json_t *pack_value(const char **format, va_list *values)
{
    if (take_letter(format, '[')) {
        json_t *array = json_array();
        while (!take_letter(format, ']'))
            json_array_append_new(array, pack_value(format, values));
        return array;
    }
    if (take_letter(format, '{')) {
        json_t *object = json_object();
        while (!take_letter(format, '}')) {
            json_auto_t *key = pack_value(format, values);
            json_object_set_new(object, json_string_value(key), pack_value(format, values));
        }
        return object;
    }
    json_t *value = pack_scalar(format, values);
    if (take_letter(format, '*'))
        return value;
    take_letter(format, '?');
    return value ? value : json_null();
}

json_t *json_pack_any_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    json_t *value = pack_value(&format, &values);
    va_end(values);
    return value;
}

const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        set_member(object, key, json_any_text(text));
}

json_t *json_strings(strings list)
{
    json_t *array = json_array();
    FOR_EACH (item, list)
        json_array_append_new(array, json_any_text(*item));
    return array;
}

strings json_texts(struct arena *arena, const json_t *array)
{
    strings list = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            PUSH(arena, list, text_copy(arena, json_string_value(json_array_get(array, i))));
    return list;
}

strings json_texts_at(struct arena *arena, const json_t *object, const char *key)
{
    return json_texts(arena, json_object_get(object, key));
}

json_t *json_section(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}
