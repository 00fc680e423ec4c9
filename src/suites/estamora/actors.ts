/** Keeps actor names readable. The generic passes would otherwise shrink `alice` to `aa`. */
import { type Json, mapStrings } from "../../core/json.ts";

const CANONICAL_NAMES = ["alice", "bob", "carol", "dave", "erin"];

/** Returns a lower rank for fewer `names`, and for names that are earlier in `CANONICAL_NAMES`. */
export function rankActorNames(names: readonly string[]): number {
  return names.reduce(
    (total, name) => total + (CANONICAL_NAMES.includes(name) ? CANONICAL_NAMES.indexOf(name) : CANONICAL_NAMES.length),
    0,
  );
}

function replaceNames(value: Json, names: ReadonlyMap<string, string>): Json {
  return mapStrings(value, (string) => names.get(string) ?? string);
}

/**
 * Yields `value` with canonical names assigned in order, then one candidate for each merge of an actor into an earlier
 * one.
 */
export function* renameActors<Value extends Json>(value: Value, names: readonly string[]): Iterable<Value> {
  const replacements = names
    .slice(0, CANONICAL_NAMES.length)
    .map((name, index) => [name, CANONICAL_NAMES[index]] as const);
  yield replaceNames(value, new Map(replacements)) as Value;
  for (const [index, [name]] of replacements.entries()) {
    for (const earlier of names.slice(0, index)) yield replaceNames(value, new Map([[name, earlier]])) as Value;
  }
}
