#include "clients/cli/output.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/json.h"

namespace hearth::clients {
namespace {

// Narrower than this, a wrapped column is harder to read than a long line.
constexpr size_t kNarrowestWrappedColumn = 30;

size_t WidthOf(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

// On a terminal, breaks text that starts at column `indent` between words.
std::string Wrapped(const std::string& text, size_t indent) {
  winsize terminal{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) != 0 || terminal.ws_col == 0 ||
      indent + WidthOf(text) <= terminal.ws_col) {
    return text;
  }
  const bool starts_below = indent + kNarrowestWrappedColumn > terminal.ws_col;
  if (starts_below) indent = 4;
  std::string wrapped;
  size_t column = starts_below ? terminal.ws_col : indent;
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(text, ' '))) {
    if (column > indent && column + 1 + WidthOf(word) > terminal.ws_col) {
      wrapped += "\n" + std::string(column = indent, ' ');
    } else if (column > indent) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
    column += WidthOf(word);
  }
  return wrapped;
}

void PrintColumns(std::vector<std::vector<std::string>> rows, bool has_header) {
  std::vector<size_t> widths;
  std::vector<bool> is_text;
  for (auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    is_text.resize(widths.size(), !has_header);
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      widths[i] = std::max(widths[i], WidthOf(row[i]));
      double number = 0;
      if (&row != &rows.front() && !row[i].empty() && row[i] != "-" &&
          !absl::SimpleAtod(row[i], &number)) {
        is_text[i] = true;
      }
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - WidthOf(row[i]), ' ');
      line += !is_text[i]             ? padding + row[i] + "  "
              : i + 1 < widths.size() ? row[i] + padding + "  "
                                      : Wrapped(row[i], WidthOf(line));
    }
    absl::StripTrailingAsciiWhitespace(&line);
    fmt::print("{}\n", line);
  }
}

}  // namespace

bool PrintedAsJson(const Invocation& invocation, const google::protobuf::Message& message) {
  if (!invocation.arguments.Has("--json")) return false;
  const std::string json = ToJson(message, /*indented=*/isatty(STDOUT_FILENO) != 0);
  fmt::print("{}{}", json, json.ends_with('\n') ? "" : "\n");
  return true;
}

std::string Printable(std::string_view text) {
  std::string printable(text);
  for (size_t i = 0; i < printable.size(); ++i) {
    if (absl::ascii_iscntrl(printable[i])) printable[i] = ' ';
    // U+0080 to U+009F, which some terminals also obey.
    if (printable[i] == '\xC2' && (printable[i + 1] & 0xE0) == 0x80) printable.replace(i, 2, " ");
  }
  return printable;
}

void PrintTable(const std::vector<std::string>& header,
                const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::vector<std::string>> all = {header};
  all.insert(all.end(), rows.begin(), rows.end());
  PrintColumns(std::move(all), /*has_header=*/true);
}

void PrintFields(const std::vector<std::pair<std::string, std::string>>& fields) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [label, value] : fields) {
    if (!value.empty()) rows.push_back({label, value});
  }
  PrintColumns(std::move(rows), /*has_header=*/false);
}

std::string FormatLocal(absl::Time time, absl::TimeZone zone) {
  return absl::FormatTime("%F %H:%M", time, zone);
}

std::vector<std::string> EnumChoices(const google::protobuf::EnumDescriptor* type) {
  std::vector<std::string> words;
  for (int i = 1; i < type->value_count(); ++i) {
    std::ranges::replace(words.emplace_back(EnumWord(type, type->value(i)->number())), ' ', '-');
  }
  return words;
}

ProgressBar::ProgressBar(std::string_view label)
    : label_(Printable(label)),
      next_draw_(isatty(STDERR_FILENO) != 0 ? absl::Now() + absl::Milliseconds(300)
                                            : absl::InfiniteFuture()) {}

ProgressBar::~ProgressBar() {
  if (drawn_) fmt::print(stderr, "\r\033[K");
}

void ProgressBar::Set(double fraction) {
  const absl::Time now = absl::Now();
  if (now < next_draw_) return;
  next_draw_ = now + absl::Milliseconds(100);
  drawn_ = true;
  constexpr int kWidth = 30;
  const double done = fraction > 0 ? std::min(fraction, 1.0) : 0;
  fmt::print(stderr, "\r{:.38} [{:<{}}] {:3.0f}%", label_,
             std::string(static_cast<size_t>(done * kWidth), '#'), kWidth, done * 100);
}

}  // namespace hearth::clients
