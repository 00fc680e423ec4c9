/** The interface of a token that is implemented as a JavaScript object. */
import type { TokenInterface } from "./token.ts";
import type { FailureCategory, Ledger } from "./vector.ts";

export type Awaitable<Value> = Value | Promise<Value>;

/** Integers are bigints, and an address is an actor name. */
export type TokenArgument = bigint | string | boolean;

export interface TokenState {
  readonly ledger: Ledger;
  readonly balances: ReadonlyMap<string, bigint>;
  /** The allowances are applied in order, so a later entry for a pair replaces an earlier one. */
  readonly allowances: readonly {
    readonly from: string;
    readonly spender: string;
    readonly amount: bigint;
    readonly liveUntilLedger: number;
  }[];
}

export interface Signers {
  /** Records an authorization request for `address`. Throws a `Refusal` if `address` did not sign. */
  require(address: string): void;
}

export interface EmittedEvent {
  readonly topics: readonly unknown[];
  readonly data: unknown;
}

export interface Token {
  readonly interface: TokenInterface;
  /** The version of SEP-41 that the token implements, if it is not the latest. */
  readonly sep41Version?: string;
  /** Resets the token to `state`. */
  seed(state: TokenState): Awaitable<void>;
  /** Returns the result, or throws to reject the call. The thrown value may have a `reason` and an `errorCode`. */
  call(method: string, args: readonly TokenArgument[], signers: Signers): unknown;
  /** Like `call`, for a read-only method and without signers. */
  read(method: string, args: readonly TokenArgument[]): unknown;
  /** Returns the events emitted by the last `call`. */
  events(): Awaitable<readonly EmittedEvent[]>;
  /** Advances to `ledger` and keeps the state. If this method is undefined, all calls of a sequence use one ledger. */
  setLedger?(ledger: Ledger): Awaitable<void>;
}

/**
 * Thrown by a token to reject a call with a `reason`. It does not extend `Error`, because capturing a stack trace costs
 * more than running a scenario.
 */
export class Refusal {
  readonly reason: FailureCategory;

  constructor(reason: FailureCategory) {
    this.reason = reason;
  }
}

/** Thrown by a token that cannot execute a scenario. `reason` contains no values, because reports group by it. */
export class Unsupported {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export const NO_SIGNERS: Signers = {
  require(): never {
    throw new Refusal("unauthorized");
  },
};
