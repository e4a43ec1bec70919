// The cohort service's answers, printed for people.
#pragma once

#include "hearth/v1/cohort.pb.h"

namespace hearth::clients {

// `model` is available.
void PrintCohortModel(const v1::CohortModel& model);
void PrintCohortMembers(const v1::ListCohortMembersResponse& response);
void PrintSammonMap(const v1::ListCohortMembersResponse& response);
void PrintActivityLevels(const v1::ListCohortMembersResponse& response);
void PrintSimilarityMatrix(const v1::SimilarityMatrix& matrix);
void PrintSimilarResidents(const v1::ListSimilarResidentsResponse& response);
void PrintValidations(const v1::CompareCohortsWithGroupsResponse& response);
void PrintLearningStudy(const v1::LearningStudy& study);

}  // namespace hearth::clients
