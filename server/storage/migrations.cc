#include "server/storage/migrations.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "hearth/v1/alert.pb.h"
#include "hearth/v1/resident.pb.h"
#include "home/devices/earlier_sensors.h"
#include "server/storage/roster.h"

namespace hearth::server {
namespace {

// A kill undoes no more work than this.
constexpr size_t kBytesMigratedTogether = 1 << 20;

absl::Status AddResidentToRoster(std::string_view, std::string_view value, Batch& batch) {
  v1::Resident resident;
  RETURN_IF_ERROR(ParseStored(value, resident));
  PutOnRoster(resident, batch);
  return absl::OkStatus();
}

absl::Status GiveSensorsRoles(std::string_view, std::string_view value, Batch& batch) {
  v1::Resident resident;
  RETURN_IF_ERROR(ParseStored(value, resident));
  UpgradeSensors(resident);
  batch.Put(Key(Table::kResident).Add(resident.id()), resident);
  return absl::OkStatus();
}

absl::Status AddAlertToRoster(std::string_view key, std::string_view value, Batch& batch) {
  v1::Alert alert;
  RETURN_IF_ERROR(ParseStored(value, alert));
  batch.Put(RosterOfAlerts().Add(Key::LastNumber(key)), alert.resident());
  return absl::OkStatus();
}

// Holds the place of the last record that was rewritten: the number of its pass, then its key.
// Places sort in the order of the work.
Key MigratedKey() { return Key(Table::kMark).Add("migrated"); }

absl::Status RunMigration(const Migration& migration, int to, Store& store) {
  ASSIGN_OR_RETURN(const std::optional<std::string> done, store.Get(MigratedKey()));
  Batch batch;
  size_t bytes = 0;
  bool is_announced = false;
  for (size_t number = 0; number < migration.passes.size(); ++number) {
    const Migration::Pass& pass = migration.passes[number];
    std::string place;
    const auto save = [&] {
      if (std::exchange(bytes, 0) == 0) return absl::OkStatus();
      batch.Put(MigratedKey(), place);
      return store.Write(std::exchange(batch, {}));
    };
    const auto each = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
      place = fmt::format("{:04}{}", number, key);
      if (place <= done) return true;
      if (!std::exchange(is_announced, true)) spdlog::info("Migrating the store to format {}", to);
      RETURN_IF_ERROR(pass.rewrite(key, value, batch));
      bytes += key.size() + value.size();
      if (bytes >= kBytesMigratedTogether) RETURN_IF_ERROR(save());
      return true;
    };
    RETURN_IF_ERROR(store.Scan({Key(pass.table)}, each));
    RETURN_IF_ERROR(save());
  }
  batch.Delete(MigratedKey());
  batch.Put(FormatKey(), std::to_string(to));
  return store.Write(batch);
}

}  // namespace

std::span<const Migration> Migrations() {
  static const Migration kAll[] = {
      {.passes = {{Table::kResident, AddResidentToRoster},
                  {Table::kAlert, AddAlertToRoster},
                  {Table::kResident, GiveSensorsRoles}}},
  };
  static_assert(std::size(kAll) + 1 == Store::kFormatVersion);
  return kAll;
}

Key FormatKey() { return Key(Table::kMark).Add("format"); }

absl::Status Migrate(Store& store, std::span<const Migration> migrations) {
  ASSIGN_OR_RETURN(const std::optional<std::string> stored, store.Get(FormatKey()));
  const int newest = static_cast<int>(migrations.size()) + 1;
  int format = 0;
  if (!absl::SimpleAtoi(stored.value_or("1"), &format) || format < 1 || format > newest) {
    return absl::FailedPreconditionError(fmt::format(
        "the records have format {}, and this Hearth reads up to format {}. Use the newer Hearth "
        "that wrote them",
        format, newest));
  }
  for (const Migration& migration : migrations.subspan(format - 1)) {
    RETURN_IF_ERROR(RunMigration(migration, ++format, store));
  }
  return absl::OkStatus();
}

absl::Status StageDeletionOfTables(const Store& store, bool (*is_meant)(Table), Batch& batch) {
  for (char letter = 'A'; IsDerived(Table{letter}); ++letter) {
    if (!is_meant(Table{letter})) continue;
    const Key table(Table{letter});
    RETURN_IF_ERROR(store.Scan({table}, [&](auto, auto) {
      batch.DeleteAll(table);
      return false;
    }));
  }
  return absl::OkStatus();
}

absl::Status OutdateDerived(Store& store, int version, bool (*is_meant)(Table)) {
  const Key mark = Key(Table::kMark).Add("derived");
  ASSIGN_OR_RETURN(const std::optional<std::string> made_by, store.Get(mark));
  if (made_by == std::to_string(version)) return absl::OkStatus();
  Batch batch;
  RETURN_IF_ERROR(StageDeletionOfTables(store, is_meant, batch));
  batch.Put(mark, std::to_string(version));
  return store.Write(batch);
}

}  // namespace hearth::server
