#include "clients/import/timeline.h"

#include <fmt/format.h>

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "home/devices/event_limits.h"
#include "home/devices/readings.h"

namespace hearth::clients {
namespace {

static_assert(int64_t{kEarliestDay} * kMillisPerDay == kEarliestMillis);

// Hubs log events a few seconds out of order. Only a longer step back is the clocks going back.
constexpr int64_t kDisorderMillis = 5000;

// Turns one home's local times into instants, in the order of the file.
class HomeClock {
 public:
  int64_t Place(int64_t local, absl::TimeZone zone, bool is_end) {
    const int64_t day = local / kMillisPerDay;
    if (day != day_ || zone != zone_) LookUpDay(day, zone);
    if (offset_) {
      if (!is_end) last_repeated_.reset();
      return local - *offset_;
    }
    const absl::TimeZone::TimeInfo info = zone.At(absl::CivilSecond() + local / 1000);
    const int64_t first = absl::ToUnixMillis(info.pre) + local % 1000;
    const int64_t second = absl::ToUnixMillis(info.post) + local % 1000;
    if (info.kind != absl::TimeZone::TimeInfo::REPEATED) {
      if (!is_end) last_repeated_.reset();
      return first;
    }
    // The repeated hour: its first run, unless that would go back on the row before.
    const bool goes_back = last_repeated_ && *last_repeated_ - first < kMillisPerDay &&
                           (first < *last_repeated_ - kDisorderMillis ||
                            *last_repeated_ >= absl::ToUnixMillis(info.trans));
    const int64_t placed = goes_back ? second : first;
    if (!is_end) last_repeated_ = placed;
    return placed;
  }

 private:
  void LookUpDay(int64_t day, absl::TimeZone zone) {
    day_ = day;
    zone_ = zone;
    // A change of the clocks near midnight can repeat an hour of the day before.
    const absl::Time start = absl::FromUnixMillis(day * kMillisPerDay);
    const int before = zone.At(start - absl::Hours(24)).offset;
    const int after = zone.At(start + absl::Hours(48)).offset;
    offset_ = before == after ? std::optional(before * 1000) : std::nullopt;
  }

  int64_t day_ = INT64_MIN;
  absl::TimeZone zone_;
  // Unless the clocks change around that day.
  std::optional<int64_t> offset_;
  std::optional<int64_t> last_repeated_;
};

// Home Assistant lists an entity's state at the start of the range, and again after each restart.
// Only a change is an event.
class EntityState {
 public:
  // Why the state is no event, if it is none.
  std::string_view Update(int64_t millis, uint8_t value) {
    // Time goes back where two exports were joined.
    const bool opens = millis < std::exchange(millis_, millis);
    const bool repeats = value == std::exchange(value_, value);
    return opens ? kSkippedOpening : repeats ? kSkippedUnchanged : "";
  }

 private:
  int64_t millis_ = INT64_MAX;
  uint8_t value_ = 0;
};

// Turns the rows of one file into events.
class RowPlacer {
 public:
  RowPlacer(const FileRows& file, std::span<const Route> routes, absl::Time now,
            v1::ImportedFile& report)
      : file_(file),
        routes_(routes),
        latest_(absl::ToUnixMillis(now + kMostAhead)),
        report_(report) {}

  // Oldest first. A start and its end stand or fall together, so one waits for the other.
  void Add(const SpooledRow& row) {
    if (file_.newest_first && !row.is_end) {
      Place(row, waiting_ ? &*waiting_ : nullptr);
      waiting_.reset();
    } else if (!file_.newest_first && row.is_end && waiting_) {
      Place(*waiting_, &row);
      waiting_.reset();
    } else {
      Finish();
      waiting_ = row;
    }
  }

  void Finish() {
    if (waiting_) Place(*waiting_, nullptr);
  }

  std::vector<PlacedEvent> events;

 private:
  int64_t MillisOf(const SpooledRow& row, const Route& route) {
    const int64_t day = row.swappable && file_.month_first ? SwapDayAndMonth(row.day) : row.day;
    const int64_t millis = day * kMillisPerDay + row.clock;
    if (row.absolute || millis <= 0) return millis;
    if (clock_ == nullptr || route.resident != resident_) {
      resident_ = route.resident;
      clock_ = &clocks_[resident_];
    }
    return clock_->Place(millis, route.zone, row.is_end);
  }

  void Place(const SpooledRow& row, const SpooledRow* end_row) {
    if (file_.channels[row.channel].IsMeter())
      return CountSkipped(report_, kSkippedReading, row.line);
    if (file_.channels[row.channel].is_copy)
      return CountSkipped(report_, kSkippedUnchanged, row.line);
    const Route& route = routes_[row.channel];
    const int64_t start = MillisOf(row, route);
    const int64_t end = end_row != nullptr ? MillisOf(*end_row, route) : start;
    if (start < kEarliestMillis || end < start || end > latest_) {
      return CountUnreadable(report_, WhyImpossible(start, end, route.zone), row.line);
    }
    AddEvent(row, route, start);
    if (end_row != nullptr) AddEvent(*end_row, route, end);
  }

  void AddEvent(const SpooledRow& row, const Route& route, int64_t millis) {
    if (row.value == SpooledRow::kReading) {
      const char* unit = file_.channels[row.channel].in_fahrenheit ? "F" : "";
      events.push_back({millis, route.resident, route.sensor, v1::EVENT_VALUE_READING,
                        SpooledRow::kNoBattery,
                        static_cast<float>(InStandardUnit(row.number, unit).value_or(0))});
      return;
    }
    if (file_.of_entities) {
      const std::string_view reason =
          entities_[{route.resident, route.sensor}].Update(millis, row.value);
      // InfluxDB is sent states only as they come, so its first is an event.
      if (!reason.empty() && !(reason == kSkippedOpening && file_.format == Format::kInflux))
        return CountSkipped(report_, reason, row.line);
    }
    PlacedEvent& event = events.emplace_back();
    event = {millis, route.resident, route.sensor, static_cast<uint8_t>(row.value),
             static_cast<uint8_t>(row.battery)};
  }

  std::string WhyImpossible(int64_t start, int64_t end, absl::TimeZone zone) const {
    const auto spelled = [&](const char* format, int64_t millis) {
      return absl::FormatTime(format, absl::FromUnixMillis(millis), zone);
    };
    for (const int64_t millis : {start, end}) {
      if (millis >= kEarliestMillis && millis <= latest_) continue;
      return fmt::format("{} is {}", spelled("%Y-%m-%d %H:%M %Z", millis),
                         millis < kEarliestMillis ? "before 1990" : "in the future");
    }
    return fmt::format("it ends at {}, before its start at {}", spelled("%Y-%m-%d %H:%M:%E*S", end),
                       spelled("%Y-%m-%d %H:%M:%E*S", start));
  }

  const FileRows& file_;
  std::span<const Route> routes_;
  int64_t latest_;
  v1::ImportedFile& report_;
  std::optional<SpooledRow> waiting_;
  absl::flat_hash_map<uint32_t, HomeClock> clocks_;
  // Of the last row, since the next is usually from the same home.
  uint32_t resident_ = 0;
  HomeClock* clock_ = nullptr;
  absl::flat_hash_map<std::pair<uint32_t, uint16_t>, EntityState> entities_;
};

}  // namespace

absl::Status PlaceEvents(const FileRows& file, std::span<const Route> routes, const RowSpool& spool,
                         absl::Time now, v1::ImportedFile& report, const VisitEvents& visit) {
  constexpr size_t kPiece = 8192;
  RowPlacer placer(file, routes, now, report);
  RETURN_IF_ERROR(
      spool.Read(file.begin, file.end, file.newest_first, [&](std::span<const SpooledRow> rows) {
        for (size_t i = 0; i < rows.size(); ++i) {
          placer.Add(rows[file.newest_first ? rows.size() - 1 - i : i]);
          if (placer.events.size() < kPiece) continue;
          RETURN_IF_ERROR(visit(placer.events));
          placer.events.clear();
        }
        return absl::OkStatus();
      }));
  placer.Finish();
  return visit(placer.events);
}

void FillEvent(const PlacedEvent& placed, const Plan& plan, v1::Event& event) {
  if (placed.sensor == Route::kHub) {
    event.clear_sensor();
  } else {
    event.set_sensor(plan.residents[placed.resident].sensors[placed.sensor].sensor.name());
  }
  google::protobuf::Timestamp& time = *event.mutable_time();
  time.set_seconds(placed.unix_millis / 1000);
  time.set_nanos(static_cast<int>(placed.unix_millis % 1000) * 1'000'000);
  event.set_value(static_cast<v1::EventValue>(placed.value));
  if (placed.value == v1::EVENT_VALUE_READING)
    event.set_number(NumberAtPlace(PlaceOnScale(placed.number)));
  if (placed.battery == SpooledRow::kNoBattery) {
    event.clear_battery_percent();
  } else {
    event.set_battery_percent(placed.battery);
  }
}

}  // namespace hearth::clients
