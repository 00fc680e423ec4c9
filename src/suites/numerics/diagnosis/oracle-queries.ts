/** Oracle queries used by diagnosis experiments. */
import { getEnclosure, numericsOracle } from "../../../../oracles/numerics/index.ts";
import type { NumericsRequest } from "../../../contracts/numerics.ts";

export function getCertifiedSolution(request: NumericsRequest): readonly number[] | undefined {
  return getEnclosure(numericsOracle.computeExpected(request))?.values;
}

export function isRejectionAllowed(request: NumericsRequest): boolean {
  const rejection = { status: "threw", error: { message: "", cause: "" } } as const;
  return numericsOracle.evaluateExecution(request, rejection, numericsOracle.computeExpected(request)).kind !== "fail";
}
