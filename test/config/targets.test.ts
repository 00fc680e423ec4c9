import { resolve } from "node:path";
import { expect, test } from "vitest";
import { loadTarget } from "../../src/config/targets.ts";

test("replay arguments include the run's timeout and omit the options of other suites", async () => {
  const otherSuiteOptions = {
    adHoc: "count",
    schema: resolve("count.json"),
    oracle: "./twice.mjs",
    profile: resolve("bundle"),
  };
  const selection = { subjects: ["./yes.mjs"], timeoutMs: 60_000, ...otherSuiteOptions };
  const target = await loadTarget("requests", selection, { directory: process.cwd() });
  expect(target.getReplayArguments("./yes.mjs")).toEqual(["--subject", "./yes.mjs", "--timeout", "60000ms"]);
  expect(target.isExact).toBe(false);
});
