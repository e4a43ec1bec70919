// Uploading files, as a coordinator who is limited to one team.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { careTeam, holdBack } from "./care_team.js";
import { assertAccessible, button, field, link, sees } from "./visitor.js";

describe("an upload", () => {
  const team = careTeam();
  const folder = mkdtempSync(join(tmpdir(), "hearth-test-"));
  const whose = (page) => field(page, "Whose file is it?");
  const eventsOf = async (resident) => (await team.server.call("ListEvents", { resident })).events;
  let saves = 0;
  /** Saves a file with an event for each of `ids`, and returns its path. */
  const save = (name, ids) => {
    const path = join(folder, name);
    const rows = ids.map((id, index) => `${id},2024-03-01 1${index}:00,Kitchen\n`);
    writeFileSync(path, `resident,time,sensor\n${rows.join("")}`);
    utimesSync(path, ++saves * 100, saves * 100);
    return path;
  };

  before(async () => {
    await team.addResident("r1", { displayName: "First Flat", team: "North" });
    await team.addResident("r2", { displayName: "Second Flat", team: "North" });
    await team.addResident("r3", { displayName: "Second Flat", team: "North" });
    await team.addResident("r4", { displayName: "Another Team’s Flat", team: "South" });
    await team.secretOf("north", { teams: ["North"] });
  });
  after(() => rmSync(folder, { recursive: true }));

  it("starts from the resident, whatever id the file gives, and then from nobody", async (test) => {
    const page = await team.open(test, "north", "residents/r1");
    await link(page, "upload a file").click();
    await field(page, "File").setInputFiles(save("one.csv", ["hub-77", "hub-77"]));
    await sees(page, 'The file calls this resident "hub-77".');
    await assertAccessible(page);
    await button(page, "Import for First Flat").click();
    await link(page, "Open First Flat").waitFor();
    await button(page, "Undo one.csv for First Flat").waitFor();
    assert.equal((await eventsOf("r1")).length, 2);
    assert.equal((await team.server.call("ListResidents")).residents.length, 4);

    await field(page, "File").setInputFiles(save("two.csv", ["hub-78"]));
    await sees(page, "Choose whose file this is");
    assert.deepEqual(await whose(page).getByRole("option").allTextContents(), [
      "Choose a resident",
      "First Flat",
      "Second Flat (r2)",
      "Second Flat (r3)",
      "Go by the ids in the file",
    ]);
  });

  it("warns of a file that is another resident's, and refuses one of several", async (test) => {
    const page = await team.open(test, "north", "set-up/upload");
    await whose(page).selectOption("r2");
    await field(page, "File").setInputFiles(save("theirs.csv", ["r1"]));
    await sees(page, 'the id of another resident, "First Flat"');
    await field(page, "File").setInputFiles(save("hidden.csv", ["r4"]));
    await sees(page, 'The file calls this resident "r4".');
    await field(page, "File").setInputFiles(save("both.csv", ["a", "b"]));
    await sees(page.getByRole("alert"), "about 2 residents");
  });

  it("offers no import for one resident while the next one's preview is slow", async (test) => {
    const page = await team.open(test, "north", "set-up/upload?resident=r1");
    await field(page, "File").setInputFiles(save("slow.csv", ["x"]));
    await button(page, "Import for First Flat").waitFor();
    const release = await holdBack(page, "upload?*");
    await whose(page).selectOption("r2");
    await button(page, "Import for First Flat").waitFor({ state: "detached" });
    release();
    await button(page, "Import for Second Flat").waitFor();
  });

  it("says that a file was corrected meanwhile, and takes it again", async (test) => {
    const page = await team.open(test, "north", "set-up/upload?resident=r3");
    const path = save("corrected.csv", ["x"]);
    await field(page, "File").setInputFiles(path);
    await sees(page, "corrected.csv: 1 event");
    save("corrected.csv", ["x", "x", "x"]);
    await button(page, "Import for Second Flat").click();
    await sees(page.getByRole("alert"), "has been changed or moved since you chose it");
    await field(page, "File").setInputFiles(path);
    await sees(page, "corrected.csv: 3 events");
    await button(page, "Import for Second Flat").click();
    await sees(page, "3 new events stored");
  });
});
