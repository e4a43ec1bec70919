// Random numbers that depend on their keys alone. Starting costs a few multiplications, so every
// resident-day gets dice of its own, and the results are the same with any standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace hearth::clients {

class Dice {
 public:
  Dice(std::initializer_list<uint64_t> keys) {
    for (const uint64_t key : keys) state_ = Next() ^ key;
  }

  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(Next() >> 11) * 0x1p-53;
  }
  bool Chance(double probability) { return Between(0, 1) < probability; }
  int Below(int count) { return static_cast<int>(Next() % count); }
  // Bell-shaped, and never more than three deviations from the mean.
  double Around(double mean, double deviation) {
    double sum = 0;
    for (int i = 0; i < 3; ++i) sum += Between(-1, 1);
    return mean + deviation * sum;
  }
  // The wait for something that happens at random.
  double Wait(double mean) { return -mean * std::log(1 - Between(0, 1)); }

 private:
  // SplitMix64 (Steele, Lea and Flood, 2014).
  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_ = 0;
};

}  // namespace hearth::clients
