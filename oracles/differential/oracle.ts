/** The oracle of a custom suite: a reference, a property, both, agreement between subjects, or the absence of crashes. */
import { UsageError } from "../../src/core/errors.ts";
import { cloneJson, type Json } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { createSnapshot } from "../../src/core/snapshot.ts";
import type { Oracle } from "../../src/core/suite.ts";
import { isStackOverflow } from "../../src/core/thrown-error.ts";
import {
  type CallResult,
  createFailure,
  type Difference,
  type ErrorInfo,
  type Execution,
  type Failure,
  isExecutionFailure,
  NO_OUTPUT_REASON,
  PASS,
  REJECTED_REASON,
  type Returned,
  STORED_STATUS_NAMES,
  type Threw,
  type Verdict,
} from "../../src/core/verdict.ts";
import { isUnsupportedBigint, UNSUPPORTED_BIGINT } from "./big-integers.ts";
import { type ComparisonRules, createComparator } from "./compare.ts";
import { copyOutput } from "./copy.ts";
import { explainDifference, explainResults, formatError } from "./explain.ts";
import { applyKnownDifferences, type KnownDifferences } from "./known-differences.ts";
import { createPropertyEvaluator, mapVerdict } from "./property.ts";

const DIFFERENCES_MAX = 100;
const CASE_DISPLAY_LENGTH_MAX = 1000;

const REJECTION_PASS: Verdict = { kind: "pass", reason: REJECTED_REASON };
const NO_OUTPUT_PASS: Verdict = { kind: "pass", reason: NO_OUTPUT_REASON };
const NO_CRASH_PASS: Verdict = { kind: "pass", reason: "with no reference or property, only crashes are detected" };

export interface OracleOptions extends ComparisonRules {
  readonly name: string;
  /**
   * The name of the reference if it is only another subject, in which case a mismatch cannot be attributed to either.
   */
  readonly peer?: string;
  /** True if the reference is an earlier revision of the subject, whose crashes are part of the compared behavior. */
  readonly isRevision?: boolean;
  readonly referenceRefuses?: boolean;
  readonly knownDifferences?: KnownDifferences;
  property?(input: Json, output: unknown): unknown;
  signature?(input: Json, output: unknown, expected: unknown): string;
}

function areDifferentValues<Value>(left: Value | undefined, right: Value | undefined): boolean {
  return left !== undefined && right !== undefined && left !== right;
}

function getStatusCause(actual: CallResult, reference: CallResult): string | undefined {
  return areDifferentValues(actual.httpStatus, reference.httpStatus)
    ? `HTTP ${actual.httpStatus} for ${reference.httpStatus}`
    : undefined;
}

export function createDifferentialOracle(options: OracleOptions): Oracle<Json, Execution | undefined> {
  const { name, peer, isRevision, referenceRefuses, knownDifferences, property, signature } = options;
  const compareOutputs = createComparator(options);
  const referenceName = peer ?? "the reference";
  const getKind = (kind: string): string => (peer ? "disagreement" : kind);
  const evaluateProperty =
    property &&
    createPropertyEvaluator(name, property, (input, output, cause) => getCause(input, output, undefined, cause));

  function getCause(input: Json, output: unknown, expected: unknown, defaultCause: string): string {
    return signature
      ? signature(cloneJson(input), copyOutput(output, "share"), copyOutput(expected, "share"))
      : defaultCause;
  }

  /**
   * Returns true if `error` is a programming error in the reference. Other built-in errors, such as the `SyntaxError`
   * of `JSON.parse`, are a normal way to reject an input.
   */
  function isReferenceBug(error: ErrorInfo): boolean {
    if (peer !== undefined || isRevision) return false;
    const { className } = error;
    const isBugClass = className === "ReferenceError" || (className === "TypeError" && referenceRefuses !== false);
    return isBugClass && error.isProgrammingError === true;
  }

  function createReferenceBugError(input: Json, error: ErrorInfo): UsageError {
    const frames = error.stack?.split("\n").map((line) => `    ${line.trim()}`) ?? [];
    return new UsageError(
      [
        `Suite ${name}: the reference has a programming error. Fix it, or exclude the case from the suite.`,
        `  case: ${stringifyJson(input).slice(0, CASE_DISPLAY_LENGTH_MAX)}`,
        `  ${formatError(error)}`,
        ...frames,
      ].join("\n"),
    );
  }

  function excuseKnownDifference(verdict: Verdict, input: Json, actual: CallResult, reference?: CallResult): Verdict {
    if (!knownDifferences) return verdict;
    return mapVerdict(verdict, (settled) => {
      if (settled.kind !== "fail") return settled;
      const result = applyKnownDifferences(knownDifferences, settled, input, actual, reference);
      // A difference from the reference is excused, but the property must still hold.
      if (result.kind === "fail" || !evaluateProperty || !reference || actual.status === "threw") return result;
      return mapVerdict(evaluateProperty(input, actual.output), (checked) =>
        checked.kind === "pass" ? result : checked,
      );
    });
  }

  function evaluateStandaloneResult(input: Json, actual: CallResult): Verdict {
    if (actual.status === "returned") return evaluateProperty?.(input, actual.output) ?? NO_CRASH_PASS;
    const { error, httpStatus = 0 } = actual;
    if (property)
      return createFailure("refusal", error.cause, () => `The subject rejected a valid case: ${formatError(error)}`);
    if (!error.isProgrammingError && httpStatus < 500) return REJECTION_PASS;
    return createFailure("crash", error.cause, () => `The subject crashed: ${formatError(error)}`);
  }

  function compareErrors(actual: Threw, reference: Threw): Verdict {
    const { className } = reference.error;
    const isSameRejection =
      getStatusCause(actual, reference) === undefined &&
      !areDifferentValues(actual.error.className, className) &&
      // An error from a program or a service has no `className`, so it matches any error that is not a programming
      // error.
      (className !== undefined || !actual.error.isProgrammingError);
    if (isSameRejection) return REJECTION_PASS;
    const cause = `${actual.error.cause}; ${getStatusCause(actual, reference) ?? `expected ${className ?? "a rejection"}`}`;
    return createFailure(getKind("wrong-error"), cause, () => explainResults(actual, reference, peer));
  }

  function compareReturnValues(
    input: Json,
    actual: Returned,
    reference: Returned,
    shouldIgnore?: (difference: Difference) => boolean,
  ): Verdict {
    const { output } = actual;
    const { differences, incomparableNode } = compareOutputs(reference.output, output, DIFFERENCES_MAX, shouldIgnore);
    const statusCause = getStatusCause(actual, reference);
    if (differences.length === 0 && statusCause === undefined) {
      if (evaluateProperty) return evaluateProperty(input, output);
      if (incomparableNode) return { kind: "undecided", reason: `an output has ${incomparableNode}` };
      return output === undefined && actual.httpStatus === undefined ? NO_OUTPUT_PASS : PASS;
    }
    const failure: Failure = {
      kind: "fail",
      failure: getKind(statusCause ? "wrong-status" : "wrong-value"),
      cause: statusCause ?? getCause(input, output, reference.output, ""),
      getExplanation: () =>
        statusCause ? explainResults(actual, reference, peer) : explainDifference(differences[0], peer),
      getDifferences: () => differences,
      ignoreDifferences: (predicate) => compareReturnValues(input, actual, reference, predicate),
    };
    return excuseKnownDifference(failure, input, actual, reference);
  }

  function compareReferenceRejection(actual: CallResult, reference: Threw): Verdict {
    if (referenceRefuses === false) return { kind: "undecided", reason: `${referenceName} threw` };
    // The depth at which the stack overflows is not part of an implementation's contract.
    if (reference.error.className === "RangeError" && isStackOverflow(reference.error.message))
      return { kind: "undecided", reason: `${referenceName} overflowed the stack` };
    if (actual.status === "threw") return compareErrors(actual, reference);
    return createFailure(getKind("missed-refusal"), reference.error.cause, () =>
      explainResults(actual, reference, peer),
    );
  }

  return {
    computeExpected(input, reference) {
      if (reference?.status === "threw" && isReferenceBug(reference.error) && !isUnsupportedBigint(input, reference))
        throw createReferenceBugError(input, reference.error);
      return reference;
    },
    evaluateExecution(input, actual, reference) {
      if (isUnsupportedBigint(input, actual) || isUnsupportedBigint(input, reference)) return UNSUPPORTED_BIGINT;
      if (!reference) return excuseKnownDifference(evaluateStandaloneResult(input, actual), input, actual);
      if (isExecutionFailure(reference)) return { kind: "undecided", reason: `${referenceName} gave no output` };
      if (reference.status === "threw")
        return excuseKnownDifference(compareReferenceRejection(actual, reference), input, actual, reference);
      if (actual.status === "returned") return compareReturnValues(input, actual, reference);
      const getExplanation = (): string =>
        peer
          ? explainResults(actual, reference, peer)
          : `The subject rejected a valid case: ${formatError(actual.error)}`;
      const failure = createFailure(getKind("refusal"), actual.error.cause, getExplanation);
      return excuseKnownDifference(failure, input, actual, reference);
    },
    serializeExpected(reference) {
      if (!reference) return property ? "an output that satisfies the property" : "no crash";
      return reference.status === "returned"
        ? createSnapshot(reference.output)
        : { [STORED_STATUS_NAMES[reference.status]]: reference.error.message };
    },
    findDifferences: (expected, observed) => compareOutputs(expected, observed, Infinity).differences,
  };
}
