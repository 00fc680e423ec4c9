import assert from "node:assert";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fromResult, UsageError } from "../../../src/index.ts";
import { fuzzDefinition } from "../../support/custom-suite.ts";

const DIGIT = { type: "integer", minimum: 0, maximum: 9 };
const RUNS = 40;
/** Triage takes time in proportion to the length of the sequences, and these bugs need at most 7 calls. */
const fuzzSequences = (definition) =>
  fuzzDefinition({ ...definition, stateful: { maxCalls: 16, ...definition.stateful } }, { runs: RUNS });
const AsyncFunction = (async () => {}).constructor;

class Stack {
  items = [];

  push(item) {
    this.items.push(item);
    return this;
  }

  pop() {
    if (this.items.length === 0) throw new RangeError("empty");
    return this.items.pop();
  }

  toArray() {
    return this.items;
  }

  get size() {
    return this.items.length;
  }
}

class Leaky extends Stack {
  pop() {
    return this.size === 5 ? this.items[4] : super.pop();
  }
}

const STACK_METHODS = { push: [DIGIT], pop: [], toArray: [], "get size": [] };

/** Runs the code of `finding` with `factory` bound to the name of its subject. */
async function runPrintedCode(finding, factory) {
  await new AsyncFunction("assert", finding.subject, finding.text.case)(assert, factory);
}

test("a finding prints as a test that fails on the subject and passes on the reference", async () => {
  const { findings } = await fuzzSequences({
    stateful: { methods: { push: [DIGIT], pop: [], "get size": [] } },
    subjects: { Leaky },
    reference: Stack,
  });
  expect(findings.map(({ text }) => text.case)).toContain(
    [
      "const instance = new Leaky();",
      "for (let count = 0; count < 5; count++) instance.push(0);",
      "instance.pop();",
      "assert.deepStrictEqual(instance.size, 4);",
    ].join("\n"),
  );
  for (const finding of findings) {
    await expect(runPrintedCode(finding, Leaky)).rejects.toThrow(assert.AssertionError);
    await runPrintedCode(finding, Stack);
  }
});

test("a result is compared as it was when the call returned", async () => {
  class Copying extends Stack {
    toArray() {
      return [...this.items];
    }
  }
  const { findings, verdicts } = await fuzzSequences({
    stateful: { methods: STACK_METHODS },
    subjects: { Copying },
    reference: Stack,
  });
  expect([findings, verdicts.pass]).toEqual([[], RUNS]);
});

test("a missing error is a finding, also in an async method of a factory", async () => {
  const createStack = async () => {
    const items = [];
    return { pop: async () => items.pop() };
  };
  const [finding] = (
    await fuzzSequences({
      stateful: { methods: { pop: [] }, maxCalls: 2 },
      subjects: { createStack },
      reference: Stack,
    })
  ).findings;
  expect(finding.case.calls).toEqual([{ method: "pop", arguments: [] }]);
  await expect(runPrintedCode(finding, createStack)).rejects.toThrow("Missing expected rejection");
  await runPrintedCode(finding, () => new Stack());
});

test("an invariant needs no reference, and is not checked on one", async () => {
  const stateful = { methods: STACK_METHODS, invariant: (stack) => stack.items.length < 3 };
  const { findings } = await fuzzSequences({ stateful, subjects: { Stack } });
  expect(findings).toMatchObject([
    { kind: "invariant", explanation: "The invariant does not hold after call 3, push." },
  ]);

  const withModel = { stateful: { methods: { add: [DIGIT] }, invariant: (set) => set.isSubject }, reference: Set };
  const createSet = () => Object.assign(new Set(), { isSubject: true });
  expect((await fuzzSequences({ ...withModel, subjects: { createSet } })).findings).toEqual([]);
});

test("with no oracle, a crash is a finding and a deliberate error is not", async () => {
  class Peeking extends Stack {
    peek() {
      return this.size === 2 ? this.items[2].toFixed() : null;
    }
  }
  const { findings } = await fuzzSequences({
    stateful: { methods: { ...STACK_METHODS, peek: [] } },
    subjects: { Peeking },
  });
  expect(findings.map(({ kind, case: { calls } }) => [kind, calls.map(({ method }) => method)])).toEqual([
    ["crash", ["push", "push", "peek"]],
  ]);
});

test("an identifier inside a result becomes an argument, although each implementation generates different identifiers", async () => {
  const createStoreFactory = (prefix, isDeleting) => () => {
    const ids = new Set();
    let issuedCount = 0;
    return {
      create: () => ({ id: [...ids.add(`${prefix}-${issuedCount++ * 7919}`)].at(-1) }),
      delete: ({ id }) => (isDeleting ? ids.delete(id) : ids.has(id)),
    };
  };
  const request = {
    type: "object",
    required: ["id"],
    properties: { id: { type: "string" } },
    additionalProperties: false,
  };
  const { findings } = await fuzzSequences({
    stateful: { methods: { create: [], delete: [request] } },
    ignorePaths: ["/*/create/id"],
    subjects: { createStore: createStoreFactory("subject", false) },
    reference: createStoreFactory("model", true),
  });
  expect(findings.map(({ text }) => text.case.split("\n").slice(1))).toEqual([
    [
      "const result0 = instance.create();",
      'instance.delete({ "id": result0.id });',
      'assert.deepStrictEqual(instance.delete({ "id": result0.id }), false);',
    ],
  ]);
});

test("fromResult passes the handle itself", async () => {
  const createListFactory = (getIndex) => () => {
    const nodes = [];
    return {
      insert: (value) => nodes[nodes.push({ value }) - 1],
      indexOf: (node) => getIndex(nodes, node),
    };
  };
  const createList = createListFactory((nodes, node) => nodes.findIndex(({ value }) => value === node.value));
  const reference = createListFactory((nodes, node) => nodes.indexOf(node));
  const { findings } = await fuzzSequences({
    stateful: { methods: { insert: [DIGIT], indexOf: [fromResult("insert")] } },
    subjects: { createList },
    reference,
  });
  expect(findings.map(({ case: { calls } }) => calls.length)).toEqual([3]);
  await expect(runPrintedCode(findings[0], createList)).rejects.toThrow(assert.AssertionError);
  await runPrintedCode(findings[0], reference);
});

test("an argument from a mapped arbitrary shrinks within that arbitrary", async () => {
  class Clamping extends Stack {
    push(item) {
      return super.push(Math.min(item, 100));
    }
  }
  const { findings } = await fuzzSequences({
    stateful: { methods: { push: [fc.nat(500).map((half) => 2 * half + 1)], pop: [] }, maxCalls: 6 },
    subjects: { Clamping },
    reference: Stack,
  });
  expect(findings[0].case.calls).toEqual([
    { method: "push", arguments: [101] },
    { method: "pop", arguments: [] },
  ]);
});

test.each([
  [{ methods: { size: [] } }, 'the reference has no method "size". For a property, name it "get size"'],
  [{ methods: {} }, "needs at least one method"],
  [{ methods: { pop: [fromResult("pull")] } }, 'takes a result of "pull"'],
])("rejects an invalid definition: %#", async (stateful, message) => {
  await expect(fuzzSequences({ stateful, subjects: { Stack }, reference: Stack })).rejects.toThrow(message);
});

test.each([
  ["only return the instance", { push: [DIGIT] }],
  ["only throw", { pop: [] }],
])("a run whose methods %s is inconclusive", async (_, methods) => {
  const definition = { stateful: { methods }, subjects: { Stack }, reference: Stack };
  await expect(fuzzSequences(definition)).rejects.toThrow(UsageError);
});
