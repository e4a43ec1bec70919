// What the columns of a spreadsheet of residents hold, by their headings.
#pragma once

#include <optional>
#include <string_view>

namespace hearth::clients {

struct SheetColumn {
  enum Holds {
    kId,
    kFullName,
    kTeam,
    kZone,
    kAddress,  // Or a line of it.
    kPhone,
    kNote,
    kWayIn,
    kHubToken,
    // These are a contact's.
    kContactName,
    kRelation,
    kContactPhone,
    kContactEmail,
    kHoldsKey,
    kInChain,
  };

  // Several such columns add up.
  bool MayRepeat() const { return holds == kAddress || holds == kPhone || holds == kContactPhone; }
  bool operator==(const SheetColumn&) const = default;

  Holds holds;
  // Which of a row's contacts: 2 for "Contact 2 phone". Zero for what is the resident's own.
  int contact = 0;
};

std::optional<SheetColumn> ColumnHeaded(std::string_view heading);

}  // namespace hearth::clients
