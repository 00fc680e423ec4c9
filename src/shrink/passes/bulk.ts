/** Passes that change many leaves per candidate, so that a large value does not cost one evaluation per leaf. */
import type { Json } from "../../core/json.ts";
import { computeGcd } from "../../core/numbers.ts";
import type { CandidateSearch, ShrinkState } from "../cursor.ts";
import { isNumericValue, roundToDigits, shiftDecimalPoint, toDecimal, truncateToDigits } from "../decimal.ts";
import { listNodes, mapLeaves } from "../rewrite.ts";
import { isContainer } from "../tree.ts";
import { formatIntegerAs, parseInteger } from "./integers.ts";
import { applyChangeInChunks, SMALL_COUNT, tryCandidate } from "./ranges.ts";

type LeafTransform = (leaf: Json) => Json;

const ROUNDING_DIGITS = [1, 2, 4, 8];

/** Applies `transformLeaf` in chunks, if it changes more than `SMALL_COUNT` leaves. */
function* transformLeaves(state: ShrinkState, transformLeaf: LeafTransform): CandidateSearch {
  const offsets: number[] = [];
  const transformedLeaves = listNodes(state.best).map((node, offset) => {
    const leaf = isContainer(node) ? node.value : transformLeaf(node.value);
    if (!Object.is(leaf, node.value)) offsets.push(offset);
    return leaf;
  });
  if (offsets.length <= SMALL_COUNT) return;
  yield* applyChangeInChunks({
    getCount: () => offsets.length,
    tryChange: (from, to) =>
      tryCandidate(mapLeaves(state.best, (_, offset) => transformedLeaves[offset], offsets[from], offsets[to - 1])),
  });
}

function createNumberTransform(transformNumber: (value: number) => number): LeafTransform {
  return (leaf) => (typeof leaf === "number" && leaf !== 0 && Number.isFinite(leaf) ? transformNumber(leaf) : leaf);
}

function createStringTransform(transformString: (string: string) => string): LeafTransform {
  return (leaf) => (typeof leaf === "string" && leaf !== "" ? transformString(leaf) : leaf);
}

/** Resets the leaves of each type separately, because required strings often alternate with irrelevant numbers. */
export function* resetLeaves(state: ShrinkState): CandidateSearch {
  const transforms: LeafTransform[] = [
    (leaf) => (isNumericValue(leaf) ? 0 : leaf),
    createStringTransform(() => ""),
    (leaf) => (leaf === true ? false : leaf),
    createStringTransform((string) => (parseInteger(string) === undefined ? "a" : "0")),
    createStringTransform((string) => (parseInteger(string) === undefined ? "a".repeat(string.length) : string)),
    createNumberTransform(() => 1),
    createNumberTransform(Math.sign),
  ];
  for (const transformLeaf of transforms) yield* transformLeaves(state, transformLeaf);
}

export function* roundNumbers(state: ShrinkState): CandidateSearch {
  for (const digits of ROUNDING_DIGITS) {
    // An integer is simpler only if its magnitude decreases, so it is truncated.
    const roundNumber = (value: number): number =>
      Number.isInteger(value) ? truncateToDigits(value, digits) : roundToDigits(value, digits);
    yield* transformLeaves(state, createNumberTransform(roundNumber));
  }
}

/** Applies one transform to all numbers, for bugs that depend on their ratios or their order. */
export function* scaleNumbers(state: ShrinkState): CandidateSearch {
  const root = state.best;
  const leaves = listNodes(root).map((node) => node.value);
  const numbers = leaves.filter((leaf) => typeof leaf === "number" && leaf !== 0 && Number.isFinite(leaf)) as number[];
  const integers = leaves.flatMap((leaf) => parseInteger(leaf) || []);
  const divisor = integers.reduce(computeGcd, 0n);
  const transforms: LeafTransform[] = [];
  const createIntegerTransform =
    (transformInteger: (integer: bigint) => bigint): LeafTransform =>
    (leaf) => {
      const integer = parseInteger(leaf);
      return integer === undefined ? leaf : formatIntegerAs(leaf, transformInteger(integer));
    };
  if (integers.length > 1)
    transforms.push(...[divisor, 2n].map((factor) => createIntegerTransform((integer) => integer / factor)));
  if (new Set(integers).size > 2) {
    const first = leaves.map(parseInteger).find((integer) => integer !== undefined) ?? 0n;
    transforms.push(createIntegerTransform((integer) => integer - first));
  }
  if (numbers.length > 1) {
    const { exponent } = toDecimal(numbers[0]);
    const exponentDeltas = [-exponent, -Math.trunc(exponent / 2), -Math.sign(exponent)];
    if (!numbers.every(Number.isSafeInteger))
      transforms.push(
        ...exponentDeltas.map((delta) => createNumberTransform((value) => shiftDecimalPoint(value, delta))),
      );
    transforms.push(createNumberTransform((value) => -value));
  }
  for (const transformLeaf of transforms) if (yield mapLeaves(root, transformLeaf)) return;
}
