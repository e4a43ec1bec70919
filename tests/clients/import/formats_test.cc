#include "tests/clients/import/read_text.h"

namespace hearth::clients {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Formats, EveryWayOfSavingATableGivesTheSameEvents) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long tables are split over lines.
  const std::string tables[] = {
      "resident,time,location,value\nann,2024-03-01 08:00:01,Kitchen,on\nann,2024-03-14 "
      "18:10:00,Lounge,off",
      "\xEF\xBB\xBFsep=;\r\nWeekly report;;;\r\n;;;\r\nState;Room;Date;Time;Patient ID;\r\n"
      "ON;Kitchen;01/03/2024;08:00:01;ann;\r\n;;;\r\nOFF ; "
      "Lounge;14/03/2024;18:10;ann;\r\nTotal;2\r\n",
      "\"Timestamp\"\t\"Room name\"\t\"Status\"\t\"Note\"\r\"3/1/2024 8:00:01 "
      "AM\"\t\"Kitchen\"\t\"1.0\"\t\"two\rlines\"\r"
      "\"3/14/2024 6:10 PM\"\t\"Lounge\"\t\"0.0\"\r",
      "epoch_ms|sensor|Zustand\n1709280001000|Kitchen|open\n1710439800000|Lounge|closed\n",
      "date,time,room,value\n45352,0.333344907,Kitchen,TRUE\n45365,0.756944444,Lounge,FALSE\n",
      "time,room,value\n2024-03-01 08:00:01,Kitchen,1E+00\n2024-03-14 18:10,Lounge,0e0\n",
      "date,time,room,value\n2024-03-01 00:00:00,08:00:01,Kitchen,\n2024-03-14 "
      "00:00:00,18:10,Lounge,0\n",
      "name,when,where,value\nann,1 Mar 2024 08:00:01,Kitchen,on\nname,when,where,value\n# "
      "gap\nann,14 Mar 2024 18:10,Lounge,off\n",
      R"({"time": "2024-03-01T08:00:01Z", "sensor": "Kitchen", "extra": {"value": 0}})"
      "\n"
      R"({"sensor": "Lounge", "time": 1710439800, "value": false})",
      R"({"time": "2024-03-01T08:00:01Z", "sensor": "Kitchen", "contact": false})"
      "\n"
      R"({"time": "2024-03-14T18:10:00Z", "sensor": "Lounge", "contact": true})",
      R"({"time": 1709280001, "device": {"name": "Kitchen"}, "payload": {"occupancy": true}})"
      "\n"
      R"({"time": 1710439800, "device": {"name": "Lounge"}, "tags": [{"a": 1}], "payload": {"occupancy": false}})",
      "time,room,is_active,battery_low\n2024-03-01 08:00:01,Kitchen,Y,N\n2024-03-14 "
      "18:10,Lounge,N,Y\n",
      "time,room,text\n2024-03-01 08:00:01,Kitchen,Motion detected\n2024-03-14 18:10,Lounge,No "
      "motion\n",
      "time,room,event\n2024-03-01 08:00:01,Kitchen,Door opened\n2024-03-02 08:00,Kitchen,Battery "
      "low\n"
      "2024-03-14 18:10,Lounge,Motion stopped\n",
      "Date,Device,Attribute,Value\n2024-03-01 08:00:01,Kitchen,motion,active\n"
      "2024-03-02 08:00,Kitchen,illuminance,1\n2024-03-02 08:00,Lounge,lock,on\n"
      "2024-03-14 18:10,Lounge,motion,inactive\n",
      "date,time,period,room,value\n2024-03-01,8:00:01,AM,Kitchen,on\n2024-03-14,6:10,PM,Lounge,"
      "off\n",
      "time,utc_offset,room,value\n2024-03-01 10:00:01,+02:00,Kitchen,on\n2024-03-14 "
      "13:10,-0500,Lounge,off\n",
      "time,timezone,room,value\n2024-03-01 08:00:01,GMT,Kitchen,on\n2024-03-14 "
      "19:10,BST,Lounge,off\n",
      "Date,Time (UTC+2),room,value\n2024-03-01,10:00:01,Kitchen,on\n2024-03-14,20:10,Lounge,off\n",
      "date,time,room,value\n01/03/2024,30/12/1899 08:00:01,Kitchen,on\n14/03/2024,30/12/1899 "
      "18:10,Lounge,off\n",
      "time,room,value\n=\"2024-03-01 08:00:01\",=\"Kitchen\",on\n2024-03-14 18:10,Lounge,off\n(2 "
      "rows)\n",
      "time,room,value\n2024-03-01 08:00:01,Kitchen,on\nState,Time,Room\noff,2024-03-14 "
      "18:10,Lounge\n",
      ",2024-03-01,08:00:01,Kitchen,ON\n,2024-03-14,18:10:00,Lounge,OFF\n",
  };
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (const std::string& table : tables) {
    const v1::ImportReport report = Read(table);
    EXPECT_THAT(Events(report), ElementsAre("ann 2024-03-01 08:00:01 Kitchen active",
                                            "ann 2024-03-14 18:10:00 Lounge inactive"))
        << table;
    EXPECT_EQ(report.files(0).unreadable_count(), 0) << table;
  }
}

TEST(Formats, Utf16AndNamedEncodings) {
  const std::u16string text = u"\uFEFFtime\troom\r\n2024-03-01 08:00\tKu\u0308che\r\n";
  const std::string latin =
      "time,room\n2024-03-01 08:00,K\xFC"
      "che\n";
  const auto expected = ElementsAre("Küche: Kitchen motion");
  EXPECT_THAT(Sensors(Read({reinterpret_cast<const char*>(text.data()), 2 * text.size()})),
              expected);
  EXPECT_THAT(Sensors(Read(latin, {{"--encoding", "windows-1252"}})), expected);
  EXPECT_THAT(WhyRefused(latin), HasSubstr("line 2 is not UTF-8"));
}

TEST(Formats, TihmHasSeveralDateColumns) {
  for (const char* text :
       {"id,location,date-time,date\n0a1b2,fridge-door,2019-06-28 13:03:29,2019-06-28\n",
        "id,location_name,date,day,half\n0a1b2,fridge-door,2019-06-28 13:03:29,2019-06-28,12-24\n",
        "patient_id,location_name,date\n0a1b2,fridge-door,2019-06-28 13:03:29\n"}) {
    const v1::ImportReport report = Read(text, {{"--timezone", "Europe/London"}});
    EXPECT_EQ(report.files(0).format(), "TIHM");
    EXPECT_THAT(Events(report), ElementsAre("0a1b2 2019-06-28 12:03:29 fridge-door active"));
    EXPECT_THAT(Sensors(report), ElementsAre("fridge-door: Kitchen contact"));
  }
}

TEST(Formats, ALogMayHaveNoBreakSpaces) {
  EXPECT_THAT(Events(Read("2011-01-04\u00A000:03:50\u00A0M003\u00A0ON\u00A0Sleeping begin\n")),
              ElementsAre("ann 2011-01-04 00:03:50 M003 active"));
}

TEST(Formats, NamesThatDifferOnlyInTheMiddleStayApart) {
  EXPECT_THAT(Sensors(Read("time,sensor\n2024-03-01 08:00,M101\n2024-03-01 08:01,M201\n"
                           "2024-03-01 08:02,M101\n")),
              ElementsAre("M101:  motion", "M201:  motion"));
}

TEST(Formats, CasasLayouts) {
  const v1::ImportReport codes = Read(
      "2011-01-04 00:01:00.1 T002 21.5\n"
      "2011-01-04\t00:03:50.209589\tM003\tON\tSleeping begin\n"
      "2011-01-04 00:03:57 M003 OFF5\n"
      "2011-01-04 00:04:00 L001 ON\n"
      "2011-01-04  00:05:00   D031 CLOSE\n");
  EXPECT_THAT(Events(codes), ElementsAre("ann 2011-01-04 00:03:50.209 M003 active",
                                         "ann 2011-01-04 00:05:00 D031 inactive"));
  EXPECT_THAT(Sensors(codes), ElementsAre("D031:  contact", "M003:  motion"));
  EXPECT_EQ(Skipped(codes, kSkippedReading), 1);
  EXPECT_EQ(Skipped(codes, kSkippedDevice), 1);
  EXPECT_EQ(codes.files(0).unreadable(0).line(), 3);

  EXPECT_THAT(Sensors(Read("2012-07-20 10:38:54.5\tLS005\tIgnore\tIgnore\t27\tOther_Activity\n"
                           "2012-07-20 10:38:55.5\tD002\tOutsideDoor\tFrontDoor\tOPEN\tLeave_Home\n"
                           "2012-07-20 10:38:56.5\tM001\tIgnore\tIgnore\tON\n"
                           "2012-07-20 10:38:57.5\tMA013\tLivingRoom\tChair\tON\tRelax\n")),
              ElementsAre("D002: Entrance outside-door", "M001:  motion", "MA013: Lounge motion"));
  EXPECT_THAT(Sensors(Read("2015-10-22 20:09:08.4\tOfficeADesk\tON\tControl4-Motion\n"
                           "2015-10-22 20:09:09.4\tOfficeAButton\tTAP\tControl4-Button\n")),
              ElementsAre("OfficeADesk: Study motion"));
  EXPECT_THAT(Events(Read("2/13/2009,8:00:38 PM,M048,OFF,,,\n")),
              ElementsAre("ann 2009-02-13 20:00:38 M048 inactive"));
  EXPECT_THAT(Sensors(Read("2012-07-20,10:38:54.512364,OutsideDoor,ON,Step_Out=\"begin\"\n"
                           "2012-07-20,10:38:55.1,KitchenATemperature,21.5\n"
                           "2012-07-20,10:38:59.5,Sewing Room,OFF\n")),
              ElementsAre("KitchenATemperature: Kitchen temperature",
                          "OutsideDoor: Entrance outside-door", "Sewing Room: Sewing Room motion"));
}

TEST(Formats, HomeAssistantGivesOnlyChangesOfState) {
  const v1::ImportReport report = Read(
      "entity_id,state,last_changed\n"
      "binary_sensor.hall_motion,on,2024-07-01T00:00:00.000Z\n"
      "binary_sensor.hall_motion,unavailable,2024-07-01T03:00:00.000Z\n"
      "binary_sensor.hall_motion,on,2024-07-01T03:00:40.000Z\n"
      "binary_sensor.hall_motion,off,2024-07-01T03:02:00.000Z\n"
      "binary_sensor.hall_motion,on,2024-07-01 08:00:00\n"
      "binary_sensor.hall_motion_battery_low,on,2024-07-01T09:00:00.000Z\n"
      "binary_sensor.workday_sensor,on,2024-07-01T09:00:00.000Z\n"
      "sensor.hall_illuminance,40,2024-07-01T00:00:00.000Z\n"
      "light.hall,on,2024-07-01T09:00:00.000Z\n"
      "sensor.hall_temperature,19.5,2024-07-01T00:00:00.000Z\n",
      {{"--timezone", "Europe/London"}});
  EXPECT_THAT(Events(report),
              ElementsAre("ann 2024-07-01 03:02:00 binary_sensor.hall_motion inactive",
                          "ann 2024-07-01 08:00:00 binary_sensor.hall_motion active",
                          "ann 2024-07-01 00:00:00 sensor.hall_temperature 19.5"));
  for (const auto reason :
       {kSkippedOpening, kSkippedUnavailable, kSkippedUnchanged, kSkippedReading}) {
    EXPECT_EQ(Skipped(report, reason), 1) << reason;
  }
  EXPECT_EQ(Skipped(report, kSkippedDevice), 3);
}

TEST(Formats, StartAndEndTables) {
  EXPECT_THAT(
      Events(Read(
          "Sensors:\n  [ 5]  'Bathroom door'\n\nStart time  \tEnd time  \tID\tVal\n"
          "------\t------\t--\t---\n25-Feb-2009 09:36:43\t25-Feb-2009 09:37:04\t5\t1\nLength: 1")),
      ElementsAre("ann 2009-02-25 09:36:43 Bathroom door active",
                  "ann 2009-02-25 09:37:04 Bathroom door inactive"));
  EXPECT_THAT(
      Events(Read("date,start,end,name\n3/1/2024,23:50,0:10,Bed\n3/14/2024,8:00,,Bed\n")),
      ElementsAre("ann 2024-03-01 23:50:00 Bed active", "ann 2024-03-02 00:10:00 Bed inactive",
                  "ann 2024-03-14 08:00:00 Bed active"));
  EXPECT_THAT(
      Sensors(Read("Start time\t\tEnd time\t\tLocation\tType\tPlace\n----\t----\t----\t----\t----\n"
                   "2012-01-02 08:00:00\t\t2012-01-02 08:00:05\t\tDoor\t\tPIR\tLiving\n"
                   "2012-01-02 08:01:00\t\t2012-01-02 08:01:05\t\tFridge\tMagnetic\tKitchen\n")),
      ElementsAre("Fridge: Kitchen contact", "Living Door: Lounge motion"));
}

TEST(Formats, AJsonKeyMayFirstAppearLate) {
  std::string text;
  for (int i = 0; i < 2 * kSampleLines; ++i)
    text += fmt::format(R"({{"ts": {}, "room": "Hall"}})"
                        "\n",
                        1'700'000'000 + i);
  text += R"({"ts": 1700001000, "room": "Hall", "state": "off"})"
          "\n"
          R"({"ts": 1700001001, "room": "Hall", "state": null})";
  const v1::ImportReport report = Read(text);
  EXPECT_EQ(report.residents(0).activations(), 2 * kSampleLines);
  EXPECT_EQ(Skipped(report, kSkippedUnavailable), 1);
}

TEST(Names, SpellingsOfOneNameAreJoined) {
  const v1::ImportReport report = Read(
      "resident,time,location\nANN,2024-03-01 08:00,KITCHEN\nann,2024-03-01 08:01,Kitchen\n"
      "ann,2024-03-01 08:02, Kitchen\u00A0\nann,2024-03-01 08:03,M003\n");
  ASSERT_EQ(report.residents_size(), 1);
  EXPECT_EQ(report.residents(0).id(), "ann");
  EXPECT_THAT(Sensors(report), ElementsAre("Kitchen: Kitchen motion", "M003:  motion"));
}

TEST(Names, SpellingsOfOneRoomAreJoined) {
  EXPECT_THAT(Sensors(Read("time,room,sensor\n2024-03-01 08:00,atelier,Wall\n"
                           "2024-03-01 08:01,Atelier,Corner\n2024-03-01 08:02,Atelier,Corner\n")),
              ElementsAre("Corner: Atelier motion", "Wall: Atelier motion"));
}

TEST(Names, AnExportKeepsSpellingsApartAndSaysSo) {
  const v1::ImportReport report = Read(fmt::format(
      "{}\nann,2024-03-01T08:00:00Z,Snug,active,A\nANN,2024-03-01T08:00:00Z,Snug,active,A\n",
      fmt::join(kExportHeader, ",")));
  EXPECT_EQ(report.residents_size(), 2);
  EXPECT_THAT(report.notes(), ElementsAre(HasSubstr("kept apart")));
}

TEST(Names, OneNameInTwoRoomsIsTwoSensors) {
  EXPECT_THAT(Sensors(Read("time,room,sensor\n2024-03-01 08:00,Kitchen,PIR 1\n2024-03-01 "
                           "08:01,Snug,PIR 1\n2024-03-01 08:02,Garage,Fridge\n")),
              ElementsAre("Fridge: Garage contact", "Kitchen PIR 1: Kitchen motion",
                          "Snug PIR 1: Snug motion"));
}

TEST(Names, AnIdThatNumbersTheRowsIsNoResident) {
  EXPECT_EQ(Read("id,time,room\n1,2024-03-01 08:00,Hall\n2,2024-03-01 08:01,Hall\n3,2024-03-01 "
                 "08:02,Hall\n")
                .residents_size(),
            1);
  std::string text = "id,time,room\n";
  for (int i = 0; i < 30; ++i) text += fmt::format("e{},2024-03-01 08:{:02},Hall\n", i, i);
  EXPECT_THAT(WhyRefused(text), HasSubstr("--columns resident="));
  EXPECT_EQ(Read(text, {{"--columns", "resident="}}).residents(0).id(), "ann");
}

TEST(Names, UnusualColumnsCanBeNamed) {
  const std::string text = "Zeit;Raum\n2024-03-01 08:00;Flur\n";
  EXPECT_THAT(WhyRefused(text), HasSubstr("--columns"));
  EXPECT_THAT(Events(Read(text, {{"--columns", "time=Zeit, location=raum"}})),
              ElementsAre("ann 2024-03-01 08:00:00 Flur active"));
}

TEST(BadRows, AreReportedByLineAndTheRestIsRead) {
  const std::string text =
      "resident,time,location,value,note\n"
      "ann,2024-03-01 08:00,Hall,on,\"two\nlines\"\n"
      "ann,2024-02-30 08:00,Hall,on\n"
      "ann,2999-03-01 08:00,Hall,on\n"
      "ann,1970-01-01 00:00,Hall,on\n"
      ",2024-03-01 08:00,Hall,on\n"
      "a/b,2024-03-01 08:00,Hall,on\n"
      "ann,2024-03-01 08:00,,on\n"
      "ann,2024-03-01 08:00,Hall,maybe\n"
      "ann,2024-03-01 08:00,Hall,on,x,y\n"
      "ann,2024-03-01 08:00,\x1b[31mHall,on\n"
      "ann,2024-03";
  EXPECT_THAT(WhyRefused(text), HasSubstr("ann.csv: line 4: \"2024-02-30 08:00\" is not a date"));
  const v1::ImportReport report = Read(text, {{"--skip-unreadable", "true"}});
  EXPECT_EQ(report.refusal(), "");
  EXPECT_EQ(report.files(0).events(), 1);
  std::vector<int64_t> lines;
  for (const v1::UnreadableRow& row : report.files(0).unreadable()) lines.push_back(row.line());
  EXPECT_THAT(lines, ElementsAre(4, 5, 6, 7, 8, 9, 10, 11, 12, 13));
}

TEST(BadRows, AFileThatStopsInARowGivesNoEventFromIt) {
  const v1::ImportReport report =
      Read("time,room,value\n2024-03-01 08:00,Hall,on\n2024-03-01 08:01,Ha");
  EXPECT_EQ(report.files(0).events(), 1);
  EXPECT_THAT(report.files(0).unreadable(0).reason(), HasSubstr("stops in the middle"));
}

TEST(BadRows, APlaceholderIsNoName) {
  for (const char* name : {"NULL", "#REF!", "NaN"}) {
    EXPECT_THAT(WhyRefused(fmt::format("time,room\n2024-03-01 08:00,{}\n", name)),
                HasSubstr("line 2: it names no sensor"));
  }
}

TEST(BadFiles, TablesThatAreNotOfEventsAreNotMisread) {
  EXPECT_THAT(WhyRefused("time,Kitchen,Lounge,Bedroom\n2024-03-01 08:00,1,0,0\n"),
              HasSubstr("no header names a time and a location"));
  const std::string totals = "time,room,count\n2024-03-01 08:00,Hall,3\n2024-03-01 08:05,Hall,0\n";
  EXPECT_THAT(WhyRefused(totals), HasSubstr("\"count\" holds totals"));
  EXPECT_EQ(Read(totals, {{"--columns", "value="}}).files(0).events(), 2);
  EXPECT_THAT(
      WhyRefused(
          "time,room\n2024-03-01 08:00,Hall\nresident,time,room\nbo,2024-03-01 08:00,Hall\n"),
      HasSubstr("line 3 starts another kind of table"));
}

TEST(BadRows, AThermometerAtZeroIsStillAReading) {
  const v1::ImportReport report = Read(
      "time,sensor,value\n2024-03-01 08:00,x,-2\n2024-03-01 09:00,x,1\n2024-03-01 "
      "10:00,x,3.5\n2024-03-01 10:00,Hall,1\n");
  EXPECT_THAT(Sensors(report), ElementsAre("Hall: Hallway motion"));
  EXPECT_EQ(Skipped(report, kSkippedReading), 3);
}

TEST(BadFiles, AreRefusedWithTheCause) {
  const std::string start = "time,room\n2024-03-01 08:00,Hall\n";
  EXPECT_THAT(WhyRefused(""), HasSubstr("it is empty"));
  EXPECT_THAT(WhyRefused("time,room\n"), HasSubstr("holds no events"));
  EXPECT_THAT(WhyRefused("date,room\n2024-03-01,Hall\n"),
              HasSubstr("no column holds a time of day"));
  EXPECT_THAT(WhyRefused(start + "2024-03-01 08:01,\"Hall\n2024-03-01 08:02,Hall\n"),
              HasSubstr("line 3 opens a quote"));
  EXPECT_THAT(WhyRefused(start + std::string(kMaxLineBytes + 1, 'x')),
              HasSubstr("line 3 is longer than 64 KB"));
  EXPECT_THAT(WhyRefused("{\n  \"time\": 1700000000\n}\n"), HasSubstr("not JSON Lines"));
  std::string many = start;
  for (int i = 0; i < 1000; ++i) many += fmt::format("2024-03-01 08:00,M{}\n", i);
  EXPECT_THAT(WhyRefused(many), HasSubstr("1001 sensors"));
}

}  // namespace
}  // namespace hearth::clients
