// Care reviews, or an assessment, as one HTML file, which holds its data, scripts and fonts.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "clients/cli/client.h"
#include "clients/cli/command.h"

namespace hearth::v1 {
class Assessment;
}

namespace hearth::clients {

struct ReportPeriod {
  // The length of the period, and of the one before it.
  int days = 28;
  // Its last day. By default, the date of each resident's latest event.
  std::string end_date;
};

absl::Status WriteReport(const Client& client, std::span<const std::string> residents,
                         const std::string& path, const ReportPeriod& period = {});

absl::Status WriteAssessment(const Client& client, const v1::Assessment& assessment,
                             const std::string& path);

// `hearth report`.
std::vector<Command> DashboardCommands();

}  // namespace hearth::clients
