import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { annotateBigints, restoreBigints } from "../../src/core/bigints.ts";
import { parseJson, stringifyJson } from "../../src/core/json-text.ts";
import { defineSuite, fuzz } from "../../src/index.ts";
import { createProject } from "../support/cli.ts";

test("bigints and numbers survive a serialization round trip", async () => {
  const leaf = fc.oneof(fc.bigInt(-9n, 9n), fc.bigInt(-(2n ** 70n), 2n ** 70n), fc.integer());
  const value = fc.dictionary(fc.constantFrom("a/b", "~", "", "length"), fc.array(leaf), { noNullPrototype: true });
  const property = fc.property(value, (input) => {
    expect(restoreBigints(parseJson(stringifyJson(annotateBigints({ input })))).input).toEqual(input);
  });
  await fc.assert(property, { seed: 1 });
});

test("a fixture with a small bigint reproduces as the same finding in the next run", async () => {
  const suite = defineSuite({
    name: "fees",
    arbitrary: fc.record({ amount: fc.bigInt(0n, 1000n) }),
    reference: ({ amount }) => String(amount / 100n),
    subjects: { rounded: ({ amount }) => String((amount + 50n) / 100n) },
  });
  const fixtures = createProject();
  const [first] = (await fuzz(suite, { seed: 1, runs: 50, fixtures })).findings;
  const second = await fuzz(suite, { seed: 2, runs: 50, fixtures });

  expect(JSON.parse(readFileSync(first.fixture, "utf8"))).toMatchObject({ case: { amount: { $BigInt: 50 } } });
  expect(second.findings).toMatchObject([{ id: first.id, isNew: false, case: { amount: 50n } }]);
  expect(second.notRun).toEqual([]);
});
