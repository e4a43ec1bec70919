hearth_library(hearth_alerting)
target_link_libraries(hearth_alerting PUBLIC hearth_home PRIVATE PkgConfig::sodium Snappy::snappy)
