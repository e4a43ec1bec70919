// The page that Prometheus scrapes.
#pragma once

#include <filesystem>
#include <string>

#include "server/api/calls/certificate.h"
#include "server/derived/status_board.h"
#include "server/engine/metrics/metrics.h"
#include "server/records/alert_book.h"
#include "server/records/people/staff_book.h"
#include "server/records/tokens.h"

namespace hearth::server {

inline constexpr char kMetricsType[] = "text/plain; version=0.0.4; charset=utf-8";

std::string MetricsText(const prometheus::Registry& metrics);
// As text, which a standby serves too. `certificate` is null without TLS.
std::string CertificateMetrics(const Certificate* certificate);

void SetTokenExpiry(prometheus::Registry& metrics, const Tokens& tokens);

// Brings the gauges that describe the present state up to date, and writes out every metric.
absl::StatusOr<std::string> MetricsPage(prometheus::Registry& metrics, absl::Time now,
                                        const Store& store, const Residents& residents,
                                        const StaffBook& staff, const AlertBook& book,
                                        StatusBoard& board, const std::filesystem::path& data_dir);

}  // namespace hearth::server
