#include "clients/simulator/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "base/amounts.h"
#include "base/private_file.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/simulator/carers.h"
#include "clients/simulator/feed.h"

namespace hearth::clients {
namespace {

constexpr int64_t kMostSimulatedResidents = 1'000'000;
constexpr int64_t kMostSimulatedDays = 3660;
constexpr int kOneInHomesWithEveryDevice = 5;
constexpr absl::Duration kLiveTick = absl::Seconds(5);

absl::StatusOr<int64_t> IntegerWithin(const Arguments& arguments, std::string_view name,
                                      int64_t least, int64_t most) {
  const int64_t value = arguments.Integer(name);
  if (value >= least && value <= most) return value;
  return absl::InvalidArgumentError(
      fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
}

// The change of each resident from the first on.
absl::StatusOr<std::vector<const ChangeInfo*>> ChosenChanges(const Arguments& arguments,
                                                             int64_t residents) {
  std::vector<const ChangeInfo*> changes;
  if (!arguments.Has("--change")) {
    changes.resize(std::min<size_t>(kChanges.size(), (residents + 2) / 3));
    for (size_t i = 0; i < changes.size(); ++i) changes[i] = &kChanges[i];
  }
  for (const std::string& name : arguments.List("--change")) {
    const auto* info =
        std::ranges::find(kAllChanges, absl::AsciiStrToLower(name), &ChangeInfo::name);
    changes.push_back(info == kAllChanges.end() ? nullptr : info);
  }
  if (std::ssize(changes) <= residents) return changes;
  return absl::InvalidArgumentError(
      fmt::format("{0} changes need --residents {0} or more", changes.size()));
}

// Also tells the user which changes were written in.
absl::StatusOr<std::vector<SimulatedResident>> MakeFleet(const Arguments& arguments,
                                                         absl::TimeZone zone, absl::Time end) {
  ASSIGN_OR_RETURN(const int64_t count,
                   IntegerWithin(arguments, "--residents", 1, kMostSimulatedResidents));
  ASSIGN_OR_RETURN(const uint64_t seed, IntegerWithin(arguments, "--seed", 0, INT64_MAX));
  ASSIGN_OR_RETURN(const auto changes, ChosenChanges(arguments, count));
  std::vector<SimulatedResident> fleet(count, {.seed = seed, .zone = zone});
  for (int i = 0; i < count; ++i) {
    fleet[i].number = i + 1;
    fleet[i].has_every_device =
        fleet[i].number % kOneInHomesWithEveryDevice == 0 && !arguments.Has("--no-heartbeats");
  }
  for (size_t i = 0; i < changes.size(); ++i) {
    if (changes[i] == nullptr) continue;
    absl::Time start = UsualStart(changes[i]->change, end, zone);
    if (arguments.Has("--change-time")) {
      ASSIGN_OR_RETURN(start, ParseTime(arguments.Text("--change-time"), zone));
    }
    fleet[i].written = {changes[i]->change, start};
    fmt::print(stderr, "{}: {} from {} ({})\n", fleet[i].Id(), changes[i]->name,
               FormatLocal(start, zone), changes[i]->description);
  }
  return fleet;
}

absl::Status CreateFleet(const Client& client, const Feed& feed) {
  for (const SimulatedResident& resident : feed.residents) {
    const absl::Status created = CreateResident(client, resident.ToResident());
    if (!absl::IsAlreadyExists(created)) {
      RETURN_IF_ERROR(created);
      RETURN_IF_ERROR(PlanCalls(client, resident, feed.span.from));
    } else if (feed.span.from < feed.span.to) {
      // A second history would have its changes on other days, and the two would mix.
      return absl::AlreadyExistsError(
          fmt::format("{} exists already: choose another --seed, or carry on with --days 0 --live",
                      resident.Id()));
    }
  }
  return absl::OkStatus();
}

// Waits out a server that is away, and then sends what it missed.
absl::Status GoOnLive(const Client& client, const Feed& history) {
  fmt::print(stderr, "Sending live events. Stop with Ctrl-C.\n");
  Feed feed = {history.residents, history.span};
  feed.span.from = history.span.to;
  while (true) {
    absl::SleepFor(kLiveTick);
    feed.span.to = absl::Now();
    const absl::Status sent = SendFeed(feed, client, /*history=*/false).status();
    if (sent.ok()) {
      feed.span.from = feed.span.to;
    } else if (absl::IsUnavailable(sent)) {
      fmt::print(stderr, "{}; trying again\n", std::string(sent.message()));
    } else {
      return sent;
    }
  }
}

absl::StatusOr<int64_t> DeliverHistory(Feed feed, const std::optional<Client>& client) {
  ProgressBar bar("Simulating");
  feed.progress = [&bar](double fraction) { bar.Set(fraction); };
  if (!client) return WriteFeed(feed, stdout);
  RETURN_IF_ERROR(CreateFleet(*client, feed));
  return SendFeed(feed, *client, /*history=*/true);
}

// What became of each call, to score verdicts against.
absl::Status WriteTrueCalls(const Feed& feed, const std::string& path) {
  const auto stamp = [](absl::Time time) {
    return absl::FormatTime("%FT%TZ", time, absl::UTCTimeZone());
  };
  std::string csv = "resident,planned,arrival,minutes\n";
  for (const SimulatedResident& resident : feed.residents) {
    for (absl::CivilDay day = absl::ToCivilDay(feed.span.from, resident.zone);
         day <= absl::ToCivilDay(feed.span.to, resident.zone); ++day) {
      for (const SimulatedCall& call : CallsOn(resident, day)) {
        if (call.planned_start < feed.span.from || call.planned_start >= feed.span.to) continue;
        csv += fmt::format("{},{},{}\n", resident.Id(), stamp(call.planned_start),
                           call.came ? fmt::format("{},{:.1f}", stamp(call.arrival),
                                                   absl::ToDoubleMinutes(call.length))
                                     : ",");
      }
    }
  }
  return WritePrivateFile(path, csv);
}

absl::Status Simulate(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const bool live = arguments.Has("--live");
  if (live && (!arguments.Has("--server") || arguments.Has("--until"))) {
    return absl::InvalidArgumentError("--live needs --server, and cannot go with --until");
  }
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(arguments.Text("--timezone")));
  ASSIGN_OR_RETURN(const int64_t days, IntegerWithin(arguments, "--days", 0, kMostSimulatedDays));
  absl::Time end = absl::Now();
  if (arguments.Has("--until")) {
    ASSIGN_OR_RETURN(end, ParseTime(arguments.Text("--until"), zone));
  }
  const absl::Time start = end - days * absl::Hours(24);
  if (start < absl::UnixEpoch()) return absl::InvalidArgumentError("--until is too long ago");
  std::optional<Client> client;
  if (arguments.Has("--server")) {
    ASSIGN_OR_RETURN(client, Connect(arguments));
  }

  ASSIGN_OR_RETURN(const std::vector<SimulatedResident> fleet, MakeFleet(arguments, zone, end));
  const Feed feed = {fleet, {start, end, !arguments.Has("--no-heartbeats")}};
  if (arguments.Has("--true-calls")) {
    RETURN_IF_ERROR(WriteTrueCalls(feed, arguments.Text("--true-calls")));
  }
  ASSIGN_OR_RETURN(const int64_t events, DeliverHistory(feed, client));
  fmt::print(stderr, "Simulated {} events for {} in {}, from {} to {}.\n", events,
             FormatCount(std::ssize(fleet), "resident"), zone.name(), FormatLocal(start, zone),
             FormatLocal(end, zone));
  return live && client ? GoOnLive(*client, feed) : absl::OkStatus();
}

}  // namespace

std::vector<Command> SimulatorCommands() {
  std::vector<std::string> changes = {"none"};
  for (const ChangeInfo& info : kAllChanges) changes.emplace_back(info.name);
  std::vector<Option> options = {
      {"--residents", "How many residents", Option::kInteger, "12"},
      {"--days", "Days of history", Option::kInteger, "126"},
      {"--seed", "The same seed gives the same residents", Option::kInteger, "1"},
      {"--timezone", "The homes' IANA zone", Option::kText, "Europe/London"},
      {"--until", "The end of the history (default: now)"},
      {"--change",
       "A change for the first resident, then the second, and so on (default: a third of them get "
       "one, twelve at most)",
       Option::kList, "", changes},
      {"--change-time", "When the changes start (default: long enough before the end to show)"},
      {"--true-calls", "Write what became of each care call to this CSV file"},
      {"--no-heartbeats", "Send only activations and their ends", Option::kFlag},
      {"--live", "After the history, go on sending events as they happen", Option::kFlag},
  };
  for (Option& option : ServerOptions()) {
    // Simulated residents reach a server only when the user names it.
    if (option.name == "--server")
      option = {"--server",
                "Send to this HOST:PORT, or several with commas between, and write no CSV"};
    options.push_back(std::move(option));
  }
  return {{.name = "simulate",
           .help = "Make up residents with known changes, as CSV or on a server",
           .needs = Needs::kNothing,
           .options = std::move(options),
           .run = Simulate}};
}

}  // namespace hearth::clients
