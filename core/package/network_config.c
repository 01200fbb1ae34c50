// A settings file starts with the policy's block. After the block come the settings that the build
// installed at that path, so they stay in force, and their [sections] do not cover the block.
//
// If a node has its own or an edited file, rpm keeps that file and writes ours as .rpmnew. The
// scripts here then put the block into the node's file, and take it out when the policy goes.
#include "package/network_config.h"

#include "util/file.h"
#include "util/path.h"

#include <string.h>

#define BLOCK_END "# End of the network policy. An upgrade rewrites the lines above."
// This turns a line that would override the policy into a comment, which can later be undone.
#define DISPLACED "#displaced by the network policy: "

static const char functions[] =
    "local function read(path)\n"
    "  local file = io.open(path)\n"
    "  return file and file:read('*a'), file and file:close()\n"
    "end\n"
    "local function write(path, text)\n"
    "  local file = assert(io.open(path, 'w'))\n"
    "  assert(file:write(text))\n"
    "  assert(file:close())\n"
    "end\n"
    // Writing in place keeps the file's owner, mode and links. The copy outlives a failed write.
    "local function rewrite(path, old, new)\n"
    "  write(path .. '.before-policy', old)\n"
    "  write(path, new)\n"
    "  os.remove(path .. '.before-policy')\n"
    "end\n"
    "local function without_policy(text)\n"
    "  text = text:gsub('" NETWORK_FILE_HEADING ".-" BLOCK_END "\\n', '')\n"
    "  text = text:gsub('" NETWORK_FILE_HEADING "[^\\n]*\\n', '')\n"
    "  return (text:gsub('" DISPLACED "', ''))\n"
    "end\n";

// rpm keeps Lua's globals during a transaction. One tells the erase script of the package that is
// being replaced that this file has a policy again.
static const char enforce_function[] =
    "local function enforce(path, block, keys)\n"
    "  _G['policy in ' .. path] = true\n"
    "  local old = read(path) or ''\n"
    "  local new = block .. without_policy(old):gsub('[^\\n]+', function(line)\n"
    "    local setting = line:gsub('^%s*export ', ''):gsub('^%s*setenv (%S+) ', '%1=')\n"
    "    local key = setting:match('^%s*([%w_]+)%s*=')\n"
    "    if key and keys:lower():find(' ' .. key:lower() .. ' ', 1, true) then\n"
    "      return '" DISPLACED "' .. line\n"
    "    end\n"
    "  end)\n"
    "  if new ~= old then\n"
    "    rewrite(path, old, new)\n"
    "    print('the network policy was merged into ' .. path)\n"
    "  end\n"
    "end\n";

// By now rpm has renamed an edited file to .rpmsave, unless another package has taken it over.
static const char withdraw_function[] =
    "local function withdraw(path)\n"
    "  if _G['policy in ' .. path] then return end\n"
    "  local kept = read(path)\n"
    "  local old = kept or read(path .. '.rpmsave')\n"
    "  if not old or without_policy(old) == old then return end\n"
    "  if not kept then os.rename(path .. '.rpmsave', path) end\n"
    "  rewrite(path, old, without_policy(old))\n"
    "end\n";

static bool sets_any(const char *line, strings keys)
{
    line += strspn(line, " \t");
    size_t length = strcspn(line, " \t=");
    FOR_EACH (key, keys)
        if (strlen(*key) == length && strncasecmp(line, *key, length) == 0)
            return true;
    return false;
}

// What the package's build installed at the file's path; "" if nothing, and NULL on failure.
static const char *installed_text(const struct package *package, const struct network_file *file,
                                  struct error *error)
{
    FOR_EACH (build, package->source->settings_builds) {
        const char *path = path_join(package->arena, (*build)->tree, file->path + 1);
        if ((*build)->node == file->node && path_exists(path))
            return file_read(package->arena, path, NULL, error);
    }
    return "";
}

static const char *after_block(struct arena *arena, const char *block, const char *installed,
                               strings keys)
{
    struct buffer text = {.arena = arena};
    buffer_add(&text, "%s", block);
    while (*installed) {
        size_t length = strcspn(installed, "\n");
        length += installed[length] == '\n';
        const char *line = text_slice(arena, installed, length);
        buffer_add(&text, "%s%s", sets_any(line, keys) ? DISPLACED : "", line);
        installed += length;
    }
    return buffer_text(&text);
}

static const char *lua_string(struct arena *arena, const char *text)
{
    text = text_replace(arena, text_replace(arena, text, "\\", "\\\\"), "'", "\\'");
    return text_format(arena, "'%s'", text_replace(arena, text, "\n", "\\n"));
}

bool network_config_add(struct package *package, struct error *error)
{
    struct arena *arena = package->arena;
    struct subpackage *subpackage = package_main(package);
    struct buffer install = {.arena = arena}, erase = {.arena = arena};
    buffer_add(&install, "%s%s", functions, enforce_function);
    buffer_add(&erase, "%s%s", functions, withdraw_function);
    FOR_EACH (file, package->source->settings) {
        const char *installed = installed_text(package, file, error);
        if (!installed)
            return false;
        const char *block = text_format(arena, "%s" BLOCK_END "\n", file->text);
        const char *text = after_block(arena, block, installed, file->keys);
        package_add_text(package, subpackage, file->path, text)->flags = FILE_CONFIG;
        const char *path = lua_string(arena, file->path);
        buffer_add(&install, "enforce(%s, %s, ' %s ')\n", path, lua_string(arena, block),
                   strings_join(arena, file->keys, " "));
        buffer_add(&erase, "withdraw(%s)\n", path);
    }
    if (package->source->settings.count) {
        PUSH(arena, subpackage->scripts, {AFTER_INSTALL, .lua = buffer_text(&install)});
        PUSH(arena, subpackage->scripts, {AFTER_ERASE, .lua = buffer_text(&erase)});
    }
    return true;
}
