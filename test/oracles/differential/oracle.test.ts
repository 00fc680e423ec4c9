import { expect, test } from "vitest";
import { createDifferentialOracle } from "../../../oracles/differential/oracle.ts";
import { fromThrown } from "../../../src/core/thrown-error.ts";

const oracle = createDifferentialOracle({ name: "custom" });
const getVerdictKind = (expected: unknown, output: unknown) =>
  oracle.evaluateExecution(null, { status: "returned", output }, { status: "returned", output: expected }).kind;

function createCyclicValue(label) {
  const node = { children: [], label };
  node.children.push(node, node);
  return node;
}

test.each([
  ["a function", () => ({ next: () => 1 })],
  [
    "deep nesting",
    () =>
      Array(1100)
        .fill(0)
        .reduce((inner) => [inner], []),
  ],
])("%s is undecided in both outputs, and fails if only one has it", (_, createValue) => {
  expect([
    getVerdictKind(createValue(), createValue()),
    getVerdictKind(createValue(), 1),
    getVerdictKind({}, createValue()),
  ]).toEqual(["undecided", "fail", "fail"]);
});

test("cyclic outputs are compared", () => {
  expect(getVerdictKind(createCyclicValue(1), createCyclicValue(1))).toBe("pass");
  expect(oracle.findDifferences(createCyclicValue(1), createCyclicValue(2))).toEqual([
    { path: ["label"], expected: 1, observed: 2 },
  ]);
});

test("a node that occurs many times in the reference's output is not a cycle", () => {
  const shared = Array(60)
    .fill(0)
    .reduce((inner) => [inner, inner], []);
  expect(getVerdictKind({ a: 1, shared }, { a: 2, shared })).toBe("fail");
});

class Money {
  #cents;
  constructor(cents) {
    this.#cents = cents;
  }
  toJSON() {
    return this.#cents;
  }
}

test.each([
  ["a URL", (n) => new URL(`file:///${n}`)],
  ["a pattern", (n) => new RegExp(`a{${n}}`)],
  ["an error", (n) => new Error(`code ${n}`)],
  ["a buffer", (n) => new Uint8Array([n]).buffer],
  ["a boxed number", (n) => Object(n)],
  ["private fields with toJSON", (n) => [new Money(n)]],
  ["the end of a long typed array", (n) => new Float64Array(30_000).fill(n, -1)],
  ["a value of a map", (n) => new Map([["a", n === 1 ? Number.NaN : "NaN"]])],
  ["a value next to an iterator", (n) => [[].values(), n]],
])("detects a difference in %s", (_, createValue) => {
  expect(getVerdictKind(createValue(1), createValue(2))).toBe("fail");
  expect(getVerdictKind(createValue(1), createValue(1))).not.toBe("fail");
});

test("ignores the order of sets and maps at any depth", () => {
  const createNestedSets = (...lists) => new Set(lists.map((list) => new Set(list)));
  expect(getVerdictKind(createNestedSets([1, 4], [2, 3]), createNestedSets([2, 3], [4, 1]))).toBe("pass");
  expect(getVerdictKind(createNestedSets([1, 4], [2, 3]), createNestedSets([1, 3], [2, 4]))).toBe("fail");
  const entries = Object.entries({ a: 1, b: 2 });
  expect(getVerdictKind(new Map(entries), new Map(entries.toReversed()))).toBe("pass");
});

test("outputs without observable state do not pass", () => {
  expect(getVerdictKind([1].values(), [2].values())).toBe("undecided");
  expect(getVerdictKind({}, Promise.resolve(1))).toBe("undecided");
  expect(getVerdictKind([1], [Promise.resolve(1)])).toBe("fail");
});

test("a tolerance applies to the exact difference of big integers", () => {
  const { evaluateExecution } = createDifferentialOracle({ name: "custom", tolerance: { absolute: 1 } });
  const getVerdictKindAtOffset = (offset: bigint) =>
    evaluateExecution(
      null,
      { status: "returned", output: 2n ** 70n + offset },
      { status: "returned", output: 2n ** 70n },
    ).kind;
  expect([1n, 2n].map(getVerdictKindAtOffset)).toEqual(["pass", "fail"]);
});

test("the explanation shows where two long outputs diverge", () => {
  const [expected, output] = ["x", "y"].map((end) => `${"a".repeat(200)}${end}`);
  const verdict = oracle.evaluateExecution(
    null,
    { status: "returned", output },
    { status: "returned", output: expected },
  );
  expect(verdict.getExplanation()).toMatch(/^The output is …a+y", and the reference's is …a+x"\.$/);
});

test("lists each differing location, an array of another length once, and each missing or extra key", () => {
  const expected = { list: [1, 2], items: [{ n: 1 }, { n: 2 }], missing: 1 };
  const observed = { list: [1], items: [{ n: 0 }, { n: 0 }], extra: 1, other: 1 };
  const pointers = oracle.findDifferences(expected, observed).map(({ path }) => path.join("/"));
  expect(pointers).toEqual(["list", "items/0/n", "items/1/n", "missing", "extra", "other"]);
});

function createPrivateClass(members) {
  return new Function(`return class { #value; constructor(value) { this.#value = value; } ${members} }`)();
}

test.each([
  ["a getter", "unit = 'kg'; get value() { return this.#value; }"],
  ["a getter that copies", "get items() { return [this.#value]; }"],
  ["toJSON beside a field", "unit = 'kg'; toJSON() { return this.#value; }"],
  ["a getter that toJSON omits", "toJSON() { return 0; } get value() { return this.#value; }"],
  ["iteration", "size = 1; *[Symbol.iterator]() { yield this.#value; }"],
  ["toString", "toString() { return String(this.#value); }"],
  ["valueOf", "valueOf() { return this.#value; }"],
  [
    "getters beside ones that throw or create instances indefinitely",
    "get broken() { throw new Error(); } get next() { return new this.constructor(this.#value + 1); } get value() { return this.#value; }",
  ],
])("compares private state through %s, across copies of the class", (_, members) => {
  const [First, Second] = [createPrivateClass(members), createPrivateClass(members)];
  expect(getVerdictKind(new First(1), new Second(1))).toBe("pass");
  expect(getVerdictKind(new First(1), new Second(2))).toBe("fail");
});

const fromOutput = (output, httpStatus?) => ({ status: "returned", output, httpStatus });
const fromHttpError = (httpStatus) => ({ status: "threw", error: { message: "", cause: "" }, httpStatus });
function fromCall(callback) {
  try {
    return fromOutput(callback());
  } catch (thrown) {
    return fromThrown(thrown);
  }
}
const rejection = fromThrown(new RangeError("negative"));
const crash = fromCall(() => null.property);

function evaluateExecutions(actual, reference, options = {}) {
  const { computeExpected, evaluateExecution } = createDifferentialOracle({ name: "custom", ...options });
  const verdict = evaluateExecution(1, actual, computeExpected(1, reference));
  return verdict.failure ?? verdict.kind;
}

test.each([
  ["the same class with another message", fromThrown(new RangeError("other")), rejection, "pass"],
  ["another class", fromThrown(new TypeError("negative")), rejection, "wrong-error"],
  ["an output for a rejection", fromOutput(1), rejection, "missed-refusal"],
  ["a rejection for an output", rejection, fromOutput(1), "refusal"],
  ["a service's rejection for a function's", fromHttpError(422), rejection, "pass"],
  ["a crash for a service's rejection", crash, fromHttpError(422), "wrong-error"],
  ["another error status", fromHttpError(500), fromHttpError(422), "wrong-error"],
  ["another success status", fromOutput(1, 200), fromOutput(1, 201), "wrong-status"],
  [
    "the SyntaxError of JSON.parse on both sides",
    fromCall(() => JSON.parse("{")),
    fromCall(() => JSON.parse("{")),
    "pass",
  ],
  ["a rejection with no reference", rejection, undefined, "pass"],
  ["a crash with no reference", crash, undefined, "crash"],
  ["status 500 with no reference", fromHttpError(500), undefined, "crash"],
])("evaluates %s", (_, actual, reference, expectedResult) => {
  expect(evaluateExecutions(actual, reference)).toBe(expectedResult);
});

test("a crash of the reference is a usage error, unless it is a peer or a revision, or its errors are undecided", () => {
  expect(() => evaluateExecutions(crash, crash)).toThrow(/programming error.*case: 1.*TypeError: Cannot read/s);
  expect(evaluateExecutions(crash, crash, { isRevision: true })).toBe("pass");
  expect(evaluateExecutions(fromOutput(1), crash, { peer: "old" })).toBe("disagreement");
  expect(evaluateExecutions(fromOutput(1), crash, { referenceRefuses: false })).toBe("undecided");
});

test("ignorePaths compares the type, and nothing below it", () => {
  const evaluateItem = (item) =>
    evaluateExecutions(fromOutput([item]), fromOutput([{ meta: { id: 1 }, total: 1 }]), { ignorePaths: ["/*/meta"] });
  const items = [
    { meta: {}, total: 1 },
    { meta: null, total: 1 },
    { meta: {}, total: 2 },
  ];
  expect(items.map(evaluateItem)).toEqual(["pass", "wrong-value", "wrong-value"]);
});

test("a known difference receives copies and errors, and excuses neither a crash nor a violated property", () => {
  const reference = fromOutput([2, 1]);
  const isSortedCopy = (_input, actual, expected) => String(actual) === String(expected.sort());
  expect(evaluateExecutions(fromOutput([1, 2]), reference, { knownDifferences: { isSortedCopy } })).toBe("excused");
  expect(reference.output).toEqual([2, 1]);
  expect(evaluateExecutions(fromOutput(1), rejection, { knownDifferences: { isSortedCopy } })).toBe("missed-refusal");
  const isRangeError = (_input, actual) => actual.name === "RangeError";
  expect(evaluateExecutions(rejection, reference, { knownDifferences: { isRangeError } })).toBe("excused");
  const knownDifferences = { all: () => true };
  expect(evaluateExecutions(crash, reference, { knownDifferences })).toBe("refusal");
  expect(evaluateExecutions(fromOutput(1), reference, { knownDifferences, property: () => false })).toBe("wrong-value");
});

test("a TypeError on a JSON integer beyond a double is undecided, unlike one on a declared bigint", () => {
  const mixed = fromCall(() => 1n + 1);
  const getKind = (input, reference) =>
    oracle.evaluateExecution(input, mixed, oracle.computeExpected(input, reference)).kind;
  expect(getKind({ id: 2n ** 63n - 1n }, mixed)).toBe("undecided");
  expect(getKind({ id: 2n ** 63n - 1n }, undefined)).toBe("undecided");
  expect(getKind({ id: { $BigInt: 2n ** 63n - 1n } }, undefined)).toBe("fail");
});
