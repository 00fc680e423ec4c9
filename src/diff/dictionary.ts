/** Merges the constants of an export's implementation with the values that its tests and comments pass to it. */
import type { Node } from "oxc-parser";
import type { Dictionary } from "../../generators/sources/common-schemas.ts";
import { BINARY_TYPE_NAMES, type TypedArrayName } from "../core/value-codec.ts";
import { type Constants, collectConstants } from "./constants.ts";
import type { Examples } from "./examples.ts";
import type { Declaration } from "./module-graph.ts";

/** These limits exclude the constants of distant helpers, because declarations are read in order of distance. */
const DECLARATION_COUNT_MAX = 80;
const ENTRY_COUNT_MAX = 100;
const EXAMPLE_NUMBER_COUNT_MAX = 20;
const TOKEN_LENGTH_MAX = 40;
const EXAMPLE_LENGTH_MAX = 120;
const PATTERN_LENGTH_MAX = 400;
const NON_FINITE_NAME = /^(?:NaN|Infinity|isNaN|isFinite|(?:POSI|NEGA)TIVE_INFINITY)$/;
/** The identifiers that indicate a use of the clock. `new Date()` is recorded as the identifier "now". */
const CLOCK_NAMES = new Set(["now", "setTimeout", "setInterval"]);
const LOCAL_TIME_NAME =
  /^(?:[gs]et(?:FullYear|Month|Date|Day|Hours|Minutes|TimezoneOffset)|DateTimeFormat|toLocale(?:Date|Time)String)$/;

const constantsByNode = new WeakMap<Node, Constants>();

/** Returns the constants of each of `declarations`. Results are cached, because exports share most of their helpers. */
function collectDeclarationConstants(declarations: readonly Declaration[]): Constants[] {
  const nodes = declarations.flatMap((declaration) => declaration.nodes).slice(0, DECLARATION_COUNT_MAX);
  return nodes.map((node) => constantsByNode.getOrInsertComputed(node, () => collectConstants([node])));
}

function limitStrings(strings: Iterable<string>, lengthMax: number): string[] {
  return [...new Set(strings)].filter(({ length }) => length <= lengthMax).slice(0, ENTRY_COUNT_MAX);
}

/** Returns the typed array names that occur in only one version or, if there are none, those that occur in both. */
function selectBinaryTypes(constantsByVersion: readonly (readonly Constants[])[]): TypedArrayName[] {
  const [first, second = first] = constantsByVersion.map((version) => {
    const words = new Set(version.flatMap(({ names, strings }) => [...names, ...[...strings].join().split(/\W/)]));
    return new Set(BINARY_TYPE_NAMES.filter((name) => words.has(name)));
  });
  const difference = first.symmetricDifference(second);
  return [...(difference.size > 0 ? difference : first)];
}

/**
 * Creates the dictionary of an export. `versions` contains, for each compared version, the declarations that the export
 * depends on, nearest first.
 */
export function createDictionary(versions: readonly (readonly Declaration[])[], examples: Examples): Dictionary {
  const constantsByVersion = versions.map(collectDeclarationConstants);
  /** Returns the union of the constants of both versions, starting with their symmetric difference. */
  function mergeConstants<Value>(select: (constants: Constants) => Set<Value>): Value[] {
    const [first, second = first] = constantsByVersion.map(
      (version) => new Set(version.flatMap((constants) => [...select(constants)])),
    );
    return [...new Set([...first.symmetricDifference(second), ...first])];
  }
  const names = mergeConstants((constants) => constants.names);
  const numbers = mergeConstants((constants) => constants.numbers).slice(0, ENTRY_COUNT_MAX);
  const readsCharCodes = names.includes("charCodeAt") || names.includes("codePointAt");
  const characters = numbers
    .filter((value) => readsCharCodes && Number.isInteger(value) && value >= 9 && value <= 0xffff)
    .map((value) => String.fromCharCode(value));
  return {
    tokens: limitStrings([...characters, ...mergeConstants((constants) => constants.strings)], TOKEN_LENGTH_MAX),
    examples: limitStrings(examples.strings, EXAMPLE_LENGTH_MAX),
    patterns: limitStrings(
      mergeConstants((constants) => constants.patterns),
      PATTERN_LENGTH_MAX,
    ),
    numbers: [...new Set([...numbers, ...examples.numbers.slice(0, EXAMPLE_NUMBER_COUNT_MAX)])],
    keys: limitStrings(
      mergeConstants((constants) => constants.keys),
      TOKEN_LENGTH_MAX,
    ),
    binaryTypes: selectBinaryTypes(constantsByVersion),
    usesNonFinite: names.some((name) => NON_FINITE_NAME.test(name)),
  };
}

/** Returns true if the code of `declarations` reads the clock or sets a timer. */
export function readsClock(declarations: readonly Declaration[]): boolean {
  return collectDeclarationConstants(declarations).some(({ names }) => !names.isDisjointFrom(CLOCK_NAMES));
}

/** Returns true if the code of `declarations` converts between instants and the local time. */
export function readsLocalTime(declarations: readonly Declaration[]): boolean {
  return collectDeclarationConstants(declarations).some(({ names }) =>
    names.values().some((name) => LOCAL_TIME_NAME.test(name)),
  );
}
