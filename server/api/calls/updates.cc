#include "server/api/calls/updates.h"

#include <fmt/format.h>
#include <google/protobuf/util/field_mask_util.h>

#include <algorithm>

namespace hearth::server {

absl::Status CheckEtag(std::string_view what, const std::string& given, const std::string& stored) {
  if (given.empty() || given == stored) return absl::OkStatus();
  return absl::AbortedError(fmt::format("someone else has changed {}; read it again", what));
}

absl::Status CopyMasked(const google::protobuf::Message& from, google::protobuf::FieldMask mask,
                        const std::vector<std::string>& allowed, google::protobuf::Message& to) {
  const auto is_allowed = [&](const std::string& path) {
    return std::ranges::count(allowed, path) > 0;
  };
  if (!std::ranges::all_of(mask.paths(), is_allowed)) {
    return absl::InvalidArgumentError(
        fmt::format("update_mask may name {}", fmt::join(allowed, ", ")));
  }
  if (mask.paths().empty()) {
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    from.GetReflection()->ListFields(from, &fields);
    for (const auto* field : fields) {
      if (is_allowed(field->name())) mask.add_paths(field->name());
    }
  }
  google::protobuf::util::FieldMaskUtil::MergeOptions options;
  options.set_replace_repeated_fields(true);
  google::protobuf::util::FieldMaskUtil::MergeMessageTo(from, mask, options, &to);
  return absl::OkStatus();
}

void NameChanges(std::string_view list, std::string_view name, Changes& changes) {
  for (FieldChange& change : changes)
    change.field = fmt::format("{}[{}].{}", list, name, change.field);
}

}  // namespace hearth::server
