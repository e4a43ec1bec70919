find_package(GTest CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)
include(GoogleTest)

set(HEARTH_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real homes; tests skip without")

# A folder under tests/ links to the layer it mirrors, and any other folder links to all of them.
function(hearth_test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${name})
  hearth_sources(${name} ${sources})
  target_compile_definitions(
    ${name} PRIVATE HEARTH_DATA="${HEARTH_DATA}" HEARTH_SOURCE="${PROJECT_SOURCE_DIR}")
  if(folder MATCHES "^(bench/|crosscheck/)?(base|analytics|home|alerting)")
    target_link_libraries(${name} PRIVATE hearth_${CMAKE_MATCH_2})
  else()
    target_link_libraries(${name} PRIVATE hearth_app hearth_clients)
  endif()
endfunction()

# What ops/crosscheck and ops/bench run. Nothing else builds them.
add_custom_target(crosscheck_tools)
add_custom_target(bench_tools)
add_dependencies(bench_tools crosscheck_tools hearth)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(FILTER sources EXCLUDE REGEX "^fuzz/")
list(TRANSFORM sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  string(MAKE_C_IDENTIFIER ${folder} name)
  if(folder MATCHES "^(bench|crosscheck)")
    hearth_test_program(${name} ${folder})
    add_dependencies(${CMAKE_MATCH_1}_tools ${name})
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    target_link_libraries(${name} PRIVATE hearth_allocator benchmark::benchmark nlohmann_json::nlohmann_json)
  else()
    hearth_test_program(${name}_test ${folder})
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test PRIVATE GTest::gmock_main)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         PROPERTIES TIMEOUT 300)
  endif()
endforeach()

# End-to-end tests drive the built program as a user does. Their COST starts them before the short
# tests, so that no core waits at the end.
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/*_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME end_to_end.${name} COMMAND ${HEARTH_PYTHON} -B ${script})
  set_tests_properties(
    end_to_end.${name}
    PROPERTIES TIMEOUT 600 COST 10
               ENVIRONMENT "HEARTH=$<TARGET_FILE:hearth>;HEARTH_DATA=${HEARTH_DATA}"
               SKIP_REGULAR_EXPRESSION "Ran 0 tests" FIXTURES_REQUIRED node_modules)
endforeach()

# Those that bear most on the store run on PostgreSQL too. `HEARTH_ENGINE=postgresql ops/test -R
# end_to_end` runs them all there.
foreach(name alarm_test casework_test crash_test people_test stored_formats_test)
  add_test(NAME on_postgresql.${name}
           COMMAND ${HEARTH_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/${name}.py)
  set_tests_properties(
    on_postgresql.${name}
    PROPERTIES TIMEOUT 600
               ENVIRONMENT "HEARTH=$<TARGET_FILE:hearth>;HEARTH_ENGINE=postgresql;HEARTH_CRASH_ROUNDS=4")
endforeach()

# The dashboard's tests drive it in Debian's Chromium.
add_test(NAME dashboard.modules COMMAND ${PROJECT_SOURCE_DIR}/clients/dashboard/install-modules)
set_tests_properties(dashboard.modules PROPERTIES FIXTURES_SETUP node_modules)
file(GLOB scripts CONFIGURE_DEPENDS dashboard/*_test.js)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/(.*)_test\\.js$" "\\1" name ${script})
  add_test(NAME dashboard.${name} COMMAND ${HEARTH_NODE} ${script})
  set_tests_properties(
    dashboard.${name} PROPERTIES TIMEOUT 600 COST 20 ENVIRONMENT "HEARTH=$<TARGET_FILE:hearth>"
                                 FIXTURES_REQUIRED node_modules)
endforeach()

# clang-tidy looks for its settings above the unit that it reads.
configure_file(.clang-tidy .clang-tidy COPYONLY)
