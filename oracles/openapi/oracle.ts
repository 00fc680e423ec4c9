/** Converts the transcript of a request sequence to a verdict. */
import { type Path, toPointer } from "../../src/core/json.ts";
import { createFailure, PASS, type Verdict } from "../../src/core/verdict.ts";
import { explainDifference } from "../differential/explain.ts";
import type { ApiDocument } from "./document.ts";
import { checkLifecycle } from "./lifecycle.ts";
import { checkResponse, type Symptom } from "./response-checks.ts";
import type { Step, StepDifference, Transcript } from "./transcript.ts";

/**
 * Failure kinds in which several bugs of one operation can have the same cause. The causes of other kinds name the
 * violated rule.
 */
const CONDITIONAL_KINDS = new Set(["server-error", "wrong-status", "wrong-value"]);

export interface Evaluation {
  readonly verdict: Verdict;
  /** The step that failed. */
  readonly step?: Step;
}

/** Returns `path` as a JSON pointer in which `*` replaces each index. */
export function toPathPattern(path: Path): string {
  return toPointer(path.map((segment) => (typeof segment === "number" ? "*" : segment)));
}

function describeChange({ expected, observed }: StepDifference): string {
  if (expected === undefined || observed === undefined) return expected === undefined ? "extra" : "missing";
  const [expectedType, type] = [expected, observed].map((value) =>
    value === null ? "null" : Array.isArray(value) ? "array" : typeof value,
  );
  return type === expectedType ? "differs" : `is ${type} instead of ${expectedType}`;
}

function toSymptom(difference: StepDifference): Symptom {
  const { step, path, expected, observed } = difference;
  if (!path)
    return {
      step,
      kind: "wrong-status",
      cause: `${observed} instead of ${expected}`,
      description: `responds with ${observed}, and the reference with ${expected}`,
    };
  return {
    step,
    kind: "wrong-value",
    cause: `${step.subject.response.status} ${toPathPattern(path) || "the body"} ${describeChange(difference)}`,
    get description() {
      return `responds with another body. ${explainDifference({ path, expected, observed }, undefined).slice(0, -1)}`;
    },
  };
}

/**
 * Returns the symptom whose first occurrence is latest. Otherwise a symptom that always occurs in an early step would
 * mask all others, and a repetition in a later step would be reported as a duplicate finding.
 */
function selectSymptom(symptoms: readonly Symptom[]): Symptom | undefined {
  const firstSymptoms = new Map<string, Symptom>();
  for (const symptom of symptoms) {
    const key =
      symptom.kind === "wrong-value"
        ? symptom.cause.replace(/^.*\//, "")
        : symptom.isShared
          ? symptom.cause
          : `${symptom.step.operation.name} ${symptom.cause}`;
    firstSymptoms.getOrInsert(`${symptom.kind} ${key}`, symptom);
  }
  const distinct = [...firstSymptoms.values()];
  return distinct.find(({ step }) => step === distinct.at(-1)?.step);
}

export function evaluateTranscript(document: ApiDocument, transcript: Transcript): Evaluation {
  const { steps, differences, undecidedReason, isEventuallyConsistent, nondeterministicPaths = [] } = transcript;
  const results = differences
    ? [differences.map(toSymptom)]
    : steps.flatMap((step) => [
        checkResponse(document, step, steps),
        isEventuallyConsistent ? [] : checkLifecycle(step, steps),
      ]);
  const symptom = selectSymptom(results.flatMap((result) => (result instanceof Error ? [] : result)));
  if (symptom) {
    const { step, kind, cause, isShared } = symptom;
    const { name } = step.operation;
    const failure = createFailure(
      kind,
      isShared ? cause : `${name} ${cause}`.trim(),
      () => `${name} ${symptom.description}.`,
    );
    return { step, verdict: { ...failure, hasDistinctCause: !CONDITIONAL_KINDS.has(kind) } };
  }
  const reason =
    results.find((result) => result instanceof Error)?.message ??
    undecidedReason ??
    (steps.length === 0 ? "no request was sent" : undefined);
  if (reason !== undefined) return { verdict: { kind: "undecided", reason } };
  if (isEventuallyConsistent) return { verdict: { kind: "excused", reason: "a write is readable only after a delay" } };
  if (nondeterministicPaths.length === 0) return { verdict: PASS };
  return {
    verdict: {
      kind: "pass",
      reason: `compared by type only, where the reference disagrees with itself: ${nondeterministicPaths.toSorted().join(", ")}`,
    },
  };
}
