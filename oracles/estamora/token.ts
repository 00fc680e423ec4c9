/** Reference model of SEP-41: the effect of one call on a token's state. All functions are pure. */
import { isI128 } from "./values.ts";

export interface AllowanceEntry {
  readonly from: string;
  readonly spender: string;
  readonly amount: bigint;
  /** Undefined for an allowance that never expires. */
  readonly liveUntil?: number;
}

export interface TokenState {
  readonly ledger: number;
  readonly balances: ReadonlyMap<string, bigint>;
  readonly allowances: readonly AllowanceEntry[];
}

/** `method` is the method id in the profile. */
export type Call =
  | { readonly method: "decimals" | "name" | "symbol" }
  | { readonly method: "balance"; readonly id: string }
  | { readonly method: "allowance"; readonly from: string; readonly spender: string }
  | Mutation;

export type Mutation = { readonly from: string; readonly amount: bigint } & (
  | { readonly method: "approve"; readonly spender: string; readonly liveUntil: number }
  | { readonly method: "transfer"; readonly to: string }
  | { readonly method: "transfer-from"; readonly spender: string; readonly to: string }
  | { readonly method: "burn" }
  | { readonly method: "burn-from"; readonly spender: string }
);

export type FailureId =
  | "missing-authorization"
  | "wrong-actor"
  | "invalid-amount"
  | "invalid-live-until-ledger"
  | "insufficient-allowance"
  | "insufficient-balance";

export interface EmittedEvent {
  readonly name: "approve" | "transfer" | "burn";
  readonly addresses: readonly string[];
  readonly data: readonly bigint[];
}

export type CallEffect =
  /** `returns` is undefined for a void method and for an implementation-defined return value. */
  | { readonly kind: "accepted"; readonly state: TokenState; readonly returns?: bigint; readonly event?: EmittedEvent }
  /** `failures` lists every applicable failure, because SEP-41 does not specify which one a token reports. */
  | { readonly kind: "refused"; readonly failures: readonly FailureId[] }
  /** A credit overflows i128. SEP-41 does not specify the result. */
  | { readonly kind: "unspecified" };

export function getBalance(state: TokenState, id: string): bigint {
  return state.balances.get(id) ?? 0n;
}

export function findAllowanceEntry(state: TokenState, from: string, spender: string): AllowanceEntry | undefined {
  return state.allowances.find((allowanceEntry) => allowanceEntry.from === from && allowanceEntry.spender === spender);
}

export function getAllowance(state: TokenState, from: string, spender: string): bigint {
  const allowanceEntry = findAllowanceEntry(state, from, spender);
  if (allowanceEntry === undefined) return 0n;
  return (allowanceEntry.liveUntil ?? state.ledger) < state.ledger ? 0n : allowanceEntry.amount;
}

function isDelegatedCall(call: Mutation): call is Extract<Mutation, { method: "transfer-from" | "burn-from" }> {
  return call.method === "transfer-from" || call.method === "burn-from";
}

export function getRequiredSigner(call: Mutation): string {
  return isDelegatedCall(call) ? call.spender : call.from;
}

export function executeCall(state: TokenState, call: Call, signers: readonly string[]): CallEffect {
  switch (call.method) {
    case "decimals":
    case "name":
    case "symbol":
      return { kind: "accepted", state };
    case "balance":
      return { kind: "accepted", state, returns: getBalance(state, call.id) };
    case "allowance":
      return { kind: "accepted", state, returns: getAllowance(state, call.from, call.spender) };
    default: {
      const failures = getFailures(state, call, signers);
      if (failures.length > 0) return { kind: "refused", failures };
      const nextState = applyMutation(state, call);
      if (![...nextState.balances.values()].every(isI128)) return { kind: "unspecified" };
      return { kind: "accepted", state: nextState, event: createEvent(call) };
    }
  }
}

function getFailures(state: TokenState, call: Mutation, signers: readonly string[]): FailureId[] {
  const { from, amount } = call;
  const failures: FailureId[] = [];
  if (!signers.includes(getRequiredSigner(call)))
    failures.push(signers.length === 0 ? "missing-authorization" : "wrong-actor");
  if (amount < 0n) failures.push("invalid-amount");
  if (call.method === "approve") {
    if (amount > 0n && call.liveUntil < state.ledger) failures.push("invalid-live-until-ledger");
    return failures;
  }
  if (isDelegatedCall(call) && getAllowance(state, from, call.spender) < amount)
    failures.push("insufficient-allowance");
  if (getBalance(state, from) < amount) failures.push("insufficient-balance");
  return failures;
}

function applyMutation(state: TokenState, call: Mutation): TokenState {
  const { from, amount } = call;
  if (call.method === "approve") {
    return setAllowanceEntry(state, { from, spender: call.spender, amount, liveUntil: call.liveUntil });
  }
  const allowanceEntry = isDelegatedCall(call) ? findAllowanceEntry(state, from, call.spender) : undefined;
  const stateAfterSpend =
    allowanceEntry === undefined
      ? state
      : setAllowanceEntry(state, { ...allowanceEntry, amount: allowanceEntry.amount - amount });
  const stateAfterDebit = creditBalance(stateAfterSpend, from, -amount);
  return "to" in call ? creditBalance(stateAfterDebit, call.to, amount) : stateAfterDebit;
}

function setAllowanceEntry(state: TokenState, allowanceEntry: AllowanceEntry): TokenState {
  const replacedEntry = findAllowanceEntry(state, allowanceEntry.from, allowanceEntry.spender);
  return { ...state, allowances: [...state.allowances.filter((entry) => entry !== replacedEntry), allowanceEntry] };
}

function creditBalance(state: TokenState, id: string, amount: bigint): TokenState {
  return { ...state, balances: new Map(state.balances).set(id, getBalance(state, id) + amount) };
}

function createEvent(call: Mutation): EmittedEvent {
  const { from, amount } = call;
  if (call.method === "approve") {
    return { name: "approve", addresses: [from, call.spender], data: [amount, BigInt(call.liveUntil)] };
  }
  if ("to" in call) return { name: "transfer", addresses: [from, call.to], data: [amount] };
  return { name: "burn", addresses: [from], data: [amount] };
}
