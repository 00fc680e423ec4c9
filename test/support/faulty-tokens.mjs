/** Tokens with one bug each. Use one as `--subject test/support/faulty-tokens.mjs#OmitsEvent`. */

import { Refusal } from "../../src/contracts/estamora/token-object.ts";
import { SEP41_INTERFACE, SoundToken } from "../../src/suites/vectors/subjects/reference-token.ts";

// The seven faults of Estamora's fixture tokens. The first six affect only `transfer`.

export class SkipsAuthorization extends SoundToken {
  transfer(from, to, amount) {
    this.signers = { require() {} };
    super.transfer(from, to, amount);
  }
}

export class OmitsEvent extends SoundToken {
  transfer(from, to, amount) {
    super.transfer(from, to, amount);
    this.emitted = [];
  }
}

export class DoubleEmits extends SoundToken {
  transfer(from, to, amount) {
    super.transfer(from, to, amount);
    this.emit(["transfer", from, to], amount);
  }
}

export class WrongEventAmount extends SoundToken {
  transfer(from, to, amount) {
    super.transfer(from, to, amount);
    this.emitted = [{ topics: ["transfer", from, to], data: BigInt.asIntN(128, amount + 1n) }];
  }
}

export class WrongCreditAmount extends SoundToken {
  transfer(from, to, amount) {
    super.transfer(from, to, amount);
    this.credit(to, -1n);
  }
}

export class AllowsOverdraft extends SoundToken {
  transfer(from, to, amount) {
    this.admit(from, amount);
    this.credit(from, -amount);
    this.credit(to, amount);
    this.emit(["transfer", from, to], amount);
  }
}

export class MissingDecimals extends SoundToken {
  interface = Object.fromEntries(Object.entries(SEP41_INTERFACE).filter(([method]) => method !== "decimals"));
}

// Each of the following tokens is incorrect at only one boundary.

/** Reads both balances before writing either, so a self-transfer mints tokens. */
export class SelfTransferMints extends SoundToken {
  transfer(from, to, amount) {
    const received = this.balance(to);
    super.transfer(from, to, amount);
    this.balances.set(to, BigInt.asIntN(128, received + amount));
  }
}

/** Rejects spending an allowance on its last ledger, although `allowance` still returns its amount. */
export class ExpiresOneLedgerEarly extends SoundToken {
  transfer_from(spender, from, to, amount) {
    super.transfer_from(spender, from, to, amount);
    if (amount > 0n && this.grant(from, spender).liveUntilLedger === this.ledger) {
      throw new Refusal("insufficient_allowance");
    }
  }
}

/** Rejects an approval of amount 0 with a past expiry, which SEP-41 allows. */
export class RefusesLateRevocation extends SoundToken {
  approve(from, spender, amount, liveUntilLedger) {
    super.approve(from, spender, amount, liveUntilLedger);
    if (liveUntilLedger < this.ledger) throw new Refusal("invalid_argument");
  }
}

/** Adds to an expired allowance instead of replacing it. */
export class RevivesLapsedAllowance extends SoundToken {
  approve(from, spender, amount, liveUntilLedger) {
    const expiredAmount = this.grant(from, spender).amount - this.allowance(from, spender);
    super.approve(from, spender, amount, liveUntilLedger);
    this.setGrant(from, spender, { ...this.grant(from, spender), amount: BigInt.asIntN(128, amount + expiredAmount) });
  }
}

/** Compares `amount` with the balance as doubles, so a burn slightly above a large balance succeeds. */
export class ComparesAsDoubles extends SoundToken {
  burn(from, amount) {
    this.admit(from, amount);
    if (Number(this.balance(from)) < Number(amount)) throw new Refusal("insufficient_balance");
    this.credit(from, -amount);
    this.emit(["burn", from], amount);
  }
}

/** Does not reduce the allowance when a burn would exhaust it. */
export class KeepsExhaustedAllowance extends SoundToken {
  burn_from(spender, from, amount) {
    const grant = this.grant(from, spender);
    super.burn_from(spender, from, amount);
    if (grant.amount === amount) this.setGrant(from, spender, grant);
  }
}

/** Skips authorization when `amount` is 0, but still emits the event. */
export class ZeroNeedsNoSignature extends SoundToken {
  transfer_from(spender, from, to, amount) {
    if (amount === 0n) this.emit(["transfer", from, to], amount);
    else super.transfer_from(spender, from, to, amount);
  }
}

/** Allows `transfer_from` without an allowance when `spender` equals `from`. */
export class HolderNeedsNoAllowance extends SoundToken {
  transfer_from(spender, from, to, amount) {
    if (spender === from && this.allowance(from, spender) < amount) this.transfer(from, to, amount);
    else super.transfer_from(spender, from, to, amount);
  }
}
