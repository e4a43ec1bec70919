// Nothing typed or decided is lost: with a colleague at work, and on a bad connection.
/* global sessionStorage */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { careTeam, holdBack, loseAnswer } from "./care_team.js";
import { button, field, go, sees } from "./visitor.js";

describe("what is typed", () => {
  const team = careTeam();
  const call = (...args) => team.server.call(...args);
  const notesOf = async (alert) =>
    (await call("GetAlert", { alert })).history
      .filter(({ kind }) => kind === "ALERT_ENTRY_KIND_NOTE")
      .map(({ text }) => text);
  const lifeEventsOf = async (resident) => (await call("GetResident", { resident })).lifeEvents;

  it("outlasts a slow save, a second action, a lost answer and a refusal", async (test) => {
    const alert = await team.raiseAlarm("slow");
    const page = await team.open(test, "day", `alerts/${alert}`);
    const note = field(page, "Note");
    const release = await holdBack(page, "WorkAlert");
    await note.fill("Rang.");
    await button(page, "Add the note").click();
    await button(page, "Add the note").click();
    await note.fill("Rang. No answer.");
    await call("WorkAlert", { alert, note: "From a colleague." });
    await button(page, "Acknowledge").click();
    release();
    await sees(page, "Saved.");
    await sees(page, "Acknowledged");
    assert.deepEqual(await notesOf(alert), ["From a colleague.", "Rang.", "No answer."]);

    await loseAnswer(page, "WorkAlert");
    await note.fill("Once.");
    await button(page, "Add the note").click();
    await sees(page.getByRole("alert"), "cannot be reached");
    await button(page, "Add the note").click();
    await sees(page, "Saved.");
    assert.deepEqual((await notesOf(alert)).slice(3), ["Once."]);

    await note.focus();
    await page.keyboard.insertText("x".repeat(2500));
    await button(page, "Add the note").click();
    await sees(page.getByRole("alert"), "the limit is 2000");
    assert.equal((await note.inputValue()).length, 2500);
  });

  it("outlasts Back, a reload and the session, and is nobody else's", async (test) => {
    const [alert, other] = [await team.raiseAlarm("back"), await team.raiseAlarm("other")];
    const page = await team.open(test, "day", `alerts/${alert}`);
    const note = field(page, "Note");
    const signIn = async (name) => {
      await page.context().clearCookies();
      await page.reload();
      await button(page, "Use a token").click();
      await field(page, "Token").fill(await team.secretOf(name));
      await button(page, "Sign in").click();
    };
    await note.fill("Half a");
    await go(page, `alerts/${other}`);
    assert.equal(await note.inputValue(), "");
    await page.goBack();
    await sees(page.locator("h1"), "back");
    assert.equal(await note.inputValue(), "Half a");
    await signIn("day");
    assert.equal(await note.inputValue(), "Half a");
    await signIn("night");
    assert.equal(await note.inputValue(), "");
    await go(page, "set-up/password");
    await field(page, "New password").fill("never written down");
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  });

  it("stays in a form that a colleague changes, whose other fields follow", async (test) => {
    await team.addResident("both", { displayName: "Before" });
    const page = await team.open(test, "day", "residents/both/set-up");
    await field(page, "Name").first().fill("Half typed");
    await call("UpdateResident", { resident: { id: "both", timezone: "Europe/Paris" } });
    await team.raiseAlarm("news");
    await sees(page, "home’s zone, Europe/Paris");
    await button(page, "Save details").click();
    await sees(page.locator("h1"), "Half typed");
    assert.equal((await call("GetResident", { resident: "both" })).timezone, "Europe/Paris");
  });

  it("is saved after a colleague has changed the same resident's contacts", async (test) => {
    await team.addResident("kin");
    const page = await team.open(test, "day", "residents/kin/contacts");
    await button(page, "Add a contact").click();
    await field(page, "Name").fill("Mine");
    const details = { resident: "kin", contacts: [{ name: "Theirs" }] };
    await call("UpdateDetails", { details, updateMask: "contacts" });
    await team.raiseAlarm("more news");
    await sees(page, "1. Theirs");
    await button(page, "Save the contact").click();
    await sees(page, "2. Mine");
  });

  it("keeps an assignee, and a button under the pointer, as a colleague deals with an alarm", async (test) => {
    const alert = await team.raiseAlarm("shared");
    const page = await team.open(test, "day", `alerts/${alert}`);
    const assignee = page.getByRole("textbox", { name: "Assign to" });
    await assignee.fill("Half");
    await call("WorkAlert", { alert, assign: "night" });
    await sees(page, "With night");
    assert.equal(await assignee.inputValue(), "Half");
    await button(page, "Assign").hover();
    const before = await button(page, "Assign").boundingBox();
    await call("WorkAlert", { alert, close: "ALERT_OUTCOME_REAL" });
    await sees(page, "Closed: real");
    assert.ok(Math.abs((await button(page, "Assign").boundingBox()).y - before.y) < 2);
  });

  it("records a life event once, and leaves a colleague's end of it standing", async (test) => {
    await team.addResident("trips");
    const page = await team.open(test, "day", "residents/trips/set-up");
    await field(page, "What").selectOption("Regular care call");
    await field(page, "Arrives").fill("22:00");
    await field(page, "Leaves").fill("07:00");
    await page.reload();
    await button(page, "Record it").dblclick({ delay: 150 });
    await sees(page, "22:00 to 07:00, every day");
    assert.equal((await lifeEventsOf("trips")).length, 1);

    const record = (resident, startTime) =>
      call("SetLifeEvent", { resident, lifeEvent: { kind: "LIFE_EVENT_KIND_AWAY", startTime } });
    await team.addResident("stay");
    await record("stay", "2100-01-01T00:00:00Z");
    await record("stay", "2024-01-01T00:00:00Z");
    await go(page, "residents/stay/set-up");
    await sees(page, "Planned");
    await button(page, "Change").first().click();
    const form = page.getByRole("listitem").locator("form");
    await field(form, "Note").fill("With family");
    const colleague = await team.open(test, "night", "residents/stay/set-up");
    await button(colleague, "Back home now").click();
    await button(colleague, "Back home now").waitFor({ state: "detached" });
    await button(form, "Save").click();
    await sees(page, ": With family");
    const [planned, ended] = await lifeEventsOf("stay");
    assert.deepEqual([!!planned.endTime, !!ended.endTime], [false, true]);
  });
});
