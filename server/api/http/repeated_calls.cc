#include "server/api/http/repeated_calls.h"

#include <utility>

namespace hearth::server {
namespace {

// Long enough to find a signal and press again. After that, the same words are a new note.
constexpr std::chrono::minutes kAnswersKeptFor(10);
constexpr size_t kMostKeptBytes = 32 << 20;

}  // namespace

RepeatedCalls::Answer RepeatedCalls::Once(const std::string& key,
                                          const std::function<Answer()>& call) {
  std::promise<Answer> promise;
  std::shared_future<Answer> earlier;
  {
    const absl::MutexLock lock(&mutex_);
    ForgetOld();
    const auto [place, is_new] = answers_.try_emplace(key, promise.get_future());
    if (!is_new) earlier = place->second;
  }
  if (earlier.valid()) return earlier.get();

  Answer answer = call();
  promise.set_value(answer);
  const absl::MutexLock lock(&mutex_);
  if (answer.ok()) {
    kept_.push_back({key, std::chrono::steady_clock::now(), key.size() + answer->size()});
    bytes_ += kept_.back().bytes;
  } else {
    answers_.erase(key);
  }
  return answer;
}

void RepeatedCalls::ForgetOld() {
  const auto oldest = std::chrono::steady_clock::now() - kAnswersKeptFor;
  while (!kept_.empty() && (kept_.front().time < oldest || bytes_ > kMostKeptBytes)) {
    answers_.erase(kept_.front().key);
    bytes_ -= kept_.front().bytes;
    kept_.pop_front();
  }
}

}  // namespace hearth::server
