// What a resident has agreed to, by the record in their details.
#pragma once

#include <algorithm>
#include <string_view>

#include "hearth/v1/people.pb.h"

namespace hearth::alerting {

// `record` is Details.ask_first or Contact.family_view. Silence is no agreement.
inline bool IsAgreed(const google::protobuf::RepeatedPtrField<v1::Consent>& record) {
  return !record.empty() && record.rbegin()->state() != v1::CONSENT_STATE_WITHDRAWN;
}

// Null if there is none with this id.
inline const v1::Contact* FindContact(const v1::Details& details, std::string_view id) {
  const auto found = std::ranges::find(details.contacts(), id, &v1::Contact::id);
  return found == details.contacts().end() ? nullptr : &*found;
}

}  // namespace hearth::alerting
