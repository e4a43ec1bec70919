# Adds sources to a target. With HEARTH_UNITY, the files of each folder form one translation unit,
# so names in unnamed namespaces must be unique within a folder. A Highway file includes itself once
# per instruction set and needs a unit of its own: its name ends in _simd.cc.
function(hearth_sources target)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE unit)
    if(NOT unit MATCHES "_simd\\.cc$")
      string(REGEX REPLACE "/[^/]*$" "" unit ${unit})
    endif()
    string(MAKE_C_IDENTIFIER ${unit} unit)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    target_sources(${target} PRIVATE ${source})
  endforeach()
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
