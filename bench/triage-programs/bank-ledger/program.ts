export interface Account {
  /** @asType integer @minimum 0 @maximum 1000 */
  openingBalance: number;
  /** @asType integer @minimum 0 @maximum 300 */
  overdraftLimit: number;
  plan: "basic" | "premium";
}

export interface Transaction {
  kind: "deposit" | "withdrawal" | "transfer" | "reversal";
  /** A reversal ignores this value. @asType integer @minimum 0 @maximum 400 */
  amount: number;
}

export interface Batch {
  /** @maxItems 8 */
  transactions: Transaction[];
}

const WITHDRAWAL_LIMIT = 600;
const TRANSFER_FEE = 3;
const OVERDRAFT_FEE = 25;

/**
 * Returns the balance after each transaction. A reversal undoes the preceding transaction, except for its overdraft
 * fee, and does nothing at index 0 or after another reversal.
 * @throws RangeError if an amount is 0, or a debit exceeds the withdrawal limit or the overdraft limit.
 */
export function postTransactions(account: Account, batch: Batch): number[] {
  const balances: number[] = [];
  let balance = account.openingBalance;
  let withdrawnTotal = 0;
  let lastChange = 0;
  for (const [index, { kind, amount }] of batch.transactions.entries()) {
    if (kind === "reversal") {
      balance -= lastChange;
      lastChange = 0;
    } else if (amount === 0) {
      throw new RangeError(`transactions[${index}].amount must be positive, got 0`);
    } else if (kind === "deposit") {
      balance += amount;
      lastChange = amount;
    } else {
      if (kind === "withdrawal") withdrawnTotal += amount;
      if (withdrawnTotal > WITHDRAWAL_LIMIT) {
        throw new RangeError(`transactions[${index}] exceeds the withdrawal limit of ${WITHDRAWAL_LIMIT}`);
      }
      const fee = kind === "transfer" && account.plan === "basic" ? TRANSFER_FEE : 0;
      const debit = amount + fee;
      if (debit > balance + account.overdraftLimit) {
        throw new RangeError(`transactions[${index}] exceeds overdraftLimit ${account.overdraftLimit}`);
      }
      const wasOverdrawn = balance < 0;
      balance -= debit;
      lastChange = -debit;
      if (balance < 0 && !wasOverdrawn) balance -= OVERDRAFT_FEE;
    }
    balances.push(balance);
  }
  return balances;
}
