// Closing with a reason, the figures that follow, and the lists' filters. The tests run in order.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { careTeam } from "./care_team.js";
import { hearth } from "./harness.js";
import { assertAccessible, button, field, go, link, sees } from "./visitor.js";

describe("figures", () => {
  const team = careTeam();
  const command = async (...words) => (await hearth(...words, ...team.server.flags)).stdout;
  const table = (page, name) => page.getByRole("group", { name, exact: true });

  it("counts the reasons that are given on the dashboard and the command line", async (test) => {
    const alerts = [];
    for (const name of ["north", "south"]) {
      const id = `${name}-flat`;
      alerts.push(await team.raiseAlarm(id));
      // The page opens on the present month in UTC.
      await team.server.call("UpdateResident", { resident: { id, team: name, timezone: "UTC" } });
    }
    const page = await team.open(test, "day", `alerts/${alerts[0]}`);
    await field(page, "What lay behind it").selectOption("Fall");
    await button(page, "Real").click();
    await sees(page, "Closed: real (fall)");
    await command("alerts", "close", alerts[1], "false-alarm", "--reason", "by-mistake");
    assert.match(await command("figures"), /real +fall +1\nfalse alarm +by mistake +1/);

    await go(page, "figures");
    await sees(table(page, "Outcomes"), "Real (fall)");
    await sees(table(page, "Outcomes"), "False alarm (set off by mistake)");
    await assertAccessible(page);
    await page.setViewportSize({ width: 360, height: 640 });
    await link(table(page, "Figures by team"), "south").click();
    await link(page.locator(".facts"), "1").waitFor();
    await assertAccessible(page);
    await link(page.locator(".facts"), "1").click();
    await sees(page.locator(".alert-list"), "south-flat");
    assert.equal(await page.locator(".alert-list li").count(), 1);
    await assertAccessible(page);
  });

  it("narrows alerts and the audit trail", async (test) => {
    const page = await team.open(test, "admin", "alerts?past=1");
    await field(page, "To").fill("2020-01-31");
    await sees(page, "No alerts have been raised that match");
    await button(page, "Clear").click();
    await field(page, "Find a resident").fill("sou");
    await button(page, "south-flat").click();
    await page.locator(".alert-list li").nth(1).waitFor({ state: "detached" });
    await sees(page.locator(".alert-list"), "set off by mistake");
    assert.match(await command("alerts", "list", "--to", "2020-01-31"), /^No alerts/);
    assert.doesNotMatch(await command("alerts", "list", "--team", "north"), /south/);

    await go(page, "set-up/audit?team=north");
    await sees(table(page, "Audit trail"), "outcome_reason");
    assert.doesNotMatch(await table(page, "Audit trail").innerText(), /mistake/i);
    await assertAccessible(page);
    await field(page, "Team").selectOption("south");
    await sees(table(page, "Audit trail"), /mistake/i);
    const audit = await command("privacy", "audit", "--team", "south", "--from", "2020-01-01");
    assert.match(audit, /mistake/i);
    assert.doesNotMatch(audit, /fall/i);
  });
});
