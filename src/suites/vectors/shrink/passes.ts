/** Shrink passes and ranking for the scenario of a vector. */

import { classifyExecution } from "../../../../generators/estamora/vectors/categories.ts";
import {
  executeScenario,
  getParameters,
  getScenarioActors,
  hasDuplicateParty,
  hasParameter,
  type Method,
  type Scenario,
} from "../../../../generators/estamora/vectors/scenario.ts";
import { getRequiredSigner, type Mutation } from "../../../../oracles/estamora/token.ts";
import type { Allowance } from "../../../contracts/estamora/expressions.ts";
import { omitKeys } from "../../../core/collections.ts";
import type { Shrinking } from "../../../core/suite.ts";
import { rankActorNames, renameActors } from "../../estamora/actors.ts";
import { shiftExpiries } from "../../estamora/ledger.ts";

type Scenarios = Iterable<Scenario>;

/** Candidate amounts, smallest first: near zero, then at the limits of 32-bit integers, doubles and 64-bit integers. */
const AMOUNTS = [1n, 0n, -1n, 2n, ...[31n, 32n, 53n, 63n, 64n].flatMap((bits) => [2n ** bits, 2n ** bits + 1n])];

/** Ordered from simplest to most complex. */
export const MUTATING_METHODS: readonly Method[] = ["transfer", "burn", "approve", "transfer-from", "burn-from"];

/** A read ranks below every mutating method, and lowest if it reads an entry of the initial state. */
export function rankMethod({ method, args, balances, allowances }: Scenario): number {
  if (MUTATING_METHODS.includes(method)) return 2 + MUTATING_METHODS.indexOf(method);
  if (allowances.length > 0)
    return Number(method !== "allowance" || !allowances.some((entry) => isCallAllowance(entry, args)));
  return Number(
    Object.keys(balances).length > 0 && (method !== "balance" || !Object.hasOwn(balances, args.id as string)),
  );
}

/** Returns true for a successful boundary call, or a failing call with amount 0. */
function isEdgeCase(scenario: Scenario): boolean {
  const execution = executeScenario(scenario);
  if (!execution || !hasParameter(scenario.method, "amount")) return false;
  return execution.effect.kind === "accepted" ? classifyExecution(execution).isBoundary : scenario.args.amount === "0";
}

/**
 * A vector should show only the bug. Distinct parties rank before fewer parties, because the profile misjudges a call
 * with a duplicate party. A typical call ranks before an edge case that the bug does not require.
 */
function rankScenario(scenario: Scenario): number {
  const { from = "alice", to, spender } = scenario.args;
  const parties = [from, to, spender].filter((name) => name !== undefined);
  const duplicateCount = parties.length - new Set(parties).size;
  const criteria = [
    duplicateCount,
    rankMethod(scenario),
    rankActorNames(getScenarioActors(scenario)),
    Number(isEdgeCase(scenario)) +
      Number(scenario.allowances.some((entry) => entry.live_until_ledger === scenario.ledger)),
    Number(from !== "alice"),
  ];
  // Each criterion outweighs all later ones, for scenarios with fewer than 100 actors.
  return criteria.reduce((total, criterion) => total * 1000 + criterion);
}

function isCallAllowance({ from, spender }: Pick<Allowance, "from" | "spender">, args: Scenario["args"]): boolean {
  return from === args.from && spender === args.spender;
}

/** Returns `scenario` with the same state and amount for `method`, signed by the actor that `method` requires. */
export function replaceMethod(scenario: Scenario, method: Method): Scenario {
  const to = ["bob", "carol", "alice"].find((name) => name !== scenario.args.from && name !== scenario.args.spender);
  const availableArgs: Scenario["args"] = { to, ...scenario.args };
  const args = Object.fromEntries(
    getParameters(method).flatMap((name) => (name in availableArgs ? [[name, availableArgs[name]]] : [])),
  );
  const signer = method.endsWith("-from") ? availableArgs.spender : availableArgs.from;
  return { ...scenario, method, args, signers: scenario.signers.length > 0 && signer ? [signer] : [] };
}

function* changeMethod(scenario: Scenario): Scenarios {
  const unsigned = { ...scenario, signers: [] };
  for (const id of Object.keys(scenario.balances))
    yield { ...unsigned, method: "balance", args: { id }, allowances: [] };
  for (const entry of scenario.allowances) {
    for (const args of [
      { from: "alice", spender: "bob" },
      { from: entry.from, spender: entry.spender },
    ]) {
      yield { ...unsigned, method: "allowance", args, balances: {}, allowances: [{ ...entry, ...args }] };
    }
  }
  yield { ...unsigned, method: "decimals", args: {} };
  for (const method of MUTATING_METHODS) yield replaceMethod(scenario, method);
}

function* removeUnrelatedState(scenario: Scenario): Scenarios {
  const { args, balances, allowances, signers } = scenario;
  const callAllowances = allowances.filter((entry) => isCallAllowance(entry, args));
  yield { ...scenario, balances: {}, allowances: [] };
  yield { ...scenario, allowances: callAllowances };
  for (const name of Object.keys(balances)) yield { ...scenario, balances: omitKeys(balances, name) };
  if (signers.length > 0) yield { ...scenario, signers: [] };
}

/** Assigns a distinct actor to each party, preserving that party's balance, allowance and signature. */
function* separateParties(scenario: Scenario): Scenarios {
  const execution = executeScenario(scenario);
  if (!execution || !hasDuplicateParty(scenario)) return;
  const { method, args, signers, allowances } = scenario;
  const parties = { from: "alice", to: "bob", spender: hasParameter(method, "to") ? "carol" : "bob" };
  const renamed = Object.fromEntries(Object.entries(parties).filter(([name]) => name in args));
  if (hasParameter(method, "to")) yield { ...scenario, args: { ...args, to: "bob" } };
  const signer = getRequiredSigner({ ...execution.call, ...parties } as Mutation);
  const callAllowances = allowances.filter((entry) => isCallAllowance(entry, args));
  yield {
    ...scenario,
    args: { ...args, ...renamed },
    signers: signers.includes(getRequiredSigner(execution.call as Mutation)) ? [signer] : [],
    balances: { alice: String(execution.before.balances.get(args.from as string) ?? 0n) },
    allowances: callAllowances.map((entry) => ({ ...entry, from: parties.from, spender: parties.spender })),
  };
}

/** The amount, balance and allowance jointly determine the outcome, so they shrink together. */
export function* rescaleAmounts(scenario: Scenario, amounts: readonly bigint[] = AMOUNTS): Scenarios {
  const { method, args, ledger, balances, allowances } = scenario;
  const { from, spender, amount: currentAmount } = args;
  if (from === undefined || currentAmount === undefined) return;

  const grant =
    allowances.find((entry) => isCallAllowance(entry, args)) ??
    (spender && method !== "approve" ? { from, spender, live_until_ledger: ledger + 1 } : undefined);
  for (const amount of amounts.filter((item) => String(item).length <= currentAmount.length + 1)) {
    const bounds = [amount + 1n, amount, amount - 1n].filter((bound) => bound >= 0n).map(String);
    for (const balance of bounds) {
      for (const limit of grant ? bounds : [balance]) {
        yield {
          ...scenario,
          args: { ...args, amount: String(amount) },
          balances: { ...balances, [from]: balance },
          allowances: [
            ...allowances.filter((entry) => !isCallAllowance(entry, args)),
            ...(grant ? [{ ...grant, amount: limit }] : []),
          ],
        };
      }
    }
  }
}

function* resetLedgerSequence(scenario: Scenario): Scenarios {
  const { args, ledger, allowances } = scenario;
  const { live_until_ledger: until } = args;
  const expiries =
    until === undefined
      ? [{}]
      : [Math.max(0, until - ledger + 1), 2].map((shiftedExpiry) => ({ live_until_ledger: shiftedExpiry }));
  const shiftedAllowances = shiftExpiries(1, ledger, allowances);
  // Cap expiries at 2 instead of 1, because an allowance on its last ledger would suggest a boundary bug.
  const nearAllowances = shiftedAllowances.map((entry) => ({
    ...entry,
    live_until_ledger: Math.min(entry.live_until_ledger ?? 2, 2),
  }));
  for (const expiry of expiries) {
    for (const entries of [nearAllowances, shiftedAllowances])
      yield { ...scenario, ledger: 1, args: { ...args, ...expiry }, allowances: entries };
  }
}

function normalizeActorNames(scenario: Scenario): Scenarios {
  const { from, to } = scenario.args;
  return renameActors(
    scenario,
    [...new Set([from, to, ...getScenarioActors(scenario)])].filter((name) => name !== undefined),
  );
}

export const VECTOR_SHRINKING: Required<Pick<Shrinking<Scenario>, "rank" | "passes">> = {
  rank: rankScenario,
  passes: [
    removeUnrelatedState,
    changeMethod,
    separateParties,
    rescaleAmounts,
    resetLedgerSequence,
    normalizeActorNames,
  ],
};
