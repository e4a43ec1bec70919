// A care provider sets its people up in the dashboard. The tests share one server, in order.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { startBrowser, startServer } from "./harness.js";
import { assertAccessible, button, field, go, sees, visit } from "./visitor.js";

const sheet = `id,name,team,phone,way in,hub token,contact,contact phone
a,Resident A (simulated),North,07700 900001,code zebra,yes,<b>Relative</b>,07700 900002
`;

describe("people in the dashboard", () => {
  let server, browser, folder;

  async function open(test, address) {
    const page = await visit(test, browser, `${server.url}#token=${server.token}`);
    await go(page, address);
    return page;
  }

  async function assertFits(page) {
    for (const width of [375, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      await assertAccessible(page);
    }
  }

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "hearth-test-"));
    browser = await startBrowser();
    server = await startServer(["serve", "--data-dir", folder], /admin\.token/);
  });
  after(async () => {
    await Promise.all([server?.stop(), browser?.close()]);
    rmSync(folder, { recursive: true });
  });

  it("previews a spreadsheet, stores it, and hands over the hubs' tokens", async (test) => {
    const page = await open(test, "set-up/spreadsheet");
    await field(page, "New residents’ time zone").selectOption("Europe/London");
    const file = { name: "list.csv", mimeType: "text/csv", buffer: Buffer.from(sheet) };
    await field(page, "File").setInputFiles(file);
    await sees(page, "<b>Relative</b> +447700900002");
    await assertFits(page);
    assert.deepEqual((await server.call("ListResidents")).residents, []);
    await button(page, "Store these changes").click();
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: /hub’s token/ }).click();
    assert.match(readFileSync(await (await download).path(), "utf8"), /^a,hearth_\S+$/m);
    await field(page, "File").setInputFiles({ ...file, name: "again.csv" });
    await sees(page, "0 new, 0 changed, 1 the same");
  });

  it("edits contacts, and fetches the way in only when asked", async (test) => {
    const page = await open(test, "residents/a/contacts");
    await button(page, "Add a contact").click();
    await field(page, "Name").fill("Neighbour");
    await field(page, "Phone numbers").fill("900003");
    await field(page, "Holds a key").check();
    await button(page, "Save the contact").click();
    await sees(page, "is not a whole phone number");
    await assertFits(page);
    await field(page, "Phone numbers").fill("07700 900003");
    await button(page, "Save the contact").click();
    await button(page, "Move up Neighbour").click();
    await sees(page, "1. Neighbour");
    const first = page.getByRole("listitem").filter({ hasText: "1. Neighbour" });
    await first.getByText("Consent to their seeing").click();
    await button(first, "Record consent").click();
    await sees(first, "May see the family’s page");

    const looks = async () =>
      (await server.call("ListAuditEntries")).entries.filter((each) => each.method === "ShowWayIn");
    assert.equal((await looks()).length, 0);
    await button(page, "Show the way in").click();
    await sees(page, "code zebra");
    assert.equal((await looks()).length, 1);
  });

  it("staffs a rota, and says on Today where it falls short", async (test) => {
    const page = await open(test, "rota/staff");
    await button(page, "Add someone").click();
    await field(page, "Name").fill("Carer");
    await field(page, "Mobile").fill("07700 900010");
    await field(page, "North").check();
    await button(page, "Save").click();
    await sees(page, "+447700900010");
    await assertFits(page);

    const addShift = async (start, end) => {
      await go(page, "rota");
      await page.getByText("Add a shift").click();
      await field(page, "Who").selectOption("Carer");
      await field(page, "Starts at").fill(start);
      await field(page, "Ends at").fill(end);
      await button(page, "Add the shift").click();
      await sees(page, `Every day, ${start} to ${end}`);
    };
    await addShift("08:00", "20:00");
    await sees(page.locator(".duty-days dd").first(), /^Now to /);
    await assertFits(page);
    await go(page, "");
    // By the team's clocks, and not the browser's.
    await sees(page, /Nobody is on duty .*08:00/);
    await addShift("20:00", "08:00");
    await go(page, "rota/teams");
    await sees(page, "None in the next two weeks");
    await assertFits(page);
  });
});
