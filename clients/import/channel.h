// What the names in a row mean: whose it is, and from which sensor in which room.
#pragma once

#include <string>
#include <string_view>

#include "clients/import/columns.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::clients {

// The rows of one file that have the same resident, sensor and location.
struct Channel {
  std::string resident;
  // Without a name for the hub's own heartbeats.
  v1::Sensor sensor;
  // As the file has it, if it also has a sensor.
  std::string location;
  std::string timezone;
  // Why its rows are unreadable, if they are.
  std::string problem;
  bool is_other_device = false;
  int64_t events = 0;
  int64_t readings = 0;
  int64_t last_millis = 0;

  // The 0 of a thermometer is no end of motion.
  bool IsMeter() const { return readings > events; }
};

// As the row spells them.
struct ChannelNames {
  std::string resident;
  std::string sensor;
  std::string location;
  std::string kind;
  std::string timezone;
  // The kind, and not the name, says whether it is another device.
  bool kind_decides = false;
};

Channel MakeChannel(ChannelNames names, Format format);

// Its "on" says nothing about the resident's movements.
bool IsOtherDevice(std::string_view name, Format format);

// What a database, a data frame or a spreadsheet writes for nothing: NULL, NaN, #N/A.
bool IsPlaceholder(std::string_view cell);

// "flat-12" for "logs/flat-12.csv.gz".
std::string ResidentOfFileName(const std::string& path);

// "M003" or "BATP102", as CASAS numbers its sensors.
bool IsSensorCode(std::string_view name);

// Why the server would refuse a resident's id. Empty if it would not.
std::string ResidentIdProblem(std::string_view id);
// The same for the name of a sensor or a room.
std::string NameProblem(std::string_view name, size_t max_bytes = 200);

// "motion", "contact" and "outside-door", and back. Other words give what they suggest: "PIR".
std::string_view KindWord(v1::SensorKind kind);
v1::SensorKind KindOfWord(std::string_view word);

// A spreadsheet would run a cell that starts with one of these as a formula, so an export puts an
// apostrophe before it, and before an apostrophe.
inline constexpr std::string_view kFormulaStarts = "=+-@ '";

}  // namespace hearth::clients
