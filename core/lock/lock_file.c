#include "lock/lock_file.h"

#include "model/changelog.h"
#include "model/version.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_LOCK = 16 << 20, LARGEST_RELEASE = 1000000000 };

enum shape { OBJECT, LIST, TEXT, BOOLEAN, VERSION, DIGEST, COMMIT, NUMBER, DATE };

static const char *const shape_names[] = {
    [OBJECT] = "an object, in { }",
    [LIST] = "a list, in [ ]",
    [TEXT] = "text in quotes",
    [BOOLEAN] = "true or false",
    [VERSION] = "a version in quotes, as in \"4.1.8\"",
    [DIGEST] = "a SHA-256 or a commit, in quotes",
    [COMMIT] = "a commit's 40 digits, in quotes",
    [NUMBER] = "a whole number from 1, with no quotes",
    [DATE] = "a day from 1990 to 2099 in quotes, as in \"2027-03-02\"",
};

// What a lock may hold. A list of fields ends with a zeroed field, and the key "*" matches any key.
struct field {
    const char *key;
    enum shape shape;
    bool required;
    const struct field *members;
};

static const struct field texts[] = {{"*", TEXT, false, NULL}, {0}};
static const struct field features[] = {{"*", BOOLEAN, false, NULL}, {0}};
static const struct field digests[] = {{"*", DIGEST, false, NULL}, {0}};
static const struct field text_lists[] = {{"*", LIST, false, texts}, {0}};
static const struct field kept_release[] = {
    {"version", VERSION, true, NULL},      {"source", DIGEST, false, NULL},
    {"sources", OBJECT, false, digests},   {"recipe", TEXT, false, NULL},
    {"features", OBJECT, false, features}, {0}};
static const struct field package[] = {{"version", VERSION, false, NULL},
                                       {"source", DIGEST, false, NULL},
                                       {"sources", OBJECT, false, digests},
                                       {"features", OBJECT, false, features},
                                       {"slots", OBJECT, false, texts},
                                       {"recipe", TEXT, false, NULL},
                                       {"build_against", OBJECT, false, kept_release},
                                       {"static", OBJECT, false, text_lists},
                                       {"external", VERSION, false, NULL},
                                       {0}};
static const struct field packages[] = {{"*", OBJECT, false, package}, {0}};
static const struct field changelog_entry[] = {
    {"date", DATE, true, NULL}, {"version", TEXT, true, NULL}, {"notes", LIST, true, texts}, {0}};
static const struct field changelog[] = {{"*", OBJECT, false, changelog_entry}, {0}};
static const struct field release[] = {{"version", VERSION, true, NULL},
                                       {"release", NUMBER, true, NULL},
                                       {"key", TEXT, true, NULL},
                                       {"digest", TEXT, false, NULL},
                                       {"subpackages", LIST, false, texts},
                                       {"published_subpackages", LIST, false, texts},
                                       {"changelog", LIST, false, changelog},
                                       {0}};
static const struct field releases[] = {{"*", OBJECT, false, release}, {0}};
static const struct field build_root[] = {{"description", DIGEST, true, NULL},
                                          {"tarball", DIGEST, true, NULL},
                                          {"packages", LIST, true, texts},
                                          {0}};
static const struct field build_roots[] = {{"*", OBJECT, false, build_root}, {0}};
static const struct field compiler[] = {
    {"family", TEXT, true, NULL}, {"version", VERSION, true, NULL}, {0}};
static const struct field compilers[] = {{"*", OBJECT, false, compiler}, {0}};
static const struct field target[] = {
    {"compilers", OBJECT, false, compilers}, {"gcc", VERSION, false, NULL},
    {"packages", OBJECT, false, packages},   {"releases", OBJECT, false, releases},
    {"roots", OBJECT, false, build_roots},   {0}};
static const struct field targets[] = {{"*", OBJECT, false, target}, {0}};
static const struct field repository[] = {
    {"url", TEXT, true, NULL}, {"ref", TEXT, false, NULL}, {"commit", COMMIT, true, NULL}, {0}};
static const struct field repositories[] = {{"*", OBJECT, false, repository}, {0}};
static const struct field whole_lock[] = {{"format", NUMBER, true, NULL},
                                          {"variant", TEXT, true, NULL},
                                          {"recipes", LIST, false, repositories},
                                          {"targets", OBJECT, true, targets},
                                          {0}};

struct reader {
    struct arena *arena;
    const char *path, *text;
    struct error *error;
};

static int line_at(const char *text, const char *at)
{
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

// `place` is the keys that lead to a value, as in "targets.el9-x86_64"; "" is the whole lock.
static bool refuse(const struct reader *reader, const char *place, const char *cause)
{
    return error_set(reader->error, ERROR_INPUT,
                     "%s: %s %s; mend it, or delete the lock to start a new one", reader->path,
                     *place ? place : "this lock", cause);
}

static bool is_hex(const char *text, size_t length)
{
    return text && strlen(text) == length && strspn(text, "0123456789abcdefABCDEF") == length;
}

// Whether the value has the shape. A digest in capitals, or a version in upstream's spelling, is
// rewritten as hpcbuild writes it.
static bool take_shape(struct arena *arena, json_t *value, enum shape shape)
{
    char *text = text_copy(arena, json_string_value(value));
    switch (shape) {
    case OBJECT:
        return json_is_object(value);
    case LIST:
        return json_is_array(value);
    case BOOLEAN:
        return json_is_boolean(value);
    case NUMBER:
        return json_integer_value(value) >= 1 && json_integer_value(value) <= LARGEST_RELEASE;
    case TEXT:
        return text;
    case DATE:
        return changelog_parse_date(text, &(struct tm){0});
    case VERSION:
        return text && json_string_set(value, version_parse(arena, text)) == 0;
    default:
        if (!is_hex(text, 40) && (shape == COMMIT || !is_hex(text, 64)))
            return false;
        for (char *digit = text; *digit; digit++)
            *digit |= 'a' - 'A';
        return json_string_set(value, text) == 0;
    }
}

static bool check_value(const struct reader *reader, const char *place, json_t *value,
                        const struct field *field);

static bool check_member(const struct reader *reader, const char *place, const char *key,
                         json_t *value, const struct field *fields)
{
    strings known = {0};
    for (const struct field *field = fields; field->key; field++) {
        if (text_equal(field->key, "*") || text_equal(field->key, key))
            return check_value(reader, place, value, field);
        PUSH(reader->arena, known, field->key);
    }
    return refuse(reader, place,
                  text_format(reader->arena, "is no field that this hpcbuild knows%s",
                              text_did_you_mean(reader->arena, key, known)));
}

static bool check_value(const struct reader *reader, const char *place, json_t *value,
                        const struct field *field)
{
    struct arena *arena = reader->arena;
    if (!take_shape(arena, value, field->shape))
        return refuse(reader, place, text_format(arena, "must be %s", shape_names[field->shape]));
    size_t index;
    const char *key;
    json_t *member;
    json_array_foreach (value, index, member)
        if (!check_value(reader, text_format(arena, "%s[%zu]", place, index), member,
                         field->members))
            return false;
    json_object_foreach (value, key, member) {
        const char *inner = text_format(arena, "%s%s%s", place, *place ? "." : "", key);
        if (!check_member(reader, inner, key, member, field->members))
            return false;
    }
    for (const struct field *wanted = field->members; wanted && wanted->key; wanted++)
        if (wanted->required && !json_object_get(value, wanted->key))
            return refuse(reader, place, text_format(arena, "has no \"%s\"", wanted->key));
    return true;
}

static bool check_merged(const struct reader *reader)
{
    const char *marker = reader->text;
    while (marker && !text_starts(marker, "<<<<<<<") && !text_starts(marker, "=======") &&
           !text_starts(marker, ">>>>>>>")) {
        marker = strchr(marker, '\n');
        marker = marker ? marker + 1 : NULL;
    }
    return !marker || error_set(reader->error, ERROR_INPUT,
                                "%s:%d: this lock has an unfinished merge conflict; keep one side, "
                                "and remove the <<<<<<<, ======= and >>>>>>> lines",
                                reader->path, line_at(reader->text, marker));
}

json_t *lock_file_read(const char *path, struct error *error)
{
    if (!path_exists(path) && errno == ENOENT)
        return json_object();
    AUTO_ARENA struct arena *arena = arena_new();
    struct reader reader = {arena, path, file_read_text(arena, path, LARGEST_LOCK, error), error};
    if (!reader.text || !check_merged(&reader))
        return NULL;
    json_auto_t *root = json_read_versioned(path, "lock", LOCK_FORMAT, error);
    bool good = root && check_value(&reader, "", root,
                                    &(struct field){.shape = OBJECT, .members = whole_lock});
    return good ? json_incref(root) : NULL;
}

// How deep a package's or release's entry lies. Such an entry is replaced whole, never merged.
enum { ENTRY_DEPTH = 4 };

static void apply_changes(json_t *onto, json_t *before, json_t *after, int depth)
{
    const char *key;
    json_t *value;
    json_object_foreach (after, key, value) {
        json_t *earlier = json_object_get(before, key);
        if (json_equal(earlier, value) && json_object_get(onto, key))
            continue;
        if (json_is_object(value) && depth < ENTRY_DEPTH)
            apply_changes(json_section(onto, key), earlier, value, depth + 1);
        else
            json_object_set(onto, key, value);
    }
}

// After `sudo hpcbuild fetch`, the owner of the project must still be able to write the lock.
static void hand_to_project(struct arena *arena, const char *path, const char *top)
{
    struct stat project;
    if (geteuid() != 0 || stat(top, &project) != 0)
        return;
    while (!path_is_same(path, top) && lchown(path, project.st_uid, project.st_gid) == 0)
        path = path_parent(arena, path);
}

bool lock_file_check_variant(const char *path, const char *owner, const char *variant,
                             struct error *error)
{
    return !owner || text_equal(owner, variant) ||
           error_set(error, ERROR_INPUT,
                     "%s is the lock of the variant %s, not of %s; name another with --lock, "
                     "or change its \"variant\" line",
                     path, owner, variant);
}

static const char *real_path(struct arena *arena, const char *path)
{
    char *linked = realpath(path, NULL);
    const char *real = text_copy(arena, linked ? linked : path);
    free(linked);
    return real;
}

static const char *nearest_existing_folder(struct arena *arena, const char *path)
{
    const char *folder = path_parent(arena, path);
    while (!path_exists(folder))
        folder = path_parent(arena, folder);
    return folder;
}

bool lock_file_update(const char *path, json_t *before, json_t *after, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *real = real_path(arena, path), *top = nearest_existing_folder(arena, real);
    if (!folder_create(path_parent(arena, real), error))
        return false;
    // Locking the folder leaves no stray file in the user's repository. Where a file system
    // refuses flock, the rename still keeps the lock file whole.
    AUTO_FD int folder = open(path_parent(arena, real), O_RDONLY | O_CLOEXEC);
    if (folder >= 0)
        flock(folder, LOCK_EX);
    json_auto_t *now = lock_file_read(path, error);
    if (!now)
        return false;
    if (!lock_file_check_variant(path, json_text(now, "variant"), json_text(after, "variant"),
                                 error))
        return false;
    apply_changes(now, before, after, 1);
    json_object_set_new(now, "format", json_integer(LOCK_FORMAT));
    if (!json_write(real, now, error))
        return false;
    hand_to_project(arena, real, top);
    return true;
}

bool lock_file_check_writable(const char *path, const json_t *content, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *folder = nearest_existing_folder(arena, real_path(arena, path));
    char *trial = path_join(arena, folder, ".draft-XXXXXX");
    AUTO_FD int fd = mkostemp(trial, O_CLOEXEC);
    if (fd >= 0)
        unlink(trial);
    const char *text = json_render(arena, content);
    if (fd >= 0 && fd_write_all(fd, text, strlen(text)))
        return true;
    error_errno(error, "cannot write the lock %s", path);
    return error_set(error, ERROR_FAILED,
                     "%s\nThe repository stays as it was. Way out: make %s writable, or name "
                     "another file with --lock",
                     error->text, folder);
}
