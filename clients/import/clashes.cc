#include "clients/import/clashes.h"

#include <algorithm>

#include "base/times.h"
#include "hearth/v1/event.pb.h"

namespace hearth::clients {
namespace {

constexpr int64_t kHourMillis = 3'600'000;
// Two exports that only meet share an hour, or two around a gap.
constexpr int kFewestClashingHours = 3;

}  // namespace

void ClashFinder::Add(int64_t unix_millis) {
  Ends& ends =
      hours_.try_emplace(hours_.end(), unix_millis / kHourMillis, Ends{unix_millis, unix_millis})
          ->second;
  ends = {std::min(ends.first, unix_millis), std::max(ends.last, unix_millis)};
}

absl::StatusOr<std::vector<absl::CivilDay>> ClashFinder::Find(const Client& client,
                                                              const std::string& resident,
                                                              absl::TimeZone zone) const {
  if (hours_.empty()) return std::vector<absl::CivilDay>();
  v1::ListEventsRequest request;
  request.set_resident(resident);
  request.set_packed(true);
  *request.mutable_start_time() =
      ToProto(absl::FromUnixMillis(hours_.begin()->first * kHourMillis));
  *request.mutable_end_time() =
      ToProto(absl::FromUnixMillis((hours_.rbegin()->first + 1) * kHourMillis));
  std::map<int64_t, bool> agrees;  // By the hours that both have.
  RETURN_IF_ERROR(client.ForEachPage<v1::ListEventsResponse>(request, [&](const auto& page) {
    int64_t millis = 0;
    for (const int64_t step : page.packed().steps()) {
      const auto hour = hours_.find((millis += step) / kHourMillis);
      if (hour == hours_.end()) continue;
      agrees[hour->first] |= millis == hour->second.first || millis == hour->second.last;
    }
  }));

  std::map<absl::CivilDay, std::pair<int, int>> same_and_other;
  for (const auto& [hour, agree] : agrees) {
    auto& [same, other] =
        same_and_other[absl::ToCivilDay(absl::FromUnixMillis(hour * kHourMillis), zone)];
    ++(agree ? same : other);
  }
  std::vector<absl::CivilDay> dates;
  for (const auto& [date, hours] : same_and_other) {
    if (hours.second >= kFewestClashingHours && hours.second > hours.first) dates.push_back(date);
  }
  return dates;
}

}  // namespace hearth::clients
