/** Evaluates a user's property, which may be async and may discard the case with `fc.pre`. */

import { getErrorMessage, UsageError } from "../../src/core/errors.ts";
import { cloneJson, type Json } from "../../src/core/json.ts";
import { isThenable } from "../../src/core/thenable.ts";
import { fromThrown } from "../../src/core/thrown-error.ts";
import { createFailure, DISCARDED_REASON, PASS, type Verdict } from "../../src/core/verdict.ts";
import { isUnsupportedBigint, UNSUPPORTED_BIGINT } from "./big-integers.ts";
import { copyOutput } from "./copy.ts";

const DISCARDED: Verdict = { kind: "undecided", reason: DISCARDED_REASON };

function deferVerdict(settleVerdict: () => Promise<Verdict>): Verdict {
  return { kind: "undecided", reason: "the property has not finished", settleVerdict };
}

/** Applies `transformVerdict` to `verdict`, now or once it has settled. */
export function mapVerdict(verdict: Verdict, transformVerdict: (settled: Verdict) => Verdict): Verdict {
  const settleVerdict = verdict.kind === "undecided" && verdict.settleVerdict;
  return settleVerdict
    ? deferVerdict(async () => mapVerdict(await settleVerdict(), transformVerdict))
    : transformVerdict(verdict);
}

/**
 * Returns a function that evaluates `property` on an input and its original output. The output is not a copy, because
 * `property` may depend on its identity.
 */
export function createPropertyEvaluator(
  suite: string,
  property: (input: Json, output: unknown) => unknown,
  getCause: (input: Json, output: unknown, defaultCause: string) => string,
): (input: Json, output: unknown) => Verdict {
  /**
   * The promise of the latest async call of `property`. Calls must not overlap, because they may share a file or a
   * connection.
   */
  let lastCall: Promise<unknown> | undefined;

  function callProperty(input: Json, output: unknown): Verdict | Promise<Verdict> {
    const outputCopy = copyOutput(output, "content");
    const createViolation = (cause: string, getExplanation: () => string): Verdict => ({
      ...createFailure("wrong-value", getCause(input, output, cause), getExplanation),
      outputCopy,
    });
    const evaluateResult = (result: unknown): Verdict => {
      if (result === undefined || result === true) return PASS;
      if (result !== false) throw new UsageError(`Suite ${suite}: "property" must return true, false or undefined.`);
      return createViolation("property", () => "The property does not hold.");
    };
    const evaluateError = (thrown: unknown): Verdict => {
      // Compare by class name, because the user may have a different copy of fast-check.
      if (Object(thrown).constructor?.name === "PreconditionFailure") return DISCARDED;
      if (isUnsupportedBigint(input, fromThrown(thrown))) return UNSUPPORTED_BIGINT;
      const getExplanation = (): string => `The property does not hold: ${getErrorMessage(thrown).split("\n")[0]}`;
      return createViolation(fromThrown(thrown, input).error.cause, getExplanation);
    };
    let result: unknown;
    try {
      result = property(cloneJson(input), output);
    } catch (thrown) {
      return evaluateError(thrown);
    }
    return isThenable(result) ? Promise.resolve(result).then(evaluateResult, evaluateError) : evaluateResult(result);
  }

  function trackCall(verdict: Promise<Verdict>): Promise<Verdict> {
    lastCall = verdict.catch(() => undefined);
    return verdict;
  }

  return (input, output) => {
    if (lastCall)
      return deferVerdict(() => trackCall(Promise.resolve(lastCall).then(() => callProperty(input, output))));
    const verdict = callProperty(input, output);
    if (!(verdict instanceof Promise)) return verdict;
    trackCall(verdict);
    return deferVerdict(() => verdict);
  };
}
