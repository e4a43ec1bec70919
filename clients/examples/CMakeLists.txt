# Builds on its own, wherever Hearth's .proto files are:
#   cmake -S . -B build -DHEARTH_PROTO_DIR=/usr/include && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(hearth_example LANGUAGES C CXX)

find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)
find_path(HEARTH_PROTO_DIR hearth/v1/event.proto HINTS ${PROJECT_SOURCE_DIR}/../../proto REQUIRED)

add_executable(hearth_example example.cc)
target_compile_features(hearth_example PRIVATE cxx_std_20)
target_include_directories(hearth_example SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(hearth_example PRIVATE gRPC::grpc++ protobuf::libprotobuf)

function(generate name ending)
  set(proto ${HEARTH_PROTO_DIR}/hearth/v1/${name}.proto)
  set(stem hearth/v1/${name}.${ending})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I ${HEARTH_PROTO_DIR} ${ARGN} ${proto}
    DEPENDS ${proto})
  target_sources(hearth_example PRIVATE ${PROJECT_BINARY_DIR}/${stem}.cc)
endfunction()

if(TARGET hearth_stubs) # Within Hearth's own build, they are compiled already.
  target_link_libraries(hearth_example PRIVATE hearth_stubs)
  target_compile_options(hearth_example PRIVATE -O0)
else()
  foreach(name alert event resident)
    generate(${name} grpc.pb --grpc_out=. --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
  endforeach()
  foreach(name alert event evidence options resident)
    generate(${name} pb --cpp_out=.)
  endforeach()
endif()
