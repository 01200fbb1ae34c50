std = "lua54"
max_line_length = 120

-- Recipes, variants and sandboxes see only the language's words, and `hpcbuild lint` checks those.
local recipe_language = { ignore = { "113" }, globals = { "build", "noarch" } }
files["recipes"] = recipe_language
files["sandboxes"] = recipe_language
files["tests/acceptance/suites"] = recipe_language
