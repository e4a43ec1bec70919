#include <fmt/core.h>

#include "absl/strings/str_split.h"
#include "clients/cli/output.h"
#include "clients/commands/about_resident.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "clients/dashboard/report.h"
#include "hearth/v1/assessment.pb.h"
#include "home/days/assessed_days.h"

namespace hearth::clients {
namespace {

absl::StatusOr<v1::Assessment> FetchAssessment(const Invocation& invocation) {
  const int weeks = invocation.arguments.Integer("--weeks");
  if (weeks < 1 || weeks > kLongestAssessmentDays / 7) {
    return absl::InvalidArgumentError(
        fmt::format("--weeks is 1 to {}", kLongestAssessmentDays / 7));
  }
  auto request = AboutResident<v1::GetAssessmentRequest>(invocation);
  request.set_end_date(invocation.arguments.Text("--date"));
  request.set_days(7 * weeks);
  ASSIGN_OR_RETURN(auto assessment, invocation.client->Call<v1::Assessment>(request));
  if (assessment.days().empty()) return absl::NotFoundError("the resident had no events by then");
  return assessment;
}

void PrintConclusions(const v1::Conclusions& conclusions) {
  if (conclusions.text().empty()) return;
  fmt::print("\nConclusions on {} to {}, by {}\n", conclusions.start_date(), conclusions.end_date(),
             Printable(conclusions.author()));
  for (const absl::string_view line :
       absl::StrSplit(conclusions.text(), absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    fmt::print("  {}\n", Printable({line.data(), line.size()}));
  }
}

absl::Status ShowAssessment(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const v1::Assessment assessment, FetchAssessment(invocation));
  if (invocation.arguments.Has("--output")) {
    return WriteAssessment(*invocation.client, assessment, invocation.arguments.Text("--output"));
  }
  if (PrintedAsJson(invocation, assessment)) return absl::OkStatus();
  fmt::print("Assessment of {}, {} to {}\n", Printable(assessment.resident()),
             assessment.start_date(), assessment.end_date());
  for (const v1::AssessmentTopic& topic : assessment.topics()) {
    fmt::print("\n{}\n", topic.title());
    for (const v1::AssessmentFinding& finding : topic.findings()) {
      fmt::print("  {}\n      {}\n", Printable(finding.sentence()), Printable(finding.evidence()));
    }
  }
  PrintConclusions(assessment.conclusions());
  for (const v1::Conclusions& other : assessment.other_conclusions()) PrintConclusions(other);
  return absl::OkStatus();
}

absl::Status Conclude(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const v1::Assessment assessment, FetchAssessment(invocation));
  const v1::Conclusions& stored = assessment.conclusions();
  if (!stored.text().empty() && !invocation.arguments.Has("--replace")) {
    return absl::FailedPreconditionError(
        fmt::format("{} has written conclusions on this period; add --replace to write over them",
                    stored.author()));
  }
  auto request = AboutResident<v1::SetConclusionsRequest>(invocation);
  request.set_start_date(stored.start_date());
  request.set_end_date(stored.end_date());
  request.set_etag(stored.etag());
  request.set_text(invocation.arguments.Text("TEXT"));
  ASSIGN_OR_RETURN(const auto saved, invocation.client->Call<v1::Conclusions>(request));
  if (!PrintedAsJson(invocation, saved)) {
    fmt::print("Saved for {} to {}.\n", saved.start_date(), saved.end_date());
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> AssessmentCommands() {
  const Option weeks = {"--weeks", "The length of the period, 1 to 6", Option::kInteger, "4"};
  const Option date = {"--date", "Its last day (default: the latest with events that is over)"};
  return {
      {"assessment show",
       "Say how a resident lived in a few weeks; it needs no earlier period",
       Needs::kServerOrFiles,
       {kResidentArgument, weeks, date, {"--output", "Write it as a printable HTML file"}},
       ShowAssessment},
      {"assessment conclude",
       "Record the assessor's own conclusions",
       Needs::kServer,
       {kResidentArgument,
        {"TEXT", "The conclusions"},
        weeks,
        date,
        {"--replace", "Write over any that the period has", Option::kFlag}},
       Conclude},
  };
}

}  // namespace hearth::clients
