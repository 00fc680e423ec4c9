/** Shrinks the characters of a string within its pattern and format. */
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import { BoundedCache } from "../../../src/core/cache.ts";
import { ASCII_IN_ORDER, getCharacterRank } from "../../../src/shrink/alphabet.ts";

/** Shrinking each character against a pattern takes time quadratic in the string length. */
const SHRINKABLE_LENGTH_MAX = 128;
/** Results are cached because every round of shrinking repeats the query for each unchanged string. */
const CACHE_CAPACITY = 256;
const smallerStringCache = new WeakMap<SchemaNode, BoundedCache<string[]>>();

/**
 * Strings that are valid by the specification but rejected by common validators: year 0, leap seconds, `t` and `z`,
 * `a@a`, `a:`.
 */
const UNUSUAL_BY_FORMAT = new Map([
  ["date", /^0000/],
  ["time", /z|:60/],
  ["date-time", /^0000|[tz]|:60/],
  ["email", /^"|@[^.]*$|\]$/],
  ["uri", /^[^:]*:(?:$|[?#])/],
  ["iri", /^[^:]*:(?:$|[?#])/],
]);

/** Returns true if `value` matches the subschema's format in a form that shrinking should avoid. */
export function isUnusualString(value: string, { format = "", matchesFormat }: SchemaNode): boolean {
  return Boolean(UNUSUAL_BY_FORMAT.get(format)?.test(value) && matchesFormat?.(value));
}

/**
 * Returns `value` with all characters shrunk as far as `node` allows, followed by one variant per individually shrunk
 * character.
 */
export function getSmallerStrings(value: string, node: SchemaNode): string[] {
  if (value.length > SHRINKABLE_LENGTH_MAX) return [];
  const cache = smallerStringCache.get(node) ?? new BoundedCache<string[]>(CACHE_CAPACITY);
  smallerStringCache.set(node, cache);
  return cache.getOrCompute(value, () => computeSmallerStrings(value, node));
}

function computeSmallerStrings(value: string, node: SchemaNode): string[] {
  function shrinkCharacterAt(characters: readonly string[], index: number): readonly string[] {
    const simpler = ASCII_IN_ORDER.slice(0, getCharacterRank(characters[index].codePointAt(0) as number));
    const [before, after] = [characters.slice(0, index).join(""), characters.slice(index + 1).join("")];
    const isAllowed = (candidate: string): boolean =>
      isValid(node, candidate) && (!isUnusualString(candidate, node) || isUnusualString(value, node));
    const simplest = simpler.find((character) => isAllowed(before + character + after));
    return simplest === undefined ? characters : characters.with(index, simplest);
  }
  const characters: readonly string[] = [...value];
  const fullyShrunk = characters.reduce((current, _, index) => shrinkCharacterAt(current, index), characters);
  if (fullyShrunk === characters) return [];
  return [fullyShrunk, ...characters.map((_, index) => shrinkCharacterAt(characters, index))].map((variant) =>
    variant.join(""),
  );
}
