import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fuzz } from "../../../src/index.ts";
import { createProject } from "../../support/cli.ts";

const schema = {
  type: "object",
  required: ["qty", "cents"],
  additionalProperties: false,
  properties: {
    qty: { type: "integer", minimum: 0, maximum: 200 },
    cents: { type: "integer", minimum: 1, maximum: 500 },
  },
};
const computeTotal = ({ qty, cents }) => qty * cents;
const computeWrongTotal = (order) => computeTotal(order) - (order.qty > 150 ? 1 : 0);

function searchSubject(subject, fixtures, seed = 1, caseSchema = schema) {
  return fuzz(
    { name: "total", schema: caseSchema, subjects: { subject }, reference: computeTotal },
    { seed, runs: 500, fixtures },
  );
}

/** Returns a fixtures directory in which the bug of `computeWrongTotal` is accepted, with `overrides` applied to its fixture. */
async function acceptUndercharge(overrides = {}) {
  const fixtures = createProject();
  const { findings } = await searchSubject(computeWrongTotal, fixtures);
  expect(findings).toMatchObject([{ case: { qty: 151, cents: 1 }, condition: [{ path: "/qty", minimum: 151 }] }]);
  const fixture = JSON.parse(readFileSync(findings[0].fixture, "utf8"));
  writeFileSync(findings[0].fixture, JSON.stringify({ ...fixture, accepted: { reason: "known" }, ...overrides }));
  return fixtures;
}

const listNewFindings = ({ findings }) => findings.filter(({ accepted }) => !accepted);
const VERSION_1 = { condition: undefined, evidence: undefined, baseline: undefined };

test.each([
  ["current", {}],
  ["version 1", VERSION_1],
])(
  "a %s acceptance covers its own bug on another seed, and no other bug with the same evidence",
  async (_, overrides) => {
    const fixtures = await acceptUndercharge(overrides);

    const { findings, verdicts } = await searchSubject(computeWrongTotal, fixtures, 2);
    const withSecondBug = await searchSubject(
      (order) => computeWrongTotal(order) - (order.qty === 20 ? 1 : 0),
      fixtures,
      3,
    );

    expect(findings).toMatchObject([{ accepted: true, covered: { failures: verdicts.fail } }]);
    expect(findings[0].covered.examples).toHaveLength(3);
    expect(listNewFindings(withSecondBug)).toMatchObject([{ case: { qty: 20, cents: 1 } }]);
  },
);

test("the baseline shows a new bug inside an accepted condition, until that is accepted too", async () => {
  const fixtures = await acceptUndercharge();
  const subject = (order) => computeWrongTotal(order) - (order.qty > 180 ? 7 : 0);

  const [finding, ...others] = listNewFindings(await searchSubject(subject, fixtures));
  writeFileSync(
    finding.fixture,
    JSON.stringify({ ...JSON.parse(readFileSync(finding.fixture, "utf8")), accepted: { reason: "known" } }),
  );

  expect([finding.case.qty > 180, others]).toEqual([true, []]);
  expect(finding.explanation).toContain("differs from the baseline");
  expect(listNewFindings(await searchSubject(subject, fixtures, 2))).toEqual([]);
});

test("a run reports that the sample of a baseline can no longer be generated", async () => {
  const widerSchema = {
    ...schema,
    properties: { ...schema.properties, cents: { type: "integer", minimum: 1, maximum: 900 } },
  };
  const record = await searchSubject(computeWrongTotal, await acceptUndercharge(), 1, widerSchema);
  expect([listNewFindings(record), record.notes]).toEqual([[], [expect.stringContaining("quarrel replay --update")]]);
});

test("an edited condition limits what the acceptance covers", async () => {
  const fixtures = await acceptUndercharge({ condition: [{ path: "/qty", minimum: 151, maximum: 160 }] });
  expect(listNewFindings(await searchSubject(computeWrongTotal, fixtures))).toMatchObject([{ case: { qty: 161 } }]);
});

test("a mistyped condition is an error that names the file and the key", async () => {
  const fixtures = await acceptUndercharge({ condition: [{ path: "/qty", min: 151 }] });
  await expect(searchSubject(computeWrongTotal, fixtures)).rejects.toThrow(
    /subject-wrong-value-\w+\.json.*condition\/0\/min.*unknown key/,
  );
});

test("a bug that depends on the length of a string is one finding", async () => {
  const subject = (key) => {
    if (key.length === 3) throw new RangeError("reserved length");
    return 0;
  };
  const suite = { name: "keys", schema: { type: "string" }, subjects: { subject }, reference: () => 0 };
  const { findings } = await fuzz(suite, { seed: 1, runs: 1000, fixtures: createProject() });
  expect(findings.map(({ text }) => text.condition)).toEqual(["the case contains /.../"]);
});
