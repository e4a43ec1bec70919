#include "home/devices/placement.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "home/devices/roles.h"
#include "home/devices/vocabulary.h"

namespace hearth {
namespace {

using enum Sense;
using Terms = std::vector<Term>;

bool Mentions(const Terms& terms, std::initializer_list<Sense> senses) {
  return std::ranges::find_first_of(terms, senses, {}, &Term::sense) != terms.end();
}

bool MentionsOnly(const Terms& terms, std::initializer_list<Sense> senses) {
  return std::ranges::all_of(terms,
                             [&](Term term) { return std::ranges::count(senses, term.sense) > 0; });
}

bool IsSignal(Sense sense) { return sense <= kUnrelated; }

// What a name says is reported: its last such word. A button, a switch or a mat is only the means,
// so "SOS button" is a call and "Fall mat" a fall.
std::optional<Sense> LastSignal(const Terms& terms) {
  std::optional<Sense> last;
  for (const Term& term : terms) {
    const bool is_means = term.sense == kUnsure || term.sense == kSwitch || term.sense == kPressure;
    if (IsSignal(term.sense) && !(last && is_means)) last = term.sense;
  }
  return last;
}

// Home Assistant starts a name with its domain, which outweighs the rest: "light.kitchen_pendant".
std::optional<Sense> SignalOfName(std::string_view name, const Terms& terms) {
  const size_t dot = name.find('.');
  const std::string_view domain = name.substr(0, dot);
  if (dot != std::string_view::npos) {
    for (const std::string_view other :
         {"light", "automation", "script", "scene", "update", "lock", "cover", "sun", "weather",
          "person", "device_tracker", "number", "select", "button", "siren"}) {
      if (domain == other) return kUnrelated;
    }
    if (domain == "switch" || domain == "media_player" || domain == "fan") return kSwitch;
  }
  return LastSignal(terms);
}

// Of a device's several classes, the one that matters most.
std::optional<Sense> SignalOfClasses(const v1::DeviceDescription& device) {
  Terms signals;
  for (const std::string& word : device.classes()) {
    const Terms terms = TermsOf(word);
    if (const std::optional<Sense> signal = LastSignal(terms)) {
      signals.push_back({*signal});
    } else if (Mentions(terms, {kDoor, kOutsideDoor, kOpenable})) {
      signals.push_back({kContact});
    } else if (Mentions(terms, {kFuel})) {
      signals.push_back({kGas});
    } else if (WordsOfName(word) == std::vector<std::string>{"water"}) {
      signals.push_back({kWater});
    } else if (Mentions(terms, {kBed, kChair})) {
      signals.push_back({kPressure});
    } else if (!MentionsOnly(terms, {kDevice, kFiller, kCode})) {
      signals.push_back({kUnsure});
    }
  }
  for (const Sense sense :
       {kSmoke, kCarbonMonoxide, kGas, kWater, kFall, kCall, kPresence, kOccupancy, kMotion,
        kContact, kPower, kSwitch, kTemperature, kHumidity, kPressure, kUnsure, kUnrelated}) {
    if (Mentions(signals, {sense})) return sense;
  }
  return std::nullopt;
}

// The hallway joins the other rooms, so a "Hall-Bedroom door" is the bedroom's; and a bathroom is
// often named after the room that it is off.
std::string_view RoomOfTerms(const Terms& terms) {
  if (Mentions(terms, {kOutsideDoor})) return kEntrance;
  if (Mentions(terms, {kOutbuilding})) return kGarden;
  if (Mentions(terms, {kOutdoors})) return Mentions(terms, {kDoor}) ? kEntrance : kGarden;
  const auto rank = [](const Term& term) {
    const int among_equals = term.room == "Bathroom" ? 0 : term.room == kHallway ? 2 : 1;
    return std::tuple(term.room.empty(), term.sense != kRoom, among_equals);
  };
  const auto best = std::ranges::min_element(terms, {}, rank);
  return best == terms.end() ? "" : best->room;
}

// All that is known of a device.
struct Clues {
  std::vector<std::string> words;  // Of its name.
  Terms name;
  Terms things;  // The name's terms, and what the hub adds.
  std::string_view hub;
  bool has_room = false;
  bool room_was_given = false;
  bool room_is_its_name = false;
  bool outdoors = false;

  bool Is(std::initializer_list<Sense> senses) const { return Mentions(things, senses); }
};

constexpr DeviceRole kUnplaced;
constexpr DeviceRole kNotUsed = {v1::SENSOR_KIND_NOT_USED};
constexpr DeviceRole kOutside = {v1::SENSOR_KIND_OUTDOORS};

std::optional<DeviceRole> AsFurniture(const Clues& clues) {
  if (!clues.Is({kBed, kChair})) return std::nullopt;
  return DeviceRole{v1::SENSOR_KIND_BED_OR_CHAIR,
                    clues.Is({kChair}) ? v1::SENSOR_DETAIL_CHAIR : v1::SENSOR_DETAIL_BED};
}

std::optional<DeviceRole> AsAppliance(const Clues& clues) {
  if (!clues.Is({kAutomatic, kWhiteGoods, kCooker, kHandAppliance})) return std::nullopt;
  return DeviceRole{v1::SENSOR_KIND_APPLIANCE,
                    clues.Is({kAutomatic, kWhiteGoods}) ? v1::SENSOR_DETAIL_AUTOMATIC
                    : clues.Is({kHandAppliance})        ? v1::SENSOR_DETAIL_BY_HAND
                                                        : v1::SENSOR_DETAIL_COOKER};
}

std::optional<DeviceRole> AsAlarm(Sense signal) {
  switch (signal) {
    case kCall:
      return DeviceRole{v1::SENSOR_KIND_CALL_BUTTON};
    case kSmoke:
      return DeviceRole{v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_SMOKE};
    case kCarbonMonoxide:
      return DeviceRole{v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_CARBON_MONOXIDE};
    case kGas:
      return DeviceRole{v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_GAS};
    case kWater:
      return DeviceRole{v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_WATER};
    case kFall:
      return DeviceRole{v1::SENSOR_KIND_HAZARD, v1::SENSOR_DETAIL_FALL};
    default:
      return std::nullopt;
  }
}

DeviceRole AsMotion(Sense signal, const Clues& clues) {
  // A thermostat's "occupancy" is its schedule, but a "fan PIR" may well see the room.
  if (clues.Is({kForeign, kAutomatic})) return signal == kMotion ? kUnplaced : kNotUsed;
  if (clues.outdoors) return kOutside;
  // At the front door it is as likely to be a doorbell's, and to see the street.
  if (clues.Is({kCamera}) || (clues.Is({kOutsideDoor}) && !clues.room_was_given)) return kUnplaced;
  const std::optional<DeviceRole> furniture = AsFurniture(clues);
  if (furniture && signal != kMotion && !clues.Is({kRadar}) && !Mentions(clues.name, {kMotion})) {
    return *furniture;
  }
  if (signal == kPresence && !clues.Is({kRadar}) && clues.hub != kHubZigbee2Mqtt &&
      !clues.has_room && Mentions(clues.name, {kUnknown})) {
    return kUnplaced;  // "Anna presence" is likely to say that somebody's phone is at home.
  }
  const bool holds = signal == kPresence || clues.Is({kRadar}) || Mentions(clues.name, {kPresence});
  return {v1::SENSOR_KIND_MOTION,
          holds ? v1::SENSOR_DETAIL_PRESENCE : v1::SENSOR_DETAIL_UNSPECIFIED};
}

DeviceRole AsContact(const Clues& clues) {
  if (clues.Is({kForeign, kAutomatic})) return kNotUsed;
  if (clues.Is({kOutbuilding})) return kOutside;
  if (clues.Is({kOutsideDoor}) || (clues.Is({kDoor}) && clues.Is({kOutdoors}))) {
    return {v1::SENSOR_KIND_OUTSIDE_DOOR};
  }
  if (clues.outdoors) return kOutside;
  if (clues.Is({kDoor, kOpenable})) return {v1::SENSOR_KIND_CONTACT};
  return AsFurniture(clues).value_or(DeviceRole{v1::SENSOR_KIND_CONTACT});
}

DeviceRole AsReading(v1::SensorDetail quantity, const Clues& clues) {
  // The temperature in a fridge or a computer is not the room's.
  if (clues.Is({kForeign, kWhiteGoods, kCooker, kHandAppliance})) return kNotUsed;
  return {v1::SENSOR_KIND_READING, quantity};
}

DeviceRole RoleOfSignal(Sense signal, const Clues& clues) {
  if (const std::optional<DeviceRole> alarm = AsAlarm(signal)) {
    // A plant's or a lawn's moisture is no leak.
    return signal == kWater && (clues.outdoors || clues.Is({kForeign})) ? kNotUsed : *alarm;
  }
  switch (signal) {
    case kMotion:
    case kOccupancy:
    case kPresence:
      return AsMotion(signal, clues);
    case kContact:
      return AsContact(clues);
    case kPressure:
      if (clues.Is({kBed, kChair}) || std::ranges::count(clues.words, "mat") > 0) {
        return AsContact(clues);
      }
      return kUnplaced;
    case kTemperature:
      return AsReading(v1::SENSOR_DETAIL_TEMPERATURE, clues);
    case kHumidity:
      return AsReading(v1::SENSOR_DETAIL_HUMIDITY, clues);
    case kPower:
      if (clues.Is({kForeign})) return kNotUsed;
      return AsAppliance(clues).value_or(AsReading(v1::SENSOR_DETAIL_POWER, clues));
    case kSwitch:
      if (clues.Is({kForeign}) || clues.outdoors || Mentions(clues.name, {kUnrelated})) {
        return kNotUsed;
      }
      return AsAppliance(clues).value_or(kUnplaced);
    case kUnrelated:
      return kNotUsed;
    default:
      return clues.outdoors ? kOutside : kUnplaced;
  }
}

// For a name that does not say what is reported: "Fridge", "Kitchen 2", "M003".
DeviceRole RoleOfThing(const Clues& clues) {
  if (clues.Is({kForeign})) return kNotUsed;
  if (clues.Is({kRadar, kCamera})) return AsMotion(kMotion, clues);
  if (clues.Is({kDoor, kOutsideDoor, kOpenable, kWhiteGoods})) return AsContact(clues);
  if (clues.outdoors) return kOutside;
  // Installers name a motion sensor by its room, a letter, and the spot that it looks at.
  const Terms& name = clues.name;
  const bool is_spot = name.size() == 3 && name[0].sense == kRoom && name[1].sense == kCode &&
                       name[2].sense != kAutomatic && name[2].sense != kUnknown &&
                       std::ranges::none_of(clues.words, [](const std::string& word) {
                         return absl::ascii_isdigit(word.front());
                       });
  if (is_spot) return {v1::SENSOR_KIND_MOTION};
  if (const std::optional<DeviceRole> appliance = AsAppliance(clues)) return *appliance;
  if (const std::optional<DeviceRole> furniture = AsFurniture(clues)) return *furniture;
  if (clues.Is({kFuel})) return RoleOfSignal(kGas, clues);
  // They number them M001 for motion, MA001 for a wide area and D001 for a door.
  if (clues.words.size() == 2 && absl::ascii_isdigit(clues.words[1].front())) {
    if (clues.words[0] == "d") return {v1::SENSOR_KIND_CONTACT};
    if (clues.words[0] == "m" || clues.words[0] == "ma") return {v1::SENSOR_KIND_MOTION};
  }
  // A sensor that is known only by where it is watches that place.
  const bool is_place =
      clues.room_is_its_name || MentionsOnly(name, {kRoom, kSpot, kDevice, kFiller, kCode});
  return clues.has_room && is_place ? DeviceRole{v1::SENSOR_KIND_MOTION} : kUnplaced;
}

Clues CluesOf(const v1::Sensor& sensor) {
  const v1::DeviceDescription& device = sensor.device();
  Clues clues = {.words = WordsOfName(sensor.name()),
                 .name = TermsOf(sensor.name()),
                 .hub = device.hub(),
                 .has_room = !sensor.room().empty(),
                 .room_was_given = clues.has_room && sensor.room_origin() != v1::ORIGIN_NAME,
                 .room_is_its_name = clues.words == WordsOfName(sensor.room()),
                 .outdoors = IsOutdoors(sensor.room())};
  clues.things = clues.name;
  const auto add = [&](std::string_view text, std::initializer_list<Sense> senses) {
    for (const Term& term : TermsOf(text)) {
      if (std::ranges::count(senses, term.sense) > 0) clues.things.push_back(term);
    }
  };
  for (const std::string& word : device.classes()) {
    add(word, {kRadar, kDoor, kOutsideDoor, kBed, kChair, kAutomatic, kCamera, kForeign});
  }
  add(device.model(), {kRadar, kBed, kChair});
  add(device.room(), {kOutsideDoor});
  // A hub's areas are coarse, so "Driveway" may well be filed under the hall.
  clues.outdoors |= sensor.room_origin() != v1::ORIGIN_PERSON && RoomOfTerms(clues.name) == kGarden;
  return clues;
}

struct Placement {
  DeviceRole role;
  v1::Origin origin = v1::ORIGIN_NAME;
};

Placement InferRole(const v1::Sensor& sensor) {
  const Clues clues = CluesOf(sensor);
  const std::optional<Sense> named = SignalOfName(sensor.name(), clues.name);
  const std::optional<Sense> stated = SignalOfClasses(sensor.device());
  if (!stated) {
    // A door's switch is a contact.
    const bool on_door = named == kSwitch && clues.Is({kDoor, kOutsideDoor, kOpenable}) &&
                         sensor.name().find('.') == std::string::npos;
    return {named && !on_door ? RoleOfSignal(*named, clues) : RoleOfThing(clues)};
  }
  // Any button or contact can be wired up as an alarm, and only its name will say so.
  if ((stated == kUnsure || stated == kContact) && named && AsAlarm(*named)) {
    return {RoleOfSignal(*named, clues)};
  }
  if (stated == kUnsure && named == kUnrelated) return {kNotUsed};
  // These hubs mean by it that a phone or a key fob is at home.
  const std::string_view hub = clues.hub;
  if (stated == kPresence && !clues.Is({kRadar}) &&
      (hub == kHubHomeAssistant || hub == kHubSmartThings || hub == kHubHubitat)) {
    return {clues.has_room && !clues.Is({kForeign}) ? kUnplaced : kNotUsed, v1::ORIGIN_HUB};
  }
  return {RoleOfSignal(*stated, clues), v1::ORIGIN_HUB};
}

void CompleteRoom(v1::Sensor& sensor) {
  if (sensor.room_origin() == v1::ORIGIN_PERSON ||
      (!sensor.room().empty() && !WasInferred(sensor.room_origin()))) {
    const std::string_view canonical = CanonicalRoom(sensor.room());
    if (!canonical.empty()) sensor.set_room(std::string(canonical));
    if (sensor.room_origin() == v1::ORIGIN_UNSPECIFIED) sensor.set_room_origin(v1::ORIGIN_PERSON);
    return;
  }
  const std::string stated = RoomOfLocation(sensor.device().room());
  const std::string room =
      stated.empty() ? std::string(RoomOfTerms(TermsOf(sensor.name()))) : stated;
  if (room.empty() && sensor.room_origin() == v1::ORIGIN_PREDECESSOR) return;
  sensor.set_room(room);
  sensor.set_room_origin(room.empty()     ? v1::ORIGIN_UNSPECIFIED
                         : stated.empty() ? v1::ORIGIN_NAME
                                          : v1::ORIGIN_HUB);
}

void CompleteRole(v1::Sensor& sensor) {
  auto [role, origin] = InferRole(sensor);
  // A person who puts an unknown sensor in a room, and says no more, means that it watches it.
  if (role == kUnplaced && sensor.room_origin() == v1::ORIGIN_PERSON && !sensor.room().empty() &&
      sensor.device().classes().empty()) {
    role = {IsOutdoors(sensor.room()) ? v1::SENSOR_KIND_OUTDOORS : v1::SENSOR_KIND_MOTION};
    origin = v1::ORIGIN_NAME;
  }
  if (sensor.kind() == v1::SENSOR_KIND_UNSPECIFIED || WasInferred(sensor.kind_origin())) {
    // What it was before stands until its hub says otherwise, or a person puts it outdoors.
    const bool was_put_outdoors = role == kOutside && sensor.kind() == v1::SENSOR_KIND_MOTION &&
                                  sensor.room_origin() == v1::ORIGIN_PERSON &&
                                  IsOutdoors(sensor.room());
    if (sensor.kind_origin() == v1::ORIGIN_PREDECESSOR && !was_put_outdoors &&
        (role == kUnplaced || origin == v1::ORIGIN_NAME))
      return;
    SetRole(role, sensor);
    sensor.set_kind_origin(role == kUnplaced ? v1::ORIGIN_UNSPECIFIED : origin);
    return;
  }
  sensor.set_kind_origin(v1::ORIGIN_PERSON);
  // A person who says "hazard" of the "Kitchen smoke alarm" need not say which.
  if (RoleWord(RoleOf(sensor)).empty() && sensor.detail() == v1::SENSOR_DETAIL_UNSPECIFIED &&
      sensor.kind() == role.kind) {
    sensor.set_detail(role.detail);
  }
}

}  // namespace

void CompleteSensor(v1::Sensor& sensor) {
  CompleteRoom(sensor);
  CompleteRole(sensor);
  const bool opens =
      sensor.kind() == v1::SENSOR_KIND_CONTACT || sensor.kind() == v1::SENSOR_KIND_OUTSIDE_DOOR;
  if (!sensor.has_inverted() && opens && Mentions(TermsOf(sensor.name()), {kClosed})) {
    sensor.set_inverted(true);
  }
}

bool IsNews(const v1::DeviceDescription& device, const v1::Sensor& sensor) {
  using Device = v1::DeviceDescription;
  const Device& known = sensor.device();
  for (const auto text : {&Device::hub, &Device::hardware_id, &Device::model, &Device::room}) {
    if (!(device.*text)().empty() && (device.*text)() != (known.*text)()) return true;
  }
  if (!device.hub().empty() && device.has_unreachable_time() != known.has_unreachable_time()) {
    return true;
  }
  return !device.classes().empty() && !std::ranges::equal(device.classes(), known.classes());
}

bool DescribeSensor(const v1::DeviceDescription& device, v1::Sensor& sensor) {
  if (!IsNews(device, sensor)) return false;
  v1::DeviceDescription& known = *sensor.mutable_device();
  if (!device.classes().empty()) known.clear_classes();
  if (!device.hub().empty()) known.clear_unreachable_time();
  known.MergeFrom(device);
  known.DiscardUnknownFields();
  CompleteSensor(sensor);
  return true;
}

std::string RoomOfLocation(std::string_view location) {
  const Terms terms = TermsOf(location);
  const std::string_view known = RoomOfTerms(terms);
  if (!known.empty()) return std::string(known);
  const bool names_a_place = Mentions(terms, {kUnknown, kFiller}) &&
                             MentionsOnly(terms, {kUnknown, kFiller, kCode, kDevice, kMotion});
  return std::string(names_a_place ? location : "");
}

bool IsOutdoors(std::string_view room) { return RoomOfTerms(TermsOf(room)) == kGarden; }

bool NamesOnlyAKind(std::string_view name) {
  return MentionsOnly(TermsOf(name), {kDevice, kMotion, kOccupancy, kPresence, kContact, kDoor});
}

}  // namespace hearth
