#include "clients/commands/routines/routine_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "base/enums.h"
#include "base/times.h"
#include "base/weekdays.h"
#include "clients/cli/output.h"

namespace hearth::clients {
namespace {

using Texts = std::vector<std::string>;

// Three plots fit in 100 columns. A character is about twice as tall as it is wide.
constexpr int kPlotsInRow = 3;
constexpr int kPlotWidth = 31;
constexpr int kPlotHeight = 15;
constexpr size_t kPeriodsInTable = 8;

std::string ScoreText(bool known, double score) {
  return known ? fmt::format("{:.2f}", score) : "";
}

std::string PeriodName(int period) { return fmt::format("P{}", period + 1); }

// The blob's mark in a plot.
std::string BlobMark(int blob) {
  constexpr std::string_view kMarks = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  return {blob < std::ssize(kMarks) ? kMarks[blob] : '*'};
}

// One for each period: that of all its days, or of the weekday that was mapped.
std::vector<const v1::RoutinePanel*> WholePanels(const v1::RoutineProfile& profile) {
  std::vector<const v1::RoutinePanel*> panels;
  for (const v1::RoutinePanel& panel : profile.panels()) {
    if (panel.weekday() == profile.panels(0).weekday()) panels.push_back(&panel);
  }
  return panels;
}

void PrintPeriods(const v1::RoutineProfile& profile, bool mapped) {
  const int weekday = profile.panels(0).weekday();
  fmt::print("{}, {}\n", profile.room().empty() ? "No room" : Printable(profile.room()),
             weekday == 0 ? "all days" : WeekdayName(weekday) + "s");
  Texts header = {"Period", "From", "To", "Days observed", "Clusters", "Regularity"};
  if (mapped) header.emplace_back("Dispersion");
  std::vector<Texts> rows;
  for (const v1::RoutinePanel* panel : WholePanels(profile)) {
    const v1::Period& period = profile.periods(panel->period());
    rows.push_back({PeriodName(panel->period()), period.start_date(), period.end_date(),
                    fmt::to_string(panel->observed_days()), fmt::to_string(panel->clusters()),
                    ScoreText(panel->has_regularity(), panel->regularity())});
    if (mapped) rows.back().push_back(ScoreText(panel->has_dispersion(), panel->dispersion()));
  }
  PrintTable(header, rows);
  if (std::ranges::none_of(profile.panels(), &v1::RoutinePanel::has_regularity)) return;
  fmt::print("Regularity is 1 when all days are alike.{}\n",
             mapped ? " Dispersion is 0 when all visits are of one kind." : "");
}

Texts PlotPeriod(const v1::RoutineMap& map, int index, bool tsne) {
  const v1::Period& period = map.profile().periods(index);
  Texts lines(kPlotHeight, std::string(kPlotWidth, ' '));
  for (const v1::RoutinePoint& point : map.points()) {
    if (point.date() < period.start_date() || point.date() > period.end_date()) continue;
    const float x = tsne ? point.tsne_x() : point.x();
    const float y = tsne ? point.tsne_y() : point.y();
    lines.at(std::lround((1 - y) * (kPlotHeight - 1))).at(std::lround(x * (kPlotWidth - 1))) =
        BlobMark(point.blob())[0];
  }
  lines.insert(lines.begin(), fmt::format("{:-<{}}", PeriodName(index) + " ", kPlotWidth));
  return lines;
}

void PrintPlots(const v1::RoutineMap& map, bool tsne) {
  fmt::print("\n{}, trustworthiness {:.3f}\n", tsne ? "t-SNE" : "UMAP",
             tsne ? map.tsne_trustworthiness() : map.umap_trustworthiness());
  const int periods = map.profile().periods_size();
  for (int first = 0; first < periods; first += kPlotsInRow) {
    Texts lines(kPlotHeight + 1, "|");
    for (int period = first; period < std::min(periods, first + kPlotsInRow); ++period) {
      const Texts plot = PlotPeriod(map, period, tsne);
      for (size_t line = 0; line < lines.size(); ++line) lines[line] += plot[line] + "|";
    }
    fmt::print("{}\n", fmt::join(lines, "\n"));
  }
}

void PrintBlobUse(const v1::RoutineMap& map, std::span<const v1::RoutinePanel* const> panels) {
  Texts header = {"Blob", "Visits"};
  std::vector<Texts> rows;
  for (const v1::Blob& blob : map.blobs()) {
    rows.push_back({BlobMark(static_cast<int>(rows.size())), blob.label()});
  }
  for (const v1::RoutinePanel* panel : panels) {
    header.push_back(PeriodName(panel->period()));
    for (int blob = 0; blob < map.blobs_size(); ++blob) {
      rows[blob].push_back(panel->blobs().empty()
                               ? ""
                               : fmt::format("{:.2f}", 1.0 * panel->blobs(blob).clusters() /
                                                           panel->observed_days()));
    }
  }
  // Sensors tell blobs of the same time and length apart.
  if (std::ranges::any_of(map.blobs(), [&](const v1::Blob& blob) {
        return !std::ranges::equal(blob.sensors(), map.blobs(0).sensors());
      })) {
    header.emplace_back("Usual sensors");
    for (int blob = 0; blob < map.blobs_size(); ++blob) {
      rows[blob].push_back(fmt::to_string(fmt::join(map.blobs(blob).sensors(), ", ")));
    }
  }
  fmt::print("\nClusters a day in each blob\n");
  PrintTable(header, rows);
}

void PrintBlobChanges(const v1::RoutineMap& map) {
  std::vector<Texts> rows;
  bool compared = false;
  for (const v1::RoutinePanel& panel : map.profile().panels()) {
    for (int blob = 0; blob < panel.blobs_size(); ++blob) {
      const v1::BlobUse& use = panel.blobs(blob);
      compared |= use.change() != v1::BLOB_CHANGE_UNSPECIFIED;
      if (use.summary().empty()) continue;
      rows.push_back(
          {PeriodName(panel.period()), panel.weekday() == 0 ? "All" : WeekdayName(panel.weekday()),
           BlobMark(blob) + ": " + map.blobs(blob).label(),
           EnumWord(v1::BlobChange_descriptor(), use.change()) +
               (use.has_partner() ? fmt::format(" (see {})", BlobMark(use.partner())) : ""),
           use.summary()});
    }
  }
  if (rows.empty()) {
    fmt::print("\n{}\n", compared ? "No blob has clearly changed since P1."
                                  : "There are too few observed days to compare.");
    return;
  }
  fmt::print("\nChanges since P1\n");
  PrintTable({"Period", "Days", "Blob", "Change", "What was seen"}, rows);
}

}  // namespace

absl::Status PrintTemporalClusters(const v1::ListTemporalClustersResponse& response) {
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(response.timezone()));
  std::vector<Texts> rows;
  for (const v1::RoomClusters& room : response.rooms()) {
    for (const v1::TemporalCluster& cluster : room.clusters()) {
      Texts sensors;
      for (int i = 0; i < cluster.sensor_activations_size(); ++i) {
        if (cluster.sensor_activations(i) == 0) continue;
        sensors.push_back(fmt::format("{} {}", cluster.sensor_activations(i), room.sensors(i)));
      }
      const absl::Time start = FromProto(cluster.start_time());
      const double minutes = absl::ToDoubleMinutes(FromProto(cluster.end_time()) - start);
      rows.push_back({room.room(), FormatLocal(start, zone), fmt::format("{:.1f}", minutes),
                      fmt::to_string(fmt::join(sensors, ", "))});
    }
  }
  if (rows.empty()) {
    fmt::print("No temporal clusters on these dates: there were few events, or none.\n");
  } else {
    PrintTable({"Room", "Start", "Minutes", "Activations"}, rows);
  }
  return absl::OkStatus();
}

void PrintRoutineProfile(const v1::RoutineProfile& profile) {
  PrintPeriods(profile, /*mapped=*/false);
  Texts header = {"Day", "Period", "Days", "Clusters", "Regularity"};
  std::vector<Texts> rows;
  std::vector panels(profile.panels().begin(), profile.panels().end());
  std::ranges::stable_sort(panels, {}, &v1::RoutinePanel::weekday);
  for (const v1::RoutinePanel& panel : panels) {
    if (panel.radar().empty()) continue;
    Texts& row = rows.emplace_back(Texts{
        panel.weekday() == 0 ? "All" : WeekdayName(panel.weekday()).substr(0, 3),
        PeriodName(panel.period()), fmt::to_string(panel.observed_days()),
        fmt::to_string(panel.clusters()), ScoreText(panel.has_regularity(), panel.regularity())});
    for (const v1::RadarSpoke& spoke : panel.radar()) {
      if (rows.size() == 1) header.push_back(fmt::format("{:02}:00-", spoke.start_hour()));
      row.push_back(fmt::format("{:.1f} ({:.1f})", spoke.mean(), spoke.deviation()));
    }
  }
  if (rows.empty()) return;
  fmt::print("\nBy weekday, with the mean (and SD) of clusters a day in each time of day\n");
  PrintTable(header, rows);
}

void PrintRoutineMap(const v1::RoutineMap& map) {
  PrintPeriods(map.profile(), /*mapped=*/!map.points().empty());
  if (map.points().empty()) {
    fmt::print("\n{}\n", map.note());
    return;
  }
  PrintPlots(map, /*tsne=*/false);
  if (map.has_tsne_trustworthiness()) PrintPlots(map, /*tsne=*/true);
  const std::vector<const v1::RoutinePanel*> panels = WholePanels(map.profile());
  for (size_t first = 0; first < panels.size(); first += kPeriodsInTable) {
    PrintBlobUse(
        map, std::span(panels).subspan(first, std::min(kPeriodsInTable, panels.size() - first)));
  }
  if (panels.size() > 1) PrintBlobChanges(map);
}

}  // namespace hearth::clients
