#include "server/api/access/mentions.h"

#include "hearth/v1/access.pb.h"
#include "hearth/v1/resident.pb.h"

namespace hearth::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The deepest is a matrix's row's member.
constexpr int kDeepestMention = 2;

void Note(const FieldDescriptor& field, const std::string& text, Mentions& mentions) {
  const std::string& name = field.name();
  if (name == "resident" || name == "residents" ||
      (name == "id" && field.containing_type() == v1::Resident::descriptor())) {
    mentions.residents.push_back(text);
  } else if (name == "alert") {
    mentions.alert = text;
  } else if (name == "name" && field.file() == v1::Token::descriptor()->file()) {
    mentions.token = text;
  }
}

void Search(const Message& message, int depth, Mentions& mentions) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  std::string scratch;
  for (const FieldDescriptor* field : fields) {
    const bool many = field->is_repeated();
    const int count = many ? reflection.FieldSize(message, field) : 1;
    for (int i = 0; i < count && field->type() == FieldDescriptor::TYPE_STRING; ++i) {
      Note(*field,
           many ? reflection.GetRepeatedStringReference(message, field, i, &scratch)
                : reflection.GetStringReference(message, field, &scratch),
           mentions);
    }
    if (depth == kDeepestMention || field->type() != FieldDescriptor::TYPE_MESSAGE) continue;
    for (int i = 0; i < count; ++i) {
      Search(many ? reflection.GetRepeatedMessage(message, field, i)
                  : reflection.GetMessage(message, field),
             depth + 1, mentions);
    }
  }
}

}  // namespace

Mentions MentionsIn(const Message& message) {
  Mentions mentions;
  Search(message, 0, mentions);
  return mentions;
}

}  // namespace hearth::server
