/** Finds the most general cause of a wrong output that experiments confirm, so that one bug gets one cause. */

import { WRONGLY_ACCEPTED, WRONGLY_REJECTED } from "../../../oracles/acceptance/oracle.ts";
import { getRuleName } from "../../../oracles/acceptance/violations.ts";
import type { TitledSchema } from "../../contracts/closed-object.ts";
import { getValueAt, type Json, mapStrings, type Path, replaceValueAt } from "../../core/json.ts";
import { getAdjacentDouble } from "../../core/numbers.ts";
import type { Failure } from "../../core/verdict.ts";
import { createLengthHypothesis, findSharedCause, generateAcceptanceHypotheses } from "./hypotheses.ts";
import {
  type ContractModel,
  INVALID_VALUE,
  isProbeMisclassified,
  type ProbeExperiment,
  toSymmetricCause,
} from "./probe.ts";

export function* diagnoseFailure(
  model: ContractModel,
  input: Json,
  { failure, cause }: Failure,
): ProbeExperiment<string> {
  if (failure === WRONGLY_ACCEPTED) return yield* diagnoseAcceptance(model, input);
  return failure === WRONGLY_REJECTED ? yield* diagnoseRejection(model, input) : cause;
}

function hasPathPrefix(path: Path, prefix: Path): boolean {
  return prefix.every(
    (segment, index) => segment === path[index] || (typeof segment === "number" && index < path.length),
  );
}

function* diagnoseAcceptance(model: ContractModel, input: Json): ProbeExperiment<string> {
  const { findViolations, locations } = model;
  const violations = findViolations(input);
  // Many validators enforce length limits through the pattern.
  const violation = violations.find(({ rule }) => rule === "pattern") ?? violations[0];
  const { title, rule, path } = violation;
  const isProbeAccepted = (probePath: Path, value: Json): ProbeExperiment<boolean> =>
    isProbeMisclassified(findViolations, replaceValueAt(input, probePath, value), false);
  for (const location of locations.filter((location) => hasPathPrefix(path, location.path))) {
    if (!(yield* isProbeAccepted(path.slice(0, location.path.length), INVALID_VALUE))) continue;
    if (location.path.length === 0) return "everything";
    const isScalar = location.schema.type !== "object";
    const sharedCause = isScalar
      ? yield* findSharedCause(
          model,
          location.schema.title,
          generateAcceptanceHypotheses({ rule: "type" }, INVALID_VALUE, location.schema.type),
          false,
        )
      : undefined;
    return sharedCause ?? `${location.schema.title} unchecked`;
  }
  const specificCause = model.diagnoseAcceptance && (yield* model.diagnoseAcceptance(input, violation));
  if (specificCause !== undefined) return specificCause;
  if (title === undefined) return toSymmetricCause(rule);
  const value = getValueAt(input, path) as Json;
  const schema = locations.find((location) => location.schema.title === title)?.schema;
  const sharedCause = yield* findSharedCause(
    model,
    title,
    generateAcceptanceHypotheses(violation, value, schema?.type),
    false,
  );
  if (sharedCause !== undefined) return sharedCause;
  if (rule === "maxLength" && schema?.pattern && (yield* isProbeAccepted(path, `${value}!`))) return `${title} pattern`;
  if (schema === undefined || (rule !== "minimum" && rule !== "maximum")) return getRuleName(violation);
  if (!(yield* isProbeAccepted(path, getValuePastBound(schema, rule)))) return `${title} far out of range`;
  const acceptsBothBounds = yield* isProbeAccepted(
    path,
    getValuePastBound(schema, rule === "minimum" ? "maximum" : "minimum"),
  );
  return acceptsBothBounds ? `${title} range` : getRuleName(violation);
}

function getValuePastBound(schema: TitledSchema, side: "minimum" | "maximum"): number {
  const [bound, direction] = [schema[side] as number, side === "minimum" ? -1 : 1];
  return schema.type === "integer" ? bound + direction : getAdjacentDouble(bound, direction);
}

/** Maps `character` to an ASCII letter of the same case. Collisions are rare. */
function toAsciiLetter(character: string): string {
  const lower = character.toLowerCase();
  const letter = (10 + ((lower.codePointAt(0) as number) % 26)).toString(36);
  return lower === character ? letter : letter.toUpperCase();
}

function* diagnoseRejection(model: ContractModel, input: Json): ProbeExperiment<string> {
  const { findViolations, baseline, fields } = model;
  const isProbeRejected = (probe: Json): ProbeExperiment<boolean> => isProbeMisclassified(findViolations, probe, true);
  if (yield* isProbeRejected(baseline)) return "ordinary cases";
  const copyFields = (selectedFields: typeof fields): Json =>
    selectedFields.reduce((probe, { path }) => replaceValueAt(probe, path, getValueAt(input, path) as Json), baseline);
  let candidates = (yield* isProbeRejected(copyFields(fields))) ? fields : [];
  while (candidates.length > 1) {
    const half = candidates.slice(0, candidates.length >> 1);
    candidates = (yield* isProbeRejected(copyFields(half))) ? half : candidates.slice(half.length);
  }
  const byField = candidates.map(({ schema }) => [schema.title, copyFields(candidates)] as const);
  for (const [cause, isolatedCase] of [...byField, ...model.isolateFeatures(input)]) {
    if (isolatedCase === input) return cause;
    if (!(yield* isProbeRejected(isolatedCase))) continue;
    if (cause.startsWith("=")) return cause;
    const asciiCase = mapStrings(isolatedCase, (value) => value.replaceAll(/[^\0-\x7f]/gu, toAsciiLetter));
    if (findViolations(asciiCase).length === 0 && !(yield* isProbeRejected(asciiCase))) return "non-ASCII characters";
    return (yield* findSharedCause(model, undefined, [createLengthHypothesis(0)], true)) ?? cause;
  }
  return "";
}
