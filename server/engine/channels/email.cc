#include "server/engine/channels/email.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "alerting/wording/wording.h"

namespace hearth::server {
namespace {

// These keep a line within the 76 characters of RFC 2045 and RFC 2047.
constexpr size_t kLongestPlainSubject = 67;
constexpr size_t kBytesPerEncodedWord = 39;
constexpr size_t kBytesPerBodyLine = 57;

std::string EncodeSubject(std::string_view subject) {
  // A mail reader would decode a name that looks like an encoded word.
  if (subject.size() <= kLongestPlainSubject && std::ranges::all_of(subject, absl::ascii_isprint) &&
      subject.find("=?") == std::string_view::npos) {
    return std::string(subject);
  }
  std::vector<std::string> words;
  while (!subject.empty()) {
    const std::string_view part = alerting::Utf8Prefix(subject, kBytesPerEncodedWord);
    words.push_back("=?UTF-8?B?" + absl::Base64Escape({part.data(), part.size()}) + "?=");
    subject.remove_prefix(std::max<size_t>(part.size(), 1));
  }
  return fmt::format("{}", fmt::join(words, "\r\n "));
}

}  // namespace

std::string FormatEmail(const Email& email) {
  std::string text = fmt::format(
      "Date: {}\r\n"
      "From: Hearth <{}>\r\n"
      "To: <{}>\r\n"
      "Subject: {}\r\n"
      "Message-ID: <{}{}>\r\n"
      "Importance: {}\r\n"
      "Auto-Submitted: auto-generated\r\n"
      "MIME-Version: 1.0\r\n"
      "Content-Type: text/plain; charset=UTF-8\r\n"
      "Content-Transfer-Encoding: base64\r\n\r\n",
      absl::FormatTime(absl::RFC1123_full, email.date, absl::UTCTimeZone()), email.from, email.to,
      EncodeSubject(email.subject), email.id, email.from.substr(email.from.find('@')),
      email.urgent ? "high" : "normal");
  const std::string body = absl::StrReplaceAll(email.body + "\n", {{"\n", "\r\n"}});
  for (size_t at = 0; at < body.size(); at += kBytesPerBodyLine) {
    text += absl::Base64Escape(body.substr(at, kBytesPerBodyLine)) + "\r\n";
  }
  return text;
}

}  // namespace hearth::server
