#include "clients/files/export.h"

#include <csv.h>
#include <fmt/format.h>

#include <array>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "clients/files/channel.h"
#include "clients/files/stamp.h"
#include "proto/event_values.h"
#include "proto/json.h"
#include "proto/times.h"

namespace hearth::clients {
namespace {

constexpr int kJsonExportPage = 10'000;
constexpr int kCsvExportPage = 100'000;

std::string ExportCell(std::string text) {
  if (!text.empty() && kFormulaStarts.find(text.front()) != std::string_view::npos)
    text.insert(0, "'");
  // A spreadsheet may take any of the delimiters to part two cells.
  if (text.find_first_of(",;\t|\"\r\n") == std::string::npos && !text.ends_with(' ')) return text;
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

// Writes one resident's rows, in the order of kExportHeader.
class ExportRows {
 public:
  explicit ExportRows(const v1::Resident& resident)
      : start_(ExportCell(resident.id()) + ","), end_("," + resident.timezone() + "\n") {
    for (const v1::Sensor& sensor : resident.sensors()) sensors_[sensor.name()] = sensor;
  }

  void Append(const v1::PackedEvents& events, std::string& text) {
    // The cells between the time and the battery level, by sensor and value.
    std::vector<std::array<std::string, v1::EventValue_ARRAYSIZE>> middles;
    for (const std::string& name : events.sensors()) {
      const v1::Sensor& sensor = sensors_[name];
      auto& middle = middles.emplace_back();
      for (size_t value = 0; value < middle.size(); ++value) {
        middle[value] = fmt::format("Z,{},{},{},{},", ExportCell(sensor.room()),
                                    EventValueWord(static_cast<v1::EventValue>(value)),
                                    ExportCell(name), KindWord(sensor.kind()));
      }
    }
    int64_t millis = 0;
    for (int i = 0; i < events.steps_size(); ++i) {
      millis += events.steps(i);
      AppendStart(millis, text);
      text +=
          middles.at(events.sensor_indexes(i)).at(events.values().empty() ? 0 : events.values(i));
      if (!events.battery_percents().empty() && events.battery_percents(i) >= 0) {
        text += std::to_string(events.battery_percents(i));
      }
      text += end_;
    }
  }

 private:
  void AppendStart(int64_t millis, std::string& text) {
    if (const int64_t day = millis / kMillisPerDay; std::exchange(day_, day) != day) {
      dated_start_ = start_ + FormatDate(absl::CivilDay() + day) + "T";
    }
    const auto digit = [clock = static_cast<int>(millis % kMillisPerDay)](int unit, int base = 10) {
      return static_cast<char>('0' + clock / unit % base);
    };
    const int hour = millis % kMillisPerDay / 3'600'000;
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
    (text += dated_start_).append(clock, sizeof clock);
  }

  std::string start_;
  std::string end_;
  std::map<std::string, v1::Sensor> sensors_;
  int64_t day_ = -1;
  std::string dated_start_;
};

}  // namespace

absl::Status ExportEvents(const Client& client, const std::string& resident, bool json_lines,
                          FILE* out) {
  v1::GetResidentRequest get;
  get.set_resident(resident);
  ASSIGN_OR_RETURN(const auto stored, client.Call<v1::Resident>(get));
  ExportRows rows(stored);
  std::string text = json_lines ? "" : fmt::format("{}\n", fmt::join(kExportHeader, ","));
  v1::ListEventsRequest list;
  list.set_resident(resident);
  list.set_packed(!json_lines);
  list.set_page_size(json_lines ? kJsonExportPage : kCsvExportPage);
  RETURN_IF_ERROR(
      client.ForEachPage<v1::ListEventsResponse>(list, [&](v1::ListEventsResponse& page) {
        rows.Append(page.packed(), text);
        for (v1::Event& event : *page.mutable_events()) {
          event.set_resident(resident);
          (text += ToJson(event)) += '\n';
        }
        std::fwrite(text.data(), 1, text.size(), out);
        text.clear();
      }));
  if (std::fflush(out) == 0 && std::ferror(out) == 0) return absl::OkStatus();
  return absl::DataLossError(fmt::format("the export is incomplete: {}", std::strerror(errno)));
}

}  // namespace hearth::clients
