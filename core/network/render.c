// Writes the policy's rows as settings files, and as a table.
#include "network/network.h"

#include <string.h>

// Two lists for one key become one: "pml=^a" and "pml=^b" give "pml=^a,b".
static void add_setting(struct arena *arena, strings *lines, const char *setting)
{
    size_t key = strcspn(setting, "=") + 1;
    FOR_EACH (earlier, *lines) {
        if (strncmp(*earlier, setting, key) != 0)
            continue;
        strings had = text_split(arena, *earlier + key, "^,"),
                more = text_split(arena, setting + key, "^,");
        FOR_EACH (item, more)
            if (!strings_have(had, *item))
                *earlier = text_format(arena, "%s,%s", *earlier, *item);
        return;
    }
    PUSH(arena, *lines, setting);
}

enum syntax { PLAIN, SH, CSH };

static const char *file_text(struct arena *arena, const char *variant, strings lines,
                             enum syntax syntax)
{
    struct buffer text = {.arena = arena};
    buffer_add(&text, NETWORK_FILE_HEADING "%s, written by hpcbuild.\n", variant);
    FOR_EACH (setting, lines) {
        int key = (int)strcspn(*setting, "=");
        const char *value = text_shell_word(arena, *setting + key + 1);
        if (syntax == PLAIN)
            buffer_add(&text, "%s\n", *setting);
        else if (syntax == SH)
            buffer_add(&text, "export %.*s=%s\n", key, *setting, value);
        else
            buffer_add(&text, "setenv %.*s %s\n", key, *setting, value);
    }
    return buffer_text(&text);
}

static void add_files(struct arena *arena, const char *variant, const struct node *node,
                      network_row_list rows, network_file_list *files)
{
    strings lines = {0}, keys = {0};
    const char *file = NULL;
    FOR_EACH (row, rows) {
        if (row->node != node || !row->closed)
            continue;
        file = row->file;
        FOR_EACH (setting, row->settings) {
            add_setting(arena, &lines, *setting);
            strings_add_once(arena, &keys, text_slice(arena, *setting, strcspn(*setting, "=")));
        }
        FOR_EACH (key, row->displaces)
            strings_add_once(arena, &keys, *key);
    }
    if (file) {
        PUSH(arena, *files, {node, file, file_text(arena, variant, lines, PLAIN), keys});
    } else if (lines.count) {
        const char *stem = text_format(arena, "/etc/profile.d/network-%s-%s", variant,
                                       identity_stem(arena, &node->identity));
        PUSH(arena, *files,
             {node, text_format(arena, "%s.sh", stem), file_text(arena, variant, lines, SH), keys});
        PUSH(arena, *files,
             {node, text_format(arena, "%s.csh", stem), file_text(arena, variant, lines, CSH),
              keys});
    }
}

bool network_files(struct arena *arena, const struct graph *graph, network_file_list *files,
                   struct error *error)
{
    if (!network_check(graph, error))
        return false;
    network_row_list rows = network_rows(arena, graph);
    FOR_EACH (node, graph->nodes)
        if (!(*node)->in_base)
            add_files(arena, graph->request->variant, *node, rows, files);
    return true;
}

static int wider(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

const char *network_table(struct arena *arena, const struct graph *graph)
{
    network_row_list rows = network_rows(arena, graph);
    int packages = 0, paths = 0;
    FOR_EACH (row, rows) {
        packages = wider(packages, row->node->id);
        paths = wider(paths, row->path);
    }
    struct buffer table = {.arena = arena};
    FOR_EACH (row, rows) {
        buffer_add(&table, "%-*s  %-*s  %-6s  %s%s", packages, row->node->id, paths, row->path,
                   row->closed ? "closed" : "open",
                   row->closed ? strings_join(arena, row->settings, " ") : row->why,
                   row->closed && !row->file ? " (in login shells)" : "");
        if (row->closed && row->node->in_base)
            buffer_add(&table, " (by the base %s)", graph->request->builds_on);
        if (row->closed && row->note)
            buffer_add(&table, " (%s)", row->note);
        buffer_add(&table, "\n");
    }
    return buffer_text(&table);
}
