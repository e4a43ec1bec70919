#include "server/engine/delivery/outage_notice.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <vector>

#include "alerting/routing/ladder.h"
#include "alerting/routing/message_plan.h"
#include "server/engine/channels/channels.h"
#include "server/engine/delivery/address_book.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kSendNoticeAgainAfter = absl::Seconds(30);

// Those who would hear of an urgent alert in any home, as far as its chain would have gone in so
// many rounds. Relatives and residents are left out: they can do nothing about it.
std::vector<alerting::Recipient> ReadersOfOutage(int rounds, absl::Time now,
                                                 const alerting::DeliveryConfig& config,
                                                 const alerting::Staffing& staffing) {
  std::vector<alerting::Recipient> readers;
  for (const auto& [name, route] : config.routes) {
    if (route.categories == std::set{v1::ALERT_CATEGORY_BEHAVIOUR}) continue;
    for (const std::string& to : rounds > 1 ? route.Recipients() : route.to) {
      const alerting::Recipient& recipient = config.recipients.at(to);
      if (recipient.audience == alerting::Audience::kCarer) readers.push_back(recipient);
    }
  }
  alerting::Names teams = {""};
  for (const auto& [name, team] : staffing.teams) teams.insert(name);
  for (const auto& [name, member] : staffing.staff) {
    teams.insert(member.teams().begin(), member.teams().end());
  }
  for (const std::string& team : teams) {
    alerting::Ladder ladder = alerting::LadderOf(config, staffing, team, {}, now);
    ladder.resize(std::min<size_t>(ladder.size(), rounds));
    for (const alerting::Rung& rung : ladder) {
      for (const alerting::Responder& responder : rung) {
        for (const v1::Address& way : responder.ways) {
          if (auto to = RecipientAt(config, responder.name, way)) readers.push_back(*std::move(to));
        }
      }
    }
  }
  return readers;
}

alerting::Wording WordOutage(const std::string& node, absl::Duration length, bool is_over) {
  const int64_t minutes = absl::ToInt64Minutes(length);
  if (is_over) {
    return {"Hearth has its database again",
            fmt::format("Hearth on {} reaches its database again, after about {} minutes. Homes "
                        "are being watched.",
                        node, minutes)};
  }
  return {"Hearth may be watching nobody",
          fmt::format("Hearth on {} has not been able to use its database for {} minutes. Unless "
                      "another of its machines can, no home is being watched and no alert will be "
                      "sent. If the dashboard does not open, check on residents another way. Tell "
                      "whoever runs Hearth now.",
                      node, minutes)};
}

}  // namespace

void OutageNotice::Step(absl::Time now, absl::Duration unreached,
                        const alerting::DeliveryConfig& config,
                        const alerting::Staffing& staffing) {
  if (unreached >= kFirstAfter) length_ = unreached;
  if (unreached >= kFirstAfter + rounds_ * kAgainAfter) {
    if (rounds_ == 0) {
      start_ = now - unreached;
      std::erase_if(readers_, [](const auto& reader) { return !reader.second.sending.valid(); });
    }
    rounds_ = static_cast<int>((unreached - kFirstAfter) / kAgainAfter) + 1;
    for (alerting::Recipient& to : ReadersOfOutage(rounds_, now, config, staffing)) {
      const std::string key = fmt::format("{}/{}/{}", NameOf(to.channel), to.is_in_config, to.name);
      readers_[key].to = std::move(to);
    }
    spdlog::error("The record has been out of reach for {} minutes. Recipients who are told: {}",
                  absl::ToInt64Minutes(unreached), readers_.size());
    StartNotice(now);
  } else if (rounds_ > 0 && unreached < kFirstAfter) {
    rounds_ = 0;
    StartNotice(now);
  }
  for (auto& [key, reader] : readers_) Serve(reader, now, config);
}

void OutageNotice::StartNotice(absl::Time now) {
  ++notice_;
  for (auto& [key, reader] : readers_) {
    // Good news is no reason to ring staff who get it as a text too.
    const bool is_spared =
        rounds_ == 0 && reader.to.channel == alerting::Channel::kVoice && !reader.to.is_in_config;
    reader.next_try = is_spared ? std::nullopt : std::optional(now);
  }
}

void OutageNotice::Serve(Reader& reader, absl::Time now, const alerting::DeliveryConfig& config) {
  if (reader.sending.valid()) {
    if (reader.sending.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    const SendResult result = reader.sending.get();
    const bool may_have_rung =
        result.may_have_arrived && reader.to.channel == alerting::Channel::kVoice;
    if (!result.error.empty())
      spdlog::warn("Cannot reach \"{}\": {}", reader.to.name, result.error);
    if (!result.error.empty() && !result.IsRefusal() && !may_have_rung &&
        reader.sending_notice == notice_) {
      reader.next_try = now + std::max(kSendNoticeAgainAfter, result.retry_after);
    }
  }
  if (!reader.next_try || *reader.next_try > now) return;
  reader.next_try.reset();
  reader.sending_notice = notice_;
  const std::string id =
      alerting::MessageId(fmt::format("outage/{}/{}/{}/{}/{}", node_, absl::ToUnixMillis(start_),
                                      notice_, NameOf(reader.to.channel), reader.to.name));
  const Outage outage = {.node = node_,
                         .wording = WordOutage(node_, length_, rounds_ == 0),
                         .start = start_,
                         .end = rounds_ == 0 ? now : now + 2 * kAgainAfter};
  reader.sending =
      std::async(std::launch::async, send_, ComposeOutage({config, reader.to, id, now}, outage),
                 stop_.get_token());
}

void OutageNotice::Settle() {
  for (const auto& [key, reader] : readers_) {
    if (reader.sending.valid()) reader.sending.wait();
  }
}

}  // namespace hearth::server
