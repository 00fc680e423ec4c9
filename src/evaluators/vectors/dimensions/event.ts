/**
 * Checks that the token emits the events that the vector and the applicable rules require, and none that they forbid.
 */
import type { TaggedValue } from "../../../contracts/estamora/expressions.ts";
import {
  type Behavior,
  type Cardinality,
  type EventDefinition,
  getEntryById,
} from "../../../contracts/estamora/profile.ts";
import type { TokenEvent } from "../../../contracts/estamora/token.ts";
import type { EventExpectation } from "../../../contracts/estamora/vector.ts";
import { fromTaggedValue, getField, type Value } from "../../predicates/values.ts";
import { type Check, type CheckName, createCheck } from "../checks.ts";
import type { VectorRun } from "../vector-run.ts";

export const NO_EVENTS: Cardinality = { min: 0, max: 0 };

function createCheckName(id: string, topic: string): CheckName {
  return { dimension: "event", id, symptom: "event", topic };
}

function matchesDefinition({ topics: [first = null] }: TokenEvent, { name }: EventDefinition): boolean {
  return fromTaggedValue(first) === name;
}

export function checkCount(name: CheckName, expected: Cardinality, observed: number): Check {
  return createCheck(name, observed >= expected.min && observed <= expected.max, { kind: "count", expected, observed });
}

export function checkEvents(vectorRun: VectorRun, rules: readonly Behavior[]): Check[] {
  const { profile, vector } = vectorRun.plan;
  const { required, forbidden } = vector.expected.events;
  const getEmittedEvents = (id: string): TokenEvent[] =>
    vectorRun.transcript.events.filter((event) => matchesDefinition(event, getEntryById(profile.events, id)));
  const checkCardinality = (prefix: string, id: string): Check =>
    checkCount(
      createCheckName(`${prefix}/count`, "count"),
      getEntryById(profile.events, id).cardinality,
      getEmittedEvents(id).length,
    );
  const checkAbsence = (prefix: string, id: string): Check =>
    checkCount(createCheckName(`${prefix}/forbidden`, "forbidden"), NO_EVENTS, getEmittedEvents(id).length);

  const ruleChecks = rules.flatMap((rule) => [
    ...rule.expect_events.map((id) => checkCardinality(`${rule.id}/${id}`, id)),
    ...rule.forbid_events.map((id) => checkAbsence(`${rule.id}/${id}`, id)),
  ]);
  const vectorChecks = [...new Set(required.map(({ event }) => event))].flatMap((id) => {
    const matchingEvents = getEmittedEvents(id);
    // The nth expectation for an event is matched with the nth emitted event of that name.
    const entries = required.filter(({ event }) => event === id);
    return [
      checkCardinality(id, id),
      ...entries.flatMap((entry, index) => checkEntry(vectorRun, entry, matchingEvents, index)),
      ...checkOrdering(vectorRun, getEntryById(profile.events, id)),
    ];
  });
  return [...ruleChecks, ...vectorChecks, ...forbidden.map((id) => checkAbsence(id, id))];
}

function checkEntry(
  vectorRun: VectorRun,
  entry: EventExpectation,
  matchingEvents: readonly TokenEvent[],
  index: number,
): Check[] {
  const prefix = `${entry.event}/${index}`;
  if (index >= matchingEvents.length) {
    return [
      checkCount(
        createCheckName(`${prefix}/emitted`, "count"),
        { min: index + 1, max: Number.POSITIVE_INFINITY },
        matchingEvents.length,
      ),
    ];
  }
  const { topics, data } = matchingEvents[index];
  const { fields } = getEntryById(vectorRun.plan.profile.events, entry.event).data;
  const topicChecks = entry.topics.map((expected, topicIndex) =>
    vectorRun.checkValue(
      createCheckName(`${prefix}/topics/${topicIndex}`, "topics"),
      expected,
      fromTaggedValue(topics[topicIndex] ?? null),
    ),
  );
  const dataChecks = fields.flatMap(({ name, optional = false }, fieldIndex) => {
    const checkName = createCheckName(`${prefix}/data/${name}`, "data");
    const observed = getPayloadField(data, name, fieldIndex);
    if (fieldIndex < entry.data.length)
      return [vectorRun.checkValue(checkName, entry.data[fieldIndex], observed, optional)];
    // A scalar payload is the first field, so all later fields must be optional, even if the vector omits them.
    return isScalarPayload(data) && fieldIndex > 0 ? [createCheck(checkName, optional, { kind: "field" })] : [];
  });
  return topicChecks.concat(dataChecks);
}

function checkOrdering({ plan, transcript }: VectorRun, definition: EventDefinition): Check[] {
  const findEventIndex = (target: EventDefinition): number =>
    transcript.events.findIndex((event) => matchesDefinition(event, target));
  return definition.ordering.map(({ before, strict }) => {
    const first = findEventIndex(definition);
    const second = findEventIndex(getEntryById(plan.profile.events, before));
    const isSatisfied = first === -1 || second === -1 ? !strict : first < second;
    return createCheck(createCheckName(`${definition.id}/before/${before}`, "order"), isSatisfied, {
      kind: "order",
      first,
      second,
    });
  });
}

function isScalarPayload(payload: TaggedValue): boolean {
  return payload === null || !("record" in payload || "sequence" in payload);
}

/** Looks up a record payload by `name` and a sequence payload by `index`. */
function getPayloadField(payload: TaggedValue, name: string, index: number): Value | undefined {
  if (isScalarPayload(payload)) return index === 0 ? fromTaggedValue(payload) : undefined;
  const { sequence } = payload as { sequence?: readonly TaggedValue[] };
  if (sequence === undefined) return getField(fromTaggedValue(payload), name);
  return index < sequence.length ? fromTaggedValue(sequence[index]) : undefined;
}
