// Configs and alerts for the tests of delivery.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "alerting/routing/routing.h"
#include "base/times.h"
#include "server/engine/channels/config_file.h"

namespace hearth::server {

using namespace alerting;

inline constexpr char kExampleSecret[] = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
inline constexpr char kExampleSmtp[] =
    "[smtp]\nurl = 'smtp://mail.example.org'\nfrom = 'hearth@example.org'\n";

// Writes the text to hearth.toml, beside three files of secrets, and loads it.
inline absl::StatusOr<DeliveryConfig> LoadConfigText(const std::string& text) {
  const auto folder =
      std::filesystem::path(::testing::TempDir()) / ("hearth-config-" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "hearth.toml") << text;
  std::ofstream(folder / "smtp.password") << "hunter2\n";
  std::ofstream(folder / "twilio.token") << "an auth token\n";
  std::ofstream(folder / "webhook.secret") << kExampleSecret << "\n";
  absl::StatusOr<DeliveryConfig> config = LoadDeliveryConfig(folder / "hearth.toml");
  std::filesystem::remove_all(folder);
  return config;
}

// With a mail server, and a recipient of each of these names at NAME@example.org.
inline DeliveryConfig ConfigWith(const std::vector<std::string>& by_email, std::string text) {
  text += std::string("\n") + kExampleSmtp;
  for (const std::string& name : by_email) {
    text += "[recipients." + name + "]\nemail = '" + name + "@example.org'\n";
  }
  return LoadConfigText(text).value();
}

inline absl::Time InLondon(std::string_view time) {
  return ParseTime(time, LoadZone("Europe/London").value()).value();
}

inline std::shared_ptr<const Home> ExampleHome(const std::string& id, const std::string& team,
                                               const std::string& name = "") {
  Home home{.zone = LoadZone("Europe/London").value()};
  home.resident.set_id(id);
  home.resident.set_team(team);
  home.resident.set_display_name(name);
  return std::make_shared<const Home>(home);
}

// Returns the entry's index.
inline int AddEntry(Case& about, v1::AlertEntryKind kind, std::string_view time) {
  v1::AlertEntry& entry = *about.alert.add_history();
  entry.set_kind(kind);
  *entry.mutable_time() = ToProto(InLondon(time));
  if (kind == v1::ALERT_ENTRY_KIND_ENDED) {
    *about.alert.mutable_ended_at() = entry.time();
    about.alert.set_state(v1::ALERT_STATE_ENDED);
  }
  return about.alert.history_size() - 1;
}

// Just raised, about the simulated resident "r1" of the team "north".
inline Case ExampleCase(v1::AlertCategory category, v1::AlertSeverity severity,
                        std::string_view time = "2026-03-10 23:00") {
  Case about{.homes = {ExampleHome("r1", "north", "Simulated Ada")}};
  about.alert.set_id("7");
  about.alert.set_resident("r1");
  about.alert.set_category(category);
  about.alert.set_severity(severity);
  about.alert.set_kind("DOOR_OPEN");
  about.alert.set_state(v1::ALERT_STATE_OPEN);
  about.alert.set_summary("Ada's door has been open for 50 minutes.");
  *about.alert.mutable_raised_at() = ToProto(InLondon(time));
  AddEntry(about, v1::ALERT_ENTRY_KIND_RAISED, time);
  return about;
}

inline Case SafetyCase() {
  return ExampleCase(v1::ALERT_CATEGORY_SAFETY, v1::ALERT_SEVERITY_URGENT);
}

inline Case BehaviourCase(std::string_view time = "2026-03-10 23:00") {
  return ExampleCase(v1::ALERT_CATEGORY_BEHAVIOUR, v1::ALERT_SEVERITY_NOTICE, time);
}

inline Case FleetCase() {
  Case about = ExampleCase(v1::ALERT_CATEGORY_EQUIPMENT, v1::ALERT_SEVERITY_URGENT);
  about.alert.clear_resident();
  about.alert.set_summary("3 homes fell silent together, south-flat among them.");
  about.homes = {ExampleHome("north-flat", "north"), ExampleHome("north-house", "north"),
                 ExampleHome("south-flat", "south")};
  for (const auto& home : about.homes) about.alert.add_homes(home->resident.id());
  return about;
}

}  // namespace hearth::server
