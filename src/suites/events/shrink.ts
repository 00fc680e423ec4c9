/**
 * Shrink passes for events. Removing a node moves an event off its aggregate limit, so these passes rebuild it with the
 * same total.
 */

import { BASELINE_EVENT, replaceParameters } from "../../../generators/events/baseline.ts";
import { EVENT_LOCATIONS } from "../../../generators/events/index.ts";
import {
  createArrayContainer,
  createObjectContainer,
  padBytesInKeys,
  padBytesInValues,
  padEventToDepth,
  padEventToNodeCount,
} from "../../../generators/events/padding.ts";
import type { ViolationFinder } from "../../../oracles/acceptance/violations.ts";
import { getUtf8Length, measureEvent } from "../../../oracles/events/metrics.ts";
import { type EventLimits, NAME_LENGTH_MAX, PARAMETERS_PATH } from "../../contracts/event.ts";
import { getValueAt, isObject, type Json, type JsonObject, replaceValueAt } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { Pass, Shrinking } from "../../core/suite.ts";
import { createViolationFilter } from "../acceptance/shrink-filter.ts";
import { createResetPass } from "../acceptance/shrink-reset.ts";

const MINIMAL_UUID = "aaaaaaaa-aaaa-1aaa-aaaa-aaaaaaaaaaaa";

export const MINIMAL_EVENT: JsonObject = {
  ...BASELINE_EVENT,
  id: MINIMAL_UUID,
  source: "urn:a:a",
  subject: "a",
  time: "0000-01-01T00:00:00Z",
  data: {
    ...(BASELINE_EVENT.data as JsonObject),
    operation_id: MINIMAL_UUID,
    scenario_id: "agents",
    actor: { id: "a", kind: "agent", owner_id: "a" },
    intent: { action: "a", target: "a", expected_revision: 0, parameters: {} },
    capability_ref: "a",
    budget: { unit: "a", maximum: 0 },
    idempotency_key: "a",
    evidence_required: ["measurement"],
    acceptance: { reviewer_id: "a", criteria: ["a"] },
  },
};

const resetFields = createResetPass(
  MINIMAL_EVENT,
  EVENT_LOCATIONS.map(({ path }) => path),
);

const WRAPPERS = [createArrayContainer, createObjectContainer];
const LEAVES: readonly Json[] = [0, null, "", [], {}];
/** Thresholds for a large event, slightly above what a single array or string can contain. */
const LARGE_EVENT = { nodes: 300, bytes: 9000 };

/** Returns the totals above which a value is treated as padding, and a bug probably concerns the limit. */
export function getPaddingThresholds({ nodes, bytes }: EventLimits): { nodes: number; bytes: number } {
  return { nodes: nodes / 4, bytes: bytes / 8 };
}

/** Returns `total`, then `total` minus a decrement that halves each time. */
function listCandidateTotals(total: number): number[] {
  const totals = [total];
  for (let decrement = total >> 1; decrement > 0; decrement >>= 1) totals.push(total - decrement);
  return totals;
}

/** Returns an ASCII letter, and the most frequent character in `event` of each width and each kind of escape. */
function listPaddingCharacters(event: Json): string[] {
  const counts = new Map<string, number>();
  for (const [serialized] of stringifyJson(event).matchAll(/\\u.{4}|\\.|[^\0-~]/gu))
    counts.set(serialized, (counts.get(serialized) ?? 0) + 1);
  const byKind = new Map(
    [...counts]
      .sort((left, right) => left[1] - right[1])
      .map(([serialized]) => [`${serialized.length} ${getUtf8Length(serialized)}`, serialized]),
  );
  return ["a", ...[...byKind.values()].map((serialized) => JSON.parse(`"${serialized}"`) as string)];
}

function* rebuildEvent(event: Json, limits: EventLimits): Generator<Json | undefined> {
  const thresholds = getPaddingThresholds(limits);
  const { depth, nodes, bytes } = measureEvent(event, limits);
  for (const wrapMembers of WRAPPERS)
    for (const leaf of LEAVES) yield padEventToDepth(MINIMAL_EVENT, depth, wrapMembers, leaf, limits);
  for (const total of nodes > thresholds.nodes ? listCandidateTotals(nodes) : []) {
    for (const wrapMembers of WRAPPERS)
      for (const leaf of LEAVES) yield padEventToNodeCount(MINIMAL_EVENT, total, wrapMembers, () => leaf, limits);
  }
  if (bytes <= thresholds.bytes) return;
  const characters = listPaddingCharacters(event);
  for (const total of listCandidateTotals(bytes)) {
    for (const padBytes of [padBytesInValues, padBytesInKeys]) {
      for (const character of characters) yield padBytes(MINIMAL_EVENT, total, character, createArrayContainer);
    }
  }
}

/**
 * For a bug that needs an event at a limit plus another feature: removes one other value, then pads the event again.
 */
function* reducePaddedEvent(event: Json, limits: EventLimits): Generator<Json | undefined> {
  const thresholds = getPaddingThresholds(limits);
  const { nodes, bytes } = measureEvent(event, limits);
  const parameters = getValueAt(event, PARAMETERS_PATH);
  const isPadding = (value: Json): boolean => {
    const metrics = measureEvent(value);
    return metrics.nodes > thresholds.nodes || metrics.bytes > thresholds.bytes;
  };
  if (!isObject(parameters) || !isPadding(parameters)) return;
  const smallEntries = Object.entries(parameters).filter(([, value]) => !isPadding(value));
  const unpadded = replaceParameters(event, Object.fromEntries(smallEntries));
  const reducedEvents = smallEntries.map((_, index) =>
    replaceParameters(event, Object.fromEntries(smallEntries.toSpliced(index, 1))),
  );
  for (const smaller of [...resetFields(unpadded), ...reducedEvents]) {
    if (!isObject(getValueAt(smaller, PARAMETERS_PATH))) continue;
    if (bytes > thresholds.bytes) yield padBytesInValues(smaller, bytes, "a", createArrayContainer);
    if (nodes > thresholds.nodes) yield padEventToNodeCount(smaller, nodes, createArrayContainer, () => 0, limits);
  }
}

/** A bug at a parameter's length limit may also reproduce at the much lower limit of a required field. */
function* moveValueToShorterField(event: Json): Generator<Json> {
  if (measureEvent(getValueAt(event, PARAMETERS_PATH) ?? null).bytes < NAME_LENGTH_MAX) return;
  for (const { path, schema } of EVENT_LOCATIONS) {
    if (getValueAt(MINIMAL_EVENT, path) !== "a") continue;
    for (const excess of [0, 1])
      yield replaceValueAt(MINIMAL_EVENT, path, "a".repeat(Number(schema.maxLength) + excess));
  }
}

export function createEventShrinking(limits: EventLimits, findViolations: ViolationFinder): Shrinking<Json> {
  const passCandidates = new WeakSet<object>();
  const trackCandidates = (runPass: (event: Json) => Iterable<Json | undefined>): Pass<Json> =>
    function* (event) {
      for (const candidate of runPass(event)) {
        if (typeof candidate !== "object" || candidate === null) continue;
        passCandidates.add(candidate);
        yield candidate;
      }
    };
  // Skips large candidates from the generic passes, which would try thousands of equivalent small reductions.
  const shouldTryCandidate = (candidate: Json): boolean => {
    const { nodes, bytes } = measureEvent(candidate);
    return passCandidates.has(candidate as object) || (nodes <= LARGE_EVENT.nodes && bytes <= LARGE_EVENT.bytes);
  };
  return {
    passes: [resetFields, moveValueToShorterField, rebuildEvent, reducePaddedEvent].map((runPass) =>
      trackCandidates((event) => runPass(event, limits)),
    ),
    createCandidateFilter: (start) => {
      const preservesViolations = createViolationFilter(findViolations)(start);
      return (candidate) => shouldTryCandidate(candidate) && preservesViolations(candidate);
    },
    // Prefer ASCII: multi-byte characters give a shorter event, but a reader would assume that they are the cause.
    rank: (event) => Number(/[^\0-\x7f]/.test(stringifyJson(event))),
  };
}
