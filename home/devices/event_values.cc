#include "home/devices/event_values.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/match.h"

namespace hearth {

std::optional<v1::EventValue> ParseEventValue(std::string_view word) {
  const absl::string_view text(word.data(), word.size());
  const auto is_any = [text](std::initializer_list<absl::string_view> spellings) {
    return std::ranges::any_of(spellings, [text](absl::string_view spelling) {
      return text.size() == spelling.size() && absl::EqualsIgnoreCase(text, spelling);
    });
  };
  if (is_any({"", "on", "active", "1", "open", "opened", "true", "yes", "motion", "detected",
              "occupied", "present", "tripped", "triggered", "y", "event_value_active"})) {
    return v1::EVENT_VALUE_ACTIVE;
  }
  if (is_any({"off", "inactive", "0", "close", "closed", "false", "no", "idle", "clear",
              "unoccupied", "absent", "untripped", "cleared", "shut", "vacant", "n",
              "event_value_inactive"})) {
    return v1::EVENT_VALUE_INACTIVE;
  }
  if (is_any({"heartbeat", "alive", "event_value_heartbeat"})) return v1::EVENT_VALUE_HEARTBEAT;
  return std::nullopt;
}

std::string_view EventValueWord(v1::EventValue value) {
  if (value == v1::EVENT_VALUE_HEARTBEAT) return "heartbeat";
  if (value == v1::EVENT_VALUE_READING) return "reading";
  return value == v1::EVENT_VALUE_INACTIVE ? "inactive" : "active";
}

}  // namespace hearth
