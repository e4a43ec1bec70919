// Reads text as a dry run would, with no server.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "base/times.h"
#include "clients/import/import_job.h"
#include "clients/import/states.h"
#include "home/devices/roles.h"

namespace hearth::clients {

using Flags = std::map<std::string, std::string>;

inline absl::StatusOr<v1::ImportReport> TryRead(std::string_view bytes, const Flags& flags = {}) {
  Arguments arguments;
  for (const auto& [name, value] : flags) arguments.values[name] = {value};
  const Input input = {.name = "logs/ann.csv", .bytes = bytes};
  ASSIGN_OR_RETURN(const ImportJob job,
                   ImportJob::Read({&input, 1}, arguments, nullptr, ImportJob::kTemporary));
  return job.report();
}

inline v1::ImportReport Read(std::string_view bytes, const Flags& flags = {}) {
  absl::StatusOr<v1::ImportReport> report = TryRead(bytes, flags);
  if (report.ok()) return *std::move(report);
  throw std::runtime_error(report.status().ToString());
}

// The error, or else the refusal.
inline std::string WhyRefused(std::string_view bytes, const Flags& flags = {}) {
  const absl::StatusOr<v1::ImportReport> report = TryRead(bytes, flags);
  return report.ok() ? report->refusal() : std::string(report.status().message());
}

// "ann 2024-03-01 08:00:01 Kitchen active", in UTC.
inline std::vector<std::string> Events(const v1::ImportReport& report) {
  std::vector<std::string> events;
  for (const v1::Event& event : report.first_events()) {
    events.push_back(fmt::format(
        "{} {} {} {}", event.resident(),
        absl::FormatTime("%Y-%m-%d %H:%M:%E*S", FromProto(event.time()), absl::UTCTimeZone()),
        event.sensor(), ValueCell(event)));
  }
  return events;
}

// "M003: Kitchen motion", of the first resident.
inline std::vector<std::string> Sensors(const v1::ImportReport& report) {
  std::vector<std::string> sensors;
  for (const v1::ImportedSensor& entry : report.residents(0).sensors()) {
    const v1::Sensor& sensor = entry.sensor();
    sensors.push_back(
        fmt::format("{}: {} {}", sensor.name(), sensor.room(), RoleWord(RoleOf(sensor))));
  }
  return sensors;
}

inline int64_t Skipped(const v1::ImportReport& report, std::string_view reason) {
  for (const v1::SkippedRows& rows : report.files(0).skipped()) {
    if (rows.reason() == reason) return rows.count();
  }
  return 0;
}

}  // namespace hearth::clients
