// The stages of AssembleHistory that decide what could not be observed.
#pragma once

#include "home/days/history.h"

namespace hearth {

// These two clear Day::observed.
void MaskOutages(History& history);
void MaskLifeEvents(History& history);

// The slots of `date` in which the resident has a regular care call.
SlotMask CareCallSlots(const Home& home, absl::CivilDay date);

// Clears RoomView::observed where a room's sensors were dead, retired or not yet installed. It
// reads Day::observed, so it comes last.
void MaskSilentSensors(History& history);

// Slots counted from the start of the history's first day, which may lie outside it.
int64_t SlotInHistory(const History& history, absl::Time time);

// Clears Day::observed from slot `first` of the history up to slot `end`.
void MaskSlots(History& history, int64_t first, int64_t end);

}  // namespace hearth
