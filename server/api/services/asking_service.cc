#include "server/api/services/asking_service.h"

namespace hearth::server {

void AddAskingService(Api& api, const Residents& residents, Questioner& questioner) {
  api.Unary<v1::AnswerQuestionRequest, v1::AnswerQuestionResponse>(
      [&](const Caller& caller, auto& request) -> absl::StatusOr<v1::AnswerQuestionResponse> {
        const std::string& resident =
            request.resident().empty() ? caller.resident() : request.resident();
        v1::AnswerQuestionResponse response;
        ASSIGN_OR_RETURN(*response.mutable_reply(),
                         questioner.TakeAnswer(resident, request.question(), request.answer()));
        return response;
      });
  api.Unary<v1::ListQuestionsRequest, v1::ListQuestionsResponse>(
      [&](auto&, auto& request) -> absl::StatusOr<v1::ListQuestionsResponse> {
        ASSIGN_OR_RETURN(const HomePtr home, residents.Find(request.resident()));
        ASSIGN_OR_RETURN(const v1::Questions asked, questioner.QuestionsTo(*home));
        v1::ListQuestionsResponse response;
        response.mutable_questions()->Assign(asked.questions().rbegin(), asked.questions().rend());
        ASSIGN_OR_RETURN(*response.mutable_arrangement(),
                         questioner.SayArrangement(request.resident()));
        return response;
      });
}

}  // namespace hearth::server
