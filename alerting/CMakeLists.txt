hearth_library(hearth_alerting)
target_link_libraries(
  hearth_alerting
  PUBLIC hearth_analytics hearth_proto
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json PkgConfig::sodium tomlplusplus::tomlplusplus)
