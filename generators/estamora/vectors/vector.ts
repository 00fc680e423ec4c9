/** Converts an executed scenario to a vector of the SEP-41 profile. All expectations come from the reference model. */
import {
  type EmittedEvent,
  getAllowance,
  getBalance,
  getRequiredSigner,
  type Mutation,
} from "../../../oracles/estamora/token.ts";
import { createActor, createEquality, createLiteral, createRead } from "../../../src/contracts/estamora/builders.ts";
import type { Inputs, ValueExpr } from "../../../src/contracts/estamora/expressions.ts";
import { getExportedName } from "../../../src/contracts/estamora/profile.ts";
import {
  type AuthorizationPlan,
  type EventExpectation,
  type Expected,
  MAX_LENGTHS,
  type StateAssertion,
  type Vector,
  type VectorKind,
} from "../../../src/contracts/estamora/vector.ts";
import { type CallCategory, classifyExecution } from "./categories.ts";
import { describeExecution } from "./description.ts";
import {
  type Execution,
  getParameters,
  getScenarioActors,
  hasParameter,
  isParty,
  isUpstreamFalsePositive,
  type Method,
} from "./scenario.ts";

const SEP_41 = "https://github.com/stellar/stellar-protocol/blob/master/ecosystem/sep-0041.md";
/** No SEP-41 rule depends on the timestamp. */
const TIMESTAMP = "2026-01-01T00:00:00Z";
const EVENTS = ["transfer", "approve", "burn"];

/** Marks a vector on which Estamora's own runner fails a correct token. */
const UPSTREAM_REJECTION_TAG = "upstream-false-alarm";
/** Marks a vector that expects success although a correct token may reject the call. */
export const OPTIONAL_SUCCESS_TAG = "optional-success";
const DUPLICATE_PARTY_NOTE =
  " One actor fills two arguments here. The rules of profile 1.0 on coverage and on balance deltas fail a conforming " +
  "token on such a call, so judge the token by the expectations of this vector.";

const INVARIANTS: Readonly<Partial<Record<Method, readonly string[]>>> = {
  transfer: ["balances-conserved-by-transfer"],
  "transfer-from": ["balances-conserved-by-transfer", "allowances-non-negative"],
  approve: ["allowances-non-negative"],
  burn: ["burn-does-not-increase-balances"],
  "burn-from": ["burn-does-not-increase-balances", "allowances-non-negative"],
};

const toAmountLiteral = (amount: bigint): ValueExpr => createLiteral(String(amount));

function isAuthorizationFailure({ effect }: Execution): boolean {
  return effect.kind === "refused" && ["missing-authorization", "wrong-actor"].includes(effect.failures[0]);
}

/**
 * Returns true for a spend of 0 without an allowance. SEP-41 does not specify it: Stellar's example token accepts it,
 * and others reject it.
 */
function isSuccessOptional({ call, before, effect }: Execution): boolean {
  const isSpend = call.method === "transfer-from" || call.method === "burn-from";
  return isSpend && effect.kind === "accepted" && getAllowance(before, call.from, call.spender) === 0n;
}

/** Returns the kinds that apply to the vector, most specific first. A vector has all checks regardless of its kind. */
export function getVectorKinds(
  execution: Execution,
  { isBoundary }: CallCategory = classifyExecution(execution),
): VectorKind[] {
  const boundaryKinds: VectorKind[] = isBoundary ? ["boundary"] : [];
  if (isAuthorizationFailure(execution)) return ["authorization", "negative"];
  if (execution.effect.kind === "refused") return ["negative", ...boundaryKinds, "state", "invariant"];
  return [...boundaryKinds, "positive", "event", "state", "invariant", "authorization"];
}

function createAuthorizationPlan(execution: Execution): AuthorizationPlan {
  const { call, scenario } = execution;
  if (!hasParameter(scenario.method, "amount")) return { actors: [], expected: "not_required" };
  const { signers: actors } = scenario;
  if (!isAuthorizationFailure(execution)) return { actors, expected: "accepted" };
  if (actors.length === 0) return { actors, expected: "rejected" };
  return { actors, expected: "rejected", substituted_for: [getRequiredSigner(call as Mutation)] };
}

function createInputs({ scenario: { method, args } }: Execution): Inputs {
  const inputs: Record<string, ValueExpr> = {};
  for (const parameter of getParameters(method)) {
    const value = args[parameter] ?? null;
    inputs[parameter] = isParty(parameter) ? createActor(value as string) : createLiteral(value);
  }
  return inputs;
}

/**
 * Returns the existing allowance pairs, plus both directions between `from` and `spender`, which an incorrect write is
 * likely to change.
 */
function getAssertedPairs({ scenario: { method, args, allowances } }: Execution): [from: string, spender: string][] {
  const pairs = allowances.map(({ from, spender }): [string, string] => [from, spender]);
  if (hasParameter(method, "spender")) {
    const { from, spender } = args as Required<typeof args>;
    pairs.push([from, spender], [spender, from]);
  }
  return [...new Map(pairs.map((pair) => [pair.join(" "), pair])).values()];
}

function createStateAssertions(execution: Execution, actorNames: readonly string[]): StateAssertion[] {
  const { after } = execution;
  const assertions = [
    ...actorNames.map(
      (account): StateAssertion => ({
        id: `balance-of-${account}`,
        resource: { kind: "balance", account },
        predicate: createEquality(
          createRead("balance", createActor(account)),
          toAmountLiteral(getBalance(after, account)),
        ),
      }),
    ),
    ...getAssertedPairs(execution).map(
      ([from, spender]): StateAssertion => ({
        id: `allowance-from-${from}-to-${spender}`,
        resource: { kind: "allowance", from, spender },
        predicate: createEquality(
          createRead("allowance", createActor(from), createActor(spender)),
          toAmountLiteral(getAllowance(after, from, spender)),
        ),
      }),
    ),
  ];
  return assertions.map((item, index) =>
    item.id.length <= MAX_LENGTHS.identifier ? item : { ...item, id: `${item.resource.kind}-${index}` },
  );
}

function toEventExpectation({ name, addresses, data }: EmittedEvent): EventExpectation {
  return { event: name, topics: [createLiteral(name), ...addresses.map(createActor)], data: data.map(toAmountLiteral) };
}

function createExpectations(execution: Execution, actorNames: readonly string[]): Expected {
  const { effect, scenario } = execution;
  const state_assertions = createStateAssertions(execution, actorNames);
  if (effect.kind === "refused") {
    const invariant = `${isAuthorizationFailure(execution) ? "unauthorized" : "failed"}-operation-does-not-mutate-state`;
    const events = { required: [], forbidden: [...EVENTS] };
    return { outcome: "failure", failure: effect.failures[0], state_assertions, events, invariants: [invariant] };
  }
  const { event, returns } = effect;
  return {
    outcome: "success",
    ...(returns === undefined ? {} : { returns: toAmountLiteral(returns) }),
    state_assertions,
    events: {
      required: event ? [toEventExpectation(event)] : [],
      forbidden: EVENTS.filter((name) => name !== event?.name),
    },
    invariants: [...(INVARIANTS[scenario.method] ?? []), "balances-non-negative"],
  };
}

/** `suffix` makes the ids of similar vectors unique. */
export function createVector(execution: Execution, suffix?: string, chosenKind?: VectorKind): Vector {
  const { method, ledger, balances, allowances, signers } = execution.scenario;
  const category = classifyExecution(execution);
  const kind = chosenKind ?? getVectorKinds(execution, category)[0];
  const actorNames = getScenarioActors(execution.scenario);
  const isRejected = isUpstreamFalsePositive(execution);
  return {
    id: `${method}-${category.slug}${suffix === undefined ? "" : `-${suffix}`}`,
    profile: "sep-41",
    profile_version: "1.0",
    title: `${getExportedName(method)} ${category.phrase}`,
    description: describeExecution(execution),
    kind,
    method,
    tags: [
      method,
      kind,
      ...(isRejected ? [UPSTREAM_REJECTION_TAG] : []),
      ...(isSuccessOptional(execution) ? [OPTIONAL_SUCCESS_TAG] : []),
    ],
    fixtures: {
      actors: actorNames.map((name) => ({ name, kind: "account" })),
      balances,
      allowances,
      ledger: { sequence: ledger, timestamp: TIMESTAMP },
      authorization: Object.fromEntries(actorNames.map((name) => [name, signers.includes(name)])),
    },
    inputs: createInputs(execution),
    authorization: createAuthorizationPlan(execution),
    expected: createExpectations(execution, actorNames),
    assertions: [],
    rationale: category.rationale + (isRejected ? DUPLICATE_PARTY_NOTE : ""),
    references: [SEP_41],
  };
}
