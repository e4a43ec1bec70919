#include "server/api/calls/request_size.h"

#include <fmt/core.h>

#include <algorithm>

#include "google/protobuf/io/coded_stream.h"

namespace hearth::server {
namespace {

// The low three bits of a tag, from https://protobuf.dev/programming-guides/encoding/.
enum WireType { kVarint, kFixed64, kDelimited, kGroupStart, kGroupEnd, kFixed32 };

bool SkipValue(google::protobuf::io::CodedInputStream& in, uint32_t form) {
  uint64_t number = 0;
  int length = 0;
  return form == kVarint      ? in.ReadVarint64(&number)
         : form == kDelimited ? in.ReadVarintSizeAsInt(&length) && in.Skip(length)
         : form == kFixed64   ? in.Skip(8)
                              : form == kFixed32 && in.Skip(4);
}

// Returns whether the message is whole, and stops once past the limit. No request's type holds
// itself, so the depth is that of the type.
bool CountValues(google::protobuf::io::CodedInputStream& in,
                 const google::protobuf::Descriptor& type, size_t& count) {
  int open_groups = 0;  // No field in a group is one of the type's.
  for (uint32_t tag = in.ReadTag(); tag != 0 && ++count <= kMostRequestValues; tag = in.ReadTag()) {
    const uint32_t form = tag & 7;
    const auto* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
    if (form == kGroupStart || form == kGroupEnd) {
      open_groups += form == kGroupStart ? 1 : -1;
      continue;
    }
    if (form != kDelimited || field == nullptr || open_groups > 0 ||
        (field->message_type() == nullptr && !field->is_packable())) {
      if (!SkipValue(in, form)) return false;
      continue;
    }
    // Protobuf would read a list past the end of the message that holds it, and only then fail.
    int length = 0;
    if (!in.ReadVarintSizeAsInt(&length) || length > in.BytesUntilLimit()) return false;
    const auto outer_end = in.PushLimit(length);
    if (field->is_packable()) {
      for (uint64_t cell = 0; count <= kMostRequestValues && in.ReadVarint64(&cell);) ++count;
    } else if (!CountValues(in, *field->message_type(), count)) {
      return false;
    }
    in.PopLimit(outer_end);
  }
  return in.BytesUntilLimit() == 0;
}

}  // namespace

std::optional<size_t> CountValuesOnWire(google::protobuf::io::ZeroCopyInputStream& bytes,
                                        int length, const google::protobuf::Descriptor& type) {
  google::protobuf::io::CodedInputStream in(&bytes);
  in.PushLimit(length);
  size_t count = 0;
  const bool is_whole = CountValues(in, type, count);
  return is_whole || count > kMostRequestValues ? std::optional(count) : std::nullopt;
}

absl::Status CheckValueCount(size_t count) {
  if (count <= kMostRequestValues) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("the request holds over {} values, which is the limit", kMostRequestValues));
}

// These marks count inside text too, where no real request has so many.
absl::Status CheckValuesInJson(std::string_view json) {
  return CheckValueCount(
      std::ranges::count_if(json, [](char c) { return c == ',' || c == '[' || c == '{'; }));
}

}  // namespace hearth::server
