#include "server/engine/family/morning_messages.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "alerting/family/family_view.h"
#include "alerting/people/agreements.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kEarliestMorningMessage = absl::Hours(6);
constexpr absl::Duration kLatestMorningMessage = absl::Hours(12);
// After a stop, one is still sent this late.
constexpr absl::Duration kMorningMessageOwedFor = absl::Hours(6);
// Its words are of one moment, so one that cannot be delivered soon is dropped.
constexpr absl::Duration kMorningMessageTrueFor = absl::Minutes(30);
// After a start the checks take a few minutes to reach every home, which is nothing to tell of.
constexpr absl::Duration kWaitForFirstCheck = absl::Minutes(10);

alerting::Channel ChannelOf(v1::MorningWay way) {
  return way == v1::MORNING_WAY_TEXT ? alerting::Channel::kSms : alerting::Channel::kEmail;
}

// Empty if the team has none for them.
std::string AddressOf(const v1::Details& details, const std::string& id, v1::MorningWay way) {
  const v1::Contact* contact = alerting::FindContact(details, id);
  if (contact == nullptr) return "";
  if (way == v1::MORNING_WAY_EMAIL) return contact->email();
  return contact->phones().empty() ? "" : contact->phones(0);
}

std::string KeyOfMorning(const v1::Relative& relative) {
  return fmt::format("morning/{}/{}", relative.contact(), relative.last_morning_date());
}

bool IsMorningDue(const Home& home, const v1::Relative& relative, absl::Time now) {
  const absl::StatusOr<absl::Duration> chosen = ParseClockTime(relative.morning_message().time());
  const absl::CivilSecond clock = absl::ToCivilSecond(now, home.zone);
  const absl::CivilDay today(clock);
  if (!chosen.ok() || relative.last_morning_date() == FormatDate(today)) return false;
  const absl::Duration late = absl::Seconds(clock - absl::CivilSecond(today)) - *chosen;
  return late >= absl::ZeroDuration() && late < kMorningMessageOwedFor;
}

}  // namespace

std::string FamilyPageUrl(const Outbox& outbox) {
  return outbox.config()->dashboard_url + "/family.html";
}

absl::StatusOr<std::vector<v1::MorningWay>> MorningMessages::WaysTo(
    const v1::Token& relative) const {
  ASSIGN_OR_RETURN(const v1::Details details, details_.Get(relative.resident()));
  std::vector<v1::MorningWay> ways;
  for (const v1::MorningWay way : {v1::MORNING_WAY_TEXT, v1::MORNING_WAY_EMAIL}) {
    if (outbox_.config()->Supports(ChannelOf(way)) &&
        !AddressOf(details, relative.contact(), way).empty()) {
      ways.push_back(way);
    }
  }
  return ways;
}

absl::Status MorningMessages::Choose(const v1::Token& relative,
                                     const v1::SetMorningMessageRequest& request) {
  if (request.has_morning_message()) {
    const absl::StatusOr<absl::Duration> time = ParseClockTime(request.morning_message().time());
    if (!time.ok() || *time < kEarliestMorningMessage || *time > kLatestMorningMessage) {
      return absl::InvalidArgumentError("choose a time from 06:00 to 12:00");
    }
    ASSIGN_OR_RETURN(const auto ways, WaysTo(relative));
    if (std::ranges::count(ways, request.morning_message().way()) == 0) {
      return absl::FailedPreconditionError("it cannot be sent that way; ask the care team");
    }
  }
  const auto choose = [&](v1::Family& family, const v1::Details&) {
    v1::StoredRelative* stored = FindRelative(family, relative.contact());
    if (stored == nullptr) return FamilyAccessEnded();
    stored->mutable_relative()->clear_morning_message();
    if (request.has_morning_message()) {
      v1::MorningMessage& chosen = *stored->mutable_relative()->mutable_morning_message();
      chosen.set_way(request.morning_message().way());
      chosen.set_time(request.morning_message().time());
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(families_.Edit(relative.resident(), choose).status());
  has_new_choice_ = true;
  return absl::OkStatus();
}

absl::Status MorningMessages::SendDue() {
  const absl::Time now = clock_.Now();
  const absl::Time minute = FloorTo(now, absl::Minutes(1));
  if (std::exchange(last_minute_, minute) == minute && !has_new_choice_.exchange(false)) {
    return absl::OkStatus();
  }
  if (!first_look_) first_look_ = now;
  const bool has_just_started = absl::AbsDuration(now - *first_look_) < kWaitForFirstCheck;
  ASSIGN_OR_RETURN(const std::vector<std::string> ids, families_.ListResidents());
  absl::Status first_failure;
  for (const std::string& id : ids) {
    const absl::Status status = SendDue(id, /*may_send=*/!has_just_started || views_.IsChecked(id));
    if (!absl::IsNotFound(status)) first_failure.Update(status);
  }
  return first_failure;
}

absl::Status MorningMessages::SendDue(const std::string& resident, bool may_send) {
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(resident));
  ASSIGN_OR_RETURN(const std::vector<v1::Relative> lapsed, families_.DropLapsed(resident));
  absl::Status first_failure;
  for (const v1::Relative& relative : lapsed) {
    first_failure.Update(outbox_.Recall(resident, KeyOfMorning(relative)));
  }
  ASSIGN_OR_RETURN(const v1::Family family, families_.Get(resident));
  for (const v1::StoredRelative& stored : family.relatives()) {
    if (may_send && IsMorningDue(*home, stored.relative(), clock_.Now())) {
      first_failure.Update(Send(home, stored.relative().contact()));
    }
  }
  return first_failure;
}

absl::Status MorningMessages::Send(const HomePtr& home, const std::string& contact) {
  const v1::FamilyView view = views_.Of(home);
  const absl::Time now = FromProto(view.time());
  v1::Letter letter;
  letter.set_resident(home->resident.id());
  letter.set_type("family.morning");
  letter.set_title(fmt::format("{}: {}", view.name(), view.headline()));
  letter.set_text(alerting::SayFamilyView(*home, view));
  if (const std::string url = FamilyPageUrl(outbox_); !url.starts_with('/')) letter.set_link(url);
  *letter.mutable_expire_time() = ToProto(now + kMorningMessageTrueFor);
  const auto address = [&](v1::Family& family, const v1::Details& details) {
    v1::StoredRelative* stored = FindRelative(family, contact);
    if (stored == nullptr || !stored->relative().has_morning_message()) return absl::OkStatus();
    v1::Relative& relative = *stored->mutable_relative();
    const v1::MorningWay way = relative.morning_message().way();
    const std::string to = AddressOf(details, contact, way);
    // The relative's page then says that it cannot be sent.
    if (to.empty() || !outbox_.config()->Supports(ChannelOf(way))) return absl::OkStatus();
    relative.set_last_morning_date(FormatDate(home->DateOf(now)));
    letter.set_key(KeyOfMorning(relative));
    letter.mutable_to()->set_channel(NameOf(ChannelOf(way)));
    letter.mutable_to()->set_address(to);
    letter.mutable_to()->set_audience(NameOf(alerting::Audience::kRelative));
    return absl::OkStatus();
  };
  const auto post = [&](Batch& batch) {
    return letter.has_to() ? outbox_.Post(letter, std::move(batch)) : absl::OkStatus();
  };
  return families_.Edit(home->resident.id(), address, post).status();
}

}  // namespace hearth::server
