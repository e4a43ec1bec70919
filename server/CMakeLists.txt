hearth_library(hearth_server)
target_link_libraries(
  hearth_server
  PUBLIC hearth_alerting prometheus-cpp::core
  PRIVATE CURL::libcurl gRPC::grpc++ gRPC::grpc++_reflection nlohmann_json::nlohmann_json PkgConfig::httplib
          PkgConfig::sodium RocksDB::rocksdb-shared spdlog::spdlog TBB::tbb
          tomlplusplus::tomlplusplus)
