import type { ViolationFinder } from "../../oracles/acceptance/violations.ts";
import { OPERATIONS, type Operation, PROHIBITED_FIELDS } from "../../src/contracts/numerics.ts";
import { INPUTS, NUMERICS_REQUEST_SCHEMA } from "../../src/contracts/request.ts";
import { getValueAt, type Json, type JsonObject, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { createInvalidTarget } from "../acceptance/boundary-target.ts";
import {
  createFieldTargets,
  createObjectTargets,
  createRandomWalk,
  createTypoTargets,
  type FieldLocation,
  formatPathLabel,
  listFieldLocations,
} from "../acceptance/fields.ts";
import { AcceptanceGenerator, type TargetGroup } from "../acceptance/generator.ts";
import { generateProblem } from "../numerics/index.ts";
import { BASELINE_REQUESTS, createBaselineMatrix, replaceProblem, type ValidRequest } from "./baseline.ts";
import {
  createEntryTargets,
  createShapeTargets,
  createSizeTargets,
  generateSize,
  type RequestTarget,
} from "./shapes.ts";
import { createSymmetryTargets } from "./symmetry.ts";

/** Keys from another operation, from the response, and from similar contracts. */
const LIKELY_EXTRA_KEYS = ["rhs", "expected", "matrix", "values", "state", "absolute", "options", "timeout"];

export const REQUEST_LOCATIONS = listFieldLocations(NUMERICS_REQUEST_SCHEMA).filter(
  ({ schema }) => schema.title !== "inputs",
);
const OBJECTS = REQUEST_LOCATIONS.filter(({ schema }) => schema.properties);
const FIELDS = REQUEST_LOCATIONS.filter(({ schema }) => !schema.properties);
/** The fields that do not depend on `inputs`. */
export const REQUEST_FIELDS = FIELDS.filter(({ schema }) => schema.type !== undefined);

function createBaseGenerator(random: Random, isSearch: boolean): () => ValidRequest {
  const generateEnvelope = createRandomWalk(BASELINE_REQUESTS[0], REQUEST_FIELDS, random, isSearch);
  const hardProblemProbability = isSearch ? random.pickItem([0, 0.1, 0.5]) : 1;
  return () => {
    const [operation, n] = [random.pickItem(OPERATIONS), generateSize(1, random)];
    const envelope = generateEnvelope() as JsonObject;
    if (!random.nextBoolean(hardProblemProbability))
      return replaceProblem(envelope, operation, createBaselineMatrix(n));
    return { ...envelope, operation, inputs: generateProblem(n, operation, random) } as ValidRequest;
  };
}

function createProhibitedFieldTargets({ path }: Pick<FieldLocation, "path">): RequestTarget[] {
  return PROHIBITED_FIELDS.map((name) =>
    createInvalidTarget(`${formatPathLabel(path)} prohibited field "${name}"`, (base, random) =>
      replaceValueAt(base, path, {
        ...(getValueAt(base, path) as JsonObject),
        [name]: random.pickItem<Json>(["a", "", null]),
      }),
    ),
  );
}

function createInputsTargets(operation: Operation): RequestTarget[] {
  const extraKeys = ["rhs", "expected"].filter((name) => !(INPUTS[operation].required as string[]).includes(name));
  const targets: RequestTarget[] = [
    ...createObjectTargets({ path: ["inputs"], schema: INPUTS[operation] }, LIKELY_EXTRA_KEYS),
    ...extraKeys.map((name) =>
      createInvalidTarget<ValidRequest>(`#/inputs surplus "${name}"`, (base) => ({
        ...base,
        inputs: { ...base.inputs, [name]: base.inputs.matrix[0] },
      })),
    ),
  ];
  return targets.map((target) => ({
    ...target,
    rule: `${operation} ${target.rule}`,
    mutateBase: (base, random) =>
      target.mutateBase(
        base.operation === operation ? base : replaceProblem(base, operation, createBaselineMatrix(2)),
        random,
      ),
  }));
}

function createTargetGroups(): TargetGroup<ValidRequest>[] {
  const objectTargets = [
    ...OBJECTS.flatMap((location) => createObjectTargets(location, LIKELY_EXTRA_KEYS)),
    ...OPERATIONS.flatMap(createInputsTargets),
    ...[...OBJECTS, { path: ["inputs"] }].flatMap(createProhibitedFieldTargets),
  ];
  return [
    // This group is first, so that a subject that accepts everything fails immediately on a small case.
    { weight: 8, targets: objectTargets },
    { weight: 1, targets: OPERATIONS.flatMap(createSizeTargets) },
    { weight: 12, targets: OPERATIONS.flatMap(createEntryTargets) },
    { weight: 8, targets: OPERATIONS.flatMap(createShapeTargets) },
    { weight: 12, targets: createSymmetryTargets() },
    { weight: 8, targets: FIELDS.flatMap(createFieldTargets) },
    { weight: 8, targets: FIELDS.flatMap(createTypoTargets) },
  ];
}

export function createRequestGenerator(findViolations: ViolationFinder): AcceptanceGenerator<ValidRequest> {
  return new AcceptanceGenerator({
    findViolations,
    baselines: BASELINE_REQUESTS,
    createBaseGenerator,
    createTargetGroups,
  });
}
