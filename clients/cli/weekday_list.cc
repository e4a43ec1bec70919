#include "clients/cli/weekday_list.h"

#include <set>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/weekdays.h"

namespace hearth::clients {
namespace {

absl::StatusOr<int> WeekdayNamed(absl::string_view name) {
  for (int day = 1; day <= 7; ++day) {
    if (name.size() >= 2 && absl::StartsWithIgnoreCase(WeekdayName(day), name)) return day;
  }
  return absl::InvalidArgumentError("\"" + std::string(name) +
                                    "\" is not a weekday; write mon,wed,fri or mon-fri");
}

}  // namespace

absl::Status ParseWeekdays(const std::string& text,
                           google::protobuf::RepeatedField<int32_t>& days) {
  std::set<int> weekdays;
  for (const absl::string_view span :
       absl::StrSplit(text, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    const size_t dash = span.find('-');
    ASSIGN_OR_RETURN(int day, WeekdayNamed(span.substr(0, dash)));
    ASSIGN_OR_RETURN(const int last, WeekdayNamed(span.substr(dash + 1)));
    for (; day != last; day = day % 7 + 1) weekdays.insert(day);
    weekdays.insert(last);
  }
  days.Assign(weekdays.begin(), weekdays.end());
  return absl::OkStatus();
}

std::string FormatWeekdays(const google::protobuf::RepeatedField<int32_t>& days) {
  std::string text;
  for (const int day : days) text += (text.empty() ? "" : ", ") + WeekdayName(day);
  return text;
}

}  // namespace hearth::clients
