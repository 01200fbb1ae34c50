-- Checks the values that users give to words and fields. words.lua says which check each field has.
local did_you_mean = require("host").did_you_mean

---A check returns the value in the form that the C code reads, or else nil and an error message.
---@alias Check fun(value: any, name: string): any, string?

local schema = {}

---@param map table
---@return string[]
function schema.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = tostring(key) end
  table.sort(keys)
  return keys
end

---@param map table
---@return integer
local function size(map)
  local count = 0
  for _ in pairs(map) do count = count + 1 end
  return count
end

---@param value any
---@param name string
---@param wanted string
---@return nil, string
local function refuse(value, name, wanted)
  if type(value) == "number" and wanted:find("text") then
    return nil, ("%s must be %s: put it in quotes"):format(name, wanted)
  end
  if value == nil then return nil, ("%s must be %s, and is missing"):format(name, wanted) end
  return nil, ("%s must be %s, not a %s"):format(name, wanted, type(value))
end

-- The C code copies a text each time that it is declared. Lua's memory limit does not count those
-- copies, so they have limits of their own.
local MOST_TEXTS <const>, MOST_MIB <const> = 20000, 2
local texts_left, bytes_left = 0, 0

---Resets the limits on declared texts, before a file or function runs.
function schema.begin()
  texts_left, bytes_left = MOST_TEXTS, MOST_MIB << 20
end

---@type Check
function schema.text(value, name)
  if type(value) ~= "string" then return refuse(value, name, "text") end
  texts_left, bytes_left = texts_left - 1, bytes_left - #value
  if texts_left < 0 or bytes_left < 0 then
    return nil, ("stopped at the limit of %d texts or %d MiB declared; is there an endless loop?")
      :format(MOST_TEXTS, MOST_MIB)
  end
  if not utf8.len(value) or value:find("\0", 1, true) then
    return nil, name .. " is not UTF-8 text; save the file as UTF-8"
  end
  return value
end

---Accepts a list of texts. A single text counts as a list with one item.
---@type Check
function schema.texts(value, name)
  if type(value) == "string" then value = { value } end
  if type(value) ~= "table" then return refuse(value, name, "text or a list of texts") end
  local list = {}
  for index, item in ipairs(value) do
    local text, fault = schema.text(item, "each item of " .. name)
    if not text then return nil, fault end
    list[index] = text
  end
  if size(value) ~= #list then
    return nil, name .. ' must be a plain list, as in { "a", "b" }'
  end
  return list
end

---Returns an error message if the text has a flag that compiles for the build host's own CPU.
---@param text string
---@return string?
function schema.native_flag_fault(text)
  local flag = text:match("%-m%l+=native") or text:match("%-x[Hh][Oo][Ss][Tt]%f[%W]") or text:match("%-tp[= ]native")
    or text:match("%-tp[= ]host")
  return flag and flag .. " means the CPU of whichever host builds, and older nodes would crash; "
    .. 'name the oldest CPU in the variant, as in: cpu "x86-64-v3"'
end

---@type Check
function schema.compiler_flags(value, name)
  local text, fault = schema.text(value, name)
  fault = fault or schema.native_flag_fault(text)
  if fault then return nil, fault end
  return text
end

---@type Check
function schema.boolean(value, name)
  if type(value) == "boolean" then return value end
  return nil, name .. " must be true or false, without quotes"
end

---The C code reads every subject as text, so this check returns "true" or "false".
---@type Check
function schema.boolean_as_text(value, name)
  local _, fault = schema.boolean(value, name)
  return not fault and tostring(value) or nil, fault
end

---@param choice string
---@return Check
function schema.boolean_or(choice)
  return function(value, name)
    if type(value) == "boolean" or value == choice then return value end
    return nil, ('%s must be true, false or "%s"'):format(name, choice)
  end
end

---@type Check
function schema.count(value, name)
  if math.type(value) == "integer" and value >= 0 and value < 1 << 30 then return value end
  return nil, name .. " must be a whole number, 0 or more, without quotes"
end

---@type Check
function schema.callback(value, name)
  if type(value) == "function" then return value end
  return refuse(value, name, "a function")
end

---@type Check
function schema.text_or_false(value, name)
  if value == false then return false end
  return schema.text(value, name)
end

---@param digits integer
---@return Check
function schema.hex(digits)
  return function(value, name)
    -- Most checksums need no trimming and no change of case, and a recipe has many of them.
    if type(value) == "string" and #value == digits and value:find("^[0-9a-f]*$") then return value end
    local hex = type(value) == "string" and value:match("^%s*(%x+)%s*$")
    if hex and #hex == digits then return hex:lower() end
    return nil, ("%s must be %d hexadecimal digits in quotes"):format(name, digits)
  end
end

---The check returns the position of the value among the choices, counted from 1.
---@param choices string[]
---@return Check
function schema.choice(choices)
  return function(value, name)
    for position, choice in ipairs(choices) do
      if value == choice then return position end
    end
    local hint = type(value) == "string" and did_you_mean(value, choices) or ""
    return nil, ('%s must be one of "%s"%s'):format(name, table.concat(choices, '", "'), hint)
  end
end

---@param value table
---@param fields table<string, Check>
---@param name string
---@return string?
local function unknown_field(value, fields, name)
  local known = schema.sorted_keys(fields)
  for _, key in ipairs(schema.sorted_keys(value)) do
    if not fields[key] then
      local hint = did_you_mean(key, known)
      if hint == "" then hint = "; its fields are " .. table.concat(known, ", ") end
      if tonumber(key) then return ("%s takes fields, as in name = value%s"):format(name, hint) end
      return ("%s has no field '%s'%s"):format(name, key, hint)
    end
  end
end

---@param fields table<string, Check>
---@return Check
function schema.record(fields)
  return function(value, name)
    if type(value) ~= "table" then return refuse(value, name, "given fields in { }") end
    local plain, first_key, first_fault = {}, nil, nil
    for key, given in pairs(value) do
      if not fields[key] then return nil, unknown_field(value, fields, name) end
      local checked, fault = fields[key](given, key)
      plain[key] = checked
      -- The order of pairs varies between runs, so report the bad field whose name sorts first.
      if fault and (not first_key or key < first_key) then first_key, first_fault = key, fault end
    end
    if first_fault then return nil, first_fault end
    return plain
  end
end

---Accepts a list of values that pass `check`. A single value counts as a list with one item.
---@param check Check
---@return Check
function schema.one_or_more(check)
  return function(value, name)
    if type(value) ~= "table" or not value[1] then
      local plain, fault = check(value, name)
      return not fault and { plain } or nil, fault
    end
    if size(value) ~= #value then return nil, name .. " is either one value or a list of them" end
    local list = {}
    for index, item in ipairs(value) do
      local plain, fault = check(item, name)
      if fault then return nil, fault end
      list[index] = plain
    end
    return list
  end
end

return schema
