// The family's page on a phone, and the team's side of it.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { startBrowser, startServer } from "./harness.js";
import { assertAccessible, button, field, go, sees, visit } from "./visitor.js";

const minute = 60_000;
const name = "<b>Simulated</b> resident";
// Where it is now between noon and one. The sign of such a zone is the reverse of its offset's.
const hoursBehind = new Date().getUTCHours() - 12;
const timezone = `Etc/GMT${hoursBehind < 0 ? "" : "+"}${hoursBehind}`;

/** A stir in the night, and a walk about every quarter of an hour in the last four hours. */
function walks() {
  const minutesAgo = [600, ...Array.from({ length: 16 }, (_, n) => 1 + 15 * n + ((n * n) % 7))];
  return minutesAgo.flatMap((ago) =>
    ["Hall motion", "Kitchen motion", "Lounge motion"].map((sensor, step) => ({
      sensor,
      time: new Date(Date.now() - ago * minute + step * 10_000),
    })),
  );
}

describe("the family's page", () => {
  const folder = mkdtempSync(join(tmpdir(), "hearth-test-"));
  let browser, server;

  before(async () => {
    const config = join(folder, "hearth.toml");
    // Nothing listens there.
    writeFileSync(
      config,
      '[smtp]\nurl = "smtp://127.0.0.1:9"\nfrom = "hearth@example.org"\nallow_plaintext = true\n',
      { mode: 0o600 },
    );
    [browser, server] = await Promise.all([
      startBrowser(),
      startServer(
        ["serve", "--data-dir", join(folder, "data"), "--config", config],
        /admin\.token/,
      ),
    ]);
  });
  after(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    rmSync(folder, { recursive: true });
  });

  async function addResident(resident) {
    await server.call("CreateResident", {
      resident: { id: resident, displayName: name, timezone },
    });
    await server.call("IngestEvents", { resident, events: walks() });
    const { contacts } = await server.call("UpdateDetails", {
      details: { resident, contacts: [{ name: "Simulated son", email: "son@example.org" }] },
    });
    const agree = (state) =>
      server.call("RecordAgreement", { resident, familyView: contacts[0].id, consent: { state } });
    await agree("CONSENT_STATE_GIVEN");
    return { contact: contacts[0].id, agree };
  }

  async function openOnPhone(test, link) {
    // The visitor allows requests only below the address that they start from.
    const page = await visit(test, browser, server.url);
    await page.setViewportSize({ width: 375, height: 667 });
    await page.clock.install();
    await page.goto(link);
    await button(page, "Accept on this device").waitFor();
    await assertAccessible(page);
    await button(page, "Accept on this device").click();
    // The first check of a new home takes a few seconds.
    await sees(page, "The week");
    for (let tries = 0; !(await page.getByText("Up and about since").count()); tries++) {
      assert.ok(tries < 60, await page.locator("main").textContent());
      const answered = page.waitForResponse("**/GetFamilyPage");
      await page.clock.fastForward(30_000);
      await answered;
      await page.waitForTimeout(250);
    }
    return page;
  }

  it("takes a relative from the team's invitation to a confirmed trip", async (test) => {
    await addResident("first");
    const team = await visit(test, browser, `${server.url}#token=${server.token}`);
    await go(team, "residents/first/family");
    await button(team, "Invite").click();
    const link = await team.locator("code").textContent();
    await assertAccessible(team);

    const phone = await openOnPhone(test, link);
    assert.equal(await phone.locator("h1").textContent(), name);
    assert.equal(await phone.locator(".headline.teal").count(), 1);
    await field(phone, "Send it").selectOption("By email");
    await button(phone, "Save").click();
    await sees(phone, "Saved.");
    await button(phone, "Tell of a visit or a trip").click();
    await field(phone, "What is happening").selectOption("They are going out or away");
    const inDays = (days) => new Date(Date.now() + days * 1440 * minute).toISOString().slice(0, 16);
    await field(phone, "From").fill(inDays(3));
    await field(phone, "Until").fill(inDays(2));
    await button(phone, "Tell the team").click();
    await sees(phone, "an end that comes after it");
    await assertAccessible(phone);
    await field(phone, "Until").fill(inDays(5));
    await button(phone, "Tell the team").click();
    await sees(phone, "The team has not read this yet.");

    await go(team, "");
    await sees(team, "Told by Simulated son");
    await assertAccessible(team);
    await button(team, "Confirm, and rest the checks").click();
    await team.getByText("Told by Simulated son").waitFor({ state: "detached" });
    // The key is neither in the address, nor anywhere that a script can read.
    assert.match(phone.url(), /#page=\w{1,13}$/);
    assert.equal(await phone.evaluate("localStorage.length + document.cookie"), "0");
    const stranger = await visit(test, browser, server.url);
    await stranger.goto(phone.url());
    await sees(stranger, "This page needs an invitation");
    // A bookmark that holds a key still opens, and loses it.
    const { value: key, expires } = (await phone.context().cookies())[0];
    assert.ok(expires * 1000 > Date.now() + 365 * 1440 * minute);
    await stranger.goto(`${server.url}family.html#key=${key}`);
    await sees(stranger, "The team has confirmed this.");
    assert.equal(stranger.url(), phone.url());
    // As from the morning message, whose link holds no key.
    await phone.goto(`${server.url}family.html`);
    await sees(phone, "The team has confirmed this.");
    assert.equal(await field(phone, "Send it").inputValue(), "MORNING_WAY_EMAIL");
  });

  it("shows nothing old once the server is lost, or consent is withdrawn", async (test) => {
    const { contact, agree } = await addResident("second");
    const { link } = await server.call("InviteRelative", { resident: "second", contact });
    const phone = await openOnPhone(test, server.url + link.slice(1));
    const assertNoNews = async () =>
      assert.doesNotMatch(await phone.locator("main").textContent(), /Up and about|At home/);

    await phone.route("**/GetFamilyPage", (route) => route.abort());
    await phone.clock.fastForward(30_000);
    await sees(phone, "This page cannot reach Hearth");
    await assertNoNews();
    await assertAccessible(phone);
    await phone.unroute("**/GetFamilyPage");
    await phone.clock.fastForward(30_000);
    await sees(phone, "Up and about since");

    // The phone sleeps, and wakes to a server that does not answer.
    await phone.route("**/GetFamilyPage", () => {});
    await phone.clock.fastForward(60 * minute);
    await sees(phone, /Asking Hearth|cannot reach Hearth/);
    await assertNoNews();
    await phone.unroute("**/GetFamilyPage");

    await agree("CONSENT_STATE_WITHDRAWN");
    await phone.clock.fastForward(30_000);
    await sees(phone, "This page needs an invitation");
    assert.doesNotMatch(await phone.locator("main").textContent(), /Simulated/);
  });
});
