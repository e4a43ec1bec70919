// A checkpoint is every field of the state, in order. So a new field is kept without a word here,
// and needs only a new version of the derived data.
#include "base/flat_bytes.h"
#include "home/interpreter/interpreter.h"

namespace hearth {

std::string Interpreter::Checkpoint() const {
  const auto& [contact, resident, sensors, day, stay, plan] = state_;
  return Flatten(contact, resident, std::vector<SensorMemory>(sensors.begin(), sensors.end()), day,
                 stay, plan);
}

std::optional<Interpreter> Interpreter::Resume(std::shared_ptr<const Home> home,
                                               std::string_view checkpoint) {
  Interpreter interpreter(std::move(home));
  auto& [contact, resident, sensors, day, stay, plan] = interpreter.state_;
  std::vector<SensorMemory> memories;
  if (!Unflatten(checkpoint, contact, resident, memories, day, stay, plan) ||
      memories.size() > sensors.size()) {
    return std::nullopt;
  }
  for (size_t i = 0; i < memories.size(); ++i) static_cast<SensorMemory&>(sensors[i]) = memories[i];
  return interpreter;
}

}  // namespace hearth
