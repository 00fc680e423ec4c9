/**
 * A scenario is the minimal input for a vector: an initial state, one call and its signers. The reference model derives
 * the rest.
 */
import {
  type Call,
  type CallEffect,
  executeCall,
  getRequiredSigner,
  type TokenState,
} from "../../../oracles/estamora/token.ts";
import { isI128 } from "../../../oracles/estamora/values.ts";
import type { Allowance, Balances } from "../../../src/contracts/estamora/expressions.ts";
import { getMaxExpiry, getMaxLedgerSequence } from "../../../src/contracts/estamora/settings.ts";

/** Parameter names in order, by method id. */
const PARAMETERS = {
  transfer: ["from", "to", "amount"],
  "transfer-from": ["spender", "from", "to", "amount"],
  approve: ["from", "spender", "amount", "live_until_ledger"],
  burn: ["from", "amount"],
  "burn-from": ["spender", "from", "amount"],
  balance: ["id"],
  allowance: ["from", "spender"],
  decimals: [],
  name: [],
  symbol: [],
} as const;

export type Method = keyof typeof PARAMETERS;
export const METHODS = Object.keys(PARAMETERS) as Method[];
export type Parameter = (typeof PARAMETERS)[Method][number];

export type Scenario = {
  readonly method: Method;
  /** Arguments that `method` does not take are ignored. */
  readonly args: { readonly [Name in Exclude<Parameter, "live_until_ledger">]?: string } & {
    readonly live_until_ledger?: number;
  };
  readonly signers: readonly string[];
  readonly ledger: number;
  readonly balances: Balances;
  readonly allowances: readonly Allowance[];
};

export type ScenarioState = Pick<Scenario, "ledger" | "balances" | "allowances">;

/** The result of executing a scenario on the reference model. */
export interface Execution {
  readonly scenario: Scenario;
  readonly call: Call;
  readonly before: TokenState;
  readonly after: TokenState;
  readonly effect: Exclude<CallEffect, { kind: "unspecified" }>;
}

export function getParameters(method: Method): readonly Parameter[] {
  return PARAMETERS[method];
}

export function hasParameter(method: Method, parameter: Parameter): boolean {
  return getParameters(method).includes(parameter);
}

export function isParty(parameter: Parameter): parameter is "id" | "from" | "to" | "spender" {
  return parameter !== "amount" && parameter !== "live_until_ledger";
}

function getParties({ method, args }: Scenario): string[] {
  return getParameters(method)
    .filter(isParty)
    .map((parameter) => args[parameter] as string);
}

export function hasDuplicateParty(scenario: Scenario): boolean {
  const parties = getParties(scenario);
  return hasParameter(scenario.method, "amount") && new Set(parties).size < parties.length;
}

/** Returns all actors in `scenario`, starting with the parties to the call. */
export function getScenarioActors(scenario: Scenario): string[] {
  const { signers, balances, allowances } = scenario;
  const allowanceActors = allowances.flatMap(({ from, spender }) => [from, spender]);
  const actors = [...new Set([...getParties(scenario), ...signers, ...Object.keys(balances), ...allowanceActors])];
  // The schema requires at least one actor.
  return actors.length > 0 ? actors : ["alice"];
}

function toModelCall({ method, args }: Scenario): Call {
  const { live_until_ledger: liveUntil, amount = "0", id, from, to, spender } = args;
  // The model distinguishes a transfer from a burn by the presence of `to`.
  const recipient = hasParameter(method, "to") ? { to } : {};
  return { method, id, from, spender, amount: BigInt(amount), liveUntil, ...recipient } as Call;
}

export function toModelState({ ledger, balances, allowances }: ScenarioState): TokenState {
  return {
    ledger,
    balances: new Map(Object.entries(balances).map(([name, amount]) => [name, BigInt(amount)])),
    allowances: allowances.map(({ from, spender, amount, live_until_ledger }) => ({
      from,
      spender,
      amount: BigInt(amount),
      liveUntil: live_until_ledger,
    })),
  };
}

function sumAmounts(amounts: Iterable<bigint>): bigint {
  let total = 0n;
  for (const amount of amounts) total += amount;
  return total;
}

/** The profile's invariants sum both sets and forbid negative members. */
function satisfiesInvariants({ balances, allowances }: TokenState): boolean {
  const sets = [[...balances.values()], allowances.map(({ amount }) => amount)];
  return sets.every((amounts) => amounts.every((amount) => amount >= 0n) && isI128(sumAmounts(amounts)));
}

/**
 * Returns undefined if SEP-41 does not specify the result, or if no token could pass. The call may be invalid for
 * several reasons.
 */
export function executeStep(scenario: Scenario): Execution | undefined {
  const call = toModelCall(scenario);
  const before = toModelState(scenario);
  const effect = executeCall(before, call, scenario.signers);
  if (effect.kind === "unspecified") return undefined;
  const after = effect.kind === "accepted" ? effect.state : before;
  return satisfiesInvariants(before) && satisfiesInvariants(after)
    ? { scenario, call, before, after, effect }
    : undefined;
}

/** Like `executeStep`, but also returns undefined if several failures apply, because a vector can name only one. */
export function executeScenario(scenario: Scenario): Execution | undefined {
  const execution = executeStep(scenario);
  return execution?.effect.kind === "refused" && execution.effect.failures.length > 1 ? undefined : execution;
}

/** Returns the state after the call of `execution`, in the form of a scenario. */
export function getFinalState({ after }: Execution): ScenarioState {
  return {
    ledger: after.ledger,
    balances: Object.fromEntries([...after.balances].map(([name, amount]) => [name, String(amount)])),
    allowances: after.allowances.map(({ liveUntil, amount, ...pair }) => ({
      ...pair,
      amount: String(amount),
      ...(liveUntil !== undefined && { live_until_ledger: liveUntil }),
    })),
  };
}

/** Returns true if a Soroban host with `maxEntryTtl` allows the ledger sequence and every expiry of `scenario`. */
export function isWithinHostLimits({ ledger, method, args, allowances }: Scenario, maxEntryTtl: number): boolean {
  const expiries = [...(method === "approve" ? [args] : []), ...allowances].map((item) => item.live_until_ledger);
  return (
    ledger <= getMaxLedgerSequence(maxEntryTtl) &&
    expiries.every((expiry) => expiry !== undefined && expiry <= getMaxExpiry(ledger, maxEntryTtl))
  );
}

/**
 * Returns true if Estamora's own runner fails a correct token on `execution`. Its rules identify arguments by value, so
 * they reject a signer who is also another argument, and a transfer that leaves a balance unchanged.
 */
export function isUpstreamFalsePositive({ scenario, call, effect }: Execution): boolean {
  if (effect.kind === "refused" || !("amount" in call) || !hasParameter(scenario.method, "amount")) return false;
  const signer = getRequiredSigner(call);
  const isSelfTransfer = "to" in call && call.to === call.from && call.amount > 0n;
  return isSelfTransfer || getParties(scenario).filter((party) => party === signer).length > 1;
}
