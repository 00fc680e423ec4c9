/** Test helpers that build, evaluate and mutate Estamora vectors. */
import {
  createActor,
  createArithmetic,
  createComparison,
  createEquality,
  createInput,
  createLiteral,
  createNegation,
  createRead,
  createSum,
} from "../../src/contracts/estamora/builders.ts";
import { SEP41_PROFILE } from "../../src/contracts/estamora/sep41.ts";
import { replaceValueAt } from "../../src/core/json.ts";
import { createPlan } from "../../src/evaluators/vectors/plan.ts";
import { validateVector } from "../../src/evaluators/vectors/vector-rules.ts";
import { getVerdict } from "../../src/evaluators/vectors/verdict.ts";
import { SoundToken } from "../../src/suites/vectors/subjects/reference-token.ts";
import { adoptToken } from "../../src/suites/vectors/subjects/token.ts";

export { createActor, createArithmetic, createEquality, createInput, createLiteral, createRead, createSum };
export const createInfixComparison = (left, kind, right) => createComparison(kind, left, right);
export const readBalance = (name) => createRead("balance", createActor(name));
export const readAllowance = (from, spender) => createRead("allowance", createActor(from), createActor(spender));

const ACTORS = ["ann", "ben", "cat"];
const toExpression = (value) => {
  if (typeof value === "object" && value !== null) return value;
  return ACTORS.includes(value) ? createActor(value) : createLiteral(value);
};

export const createEventExpectation = (name, topics, data) => ({
  event: name,
  topics: [name, ...topics].map(toExpression),
  data: data.map(toExpression),
});

/**
 * Creates a vector on ledger 50 with balances of 100 for ann and 5 for ben, and an allowance of 30 from ann to cat
 * until ledger 60. `args[0]` signs a mutating call. `overrides.state` (predicates) and `overrides.expectedBalances` are
 * asserted after the call.
 */
export function createVector(method, args, overrides = {}) {
  const {
    fixtures,
    authorization,
    state = [],
    expectedBalances = {},
    expectedEvents = [],
    forbidden = [],
    assertions = [],
    ...expected
  } = overrides;
  const declaredMethod = SEP41_PROFILE.methods.find(({ id }) => id === method);
  const predicates = [
    ...state,
    ...Object.entries(expectedBalances).map(([name, amount]) =>
      createEquality(readBalance(name), createLiteral(amount)),
    ),
  ];
  return {
    id: "a-test-vector",
    profile: "sep-41",
    profile_version: "1.0",
    title: "A test vector",
    description: "One call, written for a test of the runner.",
    kind: "state",
    method,
    tags: [],
    fixtures: {
      actors: ACTORS.map((name) => ({ name, kind: "account" })),
      balances: { ben: "5", ann: "100" },
      allowances: [{ from: "ann", spender: "cat", amount: "30", live_until_ledger: 60 }],
      ledger: { sequence: 50, timestamp: "2030-01-01T00:00:00Z" },
      authorization: {},
      ...fixtures,
    },
    inputs: Object.fromEntries(declaredMethod.args.map(({ name }, index) => [name, toExpression(args[index])])),
    authorization:
      authorization ??
      (declaredMethod.mutability === "readonly"
        ? { actors: [], expected: "not_required" }
        : { actors: [args[0]], expected: "accepted" }),
    expected: {
      outcome: expected.failure || expected.failure_category ? "failure" : "success",
      state_assertions: predicates.map((predicate, index) => ({
        id: `state-${index}`,
        resource: { kind: "total_supply" },
        predicate,
      })),
      events: { required: expectedEvents, forbidden },
      invariants: [],
      ...expected,
    },
    assertions: assertions.map((predicate, index) => ({
      id: `assertion-${index}`,
      category: "behavior",
      description: "A top-level assertion.",
      predicate,
    })),
    rationale: "It tests one rule of the vector runner.",
    references: [],
  };
}

/** Runs `vector` on `token` and returns the verdict. `transformTranscript` may modify or replace the transcript. */
export function evaluateVector(
  vector,
  { profile = SEP41_PROFILE, token = SoundToken, transformTranscript = (transcript) => transcript } = {},
) {
  const validationError = validateVector(vector, profile);
  if (validationError) throw new Error(`${validationError.path.join("/")}: ${validationError.reason}`);
  const plan = createPlan(vector, profile);
  return getVerdict(plan, { status: "returned", output: transformTranscript(adoptToken(token)(plan.scenario)) });
}

export function getCheckNames(verdict, status = "failed") {
  return verdict.details.checks
    .filter((check) => check.status === status)
    .map((check) => `${check.dimension} ${check.id}`);
}

/**
 * Yields copies of `vector` with one incorrect expectation each. `expectedCheck` is set if exactly one check must fail.
 */
export function* generateMutatedVectors(vector, profile = SEP41_PROFILE) {
  const { expected, authorization } = vector;
  const mutateVector = (path, value, expectedCheck?) => ({
    vector: replaceValueAt(vector, path, value),
    expectedCheck,
    label: path.join("/"),
  });
  const mismatchedValue = createLiteral("something else");
  for (const [index, { id, predicate }] of expected.state_assertions.entries()) {
    yield mutateVector(["expected", "state_assertions", index, "predicate"], createNegation(predicate), `state ${id}`);
  }
  for (const [index, { id, category, predicate }] of vector.assertions.entries()) {
    yield mutateVector(["assertions", index, "predicate"], createNegation(predicate), `${category} ${id}`);
  }
  if (expected.returns) yield mutateVector(["expected", "returns"], mismatchedValue, "behavior returns");
  const plan = authorization.expected === "rejected" ? "accepted" : "rejected";
  yield mutateVector(["authorization", "expected"], plan);
  yield* expected.outcome === "success"
    ? generateSuccessMutations(vector, profile, mutateVector)
    : generateFailureMutations(vector, profile, mutateVector);
}

function* generateSuccessMutations({ expected }, profile, mutateVector) {
  const { returns: _, ...rest } = expected;
  const noEvents = { required: [], forbidden: [] };
  yield mutateVector(["expected"], {
    ...rest,
    outcome: "failure",
    failure_category: "invalid_state",
    events: noEvents,
  });
  yield mutateVector(
    ["expected", "events"],
    { ...noEvents, required: [createEventExpectation("mint", ["x"], ["1"])] },
    "event mint/0/emitted",
  );
  for (const [index, { event: id, topics, data }] of expected.events.required.entries()) {
    const path = ["expected", "events", "required", index];
    const { fields } = profile.events.find((item) => item.id === id).data;
    const mismatchedValue = createLiteral("something else");
    for (const position of topics.keys())
      yield mutateVector([...path, "topics", position], mismatchedValue, `event ${id}/0/topics/${position}`);
    for (const position of data.keys())
      yield mutateVector([...path, "data", position], mismatchedValue, `event ${id}/0/data/${fields[position].name}`);
    yield mutateVector(["expected", "events"], { ...noEvents, forbidden: [id] }, `event ${id}/forbidden`);
  }
}

function* generateFailureMutations({ expected }, profile, mutateVector) {
  const { failure, failure_category, ...rest } = expected;
  yield mutateVector(["expected"], { ...rest, outcome: "success" });
  for (const { id, category } of profile.failures) {
    if (failure && id !== failure) yield mutateVector(["expected", "failure"], id, "failure reason");
    const isDifferentCategory =
      failure_category && category !== failure_category && !["unauthorized", "expired"].includes(failure_category);
    if (isDifferentCategory) yield mutateVector(["expected", "failure_category"], category, "failure reason");
  }
}
