/** The simplest values of a plan in shrink order. The solver resolves the choices; this module minimizes each variant. */
import { countNodes, type Json } from "../../src/core/json.ts";
import { Random } from "../../src/core/random.ts";
import { buildContainer } from "../../src/shrink/cursor.ts";
import { compareTrees } from "../../src/shrink/order.ts";
import { buildTree } from "../../src/shrink/tree.ts";
import type { Conjunction } from "./conjunction.ts";
import { EMPTY_FIELD_STATE, GenerationContext, MAX_HEIGHT, type ValueGenerator } from "./context.ts";
import { satisfiesAllRules } from "./logic/evaluate.ts";
import { ARRAY, getTypeMask, OBJECT } from "./logic/rule.ts";
import type { Plan } from "./plan.ts";
import { ArrayGenerator } from "./values/array.ts";
import { listSimplestNumbers } from "./values/multiples.ts";
import { NumberGenerator } from "./values/number.ts";
import { ObjectGenerator } from "./values/object.ts";
import { StringGenerator } from "./values/string.ts";

const VARIANTS_MAX = 8;
/** Limits on a constructed value. The general shrink passes minimize larger values. */
const SIZE_MAX = { items: 64, nodes: 4096, characters: 4096 };
/** The last characters of the simplest strings. There are several, because the items of an array may have to differ. */
const LAST_CHARACTERS = ["a", "b", "c"];
/** The minimal string of each format, which is simpler than any match of the format's generator pattern. */
const MINIMAL_BY_FORMAT = new Map([
  ["date", "0001-01-01"],
  ["time", "00:00:00Z"],
  ["date-time", "0001-01-01T00:00:00Z"],
  ["duration", "P0D"],
  ["email", "a@a.a"],
  ["hostname", "a"],
  ["ipv4", "0.0.0.0"],
  ["ipv6", "::"],
  ["uri", "a:a"],
  ["iri", "a:a"],
  ["uuid", "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"],
]);

const childValueCache = new WeakMap<Plan, Json[]>();

/**
 * Returns the values of minimum height for `plan`. A child's height is less than its container's, so recursion
 * terminates.
 */
function listChildValues(plan: Plan): Json[] {
  return childValueCache.getOrInsertComputed(plan, () => listMinimalValues(plan, plan.getMinHeight(MAX_HEIGHT)));
}

function listStrings(generator: StringGenerator, conjunction: Conjunction): string[] {
  const simplest = generator.findSimplestString(SIZE_MAX.characters);
  if (simplest === undefined) return [];
  const assertedFormats = conjunction.getAtoms("format").filter(({ test }) => test);
  const minimalByFormat = assertedFormats.flatMap(({ name }) => MINIMAL_BY_FORMAT.get(name) ?? []);
  if (minimalByFormat.some((value) => satisfiesAllRules(conjunction.atoms, value))) return minimalByFormat;
  return [simplest, ...LAST_CHARACTERS.map((character) => simplest.slice(0, -1) + character)];
}

function buildArray(generator: ArrayGenerator, conjunction: Conjunction): Json[] {
  const isUnique = conjunction.getAtoms("unique").some((atom) => atom.isUnique);
  const items: Json[] = [];
  while (items.length < conjunction.getSizeRange(ARRAY).min) {
    const item = listChildValues(generator.getPlanAtIndex(items.length)).find(
      (value) => !isUnique || !items.includes(value),
    );
    if (item === undefined) return [];
    items.push(item);
  }
  return [items];
}

function buildObject(generator: ObjectGenerator, conjunction: Conjunction): Json[] {
  const keys = [...conjunction.required];
  const values = keys.flatMap((key) => listChildValues(generator.getKeyValuePlan(key)).slice(0, 1));
  return values.length === keys.length ? [buildContainer(values, keys)] : [];
}

/** Candidates are constructed from the main constraints, and may violate the others. */
function listCandidates(generator: ValueGenerator, conjunction: Conjunction): readonly Json[] {
  if (generator instanceof NumberGenerator) return listSimplestNumbers(conjunction);
  if (generator instanceof StringGenerator) return listStrings(generator, conjunction);
  if (generator instanceof ArrayGenerator) return buildArray(generator, conjunction);
  if (generator instanceof ObjectGenerator) return buildObject(generator, conjunction);
  return conjunction.values ?? [null, false, true];
}

function listValuesOfType(type: number, generator: ValueGenerator, conjunction: Conjunction): readonly Json[] {
  if ((type === ARRAY || type === OBJECT) && conjunction.getSizeRange(type).min > SIZE_MAX.items) return [];
  const values = listCandidates(generator, conjunction).filter(
    (value) => getTypeMask(value) & type & conjunction.types && satisfiesAllRules(conjunction.atoms, value),
  );
  if (values.length > 0) return values;
  // Use the generator for constraints such as `contains` and `minProperties`. With a size budget of 0 it adds no
  // optional members.
  const witness = generator.generateValue(new GenerationContext(new Random(0), "plain"), 0, EMPTY_FIELD_STATE);
  return witness === undefined ? [] : [witness];
}

/** Returns valid values of each type that nest at most `maxHeight` deep, simplest first. An enum keeps its order. */
export function listMinimalValues(plan: Plan, maxHeight = MAX_HEIGHT): Json[] {
  const variants = plan.listVariants(VARIANTS_MAX);
  const values = variants.flatMap((variant) =>
    variant
      .getTypes()
      .filter((type) => variant.getGenerator(type).getMinHeight(maxHeight) <= maxHeight)
      .flatMap((type) => listValuesOfType(type, variant.getGenerator(type), variant.conjunction)),
  );
  const smallValues = values.filter((value) => countNodes(value) <= SIZE_MAX.nodes);
  if (variants.every(({ conjunction }) => conjunction.values)) return smallValues;
  return smallValues
    .map((value) => buildTree(value))
    .sort(compareTrees)
    .map((tree) => tree.value);
}
