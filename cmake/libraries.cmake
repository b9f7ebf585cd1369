# riffle_core is the compiler with its internal names, for the tests. The two libraries export only riffle.h.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli|llvm/[a-z]+|llvm)/[^/]*$")
list(FILTER core_sources EXCLUDE REGEX "/src/shuffle/options\\.c$") # for movegen and the wide planner
regex_of_other_targets(left_out ${chosen_targets})
list(FILTER core_sources EXCLUDE REGEX ${left_out})
add_library(riffle_core OBJECT ${core_sources} ${generated_sources})
set_target_properties(riffle_core PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(riffle_core PUBLIC src include ${generated})
target_compile_options(riffle_core PRIVATE -ffp-contract=off)
target_link_libraries(riffle_core PUBLIC m ${CMAKE_DL_LIBS} -pthread)
set_property(SOURCE src/api/context.c PROPERTY COMPILE_DEFINITIONS RIFFLE_VERSION="${PROJECT_VERSION}")
set_property(SOURCE src/output/host_symbols.c src/output/jit/reservation.c src/output/jit/thread_locals.c
                    src/output/loader.c PROPERTY COMPILE_DEFINITIONS _GNU_SOURCE)

# Code that few instructions pass through is built for size.
set(cold_sources ${core_sources})
list(FILTER cold_sources INCLUDE REGEX
     "/src/(api/[^/]*|interp/[^/]*|floats/[^/]*|legalize/expand_[^/]*|legalize/permutes.c|intrinsics/[^/]*|lowering/coroutines/[^/]*|output/jit/perf.c|[a-z0-9/]*defences.c|[a-z0-9/]*/(print|select_intrinsics)[^/]*)$")
list(FILTER cold_sources EXCLUDE REGEX "/src/intrinsics/(intrinsics|shapes)\\.c$") # every family uses these
list(APPEND cold_sources src/target/armv7/select_scalar.c src/target/armv7/select_vector.c
                         src/target/power/select_vector.c) # the largest sets of rules
file(GLOB assembler_sources src/assembler/*.c src/*/*_assembly.c src/lowering/assembly.c src/target/*/syntax*.c)
list(APPEND cold_sources ${assembler_sources} ${wide_sources})
file(GLOB checking_sources src/ir/verify.c src/machine/allocator/check*.c src/machine/peephole.c src/target/*/*_replay.c
                           src/shuffle/explain.c src/shuffle/notation.c src/shuffle/spelling.c src/target/*/*_spelling.c)
file(GLOB rare_sources src/legalize/atomics.c src/legalize/compress.c src/legalize/control_registers.c
                       src/legalize/masked_memory.c src/legalize/wide_conversions.c src/legalize/wide_division.c
                       src/lowering/foreign_abi.c src/lowering/va_arg.c src/target/x86/lower_*.c
                       src/target/x86/select_avx512.c src/target/x86/select_masks.c)
file(GLOB feature_sources src/bitcode/metadata.c src/legalize/lookups.c src/legalize/mask*.c src/legalize/rounding.c
                          src/legalize/wide_integers.c src/lowering/exceptions.c src/output/debug/*.c
                          src/output/handler_tables.c src/output/jit/thread_locals.c src/output/listing.c
                          src/output/loader.c src/text/debug_info.c src/target/x86/emit_masks.c
                          src/target/x86/select_evex.c src/target/x86/select_logic.c)
list(APPEND cold_sources ${checking_sources} ${rare_sources} ${feature_sources})
set_property(SOURCE ${cold_sources} PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)

# The shuffle search is loops over the bytes of masks, which gain from being unrolled and vectorised.
set(search_sources ${core_sources})
list(FILTER search_sources INCLUDE REGEX "/src/shuffle/(last_move|mask|origins|search)\\.c$")
set_property(SOURCE ${search_sources} PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# Unwind tables would be a tenth of the library. Only the frames around loaded code and its symbols keep them.
set(inner_sources ${core_sources})
list(FILTER inner_sources EXCLUDE REGEX "/src/(api|output)/")
set_property(SOURCE ${inner_sources} APPEND PROPERTY COMPILE_OPTIONS
                    "$<$<CONFIG:Release>:-fno-asynchronous-unwind-tables;-fno-unwind-tables>")

add_library(riffle_shared SHARED $<TARGET_OBJECTS:riffle_core>)
set_target_properties(riffle_shared PROPERTIES EXPORT_NAME riffle VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR})

# Hidden names would still clash in a static link, so the objects are merged into one and those names made local.
set(merged_object ${PROJECT_BINARY_DIR}/riffle.o)
add_custom_command(OUTPUT ${merged_object}
                   COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:riffle_core> -o ${merged_object}
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged_object}
                   DEPENDS riffle_core $<TARGET_OBJECTS:riffle_core> COMMAND_EXPAND_LISTS VERBATIM)
add_library(riffle_static STATIC ${merged_object})

foreach(library riffle_shared riffle_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME riffle LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE m ${CMAKE_DL_LIBS} -pthread)
endforeach()
add_library(riffle::riffle ALIAS riffle_shared)
add_library(riffle::riffle_static ALIAS riffle_static)
