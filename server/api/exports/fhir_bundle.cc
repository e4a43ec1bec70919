#include "server/api/exports/fhir_bundle.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "alerting/episodes/steps.h"
#include "base/amounts.h"
#include "base/enums.h"
#include "base/times.h"

namespace hearth::server {
namespace {

using Fhir = nlohmann::ordered_json;

std::string NewEntryUrl() { return "urn:uuid:" + to_string(boost::uuids::random_generator()()); }

std::string EntryOf(const std::string& url, const Fhir& resource) {
  return Fhir{{"fullUrl", url}, {"resource", resource}}.dump();
}

std::string NextEntry(const Fhir& resource) { return ",\n" + EntryOf(NewEntryUrl(), resource); }

std::string Instant(absl::Time time, absl::TimeZone zone) {
  return absl::FormatTime(absl::RFC3339_sec, time, zone);
}

std::string OwnSystem(std::string_view name) { return fmt::format("urn:hearth:{}", name); }

// The same in every export, so that a receiver can tell what it has already.
Fhir Identifiers(std::string_view system, const std::string& value) {
  return Fhir::array({Fhir{{"system", OwnSystem(system)}, {"value", value}}});
}

Fhir Concept(const std::string& system, const std::string& code) {
  return {{"coding", Fhir::array({Fhir{{"system", system}, {"code", code}}})}};
}

Fhir OwnConcept(std::string_view system, const std::string& code, const std::string& text) {
  Fhir coded = Concept(OwnSystem(system), code);
  coded["text"] = text;
  return coded;
}

Fhir Hl7Concept(const std::string& system, const std::string& code) {
  return Concept("http://terminology.hl7.org/CodeSystem/" + system, code);
}

void SetValue(double value, const std::string& unit, Fhir& observation) {
  if (unit == "clock") {
    observation["valueTime"] = FormatAmount(value, unit) + ":00";
    return;
  }
  observation["valueQuantity"] = {{"value", value},
                                  {"unit", unit},
                                  {"system", "http://unitsofmeasure.org"},
                                  {"code", unit == "minutes" ? "min"
                                           : unit == "hours" ? "h"
                                                             : "{" + unit + "}"}};
}

// FHIR allows no empty text.
void AddWord(std::string_view name, const std::string& word, Fhir& resource) {
  if (word.empty()) return;
  resource["extension"].push_back({{"url", OwnSystem(name)}, {"valueCode", word}});
}

}  // namespace

FhirBundle::FhirBundle(const Home& home, absl::Time now)
    : home_(home), now_(now), patient_url_(NewEntryUrl()) {}

std::string FhirBundle::Start() const {
  const v1::Resident& resident = home_.resident;
  Fhir patient = {{"resourceType", "Patient"},
                  {"identifier", Identifiers("resident", resident.id())}};
  if (!resident.display_name().empty()) {
    patient["name"] = Fhir::array({Fhir{{"text", resident.display_name()}}});
  }
  return fmt::format(R"({{"resourceType":"Bundle","type":"collection","timestamp":"{}","entry":[)"
                     "\n{}",
                     Instant(now_, home_.zone), EntryOf(patient_url_, patient));
}

std::string FhirBundle::Flag(const v1::Alert& alert) const {
  const bool is_active = alerting::IsActive(alert.state());
  Fhir category =
      Hl7Concept("flag-category", alert.category() == v1::ALERT_CATEGORY_SAFETY      ? "safety"
                                  : alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR ? "behavioral"
                                                                                     : "admin");
  category["text"] = EnumWord(v1::AlertCategory_descriptor(), alert.category());
  Fhir flag = {{"resourceType", "Flag"},
               {"identifier", Identifiers("alert", alert.id())},
               {"status", is_active ? "active" : "inactive"},
               {"category", Fhir::array({category})},
               {"code", OwnConcept("alert-kind", alert.kind(), alert.summary())},
               {"subject", {{"reference", patient_url_}}},
               {"period", {{"start", Instant(FromProto(alert.raised_at()), home_.zone)}}}};
  // The period is the episode's, which may outlast a person's closing of the alert.
  if (alert.has_ended_at()) {
    flag["period"]["end"] =
        Instant(std::max(FromProto(alert.ended_at()), FromProto(alert.raised_at())), home_.zone);
  }
  AddWord("severity", EnumWord(v1::AlertSeverity_descriptor(), alert.severity()), flag);
  AddWord("outcome", EnumWord(v1::AlertOutcome_descriptor(), alert.outcome()), flag);
  AddWord("reason", EnumWord(v1::OutcomeReason_descriptor(), alert.outcome_reason()), flag);
  return NextEntry(flag);
}

std::string FhirBundle::Observations(const MeasuredDay& day) const {
  const std::string date = FormatDate(day.date);
  std::string entries;
  const auto add = [&](const Measure& measure, double value) {
    if (std::isnan(value)) return;
    Fhir observation = {
        {"resourceType", "Observation"},
        {"identifier", Identifiers("observation",
                                   fmt::format("{}/{}/{}", home_.resident.id(), date, measure.id))},
        // A dead sensor or an outage can take days to show.
        {"status", day.date + kHindsightDays + 1 < home_.DateOf(now_) ? "final" : "preliminary"},
        {"category", Fhir::array({Hl7Concept("observation-category", "activity")})},
        {"code", OwnConcept("measure", measure.id, measure.label)},
        {"subject", {{"reference", patient_url_}}},
        {"effectiveDateTime", date},
        {"method", {{"text", "Estimated from sensors in the home"}}}};
    SetValue(value, measure.unit, observation);
    entries += NextEntry(observation);
  };
  add({"hours_seen", "Time in which the home could be seen", "hours"}, day.hours_seen);
  for (size_t i = 0; i < day.values.size(); ++i) add(ExportedMeasures()[i], day.values[i]);
  return entries;
}

}  // namespace hearth::server
