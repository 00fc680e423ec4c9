/**
 * Validates a predicates case. It accepts whatever a runner's typed parser accepts, so names are not matched against a
 * pattern.
 */
import { createGrammar } from "../../contracts/estamora/expression-shape.ts";
import type { PredicateCase } from "../../contracts/estamora/expressions.ts";
import {
  combineShapes,
  createDictionaryShape,
  createObjectShape,
  createValidationError,
  prefixErrorPath,
  refineShape,
  validateString,
} from "../../contracts/estamora/shape.ts";
import { createAllowancesShape, getAllowanceKey, validateLedgerNumber } from "../../contracts/estamora/state-shape.ts";
import { validateI128String, validateTaggedValue } from "../../contracts/estamora/token.ts";
import { isArray, type Json, type JsonObject } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";

const { validateValueExpr, validatePredicate } = createGrammar({
  validateIdentifier: validateString,
  validateName: validateString,
  rejectDegenerate: false,
});

const validateWorld = createObjectShape(
  {
    balances: createDictionaryShape(validateString, validateI128String),
    ledger_sequence: validateLedgerNumber,
    allowances: createAllowancesShape(validateString),
  },
  { views: createDictionaryShape(validateString, validateTaggedValue) },
);

/** A lone surrogate has no UTF-8 encoding, so its sort order is undefined. */
function validateUnicode(value: Json): ValidationError | undefined {
  if (typeof value === "string")
    return value.isWellFormed() ? undefined : createValidationError("must be well-formed Unicode");
  if (typeof value !== "object" || value === null) return undefined;
  for (const key of isArray(value) ? value.keys() : Object.keys(value)) {
    const error = validateUnicode(key) ?? validateUnicode((value as JsonObject)[key]);
    if (error) return prefixErrorPath(error, key);
  }
  return undefined;
}

function validateAllowancePairs(
  input: PredicateCase,
  side: "before" | "after",
  otherSide: "before" | "after",
): ValidationError | undefined {
  const counterparts = new Map(input[otherSide].allowances.map((entry) => [getAllowanceKey(entry), entry]));
  for (const [index, entry] of input[side].allowances.entries()) {
    const counterpart = counterparts.get(getAllowanceKey(entry));
    if (!counterpart)
      return createValidationError(
        `has no allowance for the same pair in the ${otherSide} world`,
        side,
        "allowances",
        index,
      );
    if (counterpart.live_until_ledger !== entry.live_until_ledger) {
      return createValidationError(
        `must be the same as in the ${otherSide} world`,
        side,
        "allowances",
        index,
        "live_until_ledger",
      );
    }
  }
  return undefined;
}

function validateWorldConsistency(input: PredicateCase): ValidationError | undefined {
  if (input.after.ledger_sequence !== input.before.ledger_sequence) {
    return createValidationError("must be the same as in the before world", "after", "ledger_sequence");
  }
  return validateAllowancePairs(input, "after", "before") ?? validateAllowancePairs(input, "before", "after");
}

const validateFields = createObjectShape(
  {
    predicate: validatePredicate,
    inputs: createDictionaryShape(validateString, validateValueExpr),
    before: validateWorld,
    after: validateWorld,
  },
  { member: validateTaggedValue },
);

export const validatePredicateCase = refineShape(
  combineShapes(validateFields, validateUnicode),
  validateWorldConsistency,
);
