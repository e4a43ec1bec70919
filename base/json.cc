#include "base/json.h"

#include "google/protobuf/util/json_util.h"

namespace hearth {

std::string ToJson(const google::protobuf::Message& message, bool indented) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = indented;
  options.always_print_primitive_fields = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw std::logic_error(status.ToString());
  return json;
}

absl::Status FromJson(std::string_view json, google::protobuf::Message& message) {
  const auto status =
      google::protobuf::util::JsonStringToMessage({json.data(), json.size()}, &message);
  if (status.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError("not a " + message.GetDescriptor()->name() +
                                    " in JSON: " + std::string(status.message()));
}

}  // namespace hearth
