#include "server/engine/channels/twilio.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <openssl/hmac.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "alerting/wording/wording.h"
#include "base/markup.h"

namespace hearth::server {
namespace {

// A text may have 1,600 characters, and each 153 are paid for.
constexpr size_t kLongestText = 1000;
// TwiML may have 4,000 characters. The words are in it twice, and escaping lengthens them.
constexpr size_t kLongestSpeech = 1500;
// Time to get to a phone, and short of most voicemail.
constexpr int kRingSeconds = 40;
// Twilio's own 5 are too few to take a phone from the ear and find its keys.
constexpr int kKeySeconds = 12;
// Twilio's limits.
constexpr absl::Duration kShortestValidity = absl::Seconds(6);
constexpr absl::Duration kLongestValidity = absl::Hours(10);

std::string EncodeForm(const Form& form) {
  std::vector<std::string> fields;
  for (const auto& [name, value] : form) {
    const std::unique_ptr<char, decltype(&curl_free)> escaped(
        curl_easy_escape(nullptr, value.data(), static_cast<int>(value.size())), curl_free);
    fields.push_back(name + "=" + escaped.get());
  }
  return fmt::format("{}", fmt::join(fields, "&"));
}

std::string TextBody(const PhoneMessage& message) {
  std::string body(alerting::Utf8Prefix(message.words, kLongestText));
  if (body.size() < message.words.size()) body += "...";
  return message.ending.empty() ? body : body + "\n" + message.ending;
}

std::string Say(std::string_view words) {
  std::string escaped = EscapeMarkup(words);
  for (size_t length = kLongestSpeech; escaped.size() > kLongestSpeech; length = length * 3 / 4) {
    escaped = EscapeMarkup(alerting::Utf8Prefix(words, length));
  }
  return "<Say>" + escaped + "</Say>";
}

// Without a URL, the key goes to the one that gave this TwiML.
std::string Gather(const std::string& said, const std::string& url) {
  return fmt::format(R"(<Gather numDigits="1" timeout="{}" method="POST"{}>{}</Gather>)",
                     kKeySeconds, url.empty() ? "" : " action=\"" + EscapeMarkup(url) + '"', said);
}

// All is said twice, for someone who has just woken. A key may be pressed at any point.
std::string CallScript(const PhoneMessage& message, const std::string& key_url) {
  std::string once = Say(message.words) + (message.ending.empty() ? "" : Say(message.ending));
  if (message.asks) once = Gather(once, key_url);
  return fmt::format("<Response>{0}{0}</Response>", once);
}

std::string SignatureOf(const std::string& key, std::string content, const Form& form) {
  for (const auto& [name, value] : std::set(form.begin(), form.end())) content += name + value;
  std::array<unsigned char, EVP_MAX_MD_SIZE> mac{};
  unsigned size = 0;
  HMAC(EVP_sha1(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(content.data()), content.size(), mac.data(), &size);
  return absl::Base64Escape({reinterpret_cast<const char*>(mac.data()), size});
}

// Twilio signs some callbacks with the port in the URL, and some without.
std::string WithPortToggled(std::string url) {
  const size_t host = url.find("://") + 3;
  const size_t end = std::min(url.find('/', host), url.size());
  const size_t colon = url.find_last_of(":]", end);
  if (colon >= host && url[colon] == ':') return url.erase(colon, end - colon);
  return url.insert(end, url.starts_with("https") ? ":443" : ":80");
}

}  // namespace

Transfer ComposeForPhone(const alerting::DeliveryConfig& config, const alerting::Recipient& to,
                         const PhoneMessage& message) {
  const auto url_for = [&](std::string_view what) {
    // A letter's holds a resident's id, which may be any text, and the URL must come back
    // unchanged.
    return fmt::format("{}{}{}/{}/{}", config.public_url, kTwilioPath, what,
                       absl::BytesToHexString(message.alert), message.id);
  };
  Form form = {{"To", to.phone}, {"From", config.phone_from}};
  if (!message.alert.empty()) form.emplace("StatusCallback", url_for("status"));
  if (to.channel == alerting::Channel::kVoice) {
    form.emplace("Twiml", CallScript(message, url_for("key")));
    form.emplace("Timeout", std::to_string(kRingSeconds));
  } else {
    const absl::Duration valid = std::clamp(message.valid_for, kShortestValidity, kLongestValidity);
    form.emplace("Body", TextBody(message));
    form.emplace("ValidityPeriod", std::to_string(absl::ToInt64Seconds(valid)));
  }
  return {.endpoint = to.endpoint,
          .headers = {"Content-Type: application/x-www-form-urlencoded"},
          .body = EncodeForm(form)};
}

std::string TwimlSaying(std::string_view words, bool asks) {
  const std::string said = words.empty() ? "" : Say(words);
  return "<Response>" + (asks ? Gather(said, "") : said) + "</Response>";
}

Form ParseForm(std::string_view body) {
  const auto decode = [](std::string text) {
    std::ranges::replace(text, '+', ' ');
    int size = 0;
    const std::unique_ptr<char, decltype(&curl_free)> plain(
        curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
    return std::string(plain.get(), size);
  };
  Form form;
  for (const absl::string_view field :
       absl::StrSplit(absl::string_view(body.data(), body.size()), '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(field, absl::MaxSplits('=', 1));
    form.emplace(decode(parts.first), decode(parts.second));
  }
  return form;
}

std::optional<Callback> CallbackAt(std::string_view path) {
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(path.substr(kTwilioPath.size())), '/');
  if (parts.size() != 3) return std::nullopt;
  return Callback{parts[0] == "key", absl::HexStringToBytes(parts[1]), parts[2]};
}

bool IsSignedByTwilio(const alerting::DeliveryConfig& config, std::string_view path,
                      const Form& form, std::string_view signature) {
  if (!config.Supports(alerting::Channel::kVoice)) return false;
  const std::string& key = config.servers.at(alerting::Channel::kVoice).password;
  const std::string url = config.public_url + std::string(path);
  return std::ranges::any_of(
      std::array{url, WithPortToggled(url)}, [&](const std::string& signed_url) {
        const std::string expected = SignatureOf(key, signed_url, form);
        return expected.size() == signature.size() &&
               sodium_memcmp(expected.data(), signature.data(), expected.size()) == 0;
      });
}

std::optional<std::string> MissIn(const Form& form) {
  static constexpr std::array<std::array<const char*, 3>, 7> kMisses = {{
      {"CallStatus", "no-answer", "nobody answered"},
      {"CallStatus", "busy", "the line was busy"},
      {"CallStatus", "failed", "the call could not be connected"},
      {"CallStatus", "canceled", "the call was cancelled"},
      {"CallStatus", "completed", kNoKeyPressed},
      {"MessageStatus", "failed", "the text could not be sent"},
      {"MessageStatus", "undelivered", "the text did not arrive"},
  }};
  for (const auto& [field, status, words] : kMisses) {
    const auto found = form.find(field);
    if (found != form.end() && found->second == status) return words;
  }
  return std::nullopt;
}

}  // namespace hearth::server
