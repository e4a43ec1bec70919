// The count of a request's values, taken before it is parsed. The first byte chooses the type.
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "hearth/v1/event.pb.h"
#include "hearth/v1/resident.pb.h"
#include "server/api/calls/request_size.h"
#include "tests/fuzz/require.h"

namespace {

using google::protobuf::Message;

size_t UnknownValues(const google::protobuf::UnknownFieldSet& fields) {
  size_t count = fields.field_count();
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).type() == google::protobuf::UnknownField::TYPE_GROUP) {
      count += UnknownValues(fields.field(i).group());
    }
  }
  return count;
}

size_t ParsedValues(const Message& message) {
  const google::protobuf::Reflection& view = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  view.ListFields(message, &fields);
  size_t count = UnknownValues(view.GetUnknownFields(message));
  for (const auto* field : fields) {
    const int size = field->is_repeated() ? view.FieldSize(message, field) : 1;
    count += size;
    for (int i = 0; i < size && field->message_type() != nullptr; ++i) {
      count += ParsedValues(field->is_repeated() ? view.GetRepeatedMessage(message, field, i)
                                                 : view.GetMessage(message, field));
    }
  }
  return count;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace v1 = hearth::v1;
  static const google::protobuf::LogSilencer quiet;
  static const std::array<const Message*, 3> types = {
      &v1::IngestEventsRequest::default_instance(), &v1::StreamEventsRequest::default_instance(),
      &v1::UpdateResidentRequest::default_instance()};
  if (size == 0) return 0;
  const std::unique_ptr<Message> request(types[data[0] % types.size()]->New());
  const int length = static_cast<int>(size) - 1;
  // In small pieces, as gRPC may hand them over.
  google::protobuf::io::ArrayInputStream bytes(data + 1, length, /*block_size=*/7);
  const auto counted = hearth::server::CountValuesOnWire(bytes, length, *request->GetDescriptor());
  const bool is_valid = request->ParseFromArray(data + 1, length);
  hearth::Require(counted || !is_valid, "a valid request is not refused");
  if (!counted) return 0;
  hearth::Require(*counted < size, "a value takes at least a byte");
  // What is made before a failure takes memory too. Protobuf may read 16 bytes past a fault.
  hearth::Require(ParsedValues(*request) <= *counted + (is_valid ? 0 : 16),
                  "no value goes uncounted");
  return 0;
}
