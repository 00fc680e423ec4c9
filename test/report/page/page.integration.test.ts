import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execaSync } from "execa";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { RunRecord } from "../../../src/engine/record.ts";
import { renderJunitXml } from "../../../src/report/junit.ts";
import { escapeUnsafeCharacters } from "../../../src/report/text.ts";
import { writeReports } from "../../../src/report/write.ts";
import { createProject } from "../../support/cli.ts";
import { createFinding, createRecord, createRecordWithText, INJECTION_STRING } from "../../support/records.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: execaSync("which", ["chromium"]).stdout });
});
afterAll(() => browser.close());

async function openReport(runRecord: RunRecord, options: BrowserContextOptions = {}, hash = "") {
  const directory = createProject();
  writeReports(runRecord, directory);
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  page.setDefaultTimeout(100_000);
  const url = pathToFileURL(join(directory, "report.html")).href;
  const unexpectedEvents: string[] = [];
  page.on("request", (request) => request.url().startsWith(url) || unexpectedEvents.push(request.url()));
  page.on("console", (message) => unexpectedEvents.push(message.text()));
  page.on("pageerror", (error) => unexpectedEvents.push(error.message));
  await page.goto(url + hash);
  return { page, unexpectedEvents };
}

test("escapes injected markup without relying on the content security policy, and fits a 360 px viewport", async () => {
  const text = INJECTION_STRING + "x".repeat(300);
  const { page, unexpectedEvents } = await openReport(createRecordWithText(text), {
    bypassCSP: true,
    viewport: { width: 360, height: 700 },
  });

  // The six blocks are the case, the condition, the changes, the expected output, the observed output and the stack.
  expect(await page.locator("#new pre").allTextContents()).toEqual(Array(6).fill(escapeUnsafeCharacters(text)));
  expect(await page.evaluate("[globalThis.ran, document.scripts.length, document.images.length]")).toEqual([
    undefined,
    1,
    0,
  ]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  expect(unexpectedEvents).toEqual([]);

  const parsed = `new DOMParser().parseFromString(${JSON.stringify(renderJunitXml(createRecordWithText(text)))}, "text/xml")`;
  expect(await page.evaluate(`${parsed}.querySelector("parsererror")?.textContent`)).toBeUndefined();
  expect(await page.evaluate(`${parsed}.querySelector("failure").textContent`)).toContain("<script>globalThis.ran=1");
});

test("supports linking, filtering and copying with 1,000 findings", async () => {
  const findings = Array.from({ length: 1000 }, (_, index) => createFinding(`bug-${index}-x`, { seconds: index }));
  const permissions = ["clipboard-read", "clipboard-write"];
  const { page, unexpectedEvents } = await openReport(createRecord({ findings }), { permissions }, "#bug-617-x");

  await page.getByLabel("Filter findings").fill("FAST bug-617-x");
  await page.locator("#bug-617-x button").click();

  expect(await page.locator("#new h2").textContent()).toBe("New 1 of 1,000");
  await expect
    .poll(() => page.evaluate("navigator.clipboard.readText()"), { timeout: 100_000 })
    .toBe("npx quarrel replay bug-617-x.json");
  expect(unexpectedEvents).toEqual([]);
});

test("shows the four counts and every plot with JavaScript disabled", async () => {
  const findings = [createFinding("a"), createFinding("b", { accepted: true, reason: "Upstream", seconds: undefined })];
  const { page } = await openReport(createRecord({ findings, fixed: [createFinding("c")] }), {
    javaScriptEnabled: false,
  });

  expect(await page.locator("nav b").allTextContents()).toEqual(["1", "0", "1", "1"]);
  expect(await page.locator("figure:has(circle)").count()).toBe(2);
  expect(await page.locator("figure:has(.line) small").textContent()).toBe("1 finding, the last after 0.5 s of 1.0 s");
  expect(await page.locator("h3").allTextContents()).toEqual([
    "Labels",
    "sums against sums",
    "Conflicts between subjects",
    "Boundaries",
  ]);
});
