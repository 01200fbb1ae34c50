-- Runs a recipe, variant, sandbox or matrix file, and returns what it declared.
local host = require("host")
local library = require("library")
local schema = require("schema")
local words = require("words")

---@class File
---@field name string as shown to the user
---@field folder string absolute

---@class Declaration
---@field word string
---@field subject any
---@field fields any
---@field file File
---@field line integer

local declare = {}

-- Lua shortens long file names in its messages. So each file runs under the name "file#N", where N
-- is its index in this list.
---@type File[]
local files = {}

---@type { kind: string, found: Declaration[] }?
local reading

---Handles every error in a call into Lua, and starts its message with the user's file and line.
---@param message any
---@return string
function declare.locate(message)
  if type(message) ~= "string" then message = "error() was called without a text" end
  message = message:sub(1, 1000):gsub("stack overflow$", "%0; is there an endless recursion?")
  local number, rest = message:match("^file#(%d+)(:.*)")
  local named = number and files[tonumber(number)]
  if named then return named.name .. rest end
  local running, line = host.caller()
  if not running then return message end
  return ("%s:%d: %s"):format(files[running].name, line, message:gsub("^[^\n]-%.lua:%d+: ", ""))
end

---@param check Check
---@param value any
---@param name string
---@return any
local function checked(check, value, name)
  local plain, fault = check(value, name)
  if fault then error(fault, 0) end
  return plain
end

---@param name string
---@return Declaration
local function add(name)
  if not reading then error(("'%s' cannot be used inside a function"):format(name), 0) end
  local running, line = host.caller()
  if not running then error(("drop the 'return' before %s"):format(name), 0) end
  local declaration = { word = name, file = files[running], line = line }
  reading.found[#reading.found + 1] = declaration
  return declaration
end

---@param name string
---@param word Word
---@return function
local function word_function(name, word)
  return function(first, extra)
    if extra ~= nil then error(('write it as: %s "..." { ... }'):format(name), 0) end
    if word.assigned then error(("write it as: %s = true"):format(name), 0) end
    local declaration = add(name)
    local function take_fields(fields)
      if not word.fields then error(name .. " takes no fields", 0) end
      declaration.fields = checked(word.fields, fields, name)
    end
    if not word.subject then return take_fields(first) end
    declaration.subject = checked(word.subject, first, "what follows " .. name)
    return take_fields
  end
end

---@type table<string, table<string, function>>
local word_functions = {}
for kind, kind_words in pairs(words) do
  word_functions[kind] = {}
  for name, word in pairs(kind_words) do word_functions[kind][name] = word_function(name, word) end
end

local withheld = {
  io = true, os = true, load = true, require = true, dofile = true, loadfile = true, debug = true,
  print = true, pcall = true, next = true, coroutine = true, setmetatable = true,
}

---@param name string
---@return string
local function unknown_word(name)
  if withheld[name] then
    return ("'%s' is not available: these files only declare, the same way on every machine"):format(name)
  end
  if not reading then return ("'%s' is not defined"):format(name) end
  local hint = host.did_you_mean(name, schema.sorted_keys(words[reading.kind]))
  for _, kind in ipairs(schema.sorted_keys(words)) do
    if words[kind][name] then hint = ("; it belongs in a %s"):format(kind) end
  end
  return ("unknown word '%s' in a %s%s"):format(name, reading.kind, hint)
end

local globals = {}

---@param environment table
---@param name string
---@return any
function globals.__index(environment, name)
  local word = reading and word_functions[reading.kind][name]
  if word then return word end
  local value = library(name) or error(unknown_word(tostring(name)), 0)
  rawset(environment, name, value)
  return value
end

---@param name string
---@param value any
function globals.__newindex(_, name, value)
  if name == "build" and reading and reading.kind == "recipe" then
    add("build").fields = checked(schema.callback, value, "build")
  elseif reading and (words[reading.kind][name] or {}).assigned then
    add(name).subject = checked(words[reading.kind][name].subject, value, name)
  elseif reading and words[reading.kind][name] then
    error(("write '%s' without '=', as in: %s \"...\""):format(name, name), 0)
  else
    error(("unknown word '%s'%s"):format(name,
      host.did_you_mean(name, { "build" }):match(".+") or "; put 'local' before a name of your own"), 0)
  end
end

---@param kind "recipe"|"variant"|"sandbox"|"matrix"
---@param body function
---@return Declaration[]
function declare.run(kind, body)
  local found = {}
  reading = { kind = kind, found = found }
  local _ <close> = setmetatable({}, { __close = function() reading = nil end })
  body()
  return found
end

---@param kind "recipe"|"variant"|"sandbox"|"matrix"
---@param text string
---@param name string
---@param folder string
---@return Declaration[]
function declare.file(kind, text, name, folder)
  files[#files + 1] = { name = name, folder = folder }
  -- Text that was copied from a web page often has no-break spaces. They count as spaces.
  local plain = text:find("\194\160", 1, true) and text:gsub("\194\160", " ") or text
  local body, fault = load(plain, "=file#" .. #files, "t", setmetatable({}, globals))
  if body then return declare.run(kind, body) end
  if fault:find("<\\226>", 1, true) then
    fault = fault:gsub(": .*", ': a typographic quote or dash; retype it as plain " or -')
  elseif fault:find("<\\27>", 1, true) then
    fault = fault:gsub(": .*", ": a terminal's colour code; delete it")
  elseif fault:find("<\\%d+>") then
    fault = fault:gsub(": .*", ": outside quotes and comments, only plain ASCII characters can stand")
  elseif fault:find("near '#'", 1, true) then
    fault = fault .. "; a comment starts with --"
  elseif fault:find("near '%d") then
    fault = fault .. "; a version goes in quotes"
  elseif fault:find("'}' expected", 1, true) then
    fault = fault .. "; is a comma missing?"
  elseif fault:find("C stack overflow", 1, true) then
    fault = ("file#%d:1: something in this file is nested more than about 190 deep"):format(#files)
  elseif not fault:find("^file#") then
    fault = ("file#%d:1: %s"):format(#files, fault)
  end
  error(fault, 0)
end

return declare
