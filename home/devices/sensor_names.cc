#include "home/devices/sensor_names.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace hearth {
namespace {

// A vocabulary is a list of terms, each with a space on both sides. A term of two words is written
// as one, so that "front door", "FrontDoor" and "frontdoor" all match it.
struct RoomTerms {
  std::string_view room;
  std::string_view names;
  // What is found in the room, or is a part of it.
  std::string_view hints = {};
};

// The hallway is last because it joins the other rooms: a "Hall-Bedroom door" is the bedroom's.
constexpr RoomTerms kRoomTerms[] = {
    {"Bathroom", " bathroom toilet wc loo lavatory restroom washroom showerroom ",
     " bath shower basin flush ensuite cloakroom "},
    {"Kitchen", " kitchen kitchenette ",
     " fridge refrigerator freezer microwave kettle oven stove cooker cooktop hob toaster "
     "dishwasher pantry larder cups plates pans groceries cutlery coffee "},
    {"Bedroom", " bedroom masterbedroom mainbedroom ", " bed bedside wardrobe "},
    {"Lounge", " lounge living livingroom sittingroom frontroom familyroom ",
     " sofa couch settee armchair tv television "},
    {"Dining Room", " dining diningroom "},
    {"Study", " study office workarea ", " desk "},
    {"Entrance", " entrance entry entryway ", " porch foyer vestibule "},
    {"Utility Room", " utility utilityroom laundry laundryroom ", " washingmachine washer dryer "},
    {"Conservatory", " conservatory "},
    {"Garage", " garage "},
    {"Garden", " garden ", " driveway patio yard backyard outdoor shed "},
    {"Basement", " basement cellar "},
    {"Hallway", " hallway hall corridor ", " landing stairs staircase stairway passage "},
};

constexpr std::string_view kOutsideDoorTerms =
    " frontdoor backdoor reardoor sidedoor maindoor outsidedoor outerdoor exteriordoor externaldoor"
    " entrancedoor entrydoor exitdoor patiodoor gardendoor porchdoor streetdoor doorfront"
    " doorback ";
constexpr std::string_view kMotionTerms = " motion pir occupancy presence movement ";
constexpr std::string_view kContactTerms =
    " door contact magnetic reed opening window drawer cupboard cabinet wardrobe pressure mat"
    " electric plug flush toiletflush fridge refrigerator freezer microwave kettle oven toaster"
    " cooker dishwasher washingmachine ";
constexpr std::string_view kDeviceTerms =
    " sensor binary detector device node zone channel motion pir occupancy presence movement door"
    " contact magnetic unknown none null ignore ";

bool IsTerm(std::string_view terms, std::string_view word) {
  if (word.empty()) return false;
  for (size_t at = terms.find(word); at != std::string_view::npos; at = terms.find(word, at + 1)) {
    if (terms[at - 1] == ' ' && terms[at + word.size()] == ' ') return true;
  }
  return false;
}

bool HasTerm(std::string_view terms, std::span<const std::string> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (IsTerm(terms, words[i]) || (i > 0 && IsTerm(terms, words[i - 1] + words[i]))) return true;
  }
  return false;
}

std::string_view InferRoom(std::span<const std::string> words) {
  if (HasTerm(kOutsideDoorTerms, words)) return "Entrance";
  for (const auto terms : {&RoomTerms::names, &RoomTerms::hints}) {
    for (const RoomTerms& room : kRoomTerms) {
      if (HasTerm(room.*terms, words)) return room.room;
    }
  }
  return {};
}

v1::SensorKind InferKind(std::span<const std::string> words, bool has_room) {
  if (HasTerm(kMotionTerms, words)) return v1::SENSOR_KIND_MOTION;
  if (HasTerm(kOutsideDoorTerms, words)) return v1::SENSOR_KIND_OUTSIDE_DOOR;
  if (HasTerm(kContactTerms, words)) return v1::SENSOR_KIND_CONTACT;
  // Installers number their sensors M001 for motion, MA001 for a wide area and D001 for a door.
  if (words.size() == 2 && absl::ascii_isdigit(words[1].front())) {
    if (words[0] == "d") return v1::SENSOR_KIND_CONTACT;
    if (words[0] == "m" || words[0] == "ma") return v1::SENSOR_KIND_MOTION;
  }
  return has_room ? v1::SENSOR_KIND_MOTION : v1::SENSOR_KIND_UNSPECIFIED;
}

// Not a number, a piece of a hexadecimal address, the prefix of a code or a word for a device.
bool CouldNameARoom(const std::string& word) {
  constexpr size_t kLongestPrefix = 2;
  return word.size() > kLongestPrefix && !std::ranges::all_of(word, absl::ascii_isxdigit) &&
         !IsTerm(kDeviceTerms, word);
}

}  // namespace

std::vector<std::string> WordsOfName(std::string_view name) {
  const auto in_word = [](unsigned char c) { return absl::ascii_isalnum(c) || c > 0x7F; };
  std::vector<std::string> words;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (!in_word(c)) continue;
    const char before = i > 0 ? name[i - 1] : ' ';
    const char after = i + 1 < name.size() ? name[i + 1] : ' ';
    if (!in_word(before) || absl::ascii_isdigit(before) != absl::ascii_isdigit(c) ||
        (absl::ascii_isupper(c) && (absl::ascii_islower(before) || absl::ascii_islower(after)))) {
      words.emplace_back();
    }
    words.back() += absl::ascii_tolower(c);
  }
  return words;
}

void CompleteSensor(v1::Sensor& sensor) {
  const std::vector<std::string> words = WordsOfName(sensor.name());
  if (sensor.room().empty()) {
    sensor.set_room(std::string(InferRoom(words)));
  } else {
    const std::string spelled = absl::StrJoin(WordsOfName(sensor.room()), "");
    for (const RoomTerms& room : kRoomTerms) {
      if (IsTerm(room.names, spelled)) sensor.set_room(std::string(room.room));
    }
  }
  if (sensor.kind() == v1::SENSOR_KIND_UNSPECIFIED) {
    sensor.set_kind(InferKind(words, !sensor.room().empty()));
  }
}

std::string RoomOfLocation(std::string_view location) {
  const std::vector<std::string> words = WordsOfName(location);
  const std::string_view known = InferRoom(words);
  return std::string(known.empty() && std::ranges::any_of(words, CouldNameARoom) ? location
                                                                                 : known);
}

bool NamesOnlyAKind(std::string_view name) {
  return std::ranges::all_of(WordsOfName(name),
                             [](const std::string& word) { return IsTerm(kDeviceTerms, word); });
}

}  // namespace hearth
