// Daily measures and alerts as lines of CSV. The columns are the same for every home, and what is
// not known is empty.
#pragma once

#include <string>

#include "hearth/v1/alert.pb.h"
#include "server/api/exports/measured_days.h"

namespace hearth::server {

std::string MeasuresHeading();
std::string MeasuresRow(const v1::Resident& resident, const MeasuredDay& day);

std::string AlertsHeading();
// `home` is null for an alert about the fleet.
std::string AlertRow(const v1::Alert& alert, const Home* home);

}  // namespace hearth::server
