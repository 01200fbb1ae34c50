#include "update/bump.h"
#include "cli/command.h"
#include "cli/display.h"
#include "util/json.h"

#include <stdio.h>
#include <string.h>

static const char *digest_kind(const char *digest)
{
    enum { COMMIT_DIGITS = 40 };
    return strlen(digest) == COMMIT_DIGITS ? "commit" : "sha256";
}

static void print_json(struct invocation *call, const struct bump *bump)
{
    json_t *report =
        json_pack("{ss ss ss}", "name", bump->package, "version", bump->version, "pin", bump->pin);
    if (bump->digest)
        json_set_text(report, digest_kind(bump->digest), bump->digest);
    json_set_text(report, "variant", bump->variant);
    json_set_text(report, "file", bump->file);
    json_set_text(report, "copy", bump->copy);
    if (bump->old_pin.file)
        json_set_text(report, "old_pin", origin_text(call->arena, bump->old_pin));
    invocation_print_json(call, report);
}

static void print_text(struct invocation *call, const struct bump *bump)
{
    display_close(&call->progress);
    if (bump->file)
        printf("wrote   %s\n", bump->file);
    else
        printf("the recipe has %s %s already\n", bump->package, bump->version);
    if (bump->copy)
        printf("wrote   %s\n", bump->copy);
    if (bump->digest)
        printf("%s  %s\n", digest_kind(bump->digest), bump->digest);
    printf("pin     %s\n", bump->pin);
    if (bump->old_pin.file)
        printf("next: %s rules this release out; change the version there, or put the pin in a "
               "variant that extends that file\n",
               origin_text(call->arena, bump->old_pin));
    else if (bump->variant)
        printf("next: put the pin in the variant %s, or run: hpcbuild update %s --variant %s\n",
               bump->variant, text_shell_word(call->arena, bump->name), bump->variant);
}

static bool run(struct invocation *call, struct error *error)
{
    strings words = call->options.paths;
    if (words.count != 2)
        return error_set(error, ERROR_INPUT,
                         "bump takes a name and a version: hpcbuild bump NAME VERSION --variant V");
    struct bump bump = {words.items[0], words.items[1], .archive = call->options.archive};
    if (!invocation_open_project(call, error) || !bump_release(&call->project, &bump, error))
        return false;
    (call->options.json ? print_json : print_text)(call, &bump);
    return true;
}

const struct command command_bump = {
    .name = "bump",
    .arguments = "NAME VERSION",
    .summary = "add a new release to a recipe, and print its checksum and its pin",
    .details = "The release goes into releases/NAME/VERSION.lua, in ./recipes or in the first\n"
               "--recipes folder. The variant and its lock are left as they are.",
    .option_groups = OPTIONS_CATALOG | OPTIONS_BUMP | OPTIONS_JSON,
    .works = true,
    .run = run,
};
