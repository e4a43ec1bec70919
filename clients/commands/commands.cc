#include "clients/commands/commands.h"

#include "clients/bridge/commands.h"
#include "clients/commands/cohorts/commands.h"
#include "clients/commands/delivery_commands.h"
#include "clients/commands/routines/commands.h"
#include "clients/dashboard/report.h"
#include "clients/import/commands.h"
#include "clients/simulator/commands.h"

namespace hearth::clients {

std::vector<Command> AllCommands() {
  std::vector<Command> all;
  for (const std::vector<Command>& some : std::vector<std::vector<Command>>{
           {AnalyzeCommand()},  FileCommands(),       ImportCommands(),       HubCommands(),
           SimulatorCommands(), {TriageCommand()},    AlertCommands(),        FollowUpCommands(),
           ResidentCommands(),  {SheetCommand()},     ContactCommands(),      StaffCommands(),
           RotaCommands(),      SafetyCommands(),     FamilyCommands(),       LifeEventCommands(),
           CarePlanCommands(),  HistoryCommands(),    RoutineCommands(),      CohortCommands(),
           DashboardCommands(), AssessmentCommands(), DataCommands(),         {FiguresCommand()},
           DeliveryCommands(),  TokenCommands(),      SecondFactorCommands(), PrivacyCommands(),
       }) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace hearth::clients
