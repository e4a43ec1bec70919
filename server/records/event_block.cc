#include "server/records/event_block.h"

#include <algorithm>
#include <array>
#include <utility>

#include "google/protobuf/io/coded_stream.h"
#include "hearth/v1/stored.pb.h"
#include "server/records/varints.h"

namespace hearth::server {
namespace {

constexpr uint32_t kHasBattery = 4;
constexpr uint32_t kRunOfMilliseconds = 3;
constexpr uint32_t kRunOfSeconds = 7;

// A v1::EventBlock's fields, in order.
using Columns = std::array<std::vector<uint32_t>, 4>;

bool ReadColumns(std::string_view bytes, Columns& columns) {
  for (std::vector<uint32_t>& column : columns) column.clear();
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(bytes.size()));
  while (const uint32_t tag = in.ReadTag()) {
    const size_t column = (tag >> 3) - 1;
    int length = 0;
    if (column >= columns.size() || tag != DelimitedTag(tag >> 3) ||
        !in.ReadVarintSizeAsInt(&length) || !in.Skip(length) ||
        !ReadUnevenVarints(bytes.substr(in.CurrentPosition() - length, length), columns[column])) {
      return false;
    }
  }
  return in.ConsumedEntireMessage();
}

}  // namespace

std::string EncodeBlock(uint64_t number, std::span<const StoredEvent> events) {
  thread_local v1::EventBlock block;  // Kept, so that its columns need not grow again.
  block.Clear();
  const int count = static_cast<int>(events.size());
  block.mutable_steps()->Reserve(count + 1);
  block.mutable_codes()->Reserve(count + 1);
  int64_t before = events.front().millis();
  block.add_steps(before - static_cast<int64_t>(number) * kBlockMillis);
  block.add_codes(kRunOfMilliseconds);
  uint32_t* steps = block.mutable_steps()->AddNAlreadyReserved(count);
  uint32_t* codes = block.mutable_codes()->AddNAlreadyReserved(count);
  for (int i = 0; i < count; ++i) {
    const StoredEvent event = events[i];
    steps[i] = event.millis() - std::exchange(before, event.millis());
    codes[i] = ((event.sensor() + 1) & StoredEvent::kHub) * 8 + static_cast<int>(event.value());
    if (event.battery_percent() >= 0) {
      codes[i] += kHasBattery;
      block.add_battery_percents(event.battery_percent());
    } else if (event.value() == Value::kReading) {
      block.add_readings(event.place_on_scale());
    }
  }
  if (std::all_of(steps, steps + count, [](uint32_t step) { return step % 1000 == 0; })) {
    block.set_codes(0, kRunOfSeconds);
    for (int i = 0; i < count; ++i) steps[i] /= 1000;
  }
  return block.SerializeAsString();
}

absl::Status DecodeBlock(uint64_t number, std::string_view bytes,
                         std::vector<StoredEvent>& events) {
  const auto damaged = [] {
    return absl::DataLossError("the store holds a damaged block of events");
  };
  thread_local Columns columns;
  auto& [steps, codes, percents, places] = columns;
  if (!ReadColumns(bytes, columns) || steps.size() != codes.size() ||
      std::ranges::any_of(percents, [](uint32_t percent) { return percent > 100; }) ||
      std::ranges::any_of(places, [](uint32_t place) { return place >= kPlacesOnScale; })) {
    return damaged();
  }
  // Readings and battery levels come at random. With a cell to spare, each row can read the next of
  // both without a branch.
  percents.push_back(0);
  places.push_back(0);
  const uint32_t* percent = percents.data();
  const uint32_t* place = places.data();
  const size_t rows = steps.size();
  events.resize(events.size() + rows);
  auto decoded = events.end() - static_cast<ptrdiff_t>(rows);
  const int64_t midnight = static_cast<int64_t>(number) * kBlockMillis;
  int64_t offset = 0;
  int64_t unit = 0;
  for (size_t i = 0; i < rows; ++i) {
    const uint32_t code = codes[i];
    // The hub has no readings, so their codes are free to start a run.
    if ((code | kHasBattery) == kRunOfSeconds) {
      if (steps[i] < offset) return damaged();
      offset = steps[i];
      unit = code == kRunOfSeconds ? 1000 : 1;
      continue;
    }
    offset += steps[i] * unit;
    const auto value = static_cast<Value>(code & 3);
    const auto readings = static_cast<uint32_t>(value == Value::kReading);
    const uint32_t batteries = (code & kHasBattery) / kHasBattery;
    const uint32_t level = readings * *place + batteries * (*percent + 1);
    place += readings;
    percent += batteries;
    if (unit == 0 || offset >= kBlockMillis || code / 8 > StoredEvent::kHub ||
        readings + batteries > 1 || place > &places.back() || percent > &percents.back()) {
      return damaged();
    }
    *decoded++ =
        StoredEvent::WithLevel(midnight + offset, (code / 8 - 1) & StoredEvent::kHub, value, level);
  }
  events.erase(decoded, events.end());
  return percent == &percents.back() && place == &places.back() ? absl::OkStatus() : damaged();
}

}  // namespace hearth::server
