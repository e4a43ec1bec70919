#include "server/api/family/family_service.h"

namespace hearth::server {
namespace {

// An administrator has every permission, but is nobody's relative.
absl::Status CheckIsRelative(const Caller& caller) {
  if (caller.role() == v1::ROLE_RELATIVE) return absl::OkStatus();
  return absl::FailedPreconditionError("this needs a relative's key; staff call PreviewFamilyView");
}

struct FamilyPages {
  absl::StatusOr<v1::FamilyPage> For(const Caller& caller) const {
    RETURN_IF_ERROR(CheckIsRelative(caller));
    ASSIGN_OR_RETURN(const HomePtr home, residents.Find(caller.resident()));
    ASSIGN_OR_RETURN(v1::Family family, families.Get(caller.resident()));
    const v1::StoredRelative* own = FindRelative(family, caller.contact());
    if (own == nullptr) return FamilyAccessEnded();
    v1::FamilyPage page;
    *page.mutable_view() = views.Of(home);
    if (own->relative().has_morning_message()) {
      *page.mutable_morning_message() = own->relative().morning_message();
    }
    ASSIGN_OR_RETURN(const auto ways, mornings.WaysTo(caller));
    page.mutable_morning_ways()->Assign(ways.begin(), ways.end());
    for (const v1::Plan& plan : family.plans()) {
      if (plan.contact() == caller.contact()) *page.add_plans() = plan;
    }
    return page;
  }

  const Residents& residents;
  const FamilyBook& families;
  const FamilyViews& views;
  const MorningMessages& mornings;
};

// Adds a method that makes `change`, and answers with the page as it is then.
template <typename Request>
void AddPageChange(Api& api, const FamilyPages& pages,
                   std::function<absl::Status(const Caller&, const Request&)> change) {
  api.Unary<Request, v1::FamilyPage>(
      [pages, change = std::move(change)](
          const Caller& caller, const Request& request) -> absl::StatusOr<v1::FamilyPage> {
        RETURN_IF_ERROR(CheckIsRelative(caller));
        RETURN_IF_ERROR(change(caller, request));
        return pages.For(caller);
      });
}

}  // namespace

void AddFamilyService(Api& api, const Residents& residents, FamilyBook& families,
                      const FamilyViews& views, Plans& plans, MorningMessages& mornings) {
  const FamilyPages pages{residents, families, views, mornings};
  api.Unary<v1::AcceptInvitationRequest, v1::AcceptInvitationResponse>(
      [&](const Caller& caller, auto&) -> absl::StatusOr<v1::AcceptInvitationResponse> {
        RETURN_IF_ERROR(CheckIsRelative(caller));
        v1::AcceptInvitationResponse response;
        ASSIGN_OR_RETURN(*response.mutable_key(), families.Accept(caller));
        return response;
      });
  api.Unary<v1::GetFamilyPageRequest, v1::FamilyPage>(
      [pages](const Caller& caller, auto&) { return pages.For(caller); });
  AddPageChange<v1::SetMorningMessageRequest>(
      api, pages, [&](auto& caller, auto& request) { return mornings.Choose(caller, request); });
  AddPageChange<v1::TellOfPlanRequest>(
      api, pages, [&](auto& caller, auto& request) { return plans.Tell(caller, request.plan()); });
  AddPageChange<v1::CancelPlanRequest>(api, pages, [&](auto& caller, auto& request) {
    return plans.Cancel(caller, request.plan());
  });
  api.Unary<v1::LeaveFamilyPageRequest, v1::LeaveFamilyPageResponse>(
      [&](const Caller& caller, auto&) -> absl::StatusOr<v1::LeaveFamilyPageResponse> {
        RETURN_IF_ERROR(CheckIsRelative(caller));
        RETURN_IF_ERROR(families.Remove(caller.resident(), caller.contact()));
        return v1::LeaveFamilyPageResponse();
      });
}

}  // namespace hearth::server
