#include "alerting/family/family_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "alerting/family/family_week.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"
#include "home/interpreter/life_events.h"
#include "home/interpreter/night.h"

namespace hearth::alerting {
namespace {

// Older than this, a walk says nothing of how they are now.
constexpr absl::Duration kLatelyForFamily = absl::Hours(1);

void Tell(v1::FamilyState state, std::string headline, std::string detail, v1::FamilyView& view) {
  view.set_state(state);
  view.set_headline(std::move(headline));
  view.set_detail(std::move(detail));
}

// "07:40", with the day unless that is today.
std::string SayWhen(const Home& home, absl::Time time, absl::Time now) {
  const int64_t days_ago = home.DateOf(now) - home.DateOf(time);
  return days_ago > 1
             ? SayTime(home, time)
             : absl::FormatTime(days_ago == 1 ? "%H:%M yesterday" : "%H:%M", time, home.zone);
}

constexpr char kNothingOpen[] = "The care team has nothing open.";

std::string SayTeam(const Oversight& oversight) {
  const char* what = oversight.is_about_sensors ? "something about the sensors" : "something";
  switch (oversight.team) {
    case Oversight::kNothingOpen:
      return kNothingOpen;
    case Oversight::kTold:
      return fmt::format("There is {} for the care team to look at. Nobody has taken it up yet.",
                         what);
    case Oversight::kDealing:
      return fmt::format("The care team is dealing with {}.", what);
    default:
      return "Whether the care team has anything open is not known.";
  }
}

std::string SayCaveats(const Home& home, const History& week, absl::Time now) {
  const auto is_lasting_fault = [](const BlindSpell& blind) {
    return !blind.room.empty() && blind.spell.end == absl::InfiniteFuture();
  };
  std::string text;
  if (!CaveatAt(home.resident, now).empty() || IsCarerThere(home, now)) {
    text += " The movement may be somebody else's, or a pet's.";
  }
  if (!week.days.empty() &&
      std::ranges::any_of(week.days.back().summary->blind_spells, is_lasting_fault)) {
    text += " Part of the home cannot be seen.";
  }
  if (std::ranges::any_of(home.resident.alert_settings().safety(), &v1::SafetySetting::off)) {
    text += " Some of the safety checks are turned off.";
  }
  return std::string(absl::StripLeadingAsciiWhitespace(text));
}

// For a resident who is expected at home, in a home that can be seen. `view` has its days.
void TellOfDay(const Interpreter& present, absl::Time now, v1::FamilyView& view) {
  const Home& home = present.home();
  const Whereabouts& seen = present.state().resident;
  const int hour = home.zone.At(now).cs.hour();
  const std::string last = SayWhen(home, seen.last_movement, now);
  const std::string rose = view.days(0).rising_time();
  const bool has_risen = home.DateOf(seen.rising.time) == home.DateOf(now);
  const bool left_by_door = seen.MayBeOut() && seen.since_movement.MayBeOut();
  std::string morning;
  if (!rose.empty()) {
    morning = fmt::format("Got up at {}.", rose);
  } else if (!has_risen && hour >= kNightEndHour && hour < kLatestRisingHour) {
    morning = "Not seen up yet today.";
  }

  if (left_by_door && now - seen.last_movement >= kShortestOuting) {
    view.set_whereabouts("Probably out");
    Tell(v1::FAMILY_STATE_OUT, "Probably out since " + last,
         "An outside door was used then, and nothing has moved since. A visitor leaving would "
         "look the same.",
         view);
    return;
  }
  view.set_whereabouts(left_by_door ? "May have just gone out" : "At home");
  if (now - seen.since_walk.start < kLatelyForFamily && !seen.in_bed && hour < kNightStartHour &&
      (has_risen || hour >= kLatestRisingHour)) {
    Tell(v1::FAMILY_STATE_UP, rose.empty() ? "Up and about" : "Up and about since " + rose,
         fmt::format("The last movement was at {}.", last), view);
  } else if (now - seen.last_movement < kLatelyForFamily) {
    Tell(v1::FAMILY_STATE_QUIET, "Last movement at " + last, morning, view);
  } else {
    if (!present.state().contact.HasPulse()) {
      morning += " In this home, Hearth cannot tell stillness from a fault in the sensors.";
    }
    Tell(v1::FAMILY_STATE_QUIET, "No movement since " + last,
         std::string(absl::StripLeadingAsciiWhitespace(morning)), view);
  }
}

}  // namespace

v1::FamilyView ViewUnread(const Home& home, const Oversight& oversight, absl::Time now) {
  v1::FamilyView view;
  view.set_name(ShownName(home.resident));
  view.set_timezone(home.resident.timezone());
  *view.mutable_time() = ToProto(now);
  view.set_whereabouts("Not known");
  view.set_team(SayTeam(oversight));
  if (oversight.is_concern) {
    Tell(v1::FAMILY_STATE_CONCERN, "Something needs checking",
         "There may be an ordinary reason. You could ring them, or the care team.", view);
  } else {
    Tell(v1::FAMILY_STATE_CANNOT_SEE,
         oversight.sight == Oversight::kNotHeard       ? "Hearth cannot see the home"
         : oversight.sight == Oversight::kNotMonitored ? "Hearth is not watching the home"
                                                       : "Hearth's checks are not running",
         "So it cannot say how they are. To be sure, ring them.", view);
  }
  return view;
}

v1::FamilyView ViewForFamily(const Interpreter& present, const History& week,
                             const Oversight& oversight, absl::Time now) {
  const Home& home = present.home();
  const Whereabouts& seen = present.state().resident;
  const bool is_away = AbsenceAt(home.resident, now).has_value();
  Oversight known = oversight;
  // Before any alert says so. An empty home without heartbeats is silent, and that is no outage.
  if (seen.last_sensor < 0 ||
      (present.IsInOutage(now) && (!is_away || present.state().contact.HasPulse()))) {
    known.sight = Oversight::kNotHeard;
  }
  v1::FamilyView view = ViewUnread(home, known, now);
  *view.mutable_days() = FamilyWeek(week, now, kFamilyDays);
  if (seen.last_sensor >= 0) *view.mutable_last_movement_time() = ToProto(seen.last_movement);
  if (known.is_concern || known.sight != Oversight::kInView) return view;

  if (is_away) {
    view.set_whereabouts("Away");
    Tell(v1::FAMILY_STATE_AWAY, "Away from home",
         "The care team has them down as away, so Hearth cannot say how they are.", view);
  } else {
    TellOfDay(present, now, view);
    view.set_caveat(SayCaveats(home, week, now));
  }
  return view;
}

std::string SayFamilyView(const Home& home, const v1::FamilyView& view) {
  std::string text = fmt::format("{}, as of {}: {}.", view.name(),
                                 SayTime(home, FromProto(view.time())), view.headline());
  for (const std::string& more : {view.detail(), view.caveat(), view.team()}) {
    if (!more.empty() && more != kNothingOpen) text += " " + more;
  }
  return text;
}

}  // namespace hearth::alerting
