#include "server/api/calls/declarations.h"

namespace hearth::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

v1::Names NamesOf(const FieldDescriptor& field) { return field.options().GetExtension(v1::names); }

bool IsText(const FieldDescriptor& field) {
  return field.cpp_type() == FieldDescriptor::CPPTYPE_STRING;
}

bool IsMention(const FieldDescriptor& field) { return NamesOf(field) > v1::NAMES_NOTHING; }

// Only text can be read as an id.
bool IsMisdeclared(const FieldDescriptor& field) {
  return IsText(field) ? NamesOf(field) == v1::NAMES_UNSPECIFIED : IsMention(field);
}

// Looks as far down as fields are undeclared. No type in the API holds itself.
const FieldDescriptor* FindField(const Descriptor* type, bool (*matches)(const FieldDescriptor&)) {
  for (int i = 0; type != nullptr && i < type->field_count(); ++i) {
    const FieldDescriptor& field = *type->field(i);
    if (matches(field)) return &field;
    if (NamesOf(field) != v1::NAMES_UNSPECIFIED) continue;
    if (const FieldDescriptor* inner = FindField(field.message_type(), matches)) return inner;
  }
  return nullptr;
}

void Search(const Message& message, Mentions& mentions) {
  const google::protobuf::Reflection& view = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  view.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const v1::Names names = NamesOf(*field);
    const bool many = field->is_repeated();
    const int count = many ? view.FieldSize(message, field) : 1;
    if (IsText(*field) && IsMention(*field)) {
      auto& ids = names == v1::NAMES_ALERT   ? mentions.alerts
                  : names == v1::NAMES_TOKEN ? mentions.tokens
                                             : mentions.residents;
      for (int i = 0; i < count; ++i) {
        ids.push_back(many ? view.GetRepeatedString(message, field, i)
                           : view.GetString(message, field));
      }
    } else if (names == v1::NAMES_UNSPECIFIED && FindField(field->message_type(), IsMention)) {
      for (int i = 0; i < count; ++i) {
        Search(many ? view.GetRepeatedMessage(message, field, i) : view.GetMessage(message, field),
               mentions);
      }
    }
  }
}

}  // namespace

v1::Permission PermissionFor(const google::protobuf::MethodDescriptor& method) {
  return method.options().GetExtension(v1::permission);
}

bool OnlyReads(const google::protobuf::MethodDescriptor& method) {
  return PermissionFor(method) == v1::PERMISSION_VIEW ||
         method.options().idempotency_level() == google::protobuf::MethodOptions::NO_SIDE_EFFECTS;
}

bool Holds(v1::Role role, v1::Permission permission) {
  const bool edits = role == v1::ROLE_ADMINISTRATOR || role == v1::ROLE_COORDINATOR;
  switch (permission) {
    case v1::PERMISSION_VIEW:
    case v1::PERMISSION_OWN_ACCOUNT:
    case v1::PERMISSION_SIGN_IN:
      return edits || role == v1::ROLE_VIEWER;
    case v1::PERMISSION_INGEST:
      return edits || role == v1::ROLE_DEVICE;
    case v1::PERMISSION_EDIT:
      return edits;
    case v1::PERMISSION_ADMINISTER:
      return role == v1::ROLE_ADMINISTRATOR;
    case v1::PERMISSION_FAMILY:
    case v1::PERMISSION_JOIN:
      return role == v1::ROLE_ADMINISTRATOR || role == v1::ROLE_RELATIVE;
    default:
      return false;
  }
}

absl::Status CheckDeclared(const google::protobuf::MethodDescriptor& method) {
  if (PermissionFor(method) == v1::PERMISSION_UNSPECIFIED) {
    return absl::InternalError(method.full_name() + " must declare its permission");
  }
  if (const FieldDescriptor* field = FindField(method.input_type(), IsMisdeclared)) {
    return absl::InternalError(field->full_name() + " must be text that declares what it names");
  }
  return absl::OkStatus();
}

Mentions MentionsIn(const Message& message) {
  Mentions mentions;
  Search(message, mentions);
  return mentions;
}

}  // namespace hearth::server
