# `cmake --install`, and the .deb that ops/package makes from the same rules.
include(GNUInstallDirs)

install(TARGETS hearth)
install(DIRECTORY proto/hearth TYPE INCLUDE FILES_MATCHING PATTERN *.proto)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY clients/examples TYPE DOC PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES ops/hearth.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/hearth)
install(DIRECTORY ops/prometheus ops/grafana DESTINATION ${CMAKE_INSTALL_DATADIR}/hearth)
install(DIRECTORY ops/cluster DESTINATION ${CMAKE_INSTALL_DATADIR}/hearth USE_SOURCE_PERMISSIONS
        REGEX "/(check|try|show.py|trial.py|__pycache__)$" EXCLUDE)

file(READ ops/systemd/sandbox.conf sandbox)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ops/systemd/sandbox.conf)
# The units name the program without a folder, so they serve under /usr and /usr/local alike.
foreach(unit hearth.service hearth-bridge@.service)
  configure_file(ops/systemd/${unit}.in systemd/${unit} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/systemd/${unit} DESTINATION lib/systemd/system)
endforeach()

function(hearth_install_completion shell destination)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:hearth>\" completion ${shell}
                                OUTPUT_FILE \"${script}\" COMMAND_ERROR_IS_FATAL ANY)")
  cmake_path(GET destination PARENT_PATH folder)
  cmake_path(GET destination FILENAME name)
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name})
endfunction()
hearth_install_completion(bash bash-completion/completions/hearth)
hearth_install_completion(zsh zsh/vendor-completions/_hearth)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Hearth developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Watches over older people who live alone")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Hearth learns each resident's routine from motion and door sensors, and tells
a care team when it changes, when someone stops moving, or when a home cannot
be seen.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, mosquitto, prometheus")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/ops/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
