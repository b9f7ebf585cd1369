# The sources that are made at build time. Sets `generated`, their folder, and `generated_sources`.
set(generated ${PROJECT_BINARY_DIR}/generated)
set(generated_sources)

# A program that runs during the build, as ${PROJECT_BINARY_DIR}/NAME. Depend on ${NAME_program}.
function(add_generator name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ REGEX "^[^/]" OUTPUT_VARIABLE sources)
  if(CMAKE_CROSSCOMPILING)
    find_program(RIFFLE_BUILD_CC NAMES cc gcc clang REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "A compiler for this machine")
    file(GLOB_RECURSE headers src/*.h src/*.def tools/*.h)
    set(program ${PROJECT_BINARY_DIR}/${name})
    add_custom_command(OUTPUT ${program}
                       COMMAND ${RIFFLE_BUILD_CC} -std=c11 -O1 -D_DEFAULT_SOURCE -I${PROJECT_SOURCE_DIR}/src
                               -I${generated} ${sources} -o ${program}
                       DEPENDS ${sources} ${headers} VERBATIM)
  else()
    set(program ${name})
    add_executable(${name} ${sources})
    target_include_directories(${name} PRIVATE src ${generated})
  endif()
  set(${name}_program ${program} PARENT_SCOPE)
endfunction()

file(GLOB rulegen_sources CONFIGURE_DEPENDS tools/rulegen/*.c)
add_generator(rulegen ${rulegen_sources} src/ir/op.c src/base/arena.c src/base/array.c src/base/errors.c src/base/text.c)

file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*.rules)
foreach(rules ${rule_files})
  get_filename_component(folder ${generated}/${rules} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${generated}/${rules}.inc
                     COMMAND ${rulegen_program} ${PROJECT_SOURCE_DIR}/src/${rules} ${generated}/${rules}.inc
                     DEPENDS ${rulegen_program} src/${rules} VERBATIM)
  list(APPEND generated_sources ${generated}/${rules}.inc)
endforeach()

list(TRANSFORM all_targets REPLACE ".+" "ARCH(\\0)\n" OUTPUT_VARIABLE arch_rows)
string(JOIN "" arch_rows ${arch_rows})
file(CONFIGURE OUTPUT ${generated}/target/arches.def CONTENT "${arch_rows}")
file(GLOB move_sources CONFIGURE_DEPENDS src/target/*/moves.c)
add_generator(movegen tools/movegen/main.c src/shuffle/mask.c src/shuffle/moves.c src/shuffle/options.c ${move_sources})

# The shuffle planner's second build (src/shuffle/width.h). Only x86 needs it, and its folder says so to the filters.
set(wide_sources)
if(x86 IN_LIST chosen_targets)
  file(GLOB planner_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/shuffle/*.c src/target/x86/shuffles*.c)
  list(REMOVE_ITEM planner_sources shuffle/notation.c)
  foreach(source ${planner_sources} machine/select_shuffle.c target/x86/moves.c)
    string(REPLACE / _ name ${source})
    set(wrapper ${generated}/wide/src/target/x86/${name})
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#define WIDE_PLANNER\n#include \"shuffle/width.h\"\n#include \"${source}\"\n")
    list(APPEND wide_sources ${wrapper})
  endforeach()
  list(APPEND generated_sources ${wide_sources})
endif()

# The only two sources that depend on the choice of targets, in `folder`: their list, and the shuffle planner's tables.
function(add_target_tables result folder)
  list(TRANSFORM ARGN APPEND _arch OUTPUT_VARIABLE arches)
  list(JOIN arches ", " declared)
  list(JOIN arches ", &" listed)
  if(NOT ARGN STREQUAL all_targets)
    list(JOIN ARGN ", " choice)
  endif()
  file(CONFIGURE OUTPUT ${folder}/arches.c CONTENT [[
#include "target/registry.h"
extern const Arch @declared@;
const Arch *const arches[] = {&@listed@, NULL};
const char chosen_arches[] = "@choice@";
]] @ONLY)
  add_custom_command(OUTPUT ${folder}/shuffle_options.c COMMAND ${movegen_program} ${folder}/shuffle_options.c ${ARGN}
                     DEPENDS ${movegen_program} ${folder}/arches.c VERBATIM)
  set(${result} ${folder}/arches.c ${folder}/shuffle_options.c PARENT_SCOPE)
endfunction()

add_target_tables(target_tables ${generated}/chosen ${chosen_targets})
list(APPEND generated_sources ${target_tables})
