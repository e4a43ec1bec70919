#include "server/records/changes.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "base/enums.h"
#include "base/times.h"
#include "google/protobuf/text_format.h"

namespace hearth::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// An entry must fit in a page. The limit is on each list, so that a long one hides no other change.
constexpr int kMostItemsOfList = 50;

bool HasParts(const FieldDescriptor& field) {
  return field.message_type() != nullptr &&
         field.message_type() != google::protobuf::Timestamp::descriptor() &&
         field.message_type() != google::protobuf::Duration::descriptor();
}

// `index` is -1 for a field that is no list.
std::string ValueText(const Message& record, const FieldDescriptor& field, int index) {
  const google::protobuf::Reflection& view = *record.GetReflection();
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    return index < 0 ? view.GetString(record, &field)
                     : view.GetRepeatedString(record, &field, index);
  }
  if (index < 0 && field.enum_type() != nullptr) {
    return EnumWord(field.enum_type(), view.GetEnumValue(record, &field));
  }
  if (index < 0 && field.message_type() != nullptr) {
    const Message& value = view.GetMessage(record, &field);
    if (const auto* time = dynamic_cast<const google::protobuf::Timestamp*>(&value)) {
      return absl::FormatTime("%FT%TZ", FromProto(*time), absl::UTCTimeZone());
    }
    return absl::FormatDuration(FromProto(dynamic_cast<const google::protobuf::Duration&>(value)));
  }
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(record, &field, index, &text);
  return text;
}

std::string FieldText(const Message& record, const FieldDescriptor& field) {
  const google::protobuf::Reflection& view = *record.GetReflection();
  if (!field.is_repeated())
    return view.HasField(record, &field) ? ValueText(record, field, -1) : "";
  std::vector<std::string> values;
  for (int i = 0; i < view.FieldSize(record, &field); ++i) {
    values.push_back(ValueText(record, field, i));
  }
  return fmt::format("{}", fmt::join(values, ", "));
}

void CompareRecords(const std::string& prefix, const Message& before, const Message& after,
                    Changes& changes);

// An item is known by its first field if that is text, such as a name, and else by its place.
void CompareLists(const std::string& path, const Message& before, const Message& after,
                  const FieldDescriptor& list, Changes& changes) {
  const google::protobuf::Reflection& view = *before.GetReflection();
  const Message* none = view.GetMessageFactory()->GetPrototype(list.message_type());
  const FieldDescriptor& first = *list.message_type()->field(0);
  const bool is_named = first.cpp_type() == FieldDescriptor::CPPTYPE_STRING;
  std::map<std::string, std::array<const Message*, 2>> items;
  for (const size_t side : {0, 1}) {
    const Message& record = side == 0 ? before : after;
    std::map<std::string, int> seen;
    for (int i = 0; i < view.FieldSize(record, &list); ++i) {
      const Message& item = view.GetRepeatedMessage(record, &list, i);
      std::string key = is_named ? FieldText(item, first) : std::to_string(i + 1);
      if (const int nth = ++seen[key]; nth > 1) key += fmt::format(" #{}", nth);
      items.try_emplace(key, std::array{none, none}).first->second[side] = &item;
    }
  }
  int changed = 0;
  for (const auto& [key, item] : items) {
    if (item[0]->SerializeAsString() == item[1]->SerializeAsString()) continue;
    if (++changed > kMostItemsOfList) continue;
    CompareRecords(fmt::format("{}[{}].", path, key), *item[0], *item[1], changes);
  }
  if (changed > kMostItemsOfList) {
    changes.push_back({path, "", fmt::format("{} more changed", changed - kMostItemsOfList)});
  }
}

void CompareRecords(const std::string& prefix, const Message& before, const Message& after,
                    Changes& changes) {
  const google::protobuf::Reflection& view = *before.GetReflection();
  for (int i = 0; i < before.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor& field = *before.GetDescriptor()->field(i);
    const std::string path = prefix + field.name();
    if (!HasParts(field)) {
      FieldChange change{path, FieldText(before, field), FieldText(after, field)};
      if (change.old_value != change.new_value && path != "etag")
        changes.push_back(std::move(change));
    } else if (field.is_repeated()) {
      CompareLists(path, before, after, field, changes);
    } else if (view.HasField(before, &field) || view.HasField(after, &field)) {
      CompareRecords(path + ".", view.GetMessage(before, &field), view.GetMessage(after, &field),
                     changes);
    }
  }
}

}  // namespace

Changes ChangesBetween(const Message& before, const Message& after) {
  Changes changes;
  CompareRecords("", before, after, changes);
  return changes;
}

FieldChange ChangeOfSecret(std::string field, bool was_set, bool is_set) {
  return {std::move(field), was_set ? "(set)" : "", is_set ? "(a new one)" : ""};
}

}  // namespace hearth::server
