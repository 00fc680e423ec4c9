// An in-memory SEP-41 token with one bug; see README.md.
import { SEP41_INTERFACE } from "quarrel";

const I128_MAX = 2n ** 127n - 1n;

function assertCondition(condition, reason) {
  if (!condition) throw Object.assign(new Error(reason), { reason });
}

class TokenLedger {
  constructor({ ledger, balances, allowances }) {
    this.sequence = ledger.sequence;
    this.balances = balances;
    this.grants = new Map(allowances.map(({ from, spender, ...grant }) => [`${from} ${spender}`, grant]));
    this.log = [];
  }

  name = () => "Example";
  symbol = () => "EXM";
  decimals = () => 7;

  balance(holder) {
    return this.balances.get(holder) ?? 0n;
  }

  allowance(from, spender) {
    const grant = this.grants.get(`${from} ${spender}`);
    return grant && grant.liveUntilLedger >= this.sequence ? grant.amount : 0n;
  }

  approve(from, spender, amount, liveUntilLedger) {
    this.#admit(from, amount);
    assertCondition(amount === 0n || liveUntilLedger >= this.sequence, "invalid_argument");
    this.grants.set(`${from} ${spender}`, { amount, liveUntilLedger });
    this.log.push({ topics: ["approve", from, spender], data: [amount, liveUntilLedger] });
  }

  transfer(from, to, amount) {
    this.#admit(from, amount);
    this.#move(from, to, amount);
  }

  transfer_from(spender, from, to, amount) {
    this.#admit(spender, amount);
    assertCondition(this.allowance(from, spender) >= amount, "insufficient_allowance");
    this.#useAllowance(from, spender, amount);
    this.#move(from, to, amount);
  }

  burn(from, amount) {
    this.#admit(from, amount);
    this.#destroy(from, amount);
  }

  burn_from(spender, from, amount) {
    this.#admit(spender, amount);
    assertCondition(this.allowance(from, spender) >= amount, "insufficient_allowance");
    this.#destroy(from, amount);
    this.#useAllowance(from, spender, amount);
  }

  #admit(signer, amount) {
    this.signers.require(signer);
    assertCondition(amount >= 0n, "invalid_amount");
  }

  #useAllowance(from, spender, amount) {
    if (amount > 0n) this.grants.get(`${from} ${spender}`).amount -= amount;
  }

  #move(from, to, amount) {
    assertCondition(this.balance(from) >= amount, "insufficient_balance");
    assertCondition(from === to || this.balance(to) + amount <= I128_MAX, "arithmetic_overflow");
    this.balances.set(from, this.balance(from) - amount);
    this.balances.set(to, this.balance(to) + amount);
    this.log.push({ topics: ["transfer", from, to], data: amount });
  }

  #destroy(from, amount) {
    assertCondition(this.balance(from) >= amount, "insufficient_balance");
    this.balances.set(from, this.balance(from) - amount);
    this.log.push({ topics: ["burn", from], data: amount });
  }
}

/** Adapts `TokenLedger` to Quarrel's `Token` interface. */
export default class Token {
  interface = SEP41_INTERFACE;

  seed(state) {
    this.books = new TokenLedger(state);
  }

  call(method, args, signers) {
    this.books.signers = signers;
    this.books.log = [];
    return this.books[method](...args);
  }

  read(method, args) {
    return this.books[method](...args);
  }

  events() {
    return this.books.log;
  }
}
