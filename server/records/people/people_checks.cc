#include "server/records/people/people_checks.h"

#include <fmt/core.h>
#include <sodium.h>

#include <algorithm>
#include <regex>
#include <set>

#include "absl/strings/ascii.h"
#include "alerting/people/agreements.h"
#include "base/spelling.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/people/phones.h"
#include "server/records/text.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

using Texts = google::protobuf::RepeatedPtrField<std::string>;

constexpr int kMostPhones = 5;
constexpr int kMostContacts = 20;
// With the longest notes and the most contacts, the details still fit in one message.
constexpr int kMostAgreements = 50;
constexpr int kMostShifts = 200;
constexpr int kMostExceptions = 500;
constexpr int kMostBackups = 20;
// Last month's rota can still be looked up.
constexpr absl::Duration kExceptionsKept = absl::Hours(5 * 7 * 24);

absl::Status CheckCount(std::string_view what, int count, int most) {
  if (count <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("there are {} {}; the limit is {}", count, what, most));
}

void DropRepeats(Texts& texts) {
  std::set<std::string> seen;
  const auto is_repeat = [&](const std::string& text) { return !seen.insert(text).second; };
  texts.erase(std::remove_if(texts.begin(), texts.end(), is_repeat), texts.end());
}

absl::Status SettlePersonsName(std::string_view what, std::string& name) {
  RETURN_IF_ERROR(CheckName(what, name));
  name = TidyName(name);
  return NameKey(name).empty() ? absl::InvalidArgumentError(fmt::format("{} is missing", what))
                               : CheckName(what, name);
}

// A number that is stored already stays valid, whatever the plans have become.
absl::Status SettlePhones(const Texts& stored, const std::string& timezone, Texts& phones) {
  RETURN_IF_ERROR(CheckCount("phone numbers", phones.size(), kMostPhones));
  for (std::string& phone : phones) {
    if (std::ranges::count(stored, phone) > 0) continue;
    ASSIGN_OR_RETURN(phone, ToE164(phone, timezone));
  }
  DropRepeats(phones);
  return absl::OkStatus();
}

absl::Status SettleEmail(std::string& email) {
  RETURN_IF_ERROR(CheckName("an email address", email));
  email = TidyName(email);
  static const std::regex kAddress(R"([\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z\d-]+(\.[A-Za-z\d-]+)+)");
  if (email.empty() || std::regex_match(email, kAddress)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("\"{}\" is not one email address, such as jo@example.org", email));
}

absl::Status SettleContact(const v1::Details& before, const std::string& timezone,
                           v1::Contact& contact) {
  const v1::Contact* stored = &v1::Contact::default_instance();
  if (contact.id().empty()) {
    // Random, so that not even a resident who is erased and added again has an id twice.
    contact.set_id(fmt::format("c{:08x}{:08x}", randombytes_random(), randombytes_random()));
  } else {
    stored = alerting::FindContact(before, contact.id());
    if (stored == nullptr) return NoSuchContact(contact.id());
  }
  *contact.mutable_family_view() = stored->family_view();
  RETURN_IF_ERROR(SettlePersonsName("a contact's name", *contact.mutable_name()));
  RETURN_IF_ERROR(CheckName("a contact's relation", contact.relation()));
  RETURN_IF_ERROR(SettlePhones(stored->phones(), timezone, *contact.mutable_phones()));
  if (contact.in_chain() && contact.phones().empty()) {
    return absl::InvalidArgumentError(
        fmt::format("{} needs a phone number, to be rung about urgent alerts", contact.name()));
  }
  return SettleEmail(*contact.mutable_email());
}

absl::Status SettleShift(v1::Shift& shift) {
  if (shift.staff().empty()) return absl::InvalidArgumentError("a shift needs a member of staff");
  if (shift.end() == "24:00") shift.set_end("00:00");
  for (std::string* time : {shift.mutable_start(), shift.mutable_end()}) {
    RETURN_IF_ERROR(CheckLine("a shift's time", *time));
    ASSIGN_OR_RETURN(const absl::Duration clock, ParseClockTime(*time));
    *time = absl::FormatTime("%H:%M", absl::UnixEpoch() + clock, absl::UTCTimeZone());
  }
  RETURN_IF_ERROR(CheckWeekdays(shift.weekdays()));
  const std::set<int> days(shift.weekdays().begin(), shift.weekdays().end());
  shift.mutable_weekdays()->Assign(days.begin(), days.end());
  return absl::OkStatus();
}

absl::Status CheckException(const v1::RotaException& exception) {
  if (!exception.has_start_time() || !IsPlausible(exception.start_time()) ||
      !IsPlausible(exception.end_time()) ||
      FromProto(exception.end_time()) <= FromProto(exception.start_time())) {
    return absl::InvalidArgumentError("an exception needs a start, and a later end");
  }
  RETURN_IF_ERROR(CheckName("who is off", exception.off()));
  RETURN_IF_ERROR(CheckName("who is on", exception.on()));
  if (NameKey(exception.off()) == NameKey(exception.on())) {
    return absl::InvalidArgumentError("an exception says who is off, who else is on, or both");
  }
  return CheckName("an exception's note", exception.note());
}

// Every field that names someone on whom the team counts from now on.
std::vector<std::string*> CountedOn(v1::Team& team, absl::Time now) {
  std::vector<std::string*> names;
  for (v1::Shift& shift : *team.mutable_shifts()) names.push_back(shift.mutable_staff());
  for (std::string& backup : *team.mutable_backups()) names.push_back(&backup);
  if (!team.manager().empty()) names.push_back(team.mutable_manager());
  for (v1::RotaException& exception : *team.mutable_exceptions()) {
    if (!exception.on().empty() && FromProto(exception.end_time()) > now) {
      names.push_back(exception.mutable_on());
    }
  }
  return names;
}

bool CanBeReached(const v1::StaffMember& member) {
  return !member.mobile().empty() || !member.email().empty() || !member.ntfy_topic().empty();
}

// Spells the name as it is stored.
absl::StatusOr<const v1::StaffMember*> ChooseMember(const alerting::Staffing& staffing,
                                                    const std::string& team, std::string& name) {
  RETURN_IF_ERROR(CheckLine("a name", name));
  const v1::StaffMember* member = MemberNamed(staffing, name);
  if (member == nullptr || !IsInTeam(*member, team)) {
    return absl::InvalidArgumentError(
        fmt::format("\"{}\" is not on the staff of {}; add them first", name, team));
  }
  name = member->name();
  return member;
}

}  // namespace

absl::Status CheckContactCount(int count) { return CheckCount("contacts", count, kMostContacts); }

absl::Status NoSuchContact(std::string_view id) {
  return absl::NotFoundError(fmt::format("the resident has no contact \"{:.200}\"", id));
}

absl::Status SettleDetails(const v1::Details& before, const std::string& timezone,
                           v1::Details& details) {
  RETURN_IF_ERROR(CheckNote(details.address(), "the address"));
  RETURN_IF_ERROR(CheckNote(details.note()));
  RETURN_IF_ERROR(SettlePhones(before.phones(), timezone, *details.mutable_phones()));
  RETURN_IF_ERROR(CheckContactCount(details.contacts_size()));
  std::set<std::string> ids;
  std::set<std::string> names;
  for (v1::Contact& contact : *details.mutable_contacts()) {
    RETURN_IF_ERROR(SettleContact(before, timezone, contact));
    if (!ids.insert(contact.id()).second || !names.insert(NameKey(contact.name())).second) {
      return absl::InvalidArgumentError(
          fmt::format("{} is among the contacts twice", contact.name()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckWayIn(std::string_view way_in) { return CheckNote(way_in, "the way in"); }

absl::Status AddAgreement(const v1::Consent& consent,
                          google::protobuf::RepeatedPtrField<v1::Consent>& record) {
  RETURN_IF_ERROR(CheckConsent(consent));
  // No limit stands in the way of a withdrawal.
  if (consent.state() != v1::CONSENT_STATE_WITHDRAWN || !alerting::IsAgreed(record)) {
    RETURN_IF_ERROR(CheckCount("records of this agreement", record.size() + 1, kMostAgreements));
  }
  *record.Add() = consent;
  return absl::OkStatus();
}

absl::Status SettleMember(const std::string& timezone, v1::StaffMember& member) {
  RETURN_IF_ERROR(SettlePersonsName("the name", *member.mutable_name()));
  DropRepeats(*member.mutable_teams());
  if (!member.mobile().empty()) {
    ASSIGN_OR_RETURN(*member.mutable_mobile(), ToE164(member.mobile(), timezone));
  }
  constexpr size_t kLongestTopic = 64;
  const auto fits_topic = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (member.ntfy_topic().size() > kLongestTopic ||
      !std::ranges::all_of(member.ntfy_topic(), fits_topic)) {
    return absl::InvalidArgumentError(fmt::format(
        "an ntfy topic is up to {} letters, digits, \"-\" and \"_\", without the server's address",
        kLongestTopic));
  }
  member.set_has_ntfy_topic(!member.ntfy_topic().empty());
  return SettleEmail(*member.mutable_email());
}

absl::Status SettleTeam(const alerting::Staffing& staffing, absl::Time now, v1::Team& team) {
  RETURN_IF_ERROR(LoadZone(team.timezone()).status());
  auto& exceptions = *team.mutable_exceptions();
  for (const v1::RotaException& exception : exceptions) RETURN_IF_ERROR(CheckException(exception));
  const auto is_old = [&](const v1::RotaException& exception) {
    return FromProto(exception.end_time()) < now - kExceptionsKept;
  };
  exceptions.erase(std::remove_if(exceptions.begin(), exceptions.end(), is_old), exceptions.end());
  RETURN_IF_ERROR(CheckCount("exceptions", exceptions.size(), kMostExceptions));
  RETURN_IF_ERROR(CheckCount("shifts", team.shifts_size(), kMostShifts));
  RETURN_IF_ERROR(CheckCount("backups", team.backups_size(), kMostBackups));
  for (v1::Shift& shift : *team.mutable_shifts()) RETURN_IF_ERROR(SettleShift(shift));
  for (std::string* name : CountedOn(team, now)) {
    ASSIGN_OR_RETURN(const v1::StaffMember* member, ChooseMember(staffing, team.name(), *name));
    if (!CanBeReached(*member)) {
      return absl::InvalidArgumentError(fmt::format(
          "{} cannot be reached; give them a mobile, an email or an ntfy topic", *name));
    }
  }
  // Someone who has left need not be taken out of the exceptions that had them off.
  const v1::Team* stored = staffing.Team(team.name());
  for (v1::RotaException& exception : exceptions) {
    if (exception.off().empty() ||
        (stored != nullptr &&
         std::ranges::count(stored->exceptions(), exception.off(), &v1::RotaException::off) > 0)) {
      continue;
    }
    RETURN_IF_ERROR(ChooseMember(staffing, team.name(), *exception.mutable_off()).status());
  }
  DropRepeats(*team.mutable_backups());
  return absl::OkStatus();
}

absl::Status CheckNotMissed(const alerting::Staffing& staffing, const std::string& member,
                            absl::Time now) {
  const v1::StaffMember* record = staffing.Member(member);
  for (auto [name, team] : staffing.teams) {
    if (record != nullptr && IsInTeam(*record, name) && CanBeReached(*record)) continue;
    if (std::ranges::any_of(CountedOn(team, now), [&](auto* each) { return *each == member; })) {
      return absl::FailedPreconditionError(fmt::format(
          "{} counts on reaching {}; first take them off its shifts, cover, backups and manager",
          name, member));
    }
  }
  return absl::OkStatus();
}

const v1::StaffMember* MemberNamed(const alerting::Staffing& staffing, std::string_view name) {
  if (const v1::StaffMember* member = staffing.Member(name)) return member;
  const std::string key = NameKey(name);
  for (const auto& [stored, member] : staffing.staff) {
    if (NameKey(stored) == key) return &member;
  }
  return nullptr;
}

bool IsInTeam(const v1::StaffMember& member, std::string_view team) {
  return std::ranges::count(member.teams(), team) > 0;
}

}  // namespace hearth::server
