/** The condition of a finding: what a case must contain to trigger the bug. Fixtures store it, and users may edit it. */
import { isArray, isObject, type Json, type Path, parsePointer } from "./json.ts";
import { stringifyJson } from "./json-text.ts";

/** A case satisfies a clause if some node at `path` meets every constraint, or exists if there is no constraint. */
export interface Clause {
  /** A JSON pointer in which `*` matches any one key or index, and `**` any number of them. */
  readonly path: string;
  readonly oneOf?: readonly Json[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minItems?: number;
  /** Regular expressions that match the string in this order, without overlapping. `.` is one UTF-16 code unit. */
  readonly contains?: readonly string[];
  /** The path of another node with the same value. */
  readonly equals?: string;
}

/** A case satisfies a condition if it satisfies every clause, so every case satisfies the empty condition. */
export type Condition = readonly Clause[];

export const ANY_SEGMENT = "*";
export const ANY_DEPTH = "**";

type Predicate = (value: Json) => boolean;

function hasMatchingNode(value: Json, segments: readonly string[], depth: number, predicate: Predicate): boolean {
  if (depth === segments.length) return predicate(value);
  const segment = segments[depth];
  if (segment === ANY_DEPTH && hasMatchingNode(value, segments, depth + 1, predicate)) return true;
  if (typeof value !== "object" || value === null) return false;
  if (segment !== ANY_SEGMENT && segment !== ANY_DEPTH) {
    return (
      Object.hasOwn(value, segment) && hasMatchingNode(Reflect.get(value, segment), segments, depth + 1, predicate)
    );
  }
  const childDepth = segment === ANY_DEPTH ? depth : depth + 1;
  for (const child of isArray(value) ? value : Object.values(value)) {
    if (hasMatchingNode(child, segments, childDepth, predicate)) return true;
  }
  return false;
}

function containsPatternsInOrder(text: string, patterns: readonly RegExp[]): boolean {
  let offset = 0;
  for (const pattern of patterns) {
    pattern.lastIndex = offset;
    if (!pattern.test(text)) return false;
    offset = pattern.lastIndex;
  }
  return true;
}

function compilePattern(source: string): RegExp {
  return new RegExp(source, "gs");
}

/** Returns the predicate for the constraints of `clause` on one node. */
export function compileConstraints({ oneOf, minimum, maximum, minItems, contains }: Clause): Predicate {
  const isRange = minimum !== undefined || maximum !== undefined;
  const patterns = contains?.map(compilePattern);
  const containers = oneOf?.filter((item) => typeof item === "object" && item !== null).map(stringifyJson) ?? [];
  return (value) => {
    if (oneOf && !oneOf.includes(value) && !(containers.length > 0 && containers.includes(stringifyJson(value)))) {
      return false;
    }
    if (isRange && typeof value !== "number" && typeof value !== "bigint") return false;
    if (isRange && !((value as number) >= (minimum ?? -Infinity) && (value as number) <= (maximum ?? Infinity))) {
      return false;
    }
    if (minItems !== undefined && !(isArray(value) && value.length >= minItems)) return false;
    return !patterns || (typeof value === "string" && containsPatternsInOrder(value, patterns));
  };
}

function compileClause(clause: Clause): Predicate {
  const segments = parsePointer(clause.path);
  const meetsConstraints = compileConstraints(clause);
  if (clause.equals === undefined) return (input) => hasMatchingNode(input, segments, 0, meetsConstraints);
  const otherSegments = parsePointer(clause.equals);
  // If `equals` is the same as `path`, two matches are required, because a node always equals itself.
  const matchesMin = clause.equals === clause.path ? 2 : 1;
  return (input) => {
    const counts = new Map<Json, number>();
    hasMatchingNode(input, otherSegments, 0, (value) => !counts.set(value, (counts.get(value) ?? 0) + 1));
    return hasMatchingNode(
      input,
      segments,
      0,
      (value) => (counts.get(value) ?? 0) >= matchesMin && meetsConstraints(value),
    );
  };
}

const predicates = new WeakMap<Clause, Predicate>();

export function satisfiesCondition(condition: Condition, input: Json): boolean {
  for (const clause of condition) if (!predicates.getOrInsertComputed(clause, compileClause)(input)) return false;
  return true;
}

function isPointer(value: Json): boolean {
  return typeof value === "string" && (value === "" || value.startsWith("/"));
}

export function isPattern(value: Json): boolean {
  try {
    return typeof value === "string" && Boolean(compilePattern(value));
  } catch {
    return false;
  }
}

const isNumber: Predicate = (value) => typeof value === "number" || typeof value === "bigint";

const CLAUSE_KEYS: Readonly<Record<keyof Clause, readonly [description: string, isValid: Predicate]>> = {
  path: ['a JSON pointer, such as "/items/*/qty"', isPointer],
  oneOf: ["an array of values", isArray],
  minimum: ["a number", isNumber],
  maximum: ["a number", isNumber],
  minItems: ["a number", isNumber],
  contains: ["an array of regular expressions", (value) => isArray(value) && value.every(isPattern)],
  equals: ["a JSON pointer", isPointer],
};

/** Returns the location and the reason for which `value` is not a condition, or undefined if it is one. */
export function validateCondition(value: Json): { path: Path; reason: string } | undefined {
  if (!isArray(value)) return { path: [], reason: "a condition must be an array of clauses" };
  for (const [index, clause] of value.entries()) {
    if (!isObject(clause) || clause.path === undefined) {
      return { path: [index], reason: 'a clause must be an object with a "path"' };
    }
    for (const [key, constraint] of Object.entries(clause)) {
      if (!Object.hasOwn(CLAUSE_KEYS, key)) {
        return { path: [index, key], reason: `unknown key; a clause takes ${Object.keys(CLAUSE_KEYS).join(", ")}` };
      }
      const [description, isValid] = CLAUSE_KEYS[key as keyof Clause];
      if (!isValid(constraint)) return { path: [index, key], reason: `must be ${description}` };
    }
  }
  return undefined;
}

function formatRange({ minimum, maximum }: Clause): string | undefined {
  if (minimum === undefined) return maximum === undefined ? undefined : `is at most ${maximum}`;
  if (maximum === undefined) return `is at least ${minimum}`;
  return minimum === maximum ? `is ${minimum}` : `is from ${minimum} to ${maximum}`;
}

function formatClause(clause: Clause): string {
  const { path, oneOf, minItems, contains, equals } = clause;
  const constraints = [
    oneOf && `is ${oneOf.map(stringifyJson).join(" or ")}`,
    formatRange(clause),
    minItems !== undefined && (minItems === 1 ? "is not empty" : `has at least ${minItems} items`),
    contains && `contains ${contains.map((pattern) => `/${pattern}/`).join(", then ")}`,
    equals !== undefined && (equals === path ? "occurs twice" : `equals ${equals}`),
  ].filter(Boolean);
  return `${path.includes(ANY_SEGMENT) ? "some " : ""}${path || "the case"} ${constraints.join(" and ") || "is present"}`;
}

/** Returns `condition` as a phrase, such as `some /items/*\/qty is 100, and /tier is "gold"`. */
export function formatCondition(condition: Condition): string {
  return condition.map(formatClause).join(", and ") || "no particular value is needed";
}
