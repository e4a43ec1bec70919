// JSON records are read as a table whose header is every key that has been seen.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/status_macros.h"
#include "clients/import/formats.h"
#include "clients/import/json_records.h"

namespace hearth::clients {
namespace {

// Far more than a hub sends. Further keys are not read.
constexpr size_t kMaxJsonKeys = 200;
// Attributes carry over to each later row, so a sample of whole cells could dwarf its file.
constexpr size_t kLongestSampledCell = 256;

// Takes the values of one object as text, straight from the parser.
class JsonRow : public nlohmann::json::json_sax_t {
 public:
  // False unless the line is one object. A comma or a bracket of an array around it is allowed.
  bool Parse(std::string_view line, bool continues_list) {
    if (line.starts_with('[')) line.remove_prefix(1);
    if (line.ends_with(',') || line.ends_with(']')) line.remove_suffix(1);
    // Home Assistant may name an entity, and give its attributes, only at the start of its list.
    for (size_t i = 0; i < cells.size(); ++i) {
      if (!continues_list || (keys[i] != "entity_id" && !keys[i].starts_with("attributes.")))
        cells[i].clear();
    }
    path_.clear();
    starts_.clear();
    arrays_ = 0;
    return line.starts_with('{') && nlohmann::json::sax_parse(line, this);
  }

  // A key in an inner object is named by its path: "payload.occupancy".
  bool key(std::string& name) override {
    path_.resize(starts_.back());
    path_ += name;
    return true;
  }
  bool null() override {
    if (const size_t column = Column(); column < keys.size()) nulls.push_back(column);
    return true;
  }
  bool boolean(bool value) override { return Set(value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return Set(std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return Set(std::to_string(value)); }
  bool number_float(double, const std::string& text) override { return Set(text); }
  bool string(std::string& text) override { return Set(text); }
  bool binary(binary_t&) override { return false; }
  bool start_object(size_t) override {
    if (!starts_.empty()) path_ += '.';
    starts_.push_back(path_.size());
    return true;
  }
  bool end_object() override {
    path_.resize(starts_.back() - (starts_.size() > 1 ? 1 : 0));
    starts_.pop_back();
    return true;
  }
  bool start_array(size_t) override { return ++arrays_ > 0; }
  bool end_array() override { return --arrays_ >= 0; }
  bool parse_error(size_t, const std::string&, const nlohmann::json::exception&) override {
    return false;
  }

  void AddTo(Sample& sample) const {
    auto& row = sample.emplace_back();
    for (const std::string& cell : cells) row.push_back(cell.substr(0, kLongestSampledCell));
  }

  std::vector<std::string> keys;
  std::vector<std::string> cells;
  // The columns that were null, since the caller last cleared this.
  std::vector<size_t> nulls;

 private:
  // Past the last for a value that is not read.
  size_t Column() {
    if (arrays_ > 0) return keys.size();
    const size_t column = std::ranges::find(keys, path_) - keys.begin();
    if (column == keys.size() && keys.size() < kMaxJsonKeys) {
      keys.push_back(path_);
      cells.emplace_back();
    }
    return column;
  }
  bool Set(std::string_view text) {
    if (const size_t column = Column(); column < keys.size()) cells[column] = text;
    return true;
  }

  std::string path_;
  // Where each open object's keys start in the path.
  std::vector<size_t> starts_;
  int arrays_ = 0;
};

}  // namespace

absl::Status ReadJson(Lines& lines, const ReadOptions& options, RowReader& reader) {
  JsonRow row;
  Sample sample;
  const Format format = IsAtJsonArray(lines) ? Format::kJsonArray : Format::kJsonLines;
  const auto choose_columns = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(Columns columns, ChooseColumns(row.keys, sample, options.columns));
    if (columns.format != Format::kHomeAssistant) columns.format = format;
    reader.SetColumns(std::move(columns));
    return absl::OkStatus();
  };
  const Lines::Position start = lines.position();
  std::string_view line;
  JsonRecords first(lines);
  for (int i = 0; i < kSampleLines && first.Next(line); ++i) {
    if (row.Parse(line, first.continues_list())) row.AddTo(sample);
  }
  if (sample.empty()) {
    return absl::InvalidArgumentError(
        "it is not JSON Lines, which has one object on each line, nor an array of objects");
  }
  RETURN_IF_ERROR(choose_columns());
  lines.Seek(start);
  JsonRecords records(lines);
  lines.Stream();

  std::vector<std::string_view> cells;
  while (records.Next(line)) {
    row.nulls.clear();
    if (line.empty() || line == "]" || IsComment(line)) {
      reader.Skip(line.empty() ? kSkippedBlank : kSkippedTitle, records.line());
      continue;
    }
    if (!row.Parse(line, records.continues_list())) {
      reader.Unreadable(Excerpt(line) + " is not a JSON object", records.line());
      continue;
    }
    if (row.keys.size() > reader.columns().header.size()) {
      row.AddTo(sample);
      RETURN_IF_ERROR(choose_columns());
    }
    cells.assign(row.cells.begin(), row.cells.end());
    // A value that is left out is an activation, and one that is null is not known.
    for (const size_t column : row.nulls) {
      const auto& index = reader.columns().index;
      if (column == index[kValue] || column == index[kClosed]) cells[column] = "null";
    }
    if (!reader.AddRow(cells, records.line())) reader.Skip(kSkippedTitle, records.line());
  }
  return absl::OkStatus();
}

}  // namespace hearth::clients
