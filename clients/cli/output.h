// What commands print: tables for people, JSON for programs, and progress.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "clients/cli/command.h"

namespace hearth::clients {

// With --json, prints the message and returns true.
bool PrintedAsJson(const Invocation& invocation, const google::protobuf::Message& message);

// Users' text with control characters replaced, so that it cannot steer a terminal.
std::string Printable(std::string_view text);

// Prints aligned columns. Cells are made printable, and columns of numbers align right.
void PrintTable(const std::vector<std::string>& header,
                const std::vector<std::vector<std::string>>& rows);

// "2019-06-30 08:05"
std::string FormatLocal(absl::Time time, absl::TimeZone zone);

// "false alarm" for ALERT_OUTCOME_FALSE_ALARM, and back. Zero is the empty word.
std::string EnumWord(const google::protobuf::EnumDescriptor* type, int value);
int EnumValue(const google::protobuf::EnumDescriptor* type, std::string_view word);
// The words of every value but zero, with hyphens for spaces, for Option::choices.
std::vector<std::string> EnumChoices(const google::protobuf::EnumDescriptor* type);

// Draws on standard error, only if that is a terminal and the work turns out to be long.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ~ProgressBar();
  void Set(double fraction);

 private:
  std::string label_;
  absl::Time next_draw_;
  bool drawn_ = false;
};

}  // namespace hearth::clients
