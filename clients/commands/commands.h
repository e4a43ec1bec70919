// The commands about residents, their history and their alerts.
#pragma once

#include <string>
#include <vector>

#include "clients/cli/command.h"

namespace hearth::clients {

// Every command that is a client of the API, in the order of `hearth --help`.
std::vector<Command> AllCommands();

Command AnalyzeCommand();
Command TriageCommand();
Command FiguresCommand();
std::vector<Command> AlertCommands();
std::vector<Command> FollowUpCommands();
std::vector<Command> ResidentCommands();
Command SheetCommand();
std::vector<Command> ContactCommands();
std::vector<Command> StaffCommands();
std::vector<Command> RotaCommands();
std::vector<Command> SafetyCommands();
std::vector<Command> FamilyCommands();
std::vector<Command> LifeEventCommands();
std::vector<Command> CarePlanCommands();
std::vector<Command> HistoryCommands();
std::vector<Command> AssessmentCommands();
std::vector<Command> DataCommands();
std::vector<Command> TokenCommands();
std::vector<Command> SecondFactorCommands();
std::vector<Command> ImportCommands();
std::vector<Command> PrivacyCommands();

// The id of the contact whom the arguments RESIDENT and CONTACT name.
absl::StatusOr<std::string> IdOfContact(const Invocation& invocation);

// What `hearth triage` prints.
absl::Status PrintCaseload(const Client& client);

}  // namespace hearth::clients
