hearth_library(hearth_clients EXCLUDE "/clients/(examples|dashboard/node_modules)/")
target_link_libraries(
  hearth_clients
  PUBLIC hearth_proto
  PRIVATE CLI11::CLI11 gRPC::grpc++ ICU::i18n ICU::uc LibArchive::LibArchive
          nlohmann_json::nlohmann_json PkgConfig::mosquitto spdlog::spdlog
          tomlplusplus::tomlplusplus ${CSV_LIBRARY})
