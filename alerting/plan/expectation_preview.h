// What an expectation would have said of the last eight weeks. It runs the interpreter over them
// as if the home had had it, so the verdicts are those of the live check.
#pragma once

#include <memory>
#include <vector>

#include "hearth/v1/care_plan.pb.h"
#include "home/interpreter/interpreter.h"

namespace hearth::alerting {

inline constexpr int kDaysOfPreview = 56;

class ExpectationPreview {
 public:
  // `supposed` is the home with that one expectation. `before` has seen the real home's events up
  // to some time before `first`.
  ExpectationPreview(const std::shared_ptr<const Home>& supposed, const Interpreter& before,
                     absl::CivilDay first);

  // Takes the events that follow, in time order.
  void Observe(const Event& event);
  v1::PreviewExpectationResponse Finish(absl::Time now);

 private:
  // Records the verdicts of each midnight up to `time`.
  void PassMidnights(absl::Time time);
  void Record(absl::Time now);

  Interpreter interpreter_;
  absl::CivilDay first_;
  absl::Time next_midnight_;
  std::vector<Occurrence> record_;
};

}  // namespace hearth::alerting
