#include "tests/bench/service/fleet.h"

#include <fmt/core.h>
#include <prometheus/registry.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <mutex>
#include <utility>

#include "absl/time/clock.h"
#include "base/times.h"
#include "clients/simulator/feed.h"
#include "home/days/history.h"
#include "server/app/data_folder.h"
#include "server/app/server.h"
#include "server/storage/store.h"
#include "tests/bench/service/writers.h"

namespace hearth::bench {
namespace {

// Simulating takes longer than storing, so homes share this many lives.
constexpr int kDistinctLives = 500;
constexpr absl::Duration kOneDay = absl::Hours(24);
// 06:00 in all homes at once.
const absl::Time kMorning = absl::FromCivil(absl::CivilHour(2026, 3, 3, 6), absl::UTCTimeZone());
const absl::Time kLoadedUntil = kMorning - absl::Minutes(3);

std::string HomeId(int number) { return fmt::format("simulated-{:06}", number); }

// One in 25 has a change of habits.
clients::SimulatedResident LifeOf(int number) {
  clients::SimulatedResident life{.number = number % kDistinctLives, .zone = absl::UTCTimeZone()};
  if (life.number % 25 == 24) {
    const auto change = static_cast<clients::Change>(life.number / 25 % 6);
    life.written = {change, UsualStart(change, kMorning, life.zone)};
  }
  return life;
}

absl::Status CreateHome(const clients::Client& client, int number) {
  v1::Resident resident = LifeOf(number).ToResident();
  resident.set_id(HomeId(number));
  resident.set_monitoring(v1::MONITORING_ON);
  return CreateResident(client, resident);
}

absl::StatusOr<int64_t> SendSpan(const clients::Client& client, int homes, absl::Time from,
                                 absl::Time to) {
  std::mutex mutex;
  absl::Status status;
  int64_t stored = 0;
  tbb::parallel_for(0, std::min(homes, kDistinctLives), [&](int life) {
    v1::IngestEventsRequest request;
    request.set_history(true);
    v1::PackedEvents& packed = *request.add_packed();
    for (const auto& sensor : clients::kSimulatedSensors)
      packed.add_sensors(std::string(sensor.name));
    int64_t before = 0;
    for (const auto& event : SimulateEvents(LifeOf(life), {from, to, /*heartbeats=*/false})) {
      const int64_t millis = absl::ToUnixMillis(event.time);
      packed.add_steps(millis - std::exchange(before, millis));
      packed.add_sensor_indexes(event.sensor);
      packed.add_values(event.value);
    }
    for (int number = life; number < homes; number += kDistinctLives) {
      request.set_resident(HomeId(number));
      const auto response = client.Call<v1::IngestEventsResponse>(request);
      const std::lock_guard lock(mutex);
      status.Update(response.status());
      if (response.ok()) stored += response->stored();
    }
  });
  RETURN_IF_ERROR(status);
  return stored;
}

class ShiftedClock : public Clock {
 public:
  explicit ShiftedClock(absl::Duration offset) : offset_(offset) {}
  absl::Time Now() const override { return absl::Now() + offset_; }

 private:
  absl::Duration offset_;
};

void WaitForEndOfInput() { std::cin.ignore(std::numeric_limits<std::streamsize>::max()); }

}  // namespace

absl::Status LoadFleet(const std::filesystem::path& data_dir, int homes) {
  SimulatedClock clock(kMorning - kOneDay);
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
  const clients::Client client(server->Channel(), server->admin_token());
  for (int number = 0; number < homes; ++number) RETURN_IF_ERROR(CreateHome(client, number));
  int64_t events = 0;
  const absl::Time start = absl::Now();
  for (int weeks = kEvaluatedDays / 7; weeks > 0; weeks -= 4) {
    const absl::Time from = clock.Now() - weeks * 7 * kOneDay;
    ASSIGN_OR_RETURN(const int64_t some, SendSpan(client, homes, from, from + 28 * kOneDay));
    events += some;
  }
  fmt::print("{} homes, {} events ({} a day): stored in {:.0f} s\n", homes, events,
             events / homes / kEvaluatedDays, absl::ToDoubleSeconds(absl::Now() - start));
  return absl::OkStatus();
}

absl::Status AddLastDay(const std::filesystem::path& data_dir, int homes) {
  const SimulatedClock clock(kLoadedUntil);
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
  const clients::Client client(server->Channel(), server->admin_token());
  return SendSpan(client, homes, kMorning - kOneDay, kLoadedUntil).status();
}

absl::Status Settle(const std::filesystem::path& data_dir) {
  ASSIGN_OR_RETURN(const auto store, server::Store::Open(data_dir / server::kStoreFolder, {}));
  for (uint64_t size = 0; std::exchange(size, store->SizeOnDisk()) != size;) {
    absl::SleepFor(absl::Seconds(2));
  }
  return absl::OkStatus();
}

absl::Status CopyHomes(const std::filesystem::path& data_dir, int made, int homes) {
  {
    const SimulatedClock clock(kMorning - kOneDay);
    ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
    const clients::Client client(server->Channel(), server->admin_token());
    for (int number = made; number < homes; ++number) RETURN_IF_ERROR(CreateHome(client, number));
  }
  ASSIGN_OR_RETURN(const auto store, server::Store::Open(data_dir / server::kStoreFolder, {}));
  using enum server::Table;
  for (const server::Table table : {kAsOf, kDay, kDayDetail, kOutages, kEvents, kProgress}) {
    for (int number = made; number < homes; ++number) {
      const server::Key from = server::Key(table).Add(HomeId(number % made));
      const std::string to = server::Key(table).Add(HomeId(number)).bytes();
      server::Batch batch;
      RETURN_IF_ERROR(store->Scan({from}, [&](std::string_view key, std::string_view value) {
        batch.Put(to + std::string(key.substr(to.size())), std::string(value));
        return true;
      }));
      RETURN_IF_ERROR(store->Write(batch, server::Durability::kUnsynced));
    }
  }
  return absl::OkStatus();
}

absl::Status FillFleet(const std::string& address, const std::string& token, int homes, int weeks) {
  // Callers mostly wait for the database, and those that wait together share a commit.
  constexpr int kCallers = 16;
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, kCallers);
  const clients::Client client(address, token);
  return tbb::task_arena(kCallers).execute([&] {
    std::vector<absl::Status> created(homes);
    tbb::parallel_for(0, homes, [&](int number) { created[number] = CreateHome(client, number); });
    for (const absl::Status& status : created) RETURN_IF_ERROR(status);
    const absl::Time now = absl::Now();
    for (absl::Time from = now - weeks * 7 * kOneDay; from < now; from += 28 * kOneDay) {
      RETURN_IF_ERROR(SendSpan(client, homes, from, std::min(now, from + 28 * kOneDay)).status());
    }
    return absl::OkStatus();
  });
}

absl::Status ServeFleet(const std::filesystem::path& data_dir, int lead,
                        const std::filesystem::path& config_file) {
  const absl::Duration offset = kMorning - absl::Seconds(lead) - absl::Now();
  const ShiftedClock clock(offset);
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({data_dir, config_file}, clock));
  const server::Listener any = {"127.0.0.1"};
  ASSIGN_OR_RETURN(const auto ports, server->Serve({any, any, any}, {}));
  fmt::print("{} {} {} {} {}\n", ports.grpc.Address(), ports.http.Address(),
             ports.metrics.Address(), absl::ToInt64Milliseconds(offset),
             absl::ToUnixSeconds(kMorning));
  std::fflush(stdout);
  for (std::string name; std::getline(std::cin, name); std::fflush(stdout)) {
    for (const prometheus::MetricFamily& family : server->metrics().Collect()) {
      if (family.name == name) fmt::print("{}\n", family.metric.at(0).gauge.value);
    }
  }
  return absl::OkStatus();
}

absl::Status FeedFleet(const std::string& address, const std::string& token, int homes,
                       int64_t clock_offset_millis, double rate) {
  const auto ended = std::async(std::launch::async, WaitForEndOfInput);
  int64_t sent = 0;
  size_t early = 0;
  const auto fill = [&](int, v1::IngestEventsRequest& request) {
    const absl::Time now = absl::Now() + absl::Milliseconds(clock_offset_millis);
    if (now < kMorning) ++early;
    v1::Event& event = *request.add_events();
    event.set_resident(HomeId(static_cast<int>(sent % homes)));
    event.set_sensor(std::string(clients::kSimulatedSensors[sent++ / homes % 5].name));
    *event.mutable_time() = ToProto(now);
  };
  const auto is_done = [&] {
    return ended.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  std::vector<double> latencies = RunWriters({address, token, 256, true, rate, fill, is_done});
  for (const auto part : {std::span(latencies).first(early), std::span(latencies).subspan(early)}) {
    if (part.empty()) continue;
    std::ranges::sort(part);
    const auto at = [&](double share) {
      return 1000 * part[static_cast<size_t>(share * static_cast<double>(part.size() - 1))];
    };
    fmt::print("{} events: median {:.1f} ms, p99 {:.1f} ms, worst {:.0f} ms\n", part.size(),
               at(0.5), at(0.99), at(1));
  }
  return absl::OkStatus();
}

}  // namespace hearth::bench
