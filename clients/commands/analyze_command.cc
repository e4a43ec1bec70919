#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "absl/time/clock.h"
#include "base/amounts.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/cohorts/commands.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "clients/dashboard/report.h"
#include "clients/import/import.h"
#include "hearth/v1/analysis.pb.h"
#include "hearth/v1/people.pb.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

// A time without an offset is read in the homes' zone, if they share one.
absl::StatusOr<absl::Time> ReadUntil(const std::string& text,
                                     const v1::ListResidentsResponse& all) {
  std::optional<absl::Time> until;
  for (const v1::Resident& resident : all.residents()) {
    ASSIGN_OR_RETURN(const absl::Time time, ParseTime(text, ZoneNamed(resident.timezone())));
    if (until.value_or(time) != time) {
      return absl::InvalidArgumentError(
          "the homes are in different zones, so --until needs an offset, as in "
          "2026-03-31T08:30:00Z");
    }
    until = time;
  }
  if (!until || *until > absl::Now() + absl::Hours(366 * 24)) {
    return absl::InvalidArgumentError("--until is more than a year from now");
  }
  return *until;
}

absl::Status Describe(const Client& client, const v1::Resident& resident, bool with_clusters,
                      v1::AnalysedResident& described) {
  described.set_id(resident.id());
  described.set_timezone(resident.timezone());
  *described.mutable_unplaced_sensors() = UnplacedSensors(resident);
  v1::ListDaySummariesRequest days;
  days.set_resident(resident.id());
  days.set_page_size(366);
  RETURN_IF_ERROR(client.ForEachPage<v1::ListDaySummariesResponse>(days, [&](const auto& page) {
    for (const v1::DaySummary& day : page.days()) {
      if (described.first_date().empty()) described.set_first_date(day.date());
      described.set_last_date(day.date());
      described.set_activations(described.activations() + day.activations());
      if (!with_clusters) continue;
      for (const v1::RoomDay& room : day.rooms()) {
        for (const v1::TemporalCluster& cluster : room.clusters()) {
          (*described.add_temporal_clusters() = cluster).set_room(room.room());
        }
      }
    }
  }));
  v1::GetBaselineRequest request;
  request.set_resident(resident.id());
  ASSIGN_OR_RETURN(const auto baseline, client.Call<v1::Baseline>(request));
  described.set_baseline_state(baseline.state());
  described.set_observed_days(baseline.observed_days());
  return absl::OkStatus();
}

void PrintUnplacedSensors(const v1::Analysis& analysis) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::AnalysedResident& resident : analysis.residents()) {
    for (const std::string& name : resident.unplaced_sensors())
      rows.push_back({resident.id(), name});
  }
  if (rows.empty()) return;
  fmt::print("\n");
  PrintTable({"Resident", "Sensor that Hearth cannot place"}, rows);
  fmt::print(
      "These count as the resident only in a home that has no known indoor sensor.\n"
      "Say what they are in what `hearth home draft FILE` prints, and pass that as --home.\n");
}

void PrintAnalysis(const Client& client, const v1::Analysis& analysis,
                   const v1::ListCohortModelsResponse& cohorts) {
  std::vector<std::vector<std::string>> rows;
  int64_t activations = 0;
  for (const v1::AnalysedResident& resident : analysis.residents()) {
    activations += resident.activations();
    rows.push_back(
        {resident.id(), std::to_string(resident.activations()), resident.first_date(),
         resident.last_date(),
         std::to_string(std::ranges::count(analysis.alerts(), resident.id(), &v1::Alert::resident)),
         fmt::format("{} ({} days)",
                     EnumWord(v1::BaselineState_descriptor(), resident.baseline_state()),
                     resident.observed_days())});
  }
  fmt::print("{}, {} activations\n\n", FormatCount(std::ssize(rows), "resident"), activations);
  PrintTable({"Resident", "Activations", "From", "To", "Alerts", "Baseline"}, rows);
  PrintUnplacedSensors(analysis);
  for (const v1::AnalysedResident& resident : analysis.residents()) {
    if (resident.temporal_clusters().empty()) continue;
    const absl::TimeZone zone = ZoneNamed(resident.timezone());
    rows.clear();
    for (const v1::TemporalCluster& cluster : resident.temporal_clusters()) {
      rows.push_back({resident.id(), FormatLocal(FromProto(cluster.start_time()), zone),
                      FormatLocal(FromProto(cluster.end_time()), zone), cluster.room()});
    }
    fmt::print("\n");
    PrintTable({"Resident", "Cluster from", "To", "Room"}, rows);
  }
  fmt::print("\n");
  PrintCohortModels(cohorts);
  fmt::print("\n");
  Zones zones(client);
  if (analysis.alerts().empty()) {
    fmt::print("No alerts were raised.\n");
  } else {
    PrintAlerts(zones, analysis.alerts());
  }
}

// Residents who have all agreed to be asked first, and who answer by chance.
class SupposedAnswers {
 public:
  absl::Status Agree(const Client& client, const v1::ListResidentsResponse& all, int percent) {
    percent_ = percent;
    for (const v1::Resident& resident : all.residents()) {
      v1::RecordAgreementRequest request;
      request.set_resident(resident.id());
      request.set_ask_first(true);
      request.mutable_consent()->set_state(v1::CONSENT_STATE_GIVEN);
      RETURN_IF_ERROR(client.Call<v1::Details>(request).status());
    }
    return absl::OkStatus();
  }

  bool Draw() {
    const bool answers = static_cast<int>(dice_() % 100) < percent_;
    ++asked_;
    answered_ += answers ? 1 : 0;
    return answers;
  }

  void Print() const {
    fmt::print(stderr, "Residents would have been asked {}; {} of those are taken as answered.\n",
               FormatCount(asked_, "time"), answered_);
  }

 private:
  // The same files give the same alerts.
  std::mt19937 dice_;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  int percent_ = 0;
  int asked_ = 0;
  int answered_ = 0;
};

absl::Status Analyze(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const int answered = arguments.Integer("--ask-first");
  if (answered < 0 || answered > 100) {
    return absl::InvalidArgumentError("--ask-first takes a percentage, from 0 to 100");
  }
  ASSIGN_OR_RETURN(const auto service, invocation.start_local_service());
  const Client client = service->client();
  ASSIGN_OR_RETURN(const Imported imported, ImportFiles(client, arguments.List("FILE"), arguments));
  if (!imported.last_event) return absl::InvalidArgumentError("the files hold no events");
  ASSIGN_OR_RETURN(const auto all, FetchAllResidents(client));
  ASSIGN_OR_RETURN(const absl::Time until, arguments.Has("--until")
                                               ? ReadUntil(arguments.Text("--until"), all)
                                               : *imported.last_event);
  SupposedAnswers answers;
  if (arguments.Has("--ask-first")) RETURN_IF_ERROR(answers.Agree(client, all, answered));
  {
    ProgressBar bar("Replaying");
    const std::vector<std::string> off = arguments.List("--without");
    RETURN_IF_ERROR(service->Run({until,
                                  {off.begin(), off.end()},
                                  [&](double done) { bar.Set(done); },
                                  arguments.List("--safety-model"),
                                  [&](const std::string&) { return answers.Draw(); }}));
  }
  if (arguments.Has("--ask-first")) answers.Print();

  v1::Analysis analysis;
  *analysis.mutable_until() = ToProto(until);
  for (const v1::Resident& resident : all.residents()) {
    RETURN_IF_ERROR(
        Describe(client, resident, arguments.Has("--include"), *analysis.add_residents()));
  }
  ASSIGN_OR_RETURN(const auto cohorts,
                   client.Call<v1::ListCohortModelsResponse>(v1::ListCohortModelsRequest()));
  *analysis.mutable_cohort_models() = cohorts.models();
  ASSIGN_OR_RETURN(const auto alerts,
                   client.AllPages<v1::ListAlertsResponse>(v1::ListAlertsRequest()));
  analysis.mutable_alerts()->Assign(alerts.alerts().rbegin(), alerts.alerts().rend());

  if (!PrintedAsJson(invocation, analysis)) PrintAnalysis(client, analysis, cohorts);
  if (!arguments.Has("--report")) return absl::OkStatus();
  std::vector<std::string> ids;
  for (const v1::Resident& resident : all.residents()) ids.push_back(resident.id());
  // Days that were not replayed would look free of alerts.
  ReportPeriod period;
  if (until < *imported.last_event) {
    period.end_date = FormatDate(absl::ToCivilDay(until, ZoneNamed(all.residents(0).timezone())));
  }
  return WriteReport(client, ids, arguments.Text("--report"), period);
}

}  // namespace

Command AnalyzeCommand() {
  std::vector<Option> options = FileOptions();
  options.insert(
      options.begin(),
      {{"FILE", "Files of events; - is standard input", Option::kList},
       {"--until", "Stop the replay at this time (default: the last event)"},
       {.name = "--include", .help = "Also list every temporal cluster", .choices = {"clusters"}},
       {"--without", "Turn these behaviour detectors off", Option::kList},
       {"--safety-model",
        "Files from `hearth safety fit`; each home starts from the first that was not fitted on it",
        Option::kList},
       {"--ask-first",
        "Suppose that residents are asked first, and answer this percentage of times",
        Option::kInteger},
       {"--report", "Also write a printable care review to this HTML file"},
       {"--json", "Print JSON, for programs", Option::kFlag}});
  return {"analyze", "Replay files of events, and show the alerts that they would have raised",
          Needs::kNothing, options, Analyze};
}

}  // namespace hearth::clients
