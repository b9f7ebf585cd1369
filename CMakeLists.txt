cmake_minimum_required(VERSION 3.21)
project(riffle VERSION 0.1.0 DESCRIPTION "A small, fast SIMD compiler for LLVM IR" LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(RIFFLE_WERROR "Treat warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${RIFFLE_WERROR}>:-Werror>)
# `#pragma GCC unroll` is only a hint, which clang cannot always follow under its sanitizers.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
add_compile_definitions(_DEFAULT_SOURCE)
string(REPLACE -O3 -O2 CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

# The instruction tables hold thousands of pointers, whose relocations this packs.
include(CheckLinkerFlag)
check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" RIFFLE_PACKS_RELOCATIONS)
add_link_options($<$<BOOL:${RIFFLE_PACKS_RELOCATIONS}>:LINKER:-z,pack-relative-relocs>)

include(cmake/targets.cmake)
include(cmake/generated.cmake)
include(cmake/libraries.cmake)
include(cmake/llvm.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(riffle ${cli_sources})
target_include_directories(riffle PRIVATE src)
set_property(SOURCE src/cli/files.c PROPERTY COMPILE_DEFINITIONS _GNU_SOURCE)
set_property(SOURCE src/cli/exec_command.c PROPERTY COMPILE_DEFINITIONS INSTALLED_STAND_INS="${bin_to_stand_ins}")
target_link_libraries(riffle PRIVATE riffle_static)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING AND chosen_targets STREQUAL all_targets)
  enable_testing()
  add_subdirectory(tests)
endif()
