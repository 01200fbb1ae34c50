-- Carries out an amendment's `remove`, by dropping declarations before the C code reads them.
local host = require("host")
local schema = require("schema")
local words = require("words").recipe

---A `depends` or `conflicts` is named by its whole spec, or by its package alone.
---@param word string
---@param subject string
---@param name string
---@return boolean
local function is_named(word, subject, name)
  local takes_spec = word == "depends" or word == "conflicts"
  return subject == name or takes_spec and subject:match("^%s*([%w_-]+)") == name
end

---Drops one subject from a layer. A declaration with a list of subjects keeps the others.
---@param layer Declaration[]
---@param word string
---@param name string? nil drops every declaration of the word
---@param kept table<string, true> receives the subjects that stay
---@return boolean found
local function drop(layer, word, name, kept)
  local found = false
  for index = #layer, 1, -1 do
    local declaration = layer[index]
    if declaration.word == word then
      local subjects = type(declaration.subject) == "table" and declaration.subject or { declaration.subject }
      for position = name and #subjects or 0, 1, -1 do
        if is_named(word, subjects[position], name) then
          found = table.remove(subjects, position) ~= nil
        else
          kept[subjects[position]] = true
        end
      end
      if not name or #subjects == 0 then table.remove(layer, index) end
      found = found or not name
    end
  end
  return found
end

---@param earlier Declaration[][]
---@param word string
---@param name string?
---@return string? fault
local function remove(earlier, word, name)
  if not words[word] then
    return ("remove takes a recipe's word, not '%s'%s"):format(word, host.did_you_mean(word, schema.sorted_keys(words)))
  end
  if name and not words[word].subject then return ('%s has no names; write only: remove "%s"'):format(word, word) end
  local found, kept = false, {}
  for _, layer in ipairs(earlier) do found = drop(layer, word, name, kept) or found end
  if found then return nil end
  local hint = name and host.did_you_mean(name, schema.sorted_keys(kept)) or ""
  return ("the recipe has no %s%s to remove%s"):format(word, name and (' "%s"'):format(name) or "",
    hint ~= "" and hint or "; delete this line if the recipe has changed")
end

---Applies the amendment's `remove` words to the layers before it, and appends its other words as a new layer.
---@param layers Declaration[][] the recipe's own words, then each amendment's
---@param amendment Declaration[]
---@return { text: string, file: string, line: integer }? fault
return function(layers, amendment)
  local layer = {}
  for _, declaration in ipairs(amendment) do
    if declaration.word == "remove" then
      local names = declaration.fields
      for index = 1, names and #names or 1 do
        local fault = remove(layers, declaration.subject, names and names[index])
        if fault then return { text = fault, file = declaration.file.name, line = declaration.line } end
      end
    else
      layer[#layer + 1] = declaration
    end
  end
  layers[#layers + 1] = layer
end
