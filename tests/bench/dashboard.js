// How long each page of the dashboard takes to be ready, with many residents and a long history.
//
//   node tests/bench/dashboard.js [--residents 1000] [--days 21] [--years 3]
//
// A page is ready when it waits for no answer and has been painted. "First" is the first time that
// the server is asked for it, "again" the median of the next three, and "reload" the whole document.
/* global console, location, performance, requestAnimationFrame, setTimeout */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { hearth, isReady, startBrowser, startServer } from "../dashboard/harness.js";

const text = { type: "string" };
const { values } = parseArgs({ options: { residents: text, days: text, years: text } });
const { residents = "1000", days = "21", years = "3" } = values;

/** Runs in the page. Without an address, it times the document's own load. */
async function timeUntilReady(address) {
  const start = address === undefined ? 0 : performance.now();
  if (address !== undefined) location.hash = `#/${address}`;
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  do await painted();
  while (!globalThis.isReady());
  await painted();
  return Math.round(performance.now() - start);
}

async function timePage(page, address) {
  const times = [];
  for (let run = 0; run < 4; run++) {
    await page.evaluate(timeUntilReady, "set-up");
    times.push(await page.evaluate(timeUntilReady, address));
  }
  const problems = await page.locator(".problem, .empty").allTextContents();
  await page.reload({ waitUntil: "commit" });
  const reload = await page.evaluate(timeUntilReady);
  const again = times.slice(1).sort((a, b) => a - b)[1];
  return {
    "first (ms)": times[0],
    again,
    reload,
    "instead of content": problems.join().slice(0, 40),
  };
}

/** Starts monitoring everyone, and waits for their first evaluation. */
async function monitorAll(server) {
  const list = async () => (await server.call("ListCaseload", { pageSize: 1000 })).cases;
  for (const { resident: id } of await list()) {
    await server.call("UpdateResident", {
      resident: { id, monitoring: "MONITORING_ON" },
      updateMask: "monitoring",
    });
  }
  for (let second = 0; second < 60; second++) {
    const cases = await list();
    if (cases.every((item) => item.recentActivations.length)) return cases;
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  throw new Error("the residents were not evaluated within a minute");
}

const folder = mkdtempSync(join(tmpdir(), "hearth-bench-"));
const server = await startServer(["serve", "--data-dir", folder], /admin\.token/);
const browser = await startBrowser();
try {
  const simulate = (...options) =>
    hearth("simulate", "--no-heartbeats", ...options, ...server.flags);
  await simulate(
    "--seed=1",
    "--residents=1",
    "--change=night-bathroom",
    `--days=${Math.round(years * 365.25)}`,
  );
  const [{ resident }] = (await server.call("ListCaseload")).cases;
  await simulate("--seed=2", `--residents=${residents - 1}`, `--days=${days}`);
  const alert = (await monitorAll(server)).find((item) => item.alert)?.alert;

  const page = await browser.newPage();
  await page.addInitScript(`globalThis.isReady = ${isReady}`);
  await page.goto(`${server.url}#token=${server.token}`);
  await page.waitForFunction(isReady);
  const lastYear = new Date(Date.now() - 365 * 86_400_000).toISOString().slice(0, 10);
  const home = `residents/${resident}`;
  const pages = {
    Today: "",
    "Today, searching": "?search=99",
    Alerts: "alerts",
    ...(alert && { Alert: `alerts/${alert.id}` }),
    Overview: home,
    "Overview, 3 years": `${home}?days=1096`,
    Day: `${home}/day`,
    Trends: `${home}/trends`,
    "Trends, 3 years": `${home}/trends?days=1096`,
    "Before and after": `${home}/interventions?date=${lastYear}`,
    Sensors: `${home}/sensors`,
    Report: `${home}/report`,
    Routine: `${home}/routine`,
    "Routine, t-SNE": `${home}/routine?layout=tsne`,
    "Routine, 1 year": `${home}/routine?weeks=51`,
    Cohorts: "cohorts",
    Assessment: `${home}/assessment`,
    "Care plan": `${home}/care-plan`,
    Contacts: `${home}/contacts`,
    Family: `${home}/family`,
    "A resident's set-up": `${home}/set-up`,
    Rota: "rota",
    Staff: "rota/staff",
    Handover: "handover",
    Figures: "figures",
    Data: "data",
    "Who is told": "set-up/messages",
    "People and hubs": "set-up/tokens",
    "Audit trail": "set-up/audit",
  };
  const table = {};
  for (const [name, address] of Object.entries(pages)) table[name] = await timePage(page, address);
  console.log(`${residents} residents with ${days} days each, of whom one has ${years} years`);
  console.table(table);
} finally {
  await Promise.all([server.stop(), browser.close()]);
  rmSync(folder, { recursive: true });
}
