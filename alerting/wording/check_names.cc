#include "alerting/wording/check_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

constexpr CheckName kCheckNames[] = {
    {.kind = "INACTIVITY", .title = "Unusual silence", .limit_of = "without movement"},
    {.kind = "MORNING_INACTIVITY",
     .title = "Not up by the usual time",
     .limit_of = "if they are not up by then",
     .limit_is_time_of_day = true},
    {.kind = "LONG_BATHROOM_STAY",
     .title = "A long stay in the bathroom",
     .limit_of = "in the bathroom"},
    {.kind = "BEDROOM_ALL_DAY",
     .title = "Not leaving the bedroom",
     .limit_of = "in the bedroom by day"},
    {.kind = "ONE_ROOM_STAY", .title = "Not leaving any other room", .limit_of = "without a walk"},
    {.kind = "OUT_AT_NIGHT", .title = "Out at night, and not back", .limit_of = "out at night"},
    {.kind = "LEFT_BED",
     .title = "Out of bed at night, and not back",
     .limit_of = "out of bed without a walk"},
    {.kind = "RETURN_OVERDUE",
     .title = "Not back from a stay away",
     .limit_of = "past the expected return"},
    {.kind = "DOOR_LEFT_OPEN",
     .title = "An outside door left open",
     .limit_of = "with the door open"},
    {.kind = "CARE_CALL_MISSED",
     .title = "A missed care call",
     .limit_of = "past its planned start, at the soonest"},
    {.kind = "COOKER_LEFT_ON", .title = "A cooker left on", .limit_of = "with nobody near it"},
    {.kind = "HOME_COLD", .title = "A home that stays cold", .limit_of = "too cold"},
    {.kind = "HOME_HOT", .title = "A home that stays hot", .limit_of = "too hot"},
};

}  // namespace

CheckName NameOfCheck(std::string_view kind) {
  const auto* name = std::ranges::find(kCheckNames, kind, &CheckName::kind);
  return name == std::end(kCheckNames) ? CheckName{.kind = kind, .title = kind} : *name;
}

std::string TitleOfKind(std::string_view kind) {
  std::string title(NameOfCheck(kind).title);
  if (title != kind || title.empty()) return title;
  std::ranges::replace(title, '_', ' ');
  return title[0] + absl::AsciiStrToLower(title.substr(1));
}

std::string SayChangedChecks(const v1::AlertSettings& settings) {
  std::vector<std::string> sentences;
  for (const v1::SafetySetting& setting : settings.safety()) {
    const CheckName name = NameOfCheck(setting.kind());
    if (setting.off()) {
      sentences.push_back(fmt::format("The safety check “{}” is turned off.", name.title));
    } else if (setting.has_limit()) {
      const absl::Duration limit = FromProto(setting.limit());
      sentences.push_back(fmt::format("The safety check “{}” is set to alert {} {}.", name.title,
                                      name.limit_is_time_of_day
                                          ? "at " + SayClock(absl::ToDoubleHours(limit))
                                          : "after " + SayLength(limit),
                                      name.limit_of));
    }
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace hearth::alerting
