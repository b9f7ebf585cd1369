# For CMAKE_PROJECT_INCLUDE: has the command record the instructions that it emits.
set_property(SOURCE src/output/code.c src/output/assembly.c
             PROPERTY COMPILE_FLAGS "-include ${CMAKE_CURRENT_LIST_DIR}/opcodes.h")
