cmake_minimum_required(VERSION 3.16)
project(hpcbuild VERSION 0.3.0 LANGUAGES C
  DESCRIPTION "Reproducible packages of HPC middleware")

option(HPCBUILD_WERROR "Treat compiler warnings as errors" OFF)
option(HPCBUILD_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(HPCBUILD_TESTS "Build the unit tests (needs cmocka)" OFF)
option(HPCBUILD_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(HPCBUILD_COVERAGE "Count the lines that run, for gcov" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Libraries)
include(Commands)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
if(HPCBUILD_WERROR)
  add_compile_options(-Werror)
endif()
if(HPCBUILD_SANITIZE)
  add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(HPCBUILD_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(HPCBUILD_COVERAGE)
  add_compile_options(--coverage)
  add_link_options(--coverage)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.c)
set(cli_sources ${core_sources})
list(FILTER core_sources EXCLUDE REGEX "/core/cli/")
list(FILTER cli_sources INCLUDE REGEX "/core/cli/")

add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC core)
target_link_libraries(core PUBLIC libraries)

write_command_list(${PROJECT_BINARY_DIR}/command_list.c)
add_executable(hpcbuild ${cli_sources} ${PROJECT_BINARY_DIR}/command_list.c)
target_link_libraries(hpcbuild PRIVATE core)
target_compile_definitions(hpcbuild PRIVATE HPCBUILD_VERSION="${PROJECT_VERSION}")

# hpcbuild looks for its data in share/hpcbuild, beside the executable or beside its bin folder.
# These links let it run from the build folder.
set(data_folders lua recipes sandboxes)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/hpcbuild)
foreach(folder ${data_folders})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder}
    ${PROJECT_BINARY_DIR}/share/hpcbuild/${folder} SYMBOLIC)
endforeach()
include(Manual)
include(Packaging)

include(Tests)
