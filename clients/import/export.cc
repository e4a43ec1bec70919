#include "clients/import/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/csv.h"
#include "base/json.h"
#include "base/times.h"
#include "clients/import/channel.h"
#include "clients/import/stamp.h"
#include "clients/import/states.h"
#include "home/devices/roles.h"

namespace hearth::clients {

namespace {

constexpr int kExportPage = 100'000;

// Writes "2024-03-01T08:00:01.250", in UTC.
class ExportTimes {
 public:
  void Append(int64_t millis, std::string& text) {
    if (const int64_t day = millis / kMillisPerDay; std::exchange(day_, day) != day) {
      date_ = FormatDate(absl::CivilDay() + day) + "T";
    }
    const auto digit = [clock = static_cast<int>(millis % kMillisPerDay)](int unit, int base = 10) {
      return static_cast<char>('0' + clock / unit % base);
    };
    const int64_t hour = millis % kMillisPerDay / 3'600'000;
    const char clock[] = {static_cast<char>('0' + hour / 10),
                          static_cast<char>('0' + hour % 10),
                          ':',
                          digit(600'000, 6),
                          digit(60'000),
                          ':',
                          digit(10'000, 6),
                          digit(1000),
                          '.',
                          digit(100),
                          digit(10),
                          digit(1)};
    (text += date_).append(clock, sizeof clock);
  }

 private:
  int64_t day_ = -1;
  std::string date_;
};

// A line of the export, less its time.
struct ExportLine {
  std::string before;
  std::string after;
};

// In the order of kExportHeader.
ExportLine CsvLine(const v1::Resident& resident, const v1::Event& event) {
  const auto known = std::ranges::find(resident.sensors(), event.sensor(), &v1::Sensor::name);
  const v1::Sensor& sensor =
      known == resident.sensors().end() ? v1::Sensor::default_instance() : *known;
  return {CsvCell(resident.id()) + ",",
          fmt::format("Z,{},{},{},{},{},{}\n", CsvCell(sensor.room()), ValueCell(event),
                      CsvCell(event.sensor()), RoleWord(RoleOf(sensor)),
                      event.has_battery_percent() ? std::to_string(event.battery_percent()) : "",
                      resident.timezone())};
}

ExportLine JsonLine(const v1::Resident& resident, v1::Event event) {
  // No name can hold this, since its quotes would be escaped.
  constexpr std::string_view kKey = R"("time":")";
  event.set_resident(resident.id());
  event.mutable_time();
  const std::string json = ToJson(event);
  const size_t time = json.find(kKey) + kKey.size();
  return {json.substr(0, time), json.substr(json.find('Z', time)) + '\n'};
}

// Events differ in little but their times, so the rest of each kind of line is written once a page.
void AppendLines(const v1::Resident& resident, const v1::PackedEvents& events, bool json,
                 std::string& text) {
  absl::flat_hash_map<std::tuple<int, int, int, double>, ExportLine> lines;
  int readings = 0;
  ExportTimes times;
  int64_t millis = 0;
  for (int i = 0; i < events.steps_size(); ++i) {
    const int sensor = static_cast<int>(events.sensor_indexes(i));
    const int value = events.values().empty() ? v1::EVENT_VALUE_ACTIVE : events.values(i);
    const int battery = events.battery_percents().empty() ? -1 : events.battery_percents(i);
    const double number = value == v1::EVENT_VALUE_READING ? events.numbers().at(readings++) : 0;
    const auto [entry, added] = lines.try_emplace({sensor, value, battery, number});
    if (added) {
      v1::Event event;
      event.set_sensor(events.sensors().at(sensor));
      event.set_value(static_cast<v1::EventValue>(value));
      if (value == v1::EVENT_VALUE_READING) event.set_number(number);
      if (battery >= 0) event.set_battery_percent(battery);
      entry->second = json ? JsonLine(resident, event) : CsvLine(resident, event);
    }
    millis += events.steps(i);
    times.Append(millis, text += entry->second.before);
    // Protobuf's JSON gives a whole second no decimals.
    if (json && millis % 1000 == 0) text.erase(text.rfind('.'));
    text += entry->second.after;
  }
}

}  // namespace

absl::Status ExportEvents(const Client& client, const std::string& resident, bool json_lines,
                          FILE* out) {
  v1::GetResidentRequest get;
  get.set_resident(resident);
  ASSIGN_OR_RETURN(const auto stored, client.Call<v1::Resident>(get));
  std::string text = json_lines ? "" : fmt::format("{}\n", fmt::join(kExportHeader, ","));
  v1::ListEventsRequest list;
  list.set_resident(resident);
  list.set_packed(true);
  list.set_page_size(kExportPage);
  RETURN_IF_ERROR(
      client.ForEachPage<v1::ListEventsResponse>(list, [&](v1::ListEventsResponse& page) {
        AppendLines(stored, page.packed(), json_lines, text);
        std::fwrite(text.data(), 1, text.size(), out);
        text.clear();
      }));
  if (std::fflush(out) == 0 && std::ferror(out) == 0) return absl::OkStatus();
  return absl::DataLossError(fmt::format("the export is incomplete: {}", std::strerror(errno)));
}

}  // namespace hearth::clients
