// What commands print: tables for people, JSON for programs, and progress.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "base/enums.h"
#include "clients/cli/command.h"
#include "google/protobuf/generated_enum_reflection.h"

namespace hearth::clients {

// With --json, prints the message and returns true.
bool PrintedAsJson(const Invocation& invocation, const google::protobuf::Message& message);

// Users' text with control characters replaced, so that it cannot steer a terminal.
std::string Printable(std::string_view text);

// Prints aligned columns. Cells are made printable, and columns of numbers align right.
void PrintTable(const std::vector<std::string>& header,
                const std::vector<std::vector<std::string>>& rows);

// Prints a label and a value on each line, and leaves out empty values.
void PrintFields(const std::vector<std::pair<std::string, std::string>>& fields);

// "2019-06-30 08:05"
std::string FormatLocal(absl::Time time, absl::TimeZone zone);

// The words of every value but zero, with hyphens for spaces, for Option::choices.
std::vector<std::string> EnumChoices(const google::protobuf::EnumDescriptor* type);

// The value that such an option names, or zero if it was not given.
template <typename Enum>
Enum EnumArgument(const Arguments& arguments, std::string_view name) {
  return static_cast<Enum>(
      EnumValue(google::protobuf::GetEnumDescriptor<Enum>(), arguments.Text(name)));
}

// Draws on standard error, only if that is a terminal and the work turns out to be long.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view label);
  ~ProgressBar();
  void Set(double fraction);

 private:
  std::string label_;
  absl::Time next_draw_;
  bool drawn_ = false;
};

}  // namespace hearth::clients
