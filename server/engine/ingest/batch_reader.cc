#include "server/engine/ingest/batch_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/event_limits.h"
#include "home/devices/placement.h"
#include "server/records/text.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

// Far outside all possible times, and far from overflowing.
constexpr int64_t kFarOff = int64_t{1} << 50;

Value StoredValue(int value) { return static_cast<Value>(std::max(value - 1, 0)); }

absl::Status NumberOutOfPlace() {
  return absl::InvalidArgumentError("a reading has one number, and no other event has any");
}

bool IsStorableTime(int64_t millis) { return millis >= 0 && millis <= StoredEvent::kLatestMillis; }

absl::Status ImpossibleTime(absl::Time time) {
  return absl::InvalidArgumentError(fmt::format(
      "its time, {}, is impossible: times run from 1990 to 10 minutes ahead of the server's clock",
      absl::FormatTime("%F %T UTC", time, absl::UTCTimeZone())));
}

}  // namespace

int CountEvents(const v1::IngestEventsRequest& request) {
  int count = request.events_size();
  for (const v1::PackedEvents& packed : request.packed()) count += packed.steps_size();
  return count;
}

BatchReader::BatchReader(const v1::Token& caller, const Residents& residents, absl::Time now)
    : caller_(caller),
      residents_(residents),
      latest_millis_(std::min(absl::ToUnixMillis(now + kMostAhead), StoredEvent::kLatestMillis)) {}

absl::Status BatchReader::CheckTimes(std::span<const HomeBatch> batches) const {
  for (const HomeBatch& batch : batches) {
    for (const StoredEvent event : batch.arrival.events) {
      if (IsPossibleTime(event.millis())) continue;
      return first_untimely_.ok() ? ImpossibleTime(event.time()) : first_untimely_;
    }
  }
  return absl::OkStatus();
}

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
  reading_ = "sensor";
  accepted_ = 0;
  for (const v1::DescribedSensor& sensor : request.sensors()) RETURN_IF_ERROR(Add(sensor));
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
  const bool is_bare_number = event.has_number() && event.value() == v1::EVENT_VALUE_UNSPECIFIED;
  const int value = is_bare_number ? v1::EVENT_VALUE_READING : event.value();
  if (!IsPossible(millis, value, event.sensor().empty(), battery) || event.battery_percent() < 0) {
    return WhyImpossible(FromProto(time), value, event.sensor().empty());
  }
  NoteTime(millis);
  if (event.has_number() != (value == v1::EVENT_VALUE_READING))
    return Refuse("value", NumberOutOfPlace());
  ASSIGN_OR_RETURN(const uint32_t sensor, NumberOf(event.sensor(), *batch));
  if (event.has_number()) {
    RETURN_IF_ERROR(AddReading(millis, sensor, event.number(), *batch));
  } else {
    batch->arrival.events.emplace_back(millis, sensor, StoredValue(value), battery);
  }
  ++accepted_;
  return absl::OkStatus();
}

absl::Status BatchReader::AddReading(int64_t millis, uint32_t sensor, double number,
                                     HomeBatch& batch) {
  if (!std::isfinite(number))
    return Refuse("value", absl::InvalidArgumentError("its number is not finite"));
  batch.arrival.events.push_back(StoredEvent::Reading(millis, sensor, PlaceOnScale(number)));
  return absl::OkStatus();
}

absl::Status BatchReader::Add(const v1::DescribedSensor& sensor) {
  ASSIGN_OR_RETURN(HomeBatch* const batch, BatchOf(""));
  absl::Status status = CheckSensorCount(accepted_ + 1);
  status.Update(CheckDevice(sensor.device()));
  if (sensor.name().empty()) status.Update(absl::InvalidArgumentError("it has no name"));
  if (!status.ok()) return Refuse("sensor", status);
  ASSIGN_OR_RETURN(const uint32_t place, NumberOf(sensor.name(), *batch));
  const auto& known = batch->arrival.home->resident.sensors();
  if (std::cmp_greater_equal(place, known.size()) ||
      IsNews(sensor.device(), known[static_cast<int>(place)])) {
    batch->described.push_back(&sensor);
  }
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
  if (std::ranges::count(packed.values(), v1::EVENT_VALUE_READING) != packed.numbers_size()) {
    return Refuse("value", NumberOutOfPlace());
  }
  if (count == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(HomeBatch* const batch, BatchOf(packed.resident()));
  // A name that no event uses adds no sensor.
  constexpr uint32_t kUnused = UINT32_MAX;
  numbers_.assign(packed.sensors_size(), kUnused);
  std::vector<StoredEvent>& events = batch->arrival.events;
  if (events.empty()) events.reserve(count);
  int64_t millis = 0;
  int readings = 0;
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
    NoteTime(millis);
    if (numbers_[index] == kUnused) {
      ASSIGN_OR_RETURN(numbers_[index], NumberOf(name, *batch));
    }
    if (value == v1::EVENT_VALUE_READING) {
      RETURN_IF_ERROR(AddReading(millis, numbers_[index], packed.numbers(readings++), *batch));
    } else {
      events.emplace_back(millis, numbers_[index], StoredValue(value), battery);
    }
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
    if (caller_.role() == v1::ROLE_DEVICE &&
        places.size() + names.size() > kMostSensorsFromDevice) {
      status.Update(absl::InvalidArgumentError(fmt::format(
          "a device's token adds sensors only until the home has {}; staff can add \"{}\" with "
          "`hearth residents sensor`",
          kMostSensorsFromDevice, sensor)));
    }
    if (!status.ok()) return Refuse("sensor", status);
  }
  return places.size() + index;
}

bool BatchReader::IsPossibleTime(int64_t millis) const {
  return millis >= kEarliestMillis && millis <= latest_millis_;
}

void BatchReader::NoteTime(int64_t millis) {
  if (IsPossibleTime(millis) || !first_untimely_.ok()) return;
  first_untimely_ = Refuse("time", ImpossibleTime(absl::FromUnixMillis(millis)));
}

bool BatchReader::IsPossible(int64_t millis, int value, bool is_hub, int battery_percent) {
  return IsStorableTime(millis) && value >= 0 && value <= v1::EventValue_MAX &&
         (!is_hub || value == v1::EVENT_VALUE_HEARTBEAT) && battery_percent >= -1 &&
         battery_percent <= (value == v1::EVENT_VALUE_READING ? -1 : 100);
}

absl::Status BatchReader::WhyImpossible(absl::Time time, int value, bool is_hub) {
  const int64_t millis = absl::ToUnixMillis(time);
  if (!IsStorableTime(millis)) return Refuse("time", ImpossibleTime(time));
  return Refuse("value", absl::InvalidArgumentError(
                             !IsPossible(millis, value, false, -1) ? "unknown value"
                             : !IsPossible(millis, value, is_hub, -1)
                                 ? "it names no sensor, and is not a heartbeat of the hub"
                             : value == v1::EVENT_VALUE_READING
                                 ? "a reading has no battery_percent; send that with a heartbeat"
                                 : "battery_percent is not from 0 to 100"));
}

absl::Status BatchReader::Refuse(const char* reason, const absl::Status& why) {
  reason_ = reason;
  return {why.code(), fmt::format("{} {} of the batch: {}; nothing was stored", reading_,
                                  accepted_ + 1, std::string(why.message()))};
}

}  // namespace hearth::server
