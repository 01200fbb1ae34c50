// Drafts `account` and `scriptlet` from a spec's scriptlets, and notes the sections that have no
// word.
#include "scaffold/draft_parts.h"

#include "scaffold/rpmspec.h"
#include "util/path.h"

#include <string.h>

struct account {
    const char *name, *home;
};

// Whether the command only runs `program`, perhaps after a test that fails as in `id x || ...`.
static bool only_runs(struct arena *arena, const char *command, const char *program)
{
    strings words = shell_words(arena, command), kept = {0};
    FOR_EACH (word, words)
        if (!text_has_match(*word, "^([0-9&]?>(&[0-9]|/dev/null)?|/dev/null)$"))
            PUSH(arena, kept, *word);
    const char *expression = text_format(
        arena, "^(([^ ]*/)?(getent|id) [^;&|]*[|][|] )?([^ ]*/)?%s( ?[|][|] ?(:|true))?$", program);
    return text_has_match(strings_join(arena, kept, " "), expression);
}

// Reads a command such as `getent passwd x || useradd -r -g x -d /var/x x`. The name is NULL if the
// command adds no user, or adds a user that `account` cannot describe.
static struct account account_of(struct arena *arena, const char *command)
{
    struct account account = {0};
    const char *group = NULL;
    if (!only_runs(arena, command, "useradd [^;&|]*"))
        return account;
    strings words = shell_words(arena, command);
    size_t i = 0;
    while (i < words.count && !text_equal(path_name(words.items[i]), "useradd"))
        i++;
    for (i++; i < words.count && !text_has_match(words.items[i], "^[0-9]?[|&;>]"); i++) {
        const char *word = words.items[i], *next = i + 1 < words.count ? words.items[i + 1] : "";
        if (text_has_match(word, "^(-[rMNUl]+|--system|--no-create-home|--user-group)$"))
            continue;
        if (*word != '-' && !account.name) {
            account.name = word;
            continue;
        }
        if (text_has_match(word, "^(-d|--home|--home-dir)$") &&
            text_has_match(next, "^(/[[:alnum:]_+-]+)*/?$"))
            account.home = strlen(next) > 1 ? path_absolute(arena, next) : NULL;
        else if (text_has_match(word, "^(-g|--gid)$"))
            group = next;
        else if (!text_has_match(word, "^(-c|--comment)$") &&
                 !(text_has_match(word, "^(-s|--shell)$") &&
                   text_has_match(next, "/(nologin|false)$")))
            return (struct account){0};
        i++;
    }
    bool plain =
        account.name && name_is_valid(account.name) && (!group || text_equal(group, account.name));
    return plain ? account : (struct account){0};
}

// A command that is not indented, and opens no block, can be left out without breaking the script.
static bool stands_alone(const char *command)
{
    return !strchr(" \t", *command) &&
           !text_has_match(command, "(^|[ \t;])(then|do|else|[{(])[ \t]*$");
}

static strings add_accounts(struct draft *draft, strings commands)
{
    struct arena *arena = draft->arena;
    strings names = {0};
    FOR_EACH (command, commands) {
        struct account account = account_of(arena, *command);
        if (!account.name || !stands_alone(*command))
            continue;
        PUSH(arena, names, account.name);
        buffer_add(&draft->words, "account %s", lua_quoted(arena, account.name));
        if (account.home)
            buffer_add(&draft->words, " { home = %s }", lua_quoted(arena, account.home));
        buffer_add(&draft->words, "\n");
    }
    return names;
}

// Whether hpcbuild's own scriptlets do the command's work. Libraries are found through RUNPATH.
static bool is_replaced(struct arena *arena, const char *command, strings accounts)
{
    if (!stands_alone(command))
        return false;
    if (text_starts(command, SERVICE_MARK) || text_starts(command, RESTART_MARK) ||
        only_runs(arena, command, "(if [^;]*; then )?[^ ]*ldconfig[^;&|]*(; fi)?") ||
        account_of(arena, command).name)
        return true;
    FOR_EACH (name, accounts)
        if (only_runs(arena, command, TEXT_CONCAT(arena, "groupadd( -[rf]+| --system)* ", *name)))
            return true;
    return false;
}

// %{_bindir}/x is a program of the node, unless the package has that file.
static const char *with_node_programs(struct arena *arena, const char *script, strings patterns)
{
    struct buffer out = {.arena = arena};
    for (const char *mark; (mark = strstr(script, PREFIX_MARK));) {
        buffer_add_bytes(&out, script, (size_t)(mark - script));
        script = mark + strlen(PREFIX_MARK);
        const char *path = text_slice(arena, script, strcspn(script, " \t\n\"';|&)`"));
        bool of_node = text_has_match(path, "^/s?bin/.") && !path_matches_any(patterns, path + 1);
        buffer_add(&out, "%s", of_node ? "/usr" : PREFIX_MARK);
    }
    return TEXT_CONCAT(arena, buffer_text(&out), script);
}

static void note_section(struct draft *draft, const struct spec_section *section)
{
    const char *body = text_trim(draft->arena, section->body);
    draft_note(draft, "%s\n%s", section->line, body);
}

static void add_scriptlet(struct draft *draft, const struct spec_package *package,
                          const struct spec_section *section, strings patterns)
{
    struct arena *arena = draft->arena;
    const char *options = strings_join(arena, section->options, " ");
    if (text_has_match(options, "^-p (/usr)?/sbin/ldconfig$"))
        return;
    if (*options && !text_equal(options, "-p /bin/sh")) {
        note_section(draft, section);
        return;
    }
    if (strstr(section->body, RESTART_MARK))
        draft_note(draft, "The spec restarted its services after an upgrade. For that, say "
                          "`restart = true` in a variant's `package`.");
    strings commands = shell_commands(arena, with_node_programs(arena, section->body, patterns));
    strings accounts = add_accounts(draft, commands), kept = {0};
    bool acts = false;
    FOR_EACH (command, commands) {
        if (is_replaced(arena, *command, accounts))
            continue;
        PUSH(arena, kept, *command);
        acts |= !text_has_match(text_trim(arena, *command), "^(#.*|exit 0|:|)$");
    }
    if (!acts)
        return;
    const char *script =
        with_placeholders(arena, text_trim(arena, strings_join(arena, kept, "\n")));
    if (!script || has_unknown_macro(script)) {
        note_section(draft, section);
        return;
    }
    strings phase = {0}, fields = {0};
    PUSH(arena, phase, section->name);
    PUSH(arena, fields, "because = \"the spec file had it\"");
    // rpm may erase the RPM with the units and the files in /etc before the main one.
    if (!package->suffix && text_equal(section->name, "preun") &&
        text_has_match(script, "systemctl|systemd-|chkconfig|/(etc|var|run)/"))
        PUSH(arena, fields, "subpackage = \"system\"");
    PUSH(arena, fields,
         TEXT_CONCAT(arena, "run = ", lua_text(arena, TEXT_CONCAT(arena, script, "\n"))));
    draft_add_word(draft, "scriptlet", phase, fields, package);
    PUSH(arena, draft->scriptlets, script);
    if (text_has_match(script, "(user|group)add"))
        draft_note(draft,
                   "The accounts of `%s`. An RPM creates its files' owners before that scriptlet "
                   "runs, so write `account`, and a variant's `uid`.",
                   section->line);
}

static void add_section(struct draft *draft, const struct spec_package *package,
                        const struct spec_section *section, strings patterns)
{
    const char *name = section->name;
    bool is_empty = !text_has_match(section->body, "^[ \t]*[^# \t\n]");
    if (text_has_match(name, "^(pre|post|preun|postun|posttrans)$"))
        add_scriptlet(draft, package, section, patterns);
    else if (text_equal(name, "changelog") && !is_empty)
        draft_note(draft, "%%changelog. Keep the spec file if you need its history.");
    else if (text_equal(name, "check") && !is_empty)
        draft_note(draft, "%%check. Add it as a step, or write a `smoke_test` or a `test`:\n%s",
                   text_trim(draft->arena, section->body));
    else if (strings_have(section->options, "-l") ||
             (!text_has_match(name, "^(description|files|prep|conf|build|install|clean|end)$") &&
              (!is_empty || section->options.count)))
        note_section(draft, section);
}

void draft_scriptlets(struct draft *draft, strings file_patterns)
{
    FOR_EACH (package, draft->spec->packages)
        if (spec_package_is_made(package))
            FOR_EACH (section, package->sections)
                add_section(draft, package, section, file_patterns);
}
