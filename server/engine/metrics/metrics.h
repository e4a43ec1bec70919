// Short ways to register a family of metrics. docs/monitoring.md lists them all.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

namespace hearth::server {

inline prometheus::Family<prometheus::Gauge>& Gauges(prometheus::Registry& metrics,
                                                     const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(metrics);
}

inline prometheus::Family<prometheus::Counter>& Counters(prometheus::Registry& metrics,
                                                         const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(metrics);
}

}  // namespace hearth::server
