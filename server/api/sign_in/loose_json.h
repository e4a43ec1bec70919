// Reads JSON that another program wrote, where a member may be missing or of any type.
#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>

namespace hearth::server {

// What is not JSON has no members.
inline nlohmann::json ParseLoosely(std::string_view text) {
  return nlohmann::json::parse(text, nullptr, false);
}

// Null if it is missing.
inline const nlohmann::json& MemberOf(const nlohmann::json& object, const std::string& name) {
  static const nlohmann::json none;
  const auto found = object.find(name);
  return found == object.end() ? none : *found;
}

// Empty unless it is text.
inline std::string TextMember(const nlohmann::json& object, const std::string& name) {
  const nlohmann::json& member = MemberOf(object, name);
  return member.is_string() ? member.get<std::string>() : "";
}

// One text, or those of a list.
inline std::set<std::string> TextsIn(const nlohmann::json& value) {
  std::set<std::string> texts;
  if (value.is_object()) return texts;
  for (const nlohmann::json& item : value) {
    if (item.is_string()) texts.insert(item.get<std::string>());
  }
  return texts;
}

}  // namespace hearth::server
