import type { ViolationFinder } from "../../oracles/acceptance/violations.ts";
import { EVENT_SCHEMA, type EventLimits } from "../../src/contracts/event.ts";
import { getValueAt, type Json, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { createValidTarget, toVariationTarget } from "../acceptance/boundary-target.ts";
import {
  createFieldTargets,
  createObjectTargets,
  createRandomWalk,
  createTypoTargets,
  type FieldLocation,
  listFieldLocations,
} from "../acceptance/fields.ts";
import { AcceptanceGenerator, type TargetGroup } from "../acceptance/generator.ts";
import { createByteTargets, createDepthTargets, createNodeTargets } from "./aggregates.ts";
import { BASELINE_EVENT, replaceParameters } from "./baseline.ts";
import {
  createParametersTypeTargets,
  createParameterTargets,
  createStringTargets,
  generateParameters,
} from "./parameters.ts";
import { createIdentifierTargets, createTimeTargets, generateTime } from "./string-formats.ts";

/** Optional CloudEvents attributes, and keys that belong to another object of the event. */
const LIKELY_EXTRA_KEYS = ["dataschema", "data_base64", "traceparent", "id", "type", "mode", "metadata"];

export const EVENT_LOCATIONS = listFieldLocations(EVENT_SCHEMA);

/** Every field outside the parameters. `createTimeTargets` covers the time format, because its setup is much faster. */
export const EVENT_FIELDS: readonly FieldLocation[] = EVENT_LOCATIONS.filter(
  ({ schema }) => schema.type !== "object",
).map(({ path, schema }) => {
  const { format, ...rest } = schema;
  return { path, schema: format ? rest : schema };
});

export const FIELDS_EXCEPT_TIME = EVENT_FIELDS.filter(({ schema }) => schema.title !== "time");

function createBaseGenerator(random: Random, isSearch: boolean): () => Json {
  const generateFields = createRandomWalk(BASELINE_EVENT, FIELDS_EXCEPT_TIME, random, isSearch);
  const generateEvent =
    isSearch && random.nextBoolean(0.5)
      ? generateFields
      : () => replaceValueAt(generateFields(), ["time"], generateTime(random));
  const unusualProbability = random.pickItem([0, 0.1, 0.6]);
  const levels = random.pickItem([0, 1, 2, 4]);
  return () => replaceParameters(generateEvent(), generateParameters(random, levels, unusualProbability));
}

function equalizeFields(event: Json, random: Random): Json {
  const { path, schema } = random.pickItem(EVENT_FIELDS.filter(({ schema }) => schema.type !== undefined));
  const sameSchemaFields = EVENT_FIELDS.filter((field) => field.schema === schema);
  return sameSchemaFields.reduce(
    (result, field) => replaceValueAt(result, field.path, getValueAt(event, path) as Json),
    event,
  );
}

function createTargetGroups(limits: EventLimits): TargetGroup<Json>[] {
  const hasPattern = ({ schema }: FieldLocation): boolean => schema.pattern !== undefined;
  const objectTargets = EVENT_LOCATIONS.filter(({ schema }) => schema.properties).flatMap((location) =>
    createObjectTargets(location, LIKELY_EXTRA_KEYS),
  );
  return [
    // This group is first, so that a subject that accepts everything fails immediately on a small case.
    {
      weight: 4,
      targets: [
        ...objectTargets,
        ...createParametersTypeTargets(),
        toVariationTarget(createValidTarget("fields that are equal", equalizeFields)),
      ],
    },
    { weight: 2, targets: createDepthTargets(limits) },
    { weight: 1, targets: [...createNodeTargets(limits), ...createByteTargets(limits)] },
    { weight: 4, targets: [...createTimeTargets(), ...createIdentifierTargets()] },
    { weight: 4, targets: createStringTargets(limits) },
    { weight: 3, targets: createParameterTargets(limits) },
    { weight: 4, targets: EVENT_FIELDS.filter(hasPattern).flatMap(createFieldTargets) },
    { weight: 4, targets: EVENT_FIELDS.filter((field) => !hasPattern(field)).flatMap(createFieldTargets) },
    { weight: 8, targets: EVENT_FIELDS.flatMap(createTypoTargets) },
  ];
}

export function createEventGenerator(limits: EventLimits, findViolations: ViolationFinder): AcceptanceGenerator<Json> {
  return new AcceptanceGenerator({
    findViolations,
    baselines: [BASELINE_EVENT],
    createBaseGenerator,
    createTargetGroups: () => createTargetGroups(limits),
  });
}
