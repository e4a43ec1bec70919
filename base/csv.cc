#include "base/csv.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace hearth {
namespace {

// What is read as a missing value or as true or false, in lower case.
constexpr auto kReservedWords =
    std::to_array<std::string_view>({"na", "n/a", "#na", "#n/a", "#n/a n/a", "<na>", "null", "none",
                                     "1.#ind", "1.#qnan", "t", "f", "true", "false"});
// R's integers hold any number of this length.
constexpr size_t kMostPlainDigits = 9;

bool HasOnly(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

// R also takes "1e" and "1e+" for numbers, and "1i" and "1+2i".
bool ReadsAsNumber(const std::string& lower) {
  char* rest = nullptr;
  std::strtod(lower.c_str(), &rest);
  return rest != lower.c_str() && HasOnly(rest, "0123456789.+-eip ");
}

bool ReadsAsSomethingElse(std::string_view text) {
  if (HasOnly(text, "0123456789")) {
    return text.size() > kMostPlainDigits || (text.size() > 1 && text.front() == '0');
  }
  const std::string lower = absl::AsciiStrToLower(std::string(text));
  return HasOnly(text, "0123456789.,:/-% ") || ReadsAsNumber(lower) ||
         std::ranges::count(kReservedWords, lower) > 0;
}

bool StartsLikeFormula(std::string_view text) {
  return !text.empty() && kFormulaStarts.find(text.front()) != std::string_view::npos;
}

std::string CellOf(std::string_view text, bool is_marked) {
  std::string cell = (is_marked ? "'" : "") + std::string(text);
  // A spreadsheet may take any of the delimiters to part two cells.
  if (cell.find_first_of(",;\t|\"\r\n") == std::string::npos && !cell.ends_with(' ')) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

}  // namespace

std::string CsvCell(std::string_view text) { return CellOf(text, StartsLikeFormula(text)); }

std::string TextCell(std::string_view text) {
  return CellOf(text, StartsLikeFormula(text) || ReadsAsSomethingElse(text));
}

}  // namespace hearth
