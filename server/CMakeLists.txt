# Each layer links only to the one below it, and to the libraries that it uses itself.
foreach(layer storage records derived engine api app)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
  add_library(hearth_${layer} STATIC)
  hearth_sources(hearth_${layer} ${sources})
endforeach()

target_link_libraries(
  hearth_storage
  PUBLIC hearth_base hearth_proto
  PRIVATE hearth_home PkgConfig::pq PkgConfig::sodium RocksDB::rocksdb-shared spdlog::spdlog)
target_link_libraries(
  hearth_records
  PUBLIC hearth_storage hearth_alerting
  PRIVATE ICU::i18n ICU::uc PkgConfig::oath PkgConfig::sodium)
target_link_libraries(hearth_derived PUBLIC hearth_records absl::node_hash_map)
target_link_libraries(
  hearth_engine
  PUBLIC hearth_derived prometheus-cpp::core
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::sodium spdlog::spdlog
          TBB::tbb tomlplusplus::tomlplusplus)
target_link_libraries(
  hearth_api
  PUBLIC hearth_engine
  PRIVATE hearth_stubs gRPC::grpc++_reflection ICU::i18n ICU::uc nlohmann_json::nlohmann_json
          ${CJOSE_LIBRARY} OpenSSL::SSL PkgConfig::httplib PkgConfig::qrcodegen PkgConfig::sodium
          spdlog::spdlog)
target_link_libraries(hearth_app PUBLIC hearth_api PRIVATE gRPC::grpc++)

set(dial_plans ${PROJECT_BINARY_DIR}/generated/dial_plans.inc)
add_custom_command(
  OUTPUT ${dial_plans}
  COMMAND ${HEARTH_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/records/people/dial_plans.py ${dial_plans}
  DEPENDS records/people/dial_plans.py)
add_custom_target(hearth_dial_plans DEPENDS ${dial_plans})
add_dependencies(hearth_generated hearth_dial_plans)  # clang-tidy needs it too, before any build.
