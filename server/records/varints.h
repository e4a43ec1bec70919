// Protobuf's varints, for columns in which their lengths vary at random, as the steps between
// events do. Protobuf's own code branches on each length. With its parser a large read takes 1.15
// to 1.2 times the CPU time, which uses up all the room in the target of twice VictoriaMetrics.
#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace hearth::server {

// The tag of a field that has a length: a message, or a packed list.
constexpr uint32_t DelimitedTag(uint32_t field) { return field << 3 | 2; }

// `n` is under 2^56. Always writes eight bytes, and returns the end of those that count.
inline uint8_t* WriteUnevenVarint(uint64_t n, uint8_t* out) {
  using Wire = google::protobuf::io::CodedOutputStream;
  const size_t length = Wire::VarintSize64(n);
  n = (n & 0x0000'0000'0fff'ffff) | (n & 0x00ff'ffff'f000'0000) << 4;
  n = (n & 0x0000'3fff'0000'3fff) | (n & 0x0fff'c000'0fff'c000) << 2;
  n = (n & 0x007f'007f'007f'007f) | (n & 0x3f80'3f80'3f80'3f80) << 1;
  Wire::WriteLittleEndian64ToArray(n | 0x0080'8080'8080'8080 >> (64 - 8 * length), out);
  return out + length;
}

// Appends a packed field's numbers to `column`. False if one is cut short or has over 28 bits.
inline bool ReadUnevenVarints(std::string_view bytes, std::vector<uint32_t>& column) {
  size_t count = column.size();
  column.resize(count + bytes.size());
  uint32_t* const cells = column.data();
  uint32_t number = 0, shift = 0, all_shifts = 0;
  for (const uint8_t byte : bytes) {
    const uint32_t goes_on = -(byte >> 7);  // Every bit, or none.
    number |= (byte & 127U) << (shift & 31);
    cells[count] = number;
    count += goes_on + 1;
    number &= goes_on;
    shift = (shift + 7) & goes_on;
    all_shifts |= shift + 4;
  }
  column.resize(count);
  return shift == 0 && all_shifts < 32;
}

}  // namespace hearth::server
