#include "server/engine/channels/transport.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <string_view>

#include "absl/strings/ascii.h"
#include "server/engine/channels/server_reason.h"

namespace hearth::server {
namespace {

using Steady = std::chrono::steady_clock;
using std::chrono::seconds;

constexpr seconds kToConnect(10);
// Standard Webhooks advises 15 to 30.
constexpr seconds kForPost(20);
// From RFC 5321, 4.5.3.2. A client that gives up sooner on the reply to its data sends duplicates.
constexpr seconds kForGreeting(5 * 60);
constexpr seconds kForMailReply(10 * 60);
constexpr seconds kForMail(20 * 60);
// Once a mail server has given its verdict, only QUIT is left.
constexpr seconds kForGoodbye(10);
// Far more than is shown, so that a secret is never cut where it shows.
constexpr size_t kLongestAnswerKept = 4096;

using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

CurlHandle NewCurl() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  return {initialised == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup};
}

CurlList ListOf(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

// What curl's callbacks know of one transfer.
struct Conversation {
  CURL* curl;
  const std::stop_token& stop;
  std::string_view unsent;
  const std::function<bool()>& may_go;
  Steady::time_point start = Steady::now();
  // The body of an HTTP answer, or a mail server's complaints.
  std::string answer;
  bool is_withheld = false;
  // The rest are for mail.
  bool is_greeted = false;
  bool is_all_sent = false;
  bool is_accepted = false;
  std::optional<Steady::time_point> verdict_time;
};

size_t KeepAnswer(char* data, size_t size, size_t count, void* conversation) {
  std::string& answer = static_cast<Conversation*>(conversation)->answer;
  answer.append(data, std::min(size * count, kLongestAnswerKept - answer.size()));
  return size * count;
}

size_t KeepFetched(char* data, size_t size, size_t count, void* fetched) {
  constexpr size_t kLongestFetched = 1 << 20;
  std::string& body = static_cast<Fetched*>(fetched)->body;
  return body.append(data, size * count).size() <= kLongestFetched ? size * count : 0;
}

size_t NoteMailReply(char* line, size_t size, size_t count, void* conversation) {
  auto& talk = *static_cast<Conversation*>(conversation);
  const std::string_view reply(line, size * count);
  if (reply.starts_with("220")) talk.is_greeted = true;
  if (talk.is_all_sent && !talk.verdict_time && reply.starts_with("250")) talk.is_accepted = true;
  const bool is_complaint = reply.starts_with('4') || reply.starts_with('5');
  if (is_complaint) KeepAnswer(line, size, count, conversation);
  if (is_complaint || talk.is_all_sent) {
    talk.verdict_time = Steady::now();
  } else {
    talk.verdict_time.reset();
  }
  return reply.size();
}

bool MustWithhold(Conversation& talk) { return talk.is_withheld = talk.may_go && !talk.may_go(); }

int AskToGo(void* conversation, char*, char*, int, int) {
  return MustWithhold(*static_cast<Conversation*>(conversation)) ? CURL_PREREQFUNC_ABORT
                                                                 : CURL_PREREQFUNC_OK;
}

size_t ReadUnsent(char* buffer, size_t size, size_t count, void* conversation) {
  auto& talk = *static_cast<Conversation*>(conversation);
  if (MustWithhold(talk)) return CURL_READFUNC_ABORT;
  const size_t copied = talk.unsent.copy(buffer, size * count);
  talk.unsent.remove_prefix(copied);
  talk.is_all_sent = talk.unsent.empty();
  return copied;
}

bool IsConnected(CURL* curl) {
  curl_off_t microseconds = 0;
  curl_easy_getinfo(curl, CURLINFO_CONNECT_TIME_T, &microseconds);
  return microseconds > 0;
}

// curl's own limit on connecting includes a mail server's greeting, so the shorter one is here.
int ShouldBreakOff(void* conversation, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  const auto& talk = *static_cast<const Conversation*>(conversation);
  const Steady::time_point now = Steady::now();
  return talk.stop.stop_requested() || (now - talk.start > kToConnect && !IsConnected(talk.curl)) ||
         (talk.verdict_time && now - *talk.verdict_time > kForGoodbye);
}

void SetEndpoint(CURL* curl, const alerting::Endpoint& endpoint) {
  curl_easy_setopt(curl, CURLOPT_URL, endpoint.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https,smtp,smtps");
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  curl_easy_setopt(curl, CURLOPT_USE_SSL,
                   static_cast<long>(endpoint.allow_plaintext ? CURLUSESSL_TRY : CURLUSESSL_ALL));
  if (!endpoint.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, endpoint.ca_file.c_str());
  if (!endpoint.username.empty()) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, endpoint.username.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, endpoint.password.c_str());
  }
  if (!endpoint.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, endpoint.token.c_str());
  }
}

void SetLimits(CURL* curl, bool is_mail, Conversation& talk) {
  const auto limit = [&](CURLoption option, seconds for_mail) {
    curl_easy_setopt(curl, option, static_cast<long>((is_mail ? for_mail : kForPost).count()));
  };
  limit(CURLOPT_CONNECTTIMEOUT, kForGreeting);
  limit(CURLOPT_SERVER_RESPONSE_TIMEOUT, kForMailReply);
  limit(CURLOPT_TIMEOUT, kForMail);
  // These put SMTP's QUIT under the stop token too, and leave a stalled name lookup behind instead
  // of waiting for it.
  curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, ShouldBreakOff);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &talk);
}

Fault FaultOfConnection(CURLcode code, const Conversation& talk) {
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_USE_SSL_FAILED) {
    return Fault::kStanding;
  }
  return IsConnected(talk.curl) ? Fault::kPassing : Fault::kServer;
}

Fault FaultOfMail(CURLcode code, long reply, const Conversation& talk) {
  if (reply == 421) return Fault::kServer;
  if (reply < 500 || code == CURLE_USE_SSL_FAILED) return FaultOfConnection(code, talk);
  if (code == CURLE_LOGIN_DENIED || reply == 530) return Fault::kSignIn;
  return talk.is_greeted ? Fault::kFinal : Fault::kStanding;
}

Fault FaultOfPost(long status) {
  switch (status) {
    case 401:
    case 407:
      return Fault::kSignIn;
    case 403:  // A proxy gives these two while what is behind it is being replaced.
    case 404:
      return Fault::kStanding;
    case 408:
    case 409:
    case 421:
    case 423:
    case 425:
      return Fault::kPassing;
    case 429:
      return Fault::kBusy;
    default:
      return status >= 500 ? Fault::kPassing : status >= 400 ? Fault::kFinal : Fault::kStanding;
  }
}

SendResult AnswerToPost(CURL* curl, long status) {
  SendResult result;
  curl_header* date = nullptr;
  if (curl_easy_header(curl, "Date", 0, CURLH_HEADER, -1, &date) == CURLHE_OK) {
    const time_t time = curl_getdate(date->value, nullptr);
    if (time > 0) result.server_time = absl::FromTimeT(time);
  }
  if (status / 100 == 2) return result;
  curl_off_t retry_after = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  result.error = fmt::format("the server answered HTTP {}", status);
  result.retry_after = absl::Seconds(retry_after);
  result.fault = FaultOfPost(status);
  return result;
}

}  // namespace

SendResult Send(const Transfer& transfer, const std::stop_token& stop) {
  const bool is_mail = !transfer.mail_to.empty();
  const CurlList headers = ListOf(transfer.headers);
  const CurlList mail_to = ListOf({transfer.mail_to});
  std::array<char, CURL_ERROR_SIZE> detail{};
  const CurlHandle handle = NewCurl();
  if (!handle) return {"libcurl cannot start"};
  CURL* curl = handle.get();
  Conversation talk{curl, stop, transfer.body, transfer.may_go};
  SetEndpoint(curl, transfer.endpoint);
  SetLimits(curl, is_mail, talk);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, AskToGo);
  curl_easy_setopt(curl, CURLOPT_PREREQDATA, &talk);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, KeepAnswer);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &talk);
  if (is_mail) {
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, transfer.mail_from.c_str());
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, mail_to.get());
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, ReadUnsent);
    curl_easy_setopt(curl, CURLOPT_READDATA, &talk);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, NoteMailReply);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &talk);
  } else {
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Hearth");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, transfer.body.c_str());
  }

  const CURLcode code = curl_easy_perform(curl);
  if (talk.is_withheld) return {kWithheld};
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  SendResult result;
  // Once the server has given its verdict, nothing that goes wrong afterwards counts.
  if (!is_mail && status >= 200) {
    result = AnswerToPost(curl, status);
  } else if (code != CURLE_OK && !talk.is_accepted) {
    result.error = code == CURLE_ABORTED_BY_CALLBACK ? "the server did not answer in time"
                   : detail[0] != '\0'               ? detail.data()
                                                     : curl_easy_strerror(code);
    // It may quote a certificate, which need not be UTF-8.
    std::ranges::replace_if(result.error, std::not_fn(absl::ascii_isprint), '?');
    if (status >= 400) result.error = fmt::format("the server answered SMTP {}", status);
    result.fault = is_mail ? FaultOfMail(code, status, talk) : FaultOfConnection(code, talk);
  }
  if (result.error.empty()) return result;
  result.reason = QuoteReason(talk.answer, transfer);
  long request_bytes = 0;
  curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &request_bytes);
  result.may_have_arrived = !is_mail && request_bytes > 0 && (status < 200 || status >= 500);
  return result;
}

absl::StatusOr<Fetched> Fetch(const alerting::Endpoint& endpoint, const std::string& form) {
  const CurlHandle handle = NewCurl();
  if (!handle) return absl::InternalError("libcurl cannot start");
  CURL* curl = handle.get();
  Fetched fetched;
  SetEndpoint(curl, endpoint);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, static_cast<long>(kToConnect.count()));
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "Hearth");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, KeepFetched);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &fetched);
  if (!form.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, form.c_str());
  const CURLcode code = curl_easy_perform(curl);
  if (code != CURLE_OK) return absl::UnavailableError(curl_easy_strerror(code));
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  fetched.status = static_cast<int>(status);
  return fetched;
}

}  // namespace hearth::server
