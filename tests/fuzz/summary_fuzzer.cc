// The reader of kept day summaries. Few inputs are whole ones, so each is also laid over one that
// is, as damage.
#include <algorithm>
#include <cstdint>
#include <string>

#include "base/flat_bytes.h"
#include "home/days/summary.h"
#include "tests/fuzz/require.h"

namespace hearth {
namespace {

template <typename Part>
void FuzzPart(const Part& sound, std::string_view input) {
  std::string damaged = Flatten(sound);
  Part read;
  Require(Unflatten(damaged, read), "sound bytes are read");
  for (size_t i = 0; i < std::min(input.size(), damaged.size()); ++i) {
    damaged[i] = static_cast<char>(damaged[i] ^ input[i]);
  }
  for (const std::string_view bytes : {input, std::string_view(damaged)}) {
    Require(!Unflatten(bytes, read) || Flatten(read) == bytes, "what is read is all that was kept");
  }
}

}  // namespace
}  // namespace hearth

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  hearth::FuzzPart(hearth::DaySummary{.slots = {{.slot = 50, .activations = 2}},
                                      .rooms = {{.room = "Kitchen", .slots = {{.slot = 50}}}},
                                      .sensors = {{.activations = 2}},
                                      .blind_spells = {{.room = "Lounge"}},
                                      .calls = {{}}},
                   input);
  hearth::FuzzPart(hearth::DayDetail{.pause_minutes = {500},
                                     .pauses = {1},
                                     .rooms = {{"Kitchen", {0}, {{.start_minute = 500}}, {2}}}},
                   input);
  return 0;
}
