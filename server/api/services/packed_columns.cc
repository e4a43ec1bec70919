#include "server/api/services/packed_columns.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "hearth/v1/event.pb.h"
#include "server/records/varints.h"

namespace hearth::server {
namespace {

using google::protobuf::io::CodedOutputStream;

std::string FieldStart(int number, size_t length) {
  uint8_t bytes[16];
  uint8_t* end = CodedOutputStream::WriteTagToArray(DelimitedTag(number), bytes);
  return {bytes, CodedOutputStream::WriteVarint64ToArray(length, end)};
}

// Each column comes in a `packed` of its own, and a parser merges them.
template <auto kWrite = CodedOutputStream::WriteVarint64ToArray, typename Function>
void AppendColumn(std::span<const StoredEvent> events, int field, std::string& out, Function cell) {
  // Times have 42 bits, so no cell is longer than the word that WriteUnevenVarint writes.
  const auto start = std::make_unique_for_overwrite<uint8_t[]>(events.size() * sizeof(uint64_t));
  uint8_t* end = start.get();
  for (const StoredEvent event : events) end = kWrite(cell(event), end);
  const size_t length = end - start.get();
  const std::string inner = FieldStart(field, length);
  out += FieldStart(v1::ListEventsResponse::kPackedFieldNumber, inner.size() + length) + inner;
  out.append(reinterpret_cast<const char*>(start.get()), length);
}

uint64_t AsSint(int64_t n) { return n < 0 ? -2 * n - 1 : 2 * n; }

}  // namespace

std::string EncodeColumns(std::span<const StoredEvent> events, uint32_t hub) {
  using Packed = v1::PackedEvents;
  std::string out;
  if (events.empty()) return out;
  out.reserve(events.size() * 6);
  AppendColumn<WriteUnevenVarint>(events, Packed::kStepsFieldNumber, out,
                                  [before = int64_t{0}](StoredEvent e) mutable {
                                    return AsSint(e.millis() - std::exchange(before, e.millis()));
                                  });
  AppendColumn(events, Packed::kSensorIndexesFieldNumber, out,
               [hub](StoredEvent e) { return std::min(e.sensor(), hub); });
  const bool has_values =
      std::ranges::any_of(events, [](auto e) { return e.value() != Value::kActive; });
  if (has_values) {
    AppendColumn(events, Packed::kValuesFieldNumber, out,
                 [](StoredEvent e) { return static_cast<uint64_t>(e.value()) + 1; });
  }
  if (std::ranges::any_of(events, [](StoredEvent e) { return e.battery_percent() >= 0; })) {
    AppendColumn<WriteUnevenVarint>(events, Packed::kBatteryPercentsFieldNumber, out,
                                    [](StoredEvent e) { return AsSint(e.battery_percent()); });
  }
  std::vector<StoredEvent> readings;
  if (has_values) {
    std::ranges::copy_if(events, std::back_inserter(readings),
                         [](StoredEvent e) { return e.value() == Value::kReading; });
  }
  if (!readings.empty()) {
    AppendColumn<CodedOutputStream::WriteLittleEndian64ToArray>(
        readings, Packed::kNumbersFieldNumber, out,
        [](StoredEvent e) { return std::bit_cast<uint64_t>(e.number()); });
  }
  return out;
}

}  // namespace hearth::server
