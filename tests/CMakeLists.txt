# Finds the tests by their names. In any folder here:
#   test_NAME.py                a Python script, run with `support` importable
#   test_NAME.c                 a cmocka program, linked with the compiler's internals
#   tool_NAME.c, tool_NAME/*.c  a program that is linked likewise, for a script to run
# Each folder of codegen is one test of its files' RUN lines, and each encoding/ARCH.c is one test of an encoder.
find_program(PYTHON python3)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT PYTHON OR NOT CMOCKA_LIBRARY)
  message(STATUS "No tests: they need Python 3 and cmocka, which `make test` installs")
  return()
endif()

add_custom_target(test_programs)
set(test_environment RIFFLE_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1)

function(add_test_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE riffle_core ${CMOCKA_LIBRARY})
  add_dependencies(test_programs ${name})
endfunction()

function(add_project_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 900)
endfunction()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_* */tool_* codegen/* encoding/*.c)
foreach(entry ${entries})
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
  if(entry MATCHES "^(.+)/test_(.+)\\.py$")
    add_project_test(${CMAKE_MATCH_1}.${CMAKE_MATCH_2} ${PYTHON} ${path})
  elseif(entry MATCHES "^(.+)/test_(.+)\\.c$")
    add_test_program(${CMAKE_MATCH_1}_test_${CMAKE_MATCH_2} ${path})
    add_project_test(${CMAKE_MATCH_1}.${CMAKE_MATCH_2} ${CMAKE_MATCH_1}_test_${CMAKE_MATCH_2})
  elseif(entry MATCHES "/(tool_[^.]+)\\.c$")
    add_test_program(${CMAKE_MATCH_1} ${path})
  elseif(entry MATCHES "/(tool_[^.]+)$")
    file(GLOB sources CONFIGURE_DEPENDS ${path}/*.c)
    add_test_program(${CMAKE_MATCH_1} ${sources})
  elseif(entry MATCHES "^codegen/([^._][^.]*)$")
    add_project_test(codegen.${CMAKE_MATCH_1} ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/codegen/run.py ${path})
  elseif(entry MATCHES "^encoding/(.+)\\.c$")
    set(arch ${CMAKE_MATCH_1})
    if(EXISTS ${PROJECT_SOURCE_DIR}/src/target/${arch})
      add_test_program(encoding_${arch} ${path} encoding/harness.c)
      add_project_test(encoding.${arch} ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/encoding/run.py ${arch})
    endif()
  endif()
endforeach()

# The longest start first, so that none is left to run alone.
set_tests_properties(package.hosts package.install differential.operations programs.rust PROPERTIES COST 100)

add_subdirectory(bochs)

# Others build these, but here they meet the project's warnings and linters.
add_library(other_programs OBJECT EXCLUDE_FROM_ALL ../examples/jit.c ../examples/query.c ../bench/time_command.c
                                                   ../bench/time_runs.c package/confined.c package/memory.c)
target_include_directories(other_programs PRIVATE ../include)
add_dependencies(test_programs other_programs)

target_link_libraries(tool_graph PRIVATE riffle_llvm_core)

file(GLOB client_sources CONFIGURE_DEPENDS clients/*/*.c)
if(RIFFLE_LLVM_C_INCLUDE_DIR)
  add_library(client_programs OBJECT EXCLUDE_FROM_ALL ../examples/tiny.c ${client_sources})
  target_include_directories(client_programs SYSTEM PRIVATE ${RIFFLE_LLVM_C_INCLUDE_DIR})
  target_compile_definitions(client_programs PRIVATE _GNU_SOURCE)
  add_dependencies(test_programs client_programs)
endif()

add_test_program(units_test_wide_planner units/test_planner.c)
target_compile_definitions(units_test_wide_planner PRIVATE WIDE_PLANNER)
add_project_test(units.wide_planner units_test_wide_planner)

# The library as RIFFLE_TARGETS=host makes it, from the objects that are there.
find_host_target(host_target)
regex_of_other_targets(left_out ${host_target})
add_target_tables(host_tables ${CMAKE_CURRENT_BINARY_DIR}/host ${host_target})
add_library(riffle_for_host SHARED EXCLUDE_FROM_ALL ${host_tables}
                            "$<FILTER:$<TARGET_OBJECTS:riffle_core>,EXCLUDE,${left_out}|/generated/chosen/>")
set_target_properties(riffle_for_host PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(riffle_for_host PRIVATE ../src ../include ${generated})
target_link_libraries(riffle_for_host PRIVATE m ${CMAKE_DL_LIBS} -pthread)
add_dependencies(test_programs riffle_for_host)
