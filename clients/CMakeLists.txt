hearth_library(hearth_clients EXCLUDE "/clients/examples/")
target_link_libraries(
  hearth_clients
  PUBLIC hearth_home
  PRIVATE CLI11::CLI11 hearth_stubs ICU::i18n ICU::uc LibArchive::LibArchive
          nlohmann_json::nlohmann_json PkgConfig::mosquitto spdlog::spdlog
          tomlplusplus::tomlplusplus ZLIB::ZLIB ${CSV_LIBRARY})

# The dashboard is bundled into one generated source, which defines EmbeddedFiles().
file(GLOB_RECURSE dashboard_sources CONFIGURE_DEPENDS dashboard/src/*)
set(dashboard_bundle ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cc)
find_program(HEARTH_NODE node REQUIRED)
add_custom_command(
  OUTPUT ${dashboard_bundle}
  COMMAND clients/dashboard/install-modules --omit=dev
  COMMAND ${HEARTH_NODE} clients/dashboard/bundle.js ${dashboard_bundle}
  DEPENDS ${dashboard_sources} dashboard/bundle.js ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the dashboard"
  VERBATIM)
target_sources(hearth_clients PRIVATE ${dashboard_bundle})
set_source_files_properties(${dashboard_bundle} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
