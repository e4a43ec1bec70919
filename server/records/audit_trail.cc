#include "server/records/audit_trail.h"

#include <algorithm>

#include "absl/hash/hash.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "hearth/v1/privacy.pb.h"

namespace hearth::server {
namespace {

// An open dashboard asks again every few seconds.
constexpr absl::Duration kAuditPeriod = absl::Minutes(10);

// Entries are numbered by their time in microseconds, made to rise.
uint64_t EntryNumberAt(absl::Time time) { return std::max<int64_t>(absl::ToUnixMicros(time), 0); }
Key EntryKey(uint64_t number) { return Key(Table::kAudit).Add(number); }

}  // namespace

absl::Status AuditTrail::Load() {
  return Read("", UINT64_MAX, [&](uint64_t number, v1::AuditEntry&) {
    const absl::MutexLock lock(&mutex_);
    last_number_ = number;
    return false;
  });
}

uint64_t AuditTrail::Record(const Visit& visit, std::optional<uint64_t> replaced) {
  const absl::Time now = clock_.Now();
  if (!replaced) {
    const absl::MutexLock lock(&mutex_);
    replaced = last_number_ = std::max(last_number_ + 1, EntryNumberAt(now));
  }
  v1::AuditEntry entry;
  *entry.mutable_time() = ToProto(now);
  entry.set_caller(visit.caller);
  entry.set_method(visit.method);
  entry.set_subject(visit.subject);
  if (visit.outcome != absl::StatusCode::kOk) {
    entry.set_failure(absl::StatusCodeToString(visit.outcome));
  }
  const auto hold = residents_.Hold();
  absl::flat_hash_set<std::string_view> listed;
  bool are_all_known = true;
  for (const std::string& id : visit.residents) {
    if (absl::IsNotFound(residents_.Find(id).status())) {
      are_all_known = false;
    } else if (!id.empty() && listed.insert(id).second) {
      entry.add_residents(id);
    }
  }
  for (const FieldChange& change : visit.changes) {
    if (!are_all_known) break;
    v1::AuditChange& recorded = *entry.add_changes();
    recorded.set_field(change.field);
    recorded.set_old_value(change.old_value);
    recorded.set_new_value(change.new_value);
  }
  Batch batch;
  batch.Put(EntryKey(*replaced), entry);
  store_.Write(batch, visit.changes.empty() ? Durability::kUnsynced : Durability::kSynced)
      .IgnoreError();
  return *replaced;
}

void AuditTrail::RecordOnce(Visit visit) {
  const absl::Time period = FloorTo(clock_.Now(), kAuditPeriod);
  const size_t kind = absl::HashOf(visit.caller, visit.method, visit.subject, visit.outcome);
  if (visit.residents.empty()) visit.residents.emplace_back();
  {
    const absl::MutexLock lock(&mutex_);
    if (std::exchange(period_, period) != period) seen_in_period_.clear();
    std::erase_if(visit.residents, [&](const std::string& id) {
      mutex_.AssertHeld();
      return !seen_in_period_.insert(absl::HashOf(kind, id)).second;
    });
  }
  if (!visit.residents.empty()) Record(visit);
}

absl::Status AuditTrail::Read(const std::string& resident, uint64_t from,
                              const Visitor& visit) const {
  const auto each = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    if (value.find(resident) == std::string_view::npos) return true;  // Saves parsing most.
    v1::AuditEntry entry;
    RETURN_IF_ERROR(ParseStored(value, entry));
    if (!resident.empty() && std::ranges::count(entry.residents(), resident) == 0) return true;
    return visit(Key::LastNumber(key), entry);
  };
  return store_.Scan({Key(Table::kAudit), EntryKey(from), /*backwards=*/true}, each);
}

absl::Status AuditTrail::StageErasure(const std::string& resident, Batch& batch) const {
  return Read(resident, UINT64_MAX, [&](uint64_t number, v1::AuditEntry& entry) {
    auto& ids = *entry.mutable_residents();
    ids.erase(std::remove(ids.begin(), ids.end(), resident), ids.end());
    entry.clear_changes();
    if (ids.empty()) entry.clear_subject();  // A device's token is often named after its home.
    batch.Put(EntryKey(number), entry);
    return true;
  });
}

absl::Status AuditTrail::StageDeletion(absl::Time before, Batch& batch) const {
  // Entries that followed a clock that was ahead have numbers from the future, and their own times.
  const auto expire = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    v1::AuditEntry entry;
    RETURN_IF_ERROR(ParseStored(value, entry));
    if (FromProto(entry.time()) < before) batch.Delete(EntryKey(Key::LastNumber(key)));
    return true;
  };
  RETURN_IF_ERROR(store_.Scan({Key(Table::kAudit), EntryKey(EntryNumberAt(clock_.Now()))}, expire));
  return store_.StageDeletion({Key(Table::kAudit)}, EntryKey(EntryNumberAt(before)), batch)
      .status();
}

}  // namespace hearth::server
