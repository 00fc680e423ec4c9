/**
 * Records and replays the integers that an arbitrary requests from fast-check's `Random`. Shrinking that sequence also
 * works through `map`, `chain` and `filter`, where fast-check's own shrinker stops at a local minimum.
 */
import { createRequire } from "node:module";
import type * as fc from "fast-check";
import { xorshift128plusFromState } from "pure-rand/generator/xorshift128plus";

/**
 * Stores the chosen integers instead of raw bits, so that a choice keeps its meaning when deleting an adjacent one
 * changes its range.
 */
export type ChoiceSequence = (number | bigint)[];

/**
 * Maximum reads past the end of a sequence, which return the value nearest zero. A filter that rejects the resulting
 * value would otherwise loop forever.
 */
const OVERRUN_MAX = 1000;

/** Returns the choice at `position`, from `min` to `max`. */
type ChoiceProvider = (position: number, min: number | bigint, max: number | bigint) => number | bigint;

let library: typeof fc | undefined;
let ObservedRandom: (new (provideChoice: ChoiceProvider) => fc.Random) | undefined;

/** Loads fast-check on first use, because most suites have no arbitrary. */
function loadFastCheck(): typeof fc {
  library ??= createRequire(import.meta.url)("fast-check") as typeof fc;
  return library;
}

/** `state` has four 32-bit integers. */
export function createRandom(state: readonly number[]): fc.Random {
  return new (loadFastCheck().Random)(xorshift128plusFromState(state));
}

function createObservedRandom(provideChoice: ChoiceProvider): fc.Random {
  ObservedRandom ??= class Observed extends loadFastCheck().Random {
    private position: number;
    private readonly provideChoice: ChoiceProvider;

    constructor(provideChoice: ChoiceProvider, position = 0) {
      super(xorshift128plusFromState([1, 0, 0, position]));
      this.provideChoice = provideChoice;
      this.position = position;
    }

    override clone(): fc.Random {
      return new Observed(this.provideChoice, this.position);
    }

    override nextInt(min: number, max: number): number {
      return Number(this.provideChoice(this.position++, min, max));
    }

    override nextBigInt(min: bigint, max: bigint): bigint {
      return BigInt(this.provideChoice(this.position++, min, max));
    }
  };
  return new ObservedRandom(provideChoice);
}

/**
 * Maps `choice` into [`min`, `max`]. A choice between zero and the range is clamped to the nearest bound; any other
 * wraps around.
 */
function fitChoiceToRange(choice: bigint, min: bigint, max: bigint): bigint {
  if (choice < min) return choice >= 0n ? min : min + ((min - choice) % (max - min + 1n));
  if (choice > max) return choice <= 0n ? max : min + ((choice - min) % (max - min + 1n));
  return choice;
}

/** Returns the choices with which `arbitrary` generates its value from `random`. */
export function recordChoices(arbitrary: fc.Arbitrary<unknown>, random: fc.Random, biasFactor: number): ChoiceSequence {
  const choices: ChoiceSequence = [];
  const provideChoice: ChoiceProvider = (position, min, max) => {
    // A cloned `Random` revisits the same positions, and must return the same choices.
    choices[position] ??=
      typeof min === "bigint" ? random.nextBigInt(min, max as bigint) : random.nextInt(min, max as number);
    return choices[position];
  };
  arbitrary.generate(createObservedRandom(provideChoice), biasFactor);
  return choices;
}

/**
 * Generates a value from `choices`. `usedChoices` differs from them where a choice was out of range, missing or unused.
 * Throws if the sequence is far too short, or if the arbitrary throws.
 */
export function replayChoices(
  arbitrary: fc.Arbitrary<unknown>,
  choices: ChoiceSequence,
  biasFactor: number,
): { readonly value: unknown; readonly usedChoices: ChoiceSequence } {
  const usedChoices: ChoiceSequence = [];
  const provideChoice: ChoiceProvider = (position, min, max) => {
    if (position > choices.length + OVERRUN_MAX) throw new RangeError("The choice sequence is too short");
    const choice = choices[position] ?? 0;
    const fitted = choice >= min && choice <= max ? choice : fitChoiceToRange(BigInt(choice), BigInt(min), BigInt(max));
    usedChoices[position] = typeof min === "bigint" ? BigInt(fitted) : Number(fitted);
    return usedChoices[position];
  };
  return { value: arbitrary.generate(createObservedRandom(provideChoice), biasFactor).value, usedChoices };
}
