// The step that every format shares: from the fields of a row to a spooled event, a row skipped for
// a reason, or an unreadable row.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/import/channel.h"
#include "clients/import/channel_index.h"
#include "clients/import/columns.h"
#include "clients/import/spool.h"
#include "clients/import/stamp.h"
#include "clients/import/text.h"
#include "hearth/v1/import.pb.h"

namespace hearth::clients {

// Why a row is no event.
inline constexpr std::string_view kSkippedTitle = "a title, header or comment";
inline constexpr std::string_view kSkippedBlank = "blank";
inline constexpr std::string_view kSkippedReading = "a number that Hearth has no use for";
inline constexpr std::string_view kSkippedDevice = "from a device that Hearth has no use for";
inline constexpr std::string_view kSkippedUnavailable = "unavailable or unknown";
inline constexpr std::string_view kSkippedOpening = "an entity's opening state";
inline constexpr std::string_view kSkippedNoChange = "not a change of an item's state";
inline constexpr std::string_view kSkippedUnchanged = "the same state as before";

void CountSkipped(v1::ImportedFile& report, std::string_view reason, int64_t line);
void CountUnreadable(v1::ImportedFile& report, std::string_view reason, int64_t line);

struct ReadOptions {
  // For a file that names no resident. If empty, the file's own name is used.
  std::string resident;
  DateOrder date_order = DateOrder::kAny;
  NamedColumns columns;
};

struct FileRows {
  v1::ImportedFile report;
  Format format = Format::kCsv;
  bool resident_from_name = false;
  // Its rows are Home Assistant's states, which repeat.
  bool of_entities = false;
  std::vector<Channel> channels;
  // In the spool.
  size_t begin = 0;
  size_t end = 0;
  bool newest_first = false;
  bool month_first = false;
  std::vector<std::string> notes;
};

class RowReader {
 public:
  using Fields = std::array<std::string_view, kRoleCount>;

  RowReader(Lines& lines, const ReadOptions& options, RowSpool& spool);

  // Before the first row. May be called again when more columns turn up.
  void SetColumns(Columns columns);
  const Columns& columns() const { return columns_; }
  // A title gave this name to a sensor's code.
  void NameCode(std::string code, std::string name) { legend_[std::move(code)] = std::move(name); }

  // Returns false, and does nothing, if the row is another header than the one in use.
  bool AddRow(Cells cells, int64_t line, bool cut_short = false);
  void AddFields(const Fields& fields, const Moment& start, int64_t line);
  void Skip(std::string_view reason, int64_t line) { CountSkipped(file_.report, reason, line); }
  void Unreadable(std::string_view why, int64_t line) { CountUnreadable(file_.report, why, line); }

  // Settles what only the whole file can tell.
  absl::StatusOr<FileRows> Finish() &&;

 private:
  std::optional<Moment> ReadMoment(std::string_view time, std::string_view date,
                                   Role date_role) const;
  // False, with the row counted as unreadable, if the column gives another day than `time` does.
  bool CheckDate(Cells cells, size_t column, std::string_view time, Role role, int64_t line);
  bool RejectRow(Cells cells, std::string_view why, int64_t line);
  uint32_t FindChannel(const Fields& fields, int64_t line);
  // Nothing comes back for a row that is no event, which has been counted. A number goes in `row`.
  std::optional<v1::EventValue> ReadValue(const Fields& fields, Channel& channel, SpooledRow& row);
  bool ReadNumber(const Fields& fields, Channel& channel, SpooledRow& row);
  void Store(SpooledRow row, const Moment& moment);

  Lines& lines_;
  const ReadOptions& options_;
  RowSpool& spool_;
  Columns columns_;
  // Those that have a column. Only their fields are written for each row.
  std::vector<Role> roles_;
  Fields fields_;
  FileRows file_;
  std::map<std::string, std::string> legend_;
  ChannelIndex channel_index_;
  std::string joined_time_;
  std::string joined_sensor_;
  // The first line with each DateOrder.
  std::array<int64_t, 5> order_lines_ = {};
  // Steps forward in time within a channel, less steps back.
  int64_t direction_ = 0;
};

}  // namespace hearth::clients
