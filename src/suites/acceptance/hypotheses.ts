/** Hypotheses about a defect in a validator's shared helper, which affects fields with different rules. */
import type { FieldLocation } from "../../../generators/acceptance/fields.ts";
import type { Violation } from "../../../oracles/acceptance/violations.ts";
import type { TitledSchema } from "../../contracts/closed-object.ts";
import { getValueAt, isArray, isObject, type Json, replaceValueAt } from "../../core/json.ts";
import { type ContractModel, isProbeMisclassified, type ProbeExperiment } from "./probe.ts";

/** A defect observed at one field that may also affect others. */
export interface DefectHypothesis {
  readonly cause: string;
  /** Applies the same mutation to the baseline value of another field. */
  mutateField(baseline: Json, schema: TitledSchema): Json | undefined;
  /** Number of other titles that must reproduce the defect. Set it if a single match could be an unrelated bug. */
  readonly requiredMatchCount?: number;
}

function createStringHypothesis(
  cause: string,
  editString: (value: string, schema: TitledSchema) => string | undefined,
  requiredMatchCount?: number,
): DefectHypothesis {
  return {
    cause,
    requiredMatchCount,
    mutateField: (value, schema) => (typeof value === "string" ? editString(value, schema) : undefined),
  };
}

export function createLengthHypothesis(excess: number): DefectHypothesis {
  const padStringToLimit = (value: string, { maxLength }: TitledSchema): string | undefined =>
    typeof maxLength === "number" ? value.padEnd(maxLength + excess, "a") : undefined;
  return createStringHypothesis("maxLength", padStringToLimit, 2);
}

function* generateStringHypotheses(rule: string, value: string): Generator<DefectHypothesis> {
  if (rule === "not" || rule === "minLength") return;
  if (rule === "pattern" || rule === "maxLength") yield createStringHypothesis("pattern", (baseline) => `${baseline}!`);
  if (rule === "pattern") yield createStringHypothesis("pattern", (baseline) => `!${baseline}`);
  const [space] = /\s/.exec(value) ?? [];
  if (space) yield createStringHypothesis("white space", (baseline) => baseline + space);
  if (rule === "maxLength") return yield createLengthHypothesis(1);
  const [nonAscii] = /[^\0-\x7f]/u.exec(value) ?? [];
  if (nonAscii)
    yield createStringHypothesis("non-ASCII characters", (baseline) =>
      baseline.replace(/\p{Nd}/u.test(nonAscii) ? /\d/ : /\w$/, nonAscii),
    );
  yield createStringHypothesis("letter case", (baseline) =>
    baseline === baseline.toUpperCase() ? baseline.toLowerCase() : baseline.toUpperCase(),
  );
}

/** Yields defects that could explain why `value` was accepted although it violates `rule` in a subschema of `type`. */
export function* generateAcceptanceHypotheses(
  { rule, key }: Pick<Violation, "rule" | "key">,
  value: Json,
  type: Json | undefined,
): Generator<DefectHypothesis> {
  if (key !== undefined && rule !== "required" && rule !== "additionalProperties")
    return yield* generateStringHypotheses(rule, key);
  if (isObject(value) && key !== undefined) {
    const mutateObject = (baseline: Json): Json | undefined => {
      if (!isObject(baseline)) return undefined;
      return rule === "required"
        ? Object.fromEntries(Object.entries(baseline).slice(1))
        : { ...baseline, [key]: value[key] };
    };
    return yield { cause: rule, mutateField: mutateObject };
  }
  if (rule === "uniqueItems")
    return yield {
      cause: rule,
      mutateField: (baseline) => (isArray(baseline) ? copyDuplicatePattern(value as Json[], baseline) : undefined),
    };
  if (typeof value === "string" && rule !== "type") yield* generateStringHypotheses(rule, value);
  if (!["type", "enum", "const"].includes(rule)) return;
  yield {
    cause: typeof value === "string" ? rule : "type",
    mutateField: (baseline, schema) =>
      schema.type !== type ? undefined : isArray(value) && value.length === 1 ? [baseline] : value,
  };
}

function copyDuplicatePattern(items: readonly Json[], baseline: readonly Json[]): Json {
  return items.some((item, index) => item === items[index + 1])
    ? [baseline[0], baseline[0]]
    : [...baseline, baseline[0]];
}

/** Returns the cause of the first of `hypotheses` that also reproduces under a title other than `title`. */
export function* findSharedCause(
  { findViolations, baseline, locations }: ContractModel,
  title: string | undefined,
  hypotheses: Iterable<DefectHypothesis>,
  isValid: boolean,
): ProbeExperiment<string | undefined> {
  const otherLocations = new Map<string | undefined, FieldLocation>(
    locations.map((location) => [location.schema.title, location]),
  );
  otherLocations.delete(title);
  for (const { cause, mutateField, requiredMatchCount = 1 } of hypotheses) {
    let matchCount = 0;
    for (const { path, schema } of otherLocations.values()) {
      const value = mutateField(getValueAt(baseline, path) as Json, schema);
      if (
        value !== undefined &&
        (yield* isProbeMisclassified(findViolations, replaceValueAt(baseline, path, value), isValid))
      )
        matchCount++;
      if (matchCount === requiredMatchCount) return cause;
    }
  }
  return undefined;
}
