#include "server/engine/ingest/batch_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/event_limits.h"
#include "server/records/text.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

constexpr int kMostEventsInBatch = 50'000;
// Far outside all possible times, and far from overflowing.
constexpr int64_t kFarOff = int64_t{1} << 50;

Value StoredValue(int value) { return static_cast<Value>(std::max(value - 1, 0)); }

}  // namespace

int CountEvents(const v1::IngestEventsRequest& request) {
  int count = request.events_size();
  for (const v1::PackedEvents& packed : request.packed()) count += packed.steps_size();
  return count;
}

BatchReader::BatchReader(const v1::Token& caller, const Residents& residents, absl::Time now)
    : caller_(caller),
      residents_(residents),
      latest_millis_(absl::ToUnixMillis(now + kMostAhead)) {}

absl::StatusOr<std::vector<HomeBatch>> BatchReader::Read(const v1::IngestEventsRequest& request) {
  if (const int count = CountEvents(request); count > kMostEventsInBatch) {
    reason_ = "batch_size";
    return absl::InvalidArgumentError(
        fmt::format("the batch has {} events; the limit is {}", count, kMostEventsInBatch));
  }
  batches_.reserve(request.packed_size());
  places_.reserve(request.packed_size());
  usual_resident_ = request.resident().empty() ? caller_.resident() : request.resident();
  for (const v1::Event& event : request.events()) RETURN_IF_ERROR(Add(event));
  for (const v1::PackedEvents& packed : request.packed()) RETURN_IF_ERROR(Add(packed));
  return std::move(batches_);
}

absl::Status BatchReader::Add(const v1::Event& event) {
  ASSIGN_OR_RETURN(HomeBatch* const batch, BatchOf(event.resident()));
  if (!event.has_time()) return Refuse("time", absl::InvalidArgumentError("it has no time"));
  const google::protobuf::Timestamp& time = event.time();
  if (time.nanos() < 0 || time.nanos() > 999'999'999) {
    return Refuse("time", absl::InvalidArgumentError("its time has impossible nanoseconds"));
  }
  const int64_t millis =
      std::clamp(time.seconds(), -kFarOff, kFarOff) * 1000 + time.nanos() / 1'000'000;
  const int battery = event.has_battery_percent() ? event.battery_percent() : -1;
  if (!IsPossible(millis, event.value(), event.sensor().empty(), battery) ||
      event.battery_percent() < 0) {
    return WhyImpossible(FromProto(time), event.value(), event.sensor().empty());
  }
  ASSIGN_OR_RETURN(const uint32_t sensor, NumberOf(event.sensor(), *batch));
  batch->arrival.events.emplace_back(millis, sensor, StoredValue(event.value()), battery);
  ++accepted_;
  return absl::OkStatus();
}

absl::Status BatchReader::Add(const v1::PackedEvents& packed) {
  const int count = packed.steps_size();
  const auto fits = [&](const auto& column) { return column.empty() || column.size() == count; };
  if (packed.sensor_indexes_size() != count || !fits(packed.values()) ||
      !fits(packed.battery_percents())) {
    return Refuse("value", absl::InvalidArgumentError("its packed columns differ in length"));
  }
  if (count == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(HomeBatch* const batch, BatchOf(packed.resident()));
  // A name that no event uses adds no sensor.
  constexpr uint32_t kUnused = UINT32_MAX;
  numbers_.assign(packed.sensors_size(), kUnused);
  std::vector<StoredEvent>& events = batch->arrival.events;
  if (events.empty()) events.reserve(count);
  int64_t millis = 0;
  for (int i = 0; i < count; ++i, ++accepted_) {
    millis += std::clamp(packed.steps(i), -kFarOff, kFarOff);
    const uint32_t index = packed.sensor_indexes(i);
    if (index >= numbers_.size()) {
      return Refuse("sensor", absl::InvalidArgumentError("its sensor index is past the names"));
    }
    const std::string& name = packed.sensors(static_cast<int>(index));
    const int value = packed.values().empty() ? v1::EVENT_VALUE_ACTIVE : packed.values(i);
    const int battery = packed.battery_percents().empty() ? -1 : packed.battery_percents(i);
    if (!IsPossible(millis, value, name.empty(), battery)) {
      return WhyImpossible(absl::FromUnixMillis(millis), value, name.empty());
    }
    if (numbers_[index] == kUnused) {
      ASSIGN_OR_RETURN(numbers_[index], NumberOf(name, *batch));
    }
    events.emplace_back(millis, numbers_[index], StoredValue(value), battery);
  }
  return absl::OkStatus();
}

absl::StatusOr<HomeBatch*> BatchReader::BatchOf(std::string_view resident) {
  if (resident.empty()) resident = usual_resident_;
  if (!batches_.empty() && batches_.back().arrival.home->resident.id() == resident) {
    return &batches_.back();
  }
  const auto [place, is_first] = places_.try_emplace(resident, batches_.size());
  if (is_first) {
    if (caller_.role() == v1::ROLE_DEVICE && resident != caller_.resident()) {
      return Refuse("resident", absl::PermissionDeniedError("this token is for another home"));
    }
    const absl::StatusOr<HomePtr> home = residents_.FindFor(caller_, resident);
    if (!home.ok()) return Refuse("resident", home.status());
    if (HasWithdrawnConsent((*home)->resident)) {
      return Refuse("resident",
                    absl::FailedPreconditionError("the resident has withdrawn consent"));
    }
    batches_.push_back({{*home}});
  }
  return &batches_[place->second];
}

absl::StatusOr<uint32_t> BatchReader::NumberOf(const std::string& sensor, HomeBatch& batch) {
  if (sensor.empty()) return StoredEvent::kHub;
  const auto& places = batch.arrival.home->sensor_places;
  if (const auto known = places.find(sensor); known != places.end()) return known->second;
  std::vector<std::string_view>& names = batch.new_sensors;
  const size_t index = std::ranges::find(names, sensor) - names.begin();
  if (index == names.size()) {
    names.push_back(sensor);
    absl::Status status = CheckName("the sensor's name", sensor);
    status.Update(CheckSensorCount(places.size() + names.size()));
    if (!status.ok()) return Refuse("sensor", status);
  }
  return places.size() + index;
}

bool BatchReader::IsPossible(int64_t millis, int value, bool is_hub, int battery_percent) const {
  return millis >= kEarliestMillis && millis <= latest_millis_ && value >= 0 &&
         value <= v1::EVENT_VALUE_HEARTBEAT && (!is_hub || value == v1::EVENT_VALUE_HEARTBEAT) &&
         battery_percent >= -1 && battery_percent <= 100;
}

absl::Status BatchReader::WhyImpossible(absl::Time time, int value, bool is_hub) {
  const int64_t millis = absl::ToUnixMillis(time);
  if (!IsPossible(millis, v1::EVENT_VALUE_ACTIVE, false, -1)) {
    return Refuse("time", absl::InvalidArgumentError(fmt::format(
                              "its time, {}, is impossible: times run from 1990 to 10 minutes "
                              "ahead of the server's clock",
                              absl::FormatTime("%F %T UTC", time, absl::UTCTimeZone()))));
  }
  return Refuse("value", absl::InvalidArgumentError(
                             !IsPossible(millis, value, false, -1) ? "unknown value"
                             : !IsPossible(millis, value, is_hub, -1)
                                 ? "it names no sensor, and is not a heartbeat of the hub"
                                 : "battery_percent is not from 0 to 100"));
}

absl::Status BatchReader::Refuse(const char* reason, const absl::Status& why) {
  reason_ = reason;
  return {why.code(), fmt::format("event {} of the batch: {}; nothing was stored", accepted_ + 1,
                                  std::string(why.message()))};
}

}  // namespace hearth::server
