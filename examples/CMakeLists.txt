# A project of its own. It uses an installed riffle or, given -DRIFFLE_GIT_URL=..., fetches and builds one.
cmake_minimum_required(VERSION 3.21)
project(riffle_examples LANGUAGES C)

if(RIFFLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(riffle GIT_REPOSITORY ${RIFFLE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(riffle)
else()
  find_package(riffle 0.1 REQUIRED)
endif()

add_executable(jit jit.c)
target_link_libraries(jit PRIVATE riffle::riffle)

add_executable(query query.c)
target_link_libraries(query PRIVATE riffle::riffle_static)

# This one is written against LLVM's headers.
find_path(LLVM_C_INCLUDE_DIR llvm-c/Core.h PATHS /usr/lib/llvm-22/include)
if(LLVM_C_INCLUDE_DIR)
  add_executable(tiny tiny.c)
  target_include_directories(tiny PRIVATE ${LLVM_C_INCLUDE_DIR})
  target_link_libraries(tiny PRIVATE riffle::llvm)
endif()
