/** Verdicts shared by the solve and eigenvalue operations. */
import { type CallResult, createFailure, getTopFrameCause, type Verdict } from "../../src/core/verdict.ts";

export type Rejection = Extract<CallResult, { status: "threw" }>;

export const OUT_OF_RANGE: Verdict = { kind: "excused", reason: "the answer may lie beyond the range" };

/** Clamps `ratio` to a finite number, because JSON cannot represent infinity. */
function clampRatio(ratio: number): number {
  return Math.min(ratio, Number.MAX_VALUE);
}

/** `ratio` is the error divided by the rounding error bound. */
export function createExcusedVerdict(reason: string, ratio: number): Verdict {
  return { kind: "excused", reason, details: { ratio } };
}

export function createErrorBoundFailure(
  failure: string,
  cause: string,
  ratio: number,
  explain: (ratioDescription: string) => string,
): Verdict {
  const finiteRatio = clampRatio(ratio);
  return {
    kind: "fail",
    failure,
    cause,
    getExplanation: () => explain(`${finiteRatio.toPrecision(3)} times the rounding error bound`),
    details: { ratio: finiteRatio },
  };
}

export function createRejectionFailure({ error }: Rejection, describeSolvability: () => string): Verdict {
  return createFailure(
    "refusal",
    getTopFrameCause(error),
    () => `The subject rejected the request ("${error.message.split("\n", 1)[0]}"), although ${describeSolvability()}.`,
  );
}
