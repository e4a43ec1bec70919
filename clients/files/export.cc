#include "clients/files/export.h"

#include <csv.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <cstring>

#include "absl/container/flat_hash_map.h"
#include "clients/files/channel.h"
#include "proto/event_values.h"
#include "proto/json.h"
#include "proto/times.h"

namespace hearth::clients {
namespace {

constexpr int kExportPage = 10'000;

std::string ExportCell(std::string text) {
  if (!text.empty() && kFormulaStarts.find(text.front()) != std::string_view::npos)
    text.insert(0, "'");
  // A spreadsheet may take any of the delimiters to part two cells.
  if (text.find_first_of(",;\t|\"\r\n") == std::string::npos && !text.ends_with(' ')) return text;
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

class ExportRows {
 public:
  explicit ExportRows(const v1::Resident& resident)
      : id_(ExportCell(resident.id())), zone_(resident.timezone()) {
    for (const v1::Sensor& sensor : resident.sensors()) {
      sensors_[sensor.name()] = {ExportCell(sensor.name()), ExportCell(sensor.room()),
                                 KindWord(sensor.kind())};
    }
  }

  // In the order of kExportHeader.
  void Append(const v1::Event& event, std::string& text) {
    const auto [entry, is_new] = sensors_.try_emplace(event.sensor());
    SensorCells& sensor = entry->second;
    if (is_new) sensor.name = ExportCell(event.sensor());
    const absl::CivilSecond time = absl::CivilSecond() + event.time().seconds();
    fmt::format_to(std::back_inserter(text),
                   FMT_COMPILE("{},{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z,{},{},{},{},{},{}\n"),
                   id_, time.year(), time.month(), time.day(), time.hour(), time.minute(),
                   time.second(), event.time().nanos() / 1'000'000, sensor.room,
                   EventValueWord(event.value()), sensor.name, sensor.kind,
                   event.has_battery_percent() ? fmt::to_string(event.battery_percent()) : "",
                   zone_);
  }

 private:
  struct SensorCells {
    std::string name;
    std::string room;
    std::string_view kind;
  };

  std::string id_;
  std::string zone_;
  absl::flat_hash_map<std::string, SensorCells> sensors_;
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
  list.set_page_size(kExportPage);
  RETURN_IF_ERROR(
      client.ForEachPage<v1::ListEventsResponse>(list, [&](v1::ListEventsResponse& page) {
        for (v1::Event& event : *page.mutable_events()) {
          if (json_lines) {
            event.set_resident(resident);
            (text += ToJson(event)) += '\n';
          } else {
            rows.Append(event, text);
          }
        }
        std::fwrite(text.data(), 1, text.size(), out);
        text.clear();
      }));
  if (std::fflush(out) == 0 && std::ferror(out) == 0) return absl::OkStatus();
  return absl::DataLossError(fmt::format("the export is incomplete: {}", std::strerror(errno)));
}

}  // namespace hearth::clients
