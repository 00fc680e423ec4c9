import { expect, test } from "vitest";
import { createProject, runQuarrel } from "../support/cli.ts";

test("a long output of generate starts with the lines of a short one, which one thread computes", async () => {
  const directory = createProject({ "id.json": '{ "type": "string", "format": "uuid" }' });
  const generateLines = async (count) =>
    (await runQuarrel(directory, `generate id.json --seed 1 --count ${count}`)).stdout.trim().split("\n");
  const [long, short] = [await generateLines(20_001), await generateLines(1000)];

  expect([long.length, long.slice(0, 1000)]).toEqual([20_001, short]);
});
