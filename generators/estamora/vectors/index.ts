/**
 * Generates cases for the `vectors` suite. The amount is generated first; the balance, allowance and expiry are derived
 * from it.
 */
import { type Allowance, I128_MAX, I128_MIN } from "../../../src/contracts/estamora/expressions.ts";
import { DEFAULT_MAX_ENTRY_TTL, getMaxExpiry, getMaxLedgerSequence } from "../../../src/contracts/estamora/settings.ts";
import type { Vector } from "../../../src/contracts/estamora/vector.ts";
import { UsageError } from "../../../src/core/errors.ts";
import type { BatchRequest, CaseGenerator, GeneratedCase } from "../../../src/core/generator.ts";
import type { Random } from "../../../src/core/random.ts";
import { type AmountGenerator, generateSmallInteger, UNSIGNED_AMOUNT_GENERATORS } from "../amounts.ts";
import { BOUNDARY_SLUGS, classifyExecution } from "./categories.ts";
import { executeScenario, hasParameter, METHODS, type Method, type Scenario } from "./scenario.ts";
import { createVector, getVectorKinds } from "./vector.ts";

const ACTORS = ["alice", "bob", "carol", "dave"];

const MUTATING_METHODS = METHODS.filter((method) => hasParameter(method, "amount"));
/** Mutating methods have the most failure modes and the highest weight. Methods without arguments have the lowest. */
const WEIGHTED_METHODS = [
  ...METHODS,
  "balance",
  "allowance",
  "allowance",
  ...MUTATING_METHODS,
  ...MUTATING_METHODS,
  ...MUTATING_METHODS,
] as Method[];

interface BatchOptions {
  readonly random: Random;
  readonly maxEntryTtl: number;
  readonly amountGenerators: readonly AmountGenerator[];
  /** The probability that a party to the call equals an earlier one. */
  readonly duplicatePartyProbability: number;
  /** The probability of including each balance or allowance that the call must not change. */
  readonly unrelatedEntryProbability: number;
}

function generateAmount({ random, amountGenerators }: BatchOptions): bigint {
  return random.pickItem(amountGenerators)(random);
}

/** Generates a balance or allowance that equals `amount`, differs by one, is much larger, or is unrelated. */
function generateAmountNear(options: BatchOptions, amount: bigint): string {
  const { random } = options;
  const surplus = random.pickItem([
    0n,
    0n,
    0n,
    -1n,
    1n,
    amount,
    generateAmount(options),
    generateAmount(options),
    generateAmount(options),
  ]);
  const total = amount < 0n || random.nextBoolean(0.08) ? generateAmount(options) : amount + surplus;
  return String(total < 0n || total > I128_MAX ? I128_MAX : total);
}

export function generateLedgerSequence(random: Random, maxEntryTtl: number): number {
  const maxSequence = getMaxLedgerSequence(maxEntryTtl);
  return random.pickItem([1, 2, 100, 1000, 2 ** 31, maxSequence - 1, maxSequence]);
}

function generateExpiry({ random, maxEntryTtl }: BatchOptions, ledger: number): number {
  const maxExpiry = getMaxExpiry(ledger, maxEntryTtl);
  const expiry = random.pickItem([
    ledger,
    ledger,
    ledger - 1,
    ledger + 1,
    ledger + 1000,
    ledger + 1000,
    maxExpiry,
    random.nextIntBelow(ledger),
  ]);
  return Math.min(expiry, maxExpiry);
}

/** Always sets the expiry, because an omitted one means 2^32 - 1, which the Soroban host does not allow. */
function generateAllowance(
  options: BatchOptions,
  ledger: number,
  from: string,
  spender: string,
  amount: string,
): Allowance {
  return { from, spender, amount, live_until_ledger: generateExpiry(options, ledger) };
}

export function generateSigners(random: Random, signer: string, parties: readonly string[]): string[] {
  if (random.nextBoolean(0.82)) return [signer];
  const others = [...new Set([...parties, "dave"])].filter((name) => name !== signer);
  return random.nextBoolean(0.4) ? [] : random.pickSubset(others);
}

function generateCallAmount(options: BatchOptions): bigint {
  const { random } = options;
  if (random.nextBoolean(0.92)) return generateAmount(options);
  return random.pickItem([-1n, -1n, -generateAmount(options), I128_MIN + generateSmallInteger(random, 0, 1)]);
}

function generateScenario(options: BatchOptions, method: Method): Scenario {
  const { random, duplicatePartyProbability, unrelatedEntryProbability } = options;
  const from = "alice";
  const to = random.nextBoolean(duplicatePartyProbability) ? from : "bob";
  const spender = random.nextBoolean(duplicatePartyProbability)
    ? random.pickItem([from, to])
    : hasParameter(method, "to")
      ? "carol"
      : "bob";
  const ledger = generateLedgerSequence(random, options.maxEntryTtl);
  const amount = hasParameter(method, "amount") ? generateCallAmount(options) : generateAmount(options);
  const balances: Record<string, string> = random.nextBoolean(0.93)
    ? { [from]: generateAmountNear(options, amount) }
    : {};
  const allowances =
    hasParameter(method, "spender") && random.nextBoolean(spender === from ? 0.5 : 0.85)
      ? [generateAllowance(options, ledger, from, spender, generateAmountNear(options, amount))]
      : [];
  for (const name of ACTORS.slice(1))
    if (random.nextBoolean(unrelatedEntryProbability)) balances[name] = generateAmountNear(options, amount);
  for (const [holder, user] of [
    [spender, from],
    [from, to],
    [to, spender],
    [from, "dave"],
  ]) {
    const exists = allowances.some((entry) => entry.from === holder && entry.spender === user);
    if (!exists && random.nextBoolean(unrelatedEntryProbability / 2))
      allowances.push(generateAllowance(options, ledger, holder, user, generateAmountNear(options, amount)));
  }
  const signer = method.endsWith("-from") ? spender : from;
  const signers = hasParameter(method, "amount") ? generateSigners(random, signer, [from, to, spender]) : [];
  const args = {
    id: from,
    from,
    to,
    spender,
    amount: String(amount),
    live_until_ledger: generateExpiry(options, ledger),
  };
  return { method, args, signers, ledger, balances, allowances: random.shuffleItems(allowances) };
}

function createBatch({ random, mode, firstIndex }: BatchRequest, maxEntryTtl: number): () => GeneratedCase<Vector> {
  if (mode === "invalid") throw new UsageError("Suite vectors has no invalid cases.");
  const options: BatchOptions = {
    random,
    maxEntryTtl,
    // Small amounts are always enabled, because large ones alone would usually overflow the profile's sums.
    amountGenerators: [UNSIGNED_AMOUNT_GENERATORS[0], ...random.pickSubset(UNSIGNED_AMOUNT_GENERATORS)],
    duplicatePartyProbability: random.pickItem([0.03, 0.1, 0.25]),
    unrelatedEntryProbability: random.pickItem([0.15, 0.4, 0.7]),
  };
  let index = firstIndex;
  return () => {
    for (;;) {
      const execution = executeScenario(generateScenario(options, random.pickItem(WEIGHTED_METHODS)));
      const category = execution && classifyExecution(execution);
      if (!execution || !category || (mode === "boundary" && !category.isBoundary)) continue;
      const kinds = getVectorKinds(execution, category);
      const vector = createVector(
        execution,
        String(index++),
        random.nextBoolean(0.5) ? kinds[0] : random.pickItem(kinds),
      );
      return { case: vector, valid: true, rule: category.isBoundary ? category.slug : undefined };
    }
  };
}

/** Generates only ledgers and expiries that a Soroban host with `maxEntryTtl` allows. */
export function createVectorGenerator(maxEntryTtl: number): CaseGenerator<Vector> {
  return {
    createBatch: (request) => createBatch(request, maxEntryTtl),
    listBoundaries: () => BOUNDARY_SLUGS.map((rule) => ({ rule, valid: true })),
  };
}

export const vectorCases = createVectorGenerator(DEFAULT_MAX_ENTRY_TTL);
