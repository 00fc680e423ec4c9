/** Builds a predicates case. The worlds are generated first, so that expressions can depend on their contents. */
import { createScope, evaluateExpr, isAbort } from "../../../oracles/estamora/expressions.ts";
import { evaluateModelPredicate, type ModelOutcome } from "../../../oracles/estamora/predicates.ts";
import { isI128, type ModelValue } from "../../../oracles/estamora/values.ts";
import { createInput, createRead } from "../../../src/contracts/estamora/builders.ts";
import type {
  Allowance,
  Predicate,
  PredicateCase,
  TaggedValue,
  ValueExpr,
} from "../../../src/contracts/estamora/expressions.ts";
import { U32_MAX } from "../../../src/contracts/estamora/vector.ts";
import type { Random } from "../../../src/core/random.ts";
import { type AmountGenerator, generateSmallInteger } from "../amounts.ts";

/** Generation parameters shared by one batch. */
export interface BatchOptions {
  readonly random: Random;
  readonly amountGenerators: readonly AmountGenerator[];
  readonly actors: readonly string[];
  /** The probability that a value is expressed indirectly: through an input, a view, a field or arithmetic. */
  readonly indirectionProbability: number;
}

interface MutableWorld {
  balances: Record<string, string>;
  ledger_sequence: number;
  allowances: Allowance[];
  views?: Record<string, TaggedValue>;
}

/**
 * The second set has a name inherited from `Object.prototype`. The third has pairs that concatenate to the same key.
 */
const ACTOR_SETS = [
  ["alice", "bob", "carol"],
  ["alice", "constructor", "true"],
  ["ab", "cd-ef", "ab-cd", "ef"],
];
const LARGE_ACTOR_SET = [..."abcdefghij"].map((letter) => `holder-${letter}`);
const LEDGER_SEQUENCES = [1, 2, 10, 100, 1000, 2 ** 31, U32_MAX - 1, U32_MAX];
/**
 * Enough names for a chain up to the depth limit. They are precomputed because lookups with newly built strings are
 * slow.
 */
const INPUT_NAMES = ["amount", "from", "to", "constructor", "spender", "id"].concat(
  Array.from({ length: 18 }, (_, index) => `input_${index + 6}`),
);
const VIEW_NAMES = ["decimals", "symbol", "constructor", "total_supply", "name"];

/** `LARGE_ACTOR_SET` is picked rarely because it enlarges every case in the batch. */
export function pickActors(random: Random): readonly string[] {
  return random.nextBoolean(0.05) ? LARGE_ACTOR_SET : random.pickItem([ACTOR_SETS[0], ...ACTOR_SETS]);
}

function copyWorld({ balances, ledger_sequence, allowances }: MutableWorld): MutableWorld {
  return { balances, ledger_sequence, allowances: [...allowances] };
}

function setView(world: MutableWorld, name: string, value: TaggedValue | undefined): void {
  if (value === undefined) return;
  world.views ??= {};
  world.views[name] = value;
}

export class PredicateCaseBuilder {
  readonly random: Random;
  readonly before: MutableWorld;
  readonly after: MutableWorld;
  readonly inputs: Record<string, ValueExpr> = {};
  member?: TaggedValue;
  private inputCount = 0;
  private viewCount = 0;
  readonly options: BatchOptions;

  /** Copies the worlds of `base` if provided, which is several times faster than generating new ones. */
  constructor(options: BatchOptions, base?: PredicateCaseBuilder) {
    this.options = options;
    this.random = options.random;
    if (base) {
      this.before = copyWorld(base.before);
      this.after = copyWorld(base.after);
      return;
    }
    const ledger = this.random.pickItem(LEDGER_SEQUENCES);
    this.before = { balances: {}, ledger_sequence: ledger, allowances: [] };
    this.after = { balances: {}, ledger_sequence: ledger, allowances: [] };
    this.initializeBalances();
    for (let count = this.random.nextIntBelow(options.actors.length); count > 0; count--)
      this.addAllowance(this.generateExpiry());
  }

  generateAmount(): bigint {
    return this.random.pickItem(this.options.amountGenerators)(this.random);
  }

  /** Generates the value of `amount` after a call. */
  generateAmountAfter(amount: bigint): bigint {
    const { random } = this;
    if (random.nextBoolean(0.3)) return amount;
    const changedAmount = random.nextBoolean(0.6)
      ? amount + generateSmallInteger(random, -2, 2)
      : this.generateAmount();
    return isI128(changedAmount) ? changedAmount : amount;
  }

  pickActor(): string {
    return this.random.pickItem(this.options.actors);
  }

  /** Adds an allowance to both worlds, replacing any existing one for the same pair. */
  addAllowance(
    liveUntil: number | undefined,
    amount = this.generateAmount(),
    amountAfter = this.generateAmountAfter(amount),
  ): Allowance {
    const from = this.pickActor();
    const spender = this.pickActor();
    const createEntry = (value: bigint): Allowance =>
      liveUntil === undefined
        ? { from, spender, amount: String(value) }
        : { from, spender, amount: String(value), live_until_ledger: liveUntil };
    const existingIndex = this.after.allowances.findIndex((entry) => entry.from === from && entry.spender === spender);
    const index = existingIndex === -1 ? this.after.allowances.length : existingIndex;
    this.before.allowances[index] = createEntry(amount);
    this.after.allowances[index] = createEntry(amountAfter);
    return this.after.allowances[index];
  }

  /** Defines a new input. `definition` may refer to the input itself. */
  defineInput(definition: ValueExpr | ((self: ValueExpr) => ValueExpr)): ValueExpr {
    const name = INPUT_NAMES[this.inputCount] ?? `input_${this.inputCount}`;
    this.inputCount++;
    this.inputs[name] = typeof definition === "function" ? definition(createInput(name)) : definition;
    return createInput(name);
  }

  /** Defines a new view and returns a read of it. The view is omitted from a world whose value is undefined. */
  defineView(before: TaggedValue | undefined, after: TaggedValue | undefined): ValueExpr {
    const name = VIEW_NAMES[this.viewCount] ?? `view_${this.viewCount}`;
    this.viewCount++;
    setView(this.before, name, before);
    setView(this.after, name, after);
    return createRead(name);
  }

  /** Returns the value of `expr` in `world`, or undefined if evaluation ends in an error. */
  getModelValue(expr: ValueExpr, world = this.after): ModelValue | undefined {
    const result = evaluateExpr(expr, createScope(this, world));
    return isAbort(result) ? undefined : result;
  }

  getOutcome(predicate: Predicate): ModelOutcome["type"] {
    return evaluateModelPredicate(predicate, createScope(this)).type;
  }

  buildCase(predicate: Predicate): PredicateCase {
    const { inputs, before, after, member } = this;
    return member === undefined ? { predicate, inputs, before, after } : { predicate, inputs, before, after, member };
  }

  /** The before world always has at least one balance, because runners disagree on the sum of an empty set there. */
  private initializeBalances(): void {
    const { random, options } = this;
    const first = random.nextIntBelow(options.actors.length);
    const count = random.nextIntBetween(1, options.actors.length);
    for (let index = 0; index < count; index++) {
      const name = options.actors[(first + index) % options.actors.length];
      const amount = this.generateAmount();
      if (index === 0 || random.nextBoolean(0.9)) this.before.balances[name] = String(amount);
      if (random.nextBoolean(0.95)) this.after.balances[name] = String(this.generateAmountAfter(amount));
    }
  }

  private generateExpiry(): number | undefined {
    const { random } = this;
    if (random.nextBoolean(0.25)) return undefined;
    if (random.nextBoolean(0.2)) return random.pickItem([0, 9, U32_MAX]);
    return Math.min(this.after.ledger_sequence + random.nextIntBetween(-1, 1), U32_MAX);
  }
}
