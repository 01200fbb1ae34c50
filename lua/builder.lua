-- The `b` that a recipe's build(b) receives. It records steps, and runs nothing.
local host = require("host")
local libtool_shortcut = require("libtool")
local schema = require("schema")

---@class Step
---@field phase string
---@field script string

---@class Builder
---@field name string
---@field version string
---@field prefix string
---@field libdir string "lib", unless the variant chose another
---@field private node userdata
---@field private arguments string[] from `configure` and from each feature's spelling
local Builder = {}

-- Out of a recipe's reach, so that a step is checked once, as it is added.
---@type table<Builder, Step[]>
local steps_of = setmetatable({}, { __mode = "k" })

---@param b Builder
---@param method string
local function check_self(b, method)
  if not steps_of[b] then error(("write b:%s with a colon"):format(method), 0) end
end

---@param b Builder
---@param script string
---@param phase string
local function add_step(b, script, phase)
  table.insert(steps_of[b], { phase = phase, script = script })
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

---@param b Builder
---@param command string
---@param extra string[]?
---@return string
local function with_arguments(b, command, extra)
  local line = { command }
  for _, argument in ipairs(b.arguments) do line[#line + 1] = host.quote(argument) end
  for _, argument in ipairs(extra or {}) do line[#line + 1] = b:quote(b:expand(argument)) end
  return table.concat(line, " \\\n  ")
end

local autotools_options = schema.record { configure = schema.texts, make = schema.texts }

---Runs configure, make and make install.
---@param options { configure: string[]?, make: string[]? }? more arguments for each
function Builder:autotools(options)
  check_self(self, "autotools")
  options = checked(autotools_options, options or {}, "b:autotools")
  local make = "make"
  for _, argument in ipairs(options.make or {}) do make = make .. " " .. self:quote(argument) end
  self:sh(with_arguments(self,
    ('./configure --prefix="$PREFIX" --libdir="$PREFIX/%s" --disable-dependency-tracking'):format(self.libdir),
    options.configure), "configure")
  add_step(self, libtool_shortcut, "configure")
  self:sh(make, "build")
  self:sh(make .. ' install DESTDIR="$DESTDIR"', "install")
end

local cmake_options = schema.record { configure = schema.texts }

---Runs cmake, make and make install, in a folder of their own.
---@param options { configure: string[]? }? more arguments for cmake
function Builder:cmake(options)
  check_self(self, "cmake")
  options = checked(cmake_options, options or {}, "b:cmake")
  -- CMake ignores CPPFLAGS, and the build type None keeps our optimisation flags.
  self:sh(with_arguments(self,
    'CFLAGS="$CPPFLAGS $CFLAGS" CXXFLAGS="$CPPFLAGS $CXXFLAGS" FFLAGS="$FCFLAGS" \\\n'
    .. 'cmake -S . -B /build/objects -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=None \\\n'
    .. '  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=' .. self.libdir,
    options.configure), "configure")
  self:sh("make -C /build/objects", "build")
  self:sh('make -C /build/objects install DESTDIR="$DESTDIR"', "install")
end

local methods = {}

---@param name string
---@return function
function methods.__index(_, name)
  return Builder[name] or error(("b has no '%s'%s"):format(name,
    host.did_you_mean(tostring(name), schema.sorted_keys(Builder))), 0)
end

---@param build fun(b: Builder)
---@param facts table the fields of a Builder
---@return Step[]
return function(build, facts)
  local steps = {}
  steps_of[facts] = steps
  build(setmetatable(facts, methods))
  return steps[1] and steps or error("build(b) records no step; call b:sh, b:autotools or b:cmake", 0)
end
