#include "server/api/people/set_up_service.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/times.h"
#include "hearth/v1/set_up.pb.h"
#include "server/api/people/contact_service.h"
#include "server/records/people/people_checks.h"
#include "server/records/text.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

using Listing = v1::SetUpResidentRequest;

template <typename Field>
void TakeIfGiven(const Field& given, Field* field) {
  if (!given.empty()) *field = given;
}

absl::Status TakeContact(const v1::ListedContact& listed, v1::Details& details) {
  RETURN_IF_ERROR(CheckName("a contact's name", listed.name()));
  auto& contacts = *details.mutable_contacts();
  const auto known =
      std::ranges::find(contacts, NameKey(listed.name()),
                        [](const v1::Contact& each) { return NameKey(each.name()); });
  v1::Contact& contact = known == contacts.end() ? *contacts.Add() : *known;
  if (contact.name().empty()) contact.set_name(listed.name());
  TakeIfGiven(listed.relation(), contact.mutable_relation());
  TakeIfGiven(listed.phones(), contact.mutable_phones());
  TakeIfGiven(listed.email(), contact.mutable_email());
  if (listed.has_holds_key()) contact.set_holds_key(listed.holds_key());
  if (listed.has_in_chain()) contact.set_in_chain(listed.in_chain());
  return absl::OkStatus();
}

absl::Status TakeDetails(const Listing& listing, const std::string& timezone,
                         v1::Details& details) {
  const v1::Details before = details;
  TakeIfGiven(listing.address(), details.mutable_address());
  TakeIfGiven(listing.phones(), details.mutable_phones());
  TakeIfGiven(listing.note(), details.mutable_note());
  RETURN_IF_ERROR(CheckContactCount(listing.contacts_size()));
  for (const v1::ListedContact& listed : listing.contacts()) {
    RETURN_IF_ERROR(TakeContact(listed, details));
  }
  RETURN_IF_ERROR(CheckWayIn(listing.way_in()));
  return SettleDetails(before, timezone, details);
}

// Each returns whether anything differs.
bool SayChanges(const v1::Resident& before, const v1::Resident& after,
                v1::SetUpResidentResponse& plan) {
  const int said = plan.changes_size();
  if (before.display_name() != after.display_name()) plan.add_changes("name");
  if (before.team() != after.team()) plan.add_changes("team");
  if (before.timezone() != after.timezone()) plan.add_changes("time zone");
  return plan.changes_size() > said;
}

bool SayChanges(const v1::Details& before, const v1::Details& after,
                v1::SetUpResidentResponse& plan) {
  const int said = plan.changes_size();
  if (before.address() != after.address()) plan.add_changes("address");
  if (!std::ranges::equal(before.phones(), after.phones())) plan.add_changes("phone");
  if (before.note() != after.note()) plan.add_changes("note");
  for (int i = 0; i < after.contacts_size(); ++i) {
    const v1::Contact& contact = after.contacts(i);
    if (i >= before.contacts_size()) {
      plan.add_changes("new contact " + contact.name());
    } else if (before.contacts(i).SerializeAsString() != contact.SerializeAsString()) {
      plan.add_changes("contact " + contact.name());
    }
  }
  return plan.changes_size() > said;
}

// One request. All of it is checked before any of it is stored.
struct ResidentSetUp {
  absl::Status PlanResident(const Caller& caller) {
    const absl::StatusOr<HomePtr> home = residents.Find(listing.resident());
    plan.set_is_new(absl::IsNotFound(home.status()));
    if (plan.is_new()) {
      resident.set_id(listing.resident());
      resident.set_timezone(listing.default_timezone());
      resident.set_monitoring(v1::MONITORING_NOT_STARTED);
    } else {
      RETURN_IF_ERROR(home.status());
      resident = before = (*home)->resident;
    }
    ASSIGN_OR_RETURN(team, directory.SpellTeam(caller, listing.team()));
    plan.set_is_new_team(!team.empty() && !directory.TeamsOf(caller).contains(team));
    TakeResident(resident);
    if (resident.timezone().empty()) {
      return absl::InvalidArgumentError("a new resident needs a time zone");
    }
    RETURN_IF_ERROR(CheckLine("the time zone", resident.timezone()));
    RETURN_IF_ERROR(LoadZone(resident.timezone()).status());
    plan.set_display_name(resident.display_name());
    plan.set_team(resident.team());
    resident_differs = SayChanges(before, resident, plan);
    return CheckResident(resident, before);
  }

  absl::Status PlanDetails() {
    ASSIGN_OR_RETURN(const v1::Details stored, book.Get(resident.id()));
    v1::Details& details = *plan.mutable_details() = stored;
    RETURN_IF_ERROR(TakeDetails(listing, resident.timezone(), details));
    details_differ = SayChanges(stored, details, plan);
    ASSIGN_OR_RETURN(const std::string stored_way_in, book.WayIn(resident.id()));
    if (!listing.way_in().empty() && listing.way_in() != stored_way_in) {
      way_in = listing.way_in();
      details.set_has_way_in(true);
      plan.add_changes("way in");
    }
    return absl::OkStatus();
  }

  void PlanToken() {
    if (!listing.hub_token() || (!plan.is_new() && tokens.HasDeviceOf(resident.id()))) return;
    std::string name = "hub of " + resident.id();
    for (int n = 2; tokens.Find(name); ++n) name = fmt::format("hub {} of {}", n, resident.id());
    plan.set_hub_token(name);
    plan.add_changes("hub's token");
  }

  absl::Status Store(Changes& changes) {
    const auto edit = [&](v1::Resident& stored) {
      TakeResident(stored);
      return absl::OkStatus();
    };
    if (resident_differs) {
      RETURN_IF_ERROR(
          (plan.is_new() ? residents.Create(resident) : writer.Edit(resident.id(), edit)).status());
      changes = ChangesBetween(before, resident);
    }
    if (details_differ || way_in) {
      const auto change = [&](v1::Details& details) {
        return TakeDetails(listing, resident.timezone(), details);
      };
      ASSIGN_OR_RETURN(*plan.mutable_details(),
                       EditDetails(book, resident.id(), change, way_in, changes));
    }
    if (plan.hub_token().empty()) return absl::OkStatus();
    v1::Token token;
    token.set_name(plan.hub_token());
    token.set_role(v1::ROLE_DEVICE);
    token.set_resident(resident.id());
    ASSIGN_OR_RETURN(const v1::CreateTokenResponse created, tokens.Create(token));
    plan.set_hub_secret(created.secret());
    changes.push_back({"hub_token", "", token.name()});
    return absl::OkStatus();
  }

  void TakeResident(v1::Resident& record) const {
    TakeIfGiven(listing.display_name(), record.mutable_display_name());
    TakeIfGiven(team, record.mutable_team());
    TakeIfGiven(listing.timezone(), record.mutable_timezone());
  }

  const Directory& directory;
  Residents& residents;
  HomeWriter& writer;
  DetailsBook& book;
  Tokens& tokens;
  const Listing& listing;

  v1::Resident before;
  v1::Resident resident;
  std::string team;
  std::optional<std::string> way_in;  // If it is new.
  bool resident_differs = false;
  bool details_differ = false;
  v1::SetUpResidentResponse plan;
};

}  // namespace

void AddSetUpService(Api& api, const Directory& directory, Residents& residents, HomeWriter& writer,
                     DetailsBook& book, Tokens& tokens) {
  api.Edit<Listing, v1::SetUpResidentResponse>(
      [&](const Caller& caller, const Listing& listing,
          Changes& changes) -> absl::StatusOr<v1::SetUpResidentResponse> {
        ResidentSetUp set_up{directory, residents, writer, book, tokens, listing};
        RETURN_IF_ERROR(set_up.PlanResident(caller));
        RETURN_IF_ERROR(set_up.PlanDetails());
        set_up.PlanToken();
        if (!listing.preview()) RETURN_IF_ERROR(set_up.Store(changes));
        return set_up.plan;
      });
}

}  // namespace hearth::server
