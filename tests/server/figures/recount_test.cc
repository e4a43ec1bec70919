// The figures of real homes, with a simulated team at work, against a count from the exports.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "alerting/episodes/steps.h"
#include "base/json.h"
#include "clients/import/import.h"
#include "hearth/v1/export.pb.h"
#include "hearth/v1/figures.pb.h"
#include "server/derived/home_writer.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

// Answers most of what is open, and now and then gives an outcome to what has ended.
void WorkSomeAlerts(const TestServer& server, std::mt19937& random) {
  for (const v1::Alert& alert : server.Alerts()) {
    if (alert.state() == v1::ALERT_STATE_CLOSED) continue;
    const uint64_t dice = random() % (alerting::IsActive(alert.state()) ? 5 : 100);
    v1::WorkAlertRequest request;
    request.set_alert(alert.id());
    if (dice < 2) {
      request.set_close(static_cast<v1::AlertOutcome>(1 + random() % 3));
      request.set_reason(static_cast<v1::OutcomeReason>(random() % 5));
    } else if (dice < 4) {
      request.set_acknowledge(true);
    } else {
      continue;
    }
    Must(server.client().Call<v1::Alert>(request));
  }
}

void SaveExport(const TestServer& server, const google::protobuf::Message& request,
                const std::filesystem::path& path) {
  std::ofstream file(path);
  v1::FilePart part;
  Must(
      server.client().Watch(request, part, [&] { return static_cast<bool>(file << part.text()); }));
}

int StatusOfRecount(std::string folder, std::string now) {
  std::string script = HEARTH_SOURCE "/tests/server/figures/recount.py";
  char* const words[] = {script.data(), folder.data(), now.data(), nullptr};
  pid_t child = 0;
  int status = posix_spawn(&child, words[0], nullptr, nullptr, words, environ);
  if (status == 0) waitpid(child, &status, 0);
  return status;
}

TEST(FiguresOfRealHomes, AgreeWithACountFromTheExports) {
  const std::filesystem::path homes = HEARTH_DATA "/tihm";
  if (!std::filesystem::is_directory(homes)) GTEST_SKIP() << "the real homes are not here";
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(homes))
    files.push_back(entry.path());
  std::ranges::sort(files);
  files.resize(14);

  const std::string now = "2019-07-10 12:00";
  TestServer server(Utc(now));
  Must(clients::ImportFiles(server.client(), files, {{{"--timezone", {"Europe/London"}}}}));
  std::mt19937 random(1);
  Must(server.server().Run({.until = Utc("2019-06-30 23:00"),
                            .progress = [&](double) { WorkSomeAlerts(server, random); }},
                           server.clock()));
  // The exports have whole days.
  for (const server::HomePtr& home : server.server().residents().List()) {
    Must(server.server().writer().Edit(home->resident.id(), [&](v1::Resident& resident) {
      resident.set_team(random() % 2 == 0 ? "north" : "south");
      *resident.mutable_monitoring_start_time() =
          ToProto(home->StartOf(home->DateOf(FromProto(resident.monitoring_start_time()))));
      return absl::OkStatus();
    }));
  }
  server.clock().Set(Utc(now));
  server.Restart();

  const TestFolder folder;
  for (const std::string month : {"2019-04", "2019-05", "2019-06"}) {
    std::ofstream(folder.path() / (month + ".json")) << ToJson(
        Must(server.Call<v1::GetFiguresResponse, v1::GetFiguresRequest>("month: '" + month + "'")));
  }
  SaveExport(server, v1::ExportAlertsRequest(), folder.path() / "alerts.csv");
  SaveExport(server, v1::ExportMeasuresRequest(), folder.path() / "measures.csv");
  EXPECT_EQ(StatusOfRecount(folder.path(), now), 0);
}

}  // namespace
}  // namespace hearth::testing
