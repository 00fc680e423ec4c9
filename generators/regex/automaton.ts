/** A nondeterministic finite automaton for a language, with random walks that produce strings of a target length. */

import { BoundedCache } from "../../src/core/cache.ts";
import type { Random } from "../../src/core/random.ts";
import { ASCII_IN_ORDER, getCharacterRank } from "../../src/shrink/alphabet.ts";
import {
  type CharPool,
  type CharSet,
  createCharPool,
  hasCodePoint,
  intersectSets,
  subtractSets,
  UNICODE_SCALARS,
  unionSets,
} from "./char-set.ts";
import { StringBuilder } from "./string-builder.ts";
import {
  advanceLookbehindState,
  createLookbehindState,
  deriveTerm,
  getFirstSets,
  getStateKey,
  type LookbehindState,
  MATCH_ALL,
  splitAlternatives,
  type Term,
} from "./terms.ts";

export interface Language {
  readonly term: Term;
  readonly trackers: readonly Term[];
}

/**
 * The state limit for each of the two search phases. Further states are not explored, which omits strings but never
 * adds invalid ones.
 */
const MAX_STATES_PER_PHASE = 6000;
const MAX_DISCOVERED_STATES = 100_000;
/** Maximum size (states times characters) of the table for exact-length sampling. */
const MAX_TABLE_CELLS = 2e7;
/** When a walk exceeds `targetLength` by this many characters, it takes the shortest path to an accepting state. */
const MAX_OVERSHOOT = 12;
/**
 * The weight of a self-loop relative to each other edge, so that the first loop generates a comparable share of the
 * string.
 */
const LOOP_WEIGHT = 4;
const MAX_PREFIX_STATES = 8;
/** Represents infinity as a V8 small integer. */
export const UNBOUNDED = 2 ** 29;

interface Edge extends CharPool {
  readonly target: State;
  readonly set: CharSet;
}

interface State {
  readonly index: number;
  readonly isAccepting: boolean;
  edges: Edge[];
  /** Set if a walk has exactly one way to continue and needs no length check. */
  onlyEdge: Edge | undefined;
  readonly predecessors: State[];
  /** Minimum and maximum number of characters from this state to an accepting state. */
  minLength: number;
  maxLength: number;
}

export interface SampleOptions {
  readonly min: number;
  readonly max: number;
  /** The walk stops at the first accepting state at or after this length. */
  readonly targetLength: number;
  /** Probability of a special character, in units of 1/256. */
  readonly specialCharWeight: number;
  /** If set, the walk avoids these characters if possible, and adds the characters that it emits. */
  readonly usedChars?: Set<number>;
  /** The walk consumes as much of this string as possible, then continues randomly. */
  readonly prefix?: string;
  /** If set, the walk uses these characters if possible, and otherwise one of two per edge. */
  readonly preferredChars?: readonly number[];
}

/** The possible states after `length` characters, which occupy the string builder up to index `end`. */
interface WalkPosition {
  readonly states: readonly State[];
  readonly length: number;
  readonly end: number;
}

function partitionAlphabet(sets: Iterable<CharSet>): CharSet[] {
  let charClasses = [UNICODE_SCALARS];
  for (const set of sets) {
    charClasses = charClasses
      .flatMap((charClass) => [intersectSets(charClass, set), subtractSets(charClass, set)])
      .filter((charClass) => charClass.length > 0);
  }
  return charClasses;
}

/**
 * Iterates the growing array `discovered` breadth first. Past `MAX_STATES_PER_PHASE` it switches to depth first, which
 * is more likely to reach an accepting state.
 */
function* iterateDiscoveredItems<Item>(discovered: readonly Item[]): Generator<Item> {
  let nextIndex = 0;
  while (nextIndex < discovered.length && discovered.length <= MAX_STATES_PER_PHASE) yield discovered[nextIndex++];
  const stack: Item[] = [];
  for (let stepCount = 0; stepCount < MAX_STATES_PER_PHASE && discovered.length < MAX_DISCOVERED_STATES; stepCount++) {
    while (nextIndex < discovered.length) stack.push(discovered[nextIndex++]);
    if (stack.length === 0) return;
    yield stack.pop() as Item;
  }
}

function buildStates({ term, trackers }: Language): State[] {
  const discovered: { state: State; term: Term; lookbehindState: LookbehindState }[] = [];
  const states = new BoundedCache<State>();
  const charPools = new BoundedCache<CharPool>();
  const partitions = new BoundedCache<CharSet[]>();
  const getState = (term: Term, lookbehindState: LookbehindState): State =>
    states.getOrCompute(getStateKey(term, lookbehindState), () => {
      const isAccepting = deriveTerm(term, lookbehindState) === MATCH_ALL;
      const state = {
        index: discovered.length,
        isAccepting,
        edges: [],
        onlyEdge: undefined,
        predecessors: [],
        minLength: UNBOUNDED,
        maxLength: 0,
      };
      discovered.push({ state, term, lookbehindState });
      return state;
    });
  getState(term, createLookbehindState(trackers));
  for (const { state, term, lookbehindState } of iterateDiscoveredItems(discovered)) {
    const sets = [...getFirstSets([term, ...lookbehindState.values()])];
    const transitions = new Map<State, CharSet>();
    for (const charClass of partitions.getOrCompute(sets.join(" "), () => partitionAlphabet(sets))) {
      const nextLookbehindState = advanceLookbehindState(lookbehindState, charClass[0]);
      for (const alternative of splitAlternatives(deriveTerm(term, lookbehindState, charClass[0]))) {
        const target = getState(alternative, nextLookbehindState);
        transitions.set(target, unionSets(transitions.get(target) ?? [], charClass));
      }
    }
    for (const [target, set] of transitions) {
      const { commonChars, specialChars } = charPools.getOrCompute(String(set), () => createCharPool(set));
      state.edges.push({ target, set, commonChars, specialChars });
      target.predecessors.push(state);
    }
  }
  return discovered.map(({ state }) => state);
}

/** Computes `minLength` and `maxLength`, and removes edges to states that cannot reach an accepting state. */
function computeDistances(states: readonly State[]): void {
  const liveStates = states.filter((state) => state.isAccepting);
  for (const state of liveStates) state.minLength = 0;
  for (const state of liveStates) {
    for (const predecessor of state.predecessors) {
      if (predecessor.minLength < UNBOUNDED) continue;
      predecessor.minLength = state.minLength + 1;
      liveStates.push(predecessor);
    }
  }
  for (const state of states) state.edges = state.edges.filter(({ target }) => target.minLength < UNBOUNDED);
  const pendingEdgeCounts = states.map((state) => state.edges.length);
  const finishedStates = liveStates.filter((state) => state.edges.length === 0);
  for (const state of finishedStates) {
    for (const predecessor of state.predecessors) {
      predecessor.maxLength = Math.max(predecessor.maxLength, state.maxLength + 1);
      if (--pendingEdgeCounts[predecessor.index] === 0) finishedStates.push(predecessor);
    }
  }
  for (const state of liveStates) {
    if (pendingEdgeCounts[state.index] > 0) state.maxLength = UNBOUNDED;
    if (state.edges.length === 1 && (!state.isAccepting || state.edges[0].target.isAccepting))
      state.onlyEdge = state.edges[0];
    const loop = state.edges.length > 1 && state.edges.find(({ target }) => target === state);
    if (loop) state.edges.push(...Array<Edge>(LOOP_WEIGHT - 1).fill(loop));
  }
}

function pickChar(edge: Edge, bits: number, specialCharWeight: number): number {
  const chars = (bits & 0xff) < specialCharWeight ? edge.specialChars : edge.commonChars;
  return chars[(((bits >>> 8) & 0xfff) * chars.length) >>> 12];
}

function pickPreferredChar({ set, commonChars }: Edge, bits: number, preferredChars: readonly number[]): number {
  const codePoint = preferredChars[(((bits >>> 8) & 0xfff) * preferredChars.length) >>> 12];
  return hasCodePoint(set, codePoint) ? codePoint : commonChars[bits & 1 ? 0 : Math.min(1, commonChars.length - 1)];
}

function pickUnusedChar({ commonChars }: Edge, random: Random, usedChars: Set<number>): number {
  const unusedChars = commonChars.filter((codePoint) => !usedChars.has(codePoint));
  const codePoint = random.pickItem(unusedChars.length > 0 ? unusedChars : commonChars);
  usedChars.add(codePoint);
  return codePoint;
}

/**
 * Returns the first edge, cyclically from `startIndex`, after which the walk can accept in `minRemaining` to
 * `maxRemaining` characters.
 */
function findEdgeInRange(
  edges: readonly Edge[],
  startIndex: number,
  minRemaining: number,
  maxRemaining: number,
): Edge | undefined {
  for (
    let checkedCount = 0, index = startIndex;
    checkedCount < edges.length;
    checkedCount++, index = index + 1 === edges.length ? 0 : index + 1
  ) {
    const { target } = edges[index];
    if (target.minLength <= maxRemaining && target.maxLength >= minRemaining) return edges[index];
  }
  return undefined;
}

function getSimplestChar(set: CharSet): number {
  return ASCII_IN_ORDER.find((char) => hasCodePoint(set, char.charCodeAt(0)))?.charCodeAt(0) ?? set[0];
}

const stringBuilder = new StringBuilder();

export class Automaton {
  readonly minLength: number;
  readonly maxLength: number;
  private readonly states: readonly State[];
  private readonly initialPosition: WalkPosition;
  /** `acceptanceTable[n][s]` is 1 if a string of exactly `n` characters leads from state `s` to an accepting state. */
  private readonly acceptanceTable: Uint8Array[] = [];

  constructor(language: Language) {
    this.states = buildStates(language);
    computeDistances(this.states);
    this.initialPosition = { states: [this.states[0]], length: 0, end: 0 };
    this.minLength = this.states[0].minLength;
    this.maxLength = this.states[0].maxLength;
  }

  /**
   * Returns a string of the language with a length in [`options.min`, `options.max`], or undefined if there is none.
   */
  sampleString(random: Random, options: SampleOptions): string | undefined {
    if (this.minLength === UNBOUNDED || this.minLength > options.max || this.maxLength < options.min) return undefined;
    return this.sampleStringByDistance(random, options) ?? this.sampleStringOfExactLength(random, options);
  }

  /** Returns the first string of the language in shrink order with a length in [`min`, `max`], if there is one. */
  findSimplestString(min: number, max: number): string | undefined {
    const lengthLimit = Math.min(max, this.maxLength, Math.floor(MAX_TABLE_CELLS / this.states.length));
    let length = Math.max(min, this.minLength);
    while (length <= lengthLimit && !this.getAcceptanceRow(length)[0]) length++;
    if (length > lengthLimit) return undefined;
    let result = "";
    for (let states = new Set([this.states[0]]); length > 0; length--) {
      const acceptanceRow = this.acceptanceTable[length - 1];
      const edges = [...states].flatMap((state) => state.edges).filter(({ target }) => acceptanceRow[target.index]);
      const codePoint = edges
        .map(({ set }) => getSimplestChar(set))
        .reduce((best, candidate) => (getCharacterRank(candidate) < getCharacterRank(best) ? candidate : best));
      states = new Set(edges.filter(({ set }) => hasCodePoint(set, codePoint)).map(({ target }) => target));
      result += String.fromCodePoint(codePoint);
    }
    return result;
  }

  /** Returns the length of the longest prefix of `input` that is also a prefix of a string of the language. */
  getViablePrefixLength(input: string): number {
    return this.consumePrefix(input, UNBOUNDED).length;
  }

  /** Uses only the distance bounds, so it can fail if the possible lengths have gaps, as in `(abc)+`. */
  private sampleStringByDistance(random: Random, options: SampleOptions): string | undefined {
    const { min, max, targetLength, specialCharWeight, usedChars, prefix, preferredChars } = options;
    const position = prefix === undefined ? this.initialPosition : this.consumePrefix(prefix, max);
    let { length, end } = position;
    let state = prefix === undefined ? position.states[0] : random.pickItem(position.states);
    // One PRNG call seeds a linear congruential generator, which is sufficient for characters and several times faster.
    let lcgState = random.nextUint32() | 0;
    while (!(state.isAccepting && length >= targetLength)) {
      lcgState = (Math.imul(lcgState, 1664525) + 1013904223) | 0;
      const bits = Math.imul(lcgState ^ (lcgState >>> 16), 0x7feb352d);
      let edge = state.onlyEdge;
      // Fast path: unconstrained strings, and the suffix of many patterns, are a single self-loop.
      if (edge?.target === state && specialCharWeight === 0 && !usedChars && !preferredChars)
        return stringBuilder.buildString(
          stringBuilder.writeRandomRun(end, targetLength - length, edge.commonChars, bits),
        );
      if (edge === undefined) {
        const { edges } = state;
        const maxRemaining = length > targetLength + MAX_OVERSHOOT ? state.minLength - 1 : max - length - 1;
        edge = findEdgeInRange(edges, ((bits >>> 20) * edges.length) >>> 12, min - length - 1, maxRemaining);
        if (edge === undefined) break;
      }
      const codePoint = preferredChars
        ? pickPreferredChar(edge, bits, preferredChars)
        : pickChar(edge, bits, specialCharWeight);
      end = stringBuilder.writeCodePoint(end, usedChars ? pickUnusedChar(edge, random, usedChars) : codePoint);
      length++;
      state = edge.target;
    }
    return state.isAccepting && length >= min ? stringBuilder.buildString(end) : undefined;
  }

  /** Writes the longest viable prefix of `prefix` to the string builder, and returns the resulting position. */
  private consumePrefix(prefix: string, max: number): WalkPosition {
    let [length, end] = [0, 0];
    let states = [this.states[0]];
    for (const char of prefix) {
      const codePoint = char.codePointAt(0) as number;
      const nextStates: State[] = [];
      for (const { edges } of states) {
        for (const { set, target } of edges) {
          if (length + target.minLength < max && hasCodePoint(set, codePoint) && !nextStates.includes(target))
            nextStates.push(target);
        }
      }
      if (nextStates.length === 0) break;
      states = nextStates.length > MAX_PREFIX_STATES ? nextStates.slice(0, MAX_PREFIX_STATES) : nextStates;
      end = stringBuilder.writeCodePoint(end, codePoint);
      length++;
    }
    return { states, length, end };
  }

  private sampleStringOfExactLength(
    random: Random,
    { min, max, targetLength, specialCharWeight }: SampleOptions,
  ): string | undefined {
    const stateCount = this.states.length;
    const lengthLimit = Math.min(max, targetLength + stateCount, Math.floor(MAX_TABLE_CELLS / stateCount));
    let length = Math.min(targetLength, lengthLimit);
    while (length >= min && !this.getAcceptanceRow(length)[0]) length--;
    if (length < min) for (length = targetLength; length <= lengthLimit && !this.getAcceptanceRow(length)[0];) length++;
    if (length > lengthLimit) return undefined;
    let end = 0;
    for (let index = 0, state = this.states[0]; index < length; index++) {
      const acceptanceRow = this.acceptanceTable[length - index - 1];
      const edge = random.pickItem(state.edges.filter(({ target }) => acceptanceRow[target.index]));
      end = stringBuilder.writeCodePoint(end, pickChar(edge, random.nextUint32(), specialCharWeight));
      state = edge.target;
    }
    return stringBuilder.buildString(end);
  }

  private getAcceptanceRow(length: number): Uint8Array {
    while (this.acceptanceTable.length <= length) {
      const acceptanceRow = this.acceptanceTable.at(-1);
      const canReachAcceptingState = (state: State): boolean =>
        acceptanceRow ? state.edges.some(({ target }) => acceptanceRow[target.index] === 1) : state.isAccepting;
      this.acceptanceTable.push(Uint8Array.from(this.states.map(canReachAcceptingState), Number));
    }
    return this.acceptanceTable[length];
  }
}
