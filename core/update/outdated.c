#include "update/outdated.h"

#include "fetch/git_remote.h"
#include "fetch/url.h"
#include "model/version.h"
#include "model/version_pattern.h"

#include <string.h>

struct answer {
    strings versions;
    const char *failure;
};

static struct answer *ask_upstream(struct fetcher *fetcher, const struct recipe *recipe)
{
    struct arena *arena = fetcher->arena;
    const struct upstream *upstream = &recipe->upstream;
    struct answer *answer = NEW(arena, struct answer);
    if (!upstream->git)
        return answer;
    AUTO_ERROR struct error error = {0};
    strings tags = {0};
    progress_report(fetcher->progress, PROGRESS_PHASE, recipe->name, "list tags");
    bool listed = git_list_tags(fetcher, recipe->name, upstream->git, &tags, &error);
    progress_report(fetcher->progress, PROGRESS_DONE, recipe->name, listed ? "listed" : "failed");
    FOR_EACH (tag, tags) {
        const char *version = version_pattern_match(arena, upstream->tag, *tag);
        if (version)
            PUSH(arena, answer->versions, version);
    }
    // A wrong pattern must not pass for "nothing is newer".
    if (listed && !answer->versions.count)
        error_set(&error, ERROR_FAILED, "none of its %zu tags fits \"%s\"; mend `upstream` in %s",
                  tags.count, upstream->tag, recipe->file);
    if (error.text)
        answer->failure = text_format(arena, "%s: %s", url_shown(arena, upstream->git), error.text);
    return answer;
}

static void keep_newer(const struct node *node, const char *version, struct newer_release *newest)
{
    if (version_compare(version, newest->version ? newest->version : node->version) > 0)
        *newest = (struct newer_release){version, recipe_release(node->recipe, version) != NULL};
}

static struct outdated_node compare(struct arena *arena, const struct node *node,
                                    const struct answer *answer)
{
    int parts = text_split(arena, node->version, ".").count > 2 ? 2 : 1;
    struct outdated_node result = {node, version_truncate(arena, node->version, parts),
                                   .asked = answer->versions.count > 0, .failure = answer->failure};
    strings versions = {0};
    FOR_EACH (release, node->recipe->releases)
        if (!strchr(release->version, '~'))
            PUSH(arena, versions, release->version);
    strings_add_all(arena, &versions, answer->versions);
    FOR_EACH (version, versions) {
        keep_newer(node, *version, &result.overall);
        if (version_compare(version_truncate(arena, *version, parts), result.series) == 0)
            keep_newer(node, *version, &result.in_series);
    }
    return result;
}

outdated_nodes outdated_find(struct fetcher *fetcher, node_list nodes)
{
    struct arena *arena = fetcher->arena;
    outdated_nodes results = {0};
    struct map answers = {0}; // by package, since slots share a recipe
    FOR_EACH (each, nodes) {
        const struct node *node = *each;
        if (node->external || node->identity.build_only)
            continue;
        const struct answer *answer = map_get(&answers, node->recipe->name);
        if (!answer) {
            answer = ask_upstream(fetcher, node->recipe);
            map_put(arena, &answers, node->recipe->name, answer);
        }
        PUSH(arena, results, compare(arena, node, answer));
    }
    return results;
}
