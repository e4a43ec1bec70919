// A coordinator reads a resident's care calls, and tries an expectation before saving it.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { hearth, startBrowser, startServer } from "./harness.js";
import { assertAccessible, button, field, go, sees, visit } from "./visitor.js";

const resident = "simulated-1-001";

describe("the care plan in the dashboard", () => {
  let server, browser, folder;

  async function open(test, tab) {
    const page = await visit(test, browser, `${server.url}#token=${server.token}`);
    await go(page, `residents/${resident}/${tab}`);
    return page;
  }

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "hearth-test-"));
    browser = await startBrowser();
    server = await startServer(["serve", "--data-dir", folder], /admin\.token/);
    const history = ["--residents=1", "--days=29", "--until=2026-03-20T22:00:00Z"];
    await hearth("simulate", ...history, "--change=patchy-calls", ...server.flags);
  });
  after(async () => {
    await Promise.all([server?.stop(), browser?.close()]);
    rmSync(folder, { recursive: true });
  });

  it("shows each call, and saves an expectation only as it was tried", async (test) => {
    const page = await open(test, "care-plan?days=28");
    for (const verdict of ["Seems made", "Seems missed", "Seems short"]) await sees(page, verdict);
    const save = button(page, "Save, and alert when it is missed");
    await button(page, "Add one").click();
    await field(page, "Room or sensor").selectOption("Room: Kitchen");
    await field(page, "Starts").fill("11:30");
    await field(page, "Ends").fill("14:30");
    await button(page, "Try it on the last eight weeks").click();
    await sees(page, "it would have alerted on 0.");
    await field(page, "In these hours it should").selectOption("not");
    await save.waitFor({ state: "detached" });
    await button(page, "Try it on the last eight weeks").click();
    await sees(page, "It was met on 0,");
    for (const width of [375, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      await assertAccessible(page);
    }
    await save.click();
    await sees(page, "Kitchen should not be in use from 11:30 to 14:30, every day");
    const { expectations } = await server.call("GetResident", { resident });
    assert.deepEqual(
      expectations.map(({ room, shouldNot }) => [room, shouldNot]),
      [["Kitchen", true]],
    );
  });

  it("changes a call's planned length", async (test) => {
    const page = await open(test, "set-up");
    const row = page.getByRole("listitem").filter({ hasText: "17:30 to 19:00" });
    await button(row, "Change").click();
    await field(page, "Minutes").fill("45");
    await button(page.getByRole("listitem"), "Save").click();
    await sees(row, "for 45 min");
  });
});
