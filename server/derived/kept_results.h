// Maps, profiles and whatever else is computed from many days of one resident. Thread-safe.
#pragma once

#include <functional>
#include <string_view>

#include "server/derived/day_summaries.h"

namespace hearth::server {

class KeptResults {
 public:
  KeptResults(const Clock& clock, Store& store, const Residents& residents,
              const DaySummaries& summaries, KeptData& kept)
      : clock_(clock), store_(store), residents_(residents), summaries_(summaries), kept_(kept) {}

  // Fills `result` from the store, or by `compute`, which may read the resident's days up to
  // `last`.
  absl::Status Memoize(const HomePtr& home, absl::CivilDay last, std::string_view name,
                       google::protobuf::MessageLite& result,
                       const std::function<absl::Status()>& compute);

  // Deletes those as of dates over five weeks ago, which are seldom asked for again.
  absl::Status DropOld();

 private:
  const Clock& clock_;
  Store& store_;
  const Residents& residents_;
  const DaySummaries& summaries_;
  KeptData& kept_;
};

}  // namespace hearth::server
