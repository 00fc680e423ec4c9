/** The contract model of an event, used for diagnosis. */
import type { FieldLocation } from "../../../generators/acceptance/fields.ts";
import { BASELINE_EVENT, getParameters, replaceParameters } from "../../../generators/events/baseline.ts";
import { EVENT_FIELDS, EVENT_LOCATIONS, FIELDS_EXCEPT_TIME } from "../../../generators/events/index.ts";
import { createChunks, createObjectContainer } from "../../../generators/events/padding.ts";
import type { Violation, ViolationFinder } from "../../../oracles/acceptance/violations.ts";
import { measureEvent } from "../../../oracles/events/metrics.ts";
import { CALENDAR } from "../../../oracles/events/violations.ts";
import {
  type EventLimits,
  PARAMETER_NAME,
  PARAMETER_NUMBER,
  PARAMETERS_PATH,
  STRING_LENGTH_MAX,
} from "../../contracts/event.ts";
import {
  getValueAt,
  isArray,
  isObject,
  type Json,
  type JsonObject,
  listNodes,
  replaceValueAt,
} from "../../core/json.ts";
import {
  type ContractModel,
  INVALID_NUMBER,
  INVALID_VALUE,
  type IsolatedFeature,
  isProbeMisclassified,
  type ProbeExperiment,
  toSymmetricCause,
} from "../acceptance/probe.ts";
import { getPaddingThresholds } from "./shrink.ts";

/** Longer strings are probed one at a time, so that no probe approaches an aggregate limit. */
const SHORT_LENGTH_MAX = 16;
const DATE_LENGTH = "2024-05-15".length;

const ITEM_LOCATIONS = EVENT_FIELDS.filter(({ schema }) => schema.items).map(({ path, schema }) => ({
  path: [...path, 0],
  schema: schema.items as typeof schema,
}));

/** Adds the number bounds to the `parameter` location, which represents every value inside the parameters. */
function addNumberBounds({ path, schema }: FieldLocation): FieldLocation {
  return { path, schema: schema.title === "parameter" ? { ...schema, ...PARAMETER_NUMBER } : schema };
}

function getMembers(value: Json): readonly Json[] {
  return typeof value === "object" && value !== null ? Object.values(value) : [];
}

/** Wraps `members` in the same container type as `container`, with simple keys. */
function createMatchingContainer(container: Json, members: Json[]): Json {
  return isArray(container) ? members : createObjectContainer(members);
}

function eraseStrings(value: Json): Json {
  if (typeof value === "string") return "";
  return isArray(value) || isObject(value)
    ? createMatchingContainer(value, getMembers(value).map(eraseStrings))
    : value;
}

/** Returns `value` reduced to the path to its deepest node. */
function extractDeepestPath(value: Json): Json {
  const members = getMembers(value);
  const depths = members.map((member) => measureEvent(member).depth);
  return members.length === 0
    ? value
    : createMatchingContainer(value, [extractDeepestPath(members[depths.indexOf(Math.max(...depths))])]);
}

/** Groups the short `strings` together, and keeps one long string per length and character pattern. */
function groupStrings(strings: readonly string[]): string[][] {
  const shortStrings = [...new Set(strings)].filter(({ length }) => length <= SHORT_LENGTH_MAX);
  const longStrings = strings.filter(({ length }) => length > SHORT_LENGTH_MAX);
  const kinds = new Map(
    longStrings.map((value) => [`${value.length} ${value.slice(1, 3)} ${value.slice(-4)}`, [value]]),
  );
  return [...createChunks(shortStrings), ...kinds.values()];
}

function* isolateFeatures(limits: EventLimits, input: Json): Generator<IsolatedFeature> {
  const { time } = input as { time: string };
  const baselineTime = BASELINE_EVENT.time as string;
  const createEventAtTime = (date: string, timeOfDay: string): Json =>
    replaceValueAt(BASELINE_EVENT, ["time"], date.slice(0, DATE_LENGTH) + timeOfDay.slice(DATE_LENGTH));
  yield [toSymmetricCause(CALENDAR), createEventAtTime(time, baselineTime)];
  yield ["time", createEventAtTime(baselineTime, time)];
  yield [toSymmetricCause(CALENDAR), createEventAtTime(time, time)];

  const createEvent = (parameters: Json): Json => replaceParameters(BASELINE_EVENT, parameters);
  const createEventWithMembers = (members: Json[]): Json => {
    const isLong = members.some((member) => typeof member === "string" && member.length > SHORT_LENGTH_MAX);
    return createEvent(isLong ? createObjectContainer(members) : { a: members, b: createObjectContainer(members) });
  };
  const parameters = getParameters(input);
  const values = listNodes(parameters).map(({ value }) => value);
  const distinct = [...new Set(values)];
  for (const names of groupStrings(values.filter(isObject).flatMap(Object.keys))) {
    yield [PARAMETER_NAME.title, createEvent(Object.fromEntries(names.map((name) => [name, 1])))];
  }
  for (const strings of groupStrings(distinct.filter((value) => typeof value === "string"))) {
    yield ["parameter text", createEventWithMembers(strings)];
  }
  const scalars = values.filter((value) => typeof value !== "string" && (typeof value !== "object" || value === null));
  const kinds = new Map(scalars.map((value) => [Object.is(value, -0) ? "-0" : value, value]));
  for (const chunk of createChunks([...kinds.values()])) yield ["parameter scalar", createEventWithMembers(chunk)];
  for (const isKind of [isArray, isObject]) {
    const sizes = values.filter((value) => isKind(value)).map((value) => getMembers(value).length);
    for (const size of new Set(sizes.length > 0 ? [Math.min(...sizes), Math.max(...sizes)] : [])) {
      const ones = Array<Json>(size).fill(1);
      const container = isKind === isArray ? ones : createObjectContainer(ones);
      const cause = isKind === isArray ? "parameter items" : "parameter members";
      yield [cause, createEvent({ a: container })];
      yield [cause, createEvent(container)];
    }
  }
  const thresholds = getPaddingThresholds(limits);
  const structure = eraseStrings(parameters);
  const { nodes, bytes } = measureEvent(input, limits);
  yield [toSymmetricCause("depth"), createEvent(extractDeepestPath(structure))];
  yield [toSymmetricCause(nodes > thresholds.nodes ? "nodes" : "depth"), replaceParameters(input, structure)];
  yield [bytes > thresholds.bytes ? toSymmetricCause("bytes") : "", input];
}

/**
 * Detects a position in the parameters that is not validated at all: it also accepts values that violate other rules.
 */
function* diagnoseAcceptance(
  findViolations: ViolationFinder,
  input: Json,
  { title, rule, path }: Violation,
): ProbeExperiment<string | undefined> {
  if (title === undefined || path[PARAMETERS_PATH.length - 1] !== "parameters" || rule === "type") return undefined;
  const isProbeAccepted = (value: Json): ProbeExperiment<boolean> =>
    isProbeMisclassified(findViolations, replaceValueAt(input, path, value), false);
  const value = getValueAt(input, path);
  const tooLong = "a".repeat(STRING_LENGTH_MAX + 1);
  const otherScalar = typeof value === "string" ? INVALID_NUMBER : tooLong;
  const otherValue = typeof value === "object" ? INVALID_VALUE : otherScalar;
  if (yield* isProbeAccepted(otherValue)) return "parameter unchecked";
  const invalidNameObject: JsonObject = { [rule === "not" ? "" : "constructor"]: 0 };
  return title === PARAMETER_NAME.title && (yield* isProbeAccepted(invalidNameObject))
    ? `${title} unchecked`
    : undefined;
}

export function createEventModel(limits: EventLimits, findViolations: ViolationFinder): ContractModel {
  return {
    findViolations,
    baseline: BASELINE_EVENT,
    locations: [...EVENT_LOCATIONS.map(addNumberBounds), ...ITEM_LOCATIONS],
    fields: FIELDS_EXCEPT_TIME,
    isolateFeatures: (input) => isolateFeatures(limits, input),
    diagnoseAcceptance: (input, violation) => diagnoseAcceptance(findViolations, input, violation),
  };
}
