// A person at a browser, whose test fails if a page ever misbehaves.
/* global document, innerWidth */
import assert from "node:assert/strict";
import axe from "axe-core";
import { isReady } from "./harness.js";

/** Opens `url` in a fresh profile, in a zone far from any of the homes'. */
export async function visit(test, browser, url, device) {
  const context = await browser.newContext({
    timezoneId: "Asia/Tokyo",
    locale: "en-GB",
    ...device,
  });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  const [home] = url.split("#");
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => {
    faults.push(`a dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("console", (message) => {
    if (/Content.Security.Policy/.test(message.text())) faults.push(message.text());
  });
  context.on("request", (request) => {
    if (![home, "data:", "blob:"].some((start) => request.url().startsWith(start))) {
      faults.push(`a request to ${request.url()}`);
    }
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  await page.waitForFunction(isReady);
  return page;
}

export async function go(page, address) {
  await page.goto(`${page.url().split("#")[0]}#/${address}`);
  await page.waitForFunction(isReady);
}

/** Changes fields of the server's answers to `method`, for a state that takes hours to come about. */
export function amend(page, method, fields) {
  return page.route(`**/${method}`, async (route) => {
    try {
      const response = await route.fetch();
      await route.fulfill({ response, json: { ...(await response.json()), ...fields } });
    } catch {
      // The page has moved on, or closed.
    }
  });
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const field = (within, label) => within.getByLabel(label, { exact: true });
export const sees = (within, text) => within.getByText(text).first().waitFor();

/** Checks the page against WCAG 2.2 AA, as far as axe can, and that it fits its window. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  const faults = await page.evaluate(async () => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    // Anywhere but at the end of the page, the alarm lies over whatever is scrolled under it.
    const { scrollY } = globalThis;
    globalThis.scrollTo(0, document.documentElement.scrollHeight);
    // A chart is one labelled image, and its thousands of marks would only slow axe down.
    const { violations } = await globalThis.axe.run(
      { exclude: [".chart > svg"] },
      { runOnly, resultTypes: ["violations"], preload: false },
    );
    globalThis.scrollTo(0, scrollY);
    return violations.map(({ help, nodes }) => `${help}: ${nodes[0].html}`);
  });
  assert.deepEqual(faults, [], page.url());
  const fits = await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
  assert.ok(fits, `${page.url()} scrolls sideways`);
}
