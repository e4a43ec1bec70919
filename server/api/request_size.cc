#include "server/api/request_size.h"

#include <fmt/core.h>

#include <algorithm>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace hearth::server {
namespace {

absl::Status CheckValueCount(size_t count) {
  if (count <= kMostRequestValues) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("the request holds over {} values, which is the limit", kMostRequestValues));
}

// Stops once past the limit. No request's type holds itself, so the depth is that of the type.
void CountValues(google::protobuf::io::CodedInputStream& in,
                 const google::protobuf::Descriptor& type, size_t& count) {
  using Wire = google::protobuf::internal::WireFormatLite;
  for (uint32_t tag = in.ReadTag(); tag != 0 && ++count <= kMostRequestValues; tag = in.ReadTag()) {
    const Wire::WireType form = Wire::GetTagWireType(tag);
    const auto* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    if (form == Wire::WIRETYPE_START_GROUP || form == Wire::WIRETYPE_END_GROUP) continue;
    if (form != Wire::WIRETYPE_LENGTH_DELIMITED || field == nullptr ||
        (field->message_type() == nullptr && !field->is_packable())) {
      if (!Wire::SkipField(&in, tag)) return;
      continue;
    }
    const auto outer_end = in.ReadLengthAndPushLimit();
    if (field->is_packable()) {
      for (uint64_t cell = 0; count <= kMostRequestValues && in.ReadVarint64(&cell);) ++count;
    } else {
      CountValues(in, *field->message_type(), count);
    }
    in.Skip(in.BytesUntilLimit());
    in.PopLimit(outer_end);
  }
}

}  // namespace

absl::Status CheckValuesOnWire(google::protobuf::io::ZeroCopyInputStream& bytes,
                               const google::protobuf::Descriptor& type) {
  google::protobuf::io::CodedInputStream in(&bytes);
  size_t count = 0;
  CountValues(in, type, count);
  return CheckValueCount(count);
}

// These marks count inside text too, where no real request has so many.
absl::Status CheckValuesInJson(std::string_view json) {
  return CheckValueCount(
      std::ranges::count_if(json, [](char c) { return c == ',' || c == '[' || c == '{'; }));
}

}  // namespace hearth::server
