#include "clients/import/plan.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/times.h"
#include "home/devices/consent.h"
#include "home/devices/event_limits.h"
#include "home/devices/placement.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

// Picks one spelling for names that differ only as "Kitchen" and "KITCHEN" do: one that is stored
// already, or else the commonest.
class Spellings {
 public:
  static constexpr int64_t kStored = int64_t{1} << 48;

  void Add(const std::string& name, int64_t rows) { rows_[FoldName(name)][name] += rows; }

  std::string Best(const std::string& name) const {
    const auto& spellings = rows_.at(FoldName(name));
    if (spellings.at(name) >= kStored) return name;
    return std::ranges::max_element(spellings, {}, [](const auto& entry) { return entry.second; })
        ->first;
  }

 private:
  std::map<std::string, std::map<std::string, int64_t>> rows_;
};

std::string KeptApart(std::string_view name, std::string_view other) {
  return fmt::format("{} was kept apart from {}, since the names in an export are exact.",
                     Excerpt(name), Excerpt(other));
}

struct RoutedChannel {
  const Channel& channel;
  // Names from Hearth's own export are exact.
  bool exact;
  Route& route;
};

absl::Status ChooseZone(const std::string& stored, const std::string& in_home,
                        std::span<const RoutedChannel> channels, const PlanOptions& options,
                        v1::ImportedResident& report) {
  const std::string& given = options.timezone.empty() ? in_home : options.timezone;
  if (!stored.empty() && !given.empty() && stored != given) {
    return absl::FailedPreconditionError(fmt::format(
        "resident {} lives in {}, and {} says {}; leave that out, or change the resident's zone "
        "first. Nothing was stored",
        SayResident(report), stored, options.timezone.empty() ? "--home" : "--timezone", given));
  }
  std::string in_column;
  for (const RoutedChannel& routed : channels) {
    if (in_column.empty()) in_column = routed.channel.timezone;
  }
  const std::pair<std::string, v1::TimezoneSource> choices[] = {
      {stored, v1::TIMEZONE_SOURCE_SERVER},
      {options.timezone, v1::TIMEZONE_SOURCE_OPTION},
      {in_home, v1::TIMEZONE_SOURCE_HOME_FILE},
      {in_column, v1::TIMEZONE_SOURCE_COLUMN},
      {"UTC", v1::TIMEZONE_SOURCE_ASSUMED}};
  const auto* chosen =
      std::ranges::find_if(choices, [](const auto& choice) { return !choice.first.empty(); });
  report.set_timezone(chosen->first);
  report.set_timezone_source(chosen->second);
  for (const RoutedChannel& routed : channels) {
    const std::string& own = routed.channel.timezone;
    ASSIGN_OR_RETURN(routed.route.zone, LoadZone(own.empty() ? chosen->first : own));
  }
  return absl::OkStatus();
}

// A name that is found in several rooms belongs to several sensors, which the location tells apart.
std::vector<std::string> SensorNames(std::span<const RoutedChannel> channels) {
  std::map<std::string, std::set<std::string>> rooms;
  for (const auto& [channel, exact, route] : channels) {
    if (channel.location.empty() || channel.sensor.room().empty()) continue;
    rooms[FoldName(channel.sensor.name())].insert(FoldName(channel.sensor.room()));
  }
  std::vector<std::string> names;
  for (const auto& [channel, exact, route] : channels) {
    const std::string& name = channel.sensor.name();
    const bool is_shared = !channel.location.empty() && rooms[FoldName(name)].size() > 1;
    names.push_back(is_shared ? channel.location + " " + name : name);
  }
  return names;
}

// A --home file overrules what is stored. A file of events only fills gaps in it.
void MergeSensor(const v1::Sensor& given, bool overrule, PlannedSensor& planned) {
  v1::Sensor& sensor = planned.sensor;
  const std::string before = sensor.SerializeAsString();
  const bool lacks_room = sensor.room().empty() && sensor.room_origin() != v1::ORIGIN_PERSON;
  const bool lacks_role = sensor.kind() == v1::SENSOR_KIND_UNSPECIFIED;
  if (!given.room().empty() && !WasInferred(given.room_origin()) && (overrule || lacks_room)) {
    sensor.set_room(given.room());
    sensor.set_room_origin(v1::ORIGIN_PERSON);
  }
  if (!IsUnplaced(given) && !WasInferred(given.kind_origin()) && (overrule || lacks_role)) {
    SetRole(RoleOf(given), sensor);
    sensor.set_kind_origin(v1::ORIGIN_PERSON);
  }
  v1::DeviceDescription device = given.device();
  if (!lacks_room) device.clear_room();
  if (!lacks_role) device.clear_classes();
  if (lacks_room || lacks_role) DescribeSensor(device, sensor);
  CompleteSensor(sensor);
  planned.changed |= sensor.SerializeAsString() != before;
}

absl::Status ChooseSensors(const v1::Resident& stored, const v1::Resident& home,
                           std::span<const RoutedChannel> channels, PlannedResident& resident,
                           std::set<std::string>& notes) {
  const std::vector<std::string> names = SensorNames(channels);
  Spellings spellings;
  for (const v1::Sensor& sensor : stored.sensors())
    spellings.Add(sensor.name(), Spellings::kStored);
  for (const v1::Sensor& sensor : home.sensors()) spellings.Add(sensor.name(), 0);
  for (size_t i = 0; i < names.size(); ++i) spellings.Add(names[i], channels[i].channel.events);

  Spellings rooms;
  for (const v1::Resident* known : {&stored, &home}) {
    for (const v1::Sensor& sensor : known->sensors()) rooms.Add(sensor.room(), Spellings::kStored);
  }
  for (const auto& [channel, exact, route] : channels)
    rooms.Add(channel.sensor.room(), channel.events);

  std::map<std::string, size_t> index;
  const auto find = [&](const std::string& name) -> PlannedSensor& {
    const auto [entry, added] = index.emplace(name, resident.sensors.size());
    if (added) resident.sensors.emplace_back().sensor.set_name(name);
    return resident.sensors[entry->second];
  };
  for (const v1::Sensor& sensor : stored.sensors())
    find(sensor.name()) = {.sensor = sensor, .stored = true};
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    if (const std::string why = NameProblem(names[i]); !why.empty())
      return absl::InvalidArgumentError(why);
    const std::string name = channels[i].exact ? names[i] : spellings.Best(names[i]);
    if (name != spellings.Best(name)) notes.insert(KeptApart(name, spellings.Best(name)));
    v1::Sensor given = channels[i].channel.sensor;
    if (const std::string room = rooms.Best(given.room());
        !channels[i].exact && room != given.room())
      given.mutable_device()->set_room(room);
    MergeSensor(given, /*overrule=*/false, find(name));
    channels[i].route.sensor = index[name];
  }
  for (const v1::Sensor& sensor : home.sensors()) {
    PlannedSensor& planned =
        find(index.contains(sensor.name()) ? sensor.name() : spellings.Best(sensor.name()));
    planned.in_home_file = true;
    MergeSensor(sensor, /*overrule=*/true, planned);
  }
  if (resident.sensors.size() <= kMostSensors) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "resident {} would have {} sensors, and the limit is {}; if the wrong column was read as the "
      "sensor, name the right one with --columns",
      Excerpt(resident.report.id()), resident.sensors.size(), kMostSensors));
}

absl::StatusOr<v1::Resident> StoredResident(const Client* client, const std::string& id) {
  if (client == nullptr) return v1::Resident();
  v1::GetResidentRequest request;
  request.set_resident(id);
  absl::StatusOr<v1::Resident> resident = client->Call<v1::Resident>(request);
  return absl::IsNotFound(resident.status()) ? v1::Resident() : resident;
}

using ChannelsByResident = std::map<std::string, std::vector<RoutedChannel>>;

ChannelsByResident GroupByResident(std::span<const FileRows> files, Plan& plan) {
  Spellings spellings;
  for (const FileRows& file : files) {
    for (const Channel& channel : file.channels) spellings.Add(channel.resident, channel.events);
  }
  ChannelsByResident residents;
  plan.routes.reserve(files.size());
  for (const FileRows& file : files) {
    std::vector<Route>& routes = plan.routes.emplace_back(file.channels.size());
    const bool exact = file.format == Format::kExport;
    for (size_t i = 0; i < routes.size(); ++i) {
      const Channel& channel = file.channels[i];
      if (channel.events == 0 || channel.IsMeter() || channel.is_copy) continue;
      const std::string& id = channel.resident;
      const std::string best = spellings.Best(id);
      if (id != best) {
        plan.notes.insert(
            exact ? KeptApart(id, best)
                  : fmt::format("Resident {} was read as {}.", Excerpt(id), Excerpt(best)));
      }
      residents[exact ? id : best].push_back({channel, exact, routes[i]});
    }
  }
  return residents;
}

// Gives the files' one resident the id that a person has chosen.
absl::Status PutInto(const PlanOptions& options, ChannelsByResident& residents, Plan& plan) {
  ASSIGN_OR_RETURN(const v1::Resident chosen, StoredResident(options.client, options.into));
  if (chosen.id().empty()) {
    return absl::NotFoundError(
        fmt::format("--into: there is no resident {}", Excerpt(options.into)));
  }
  if (residents.size() > 1) {
    return absl::InvalidArgumentError(fmt::format(
        "the file is about {} residents, such as {} and {}, so it cannot all be one's; import it "
        "under the ids that it gives",
        residents.size(), Excerpt(residents.begin()->first), Excerpt(residents.rbegin()->first)));
  }
  if (residents.empty() || residents.contains(options.into)) return absl::OkStatus();
  auto named = residents.extract(residents.begin());
  ASSIGN_OR_RETURN(const v1::Resident other, StoredResident(options.client, named.key()));
  if (!other.id().empty()) {
    plan.notes.insert(fmt::format(
        "Warning: the file gives the id of another resident, {}. Make sure whose it is.",
        Excerpt(other.display_name().empty() ? other.id() : other.display_name())));
  } else {
    plan.notes.insert(fmt::format("The file calls this resident {}.", Excerpt(named.key())));
  }
  named.key() = options.into;
  residents.insert(std::move(named));
  return absl::OkStatus();
}

}  // namespace

std::string SayResident(const v1::ImportedResident& resident) {
  return Excerpt(resident.display_name().empty() ? resident.id() : resident.display_name());
}

absl::StatusOr<Plan> MakePlan(std::span<const FileRows> files, const PlanOptions& options) {
  Plan plan;
  ChannelsByResident residents = GroupByResident(files, plan);
  if (!options.into.empty()) RETURN_IF_ERROR(PutInto(options, residents, plan));
  const v1::Resident no_home;
  plan.home = options.home.value_or(no_home);
  const std::string home_id = options.home ? options.home->id() : "";
  if (!home_id.empty() && !residents.contains(home_id)) {
    if (!residents.empty()) {
      return absl::InvalidArgumentError(fmt::format(
          "--home describes resident {}, and the files are about {}; correct its id, or remove it",
          Excerpt(home_id), Excerpt(residents.begin()->first)));
    }
    residents[home_id];
  }
  for (const auto& [id, channels] : residents) {
    for (const RoutedChannel& routed : channels) routed.route.resident = plan.residents.size();
    PlannedResident& resident = plan.residents.emplace_back();
    resident.in_home_file = options.home && (home_id.empty() || home_id == id);
    const v1::Resident& home = resident.in_home_file ? *options.home : no_home;
    ASSIGN_OR_RETURN(const v1::Resident stored, StoredResident(options.client, id));
    resident.report.set_id(id);
    resident.report.set_display_name(stored.display_name());
    if (HasWithdrawnConsent(stored) && !channels.empty()) {
      return absl::FailedPreconditionError(
          fmt::format("resident {} has withdrawn consent; take their rows out. Nothing was stored",
                      SayResident(resident.report)));
    }
    resident.report.set_is_new(stored.id().empty());
    RETURN_IF_ERROR(
        ChooseZone(stored.timezone(), home.timezone(), channels, options, resident.report));
    RETURN_IF_ERROR(ChooseSensors(stored, home, channels, resident, plan.notes));
  }
  return plan;
}

absl::Status ApplyPlan(const Plan& plan, const Client& client) {
  for (const PlannedResident& planned : plan.residents) {
    if (planned.report.events() == 0 && !planned.in_home_file) continue;
    v1::Resident resident;
    resident.set_id(planned.report.id());
    for (const PlannedSensor& sensor : planned.sensors) {
      if (sensor.stored ? sensor.changed : sensor.events > 0 || sensor.in_home_file) {
        *resident.add_sensors() = sensor.sensor;
      }
    }
    if (planned.report.is_new()) {
      v1::CreateResidentRequest create;
      *create.mutable_resident() = resident;
      create.mutable_resident()->set_timezone(planned.report.timezone());
      absl::Status created = client.Call<v1::Resident>(create).status();
      if (created.ok()) continue;
      if (absl::IsPermissionDenied(created)) {
        return absl::PermissionDeniedError(fmt::format(
            "you have no resident {}, and this token cannot add one by that id; add them in the "
            "dashboard, then give their id with --into",
            Excerpt(resident.id())));
      }
      // Another import may have come first, which is no harm if it agrees on the zone.
      ASSIGN_OR_RETURN(const v1::Resident other, StoredResident(&client, resident.id()));
      if (other.timezone() != planned.report.timezone()) return created;
    }
    if (resident.sensors().empty()) continue;
    v1::UpdateResidentRequest update;
    *update.mutable_resident() = std::move(resident);
    update.mutable_update_mask()->add_paths("sensors");
    RETURN_IF_ERROR(client.Call<v1::Resident>(update).status());
  }
  return absl::OkStatus();
}

}  // namespace hearth::clients
