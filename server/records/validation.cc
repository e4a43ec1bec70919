#include "server/records/validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "alerting/watch/home_watch.h"
#include "alerting/wording/check_names.h"
#include "alerting/wording/phrases.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/interpreter/daily_times.h"
#include "home/interpreter/night.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

// Ten years of one a week. With the longest notes a resident still fits in one message.
constexpr int kMostLifeEvents = 1000;
// A review every month for 15 years.
constexpr int kMostConsents = 200;
// Each is looked at for every event of its hours.
constexpr int kMostExpectations = 20;

// A name that is stored already stays valid, whatever the rules have become.
absl::Status CheckNewName(std::string_view what, const std::string& name, const std::string& stored,
                          size_t most = 200) {
  return name == stored ? absl::OkStatus() : CheckName(what, name, most);
}

absl::Status CheckTrimmed(const std::string& name) {
  if (!name.starts_with(' ') && !name.ends_with(' ')) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("\"{}\" starts or ends with a space", name));
}

absl::Status CheckSensors(const v1::Resident& resident, const v1::Resident& before) {
  RETURN_IF_ERROR(CheckSensorCount(resident.sensors_size()));
  std::set<std::string_view> names;
  for (int i = 0; i < resident.sensors_size(); ++i) {
    const v1::Sensor& sensor = resident.sensors(i);
    const v1::Sensor& stored =
        i < before.sensors_size() ? before.sensors(i) : v1::Sensor::default_instance();
    RETURN_IF_ERROR(CheckNewName("a sensor's name", sensor.name(), stored.name()));
    RETURN_IF_ERROR(CheckNewName("a room's name", sensor.room(), stored.room()));
    RETURN_IF_ERROR(CheckDevice(sensor.device()));
    if (sensor.name().empty()) return absl::InvalidArgumentError("a sensor needs a name");
    if (!names.insert(sensor.name()).second) {
      return absl::InvalidArgumentError(
          fmt::format("sensor \"{}\" is listed twice", sensor.name()));
    }
  }
  // With the longest of everything else, a resident still fits in one message.
  constexpr size_t kMostDescribed = 256 << 10;
  size_t described = 0;
  for (const v1::Sensor& sensor : resident.sensors()) described += sensor.device().ByteSizeLong();
  if (described <= kMostDescribed) return absl::OkStatus();
  return absl::InvalidArgumentError("the descriptions of a home's devices are at most 256 KB");
}

// A time in the night is a mistake, such as a length of time, and would alert every night. One that
// is stored already must not block other edits.
absl::Status CheckTimeOfDayLimit(const v1::SafetySetting& setting,
                                 const v1::AlertSettings& before) {
  const absl::Duration limit = FromProto(setting.limit());
  const bool is_stored = std::ranges::any_of(before.safety(), [&](const v1::SafetySetting& old) {
    return old.kind() == setting.kind() && FromProto(old.limit()) == limit;
  });
  if (is_stored || (limit > absl::Hours(kEarliestRisingHour) && limit < absl::Hours(24))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(fmt::format(
      "the limit of “{}” is a time of day after {}, such as 09:30",
      alerting::NameOfCheck(setting.kind()).title, alerting::SayClock(kEarliestRisingHour)));
}

absl::Status CheckAlertSettings(const v1::AlertSettings& settings,
                                const v1::AlertSettings& before) {
  if (!v1::Sensitivity_IsValid(settings.sensitivity())) {
    return absl::InvalidArgumentError("unknown sensitivity");
  }
  std::set<std::string_view> seen;
  for (const v1::SafetySetting& setting : settings.safety()) {
    const std::vector<std::string> kinds = alerting::SafetyCheckKinds();
    if (std::ranges::find(kinds, setting.kind()) == kinds.end()) {
      return absl::InvalidArgumentError(fmt::format("\"{}\" is not a safety check; they are {}",
                                                    setting.kind(), fmt::join(kinds, ", ")));
    }
    if (!seen.insert(setting.kind()).second) {
      return absl::InvalidArgumentError(setting.kind() + " has two settings");
    }
    if (!setting.has_limit()) continue;
    const alerting::CheckName name = alerting::NameOfCheck(setting.kind());
    const absl::Duration limit = FromProto(setting.limit());
    if (name.limit_is_time_of_day) {
      RETURN_IF_ERROR(CheckTimeOfDayLimit(setting, before));
    } else if (limit < absl::Minutes(5) || limit > absl::Hours(48)) {
      return absl::InvalidArgumentError(
          fmt::format("the limit of “{}” must be from 5 minutes to 48 hours", name.title));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckPlannedLength(const v1::LifeEvent& event) {
  if (!event.has_planned_length()) return absl::OkStatus();
  if (event.kind() != v1::LIFE_EVENT_KIND_CARE_CALL) {
    return absl::InvalidArgumentError("only a care call has a planned length");
  }
  const std::optional<DailyTimes> times = ReadDailyTimes(event.daily_start(), event.daily_end());
  const absl::Duration length = FromProto(event.planned_length());
  if (!times || (length >= absl::Minutes(5) && length <= times->length &&
                 length % absl::Minutes(1) == absl::ZeroDuration())) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "a call's planned length is whole minutes, at least 5, and fits between its daily times");
}

absl::Status CheckLifeEvent(const v1::LifeEvent& event) {
  if (event.kind() == v1::LIFE_EVENT_KIND_UNSPECIFIED || !v1::LifeEventKind_IsValid(event.kind())) {
    return absl::InvalidArgumentError("a life event needs a kind");
  }
  RETURN_IF_ERROR(CheckNote(event.note()));
  for (const auto* time : {&event.start_time(), &event.end_time(), &event.expected_return_time()}) {
    if (!IsPlausible(*time)) {
      return absl::InvalidArgumentError("a life event's times lie between 1970 and 2200");
    }
  }
  const absl::Time start = FromProto(event.start_time());
  if ((event.has_end_time() && FromProto(event.end_time()) < start) ||
      (event.has_expected_return_time() && FromProto(event.expected_return_time()) < start)) {
    return absl::InvalidArgumentError(
        "a life event cannot end, or a return be due, before its start");
  }
  if (event.kind() == v1::LIFE_EVENT_KIND_VISITORS && !event.has_end_time()) {
    return absl::InvalidArgumentError(
        "visitors need an end time, because the routine is not followed while they are there");
  }
  if (event.has_expected_return_time() && event.kind() != v1::LIFE_EVENT_KIND_AWAY &&
      event.kind() != v1::LIFE_EVENT_KIND_HOSPITAL) {
    return absl::InvalidArgumentError("only a stay away or in hospital has an expected return");
  }
  RETURN_IF_ERROR(CheckPlannedLength(event));
  const bool is_habit = event.kind() == v1::LIFE_EVENT_KIND_HABIT;
  if (event.kind() != v1::LIFE_EVENT_KIND_CARE_CALL && !is_habit) {
    // "Away each Tuesday" would otherwise rest the safety checks on every day.
    const bool repeats =
        !event.daily_start().empty() || !event.daily_end().empty() || !event.weekdays().empty();
    return repeats ? absl::InvalidArgumentError(
                         "only a care call or a habit has daily times or weekdays")
                   : absl::OkStatus();
  }
  const auto from = ParseClockTime(event.daily_start());
  const auto to = ParseClockTime(event.daily_end());
  if (!from.ok() || !to.ok() || *to == *from ||
      // Past midnight, a longer one is more likely a start and an end that were swapped.
      ((is_habit || *to < *from) &&
       (*to - *from + absl::Hours(24)) % absl::Hours(24) > kLongestNight)) {
    return absl::InvalidArgumentError(
        is_habit
            ? "a habit needs a daily start and end at most 16 hours apart, such as 10:00 and 16:00"
            : "a care call needs a daily start and end, such as 08:30 and 09:00; overnight, at "
              "most 16 hours apart");
  }
  return CheckWeekdays(event.weekdays());
}

absl::Status CheckExpectations(const v1::Resident& resident) {
  if (resident.expectations_size() > kMostExpectations) {
    return absl::InvalidArgumentError(
        fmt::format("a resident has at most {} expectations", kMostExpectations));
  }
  for (const v1::Expectation& expectation : resident.expectations()) {
    RETURN_IF_ERROR(CheckName("an expectation's name", expectation.name()));
    if (!ReadDailyTimes(expectation.daily_start(), expectation.daily_end())) {
      return absl::InvalidArgumentError(
          "an expectation needs a daily start and end, such as 06:00 and 10:00");
    }
    if (!IsPlausible(expectation.start_time())) {
      return absl::InvalidArgumentError("an expectation's start lies between 1970 and 2200");
    }
    RETURN_IF_ERROR(CheckWeekdays(expectation.weekdays()));
  }
  return absl::OkStatus();
}

absl::Status CheckConsents(const v1::Resident& resident) {
  if (resident.consents_size() > kMostConsents) {
    return absl::InvalidArgumentError(
        fmt::format("a resident has at most {} records of consent", kMostConsents));
  }
  for (const v1::Consent& consent : resident.consents()) {
    RETURN_IF_ERROR(CheckConsent(consent));
  }
  if (HasWithdrawnConsent(resident) && resident.monitoring() != v1::MONITORING_ENDED) {
    return absl::FailedPreconditionError("the resident has withdrawn consent to monitoring");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSensorCount(size_t count) {
  if (count <= kMostSensors) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("a home has at most {} sensors", kMostSensors));
}

absl::Status CheckTeamCount(int count) {
  constexpr int kMostTeams = 100;
  if (count <= kMostTeams) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("give at most {} teams", kMostTeams));
}

absl::Status CheckNewTeam(const std::string& name) {
  if (name.empty()) return absl::InvalidArgumentError("a team needs a name");
  RETURN_IF_ERROR(CheckName("the team", name));
  return CheckTrimmed(name);
}

absl::Status CheckConsent(const v1::Consent& consent) {
  if (consent.state() == v1::CONSENT_STATE_UNSPECIFIED ||
      !v1::ConsentState_IsValid(consent.state())) {
    return absl::InvalidArgumentError("consent is given, given by proxy, or withdrawn");
  }
  return CheckNote(consent.note());
}

absl::Status CheckWeekdays(const google::protobuf::RepeatedField<int32_t>& weekdays) {
  if (std::ranges::any_of(weekdays, [](int day) { return day < 1 || day > 7; }) ||
      weekdays.size() > 7) {
    return absl::InvalidArgumentError("weekdays run from 1 (Monday) to 7");
  }
  return absl::OkStatus();
}

bool IsPlausible(const google::protobuf::Timestamp& time) {
  constexpr int64_t kYear2200 = 7'258'118'400;
  return time.seconds() >= 0 && time.seconds() <= kYear2200 && time.nanos() >= 0 &&
         time.nanos() <= 999'999'999;
}

absl::Status CheckResident(const v1::Resident& resident, const v1::Resident& before) {
  RETURN_IF_ERROR(CheckNewName("the resident's id", resident.id(), before.id(), 128));
  if (resident.id().empty() || resident.id().find('/') != std::string::npos) {
    return absl::InvalidArgumentError("a resident needs an id, without \"/\" in it");
  }
  RETURN_IF_ERROR(CheckNewName("the display name", resident.display_name(), before.display_name()));
  RETURN_IF_ERROR(CheckNewName("the team", resident.team(), before.team()));
  RETURN_IF_ERROR(CheckTrimmed(resident.id()));
  RETURN_IF_ERROR(CheckTrimmed(resident.team()));
  if (resident.monitoring() == v1::MONITORING_UNSPECIFIED ||
      !v1::Monitoring_IsValid(resident.monitoring())) {
    return absl::InvalidArgumentError("monitoring must be not started, on or ended");
  }
  RETURN_IF_ERROR(CheckSensors(resident, before));
  RETURN_IF_ERROR(CheckConsents(resident));
  RETURN_IF_ERROR(CheckAlertSettings(resident.alert_settings(), before.alert_settings()));
  if (resident.life_events_size() > kMostLifeEvents) {
    return absl::InvalidArgumentError(
        fmt::format("a resident has at most {} life events", kMostLifeEvents));
  }
  for (const v1::LifeEvent& event : resident.life_events()) RETURN_IF_ERROR(CheckLifeEvent(event));
  return CheckExpectations(resident);
}

}  // namespace hearth::server
