#include "server/engine/channels/channels.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/escaping.h"
#include "base/enums.h"
#include "base/times.h"
#include "server/engine/channels/email.h"
#include "server/engine/channels/twilio.h"

namespace hearth::server {
namespace {

using Json = nlohmann::json;

// Longer than any usual group_wait, so that a test reaches Alertmanager's own receivers.
constexpr absl::Duration kTestFiresFor = absl::Minutes(5);
// ntfy turns a message of over 4,096 bytes into an attachment, and takes twice that as JSON.
constexpr size_t kLongestNtfyMessage = 3500;
constexpr size_t kLongestNtfyTitle = 250;

// A text about an alert that has waited longer would only mislead.
constexpr absl::Duration kTextValidFor = absl::Hours(1);

enum NtfyPriority { kNtfyDefault = 3, kNtfyHigh = 4, kNtfyMax = 5 };

std::string Rfc3339(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone());
}

Transfer PostOf(const Envelope& envelope, const Json& body) {
  return {.endpoint = envelope.to.endpoint,
          .headers = {"Content-Type: application/json"},
          .body = body.dump(-1, ' ', false, Json::error_handler_t::replace),
          .secret = envelope.to.topic};
}

std::string TakeUrl(const Envelope& envelope) {
  if (envelope.take_token.empty()) return "";
  return fmt::format("{}{}{}", envelope.config.public_url, kTakePath, envelope.take_token);
}

Transfer ForPhone(const Envelope& envelope, PhoneMessage message) {
  message.alert = envelope.alert;
  message.id = envelope.id;
  return ComposeForPhone(envelope.config, envelope.to, message);
}

PhoneMessage PhoneMessageOf(const Envelope& envelope, const alerting::Wording& wording) {
  PhoneMessage message{.words = fmt::format("Hearth. {}\n{}", wording.title, wording.body),
                       .valid_for = kTextValidFor};
  if (envelope.to.channel == alerting::Channel::kVoice) {
    message.asks = !envelope.take_token.empty();
    message.ending = message.asks ? kTakePrompt : "";
    // Nobody should have to hear it all out to learn what to press.
    message.words =
        fmt::format("Hearth. {}{} {} {}", wording.title, wording.title.ends_with('?') ? "" : ".",
                    message.ending, wording.body);
  } else {
    message.ending = envelope.take_token.empty() ? wording.link : "Take this: " + TakeUrl(envelope);
  }
  return message;
}

Transfer ForPerson(const Envelope& envelope, const alerting::Wording& wording,
                   NtfyPriority priority) {
  const alerting::Recipient& to = envelope.to;
  if (!to.phone.empty()) return ForPhone(envelope, PhoneMessageOf(envelope, wording));
  const std::string take_url = TakeUrl(envelope);
  if (to.channel == alerting::Channel::kEmail) {
    std::string body = wording.body;
    if (!take_url.empty()) body += "\n\nTake this: " + take_url;
    if (!wording.link.empty()) body += "\n\n" + wording.link;
    const Email email{.from = envelope.config.email_from,
                      .to = to.email,
                      .id = envelope.id,
                      .subject = wording.title,
                      .body = body,
                      .date = envelope.now,
                      .urgent = priority > kNtfyDefault};
    return {.endpoint = to.endpoint,
            .body = FormatEmail(email),
            .mail_from = email.from,
            .mail_to = email.to};
  }
  std::string message(alerting::Utf8Prefix(wording.body, kLongestNtfyMessage));
  if (message.size() < wording.body.size()) message += "…\n\nThe rest is in Hearth.";
  Json body = {{"topic", to.topic},
               {"title", alerting::Utf8Prefix(wording.title, kLongestNtfyTitle)},
               {"message", message},
               {"priority", priority}};
  if (!wording.link.empty()) body["click"] = wording.link;
  if (!take_url.empty()) {
    body["actions"].push_back(
        {{"action", "http"}, {"label", "Take this"}, {"url", take_url}, {"clear", true}});
  }
  return PostOf(envelope, body);
}

Transfer ForWebhook(const Envelope& envelope, std::string_view type, absl::Time time,
                    const alerting::Wording& wording, Json data) {
  data.update({{"title", wording.title}, {"text", wording.body}, {"url", wording.link}});
  Transfer post = PostOf(envelope, {{"type", type}, {"timestamp", Rfc3339(time)}, {"data", data}});
  const int64_t seconds = absl::ToUnixSeconds(envelope.now);
  post.headers.push_back("webhook-id: " + envelope.id);
  post.headers.push_back(fmt::format("webhook-timestamp: {}", seconds));
  post.headers.push_back("webhook-signature: " +
                         SignWebhook(envelope.to.signing_key, envelope.id, seconds, post.body));
  return post;
}

// What an alert is and whose, in the words that both webhooks and Alertmanager's labels use.
Json Identity(const alerting::Recipient& to, const alerting::Case& about) {
  const v1::Alert& alert = about.alert;
  Json identity = {{"alert", alert.id()},
                   {"category", EnumWord(v1::AlertCategory_descriptor(), alert.category())},
                   {"severity", EnumWord(v1::AlertSeverity_descriptor(), alert.severity())}};
  if (to.names && !alert.resident().empty()) {
    identity["resident"] = alert.resident();
    if (!about.homes.empty() && !about.homes[0]->resident.team().empty()) {
      identity["team"] = about.homes[0]->resident.team();
    }
  }
  return identity;
}

Json WebhookData(const alerting::Recipient& to, const alerting::Share& share) {
  const v1::Alert& alert = share.about.alert;
  Json data = Identity(to, share.about);
  data.update({{"kind", alert.kind()},
               {"state", EnumWord(v1::AlertState_descriptor(), alert.state())},
               {"summary", alerting::SummaryFor(to, share)},
               {"caveat", alert.caveat()},
               {"raisedAt", Rfc3339(FromProto(alert.raised_at()))}});
  if (alert.has_ended_at()) data["endedAt"] = Rfc3339(FromProto(alert.ended_at()));
  if (alert.outcome() != v1::ALERT_OUTCOME_UNSPECIFIED) {
    data["outcome"] = EnumWord(v1::AlertOutcome_descriptor(), alert.outcome());
  }
  if (!to.names) return data;
  if (!alert.resident().empty()) data["rooms"] = alert.rooms();
  for (const auto& home : share.about.homes) {
    data["homes"].push_back({{"id", home->resident.id()}, {"name", home->resident.display_name()}});
  }
  return data;
}

}  // namespace

Transfer ComposeNotice(const Envelope& envelope, const alerting::Notice& notice) {
  const v1::Alert& alert = notice.alert();
  const alerting::Wording wording = alerting::WordNotice(envelope.config, envelope.to, notice);
  if (envelope.to.IsPerson()) {
    if (!alerting::IsPressing(alert) || !alerting::NeedsAttention(alert)) {
      return ForPerson(envelope, wording, kNtfyDefault);
    }
    const bool urgent = alert.severity() == v1::ALERT_SEVERITY_URGENT;
    return ForPerson(envelope, wording, urgent ? kNtfyMax : kNtfyHigh);
  }
  const v1::AlertEntry& entry = alert.history(notice.entry);
  const std::string reason = notice.escalated
                                 ? std::string(alerting::kEscalated)
                                 : EnumWord(v1::AlertEntryKind_descriptor(), entry.kind());
  return ForWebhook(envelope, "alert." + reason, FromProto(entry.time()), wording,
                    WebhookData(envelope.to, notice.share));
}

Transfer ComposeLetter(const Envelope& envelope, const v1::Letter& letter) {
  const alerting::Wording wording{letter.title(), letter.text(), letter.link()};
  const absl::Time expiry = FromProto(letter.expire_time());
  if (!envelope.to.IsPerson()) {
    return ForWebhook(
        envelope, letter.type(), envelope.now, wording,
        {{"resident", letter.resident()}, {"key", letter.key()}, {"expiresAt", Rfc3339(expiry)}});
  }
  if (envelope.to.phone.empty()) {
    return ForPerson(envelope, wording, letter.pressing() ? kNtfyHigh : kNtfyDefault);
  }
  return ForPhone(envelope,
                  {.words = letter.text(),
                   .ending = envelope.to.channel == alerting::Channel::kSms ? letter.link() : "",
                   .asks = !letter.keys().empty(),
                   .valid_for = expiry - envelope.now});
}

Transfer ComposeDigest(const Envelope& envelope, std::span<const alerting::Notice> notices) {
  return ForPerson(envelope, alerting::WordDigest(envelope.config, envelope.to, notices),
                   kNtfyDefault);
}

Transfer ComposeTest(const Envelope& envelope, std::string_view route) {
  const alerting::Wording wording = alerting::WordTest(envelope.config, envelope.to, route);
  if (envelope.to.IsPerson()) return ForPerson(envelope, wording, kNtfyDefault);
  if (envelope.to.channel == alerting::Channel::kWebhook) {
    return ForWebhook(envelope, "route.test", envelope.now, wording, Json::object());
  }
  const Json labels = {{"alertname", "HearthTest"}, {"service", "hearth"}, {"test", envelope.id}};
  const AlertmanagerAlert test{labels.dump(), wording, envelope.now, envelope.now + kTestFiresFor};
  return ComposeAlertmanager(envelope, {&test, 1});
}

Transfer ComposeOutage(const Envelope& envelope, const Outage& outage) {
  const bool is_over = outage.end <= envelope.now;
  if (envelope.to.IsPerson()) {
    return ForPerson(envelope, outage.wording, is_over ? kNtfyDefault : kNtfyMax);
  }
  if (envelope.to.channel == alerting::Channel::kWebhook) {
    return ForWebhook(envelope, is_over ? "record.reachable" : "record.unreachable", envelope.now,
                      outage.wording, {{"node", outage.node}, {"since", Rfc3339(outage.start)}});
  }
  const Json labels = {{"alertname", "HearthCannotReachRecord"},
                       {"service", "hearth"},
                       {"severity", "urgent"},
                       {"node", outage.node}};
  const AlertmanagerAlert alert{labels.dump(-1, ' ', false, Json::error_handler_t::replace),
                                outage.wording, outage.start, outage.end};
  return ComposeAlertmanager(envelope, {&alert, 1});
}

std::string AlertmanagerLabels(const alerting::Recipient& to, const alerting::Case& about) {
  Json labels = Identity(to, about);
  labels.update({{"alertname", about.alert.kind()}, {"service", "hearth"}});
  return labels.dump();
}

Transfer ComposeAlertmanager(const Envelope& envelope, std::span<const AlertmanagerAlert> alerts) {
  Json list = Json::array();
  for (const auto& [labels, wording, start, end] : alerts) {
    Json alert = {{"labels", Json::parse(labels)},
                  {"annotations", {{"summary", wording.title}, {"description", wording.body}}},
                  {"startsAt", Rfc3339(std::min(start, end))},
                  {"endsAt", Rfc3339(end)}};
    if (!wording.link.empty()) alert["generatorURL"] = wording.link;
    list.push_back(std::move(alert));
  }
  return PostOf(envelope, list);
}

std::string SignWebhook(std::string_view key, std::string_view id, int64_t timestamp,
                        std::string_view body) {
  const std::string content = fmt::format("{}.{}.{}", id, timestamp, body);
  std::string mac(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, reinterpret_cast<const unsigned char*>(key.data()),
                              key.size());
  crypto_auth_hmacsha256_update(&state, reinterpret_cast<const unsigned char*>(content.data()),
                                content.size());
  crypto_auth_hmacsha256_final(&state, reinterpret_cast<unsigned char*>(mac.data()));
  return "v1," + absl::Base64Escape(mac);
}

}  // namespace hearth::server
