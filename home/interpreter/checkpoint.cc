// A checkpoint is every number of the state, in the order of its fields. So a new field is kept
// without a word here, and needs only a new version of the derived data.
#include <algorithm>
#include <bit>
#include <boost/pfr/core.hpp>
#include <ranges>
#include <type_traits>

#include "hearth/v1/checkpoint.pb.h"
#include "home/interpreter/interpreter.h"

namespace hearth {
namespace {

// No list of a state is longer, so a damaged length cannot take all memory.
constexpr size_t kLongestList = 1 << 20;

// Calls `visit` with each number, time and duration in `value`, and each length that may vary.
template <typename T, typename Visit>
void ForEachLeaf(T& value, Visit& visit) {
  if constexpr (std::ranges::range<T>) {
    if constexpr (requires { value.capacity(); }) {
      size_t size = value.size();
      visit(size);
      if constexpr (!std::is_const_v<T>) value.resize(std::min(size, kLongestList));
    }
    for (auto& element : value) ForEachLeaf(element, visit);
  } else if constexpr (std::is_aggregate_v<std::remove_const_t<T>>) {
    boost::pfr::for_each_field(value, [&](auto& field) { ForEachLeaf(field, visit); });
  } else {
    visit(value);
  }
}

// `State` is a HomeState, const or not.
template <typename State, typename Visit>
void ForEachNumber(State& state, int sensors, Visit visit) {
  using Memory = std::conditional_t<std::is_const_v<State>, const SensorMemory, SensorMemory>;
  auto& [contact, resident, states, day, stay, plan] = state;
  ForEachLeaf(contact, visit);
  ForEachLeaf(resident, visit);
  ForEachLeaf(day, visit);
  ForEachLeaf(stay, visit);
  ForEachLeaf(plan, visit);
  for (int i = 0; i < sensors; ++i) ForEachLeaf(static_cast<Memory&>(states[i]), visit);
}

// Times and lengths are whole milliseconds, as events' times are. The infinities become -1 and 1.
template <typename T>
int64_t ToNumber(const T& value) {
  if constexpr (std::is_same_v<T, absl::Time>) {
    return ToNumber(value - absl::UnixEpoch());
  } else if constexpr (std::is_same_v<T, absl::Duration>) {
    if (absl::AbsDuration(value) < absl::InfiniteDuration()) {
      return 2 * absl::ToInt64Milliseconds(value);
    }
    return value < absl::ZeroDuration() ? -1 : 1;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<int64_t>(double{value});
  } else {
    return static_cast<int64_t>(value);
  }
}

template <typename T>
T FromNumber(int64_t number) {
  if constexpr (std::is_same_v<T, absl::Time>) {
    return absl::UnixEpoch() + FromNumber<absl::Duration>(number);
  } else if constexpr (std::is_same_v<T, absl::Duration>) {
    return number % 2 == 0 ? absl::Milliseconds(number / 2) : number * absl::InfiniteDuration();
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::bit_cast<double>(number));
  } else {
    return static_cast<T>(number);
  }
}

}  // namespace

std::string Interpreter::Checkpoint() const {
  v1::Checkpoint checkpoint;
  checkpoint.set_sensors(static_cast<int>(state_.sensors.size()));
  ForEachNumber(state_, checkpoint.sensors(),
                [&](const auto& value) { checkpoint.add_numbers(ToNumber(value)); });
  return checkpoint.SerializeAsString();
}

std::optional<Interpreter> Interpreter::Resume(std::shared_ptr<const Home> home,
                                               std::string_view bytes) {
  v1::Checkpoint checkpoint;
  if (!checkpoint.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      checkpoint.sensors() > home->resident.sensors_size()) {
    return std::nullopt;
  }
  Interpreter interpreter(std::move(home));
  int read = 0;
  ForEachNumber(interpreter.state_, checkpoint.sensors(), [&]<typename T>(T& value) {
    if (read < checkpoint.numbers_size()) value = FromNumber<T>(checkpoint.numbers(read));
    ++read;
  });
  if (read != checkpoint.numbers_size()) return std::nullopt;
  return interpreter;
}

}  // namespace hearth
