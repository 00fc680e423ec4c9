/**
 * Converts between a vector and its scenario. The model re-executes each scenario, so expectations and descriptions
 * stay correct.
 */
import {
  executeScenario,
  getParameters,
  isWithinHostLimits,
  METHODS,
  type Scenario,
} from "../../../../generators/estamora/vectors/scenario.ts";
import { createVector } from "../../../../generators/estamora/vectors/vector.ts";
import type { Literal, ValueExpr } from "../../../contracts/estamora/expressions.ts";
import {
  createDictionaryShape,
  createEnumShape,
  createObjectShape,
  createUniqueArrayShape,
  createValidationError,
  refineShape,
} from "../../../contracts/estamora/shape.ts";
import { createAllowancesShape, validateLedgerNumber } from "../../../contracts/estamora/state-shape.ts";
import { validateI128String } from "../../../contracts/estamora/token.ts";
import type { Vector } from "../../../contracts/estamora/vector.ts";
import { validateIdentifier } from "../../../contracts/estamora/vector-shape.ts";
import type { Json } from "../../../core/json.ts";

export const SCENARIO_FIELDS = {
  method: createEnumShape(...METHODS),
  args: createObjectShape(
    {},
    {
      id: validateIdentifier,
      from: validateIdentifier,
      to: validateIdentifier,
      spender: validateIdentifier,
      amount: validateI128String,
      live_until_ledger: validateLedgerNumber,
    },
  ),
  signers: createUniqueArrayShape(validateIdentifier),
  ledger: validateLedgerNumber,
  balances: createDictionaryShape(validateIdentifier, validateI128String),
  allowances: createAllowancesShape(validateIdentifier),
};

const validateScenario = refineShape<Scenario>(createObjectShape(SCENARIO_FIELDS), ({ method, args, ledger }) =>
  ledger >= 1 && getParameters(method).every((name) => name in args)
    ? undefined
    : createValidationError("is not a call"),
);

/** With `maxEntryTtl`, also returns undefined for a scenario that such a Soroban host does not allow. */
export function buildVector(encoded: Json, maxEntryTtl?: number): Vector | undefined {
  if (validateScenario(encoded)) return undefined;
  const scenario = encoded as Scenario;
  if (maxEntryTtl !== undefined && !isWithinHostLimits(scenario, maxEntryTtl)) return undefined;
  const execution = executeScenario(scenario);
  return execution && createVector(execution);
}

function toArgumentValue(name: string, expr: ValueExpr): Literal | undefined {
  if (expr.kind === "actor") return expr.ref;
  if (expr.kind !== "literal") return undefined;
  return name === "live_until_ledger" ? Number(expr.value) : String(expr.value);
}

/** Returns undefined if the vector is not a SEP-41 call, or if its expected outcome differs from the model's. */
export function extractScenario({ method, inputs, authorization, fixtures, expected }: Vector): Scenario | undefined {
  const { ledger, balances, allowances } = fixtures;
  const args = Object.fromEntries(
    Object.entries(inputs).map(([name, expr]) => [name, toArgumentValue(name, expr) ?? null]),
  );
  const scenario = { method, args, signers: authorization.actors, ledger: ledger.sequence, balances, allowances };
  return buildVector(scenario)?.expected.outcome === expected.outcome ? (scenario as Scenario) : undefined;
}
