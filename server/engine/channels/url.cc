#include "server/engine/channels/url.h"

#include <curl/curl.h>

#include <memory>

namespace hearth::server {
namespace {

std::string TakeCurlText(char* text) {
  return text == nullptr ? "" : std::unique_ptr<char, decltype(&curl_free)>(text, curl_free).get();
}

}  // namespace

Url Url::Parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0);
  const auto part = [&](CURLUPart which) {
    char* found = nullptr;
    curl_url_get(url.get(), which, &found, CURLU_DEFAULT_PORT);
    return TakeCurlText(found);
  };
  return {part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
}

std::string EscapeForUrl(const std::string& text) {
  return TakeCurlText(curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())));
}

}  // namespace hearth::server
