/**
 * Problems from the shrinking challenge (github.com/jlink/shrinking-challenge), each reimplemented with its known
 * minimum.
 */
import * as fc from "fast-check";
import { isValid } from "../../oracles/json-schema/validate.ts";
import type { Json } from "../../src/core/json.ts";
import { schemaOf } from "../../src/files/schema-file.ts";

export interface Problem {
  readonly name: string;
  readonly arbitrary: fc.Arbitrary<Json>;
  readonly schema: { readonly [keyword: string]: Json };
  /** Returns true if `value` is a counterexample. It is called only with values that are valid against `schema`. */
  isFailing(value: Json): boolean;
  readonly minimum: Json;
  /** Hypothesis's published mean number of evaluations. */
  readonly hypothesisEvaluations?: number;
}

type Expression = number | [string, Expression, Expression];

function createProblem<Value>(
  name: string,
  arbitrary: fc.Arbitrary<Value>,
  schema: Problem["schema"],
  isFailing: (value: Value) => boolean,
  minimum: Value,
  hypothesisEvaluations?: number,
): Problem {
  return { name, arbitrary, schema, isFailing, minimum, hypothesisEvaluations } as Problem;
}

const integer = { type: "integer" };
const createRangeSchema = (minimum: number, maximum: number) => ({ ...integer, minimum, maximum });
const createArraySchema = (items: Json, limits = {}) => ({ type: "array", items, ...limits });
const createTupleSchema = (...prefixItems: Json[]) =>
  createArraySchema(false, { prefixItems, minItems: prefixItems.length });

const sumAsInt16 = (items: number[]) => items.reduce((sum, item) => ((sum + item) << 16) >> 16, 0);
const boundedArray = fc.array(fc.integer({ min: -32768, max: 32767 })).filter((items) => sumAsInt16(items) < 256);

const { expression } = fc.letrec<{ expression: Expression }>((tie) => ({
  expression: fc.oneof(
    { depthSize: "small" },
    fc.integer(),
    fc.tuple(fc.constantFrom("+", "/"), tie("expression"), tie("expression")),
  ),
}));

function hasLiteralZeroDivisor(term: Expression): boolean {
  if (typeof term === "number") return false;
  return (term[0] === "/" && term[2] === 0) || hasLiteralZeroDivisor(term[1]) || hasLiteralZeroDivisor(term[2]);
}

/** Returns NaN after a division by zero. */
function evaluateExpression(term: Expression): number {
  if (typeof term === "number") return term;
  const [left, right] = [evaluateExpression(term[1]), evaluateExpression(term[2])];
  if (term[0] === "+") return left + right;
  return right === 0 ? Number.NaN : Math.floor(left / right);
}

function createDifferenceProblem(
  name: string,
  isFailingDistance: (distance: number) => boolean,
  minimum: [number, number],
): Problem {
  const positive = fc.integer({ min: 1 });
  const schema = createTupleSchema({ ...integer, minimum: 1 }, { ...integer, minimum: 1 });
  return createProblem(
    name,
    fc.tuple(positive, positive),
    schema,
    ([a, b]) => a >= 10 && isFailingDistance(Math.abs(a - b)),
    minimum,
  );
}

export const PROBLEMS: readonly Problem[] = [
  createProblem(
    "reverse",
    fc.array(fc.integer()),
    createArraySchema(integer),
    (items) => items.some((item, index) => item !== items.at(-1 - index)),
    [0, 1],
    46,
  ),
  createProblem<number[][]>(
    "bound5",
    fc.tuple(boundedArray, boundedArray, boundedArray, boundedArray, boundedArray),
    createArraySchema(createArraySchema(createRangeSchema(-32768, 32767)), { minItems: 5, maxItems: 5 }),
    (arrays) => arrays.every((items) => sumAsInt16(items) < 256) && sumAsInt16(arrays.flat()) >= 1280,
    [[], [], [], [-1], [-32768]],
    137,
  ),
  createProblem(
    "large union list",
    fc.array(fc.array(fc.integer())),
    createArraySchema(createArraySchema(integer)),
    (arrays) => new Set(arrays.flat()).size >= 5,
    [[0, 1, -1, 2, -2]],
    341,
  ),
  createProblem<Expression>(
    "calculator",
    expression,
    { anyOf: [integer, createTupleSchema({ enum: ["+", "/"] }, { $ref: "#" }, { $ref: "#" })] },
    (term) => !hasLiteralZeroDivisor(term) && Number.isNaN(evaluateExpression(term)),
    ["/", 0, ["+", 0, 0]],
    341,
  ),
  createProblem(
    "length list",
    fc
      .integer({ min: 1, max: 100 })
      .chain((length) => fc.array(fc.nat(1000), { minLength: length, maxLength: length })),
    createArraySchema(createRangeSchema(0, 1000), { minItems: 1, maxItems: 100 }),
    (items) => Math.max(...items) >= 900,
    [900],
    85,
  ),
  createProblem(
    "distinct",
    fc.array(fc.integer()),
    createArraySchema(integer),
    (items) => new Set(items).size >= 3,
    [0, 1, -1],
  ),
  createProblem(
    "nested lists",
    fc.array(fc.array(fc.integer())),
    createArraySchema(createArraySchema(integer)),
    (arrays) => arrays.flat().length > 10,
    [Array(11).fill(0)],
  ),
  createProblem<[number[], number]>(
    "deletion",
    fc.array(fc.integer(), { minLength: 1 }).chain((items) => fc.tuple(fc.constant(items), fc.constantFrom(...items))),
    createTupleSchema(createArraySchema(integer), integer),
    ([items, value]) => items.filter((item) => item === value).length > 1,
    [[0, 0], 0],
  ),
  createDifferenceProblem("difference of 0", (distance) => distance === 0, [10, 10]),
  createDifferenceProblem("difference of 1 to 4", (distance) => distance >= 1 && distance <= 4, [10, 6]),
  createDifferenceProblem("difference of 1", (distance) => distance === 1, [10, 9]),
  createProblem(
    "coupling",
    fc.array(fc.nat(10)),
    createArraySchema(createRangeSchema(0, 10)),
    (items) =>
      items.every((item) => item < items.length) && items.some((to, from) => to !== from && items[to] === from),
    [1, 0],
  ),
];

/** A limit is needed because fast-check shrinks the difference problems by 1 per step, from values up to 2^31. */
const FAST_CHECK_EVALUATIONS_MAX = 5000;

/**
 * Returns the first counterexample that fast-check generates from `seed`, or its shrunk form if `shouldShrink` is true.
 */
export async function findCounterexample(
  { arbitrary, isFailing }: Problem,
  seed: number,
  shouldShrink = false,
): Promise<Json> {
  let evaluations = 0;
  // fast-check accepts every failing candidate, so the last failing value is its final counterexample.
  let counterexample: Json | undefined;
  const property = fc.property(arbitrary, (value) => {
    const hasFailed = evaluations < FAST_CHECK_EVALUATIONS_MAX && isFailing(value);
    if (hasFailed || evaluations > 0) evaluations++;
    if (hasFailed) counterexample = value;
    return !hasFailed;
  });
  try {
    await fc.assert(property, { seed, numRuns: 1e6, endOnFailure: !shouldShrink });
  } catch (error) {
    if (counterexample === undefined) throw error;
    return counterexample;
  }
  throw new Error(`fast-check found no counterexample with seed ${seed}`);
}

/** Returns a signature function that validates against `schema`, so that the shrinker does not need the schema. */
export function createSignatureFunction({ schema, isFailing }: Problem): (value: Json) => string | undefined {
  const domain = schemaOf(schema);
  return (value) => (isValid(domain, value) && isFailing(value) ? "fails" : undefined);
}
