#include "clients/import/column_draft.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"

namespace hearth::clients {

ColumnDraft::ColumnDraft(std::vector<std::string> header, const Sample& sample,
                         const NamedColumns& named)
    : sample_(sample), named_(named) {
  for (const std::string& name : header) {
    // In InfluxDB's tables these are the range of the query.
    keys_.push_back(name == "_start" || name == "_stop" ? "" : ColumnKey(name));
  }
  columns.header = std::move(header);
}

bool ColumnDraft::IsFromInflux() const { return std::ranges::count(columns.header, "_time") > 0; }

bool ColumnDraft::Offers(Role role, KeyList list) const {
  return IsNamed(role) ? std::ranges::count(keys_, named_.at(role)) > 0 : !Free(list).empty();
}

bool ColumnDraft::IsFree(size_t column) const {
  return std::ranges::count(columns.index, column) == 0;
}

std::vector<size_t> ColumnDraft::Free(KeyList list) const {
  std::vector<size_t> found;
  for (const absl::string_view key : absl::StrSplit(list.keys, ' ')) {
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (IsFree(i) && key == (list.strip ? list.strip(keys_[i]) : keys_[i])) found.push_back(i);
    }
  }
  return found;
}

double ColumnDraft::Share(size_t column, const std::function<bool(std::string_view)>& test) const {
  int filled = 0;
  int passed = 0;
  for (const std::vector<std::string>& row : sample_) {
    if (column >= row.size() || row[column].empty()) continue;
    ++filled;
    passed += test(row[column]) ? 1 : 0;
  }
  return filled == 0 ? 0 : static_cast<double>(passed) / filled;
}

void ColumnDraft::Assign(Role role, size_t column) {
  if (!Has(role) && !IsNamed(role)) columns.index[role] = column;
}

void ColumnDraft::Choose(Role role, KeyList list, const Test& test) {
  for (const size_t column : Free(list)) {
    if (!test || test(column)) Assign(role, column);
  }
}

}  // namespace hearth::clients
