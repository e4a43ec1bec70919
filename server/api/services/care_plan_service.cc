#include "server/api/services/care_plan_service.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "alerting/plan/call_record.h"
#include "alerting/plan/expectation_preview.h"
#include "base/times.h"
#include "home/devices/witnesses.h"
#include "server/api/services/store_edit.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

constexpr int kUsualDaysOfCalls = 14;
constexpr int kMostDaysOfCalls = 92;

// The time up to which there is something to say. A home that is not monitored was imported, and
// is not in an outage just because its files end.
absl::StatusOr<absl::Time> EndOfRecord(absl::Time now, const EventLog& events, const Home& home) {
  if (home.resident.monitoring() == v1::MONITORING_ON) return now;
  ASSIGN_OR_RETURN(const auto latest, events.Last(home.resident.id(), now + absl::Milliseconds(1)));
  return latest ? latest->time : now;
}

absl::StatusOr<v1::ListCareCallsResponse> ListCareCalls(absl::Time end, DaySummaries& summaries,
                                                        const HomePtr& home,
                                                        const v1::ListCareCallsRequest& request) {
  if (request.days() < 0 || request.days() > kMostDaysOfCalls) {
    return absl::InvalidArgumentError(fmt::format("days is 1 to {}", kMostDaysOfCalls));
  }
  absl::CivilDay last = home->DateOf(end);
  if (!request.last_date().empty()) {
    ASSIGN_OR_RETURN(last, ParseDate(request.last_date()));
  }
  const int days = request.days() == 0 ? kUsualDaysOfCalls : request.days();
  // The days that follow may show that the door's sensor had failed.
  const absl::CivilDay read_to = std::min(last + kHindsightDays, home->DateOf(end));
  ASSIGN_OR_RETURN(const History history, summaries.Lived(home, read_to, days + kHindsightDays));
  v1::ListCareCallsResponse response = alerting::ListCalls(history, last + 1 - days, last);
  response.set_last_date(FormatDate(last));
  return response;
}

// Gives the sensor or the room the home's own spelling.
absl::Status PlaceExpectation(const v1::Resident& resident, v1::Expectation& expectation) {
  const bool by_sensor = !expectation.sensor().empty();
  if (by_sensor == !expectation.room().empty()) {
    return absl::InvalidArgumentError("an expectation is about either a sensor or a room");
  }
  std::string& name = by_sensor ? *expectation.mutable_sensor() : *expectation.mutable_room();
  RETURN_IF_ERROR(CheckLine(by_sensor ? "the sensor" : "the room", name));
  const std::vector<Witness> witnesses = WitnessesOf(resident);
  std::set<std::string> known;
  for (int i = 0; i < resident.sensors_size(); ++i) {
    const v1::Sensor& sensor = resident.sensors(i);
    if (witnesses[i].shows != Shows::kNothing) {
      known.insert(by_sensor ? sensor.name() : sensor.room());
    }
  }
  known.erase("");
  if (known.contains(name)) return absl::OkStatus();
  const auto alike = std::ranges::find_if(
      known, [&](const std::string& each) { return absl::EqualsIgnoreCase(each, name); });
  if (alike != known.end()) {
    name = *alike;
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(fmt::format(
      "\"{}\" is not a {} the resident; {}", name,
      by_sensor ? "sensor that shows" : "room with a sensor that shows",
      known.empty() ? "the home has none yet" : fmt::format("use {}", fmt::join(known, ", "))));
}

absl::StatusOr<v1::PreviewExpectationResponse> PreviewExpectation(absl::Time end,
                                                                  const EventLog& events,
                                                                  const DaySummaries& summaries,
                                                                  const HomePtr& home,
                                                                  v1::Expectation draft) {
  RETURN_IF_ERROR(PlaceExpectation(home->resident, draft));
  draft.set_id("preview");
  draft.clear_start_time();
  ASSIGN_OR_RETURN(const HomePtr supposed, Edited(*home, [&](v1::Resident& resident) {
                     resident.clear_expectations();
                     *resident.add_expectations() = draft;
                     return absl::OkStatus();
                   }));
  const absl::CivilDay first = home->DateOf(end) + 1 - alerting::kDaysOfPreview;
  const absl::Time start = home->StartOf(first - 1);
  ASSIGN_OR_RETURN(const Interpreter before, summaries.InterpreterAt(home, start));
  alerting::ExpectationPreview preview(supposed, before, first);
  RETURN_IF_ERROR(
      events.Visit(home->resident.id(), start, end + absl::Milliseconds(1), [&](auto some) {
        for (const StoredEvent& event : some) preview.Observe(event.ForDetectors());
        return true;
      }));
  return preview.Finish(end);
}

absl::StatusOr<int> IndexOfExpectation(const v1::Resident& resident, const std::string& id) {
  const auto found = std::ranges::find(resident.expectations(), id, &v1::Expectation::id);
  if (found == resident.expectations().end()) {
    return absl::NotFoundError("the resident has no expectation \"" + id + "\"");
  }
  return static_cast<int>(found - resident.expectations().begin());
}

absl::Status SetExpectation(v1::Expectation expectation, v1::Resident& resident) {
  RETURN_IF_ERROR(PlaceExpectation(resident, expectation));
  if (expectation.id().empty()) {
    expectation.set_id(resident.etag());  // Unique, since no etag comes twice.
    *resident.add_expectations() = std::move(expectation);
  } else {
    ASSIGN_OR_RETURN(const int index, IndexOfExpectation(resident, expectation.id()));
    *resident.mutable_expectations(index) = std::move(expectation);
  }
  return absl::OkStatus();
}

}  // namespace

void AddCarePlanService(Api& api, const Clock& clock, const Residents& residents,
                        HomeWriter& writer, const EventLog& events, DaySummaries& summaries) {
  api.Unary<v1::ListCareCallsRequest, v1::ListCareCallsResponse>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::ListCareCallsResponse> {
        ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
        ASSIGN_OR_RETURN(const absl::Time end, EndOfRecord(clock.Now(), events, *home));
        return ListCareCalls(end, summaries, home, request);
      });
  api.Unary<v1::PreviewExpectationRequest, v1::PreviewExpectationResponse>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::PreviewExpectationResponse> {
        ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
        ASSIGN_OR_RETURN(const absl::Time end, EndOfRecord(clock.Now(), events, *home));
        return PreviewExpectation(end, events, summaries, home, request.expectation());
      });
  api.Edit<v1::SetExpectationRequest, v1::Resident>([&](auto& caller, auto& request,
                                                        Changes& changes) {
    v1::Expectation expectation = request.expectation();
    expectation.set_author(caller.name());
    if (!expectation.has_start_time()) *expectation.mutable_start_time() = ToProto(clock.Now());
    const auto edit = [&](v1::Resident& resident) { return SetExpectation(expectation, resident); };
    return StoreEdit(writer, request.resident(), edit, changes);
  });
  api.Edit<v1::DeleteExpectationRequest, v1::Resident>([&](auto&, auto& request, Changes& changes) {
    const auto edit = [&](v1::Resident& resident) -> absl::Status {
      ASSIGN_OR_RETURN(const int index, IndexOfExpectation(resident, request.expectation()));
      resident.mutable_expectations()->DeleteSubrange(index, 1);
      return absl::OkStatus();
    };
    return StoreEdit(writer, request.resident(), edit, changes);
  });
}

}  // namespace hearth::server
