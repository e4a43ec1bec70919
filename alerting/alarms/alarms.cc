#include "alerting/alarms/alarms.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "alerting/episodes/alarm_kinds.h"
#include "alerting/routing/routing.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"
#include "home/devices/roles.h"
#include "home/devices/witnesses.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {
namespace {

// A new hub's first backlog may hold an alarm from before monitoring began.
constexpr absl::Duration kLongestFirstBacklog = absl::Hours(24);
// Any less is the drift between two clocks.
constexpr absl::Duration kLateAlarm = absl::Minutes(2);
// People press several times, and a smoke alarm repeats itself. Neither is news at once, and a
// device that goes on for hours must not fill everyone's phone.
constexpr absl::Duration kTellAgainAfter = absl::Minutes(5);
constexpr int kMostQuickTellings = 6;
constexpr absl::Duration kTellAgainAtLengthAfter = absl::Hours(1);
// The rest of the alert's history is kept for news, and for what people do.
constexpr int kMostEntriesWithRepeats = 200;

Finding DescribeAlarm(const Home& home, std::span<const Event> soundings, bool is_repeat,
                      absl::Time now) {
  const v1::Sensor& sensor = home.resident.sensors(soundings.front().sensor);
  const auto* named = std::ranges::find(kAlarmKinds, sensor.detail(), &AlarmKind::detail);
  const AlarmKind& alarm = named == std::end(kAlarmKinds) ? kAlarmKinds[0] : *named;
  const absl::Time first = soundings.front().time;

  std::string summary = fmt::format("The {} {} {}{} at {}.", alarm.device, SaySensor(sensor),
                                    alarm.did, is_repeat ? " again" : "", SayTime(home, first));
  if (soundings.size() > 1) {
    summary += fmt::format(" That happened {} times, the last at {}.", soundings.size(),
                           SayTime(home, soundings.back().time));
  }
  if (now - first >= kLateAlarm) {
    summary += fmt::format(" Hearth heard of it only {} later.", SayLength(now - first));
  }
  if (now - first > kLongestFirstBacklog) {
    summary += " If the hub's clock is wrong, it may have been just now.";
  }
  if (AbsenceAt(home.resident, first)) summary += " The resident is marked as away.";

  Finding finding{.category = v1::ALERT_CATEGORY_SAFETY,
                  .kind = std::string(alarm.kind),
                  .subject = sensor.name(),
                  .severity = v1::ALERT_SEVERITY_URGENT,
                  .summary = fmt::format("{} {}", summary, alarm.advice)};
  if (!sensor.room().empty()) finding.rooms = {sensor.room()};
  v1::Evidence& evidence = finding.evidence.emplace_back();
  evidence.set_detector(absl::AsciiStrToLower(finding.kind));
  evidence.set_measure("Times that it went off");
  evidence.set_unit("times");
  evidence.set_recent(static_cast<double>(soundings.size()));
  evidence.set_strength(1);
  return finding;
}

bool IsNewsAgain(const v1::Alert& alert, absl::Time now) {
  const auto tellings = std::ranges::count_if(alert.history(), IsNews, &v1::AlertEntry::kind);
  const absl::Time told = FromProto(alert.history(LatestNews(alert)).time());
  return alert.state() == v1::ALERT_STATE_SNOOZED ||
         absl::AbsDuration(now - told) >=
             (tellings < kMostQuickTellings ? kTellAgainAfter : kTellAgainAtLengthAfter);
}

}  // namespace

bool IsSounding(const Home& home, const Event& event) {
  if (event.sensor >= home.resident.sensors_size()) return false;
  const v1::Sensor& sensor = home.resident.sensors(event.sensor);
  return IsAlarm(sensor) &&
         Witness{.inverted = sensor.inverted()}.Read(event.value) == Value::kActive &&
         !IsUnderTest(sensor, event.time);
}

absl::Time AlarmsToldFrom(const v1::Resident& resident, absl::Time now) {
  if (resident.monitoring() == v1::MONITORING_ENDED) return absl::InfiniteFuture();
  if (resident.monitoring() == v1::MONITORING_ON) {
    now = std::min(now, FromProto(resident.monitoring_start_time()));
  }
  return now - kLongestFirstBacklog;
}

std::vector<EpisodeStep> AlarmSteps(const Home& home, std::span<const Event> soundings,
                                    std::span<const v1::Alert> open, absl::Time now) {
  std::map<int, std::vector<Event>> by_sensor;
  for (const Event& event : soundings) by_sensor[event.sensor].push_back(event);

  std::vector<EpisodeStep> steps;
  for (const auto& entry : by_sensor) {
    Finding finding = DescribeAlarm(home, entry.second, /*is_repeat=*/false, now);
    const auto alert = std::ranges::find_if(open, [&](const v1::Alert& each) {
      return each.kind() == finding.kind && each.subject() == finding.subject;
    });
    if (alert == open.end()) {
      steps.push_back({.finding = std::move(finding)});
      continue;
    }
    const bool is_news = IsNewsAgain(*alert, now);
    if (!is_news && alert->history_size() >= kMostEntriesWithRepeats) continue;
    steps.push_back({is_news ? v1::ALERT_ENTRY_KIND_WORSENED : v1::ALERT_ENTRY_KIND_SEEN_AGAIN,
                     alert->id(), DescribeAlarm(home, entry.second, /*is_repeat=*/true, now)});
  }
  return steps;
}

}  // namespace hearth::alerting
