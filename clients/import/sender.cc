#include "clients/import/sender.h"

#include <algorithm>
#include <utility>

namespace hearth::clients {
namespace {

// Events wait with the others of their home, so that the server writes a home's day once, and not
// once for each batch of a file that interleaves many homes.
constexpr size_t kMostWaiting = 2 << 20;
// The server's limit. A large batch spreads the cost of a synced write.
constexpr size_t kBatchEvents = 50'000;
// With the events and one more home's names, a batch is still under gRPC's usual limit of 4 MB.
constexpr size_t kBatchNameBytes = 2 << 20;
constexpr size_t kBytesBesideName = 3;
constexpr size_t kCallsAtOnce = 2;

void PackEvents(std::span<const PlacedEvent> events, const PlannedResident& resident,
                v1::PackedEvents& packed) {
  const size_t hub = resident.sensors.size();
  for (const PlannedSensor& planned : resident.sensors) packed.add_sensors(planned.sensor.name());
  packed.add_sensors("");
  const bool has_values = std::ranges::any_of(
      events, [](const PlacedEvent& event) { return event.value != v1::EVENT_VALUE_ACTIVE; });
  const bool has_levels = std::ranges::any_of(
      events, [](const PlacedEvent& event) { return event.battery != SpooledRow::kNoBattery; });
  packed.set_resident(resident.report.id());
  int64_t before = 0;
  for (const PlacedEvent& event : events) {
    packed.add_steps(event.unix_millis - std::exchange(before, event.unix_millis));
    packed.add_sensor_indexes(std::min<size_t>(event.sensor, hub));
    if (has_values) packed.add_values(static_cast<v1::EventValue>(event.value));
    if (event.value == v1::EVENT_VALUE_READING) packed.add_numbers(event.number);
    if (has_levels) {
      packed.add_battery_percents(event.battery == SpooledRow::kNoBattery ? -1 : event.battery);
    }
  }
}

}  // namespace

absl::Status EventSender::Add(std::span<const PlacedEvent> events) {
  waiting_count_ += events.size();
  for (const PlacedEvent& event : events) {
    std::vector<PlacedEvent>& waiting = waiting_[event.resident];
    waiting.push_back(event);
    if (waiting.size() == kBatchEvents) RETURN_IF_ERROR(Pack(event.resident));
  }
  return waiting_count_ > kMostWaiting ? PackAll() : absl::OkStatus();
}

absl::Status EventSender::Finish() {
  absl::Status status = PackAll();
  if (status.ok() && batch_events_ > 0) status = Send();
  while (!replies_.empty()) status.Update(WaitForOldest());
  return status;
}

absl::Status EventSender::PackAll() {
  for (uint32_t resident = 0; resident < waiting_.size(); ++resident) {
    if (!waiting_[resident].empty()) RETURN_IF_ERROR(Pack(resident));
  }
  return absl::OkStatus();
}

absl::Status EventSender::Pack(uint32_t resident) {
  const std::vector<PlacedEvent> events = std::exchange(waiting_[resident], {});
  waiting_count_ -= events.size();
  if (batch_events_ + events.size() > kBatchEvents || batch_name_bytes_ > kBatchNameBytes) {
    RETURN_IF_ERROR(Send());
  }
  v1::PackedEvents& packed = *batch_.add_packed();
  PackEvents(events, plan_.residents[resident], packed);
  batch_events_ += events.size();
  batch_name_bytes_ += packed.resident().size();
  for (const std::string& name : packed.sensors())
    batch_name_bytes_ += name.size() + kBytesBesideName;
  return absl::OkStatus();
}

absl::Status EventSender::Send() {
  if (replies_.size() == kCallsAtOnce) RETURN_IF_ERROR(WaitForOldest());
  batch_.set_history(true);
  if (label_) *batch_.mutable_import_label() = *label_;
  batch_.set_resident(batch_.packed(0).resident());
  replies_.push_back(
      std::async(std::launch::async, [&client = client_, request = std::exchange(batch_, {})] {
        return client.Call<v1::IngestEventsResponse>(request);
      }));
  batch_events_ = batch_name_bytes_ = 0;
  return absl::OkStatus();
}

absl::Status EventSender::WaitForOldest() {
  const absl::StatusOr<v1::IngestEventsResponse> reply = replies_.front().get();
  replies_.pop_front();
  if (!reply.ok()) return reply.status();
  stored_ += reply->stored();
  repeated_ += reply->repeated();
  return absl::OkStatus();
}

}  // namespace hearth::clients
