#include "clients/people/sheet.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "clients/import/table.h"
#include "clients/import/words.h"
#include "clients/people/sheet_columns.h"

namespace hearth::clients {
namespace {

// A larger fleet can come in several files.
constexpr size_t kMostListedResidents = 20'000;
// Past this it is the wrong file.
constexpr size_t kMostSheetFaults = 100;

using ListedPhones = google::protobuf::RepeatedPtrField<std::string>;

// What people write in a cell that has nothing.
bool SaysNothing(std::string_view cell) {
  return IsOneOf(FoldName(cell), {"", "-", "–", "—", "n/a", "#n/a", "none", "null"});
}

absl::StatusOr<bool> YesOrNo(std::string_view cell) {
  const std::string word = FoldName(cell);
  if (IsOneOf(word, {"yes", "y", "true", "1", "x", "✓", "✔"})) return true;
  if (IsOneOf(word, {"no", "n", "false", "0"})) return false;
  // Without the cell, which may be a secret in the wrong column.
  return absl::InvalidArgumentError("takes yes or no");
}

void AddPhones(const std::string& cell, ListedPhones& phones) {
  // A slash within a number has no spaces around it.
  for (const absl::string_view part : absl::StrSplit(cell, absl::ByAnyChar(",;\n"))) {
    for (const absl::string_view phone : absl::StrSplit(part, " / ", absl::SkipWhitespace())) {
      phones.Add(std::string(Trimmed({phone.data(), phone.size()})));
    }
  }
}

absl::Status TakeCell(SheetColumn column, const std::string& cell, v1::SetUpResidentRequest& row,
                      std::map<int, v1::ListedContact>& contacts) {
  switch (column.holds) {
    case SheetColumn::kId:
      row.set_resident(cell);
      break;
    case SheetColumn::kFullName:
      row.set_display_name(cell);
      break;
    case SheetColumn::kTeam:
      row.set_team(cell);
      break;
    case SheetColumn::kZone:
      row.set_timezone(cell);
      break;
    case SheetColumn::kAddress:
      row.set_address(row.address().empty() ? cell : row.address() + "\n" + cell);
      break;
    case SheetColumn::kPhone:
      AddPhones(cell, *row.mutable_phones());
      break;
    case SheetColumn::kNote:
      row.set_note(cell);
      break;
    case SheetColumn::kWayIn:
      row.set_way_in(cell);
      break;
    case SheetColumn::kContactName:
      contacts[column.contact].set_name(cell);
      break;
    case SheetColumn::kRelation:
      contacts[column.contact].set_relation(cell);
      break;
    case SheetColumn::kContactPhone:
      AddPhones(cell, *contacts[column.contact].mutable_phones());
      break;
    case SheetColumn::kContactEmail:
      contacts[column.contact].set_email(cell);
      break;
    case SheetColumn::kHubToken:
    case SheetColumn::kHoldsKey:
    case SheetColumn::kInChain: {
      ASSIGN_OR_RETURN(const bool yes, YesOrNo(cell));
      if (column.holds == SheetColumn::kHubToken) row.set_hub_token(yes);
      if (column.holds == SheetColumn::kHoldsKey) contacts[column.contact].set_holds_key(yes);
      if (column.holds == SheetColumn::kInChain) contacts[column.contact].set_in_chain(yes);
    }
  }
  return absl::OkStatus();
}

// A further row of one resident may repeat what is theirs or leave it empty, but not differ.
absl::Status JoinRow(v1::SetUpResidentRequest row, v1::SetUpResidentRequest& resident) {
  using Request = v1::SetUpResidentRequest;
  for (const auto& [what, field] : {std::pair("name", &Request::display_name),
                                    {"team", &Request::team},
                                    {"time zone", &Request::timezone},
                                    {"address", &Request::address},
                                    {"note", &Request::note},
                                    {"way in", &Request::way_in}}) {
    const std::string& earlier = (resident.*field)();
    const std::string& later = (row.*field)();
    if (!earlier.empty() && !later.empty() && NameKey(earlier) != NameKey(later)) {
      return absl::InvalidArgumentError(
          fmt::format("an earlier row gives {} another {}", Excerpt(resident.resident()), what));
    }
  }
  const ListedPhones phones = std::move(*row.mutable_phones());
  const auto contacts = std::move(*row.mutable_contacts());
  row.clear_phones();
  row.clear_contacts();
  resident.MergeFrom(row);
  for (const std::string& phone : phones) {
    if (std::ranges::count(resident.phones(), phone) == 0) resident.add_phones(phone);
  }
  for (const v1::ListedContact& contact : contacts) {
    const auto earlier = std::ranges::find(resident.contacts(), NameKey(contact.name()),
                                           [](auto& each) { return NameKey(each.name()); });
    if (earlier == resident.contacts().end()) {
      *resident.add_contacts() = contact;
    } else if (earlier->SerializeAsString() != contact.SerializeAsString()) {
      return absl::InvalidArgumentError(
          fmt::format("the contact {} is listed twice, differently", Excerpt(contact.name())));
    }
  }
  // The server says what the limits are. This only keeps the searches above short.
  constexpr int kFarTooMany = 100;
  if (resident.contacts_size() + resident.phones_size() <= kFarTooMany) return absl::OkStatus();
  return absl::InvalidArgumentError("one resident has too many contacts and phones");
}

class SheetReader {
 public:
  absl::Status Read(Lines& lines) {
    above_.clear();
    return ReadUnderHeader(
        lines, "id and name, as \"id,name,team,phone,contact,contact phone\" does",
        [&](Cells cells) { return TakeHeader(cells); },
        [&](const TableReader& table) { return TakeRow(table); });
  }

  ResidentSheet sheet;

 private:
  bool TakeHeader(Cells cells) {
    std::vector<std::optional<SheetColumn>> columns;
    for (const std::string_view cell : cells) columns.push_back(ColumnHeaded(cell));
    const auto id = std::ranges::find(columns, SheetColumn{SheetColumn::kId});
    if (id == columns.end() ||
        std::ranges::count_if(columns, [](auto& column) { return column.has_value(); }) < 2) {
      return false;
    }
    id_key_ = ColumnKey(cells[id - columns.begin()]);
    columns_ = std::move(columns);
    headings_.assign(cells.begin(), cells.end());
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::optional<SheetColumn>& column = columns_[i];
      if (!column) {
        NoteUnused(headings_[i]);
      } else if (const auto first = std::ranges::find(columns_, column) - columns_.begin();
                 std::cmp_less(first, i) && !column->MayRepeat()) {
        sheet.faults.push_back(fmt::format("the columns {} and {} stand for the same; rename one",
                                           Excerpt(headings_[first]), Excerpt(headings_[i])));
      }
    }
    return true;
  }

  void NoteUnused(const std::string& heading) {
    if (!heading.empty() && std::ranges::count(sheet.unused_columns, TidyName(heading)) == 0) {
      sheet.unused_columns.push_back(TidyName(heading));
    }
  }

  absl::Status TakeRow(const TableReader& table) {
    // A header comes again in files that were joined. A row such as "resident-1,Team 2" would pass
    // for one too, but for the exact heading of the ids.
    if (std::ranges::count(table.cells(), id_key_, ColumnKey) > 0 && TakeHeader(table.cells()))
      return absl::OkStatus();
    std::vector<std::string> cells(columns_.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      ASSIGN_OR_RETURN(cells[i], TidyCell(table.cells(), i));
    }
    const absl::Status status =
        table.cells().size() > columns_.size()
            ? absl::InvalidArgumentError(
                  "it has more cells than the header; put quotes around a cell with a comma")
        : table.cut_short()
            ? absl::InvalidArgumentError("the file stops part of the way through it")
            : AddRow(cells, table.line());
    if (!status.ok()) {
      sheet.faults.push_back(
          fmt::format("line {}: {}", table.line(), std::string(status.message())));
    }
    if (sheet.faults.size() > kMostSheetFaults) {
      return absl::InvalidArgumentError(fmt::format("is past {} faults, of which the first is {}",
                                                    kMostSheetFaults, sheet.faults.front()));
    }
    if (sheet.residents.size() <= kMostListedResidents) return absl::OkStatus();
    return absl::InvalidArgumentError(
        fmt::format("is past the limit of {} residents in a file", kMostListedResidents));
  }

  absl::Status AddRow(const std::vector<std::string>& cells, int64_t line) {
    v1::SetUpResidentRequest row;
    std::map<int, v1::ListedContact> contacts;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::optional<SheetColumn>& column = columns_[i];
      if (!column || SaysNothing(cells[i])) continue;
      if (const absl::Status taken = TakeCell(*column, cells[i], row, contacts); !taken.ok()) {
        return absl::InvalidArgumentError(
            fmt::format("the column {} {}", Excerpt(headings_[i]), std::string(taken.message())));
      }
    }
    // With only a contact, it goes on from the row above, as under merged cells.
    if (row.ByteSizeLong() == 0) {
      if (contacts.empty()) return absl::OkStatus();
      row.set_resident(above_);
    }
    above_ = row.resident();
    if (above_.empty()) return absl::InvalidArgumentError("the resident's id is missing");
    for (const auto& [number, contact] : contacts) {
      if (!contact.name().empty()) {
        *row.add_contacts() = contact;
      } else if (contact.holds_key() || contact.in_chain() || !contact.phones().empty() ||
                 !contact.email().empty() || !contact.relation().empty()) {
        return absl::InvalidArgumentError(fmt::format("contact {} has no name", number));
      }
    }
    const auto [place, is_new] = places_.try_emplace(above_, sheet.residents.size());
    if (is_new) sheet.residents.push_back({.line = line});
    return JoinRow(std::move(row), sheet.residents[place->second].request);
  }

  std::vector<std::optional<SheetColumn>> columns_;
  std::vector<std::string> headings_;
  std::string id_key_;
  std::map<std::string, size_t> places_;  // In sheet.residents, by id.
  std::string above_;                     // The last row's id.
};

}  // namespace

absl::StatusOr<ResidentSheet> ReadResidentSheet(Input input) {
  input.max_bytes = kSmallTableBytes;
  SheetReader reader;
  RETURN_IF_ERROR(ForEachText(input, [&](Lines& lines) { return reader.Read(lines); }));
  if (reader.sheet.residents.empty() && reader.sheet.faults.empty()) {
    return absl::InvalidArgumentError(input.name + ": there are no residents under its header");
  }
  return std::move(reader.sheet);
}

}  // namespace hearth::clients
