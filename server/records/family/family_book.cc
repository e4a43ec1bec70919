#include "server/records/family/family_book.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "alerting/people/agreements.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/consent.h"
#include "server/records/secrets.h"

namespace hearth::server {
namespace {

constexpr std::string_view kFamilySecretPrefix = "family_";
// Long enough for a letter, and short enough that an old email opens nothing.
constexpr absl::Duration kInvitationLasts = absl::Hours(7 * 24);

// It says whose record holds its hash, so that no index has to be kept, or erased.
std::string NewFamilySecret(const std::string& resident) {
  return NewSecret(fmt::format("{}{}.", kFamilySecretPrefix, absl::WebSafeBase64Escape(resident)));
}

// A count, unlike a time, owes nothing to the clock.
int CountWithdrawals(const v1::Resident& resident, const v1::Contact& contact) {
  const auto count = [](const auto& record) {
    return std::ranges::count(record, v1::CONSENT_STATE_WITHDRAWN, &v1::Consent::state);
  };
  return static_cast<int>(count(resident.consents()) + count(contact.family_view()));
}

bool MayView(const v1::Resident& resident, const v1::Contact& contact) {
  return alerting::IsAgreed(contact.family_view()) && !HasWithdrawnConsent(resident);
}

void EndInvitation(v1::StoredRelative& stored) {
  stored.clear_invitation_hash();
  stored.mutable_relative()->clear_invitation_expire_time();
}

v1::Family WhatStillHolds(const v1::Family& family, const v1::Resident& resident,
                          const v1::Details& details, absl::Time now) {
  v1::Family current;
  for (v1::StoredRelative stored : family.relatives()) {
    const v1::Contact* contact = alerting::FindContact(details, stored.relative().contact());
    if (FromProto(stored.relative().invitation_expire_time()) <= now) EndInvitation(stored);
    if (contact == nullptr || !MayView(resident, *contact) ||
        CountWithdrawals(resident, *contact) != stored.withdrawals() ||
        (stored.invitation_hash().empty() && stored.key_hash().empty())) {
      continue;
    }
    stored.mutable_relative()->set_name(contact->name());
    *current.add_relatives() = std::move(stored);
  }
  for (const v1::Plan& plan : family.plans()) {
    if (FromProto(plan.end_time()) > now && alerting::FindContact(details, plan.contact())) {
      *current.add_plans() = plan;
    }
  }
  return current;
}

}  // namespace

absl::Status FamilyAccessEnded() {
  return absl::UnauthenticatedError("this link no longer works; ask the care team for a new one");
}

absl::StatusOr<v1::Family> StoredFamilyWithoutHashes(const Store& store,
                                                     std::string_view resident) {
  v1::Family family;
  RETURN_IF_ERROR(store.Get(FamilyKey(resident), family).status());
  for (v1::StoredRelative& stored : *family.mutable_relatives()) {
    stored.clear_invitation_hash();
    stored.clear_key_hash();
  }
  return family;
}

v1::StoredRelative* FindRelative(v1::Family& family, std::string_view contact) {
  for (v1::StoredRelative& stored : *family.mutable_relatives()) {
    if (stored.relative().contact() == contact) return &stored;
  }
  return nullptr;
}

absl::StatusOr<FamilyBook::Reading> FamilyBook::Read(const std::string& resident) const {
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(resident));
  Reading reading;
  RETURN_IF_ERROR(store_.Get(FamilyKey(resident), reading.stored).status());
  ASSIGN_OR_RETURN(reading.details, details_.Get(resident));
  reading.current = WhatStillHolds(reading.stored, home->resident, reading.details, clock_.Now());
  return reading;
}

absl::StatusOr<v1::Family> FamilyBook::Get(const std::string& resident) const {
  ASSIGN_OR_RETURN(Reading reading, Read(resident));
  return std::move(reading.current);
}

absl::StatusOr<std::vector<v1::Relative>> FamilyBook::DropLapsed(const std::string& resident) {
  std::vector<v1::Relative> lapsed;
  const auto note = [&](v1::Family& current, const v1::Details&) -> absl::Status {
    ASSIGN_OR_RETURN(const v1::Family before, StoredFamilyWithoutHashes(store_, resident));
    for (const v1::StoredRelative& stored : before.relatives()) {
      if (!FindRelative(current, stored.relative().contact())) lapsed.push_back(stored.relative());
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Edit(resident, note).status());
  return lapsed;
}

absl::StatusOr<std::vector<std::string>> FamilyBook::ListResidents() const {
  std::vector<std::string> ids;
  RETURN_IF_ERROR(store_.Scan({Key(Table::kFamily)}, [&](std::string_view key, std::string_view) {
    ids.emplace_back(key.substr(1, key.size() - 2));
    return true;
  }));
  return ids;
}

absl::StatusOr<v1::Family> FamilyBook::Edit(const std::string& resident, const Change& change,
                                            const Write& write) {
  const auto hold = residents_.Hold();
  const absl::MutexLock lock(&edit_mutex_);
  ASSIGN_OR_RETURN(Reading reading, Read(resident));
  RETURN_IF_ERROR(change(reading.current, reading.details));
  const std::string bytes = reading.current.SerializeAsString();
  if (bytes == reading.stored.SerializeAsString()) return std::move(reading.current);
  Batch batch;
  bytes.empty() ? batch.Delete(FamilyKey(resident)) : batch.Put(FamilyKey(resident), bytes);
  RETURN_IF_ERROR(write ? write(batch) : store_.Write(batch));
  return std::move(reading.current);
}

absl::StatusOr<v1::InviteRelativeResponse> FamilyBook::Invite(const std::string& resident,
                                                              const std::string& contact) {
  v1::InviteRelativeResponse response;
  const auto invite = [&](v1::Family& family, const v1::Details& details) -> absl::Status {
    ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(resident));
    const v1::Contact* invited = alerting::FindContact(details, contact);
    if (invited == nullptr) {
      return absl::NotFoundError(fmt::format("the resident has no contact \"{:.200}\"", contact));
    }
    if (!MayView(home->resident, *invited)) {
      return absl::FailedPreconditionError(
          HasWithdrawnConsent(home->resident)
              ? "the resident has withdrawn consent to monitoring"
              : fmt::format("first record the resident's consent to {} seeing the family's page",
                            invited->name()));
    }
    v1::StoredRelative* stored = FindRelative(family, contact);
    if (stored == nullptr) stored = family.add_relatives();
    response.set_invitation(NewFamilySecret(resident));
    stored->set_invitation_hash(HashOfSecret(response.invitation()));
    stored->set_withdrawals(CountWithdrawals(home->resident, *invited));
    v1::Relative& relative = *stored->mutable_relative();
    relative.set_contact(contact);
    relative.set_name(invited->name());
    *relative.mutable_invitation_expire_time() = ToProto(clock_.Now() + kInvitationLasts);
    *response.mutable_relative() = relative;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Edit(resident, invite).status());
  return response;
}

absl::StatusOr<std::string> FamilyBook::Accept(const v1::Token& caller) {
  std::string key = NewFamilySecret(caller.resident());
  const auto accept = [&](v1::Family& family, const v1::Details&) {
    v1::StoredRelative* stored = FindRelative(family, caller.contact());
    if (stored == nullptr || stored->invitation_hash().empty()) return FamilyAccessEnded();
    EndInvitation(*stored);
    stored->set_key_hash(HashOfSecret(key));
    *stored->mutable_relative()->mutable_accept_time() = ToProto(clock_.Now());
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Edit(caller.resident(), accept).status());
  return key;
}

absl::Status FamilyBook::Remove(const std::string& resident, const std::string& contact) {
  const auto remove = [&](v1::Family& family, const v1::Details&) {
    v1::StoredRelative* stored = FindRelative(family, contact);
    if (stored == nullptr) return absl::NotFoundError("that contact has not been invited");
    // With neither, they have lapsed.
    EndInvitation(*stored);
    stored->clear_key_hash();
    return absl::OkStatus();
  };
  return Edit(resident, remove).status();
}

bool FamilyBook::IsFamilySecret(std::string_view secret) {
  return secret.starts_with(kFamilySecretPrefix);
}

absl::StatusOr<v1::Token> FamilyBook::Authenticate(std::string_view secret) const {
  const std::string named(secret.substr(0, secret.find('.')).substr(kFamilySecretPrefix.size()));
  std::string resident;
  if (!absl::WebSafeBase64Unescape(named, &resident) || !residents_.FindListed(resident)) {
    return FamilyAccessEnded();
  }
  const absl::StatusOr<v1::Family> family = Get(resident);
  // Not the reason, since anyone may have sent this.
  if (!family.ok()) return absl::UnavailableError("Hearth cannot read its records");
  const std::string hash = HashOfSecret(secret);
  for (const v1::StoredRelative& stored : family->relatives()) {
    if (hash != stored.key_hash() && hash != stored.invitation_hash()) continue;
    v1::Token token;
    token.set_name(fmt::format("{}/{}", resident, stored.relative().contact()));
    token.set_role(v1::ROLE_RELATIVE);
    token.set_resident(resident);
    token.set_contact(stored.relative().contact());
    token.set_is_invitation(hash == stored.invitation_hash());
    return token;
  }
  return FamilyAccessEnded();
}

}  // namespace hearth::server
