/** Formats evaluation results as messages. */
import { MAX_EXPRESSION_DEPTH } from "../../contracts/estamora/expressions.ts";
import type { Decision, EvaluationError } from "./environment.ts";
import { MAX_PREDICATE_NESTING } from "./evaluate.ts";
import type { Value } from "./values.ts";

// Stryker disable all: wording: this file only formats messages
/** The display limit fits any amount or name. A value returned by a token can be megabytes long. */
const MAX_DISPLAY_LENGTH = 120;

export interface Description {
  readonly expected: string;
  readonly observed: string;
}

export function truncateString(value: string): string {
  return value.length > MAX_DISPLAY_LENGTH ? `${value.slice(0, MAX_DISPLAY_LENGTH)}...` : value;
}

/** Formats `value`. A Text is quoted and an Address is not, to distinguish them. */
export function formatValue(value: Value): string {
  if (value === null) return "absent";
  if (typeof value === "string") return JSON.stringify(truncateString(value));
  if (typeof value !== "object") return String(value);
  if ("address" in value) return JSON.stringify(truncateString(value.address)).slice(1, -1);
  if ("sequence" in value) return `a sequence of ${value.sequence.length}`;
  return `a record of ${truncateString(JSON.stringify(Object.keys(value.record)))}`;
}

const VECTOR_ERROR_CODES: readonly EvaluationError["code"][] = [
  "too-deep",
  "too-nested",
  "unknown-input",
  "no-member",
  "no-operands",
];

const ERROR_FORMATTERS: Record<EvaluationError["code"], (offendingValue: string) => string> = {
  "too-deep": () => `expressions are nested more than ${MAX_EXPRESSION_DEPTH} deep, or an input refers to itself`,
  "too-nested": () => `predicates are nested more than ${MAX_PREDICATE_NESTING} deep`,
  "unknown-input": (name) => `there is no input named ${name}`,
  "no-member": () => "resource_member is used outside a bounds invariant",
  "no-operands": () => "arithmetic has no operands",
  "failed-read": (method) => `the read ${method} is unknown, has the wrong arguments or was rejected`,
  "failed-set": (setName) => `the set ${setName} is unknown, or one of its members cannot be read`,
  "missing-field": (field) => `the value is not a record with the field ${field}`,
  "not-an-address": (value) => `${value} is not an address`,
  "not-an-integer": (value) => `${value} is not an integer that fits i128`,
  overflow: (value) => `an intermediate result, ${value}, does not fit i128`,
  "zero-divisor": () => "division by zero",
};

/** Returns Estamora's error class followed by the cause. */
export function describeFault({ code, offendingValue = null }: EvaluationError): string {
  return `${VECTOR_ERROR_CODES.includes(code) ? "VECTOR_ERROR" : "EXECUTION_ERROR"}: ${ERROR_FORMATTERS[code](formatValue(offendingValue))}`;
}

const RELATION_PREFIXES = {
  equal: "",
  not_equal: "anything but ",
  less_than: "less than ",
  less_or_equal: "at most ",
  greater_than: "more than ",
  greater_or_equal: "at least ",
  one_of: "one of ",
  unchanged: "still ",
};

const DIRECTION_LABELS = { increase: "an increase", decrease: "a decrease", unchanged: "no change" };

/** Returns the expected and observed values of `decision` as strings. */
export function describeDecision(decision: Decision): Description {
  const { predicate } = decision;
  const expected = decision.expected.map(formatValue);
  const observed = decision.observed.map(formatValue).join(", then ");
  switch (predicate.kind) {
    case "in_range":
      return { expected: `from ${expected.join(" to ")}`, observed };
    case "delta":
      return { expected: [DIRECTION_LABELS[predicate.direction], ...expected].join(" by "), observed };
    case "not":
    case "all_of":
    case "any_of":
      return describeCompound(predicate.kind, decision);
    default:
      return { expected: RELATION_PREFIXES[predicate.kind] + truncateString(expected.join(", ")), observed };
  }
}

/** For a violated `all_of`, only the violated subpredicates are described. */
function describeCompound(kind: "not" | "all_of" | "any_of", { outcome, parts }: Decision): Description {
  const relevantDecisions = kind === "all_of" ? parts.filter((decision) => decision.outcome === outcome) : parts;
  const descriptions = relevantDecisions.map(describeDecision);
  const joinDescriptions = (side: keyof Description): string =>
    truncateString(descriptions.map((description) => description[side]).join("; "));
  return {
    expected: `${kind.replace("_", " ")} (${joinDescriptions("expected")})`,
    observed: joinDescriptions("observed"),
  };
}
