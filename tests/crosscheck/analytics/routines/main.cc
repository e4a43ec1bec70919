// Runs one step of the routine analysis on JSON from standard input, for
// tests/crosscheck/routines.py and tests/bench/routines.py. Every answer carries the fastest time
// of `repeats` runs.
#include <algorithm>
#include <chrono>
#include <exception>
#include <iostream>
#include <nlohmann/json.hpp>

#include "analytics/embedding/trustworthiness.h"
#include "analytics/embedding/tsne.h"
#include "analytics/embedding/umap.h"
#include "analytics/routines/cluster_features.h"
#include "analytics/routines/temporal_clusters.h"

namespace hearth::analytics {
namespace {

using nlohmann::json;

template <typename Step>
auto Timed(const json& request, json& answer, Step step) {
  std::chrono::duration<double> fastest = std::chrono::hours(1);
  for (int left = request.value("repeats", 1);;) {
    const auto start = std::chrono::steady_clock::now();
    auto result = step();
    fastest = std::min<decltype(fastest)>(fastest, std::chrono::steady_clock::now() - start);
    answer["seconds"] = fastest.count();
    if (--left <= 0) return result;
  }
}

// "days" holds lists of seconds after midnight.
void Clusters(const json& request, json& answer) {
  constexpr absl::Time kMidnight = absl::UnixEpoch();
  std::vector<std::vector<absl::Time>> days;
  for (const json& day : request.at("days")) {
    days.emplace_back();
    for (const double second : day) days.back().push_back(kMidnight + absl::Seconds(second));
  }
  const auto found = Timed(request, answer, [&] {
    std::vector<std::vector<TemporalCluster>> clusters;
    clusters.reserve(days.size());
    for (const auto& day : days) {
      clusters.push_back(FindTemporalClusters(day, kMidnight, kMidnight + absl::Hours(24)));
    }
    return clusters;
  });
  for (const auto& day : found) {
    json& rows = answer["days"].emplace_back(json::array());
    for (const auto& cluster : day) rows.push_back({cluster.begin, cluster.end, cluster.variance});
  }
}

// "clusters" holds rows of start minute, seconds, variance and the sensors' counts.
void Features(const json& request, json& answer) {
  RoomDays room;
  for (const std::vector<float> row : request.at("clusters")) {
    room.sensors = row.size() - 3;
    room.clusters.push_back({static_cast<int>(row[0]), row[1], row[2]});
    room.activations.insert(room.activations.end(), row.begin() + 3, row.end());
  }
  answer["values"] = Timed(request, answer, [&] { return ClusterFeatures(room); }).values;
}

void Embed(const std::string& step, const json& request, json& answer) {
  const Points points{request.at("dimensions"), request.at("values")};
  if (step == "graph") {
    const Graph graph =
        Timed(request, answer, [&] { return FuzzyGraph(points, UmapOptions().neighbours); });
    answer["starts"] = graph.starts;
    answer["targets"] = graph.targets;
    answer["weights"] = graph.weights;
    return;
  }
  const Layout layout =
      Timed(request, answer, [&] { return step == "tsne" ? Tsne(points) : Umap(points); });
  answer["layout"] = {layout.x, layout.y};
  answer["trustworthiness"] = Trustworthiness(points, layout);
}

}  // namespace
}  // namespace hearth::analytics

int main() try {
  const auto request = nlohmann::json::parse(std::cin);
  const std::string step = request.at("step");
  nlohmann::json answer;
  if (step == "clusters") {
    hearth::analytics::Clusters(request, answer);
  } else if (step == "features") {
    hearth::analytics::Features(request, answer);
  } else {
    hearth::analytics::Embed(step, request, answer);
  }
  std::cout << answer << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
