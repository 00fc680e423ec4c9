import * as fc from "fast-check";
import { expect } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { cloneJson, getValueAt, listNodes, replaceValueAt } from "../../src/core/json.ts";

const EDGE_VALUES = [
  null,
  true,
  0,
  -1,
  0.5,
  1e308,
  10n ** 30n + 1n,
  "",
  "__proto__",
  "../x",
  "\ud800\n",
  [],
  [null],
  [{}],
  {},
];

/** Generates `original` with one node removed, or replaced by an edge value or by another of its nodes. */
export function createCorruptionArbitrary(original: unknown) {
  const nodes = listNodes(JSON.parse(JSON.stringify(original)));
  const [{ value: root }] = nodes;
  const node = fc.noBias(fc.nat(nodes.length - 1)).map((index) => nodes[index]);
  const replacement = fc.oneof(
    fc.constant(undefined),
    fc.constantFrom(...EDGE_VALUES),
    node.map(({ value }) => value),
  );
  return fc.tuple(node, replacement).map(([{ path }, newValue]) => {
    if (newValue !== undefined || path.length === 0) return replaceValueAt(root, path, newValue ?? null);
    const copy = cloneJson(root);
    const parent = getValueAt(copy, path.slice(0, -1));
    if (Array.isArray(parent)) parent.splice(Number(path.at(-1)), 1);
    else delete parent[path.at(-1)];
    return copy;
  });
}

/**
 * Asserts that each input is parsed, or rejected with a `UsageError` that matches `message`, and that at least one is
 * rejected.
 */
export async function expectParsedOrRejected<Input>(
  inputs: fc.Arbitrary<Input>,
  numRuns: number,
  message: RegExp,
  parseInput: (input: Input) => unknown,
) {
  let rejectedCount = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await parseInput(input);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      expect(error.message).toMatch(message);
      rejectedCount++;
    }
  });
  await fc.assert(property, { seed: 1, numRuns });
  expect(rejectedCount).toBeGreaterThan(0);
}
