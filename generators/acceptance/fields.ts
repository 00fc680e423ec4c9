/**
 * Boundary targets and values for the fields of a contract. The schema generator runs on one field's subschema at a
 * time, so fields with the same subschema share its setup cost, and each case regenerates only the mutated field.
 */
import type { TitledSchema } from "../../src/contracts/closed-object.ts";
import { omitKeys } from "../../src/core/collections.ts";
import type { CaseGenerator } from "../../src/core/generator.ts";
import {
  cloneJson,
  getValueAt,
  type Json,
  type JsonObject,
  type Path,
  replaceValueAt,
  toPointer,
} from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { schemaOf } from "../../src/files/schema-file.ts";
import type { CoverageGoal } from "../schema/boundaries/coverage-goal.ts";
import { collectGoals } from "../schema/boundaries/schedule.ts";
import { GenerationContext } from "../schema/context.ts";
import { createSchemaGenerator } from "../schema/generator.ts";
import { Planner } from "../schema/plan.ts";
import {
  type BoundaryTarget,
  createInvalidTarget,
  createValidTarget,
  type Mutator,
  toExtremeTarget,
  toVariationTarget,
} from "./boundary-target.ts";

export interface FieldLocation {
  readonly path: Path;
  readonly schema: TitledSchema;
}

/** Returns a copy of `base` with `value` inserted. */
export type ValueInserter<Base> = (base: Base, value: Json, random: Random) => Json | undefined;

/** Characters that are common in names and addresses are repeated to increase their sampling weight. */
const PUNCTUATION = [..."@@@+++~~~___   %%##,,==", ..." !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"];
/** Numbers that overflow a narrower type or serialize with an exponent. JSON can express integers beyond any double. */
export const EXTREME_NUMBERS = [
  2 ** 31,
  2 ** 32,
  2 ** 32 + 1,
  2 ** 63,
  2 ** 64,
  1e21,
  Number.MAX_VALUE,
  10n ** 309n,
].flatMap((magnitude) => [magnitude, -magnitude]);
const goalsBySchema = new Map<TitledSchema, readonly CoverageGoal[]>();
const generatorsBySchema = new Map<TitledSchema, CaseGenerator<Json>>();

/** Returns `schema` and every subschema reachable through `properties`, each with its instance path. */
export function listFieldLocations(schema: TitledSchema, path: Path = []): FieldLocation[] {
  const properties = Object.entries((schema.properties ?? {}) as Record<string, TitledSchema>);
  return [
    { path, schema },
    ...properties.flatMap(([key, childSchema]) => listFieldLocations(childSchema, [...path, key])),
  ];
}

export function formatPathLabel(path: Path): string {
  return `#${toPointer(path)}`;
}

function createValueGenerator(schema: TitledSchema, random: Random): () => Json {
  const generator = generatorsBySchema.get(schema) ?? createSchemaGenerator(schemaOf(schema));
  generatorsBySchema.set(schema, generator);
  const generateCase = generator.createBatch({ random, firstIndex: 0, mode: "valid" });
  return () => generateCase().case;
}

/**
 * Returns a generator of valid values derived from `initialValue`. If `isSearch`, each call regenerates one field from
 * a random subset of `fields`, which is cheap and keeps one bug from masking another. Otherwise each call regenerates
 * every field.
 */
export function createRandomWalk(
  initialValue: Json,
  fields: readonly FieldLocation[],
  random: Random,
  isSearch: boolean,
): () => Json {
  const sources = (isSearch ? random.pickSubset(fields) : fields).map(({ path, schema }) => ({
    path,
    parentPath: path.slice(0, -1),
    generateValue: createValueGenerator(schema, random),
  }));
  let value = initialValue;
  return () => {
    if (isSearch) {
      const { path, generateValue } = random.pickItem(sources);
      value = replaceValueAt(value, path, generateValue());
      return value;
    }
    const copy = cloneJson(initialValue);
    for (const { parentPath, path, generateValue } of sources)
      (getValueAt(copy, parentPath) as Record<string, Json>)[path.at(-1) as string] = generateValue();
    return copy;
  };
}

/**
 * Excludes unreachable goals, lone surrogates (a separate rule here) and `not` members (covered by targets with clearer
 * names).
 */
function isRelevantGoal(goal: CoverageGoal): boolean {
  return !/lone surrogate|\(not\)/.test(goal.rule) && goal.isReachable;
}

/** Returns a target for each side of each rule in `schema`. */
export function createRuleTargets<Base>(
  schema: TitledSchema,
  label: string,
  insertValue: ValueInserter<Base>,
): BoundaryTarget<Base>[] {
  const goals = goalsBySchema.get(schema) ?? collectGoals(new Planner(), schemaOf(schema)).filter(isRelevantGoal);
  goalsBySchema.set(schema, goals);
  return goals.map((goal) => ({
    rule: label + goal.rule.slice(1),
    valid: goal.valid,
    isVariation: goal.rule.includes(", "),
    mutateBase: (base, random) => insertValue(base, goal.generateCase(new GenerationContext(random, "plain")), random),
  }));
}

function createPathMutator<Value>(path: Path, editValue: (value: Value, random: Random) => Json): Mutator {
  return (base, random) => replaceValueAt(base, path, editValue(getValueAt(base, path) as Value, random));
}

/**
 * Inserts, replaces or deletes one character of `value`. Prefers punctuation, where character classes are most often
 * wrong.
 */
function injectTypo(value: string, random: Random): string {
  const index = random.pickItem([
    0,
    value.length - 1,
    value.length,
    random.nextIntBelow(value.length),
    random.nextIntBelow(value.length),
  ]);
  if (random.nextBoolean(0.05)) return value.slice(0, index) + value.slice(index + 1);
  const character = random.nextBoolean(0.7)
    ? random.pickItem(PUNCTUATION)
    : String.fromCharCode(random.nextIntBelow(0x80));
  return value.slice(0, index) + character + value.slice(index + (random.nextBoolean(0.7) ? 1 : 0));
}

export function createTypoTargets({ path, schema }: FieldLocation): BoundaryTarget[] {
  return schema.pattern
    ? [
        toVariationTarget(
          createInvalidTarget(`${formatPathLabel(path)} pattern, a typo`, createPathMutator(path, injectTypo)),
        ),
      ]
    : [];
}

function injectDuplicate(items: readonly Json[], random: Random): Json {
  const [sourceIndex, targetIndex] = random.shuffleItems([...items.keys()]);
  return targetIndex === undefined ? [items[0], items[0]] : items.with(targetIndex, items[sourceIndex]);
}

export function createFieldTargets({ path, schema }: FieldLocation): BoundaryTarget[] {
  const label = formatPathLabel(path);
  const createValueSetter = (values: readonly Json[]): Mutator =>
    createPathMutator(path, (_value, random) => random.pickItem(values));
  const variations = [
    createInvalidTarget(
      `${label} wrapped in an array`,
      createPathMutator(path, (value: Json) => [value]),
    ),
  ];
  if (schema.uniqueItems)
    variations.push(createInvalidTarget(`${label} uniqueItems, any two`, createPathMutator(path, injectDuplicate)));
  for (const value of schema.const === false ? [0, "", null, "false"] : []) {
    variations.push(createInvalidTarget(`${label} const, ${JSON.stringify(value)}`, createValueSetter([value])));
  }
  if (schema.minimum === 0)
    variations.push(createValidTarget(`${label} minimum 0, negative zero`, createValueSetter([-0])));
  if (schema.type === "number")
    variations.push(createInvalidTarget(`${label} type number, a boolean`, createValueSetter([true, false])));
  if (schema.type === "integer") {
    variations.push(
      createInvalidTarget(`${label} type integer, a boolean`, createValueSetter([true, false])),
      createInvalidTarget(
        `${label} type integer, nearly whole`,
        createValueSetter([5e-324, 1e-7, 1 + 2 ** -52, 1 - 2 ** -53]),
      ),
    );
  }
  if (schema.maximum !== undefined)
    variations.push(
      toExtremeTarget(createInvalidTarget(`${label} far out of range`, createValueSetter(EXTREME_NUMBERS))),
    );
  return [
    ...createRuleTargets<Json>(schema, label, (base, value) => replaceValueAt(base, path, value)),
    ...variations.map(toVariationTarget),
  ];
}

const INHERITED_NAMES = ["toString", "valueOf", "hasOwnProperty", "constructor", "__proto__"];

/**
 * Returns targets for an object that has exactly its listed properties. `likelyExtraKeys` are keys that a validator may
 * wrongly accept.
 */
export function createObjectTargets(
  { path, schema }: FieldLocation,
  likelyExtraKeys: readonly string[],
): BoundaryTarget[] {
  const label = formatPathLabel(path);
  const keys = schema.required as readonly string[];
  const createObjectMutator = (editValue: (object: JsonObject, random: Random) => Json): Mutator =>
    createPathMutator(path, editValue);
  const createExtraKeyTarget = (
    ruleSuffix: string,
    names: readonly string[],
    values: readonly Json[] = ["a", 1],
  ): BoundaryTarget =>
    createInvalidTarget(
      `${label} additionalProperties${ruleSuffix}`,
      createObjectMutator((object, random) => ({ ...object, [random.pickItem(names)]: random.pickItem(values) })),
    );
  const variations = [
    createValidTarget(
      `${label} keys in another order`,
      createObjectMutator((object, random) => Object.fromEntries(random.shuffleItems(Object.entries(object)))),
    ),
    createExtraKeyTarget(", inherited name", INHERITED_NAMES),
    createExtraKeyTarget(", falsy value", ["extra"], [null, false, 0, ""]),
    createExtraKeyTarget(", odd name", ["", "0", "_extra", "$schema", "x-extra"]),
    createExtraKeyTarget(
      ", near a listed name",
      keys.flatMap((key) => [key.toUpperCase(), `${key}s`, key.slice(0, -1)]),
    ),
    createExtraKeyTarget(", likely name", likelyExtraKeys),
    createInvalidTarget(
      `${label} required, misspelt`,
      createObjectMutator((object, random) => {
        const key = random.pickItem(keys);
        return { ...omitKeys(object, key), [`${key}_`]: object[key] };
      }),
    ),
    createInvalidTarget(
      `${label} type object, null`,
      createObjectMutator(() => null),
    ),
    createInvalidTarget(
      `${label} type object, as a list`,
      createObjectMutator((object, random) => random.pickItem([[], [object], Object.values(object)])),
    ),
    createInvalidTarget(
      `${label} type object, as text`,
      createObjectMutator((object) => JSON.stringify(object)),
    ),
  ];
  return [
    createInvalidTarget(
      `${label} type object`,
      createObjectMutator((_object, random) => random.pickItem([0, 1, "", "a", true, false])),
    ),
    ...keys.map((key) =>
      createInvalidTarget(
        `${label} required "${key}"`,
        createObjectMutator((object) => omitKeys(object, key)),
      ),
    ),
    createExtraKeyTarget("", ["extra"]),
    ...variations.map(toVariationTarget),
  ];
}
