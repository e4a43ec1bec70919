// Which columns of a table say when each row happened.
#pragma once

#include "clients/import/column_draft.h"

namespace hearth::clients {

// Going by the header alone.
bool OffersTime(const ColumnDraft& draft);

// The time and the end, each with its date.
void ChooseTimeColumns(ColumnDraft& draft);

// AM or PM, the offset and the zone, from columns of their own or the time's name. There is a time.
void ChooseTimeEndings(ColumnDraft& draft);

}  // namespace hearth::clients
