// When a resident is asked whether they are all right, and what is said to them and of it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "alerting/episodes/finding.h"
#include "alerting/watch/watch_state.h"
#include "hearth/v1/asking.pb.h"

namespace hearth::alerting {

// Time to reach a phone, and about what alarm services allow before they call anyone.
inline constexpr absl::Duration kAskAhead = absl::Minutes(10);
// Any later, "all right" may be an old message that was held up, and says little of now.
inline constexpr absl::Duration kAnswerCountsWithin = absl::Minutes(15);

inline constexpr std::string_view kSpokenQuestion = "This is Hearth. Are you all right?";
inline constexpr std::string_view kKeysOfQuestion =
    "Press 1 if you are all right, or 2 if you need help.";

// Whether they would be awake, and have been still for long enough to be asked at all.
bool IsTimeToAsk(const WatchState& state, absl::Time now);

// Whether the step raises an alert about a silence or a stay, which an answer could spare.
bool RaisesWorry(const EpisodeStep& step);

// Whether one more question about `worry` keeps within the limits on how often anyone is asked.
bool MayAskAgain(const v1::Questions& asked, const Finding& worry, absl::Time now);

// Adds the latest question's summary to the step that raises the worry that it was about.
void TellOfAsking(const v1::Questions& asked, std::span<EpisodeStep> steps);

// When they last answered, if that was to say that they were all right.
absl::Time LastAllRight(const v1::Questions& asked, absl::Time now);

// How it was put and what came of it, for a carer.
std::string SayQuestion(const Home& home, const v1::Question& question);

Finding HelpRequested(const Home& home, absl::Time now);

}  // namespace hearth::alerting
