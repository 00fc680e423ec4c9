/** The balances and allowances of a scenario's initial state, independent of the token's results. */
import type { Scenario } from "../../contracts/estamora/token.ts";
import { getReadKey } from "./reads.ts";

export interface InitialEntry {
  /** The amount is 0 for an expired allowance. */
  readonly amount: bigint;
  readonly isExpired?: boolean;
}

/** Returns a function that maps a read key to its expected initial value. */
export function createInitialStateLookup({ ledger, seed }: Scenario): (key: string) => InitialEntry {
  const entries = new Map<string, InitialEntry>();
  for (const [address, amount] of Object.entries(seed.balances)) {
    entries.set(getReadKey("balance", [{ address }]), { amount: BigInt(amount) });
  }
  for (const { from, spender, amount, live_until_ledger } of seed.allowances) {
    const isExpired = live_until_ledger < ledger.sequence;
    entries.set(getReadKey("allowance", [{ address: from }, { address: spender }]), {
      amount: isExpired ? 0n : BigInt(amount),
      isExpired,
    });
  }
  return (key) => entries.get(key) ?? { amount: 0n };
}
