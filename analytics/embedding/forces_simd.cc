#include <cmath>

#include "analytics/embedding/forces.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analytics/embedding/forces_simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, for each instruction set.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace hearth::analytics::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kMostFloatLanes>;
using Integers = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
constexpr Floats kF;
constexpr Integers kI;

// UMAP's similarity on the map is 1 / (1 + a d^2b). These fit min_dist 0.1 and spread 1.
constexpr float kA = 1.576943f;
constexpr float kB = 0.895061f;
// The longest move along one axis, as in umap-learn.
constexpr float kMostMove = 4;

HWY_INLINE Vector All(float value) { return hn::Set(kF, value); }

// x^kB for a positive x, to 1%, which is far below the noise of sampling. A float's bits are nearly
// its logarithm, and a parabola corrects that on the way there and back.
HWY_INLINE Vector PowerB(Vector x) {
  const auto bow = [](Vector log) HWY_ATTR {
    const Vector fraction = hn::Sub(log, hn::Floor(log));
    return hn::NegMulAdd(fraction, fraction, fraction);
  };
  const Vector rough = hn::Mul(hn::ConvertTo(kF, hn::BitCast(kI, x)), All(0x1p-23f));
  const Vector log =
      hn::MulAdd(bow(rough), All(0.346f * kB), hn::MulAdd(rough, All(kB), All(127 * (1 - kB))));
  const Vector bits = hn::Mul(hn::NegMulAdd(bow(log), All(0.340f), log), All(0x1p23f));
  return hn::BitCast(kF, hn::ConvertTo(kI, bits));
}

HWY_INLINE Vector Clipped(Vector move) {
  return hn::Min(hn::Max(move, All(-kMostMove)), All(kMostMove));
}

HWY_INLINE Vector SquaredLength(Vector dx, Vector dy, float plus) {
  return hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, All(plus)));
}

// Keeps the squared distance between equal points above zero.
constexpr float kTiny = 1e-12f;

// AVX2's own gather is slower than eight loads on AMD's processors.
HWY_INLINE Vector Gathered(const float* values, const int32_t* indexes) {
#if HWY_TARGET == HWY_AVX2
  const hn::Half<Floats> half;
  const auto four = [&](const int32_t* at) HWY_ATTR {
    auto lanes = hn::Set(half, values[at[0]]);
    lanes = hn::InsertLane(lanes, 1, values[at[1]]);
    lanes = hn::InsertLane(lanes, 2, values[at[2]]);
    return hn::InsertLane(lanes, 3, values[at[3]]);
  };
  return hn::Combine(kF, four(indexes + 4), four(indexes));
#else
  return hn::GatherIndex(kF, values, hn::LoadU(kI, indexes));
#endif
}

void Pull(Layout& layout, const int32_t* neighbours, float rate) {
  float* const xs = layout.x.data();
  float* const ys = layout.y.data();
  for (size_t i = 0, end = layout.size(); i < end; i += hn::Lanes(kF)) {
    const Vector x = hn::LoadU(kF, xs + i);
    const Vector y = hn::LoadU(kF, ys + i);
    const Vector dx = hn::Sub(Gathered(xs, neighbours + i), x);
    const Vector dy = hn::Sub(Gathered(ys, neighbours + i), y);
    const Vector squared = SquaredLength(dx, dy, kTiny);
    const Vector power = PowerB(squared);
    const Vector force = hn::Div(hn::Mul(All(2 * kA * kB), power),
                                 hn::Mul(squared, hn::MulAdd(All(kA), power, All(1))));
    hn::StoreU(hn::MulAdd(Clipped(hn::Mul(force, dx)), All(rate), x), kF, xs + i);
    hn::StoreU(hn::MulAdd(Clipped(hn::Mul(force, dy)), All(rate), y), kF, ys + i);
  }
}

void Push(Layout& layout, const Layout& others, const UmapOffsets& offsets, float rate) {
  float* const xs = layout.x.data();
  float* const ys = layout.y.data();
  for (const size_t offset : offsets) {
    const float* const other_xs = others.x.data() + offset;
    const float* const other_ys = others.y.data() + offset;
    for (size_t i = 0, end = layout.size(); i < end; i += hn::Lanes(kF)) {
      const Vector x = hn::LoadU(kF, xs + i);
      const Vector y = hn::LoadU(kF, ys + i);
      const Vector dx = hn::Sub(x, hn::LoadU(kF, other_xs + i));
      const Vector dy = hn::Sub(y, hn::LoadU(kF, other_ys + i));
      const Vector squared = SquaredLength(dx, dy, kTiny);
      const Vector force = hn::Div(
          All(2 * kB),
          hn::Mul(hn::Add(squared, All(0.001f)), hn::MulAdd(All(kA), PowerB(squared), All(1))));
      hn::StoreU(hn::MulAdd(Clipped(hn::Mul(force, dx)), All(rate), x), kF, xs + i);
      hn::StoreU(hn::MulAdd(Clipped(hn::Mul(force, dy)), All(rate), y), kF, ys + i);
    }
  }
}

float Weigh(std::span<const float> gaps, float width, std::span<float> weights) {
  // Beyond this a weight is nothing beside 1, and would soon be a slow, subnormal float.
  constexpr float kMostExponent = 50;
  Vector sums = All(0), energies = All(0);
  for (size_t i = 0; i < gaps.size(); i += hn::Lanes(kF)) {
    const Vector exponent =
        hn::Min(hn::Div(hn::LoadU(kF, &gaps[i]), All(width)), All(kMostExponent));
    const Vector weight = hn::Exp(kF, hn::Neg(exponent));
    hn::StoreU(weight, kF, &weights[i]);
    sums = hn::Add(sums, weight);
    energies = hn::MulAdd(exponent, weight, energies);
  }
  const float sum = hn::GetLane(hn::SumOfLanes(kF, sums));
  return std::log(sum) + hn::GetLane(hn::SumOfLanes(kF, energies)) / sum;
}

constexpr hn::CappedTag<float, kGroupSize> kGroup;

void Attract(const Layout& layout, const GroupLists<Affinity>& affinities, Layout& attraction) {
  const float* const xs = layout.x.data();
  const float* const ys = layout.y.data();
  const auto one = hn::Set(kGroup, 1);
  for (size_t i = 0; i < affinities.groups() * kGroupSize; i += hn::Lanes(kGroup)) {
    const auto x = hn::LoadU(kGroup, xs + i);
    const auto y = hn::LoadU(kGroup, ys + i);
    auto sum_x = hn::Zero(kGroup), sum_y = hn::Zero(kGroup);
    for (const Affinity& affinity : affinities[i / kGroupSize]) {
      const auto dx = hn::Sub(x, hn::Set(kGroup, xs[affinity.point]));
      const auto dy = hn::Sub(y, hn::Set(kGroup, ys[affinity.point]));
      const auto force = hn::Div(hn::LoadU(kGroup, &affinity.weights[i % kGroupSize]),
                                 hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, one)));
      sum_x = hn::MulAdd(force, dx, sum_x);
      sum_y = hn::MulAdd(force, dy, sum_y);
    }
    hn::StoreU(sum_x, kGroup, &attraction.x[i]);
    hn::StoreU(sum_y, kGroup, &attraction.y[i]);
  }
}

float Repel(const Layout& layout, std::span<const Body> bodies, const GroupLists<uint32_t>& lists,
            Layout& repulsion) {
  const auto one = hn::Set(kGroup, 1);
  auto total = hn::Zero(kGroup);
  for (size_t i = 0; i < lists.groups() * kGroupSize; i += hn::Lanes(kGroup)) {
    const auto x = hn::LoadU(kGroup, &layout.x[i]);
    const auto y = hn::LoadU(kGroup, &layout.y[i]);
    auto sum = hn::Zero(kGroup), sum_x = hn::Zero(kGroup), sum_y = hn::Zero(kGroup);
    for (const uint32_t index : lists[i / kGroupSize]) {
      const Body& body = bodies[index];
      const auto dx = hn::Sub(x, hn::Set(kGroup, body.x));
      const auto dy = hn::Sub(y, hn::Set(kGroup, body.y));
      const auto similarity =
          hn::ApproximateReciprocal(hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, one)));
      const auto weighted = hn::Mul(similarity, hn::Set(kGroup, body.mass));
      const auto force = hn::Mul(weighted, similarity);
      sum = hn::Add(sum, weighted);
      sum_x = hn::MulAdd(force, dx, sum_x);
      sum_y = hn::MulAdd(force, dy, sum_y);
    }
    total = hn::Add(total, sum);
    hn::StoreU(sum_x, kGroup, &repulsion.x[i]);
    hn::StoreU(sum_y, kGroup, &repulsion.y[i]);
  }
  return hn::GetLane(hn::SumOfLanes(kGroup, total));
}

}  // namespace hearth::analytics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearth::analytics {

HWY_EXPORT(Pull);
HWY_EXPORT(Push);
HWY_EXPORT(Weigh);
HWY_EXPORT(Attract);
HWY_EXPORT(Repel);

void UmapPull(Layout& layout, const int32_t* neighbours, float rate) {
  HWY_DYNAMIC_DISPATCH(Pull)(layout, neighbours, rate);
}

void UmapPush(Layout& layout, const Layout& others, const UmapOffsets& offsets, float rate) {
  HWY_DYNAMIC_DISPATCH(Push)(layout, others, offsets, rate);
}

float TsneWeigh(std::span<const float> gaps, float width, std::span<float> weights) {
  return HWY_DYNAMIC_DISPATCH(Weigh)(gaps, width, weights);
}

void TsneAttract(const Layout& layout, const GroupLists<Affinity>& affinities, Layout& attraction) {
  HWY_DYNAMIC_DISPATCH(Attract)(layout, affinities, attraction);
}

float TsneRepel(const Layout& layout, std::span<const Body> bodies,
                const GroupLists<uint32_t>& lists, Layout& repulsion) {
  return HWY_DYNAMIC_DISPATCH(Repel)(layout, bodies, lists, repulsion);
}

}  // namespace hearth::analytics
#endif
