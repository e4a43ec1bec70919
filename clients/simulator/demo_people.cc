#include "clients/simulator/demo_people.h"

#include <fmt/core.h>

#include "base/times.h"
#include "hearth/v1/people.pb.h"

namespace hearth::clients {
namespace {

std::string FictionalPhone(int number) { return fmt::format("+447700900{:03}", number); }

absl::Status SetDemoDetails(const Client& client, const SimulatedResident& resident) {
  const int number = resident.number;
  v1::UpdateDetailsRequest request;
  v1::Details& details = *request.mutable_details();
  details.set_resident(resident.Id());
  details.set_address(fmt::format("{} Example Street\nSimulated Town", number));
  details.add_phones(FictionalPhone(100 + number));
  if (number % 3 == 1) details.set_note("Hard of hearing: let it ring (simulated).");
  v1::Contact& relative = *details.add_contacts();
  relative.set_name(fmt::format("Relative {} (simulated)", number));
  relative.set_relation(number % 2 == 0 ? "son" : "daughter");
  relative.add_phones(FictionalPhone(200 + number));
  relative.set_email(fmt::format("relative{}@example.org", number));
  relative.set_in_chain(true);
  v1::Contact& neighbour = *details.add_contacts();
  neighbour.set_name(fmt::format("Neighbour {} (simulated)", number));
  neighbour.set_relation("neighbour");
  neighbour.add_phones(FictionalPhone(300 + number));
  neighbour.set_holds_key(true);
  ASSIGN_OR_RETURN(const auto stored, client.Call<v1::Details>(request));

  v1::SetWayInRequest way_in;
  way_in.set_resident(resident.Id());
  way_in.set_way_in(fmt::format("Key-safe by the side door, code {:04} (simulated)", number));
  RETURN_IF_ERROR(client.Call<v1::Details>(way_in).status());

  if (number % 3 != 1) return absl::OkStatus();
  v1::RecordAgreementRequest agreement;
  agreement.set_resident(resident.Id());
  agreement.mutable_consent()->set_state(v1::CONSENT_STATE_GIVEN);
  agreement.mutable_consent()->set_note("At the first visit (simulated)");
  agreement.set_ask_first(true);
  RETURN_IF_ERROR(client.Call<v1::Details>(agreement).status());
  agreement.set_family_view(stored.contacts(0).id());
  return client.Call<v1::Details>(agreement).status();
}

// Its night carer is off for a night from `night_off`, with or without cover.
absl::Status SetDemoTeam(const Client& client, const std::string& name, int first_phone,
                         absl::Time night_off, bool has_cover) {
  const auto member = [&](std::string_view job) {
    return fmt::format("{} {} (simulated)", name, job);
  };
  for (const char* job : {"day carer", "weekend carer", "night carer", "backup", "manager"}) {
    v1::SetStaffMemberRequest request;
    request.mutable_member()->set_name(member(job));
    request.mutable_member()->add_teams(name);
    request.mutable_member()->set_email(fmt::format("staff{}@example.org", first_phone));
    request.mutable_member()->set_mobile(FictionalPhone(first_phone++));
    RETURN_IF_ERROR(client.Call<v1::StaffMember>(request).status());
  }
  v1::SetTeamRequest request;
  v1::Team& team = *request.mutable_team();
  team.set_name(name);
  const auto add_shift = [&](const char* job, const char* start, const char* end,
                             std::initializer_list<int> weekdays) {
    v1::Shift& shift = *team.add_shifts();
    shift.set_staff(member(job));
    shift.set_start(start);
    shift.set_end(end);
    shift.mutable_weekdays()->Assign(weekdays.begin(), weekdays.end());
  };
  add_shift("day carer", "08:00", "20:00", {1, 2, 3, 4, 5});
  add_shift("weekend carer", "08:00", "20:00", {6, 7});
  add_shift("night carer", "20:00", "08:00", {});
  team.add_backups(member("backup"));
  team.set_manager(member("manager"));
  v1::RotaException& leave = *team.add_exceptions();
  *leave.mutable_start_time() = ToProto(night_off);
  *leave.mutable_end_time() = ToProto(night_off + absl::Hours(24));
  leave.set_off(member("night carer"));
  if (has_cover) leave.set_on(member("backup"));
  leave.set_note("Leave (simulated)");
  return client.Call<v1::Team>(request).status();
}

}  // namespace

absl::Status SetDemoPeople(const Client& client, std::span<const SimulatedResident> fleet,
                           absl::Time now) {
  for (const SimulatedResident& resident : fleet) RETURN_IF_ERROR(SetDemoDetails(client, resident));
  const absl::TimeZone zone = fleet.front().zone;
  const absl::Time noon =
      absl::FromCivil(absl::CivilHour(absl::ToCivilDay(now, zone) + 4) + 12, zone);
  RETURN_IF_ERROR(SetDemoTeam(client, "North", 1, noon, /*has_cover=*/true));
  return SetDemoTeam(client, "South", 11, noon, /*has_cover=*/false);
}

}  // namespace hearth::clients
