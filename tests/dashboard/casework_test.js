// Today's order and an alert's controls, on homes with silences and outages. The tests run in order.
/* global document */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { careTeam, holdBack } from "./care_team.js";
import { amend, assertAccessible, button, field, sees } from "./visitor.js";

describe("casework", () => {
  const team = careTeam({ demo: true });
  const call = (...args) => team.server.call(...args);
  const cases = async () => (await call("ListCaseload")).cases;
  const alertOf = async (wanted) =>
    (await cases()).find(({ alert }) => alert && wanted(alert)).alert;
  const isRoutine = ({ category }) => category === "ALERT_CATEGORY_BEHAVIOUR";
  const isSilence = ({ since }) => !!since;

  async function showsServersOrder(page) {
    const names = (await cases()).map(({ displayName }) => displayName);
    await page.waitForFunction((names) => {
      const shown = [...document.querySelectorAll(".who a, .tile a:not(.hint a)")];
      return shown.map((each) => each.textContent).join() === names.join();
    }, names);
  }

  it("keeps an open Today in the server's order, and a silence that goes on in view", async (test) => {
    const page = await team.open(test, "day");
    await showsServersOrder(page);
    const headings = await page.locator(".group h2").allInnerTexts();
    assert.deepEqual(
      headings.slice(0, 4).map((text) => text.trim()),
      ["Needs attention", "Cannot see", "Also needs attention", "Needs attention, less urgently"],
    );
    const { id: alert } = await alertOf(isSilence);
    // The demo's silence is longer at some times of day, and a very long one is named before all else.
    const closed = /Closed as real, though it goes on|No movement since/;
    for (const [work, words] of [
      [{ snoozeFor: "3600s" }, "Snoozed until"],
      [{ endSnooze: true }, /^ *Acknowledge$/],
      [{ close: "ALERT_OUTCOME_REAL" }, closed],
    ]) {
      await call("WorkAlert", { alert, ...work });
      await sees(page.getByRole("region", { name: /^(also )?needs attention$/i }), words);
      await showsServersOrder(page);
    }
    assert.doesNotMatch(await page.locator(".case", { hasText: closed }).innerText(), /now/);
    await assertAccessible(page);
  });

  it("offers an offline hub only snoozes that work, and ends one, on a phone", async (test) => {
    const { id } = await alertOf(({ kind }) => kind === "HUB_OFFLINE");
    const page = await team.open(test, "night", `alerts/${id}`);
    await page.setViewportSize({ width: 360, height: 640 });
    const status = page.locator(".page-head");
    const longest = await field(page, "Snooze for").locator("option").last().textContent();
    await field(page, "Snooze for").selectOption(longest);
    for (const [control, state] of [
      ["End the snooze", "Open"],
      ["Acknowledge", "Acknowledged"],
    ]) {
      await button(page, "Snooze").click();
      await sees(status, "Snoozed until");
      await button(page, control).press("Enter");
      await sees(status, `${state} ·`);
      assert.equal((await page.locator(":focus").innerText()).trim(), control);
    }
    assert.match(await page.locator(".history").innerText(), /Until \d+ \w+ \d{4}, \d\d:\d\d/);

    await page.route("**/WorkAlert", (route) => route.abort());
    await button(page, "Snooze").click();
    const { y, height } = await page.getByRole("alert").boundingBox();
    assert.ok(y >= 0 && y + height <= 640, "the error is on the screen");
  });

  it("explains an acceptance, and undoes it", async (test) => {
    const page = await team.open(test, "day", `alerts/${(await alertOf(isRoutine)).id}`);
    await button(page, "Accept as the new normal").click();
    await sees(page, "day accepted this as the new normal");
    assert.equal(await page.getByText("has been over").count(), 0);
    await button(page, "Undo the acceptance").click();
    await sees(page.locator(".page-head"), "Acknowledged");
    assert.equal(await page.locator("aside :focus").count(), 1, "the keyboard keeps its place");
  });

  it("moves no button when a colleague closes the alert, and keeps their outcome", async (test) => {
    const { id: alert } = await alertOf(isRoutine);
    const page = await team.open(test, "day", `alerts/${alert}`);
    const places = () =>
      page.locator("aside button").evaluateAll((all) => all.map((each) => each.offsetTop));
    const before = await places();
    const release = await holdBack(page, "WorkAlert");
    await button(page, "False alarm").click();
    await call("WorkAlert", { alert, close: "ALERT_OUTCOME_REAL" });
    await sees(page, "Closed: real");
    assert.deepEqual(await places(), before);
    release();
    await sees(page.getByRole("alert"), "Admin has just closed this alert");
    await page.evaluate(() => (globalThis.confirm = (text) => void (globalThis.asked = text)));
    await button(page, "False alarm").click();
    assert.match(await page.evaluate(() => globalThis.asked), /Closed: real, by admin/);
    assert.equal((await call("GetAlert", { alert })).outcome, "ALERT_OUTCOME_REAL");
  });

  it("says that messages were delivered to someone who may not see them", async (test) => {
    const page = await team.open(test, "day", `alerts/${(await alertOf(() => true)).id}`);
    await amend(page, "GetAlert", { deliveries: [], deliveredCount: 1 });
    await page.reload();
    await sees(page, "1 message has been delivered");
  });

  it("confirms a guest from the day on which the sensors first saw them", async (test) => {
    const isOpen = (alert) => isRoutine(alert) && alert.state !== "ALERT_STATE_CLOSED";
    const { id, resident } = await alertOf(isOpen);
    const { changeDate } = (await call("GetAlert", { alert: id })).evidence[0];
    const page = await team.open(test, "day", `alerts/${id}`);
    await amend(page, "GetAlert", { kind: "POSSIBLE_GUEST" });
    await page.reload();
    assert.equal(await field(page, "First day").inputValue(), changeDate);
    await field(page, "Last day").fill(changeDate);
    await button(page, "Mark visitors").click();
    await sees(page, "Closed: real");
    const { kind, startTime, endTime } = (await call("GetResident", { resident })).lifeEvents.at(
      -1,
    );
    assert.equal(kind, "LIFE_EVENT_KIND_VISITORS");
    assert.equal(Math.round((new Date(endTime) - new Date(startTime)) / 86_400_000), 1);
  });

  it("calls nobody fine once the server has gone", async (test) => {
    const page = await team.open(test, "day");
    await page.getByRole("region", { name: "Fine", exact: true }).waitFor();
    await team.server.stop();
    await sees(page.locator("h1"), "Hearth cannot say how anyone is now");
    await page.getByRole("region", { name: "Last known: fine" }).waitFor();
    await assertAccessible(page);
  });
});
