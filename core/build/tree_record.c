#include "build/tree_record.h"

#include "store/gc.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/path.h"

enum { FORMAT = 1 };

static const char *environment_hash(struct arena *arena, const struct build *build)
{
    struct buffer text = {.arena = arena};
    FOR_EACH (variable, build->environment)
        hash_field(&text, "variable", *variable);
    FOR_EACH (mount, build->mounts)
        hash_field(&text, "mount", mount->source);
    hash_field(&text, "specs", build->gcc_specs);
    return hash_text(arena, buffer_text(&text));
}

static const char *sources_hash(struct arena *arena, const struct build *build)
{
    struct buffer text = {.arena = arena};
    hash_field(&text, "source", build->source.digest);
    FOR_EACH (second, build->source.seconds)
        hash_field(&text, "second", second->digest);
    return hash_text(arena, buffer_text(&text));
}

struct tree_record tree_record_new(struct arena *arena, const char *tree, const struct build *build)
{
    struct tree_record record = {
        .tree = tree,
        .folder = gc_record_of_tree(arena, tree),
        .key = build->key,
        .entry = build->entry,
        .source = sources_hash(arena, build),
        .environment = environment_hash(arena, build),
        .logs = path_parent(arena, build->log),
    };
    FOR_EACH (patch, build->patches)
        PUSH(arena, record.patches, (*patch)->digest);
    return record;
}

bool tree_record_read(struct arena *arena, const char *tree, struct tree_record *record)
{
    AUTO_ERROR struct error unreadable = {0};
    const char *folder = gc_record_of_tree(arena, tree);
    const char *path = path_join(arena, folder, "record.json");
    if (!path_is_folder(tree) || !path_exists(path))
        return false;
    json_auto_t *json = json_read_versioned(path, "build tree", FORMAT, &unreadable);
    if (!json)
        return false;
    *record = (struct tree_record){
        .tree = tree,
        .folder = folder,
        .key = text_copy(arena, json_text(json, "key")),
        .entry = text_copy(arena, json_text(json, "entry")),
        .source = text_copy(arena, json_text(json, "source")),
        .patches = json_texts_at(arena, json, "patches"),
        .environment = text_copy(arena, json_text(json, "environment")),
        .logs = text_copy(arena, json_text(json, "logs")),
        .done = json_texts_at(arena, json, "done"),
        .before_install = (size_t)json_integer_value(json_object_get(json, "before_install")),
        .saved_edits = json_is_true(json_object_get(json, "saved_edits")),
    };
    return record->entry && record->logs;
}

bool tree_record_write(const struct tree_record *record, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    json_auto_t *json =
        json_pack("{si ss ss ss so ss ss so si sb}", "format", FORMAT, "key", record->key, "entry",
                  record->entry, "source", record->source, "patches", json_strings(record->patches),
                  "environment", record->environment, "logs", record->logs, "done",
                  json_strings(record->done), "before_install", (int)record->before_install,
                  "saved_edits", record->saved_edits);
    const char *path = path_join(arena, record->folder, "record.json");
    return file_write_scratch(path, json_render(arena, json), error);
}

const char *step_hash(struct arena *arena, const struct step *step)
{
    return hash_text(arena, step->script);
}

size_t source_step_count(const struct build *build)
{
    size_t count = 0;
    while (count < build->steps.count && (text_equal(build->steps.items[count].phase, "prepare") ||
                                          text_equal(build->steps.items[count].phase, "patch")))
        count++;
    return count;
}
