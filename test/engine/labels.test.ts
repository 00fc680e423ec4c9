import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { sumCounts } from "../../src/engine/stats.ts";
import { formatLabels } from "../../src/report/terminal.ts";
import { createProject } from "../support/cli.ts";
import { fuzzDefinition } from "../support/custom-suite.ts";

const schema = { type: "array", items: { type: "integer", minimum: -999, maximum: 999 }, maxItems: 3 };

test("labels count every case by value, by interval or up to a limit, and cannot modify a case", async () => {
  const lengths = {};
  const property = ({ length }) => {
    lengths[length] = (lengths[length] ?? 0) + 1;
  };
  const labels = {
    length: (values) => values.splice(0).length,
    first: (values) => values[0],
    text: (values) => `${values}.`,
    isLong: (values) => values.length > 3,
  };
  const { suites } = await fuzzDefinition(
    { name: "lists", schema, subjects: { copy: (values) => values }, property, labels },
    { runs: 600 },
  );

  const counts = suites[0].labels;
  expect(counts.length).toEqual(lengths);
  expect(sumCounts(counts.first)).toBe(600 - lengths[0]);
  expect(Object.keys(counts.first)).toEqual(expect.arrayContaining(["0", "[1, 2)", "[500, 1000)", "(-500, -200]"]));
  expect(Object.keys(counts.first).length).toBeLessThanOrEqual(19);
  expect([sumCounts(counts.text), Object.keys(counts.text).length <= 101]).toEqual([600, true]);
  expect(formatLabels(suites[0]).at(-1)).toBe("  Cases by isLong: true (0%), false (100%)");
});

test("a label receives the decoded arguments, and its errors name it", async () => {
  const fuzzLabel = (year) =>
    fuzzDefinition(
      { name: "dates", parameters: [z.date()], subjects: { run: () => 1 }, labels: { year } },
      { runs: 20 },
    );
  expect((await fuzzLabel(([date]) => date instanceof Date)).suites[0].labels).toEqual({ year: { true: 20 } });
  await expect(fuzzLabel(([date]) => date.year.value)).rejects.toThrow("Suite dates: labels.year threw");
  await expect(fuzzLabel(([date]) => date)).rejects.toThrow("labels.year must return a string, a number");
});

test("observations give each case with its status and labels in the OpenPBTStats format", async () => {
  const observations = createProject();
  const definition = {
    name: "lists",
    schema,
    subjects: { count: (values) => Math.min(2, values.length) },
    reference: (values) => values.length,
    labels: { length: (values) => values.length },
  };
  const { verdicts, findings, startedAt } = await fuzzDefinition(definition, { runs: 100, observations });

  const file = join(observations, "lists.jsonl");
  const [info, ...cases] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const identity = { property: "lists: count", run_start: Date.parse(startedAt) / 1000 };
  expect(info).toMatchObject({ type: "info", ...identity, content: expect.stringContaining("100 of the 100 cases") });
  expect(cases.filter(({ status }) => status === "failed")).toHaveLength(verdicts.fail + findings.length);
  for (const line of cases) {
    const { length } = JSON.parse(line.representation);
    const [status, reason] = length > 2 ? ["failed", "wrong-value"] : ["passed", ""];
    expect(line).toMatchObject({
      type: "test_case",
      ...identity,
      status,
      status_reason: reason,
      features: { length },
      coverage: null,
    });
  }

  writeFileSync(file, "[1]\n");
  await expect(fuzzDefinition(definition, { observations })).rejects.toThrow("was not written by Quarrel");
});
