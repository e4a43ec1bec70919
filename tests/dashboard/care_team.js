// A server, a browser, and coordinators who each have a token of their own.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { startBrowser, startServer } from "./harness.js";
import { go, visit } from "./visitor.js";

/** For the tests of one `describe`. The demo's homes have silences, outages and dead sensors. */
export function careTeam({ demo = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "hearth-"));
  const secrets = new Map();
  const team = {
    async secretOf(name, scope = { allTeams: true }) {
      if (name === "admin") return team.server.token;
      if (!secrets.has(name)) {
        const token = { name, role: "ROLE_COORDINATOR", ...scope };
        secrets.set(name, (await team.server.call("CreateToken", { token })).secret);
      }
      return secrets.get(name);
    },
    async open(test, name, address = "") {
      const url = `${team.server.url}#token=${await team.secretOf(name)}`;
      const page = await visit(test, team.browser, url);
      await go(page, address);
      return page;
    },
    addResident: (id, more) =>
      team.server.call("CreateResident", { resident: { id, timezone: "Europe/London", ...more } }),
    /** Has a new resident press their pendant, and returns the alert's id. */
    async raiseAlarm(resident) {
      await team.addResident(resident);
      const events = [{ sensor: "Pendant", time: new Date().toISOString() }];
      await team.server.call("IngestEvents", { resident, events });
      return (await team.server.call("ListAlerts", { resident })).alerts[0].id;
    },
  };
  before(async () => {
    team.browser = await startBrowser();
    team.server = await (demo
      ? startServer(["demo"], /Ctrl-C/)
      : startServer(["serve", "--data-dir", join(folder, "data")], /Token +\S+.*\n/));
  });
  after(async () => {
    await Promise.all([team.server?.stop(), team.browser?.close()]);
    rmSync(folder, { recursive: true });
  });
  return team;
}

/** Holds back the page's calls of `method`, as a slow connection would. Returns what lets them go. */
export async function holdBack(page, method) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/${method}`, async (route) => {
    await released;
    await route.continue().catch(() => {});
  });
  return release;
}

/** The next call of `method` reaches the server, and its answer is lost. */
export function loseAnswer(page, method) {
  const lose = async (route) => {
    await route.fetch();
    await route.abort();
  };
  return page.route(`**/${method}`, lose, { times: 1 });
}
