// What details, staff and teams must be before they are stored. Each check also puts what was typed
// into its stored form.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "alerting/people/staffing.h"

namespace hearth::server {

// Gives new contacts their ids, and known ones the agreements that they had `before`.
absl::Status SettleDetails(const v1::Details& before, const std::string& timezone,
                           v1::Details& details);

absl::Status CheckContactCount(int count);
absl::Status NoSuchContact(std::string_view id);

absl::Status CheckWayIn(std::string_view way_in);

// Adds a consent, which has its author and time, to Details.ask_first or Contact.family_view.
absl::Status AddAgreement(const v1::Consent& consent,
                          google::protobuf::RepeatedPtrField<v1::Consent>& record);

// Its teams must be spelt as they are stored.
absl::Status SettleMember(const std::string& timezone, v1::StaffMember& member);

absl::Status SettleTeam(const alerting::Staffing& staffing, absl::Time now, v1::Team& team);

// Fails if a team counts on this member, who as `staffing` now stands cannot serve it.
absl::Status CheckNotMissed(const alerting::Staffing& staffing, const std::string& member,
                            absl::Time now);

// Null if nobody has this name, however it is spelt.
const v1::StaffMember* MemberNamed(const alerting::Staffing& staffing, std::string_view name);

bool IsInTeam(const v1::StaffMember& member, std::string_view team);

}  // namespace hearth::server
