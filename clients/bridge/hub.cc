#include "clients/bridge/hub.h"

#include <cmath>
#include <cstdio>

#include "absl/strings/str_split.h"
#include "clients/cli/output.h"

namespace hearth::clients {

std::vector<std::string> LevelsBelow(std::string_view base, std::string_view topic) {
  if (!topic.starts_with(std::string(base) + "/")) return {};
  return absl::StrSplit(std::string(topic.substr(base.size() + 1)), '/');
}

std::optional<int> BatteryPercent(double number) {
  if (number >= 0 && number <= 100) return static_cast<int>(std::lround(number));
  return std::nullopt;
}

void Say(std::string_view text) { std::fputs((Printable(text) + "\n").c_str(), stderr); }

}  // namespace hearth::clients
