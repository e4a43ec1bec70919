#include "analytics/routines/routine_map.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analytics/routines/cluster_features.h"

namespace hearth::analytics {
namespace {

// What it takes for the map to confirm the screen, or feature space to confirm a blob.
constexpr double kConfirmingZ = 3;
// The chance of marking any blob of an unchanged map, were days independent.
constexpr double kMapErrorRate = 0.05;
// A blob has grown or shrunk when its use has doubled or halved, and has appeared or vanished when
// the lesser rate is a tenth of the greater.
constexpr double kChangedRatio = 0.5;
constexpr double kAbsentRatio = 0.1;
// A move keeps the length within a half, and shifts the time by this many minutes.
constexpr double kMovedLengthRatio = 2.0 / 3;
constexpr double kLeastMove = 45;
constexpr double kFarthestMove = 240;

// The blobs of a large map settle in fewer epochs, as umap-learn also finds. This keeps 500 epochs
// for up to 5,000 points, and a map of three years under a second.
constexpr size_t kMostPointEpochs = 2'500'000;
constexpr size_t kFewestEpochs = 100;

bool Confirms(const CountShift& shift, const CountShift& claim) {
  return (claim.z > 0 ? shift.z : -shift.z) >= kConfirmingZ;
}

BlobVerdict::Change NameChange(const CountShift& shift) {
  const double ratio = RateRatio(shift.baseline_mean, shift.recent_mean);
  if (ratio > kChangedRatio) return BlobVerdict::kSteady;
  if (shift.recent_mean > shift.baseline_mean) {
    return ratio <= kAbsentRatio ? BlobVerdict::kAppeared : BlobVerdict::kGrew;
  }
  return ratio <= kAbsentRatio ? BlobVerdict::kVanished : BlobVerdict::kShrank;
}

// Pairs each blob that lost visits with the nearest like one that gained them.
void PairMoves(const RoutineMap& map, std::vector<BlobVerdict>& verdicts) {
  using enum BlobVerdict::Change;
  for (size_t from = 0; from < verdicts.size(); ++from) {
    if (verdicts[from].change != kVanished && verdicts[from].change != kShrank) continue;
    double nearest = kFarthestMove;
    for (size_t to = 0; to < verdicts.size(); ++to) {
      const ClusterPortrait& a = map.portraits[from];
      const ClusterPortrait& b = map.portraits[to];
      const double move = std::abs(std::remainder(b.start_minute - a.start_minute, kMinutesPerDay));
      if ((verdicts[to].change == kAppeared || verdicts[to].change == kGrew) &&
          RateRatio(a.seconds, b.seconds) >= kMovedLengthRatio && move >= kLeastMove &&
          move <= nearest) {
        nearest = move;
        verdicts[from].partner = to;
      }
    }
    if (const std::optional<size_t> to = verdicts[from].partner) {
      verdicts[from].change = verdicts[*to].change = kMoved;
      verdicts[*to].partner = from;
    }
  }
}

}  // namespace

RoutineMap FitRoutineMap(const RoomDays& room, UmapOptions options) {
  const size_t affordable = kMostPointEpochs / std::max<size_t>(room.clusters.size(), 1);
  options.epochs = std::min(options.epochs, static_cast<int>(std::max(kFewestEpochs, affordable)));
  RoutineMap map{.features = ClusterFeatures(room)};
  map.layout = FitToUnitSquare(Umap(map.features, options));
  std::vector<std::pair<ClusterPortrait, Blob>> found;
  for (Blob& blob : FindBlobs(map.layout)) {
    ClusterPortrait portrait = Portray(room, blob.members);
    found.emplace_back(std::move(portrait), std::move(blob));
  }
  std::ranges::stable_sort(found, {}, [](const auto& pair) { return pair.first.start_minute; });
  map.blob_of.resize(room.clusters.size());
  for (auto& [portrait, blob] : found) {
    for (const size_t member : blob.members) map.blob_of[member] = map.blobs.size();
    map.portraits.push_back(std::move(portrait));
    map.blobs.push_back(std::move(blob));
  }
  return map;
}

std::vector<size_t> BlobsShowing(const RoomDays& room, const RoutineMap& map,
                                 const Comparison& comparison, const KindChange& change) {
  // Blobs are chosen on the side where the kind is common: those that it mostly fills, and the one
  // that holds the most of it.
  std::vector<int> of_kind(map.blobs.size());
  std::vector<int> all(map.blobs.size());
  for (const size_t day : change.shift.z > 0 ? comparison.recent : comparison.baseline) {
    ForEachCounted(room, comparison, day, [&](size_t cluster) {
      ++all[map.blob_of[cluster]];
      of_kind[map.blob_of[cluster]] += change.kind.Holds(room, cluster);
    });
  }
  const int most = std::ranges::max(of_kind);
  const auto is_chosen = [&](size_t blob) {
    return 2 * of_kind[blob] > all[blob] || of_kind[blob] == most;
  };
  const CountShift together =
      ShiftOf(room, comparison, [&](size_t cluster) { return is_chosen(map.blob_of[cluster]); });
  std::vector<size_t> blobs;
  if (!Confirms(together, change.shift)) return blobs;
  for (size_t blob = 0; blob < all.size(); ++blob) {
    if (is_chosen(blob)) blobs.push_back(blob);
  }
  return blobs;
}

std::vector<BlobVerdict> JudgeBlobs(const RoomDays& room, const RoutineMap& map,
                                    const Comparison& comparison) {
  // Bonferroni's correction, through the bound exp(-z^2 / 2) on both tails.
  const double threshold =
      std::sqrt(2 * std::log(static_cast<double>(map.blobs.size()) / kMapErrorRate));
  std::vector<BlobVerdict> verdicts(map.blobs.size());
  for (size_t blob = 0; blob < verdicts.size(); ++blob) {
    const auto in_blob = [&](size_t cluster) { return map.blob_of[cluster] == blob; };
    const auto in_box = [&](size_t cluster) {
      return map.portraits[blob].kind.Holds(room, cluster);
    };
    BlobVerdict& verdict = verdicts[blob];
    verdict.shift = ShiftOf(room, comparison, in_blob);
    if (std::abs(verdict.shift.z) >= threshold &&
        Confirms(ShiftOf(room, comparison, in_box), verdict.shift)) {
      verdict.change = NameChange(verdict.shift);
    }
  }
  for (const KindChange& change : ScreenKinds(room, comparison)) {
    for (const size_t blob : BlobsShowing(room, map, comparison, change)) {
      BlobVerdict& verdict = verdicts[blob];
      if (verdict.shift.z * change.shift.z > 0) verdict.change = NameChange(verdict.shift);
    }
  }
  PairMoves(map, verdicts);
  return verdicts;
}

}  // namespace hearth::analytics
