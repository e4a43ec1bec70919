#include <algorithm>

#include "analytics/embedding/forces.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analytics/embedding/forces_simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hearth::analytics::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kMostLanes>;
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

void Pull(Layout& layout, const int32_t* neighbours, float rate) {
  float* const xs = layout.x.data();
  float* const ys = layout.y.data();
  for (size_t i = 0, end = layout.size(); i < end; i += hn::Lanes(kF)) {
    const auto others = hn::LoadU(kI, neighbours + i);
    const Vector x = hn::LoadU(kF, xs + i);
    const Vector y = hn::LoadU(kF, ys + i);
    const Vector dx = hn::Sub(hn::GatherIndex(kF, xs, others), x);
    const Vector dy = hn::Sub(hn::GatherIndex(kF, ys, others), y);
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

HWY_INLINE float Total(Vector values) { return hn::GetLane(hn::SumOfLanes(kF, values)); }

// Adds each point's repulsion, visiting a pair once. Returns the sum of all similarities.
float Repel(const Layout& layout, size_t count, Layout& repulsion) {
  const size_t lanes = hn::Lanes(kF);
  const float* const xs = layout.x.data();
  const float* const ys = layout.y.data();
  float* const out_xs = repulsion.x.data();
  float* const out_ys = repulsion.y.data();
  Vector similarities = All(0);
  for (size_t i = 0; i < count; ++i) {
    const Vector x = All(xs[i]);
    const Vector y = All(ys[i]);
    Vector sum = All(0), sum_x = All(0), sum_y = All(0);
    const auto meet = [&](size_t j, size_t skipped) HWY_ATTR {
      const Vector dx = hn::Sub(x, hn::LoadU(kF, xs + j));
      const Vector dy = hn::Sub(y, hn::LoadU(kF, ys + j));
      Vector similarity = hn::ApproximateReciprocal(SquaredLength(dx, dy, 1));
      if (skipped > 0) similarity = hn::IfThenZeroElse(hn::FirstN(kF, skipped), similarity);
      const Vector force = hn::Mul(similarity, similarity);
      sum = hn::Add(sum, similarity);
      sum_x = hn::MulAdd(force, dx, sum_x);
      sum_y = hn::MulAdd(force, dy, sum_y);
      hn::StoreU(hn::NegMulAdd(force, dx, hn::LoadU(kF, out_xs + j)), kF, out_xs + j);
      hn::StoreU(hn::NegMulAdd(force, dy, hn::LoadU(kF, out_ys + j)), kF, out_ys + j);
    };
    const size_t own = i / lanes * lanes;
    meet(own, i - own + 1);
    for (size_t j = own + lanes; j < count; j += lanes) meet(j, 0);
    similarities = hn::Add(similarities, sum);
    out_xs[i] += Total(sum_x);
    out_ys[i] += Total(sum_y);
  }
  return 2 * Total(similarities);
}

void Gradient(const Layout& layout, const AffinityRuns& affinities, float exaggeration,
              Layout& gradient) {
  constexpr hn::CappedTag<float, AffinityRun::kLength> kRun;
  const size_t count = affinities.starts.size() - 1;
  std::ranges::fill(gradient.x, 0);
  std::ranges::fill(gradient.y, 0);
  const float share = 1 / Repel(layout, count, gradient);
  const float* const xs = layout.x.data();
  const float* const ys = layout.y.data();
  const auto one = hn::Set(kRun, 1);
  for (size_t i = 0; i < count; ++i) {
    const auto x = hn::Set(kRun, xs[i]);
    const auto y = hn::Set(kRun, ys[i]);
    auto sum_x = hn::Zero(kRun), sum_y = hn::Zero(kRun);
    for (size_t index = affinities.starts[i]; index < affinities.starts[i + 1]; ++index) {
      const AffinityRun& run = affinities.runs[index];
      for (size_t lane = 0; lane < AffinityRun::kLength; lane += hn::Lanes(kRun)) {
        const auto dx = hn::Sub(x, hn::LoadU(kRun, xs + run.first + lane));
        const auto dy = hn::Sub(y, hn::LoadU(kRun, ys + run.first + lane));
        const auto force = hn::Div(hn::LoadU(kRun, &run.weights[lane]),
                                   hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, one)));
        sum_x = hn::MulAdd(force, dx, sum_x);
        sum_y = hn::MulAdd(force, dy, sum_y);
      }
    }
    const float pull_x = hn::GetLane(hn::SumOfLanes(kRun, sum_x));
    const float pull_y = hn::GetLane(hn::SumOfLanes(kRun, sum_y));
    gradient.x[i] = 4 * (exaggeration * pull_x - share * gradient.x[i]);
    gradient.y[i] = 4 * (exaggeration * pull_y - share * gradient.y[i]);
  }
}

}  // namespace hearth::analytics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearth::analytics {

HWY_EXPORT(Pull);
HWY_EXPORT(Push);
HWY_EXPORT(Gradient);

void UmapPull(Layout& layout, const int32_t* neighbours, float rate) {
  HWY_DYNAMIC_DISPATCH(Pull)(layout, neighbours, rate);
}

void UmapPush(Layout& layout, const Layout& others, const UmapOffsets& offsets, float rate) {
  HWY_DYNAMIC_DISPATCH(Push)(layout, others, offsets, rate);
}

void TsneGradient(const Layout& layout, const AffinityRuns& affinities, float exaggeration,
                  Layout& gradient) {
  HWY_DYNAMIC_DISPATCH(Gradient)(layout, affinities, exaggeration, gradient);
}

}  // namespace hearth::analytics
#endif
