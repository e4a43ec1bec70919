// One resident's alerts and daily measures as a FHIR R4 Bundle of the type "collection", in pieces.
// The JSON is Start, any number of the two in the middle, and End.
//
// The codes are Hearth's own. Movement only estimates what LOINC's, such as sleep duration, mean.
#pragma once

#include <string>

#include "hearth/v1/alert.pb.h"
#include "server/api/exports/measured_days.h"

namespace hearth::server {

class FhirBundle {
 public:
  // `home` must outlive it.
  FhirBundle(const Home& home, absl::Time now);

  // With the Patient.
  std::string Start() const;
  std::string Flag(const v1::Alert& alert) const;
  // One for the hours that were seen, even if none were, and one for each measure that has a value.
  std::string Observations(const MeasuredDay& day) const;
  static std::string End() { return "\n]}\n"; }

 private:
  const Home& home_;
  const absl::Time now_;
  const std::string patient_url_;
};

}  // namespace hearth::server
