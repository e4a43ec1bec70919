// No page of the demo has a method's word or a constant's name, outside "The method's details".
/* global document, NodeFilter */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { careTeam } from "./care_team.js";
import { hearth, isReady } from "./harness.js";
import { amend, go, sees, visit } from "./visitor.js";

const jargon =
  /\bUMAP|t-SNE|\bblob|\bcluster|\bactivation|Sammon|Silhouette|\bDunn\b|k-means|trustworthiness|\bmatrix|\bbaseline|\binactivity|\bunspecified|\bundefined|\bNaN\b|\[object/i;
const constant = /\b[A-Z]+(_[A-Z]+)+\b|\b[a-z]+(_[a-z]+)+\b/;

/** Runs in the page: all that can be read or heard on it, whether or not it is unfolded. */
function wordsOnPage() {
  const isMeant = (element) =>
    !element.closest("script, style, code, pre") &&
    element.closest("details")?.querySelector("summary").textContent !== "The method’s details";
  const words = [document.title];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (isMeant(walker.currentNode.parentElement)) words.push(walker.currentNode.data);
  }
  for (const element of document.querySelectorAll("body *:not(.chart *)")) {
    if (!isMeant(element)) continue;
    words.push(...["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name)));
  }
  return words.filter(Boolean);
}

async function assertPlain(page) {
  // A part of a page may start to load only when another has.
  await page.waitForFunction(isReady);
  const words = await page.evaluate(wordsOnPage);
  // A chart makes its tip only for what is pointed at.
  for (const chart of (await page.locator(".chart > svg").all()).slice(0, 2)) {
    await chart.hover({ force: true });
    words.push(...(await chart.locator("[aria-label=tip] text").allTextContents()));
  }
  const found = words.filter((text) => jargon.test(text) || constant.test(text));
  assert.deepEqual(found, [], page.url());
}

/** The addresses that a page's menus lead to, so that a new tab is read too. */
async function tabsOf(page) {
  const addresses = await page
    .locator("nav a")
    .evaluateAll((links) => links.map((link) => link.hash.slice(2)));
  assert.ok(addresses.length >= 4, page.url());
  return addresses;
}

describe("a carer's words", () => {
  const team = careTeam({ demo: true });
  const alerts = async () => (await team.server.call("ListAlerts", { pageSize: 1000 })).alerts;

  it("are on every page", async (test) => {
    const { resident, raisedAt } = (await alerts()).find(({ category }) =>
      /BEHAVIOUR/.test(category),
    );
    const safety = [
      { kind: "INACTIVITY", off: true },
      { kind: "MORNING_INACTIVITY", limit: "36000s" },
    ];
    await team.server.call("UpdateResident", {
      resident: { id: resident, alertSettings: { safety } },
    });
    const page = await team.open(test, "admin");
    const addresses = new Set([
      "",
      `residents/${resident}`,
      `residents/${resident}/interventions?date=${raisedAt.slice(0, 10)}`,
    ]);
    for (const address of addresses) {
      await go(page, address);
      await assertPlain(page);
      for (const next of await tabsOf(page)) addresses.add(next);
    }
    assert.ok(addresses.has("cohorts") && addresses.has("set-up/upload"));

    await go(page, `residents/${resident}/routine`);
    const first = page.getByRole("heading", { level: 2 }).first();
    assert.match(await first.textContent(), /^What has changed/);
  });

  it("are in each kind of alert and its evidence", async (test) => {
    const page = await team.open(test, "admin");
    const ofEachKind = new Map((await alerts()).map(({ kind, id }) => [kind, id]));
    assert.ok(ofEachKind.size >= 6);
    for (const id of ofEachKind.values()) {
      await go(page, `alerts/${id}`);
      await assertPlain(page);
    }
    const { id, evidence } = (await alerts()).find(({ category }) => /BEHAVIOUR/.test(category));
    await amend(page, "GetAlert", { evidence: [{ ...evidence[0], unit: "activations" }] });
    await go(page, `alerts/${id}`);
    await page.reload();
    await sees(page, /\d movements/);
    await assertPlain(page);
  });

  it("are in the printed review", async (test) => {
    const folder = mkdtempSync(join(tmpdir(), "hearth-test-"));
    test.after(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "review.html");
    const ofEachCategory = new Map((await alerts()).map((each) => [each.category, each.resident]));
    const residents = [...new Set(ofEachCategory.values())].filter(Boolean);
    await hearth("report", ...residents, "--output", file, ...team.server.flags);
    const page = await visit(test, team.browser, pathToFileURL(file).href);
    for (const address of ["", ...residents.map((id) => `residents/${id}`)]) {
      await go(page, address);
      await assertPlain(page);
    }
  });
});
