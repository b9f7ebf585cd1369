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

# Every folder of src/target with an arch.c is a target, and defines `const Arch <folder>_arch`.
file(GLOB arch_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/target src/target/*/arch.c)
string(REGEX REPLACE "([a-z0-9_]+)/arch\\.c;?" "ARCH(\\1)\n" arch_list "${arch_files}")
file(CONFIGURE OUTPUT ${generated}/target/arches.def CONTENT "${arch_list}")

# The shuffle planner's tables, from every target's moves.c.
file(GLOB move_sources CONFIGURE_DEPENDS src/target/*/moves.c)
add_generator(movegen tools/movegen/main.c src/shuffle/mask.c src/shuffle/moves.c ${move_sources})
add_custom_command(OUTPUT ${generated}/shuffle_options.c COMMAND ${movegen_program} ${generated}/shuffle_options.c
                   DEPENDS ${movegen_program} VERBATIM)
list(APPEND generated_sources ${generated}/shuffle_options.c)
