#include "server/derived/kept_habits.h"

#include "base/flat_bytes.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

absl::CivilDay LatestMorning(const Home& home, absl::Time now) {
  return LastFinalDate(home, now) + 1;
}

// Under the last date that is over by that morning, so that it is outdated with that date.
Key MorningKey(const Home& home, absl::CivilDay date) {
  return Key(Table::kAsOf).Add(home.resident.id()).Add(date - 1).Add("habits");
}

}  // namespace

absl::StatusOr<std::optional<Morning>> KeptHabits::Find(const HomePtr& home,
                                                        absl::CivilDay date) const {
  if (home->is_damaged) return std::nullopt;
  ASSIGN_OR_RETURN(const std::optional<std::string> bytes, store_.Get(MorningKey(*home, date)));
  std::vector<double> general;
  alerting::Habits habits{};
  std::string checkpoint;
  if (!bytes || !Unflatten(*bytes, general, habits, checkpoint) ||
      general != general_.For(home->resident.id()) ||
      std::ssize(habits.longest_on) != home->resident.sensors_size()) {
    return std::nullopt;
  }
  std::optional<Interpreter> interpreter = Interpreter::Resume(home, checkpoint);
  if (!interpreter) return std::nullopt;
  return Morning{date, std::move(habits), *std::move(interpreter)};
}

absl::StatusOr<std::optional<Morning>> KeptHabits::Recall(const HomePtr& home,
                                                          absl::Time now) const {
  const absl::CivilDay date = LatestMorning(*home, now);
  ASSIGN_OR_RETURN(std::optional<Morning> found, Find(home, date));
  if (found) return found;
  return Find(home, date - 1);
}

absl::StatusOr<Morning> KeptHabits::Learn(const HomePtr& home, absl::Time now) {
  const absl::CivilDay date = LatestMorning(*home, now);
  ASSIGN_OR_RETURN(std::optional<Morning> found, Find(home, date));
  if (found) return *std::move(found);

  const std::string& id = home->resident.id();
  const uint64_t generation = kept_.Generation(id);
  ASSIGN_OR_RETURN(const HomePtr current, residents_.Find(id));
  ASSIGN_OR_RETURN(History history, summaries_.ForEvaluation(home, date));
  RETURN_IF_ERROR(summaries_.AddDetail(history, alerting::kHabitDays));
  ASSIGN_OR_RETURN(Interpreter interpreter, summaries_.InterpreterAt(home, history.now));
  const std::vector<double> general = general_.For(id);
  Morning morning = {date, alerting::LearnHabits(*home, history.days, general),
                     std::move(interpreter)};
  if (current != home) return morning;
  Batch batch;
  batch.Put(MorningKey(*home, date),
            Flatten(general, morning.habits, morning.interpreter.Checkpoint()));
  batch.Delete(MorningKey(*home, date - 1));
  kept_.Keep(id, generation, date - 1, batch);
  return morning;
}

Morning KeptHabits::Guess(const HomePtr& home, absl::Time now) const {
  return {LatestMorning(*home, now) - 1,
          alerting::LearnHabits(*home, {}, general_.For(home->resident.id())), Interpreter(home)};
}

}  // namespace hearth::server
