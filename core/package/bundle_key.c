#include "package/bundle_key.h"

#include "package/ranges.h"
#include "util/hash.h"

// Raise it when the same inputs come to give other RPMs.
#define PACKAGING_RULES "5"

static void hash_number(struct buffer *text, const char *label, int value)
{
    hash_field(text, label, text_format(text->arena, "%d", value));
}

static void hash_requirement(struct buffer *text, const struct requirement *requirement)
{
    const struct node *provider = requirement->edge->node;
    hash_field(
        text, "range",
        range_rpm_text(text->arena, provider->rpm_name, provider->epoch, requirement->range));
    FOR_EACH (rule, requirement->edge->rules) {
        hash_field(text, "kind", edge_kind_name((*rule)->kind));
        hash_list(text, "from", (*rule)->from);
        FOR_EACH (feature, (*rule)->spec.features)
            hash_field(text, feature->on ? "needs" : "shuns", feature->name);
        FOR_EACH (feature, (*rule)->when.features)
            hash_field(text, feature->on ? "if" : "unless", feature->name);
    }
}

static void hash_fixture(struct buffer *text, const struct fixture *fixture)
{
    hash_number(text, "fixture", (int)fixture->kind);
    hash_list(text, "name", fixture->names);
    hash_field(text, "place", fixture->place);
    hash_field(text, "owner", fixture->owner);
    hash_field(text, "mode", fixture->mode);
    hash_field(text, "subpackage", fixture->subpackage);
}

static void hash_job(struct buffer *text, const struct bundle *bundle)
{
    const struct node *node = bundle->job->node;
    hash_field(text, "build", bundle->job->key);
    hash_list(text, "driver", node_drivers(text->arena, node));
    node_list libraries = node_libraries(text->arena, node);
    FOR_EACH (library, libraries)
        hash_field(text, "library", (*library)->rpm_name);
    FOR_EACH (subpackage, node->recipe->subpackages) {
        hash_field(text, "subpackage", subpackage->name);
        if (!node_matches(node, &subpackage->when))
            continue;
        hash_field(text, "summary", subpackage->summary);
        hash_field(text, "feature", subpackage->feature);
        hash_list(text, "files", subpackage->files);
        hash_list(text, "sibling", subpackage->needs);
        hash_number(text, "recommend", (int)subpackage->recommend);
    }
    FOR_EACH (fixture, node->recipe->fixtures)
        if (node_matches(node, &fixture->when))
            hash_fixture(text, fixture);
    hash_number(text, "takes over", node->takes_over);
    hash_number(text, "uid", node->setting->uid);
    hash_number(text, "restart", node->setting->restart);
    hash_list(text, "also provides", node->setting->provides);
    hash_list(text, "obsoletes", node->setting->obsoletes);
    hash_field(text, "module", bundle->module);
}

const char *bundle_key(struct arena *arena, const struct bundle *bundle, strings tools)
{
    struct buffer text = {.arena = arena};
    hash_field(&text, "rules", PACKAGING_RULES);
    hash_list(&text, "tool", tools);
    hash_field(&text, "name", bundle->name);
    hash_number(&text, "epoch", bundle->epoch);
    hash_field(&text, "summary", bundle->summary);
    hash_field(&text, "description", bundle->description);
    hash_field(&text, "license", bundle->license);
    hash_field(&text, "homepage", bundle->homepage);
    hash_list(&text, "opened", bundle->opened);
    hash_list(&text, "provides", bundle->provides);
    hash_list(&text, "requires", bundle->requires);
    hash_list(&text, "conflicts", bundle->conflicts);
    FOR_EACH (requirement, bundle->requirements)
        hash_requirement(&text, requirement);
    FOR_EACH (file, bundle->settings) {
        hash_field(&text, "settings", file->path);
        hash_field(&text, "text", bundle->job ? NULL : file->text);
    }
    if (bundle->job)
        hash_job(&text, bundle);
    return text_slice(arena, hash_text(arena, buffer_text(&text)), 8);
}
