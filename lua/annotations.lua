---@meta
-- The recipe language, for lua-language-server. hpcbuild never runs this file; a test keeps it in
-- step with words.lua.
-- luacheck: allow defined top, ignore 131 212

---@alias Texts string|string[]
---@alias VersionPart "major"|"minor"|"patch"

---@class When
---@field when string? a spec without a name, as in ">=5 +cuda"

---@class Upstream
---@field git string? the repository that has a tag for each release
---@field tag string? how a tag spells a version, with {version}, {major}, {minor} or {patch}
---@field url string? a release's archive, with the same placeholders

---@class Source
---@field url string? https://, http:// or file://
---@field mirrors Texts? more URLs of the same bytes
---@field sha256 Texts? a list, if upstream has uploaded the archive again
---@field git string? a repository's URL; needs commit
---@field commit string? 40 digits
---@field path string? a file or folder, relative to this file
---@field apt string? a Debian source package; needs suite and sha256
---@field suite string?
---@field inside string? the folder or archive within the download that is the real source
---@field prepare string? shell text that runs before the patches
---@field system Texts? what prepare needs from the build root

---@class Release: Source
---@field fallback (Source|Source[])? tried in order where this source cannot be had
---@field date string? YYYY-MM-DD, for SOURCE_DATE_EPOCH
---@field advisory string? a warning, shown whenever the release is chosen
---@field built boolean? the release is known to build

---@class SecondSource: When
---@field url string? https://, http:// or file://
---@field mirrors Texts? more URLs of the same bytes
---@field sha256 Texts?
---@field git string? a repository's URL; needs commit
---@field commit string? 40 digits
---@field path string? a file or folder, relative to this file
---@field apt string? a Debian source package; needs suite and sha256
---@field suite string?
---@field inside string? the folder or archive within the download that is wanted
---@field into string? a folder of the main source
---@field unpack boolean? by default, a file is unpacked if its name is an archive's

---@class Feature: When
---@field about string?
---@field default boolean?
---@field on Texts? configure's switches when the feature is on
---@field off Texts? configure's switches when the feature is off
---@field proof Texts? files that exist exactly when the feature is on
---@field proof_command string? succeeds exactly when the feature is on

---@class Rule: When
---@field because string?
---@field see string? where the rule is documented
---@field inferred boolean? the rule was deduced, and is neither documented nor observed

---@class Abi
---@field breaks VersionPart?
---@field grows VersionPart?

---@class Depends: Rule
---@field kind ("link"|"dlopen"|"run"|"build")?
---@field each boolean? the edge goes to every slot that fits
---@field opens string? dlopen: the file name that is opened
---@field from Texts? dlopen: the files that open it
---@field symbols Texts? what the dependency's libraries must define
---@field abi Abi? a stricter ABI rule than the dependency's own

---@class System
---@field debian Texts? package names
---@field el Texts?
---@field suse Texts?
---@field libraries Texts? patterns for the sonames that the packages supply
---@field headers Texts?

---@class SystemNeed: System, When

---@class AbiPromise: Abi, When

---@class Patch: When
---@field strip integer? patch's -p; 1 by default
---@field fixes Texts? the advisories that the patch fixes

---@class Advisory: When
---@field severity "low"|"moderate"|"important"|"critical"
---@field about string? one line on what goes wrong
---@field see string? where the fault is documented
---@field rebuild boolean? what was built against such a release has the fault too, as with a fault in a header

---@class Upgrade: When
---@field from string the range of versions that a node may come from
---@field because string?

---@class Acceptance
---@field because string

---@class Test: When
---@field run string shell text, which stops at its first failing command
---@field files Texts? files for the script's folder, relative to this file
---@field needs Texts? specs; the test applies only to a stack that has these packages
---@field system Texts? system names of the tools that the script runs
---@field timeout integer? in seconds; 300 by default

---@class Reason: When
---@field because string?

---@class Configure: Reason
---@field optional boolean? a release that does not know these switches is built all the same

---@class Flags: Reason
---@field cflags string?
---@field cxxflags string?
---@field fcflags string?
---@field cppflags string?
---@field ldflags string?

---@class Subpackage: When
---@field files Texts
---@field summary string?
---@field feature string? the subpackage exists only if this feature is on
---@field needs Texts? other subpackages
---@field recommended boolean? whether dnf installs the subpackage with the main package
---@field description string?
---@field license string? if it differs from the recipe's
---@field noarch boolean? the files are the same on every architecture
---@field retired boolean? the subpackage is no longer made, and upgrades remove it

---@class SystemFile: When
---@field subpackage string? the subpackage that holds this file

---@class FileAttributes: When
---@field owner string?
---@field group string?
---@field mode string? as in "0640"; setuid and setgid need `because`
---@field config (boolean|"replace")? true keeps a node's edits on upgrade; "replace" saves them as .rpmsave
---@field ghost boolean? the RPM owns the name, and installs nothing there
---@field folder boolean? the pattern names only a folder, and not what is in it
---@field omit boolean? no RPM has the file
---@field because string?

---@class Scriptlet: SystemFile
---@field run string shell text
---@field because string

---@class Service: SystemFile
---@field from string? the unit's file in the prefix; lib/systemd/system/UNIT by default

---@class Account: SystemFile
---@field home string?

---@class Folder: SystemFile
---@field owner string? an account
---@field group string? the owner's by default
---@field mode string? as in "0700"

---@class ConfigFile: SystemFile
---@field from string? a file in the prefix with the first contents; by default the site writes the file
---@field mode string?

---@class Expose: When
---@field into string? the folder for the links; by default the same place under /usr

---@class Modulefile: When
---@field set Texts? NAME=VALUE
---@field prepend Texts? NAME=FOLDER, for a search path
---@field family string? Lmod loads only one module of a family at a time

---@class Spack: When
---@field name string|false? Spack's name for the package, if it differs; false leaves the package out
---@field features Texts? features that are variants in Spack: "NAME", or "NAME=SPACK_NAME"
---@field variants Texts? more variants, as in "~static fabrics=cma"
---@field provides Texts? Spack's virtual packages, as in "mpi"

---@class Installed
---@field prefixes Texts? where `doctor` looks
---@field headers Texts?
---@field libraries Texts? link names, as in "libx.so"
---@field stubs Texts? link names in the library folder's stubs/
---@field files Texts? the installed copy's other files
---@field version_file string? a header in the include folder
---@field version (fun(text: string): string)? finds the version in version_file's text
---@field rpm string? the vendor's package; may hold {major} and {minor}

---@class Waiver: When
---@field because string
---@field files Texts?
---@field names Texts?

---@class Plugins: When
---@field hosts Texts the files that supply the plugins' symbols

---@class NetworkSettings: When
---@field file string? absolute, or relative to the prefix
---@field environment boolean? the keys also work as environment variables

---@class NetworkPath: When
---@field ports ("ip"|"rdma"|"all")?
---@field libraries Texts?
---@field deny Texts? KEY=VALUE, with {ports} for those to avoid
---@field allow Texts? KEY=VALUE, with {ports} for those to use
---@field by_prefix boolean? in deny or allow, eth1 also means eth10
---@field displaces Texts? keys that cannot be set beside deny or allow
---@field off Texts? KEY=VALUE that turns it off
---@field because string? why it has no setting

---@class External
---@field prefix string? where the nodes have the external
---@field from string? where the build's copy is, if elsewhere
---@field version string?
---@field rpm (string|false)?
---@field epoch integer?

---@class Compiler
---@field prefix string? the folder above the programs' bin; without it, they are in the build root
---@field cc string the C compiler's name
---@field cxx string?
---@field fc string?
---@field binutils string? the prefix of its assembler and linker, if they have their own
---@field system Texts? system names that put the compiler in the build root
---@field rpm (string|false)? the package that has the run-time libraries
---@field module string? the site's own module for the compiler
---@field version string? for hosts where the compiler is not installed

---@class Package
---@field name string? the RPM's name
---@field prefix string?
---@field libdir string? as in "lib64"
---@field release_min integer?
---@field epoch integer?
---@field provides Texts?
---@field obsoletes Texts?
---@field uid integer? the user id of the package's first account
---@field restart boolean? restart the package's running services after an upgrade

---@class NodeClass
---@field inventory string a list of the nodes' packages; see `hpcbuild inventory`
---@field repositories Texts? folders or URLs that these nodes have enabled
---@field install Texts? RPM names; the whole stack by default

---@class Tarball
---@field url string?
---@field mirrors Texts?
---@field path string?
---@field sha256 string

---@class Mmdebstrap
---@field suite string as in "bookworm"

---@class Dnf
---@field releasever string as in "9"

---@class Repository
---@field url string
---@field key string|false? its signing key; false if it has none
---@field suite string? for apt, as in "bookworm main"
---@field signed? "packages"|"index" what dnf checks against the key; "packages" by default

---@class Cells
---@field variant Texts?
---@field features Texts? as in "+cuda -hcoll", or "" for the variant's own
---@field versions Texts? as in "ucx 1.18; pmix 5", or "" for the variant's own
---@field sandbox Texts?
---@field architecture Texts?

---@class Modules
---@field root string? the folder for MODULEPATH; by default /usr/share/modulefiles
---@field name string? a pattern with {name}, {version}, {slot}, {compiler} and {variant}
---@field hierarchy boolean? a compiler's module reveals the MPIs that the compiler built

---@class Network
---@field avoid_ports Texts? as in "eth1" or "mlx5_0:1"
---@field ports Texts? all that the nodes have
---@field avoid_libraries Texts?

-- Words of a recipe

---A one-line description of the recipe, variant or sandbox.
---@param text string
function summary(text) end

---The RPM's longer text.
---@param text string
function description(text) end

---An SPDX expression.
---@param text string
function license(text) end

---The project's site.
---@param url string
function homepage(url) end

---Where new releases appear, for `outdated` and `bump`.
---@param fields Upstream
function upstream(fields) end

---A version, and where to get it.
---@param version string
---@return fun(fields: Release)
function release(version) end

---A further archive, repository or file, which is put into the main source.
---@param name string
---@return fun(fields: SecondSource)
function source(name) end

---An optional part of the package, which is on or off.
---@param name string
---@return fun(fields: Feature)
function feature(name) end

---Brings a package into the stack.
---@param spec string
---@return fun(fields: Depends)
function depends(spec) end

---Forbids a combination. The named package is not added to the stack.
---@param spec string
---@return fun(fields: Rule)
function conflicts(spec) end

---A tool or library that the build root must have.
---@param name string
---@return fun(fields: SystemNeed)
function system(name) end

---Which part of the version changes when the ABI breaks, and when it grows.
---@param fields AbiPromise
function abi(fields) end

---Dependents need this package built with their own compiler, as for Fortran modules.
---@param fields { because: string }
function compiler_bound(fields) end

---A patch, relative to this file.
---@param file string
---@return fun(fields: Patch)
function patch(file) end

---A known fault of some releases.
---@param name string
---@return fun(fields: Advisory)
function advisory(name) end

---Limits the versions from which a node may move to a release.
---@param fields Upgrade
function upgrade(fields) end

---Switches for b:autotools, b:cmake and b:meson.
---@param arguments Texts
---@return fun(fields: Configure)
function configure(arguments) end

---More compiler and linker flags.
---@param fields Flags
function flags(fields) end

---Turns off parts of the default hardening: "stack", "fortify", "now" or "pie".
---@param parts Texts
---@return fun(fields: Reason)
function unharden(parts) end

---Files that get an RPM of their own.
---@param name string
---@return fun(fields: Subpackage)
function subpackage(name) end

---Set this to true if the package's files are the same on every architecture.
---@type boolean
noarch = false

---The owner, mode and kind of files in the RPM.
---@param patterns Texts
---@return fun(fields: FileAttributes)
function file(patterns) end

---Shell text that rpm runs on the node.
---@param phase "pre"|"post"|"preun"|"postun"|"posttrans"
---@return fun(fields: Scriptlet)
function scriptlet(phase) end

---A system user and group.
---@param name string
---@return fun(fields: Account)
function account(name) end

---Folders that nodes need, such as for state or logs.
---@param paths Texts
---@return fun(fields: Folder)
function folder(paths) end

---Files that the site edits, and that upgrades keep.
---@param paths Texts
---@return fun(fields: ConfigFile)
function config_file(paths) end

---Installs systemd units on the node. A name without a suffix is a .service.
---@param units Texts
---@return fun(fields: Service)
function service(units) end

---Links files of the prefix into the system's folders.
---@param patterns Texts
---@return fun(fields: Expose)
function expose(patterns) end

---Packages of the distribution that nodes need.
---@param names Texts
---@return fun(fields: SystemFile)
function requires_rpm(names) end

---Packages that dnf also installs, if it can.
---@param names Texts
---@return fun(fields: SystemFile)
function recommends_rpm(names) end

---Packages that a node cannot have beside this one.
---@param names Texts
---@return fun(fields: SystemFile)
function conflicts_rpm(names) end

---More names under which other RPMs may require this one.
---@param names Texts
---@return fun(fields: SystemFile)
function provides_rpm(names) end

---Packages that this one replaces on upgrade.
---@param names Texts
---@return fun(fields: SystemFile)
function obsoletes_rpm(names) end

---Adds to the package's modulefile.
---@param fields Modulefile
function modulefile(fields) end

---How `hpcbuild export spack` describes the package.
---@param fields Spack
function spack(fields) end

---How to find a copy that is used as an external.
---@param fields Installed
function installed(fields) end

---Libraries that come with a device driver, which no RPM may require.
---@param sonames Texts
function driver(sonames) end

---Accepts a finding of the audit.
---@param kind string
---@return fun(fields: Waiver)
function waive(kind) end

---Files that take symbols from the programs that load them.
---@param files Texts
---@return fun(fields: Plugins)
function plugins(files) end

---Shell text that runs on the finished build.
---@param script string
---@return fun(fields: When)
function smoke_test(script) end

---A script that `hpcbuild test` runs on the installed RPMs.
---@param name string
---@return fun(fields: Test)
function test(name) end

---Where the package reads its network settings.
---@param fields NetworkSettings
function network_settings(fields) end

---A component that can reach a port or a library.
---@param name string
---@return fun(fields: NetworkPath)
function network_path(name) end

---Adds recipe words to a recipe.
---@param package string
---@return fun(words: fun())
function amend(package) end

---In an amendment, drops the recipe's declarations of a word: all of them, or those with these subjects.
---@param word string
---@return fun(subjects: Texts)
function remove(word) end

-- Words of a variant

---The Vendor of every RPM.
---@param name string
function vendor(name) end

---Starts from another variant.
---@param variant string
function extends(variant) end

---Shares the packages of another variant, the base, in place of building them again.
---@param variant string
function builds_on(variant) end

---The packages that are wanted.
---@param specs Texts
function stack(specs) end

---Specs that hold if their package is in the stack.
---@param specs Texts
function constrain(specs) end

---Turns features on wherever they are declared.
---@param features Texts
function with(features) end

---Turns features off, and leaves packages out.
---@param names Texts
function without(names) end

---The oldest CPU that the stack must run on, as in "x86-64-v2".
---@param name string
function cpu(name) end

---Uses an installed copy.
---@param package string
---@return fun(fields: External)
function external(package) end

---Declares a compiler, which a spec asks for as %NAME.
---@param name string
---@return fun(fields: Compiler)
function compiler(name) end

---Sets a package's RPM name, prefix or release.
---@param name string
---@return fun(fields: Package)
function package(name) end

---Older releases for dependents to compile against.
---@param specs Texts
function build_against(specs) end

---Nodes that the stack must serve.
---@param name string
---@return fun(fields: NodeClass)
function node_class(name) end

---The ports and libraries that jobs must not use.
---@param fields Network
function network(fields) end

---Where the modulefiles go, and how they are named.
---@param fields Modules
function modules(fields) end

---Publishes the stack although this advisory applies.
---@param advisory string
---@return fun(fields: Acceptance)
function accept(advisory) end

-- Words of a matrix

---Each combination of these values is a cell.
---@param fields Cells
function axes(fields) end

---Adds cells to those of `axes`.
---@param fields Cells
function include(fields) end

---Removes the cells of `axes` that match these values.
---@param fields Cells
function exclude(fields) end

---Cells that are known to have no consistent stack.
---@param fields Cells
function unresolvable(fields) end

---The CI runners' tags for the cells that match these values.
---@param tags Texts
---@return fun(fields: Cells)
function runner(tags) end

-- Words of a sandbox

---The distribution that the root is, as in "el9".
---@param name string
function dist(name) end

---The root is this archive.
---@param fields Tarball
function tarball(fields) end

---The root is made by mmdebstrap.
---@param fields Mmdebstrap
function mmdebstrap(fields) end

---The root is made by dnf --installroot.
---@param fields Dnf
function dnf(fields) end

---Where the root's packages come from.
---@param name string
---@return fun(fields: Repository)
function repository(name) end

---What to install in the root: system names, or the distribution's own.
---@param names Texts
function packages(names) end

---The parts of /etc that builds see.
---@param patterns Texts
function etc(patterns) end

---The system names that every build has.
---@param names Texts
function base(names) end

---Describes a system name.
---@param name string
---@return fun(fields: System)
function provides(name) end

-- Functions

---The value of a C header's `#define NAME`.
---@param header string the file's text
---@param name string
---@return string
function macro(header, name) end

---A recipe defines this to record its steps.
---@type fun(b: Builder)
build = nil
