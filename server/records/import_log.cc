#include "server/records/import_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "absl/strings/ascii.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "hearth/v1/stored.pb.h"
#include "server/records/event_block.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

constexpr size_t kLongestImportId = 64;

Key ImportsOf(std::string_view resident) { return Key(Table::kImport).Add(resident).Add("import"); }
Key ImportedDaysOf(std::string_view resident) {
  return Key(Table::kImport).Add(resident).Add("day");
}

uint64_t DayOfEvent(StoredEvent event) { return event.millis() / kBlockMillis; }

// What one import holds of one day, in order.
struct HeldEvents {
  std::vector<StoredEvent> added;
  std::vector<StoredEvent> repeated;
};

std::string Encode(uint64_t day, std::span<const StoredEvent> added,
                   std::span<const StoredEvent> repeated) {
  v1::ImportedDay record;
  if (!added.empty()) record.add_added(EncodeBlock(day, added));
  if (!repeated.empty()) record.add_repeated(EncodeBlock(day, repeated));
  return record.SerializeAsString();
}

absl::StatusOr<HeldEvents> Decode(uint64_t day, std::string_view value) {
  v1::ImportedDay record;
  RETURN_IF_ERROR(ParseStored(value, record));
  HeldEvents held;
  for (const std::string& block : record.added())
    RETURN_IF_ERROR(DecodeBlock(day, block, held.added));
  for (const std::string& block : record.repeated())
    RETURN_IF_ERROR(DecodeBlock(day, block, held.repeated));
  std::ranges::sort(held.added);
  std::ranges::sort(held.repeated);
  return held;
}

// Takes off the front the events of `day`.
std::span<const StoredEvent> TakeDay(uint64_t day, std::span<const StoredEvent>& events) {
  const std::span<const StoredEvent> taken(events.begin(),
                                           std::ranges::upper_bound(events, day, {}, DayOfEvent));
  events = events.subspan(taken.size());
  return taken;
}

// Moves to `heir.added` those of `orphans` that it repeated, and returns whether there were any.
bool Inherit(std::vector<StoredEvent>& orphans, HeldEvents& heir) {
  const size_t before = heir.added.size();
  std::ranges::set_intersection(orphans, heir.repeated, std::back_inserter(heir.added));
  if (heir.added.size() == before) return false;
  std::ranges::sort(heir.added);
  const auto is_inherited = [&](StoredEvent event) {
    return std::ranges::binary_search(heir.added, event);
  };
  std::erase_if(orphans, is_inherited);
  std::erase_if(heir.repeated, is_inherited);
  return true;
}

}  // namespace

absl::Status CheckImportLabel(const v1::IngestEventsRequest& request) {
  if (!request.has_import_label()) return absl::OkStatus();
  if (!request.history())
    return absl::InvalidArgumentError("only history can be part of an import");
  const std::string& id = request.import_label().id();
  if (id.empty() || id.size() > kLongestImportId ||
      !std::ranges::all_of(id, [](char c) { return absl::ascii_isalnum(c) || c == '-'; })) {
    return absl::InvalidArgumentError(
        fmt::format("an import's id is 1 to {} letters, digits and hyphens", kLongestImportId));
  }
  return CheckName("the import's name", request.import_label().name());
}

absl::Status ImportLog::Stage(v1::Import import, std::vector<StoredEvent> sent,
                              std::span<const StoredEvent> added, Batch& batch) const {
  if (sent.empty()) return absl::OkStatus();
  std::ranges::sort(sent);
  const Key key = ImportsOf(import.resident()).Add(import.id());
  *import.mutable_first_event_time() = ToProto(sent.front().time());
  v1::Import earlier;
  ASSIGN_OR_RETURN(const bool goes_on, store_.Get(key, earlier));
  if (goes_on) import = std::move(earlier);
  import.set_stored(import.stored() + std::ssize(added));
  import.set_repeated(import.repeated() + std::ssize(sent) - std::ssize(added));
  *import.mutable_first_event_time() =
      ToProto(std::min(FromProto(import.first_event_time()), sent.front().time()));
  *import.mutable_last_event_time() =
      ToProto(std::max(FromProto(import.last_event_time()), sent.back().time()));
  batch.Put(key, import);

  sent.erase(std::unique(sent.begin(), sent.end()), sent.end());
  for (std::span<const StoredEvent> rest = sent; !rest.empty();) {
    const uint64_t day = DayOfEvent(rest.front());
    const std::span<const StoredEvent> fresh = TakeDay(day, added);
    std::vector<StoredEvent> repeated;
    std::ranges::set_difference(TakeDay(day, rest), fresh, std::back_inserter(repeated));
    batch.Append(ImportedDaysOf(import.resident()).Add(day).Add(import.id()),
                 Encode(day, fresh, repeated));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<v1::Import>> ImportLog::List(std::string_view resident) const {
  std::vector<v1::Import> imports;
  RETURN_IF_ERROR(store_.Scan({ImportsOf(resident)}, [&](auto, auto value) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(ParseStored(value, imports.emplace_back()));
    return true;
  }));
  std::ranges::stable_sort(imports, std::greater(),
                           [](auto& each) { return FromProto(each.time()); });
  return imports;
}

absl::StatusOr<std::vector<StoredEvent>> ImportLog::StageUndo(std::string_view resident,
                                                              const std::string& id,
                                                              Batch& batch) const {
  ASSIGN_OR_RETURN(const std::vector<v1::Import> imports, List(resident));
  const auto undone = std::ranges::find(imports, id, &v1::Import::id);
  if (undone == imports.end()) {
    return absl::NotFoundError(fmt::format("the resident has no import \"{:.64}\"", id));
  }
  batch.Delete(ImportsOf(resident).Add(id));

  std::map<uint64_t, std::map<std::string, std::string>> by_day_and_import;
  const Key days = ImportedDaysOf(resident);
  const auto day_of = [](const auto& time) -> uint64_t {
    return absl::ToUnixMillis(FromProto(time)) / kBlockMillis;
  };
  const auto gather = [&](std::string_view key, std::string_view value) {
    const size_t id_start = days.bytes().size() + sizeof(uint64_t);
    const uint64_t day = Key::LastNumber(key.substr(0, id_start));
    if (day > day_of(undone->last_event_time())) return false;
    by_day_and_import[day].emplace(key.substr(id_start, key.size() - id_start - 1), value);
    return true;
  };
  RETURN_IF_ERROR(store_.Scan({days, Key(days).Add(day_of(undone->first_event_time()))}, gather));

  std::vector<StoredEvent> removed;
  for (auto& [day, by_import] : by_day_and_import) {
    const auto own = by_import.extract(id);
    if (own.empty()) continue;
    batch.Delete(Key(days).Add(day).Add(id));
    ASSIGN_OR_RETURN(HeldEvents orphans, Decode(day, own.mapped()));
    for (const auto& [other, value] : by_import) {
      ASSIGN_OR_RETURN(HeldEvents heir, Decode(day, value));
      if (!Inherit(orphans.added, heir)) continue;
      batch.Put(Key(days).Add(day).Add(other), Encode(day, heir.added, heir.repeated));
    }
    removed.insert(removed.end(), orphans.added.begin(), orphans.added.end());
  }
  return removed;
}

absl::Status ImportLog::StageDeletion(std::string_view resident, absl::Time time,
                                      Batch& batch) const {
  ASSIGN_OR_RETURN(const std::vector<v1::Import> imports, List(resident));
  for (const v1::Import& import : imports) {
    if (FromProto(import.last_event_time()) < time)
      batch.Delete(ImportsOf(resident).Add(import.id()));
  }
  const uint64_t day = std::max<int64_t>(absl::ToUnixMillis(time), 0) / kBlockMillis;
  return store_.StageDeletion({ImportedDaysOf(resident)}, ImportedDaysOf(resident).Add(day), batch)
      .status();
}

}  // namespace hearth::server
