// How long people take to acknowledge and to close alerts, for Prometheus. Thread-safe.
#pragma once

#include <map>

#include "alerting/episodes/casework.h"

namespace prometheus {
class Histogram;
class Registry;
}  // namespace prometheus

namespace hearth::server {

class ResponseMetrics {
 public:
  explicit ResponseMetrics(prometheus::Registry& metrics);

  // Takes an alert that has changed, and what people had done about it before.
  void Note(const alerting::Response& before, const v1::Alert& alert) const;

 private:
  using BySeverity = std::map<v1::AlertSeverity, prometheus::Histogram*>;

  BySeverity to_acknowledge_;
  BySeverity to_close_;
};

}  // namespace hearth::server
