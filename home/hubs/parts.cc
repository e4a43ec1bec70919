#include "home/hubs/parts.h"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "absl/strings/str_join.h"
#include "home/devices/event_values.h"
#include "home/devices/readings.h"

namespace hearth {
namespace {

constexpr double kHottestRoomCelsius = 45;

bool IsOneOfThese(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<Sense> PartOfTerm(Sense sense) {
  if (sense == Sense::kOccupancy || sense == Sense::kPresence) return Sense::kMotion;
  if (sense == Sense::kBed) return Sense::kPressure;
  if (sense <= Sense::kPower) return sense;
  return std::nullopt;
}

}  // namespace

std::optional<Sense> SenseOfField(std::string_view field) {
  std::vector<std::string> words = WordsOfName(field);
  if (words == std::vector<std::string>{"water"}) return Sense::kWater;
  std::erase_if(words, [](const std::string& word) {
    return IsOneOfThese(word, {"water", "natural", "human", "input", "detect"});
  });
  std::optional<Sense> reported;
  for (const Term& term : TermsOf(absl::StrJoin(words, " "))) {
    if (term.sense == Sense::kDevice || term.sense == Sense::kCode) continue;
    const bool opens = term.sense == Sense::kDoor || term.sense == Sense::kOutsideDoor;
    const std::optional<Sense> sense = opens                        ? Sense::kContact
                                       : term.sense == Sense::kFuel ? Sense::kGas
                                                                    : PartOfTerm(term.sense);
    if (!sense || (reported && reported != sense)) return std::nullopt;
    reported = sense;
  }
  return reported;
}

std::optional<bool> StateOfWord(std::string_view word) {
  const std::string plain = absl::StrJoin(WordsOfName(word), "_");
  if (plain.empty()) return std::nullopt;
  if (const std::optional<v1::EventValue> value = ParseEventValue(plain)) {
    if (value == v1::EVENT_VALUE_HEARTBEAT) return std::nullopt;
    return value == v1::EVENT_VALUE_ACTIVE;
  }
  if (IsOneOfThese(plain, {"alarm", "wet", "tilted", "fall", "falling", "fall_alarm", "sit",
                           "sedentary", "water_leakage_yes"})) {
    return true;
  }
  if (IsOneOfThese(plain, {"none", "normal", "dry", "no_presence", "water_leakage_no"})) {
    return false;
  }
  return std::nullopt;
}

std::string_view WordOfPart(Sense sense) {
  switch (sense) {
    case Sense::kMotion:
      return "motion";
    case Sense::kContact:
      return "contact";
    case Sense::kPressure:
      return "pressure";
    case Sense::kBed:
      return "bed";
    case Sense::kCall:
      return "emergency";
    case Sense::kSmoke:
      return "smoke";
    case Sense::kCarbonMonoxide:
      return "carbon monoxide";
    case Sense::kGas:
      return "gas";
    case Sense::kWater:
      return "leak";
    case Sense::kFall:
      return "fall";
    case Sense::kTemperature:
      return "temperature";
    case Sense::kHumidity:
      return "humidity";
    case Sense::kPower:
      return "power";
    default:
      return "button";
  }
}

std::string NameOfPart(std::string_view device, Sense sense) {
  std::optional<Sense> named;
  for (const Term& term : TermsOf(device)) {
    if (const std::optional<Sense> part = PartOfTerm(term.sense)) named = part;
    if (term.sense == Sense::kUnsure && !named) named = Sense::kUnsure;
  }
  const bool is_own = named ? named == sense || (named == Sense::kCall && sense == Sense::kUnsure)
                            : sense == Sense::kMotion || sense == Sense::kContact;
  return is_own ? std::string(device) : std::string(device) + " " + std::string(WordOfPart(sense));
}

std::optional<double> StandardReading(Sense quantity, double number, std::string_view unit) {
  if (quantity == Sense::kTemperature && unit.empty() && number > kHottestRoomCelsius) unit = "F";
  const std::optional<double> standard = InStandardUnit(number, unit);
  const double least = quantity == Sense::kTemperature ? -50 : 0;
  const double most = quantity == Sense::kPower ? 1e6 : 100;
  if (standard && *standard >= least && *standard <= most) return standard;
  return std::nullopt;
}

}  // namespace hearth
