#include "server/api/http/reply_routes.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/markup.h"
#include "base/status_macros.h"
#include "server/engine/channels/twilio.h"

namespace hearth::server {
namespace {

// Nothing but this path may be open to the phone, so the page shares nothing with the dashboard.
constexpr char kTakeStyleName[] = "style.css";
constexpr char kTakeStyle[] = R"(
body { max-width: 28rem; margin: 12vh auto 0; padding: 0 1.25rem; background: #f7f4ed;
       color: #20292b; font: 1.125rem/1.5 system-ui, sans-serif; }
h1 { margin: 0; font: 600 2rem/1.15 Georgia, serif; }
h1::first-letter { text-transform: uppercase; }
button { width: 100%; margin: 0.5rem 0; padding: 1.1rem; border: 0; border-radius: 12px;
         background: #1d625d; color: #fff; font: inherit; font-weight: 600; cursor: pointer; }
a { color: #1d625d; }
)";
constexpr char kTakePage[] = R"(<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex"><link rel="icon" href="data:,">
<title>Hearth: alert {0}</title><link rel="stylesheet" href="{1}">
<main><p>Hearth, alert {0}</p><h1>{2}</h1><p role="status">{3}</p>{4}</main></html>
)";

HttpResponse TakePage(const Replies::Offer& offer, const std::string& dashboard_url) {
  std::string actions;
  if (offer.standing == Replies::Offer::kOpen) {
    actions = R"(<form method="post"><button>I will take this</button></form>)";
  }
  if (!dashboard_url.empty()) {
    actions += fmt::format(R"(<p><a href="{}/#/alerts/{}">Open the alert in Hearth</a></p>)",
                           EscapeMarkup(dashboard_url), offer.alert);
  }
  return {.content_type = "text/html; charset=utf-8",
          .body = fmt::format(kTakePage, offer.alert, kTakeStyleName, EscapeMarkup(offer.kind),
                              WordsFor(offer.standing), actions),
          // ntfy's web app posts from its own site, and takes any success to mean "taken".
          .status = offer.standing == Replies::Offer::kExpired ? 410 : 200,
          .is_for_any_site = true};
}

absl::StatusOr<HttpResponse> AnswerLink(Replies& replies, const Outbox& outbox,
                                        const HttpRequest& request) {
  const std::string token = request.path.substr(kTakePath.size());
  if (token == kTakeStyleName) return HttpResponse{"text/css", kTakeStyle};
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::NotFoundError("Hearth sent no such link");
  }
  // Mail scanners fetch every link.
  ASSIGN_OR_RETURN(const Replies::Offer offer,
                   request.method == "POST" ? replies.Take(token) : replies.Look(token));
  return TakePage(offer, outbox.config()->dashboard_url);
}

absl::StatusOr<HttpResponse> AnswerTwilio(Replies& replies, Outbox& outbox,
                                          const HttpRequest& request) {
  const Form form = ParseForm(request.body);
  if (request.method != "POST" ||
      !IsSignedByTwilio(*outbox.config(), request.path, form, request.signature)) {
    return absl::PermissionDeniedError("this is not signed by Twilio, for the config's public_url");
  }
  const std::optional<Callback> about = CallbackAt(request.path);
  if (!about) return absl::NotFoundError("there is no such message");
  Replies::Speech speech;
  if (const auto digits = form.find("Digits"); about->is_of_key && digits != form.end()) {
    ASSIGN_OR_RETURN(speech, replies.PressKey(about->alert, about->id, digits->second[0]));
  } else if (const std::optional<std::string> miss = MissIn(form)) {
    RETURN_IF_ERROR(outbox.NoteMiss(about->alert, about->id, *miss));
  }
  return HttpResponse{"text/xml; charset=utf-8", TwimlSaying(speech.words, speech.asks_again)};
}

}  // namespace

std::vector<HttpRoute> ReplyRoutes(Replies& replies, Outbox& outbox) {
  return {{std::string(kTakePath),
           [&](const HttpRequest& request) { return AnswerLink(replies, outbox, request); }},
          {std::string(kTwilioPath),
           [&](const HttpRequest& request) { return AnswerTwilio(replies, outbox, request); }}};
}

}  // namespace hearth::server
