#include "server/api/assessment/assessment_service.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "alerting/assessment/assess.h"
#include "base/times.h"
#include "home/days/assessed_days.h"
#include "server/api/calls/updates.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

constexpr int kShortestAssessment = 7;
constexpr int kUsualAssessment = 28;
constexpr int kMostOtherConclusions = 10;
constexpr size_t kMostConclusionsBytes = 20'000;

absl::Status CheckAssessedDays(int64_t days, int fewest) {
  if (days >= fewest && days <= kLongestAssessmentDays) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("an assessment is of {} to {} days", fewest, kLongestAssessmentDays));
}

// The rest of today would read as time that was not seen, so today is left out unless it is asked
// for, or is the home's first day.
absl::StatusOr<absl::CivilDay> LastAssessedDate(absl::Time now, const DaySummaries& summaries,
                                                const HomePtr& home, const std::string& asked) {
  const absl::CivilDay today = home->DateOf(now);
  ASSIGN_OR_RETURN(const absl::CivilDay last, summaries.DateOrLatest(home, asked));
  ASSIGN_OR_RETURN(const auto first, summaries.FirstDate(*home));
  return std::min(last, asked.empty() && first != today ? today - 1 : today);
}

absl::StatusOr<v1::Assessment> GetAssessment(absl::Time now, const Residents& residents,
                                             DaySummaries& summaries, const PeerFinder& finder,
                                             const ConclusionsBook& book,
                                             const v1::GetAssessmentRequest& request) {
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
  ASSIGN_OR_RETURN(const absl::CivilDay last,
                   LastAssessedDate(now, summaries, home, request.end_date()));
  const int days = request.days() == 0 ? kUsualAssessment : request.days();
  RETURN_IF_ERROR(CheckAssessedDays(days, kShortestAssessment));
  ASSIGN_OR_RETURN(const History lived, summaries.Lived(home, last, days));
  v1::Assessment assessment;
  assessment.set_resident(request.resident());
  if (lived.days.empty()) return assessment;

  ASSIGN_OR_RETURN(const alerting::Peers peers,
                   finder.Of(home, last, static_cast<int>(lived.days.size())));
  assessment = alerting::Assess(lived, days, peers);
  ASSIGN_OR_RETURN(*assessment.mutable_conclusions(),
                   book.Get(request.resident(), lived.days.front().date, last));
  ASSIGN_OR_RETURN(auto latest, book.Latest(request.resident(), kMostOtherConclusions + 1));
  for (v1::Conclusions& other : latest) {
    if (assessment.other_conclusions_size() < kMostOtherConclusions &&
        (other.start_date() != assessment.start_date() ||
         other.end_date() != assessment.end_date())) {
      *assessment.add_other_conclusions() = std::move(other);
    }
  }
  return assessment;
}

absl::StatusOr<v1::Conclusions> SetConclusions(absl::Time now, ConclusionsBook& book,
                                               const Caller& caller,
                                               const v1::SetConclusionsRequest& request,
                                               Changes& changes) {
  ASSIGN_OR_RETURN(const absl::CivilDay first, ParseDate(request.start_date()));
  ASSIGN_OR_RETURN(const absl::CivilDay last, ParseDate(request.end_date()));
  // That of a new resident starts with their first event, and may be shorter than was asked.
  RETURN_IF_ERROR(CheckAssessedDays(last - first + 1, 1));
  RETURN_IF_ERROR(CheckNote(request.text(), "the text", kMostConclusionsBytes));
  std::string before;
  const auto change = [&](v1::Conclusions& conclusions) -> absl::Status {
    RETURN_IF_ERROR(CheckEtag("these conclusions", request.etag(), conclusions.etag()));
    before = std::exchange(*conclusions.mutable_text(), request.text());
    conclusions.set_author(caller.name());
    *conclusions.mutable_time() = ToProto(now);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(v1::Conclusions after, book.Edit(request.resident(), first, last, change));
  changes.push_back({fmt::format("conclusions[{} to {}]", after.start_date(), after.end_date()),
                     before, after.text()});
  return after;
}

}  // namespace

void AddAssessmentService(Api& api, const Clock& clock, const Residents& residents,
                          DaySummaries& summaries, const PeerFinder& peers, ConclusionsBook& book) {
  api.Unary<v1::GetAssessmentRequest, v1::Assessment>([&](auto&, auto& request) {
    return GetAssessment(clock.Now(), residents, summaries, peers, book, request);
  });
  api.Edit<v1::SetConclusionsRequest, v1::Conclusions>(
      [&](auto& caller, auto& request, Changes& changes) {
        return SetConclusions(clock.Now(), book, caller, request, changes);
      });
}

}  // namespace hearth::server
