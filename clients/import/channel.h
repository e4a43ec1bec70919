// What the names in a row mean: whose it is, and from which sensor in which room.
#pragma once

#include <span>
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
  // What a column says that its rows report, folded: "contact".
  std::string attribute;
  // Hearth has no use for its rows.
  bool is_other_device = false;
  // Another channel has the same events.
  bool is_copy = false;
  // Its numbers are readings, even 0 and 1.
  bool measures = false;
  bool in_fahrenheit = false;
  int64_t events = 0;
  // Numbers that were not stored.
  int64_t readings = 0;
  // Of those that were, and have no unit.
  int64_t bare_numbers = 0;
  double bare_sum = 0;
  int64_t last_millis = 0;

  // The 0 of a meter that Hearth does not know is no end of motion.
  bool IsMeter() const { return !measures && readings > events; }
};

// As the row spells them.
struct ChannelNames {
  std::string resident;
  std::string sensor;
  std::string location;
  std::string kind;
  std::string timezone;
};

Channel MakeChannel(ChannelNames names, const Columns& columns);
// Applies what only all of a file's channels together can tell.
void SettleChannels(std::span<Channel> channels, Format format);

// As it would be placed by its name alone.
v1::Sensor SensorNamed(std::string_view name);
// Whether a heading or a cell is about something else than movement, as "Battery low" is.
bool NamesAnotherMatter(std::string_view text);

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

}  // namespace hearth::clients
