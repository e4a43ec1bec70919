#include "server/derived/kept_results.h"

#include "base/status_macros.h"

namespace hearth::server {

absl::Status KeptResults::Memoize(const HomePtr& home, absl::CivilDay last, std::string_view name,
                                  google::protobuf::MessageLite& result,
                                  const std::function<absl::Status()>& compute) {
  const std::string& id = home->resident.id();
  if (last > LastFinalDate(*home, clock_.Now())) return compute();
  const uint64_t generation = kept_.Generation(id);
  ASSIGN_OR_RETURN(const HomePtr current, residents_.Find(id));
  ASSIGN_OR_RETURN(const absl::Time observed_until, summaries_.ObservedUntil(*home, last));
  const Key key =
      Key(Table::kAsOf).Add(id).Add(last).Add(name).Add(absl::ToUnixMillis(observed_until));
  ASSIGN_OR_RETURN(const bool found, store_.Get(key, result));
  if (found) return absl::OkStatus();

  RETURN_IF_ERROR(compute());
  Batch batch;
  batch.Put(key, result);
  if (current == home) kept_.Keep(id, generation, last, batch);
  return absl::OkStatus();
}

absl::Status KeptResults::DropOld() {
  const Dates old = {kAllDates.first, absl::ToCivilDay(clock_.Now(), absl::UTCTimeZone()) - 36};
  for (const HomePtr& home : residents_.List()) {
    const auto hold = residents_.Hold();
    Batch batch;
    RETURN_IF_ERROR(kept_.StageDrop(home->resident.id(), {.results = old}, batch));
    RETURN_IF_ERROR(store_.Write(batch, Durability::kUnsynced));
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
