import type { Allowance } from "../../contracts/estamora/expressions.ts";

/** Shifts every expiry by `newSequence - oldSequence`, so that the same allowances are expired. */
export function shiftExpiries(newSequence: number, oldSequence: number, allowances: readonly Allowance[]): Allowance[] {
  return allowances.map((entry) =>
    entry.live_until_ledger === undefined
      ? entry
      : { ...entry, live_until_ledger: Math.max(0, entry.live_until_ledger - oldSequence + newSequence) },
  );
}
