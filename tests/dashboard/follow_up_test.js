// An urgent alert at an open dashboard, from the alarm to the handover.
/* global document, window */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, before, describe, it } from "node:test";
import { startBrowser, startServer } from "./harness.js";
import { sounding, watchTheBrowser } from "./senses.js";
import { assertAccessible, button, go, link, sees, visit } from "./visitor.js";

const name = "<b>Ada</b> (simulated)";

describe("an urgent alert at the dashboard", () => {
  const folder = mkdtempSync(`${tmpdir()}/hearth-test-`);
  let server, browser;

  const press = (sensor) =>
    server.call("IngestEvents", {
      resident: "ada",
      events: [{ sensor, time: new Date().toISOString() }],
    });
  const open = (test) => visit(test, browser, `${server.url}#token=${server.token}`);
  const titled = (page, title) => page.waitForFunction((title) => document.title === title, title);

  before(async () => {
    browser = await startBrowser();
    server = await startServer(["serve", "--data-dir", folder], /admin\.token/);
    await server.call("SetTeam", { team: { name: "north", timezone: "UTC" } });
    await server.call("CreateResident", {
      resident: { id: "ada", displayName: name, team: "north", timezone: "UTC" },
    });
    const contact = { name: "Her son", relation: "son", holdsKey: true, phones: ["+447700900302"] };
    await server.call("UpdateDetails", {
      details: {
        resident: "ada",
        address: "1 Simulated Street",
        phones: ["+447700900301"],
        contacts: [contact],
      },
    });
    await server.call("SetWayIn", { resident: "ada", wayIn: "Key-safe by the bins" });
  });
  after(async () => {
    await Promise.all([server?.stop(), browser?.close()]);
    rmSync(folder, { recursive: true });
  });

  it("sounds, notifies and changes the title from hidden tabs, until someone has it", async (test) => {
    const page = await open(test);
    await page.context().addInitScript(watchTheBrowser);
    await page.reload();
    await button(page, "Turn it on").click();
    await button(page, "Turn it on").waitFor({ state: "hidden" });
    // With a stream each, these would use up the browser's six connections.
    const tabs = [page];
    await page.evaluate(() => window.setHidden(true));
    while (tabs.length < 7) {
      const tab = await page.context().newPage();
      await tab.goto(`${server.url}#/handover`);
      await titled(tab, "Handover · Hearth");
      await tab.evaluate(() => window.setHidden(true));
      tabs.push(tab);
    }

    await press("Pendant");
    await titled(tabs[6], "(1) Urgent · Handover · Hearth");
    await sounding(page, 1);
    assert.equal(await page.evaluate(() => window.seen.audio.state), "running");
    assert.deepEqual(await page.evaluate(() => window.seen.notifications), [
      "Urgent: call button pressed. Nobody has taken alert 1 yet.",
    ]);
    await button(tabs[6], "Silence").click();
    await sounding(page, 0);
    assert.match(await page.title(), /^\(1\) Urgent/);

    await page.close();
    await press("Smoke alarm");
    await sounding(tabs[6], 1);
    await server.call("WorkAlert", { alert: "1", acknowledge: true });
    await server.call("WorkAlert", { alert: "2", close: "ALERT_OUTCOME_FALSE_ALARM" });
    await sounding(tabs[6], 0);
    await titled(tabs[6], "Handover · Hearth");
  });

  it("starts the alert's page with whom to ring, and logs an attempt in one tap", async (test) => {
    const page = await open(test);
    await press("Fall detector");
    await link(page, `${name}: fall detected`).click();
    await sees(page, "1 Simulated Street");
    assert.equal(
      await page.getByRole("heading", { level: 2 }).first().textContent(),
      "Whom to ring",
    );
    assert.deepEqual(
      await page.locator("a[href^=tel]").evaluateAll((links) => links.map(({ href }) => href)),
      ["tel:+447700900301", "tel:+447700900302"],
    );
    assert.equal(await page.getByText("by the bins").count(), 0);
    await assertAccessible(page);
    await page.setViewportSize({ width: 375, height: 800 });
    await assertAccessible(page);

    await button(page.getByRole("group", { name: `Rang ${name}` }), "No answer").click();
    await sees(page.getByLabel("Tried so far"), "Rang the resident: no answer.");
    await button(page.getByRole("group", { name: "Rang Her son" }), "Is going").click();
    await sees(page.getByLabel("Tried so far"), "Her son is going to the home.");
    assert.equal((await server.call("GetAlert", { alert: "3" })).state, "ALERT_STATE_ACKNOWLEDGED");
    await button(page, "Silence").waitFor({ state: "hidden" });
  });

  it("hands over what is open, and what was closed", async (test) => {
    const page = await open(test);
    await go(page, "handover");
    const card = (title) => page.locator(".card", { hasText: title });
    await sees(card("Still open"), "Her son is going to the home.");
    await sees(card("Still open"), "2 alerts");
    await sees(card("Closed or over"), "Closed: false alarm");
    await assertAccessible(page);
    await page.setViewportSize({ width: 375, height: 800 });
    await assertAccessible(page);
  });
});
