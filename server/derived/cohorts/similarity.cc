#include "server/derived/cohorts/similarity.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/status_macros.h"

namespace hearth::server {
namespace {

// A matrix of more cannot be read, and it grows by the square.
constexpr size_t kUsualMatrixRows = 60;
constexpr int kMostMatrixRows = 200;
constexpr int kUsualSimilar = 5;
constexpr int kMostSimilar = 100;

// Cohort by cohort and along the map, so that like residents form blocks.
std::vector<size_t> SpreadOverCohorts(const FleetModel& model, std::span<const size_t> visible) {
  std::vector<size_t> order(visible.begin(), visible.end());
  std::ranges::stable_sort(
      order, {}, [&](size_t i) { return std::pair(model.labels[i], model.map.places[i][0]); });
  if (order.size() <= kUsualMatrixRows) return order;
  std::vector<size_t> rows(kUsualMatrixRows);
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = order[i * (order.size() - 1) / (rows.size() - 1)];
  }
  return rows;
}

}  // namespace

absl::StatusOr<v1::SimilarityMatrix> SimilarityMatrixOf(
    const FleetModel& model, std::span<const size_t> visible,
    const v1::GetSimilarityMatrixRequest& request) {
  if (request.residents_size() > kMostMatrixRows) {
    return absl::InvalidArgumentError(fmt::format("a matrix holds at most {} residents, not {}",
                                                  kMostMatrixRows, request.residents_size()));
  }
  std::vector<size_t> rows;
  for (const std::string& resident : request.residents()) {
    ASSIGN_OR_RETURN(const size_t row, model.Find(resident));
    rows.push_back(row);
  }
  if (rows.empty()) rows = SpreadOverCohorts(model, visible);

  v1::SimilarityMatrix matrix;
  matrix.set_date(model.summary.date());
  matrix.set_residents(model.summary.residents());
  for (const size_t a : rows) {
    v1::SimilarityRow& row = *matrix.add_rows();
    *row.mutable_member() = model.members[a];
    for (const size_t b : rows) row.add_simi(static_cast<float>(model.map.Simi(a, b)));
  }
  return matrix;
}

absl::StatusOr<v1::ListSimilarResidentsResponse> MostSimilar(
    const FleetModel& model, std::span<const size_t> visible,
    const v1::ListSimilarResidentsRequest& request) {
  if (request.limit() < 0 || request.limit() > kMostSimilar) {
    return absl::InvalidArgumentError(
        fmt::format("limit must be 1 to {}, not {}", kMostSimilar, request.limit()));
  }
  ASSIGN_OR_RETURN(const size_t self, model.Find(request.resident()));
  std::vector<std::pair<double, size_t>> others;
  for (const size_t i : visible) {
    if (i != self) others.emplace_back(model.map.Simi(self, i), i);
  }
  std::ranges::sort(others);
  others.resize(
      std::min<size_t>(others.size(), request.limit() > 0 ? request.limit() : kUsualSimilar));

  v1::ListSimilarResidentsResponse response;
  response.set_date(model.summary.date());
  *response.mutable_member() = model.members[self];
  for (const auto& [simi, other] : others) {
    v1::SimilarResident& similar = *response.add_similar();
    *similar.mutable_member() = model.members[other];
    similar.set_simi(static_cast<float>(simi));
  }
  return response;
}

}  // namespace hearth::server
