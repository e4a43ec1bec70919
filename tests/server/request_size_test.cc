#include "server/api/calls/request_size.h"

#include <gtest/gtest.h>

#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "hearth/v1/event.pb.h"

namespace hearth::server {
namespace {

std::optional<size_t> CountInBatch(std::string_view wire) {
  const int length = static_cast<int>(wire.size());
  google::protobuf::io::ArrayInputStream bytes(wire.data(), length);
  return CountValuesOnWire(bytes, length, *v1::IngestEventsRequest::descriptor());
}

TEST(RequestSize, EachFieldAndEachItemOfAListCounts) {
  // packed { sensor_indexes: [1, 2, 3] }
  EXPECT_EQ(CountInBatch("\x22\x05\x22\x03\x01\x02\x03"), 5);
}

TEST(RequestSize, AListThatRunsPastItsMessageIsNotLeftToTheParser) {
  // The last four bytes are also a whole field, which would count as one.
  EXPECT_EQ(CountInBatch("\x22\x03\x22\x05\x01\x7a\x02\x01\x01"), std::nullopt);
}

TEST(RequestSize, AFieldInAnUnknownGroupIsNotTakenForAKnownOne) {
  // Outside the group, field 2 is an event, which these bytes are not.
  EXPECT_EQ(CountInBatch("\x4b\x12\x01\xff\x4c"), 3);
}

}  // namespace
}  // namespace hearth::server
