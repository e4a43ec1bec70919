#include "server/derived/cohorts/cohorts.h"

#include <algorithm>
#include <span>

#include "alerting/behaviour/cohorts/named_cohorts.h"
#include "alerting/behaviour/cohorts/readings.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "hearth/v1/cohort.pb.h"

namespace hearth::server {
namespace {

using Nights = std::span<const analytics::DayReadings>;

constexpr size_t kPlacedNights = 14;
// A placement needs most of its nights.
constexpr int kFewestPlacedNights = 9;
constexpr size_t kPlacedWeeks = 16;
// A resident who has not been evaluated for this long has left the fleet.
constexpr absl::Duration kProfileLife = absl::Hours(14 * 24);

Key NightModelKey() { return Key(Table::kCohort).Add("model"); }
Key NightProfilesKey() { return Key(Table::kCohort).Add("night"); }

// Empty with fewer than `fewest` observed nights.
std::vector<double> NightFeatures(Nights nights, int fewest) {
  static const std::vector<size_t> kColumns = analytics::kNightScope.Columns();
  if (std::ranges::count_if(nights, alerting::HasReading) < fewest) return {};
  const analytics::Features all = FeaturesOf(nights);
  std::vector<double> features(kColumns.size());
  std::ranges::transform(kColumns, features.begin(), [&](size_t column) { return all[column]; });
  return features;
}

template <typename Visit>
absl::Status ForEachNightProfile(const Store& store, Visit visit) {
  v1::NightProfile profile;
  return store.Scan({.prefix = NightProfilesKey()},
                    [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
                      RETURN_IF_ERROR(ParseStored(value, profile));
                      ASSIGN_OR_RETURN(const absl::CivilDay date, ParseDate(profile.date()));
                      visit(profile, date);
                      return true;
                    });
}

void WriteNightModel(const alerting::NamedCohorts& cohorts, v1::NightModel& stored) {
  const auto write = [](const auto& values, auto* field) {
    field->Assign(values.begin(), values.end());
  };
  const analytics::CohortSpace& space = cohorts.fit.space;
  write(space.scaling.low, stored.mutable_low());
  write(space.scaling.high, stored.mutable_high());
  write(space.scaling.mean, stored.mutable_mean());
  write(space.scaling.scale, stored.mutable_scale());
  write(space.axes.values(), stored.mutable_axes());
  write(space.centroids.values(), stored.mutable_centroids());
  write(cohorts.names, stored.mutable_cohorts());
}

analytics::CohortSpace ReadCohortSpace(const v1::NightModel& stored) {
  const auto read = [](const auto& field) { return std::vector(field.begin(), field.end()); };
  const analytics::Matrix axes(read(stored.axes()), stored.mean_size());
  return {{read(stored.low()), read(stored.high()), read(stored.mean()), read(stored.scale())},
          axes,
          analytics::Matrix(read(stored.centroids()), axes.rows())};
}

}  // namespace

Key NightProfileKey(std::string_view resident) { return NightProfilesKey().Add(resident); }

struct Cohorts::Model {
  explicit Model(const v1::NightModel& stored)
      : time(FromProto(stored.time())),
        date(ParseDate(stored.date()).value_or(absl::CivilDay::min())),
        space(ReadCohortSpace(stored)),
        names(stored.cohorts().begin(), stored.cohorts().end()) {}

  absl::Time time;
  absl::CivilDay date;
  analytics::CohortSpace space;
  std::vector<std::string> names;
};

absl::Status Cohorts::Load() {
  if (model_ != nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(ForEachNightProfile(store_, [&](const v1::NightProfile&, absl::CivilDay date) {
    mutex_.AssertHeld();
    newest_profile_ = std::max(newest_profile_, date);
  }));
  v1::NightModel stored;
  RETURN_IF_ERROR(store_.Get(NightModelKey(), stored).status());
  model_ = std::make_shared<const Model>(stored);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<alerting::CohortPlacement>> Cohorts::Place(const History& history) {
  std::vector<alerting::CohortPlacement> placements;
  if (history.days.empty()) return placements;
  const absl::CivilDay today = history.days.back().date;
  const std::vector<analytics::DayReadings> newest =
      alerting::NewestNights(history, 7 * kPlacedWeeks);
  const Nights nights = newest;

  v1::NightProfile profile;
  profile.set_resident(history.home->resident.id());
  *profile.mutable_time() = ToProto(history.now);
  profile.set_date(FormatDate(today));
  const std::vector<double> baseline =
      NightFeatures(nights.last(std::min<size_t>(nights.size(), kBaselineDays)), kProvisionalDays);
  profile.mutable_features()->Assign(baseline.begin(), baseline.end());
  Batch batch;
  batch.Put(NightProfileKey(profile.resident()), profile);
  RETURN_IF_ERROR(store_.Write(batch, Durability::kUnsynced));

  std::shared_ptr<const Model> model;
  {
    const absl::MutexLock lock(&mutex_);
    RETURN_IF_ERROR(Load());
    newest_profile_ = std::max(newest_profile_, today);
    model = model_;
  }
  // An evaluation that is made up late may be older than the model.
  if (model->names.empty() || model->time > history.now) return placements;

  for (size_t back = 0; back + kPlacedNights <= nights.size(); back += 7) {
    const std::vector<double> features =
        NightFeatures(nights.first(nights.size() - back).last(kPlacedNights), kFewestPlacedNights);
    if (features.empty()) continue;
    const analytics::Nearest nearest = model->space.Place(features);
    placements.push_back(
        {today - static_cast<int>(back), model->names[nearest.cluster], nearest.margin});
  }
  std::ranges::reverse(placements);
  return placements;
}

absl::Status Cohorts::Refit(absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(Load());
  // A model that was fitted while the clock was far ahead must not stand until then.
  const absl::CivilDay fitted =
      model_->time > now + absl::Hours(24) ? absl::CivilDay() : model_->date;
  if (newest_profile_ <= fitted) return absl::OkStatus();

  analytics::Matrix features;
  absl::Time newest_time = absl::UnixEpoch();
  absl::CivilDay newest_date = fitted;
  RETURN_IF_ERROR(
      ForEachNightProfile(store_, [&](const v1::NightProfile& profile, absl::CivilDay date) {
        const absl::Time time = FromProto(profile.time());
        if (time > now) return;
        newest_time = std::max(newest_time, time);
        newest_date = std::max(newest_date, date);
        if (time > now - kProfileLife && !profile.features().empty()) {
          features.Append(std::span(profile.features().data(), profile.features_size()));
        }
      }));
  if (newest_date == fitted) return absl::OkStatus();

  v1::NightModel stored;
  *stored.mutable_time() = ToProto(newest_time);
  stored.set_date(FormatDate(newest_date));
  if (const auto cohorts = alerting::FitNamedCohorts(analytics::kNightScope, features)) {
    WriteNightModel(*cohorts, stored);
  }
  Batch batch;
  batch.Put(NightModelKey(), stored);
  RETURN_IF_ERROR(store_.Write(batch, Durability::kUnsynced));
  model_ = std::make_shared<const Model>(stored);
  return absl::OkStatus();
}

}  // namespace hearth::server
