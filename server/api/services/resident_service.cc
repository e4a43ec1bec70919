#include "server/api/services/resident_service.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <optional>
#include <set>

#include "alerting/plan/changed_call.h"
#include "alerting/watch/home_watch.h"
#include "alerting/wording/check_names.h"
#include "base/times.h"
#include "home/devices/monitoring.h"
#include "home/devices/sensor_list.h"
#include "server/api/calls/updates.h"
#include "server/api/services/page.h"
#include "server/api/services/store_edit.h"
#include "server/records/scope.h"
#include "server/records/validation.h"

namespace hearth::server {
namespace {

// With an empty mask, copies the fields that are set.
absl::Status CopyFields(const v1::Resident& from, const google::protobuf::FieldMask& mask,
                        absl::Time now, v1::Resident& to) {
  int64_t used = 0;
  const auto wanted = [&](std::string_view field, bool is_set) {
    const int64_t named = std::count(mask.paths().begin(), mask.paths().end(), field);
    used += named;
    return mask.paths().empty() ? is_set : named > 0;
  };
  if (wanted("display_name", !from.display_name().empty()))
    to.set_display_name(from.display_name());
  if (wanted("timezone", !from.timezone().empty())) to.set_timezone(from.timezone());
  if (wanted("team", !from.team().empty())) to.set_team(from.team());
  if (wanted("sensors", true)) RETURN_IF_ERROR(EditSensors(from, now, to));
  if (wanted("monitoring", from.monitoring() != v1::MONITORING_UNSPECIFIED)) {
    SetMonitoring(from.monitoring(), now, to);
  }
  if (wanted("alert_settings", from.has_alert_settings())) {
    *to.mutable_alert_settings() = from.alert_settings();
  }
  if (used == mask.paths_size()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "update_mask may name display_name, timezone, sensors, team, monitoring and alert_settings");
}

absl::StatusOr<v1::Resident> ResidentOf(const absl::StatusOr<HomePtr>& home) {
  RETURN_IF_ERROR(home.status());
  return (*home)->resident;
}

absl::Status CheckTeam(const Caller& caller, const v1::Resident& resident) {
  if (Sees(caller, resident)) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format("the resident must be in one of your teams: {}",
                                                 fmt::join(caller.teams(), ", ")));
}

absl::StatusOr<v1::Resident> CreateResident(absl::Time now, Residents& residents,
                                            const Directory& directory, const Caller& caller,
                                            v1::Resident given, Changes& changes) {
  if (!SeesEveryone(caller) && !given.id().empty()) {
    return absl::PermissionDeniedError(
        "only someone who sees every team may choose an id; leave it out, and Hearth makes one");
  }
  ASSIGN_OR_RETURN(*given.mutable_team(), directory.SpellTeam(caller, given.team()));
  v1::Resident resident;
  resident.set_id(given.id().empty() ? fmt::format("r{:08x}", randombytes_random()) : given.id());
  if (caller.teams_size() == 1) resident.set_team(caller.teams(0));
  resident.set_monitoring(v1::MONITORING_NOT_STARTED);
  RETURN_IF_ERROR(CopyFields(given, {}, now, resident));
  RETURN_IF_ERROR(CheckTeam(caller, resident));
  ASSIGN_OR_RETURN(const HomePtr home, residents.Create(std::move(resident)));
  changes = ChangesBetween(v1::Resident(), home->resident);
  return home->resident;
}

// Ends the alerts too, if the edit leaves the resident unmonitored.
absl::StatusOr<v1::Resident> EditResident(HomeWriter& writer, AlertDesk& desk,
                                          const std::string& id, const ResidentEdit& edit,
                                          Changes& changes) {
  ASSIGN_OR_RETURN(v1::Resident resident, StoreEdit(writer, id, edit, changes));
  if (resident.monitoring() != v1::MONITORING_ON) {
    RETURN_IF_ERROR(
        desk.EndEpisodes(resident, v1::ALERT_CATEGORY_UNSPECIFIED, "Monitoring was ended."));
  }
  return resident;
}

absl::StatusOr<v1::Resident> UpdateResident(const Clock& clock, HomeWriter& writer, AlertDesk& desk,
                                            const Directory& directory, const Caller& caller,
                                            const v1::UpdateResidentRequest& request,
                                            Changes& changes) {
  v1::Resident given = request.resident();
  ASSIGN_OR_RETURN(*given.mutable_team(), directory.SpellTeam(caller, given.team()));
  const auto edit = [&](v1::Resident& resident) {
    RETURN_IF_ERROR(CheckEtag("the resident", given.etag(), resident.etag()));
    RETURN_IF_ERROR(CopyFields(given, request.update_mask(), clock.Now(), resident));
    return CheckTeam(caller, resident);
  };
  return EditResident(writer, desk, given.id(), edit, changes);
}

absl::StatusOr<v1::Resident> RecordConsent(const Clock& clock, HomeWriter& writer, AlertDesk& desk,
                                           const Caller& caller,
                                           const v1::RecordConsentRequest& request,
                                           Changes& changes) {
  const auto edit = [&](v1::Resident& resident) {
    // With consent given again, the next live event starts monitoring.
    if (HasWithdrawnConsent(resident)) resident.set_monitoring(v1::MONITORING_NOT_STARTED);
    v1::Consent& consent = *resident.add_consents() = request.consent();
    *consent.mutable_time() = ToProto(clock.Now());
    consent.set_author(caller.name());
    if (HasWithdrawnConsent(resident)) SetMonitoring(v1::MONITORING_ENDED, clock.Now(), resident);
    return absl::OkStatus();
  };
  return EditResident(writer, desk, request.resident(), edit, changes);
}

absl::StatusOr<int> IndexOfLifeEvent(const v1::Resident& resident, const std::string& id) {
  for (int i = 0; i < resident.life_events_size(); ++i) {
    if (resident.life_events(i).id() == id) return i;
  }
  return absl::NotFoundError("the resident has no life event \"" + id + "\"");
}

// `stored`, with the author and the masked fields of `given`.
absl::StatusOr<v1::LifeEvent> WithFields(v1::LifeEvent stored, const v1::LifeEvent& given,
                                         const google::protobuf::FieldMask& mask) {
  const google::protobuf::Reflection& fields = *v1::LifeEvent::GetReflection();
  v1::LifeEvent source = given;
  for (const std::string& path : std::set(mask.paths().begin(), mask.paths().end())) {
    const auto* field = v1::LifeEvent::descriptor()->FindFieldByName(path);
    if (field == nullptr)
      return absl::InvalidArgumentError("update_mask names no field of a life event");
    fields.SwapFields(&stored, &source, {field});
  }
  stored.set_author(given.author());
  *stored.mutable_record_time() = given.record_time();
  return stored;
}

absl::StatusOr<v1::Resident> SetLifeEvent(const Clock& clock, HomeWriter& writer, AlertDesk& desk,
                                          const Caller& caller,
                                          const v1::SetLifeEventRequest& request,
                                          Changes& changes) {
  const absl::Time now = clock.Now();
  v1::LifeEvent event = request.life_event();
  event.set_author(caller.name());
  *event.mutable_record_time() = ToProto(now);
  if (!event.has_start_time()) *event.mutable_start_time() = ToProto(now);
  const bool has_moved = event.kind() == v1::LIFE_EVENT_KIND_MOVE && event.id().empty() &&
                         FromProto(event.start_time()) <= now;
  const auto edit = [&](v1::Resident& resident) -> absl::Status {
    if (event.id().empty()) {
      if (event.has_end_time() && FromProto(event.end_time()) == FromProto(event.start_time())) {
        return absl::InvalidArgumentError(
            "the life event would end as it starts; give the times of day");
      }
      event.set_id(resident.etag());  // Unique, since no etag comes twice.
      *resident.add_life_events() = event;
    } else {
      ASSIGN_OR_RETURN(const int index, IndexOfLifeEvent(resident, event.id()));
      v1::LifeEvent& before = *resident.mutable_life_events(index);
      if (!request.update_mask().paths().empty()) {
        ASSIGN_OR_RETURN(event, WithFields(before, event, request.update_mask()));
      }
      if (before.kind() == event.kind() &&
          FromProto(before.start_time()) == FromProto(event.start_time())) {
        *event.mutable_record_time() = before.record_time();
      }
      std::optional<v1::LifeEvent> past = alerting::SplitChangedCall(resident, before, event, now);
      before = event;
      if (past) {
        past->set_id(resident.etag());
        *resident.add_life_events() = *std::move(past);
      }
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(v1::Resident resident, StoreEdit(writer, request.resident(), edit, changes));
  if (has_moved) {
    RETURN_IF_ERROR(desk.EndEpisodes(resident, v1::ALERT_CATEGORY_BEHAVIOUR,
                                     "The resident moved, and Hearth learns their routine again."));
  }
  return resident;
}

absl::StatusOr<v1::Resident> DeleteLifeEvent(HomeWriter& writer,
                                             const v1::DeleteLifeEventRequest& request,
                                             Changes& changes) {
  const auto edit = [&](v1::Resident& resident) -> absl::Status {
    ASSIGN_OR_RETURN(const int index, IndexOfLifeEvent(resident, request.life_event()));
    resident.mutable_life_events()->DeleteSubrange(index, 1);
    return absl::OkStatus();
  };
  return StoreEdit(writer, request.resident(), edit, changes);
}

absl::StatusOr<v1::ListResidentsResponse> ListResidents(const Residents& residents,
                                                        const Caller& caller,
                                                        const v1::ListResidentsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  v1::ListResidentsResponse response;
  Page page(size);
  for (const HomePtr& home : residents.ListFor(caller, request.page_token(), size + 1)) {
    if (!page.Admit(home->resident)) {
      response.set_next_page_token(response.residents().rbegin()->id());
      break;
    }
    *response.add_residents() = home->resident;
  }
  return response;
}

absl::StatusOr<v1::ListSafetyChecksResponse> ListSafetyChecks(
    const Residents& residents, const v1::ListSafetyChecksRequest& request) {
  ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
  v1::ListSafetyChecksResponse response;
  for (const std::string& kind : alerting::SafetyCheckKinds()) {
    const alerting::CheckName name = alerting::NameOfCheck(kind);
    v1::SafetyCheck& check = *response.add_checks();
    check.set_kind(kind);
    check.set_title(std::string(name.title));
    check.set_limit_of(std::string(name.limit_of));
    check.set_limit_is_time_of_day(name.limit_is_time_of_day);
  }
  response.set_changes(alerting::SayChangedChecks(home->resident.alert_settings()));
  return response;
}

}  // namespace

void AddResidentService(Api& api, const Clock& clock, Residents& residents, HomeWriter& writer,
                        AlertDesk& desk, const Directory& directory) {
  api.Edit<v1::CreateResidentRequest, v1::Resident>([&](auto& caller, auto& request,
                                                        Changes& changes) {
    return CreateResident(clock.Now(), residents, directory, caller, request.resident(), changes);
  });
  api.Unary<v1::GetResidentRequest, v1::Resident>(
      [&](auto&, auto& request) { return ResidentOf(residents.Find(request.resident())); });
  api.Unary<v1::ListResidentsRequest, v1::ListResidentsResponse>(
      [&](auto& caller, auto& request) { return ListResidents(residents, caller, request); });
  api.Unary<v1::ListSafetyChecksRequest, v1::ListSafetyChecksResponse>(
      [&](auto&, auto& request) { return ListSafetyChecks(residents, request); });
  api.Edit<v1::UpdateResidentRequest, v1::Resident>(
      [&](auto& caller, auto& request, Changes& changes) {
        return UpdateResident(clock, writer, desk, directory, caller, request, changes);
      });
  api.Edit<v1::RecordConsentRequest, v1::Resident>(
      [&](auto& caller, auto& request, Changes& changes) {
        return RecordConsent(clock, writer, desk, caller, request, changes);
      });
  api.Edit<v1::SetLifeEventRequest, v1::Resident>(
      [&](auto& caller, auto& request, Changes& changes) {
        return SetLifeEvent(clock, writer, desk, caller, request, changes);
      });
  api.Edit<v1::DeleteLifeEventRequest, v1::Resident>([&](auto&, auto& request, Changes& changes) {
    return DeleteLifeEvent(writer, request, changes);
  });
}

}  // namespace hearth::server
