#include "server/app/metrics_page.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <cmath>

#include "alerting/behaviour/evaluate.h"
#include "alerting/episodes/steps.h"
#include "alerting/people/rota.h"
#include "base/enums.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/interpreter/journal.h"
#include "server/engine/monitor/triage.h"

namespace hearth::server {
namespace {

// One series for each value of an enum but zero, so that all exist from the start.
void SetByEnum(prometheus::Family<prometheus::Gauge>& gauges, const char* label,
               const google::protobuf::EnumDescriptor& type, std::map<int, int> counts) {
  for (int value = 1; value < type.value_count(); ++value) {
    std::string word = EnumWord(&type, value);
    std::ranges::replace(word, ' ', '_');
    gauges.Add({{label, word}}).Set(counts[value]);
  }
}

void SetRotaGaps(prometheus::Registry& metrics, const alerting::Staffing& staffing,
                 absl::Time now) {
  int teams = 0;
  absl::Time first = absl::InfiniteFuture();
  for (const auto& [name, team] : staffing.teams) {
    const std::vector<alerting::RotaSpell> gaps = alerting::GapsAhead(team, now);
    if (gaps.empty()) continue;
    ++teams;
    first = std::min(first, gaps.front().start);
  }
  Gauges(metrics, "hearth_rotas_with_gaps",
         "Teams whose rota has nobody on duty at some time in the next 14 days.")
      .Add({})
      .Set(teams);
  Gauges(metrics, "hearth_next_rota_gap_timestamp_seconds",
         "When the first such gap starts, or now during one. +Inf if there is none.")
      .Add({})
      .Set(absl::ToDoubleSeconds(first - absl::UnixEpoch()));
}

}  // namespace

std::string MetricsText(const prometheus::Registry& metrics) {
  return prometheus::TextSerializer().Serialize(metrics.Collect());
}

std::string CertificateMetrics(const Certificate* certificate) {
  prometheus::Registry metrics;
  const absl::Time end =
      certificate != nullptr ? certificate->InForce()->end : absl::InfiniteFuture();
  Gauges(metrics, "hearth_certificate_expiry_timestamp_seconds",
         "When the TLS certificate in force expires. +Inf without one.")
      .Add({}, absl::ToDoubleSeconds(end - absl::UnixEpoch()));
  Gauges(metrics, "hearth_certificate_last_reload_successful",
         "0 while the certificate's files are faulty and the old pair is in force, else 1.")
      .Add({}, certificate == nullptr || certificate->is_current() ? 1 : 0);
  return MetricsText(metrics);
}

void SetTokenExpiry(prometheus::Registry& metrics, const Tokens& tokens) {
  absl::Time first = absl::InfiniteFuture();
  for (const v1::Token& token : tokens.ExpiringBy(absl::InfiniteFuture())) {
    // Anyone else's is meant to run out, as when a temporary post ends.
    if (token.is_program() || token.role() == v1::ROLE_DEVICE ||
        token.role() == v1::ROLE_ADMINISTRATOR) {
      first = std::min(first, FromProto(token.expire_time()));
    }
  }
  Gauges(metrics, "hearth_next_token_expiry_timestamp_seconds",
         "The earliest expiry of a hub's, a program's or an administrator's token. +Inf for none.")
      .Add({})
      .Set(absl::ToDoubleSeconds(first - absl::UnixEpoch()));
}

absl::StatusOr<std::string> MetricsPage(prometheus::Registry& metrics, absl::Time now,
                                        const Store& store, const Residents& residents,
                                        const StaffBook& staff, const AlertBook& book,
                                        StatusBoard& board, const std::filesystem::path& data_dir) {
  std::map<int, int> alerts;
  std::map<int, int> longest_waits;
  book.VisitCurrent([&](const AlertBook::Brief& brief) {
    alerts[brief.category] += alerting::IsActive(brief.state);
    if (brief.acknowledged_at == absl::InfiniteFuture()) {
      int& longest = longest_waits[brief.severity];
      longest = std::max(longest, WholeSeconds(now - brief.raised_at));
    }
  });
  SetByEnum(Gauges(metrics, "hearth_longest_alert_wait_seconds",
                   "The age of the oldest alert that goes on, and that nobody has ever "
                   "acknowledged. Zero if there is none."),
            "severity", *v1::AlertSeverity_descriptor(), longest_waits);
  SetByEnum(Gauges(metrics, "hearth_open_alerts", "Alerts that are open, acknowledged or snoozed."),
            "category", *v1::AlertCategory_descriptor(), alerts);

  ASSIGN_OR_RETURN(const Triage triage, TriageOf(residents.List(), now, book, board));
  std::map<int, int> homes;
  for (const Triaged& resident : triage.residents) ++homes[resident.State()];
  SetByEnum(Gauges(metrics, "hearth_homes", "Homes in each triage state."), "state",
            *v1::CaseState_descriptor(), homes);

  SetRotaGaps(metrics, *staff.Now(), now);

  auto& precision = Gauges(metrics, "hearth_detector_precision_ratio",
                           "Of a detector's alerts with an outcome, the share that were not false "
                           "alarms. NaN until there is one.");
  std::map<std::string, double> precisions;
  for (const std::string& name : alerting::BehaviourDetectorNames()) precisions[name] = NAN;
  const v1::GetDetectorPrecisionResponse outcomes =
      book.CountOutcomes([](const AlertBook::Brief&) { return true; });
  for (const v1::DetectorPrecision& detector : outcomes.detectors()) {
    precisions[detector.detector()] = detector.has_precision() ? detector.precision() : NAN;
  }
  for (const auto& [name, value] : precisions) precision.Add({{"detector", name}}).Set(value);

  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(data_dir, error);
  const auto set = [&](const char* name, const char* help, uint64_t value) {
    Gauges(metrics, name, help).Add({}).Set(static_cast<double>(value));
  };
  set("hearth_store_size_bytes", "Size of the store's files.", store.SizeOnDisk());
  set("hearth_store_healthy", "0 from a failed write until the store works again, else 1.",
      store.health().ok());
  set("hearth_store_damaged", "1 once damage has been met in the store, else 0.",
      !store.damage().ok());
  set("hearth_disk_free_bytes", "Free space on the store's disk.", error ? 0 : disk.available);
  set("hearth_disk_size_bytes", "Size of the store's disk.", disk.capacity);

  return MetricsText(metrics);
}

}  // namespace hearth::server
