// Users' text as cells of CSV.
#pragma once

#include <string>
#include <string_view>

namespace hearth {

// A spreadsheet would run a cell that starts with one of these as a formula, so a cell gets an
// apostrophe before it, and before an apostrophe.
inline constexpr std::string_view kFormulaStarts = "=+-@ '";

// A cell that no spreadsheet takes for a formula.
std::string CsvCell(std::string_view text);

// The same for readers that guess each column's type, and ignore quotes in doing so. The apostrophe
// also goes before text that pandas, R or a spreadsheet would turn into something else, such as
// "007", "12e34", "1-2" or "NA". A plain whole number survives that, and is left alone.
std::string TextCell(std::string_view text);

}  // namespace hearth
