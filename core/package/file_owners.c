#include "package/file_owners.h"

typedef VECTOR(struct file_owner) owner_list;

// A variant's `uid` is for the package's first account. An account that is declared again keeps
// that number.
static void add_accounts(struct arena *arena, const struct node *node, owner_list *accounts)
{
    const char *first = NULL;
    FOR_EACH (declared, node->recipe->system_files) {
        if (declared->kind != SYSTEM_FILE_ACCOUNT || !node_matches(node, &declared->when))
            continue;
        const char *name = declared->names.items[0];
        first = first ? first : name;
        PUSH(arena, *accounts,
             {name, true, text_equal(name, first) ? node->setting->uid : 0, node->recipe->name,
              declared->place});
    }
}

// The package that declares the account may be installed after the package that has the file. So
// both packages must create the same user.
static bool add_owner(struct arena *arena, struct file_owner owner, owner_list accounts,
                      struct origin origin, struct build_rules *rules, struct error *error)
{
    if (!owner.name || text_equal(owner.name, "root"))
        return true;
    strings names = {0};
    FOR_EACH (account, accounts) {
        PUSH(arena, names, account->name);
        if (text_equal(account->name, owner.name))
            owner = *account;
    }
    const char *hint =
        strings_have(names, owner.name) ? "" : text_did_you_mean(arena, owner.name, names);
    if (*hint)
        return origin_error(error, origin, "no account is named '%s'%s If not, add: account \"%s\"",
                            owner.name, hint, owner.name);
    FOR_EACH (earlier, rules->owners) {
        if (text_equal(earlier->name, owner.name)) {
            earlier->is_user |= owner.is_user;
            return true;
        }
    }
    PUSH(arena, rules->owners, owner);
    return true;
}

bool file_owners_gather(struct arena *arena, const struct node *node, struct build_rules *rules,
                        struct error *error)
{
    if (!rules->file_rules.count)
        return true;
    owner_list accounts = {0};
    node_list closure = node_closure(arena, node);
    FOR_EACH (dependency, closure)
        add_accounts(arena, *dependency, &accounts);
    add_accounts(arena, node, &accounts);
    FOR_EACH (rule, rules->file_rules) {
        struct file_owner user = {
            .name = rule->owner, .is_user = true, .comment = rules->recipe_name};
        struct file_owner group = {.name = rule->group, .comment = rules->recipe_name};
        if (!add_owner(arena, user, accounts, rule->origin, rules, error) ||
            !add_owner(arena, group, accounts, rule->origin, rules, error))
            return false;
    }
    return true;
}
