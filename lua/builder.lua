-- The `b` that a recipe's build(b) receives. It records steps, and runs nothing.
local host = require("host")
local libtool_shortcut = require("libtool")
local schema = require("schema")
local switches = require("switches")

---@class Step
---@field phase string
---@field script string

---@class Recording
---@field [integer] Step
---@field switches Switch[] from `configure` and from each feature's `on` or `off`
---@field passes_switches boolean? b:autotools, b:cmake or b:meson was called

---@class Builder
---@field name string
---@field version string
---@field prefix string
---@field libdir string "lib", unless the variant chose another
---@field compiler_ldflags string the linker flags that find the compiler's run-time libraries; "" if none are needed
---@field private compiler_prefix string "" for a compiler from the build root
---@field private node userdata
local Builder = {}

-- A recipe cannot reach this table, so a step cannot change after it has been checked.
---@type table<Builder, Recording>
local recordings = setmetatable({}, { __mode = "k" })

---@param b Builder
---@param method string
local function check_self(b, method)
  if not recordings[b] then error(("write b:%s with a colon"):format(method), 0) end
end

---@param b Builder
---@param script string? nil adds no step
---@param phase string
local function add_step(b, script, phase)
  if script then table.insert(recordings[b], { phase = phase, script = script }) end
end

---@param check Check
---@param value any
---@param name string
---@return any
local function checked(check, value, name)
  local plain, fault = check(value, name)
  return plain or error(fault, 0)
end

---Adds shell text, which stops at its first failing command.
---@param script string
---@param phase string? the name shown while it runs; "build" by default
function Builder:sh(script, phase)
  check_self(self, "sh")
  phase = checked(schema.text, phase or "build", "the phase")
  if not phase:find("^[%w_-]+$") then error("a phase is one word, such as \"install\"", 0) end
  add_step(self, checked(schema.text, script, "b:sh's script"), phase)
end

---@param when string as in ">=5 +cuda"
---@return boolean
function Builder:matches(when)
  check_self(self, "matches")
  return host.matches(self.node, checked(schema.text, when, "b:matches's argument"))
end

---Fills in {prefix}, {lib}, and a dependency's {NAME.prefix}, {NAME.include}, {NAME.lib} or {NAME.stubs}.
---@param text string
---@return string
function Builder:expand(text)
  check_self(self, "expand")
  return host.expand(self.node, checked(schema.text, text, "b:expand's argument"))
end

---@param text string
---@return string word one word for the shell
function Builder:quote(text)
  check_self(self, "quote")
  return host.quote(checked(schema.text, text, "b:quote's argument"))
end

---Returns the recipe's switches, then those that build(b) gives, then those of later amendments.
---@param b Builder
---@param given string[]?
---@return Switch[]
local function take_switches(b, given)
  local recording, list, late = recordings[b], {}, {}
  recording.passes_switches = true
  for _, switch in ipairs(recording.switches) do table.insert(switch.amends_build and late or list, switch) end
  for _, text in ipairs(given or {}) do list[#list + 1] = { text = b:expand(text) } end
  return table.move(late, 1, #late, #list + 1, list)
end

---@param command string
---@param list Switch[]
---@return string
local function with_switches(command, list)
  local line = { command }
  for _, switch in ipairs(list) do line[#line + 1] = host.quote(switch.text) end
  return table.concat(line, " \\\n  ")
end

local autotools_options = schema.record { configure = switches.check, make = schema.texts }

---Runs configure, make and make install.
---@param options { configure: string[]?, make: string[]? }? more arguments for each
function Builder:autotools(options)
  check_self(self, "autotools")
  options = checked(autotools_options, options or {}, "b:autotools")
  local make = "make"
  for _, argument in ipairs(options.make or {}) do make = make .. " " .. self:quote(argument) end
  local list = take_switches(self, options.configure)
  self:sh(with_switches(
    ('./configure --prefix="$PREFIX" --libdir="$PREFIX/%s" --disable-dependency-tracking'):format(self.libdir),
    list), "configure")
  add_step(self, switches.autoconf_check(list), "configure")
  add_step(self, libtool_shortcut(self.compiler_prefix ~= ""), "configure")
  self:sh(make, "build")
  self:sh(make .. ' install DESTDIR="$DESTDIR"', "install")
end

local CMAKE_LOG <const> = "/build/objects/cmake.log"
-- A pipeline has the exit code of its last command, so cmake's own goes through a file.
local CMAKE_WITH_LOG <const> = [[
mkdir -p /build/objects
{
status=0
%s 2>&1 || status=$?
echo $status >/build/objects/cmake.status
} | tee %s
exit "$(cat /build/objects/cmake.status)"]]

local configure_options = schema.record { configure = switches.check }

---Runs cmake, make and make install, in a folder of their own.
---@param options { configure: string[]? }? more arguments for cmake
function Builder:cmake(options)
  check_self(self, "cmake")
  options = checked(configure_options, options or {}, "b:cmake")
  local list = take_switches(self, options.configure)
  -- CMake ignores CPPFLAGS, and the build type None keeps our optimisation flags.
  local cmake = with_switches(
    'CFLAGS="$CPPFLAGS $CFLAGS" CXXFLAGS="$CPPFLAGS $CXXFLAGS" FFLAGS="$FCFLAGS" \\\n'
    .. 'cmake -S . -B /build/objects -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=None \\\n'
    .. '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=' .. self.libdir,
    list)
  self:sh(CMAKE_WITH_LOG:format(cmake, CMAKE_LOG), "configure")
  add_step(self, switches.cmake_check(list, CMAKE_LOG), "configure")
  self:sh("make -C /build/objects", "build")
  self:sh('make -C /build/objects install DESTDIR="$DESTDIR"', "install")
end

-- Meson before 0.60 only warns of an option that the project lacks.
local MESON_CHECK <const> = [[
if grep 'WARNING: Unknown options' /build/objects/meson-logs/meson-log.txt; then exit 1; fi]]

---Runs meson setup, ninja and meson install, in a folder of their own.
---@param options { configure: string[]? }? more arguments for meson setup
function Builder:meson(options)
  check_self(self, "meson")
  options = checked(configure_options, options or {}, "b:meson")
  -- The build type plain keeps our optimisation flags.
  self:sh(with_switches(
    'FFLAGS="$FCFLAGS" meson setup /build/objects --wrap-mode=nodownload -Dbuildtype=plain \\\n'
    .. '  -Ddefault_library=shared -Dprefix="$PREFIX" -Dlibdir=' .. self.libdir,
    take_switches(self, options.configure)), "configure")
  self:sh(MESON_CHECK, "configure")
  self:sh("ninja -C /build/objects", "build")
  self:sh("meson install -C /build/objects --no-rebuild", "install")
end

local methods = {}

---@param name string
---@return function
function methods.__index(_, name)
  return Builder[name] or error(("b has no '%s'%s"):format(name,
    host.did_you_mean(tostring(name), schema.sorted_keys(Builder))), 0)
end

---@param build fun(b: Builder)
---@param b table the fields of a Builder
---@param recipe_switches Switch[]
---@return Recording
return function(build, b, recipe_switches)
  local recording = { switches = recipe_switches }
  recordings[b] = recording
  build(setmetatable(b, methods))
  return recording[1] and recording or error("build(b) records no step; call b:sh, b:autotools, b:cmake or b:meson", 0)
end
