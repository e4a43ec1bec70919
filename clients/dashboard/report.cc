#include "clients/dashboard/report.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/json.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/dashboard/assets.h"
#include "fmt/format.h"
#include "hearth/v1/alert.pb.h"
#include "hearth/v1/assessment.pb.h"
#include "hearth/v1/export.pb.h"
#include "hearth/v1/history.pb.h"
#include "hearth/v1/resident.pb.h"
#include "home/days/assessed_days.h"

namespace hearth::clients {
namespace {

// The lengths that CompareIntervention takes.
constexpr int kShortestPeriod = 7;
constexpr int kLongestPeriod = 366;

// A request about both periods, and the day that parts them.
template <typename Request>
Request BothPeriods(const std::string& resident, const ReportPeriod& period) {
  Request request;
  request.set_resident(resident);
  request.set_end_date(period.end_date);
  request.set_days((2 * period.days) + 1);
  return request;
}

absl::StatusOr<v1::InterventionComparison> ComparePeriods(const Client& client,
                                                          const std::string& resident,
                                                          const std::string& end_date, int days) {
  if (end_date.empty()) return v1::InterventionComparison();  // There are no events.
  ASSIGN_OR_RETURN(const absl::CivilDay end, ParseDate(end_date));
  v1::CompareInterventionRequest request;
  request.set_resident(resident);
  request.set_date(FormatDate(end - days));
  request.set_days(days);
  return client.Call<v1::InterventionComparison>(request);
}

// As one part.
absl::StatusOr<v1::FilePart> FetchCsv(const Client& client, const std::string& resident,
                                      const v1::ListDailyMeasuresResponse& measures) {
  v1::FilePart whole;
  if (measures.end_date().empty()) return whole;
  v1::ExportMeasuresRequest request;
  request.add_residents(resident);
  request.set_start_date(measures.start_date());
  request.set_end_date(measures.end_date());
  v1::FilePart part;
  RETURN_IF_ERROR(client.Watch(request, part, [&] {
    whole.mutable_text()->append(part.text());
    return true;
  }));
  return whole;
}

// Empty, unless the periods have too few days to compare, as a new resident's have.
absl::StatusOr<v1::Assessment> AssessInstead(const Client& client, const std::string& resident,
                                             const ReportPeriod& period,
                                             const v1::InterventionComparison& comparison) {
  if (!std::ranges::all_of(comparison.effects(), &v1::MeasureEffect::too_few_days)) {
    return v1::Assessment();
  }
  v1::GetAssessmentRequest request;
  request.set_resident(resident);
  request.set_end_date(period.end_date);
  request.set_days(std::min(period.days, kLongestAssessmentDays));
  return client.Call<v1::Assessment>(request);
}

absl::StatusOr<std::string> ResidentJson(const Client& client, const std::string& id) {
  v1::GetResidentRequest request;
  request.set_resident(id);
  ASSIGN_OR_RETURN(const auto resident, client.Call<v1::Resident>(request));
  return ToJson(resident);
}

// The JSON of a Review, which src/report/review.tsx defines.
absl::StatusOr<std::string> FetchReview(const Client& client, const std::string& id,
                                        const ReportPeriod& period) {
  ASSIGN_OR_RETURN(const std::string resident, ResidentJson(client, id));
  ASSIGN_OR_RETURN(const auto activity, client.Call<v1::ActivityMap>(
                                            BothPeriods<v1::GetActivityMapRequest>(id, period)));
  ASSIGN_OR_RETURN(const auto measures, client.Call<v1::ListDailyMeasuresResponse>(
                                            BothPeriods<v1::ListDailyMeasuresRequest>(id, period)));
  ASSIGN_OR_RETURN(const auto comparison,
                   ComparePeriods(client, id, measures.end_date(), period.days));
  ASSIGN_OR_RETURN(const auto assessment, AssessInstead(client, id, period, comparison));
  ASSIGN_OR_RETURN(const auto csv, FetchCsv(client, id, measures));

  v1::ListSafetyChecksRequest ask;
  ask.set_resident(id);
  ASSIGN_OR_RETURN(const auto checks, client.Call<v1::ListSafetyChecksResponse>(ask));

  v1::ListAlertsRequest list;
  list.set_resident(id);
  std::vector<std::string> alerts;
  RETURN_IF_ERROR(client.ForEachPage<v1::ListAlertsResponse>(list, [&](const auto& page) {
    for (const v1::Alert& alert : page.alerts()) alerts.push_back(ToJson(alert));
  }));
  return fmt::format(R"({{"resident":{},"activity":{},"measures":{},"comparison":{},"checks":{},)"
                     R"("assessment":{},"csv":{},"alerts":[{}]}})",
                     resident, ToJson(activity), ToJson(measures), ToJson(comparison),
                     ToJson(checks), ToJson(assessment), ToJson(csv), absl::StrJoin(alerts, ","));
}

absl::Status RunReport(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const int64_t days = arguments.Integer("--days");
  if (days < kShortestPeriod || days > kLongestPeriod) {
    return absl::InvalidArgumentError(
        fmt::format("--days must be from {} to {}", kShortestPeriod, kLongestPeriod));
  }
  return WriteReport(*invocation.client, arguments.List("RESIDENT"), arguments.Text("--output"),
                     {.days = static_cast<int>(days), .end_date = arguments.Text("--date")});
}

// A forgotten name makes the shell put the first file of events here.
absl::Status CheckReplaceable(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored) &&
                               !std::filesystem::is_empty(path, ignored) &&
                               !absl::EndsWithIgnoreCase(path, ".html") &&
                               !path.starts_with("/dev/")) {
    return absl::AlreadyExistsError(path +
                                    " exists and is not an .html file, so it was left alone");
  }
  return absl::OkStatus();
}

// `entries` are the JSON that src/report/main.tsx shows.
absl::Status WritePage(const std::string& path, const std::vector<std::string>& entries) {
  const std::optional<Asset> page = FindAsset("report.html");
  if (!page) return absl::InternalError("this build lacks the report's page");
  // Without a "<", nothing in users' text can end the element that holds the data.
  const std::string data = absl::StrReplaceAll(absl::StrJoin(entries, ","), {{"<", R"(\u003c)"}});

  std::ofstream file(path);
  // It tells of people's lives, so only its owner may read it. A pipe or a terminal is left alone.
  if (std::error_code ignored; file && std::filesystem::is_regular_file(path, ignored)) {
    using enum std::filesystem::perms;
    std::filesystem::permissions(path, owner_read | owner_write, ignored);
  }
  file << absl::StrReplaceAll(std::string(page->body), {{R"("REVIEWS")", data}});
  file.close();
  if (!file) return absl::ErrnoToStatus(errno, fmt::format("cannot write {}", path));
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteReport(const Client& client, std::span<const std::string> residents,
                         const std::string& path, const ReportPeriod& period) {
  RETURN_IF_ERROR(CheckReplaceable(path));
  ProgressBar progress("Writing the report");
  std::vector<std::string> reviews;
  for (const std::string& resident : residents) {
    ASSIGN_OR_RETURN(reviews.emplace_back(), FetchReview(client, resident, period));
    progress.Set(static_cast<double>(reviews.size()) / static_cast<double>(residents.size()));
  }
  return WritePage(path, reviews);
}

absl::Status WriteAssessment(const Client& client, const v1::Assessment& assessment,
                             const std::string& path) {
  RETURN_IF_ERROR(CheckReplaceable(path));
  ASSIGN_OR_RETURN(const std::string resident, ResidentJson(client, assessment.resident()));
  return WritePage(
      path, {fmt::format(R"({{"resident":{},"assessment":{}}})", resident, ToJson(assessment))});
}

std::vector<Command> DashboardCommands() {
  return {
      {.name = "report",
       .help = "Write a printable care review as one HTML file",
       .needs = Needs::kServer,
       .options = {{.name = "RESIDENT", .help = "Residents' ids", .kind = Option::kList},
                   {.name = "--output", .help = "The file to write", .required = true},
                   {.name = "--days",
                    .help = "The length of the period, 7 to 366",
                    .kind = Option::kInteger,
                    .fallback = std::to_string(ReportPeriod().days)},
                   {.name = "--date",
                    .help = "Its last day, as 2019-06-30; by default, that of the latest event"}},
       .run = RunReport}};
}

}  // namespace hearth::clients
