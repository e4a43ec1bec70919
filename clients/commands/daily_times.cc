#include "clients/commands/daily_times.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "clients/cli/weekday_list.h"

namespace hearth::clients {
absl::Status ReadWeekdays(const Arguments& arguments,
                          google::protobuf::RepeatedField<int32_t>& days) {
  if (!arguments.Has("--weekdays")) return absl::OkStatus();
  return ParseWeekdays(arguments.Text("--weekdays"), days);
}

void SplitClockTimes(const std::string& text, std::string& start, std::string& end) {
  const std::pair<std::string, std::string> times = absl::StrSplit(text, '-');
  start = std::string(absl::StripAsciiWhitespace(times.first));
  end = std::string(absl::StripAsciiWhitespace(times.second));
}

}  // namespace hearth::clients
