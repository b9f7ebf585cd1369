# libriffle-llvm, and what `riffle exec` needs: two copies of it under libLLVM's names, and the chooser.
include(GNUInstallDirs)

file(GLOB_RECURSE llvm_sources CONFIGURE_DEPENDS src/llvm/*.c)
list(FILTER llvm_sources EXCLUDE REGEX "/src/llvm/standin/[^/]*$")
add_library(riffle_llvm_core OBJECT ${llvm_sources})
set_target_properties(riffle_llvm_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(riffle_llvm_core PUBLIC src include ${generated})
target_compile_definitions(riffle_llvm_core PRIVATE _GNU_SOURCE)
target_compile_options(riffle_llvm_core PRIVATE -ffp-contract=off -fno-semantic-interposition)
# LLVM's headers are the declarations of its functions, and a test holds the definitions against them.
target_compile_options(riffle_llvm_core PRIVATE -Wno-missing-prototypes)

# Its exports get the symbol version, unless that is empty. Mesa's disk cache tells compilers apart by their build IDs.
# Loaded code and its memory managers may outlive a client's dlclose, so the library stays.
function(add_llvm_library name kind symbol_version)
  set(script ${generated}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${symbol_version} { global: LLVM*; _Z*; local: *; };\n")
  add_library(${name} ${kind} $<TARGET_OBJECTS:riffle_llvm_core> $<TARGET_OBJECTS:riffle_core> ${ARGN})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${script})
  target_link_options(${name} PRIVATE LINKER:--version-script=${script},-Bsymbolic,--build-id=sha1,-z,nodelete)
  target_link_libraries(${name} PRIVATE m ${CMAKE_DL_LIBS} -pthread)
endfunction()

add_llvm_library(riffle_llvm SHARED "")
set_target_properties(riffle_llvm PROPERTIES OUTPUT_NAME riffle-llvm EXPORT_NAME llvm VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(riffle::llvm ALIAS riffle_llvm)

# riffle has no use for LLVM's headers, but its clients have. If they are here, the package says where.
find_path(RIFFLE_LLVM_C_INCLUDE_DIR llvm-c/Core.h PATHS /usr/lib/llvm-22/include DOC "For libriffle-llvm's clients")
if(RIFFLE_LLVM_C_INCLUDE_DIR)
  set(llvm_c_flags -I${RIFFLE_LLVM_C_INCLUDE_DIR})
endif()

function(add_stand_in version file symbol_version)
  set(name stand_in_${version})
  add_llvm_library(${name} MODULE ${symbol_version} src/llvm/standin/mesa.c)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file})
  target_include_directories(${name} PRIVATE src include ${generated})
  target_compile_definitions(${name} PRIVATE STANDS_IN_FOR=${version})
  target_link_options(${name} PRIVATE LINKER:-soname,${file})
endfunction()
add_stand_in(15 libLLVM-15.so.1 LLVM_15)
add_stand_in(22 libLLVM.so.22.1 LLVM_22.1)

# It is loaded into programs that have no sanitizer's runtime.
add_library(chooser MODULE src/llvm/standin/chooser.c)
set_target_properties(chooser PROPERTIES PREFIX "")
target_compile_definitions(chooser PRIVATE _GNU_SOURCE)
target_compile_options(chooser PRIVATE -fno-sanitize=all)
target_link_options(chooser PRIVATE -fno-sanitize=all)
target_link_libraries(chooser PRIVATE ${CMAKE_DL_LIBS})

# They have a folder of their own, where the dynamic linker never looks.
set(stand_ins stand_in_15 stand_in_22 chooser)
set_target_properties(${stand_ins} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins)
set(stand_in_folder ${CMAKE_INSTALL_LIBDIR}/riffle)
file(RELATIVE_PATH bin_to_stand_ins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/riffle)
add_custom_target(stand_ins DEPENDS riffle_llvm ${stand_ins})
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(riffle_llvm_core riffle_llvm ${stand_ins} PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
