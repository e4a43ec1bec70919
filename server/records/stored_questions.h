// The latest questions that each resident was asked, and their answers.
#pragma once

#include <string_view>

#include "base/status_macros.h"
#include "hearth/v1/asking.pb.h"
#include "server/storage/store.h"

namespace hearth::server {

inline Key QuestionsKey(std::string_view resident) { return Key(Table::kQuestions).Add(resident); }

inline absl::StatusOr<v1::Questions> StoredQuestions(const Store& store,
                                                     std::string_view resident) {
  v1::Questions asked;
  RETURN_IF_ERROR(store.Get(QuestionsKey(resident), asked).status());
  return asked;
}

}  // namespace hearth::server
