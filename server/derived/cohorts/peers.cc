#include "server/derived/cohorts/peers.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/consent.h"
#include "server/derived/outdating.h"

namespace hearth::server {
namespace {

// Each costs a seek, and in an old fleet most have left.
constexpr size_t kMostPeersTried = 25 * PeerFinder::kMostPeers;

alerting::CohortPlace PlaceIn(const FleetModel& model, const std::string& resident) {
  alerting::CohortPlace place = {.model = model.summary};
  if (const absl::StatusOr<size_t> found = model.Find(resident); found.ok()) {
    place.member = model.members[*found];
    return place;
  }
  const auto left_out = std::ranges::find(model.left_out, resident, &v1::LeftOutResident::resident);
  place.why_not = left_out == model.left_out.end()
                      ? model.summary.unavailable_reason()
                      : "Cohorts go by the last 12 weeks. " + left_out->reason();
  return place;
}

}  // namespace

absl::StatusOr<PeerFinder::Sample> PeerFinder::HeardBeside(const HomePtr& home,
                                                           const std::vector<HomePtr>& fleet,
                                                           absl::CivilDay first,
                                                           absl::CivilDay last) const {
  // By a hash, since ids that sort together often belong to one team or one building.
  std::vector<std::pair<size_t, size_t>> order;
  for (size_t i = 0; i < fleet.size(); ++i) {
    const v1::Resident& other = fleet[i]->resident;
    if (other.id() == home->resident.id() || fleet[i]->is_damaged || HasWithdrawnConsent(other)) {
      continue;
    }
    order.emplace_back(std::hash<std::string>()(other.id()), i);
  }
  std::ranges::sort(order);
  Sample sample;
  for (size_t tried = 0; tried < order.size(); ++tried) {
    sample.is_whole = tried < kMostPeersTried && sample.homes.size() < kMostPeers;
    if (!sample.is_whole) break;
    const HomePtr& other = fleet[order[tried].second];
    const auto latest = events_.Last(other->resident.id(), other->StartOf(last + 1));
    if (absl::IsDataLoss(latest.status())) continue;
    RETURN_IF_ERROR(latest.status());
    const std::optional<Event>& event = *latest;
    if (event && event->time >= other->StartOf(first)) sample.homes.push_back(other);
  }
  return sample;
}

absl::StatusOr<std::vector<v1::MedianDay>> PeerFinder::MedianDays(const std::vector<HomePtr>& homes,
                                                                  absl::CivilDay last,
                                                                  int days) const {
  std::vector<v1::MedianDay> medians(homes.size());
  RETURN_IF_ERROR(InParallel(homes.size(), [&](size_t i) {
    // Only what is of days that are over is kept for the next request.
    const absl::CivilDay end = std::min(last, LastFinalDate(*homes[i], clock_.Now()));
    const int count = std::max(1, days - static_cast<int>(last - end));
    const absl::Status status = results_.Memoize(
        homes[i], end, fmt::format("median of {}", count), medians[i], [&]() -> absl::Status {
          ASSIGN_OR_RETURN(const History history, summaries_.AsOf(homes[i], end, count));
          medians[i] = alerting::MedianDayOf(history);
          return absl::OkStatus();
        });
    // Someone else's erasure or damage is no reason to fail, and the error would name them.
    return absl::IsNotFound(status) || absl::IsDataLoss(status) ? absl::OkStatus() : status;
  }));
  std::erase_if(medians, [](const v1::MedianDay& day) { return day.medians().empty(); });
  return medians;
}

absl::StatusOr<CohortModelCache::Models> PeerFinder::ModelsOf(std::vector<HomePtr> homes,
                                                              absl::CivilDay date) const {
  std::ranges::sort(homes, {}, [](const HomePtr& home) { return home->resident.id(); });
  ASSIGN_OR_RETURN(const FleetProfiles sample, profiles_.Load(std::move(homes), FormatDate(date)));
  return std::make_shared<const std::vector<FleetModel>>(BuildFleetModels(sample, 0));
}

absl::StatusOr<alerting::Peers> PeerFinder::Of(const HomePtr& home, absl::CivilDay last,
                                               int days) const {
  const std::vector<HomePtr> fleet = residents_.List();
  ASSIGN_OR_RETURN(Sample sample, HeardBeside(home, fleet, last - (days - 1), last));
  alerting::Peers peers = {.are_sampled = !sample.is_whole};
  ASSIGN_OR_RETURN(peers.days, MedianDays(sample.homes, last, days));

  // The whole fleet's are those that the cohorts' own pages show for the date.
  const absl::CivilDay date = std::min(last, LastFinalDate(*home, clock_.Now()));
  sample.homes.push_back(home);
  const absl::StatusOr<CohortModelCache::Models> models =
      fleet.size() > kLargeFleet ? ModelsOf(std::move(sample.homes), date)
                                 : models_.All(FormatDate(date), 0);
  if (absl::IsNotFound(models.status()) || absl::IsDataLoss(models.status())) {
    peers.cohorts.push_back({.why_not = "Another home's records could not be read."});
    return peers;
  }
  RETURN_IF_ERROR(models.status());
  for (const FleetModel& model : **models) {
    if (model.summary.name() != "night" && model.summary.name() != "24-hours") continue;
    peers.cohorts.push_back(PlaceIn(model, home->resident.id()));
  }
  return peers;
}

}  // namespace hearth::server
