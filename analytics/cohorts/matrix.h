// Rows of numbers: residents by features, or points by coordinates.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <utility>
#include <vector>

namespace hearth::analytics {

class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t columns) : columns_(columns), values_(rows * columns) {}
  // `values` are row by row.
  Matrix(std::vector<double> values, size_t columns)
      : columns_(columns), values_(std::move(values)) {}

  size_t rows() const { return columns_ == 0 ? 0 : values_.size() / columns_; }
  size_t columns() const { return columns_; }
  const std::vector<double>& values() const { return values_; }

  std::span<double> operator[](size_t row) { return {values_.data() + row * columns_, columns_}; }
  std::span<const double> operator[](size_t row) const {
    return {values_.data() + row * columns_, columns_};
  }

  void Append(std::span<const double> row) {
    columns_ = row.size();
    values_.insert(values_.end(), row.begin(), row.end());
  }

  Matrix Rows(std::span<const size_t> chosen) const {
    Matrix result(0, columns_);
    for (const size_t row : chosen) result.Append((*this)[row]);
    return result;
  }

  Matrix Columns(std::span<const size_t> chosen) const {
    Matrix result(rows(), chosen.size());
    for (size_t row = 0; row < result.rows(); ++row) {
      for (size_t c = 0; c < chosen.size(); ++c) result[row][c] = (*this)[row][chosen[c]];
    }
    return result;
  }

  // The values of a column that are not NaN.
  std::vector<double> Present(size_t column) const {
    std::vector<double> present;
    for (size_t i = column; i < values_.size(); i += columns_) {
      if (!std::isnan(values_[i])) present.push_back(values_[i]);
    }
    return present;
  }

 private:
  size_t columns_ = 0;
  std::vector<double> values_;
};

inline double SquaredDistance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

inline double Distance(std::span<const double> a, std::span<const double> b) {
  return std::sqrt(SquaredDistance(a, b));
}

// The numbers below `count`, in an order that depends only on the seed.
inline std::vector<size_t> Shuffled(size_t count, uint64_t seed = 1) {
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
  return order;
}

// The numbers below `count` in order, or a fixed random `most` of them.
inline std::vector<size_t> SampleOf(size_t count, size_t most) {
  std::vector<size_t> sample = Shuffled(count);
  sample.resize(std::min(count, most));
  std::sort(sample.begin(), sample.end());
  return sample;
}

}  // namespace hearth::analytics
