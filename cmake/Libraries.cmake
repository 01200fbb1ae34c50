# The interface target `libraries`: all that core/ links against.
find_package(PkgConfig REQUIRED)
pkg_check_modules(system REQUIRED IMPORTED_TARGET
  libcurl libgit2 libarchive uuid libsolv libelf jansson libcrypto)
pkg_search_module(lua REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)

add_library(libraries INTERFACE)
target_link_libraries(libraries INTERFACE PkgConfig::system PkgConfig::lua)
