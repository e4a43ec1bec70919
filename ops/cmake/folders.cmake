find_program(HEARTH_PYTHON python3 HINTS /usr/bin REQUIRED)  # Debian's has the modules for tests.

# Adds sources to a target. With HEARTH_UNITY, they form a few large translation units, and
# names.py keeps those whose private names could clash apart.
function(hearth_sources target)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    list(APPEND paths ${source})
  endforeach()
  execute_process(
    COMMAND ${HEARTH_PYTHON} ops/cmake/names.py units ${paths}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE units COMMAND_ERROR_IS_FATAL ANY)
  foreach(source unit IN ZIP_LISTS ARGN units)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HEARTH_UNITY} UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# Makes a library of every source below the current folder, less those matching EXCLUDE.
function(hearth_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  add_library(${target} STATIC)
  hearth_sources(${target} ${sources})
endfunction()
