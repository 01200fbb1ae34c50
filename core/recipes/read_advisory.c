// Reads `advisory` and `upgrade` in a recipe, and `accept` in a variant.
#include "recipes/read.h"

bool declared_advisory_name(const struct declaration *declaration, const char *name)
{
    return text_is_word(name, "._-:") ||
           REFUSE(declaration,
                  "an advisory's name has only letters, digits and . _ - : as in "
                  "CVE-2023-41915, unlike '%s'",
                  name);
}

// An external, an amendment or a node may have a version that the recipe does not list.
static bool read_wide_when(struct declaration *declaration, struct recipe *recipe,
                           struct spec *when)
{
    size_t position = recipe->conditions.count;
    bool good = read_when(declaration, recipe, when);
    if (position < recipe->conditions.count)
        recipe->conditions.items[position].beyond_releases = true;
    return good;
}

bool read_advisory(struct declaration *declaration, struct recipe *recipe)
{
    int severity = field_number(declaration, "severity", 0);
    struct advisory advisory = {
        .name = declaration->subject,
        .about = field_text(declaration, "about"),
        .see = field_text(declaration, "see"),
        .rebuild = field_true(declaration, "rebuild"),
        .origin = declaration->origin,
    };
    if (!declared_advisory_name(declaration, advisory.name) ||
        !read_wide_when(declaration, recipe, &advisory.when))
        return false;
    if (!severity)
        return REFUSE(declaration, "advisory needs severity = \"low\", \"moderate\", "
                                   "\"important\" or \"critical\"");
    advisory.severity = (enum severity)(severity - 1);
    PUSH(declaration->arena, recipe->advisories, advisory);
    return true;
}

bool read_upgrade(struct declaration *declaration, struct recipe *recipe)
{
    const char *from_text = field_text(declaration, "from");
    struct upgrade_rule rule = {.because = field_text(declaration, "because"),
                                .origin = declaration->origin};
    if (!from_text)
        return REFUSE(declaration,
                      "upgrade needs from = \"RANGE\": the versions that a node may come from");
    struct spec from;
    if (!when_parse(declaration->arena, from_text, &from, declaration->error))
        return REFUSE(declaration, "from: %s", declaration->error->text);
    if (!*from.range_text || from.features.count || from.arch || from.os)
        return REFUSE(declaration, "from takes only a range of versions, as in \">=23.02\"");
    rule.from = from.range;
    if (!read_wide_when(declaration, recipe, &rule.when))
        return false;
    PUSH(declaration->arena, recipe->upgrades, rule);
    return true;
}

bool read_acceptance(struct declaration *declaration, struct request *request)
{
    struct acceptance acceptance = {.advisory = declaration->subject,
                                    .because = field_text(declaration, "because"),
                                    .origin = declaration->origin};
    if (!declared_advisory_name(declaration, acceptance.advisory))
        return false;
    if (!acceptance.because || !*text_trim(declaration->arena, acceptance.because))
        return REFUSE(declaration, "accept needs a reason: add { because = \"...\" }");
    PUSH(declaration->arena, request->accepted, acceptance);
    return true;
}
