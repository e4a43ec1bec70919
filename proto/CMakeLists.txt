find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hearth/v1/*.proto)
set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
foreach(proto IN LISTS protos)
  string(REGEX REPLACE "\\.proto$" "" stem ${generated_dir}/${proto})
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated_dir}
            --grpc_out=${generated_dir} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${proto}
    DEPENDS ${proto})
  list(APPEND messages ${stem}.pb.cc)
  list(APPEND stubs ${stem}.grpc.pb.cc)
  file(STRINGS ${proto} declared REGEX "^service ")
  list(TRANSFORM declared REPLACE "^service ([A-Za-z]+).*" "\\1::Service")
  list(APPEND services ${declared})
  string(REPLACE ".proto" ".grpc.pb.h" stub_header ${proto})
  string(APPEND includes "#include \"${stub_header}\"\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos})
list(TRANSFORM services REPLACE "(.*)::Service" "\\1::service_full_name()" OUTPUT_VARIABLE names)
list(JOIN names ", " names)
list(JOIN services ", " services)
file(CONFIGURE OUTPUT ${generated_dir}/hearth/v1/services.h CONTENT [[
#pragma once
#include <tuple>
${includes}
namespace hearth::v1 {
using AllServices = std::tuple<${services}>;
inline constexpr const char* kServiceNames[] = {${names}};
}
]])
add_custom_target(hearth_generated DEPENDS ${messages})

add_library(hearth_proto STATIC ${messages})
add_dependencies(hearth_proto hearth_generated)
target_include_directories(hearth_proto SYSTEM PUBLIC ${generated_dir})
target_link_libraries(hearth_proto PUBLIC protobuf::libprotobuf)

# Apart from the messages, so that the pure layers do not link to gRPC.
add_library(hearth_stubs STATIC)
hearth_sources(hearth_stubs ${stubs})
target_compile_options(hearth_stubs PRIVATE -O0) # Slow to optimise, and on no hot path.
target_link_libraries(hearth_stubs PUBLIC hearth_proto gRPC::grpc++)
