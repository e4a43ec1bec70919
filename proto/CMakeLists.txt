file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hearth/v1/*.proto
     grpc/health/v1/*.proto)
set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
foreach(proto IN LISTS protos)
  string(REGEX REPLACE "\\.proto$" ".pb" stem ${generated_dir}/${proto})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated_dir} ${proto}
    DEPENDS ${proto})
  list(APPEND generated ${stem}.cc)
endforeach()
add_custom_target(hearth_generated DEPENDS ${generated})

add_library(hearth_proto STATIC ${generated})
add_dependencies(hearth_proto hearth_generated)
target_include_directories(hearth_proto SYSTEM PUBLIC ${generated_dir})
target_link_libraries(hearth_proto PUBLIC protobuf::libprotobuf)
