// A table's columns while they are given their roles, with a sample of the rows to judge them by.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/import/columns.h"

namespace hearth::clients {

// ColumnKeys with spaces between them, the likeliest first.
struct KeyList {
  const char* keys;
  // Takes off what a name may add to one of these keys.
  std::string (*strip)(std::string key) = nullptr;
};

class ColumnDraft {
 public:
  using Test = std::function<bool(size_t column)>;

  // No column has a role yet.
  ColumnDraft(std::vector<std::string> header, const Sample& sample, const NamedColumns& named);

  // The ColumnKey of each column.
  const std::vector<std::string>& keys() const { return keys_; }
  size_t sampled_rows() const { return sample_.size(); }
  bool Has(Role role) const { return columns.Has(role); }
  bool IsFromInflux() const;
  // The user chose its column, or that it has none.
  bool IsNamed(Role role) const { return named_.contains(role); }
  // Whether the header has the column that the user chose, or else one with one of these names.
  bool Offers(Role role, KeyList list) const;

  bool IsFree(size_t column) const;
  // The columns with one of these names and no role yet, the likeliest first.
  std::vector<size_t> Free(KeyList list) const;
  // The share that pass, of the sampled cells that are not empty.
  double Share(size_t column, const std::function<bool(std::string_view)>& test) const;

  // Does nothing if the role has a column, or IsNamed.
  void Assign(Role role, size_t column);
  // Assigns the likeliest free column that passes the test.
  void Choose(Role role, KeyList list, const Test& test = nullptr);

  Columns columns;

 private:
  const Sample& sample_;
  const NamedColumns& named_;
  std::vector<std::string> keys_;
};

}  // namespace hearth::clients
