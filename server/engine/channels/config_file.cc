#include "server/engine/channels/config_file.h"

#include <fmt/format.h>

#include "base/enums.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/engine/channels/config_openid.h"
#include "server/engine/channels/config_recipients.h"
#include "server/engine/channels/config_section.h"

namespace hearth::server {
namespace {

// Long enough to see a message and answer it, and short against the hours a silence takes to show.
constexpr absl::Duration kUsualEscalation = absl::Minutes(15);
constexpr int kMostMinutes = 24 * 60;

absl::Duration ReadMinutes(ConfigSection& section, std::string_view key, absl::Duration usual) {
  const std::optional<int64_t> minutes = section.Integer(key);
  if (!minutes) return usual;
  if (*minutes < 1 || *minutes > kMostMinutes) {
    section.Refuse(key, fmt::format("{} must be from 1 to {}", key, kMostMinutes));
  }
  return absl::Minutes(*minutes);
}

alerting::Names ReadNames(ConfigSection& section, std::string_view key) {
  const std::vector<std::string> list = section.List(key);
  return {list.begin(), list.end()};
}

template <typename T>
std::optional<T> Checked(ConfigSection& section, std::string_view key, absl::StatusOr<T> value) {
  if (value.ok()) return *value;
  section.Refuse(key, std::string(value.status().message()));
  return std::nullopt;
}

void ReadFilters(ConfigSection& section, alerting::Route& route) {
  route.teams = ReadNames(section, "teams");
  route.residents = ReadNames(section, "residents");
  for (const std::string& word : section.List("categories")) {
    const int category = EnumValue(v1::AlertCategory_descriptor(), word);
    if (category == 0) section.Refuse("categories", "a category is behaviour, safety or equipment");
    route.categories.insert(static_cast<v1::AlertCategory>(category));
  }
  if (const std::string word = section.Text("min_severity"); !word.empty()) {
    const int severity = EnumValue(v1::AlertSeverity_descriptor(), word);
    if (severity == 0) section.Refuse("min_severity", "a severity is notice, warning or urgent");
    route.min_severity = static_cast<v1::AlertSeverity>(severity);
  }
}

void ReadHours(ConfigSection& section, alerting::Route& route) {
  if (const std::string name = section.Text("timezone"); !name.empty()) {
    route.zone = Checked(section, "timezone", LoadZone(name));
  }
  if (const std::string time = section.Text("digest"); !time.empty()) {
    route.digest = Checked(section, "digest", ParseClockTime(time));
  }
  const std::string span = section.Text("quiet_hours");
  if (span.empty()) return;
  const size_t dash = span.find('-');
  const auto start = ParseClockTime(span.substr(0, dash));
  const auto end = ParseClockTime(span.substr(dash + 1));
  if (!start.ok() || !end.ok() || *start == *end) {
    section.Refuse("quiet_hours", R"(quiet_hours must be two different times, as "21:00-07:00")");
    return;
  }
  route.quiet_hours = {*start, *end};
  if (route.digest && route.quiet_hours->Contains(*route.digest)) {
    section.Refuse("digest", "the digest falls inside the quiet hours");
  }
}

alerting::Names ReadContacts(ConfigSection& section, std::string_view key,
                             const alerting::Route& route, const alerting::DeliveryConfig& config) {
  alerting::Names names = ReadNames(section, key);
  for (const std::string& name : names) {
    const auto found = config.recipients.find(name);
    if (found == config.recipients.end()) {
      section.Refuse(key, fmt::format("there is no [recipients.{}]", name));
      continue;
    }
    const alerting::Audience audience = found->second.audience;
    const size_t most = audience == alerting::Audience::kResident ? 1 : SIZE_MAX;
    if (audience != alerting::Audience::kCarer &&
        (route.residents.empty() || route.residents.size() > most || !route.teams.empty())) {
      section.Refuse(key, fmt::format("\"{}\" is a {} and would be told about other people; give "
                                      "this route residents = [\"ID\"], and no teams",
                                      name, NameOf(audience)));
    }
  }
  return names;
}

absl::StatusOr<alerting::Route> ReadRoute(ConfigSection& section,
                                          const alerting::DeliveryConfig& config) {
  alerting::Route route{.name = section.name()};
  ReadFilters(section, route);
  ReadHours(section, route);
  route.to = ReadContacts(section, "to", route, config);
  if (route.to.empty()) section.Refuse("to", R"(a route needs to = ["RECIPIENT"])");
  route.escalate_to = ReadContacts(section, "escalate_to", route, config);

  constexpr std::string_view kAfter = "escalate_after_minutes";
  route.escalate_after = ReadMinutes(section, kAfter, kUsualEscalation);
  if (section.Has(kAfter) && route.escalate_to.empty()) {
    section.Refuse(kAfter, fmt::format("{} needs escalate_to", kAfter));
  }
  RETURN_IF_ERROR(section.Finish());
  return route;
}

absl::Status ReadChain(ConfigSection& section, alerting::ChainWaits& waits) {
  waits.step = ReadMinutes(section, "step_minutes", waits.step);
  waits.round = ReadMinutes(section, "round_minutes", waits.round);
  return section.Finish();
}

std::string ReadOwnUrl(ConfigSection& file, std::string_view key) {
  std::string url = file.Text(key);
  if (!url.empty() && !url.starts_with("https://") && !url.starts_with("http://")) {
    file.Refuse(key, fmt::format("{} must start https:// or http://", key));
  }
  if (url.ends_with('/')) url.pop_back();
  return url;
}

}  // namespace

absl::StatusOr<alerting::DeliveryConfig> LoadDeliveryConfig(const std::filesystem::path& file) {
  ASSIGN_OR_RETURN(ConfigSection top, ConfigSection::Open(file));
  alerting::DeliveryConfig config{.dashboard_url = ReadOwnUrl(top, "dashboard_url"),
                                  .public_url = ReadOwnUrl(top, "public_url")};
  if (config.public_url.empty()) config.public_url = config.dashboard_url;
  std::optional<ConfigSection> smtp = top.Table("smtp");
  std::optional<ConfigSection> twilio = top.Table("twilio");
  std::optional<ConfigSection> ntfy = top.Table("ntfy");
  std::optional<ConfigSection> chain = top.Table("chain");
  std::optional<ConfigSection> openid = top.Table("openid");
  std::vector<ConfigSection> recipients = top.Tables("recipients");
  std::vector<ConfigSection> routes = top.Tables("routes");
  RETURN_IF_ERROR(top.Finish());

  if (smtp) RETURN_IF_ERROR(ReadMailServer(*smtp, config));
  if (twilio) RETURN_IF_ERROR(ReadTwilio(*twilio, config));
  if (ntfy) RETURN_IF_ERROR(ReadNtfyServer(*ntfy, config));
  if (chain) RETURN_IF_ERROR(ReadChain(*chain, config.chain));
  if (openid) RETURN_IF_ERROR(ReadOpenId(*openid, config));
  for (ConfigSection& section : recipients) {
    ASSIGN_OR_RETURN(config.recipients[section.name()], ReadRecipient(section, config));
  }
  alerting::Names on_a_route;
  for (ConfigSection& section : routes) {
    ASSIGN_OR_RETURN(const alerting::Route route, ReadRoute(section, config));
    on_a_route.insert(route.to.begin(), route.to.end());
    on_a_route.insert(route.escalate_to.begin(), route.escalate_to.end());
    config.routes[route.name] = route;
  }
  for (ConfigSection& section : recipients) {
    if (on_a_route.contains(section.name())) continue;
    section.Refuse("", fmt::format("recipient \"{0}\" is on no route, and would never be told; add "
                                   "[routes.NAME] with to = [\"{0}\"]",
                                   section.name()));
  }
  RETURN_IF_ERROR(top.Mistake());
  return config;
}

}  // namespace hearth::server
