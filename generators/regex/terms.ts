/**
 * Predicates on the remaining input, with Brzozowski derivatives. They are closed under conjunction and negation, which
 * covers lookaheads, pattern intersection and negated patterns.
 */
import { type CharSet, hasCodePoint } from "./char-set.ts";

/** Equal keys imply equal terms. Keys depend on compilation history, so they must not be used for ordering. */
export type Term = { readonly key: string } & (
  | { readonly kind: "true" | "false" | "end" }
  | { readonly kind: "char"; readonly set: CharSet; readonly next: Term }
  | { readonly kind: "and" | "or"; readonly of: readonly Term[] }
  | { readonly kind: "not"; readonly of: Term }
  | { readonly kind: "lazy"; resolveTerm(): Term }
  /** Satisfied if the consumed input matches `tracker`. */
  | { readonly kind: "lookbehind"; readonly tracker: Term }
);

/** Maps each lookbehind tracker to its derivative with respect to the consumed input. */
export type LookbehindState = ReadonlyMap<Term, Term>;

/** Derivatives with respect to one character. A string value marks a derivation in progress. */
type DerivativeCache = Map<Term, Term | "entered" | "looped">;

export const MATCH_ALL: Term = { kind: "true", key: "T" };
export const MATCH_NONE: Term = { kind: "false", key: "F" };
export const END: Term = { kind: "end", key: "$" };

/** A product with more alternatives remains one state, which is equivalent but slower to explore. */
const MAX_SPLIT_WIDTH = 32;

let termCount = 0;

export function createCharTerm(set: CharSet, next: Term): Term {
  return { kind: "char", key: String(termCount++), set, next };
}

export function createLookbehindTerm(tracker: Term): Term {
  return { kind: "lookbehind", key: String(termCount++), tracker };
}

export function createLazyTerm(buildTerm: () => Term): Term {
  let cachedTerm: Term | undefined;
  return { kind: "lazy", key: String(termCount++), resolveTerm: () => (cachedTerm ??= buildTerm()) };
}

export function negateTerm(term: Term): Term {
  if (term === MATCH_ALL) return MATCH_NONE;
  if (term === MATCH_NONE) return MATCH_ALL;
  return term.kind === "not" ? term.of : { kind: "not", key: `!${term.key}`, of: term };
}

export function joinTerms(kind: "and" | "or", terms: readonly Term[]): Term {
  const [identity, absorbing] = kind === "and" ? [MATCH_ALL, MATCH_NONE] : [MATCH_NONE, MATCH_ALL];
  if (terms.includes(absorbing)) return absorbing;
  const operands = terms.filter((term) => term !== identity);
  if (operands.length <= 1) return operands[0] ?? identity;
  const operandsByKey = new Map<string, Term>();
  for (const term of operands)
    for (const operand of term.kind === kind ? term.of : [term]) operandsByKey.set(operand.key, operand);
  const of = [...operandsByKey.values()];
  return of.length === 1 ? of[0] : { kind, key: `${kind}(${[...operandsByKey.keys()].sort()})`, of };
}

/** Returns the term for zero or more characters of `set` followed by `next`. */
export function createStarTerm(set: CharSet, next: Term): Term {
  const loop: Term = createLazyTerm(() => joinTerms("or", [next, createCharTerm(set, loop)]));
  return loop;
}

/**
 * Returns the derivative of `term` with respect to `codePoint`. If `codePoint` is undefined (end of input), returns
 * `MATCH_ALL` or `MATCH_NONE`.
 */
export function deriveTerm(
  term: Term,
  lookbehindState: LookbehindState,
  codePoint?: number,
  cache: DerivativeCache = new Map(),
): Term {
  switch (term.kind) {
    case "char":
      return codePoint !== undefined && hasCodePoint(term.set, codePoint) ? term.next : MATCH_NONE;
    case "end":
      return codePoint === undefined ? MATCH_ALL : MATCH_NONE;
    case "and":
    case "or":
      return joinTerms(
        term.kind,
        term.of.map((operand) => deriveTerm(operand, lookbehindState, codePoint, cache)),
      );
    case "not":
      return negateTerm(deriveTerm(term.of, lookbehindState, codePoint, cache));
    case "lookbehind":
      return deriveTerm(lookbehindState.get(term.tracker) as Term, lookbehindState);
    case "lazy":
      return memoizeDerivative(term, cache, () => deriveTerm(term.resolveTerm(), lookbehindState, codePoint, cache));
    default:
      return term;
  }
}

/** Memoizes the derivative of a shared term. A cycle that consumes no character contributes `MATCH_NONE`. */
function memoizeDerivative(term: Term, cache: DerivativeCache, computeDerivative: () => Term): Term {
  const cached = cache.get(term);
  if (typeof cached === "object") return cached;
  cache.set(term, cached ? "looped" : "entered");
  if (cached) return MATCH_NONE;
  const sizeBefore = cache.size;
  const derivative = computeDerivative();
  // Derivatives computed inside a cycle omit its back edge, which is correct only for `term` itself, so evict them.
  if (cache.get(term) === "looped") for (const inner of [...cache.keys()].slice(sizeBefore)) cache.delete(inner);
  cache.set(term, derivative);
  return derivative;
}

export function createLookbehindState(trackers: readonly Term[]): LookbehindState {
  return new Map(trackers.map((tracker) => [tracker, tracker]));
}

export function advanceLookbehindState(lookbehindState: LookbehindState, codePoint: number): LookbehindState {
  return new Map(
    Array.from(lookbehindState, ([tracker, rest]) => [tracker, deriveTerm(rest, lookbehindState, codePoint)]),
  );
}

export function getStateKey(term: Term, lookbehindState: LookbehindState): string {
  let key = term.key;
  for (const rest of lookbehindState.values()) key += ` ${rest.key}`;
  return key;
}

/** Returns the character sets on which the next derivatives of `terms` depend. */
export function getFirstSets(terms: readonly Term[]): Set<CharSet> {
  const sets = new Set<CharSet>();
  const visited = new Set(terms);
  for (const term of visited) {
    if (term.kind === "char") sets.add(term.set);
    else if (term.kind === "lazy") visited.add(term.resolveTerm());
    else if (term.kind === "not") visited.add(term.of);
    else if (term.kind === "and" || term.kind === "or") for (const operand of term.of) visited.add(operand);
  }
  return sets;
}

/** Splits `term` into alternatives. Separate states for them avoid the exponential cost of determinization. */
export function splitAlternatives(term: Term): Term[] {
  if (term.kind === "or") return term.of.flatMap(splitAlternatives);
  if (term.kind !== "and") return term === MATCH_NONE ? [] : [term];
  let products = [MATCH_ALL];
  for (const operand of term.of) {
    products = splitAlternatives(operand).flatMap((alternative) =>
      products.map((product) => joinTerms("and", [product, alternative])),
    );
    if (products.length > MAX_SPLIT_WIDTH) return [term];
  }
  return products;
}
