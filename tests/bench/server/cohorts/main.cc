// Fits all five cohort models for fleets of made-up residents, and times the daily work.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>
#include <memory>
#include <random>
#include <vector>

#include "base/in_parallel.h"
#include "server/derived/cohorts/fleet_model.h"
#include "server/derived/home_writer.h"
#include "tests/alerting/behaviour/made_home.h"
#include "tests/server/test_server.h"

namespace hearth::server {
namespace {

using testing::Must;

// Of the whole process, so run one benchmark at a time for this figure.
void CountPeakMemory(benchmark::State& state) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

// One crowd without real groups, in which k-means converges slowest, and with features so weakly
// correlated that nearly all are kept.
FleetProfiles MadeProfiles(int residents) {
  std::mt19937_64 random(1);
  std::normal_distribution<float> noise;
  FleetProfiles fleet;
  for (int i = 0; i < residents; ++i) {
    auto home = std::make_shared<IndexedHome>();
    home->resident.set_id(fmt::format("made-{:06}", i));
    fleet.homes.push_back(home);
    v1::BusynessProfile& profile = fleet.profiles.emplace_back();
    const float level = 3 + noise(random) / 4;
    for (size_t f = 0; f < analytics::kFeatureCount; ++f) {
      const float usual = level + noise(random);
      for (auto* days : {profile.mutable_all_days(), profile.mutable_training_days(),
                         profile.mutable_test_days(), profile.mutable_recent_days(),
                         profile.mutable_earlier_days()}) {
        days->Add(std::exp(usual + noise(random) / 5));
      }
    }
  }
  return fleet;
}

void FiveModels(benchmark::State& state) {
  const FleetProfiles fleet = MadeProfiles(static_cast<int>(state.range(0)));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(BuildFleetModels(fleet, 0));
  CountPeakMemory(state);
}
BENCHMARK(FiveModels)
    ->RangeMultiplier(10)
    ->Range(100, 50000)
    ->Unit(benchmark::kMillisecond)
    ->MeasureProcessCPUTime()
    ->UseRealTime();

void StoreMadeFleet(Server& server, int residents, int days) {
  Must(InParallel(residents, [&](size_t i) {
    const alerting::MadeHome made{fmt::format("made-{:06}", i), i, [&](int) { return 1 + i % 5; }};
    v1::Resident resident = made.Resident();
    resident.set_monitoring(v1::MONITORING_NOT_STARTED);
    std::vector<Arrival> arrivals(1);
    arrivals[0].home = Must(server.residents().Create(resident));
    for (const Event& event : made.Events(days)) {
      arrivals[0].events.emplace_back(absl::ToUnixMillis(event.time), event.sensor, event.value);
    }
    return server.writer().Append(arrivals);
  }));
}

// Seconds for one request through gRPC, from a store that holds 12 weeks of each resident.
void Service(benchmark::State& state) {
  constexpr int kDays = kBaselineDays + 1;
  const testing::TestFolder folder;
  SimulatedClock clock(absl::FromCivil(alerting::kMadeStart + kDays + 1, absl::UTCTimeZone()));
  const auto server = Must(Server::Open({.data_dir = folder.path(), .temporary = true}, clock));
  const clients::Client client(server->Channel(), server->admin_token());
  StoreMadeFleet(*server, static_cast<int>(state.range(0)), kDays);

  const auto time = [&](const char* name, const auto& call) {
    const absl::Time start = absl::Now();
    Must(call());
    state.counters[name] = absl::ToDoubleSeconds(absl::Now() - start);
  };
  v1::ListCohortModelsRequest request;
  const auto list = [&] { return client.Call<v1::ListCohortModelsResponse>(request); };
  for ([[maybe_unused]] auto _ : state) {
    // This one also summarises every day, which a live service has done as the days went by.
    request.set_date(FormatDate(alerting::kMadeStart + (kDays - 2)));
    time("after_import", list);
    request.clear_date();
    time("new_day", list);
    time("repeat", list);
    clock.Set(clock.Now() + absl::Hours(1));
    time("recheck", list);
    time("members", [&] {
      return client.AllPages<v1::ListCohortMembersResponse>(v1::ListCohortMembersRequest());
    });
    time("learning", [&] { return client.Call<v1::LearningStudy>(v1::GetLearningStudyRequest()); });
  }
  CountPeakMemory(state);
}
BENCHMARK(Service)->Arg(1000)->Arg(10000)->Iterations(1)->Unit(benchmark::kSecond)->UseRealTime();

void Profile(benchmark::State& state) {
  const History history = alerting::MadeHome().Until(kBaselineDays);
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(ProfileOf(history, history.days.back().date));
}
BENCHMARK(Profile)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace hearth::server

BENCHMARK_MAIN();
