#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "analytics/embedding/barnes_hut.h"
#include "analytics/embedding/trustworthiness.h"
#include "analytics/embedding/tsne.h"
#include "analytics/embedding/umap.h"

namespace hearth::analytics {
namespace {

// Point i lies in a small square near corner i % 5 of a simplex, which no plane can show.
Points FiveGroups(size_t count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> offset(0, 0.2);
  Points points{.dimensions = 7};
  for (size_t i = 0; i < count; ++i) {
    for (size_t axis = 0; axis < 5; ++axis) points.values.push_back(axis == i % 5 ? 1 : 0);
    points.values.insert(points.values.end(), {offset(random), offset(random)});
  }
  return points;
}

class Embedding : public ::testing::TestWithParam<Layout (*)(const Points&)> {};

TEST_P(Embedding, KeepsNeighboursTogether) {
  const Points points = FiveGroups(301);
  EXPECT_GT(Trustworthiness(points, GetParam()(points)), 0.98);
}

TEST_P(Embedding, IsRepeatable) {
  EXPECT_EQ(GetParam()(FiveGroups(50)).x, GetParam()(FiveGroups(50)).x);
}

TEST_P(Embedding, IsFiniteForFewOrEqualPoints) {
  for (const size_t count : {0, 1, 2, 3, 4, 16, 17, 40}) {
    Points mostly_equal{2, std::vector<float>(2 * count, 1)};
    const Points equal = mostly_equal;
    if (count > 0) mostly_equal.values[0] = 0;
    for (const Points& points : {FiveGroups(count), equal, mostly_equal}) {
      const Layout layout = GetParam()(points);
      ASSERT_EQ(layout.size(), count);
      for (size_t i = 0; i < count; ++i) EXPECT_TRUE(std::isfinite(layout.x[i] + layout.y[i]));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Embedding,
                         ::testing::Values(
                             +[](const Points& points) { return Umap(points); },
                             +[](const Points& points) { return Tsne(points); }),
                         [](const auto& test) { return test.index == 0 ? "Umap" : "Tsne"; });

TEST(BarnesHut, IsCloseToTheSumOverAllPairsAsPointsMove) {
  constexpr size_t kCount = 1003;
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  BarnesHut tree(kCount);
  for (const float spread : {0.01f, 3.0f, 30.0f}) {
    Layout layout{std::vector<float>(kCount), std::vector<float>(kCount)};
    Layout repulsion = layout;
    for (float& x : layout.x) x = spread * normal(random);
    for (float& y : layout.y) y = spread * normal(random);
    const float similarities = tree.Repel(layout, repulsion);
    double exact = 0, error = 0, size = 0;
    for (size_t i = 0; i < kCount; ++i) {
      double x = 0, y = 0;
      for (size_t j = 0; j < kCount; ++j) {
        const double dx = layout.x[i] - layout.x[j], dy = layout.y[i] - layout.y[j];
        const double q = i == j ? 0 : 1 / (1 + dx * dx + dy * dy);
        exact += q;
        x += q * q * dx;
        y += q * q * dy;
      }
      error += std::hypot(repulsion.x[i] - x, repulsion.y[i] - y);
      size += std::hypot(x, y);
    }
    EXPECT_NEAR(similarities / exact, 1, 0.02) << spread;
    EXPECT_LT(error / size, 0.04) << spread;
  }
}

TEST(FuzzyGraph, JoinsEachPointFullyToItsNearest) {
  const Graph graph = FuzzyGraph({1, {0, 1, 3, 7}}, 3);
  // Point 3 has the neighbours 2 and 1, whose weights add up to log2(3).
  ASSERT_EQ(graph.starts[4] - graph.starts[3], 2);
  EXPECT_EQ(graph.targets[graph.starts[3]], 2);
  EXPECT_EQ(graph.weights[graph.starts[3]], 1);
  EXPECT_NEAR(graph.weights.back(), std::log2(3) - 1, 1e-3);
}

TEST(Trustworthiness, ChargesEachIntruderByItsRank) {
  const Points line{1, {0, 1, 3, 7, 15}};
  const std::vector<float> flat(5);
  EXPECT_EQ(Trustworthiness(line, {line.values, flat}, 1), 1);
  // The last point lands beside the first, and each is the other's furthest: 3 ranks too far.
  EXPECT_DOUBLE_EQ(Trustworthiness(line, {{0, 1, 3, 7, -0.5}, flat}, 1), 1 - 2.0 * 6 / (5 * 6));
}

}  // namespace
}  // namespace hearth::analytics
