#include "server/engine/channels/config_openid.h"

#include "alerting/routing/openid_provider.h"
#include "base/enums.h"
#include "base/status_macros.h"
#include "server/engine/channels/url.h"

namespace hearth::server {
namespace {

absl::StatusOr<alerting::OpenIdProvider::Grant> ReadGrant(ConfigSection& section) {
  alerting::OpenIdProvider::Grant grant{
      .when = section.List("when"),
      .role = static_cast<v1::Role>(EnumValue(v1::Role_descriptor(), section.Text("role"))),
      .teams = section.List("teams"),
      .all_teams = section.Flag("all_teams").value_or(false)};
  if (grant.when.empty()) section.Refuse("when", R"(a grant needs when = "VALUE OF A CLAIM")");
  const bool has_caseload = grant.role == v1::ROLE_COORDINATOR || grant.role == v1::ROLE_VIEWER;
  if (!has_caseload && grant.role != v1::ROLE_ADMINISTRATOR) {
    section.Refuse("role", "a grant's role is administrator, coordinator or viewer");
  } else if (int{grant.all_teams} + int{!grant.teams.empty()} != int{has_caseload}) {
    section.Refuse("teams",
                   "a coordinator's or viewer's grant has either teams or all_teams = true, and an "
                   "administrator's has neither");
  }
  RETURN_IF_ERROR(section.Finish());
  return grant;
}

}  // namespace

absl::Status ReadOpenId(ConfigSection& section, alerting::DeliveryConfig& config) {
  alerting::OpenIdProvider provider{
      .issuer = section.Text("issuer"),
      .client_id = section.Text("client_id"),
      .client_secret = section.Secret("client_secret"),
      .ca_file = section.Path("ca_file"),
      .redirect_uri = config.dashboard_url + "/",
      .label = section.Text("label"),
      .scopes = section.List("scopes"),
      .claims = section.List("claims"),
      .always_checks_second_factor = section.Flag("always_checks_second_factor").value_or(false)};
  if (provider.label.empty()) provider.label = "your work account";
  if (provider.claims.empty()) provider.claims = {"roles"};
  if (!Url::Parse(provider.issuer).IsSafeHttp()) {
    section.Refuse("issuer", "issuer must be the provider's URL, which starts https://");
  }
  if (provider.client_id.empty()) section.Refuse("client_id", "[openid] needs a client_id");
  if (!Url::Parse(config.dashboard_url).IsSafeHttp()) {
    section.Refuse("", "[openid] needs a dashboard_url that starts https://, to come back to");
  }
  std::vector<ConfigSection> grants = section.Tables("grants");
  if (grants.empty()) section.Refuse("", "nobody could sign in; add an [openid.grants.NAME]");
  RETURN_IF_ERROR(section.Finish());
  for (ConfigSection& grant : grants) {
    ASSIGN_OR_RETURN(provider.grants.emplace_back(), ReadGrant(grant));
  }
  config.openid = std::make_shared<const alerting::OpenIdProvider>(std::move(provider));
  return absl::OkStatus();
}

}  // namespace hearth::server
