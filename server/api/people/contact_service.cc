#include "server/api/people/contact_service.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/times.h"
#include "server/api/calls/updates.h"
#include "server/records/people/people_checks.h"

namespace hearth::server {
namespace {

std::string ContactOrder(const v1::Details& details) {
  return absl::StrJoin(details.contacts(), ", ", [](std::string* out, const v1::Contact& contact) {
    *out += contact.name();
  });
}

absl::StatusOr<v1::Details> UpdateDetails(const Residents& residents, DetailsBook& book,
                                          const v1::UpdateDetailsRequest& request,
                                          Changes& changes) {
  const v1::Details& given = request.details();
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(given.resident()));
  const auto change = [&](v1::Details& details) -> absl::Status {
    RETURN_IF_ERROR(CheckEtag("the resident's details", given.etag(), details.etag()));
    const v1::Details before = details;
    RETURN_IF_ERROR(CopyMasked(given, request.update_mask(),
                               {"address", "phones", "note", "contacts"}, details));
    return SettleDetails(before, home->resident.timezone(), details);
  };
  return EditDetails(book, given.resident(), change, std::nullopt, changes);
}

absl::StatusOr<v1::Details> RecordAgreement(absl::Time now, DetailsBook& book, const Caller& caller,
                                            const v1::RecordAgreementRequest& request,
                                            Changes& changes) {
  v1::Consent consent = request.consent();
  *consent.mutable_time() = ToProto(now);
  consent.set_author(caller.name());
  const auto change = [&](v1::Details& details) {
    if (request.ask_first()) return AddAgreement(consent, *details.mutable_ask_first());
    if (!request.has_family_view()) {
      return absl::InvalidArgumentError("say what is agreed to: ask_first, or a family_view");
    }
    auto& contacts = *details.mutable_contacts();
    const auto contact = std::ranges::find(contacts, request.family_view(), &v1::Contact::id);
    if (contact == contacts.end()) return NoSuchContact(request.family_view());
    return AddAgreement(consent, *contact->mutable_family_view());
  };
  return EditDetails(book, request.resident(), change, std::nullopt, changes);
}

}  // namespace

absl::StatusOr<v1::Details> EditDetails(DetailsBook& book, const std::string& resident,
                                        const DetailsBook::Change& change,
                                        const std::optional<std::string>& way_in,
                                        Changes& changes) {
  v1::Details before;
  const auto noting_before = [&](v1::Details& details) {
    before = details;
    return change(details);
  };
  ASSIGN_OR_RETURN(v1::Details after, book.Edit(resident, noting_before, way_in));
  std::ranges::move(ChangesBetween(before, after), std::back_inserter(changes));
  if (ContactOrder(before) != ContactOrder(after)) {
    changes.push_back({"contacts", ContactOrder(before), ContactOrder(after)});
  }
  if (way_in) changes.push_back(ChangeOfSecret("way_in", before.has_way_in(), after.has_way_in()));
  return after;
}

void AddContactService(Api& api, const Clock& clock, const Residents& residents,
                       DetailsBook& book) {
  api.Unary<v1::GetDetailsRequest, v1::Details>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::Details> {
        RETURN_IF_ERROR(residents.Find(request.resident()).status());
        return book.Get(request.resident());
      });
  api.Edit<v1::UpdateDetailsRequest, v1::Details>([&](auto&, auto& request, Changes& changes) {
    return UpdateDetails(residents, book, request, changes);
  });
  api.Edit<v1::RecordAgreementRequest, v1::Details>(
      [&](auto& caller, auto& request, Changes& changes) {
        return RecordAgreement(clock.Now(), book, caller, request, changes);
      });
  api.Edit<v1::SetWayInRequest, v1::Details>([&](auto&, auto& request, Changes& changes) {
    const auto check = [&](v1::Details&) { return CheckWayIn(request.way_in()); };
    return EditDetails(book, request.resident(), check, request.way_in(), changes);
  });
  api.Unary<v1::ShowWayInRequest, v1::ShowWayInResponse>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::ShowWayInResponse> {
        RETURN_IF_ERROR(residents.Find(request.resident()).status());
        // No write follows that would take the audit trail's entry to the disk. If the disk has
        // failed, whoever stands at the door must still get in.
        api.Sync().IgnoreError();
        v1::ShowWayInResponse response;
        ASSIGN_OR_RETURN(*response.mutable_way_in(), book.WayIn(request.resident()));
        return response;
      });
}

}  // namespace hearth::server
