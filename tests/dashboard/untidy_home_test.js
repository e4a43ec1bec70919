// A resident's pages, for a home with an outage, a dead sensor, visitors, care calls and a move.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, describe, it } from "node:test";
import { careTeam } from "./care_team.js";
import { assertAccessible, button, field, go, sees } from "./visitor.js";

const resident = "untidy";
const home = `residents/${resident}`;
/** The home has 62 days of events, from 1 January 2024. */
const timeOf = (day, minute = 0) => new Date(Date.UTC(2024, 0, day, 0, minute)).toISOString();

function eventsOf(day) {
  if (day >= 40 && day <= 42) return [];
  const rooms = ["Kitchen", "Lounge", "Bathroom", "Bedroom"];
  const events = Array.from({ length: 180 }, (_, step) => ({
    sensor: rooms[Math.floor(step / 3) % 4],
    time: timeOf(day, 420 + 16 * Math.floor(step / 3) + (step % 3) + ((day * step) % 7)),
  }));
  const once = (sensor, minute) => ({ sensor, time: timeOf(day, minute) });
  return [
    ...events.filter(({ sensor }) => day < 56 || sensor !== "Bathroom"),
    ...[120, 300].map((minute) => once("Bedroom", minute + (day % 11))),
    ...(day === 3 ? [1, 2, 3, 4, 5, 6].map((hour) => once("Study", 600 + 60 * hour)) : []),
  ];
}

describe("an untidy home", () => {
  const team = careTeam();
  const call = (...args) => team.server.call(...args);
  const open = (test, address) => team.open(test, "day", `${home}${address}`);
  const fact = (page, label) => page.locator(".facts > div", { hasText: label }).locator("dd");

  before(async () => {
    await team.addResident(resident, { displayName: "Untidy Home", timezone: "UTC" });
    for (let day = 1; day <= 62; day++) {
      await call("IngestEvents", { resident, events: eventsOf(day), history: true });
    }
    const record = (kind, day, more) =>
      call("SetLifeEvent", {
        resident,
        lifeEvent: { kind: `LIFE_EVENT_KIND_${kind}`, startTime: timeOf(day), ...more },
      });
    await record("MOVE", 15);
    await record("VISITORS", 20, { endTime: timeOf(23) });
    await record("CARE_CALL", 45, { dailyStart: "08:00", dailyEnd: "09:00" });
    await record("INTERVENTION", 30, { note: "New tablets" });
    await record("INTERVENTION", 30, { note: "A grab rail, fitted beside the bath" });
  });

  it("tells company, a move and a dead sensor from an outage", async (test) => {
    const page = await open(test, "");
    for (const key of ["Not observed", "Visitors or a care call", "Moved home"]) {
      await sees(page.locator(".legend"), key);
    }
    await go(page, `${home}/day?date=2024-01-21`);
    await sees(fact(page, "Visitors or a care call"), "24 hours");
    assert.equal(await page.getByText("Not observed").count(), 0);
    await go(page, `${home}/day?date=2024-02-10`);
    await sees(fact(page, "Not observed"), "24 hours");
    await go(page, `${home}/day?date=2024-02-29`);
    await sees(page, "a sensor was silent or faulty: Bathroom");
  });

  it("always has a way back from a room", async (test) => {
    const page = await open(test, "");
    await field(page, "Room").selectOption("Study");
    await field(page, "Period").selectOption("4 weeks");
    await page.getByRole("img", { name: /4 Feb to 2 Mar 2024/ }).waitFor();
    assert.equal(await field(page, "Room").inputValue(), "Study");
    for (const tab of ["", "/trends", "/routine"]) {
      await go(page, `${home}${tab}?room=Attic`);
      await sees(page.getByRole("alert"), "no room");
      await field(page, "Room").selectOption({ index: 0 });
      await page.getByRole("alert").waitFor({ state: "detached" });
    }
  });

  it("draws the radar of the chosen period, under the dates that it has", async (test) => {
    const page = await open(test, "/trends");
    const legend = page.locator(".card", { hasText: "Visits by time of day" });
    await sees(legend, "15 Jan to 1 Mar 2024");
    await sees(legend, "The days before the move on 15 Jan 2024 are left out.");
    await field(page, "Period").selectOption("4 weeks");
    await sees(legend, "4 Feb to 1 Mar 2024");
    await sees(legend, "15 Jan to 3 Feb 2024");
  });

  it("shows both interventions of one date, on a phone too", async (test) => {
    const page = await open(test, "/interventions");
    await page.setViewportSize({ width: 320, height: 800 });
    await page.getByRole("heading", { name: /New tablets; A grab rail/ }).waitFor();
    await sees(page, "moved home on 15 Jan 2024");
    assert.doesNotMatch(await page.getByRole("table").textContent(), /[+−]0(?![.\d])/);
    await assertAccessible(page);
  });

  it("reviews time that nobody monitored as such, with a row for every day", async (test) => {
    const monitoring = { resident: { id: resident, monitoring: "MONITORING_ON" } };
    await call("UpdateResident", monitoring);
    const page = await open(test, "/report");
    assert.deepEqual(await fact(page, "Alerts raised").allTextContents(), [
      "Not monitored",
      "The period before: not monitored",
    ]);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download CSV").click(),
    ]);
    const csv = readFileSync(await download.path(), "utf8");
    assert.equal(csv.trim().split("\n").length, 1 + 57);
    assert.match(csv, /\nuntidy,[^,]*,2024-02-10,0,0,+\n/);
  });

  it("counts a sensor's idle days, and saves its room as it is meant", async (test) => {
    const page = await open(test, "/sensors");
    const study = page.getByRole("group", { name: "Sensor health" }).getByRole("row").last();
    assert.equal(await study.getByRole("cell").nth(3).textContent(), "0.1");
    await field(page, "Room of Lounge").fill("Snug");
    await field(page, "Room of Study").fill("snug");
    await field(page, "Room of Kitchen").fill("");
    await button(page, "Save sensors").click();
    await sees(page, "1 sensor has no room");
    const { sensors } = await call("GetResident", { resident });
    const rooms = Object.fromEntries(sensors.map(({ name, room }) => [name, room]));
    assert.deepEqual([rooms.Lounge, rooms.Study, rooms.Kitchen], ["Snug", "Snug", ""]);
    assert.equal(await field(page, "Room of Study").inputValue(), "Snug");
  });

  it("takes each limit in the unit that it shows", async (test) => {
    const page = await open(test, "/set-up");
    const morning = field(page, "Not up by the usual time: time of day");
    await morning.fill("02:00");
    await button(page, "Save alert settings").click();
    await sees(page.getByRole("alert"), "a time of day after 04:00");
    await morning.fill("09:30");
    await field(page, "Unusual silence: minutes without movement").fill("120");
    await button(page, "Save alert settings").click();
    await sees(page.locator(".standing"), "alert at 09:30 if they are not up by then");
    await sees(page.locator(".standing"), "alert after 2 hours without movement");
    await page.reload();
    assert.equal(await morning.inputValue(), "09:30");
  });
});
