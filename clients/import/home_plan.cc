#include "clients/import/home_plan.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "clients/import/home_file.h"
#include "hearth/v1/care_plan.pb.h"

namespace hearth::clients {
namespace {

template <typename Regular>
bool HaveSameHours(const Regular& a, const Regular& b) {
  return a.daily_start() == b.daily_start() && a.daily_end() == b.daily_end() &&
         std::ranges::equal(a.weekdays(), b.weekdays());
}

absl::Status ApplyCall(const Client& client, const v1::Resident& stored, v1::LifeEvent call,
                       absl::TimeZone file_zone, absl::Time from) {
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(stored.timezone()));
  const auto date_in = [](const google::protobuf::Timestamp& time, absl::TimeZone where) {
    return absl::ToCivilDay(FromProto(time), where);
  };
  const auto known = std::ranges::find_if(stored.life_events(), [&](const v1::LifeEvent& event) {
    return event.kind() == call.kind() && HaveSameHours(event, call) &&
           (!call.has_start_time() ||
            date_in(call.start_time(), file_zone) == date_in(event.start_time(), zone));
  });
  const auto midnight = [&](const google::protobuf::Timestamp& date) {
    return ToProto(absl::FromCivil(date_in(date, file_zone), zone));
  };
  if (call.has_end_time()) *call.mutable_end_time() = midnight(call.end_time());
  *call.mutable_start_time() = call.has_start_time() ? midnight(call.start_time()) : ToProto(from);
  v1::SetLifeEventRequest request;
  request.set_resident(stored.id());
  if (known != stored.life_events().end()) {
    // What the file leaves out stays as staff have set it.
    v1::LifeEvent merged = *known;
    if (call.has_planned_length()) *merged.mutable_planned_length() = call.planned_length();
    const auto last_date = [&](const v1::LifeEvent& event) {
      return absl::ToCivilDay(FromProto(event.end_time()) - absl::Seconds(1), zone);
    };
    if (call.has_end_time() && last_date(call) != last_date(*known)) {
      *merged.mutable_end_time() = call.end_time();
    }
    if (merged.SerializeAsString() == known->SerializeAsString()) return absl::OkStatus();
    call = merged;
  }
  *request.mutable_life_event() = call;
  return client.Call<v1::Resident>(request).status();
}

absl::Status ApplyExpectation(const Client& client, const v1::Resident& stored,
                              const v1::Expectation& expectation, absl::Time from) {
  const auto known = std::ranges::find_if(stored.expectations(), [&](const v1::Expectation& one) {
    return HaveSameHours(one, expectation) && one.should_not() == expectation.should_not() &&
           absl::EqualsIgnoreCase(one.sensor(), expectation.sensor()) &&
           absl::EqualsIgnoreCase(one.room(), expectation.room());
  });
  v1::SetExpectationRequest request;
  request.set_resident(stored.id());
  v1::Expectation& sent = *request.mutable_expectation() = expectation;
  *sent.mutable_start_time() = ToProto(from);
  if (known != stored.expectations().end()) {
    if (expectation.name().empty() || expectation.name() == known->name()) return absl::OkStatus();
    sent.set_id(known->id());
    *sent.mutable_start_time() = known->start_time();
  }
  return client.Call<v1::Resident>(request).status();
}

}  // namespace

absl::Status ApplyHomePlan(const Client& client, const std::string& resident,
                           const v1::Resident& file, absl::Time from) {
  if (file.life_events().empty() && file.expectations().empty()) return absl::OkStatus();
  v1::GetResidentRequest request;
  request.set_resident(resident);
  ASSIGN_OR_RETURN(const auto stored, client.Call<v1::Resident>(request));
  for (const v1::LifeEvent& call : file.life_events()) {
    RETURN_IF_ERROR(ApplyCall(client, stored, call, ZoneOfDates(file), from));
  }
  for (const v1::Expectation& expectation : file.expectations()) {
    RETURN_IF_ERROR(ApplyExpectation(client, stored, expectation, from));
  }
  return absl::OkStatus();
}

}  // namespace hearth::clients
