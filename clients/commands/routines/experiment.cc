#include "clients/commands/routines/experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_split.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/import/import.h"
#include "clients/import/text.h"
#include "hearth/v1/event.pb.h"
#include "hearth/v1/resident.pb.h"
#include "hearth/v1/routine.pb.h"

namespace hearth::clients {
namespace {

// The paper's test period: "days 53 to 81", which it counts as 28 days.
constexpr int kFirstTestDay = 53;
constexpr int kTestDays = 28;
constexpr absl::Duration kLabelTolerance = absl::Minutes(5);
// No log names a room so, which leaves just the chosen sensors in it.
constexpr char kExperimentRoom[] = "Kitchen of the experiment";

struct TimeSpan {
  absl::Time start;
  absl::Time end;
};

bool NearlyOverlap(const TimeSpan& a, const TimeSpan& b) {
  return a.start <= b.end + kLabelTolerance && b.start <= a.end + kLabelTolerance;
}

bool NearlyEqual(const TimeSpan& a, const TimeSpan& b) {
  return absl::AbsDuration(a.start - b.start) <= kLabelTolerance &&
         absl::AbsDuration(a.end - b.end) <= kLabelTolerance;
}

// Reads rows such as "2010-11-04 08:11:09.966157 M018 ON Meal_Preparation begin".
absl::StatusOr<std::vector<TimeSpan>> ReadKitchenLabels(const std::string& path,
                                                        absl::TimeZone zone) {
  std::vector<TimeSpan> activities;
  std::map<std::string, absl::Time> begun;
  RETURN_IF_ERROR(ForEachText({.name = path}, [&](Lines& lines) {
    for (std::string_view line; lines.Next(line);) {
      lines.Stream();
      if (line.find('_') == std::string_view::npos) continue;
      const std::vector<std::string> words =
          absl::StrSplit(std::string(line), absl::ByAnyChar(" \t"), absl::SkipEmpty());
      if (words.size() != 6 || (words[4] != "Meal_Preparation" && words[4] != "Wash_Dishes")) {
        continue;
      }
      absl::Time time;
      if (!absl::ParseTime("%Y-%m-%d %H:%M:%E*S", words[0] + " " + words[1], zone, &time,
                           nullptr)) {
        lines.Fail("a labelled row does not start with a date and time");
      } else if (words[5] == "begin") {
        begun[words[4]] = time;
      } else if (const auto start = begun.extract(words[4])) {
        activities.push_back({start.mapped(), time});
      }
    }
    return lines.status();
  }));
  return activities;
}

// Puts the chosen sensors of the log's one home in a room of their own.
absl::StatusOr<v1::Resident> SetUpKitchen(const Client& client, std::vector<std::string> sensors) {
  ASSIGN_OR_RETURN(const auto homes,
                   client.Call<v1::ListResidentsResponse>(v1::ListResidentsRequest()));
  if (homes.residents_size() != 1) return absl::InvalidArgumentError("the log must be of one home");
  if (sensors.empty()) sensors = {"M015", "M016", "M017", "M018", "M019"};
  v1::UpdateResidentRequest request;
  request.mutable_resident()->set_id(homes.residents(0).id());
  for (const std::string& name : sensors) {
    const auto& known = homes.residents(0).sensors();
    if (std::ranges::find(known, name, &v1::Sensor::name) == known.end()) {
      return absl::NotFoundError(
          fmt::format("the log has no sensor {}: name its kitchen's with --sensor", name));
    }
    v1::Sensor& sensor = *request.mutable_resident()->add_sensors();
    sensor.set_name(name);
    sensor.set_room(kExperimentRoom);
  }
  return client.Call<v1::Resident>(request);
}

absl::StatusOr<absl::Time> FirstEventTime(const Client& client, const std::string& resident) {
  v1::ListEventsRequest request;
  request.set_resident(resident);
  request.set_page_size(1);
  ASSIGN_OR_RETURN(const auto page, client.Call<v1::ListEventsResponse>(request));
  if (page.events().empty()) return absl::InvalidArgumentError("the log has no events");
  return FromProto(page.events(0).time());
}

absl::StatusOr<std::vector<TimeSpan>> KitchenClusters(const Client& client,
                                                      const std::string& resident,
                                                      const v1::Period& period) {
  v1::ListTemporalClustersRequest request;
  request.set_resident(resident);
  request.set_room(kExperimentRoom);
  request.set_start_date(period.start_date());
  request.set_end_date(period.end_date());
  std::vector<TimeSpan> clusters;
  RETURN_IF_ERROR(client.ForEachPage<v1::ListTemporalClustersResponse>(request, [&](auto& page) {
    for (const v1::RoomClusters& day : page.rooms()) {
      for (const v1::TemporalCluster& cluster : day.clusters()) {
        clusters.push_back({FromProto(cluster.start_time()), FromProto(cluster.end_time())});
      }
    }
  }));
  return clusters;
}

// How many of `spans` are `related` to one of `others`.
int CountRelated(const std::vector<TimeSpan>& spans, const std::vector<TimeSpan>& others,
                 bool (*related)(const TimeSpan&, const TimeSpan&)) {
  return static_cast<int>(std::ranges::count_if(spans, [&](const TimeSpan& span) {
    return std::ranges::any_of(others, [&](const TimeSpan& other) { return related(span, other); });
  }));
}

void PrintExperiment(const v1::RoutineExperiment& result) {
  const auto share = [](int part, int whole) {
    return fmt::format("{} of {} ({:.0f}%)", part, whole, 100.0 * part / std::max(whole, 1));
  };
  fmt::print("The kitchen from {} to {}\n", result.period().start_date(),
             result.period().end_date());
  PrintTable({"Result", "This log", "The paper, on Aruba"},
             {{"Temporal clusters", fmt::to_string(result.clusters()), "454"},
              {"Clusters without a label", share(result.unlabelled_clusters(), result.clusters()),
               "211 of 454 (46%)"},
              {"Activities within 5 minutes of a cluster",
               share(result.activities_found(), result.activities()), "100%"},
              {"Activities matched at both ends",
               share(result.activities_matched(), result.activities()), "not stated"}});
}

absl::Status RunExperiment(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  ASSIGN_OR_RETURN(const auto service, invocation.start_local_service());
  const Client client = service->client();
  RETURN_IF_ERROR(ImportFiles(client, arguments.List("LOG"), arguments).status());
  ASSIGN_OR_RETURN(const v1::Resident home, SetUpKitchen(client, arguments.List("--sensor")));
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(home.timezone()));
  ASSIGN_OR_RETURN(const absl::Time opening, FirstEventTime(client, home.id()));
  const absl::CivilDay first = absl::ToCivilDay(opening, zone) + (kFirstTestDay - 1);
  const absl::CivilDay last = first + (kTestDays - 1);

  v1::RoutineExperiment result;
  result.mutable_period()->set_start_date(FormatDate(first));
  result.mutable_period()->set_end_date(FormatDate(last));
  ASSIGN_OR_RETURN(auto activities, ReadKitchenLabels(arguments.Text("LOG"), zone));
  std::erase_if(activities, [&](const TimeSpan& activity) {
    const absl::CivilDay date = absl::ToCivilDay(activity.start, zone);
    return date < first || date > last;
  });
  if (activities.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("the log labels no Meal_Preparation or Wash_Dishes from {} to {}",
                    FormatDate(first), FormatDate(last)));
  }
  ASSIGN_OR_RETURN(const auto clusters, KitchenClusters(client, home.id(), result.period()));
  result.set_clusters(static_cast<int>(clusters.size()));
  result.set_unlabelled_clusters(result.clusters() -
                                 CountRelated(clusters, activities, NearlyOverlap));
  result.set_activities(static_cast<int>(activities.size()));
  result.set_activities_found(CountRelated(activities, clusters, NearlyOverlap));
  result.set_activities_matched(CountRelated(activities, clusters, NearlyEqual));
  if (!PrintedAsJson(invocation, result)) PrintExperiment(result);
  return absl::OkStatus();
}

}  // namespace

Command ArubaExperimentCommand() {
  std::vector<Option> options = {
      {"LOG", "The raw CASAS Aruba log, with its activity labels"},
      {"--sensor", "A kitchen sensor; repeat for more (default: M015 to M019)", Option::kList},
      {"--json", "Print JSON", Option::kFlag}};
  for (Option& option : FileOptions()) options.push_back(std::move(option));
  return {"routines experiment", "Run the first paper's experiment on the Aruba log",
          Needs::kNothing, std::move(options), RunExperiment};
}

}  // namespace hearth::clients
