// The care review that `hearth analyze --report` writes, opened from the disk.
/* global getComputedStyle, matchMedia */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { hearth, startBrowser } from "./harness.js";
import { assertAccessible, link, sees, visit } from "./visitor.js";

// Were either of these read as HTML, it would break the element that holds the data.
const [markup, lounge] = ["<!--<script>", "</script><script>alert(1)</script>"];

/** Ten weeks from 1 January 2024. From day `changeDay`, there are four more visits each night. */
function rowsOf(resident, changeDay) {
  return Array.from({ length: 70 }, (_, day) => {
    const at = (minute, room) =>
      `${resident},${new Date(Date.UTC(2024, 0, 1 + day, 0, minute)).toISOString()},${room}\n`;
    const rooms = ["Kitchen", lounge, "Bathroom", "Bedroom"];
    const waking = Array.from({ length: 90 }, (_, step) =>
      at(430 + 10 * step + (day % 7), rooms[(step >> 1) % 4]),
    );
    const trips = [...(day % 2 ? [150] : []), ...(day >= changeDay ? [30, 90, 210, 270] : [])];
    const night = trips.flatMap((minute) => [
      at(minute, "Bedroom"),
      at(minute + 1, "Bathroom"),
      at(minute + 4, "Bathroom"),
      at(minute + 5, "Bedroom"),
    ]);
    return [...night, ...waking].join("");
  }).join("");
}

describe("the report", () => {
  const folder = mkdtempSync(join(tmpdir(), "hearth-test-"));
  const [events, report] = [join(folder, "events.csv"), join(folder, "report.html")];
  const analyze = (...options) => hearth("analyze", events, "--timezone=UTC", ...options);
  let browser;

  before(async () => {
    writeFileSync(events, `resident,time,location\n${rowsOf(markup, 45)}${rowsOf("steady", 70)}`);
    browser = await startBrowser();
  });
  after(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
  });

  it("is one private file that shows the change, its alert and the coverage", async (test) => {
    await analyze("--report", report);
    assert.equal(statSync(report).mode & 0o777, 0o600);
    const page = await visit(test, browser, pathToFileURL(report).href);
    await sees(page.getByRole("row", { name: /steady/ }), "None");
    await assertAccessible(page);
    await link(page, markup).click();
    await sees(page, "Care review, 12 Feb to 10 Mar 2024");
    await sees(page, "28 of 28");
    await sees(page.getByRole("row", { name: /Bathroom visits at night/ }), /^\+3\.\d visits$/);
    await sees(page.locator(".reviewed-alert"), /bathroom/i);
    await assertAccessible(page);
  });

  it("fills the paper from a phone, and names the resident on each page", async (test) => {
    await analyze("--report", report);
    const page = await visit(test, browser, pathToFileURL(report).href);
    await page.setViewportSize({ width: 375, height: 800 });
    await link(page, markup).click();
    const map = page.getByRole("img", { name: /^Activity by day and hour/ });
    const paper = await map.evaluateHandle((chart) => {
      const paper = {};
      matchMedia("print").addEventListener("change", ({ matches }) => {
        if (matches) paper.chartWidth = +chart.firstChild.getAttribute("width");
      });
      paper.footer = getComputedStyle(chart).getPropertyValue("--page-footer");
      return paper;
    });
    await page.pdf({ format: "A4" });
    const { chartWidth, footer } = await paper.jsonValue();
    assert.ok(chartWidth > 600, `the map is ${chartWidth} pixels wide`);
    assert.equal(footer.replaceAll("\\", ""), `"Care review of ${markup}"`);
  });

  it("ends where the replay does", async (test) => {
    await analyze("--report", report, "--until=2024-02-10T23:00:00Z");
    const page = await visit(test, browser, pathToFileURL(report).href);
    await sees(page, "14 Jan to 10 Feb 2024");
  });

  it("names a file that cannot be written", async () => {
    await assert.rejects(
      analyze("--report", join(folder, "missing/report.html")),
      /cannot write .*missing/,
    );
  });
});
