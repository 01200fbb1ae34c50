// They are in rpm's own Lua, so that they also run in an image that has no shell yet.
#include "package/scriptlets.h"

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

// The package that had the unit is erased after ours is installed, and would then stop, restart or
// disable it.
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

static const char after_transaction[] =
    "  local guarded = read(guard(unit))\n"
    "  if guarded then\n"
    "    os.remove(guard(unit))\n"
    "    os.remove(guard(unit):match('(.*)/'))\n"
    "    if guarded:find('was enabled') then systemctl('enable ' .. unit) end\n"
    "  end\n"
    "  systemctl('daemon-reload')\n";

static const char before_erase[] = "  if tonumber(arg[2]) == 0 and not is_foreign(unit) then\n"
                                   "    systemctl('--no-reload disable --now ' .. unit)\n"
                                   "  end\n";

const char *scriptlets_unit_mark(struct arena *arena, const struct part *part)
{
    return text_format(arena, "# Packaged as %s.", part->name);
}

static void add_for_units(struct buffer *spec, const struct part *part, const char *section,
                          const char *body, const char *more)
{
    buffer_add(spec,
               "\n%%%s -n %s -p <lua>\nlocal mark = '%s'\n%s%sfor _, unit in ipairs({ '%s' }) do\n"
               "%s%send\n",
               section, part->name, scriptlets_unit_mark(spec->arena, part), run_function,
               unit_functions, strings_join(spec->arena, part->units, "', '"), body, more);
}

void scriptlets_add(struct buffer *spec, const struct part *part, bool restart)
{
    if (part->accounts_files.count || part->folders_files.count)
        buffer_add(spec, "\n%%post -n %s -p <lua>\n%s", part->name, run_function);
    FOR_EACH (file, part->accounts_files)
        buffer_add(spec, "run('systemd-sysusers', '%s')\n", *file);
    FOR_EACH (file, part->folders_files)
        buffer_add(spec, "run('systemd-tmpfiles', '--create %s')\n", *file);
    if (!part->units.count)
        return;
    add_for_units(spec, part, "pre", before_install, "");
    add_for_units(spec, part, "preun", before_erase, "");
    add_for_units(spec, part, "posttrans", after_transaction,
                  restart ? "  systemctl('try-restart ' .. unit)\n" : "");
}
