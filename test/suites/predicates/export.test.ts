import { expect, test } from "vitest";
import { parse } from "yaml";
import {
  createActor,
  createDelta,
  createEquality,
  createInput,
  createLiteral,
  createNegation,
  createRead,
  createResourceMember,
  createSum,
  createUnchangedPredicate,
} from "../../../src/contracts/estamora/builders.ts";
import { parseDocuments } from "../../../src/files/documents.ts";
import createPredicatesSuite from "../../../src/suites/predicates/suite.ts";
import { SoundToken } from "../../../src/suites/vectors/subjects/reference-token.ts";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import { evaluateSubject, generateCases } from "../../support/suites.ts";

const suite = createPredicatesSuite();
const vectorSuite = createVectorsSuite({});
const runReferenceToken = vectorSuite.adaptExport(SoundToken);

const createWorld = (balances = {}) => ({ balances, ledger_sequence: 5, allowances: [] });
const createCase = (predicate, overrides = {}) => ({
  predicate,
  inputs: {},
  before: createWorld(),
  after: createWorld(),
  ...overrides,
});
const exportCase = (testCase) =>
  suite.exportFinding({ id: "0a1b", input: testCase, expected: suite.oracle.computeExpected(testCase) });
const parseVector = (file) => parseDocuments(file.text, file.name)[0].value;
const aliceBalance = createRead("balance", createActor("alice"));

test("an exported vector is valid and passes on the reference token", () => {
  const exportedVectors = [...generateCases(suite, 700)]
    .flatMap((labeledCase) => exportCase(labeledCase.case) ?? [])
    .map(parseVector);

  expect(exportedVectors.length).toBeGreaterThan(50);
  expect(
    exportedVectors.filter(
      (vector) =>
        vectorSuite.validateCase(vector) ?? evaluateSubject(vectorSuite, runReferenceToken, vector).kind !== "pass",
    ),
  ).toEqual([]);
});

test.each([
  [
    "balance",
    createEquality(aliceBalance, createLiteral(2)),
    { before: createWorld({ alice: "2" }), after: createWorld({ alice: "2" }) },
  ],
  [
    "burn",
    createDelta(createSum("balances"), "decrease"),
    { before: createWorld({ alice: "2" }), after: createWorld({ alice: "1" }) },
  ],
  ["transfer", createDelta(aliceBalance, "increase", createLiteral(2)), { after: createWorld({ alice: "2" }) }],
  ["approve", createEquality(createInput("amount"), createLiteral(2)), { inputs: { amount: createLiteral("2") } }],
])("uses a call of %s to set up the state, and preserves the predicate", (method, predicate, overrides) => {
  const vector = parseVector(exportCase(createCase(predicate, overrides)));

  expect([vector.method, vector.expected.state_assertions.map((item) => item.predicate)]).toEqual([
    method,
    [predicate],
  ]);
  expect(evaluateSubject(vectorSuite, runReferenceToken, vector).kind).toBe("pass");
});

test("negates a violated predicate and states the outcome in the title", () => {
  const predicate = createEquality(createLiteral("01"), createLiteral(1));
  const { id, title, expected } = parseVector(exportCase(createCase(predicate)));

  expect([id, title, expected.state_assertions[0].predicate]).toEqual([
    "predicate-0a1b",
    'The predicate "01" == 1 is violated',
    createNegation(predicate),
  ]);
});

test.each([
  ["an error", createCase(createUnchangedPredicate(createInput("missing")))],
  ["a member", createCase(createUnchangedPredicate(createResourceMember()), { member: null })],
  [
    "a negative balance",
    createCase(createEquality(aliceBalance, createLiteral(0)), { after: createWorld({ alice: "-1" }) }),
  ],
  [
    "an increase in total supply",
    createCase(createDelta(createSum("balances"), "increase"), {
      before: createWorld({ alice: "0" }),
      after: createWorld({ alice: "1" }),
    }),
  ],
])("does not export %s", (_, testCase) => {
  expect(exportCase(testCase)).toBeUndefined();
});

test.each([-0, 1e21, 1e-7, "yes", "null", "1_0", "0o1", "", " ", "\n1", "\0\u007f\u0085\uffff\u{10000}", "a: b #c"])(
  "serializes the literal %j as ASCII that round-trips in YAML 1.1 and 1.2",
  (value) => {
    const { text } = exportCase(createCase(createUnchangedPredicate(createLiteral(value))));
    const parseLiteral = (version) => parse(text, { version }).expected.state_assertions[0].predicate.target.value;

    expect(text).toMatch(/^[\n -~]*$/);
    expect([parseLiteral("1.1"), parseLiteral("1.2")]).toEqual([value, value]);
  },
);
