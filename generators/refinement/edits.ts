/**
 * Edits a case to change the outcome of one comparison in a predicate. Only the operands are known, not the operator.
 */
import { BoundedCache } from "../../src/core/cache.ts";
import { UsageError } from "../../src/core/errors.ts";
import type { CaseGenerator } from "../../src/core/generator.ts";
import { getValueAt, isArray, isObject, type Json, type JsonNode, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { schemaOf } from "../../src/files/schema-file.ts";
import type { OperandPair } from "../../src/instrument/function-tracer.ts";
import { createSchemaGenerator } from "../schema/generator.ts";

/** Operands that differ by more than this are assumed not to be lengths. */
const LENGTH_CHANGE_MAX = 300;
const MEMBERS_MAX = 256;
/** Replacing a string discards its generated content, so its probability increases only with `stalledCount`. */
const REPLACEMENT = { stalledCountMin: 6, probabilityStep: 0.07, probabilityMax: 0.5 };

export interface EditContext {
  readonly root: Json;
  /** The nodes of `root` that may be edited. */
  readonly nodes: readonly JsonNode[];
  /** Another generated case, from which nodes can be copied. */
  readonly donor: Json;
  /** The number of edits since the search last made progress. */
  readonly stalledCount: number;
  readonly random: Random;
}

const patternGenerators = new BoundedCache<CaseGenerator<Json>>(100);

function generateMatch({ source }: RegExp, random: Random): Json | undefined {
  try {
    const generator = patternGenerators.getOrCompute(source, () =>
      createSchemaGenerator(schemaOf({ type: "string", pattern: source })),
    );
    return generator.createBatch({ random, firstIndex: 0, mode: "valid" })().case;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** Returns a number for a number, a bigint or a date, and any other value unchanged. */
export function toComparable(operand: unknown): unknown {
  return typeof operand === "bigint" || operand instanceof Date ? Number(operand) : operand;
}

/**
 * Returns a value that satisfies a test against `operand`: a matching string for a pattern, or a member for a
 * collection.
 */
function pickExpectedValue(operand: unknown, random: Random): unknown {
  if (operand instanceof RegExp) return generateMatch(operand, random);
  if (typeof operand !== "object" || operand === null || operand instanceof Date) return toComparable(operand);
  const isKeyed = operand instanceof Set || operand instanceof Map;
  const members = isKeyed ? operand.keys() : Array.isArray(operand) ? operand.values() : Object.keys(operand).values();
  return random.pickItem(members.take(MEMBERS_MAX).toArray());
}

function replaceNode(
  { root }: EditContext,
  node: JsonNode | undefined,
  edit: (value: never) => Json,
): Json | undefined {
  return node && replaceValueAt(root, node.path, edit(node.value as never));
}

/** Prefers the nodes that `isSource` accepts, because the operand probably derives from one of them. */
function pickNode(
  { nodes, random }: EditContext,
  isEditable: (value: Json) => boolean,
  isSource: (value: Json) => boolean,
): JsonNode | undefined {
  const editableNodes = nodes.filter(({ value }) => isEditable(value));
  const sourceNodes = editableNodes.filter(({ value }) => isSource(value));
  return random.pickItem(sourceNodes.length > 0 && random.nextBoolean(0.85) ? sourceNodes : editableNodes);
}

function editString(context: EditContext, actual: string, expected: string): Json | undefined {
  const { random } = context;
  const isSource = (value: Json): boolean =>
    actual === "" ? value === "" : String(value).toLowerCase().includes(actual.toLowerCase());
  return replaceNode(
    context,
    pickNode(context, (value) => typeof value === "string", isSource),
    (text: string) => {
      const offset = random.nextIntBelow(text.length + 1);
      const stepCount = Math.max(0, context.stalledCount - REPLACEMENT.stalledCountMin);
      if (random.nextBoolean(Math.min(REPLACEMENT.probabilityMax, stepCount * REPLACEMENT.probabilityStep)))
        return text.includes(actual) && random.nextBoolean(0.8) ? text.replace(actual, () => expected) : expected;
      return random.pickItem([
        expected + text,
        text + expected,
        expected + text.slice(expected.length),
        text.slice(0, offset) + expected + text.slice(offset),
        text.includes(expected) ? text.replaceAll(expected, "") : text + expected,
      ]);
    },
  );
}

function resizeValue(value: string | readonly Json[], donor: Json | undefined, change: number, random: Random): Json {
  const items: Json[] = typeof value === "string" ? value.split("") : [...value];
  const spares = [...items, ...(isArray(donor) ? donor : items.length === 0 ? ["a"] : [])];
  for (let count = 0; count < change; count++) items.push(random.pickItem(spares));
  items.splice(random.nextIntBelow(Math.max(1, items.length + change + 1)), Math.max(0, -change));
  return typeof value === "string" ? items.join("") : items;
}

function editNumber(context: EditContext, actual: number, expected: number): Json | undefined {
  const { random, donor } = context;
  // Add a random margin, because an inequality is true anywhere beyond its limit. A sum may need partial changes to
  // several numbers.
  const margin = random.pickItem([0, 0, 1, Math.floor(2 ** (random.nextFloat() * 12))]) * random.pickItem([1, -1]);
  const change = random.nextBoolean(0.15)
    ? Math.round((expected - actual) * random.nextFloat())
    : expected - actual + margin;
  const isResizableValue = (value: Json): boolean =>
    (typeof value === "string" || isArray(value)) && Number.isInteger(change) && Math.abs(change) <= LENGTH_CHANGE_MAX;
  const node = pickNode(
    context,
    (value) =>
      typeof value === "number" ||
      (isResizableValue(value) && (Object(value).length === actual || random.nextBoolean(0.1))),
    (value) => value === actual || Object(value).length === actual,
  );
  return replaceNode(context, node, (value: number | string | readonly Json[]) => {
    if (typeof value !== "number")
      return resizeValue(value, getValueAt(donor, (node as JsonNode).path), change, random);
    const scaled = (value * (expected + margin)) / actual;
    const edited =
      value === actual ? value + change : random.pickItem([value + change, value + change, value - change, scaled]);
    return !Number.isFinite(edited)
      ? value
      : Number.isInteger(value) && edited === scaled
        ? Math.round(edited)
        : edited;
  });
}

/** Inserts `member`, or replaces an item with it, for a test such as `tags.includes("draft")`. */
function insertMember(context: EditContext, member: string | number): Json | undefined {
  const { random } = context;
  return replaceNode(
    context,
    pickNode(context, isArray, () => true),
    (items: readonly Json[]) => items.toSpliced(random.nextIntBelow(items.length + 1), random.nextIntBelow(2), member),
  );
}

/** Returns undefined if no edit applies. Either operand may be the one that derives from the case. */
export function editComparedValue(context: EditContext, operands: OperandPair): Json | undefined {
  const { random, nodes } = context;
  const isOperandInCase = (operand: unknown): boolean => {
    const comparable = toComparable(operand);
    return nodes.some(({ value }) => value === comparable);
  };
  const isScalar = (operand: unknown): boolean => ["string", "number"].includes(typeof toComparable(operand));
  const [firstRank, secondRank] = operands.map(
    (operand) => Number(isScalar(operand)) + Number(isOperandInCase(operand)),
  );
  const isFirstActual = random.nextBoolean(firstRank === secondRank ? 0.5 : firstRank > secondRank ? 0.9 : 0.1);
  const [actualOperand, expectedOperand] = isFirstActual ? operands : operands.toReversed();
  const [actual, expected] = [toComparable(actualOperand), pickExpectedValue(expectedOperand, random)];
  if (Array.isArray(expectedOperand) && isScalar(actual) && !isOperandInCase(actual))
    return insertMember(context, actual as string | number);
  if (typeof expected === "string") return editString(context, typeof actual === "string" ? actual : "", expected);
  return Number.isFinite(actual) && Number.isFinite(expected)
    ? editNumber(context, actual as number, expected as number)
    : undefined;
}

/**
 * Copies one node from `context.donor`, removes a member, or reorders an array. These edits need no observed
 * comparison.
 */
export function editStructure(context: EditContext): Json | undefined {
  const { random, nodes, donor } = context;
  const node = random.pickItem(nodes);
  const donorValue = getValueAt(donor, node.path);
  return replaceNode(context, node, (value: Json) => {
    if (typeof value === "boolean") return !value;
    if (isArray(value) && random.nextBoolean(0.8)) {
      if (random.nextBoolean(0.5)) return value.toSpliced(random.nextIntBelow(value.length), 1);
      return value.toSorted((left, right) => ((left as number) < (right as number) ? -1 : 1));
    }
    if (isObject(value) && isObject(donorValue))
      return { ...value, ...Object.fromEntries(Object.entries(donorValue).filter(() => random.nextBoolean(0.3))) };
    if (typeof value !== "string" || random.nextBoolean(0.7)) return donorValue === undefined ? value : donorValue;
    return random.pickItem([value.trim(), value.toLowerCase(), value.toUpperCase()]);
  });
}
