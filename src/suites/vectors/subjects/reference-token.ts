/** A conforming SEP-41 token. Checks run in the order of Stellar's example: signer, amount sign, allowance, balance. */
import { I128_MAX } from "../../../contracts/estamora/expressions.ts";
import type { TokenInterface } from "../../../contracts/estamora/token.ts";
import {
  type EmittedEvent,
  NO_SIGNERS,
  Refusal,
  type Signers,
  type Token,
  type TokenArgument,
  type TokenState,
} from "../../../contracts/estamora/token-object.ts";
import type { Ledger } from "../../../contracts/estamora/vector.ts";

export const SEP41_INTERFACE: TokenInterface = {
  allowance: { args: ["address", "address"], returns: "i128" },
  approve: { args: ["address", "address", "i128", "u32"], returns: "void" },
  balance: { args: ["address"], returns: "i128" },
  transfer: { args: ["address", "muxed_address", "i128"], returns: "void" },
  transfer_from: { args: ["address", "address", "address", "i128"], returns: "void" },
  burn: { args: ["address", "i128"], returns: "void" },
  burn_from: { args: ["address", "address", "i128"], returns: "void" },
  decimals: { args: [], returns: "u32" },
  name: { args: [], returns: "string" },
  symbol: { args: [], returns: "string" },
};

interface Grant {
  readonly amount: bigint;
  readonly liveUntilLedger: number;
}

/** Each operation is a separate method that user subclasses override, so the protected names are public API. */
export class SoundToken implements Token {
  readonly interface: TokenInterface = SEP41_INTERFACE;
  protected ledger = 0;
  protected balances = new Map<string, bigint>();
  protected grants = new Map<string, Grant>();
  protected emitted: EmittedEvent[] = [];
  protected signers = NO_SIGNERS;

  seed({ ledger, balances, allowances }: TokenState): void {
    this.ledger = ledger.sequence;
    this.balances = new Map(balances);
    this.grants = new Map();
    for (const { from, spender, ...grant } of allowances) this.setGrant(from, spender, grant);
  }

  setLedger({ sequence }: Ledger): void {
    this.ledger = sequence;
  }

  /** Rolls back the state if the call throws, as the ledger would. */
  call(method: string, args: readonly TokenArgument[], signers: Signers): unknown {
    const { balances, grants } = this;
    this.balances = new Map(balances);
    this.grants = new Map(grants);
    this.emitted = [];
    try {
      return this.invoke(method, args, signers);
    } catch (error) {
      this.balances = balances;
      this.grants = grants;
      this.emitted = [];
      throw error;
    }
  }

  read(method: string, args: readonly TokenArgument[]): unknown {
    return this.invoke(method, args, NO_SIGNERS);
  }

  events(): readonly EmittedEvent[] {
    return this.emitted;
  }

  protected invoke(method: string, args: readonly TokenArgument[], signers: Signers): unknown {
    if (!Object.hasOwn(this.interface, method)) throw new Refusal("unsupported_operation");
    this.signers = signers;
    return Reflect.apply(Reflect.get(this, method) as () => unknown, this, args);
  }

  balance(holder: string): bigint {
    return this.balances.get(holder) ?? 0n;
  }

  allowance(from: string, spender: string): bigint {
    const { amount, liveUntilLedger } = this.grant(from, spender);
    return liveUntilLedger < this.ledger ? 0n : amount;
  }

  approve(from: string, spender: string, amount: bigint, liveUntilLedger: bigint): void {
    this.admit(from, amount);
    if (amount > 0n && liveUntilLedger < this.ledger) throw new Refusal("invalid_argument");
    this.setGrant(from, spender, { amount, liveUntilLedger: Number(liveUntilLedger) });
    this.emit(["approve", from, spender], [amount, liveUntilLedger]);
  }

  transfer(from: string, to: string, amount: bigint): void {
    this.admit(from, amount);
    this.move(from, to, amount);
  }

  transfer_from(spender: string, from: string, to: string, amount: bigint): void {
    this.admit(spender, amount);
    this.spend(from, spender, amount);
    this.move(from, to, amount);
  }

  burn(from: string, amount: bigint): void {
    this.admit(from, amount);
    this.destroy(from, amount);
  }

  burn_from(spender: string, from: string, amount: bigint): void {
    this.admit(spender, amount);
    this.spend(from, spender, amount);
    this.destroy(from, amount);
  }

  decimals(): number {
    return 7;
  }

  name(): string {
    return "Sound Token";
  }

  symbol(): string {
    return "SOUND";
  }

  protected admit(signer: string, amount: bigint): void {
    this.signers.require(signer);
    if (amount < 0n) throw new Refusal("invalid_amount");
  }

  protected move(from: string, to: string, amount: bigint): void {
    this.debit(from, amount);
    this.credit(to, amount);
    this.emit(["transfer", from, to], amount);
  }

  protected destroy(from: string, amount: bigint): void {
    this.debit(from, amount);
    this.emit(["burn", from], amount);
  }

  protected debit(holder: string, amount: bigint): void {
    if (this.balance(holder) < amount) throw new Refusal("insufficient_balance");
    this.balances.set(holder, this.balance(holder) - amount);
  }

  protected credit(holder: string, amount: bigint): void {
    if (this.balance(holder) + amount > I128_MAX) throw new Refusal("arithmetic_overflow");
    this.balances.set(holder, this.balance(holder) + amount);
  }

  protected spend(from: string, spender: string, amount: bigint): void {
    const available = this.allowance(from, spender);
    if (available < amount) throw new Refusal("insufficient_allowance");
    this.setGrant(from, spender, { ...this.grant(from, spender), amount: available - amount });
  }

  protected grant(from: string, spender: string): Grant {
    return this.grants.get(`${from} ${spender}`) ?? { amount: 0n, liveUntilLedger: 0 };
  }

  protected setGrant(from: string, spender: string, grant: Grant): void {
    this.grants.set(`${from} ${spender}`, grant);
  }

  protected emit(topics: readonly string[], data: unknown): void {
    this.emitted.push({ topics, data });
  }
}
