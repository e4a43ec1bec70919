// A new resident's assessment: on the dashboard, on paper, and in the files.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { careTeam } from "./care_team.js";
import { hearth } from "./harness.js";
import { assertAccessible, button, field, link, sees, visit } from "./visitor.js";

const rooms = ["Kitchen", "Lounge", "Bathroom", "Bedroom"];
/** From 1 to 12 January 2024, up from 07:00 to 22:00. */
const events = Array.from({ length: 12 * 90 }, (_, index) => ({
  sensor: rooms[(index >> 1) % 4],
  time: new Date(Date.UTC(2024, 0, 1 + index / 90, 7, 10 * (index % 90))).toISOString(),
}));
const words = "Needs a <b>lunch</b> call.";

describe("an assessment", () => {
  const team = careTeam();
  const folder = mkdtempSync(join(tmpdir(), "hearth-test-"));
  const command = (...args) => hearth(...args, ...team.server.flags);

  before(async () => {
    await team.addResident("new");
    await team.server.call("IngestEvents", { resident: "new", events, history: true });
  });
  after(() => rmSync(folder, { recursive: true }));

  it("follows from a review with no earlier period, and keeps its conclusions", async (test) => {
    const page = await team.open(test, "therapist", "residents/new/report");
    await sees(page, "Gets up at about 07:00.");
    await link(page, "Open the whole assessment").click();
    await page.getByRole("img", { name: "Each day’s timeline, 1 Jan to 12 Jan 2024" }).waitFor();
    await sees(page, "The fleet is too small");
    await field(page, "Your conclusions").fill(words);
    await page.reload();
    await page.locator(".concluded", { hasText: words }).waitFor({ state: "attached" });
    assert.equal(await field(page, "Your conclusions").inputValue(), words);

    await page.emulateMedia({ media: "print" });
    await sees(page.locator(".concluded"), words);
    await sees(page, "Signature");
    await page.emulateMedia({ media: "screen" });
    await button(page, "Save the conclusions").click();
    await sees(page, "Saved by therapist");
    await page.setViewportSize({ width: 375, height: 800 });
    await assertAccessible(page);

    assert.ok((await command("assessment", "show", "new")).stdout.includes(words));
    await assert.rejects(
      command("assessment", "conclude", "new", "Other."),
      /therapist has written/,
    );
    await command("assessment", "conclude", "new", "One week only.", "--weeks=1");
    await field(page, "Length of the assessment").selectOption("1 week");
    await sees(page, "Conclusions on other periods");
    assert.equal(await field(page, "Your conclusions").inputValue(), "One week only.");
  });

  it("is a file of its own, and part of a new resident's report", async (test) => {
    const [own, report] = [join(folder, "own.html"), join(folder, "report.html")];
    await command("assessment", "show", "new", "--output", own);
    await command("report", "new", "--output", report);
    const page = await visit(test, team.browser, pathToFileURL(own).href);
    await sees(page, words);
    // Pages are counted before a chart is drawn again for paper, so its height must hold until then.
    await page.emulateMedia({ media: "print" });
    const [wide, narrowed] = await page
      .getByRole("img", { name: /^Each day/ })
      .evaluate((chart) => {
        const wide = chart.clientHeight;
        chart.style.width = "300px";
        return [wide, chart.clientHeight];
      });
    assert.equal(narrowed, wide);
    const review = await visit(test, team.browser, pathToFileURL(report).href);
    await Promise.all([review.waitForEvent("download"), button(review, "Download CSV").click()]);
    await link(review, "Open the whole assessment").click();
    await sees(review, words);
  });
});
