#include "alerting/wording/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "alerting/episodes/alarm_kinds.h"
#include "alerting/wording/check_names.h"
#include "alerting/wording/phrases.h"
#include "base/amounts.h"
#include "base/enums.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// More than anyone reads in a message. The dashboard has the rest.
constexpr size_t kMostHomesNamed = 50;

// A line break in a name or a note could pass for a header, or for Hearth's own words.
std::string OnOneLine(std::string text) {
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  return text;
}

class Paragraphs {
 public:
  void Add(std::string text) {
    if (!text.empty()) paragraphs_.push_back(OnOneLine(std::move(text)));
  }
  std::string Joined(std::string_view gap) const {
    return fmt::format("{}", fmt::join(paragraphs_, gap));
  }

 private:
  std::vector<std::string> paragraphs_;
};

std::string Capitalised(std::string text) {
  if (!text.empty()) text[0] = absl::ascii_toupper(text[0]);
  return text;
}

// A name, "3 homes", or nothing for a recipient who is told no names.
std::string WhoItIsAbout(const Recipient& to, const Case& about) {
  if (about.homes.size() == 1 && to.names) return ShownName(about.homes[0]->resident);
  const bool is_fleet = about.alert.resident().empty() && !about.homes.empty();
  return is_fleet ? FormatCount(std::ssize(about.homes), "home") : "";
}

std::string HomeList(const Case& about) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(about.homes.size(), kMostHomesNamed); ++i) {
    names.push_back(ShownName(about.homes[i]->resident));
  }
  const size_t rest = about.homes.size() - names.size();
  return fmt::format("Homes: {}{}.", fmt::join(names, ", "),
                     rest == 0 ? "" : fmt::format(" and {} more", rest));
}

std::string LocalTime(const google::protobuf::Timestamp& time, const Case& about) {
  return absl::FormatTime("%H:%M %Z on %a %d %b %Y", FromProto(time),
                          about.homes.empty() ? absl::UTCTimeZone() : about.homes[0]->zone);
}

template <typename Predicate>
const v1::AlertEntry* LastEntry(const v1::Alert& alert, Predicate is_wanted) {
  const auto found = std::find_if(alert.history().rbegin(), alert.history().rend(), is_wanted);
  return found == alert.history().rend() ? nullptr : &*found;
}

std::string Ending(const Recipient& to, const Share& share) {
  const v1::Alert& alert = share.about.alert;
  if (!alert.has_ended_at()) {
    const v1::AlertEntry* close = LastEntry(alert, [](const v1::AlertEntry& entry) {
      return entry.kind() == v1::ALERT_ENTRY_KIND_CLOSED;
    });
    if (alert.state() != v1::ALERT_STATE_CLOSED || close == nullptr) return "";
    const bool may_name = to.names && share.whole && to.audience == Audience::kCarer;
    return fmt::format("{} closed this alert at {}.", may_name ? close->author() : "The care team",
                       LocalTime(close->time(), share.about));
  }
  const v1::AlertEntry* end = LastEntry(alert, [](const v1::AlertEntry& entry) {
    return entry.kind() == v1::ALERT_ENTRY_KIND_ENDED;
  });
  return fmt::format("This alert ended at {}.{}", LocalTime(alert.ended_at(), share.about),
                     end != nullptr && to.names && share.whole ? " " + end->text() : "");
}

// Why the recipient hears of the alert now.
std::string Occasion(const Notice& notice) {
  const v1::Alert& alert = notice.alert();
  const v1::AlertEntryKind kind = alert.history(notice.entry).kind();
  if (alert.has_ended_at()) return "ended";
  if (!IsNews(kind)) return EnumWord(v1::AlertEntryKind_descriptor(), kind);
  std::string severity = EnumWord(v1::AlertSeverity_descriptor(), alert.severity());
  if (notice.escalated || notice.unanswered) return severity + ", not acknowledged";
  if (kind == v1::ALERT_ENTRY_KIND_WORSENED) {
    return severity + (IsAlarmKind(alert.kind()) ? ", again" : ", worse");
  }
  if (kind == v1::ALERT_ENTRY_KIND_RETURNED) return severity + ", still going on";
  return severity;
}

std::string CarerTitle(const Recipient& to, const Notice& notice) {
  const std::string who = WhoItIsAbout(to, notice.share.about);
  return fmt::format("{}: {} ({})", Capitalised(Occasion(notice)), KindInWords(notice.alert()),
                     who.empty() ? "alert " + notice.alert().id() : who);
}

void AddCasework(const Recipient& to, const Notice& notice, Paragraphs& body) {
  const v1::Alert& alert = notice.alert();
  std::string facts = fmt::format("Alert {} was raised at {}, and is {}.", alert.id(),
                                  LocalTime(alert.raised_at(), notice.share.about),
                                  EnumWord(v1::AlertState_descriptor(), alert.state()));
  const bool may_quote = to.names && notice.share.whole;
  if (may_quote && !alert.assignee().empty()) facts += " Assigned to " + alert.assignee() + ".";
  body.Add(facts);
  const v1::AlertEntry* note = LastEntry(
      alert, [](const v1::AlertEntry& entry) { return entry.kind() == v1::ALERT_ENTRY_KIND_NOTE; });
  if (may_quote && note != nullptr) {
    body.Add(fmt::format("Latest note, by {}: {}", note->author(), note->text()));
  }
}

struct GentleWords {
  std::string title;
  std::string closing;
};

// These ask and never instruct, and they promise nothing: a home that cannot be seen is not well.
GentleWords WordGently(const Recipient& to, const Notice& notice) {
  const v1::Alert& alert = notice.alert();
  const bool to_resident = to.audience == Audience::kResident;
  const auto& homes = notice.share.about.homes;
  const std::string who =
      to.names && homes.size() == 1 ? ShownName(homes[0]->resident) : "your relative";
  const std::string home = to_resident ? "your home" : who + "'s home";
  if (!NeedsAttention(alert)) return {"An update about " + home, ""};
  if (alert.kind() == "POSSIBLE_GUEST") {
    return {"Is someone staying at " + home + "?",
            "The home has been busier than usual. Please let the care team know either way."};
  }
  if (alert.category() == v1::ALERT_CATEGORY_EQUIPMENT) {
    return {"The sensors in " + home + " need a look",
            to_resident ? "It may only be a plug or a battery. Please let someone know."
                        : "It may only be a plug or a battery, but until it is put right Hearth "
                          "could miss something. A call would help."};
  }
  // The one thing that is not put gently.
  if (IsAlarmKind(alert.kind())) {
    return {fmt::format("Urgent: {} in {}", KindInWords(alert), home),
            to_resident ? "If you are in danger or hurt, call the emergency services now."
                        : "Please act now. If you cannot reach them, call the emergency services."};
  }
  if (alert.category() == v1::ALERT_CATEGORY_SAFETY) {
    if (to_resident) {
      return {"Is everything all right?",
              "If you need help, please call someone now. If not, it would be good to let them "
              "know."};
    }
    return {"Could you check on " + who + "?",
            "There may be an ordinary reason, but please call or visit as soon as you can."};
  }
  if (to_resident) {
    return {"Your days have been a little different",
            "Routines change for all sorts of reasons. If you have not felt yourself, it may be "
            "worth telling someone."};
  }
  return {"A change in " + who + "'s routine",
          "Routines change for all sorts of reasons. It may be worth asking how things are when "
          "you next speak."};
}

Wording WordWithGap(const DeliveryConfig& config, const Recipient& to, const Notice& notice,
                    std::string_view gap) {
  const v1::Alert& alert = notice.alert();
  Paragraphs body;
  const std::string ending = Ending(to, notice.share);
  body.Add(ending);
  body.Add((ending.empty() ? "" : "It said: ") + SummaryFor(to, notice.share));
  if (!alert.caveat().empty()) body.Add("Bear in mind: " + alert.caveat());
  if (to.names && alert.resident().empty() && !notice.share.about.homes.empty()) {
    body.Add(HomeList(notice.share.about));
  }
  if (notice.escalated) {
    body.Add(notice.share.about.refusals.contains(notice.entry)
                 ? "You are the second contact: the message to the first was refused."
                 : "You are the second contact: nobody has acknowledged this yet.");
  } else if (notice.unanswered) {
    body.Add("Nobody has taken this yet.");
  }

  if (to.audience != Audience::kCarer) {
    GentleWords gentle = WordGently(to, notice);
    body.Add(gentle.closing);
    return {OnOneLine(gentle.title), body.Joined(gap)};
  }
  AddCasework(to, notice, body);
  return {OnOneLine(CarerTitle(to, notice)), body.Joined(gap),
          config.dashboard_url.empty() ? "" : config.dashboard_url + "/#/alerts/" + alert.id()};
}

}  // namespace

std::string KindInWords(const v1::Alert& alert) {
  return absl::AsciiStrToLower(TitleOfKind(alert.kind()));
}

std::string SummaryFor(const Recipient& to, const Share& share) {
  const v1::Alert& alert = share.about.alert;
  // A summary may name a sensor or a room, and those are often named after people.
  if (to.names && share.whole) {
    return alert.latest_summary().empty() ? alert.summary() : alert.latest_summary();
  }
  if (alert.resident().empty()) {
    return fmt::format("Hearth cannot see {}.", FormatCount(std::ssize(share.about.homes), "home"));
  }
  return fmt::format("Hearth has noticed: {}.", KindInWords(alert));
}

Wording WordNotice(const DeliveryConfig& config, const Recipient& to, const Notice& notice) {
  return WordWithGap(config, to, notice, "\n\n");
}

Wording WordDigest(const DeliveryConfig& config, const Recipient& to,
                   std::span<const Notice> notices) {
  std::vector<const Notice*> worst_first;
  for (const Notice& notice : notices) worst_first.push_back(&notice);
  std::ranges::stable_sort(worst_first, std::greater(),
                           [](const Notice* notice) { return notice->alert().severity(); });
  std::vector<std::string> items;
  for (const Notice* notice : worst_first) {
    const Wording item = WordWithGap(config, to, *notice, "\n");
    items.push_back(item.title + "\n" + item.body + (item.link.empty() ? "" : "\n" + item.link));
  }
  const bool to_carer = to.audience == Audience::kCarer;
  return {to_carer ? "Hearth digest: " + FormatCount(std::ssize(notices), "alert")
                   : "Today's note from Hearth",
          fmt::format("{}", fmt::join(items, "\n\n")),
          to_carer && !config.dashboard_url.empty() ? config.dashboard_url + "/#/alerts" : ""};
}

Wording WordTest(const DeliveryConfig& config, const Recipient& to, std::string_view route) {
  const bool to_carer = to.audience == Audience::kCarer;
  // A route may be named after a resident.
  const std::string which =
      to_carer && to.names && !route.empty() ? fmt::format(" of the route \"{}\"", route) : "";
  return {"A test from Hearth",
          fmt::format("This is a test{}, to check that messages reach you. There is nothing to do.",
                      which),
          to_carer ? config.dashboard_url : ""};
}

std::string_view Utf8Prefix(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

}  // namespace hearth::alerting
