import type { ValueExpr } from "../../contracts/estamora/expressions.ts";
import type { Environment, EvaluationError } from "../predicates/environment.ts";
import { Evaluation } from "../predicates/expressions.ts";
import type { Value } from "../predicates/values.ts";

/** Evaluates `expression` in `environment.after`. */
export function evaluateExpression(
  expression: ValueExpr,
  environment: Environment,
): { readonly value: Value; readonly fault?: undefined } | { readonly fault: EvaluationError } {
  const evaluation = new Evaluation(environment);
  const value = evaluation.after.evaluateExpression(expression);
  return evaluation.error === undefined ? { value } : { fault: evaluation.error };
}
