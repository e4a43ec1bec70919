#include "clients/simulator/feed.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <iterator>
#include <span>
#include <string>
#include <utility>

#include "base/times.h"
#include "clients/simulator/carers.h"
#include "home/devices/event_values.h"

namespace hearth::clients {
namespace {

// The API's limit.
constexpr size_t kFeedBatchEvents = 50'000;
// A home's list of sensors takes as many bytes as this many events, and a request has a size limit.
constexpr size_t kSensorListInEvents = 25;
// Bounds memory, however long the history.
constexpr absl::Duration kFeedStretch = absl::Hours(24 * 60);

// Calls `visit(id, events)` for stretches of each resident's life in turn.
template <typename Visit>
absl::StatusOr<int64_t> ForEachStretch(const Feed& feed, Visit visit) {
  int64_t count = 0;
  double done = 0;
  for (const SimulatedResident& resident : feed.residents) {
    for (SimulatedSpan span = feed.span; span.from < feed.span.to; span.from = span.to) {
      span.to = std::min(feed.span.to, span.from + kFeedStretch);
      const std::vector<SimulatedEvent> events = SimulateEvents(resident, span);
      count += std::ssize(events);
      RETURN_IF_ERROR(visit(resident.Id(), events));
    }
    feed.progress(++done / static_cast<double>(feed.residents.size()));
  }
  return count;
}

void PackSimulated(std::span<const SimulatedEvent> events, v1::PackedEvents& packed) {
  const SimulatedSensor last = std::ranges::max(events, {}, &SimulatedEvent::sensor).sensor;
  for (const SimulatedSensorInfo& sensor : std::span(kSimulatedSensors).first(last + 1)) {
    packed.add_sensors()->assign(sensor.name);
  }
  int64_t previous = 0;
  for (const SimulatedEvent& event : events) {
    const int64_t millis = absl::ToUnixMillis(event.time);
    packed.add_steps(millis - std::exchange(previous, millis));
    packed.add_sensor_indexes(event.sensor);
    packed.add_values(event.value);
    packed.add_battery_percents(event.battery_percent ? *event.battery_percent : -1);
    if (event.value == v1::EVENT_VALUE_READING) packed.add_numbers(event.number);
  }
}

absl::Status CsvNotWritten() { return absl::ErrnoToStatus(errno, "cannot write the events"); }

}  // namespace

absl::Status CreateResident(const Client& client, const v1::Resident& resident) {
  v1::CreateResidentRequest request;
  *request.mutable_resident() = resident;
  return client.Call<v1::Resident>(request).status();
}

absl::Status PlanCalls(const Client& client, const SimulatedResident& resident, absl::Time from) {
  v1::SetLifeEventRequest request;
  request.set_resident(resident.Id());
  for (const v1::LifeEvent& call : PlannedCalls(resident, from)) {
    *request.mutable_life_event() = call;
    RETURN_IF_ERROR(client.Call<v1::Resident>(request).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> SendFeed(const Feed& feed, const Client& client, bool history) {
  v1::IngestEventsRequest batch;
  size_t filled = 0;
  // The server stores one batch while the next is simulated.
  std::future<absl::Status> sending;
  const auto await = [&] { return sending.valid() ? sending.get() : absl::OkStatus(); };
  const auto flush = [&] {
    RETURN_IF_ERROR(await());
    batch.set_history(history);
    sending = std::async(std::launch::async, [&client, full = std::exchange(batch, {})] {
      return client.Call<v1::IngestEventsResponse>(full).status();
    });
    filled = 0;
    return absl::OkStatus();
  };
  const auto add = [&](const std::string& id, std::span<const SimulatedEvent> events) {
    while (!events.empty()) {
      const size_t some = std::min(events.size(), kFeedBatchEvents - filled);
      v1::PackedEvents& packed = *batch.add_packed();
      packed.set_resident(id);
      PackSimulated(events.first(some), packed);
      events = events.subspan(some);
      filled += some + kSensorListInEvents;
      if (filled >= kFeedBatchEvents) RETURN_IF_ERROR(flush());
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const int64_t count, ForEachStretch(feed, add));
  if (filled > 0) RETURN_IF_ERROR(flush());
  RETURN_IF_ERROR(await());
  return count;
}

absl::StatusOr<int64_t> WriteFeed(const Feed& feed, std::FILE* csv) {
  if (std::fputs("resident,time,location,value,sensor,battery\n", csv) < 0) return CsvNotWritten();
  fmt::memory_buffer rows;
  const auto write = [&](const std::string& id, std::span<const SimulatedEvent> events) {
    constexpr int64_t kHourMillis = 3'600'000;
    int64_t hour = -1;
    std::string up_to_hour;  // Formatting a whole time for each row takes most of the run.
    rows.clear();
    for (const SimulatedEvent& event : events) {
      const int64_t millis = absl::ToUnixMillis(event.time);
      if (millis / kHourMillis != hour) {
        hour = millis / kHourMillis;
        up_to_hour = absl::FormatTime("%Y-%m-%dT%H", event.time, absl::UTCTimeZone());
      }
      const SimulatedSensorInfo& sensor = kSimulatedSensors[event.sensor];
      const std::string number =
          event.value == v1::EVENT_VALUE_READING ? fmt::format("{:.1f}", event.number) : "";
      fmt::format_to(fmt::appender(rows), FMT_COMPILE("{},{}:{:02}:{:02}.{:03}Z,{},{},{},{}\n"), id,
                     up_to_hour, millis / 60'000 % 60, millis / 1000 % 60, millis % 1000,
                     sensor.room, number.empty() ? EventValueWord(event.value) : number,
                     sensor.name,
                     event.battery_percent ? std::to_string(*event.battery_percent) : "");
    }
    return std::fwrite(rows.data(), 1, rows.size(), csv) == rows.size() ? absl::OkStatus()
                                                                        : CsvNotWritten();
  };
  ASSIGN_OR_RETURN(const int64_t count, ForEachStretch(feed, write));
  if (std::fflush(csv) != 0) return CsvNotWritten();
  return count;
}

}  // namespace hearth::clients
