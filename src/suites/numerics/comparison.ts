/** Report data: conflicts between subjects, and relative error by condition number. */
import { getConditionNumber, getRelativeError, type NumericsExpected } from "../../../oracles/numerics/index.ts";
import { areWithinTolerance, type NumericsRequest, type Vector } from "../../contracts/numerics.ts";
import { isObject } from "../../core/json.ts";
import type { Plot } from "../../core/suite.ts";

function getOutputValues(output: unknown): Vector | undefined {
  const values = isObject(output) ? output.values : undefined;
  return Array.isArray(values) && values.every((value) => typeof value === "number") ? values : undefined;
}

/** The host treats an engine without a valid output as unavailable, which is not a conflict. */
export function hasConflict({ tolerance }: NumericsRequest, first: unknown, second: unknown): boolean {
  const [left, right] = [getOutputValues(first), getOutputValues(second)];
  return left !== undefined && right !== undefined && !areWithinTolerance(left, right, tolerance);
}

/** Zero cannot be plotted on a logarithmic axis, so exact outputs are plotted just below machine precision. */
const ERROR_MIN = 1e-17;

export const ERROR_PLOT: Plot<NumericsRequest, NumericsExpected> = {
  x: "condition number",
  y: "relative error",
  getPoint(request, output, expected) {
    const error = getRelativeError(request, output, expected);
    if (error === undefined) return undefined;
    const condition = getConditionNumber(expected);
    return Number.isFinite(condition) ? [condition, Math.max(ERROR_MIN, error)] : undefined;
  },
};
