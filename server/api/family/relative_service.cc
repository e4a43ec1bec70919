#include "server/api/family/relative_service.h"

#include <algorithm>

#include "base/times.h"
#include "server/api/services/page.h"
#include "server/engine/family/morning_messages.h"

namespace hearth::server {
namespace {

absl::StatusOr<v1::ListRelativesResponse> ListRelatives(const FamilyBook& families,
                                                        const std::string& resident) {
  ASSIGN_OR_RETURN(const v1::Family family, families.Get(resident));
  v1::ListRelativesResponse response;
  for (const v1::StoredRelative& stored : family.relatives()) {
    *response.add_relatives() = stored.relative();
  }
  return response;
}

absl::StatusOr<v1::ListPlansResponse> ListPlans(const Residents& residents,
                                                const FamilyBook& families, const Caller& caller,
                                                const v1::ListPlansRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const uint64_t offset, ParsePosition(request.page_token(), 0));
  std::vector<std::string> ids = {request.resident()};
  if (request.resident().empty()) {
    ASSIGN_OR_RETURN(ids, families.ListResidents());
  } else {
    RETURN_IF_ERROR(residents.Find(request.resident()).status());
  }
  std::vector<v1::ListedPlan> all;
  for (const std::string& id : ids) {
    const absl::StatusOr<HomePtr> home = residents.FindFor(caller, id);
    if (!home.ok()) continue;
    ASSIGN_OR_RETURN(const v1::Family family, families.Get(id));
    for (const v1::Plan& plan : family.plans()) {
      if (request.waiting_only() && plan.state() != v1::PLAN_STATE_WAITING) continue;
      v1::ListedPlan& listed = all.emplace_back();
      listed.set_resident(id);
      listed.set_display_name((*home)->resident.display_name());
      listed.set_timezone((*home)->resident.timezone());
      *listed.mutable_plan() = plan;
    }
  }
  std::ranges::stable_sort(all, {}, [](auto& each) { return FromProto(each.plan().start_time()); });
  v1::ListPlansResponse response;
  Page page(size);
  size_t next = offset;
  while (next < all.size() && page.Admit(all[next])) *response.add_plans() = std::move(all[next++]);
  if (next < all.size()) response.set_next_page_token(std::to_string(next));
  return response;
}

}  // namespace

void AddRelativeService(Api& api, const Residents& residents, FamilyBook& families,
                        const FamilyViews& views, Plans& plans, const Outbox& outbox) {
  api.Edit<v1::InviteRelativeRequest, v1::InviteRelativeResponse>(
      [&](auto&, auto& request, Changes& changes) -> absl::StatusOr<v1::InviteRelativeResponse> {
        ASSIGN_OR_RETURN(auto invited, families.Invite(request.resident(), request.contact()));
        // A browser sends nothing after the "#", so it is in no log.
        invited.set_link(FamilyPageUrl(outbox) + "#invitation=" + invited.invitation());
        changes = {{"relatives[" + request.contact() + "]", "", "invited"}};
        return invited;
      });
  api.Unary<v1::ListRelativesRequest, v1::ListRelativesResponse>(
      [&](auto&, auto& request) { return ListRelatives(families, request.resident()); });
  api.Edit<v1::RemoveRelativeRequest, v1::ListRelativesResponse>(
      [&](auto&, auto& request, Changes& changes) -> absl::StatusOr<v1::ListRelativesResponse> {
        RETURN_IF_ERROR(families.Remove(request.resident(), request.contact()));
        changes = {{"relatives[" + request.contact() + "]", "invited", ""}};
        return ListRelatives(families, request.resident());
      });
  api.Unary<v1::PreviewFamilyViewRequest, v1::FamilyView>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::FamilyView> {
        ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
        return views.Of(home);
      });
  api.Unary<v1::ListPlansRequest, v1::ListPlansResponse>(
      [&](auto& caller, auto& request) { return ListPlans(residents, families, caller, request); });
  api.Edit<v1::DecidePlanRequest, v1::Plan>(
      [&](auto& caller, auto& request, Changes& changes) -> absl::StatusOr<v1::Plan> {
        ASSIGN_OR_RETURN(v1::Plan plan, plans.Decide(caller.name(), request));
        changes = ChangesBetween(v1::Plan(), plan);
        return plan;
      });
}

}  // namespace hearth::server
