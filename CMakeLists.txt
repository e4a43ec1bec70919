cmake_minimum_required(VERSION 3.25)
project(hearth VERSION 0.2.0 LANGUAGES C CXX)

option(HEARTH_TESTS "Build the tests and benchmarks" OFF)
option(HEARTH_FUZZ "Build the fuzzers, with Clang: see ops/fuzz" OFF)
option(HEARTH_UNITY "Compile many files as one unit: faster from cold, slower after an edit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# GCC 12 reports false overlaps inside std::string under -Wrestrict (GCC bug 105329).
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-restrict)
if(HEARTH_UNITY)
  add_compile_options(-Wno-subobject-linkage)  # GCC takes every source of a unit for a header.
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

include(ops/cmake/dependencies.cmake)
include(ops/cmake/folders.cmake)

add_subdirectory(proto)
add_subdirectory(base)
add_subdirectory(analytics)
add_subdirectory(home)
add_subdirectory(alerting)
add_subdirectory(server)
add_subdirectory(clients)

add_subdirectory(main)
include(ops/cmake/install.cmake)

if(HEARTH_TESTS)
  enable_testing()
  add_subdirectory(clients/examples)
  add_subdirectory(tests)
endif()
if(HEARTH_TESTS OR HEARTH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
