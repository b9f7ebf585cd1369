cmake_minimum_required(VERSION 3.20)
project(riffle VERSION 0.1.0 DESCRIPTION "A small, fast SIMD compiler for LLVM IR" LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(RIFFLE_WERROR "Treat warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${RIFFLE_WERROR}>:-Werror>)
add_compile_definitions(_DEFAULT_SOURCE)

file(GLOB rulegen_sources CONFIGURE_DEPENDS tools/rulegen/*.c)
add_executable(rulegen ${rulegen_sources} src/ir/op.c src/base/arena.c src/base/array.c src/base/errors.c src/base/text.c)
target_include_directories(rulegen PRIVATE src)

file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*.rules)
set(generated ${PROJECT_BINARY_DIR}/generated)
foreach(rules ${rule_files})
  get_filename_component(folder ${generated}/${rules} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${generated}/${rules}.inc
                     COMMAND rulegen ${PROJECT_SOURCE_DIR}/src/${rules} ${generated}/${rules}.inc
                     DEPENDS rulegen src/${rules})
  list(APPEND generated_rules ${generated}/${rules}.inc)
endforeach()

# Every folder of src/target with an arch.c is a target, and defines `const Arch <folder>_arch`.
file(GLOB arch_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/target src/target/*/arch.c)
string(REGEX REPLACE "([a-z0-9_]+)/arch\\.c;?" "ARCH(\\1)\n" arch_list "${arch_files}")
file(CONFIGURE OUTPUT ${generated}/target/arches.def CONTENT "${arch_list}")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/")
add_library(riffle_core OBJECT ${core_sources} ${generated_rules})
target_include_directories(riffle_core PUBLIC src include ${generated})
target_compile_options(riffle_core PRIVATE -ffp-contract=off)
target_link_libraries(riffle_core PUBLIC m)
set_property(SOURCE src/api/context.c PROPERTY COMPILE_DEFINITIONS RIFFLE_VERSION="${PROJECT_VERSION}")

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
if(cli_sources)
  add_executable(riffle ${cli_sources})
  target_link_libraries(riffle PRIVATE riffle_core)
endif()
