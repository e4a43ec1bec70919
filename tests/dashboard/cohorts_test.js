// The Cohorts page, for a fleet whose history was imported long ago.
import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { careTeam } from "./care_team.js";
import { hearth } from "./harness.js";
import { go, sees, visit } from "./visitor.js";

describe("cohorts", () => {
  const team = careTeam();
  let residents;

  before(async () => {
    const history = ["--residents=16", "--days=16", "--until=2024-03-01T00:00:00Z"];
    await hearth("simulate", ...history, "--no-heartbeats", ...team.server.flags);
    ({ residents } = await team.server.call("ListResidents"));
    for (const { id } of residents.slice(0, 2)) {
      await team.server.call("UpdateResident", { resident: { id, team: "Few" } });
    }
    await team.addResident("new", { displayName: "New Flat", team: "Few" });
    const events = [{ sensor: "Kitchen", time: new Date().toISOString() }];
    await team.server.call("IngestEvents", { resident: "new", events });
  });

  for (const [width, press] of [
    [1280, "click"],
    [375, "tap"],
  ]) {
    it(`opens the resident whose name gets a ${press}, at either end of it`, async (test) => {
      const url = `${team.server.url}#token=${team.server.token}`;
      const page = await visit(test, team.browser, url, { hasTouch: press === "tap" });
      await page.setViewportSize({ width, height: 1400 });
      // Only the address matters, so the resident's page need not load.
      await page.route("**/GetResident", (route) => route.abort());
      await go(page, "cohorts?model=24-hours");
      const names = page.locator(".pickable g[aria-label=text] text");
      await names.first().waitFor();
      const shown = await names.allTextContents();
      const named = residents.filter(({ displayName }) => shown.includes(displayName));
      assert.ok(named.length >= 8, `only ${named.length} names are shown`);
      for (const [index, { id, displayName }] of named.entries()) {
        const box = await names.getByText(displayName, { exact: true }).boundingBox();
        const [x, y] = [box.x + (index % 2 ? 2 : box.width - 2), box.y + box.height / 2];
        await (press === "tap" ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
        await page.waitForURL(/#\/residents\//);
        assert.equal(page.url().split("/").at(-1), id);
        await page.goBack();
      }
    });
  }

  it("shows a team its own residents, and says who is left out", async (test) => {
    await team.secretOf("few", { teams: ["Few"] });
    const page = await team.open(test, "few", "cohorts");
    await sees(page, "1 resident is in no cohort");
    await sees(page.getByRole("listitem").filter({ hasText: "New Flat" }), "Observed on 0");
    const lists = await page.locator(".cohort details").all();
    let listed = 0;
    for (const list of lists) {
      const links = await list.locator("a").count();
      assert.equal(parseInt(await list.locator("summary").textContent()), links);
      listed += links;
    }
    assert.equal(listed, 2);
  });
});
