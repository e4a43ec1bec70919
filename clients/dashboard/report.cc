#include "clients/dashboard/report.h"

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
#include "hearth/v1/export.pb.h"
#include "hearth/v1/history.pb.h"
#include "hearth/v1/resident.pb.h"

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

// The JSON of a Review, which src/report/review.tsx defines.
absl::StatusOr<std::string> FetchReview(const Client& client, const std::string& id,
                                        const ReportPeriod& period) {
  v1::GetResidentRequest get;
  get.set_resident(id);
  ASSIGN_OR_RETURN(const auto resident, client.Call<v1::Resident>(get));
  ASSIGN_OR_RETURN(const auto activity, client.Call<v1::ActivityMap>(
                                            BothPeriods<v1::GetActivityMapRequest>(id, period)));
  ASSIGN_OR_RETURN(const auto measures, client.Call<v1::ListDailyMeasuresResponse>(
                                            BothPeriods<v1::ListDailyMeasuresRequest>(id, period)));
  ASSIGN_OR_RETURN(const auto comparison,
                   ComparePeriods(client, id, measures.end_date(), period.days));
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
                     R"("csv":{},"alerts":[{}]}})",
                     ToJson(resident), ToJson(activity), ToJson(measures), ToJson(comparison),
                     ToJson(checks), ToJson(csv), absl::StrJoin(alerts, ","));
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

}  // namespace

absl::Status WriteReport(const Client& client, std::span<const std::string> residents,
                         const std::string& path, const ReportPeriod& period) {
  const std::optional<Asset> page = FindAsset("report.html");
  if (!page) return absl::InternalError("this build lacks the report's page");

  // A forgotten name makes the shell put the first file of events here.
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored) &&
                               !std::filesystem::is_empty(path, ignored) &&
                               !absl::EndsWithIgnoreCase(path, ".html") &&
                               !path.starts_with("/dev/")) {
    return absl::AlreadyExistsError(path +
                                    " exists and is not an .html file, so it was left alone");
  }

  ProgressBar progress("Writing the report");
  std::vector<std::string> reviews;
  for (const std::string& resident : residents) {
    ASSIGN_OR_RETURN(std::string review, FetchReview(client, resident, period));
    // Without a "<", nothing in users' text can end the element that holds the data.
    reviews.push_back(absl::StrReplaceAll(review, {{"<", R"(\u003c)"}}));
    progress.Set(static_cast<double>(reviews.size()) / static_cast<double>(residents.size()));
  }

  std::ofstream file(path);
  // It tells of people's lives, so only its owner may read it. A pipe or a terminal is left alone.
  if (std::error_code ignored; file && std::filesystem::is_regular_file(path, ignored)) {
    using enum std::filesystem::perms;
    std::filesystem::permissions(path, owner_read | owner_write, ignored);
  }
  file << absl::StrReplaceAll(std::string(page->body),
                              {{R"("REVIEWS")", absl::StrJoin(reviews, ",")}});
  file.close();
  if (!file) return absl::ErrnoToStatus(errno, fmt::format("cannot write {}", path));
  return absl::OkStatus();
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
