// What a detector reports, and the steps by which findings become episodes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/alert.pb.h"

namespace hearth::alerting {

struct Finding {
  v1::AlertCategory category = v1::ALERT_CATEGORY_BEHAVIOUR;
  std::string kind;
  std::string subject;  // See Alert.subject.
  v1::AlertSeverity severity = v1::ALERT_SEVERITY_NOTICE;
  std::vector<std::string> rooms;  // The main room first.
  std::string summary;
  std::vector<v1::Evidence> evidence;  // The main piece first.
  std::vector<std::string> homes;      // See Alert.homes.
  std::optional<absl::Time> since;     // See Alert.since.
  // Whether people are told, when it is about an alert that was raised before.
  bool is_news = true;
};

// One change to one episode. Detectors return steps and never whole alerts, so that a person's
// action on an alert is not overwritten by an evaluation that began before it.
struct EpisodeStep {
  // RAISED, WORSENED, SEEN_AGAIN, ENDED or ACCEPTED.
  v1::AlertEntryKind kind = v1::ALERT_ENTRY_KIND_RAISED;
  std::string alert;  // The alert's id. Empty for RAISED.
  // For ENDED and ACCEPTED only the summary is read: it says why.
  Finding finding;
};

}  // namespace hearth::alerting
