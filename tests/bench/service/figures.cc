#include "tests/bench/service/figures.h"

#include <fmt/core.h>

#include "base/times.h"
#include "clients/cli/client.h"
#include "hearth/v1/figures.pb.h"
#include "server/app/server.h"
#include "server/derived/home_writer.h"
#include "server/engine/alerts/alert_desk.h"
#include "tests/bench/service/fleet.h"

namespace hearth::bench {
namespace {

// The last whole month of LoadFleet's history.
const absl::Time kFiguresMonth = absl::FromCivil(absl::CivilMonth(2026, 2), absl::UTCTimeZone());
constexpr int kTeams = 20;
// Several times what real homes have.
constexpr int kAlertsOfHome = 10;

// Has every home monitored through the month, with alerts, of which one is closed.
absl::Status LiveTheMonth(const std::filesystem::path& data_dir) {
  SimulatedClock clock(kFiguresMonth);
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
  int number = 0;
  for (const server::HomePtr& home : server->residents().List()) {
    const auto monitor = [&](v1::Resident& resident) {
      resident.set_team(fmt::format("team {}", number % kTeams));
      *resident.mutable_monitoring_start_time() = ToProto(kFiguresMonth);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(server->writer().Edit(home->resident.id(), monitor).status());
    clock.Set(kFiguresMonth + absl::Minutes(++number * 37 % (27 * 24 * 60)));
    const std::vector<alerting::EpisodeStep> steps(
        kAlertsOfHome, {.finding = {.category = v1::ALERT_CATEGORY_SAFETY,
                                    .kind = "DOOR_LEFT_OPEN",
                                    .severity = v1::ALERT_SEVERITY_WARNING}});
    RETURN_IF_ERROR(server->desk().Report(&home->resident, steps));
    const auto close = [&](v1::Alert& alert) {
      v1::WorkAlertRequest request;
      request.set_close(v1::ALERT_OUTCOME_REAL);
      return alerting::Work(request, "simulated", clock.Now() + absl::Minutes(number % 60), alert);
    };
    RETURN_IF_ERROR(
        server->desk().Edit(std::to_string(server->alerts().last_number()), close).status());
  }
  return absl::OkStatus();
}

// As a service that has been running has done, day by day.
absl::Status Summarise(const std::filesystem::path& data_dir, const Clock& clock) {
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
  v1::GetFiguresRequest request;
  request.set_month("2026-02");
  const absl::Time start = absl::Now();
  const clients::Client client(server->Channel(), server->admin_token());
  RETURN_IF_ERROR(client.Call<v1::GetFiguresResponse>(request).status());
  fmt::print("With no day summarised yet: {:.0f} s\n", absl::ToDoubleSeconds(absl::Now() - start));
  return absl::OkStatus();
}

}  // namespace

absl::Status TimeFigures(const std::filesystem::path& data_dir, int homes) {
  RETURN_IF_ERROR(LoadFleet(data_dir, homes));
  RETURN_IF_ERROR(LiveTheMonth(data_dir));
  const SimulatedClock clock(kFiguresMonth + absl::Hours(29 * 24 + 12));
  RETURN_IF_ERROR(Summarise(data_dir, clock));
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
  const clients::Client client(server->Channel(), server->admin_token());
  for (const auto& [what, team] :
       {std::pair("First after a restart", ""), {"Again", ""}, {"One team", "team 0"}}) {
    v1::GetFiguresRequest request;
    request.set_month("2026-02");
    request.set_team(team);
    const absl::Time start = absl::Now();
    ASSIGN_OR_RETURN(const auto figures, client.Call<v1::GetFiguresResponse>(request));
    fmt::print("{}: {:.0f} ms for {} residents, {} alerts and {:.0f} hours seen\n", what,
               absl::ToDoubleMilliseconds(absl::Now() - start), figures.total().residents(),
               figures.total().alerts(), figures.total().seen_hours());
  }
  return absl::OkStatus();
}

}  // namespace hearth::bench
