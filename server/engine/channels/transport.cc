#include "server/engine/channels/transport.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/ascii.h"

namespace hearth::server {
namespace {

constexpr long kConnectSeconds = 10;
// Standard Webhooks advises 15 to 30.
constexpr long kTransferSeconds = 20;

using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

CurlList ListOf(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

size_t DiscardAnswer(char* /*data*/, size_t size, size_t count, void* /*unused*/) {
  return size * count;
}

size_t ReadUnsent(char* buffer, size_t size, size_t count, void* unsent) {
  auto& text = *static_cast<std::string_view*>(unsent);
  const size_t copied = text.copy(buffer, size * count);
  text.remove_prefix(copied);
  return copied;
}

int IsStopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

void SetEndpoint(CURL* curl, const alerting::Endpoint& endpoint) {
  curl_easy_setopt(curl, CURLOPT_URL, endpoint.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https,smtp,smtps");
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  if (!endpoint.allow_plaintext) {
    curl_easy_setopt(curl, CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
  }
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

void SetLimits(CURL* curl, const std::stop_token& stop) {
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, kTransferSeconds);
  // These put SMTP's QUIT under a limit and the stop token too, and leave a stalled name lookup
  // behind instead of waiting for it.
  curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, kTransferSeconds);
  curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, IsStopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
}

}  // namespace

SendResult Send(const Transfer& transfer, const std::stop_token& stop) {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialised != CURLE_OK) return {curl_easy_strerror(initialised)};

  const bool is_mail = !transfer.mail_to.empty();
  const CurlList headers = ListOf(transfer.headers);
  const CurlList mail_to = ListOf({transfer.mail_to});
  std::string_view unsent = transfer.body;
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  SetEndpoint(curl, transfer.endpoint);
  SetLimits(curl, stop);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, DiscardAnswer);
  if (is_mail) {
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, transfer.mail_from.c_str());
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, mail_to.get());
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, ReadUnsent);
    curl_easy_setopt(curl, CURLOPT_READDATA, &unsent);
  } else {
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Hearth");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, transfer.body.c_str());
  }

  const CURLcode code = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (code != CURLE_OK) {
    std::string error = detail[0] != '\0' ? detail.data() : curl_easy_strerror(code);
    // It may quote a certificate, which need not be UTF-8.
    std::ranges::replace_if(error, std::not_fn(absl::ascii_isprint), '?');
    if (is_mail && status >= 400) error += fmt::format(" (SMTP {})", status);
    return {error};
  }
  if (is_mail || status / 100 == 2) return {};
  curl_off_t retry_after = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  return {fmt::format("the server answered HTTP {}", status), absl::Seconds(retry_after)};
}

}  // namespace hearth::server
