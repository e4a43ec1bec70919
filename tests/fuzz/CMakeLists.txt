# Each NAME_fuzzer.cc is a libFuzzer entry point. ops/fuzz sets HEARTH_FUZZ, and builds it with only
# the sources that it needs. Otherwise it is a target that nothing builds, for clang-tidy to read.
set(root ${PROJECT_SOURCE_DIR})
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

function(hearth_fuzz_sources target)
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/(commands|export|import)\\.cc$")
  add_library(${target} STATIC EXCLUDE_FROM_ALL)
  hearth_sources(${target} ${sources})
  target_link_libraries(${target} PUBLIC hearth_home)
  target_compile_options(
    ${target} PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link -O1 -gline-tables-only
                     -D_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PUBLIC ${sanitizers} -fsanitize=fuzzer)
endfunction()

if(HEARTH_FUZZ)
  # These come before the libraries' own copies, which have no sanitizers.
  hearth_fuzz_sources(fuzzed_base base/*.cc home/devices/*.cc clients/cli/*.cc)
  target_link_libraries(fuzzed_base PUBLIC gRPC::grpc++ nlohmann_json::nlohmann_json spdlog::spdlog TBB::tbb)
  hearth_fuzz_sources(fuzzed_files clients/import/*.cc)
  target_link_libraries(fuzzed_files PUBLIC fuzzed_base ICU::uc LibArchive::LibArchive
                                            tomlplusplus::tomlplusplus ZLIB::ZLIB ${CSV_LIBRARY})
  add_library(fuzzed_words ALIAS fuzzed_files)
  hearth_fuzz_sources(fuzzed_block server/records/event_block.cc)
  hearth_fuzz_sources(fuzzed_sign_in server/api/http/cookies.cc server/api/sign_in/id_token.cc)
  target_link_libraries(fuzzed_sign_in PUBLIC ${CJOSE_LIBRARY} nlohmann_json::nlohmann_json)
  hearth_fuzz_sources(fuzzed_wire server/api/calls/request_size.cc)
  hearth_fuzz_sources(
    fuzzed_hubs clients/bridge/hub.cc clients/bridge/home_assistant.cc clients/bridge/sensor_states.cc
    clients/bridge/zigbee*.cc clients/bridge/zwave_js_ui.cc home/hubs/*.cc
    server/api/http/hook_dialects.cc server/api/http/hook_events.cc)
  target_link_libraries(fuzzed_hubs PUBLIC fuzzed_base)
endif()

file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cc)
foreach(source IN LISTS fuzzers)
  string(REPLACE _fuzzer.cc "" name ${source})
  if(HEARTH_FUZZ)
    add_executable(${name}_fuzzer EXCLUDE_FROM_ALL)
    target_link_libraries(${name}_fuzzer PRIVATE fuzzed_${name})
  else()
    add_library(${name}_fuzzer OBJECT EXCLUDE_FROM_ALL)
    target_link_libraries(${name}_fuzzer PRIVATE hearth_home)
  endif()
  hearth_sources(${name}_fuzzer ${source})
endforeach()
