# on-bochs, which runs a program that needs AVX-512 on any host. Its ROM is x86-64 code whatever the host is.
find_program(X86_GCC x86_64-linux-gnu-gcc)
if(NOT X86_GCC)
  return()
endif()

file(GLOB rom_sources CONFIGURE_DEPENDS rom/*.c rom/*.S)
set(rom ${CMAKE_CURRENT_BINARY_DIR}/rom.bin)
add_custom_command(
  OUTPUT ${rom}
  COMMAND ${X86_GCC} -std=c11 -O2 -Wall -Wextra -ffreestanding -fno-pic -fno-stack-protector -fcf-protection=none
          -mcmodel=kernel -mno-red-zone -mgeneral-regs-only -static -nostdlib -Wl,--build-id=none,-z,noexecstack
          -T ${CMAKE_CURRENT_SOURCE_DIR}/rom/rom.ld ${rom_sources} -o ${rom}
  DEPENDS ${rom_sources} rom/rom.h rom/rom.ld machine.h mended.def)

add_executable(on-bochs EXCLUDE_FROM_ALL launcher.c ${rom})
set_source_files_properties(launcher.c PROPERTIES OBJECT_DEPENDS ${rom} COMPILE_DEFINITIONS ROM_FILE="${rom}")
target_compile_definitions(on-bochs PRIVATE _GNU_SOURCE)
set_target_properties(on-bochs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_programs on-bochs)
