// The words that hubs and people use for devices and rooms, in English, German and French.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hearth {

enum class Sense {
  // What is reported. Of several in one name the last decides, as in "Smoke alarm battery".
  kMotion,
  kOccupancy,
  kPresence,
  kContact,
  kPressure,
  kCall,
  kSmoke,
  kCarbonMonoxide,
  kGas,
  kWater,
  kFall,
  kTemperature,
  kHumidity,
  kPower,
  kSwitch,
  kUnsure,     // A button or a vibration: only the thing that it is on can say what it means.
  kUnrelated,  // A device's own health, its settings, a lamp, or a measure that Hearth has no use
               // for.

  // What the device is, or what it is on.
  kRadar,
  kDoor,
  kOutsideDoor,
  kOpenable,
  kBed,
  kChair,
  kHandAppliance,
  kCooker,
  kWhiteGoods,  // A person opens it, and it switches itself.
  kAutomatic,
  kFuel,     // "Gas" is a hazard only when it is not what an appliance burns.
  kCamera,   // Indoors or out, and fooled by light.
  kForeign,  // A phone, a computer, a car, a pet or a plant.
  kOutdoors,
  kOutbuilding,  // Outdoors, and its door does not lead into the home.
  kClosed,

  // Words that say nothing of the role.
  kRoom,
  kSpot,    // A part of a room.
  kDevice,  // "Sensor".
  kFiller,  // "Left", "upstairs", "the".
  kCode,    // A number, a letter or two, or a piece of an address.
  kUnknown,
};

struct Term {
  Sense sense = Sense::kUnknown;
  // The room that it names, or in which it is usually found.
  std::string_view room = {};
};

// What the words of a text mean, in order. Case, accents, plurals and spacing make no difference:
// "Küchentür", "kueche_tuer" and "KitchenDoors" are each a room and a door.
std::vector<Term> TermsOf(std::string_view text);

// Hearth's name for a room, if the whole text is one of its names: "Lounge" for "living room".
std::string_view CanonicalRoom(std::string_view text);

// What all spellings of a name share, whatever their case, accents and spacing.
std::string PlainSpelling(std::string_view text);

// In lower case: "KitchenPIR_2" has the words kitchen, pir and 2.
std::vector<std::string> WordsOfName(std::string_view name);

inline constexpr std::string_view kGarden = "Garden";
inline constexpr std::string_view kEntrance = "Entrance";
inline constexpr std::string_view kHallway = "Hallway";

}  // namespace hearth
