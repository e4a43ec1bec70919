#include "clients/import/states.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "clients/import/text.h"
#include "clients/import/words.h"
#include "home/devices/event_values.h"

namespace hearth::clients {

std::optional<v1::EventValue> ParseState(std::string_view text) {
  if (text.size() < 3 || (text[0] != '0' && text[0] != '1')) return ParseEventValue(text);
  std::string spelled(text);
  std::ranges::replace(spelled, ',', '.');
  double number = 0;
  if (!absl::SimpleAtod(spelled, &number) || (number != 0 && number != 1)) return std::nullopt;
  return number == 1 ? v1::EVENT_VALUE_ACTIVE : v1::EVENT_VALUE_INACTIVE;
}

std::optional<v1::EventValue> ParseStatePhrase(std::string_view text) {
  std::optional<v1::EventValue> value = ParseState(text);
  if (value || absl::ascii_isdigit(text.front())) return value;
  bool denied = false;
  bool of_motion = false;
  for (const std::string& word : WordsOfName(text)) {
    if (IsOneOf(word, {"no", "not"})) {
      denied = true;
    } else if (IsOneOf(word, {"motion", "movement", "presence", "occupancy"})) {
      of_motion = true;
    } else if (!IsOneOf(word, {"door", "window", "contact", "sensor", "pir", "is", "was"})) {
      if (value || absl::ascii_isdigit(word.front())) return std::nullopt;
      value = of_motion && IsOneOf(word, {"start", "started"}) ? v1::EVENT_VALUE_ACTIVE
              : of_motion && IsOneOf(word, {"stop", "stopped", "end", "ended"})
                  ? v1::EVENT_VALUE_INACTIVE
                  : ParseEventValue(word);
      if (!value) return std::nullopt;
    }
  }
  if (!value && of_motion) value = v1::EVENT_VALUE_ACTIVE;
  if (!denied) return value;
  return value == v1::EVENT_VALUE_ACTIVE ? std::optional(v1::EVENT_VALUE_INACTIVE) : std::nullopt;
}

bool IsReading(std::string_view value) {
  const size_t first = value.find_first_not_of("+-.");
  return first <= 1 && first < value.size() && absl::ascii_isdigit(value[first]) &&
         value.find(':') == std::string_view::npos;
}

std::optional<Quantity> ParseReading(std::string_view value) {
  const size_t end = std::min(value.find_first_not_of("+-.,0123456789eE"), value.size());
  std::string digits(value.substr(0, end));
  if (const size_t comma = digits.find(','); comma != std::string::npos) {
    if (digits.size() - comma == 4) return std::nullopt;
    digits[comma] = '.';
  }
  Quantity quantity = {.unit = Trimmed(value.substr(end))};
  return absl::SimpleAtod(digits, &quantity.number) ? std::optional(quantity) : std::nullopt;
}

std::optional<v1::EventValue> ParseAlarmState(std::string_view text) {
  const std::string word = FoldName(text);
  if (IsOneOf(word, {"wet", "pushed", "pressed", "held", "single", "double", "emergency", "alarm"}))
    return v1::EVENT_VALUE_ACTIVE;
  if (IsOneOf(word, {"dry", "released", "safe"})) return v1::EVENT_VALUE_INACTIVE;
  return word == "tested" ? std::optional(v1::EVENT_VALUE_HEARTBEAT) : std::nullopt;
}

std::string ValueCell(const v1::Event& event) {
  return event.has_number() ? fmt::format("{:.1f}", event.number())
                            : std::string(EventValueWord(event.value()));
}

}  // namespace hearth::clients
