// Finds whom a message is about from its fields' names, so that a new method needs no code for it.
#pragma once

#include <string>
#include <vector>

#include "google/protobuf/message.h"

namespace hearth::server {

struct Mentions {
  // From fields named "resident" or "residents", and the ids of Resident messages.
  std::vector<std::string> residents;
  // From a field named "alert".
  std::string alert;
  // From a field named "name" in access.proto.
  std::string token;
};

Mentions MentionsIn(const google::protobuf::Message& message);

}  // namespace hearth::server
