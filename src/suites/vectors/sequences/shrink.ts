/**
 * Shrink passes for sequences. The smallest result is a single scenario whose initial state replaces the earlier calls.
 */
import { SEQUENCE_PASSES } from "../../../../generators/calls/sequence-passes.ts";
import {
  executeSequence,
  getInitialState,
  isSequence,
  type TokenSequence,
  toTokenCall,
} from "../../../../generators/estamora/sequences/sequence.ts";
import {
  type Execution,
  getScenarioActors,
  hasDuplicateParty,
  hasParameter,
  isWithinHostLimits,
  type Scenario,
} from "../../../../generators/estamora/vectors/scenario.ts";
import { omitKeys } from "../../../core/collections.ts";
import { type Json, listNodes, replaceValueAt } from "../../../core/json.ts";
import type { Pass, Shrinking } from "../../../core/suite.ts";
import { rankActorNames, renameActors } from "../../estamora/actors.ts";
import type { TokenCase } from "../cases.ts";
import { buildVector, extractScenario } from "../shrink/codec.ts";
import { MUTATING_METHODS, rankMethod, replaceMethod, VECTOR_SHRINKING } from "../shrink/passes.ts";
import { validateSequence } from "./validate.ts";

type Encoded = Scenario | TokenSequence;

/** The rank of one call, which exceeds the rank of every scenario. */
const CALL_RANK = 2 ** 42;
const ACTOR_NAMES = ["alice", "bob", "carol", "dave"];

/** Returns the scenario of each call of `sequence`, which must be valid. */
export function listSteps(sequence: TokenSequence): Scenario[] {
  return (executeSequence(sequence) as Execution[]).map(({ scenario }) => scenario);
}

/** Returns the sequence of `steps`, which starts from the state before the first of them, on `ledger`. */
export function createSequence(steps: readonly Scenario[], ledger = steps[0].ledger): TokenSequence {
  return { constructorArguments: [{ ...getInitialState(steps[0]), ledger }], calls: steps.map(toTokenCall) };
}

/** Returns true if `sequence` is valid, and a Soroban host with `maxEntryTtl` allows it. */
export function isAllowedSequence(sequence: TokenSequence, maxEntryTtl: number): boolean {
  if (validateSequence(sequence)) return false;
  const [state] = sequence.constructorArguments;
  const steps = [{ ...state, method: "decimals", args: {}, signers: [] } as const, ...listSteps(sequence)];
  return state.ledger >= 1 && steps.every((step) => isWithinHostLimits(step, maxEntryTtl));
}

/** Replaces the first calls with the state that they produce, and removes the last calls. */
function* selectRanges(sequence: TokenSequence): Iterable<Encoded> {
  const steps = listSteps(sequence);
  yield* steps;
  for (let end = 1; end < steps.length; end++) yield { ...sequence, calls: sequence.calls.slice(0, end) };
  for (let start = steps.length - 1; start >= 0; start--) {
    yield createSequence(steps.slice(start));
    if (start > 0) yield createSequence(steps.slice(start), steps[start - 1].ledger);
  }
}

/** Adds the amount of `step` to the initial balance of its holder. */
export function addFunds(sequence: TokenSequence, { args: { from, amount } }: Scenario): TokenSequence | undefined {
  if (from === undefined || amount === undefined) return undefined;
  const [state] = sequence.constructorArguments;
  const balance = BigInt(state.balances[from] ?? 0) + BigInt(amount);
  return {
    ...sequence,
    constructorArguments: [{ ...state, balances: { ...state.balances, [from]: String(balance) } }],
  };
}

/**
 * Replaces a call with initial funds. The call may only fund a later one, or compensate for a call of amount 0, which
 * changes no balance.
 */
function* replaceCallsByFunds(sequence: TokenSequence): Iterable<Encoded> {
  for (const start of [
    sequence,
    mapLeaves(sequence, /\/amount$/, (amount: string) => (amount === "0" ? "1" : amount)),
  ]) {
    if (validateSequence(start)) continue;
    const funded = listSteps(start).reduce((result, step) => addFunds(result, step) ?? result, start);
    for (const index of funded.calls.keys()) yield { ...funded, calls: funded.calls.toSpliced(index, 1) };
    // After removing that call, the failure may require the first two calls to be swapped.
    const [first, second, ...rest] = funded.calls;
    for (const index of rest.keys()) yield { ...funded, calls: [second, first, ...rest.toSpliced(index, 1)] };
  }
}

/** Applies `mapLeaf` to each leaf whose last two path segments match `keyPattern`. */
function mapLeaves(sequence: TokenSequence, keyPattern: RegExp, mapLeaf: (leaf: never) => Json): TokenSequence {
  return listNodes(sequence)
    .filter(({ path }) => keyPattern.test(path.slice(-2).join("/")))
    .reduce<Json>(
      (root, { path, value }) => replaceValueAt(root, path, mapLeaf(value as never)),
      sequence,
    ) as TokenSequence;
}

/**
 * Outcomes depend on the relative order of ledger numbers and of amounts, so all values of one kind shrink together: to
 * consecutive small values, by an offset, or by a factor.
 */
function* rescaleNumbers(sequence: TokenSequence): Iterable<Encoded> {
  const [ledgerKey, amountKey] = [/\/(?:ledger|live_until_ledger)$/, /\/amount$|^balances\//];
  const listDistinctValues = (keyPattern: RegExp): bigint[] => {
    const values = listNodes(sequence).filter(({ path }) => keyPattern.test(path.slice(-2).join("/")));
    return [...new Set(values.map(({ value }) => BigInt(value as string)))].sort((left, right) => Number(left - right));
  };
  const ledgers = listDistinctValues(ledgerKey).map(Number);
  for (const gap of [1, 16])
    yield mapLeaves(sequence, ledgerKey, (ledger: number) => 1 + gap * ledgers.indexOf(ledger));
  const offset = sequence.constructorArguments[0].ledger - 1;
  yield mapLeaves(sequence, ledgerKey, (ledger: number) => Math.max(0, ledger - offset));
  const amounts = listDistinctValues(amountKey).filter((amount) => amount > 0n);
  const mapPositiveAmounts = (mapAmount: (amount: bigint, rank: number) => bigint | number): TokenSequence =>
    mapLeaves(sequence, amountKey, (text: string) => {
      const amount = BigInt(text);
      return amount > 0n ? String(mapAmount(amount, amounts.indexOf(amount))) : text;
    });
  yield mapPositiveAmounts(() => 1);
  yield mapPositiveAmounts((_, rank) => rank + 1);
  for (const divisor of [...amounts.slice(0, 3), 2n ** 32n, 10n, 2n])
    yield mapPositiveAmounts((amount) => (amount + divisor - 1n) / divisor);
}

/** Changes one call: to a read of an entry, to a simpler method, to another recipient, or to the ledger of the previous call. */
function* simplifyCalls(sequence: TokenSequence): Iterable<Encoded> {
  const steps = listSteps(sequence);
  for (const [index, step] of steps.entries()) {
    const read = { ...step, signers: [] };
    const candidates: Scenario[] = [
      ...step.allowances.map(
        ({ from, spender }): Scenario => ({ ...read, method: "allowance", args: { from, spender } }),
      ),
      ...Object.keys(step.balances).map((id): Scenario => ({ ...read, method: "balance", args: { id } })),
      ...MUTATING_METHODS.map((method) => replaceMethod(step, method)),
      ...(hasDuplicateParty(step) ? ACTOR_NAMES.map((to) => ({ ...step, args: { ...step.args, to } })) : []),
      { ...step, ledger: (steps[index - 1] ?? sequence.constructorArguments[0]).ledger },
    ];
    // A state entry that only this call reads must be removed together with the read.
    const [state] = sequence.constructorArguments;
    const allowances = state.allowances.filter(
      (entry) => entry.from !== step.args.from || entry.spender !== step.args.spender,
    );
    const reducedState = { ...state, allowances, balances: omitKeys(state.balances, step.args.id ?? "") };
    for (const initialState of hasParameter(step.method, "amount") ? [state] : [reducedState, state]) {
      for (const candidate of candidates)
        yield { constructorArguments: [initialState], calls: sequence.calls.with(index, toTokenCall(candidate)) };
    }
  }
}

function isSelfAllowance({ from, spender }: Scenario["args"]): boolean {
  return spender !== undefined && spender === from;
}

/** Changes the spender of every allowance whose spender equals its owner, in the initial state and in the calls. */
function* separateSpenders(sequence: TokenSequence): Iterable<Encoded> {
  const steps = listSteps(sequence);
  for (const spender of ACTOR_NAMES) {
    const separatedSteps = steps.map((step) => ({
      ...step,
      allowances: step.allowances.map((entry) => (isSelfAllowance(entry) ? { ...entry, spender } : entry)),
      ...(isSelfAllowance(step.args) && { args: { ...step.args, spender } }),
      ...(isSelfAllowance(step.args) && step.method.endsWith("-from") && { signers: [spender] }),
    }));
    yield createSequence(separatedSteps, sequence.constructorArguments[0].ledger);
  }
}

function listActors(sequence: TokenSequence): string[] {
  const steps = listSteps(sequence);
  return [...new Set([...steps.flatMap(({ args }) => args.from ?? []), ...steps.flatMap(getScenarioActors)])];
}

/** Ranks by call count, then by duplicate parties, method complexity and actor count. */
function rankSequence(sequence: TokenSequence): number {
  const steps = listSteps(sequence);
  const methodRanks = steps.map(rankMethod);
  const criteria = [
    steps.filter((step) => hasDuplicateParty(step) || isSelfAllowance(step.args)).length,
    methodRanks.reduce((sum, rank) => sum + rank),
    rankActorNames(listActors(sequence)),
  ];
  return CALL_RANK * steps.length + criteria.reduce((total, criterion) => total * 10_000 + criterion);
}

const TOKEN_SEQUENCE_PASSES: readonly ((sequence: TokenSequence) => Iterable<Encoded>)[] = [
  selectRanges,
  ...(SEQUENCE_PASSES as unknown as readonly Pass<TokenSequence>[]),
  replaceCallsByFunds,
  separateSpenders,
  simplifyCalls,
  rescaleNumbers,
  (sequence) => renameActors(sequence, listActors(sequence)),
];

/** Shrinks vectors and sequences. Every candidate is within the limits of a Soroban host with `maxEntryTtl`. */
export function createTokenShrinking(maxEntryTtl: number): Shrinking<TokenCase, Encoded> {
  const { passes, rank } = VECTOR_SHRINKING;
  return {
    codec: {
      encode: (input) => (isSequence(input) ? input : extractScenario(input)),
      decode(encoded) {
        if (!isSequence(encoded)) return buildVector(encoded, maxEntryTtl);
        return isAllowedSequence(encoded, maxEntryTtl) ? encoded : undefined;
      },
    },
    rank: (value) => (isSequence(value) ? rankSequence(value) : rank(value)),
    passes: [
      ...TOKEN_SEQUENCE_PASSES.map(
        (pass): Pass<Encoded> =>
          (value) =>
            isSequence(value) ? pass(value) : [],
      ),
      ...passes.map(
        (pass): Pass<Encoded> =>
          (value) =>
            isSequence(value) ? [] : pass(value),
      ),
    ],
  };
}
