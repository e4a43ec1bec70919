# Each NAME_fuzzer.cc is a libFuzzer entry point, and has lines in seeds.txt. ops/fuzz sets
# HEARTH_FUZZ. Otherwise they are the short form of the sanitizers: unoptimised, they replay their
# seeds among the ordinary tests, and the tests of `home` run on the same code.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

# The code that they reach, compiled again. It is linked before the libraries' own copies.
set(patterns
    base/*.cc home/*/*.cc clients/cli/*.cc clients/import/*.cc clients/people/sheet.cc
    clients/people/sheet_columns.cc clients/bridge/hub.cc clients/bridge/home_assistant.cc
    clients/bridge/sensor_states.cc clients/bridge/zigbee*.cc clients/bridge/zwave_js_ui.cc
    server/records/event_block.cc server/records/text.cc server/records/people/phones.cc
    server/engine/channels/twilio.cc server/api/calls/request_size.cc
    server/api/http/hook_dialects.cc server/api/http/hook_events.cc server/api/http/cookies.cc
    server/api/sign_in/id_token.cc)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/import/(commands|export|import)\\.cc$")
add_library(sanitized STATIC EXCLUDE_FROM_ALL)
hearth_sources(sanitized ${sources})
add_dependencies(sanitized hearth_generated)
set_target_properties(sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # clang-tidy reads them once.
target_link_libraries(
  sanitized PUBLIC hearth_alerting gRPC::grpc++ CURL::libcurl ICU::i18n ICU::uc LibArchive::LibArchive
                   nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::sodium spdlog::spdlog
                   TBB::tbb tomlplusplus::tomlplusplus ZLIB::ZLIB ${CJOSE_LIBRARY} ${CSV_LIBRARY})
target_compile_options(sanitized PUBLIC ${sanitizers} -g1 -D_GLIBCXX_ASSERTIONS)
target_link_options(sanitized PUBLIC ${sanitizers})

if(HEARTH_FUZZ)
  target_compile_options(sanitized PUBLIC -fsanitize=fuzzer-no-link -O1)
  target_link_options(sanitized PUBLIC -fsanitize=fuzzer)
else()
  target_compile_options(sanitized PUBLIC -O0)
  add_library(fuzz_replay OBJECT)
  hearth_sources(fuzz_replay replay.cc)
  target_link_libraries(fuzz_replay PRIVATE sanitized)

  find_package(GTest CONFIG REQUIRED)
  add_executable(sanitized_home_test)
  hearth_sources(sanitized_home_test ../home/interpreter_test.cc ../home/walks_test.cc)
  set_target_properties(sanitized_home_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(sanitized_home_test PRIVATE sanitized GTest::gmock_main)
  add_test(NAME sanitized.home COMMAND sanitized_home_test)
endif()

file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cc)
foreach(source IN LISTS fuzzers)
  string(REPLACE _fuzzer.cc "" name ${source})
  add_executable(${name}_fuzzer)
  hearth_sources(${name}_fuzzer ${source})
  target_link_libraries(${name}_fuzzer PRIVATE sanitized)
  if(NOT HEARTH_FUZZ)
    target_link_libraries(${name}_fuzzer PRIVATE fuzz_replay)
    add_test(NAME sanitized.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-seeds ${name}
                                            seeds/${name} $<TARGET_FILE:${name}_fuzzer>)
  endif()
endforeach()
