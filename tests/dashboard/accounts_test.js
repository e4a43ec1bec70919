// Signing in, passwords, teams, hubs' tokens and test messages.
/* global document, fetch, MutationObserver */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { careTeam } from "./care_team.js";
import { amend, assertAccessible, button, field, go, sees, visit } from "./visitor.js";

describe("accounts", () => {
  const team = careTeam();
  const password = "a long enough password";
  const choosePassword = async (page) => {
    for (const label of ["New password", "The same again"]) await field(page, label).fill(password);
    await button(page, "Save the password").click();
  };

  it("does nothing from a tab that shows someone who is no longer signed in", async (test) => {
    const page = await team.open(test, "Zoë", "set-up/password");
    const headers = { "X-Hearth-Request": "1" };
    await page.route("**/{ListAlerts,WatchAlerts}", () => {});
    await page.request.post(`${team.server.url}session`, {
      headers,
      data: { token: team.server.token },
    });
    await choosePassword(page);
    await sees(page, /Someone else has signed in|Your session has ended/);
    const { tokens } = await team.server.call("ListTokens");
    assert.ok(!tokens.some(({ hasPassword }) => hasPassword));
  });

  it("saves a password without losing the connection", async (test) => {
    const page = await team.open(test, "steady", "set-up/password");
    await page.evaluate(() => {
      new MutationObserver(() => {
        globalThis.flashed ||= !!document.querySelector(".lost, .sign-in");
      }).observe(document.body, { childList: true, subtree: true });
    });
    await choosePassword(page);
    await Promise.all([sees(page, "Saved."), page.waitForResponse("**/WatchAlerts")]);
    assert.equal(await page.evaluate(() => globalThis.flashed), false);
  });

  it("lets an administrator replace a forgotten password, and change teams", async (test) => {
    await team.addResident("n", { team: "North", displayName: "In the north" });
    await team.addResident("s", { team: "South", displayName: "In the south" });
    await team.secretOf("mover", { teams: ["North"] });
    const admin = await team.open(test, "admin", "set-up/tokens");
    await button(admin, "Change mover").click();
    await field(admin, "A new password for mover").fill(password);
    await button(admin, "Set their password").click();
    await sees(admin, "Give it to mover");
    await assertAccessible(admin);

    const page = await visit(test, team.browser, team.server.url);
    await field(page, "Name").fill("mover");
    await field(page, "Password").fill(password);
    await button(page, "Sign in").click();
    await sees(page, "In the north");
    await field(admin.getByRole("table"), "North").uncheck();
    await field(admin.getByRole("table"), "South").check();
    await button(admin, "Save their teams").click();
    await sees(page, "In the south");
    assert.equal(await page.getByText("In the north").count(), 0);
  });

  it("takes back “The test was sent” when the next test fails", async (test) => {
    const page = await team.open(test, "admin");
    const recipient = { name: "desk", channel: "email" };
    const lists = { categories: [], teams: [], residents: [], secondContacts: [] };
    await amend(page, "ListRoutes", {
      routes: [{ name: "all", recipients: [recipient], ...lists }],
    });
    await page.route(
      "**/TestRoute",
      (route) => route.fulfill({ json: { tests: [{ recipient }] } }),
      { times: 1 },
    );
    await go(page, "set-up/messages");
    await button(page, "Send a test message").click();
    await sees(page, "The test was sent to desk.");
    await button(page, "Send a test message").click();
    await page.getByRole("alert").waitFor();
    assert.equal(await page.getByText("The test was sent").count(), 0);
  });

  it("gives a hub an address that works, for a home picked from a list", async (test) => {
    await team.addResident("flat-1", { displayName: "Flat one" });
    const page = await team.open(test, "admin", "set-up/tokens");
    await field(page, "Name").fill("hub");
    await field(page, "Role").selectOption("Hub");
    await field(page, "Whose home").selectOption("Flat one");
    await button(page, "Make the token").click();
    await fetch(await page.locator("code", { hasText: "hooks/events" }).textContent());
    const { events } = await team.server.call("ListEvents", { resident: "flat-1" });
    assert.equal(events[0].sensor, "Kitchen Motion");
  });
});
