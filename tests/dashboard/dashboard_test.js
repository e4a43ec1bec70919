// The dashboard of `hearth demo`, used as a coordinator would. The tests share one server, in order.
/* global document, localStorage, sessionStorage */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { hearth, startBrowser, startServer } from "./harness.js";
import { amend, assertAccessible, button, field, go, link, sees, visit } from "./visitor.js";

const markup = "<script>alert(1)</script>";

const residentNames = ".who a, .tile a:not(.hint a)";

describe("the dashboard", () => {
  let server, browser, signInLink;
  /** The case of a resident whose routine has changed, and whose name is markup. */
  let changed;

  const caseload = async (request) => (await server.call("ListCaseload", request)).cases;
  const rowOf = (page, name) => page.getByRole("listitem").filter({ has: link(page, name) });

  before(async () => {
    browser = await startBrowser();
    server = await startServer(["demo"], /Ctrl-C/);
    [signInLink] = /http\S+#token=\S+/.exec(server.output);
    changed = (await caseload()).find(
      (item) => item.alert?.category === "ALERT_CATEGORY_BEHAVIOUR",
    );
    const resident = { id: changed.resident, displayName: markup };
    await server.call("UpdateResident", { resident, updateMask: "displayName" });
  });
  after(() => Promise.all([server?.stop(), browser?.close()]));

  it("opens from the demo's link, and keeps the token nowhere", async (test) => {
    const page = await visit(test, browser, signInLink);
    await page.reload();
    await sees(page, /\d+ residents need attention/);
    await sees(page, /cannot be seen/);
    assert.equal(
      await page.locator(".group").getByRole("listitem").count(),
      (await caseload()).length,
    );
    assert.equal(page.url(), `${server.url}#/`);
    const kept = await page.evaluate(() => [
      localStorage.length,
      sessionStorage.length,
      document.cookie,
    ]);
    assert.deepEqual(kept, [0, 0, ""]);
  });

  it("lets browsers keep its script, but not its page or anyone's data", async (test) => {
    const page = await visit(test, browser, signInLink);
    const answers = [/\/$/, /\.js$/, /ListCaseload/].map((url) => page.waitForResponse(url));
    await page.reload();
    const caching = (await Promise.all(answers)).map((answer) => answer.headers()["cache-control"]);
    assert.deepEqual(caching, ["no-store", "max-age=31536000, immutable", "no-store"]);
  });

  it("compresses its script only for a browser that accepts that", async (test) => {
    const page = await visit(test, browser, signInLink);
    const script = await page.locator("script").evaluate(({ src }) => src);
    const get = (coding) => page.request.get(script, { headers: { "Accept-Encoding": coding } });
    const [packed, plain] = [await get("br, gzip;q=0.5"), await get("br, gzip;q=0")];
    assert.equal(packed.headers()["content-encoding"], "gzip");
    assert.equal(plain.headers()["content-encoding"], undefined);
    assert.ok(packed.headers()["content-length"] < plain.headers()["content-length"] / 2);
    assert.equal(await packed.text(), await plain.text());
  });

  it("tells having no route from a route that fails", async (test) => {
    const page = await visit(test, browser, signInLink);
    await sees(page, "Only urgent alerts are sent");
    await amend(page, "GetDeliveryHealth", { reachesStaff: false });
    await page.reload();
    await sees(page, "Alerts show here only");
    await amend(page, "GetDeliveryHealth", { routes: 1 });
    await page.reload();
    await sees(page, "Some alerts are reaching nobody");
  });

  it("offers only a note and an acknowledgement on a shared alert, and names its homes", async (test) => {
    const page = await visit(test, browser, signInLink);
    await amend(page, "GetAlert", { resident: "", homes: [changed.resident], shared: true });
    await go(page, `alerts/${changed.alert.id}`);
    await link(page, markup).waitFor();
    const actions = page.getByRole("complementary").getByRole("button");
    assert.deepEqual(await actions.allTextContents(), [
      " Acknowledge for your homes",
      "Add the note",
    ]);
  });

  it("keeps what a safety alert first said beside its reminder, and says when it is over", async (test) => {
    const page = await visit(test, browser, signInLink);
    const alert = {
      category: "ALERT_CATEGORY_SAFETY",
      summary: "May be out in the night.",
      latestSummary: "Still no movement indoors.",
      history: [{ kind: "ALERT_ENTRY_KIND_WORSENED", time: changed.alert.raisedAt, evidence: [] }],
    };
    const heading = page.locator(".page-head");
    await amend(page, "GetAlert", alert);
    await go(page, `alerts/${changed.alert.id}`);
    await sees(heading, alert.latestSummary);
    await sees(heading, `The alert said: ${alert.summary}`);

    const endedAt = changed.alert.raisedAt;
    await amend(page, "GetAlert", { ...alert, state: "ALERT_STATE_ENDED", endedAt });
    await page.reload();
    await sees(heading, "This has been over since");
    assert.doesNotMatch(await heading.textContent(), /Still/);
  });

  it("dates a sentence that is newer than its alert, and leads with what was seen", async (test) => {
    const page = await visit(test, browser, signInLink);
    const { time } = await server.call("ListCaseload");
    const history = [{ time: new Date(Date.parse(time) - 8.5 * 3_600_000).toISOString() }];
    const reason = "Markedly worse. Less movement by day. It has fallen slowly.";
    const cases = [{ ...changed, reason, alert: { ...changed.alert, history } }];
    await amend(page, "ListCaseload", { cases });
    await page.reload();
    await sees(page, /Raised .*, updated 8 h ago/);
    await page.getByRole("link", { name: "Markedly worse. Less movement by day." }).waitFor();
  });

  it("leads from a resident's state to its reason, and from a wrong address to Today", async (test) => {
    const page = await visit(test, browser, signInLink);
    await go(page, `residents/${changed.resident}/day`);
    await page.getByRole("link", { name: /^See the alert/ }).click();
    await page.waitForURL(`**/alerts/${changed.alert.id}`);
    await page.goto(`${server.url}#/residents/nobody`);
    await link(page.getByRole("alert"), "Go to Today").waitFor();
  });

  it("shows every page without fault, wide and on a phone", async (test) => {
    const page = await visit(test, browser, signInLink);
    const resident = `residents/${changed.resident}`;
    const pages = {
      "": ".fortnight",
      alerts: ".alert-list a",
      [`alerts/${changed.alert.id}`]: ".chart svg",
      [resident]: ".chart image",
      [`${resident}/day`]: ".chart svg",
      [`${resident}/trends`]: ".radars svg",
      [`${resident}/routine`]: ".map-grid svg",
      [`${resident}/interventions?date=${changed.alert.raisedAt.slice(0, 10)}`]: ".chart svg",
      [`${resident}/sensors`]: "tbody input",
      [`${resident}/report`]: ".reviewed-alert",
      [`${resident}/set-up`]: "form",
      cohorts: ".chart image",
      "set-up": "form",
      "set-up/tokens": "tbody tr",
    };
    for (const [width, address] of [320, 1280].flatMap((width) =>
      Object.keys(pages).map((each) => [width, each]),
    )) {
      await page.setViewportSize({ width, height: 800 });
      await go(page, address);
      await page.locator(pages[address]).first().waitFor();
      assert.deepEqual(await page.getByRole("alert").allTextContents(), [], address);
      await assertAccessible(page);
    }
  });

  it("narrows the list by name, state and team", async (test) => {
    const page = await visit(test, browser, signInLink);
    const names = page.locator(residentNames);
    const lists = async (request) => {
      const cases = await caseload(request);
      await names.nth(cases.length).waitFor({ state: "detached" });
      await link(page, cases.at(-1).displayName).waitFor();
      assert.deepEqual(
        (await names.allTextContents()).sort(),
        cases.map((item) => item.displayName).sort(),
      );
    };
    await field(page, "Team").selectOption(changed.team);
    await lists({ team: changed.team });
    await page.getByRole("button", { name: /^Needs attention/ }).click();
    await lists({ team: changed.team, state: "CASE_STATE_NEEDS_ATTENTION" });
    await field(page, "Search by name").fill("<SCRIPT");
    await lists({ resident: changed.resident });
    await field(page, "Search by name").fill("nobody at all");
    await sees(page, "Nobody matches");
  });

  it("leads from a visit on the routine map to its day", async (test) => {
    const page = await visit(test, browser, signInLink);
    await go(page, `residents/${changed.resident}/routine`);
    const title = page.locator(".columns h2").first();
    const latest = await title.textContent();
    await page.getByRole("slider").press("Home");
    await title.filter({ hasNotText: latest }).waitFor();
    await page.getByText("The method’s details").click();
    await button(page, "t-SNE").click();
    await page.locator(".legend").getByText("A kind of visit").waitFor({ state: "detached" });
    await page.locator(".chart [aria-label=dot] circle").first().click({ force: true });
    await sees(page, /^This visit: /);
  });

  it("takes a coordinator through the morning, while a colleague's list follows", async (test) => {
    const page = await visit(test, browser, signInLink);
    const colleague = await visit(test, browser, signInLink);
    const row = rowOf(page, markup);
    await row.getByRole("button", { name: /^Acknowledge/ }).press("Enter");
    await sees(row, "Acknowledged");
    assert.equal(await row.locator(":focus").count(), 1, "the keyboard keeps its place");
    await sees(rowOf(colleague, markup), "With admin");

    await row.locator(`[href="#/alerts/${changed.alert.id}"]`).press("Enter");
    await page
      .getByRole("img", { name: /against a usual/ })
      .first()
      .waitFor();
    const atHome = new Date(changed.alert.raisedAt).toLocaleTimeString("en-GB", {
      timeZone: changed.timezone,
      timeStyle: "short",
    });
    await sees(page, new RegExp(`Raised .*, ${atHome}`));

    const history = page.locator(".history");
    await field(page, "Note").fill(`Rang them. ${markup}`);
    await button(page, "Add the note").click();
    await sees(history, `Rang them. ${markup}`);
    await field(page, "Assign to").selectOption(`${changed.team} backup (simulated)`);
    await button(page, "Assign").click();
    await sees(page, /With \w+ backup/);
    await button(page, "Snooze").click();
    await sees(page, "Snoozed until");
    await button(page, "Real").click();
    await sees(page, "Closed: real");
    const alert = await server.call("GetAlert", { alert: changed.alert.id });
    assert.deepEqual([alert.state, alert.outcome], ["ALERT_STATE_CLOSED", "ALERT_OUTCOME_REAL"]);
    await colleague.locator(`[href="#/alerts/${alert.id}"]`).waitFor({ state: "detached" });
  });

  it("charts a home's readings, and tests its pendant without an alert", async (test) => {
    const page = await visit(test, browser, signInLink);
    await page.setViewportSize({ width: 320, height: 800 });
    const resident = "simulated-0-005";
    const date = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10);
    await go(page, `residents/${resident}/day?date=${date}`);
    await page.getByRole("img", { name: /^Lounge Temperature: 1\d.* to 2\d.* °C$/ }).waitFor();
    await page.getByRole("img", { name: "Kettle Power: 0 to 2,200 W" }).waitFor();
    await assertAccessible(page);

    const press = async () => {
      const events = [{ sensor: "Pendant", time: new Date().toISOString() }];
      await server.call("IngestEvents", { resident, events });
      const { alerts } = await server.call("ListAlerts", { resident });
      return alerts.find(({ kind }) => kind === "CALL_BUTTON_PRESSED");
    };
    await go(page, `residents/${resident}/sensors`);
    await button(page, "Start a test of Pendant").click();
    await sees(page, "Nothing has arrived since");
    assert.equal(await press(), undefined);
    await sees(page, /^Arrived$/);
    await assertAccessible(page);
    await button(page, "End the test of Pendant").click();
    await button(page, "Start a test of Pendant").waitFor();

    await go(page, `alerts/${(await press()).id}`);
    await sees(page, "not a certified alarm");
    await assertAccessible(page);
    await button(page, "False alarm").click();
    await sees(page, "This has been over since");
  });

  it("adds a resident, previews and imports a file, names a room and marks time away", async (test) => {
    const page = await visit(test, browser, signInLink);
    const id = "=1+1 <script>";
    await link(page, "Set-up").click();
    await field(page, "Name").fill("<script>");
    await field(page, "Id").fill(id);
    await field(page, "The home’s time zone").selectOption("America/New_York");
    await button(page, "Add the resident").click();
    await sees(page, "No events to show");

    const rows = ["01", "02", "03"].flatMap((day) =>
      Array.from(
        { length: 24 },
        (_, hour) => `${id},2024-03-${day} ${hour}:15,${hour % 2 ? "Kitchen" : "<b>7"}\n`,
      ),
    );
    const file = (text) => ({
      name: "events.csv",
      mimeType: "text/csv",
      buffer: Buffer.from(text),
    });
    await link(page, "upload a file").click();
    await field(page, "File").setInputFiles(file("colour,size\nred,3\n"));
    await sees(page.getByRole("alert"), /events\.csv/i);
    await field(page, "File").setInputFiles(file(`resident,time,sensor\n${rows.join("")}`));
    await sees(page, "72 events, from 1 Mar 2024, 00:15 to 3 Mar 2024, 23:15");
    await assertAccessible(page);
    assert.deepEqual((await server.call("ListDaySummaries", { resident: id })).days, []);
    await button(page, "Import for <script>").click();
    await sees(page, "72 new events stored");
    await page.evaluate(() => void (globalThis.confirm = () => true));
    await button(page, "Undo events.csv for <script>").click();
    await sees(page, "72 events removed.");
    assert.deepEqual((await server.call("ListEvents", { resident: id })).events, []);
    await field(page, "Whose file is it?").selectOption("Go by the ids in the file");
    await field(page, "File").setInputFiles(file(`resident,time,sensor\n${rows.join("")}`));
    await button(page, "Import for <script>").click();
    await sees(page, "72 new events stored");

    await link(page, "Name the rooms of <script>").click();
    await field(page, "Room of <b>7").fill("Study");
    await button(page, "Save sensors").click();
    await page.getByRole("cell", { name: "Study", exact: true }).first().waitFor();

    const tabs = page.getByRole("navigation", { name: "Resident" });
    await link(tabs, "Trends").click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download CSV").click(),
    ]);
    assert.match(
      readFileSync(await download.path(), "utf8"),
      /\n'=1\+1 <script>,[^,]*,2024-03-02,/,
    );

    await link(tabs, "Set-up").click();
    await field(page, "What").selectOption("Away");
    await field(page, "From").fill("2024-03-02T09:00");
    await field(page, "Ended").fill("2024-03-02T17:00");
    await button(page, "Record it").click();
    await sees(page, "2 Mar 2024, 09:00 to 2 Mar 2024, 17:00");
    await button(page, "Record consent").click();
    await sees(page, "The newest entry holds");
    const { lifeEvents, consents } = await server.call("GetResident", { resident: id });
    assert.equal(lifeEvents[0].startTime, "2024-03-02T14:00:00Z");
    assert.equal(consents[0].state, "CONSENT_STATE_GIVEN");

    await page.getByRole("checkbox", { name: "Unusual silence" }).uncheck();
    await button(page, "Save alert settings").click();
    await sees(page.locator(".standing"), "“Unusual silence” is turned off.");
    await link(tabs, "Report").click();
    await sees(page, "The safety check “Unusual silence” is turned off.");
  });

  it("lets a viewer sign in, see one team, and change nothing", async (test) => {
    const admin = await visit(test, browser, signInLink);
    await go(admin, "set-up/tokens");
    await field(admin, "Name").fill("viewer");
    await field(admin, "Role").selectOption("Viewer");
    await field(admin, changed.team).check();
    await button(admin, "Make the token").click();
    const token = await admin.getByRole("status").locator("code").textContent();

    const page = await visit(test, browser, server.url);
    await assertAccessible(page);
    await button(page, "Use a token").click();
    await field(page, "Token").fill(token);
    await button(page, "Sign in").click();
    await sees(page, "Needs attention");
    assert.equal(
      await page.locator(residentNames).count(),
      (await caseload({ team: changed.team })).length,
    );
    assert.equal(await page.getByRole("button", { name: /Acknowledge/ }).count(), 0);
    const team = (await caseload({ team: changed.team })).map((item) => item.displayName);
    await go(page, "cohorts");
    await page.locator(".cohort a").first().waitFor({ state: "attached" });
    const members = await page.locator(".cohort a").allTextContents();
    assert.deepEqual(
      members.filter((name) => !team.includes(name)),
      [],
    );
    await go(page, `residents/${changed.resident}/set-up`);
    await sees(page, "not change them");
    assert.equal(await page.locator("form").count(), 0);

    await go(page, "set-up/password");
    for (const label of ["New password", "The same again"])
      await field(page, label).fill("a long enough password");
    await button(page, "Save the password").click();
    await sees(page, "Saved.");
    await button(page, "Sign out").click();
    await sees(page, "Sign in to Hearth");
    await page.reload();
    await field(page, "Name").fill("viewer");
    await field(page, "Password").fill("not the password");
    await button(page, "Sign in").click();
    await page.getByRole("alert").waitFor();
    await field(page, "Password").fill("a long enough password");
    await button(page, "Sign in").click();
    await sees(page, "viewer (view only)");

    await server.call("RevokeToken", { name: "viewer" });
    await sees(page, "Your session has ended");
  });

  it("draws a monitored home's silence up to today", async (test) => {
    const until = new Date(Date.now() - 5 * 86_400_000).toISOString();
    await hearth("simulate", "--residents=1", "--days=10", `--until=${until}`, ...server.flags);
    const [{ resident: id, timezone }] = await caseload({ query: "simulated-1-" });
    const resident = { id, monitoring: "MONITORING_ON" };
    await server.call("UpdateResident", { resident, updateMask: "monitoring" });
    const page = await visit(test, browser, signInLink);
    await go(page, `residents/${id}`);
    const today = new Date().toLocaleDateString("en-GB", {
      timeZone: timezone,
      dateStyle: "medium",
    });
    await page.getByRole("img", { name: ` to ${today}.` }).waitFor();
  });

  it("says so when the server goes", async (test) => {
    const page = await visit(test, browser, signInLink);
    await server.stop();
    await sees(page, "Connection lost.");
    await link(page, "Cohorts").click();
    await sees(page, "Hearth cannot be reached");
    await assertAccessible(page);
  });
});
