import type { Numeric } from "../../../oracles/json-schema/node.ts";
import { toDecimal } from "../../../oracles/json-schema/values.ts";
import { computeGcd, getAdjacentDouble } from "../../../src/core/numbers.ts";
import { Random } from "../../../src/core/random.ts";
import type { Conjunction } from "../conjunction.ts";
import { type FieldState, GenerationContext, type ValueGenerator } from "../context.ts";
import { satisfiesAllRules } from "../logic/evaluate.ts";
import { type Atom, FRACTION, INTEGER, NUMBER, type Rule, type RuleOfKind, requireType } from "../logic/rule.ts";
import { deriveNumber } from "./derived.ts";
import { type NumberRange, pickStep, sampleNumber } from "./number-distributions.ts";
import { createConstantSampler, createNumberSampler, getTypicalValues } from "./typical.ts";

const MAX_ATTEMPTS = 100;
const MAX_EDGE_ATTEMPTS = 4;
/** The probability that a bounded number with typical values is a constant from the subject's source. */
const CONSTANT_PROBABILITY = 0.15;
const MAX_SCAN_STEPS = 2000;
/** Probabilities of choosing a bound of the range, and a special value such as 2^31. */
const EDGE_PROBABILITIES = {
  plain: { bound: 0, special: 0 },
  boundary: { bound: 1, special: 0.3 },
  portable: { bound: 0.1, special: 0.12 },
  adversarial: { bound: 0.2, special: 0.3 },
};
/** Maximum steps from a limit when searching for a multiple on which validators agree. */
const MAX_NEAREST_STEPS = 64;
/** Some validators treat a remainder below the single-precision epsilon as zero. */
const REMAINDER_TOLERANCE = 1.1920929e-7;

const POWER_OF_TWO_BOUNDARIES = [7, 8, 15, 16, 24, 31, 32].flatMap((bits) => [
  2 ** bits - 1,
  2 ** bits,
  -(2 ** bits),
  -(2 ** bits) - 1,
]);
const EDGE_INTEGERS = [
  0,
  0,
  1,
  -1,
  2,
  10,
  100,
  1000,
  ...POWER_OF_TWO_BOUNDARIES,
  Number.MAX_SAFE_INTEGER,
  Number.MIN_SAFE_INTEGER,
];
const EDGE_REALS = [
  0.1,
  0.2,
  0.1 + 0.2,
  0.5,
  -0.5,
  1.5,
  2.5,
  1.005,
  1 / 3,
  1e-7,
  Number.EPSILON,
  1 - 2 ** -53,
  2 ** 53,
  1e21,
];
const EXTREME_DOUBLES = [-0, Number.MIN_VALUE, 2 ** -1022, 1e-200, 1e200, Number.MAX_VALUE, -Number.MAX_VALUE];
const EDGE_NUMBERS = [...EDGE_INTEGERS, ...EDGE_REALS, ...EDGE_REALS, ...EXTREME_DOUBLES, ...EXTREME_DOUBLES];

/**
 * Returns the outermost double within the bound, both in exact arithmetic and for a validator that rounds a bigint to a
 * double.
 */
function toInclusiveBound({ side, limit, isExclusive }: RuleOfKind<"bound" | "nearest">): number {
  const isInclusiveDouble = !isExclusive && typeof limit === "number";
  const finite = Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(limit)));
  return isInclusiveDouble ? limit : getAdjacentDouble(finite, side === "min" ? 1 : -1);
}

/** The common multiples of decimal divisors. Each multiple is represented by the double that prints as that decimal. */
class Grid {
  readonly step: number;
  private readonly digits: bigint;
  private readonly exponent: number;

  constructor(divisors: readonly Numeric[]) {
    const decimals = divisors.map(toDecimal);
    this.exponent = Math.min(...decimals.map(({ exponent }) => exponent));
    this.digits = decimals
      .map(({ digits, exponent }) => digits * 10n ** BigInt(exponent - this.exponent))
      .reduce((left, right) => (left / computeGcd(left, right)) * right);
    this.step = Number(`${this.digits}e${this.exponent}`);
  }

  getMultiple(index: number): number {
    if (Number.isInteger(this.step) || !Number.isFinite(index)) return index * this.step + 0;
    return Number(`${BigInt(index) * this.digits}e${this.exponent}`);
  }

  /** Returns the first multiple at or beyond `value` in `direction` (1 or -1). */
  findNextMultiple(value: number, direction: number): number {
    const index = Math.round(value / this.step);
    const nearestMultiple = this.getMultiple(index);
    if ((nearestMultiple - value) * direction >= 0) return nearestMultiple;
    return index + direction === index ? value : this.getMultiple(index + direction);
  }
}

const INTEGER_GRID = new Grid([1]);

/** Returns true if floating-point division and remainder both agree with exact decimal arithmetic for `value`. */
function isPortableMultiple({ divisor, isMultiple }: RuleOfKind<"multiple">, value: number): boolean {
  const step = Number(divisor);
  const quotient = value / step;
  const remainder = Math.abs(value % step);
  const isWithinTolerance = Math.min(remainder, step - remainder) < REMAINDER_TOLERANCE;
  // Hyperjump tolerates a remainder just below `step` only for positive values.
  if (isWithinTolerance && value < 0 && remainder >= REMAINDER_TOLERANCE) return false;
  return Math.abs(quotient) < 2 ** 53 && Number.isInteger(quotient) === isMultiple && isWithinTolerance === isMultiple;
}

/** Returns the range of a `format` such as `int32`. No draft asserts these formats, but many validators do. */
export function getFormatRange(format: string): [number, number] {
  const bits = Number(/\d+/.exec(format));
  const [low, high] = format.startsWith("u") ? [0, 2 ** bits - 1] : [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1];
  return [Math.max(low, Number.MIN_SAFE_INTEGER), Math.min(high, Number.MAX_SAFE_INTEGER)];
}

export class NumberGenerator implements ValueGenerator {
  private low: number;
  private high: number;
  private readonly multiples: readonly RuleOfKind<"multiple">[];
  private readonly finiteBounds: readonly number[];
  private readonly grid?: Grid;
  private readonly range: NumberRange;
  /** Rules that a number within the range and on the grid may still violate. */
  private readonly checks: readonly Rule[];
  private readonly isFixed: boolean;
  private readonly sampleTypical?: (random: Random) => number;
  private readonly witness?: Numeric;
  /** False if only multiples on which validators may disagree were found. */
  private hasPortableValue = true;

  constructor(conjunction: Conjunction) {
    const getBounds = (side: string): number[] =>
      conjunction
        .getAtoms("bound")
        .filter((bound) => bound.side === side)
        .map(toInclusiveBound);
    this.low = Math.max(-Number.MAX_VALUE, ...getBounds("min"));
    this.high = Math.min(Number.MAX_VALUE, ...getBounds("max"));
    const formats = conjunction.getAtoms("format").filter(({ types }) => types === NUMBER);
    for (const [low, high] of formats.map(({ name }) => getFormatRange(name))) {
      if (low <= this.high && high >= this.low)
        [this.low, this.high] = [Math.max(low, this.low), Math.min(high, this.high)];
    }
    this.finiteBounds = [this.low, this.high].filter((bound) => Math.abs(bound) < Number.MAX_VALUE);
    this.multiples = conjunction.getAtoms("multiple");
    const divisors = this.multiples.filter(({ isMultiple }) => isMultiple).map(({ divisor }) => divisor);
    const isInteger = !(conjunction.types & FRACTION) || (formats.length > 0 && (conjunction.types & INTEGER) !== 0);
    if (divisors.length > 0 || isInteger) this.grid = new Grid(isInteger ? [...divisors, 1] : divisors);
    this.range = { low: this.low, high: this.high, step: this.grid?.step, isBounded: this.finiteBounds.length === 2 };
    this.checks = [
      ...this.multiples,
      ...conjunction.getAtoms("enum"),
      ...(conjunction.types & INTEGER ? [] : [requireType(FRACTION)]),
    ];
    const typical = getTypicalValues(conjunction);
    this.sampleTypical = typical && (this.range.isBounded ? createConstantSampler : createNumberSampler)(typical);
    const [nearest] = conjunction.getAtoms("nearest");
    this.isFixed = nearest !== undefined;
    const exact = findBigIntLimit(nearest ? [nearest] : conjunction.getAtoms("bound"), conjunction);
    this.witness = nearest ? (exact ?? this.findNearestValue(nearest)) : (this.findWitness() ?? exact);
  }

  getMinHeight(): number {
    return this.witness === undefined ? Infinity : 0;
  }

  generateValue(context: GenerationContext, sizeBudget: number, fieldState: FieldState): Numeric | undefined {
    if (this.isFixed) return this.witness;
    const preferredValue = this.roundValueToGrid(
      this.deriveRelatedNumber(context, fieldState) ??
        this.pickTypicalValue(context) ??
        sampleNumber(fieldState.distribution, this.range, context.random),
    );
    return this.isAllowedNumber(preferredValue, this.requiresPortableValue(context))
      ? preferredValue
      : (this.constructNumber(context, sizeBudget) ?? this.witness);
  }

  private pickTypicalValue({ random }: GenerationContext): number | undefined {
    if (!this.sampleTypical || (this.range.isBounded && !random.nextBoolean(CONSTANT_PROBABILITY))) return undefined;
    const value = this.sampleTypical(random);
    if (value >= this.low && value <= this.high) return value;
    if (this.range.isBounded) return undefined;
    // Reflects the value into a range with one bound.
    return value < this.low ? this.low + Math.abs(value) : this.high - Math.abs(value);
  }

  private requiresPortableValue({ profile }: GenerationContext): boolean {
    return this.hasPortableValue && profile !== "adversarial";
  }

  private deriveRelatedNumber(context: GenerationContext, { lastValue }: FieldState): number | undefined {
    const { random, numbers } = context;
    const { reuseProbability } = context.config;
    if (numbers.length === 0 || !random.nextBoolean(reuseProbability)) return undefined;
    const value =
      typeof lastValue === "number" && random.nextBoolean(0.5)
        ? lastValue
        : (context.pickRecentValue(numbers) as number);
    return deriveNumber(value, context.pickRecentValue(numbers) as number, pickStep(this.range, random), random);
  }

  private findWitness(): number | undefined {
    if (this.low > this.high) return undefined;
    const context = new GenerationContext(new Random(0), "portable");
    const portableValue = this.constructNumber(context);
    this.hasPortableValue = portableValue !== undefined;
    return portableValue ?? this.constructNumber(context) ?? this.scanGrid();
  }

  /** Scans the grid from the bound nearer to zero, for sparse solutions that random sampling misses. */
  private scanGrid(): number | undefined {
    const { grid, low, high } = this;
    const direction = Math.abs(low) <= Math.abs(high) ? 1 : -1;
    let value = direction === 1 ? low : high;
    for (let stepCount = 0; grid && stepCount < MAX_SCAN_STEPS && value >= low && value <= high; stepCount++) {
      value = grid.findNextMultiple(value, direction);
      if (this.isAllowedNumber(value, false)) return value;
      value = getAdjacentDouble(value, direction);
    }
    return undefined;
  }

  private constructNumber(context: GenerationContext, sizeBudget = 0): number | undefined {
    const mustBePortable = this.requiresPortableValue(context);
    if (
      this.range.isBounded &&
      context.config.uniformProbability > 0 &&
      context.random.nextBoolean(context.config.uniformProbability)
    ) {
      const value = this.roundValueToGrid(this.low + context.random.nextFloat() * (this.high - this.low));
      if (this.isAllowedNumber(value, mustBePortable)) return value;
    }
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const value = this.roundValueToGrid(
        (attempt < MAX_EDGE_ATTEMPTS ? this.pickEdgeValue(context) : undefined) ??
          this.sampleCandidate(context, sizeBudget),
      );
      if (this.isAllowedNumber(value, mustBePortable)) return value;
      if (!context.consumeRetry()) break;
    }
    return undefined;
  }

  private isAllowedNumber(value: number, mustBePortable: boolean): boolean {
    if (!(value >= this.low && value <= this.high)) return false;
    if (mustBePortable) for (const multiple of this.multiples) if (!isPortableMultiple(multiple, value)) return false;
    return satisfiesAllRules(this.checks, value);
  }

  private roundValueToGrid(value: number): number {
    if (this.grid === undefined || !(value >= this.low && value <= this.high)) return value;
    const roundedUp = this.grid.findNextMultiple(value, 1);
    return roundedUp <= this.high ? roundedUp : this.grid.findNextMultiple(value, -1);
  }

  private pickEdgeValue({ random, profile }: GenerationContext): number | undefined {
    const { bound, special } = EDGE_PROBABILITIES[profile];
    if (this.finiteBounds.length > 0 && random.nextBoolean(bound)) return random.pickItem(this.finiteBounds);
    const edgeValue = random.nextBoolean(special)
      ? random.pickItem(this.grid ? EDGE_INTEGERS : EDGE_NUMBERS)
      : Number.NaN;
    return edgeValue >= this.low && edgeValue <= this.high ? edgeValue : undefined;
  }

  private sampleCandidate({ random, profile }: GenerationContext, sizeBudget: number): number {
    const { low, high, grid } = this;
    const step = grid?.step ?? 1;
    const scaleIndex = random.nextIntBelow(profile === "plain" ? 6 : 7);
    // Sample around the allowed value nearest to zero, at a scale between a few steps and the full range.
    const origin = Math.min(high, Math.max(low, 0));
    const scale = scaleIndex < 3 ? 10 : scaleIndex < 6 ? Math.max(1000, sizeBudget) : 2 ** random.nextIntBetween(1, 52);
    const radius = Math.max(step, Math.abs(origin) * 2 ** -50) * scale;
    const isUniform = scaleIndex >= 3 && high - low < step * 1e4;
    const from = (isUniform ? low : Math.max(low, origin - radius)) - (grid ? step : 0);
    const to = isUniform ? high : Math.min(high, origin + radius);
    const value = Math.min(high, Math.max(low, from + random.nextFloat() * (to - from)));
    if (grid) return value;
    const precision = random.pickItem([1, 1, 10, 100, 0]);
    const roundedValue = Math.round(value * precision) / precision + 0;
    return roundedValue >= low && roundedValue <= high ? roundedValue : value;
  }

  private findNearestValue(nearest: RuleOfKind<"nearest">): number | undefined {
    const direction = nearest.side === "min" ? 1 : -1;
    const grid = this.grid ?? (Math.abs(Number(nearest.limit)) >= 2 ** 53 ? INTEGER_GRID : undefined);
    const candidates: number[] = [];
    for (let value = toInclusiveBound(nearest); candidates.length < MAX_NEAREST_STEPS && Number.isFinite(value);) {
      candidates.push(grid ? grid.findNextMultiple(value, direction) : value);
      value = getAdjacentDouble(candidates[candidates.length - 1], direction);
    }
    // A tighter bound makes this limit unreachable.
    if (!(candidates[0] >= this.low && candidates[0] <= this.high)) return undefined;
    return (
      candidates.find((value) => this.isAllowedNumber(value, true)) ??
      candidates.find((value) => this.isAllowedNumber(value, false))
    );
  }
}

/** Returns an inclusive bigint limit that satisfies `conjunction`, if there is one. No double represents it exactly. */
function findBigIntLimit(
  bounds: readonly RuleOfKind<"bound" | "nearest">[],
  conjunction: Conjunction,
): Numeric | undefined {
  const atoms: readonly Atom[] = conjunction.atoms;
  const isValidBigInt = ({ limit, isExclusive }: RuleOfKind<"bound" | "nearest">): boolean =>
    typeof limit === "bigint" && !isExclusive && (conjunction.types & INTEGER) !== 0 && satisfiesAllRules(atoms, limit);
  return bounds.find(isValidBigInt)?.limit;
}
