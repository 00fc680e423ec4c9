/**
 * Generates token sequences. The call-sequence engine chooses the methods and their parties. The amounts, expiries and
 * ledgers are then derived from the state of the model, so that most calls succeed and many are on a boundary.
 */
import { getAllowance, getBalance } from "../../../oracles/estamora/token.ts";
import { type Allowance, I128_MAX } from "../../../src/contracts/estamora/expressions.ts";
import { getExportedName } from "../../../src/contracts/estamora/profile.ts";
import { getMaxExpiry, getMaxLedgerSequence } from "../../../src/contracts/estamora/settings.ts";
import type { BatchRequest, CaseGenerator } from "../../../src/core/generator.ts";
import type { Json } from "../../../src/core/json.ts";
import type { Random } from "../../../src/core/random.ts";
import type { CallSequence } from "../../calls/references.ts";
import { createSequenceSource } from "../../calls/sequence.ts";
import { type AmountGenerator, generateSmallInteger, UNSIGNED_AMOUNT_GENERATORS } from "../amounts.ts";
import { generateLedgerSequence, generateSigners } from "../vectors/index.ts";
import {
  executeStep,
  getFinalState,
  getParameters,
  hasParameter,
  METHODS,
  type Method,
  type Scenario,
  type ScenarioState,
  toModelState,
} from "../vectors/scenario.ts";
import { METHODS_BY_NAME, type TokenCall, type TokenSequence, toTokenCall } from "./sequence.ts";

const ACTORS = ["alice", "bob", "carol"];
const MAX_GENERATED_CALLS = 20;
/**
 * The number of ledgers between two calls. The Soroban host deletes a temporary entry after 16 ledgers unless it is
 * extended.
 */
const LEDGER_GAPS = [1, 1, 2, 16, 100, 20_000];
const ALLOWANCE_LIFETIMES = [0, 1, 2, 5, 50, 1000, 1000, 100_000, Number.POSITIVE_INFINITY];

type Parties = Readonly<Record<"from" | "to" | "spender", string>>;

function createSkeletonGenerator(): CaseGenerator<Json> {
  const actor = { enum: ACTORS };
  const properties = { from: actor, to: actor, spender: actor };
  const parties = { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
  const names = METHODS.filter((method) => getParameters(method).length > 0).map(getExportedName);
  const methods = Object.fromEntries(names.map((name) => [name, [parties]]));
  const context = { suite: "vectors", keyPath: "sequences", directory: "." };
  return createSequenceSource({ methods, maxCalls: MAX_GENERATED_CALLS }, context).generator;
}

class TokenSequenceBuilder {
  private readonly random: Random;
  private readonly maxEntryTtl: number;
  private readonly amountGenerator: AmountGenerator;
  private readonly advanceProbability: number;
  private state: ScenarioState;
  private previousAmount = 1n;

  constructor(random: Random, maxEntryTtl: number) {
    this.random = random;
    this.maxEntryTtl = maxEntryTtl;
    this.amountGenerator = random.nextBoolean(0.5)
      ? () => generateSmallInteger(random, 1, 20)
      : random.pickItem(UNSIGNED_AMOUNT_GENERATORS);
    this.advanceProbability = random.pickItem([0, 0.1, 0.25, 0.5]);
    this.state = { ledger: generateLedgerSequence(random, maxEntryTtl), balances: {}, allowances: [] };
  }

  buildSequence(skeleton: CallSequence): TokenSequence {
    const initialState = this.generateInitialState();
    this.state = initialState;
    const calls: TokenCall[] = [];
    for (const { method, arguments: args } of skeleton.calls) {
      // The engine may replace a party with a reference to an earlier result. Token calls have no results, so use a
      // random actor.
      const parties = Object.entries(args[0] as object).map(([name, actor]) => [
        name,
        ACTORS.includes(actor) ? actor : this.random.pickItem(ACTORS),
      ]);
      const execution = executeStep(
        this.generateStep(METHODS_BY_NAME.get(method) as Method, Object.fromEntries(parties)),
      );
      if (!execution) continue;
      calls.push(toTokenCall(execution.scenario));
      this.state = getFinalState(execution);
    }
    return { constructorArguments: [initialState], calls };
  }

  /** Generates an amount small enough that the sum of all balances, and the sum of all allowances, fit i128. */
  private generateAmount(): bigint {
    const [amount, maxAmount] = [this.amountGenerator(this.random), I128_MAX / BigInt(ACTORS.length ** 2)];
    return amount < maxAmount ? amount : maxAmount;
  }

  private generateExpiry(ledger: number): number {
    return Math.min(ledger + this.random.pickItem(ALLOWANCE_LIFETIMES), getMaxExpiry(ledger, this.maxEntryTtl));
  }

  private generateInitialState(): ScenarioState {
    const { random } = this;
    const { ledger } = this.state;
    const holders = ACTORS.filter(() => random.nextBoolean(0.8));
    const pairs = ACTORS.flatMap((from) => ACTORS.map((spender) => ({ from, spender })));
    return {
      ledger,
      balances: Object.fromEntries(holders.map((name) => [name, String(this.generateAmount())])),
      allowances: pairs
        .filter(({ from, spender }) => random.nextBoolean(from === spender ? 0.05 : 0.25))
        .map((pair) => ({
          ...pair,
          amount: String(this.generateAmount()),
          live_until_ledger: this.generateExpiry(ledger),
        })),
    };
  }

  /**
   * Returns the current ledger, the ledger after a fixed gap, the last ledger of an allowance, or the ledger after
   * that.
   */
  private generateLedger(): number {
    const { random, state, maxEntryTtl } = this;
    if (!random.nextBoolean(this.advanceProbability)) return state.ledger;
    const expiries = state.allowances
      .map((entry) => entry.live_until_ledger as number)
      .filter((expiry) => expiry >= state.ledger);
    const expiry = random.nextBoolean(0.5) ? Math.min(...expiries) : random.pickItem(expiries);
    const ledger =
      expiries.length > 0 && random.nextBoolean(0.65)
        ? expiry + random.nextIntBelow(2)
        : state.ledger + random.pickItem(LEDGER_GAPS);
    return Math.min(ledger, getMaxLedgerSequence(maxEntryTtl));
  }

  /** If `method` has a spender, usually returns an existing allowance, most often the last one written. */
  private pickAllowance(method: Method): Allowance | undefined {
    const { random, state } = this;
    if (!hasParameter(method, "spender") || !random.nextBoolean(method === "approve" ? 0.7 : 0.9)) return undefined;
    return random.nextBoolean(0.6) ? state.allowances.at(-1) : random.pickItem(state.allowances);
  }

  private generateCallAmount(method: Method, ledger: number, { from, spender }: Parties): bigint {
    const { random, previousAmount } = this;
    const state = toModelState({ ...this.state, ledger });
    const [balance, allowance] = [getBalance(state, from), getAllowance(state, from, spender)];
    if (method === "approve")
      return random.pickItem([
        0n,
        1n,
        balance,
        allowance,
        allowance + 1n,
        previousAmount,
        this.generateAmount(),
        this.generateAmount(),
      ]);
    const limit = hasParameter(method, "spender") && allowance < balance ? allowance : balance;
    return random.pickItem([
      0n,
      1n,
      1n,
      1n,
      limit / 3n,
      limit / 2n,
      limit / 2n,
      limit,
      limit,
      limit - 1n,
      limit + 1n,
      previousAmount,
    ]);
  }

  private generateStep(method: Method, skeletonParties: Parties): Scenario {
    const { random } = this;
    const ledger = this.generateLedger();
    const entry = this.pickAllowance(method);
    const parties = entry ? { ...skeletonParties, from: entry.from, spender: entry.spender } : skeletonParties;
    const step = { ...this.state, method, ledger, args: { ...parties, id: parties.from }, signers: [] };
    if (!hasParameter(method, "amount")) return step;
    const amount = this.generateCallAmount(method, ledger, parties);
    this.previousAmount = amount;
    const signer = method.endsWith("-from") ? parties.spender : parties.from;
    const expiry = random.nextBoolean(0.8) ? this.generateExpiry(ledger) : (entry?.live_until_ledger ?? ledger - 1);
    return {
      ...step,
      args: { ...parties, amount: String(amount), live_until_ledger: expiry },
      signers: random.nextBoolean(0.6) ? [signer] : generateSigners(random, signer, ACTORS),
    };
  }
}

let skeletonGenerator: CaseGenerator<Json> | undefined;

/** Returns a function that generates sequences within the limits of a Soroban host with `maxEntryTtl`. */
export function createSequenceBatch(request: BatchRequest, maxEntryTtl: number): () => TokenSequence {
  skeletonGenerator ??= createSkeletonGenerator();
  const generateSkeleton = skeletonGenerator.createBatch({ ...request, mode: "valid" });
  return () => {
    for (;;) {
      const sequence = new TokenSequenceBuilder(request.random, maxEntryTtl).buildSequence(
        generateSkeleton().case as CallSequence,
      );
      if (sequence.calls.length > 0) return sequence;
    }
  };
}
