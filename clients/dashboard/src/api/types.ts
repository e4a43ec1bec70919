// The API's requests and answers as JSON, derived from the protos.
import type { DescMessage, Message, MessageJsonType, MessageShape } from "@bufbuild/protobuf";
import type { AccessService } from "../../generated/hearth/v1/access_pb";
import type { AlertService } from "../../generated/hearth/v1/alert_pb";
import type { AskingService } from "../../generated/hearth/v1/asking_pb";
import type { AssessmentService } from "../../generated/hearth/v1/assessment_pb";
import type { CarePlanService } from "../../generated/hearth/v1/care_plan_pb";
import type { CaseloadService } from "../../generated/hearth/v1/caseload_pb";
import type { CohortService } from "../../generated/hearth/v1/cohort_pb";
import type { DeliveryService } from "../../generated/hearth/v1/delivery_pb";
import type { EventService } from "../../generated/hearth/v1/event_pb";
import type { ExportService } from "../../generated/hearth/v1/export_pb";
import type { FamilyService, RelativeService } from "../../generated/hearth/v1/family_pb";
import type { FiguresService } from "../../generated/hearth/v1/figures_pb";
import type { FollowUpService } from "../../generated/hearth/v1/follow_up_pb";
import type { HistoryService } from "../../generated/hearth/v1/history_pb";
import type { ImportReportSchema, ImportService } from "../../generated/hearth/v1/import_pb";
import type { ContactService, StaffService } from "../../generated/hearth/v1/people_pb";
import type { PrivacyService } from "../../generated/hearth/v1/privacy_pb";
import type { ResidentService } from "../../generated/hearth/v1/resident_pb";
import type { RoutineService } from "../../generated/hearth/v1/routine_pb";
import type { SafetyService } from "../../generated/hearth/v1/safety_pb";
import type { SheetReportSchema } from "../../generated/hearth/v1/set_up_pb";
import type { SignInService } from "../../generated/hearth/v1/sign_in_pb";

type Methods = typeof AccessService.method &
  typeof AlertService.method &
  typeof AskingService.method &
  typeof AssessmentService.method &
  typeof CarePlanService.method &
  typeof CaseloadService.method &
  typeof CohortService.method &
  typeof ContactService.method &
  typeof DeliveryService.method &
  typeof EventService.method &
  typeof ExportService.method &
  typeof FamilyService.method &
  typeof FiguresService.method &
  typeof FollowUpService.method &
  typeof HistoryService.method &
  typeof ImportService.method &
  typeof PrivacyService.method &
  typeof RelativeService.method &
  typeof ResidentService.method &
  typeof RoutineService.method &
  typeof SafetyService.method &
  typeof SignInService.method &
  typeof StaffService.method;

// The server writes defaults out, so a field may be missing only where the proto gives it presence.
// `Shape` is the generated message type, which knows that; `Json` is its JSON type, which does not.
type Filled<Shape, Json> = Shape extends (infer Item)[]
  ? Filled<Item, Json extends (infer JsonItem)[] ? JsonItem : never>[]
  : number extends Json
    ? number
    : [Json] extends [string | boolean]
      ? Json
      : {
          [Key in keyof Shape as Exclude<Key, keyof Message>]: Filled<
            NonNullable<Shape[Key]>,
            NonNullable<Json[Key & keyof Json]>
          >;
        };
type Received<Schema extends DescMessage> = Filled<MessageShape<Schema>, MessageJsonType<Schema>>;

type ByName = {
  [Name in keyof Methods as Capitalize<Name>]: {
    question: MessageJsonType<Methods[Name]["input"]>;
    answer: Received<Methods[Name]["output"]>;
  };
};
export type Method = keyof ByName;
export type Question<M extends Method> = ByName[M]["question"];
export type Answer<M extends Method> = ByName[M]["answer"];

export type ActivityDay = Answer<"GetActivityMap">["days"][number];
export type Alert = Answer<"GetAlert">;
export type Assessment = Answer<"GetAssessment">;
export type CareCall = Answer<"ListCareCalls">["calls"][number];
export type Case = Answer<"ListCaseload">["cases"][number];
export type CohortMember = Answer<"ListCohortMembers">["members"][number];
export type CohortModel = Answer<"ListCohortModels">["models"][number];
export type DaySummary = Answer<"ListDaySummaries">["days"][number];
export type Details = Answer<"GetDetails">;
export type Evidence = Alert["evidence"][number];
export type Expectation = Resident["expectations"][number];
export type Figures = Answer<"GetFigures">["teams"][number];
export type Import = Answer<"ListImports">["imports"][number];
export type ImportReport = Received<typeof ImportReportSchema>;
export type LifeEvent = Resident["lifeEvents"][number];
export type MeasureEffect = Answer<"CompareIntervention">["effects"][number];
export type MeasureSeries = Answer<"ListDailyMeasures">["measures"][number];
export type Resident = Answer<"GetResident">;
export type RoomClusters = Answer<"ListTemporalClusters">["rooms"][number];
export type RoutineMap = Answer<"CompareRoutines">;
export type RoutinePanel = Answer<"GetRoutineProfile">["panels"][number];
export type RoutinePoint = RoutineMap["points"][number];
export type Sensor = Resident["sensors"][number];
export type SheetReport = Received<typeof SheetReportSchema>;
export type Spell = Answer<"GetRota">["spells"][number];
export type StaffMember = Answer<"SetStaffMember">;
export type Team = Answer<"SetTeam">;
export type TeamSummary = Answer<"ListTeams">["teams"][number];
export type Token = Answer<"GetCaller">;
