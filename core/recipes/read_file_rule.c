// Reads a recipe's `file`, which gives the owner, mode and kind of files in the RPM.
#include "recipes/read.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool check_account_name(const struct declaration *declaration, const char *field)
{
    const char *name = field_text(declaration, field);
    return !name || (name_is_valid(name) && name[strspn(name, "0123456789")]) ||
           REFUSE(declaration,
                  "%s takes a name of letters, digits, '_' and '-', not '%s'; a variant's `uid` "
                  "gives an account its number",
                  field, name);
}

bool declared_ownership(const struct declaration *declaration)
{
    const char *mode = field_text(declaration, "mode");
    if (mode && (strlen(mode) < 3 || strlen(mode) > 4 || mode[strspn(mode, "01234567")]))
        return REFUSE(declaration, "mode takes octal digits, as in \"0750\", not '%s'", mode);
    return check_account_name(declaration, "owner") && check_account_name(declaration, "group");
}

static enum file_config config_of(const struct declaration *declaration)
{
    if (field_text(declaration, "config"))
        return CONFIG_REPLACE;
    if (field_true(declaration, "config"))
        return CONFIG_KEEP;
    return field_false(declaration, "config") ? CONFIG_NO : CONFIG_UNSAID;
}

static bool check_privilege(const struct declaration *declaration, const struct file_rule *rule)
{
    unsigned long mode = rule->mode ? strtoul(rule->mode, NULL, 8) : 0;
    if (rule->folder || !(mode & (S_ISUID | S_ISGID)))
        return true;
    const char *bit = mode & S_ISUID ? "setuid" : "setgid";
    const char *because = field_text(declaration, "because");
    if (!because || !*text_trim(declaration->arena, because))
        return REFUSE(declaration,
                      "mode %s makes %s %s, which needs a reason: add because = \"...\"; for a "
                      "folder, add folder = true",
                      rule->mode, rule->pattern, bit);
    if (strpbrk(rule->pattern, "*?["))
        return REFUSE(declaration,
                      "a pattern could make a later release's new files %s too; name each file in "
                      "place of '%s'",
                      bit, rule->pattern);
    return !(mode & (S_IWGRP | S_IWOTH)) ||
           REFUSE(declaration, "mode %s lets other users rewrite a %s file; take that right away",
                  rule->mode, bit);
}

// "./bin//x/" names the same file as "bin/x".
static bool read_pattern(const struct declaration *declaration, const char *text,
                         struct file_rule *rule)
{
    struct arena *arena = declaration->arena;
    const char *absolute = path_absolute(arena, path_join(arena, "/", text));
    rule->pattern = *text == '/' ? absolute : absolute + 1;
    return (absolute[1] && !strings_have(text_split(arena, text, "/"), "..")) ||
           REFUSE(declaration,
                  "file takes a path in the prefix, such as \"bin/x\", or an absolute path, with "
                  "no '..'; '%s' is neither",
                  text);
}

bool read_file_rule(struct declaration *declaration, struct recipe *recipe)
{
    struct file_rule rule = {
        .owner = field_text(declaration, "owner"),
        .group = field_text(declaration, "group"),
        .mode = field_text(declaration, "mode"),
        .config = config_of(declaration),
        .ghost = field_true(declaration, "ghost"),
        .omit = field_true(declaration, "omit"),
        .folder = field_true(declaration, "folder"),
        .origin = declaration->origin,
    };
    bool describes =
        rule.owner || rule.group || rule.mode || rule.config || rule.ghost || rule.folder;
    if (describes == rule.omit)
        return REFUSE(declaration, "file needs either omit = true, or some of owner, group, mode, "
                                   "config, ghost = true and folder = true");
    if (!declared_ownership(declaration) || !read_when(declaration, recipe, &rule.when))
        return false;
    FOR_EACH (text, declaration->subjects) {
        if (!read_pattern(declaration, *text, &rule) || !check_privilege(declaration, &rule))
            return false;
        PUSH(declaration->arena, recipe->file_rules, rule);
    }
    return true;
}
