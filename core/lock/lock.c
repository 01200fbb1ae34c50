#include "lock/lock.h"

#include "lock/lock_file.h"
#include "lock/lock_state.h"
#include "util/path.h"

struct lock *lock_read(struct arena *arena, const char *path, const char *variant,
                       struct error *error)
{
    json_t *root = path ? lock_file_read(path, error) : json_object();
    if (!root)
        return NULL;
    const char *owner = text_copy(arena, json_text(root, "variant"));
    json_object_set_new(root, "format", json_integer(LOCK_FORMAT));
    json_set_text(root, "variant", variant);
    json_section(root, "targets");
    struct lock *lock = NEW(arena, struct lock);
    *lock = (struct lock){arena, path, "", owner, root, json_deep_copy(root), {0}};
    return lock;
}

void lock_select(struct lock *lock, const struct target *target)
{
    lock->target = text_format(lock->arena, "%s-%s", target->dist, target->arch);
}

void lock_close(struct lock *lock)
{
    json_decref(lock->root);
    json_decref(lock->saved);
}

bool lock_write(const struct lock *lock, struct error *error)
{
    if (!lock->path || json_equal(lock->root, lock->saved))
        return true;
    if (!lock_file_update(lock->path, lock->saved, lock->root, error))
        return false;
    json_auto_t *written = json_deep_copy(lock->root);
    json_object_update(lock->saved, written);
    return true;
}

const char *lock_text(struct arena *arena, const struct lock *lock)
{
    return json_render(arena, lock->root);
}

const char *lock_public_text(struct arena *arena, const struct lock *lock)
{
    json_auto_t *copy = json_deep_copy(lock->root);
    size_t index;
    json_t *pin;
    json_array_foreach (json_object_get(copy, "recipes"), index, pin) {
        const char *url = json_text(pin, "url");
        if (*url == '/' || text_starts(url, "file://"))
            json_set_text(pin, "url", path_name(path_absolute(arena, url)));
    }
    return json_render(arena, copy);
}

bool lock_check_writable(const struct lock *lock, struct error *error)
{
    return !lock->path || json_equal(lock->root, lock->saved) ||
           lock_file_check_writable(lock->path, lock->root, error);
}

bool lock_check_variant(const struct lock *lock, struct error *error)
{
    return lock_file_check_variant(lock->path, lock->owner, json_text(lock->root, "variant"),
                                   error);
}

const char *lock_path(const struct lock *lock)
{
    return lock->path;
}

strings lock_other_targets(const struct lock *lock)
{
    strings names = {0};
    const char *name;
    json_t *section;
    json_object_foreach (json_object_get(lock->root, "targets"), name, section)
        if (!text_equal(name, lock->target))
            PUSH(lock->arena, names, text_copy(lock->arena, name));
    return names;
}

struct lock *lock_fork(const struct lock *lock, const char *path, struct error *error)
{
    struct lock *fork = lock_read(lock->arena, path, json_text(lock->root, "variant"), error);
    if (!fork)
        return NULL;
    fork->target = lock->target;
    fork->used_recipes = lock->used_recipes;
    json_t *section = json_section(json_section(fork->root, "targets"), fork->target);
    // json_deep_copy gives NULL for a missing table, and json_object_set_new then does nothing.
    if (!lock_table(fork, "packages"))
        json_object_set_new(section, "packages", json_deep_copy(lock_table(lock, "packages")));
    json_object_set_new(section, "compilers", json_deep_copy(lock_table(lock, "compilers")));
    json_object_set_new(section, "gcc", json_deep_copy(lock_table(lock, "gcc")));
    json_object_set_new(section, "roots", json_deep_copy(lock_table(lock, "roots")));
    json_object_set_new(fork->root, "recipes",
                        json_deep_copy(json_object_get(lock->root, "recipes")));
    return fork;
}

struct locked_release lock_release(const struct lock *lock, const char *rpm_name)
{
    const json_t *entry = json_object_get(lock_table(lock, "releases"), rpm_name);
    changelog_entries changelog = {0};
    changelog_read(lock->arena, json_object_get(entry, "changelog"), &changelog);
    return (struct locked_release){
        .changelog = changelog,
        .version = text_copy(lock->arena, json_text(entry, "version")),
        .key = text_copy(lock->arena, json_text(entry, "key")),
        .number = (int)json_integer_value(json_object_get(entry, "release")),
        .digest = text_copy(lock->arena, json_text(entry, "digest")),
        .subpackages = json_texts_at(lock->arena, entry, "subpackages"),
        .published_subpackages = json_texts_at(lock->arena, entry, "published_subpackages"),
    };
}

void lock_record_release(struct lock *lock, const char *rpm_name, struct locked_release release)
{
    json_t *entry = lock_entry_to_write(lock, "releases", rpm_name);
    json_object_clear(entry);
    json_set_text(entry, "version", release.version);
    json_set_text(entry, "key", release.key);
    json_object_set_new(entry, "release", json_integer(release.number));
    json_set_text(entry, "digest", release.digest);
    if (release.subpackages.count)
        json_object_set_new(entry, "subpackages", json_strings(release.subpackages));
    if (release.published_subpackages.count)
        json_object_set_new(entry, "published_subpackages",
                            json_strings(release.published_subpackages));
    if (release.changelog.count)
        json_object_set_new(entry, "changelog", changelog_json(release.changelog));
}

struct locked_root lock_root(const struct lock *lock, const char *sandbox)
{
    const json_t *entry = json_object_get(lock_table(lock, "roots"), sandbox);
    return (struct locked_root){text_copy(lock->arena, json_text(entry, "description")),
                                text_copy(lock->arena, json_text(entry, "tarball")),
                                json_texts_at(lock->arena, entry, "packages")};
}

void lock_record_root(struct lock *lock, const char *sandbox, struct locked_root root)
{
    json_t *entry = lock_entry_to_write(lock, "roots", sandbox);
    json_set_text(entry, "description", root.description);
    json_set_text(entry, "tarball", root.tarball);
    json_object_set_new(entry, "packages", json_strings(root.packages));
}
