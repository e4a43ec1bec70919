// Second factors, expiry, and a dashboard that has lost its session or its server.
/* global window */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, it } from "node:test";
import { careTeam } from "./care_team.js";
import { sounding, watchTheBrowser } from "./senses.js";
import { assertAccessible, button, field, go, sees } from "./visitor.js";

function codeOf(key, secondsAhead = 0) {
  const when = `@${Math.floor(Date.now() / 1000) + secondsAhead}`;
  return execFileSync("oathtool", ["--totp", "-b", "-N", when, key], { encoding: "utf8" }).trim();
}

describe("a dashboard that cannot see", () => {
  const team = careTeam();

  async function openAndListen(test, name) {
    const page = await team.open(test, name);
    await page.context().addInitScript(watchTheBrowser);
    await page.clock.install();
    await page.reload();
    await button(page, "Turn it on").click();
    return page;
  }

  it("sounds when its session ends, and not when its user signs out", async (test) => {
    const page = await openAndListen(test, "night");
    const tab = await page.context().newPage();
    await tab.goto(team.server.url);
    await sees(tab.locator(".account"), "night");
    await team.server.call("SetPassword", { name: "night", password: "a long enough password" });
    await Promise.all([sounding(page, 1), sounding(tab, 1)]);
    await page.waitForFunction(() => window.document.title === "Signed out · Sign in · Hearth");
    assert.equal(await page.evaluate(() => window.seen.audio.state), "running");
    assert.deepEqual(await page.evaluate(() => window.seen.notifications), [
      "Hearth has signed you out. You will miss alerts until you sign in.",
    ]);
    await assertAccessible(page);
    await button(page, "Silence").click();
    await Promise.all([sounding(page, 0), sounding(tab, 0)]);
    await sees(page, "Hearth has signed you out");

    await field(page, "Name").fill("night");
    await field(page, "Password").fill("a long enough password");
    await button(page, "Sign in").click();
    await sees(tab.locator(".account"), "night");
    assert.deepEqual(await page.evaluate(() => window.seen.notifications), []);
    await button(page, "Sign out").click();
    for (const each of [page, tab]) {
      await sees(each, "this screen shows no alerts");
      await each.getByText("Hearth has signed you out").waitFor({ state: "detached" });
      await sounding(each, 0);
    }
  });

  it("sounds once its server has been away for longer than a takeover", async (test) => {
    const page = await openAndListen(test, "day");
    await page.route("**/api/**", (route) => route.abort());
    await page.clock.fastForward(36_000);
    await sees(page, "Connection lost.");
    await page.clock.fastForward(45_000);
    assert.equal(await page.evaluate(() => window.seen.sounding), 0);
    await page.clock.fastForward(16_000);
    await sounding(page, 1);
    await assertAccessible(page);
    await page.unroute("**/api/**");
    await page.clock.fastForward(3_000);
    await sounding(page, 0);
  });
});

describe("a second factor", () => {
  const team = careTeam();
  const password = "a long enough password";

  it("is required, enrolled by its QR code, asked for and reset", async (test) => {
    await team.secretOf("Zoë & co");
    await team.secretOf("boss", { role: "ROLE_ADMINISTRATOR" });
    for (const name of ["Zoë & co", "boss"])
      await team.server.call("SetPassword", { name, password });
    const enrol = async (page, name) => {
      await field(page, "Your password").fill(password);
      await button(page, "Set it up").click();
      const input = await page.getByRole("img", { name: "QR code" }).screenshot();
      const read = execFileSync("zbarimg", ["--quiet", "--nodbus", "--raw", "png:-"], { input });
      const [, label, key] = /^otpauth:\/\/totp\/Hearth:(.*)\?secret=(\w{32})&/.exec(read);
      assert.equal(decodeURIComponent(label), name);
      await assertAccessible(page);
      await field(page, "Code").fill(codeOf(key));
      await page.locator("form").getByRole("button", { name: "Turn it on" }).click();
      return key;
    };
    const signIn = async (page) => {
      await field(page, "Name").fill("Zoë & co");
      await field(page, "Password").fill(password);
      await button(page, "Sign in").click();
    };
    const page = await team.open(test, "Zoë & co");
    const boss = await team.open(test, "boss", "set-up/second-factor");
    await enrol(boss, "boss");
    await sees(boss, "Your second factor is on");
    await go(boss, "set-up/tokens");
    await field(boss, "Require one of every person").check();
    await button(boss, "Save").click();

    await signIn(page);
    await sees(page, "Everyone who signs in here needs one");
    const key = await enrol(page, "Zoë & co");
    await button(page.locator(".account"), "Sign out").click();
    await signIn(page);
    await field(page, "Code").fill(codeOf(key, 300));
    await button(page, "Sign in").click();
    await sees(page, "The code is wrong");
    await assertAccessible(page);
    await field(page, "Code").fill(codeOf(key, 30));
    await button(page, "Sign in").click();
    await sees(page.locator(".account"), "Zoë");

    await boss.reload();
    await button(boss, "Change Zoë & co").click();
    const soon = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 16);
    await field(boss.getByRole("table"), "Expires").fill(soon);
    await button(boss, "Save the expiry").click();
    await sees(boss.getByRole("table"), "Saved.");
    await assertAccessible(boss);
    await page.reload();
    await sees(page, "Your access ends on");
    await button(boss, "Reset their second factor").click();
    await signIn(page);
    await sees(page, "Everyone who signs in here needs one");
  });
});
