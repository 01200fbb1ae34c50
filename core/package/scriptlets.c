// The scripts are in Lua, which rpm has built in, so they also run in an image with no shell yet.
#include "package/scriptlets.h"

#include "model/system_paths.h"
#include "util/path.h"

#include <string.h>

static const char run_function[] =
    "local function run(program, words)\n"
    "  program = '/usr/bin/' .. program\n"
    "  return posix.access(program, 'x') and os.execute(program .. ' ' .. words)\n"
    "end\n";

static const char unit_functions[] =
    "local function systemctl(words) return run('systemctl', words .. ' >/dev/null 2>&1') end\n"
    "local function read(path)\n"
    "  local file = io.open(path)\n"
    "  return file and file:read('*a'), file and file:close()\n"
    "end\n"
    "local function is_foreign(unit)\n"
    "  local text = read('" UNIT_FOLDER "/' .. unit)\n"
    "  return text and not text:find(mark, 1, true)\n"
    "end\n"
    "local function guard(unit) return '/run/systemd/system/' .. unit .. '.d/takeover.conf' end\n";

// When we replace another packager's RPM, its erase script runs after our install, and would stop,
// restart or disable the service. A drop-in file guards the service until the transaction ends.
static const char before_install[] =
    "  if is_foreign(unit) then\n"
    "    local enabled = systemctl('is-enabled ' .. unit)\n"
    "    for at in guard(unit):gmatch('()/') do posix.mkdir(guard(unit):sub(1, at)) end\n"
    "    local file = io.open(guard(unit), 'w')\n"
    "    if file then\n"
    "      file:write('[Unit]\\nRefuseManualStop=yes\\n', enabled and '; was enabled\\n' or '')\n"
    "      file:close()\n"
    "    end\n"
    "    systemctl('daemon-reload')\n"
    "  end\n";

// On EL9 the old package's script only marks the unit, and systemd's own trigger restarts marked
// units after this script. Older versions of systemd have no marks, and refuse the command.
static const char after_transaction[] =
    "  local guarded = read(guard(unit))\n"
    "  if guarded then\n"
    "    systemctl('set-property ' .. unit .. ' Markers=-needs-restart')\n"
    "    os.remove(guard(unit))\n"
    "    os.remove(guard(unit):match('(.*)/'))\n"
    "    if guarded:find('was enabled') then systemctl('enable ' .. unit) end\n"
    "  end\n"
    "  systemctl('daemon-reload')\n";

static const char before_erase[] = "  if tonumber(arg[2]) == 0 and not is_foreign(unit) then\n"
                                   "    systemctl('--no-reload disable --now ' .. unit)\n"
                                   "  end\n";

// A template's running instances are named by a pattern.
static const char stop_instances[] =
    "  if tonumber(arg[2]) == 0 and unit:find('@.', 1, true) and not is_foreign(unit) then\n"
    "    systemctl('--no-reload disable ' .. unit)\n"
    "    systemctl('stop ' .. unit:gsub('@', '@\\\\*'))\n"
    "  end\n";

static const char restart_instances[] =
    "  systemctl('try-restart ' .. unit:gsub('@[.]', '@\\\\*.'))\n";

const char *lua_quoted_text(struct arena *arena, const char *text)
{
    struct buffer quoted = {.arena = arena};
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        buffer_add(&quoted, *byte < ' ' || strchr("\\'%", *byte) ? "\\%03d" : "%c", *byte);
    return text_format(arena, "'%s'", buffer_text(&quoted));
}

// rpm takes one script for each phase.
static struct script *script_of(struct arena *arena, struct subpackage *subpackage,
                                enum script_phase phase)
{
    FOR_EACH (script, subpackage->scripts)
        if (script->phase == phase)
            return script;
    PUSH(arena, subpackage->scripts, {.phase = phase});
    return &subpackage->scripts.items[subpackage->scripts.count - 1];
}

static void add_lua(struct arena *arena, struct subpackage *subpackage, enum script_phase phase,
                    const char *lua)
{
    if (!*lua)
        return;
    struct script *script = script_of(arena, subpackage, phase);
    script->lua = text_format(arena, "%s%s", script->lua ? script->lua : "", lua);
}

const char *scriptlets_unit_mark(struct arena *arena, const struct subpackage *subpackage)
{
    return text_format(arena, "# Packaged as %s.", subpackage->name);
}

const char *accounts_path(struct arena *arena, const struct subpackage *subpackage)
{
    return text_format(arena, "/usr/lib/sysusers.d/%s.conf", subpackage->name);
}

const char *folder_command(struct arena *arena, const struct system_file *folder)
{
    const char *owner = folder->owner ? folder->owner : "root";
    return text_format(arena, "echo d %s %s %s %s - | /usr/bin/systemd-tmpfiles --create -",
                       folder->names.items[0], folder->mode ? folder->mode : "0755", owner,
                       folder->group ? folder->group : owner);
}

// By the time of the install script, rpm may have made a folder itself, for a file in it. So a
// script before the transaction notes which folders the node lacked. rpm keeps Lua's globals.
static void note_missing_folders(struct arena *arena, struct subpackage *subpackage)
{
    struct buffer lua = {.arena = arena};
    FOR_EACH (folder, subpackage->folders) {
        const char *path = (*folder)->names.items[0];
        buffer_add(&lua, "_G['lacked %s'] = not posix.access('%s')\n", path, path);
    }
    add_lua(arena, subpackage, BEFORE_TRANSACTION, buffer_text(&lua));
}

static void create_folders(struct buffer *lua, const struct subpackage *subpackage)
{
    FOR_EACH (folder, subpackage->folders) {
        const char *path = (*folder)->names.items[0];
        buffer_add(lua,
                   "if (_G['lacked %s'] or not posix.access('%s'))\n"
                   "    and posix.access('/usr/bin/systemd-tmpfiles', 'x') then\n"
                   "  os.execute('%s')\n"
                   "end\n",
                   path, path, folder_command(lua->arena, *folder));
    }
}

static bool is_in_declared_folder(const struct package *package, const char *path)
{
    const struct package_file *folder =
        map_get(&package->files_by_path, path_parent(package->arena, path));
    if (folder && (folder->owned || path_is_system_folder(folder->path)))
        return true;
    FOR_EACH (declared, package->source->rules.system_files)
        if (declared->kind == SYSTEM_FILE_FOLDER &&
            text_equal(declared->names.items[0], path_parent(package->arena, path)))
            return true;
    return false;
}

// rpm makes no folder for a ghost file, and the site needs one to write the file in.
static void create_folders_of_ghosts(struct buffer *lua, const struct package *package,
                                     const struct subpackage *subpackage)
{
    strings folders = {0};
    FOR_EACH (file, subpackage->files) {
        if (!((*file)->flags & FILE_GHOST) || (*file)->type == FILE_FOLDER ||
            is_in_declared_folder(package, (*file)->path))
            continue;
        for (const char *folder = path_parent(lua->arena, (*file)->path); folder[1];
             folder = path_parent(lua->arena, folder))
            strings_add_once(lua->arena, &folders, folder);
    }
    strings_sort(&folders);
    FOR_EACH (folder, folders)
        buffer_add(lua, "posix.mkdir(%s)\n", lua_quoted_text(lua->arena, *folder));
}

// A daemon may be started before the next boot. The target of a link may be in an RPM that is
// installed later, so a link waits for the end of the transaction.
static void apply_tmpfiles(struct arena *arena, struct subpackage *subpackage)
{
    FOR_EACH (file, subpackage->files) {
        const char *path = (*file)->path;
        if (!path_matches("/usr/lib/tmpfiles.d/*.conf", path) || !text_is_word(path, "/._+-"))
            continue;
        const char *lua =
            text_format(arena, "%srun('systemd-tmpfiles', '--create %s')\n", run_function, path);
        add_lua(arena, subpackage, (*file)->type == FILE_LINK ? AFTER_TRANSACTION : AFTER_INSTALL,
                lua);
    }
}

// Shell text that creates a user or group, unless the node has it. A container may lack systemd.
static const char *owner_command(struct arena *arena, const struct file_owner *owner)
{
    const char *name = owner->name;
    // The group takes the user's number if that is free, as it does under systemd-sysusers.
    const char *gid = owner->uid ? text_format(arena, " -g %d", owner->uid) : "";
    const char *add_group = text_format(arena, "/usr/sbin/groupadd -rf%s %s", gid, name);
    const char *line = text_format(arena, "g %s -", name), *fallback = add_group;
    if (owner->is_user) {
        const char *uid = text_format(arena, "%d", owner->uid);
        line = text_format(arena, "u %s %s %s %s", name, owner->uid ? uid : "-", owner->comment,
                           owner->home ? owner->home : "-");
        fallback =
            text_format(arena,
                        "%s; /usr/bin/id %s >/dev/null 2>&1 || /usr/sbin/useradd -r -M -g %s "
                        "-c %s -d %s -s /sbin/nologin%s%s %s",
                        add_group, name, name, owner->comment, owner->home ? owner->home : "/",
                        owner->uid ? " -u " : "", owner->uid ? uid : "", name);
    }
    return text_format(arena, "echo %s | /usr/bin/systemd-sysusers - 2>/dev/null || { %s; }", line,
                       fallback);
}

// rpm gives a file to root if its owner does not exist when the file is unpacked.
static void create_owners(const struct package *package, struct subpackage *subpackage)
{
    struct arena *arena = package->arena;
    FOR_EACH (owner, package->source->rules.owners) {
        bool is_needed = false;
        FOR_EACH (file, subpackage->files)
            is_needed |=
                text_equal((*file)->owner, owner->name) || text_equal((*file)->group, owner->name);
        if (!is_needed)
            continue;
        subpackage->has_owners = true;
        add_lua(arena, subpackage, BEFORE_INSTALL,
                text_format(arena, "os.execute('%s')\n", owner_command(arena, owner)));
    }
}

static enum script_phase phase_of(const struct system_file *scriptlet)
{
    enum script_phase phase = BEFORE_TRANSACTION;
    while (phase < AFTER_TRANSACTION &&
           !text_equal(script_phase_name(phase), scriptlet->names.items[0]))
        phase++;
    return phase;
}

// Each text runs in a subshell, so that its `exit` skips no other. A failure before an install or a
// removal stops the rest. Any other failure cannot undo the change, and is reported at the end.
static const char *joined_scriptlets(struct arena *arena, enum script_phase phase,
                                     const char *first, const char *second)
{
    if (phase == BEFORE_INSTALL || phase == BEFORE_ERASE)
        return text_format(arena, "(:\n%s\n) || exit\n%s", first, second);
    return text_format(arena, "(:\n%s\n)\nfirst_status=$?\n(:\n%s\n) && exit $first_status", first,
                       second);
}

// A recipe's "post" expects the package's programs, accounts, folders and files in /etc.
static void order_before_post(struct package *package, struct subpackage *subpackage)
{
    const struct subpackage *system = package_find(package, SUFFIX_SYSTEM);
    strings_add_once(package->arena, &subpackage->before_post, package_main(package)->name);
    if (!system || system == subpackage)
        return;
    // "X if X" always holds. It orders the two RPMs, and a node may still lack the system files.
    strings_add_once(package->arena, &subpackage->before_post, system->name);
    package_relate(package, subpackage, REQUIRES,
                   (struct relation){.name = system->name, .only_with = system->name});
}

static void add_scriptlet(struct package *package, const struct system_file *scriptlet)
{
    struct arena *arena = package->arena;
    struct subpackage *subpackage = package_find(package, scriptlet->subpackage);
    // A package that replaces the system's has its system files in the main RPM.
    if (!subpackage && text_equal(scriptlet->subpackage, SUFFIX_SYSTEM))
        subpackage = package_main(package);
    if (!subpackage)
        return;
    struct script *script = script_of(arena, subpackage, phase_of(scriptlet));
    script->shell = script->shell
                        ? joined_scriptlets(arena, script->phase, script->shell, scriptlet->script)
                        : scriptlet->script;
    package_relate(package, subpackage, REQUIRES,
                   (struct relation){.name = "/bin/sh", .supplier = SUPPLIER_BUILD_ROOT});
    if (script->phase == AFTER_INSTALL)
        order_before_post(package, subpackage);
}

static void add_accounts_and_folders(const struct package *package, struct subpackage *subpackage)
{
    struct arena *arena = package->arena;
    struct buffer lua = {.arena = arena};
    note_missing_folders(arena, subpackage);
    if (subpackage->accounts.count)
        buffer_add(&lua, "%srun('systemd-sysusers', '%s')\n", run_function,
                   accounts_path(arena, subpackage));
    create_folders(&lua, subpackage);
    create_folders_of_ghosts(&lua, package, subpackage);
    add_lua(arena, subpackage, AFTER_INSTALL, buffer_text(&lua));
    apply_tmpfiles(arena, subpackage);
}

static void add_for_each_unit(struct arena *arena, struct subpackage *subpackage,
                              enum script_phase phase, const char *body)
{
    const char *lua =
        text_format(arena, "local mark = '%s'\n%s%sfor _, unit in ipairs({ '%s' }) do\n%send\n",
                    scriptlets_unit_mark(arena, subpackage), run_function, unit_functions,
                    strings_join(arena, subpackage->units, "', '"), body);
    add_lua(arena, subpackage, phase, lua);
}

static void add_unit_scripts(struct arena *arena, struct subpackage *subpackage, bool restarts)
{
    bool has_template = strstr(strings_join(arena, subpackage->units, " "), "@.");
    const char *restart =
        has_template ? restart_instances : "  systemctl('try-restart ' .. unit)\n";
    add_for_each_unit(arena, subpackage, BEFORE_INSTALL, before_install);
    add_for_each_unit(arena, subpackage, BEFORE_ERASE,
                      text_format(arena, "%s%s", before_erase, has_template ? stop_instances : ""));
    add_for_each_unit(arena, subpackage, AFTER_TRANSACTION,
                      text_format(arena, "%s%s", after_transaction, restarts ? restart : ""));
}

void scriptlets_add(struct package *package)
{
    struct arena *arena = package->arena;
    FOR_EACH (subpackage, package->subpackages) {
        create_owners(package, *subpackage);
        add_accounts_and_folders(package, *subpackage);
        if ((*subpackage)->units.count)
            add_unit_scripts(arena, *subpackage, package->source->rules.restart);
    }
    FOR_EACH (declared, package->source->rules.system_files)
        if (declared->kind == SYSTEM_FILE_SCRIPTLET)
            add_scriptlet(package, declared);
}
