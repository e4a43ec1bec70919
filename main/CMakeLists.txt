add_executable(hearth)
hearth_sources(hearth main.cc backup.cc config.cc dashboard_routes.cc demo.cc local_server.cc serve.cc
               store.cc)
set_target_properties(hearth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(hearth PRIVATE HEARTH_VERSION="${PROJECT_VERSION}")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  target_sources(hearth PRIVATE ${PROJECT_SOURCE_DIR}/tests/thread_sanitizer.c)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/tests/thread_sanitizer.c
                              PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_link_libraries(hearth PRIVATE hearth_allocator hearth_app hearth_clients spdlog::spdlog)
