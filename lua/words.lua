-- The words of each kind of file, and their fields. core/recipes/read_*.c turns them into structs.
local schema = require("schema")
local switches = require("switches").check
local text, texts, boolean, record = schema.text, schema.texts, schema.boolean, schema.record

---A word is written as `word SUBJECT { FIELDS }`, or as `word { FIELDS }` if it takes no subject.
---@class Word
---@field subject Check?
---@field fields Check?
---@field assigned boolean? the word is written as `word = SUBJECT`

---@param base table<string, Check>
---@param more table<string, Check>
---@return Check
local function extended(base, more)
  for key, check in pairs(base) do more[key] = check end
  return record(more)
end

local source = {
  url = text, mirrors = texts, sha256 = schema.one_or_more(schema.hex(64)), git = text, commit = schema.hex(40),
  path = text, apt = text, suite = text, inside = text, prepare = text, system = texts,
}
local rule = { when = text, because = text, see = text, inferred = boolean }
local part = schema.choice { "major", "minor", "patch" }
local abi = { breaks = part, grows = part }
local system_file = { subpackage = text, when = text }
local system = { debian = texts, el = texts, suse = texts, libraries = texts, headers = texts }

---@type table<string, table<string, Word>>
local words = {}

words.recipe = {
  summary = { subject = text },
  description = { subject = text },
  license = { subject = text },
  homepage = { subject = text },
  release = {
    subject = text,
    fields = extended(source, {
      fallback = schema.one_or_more(record(source)), date = text, advisory = text, built = boolean,
    }),
  },
  upstream = { fields = record { git = text, tag = text, url = text } },
  source = {
    subject = text,
    fields = record {
      url = text, mirrors = texts, sha256 = source.sha256, git = text, commit = source.commit, path = text,
      apt = text, suite = text, inside = text, into = text, unpack = boolean, when = text,
    },
  },
  feature = {
    subject = text,
    fields = record {
      about = text, when = text, default = boolean, on = switches, off = switches,
      proof = texts, proof_command = text,
    },
  },
  depends = {
    subject = text,
    fields = extended(rule, {
      kind = schema.choice { "link", "dlopen", "run", "build" },
      each = boolean, opens = text, from = texts, symbols = texts, abi = record(abi),
    }),
  },
  conflicts = { subject = text, fields = record(rule) },
  system = { subject = text, fields = extended(system, { when = text }) },
  compiler_bound = { fields = record { because = text } },
  abi = { fields = extended(abi, { when = text }) },
  patch = { subject = text, fields = record { when = text, strip = schema.count, fixes = texts } },
  advisory = {
    subject = text,
    fields = record {
      severity = schema.choice { "low", "moderate", "important", "critical" }, about = text, see = text, when = text,
      rebuild = boolean,
    },
  },
  upgrade = { fields = record { from = text, because = text, when = text } },
  configure = { subject = switches, fields = record { when = text, because = text, optional = boolean } },
  flags = {
    fields = record {
      cflags = schema.compiler_flags, cxxflags = schema.compiler_flags, fcflags = schema.compiler_flags,
      cppflags = schema.compiler_flags, ldflags = schema.compiler_flags, when = text, because = text,
    },
  },
  unharden = { subject = texts, fields = record { when = text, because = text } },
  subpackage = {
    subject = text,
    fields = record {
      summary = text, files = texts, feature = text, needs = texts, recommended = boolean, retired = boolean,
      description = text, license = text, noarch = boolean, when = text,
    },
  },
  noarch = { subject = schema.boolean_as_text, assigned = true },
  file = {
    subject = texts,
    fields = record {
      owner = text, group = text, mode = text, config = schema.boolean_or("replace"), ghost = boolean,
      folder = boolean, omit = boolean, because = text, when = text,
    },
  },
  scriptlet = { subject = text, fields = extended(system_file, { run = text, because = text }) },
  account = { subject = text, fields = extended(system_file, { home = text }) },
  folder = { subject = texts, fields = extended(system_file, { owner = text, group = text, mode = text }) },
  config_file = { subject = texts, fields = extended(system_file, { from = text, mode = text }) },
  service = { subject = texts, fields = extended(system_file, { from = text }) },
  expose = { subject = texts, fields = record { into = text, when = text } },
  requires_rpm = { subject = texts, fields = record(system_file) },
  recommends_rpm = { subject = texts, fields = record(system_file) },
  conflicts_rpm = { subject = texts, fields = record(system_file) },
  provides_rpm = { subject = texts, fields = record(system_file) },
  obsoletes_rpm = { subject = texts, fields = record(system_file) },
  modulefile = { fields = record { set = texts, prepend = texts, family = text, when = text } },
  spack = {
    fields = record { name = schema.text_or_false, features = texts, variants = texts, provides = texts, when = text },
  },
  installed = {
    fields = record {
      prefixes = texts, headers = texts, libraries = texts, stubs = texts, files = texts,
      version_file = text, version = schema.callback, rpm = text,
    },
  },
  driver = { subject = texts },
  waive = {
    subject = text,
    fields = record { files = texts, names = texts, because = text, when = text },
  },
  plugins = { subject = texts, fields = record { hosts = texts, when = text } },
  smoke_test = { subject = text, fields = record { when = text } },
  test = {
    subject = text,
    fields = record { run = text, files = texts, needs = texts, system = texts, timeout = schema.count, when = text },
  },
  network_settings = { fields = record { file = text, environment = boolean, when = text } },
  network_path = {
    subject = text,
    fields = record {
      ports = schema.choice { "ip", "rdma", "all" }, libraries = texts,
      deny = texts, allow = texts, by_prefix = boolean, displaces = texts,
      off = texts, because = text, when = text,
    },
  },
  amend = { subject = text, fields = schema.callback },
  remove = { subject = text, fields = texts },
}

words.variant = {
  summary = { subject = text },
  extends = { subject = text },
  builds_on = { subject = text },
  stack = { subject = texts },
  constrain = { subject = texts },
  with = { subject = texts },
  without = { subject = texts },
  cpu = { subject = text },
  vendor = { subject = text },
  external = {
    subject = text,
    fields = record {
      prefix = text, from = text, version = text, rpm = schema.text_or_false, epoch = schema.count,
    },
  },
  compiler = {
    subject = text,
    fields = record {
      prefix = text, cc = text, cxx = text, fc = text, system = texts, rpm = schema.text_or_false, module = text,
      binutils = text, version = text,
    },
  },
  package = {
    subject = text,
    fields = record {
      name = text, prefix = text, libdir = text, release_min = schema.count, epoch = schema.count,
      provides = texts, obsoletes = texts, uid = schema.count, restart = boolean,
    },
  },
  build_against = { subject = texts },
  node_class = {
    subject = text,
    fields = record { inventory = text, repositories = texts, install = texts },
  },
  network = { fields = record { avoid_ports = texts, ports = texts, avoid_libraries = texts } },
  modules = { fields = record { root = text, name = text, hierarchy = boolean } },
  accept = { subject = text, fields = record { because = text } },
  amend = words.recipe.amend,
}

words.sandbox = {
  summary = { subject = text },
  extends = { subject = text },
  dist = { subject = text },
  tarball = { fields = record { url = text, mirrors = texts, path = text, sha256 = schema.hex(64) } },
  mmdebstrap = { fields = record { suite = text } },
  dnf = { fields = record { releasever = text } },
  repository = {
    subject = text, fields = record { url = text, key = schema.text_or_false, signed = text, suite = text },
  },
  packages = { subject = texts },
  etc = { subject = texts },
  base = { subject = texts },
  provides = { subject = text, fields = record(system) },
}

local cell = { variant = texts, features = texts, versions = texts, sandbox = texts, architecture = texts }

words.matrix = {
  axes = { fields = record(cell) },
  include = { fields = record(cell) },
  exclude = { fields = record(cell) },
  unresolvable = { fields = record(cell) },
  runner = { subject = texts, fields = record(cell) },
}

return words
