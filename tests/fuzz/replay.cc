// Stands in for libFuzzer in the ordinary tests. It gives a fuzzer each file of a folder, and then
// copies that are cut short, have bytes changed or have a piece repeated: the same ones every time.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <set>
#include <vector>

#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace {

using Bytes = std::vector<uint8_t>;

constexpr size_t kChangedInputs = 200;

Bytes Changed(Bytes bytes, std::mt19937& random) {
  const auto anywhere = [&] { return static_cast<std::ptrdiff_t>(random() % bytes.size()); };
  if (random() % 3 == 0) {
    const Bytes piece(bytes.begin() + anywhere(), bytes.end());
    bytes.insert(bytes.begin() + anywhere(), piece.begin(), piece.end());
  }
  for (auto left = random() % 3; left > 0; --left)
    bytes[anywhere()] = static_cast<uint8_t>(random());
  // A copy of the exact size, so that a read past its end is seen.
  return {bytes.begin(), random() % 3 == 0 ? bytes.begin() + anywhere() : bytes.end()};
}

}  // namespace

int main(int argc, char** argv) {
  hearth::Require(argc == 2, "a folder is named");
  std::set<Bytes> seeds;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::ifstream file(entry.path(), std::ios::binary);
    seeds.emplace(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  hearth::Require(!seeds.empty(), "there are seeds");
  std::mt19937 random(1);
  for (const Bytes& seed : seeds) {
    LLVMFuzzerTestOneInput(seed.data(), seed.size());
    for (size_t i = 0; i < kChangedInputs / seeds.size(); ++i) {
      const Bytes input = Changed(seed, random);
      LLVMFuzzerTestOneInput(input.data(), input.size());
    }
  }
}
