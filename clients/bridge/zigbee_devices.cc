#include "clients/bridge/zigbee_devices.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "home/devices/placement.h"
#include "home/hubs/parts.h"

namespace hearth::clients {
namespace {

using Json = nlohmann::json;

// Bits of an expose's `access`.
constexpr int kPublished = 1;
constexpr int kSettable = 2;
constexpr size_t kLongestModel = 200;

// The order in which parts have a claim to the device's own name.
constexpr Sense kPartOrder[] = {
    Sense::kMotion, Sense::kContact,     Sense::kPressure, Sense::kSmoke,  Sense::kCarbonMonoxide,
    Sense::kGas,    Sense::kWater,       Sense::kFall,     Sense::kUnsure, Sense::kCall,
    Sense::kPower,  Sense::kTemperature, Sense::kHumidity};

bool IsAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool Speaks(const std::string& text, Sense sense) {
  return std::ranges::count(TermsOf(text), sense, &Term::sense) > 0;
}

bool IsStillLevel(std::string_view value) {
  return IsAmong(value,
                 {"static", "peaceful", "stationary", "presence", "no_movement", "far", "near"});
}

// What is known of a device before it is divided into parts.
struct Listing {
  std::string model;
  std::vector<ZigbeePart> parts;
  bool is_thermostat = false;
  bool is_light = false;
  // Its "presence" is that of a key fob.
  bool is_tag = false;
  bool is_call_button = false;

  void Add(Sense sense, const std::string& endpoint, ZigbeeField field) {
    auto part = std::ranges::find_if(parts, [&](const ZigbeePart& known) {
      return known.sense == sense && known.endpoint == endpoint;
    });
    if (part == parts.end()) part = parts.insert(part, {.sense = sense, .endpoint = endpoint});
    part->fields.push_back(std::move(field));
  }
  bool Has(bool (*test)(Sense)) const {
    return std::ranges::any_of(parts, test, &ZigbeePart::sense);
  }
};

void AddField(const ZigbeeField& field, bool is_number, const std::string& endpoint,
              Listing& listing, ZigbeeDevice& device) {
  const std::string& name = field.name;
  if (name == "battery_low" || name == "battery_state") device.battery_low = field;
  if (name == "presence" || name.ends_with("target_distance") || name == "distance") {
    device.is_radar = true;
  }
  if (name == "local_temperature" || name.ends_with("heating_setpoint")) {
    listing.is_thermostat = true;
  }
  if (name == "action") {
    const auto calls = std::ranges::count_if(field.values, IsCallAction);
    if (listing.is_call_button || calls > 0) listing.Add(Sense::kCall, "", field);
    if (!listing.is_call_button && (calls == 0 || calls < std::ssize(field.values))) {
      listing.Add(Sense::kUnsure, "", field);
    }
    return;
  }
  if (std::ranges::count(field.values, "falling") > 0) {
    listing.Add(Sense::kFall, endpoint, field);
    return;
  }
  const std::optional<Sense> sense = SenseOfField(name);
  // A blind's motor is "moving".
  if (!sense || name == "moving" || is_number != IsQuantity(*sense)) return;
  if (is_number && name != WordOfPart(*sense)) return;
  if (sense == Sense::kMotion && name.ends_with("_state")) device.is_radar = true;
  listing.Add(*sense, endpoint, field);
}

Claim::Sensing SensingOfPart(const ZigbeePart& part) {
  if (part.fields.front().name == "action") return Claim::kPress;
  if (IsHazard(part.sense)) return Claim::kHazard;
  if (IsQuantity(part.sense)) return part.sense == Sense::kPower ? Claim::kPower : Claim::kClimate;
  if (part.sense == Sense::kCall) return Claim::kCall;
  return part.sense == Sense::kMotion ? Claim::kMotion : Claim::kContact;
}

void Divide(const std::string& name, Listing listing, ZigbeeDevice& device) {
  const bool is_alarm = listing.Has(IsHazard);
  const bool is_meter = listing.Has([](Sense sense) { return sense == Sense::kPower; });
  std::erase_if(listing.parts, [&](const ZigbeePart& part) {
    switch (part.sense) {
      case Sense::kMotion:  // A thermostat's is its schedule.
        return listing.is_thermostat || listing.is_tag;
      case Sense::kContact:
        return listing.is_thermostat;
      case Sense::kUnsure:  // An alarm's button tests it.
        return is_alarm;
      case Sense::kPower:
        return listing.is_light || listing.is_thermostat;
      case Sense::kTemperature:  // A meter's is its own.
        return is_meter;
      default:
        return false;
    }
  });
  std::ranges::stable_sort(listing.parts, {}, [](const ZigbeePart& part) {
    return std::ranges::find(kPartOrder, part.sense);
  });
  for (ZigbeePart& part : listing.parts) {
    Claim& claim = part.claim;
    claim.sensing = SensingOfPart(part);
    std::string word(WordOfPart(part.sense));
    const std::string label = part.endpoint.empty() ? word : word + " " + part.endpoint;
    const bool is_first = &part == &listing.parts.front();
    // A first report may hold only the temperature of what turns out to be a motion sensor.
    const bool is_main = is_first && (!device.address.empty() || claim.sensing != Claim::kClimate);
    claim.sensor = is_main ? name : name + " " + label;
    if (is_first) claim.devices = {name};
    // A bed's mat reports "occupancy" too, which its model or its name will show.
    if (part.sense == Sense::kMotion) word = device.is_radar ? "presence" : "occupancy";
    claim.description.add_classes(word);
    claim.description.set_hub(std::string(kHubZigbee2Mqtt));
    claim.description.set_model(listing.model);
    if (!device.address.empty()) claim.description.set_hardware_id(device.address + "/" + label);
  }
  device.parts = std::move(listing.parts);
}

}  // namespace

std::optional<ZigbeeField::State> ZigbeeField::Read(const Json& value) const {
  if (!value.is_primitive() || value.is_null()) return std::nullopt;
  const auto plain = [](bool on) { return State{on, on}; };
  // These declare true as on, but their converter gives true for closed, as for any contact.
  if (name.starts_with("contact_alarm") && value.is_boolean()) return plain(!value.get<bool>());
  if (value == value_on || value == value_off) return plain(value == value_on);
  if (value.is_boolean()) return plain(value.get<bool>() != name.ends_with("contact"));
  if (!value.is_string()) return std::nullopt;
  const std::vector<std::string> words = WordsOfName(value.get_ref<const std::string&>());
  const std::string word = words.size() == 1 ? words.front() : value.get<std::string>();
  if (name == "battery_state") return plain(word == "low");
  if (std::ranges::count(values, "falling") > 0) return plain(word == "falling");
  if (IsStillLevel(word)) return State{.on = true};
  if (IsAmong(word, {"small", "small_movement"})) {
    // On a scale with no level for keeping still, this is breathing.
    return State{true, values.empty() || std::ranges::any_of(values, IsStillLevel)};
  }
  if (IsAmong(word, {"medium", "large", "large_movement", "movement", "move"})) return plain(true);
  const std::optional<bool> on = StateOfWord(word);
  return on ? std::optional(plain(*on)) : std::nullopt;
}

ZigbeeDevice ListedZigbeeDevice(const std::string& name, const Json& entry) {
  ZigbeeDevice device = {.address = TextMember(entry, "ieee_address")};
  const Json& definition = Member(entry, "definition");
  const std::string description = TextMember(definition, "description");
  Listing listing = {.model = TextMember(definition, "model"),
                     .is_call_button = Speaks(description, Sense::kCall)};
  if (!description.empty() && listing.model.size() + description.size() + 2 <= kLongestModel) {
    listing.model += ", " + description;
  }
  device.is_radar = Speaks(description, Sense::kRadar) || Speaks(description, Sense::kPresence);
  for (const Json& option : Member(definition, "options")) {
    device.is_timed |= TextMember(option, "name") == "occupancy_timeout";
    listing.is_tag |= TextMember(option, "name") == "presence_timeout";
  }
  for (const Json& expose : Member(definition, "exposes")) {
    const std::string type = TextMember(expose, "type");
    listing.is_thermostat |= type == "climate";
    listing.is_light |= type == "light";
    ZigbeeField field = {.property = TextMember(expose, "property"),
                         .name = TextMember(expose, "name"),
                         .unit = TextMember(expose, "unit")};
    if (field.name.empty()) field.name = field.property;
    if (field.property.empty()) field.property = field.name;
    const Json& access = Member(expose, "access");
    const int64_t rights = access.is_number_integer() ? access.get<int64_t>() : kPublished;
    // What can be set is a setting, such as "fall_detection".
    const bool is_setting = (rights & kSettable) != 0 && field.name != "contact";
    if ((rights & kPublished) == 0 || is_setting || !IsAmong(type, {"binary", "enum", "numeric"})) {
      continue;
    }
    if (const Json& on = Member(expose, "value_on"); on.is_primitive()) field.value_on = on;
    if (const Json& off = Member(expose, "value_off"); off.is_primitive()) field.value_off = off;
    for (const Json& value : Member(expose, "values")) {
      if (value.is_string()) field.values.push_back(value.get<std::string>());
    }
    AddField(field, type == "numeric", TextMember(expose, "endpoint"), listing, device);
  }
  Divide(name, std::move(listing), device);
  return device;
}

ZigbeeDevice UnlistedZigbeeDevice(const std::string& name, const Json& report) {
  ZigbeeDevice device;
  Listing listing;
  for (const auto& [key, value] : report.items()) {
    // Settings cannot be told from reports here, but they are longer, and mostly "ON" or "OFF".
    const bool may_be_setting = value.is_string() && absl::StrContains(key, '_') &&
                                !key.ends_with("_state") && !key.ends_with("_status");
    if (may_be_setting || value.is_null() || (value.is_string() && TextMember(report, key).empty()))
      continue;
    ZigbeeField field = {.property = key, .name = key};
    if (key == "action" && value.is_string()) field.values = {value.get<std::string>()};
    AddField(field, value.is_number(), "", listing, device);
  }
  Divide(name, std::move(listing), device);
  // A remote's emergency key must not make a call button of all its keys.
  for (ZigbeePart& part : device.parts) {
    if (part.sense == Sense::kCall && part.claim.sensing == Claim::kPress) {
      part.claim.sensor = NameOfPart(name, Sense::kCall);
    }
  }
  return device;
}

bool IsCallAction(const std::string& action) { return SenseOfField(action) == Sense::kCall; }

const Json& Member(const Json& object, const std::string& key) {
  static const Json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

std::string TextMember(const Json& object, const std::string& key) {
  const Json& member = Member(object, key);
  return member.is_string() ? member.get<std::string>() : "";
}

}  // namespace hearth::clients
