#include "server/engine/alerts/response_metrics.h"

#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <algorithm>

#include "base/enums.h"
#include "base/times.h"

namespace hearth::server {

ResponseMetrics::ResponseMetrics(prometheus::Registry& metrics) {
  // From a pendant that is answered at once to a notice that waits for the weekly review.
  const prometheus::Histogram::BucketBoundaries seconds = {
      30, 60, 180, 300, 600, 900, 1800, 3600, 4 * 3600, 12 * 3600, 86400, 3 * 86400, 7 * 86400};
  const auto add = [&](const char* name, const char* help) {
    auto& family = prometheus::BuildHistogram().Name(name).Help(help).Register(metrics);
    BySeverity histograms;
    for (const v1::AlertSeverity severity :
         {v1::ALERT_SEVERITY_NOTICE, v1::ALERT_SEVERITY_WARNING, v1::ALERT_SEVERITY_URGENT}) {
      histograms[severity] =
          &family.Add({{"severity", EnumWord(v1::AlertSeverity_descriptor(), severity)}}, seconds);
    }
    return histograms;
  };
  to_acknowledge_ = add("hearth_alert_acknowledge_seconds",
                        "From raising an alert until a person first acknowledged, snoozed or "
                        "closed it, if that was before it ended.");
  to_close_ = add("hearth_alert_close_seconds",
                  "From raising an alert until a person first closed it, if that was before it "
                  "ended.");
}

void ResponseMetrics::Note(const alerting::Response& before, const v1::Alert& alert) const {
  const absl::Time end =
      alert.has_ended_at() ? FromProto(alert.ended_at()) : absl::InfiniteFuture();
  const auto observe = [&](const BySeverity& histograms, absl::Time was, absl::Time is) {
    const auto histogram = histograms.find(alert.severity());
    if (was < absl::InfiniteFuture() || !alerting::WasInTime(is, end) ||
        histogram == histograms.end()) {
      return;
    }
    histogram->second->Observe(
        std::max(absl::ToDoubleSeconds(is - FromProto(alert.raised_at())), 0.0));
  };
  const alerting::Response after = alerting::ResponseTo(alert);
  observe(to_acknowledge_, before.acknowledged_at, after.acknowledged_at);
  observe(to_close_, before.closed_at, after.closed_at);
}

}  // namespace hearth::server
