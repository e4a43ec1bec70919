#include "alerting/watch/packed_watch.h"

#include <snappy.h>

#include <optional>
#include <stdexcept>
#include <utility>

#include "base/flat_bytes.h"

namespace hearth::alerting {
namespace {

std::string Squeezed(const std::string& bytes) {
  std::string squeezed;
  snappy::Compress(bytes.data(), bytes.size(), &squeezed);
  squeezed.shrink_to_fit();
  return squeezed;
}

std::string Unsqueezed(const std::string& squeezed) {
  std::string bytes;
  if (!snappy::Uncompress(squeezed.data(), squeezed.size(), &bytes)) bytes.clear();
  return bytes;
}

}  // namespace

PackedWatch::PackedWatch(const WatchState& state)
    : home_(state.interpreter.shared_home()),
      clock_(state.clock),
      habits_(Squeezed(Flatten(state.habits))) {
  Update(state, /*seen_events=*/true);
}

void PackedWatch::Update(const WatchState& state, bool seen_events) {
  answered_ = state.answered;
  limits_ = state.limits;
  if (!seen_events) return;
  contact_ = state.known().contact;
  checkpoint_ = Squeezed(state.interpreter.Checkpoint());
}

WatchState PackedWatch::Unpack() const {
  std::optional<Interpreter> interpreter = Interpreter::Resume(home_, Unsqueezed(checkpoint_));
  Habits habits{};
  if (!interpreter || !Unflatten(Unsqueezed(habits_), habits)) {
    throw std::logic_error("a watch cannot be unpacked");
  }
  return {*std::move(interpreter), clock_, std::move(habits), answered_, limits_};
}

}  // namespace hearth::alerting
