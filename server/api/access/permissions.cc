#include "server/api/access/permissions.h"

#include <map>
#include <string_view>

namespace hearth::server {

Action ActionOf(const google::protobuf::MethodDescriptor& method) {
  using enum Action;
  static const std::map<std::string_view, Action> actions = {
      {"GetCaller", kView},
      {"GetResident", kView},
      {"ListResidents", kView},
      {"ListEvents", kView},
      {"ListCaseload", kView},
      {"GetAlert", kView},
      {"ListAlerts", kView},
      {"WatchAlerts", kView},
      {"GetDetectorPrecision", kView},
      {"GetDeliveryHealth", kView},
      {"ListDaySummaries", kView},
      {"GetBaseline", kView},
      {"ListDailyMeasures", kView},
      {"GetActivityMap", kView},
      {"ListSensorHealth", kView},
      {"CompareIntervention", kView},
      {"ListTemporalClusters", kView},
      {"GetRoutineMap", kView},
      {"CompareRoutines", kView},
      {"GetRoutineProfile", kView},
      {"ListCohortModels", kView},
      {"ListCohortMembers", kView},
      {"GetSimilarityMatrix", kView},
      {"ListSimilarResidents", kView},
      {"CompareCohortsWithGroups", kView},
      {"GetLearningStudy", kView},
      {"SetPassword", kOwnAccount},
      {"IngestEvents", kIngest},
      {"StreamEvents", kIngest},
      {"CreateResident", kEdit},
      {"UpdateResident", kEdit},
      {"SetLifeEvent", kEdit},
      {"DeleteLifeEvent", kEdit},
      {"RecordConsent", kEdit},
      {"WorkAlert", kEdit},
  };
  const auto found = actions.find(method.name());
  return found == actions.end() ? kAdminister : found->second;
}

bool MayTake(v1::Role role, Action action) {
  switch (role) {
    case v1::ROLE_ADMINISTRATOR:
      return true;
    case v1::ROLE_COORDINATOR:
      return action != Action::kAdminister;
    case v1::ROLE_VIEWER:
      return action == Action::kView || action == Action::kOwnAccount;
    case v1::ROLE_DEVICE:
      return action == Action::kIngest;
    default:
      return false;
  }
}

}  // namespace hearth::server
