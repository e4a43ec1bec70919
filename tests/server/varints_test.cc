#include "server/records/varints.h"

#include <gtest/gtest.h>

#include <array>

#include "hearth/v1/stored.pb.h"

namespace hearth::server {
namespace {

TEST(Varints, EveryLengthIsWrittenAsProtobufWritesIt) {
  for (int bits = 0; bits < 56; ++bits) {
    for (const uint64_t n : {uint64_t{1} << bits, (uint64_t{2} << bits) - 1}) {
      std::array<uint8_t, 10> ours{}, theirs{};
      const uint8_t* end = WriteUnevenVarint(n, ours.data());
      EXPECT_EQ(end - ours.data(),
                google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(n, theirs.data()) -
                    theirs.data());
      EXPECT_EQ(ours, theirs) << n;
    }
  }
}

TEST(Varints, AColumnThatProtobufWroteIsAppended) {
  v1::EventBlock block;
  for (int bits = 0; bits < 28; ++bits) {
    block.add_steps((1U << bits) - 1);
    block.add_steps(1U << bits);
  }
  google::protobuf::UnknownFieldSet fields;
  ASSERT_TRUE(fields.ParseFromString(block.SerializeAsString()));
  std::vector<uint32_t> column = {5}, expected = column;
  expected.insert(expected.end(), block.steps().begin(), block.steps().end());
  EXPECT_TRUE(ReadUnevenVarints(fields.field(0).length_delimited(), column));
  EXPECT_EQ(column, expected);
}

TEST(Varints, OneThatIsCutShortOrTooLongIsRefused) {
  std::vector<uint32_t> column;
  EXPECT_TRUE(ReadUnevenVarints("\xff\xff\xff\x7f", column));
  EXPECT_FALSE(ReadUnevenVarints("\x01\x80", column));
  EXPECT_FALSE(ReadUnevenVarints("\x80\x80\x80\x80\x01\x01", column));
}

}  // namespace
}  // namespace hearth::server
