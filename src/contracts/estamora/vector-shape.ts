/** Validators equivalent to the published assertion and vector schemas. */
import { fullFormats } from "ajv-formats/dist/formats.js";
import type { ValidationError } from "../../core/suite.ts";
import { createGrammar } from "./expression-shape.ts";
import {
  combineShapes,
  createArrayShape,
  createDictionaryShape,
  createEnumShape,
  createIntegerShape,
  createObjectShape,
  createPatternShape,
  createStringShape,
  createUnionShape,
  createUniqueArrayShape,
  createValidationError,
  refineShape,
  type Shape,
  validateBoolean,
  validateString,
} from "./shape.ts";
import {
  type AuthorizationPlan,
  DIMENSIONS,
  type Expected,
  FAILURE_CATEGORIES,
  MAX_LENGTHS,
  VECTOR_KINDS,
  WILDCARD,
} from "./vector.ts";

type FormatTest = (value: string) => boolean;
const isUri = fullFormats.uri as FormatTest;
const isDateTime = (fullFormats["date-time"] as { validate: FormatTest }).validate;
const isDate = (fullFormats.date as { validate: FormatTest }).validate;

/**
 * Words joined by single hyphens. Avoids a repeated group, which would overflow the stack on a multi-megabyte string.
 */
const KEBAB_CASE_PATTERN = /^(?!-|.*--|.*-$)[a-z0-9-]+$/;

const validateKebabCase = createPatternShape("lower-case words and digits joined by hyphens", KEBAB_CASE_PATTERN);
export const validateIdentifier = combineShapes(validateKebabCase, createStringShape(2, MAX_LENGTHS.identifier));
export const validateKebabCaseOrWildcard: Shape = (value) =>
  value === WILDCARD ? undefined : validateKebabCase(value);
export const validateSnakeCaseName = createPatternShape(
  "a lower-case name of up to 64 letters, digits and underscores",
  /^[a-z][a-z0-9_]{0,63}$/,
);
export const validateVersion = createPatternShape('a quoted version such as "1.0"', /^\d+\.\d+(?:\.\d+)?$/);
export const validateUrl = createPatternShape("an https URL", {
  test: (url) => url.startsWith("https://") && isUri(url),
});
export const validateDate = createPatternShape("a date such as 2026-01-15", { test: isDate });
const validateIntegerString = createPatternShape('an integer in quotes, such as "250"', /^(?:0|-?[1-9][0-9]*)$/);

export const { validateValueExpr, validatePredicate } = createGrammar({
  validateIdentifier,
  validateName: validateSnakeCaseName,
  rejectDegenerate: true,
});

const validateAssertion = createObjectShape({
  id: validateIdentifier,
  category: createEnumShape(...DIMENSIONS),
  description: createStringShape(10, 1000),
  predicate: validatePredicate,
});

export const validateAssertionSet = createObjectShape(
  { assertions: createArrayShape(validateAssertion, 1) },
  { $schema: validateString },
);

const validateActor = createObjectShape(
  { name: validateIdentifier, kind: createEnumShape("account", "contract") },
  {
    ref: createPatternShape(
      "a path of three names, such as common/addresses/alice",
      /^[a-z0-9-]+\/[a-z0-9-]+\/[a-z0-9-]+$/,
    ),
    description: createStringShape(10, 500),
  },
);

const validateFixtures = createObjectShape(
  {
    actors: createArrayShape(validateActor, 1),
    balances: createDictionaryShape(validateKebabCase, validateIntegerString),
    allowances: createArrayShape(
      createObjectShape(
        { from: validateIdentifier, spender: validateIdentifier, amount: validateIntegerString },
        { live_until_ledger: createIntegerShape(0) },
      ),
    ),
    ledger: createObjectShape({
      sequence: createIntegerShape(1),
      timestamp: createPatternShape("a date and time such as 2026-01-15T12:00:00Z", { test: isDateTime }),
    }),
    authorization: createDictionaryShape(validateKebabCase, validateBoolean),
  },
  { total_supply: validateIntegerString },
);

const validateAuthorization = refineShape<AuthorizationPlan>(
  createObjectShape(
    {
      actors: createUniqueArrayShape(validateIdentifier),
      expected: createEnumShape("accepted", "rejected", "not_required"),
    },
    { substituted_for: createUniqueArrayShape(validateIdentifier) },
  ),
  ({ actors, expected }) =>
    expected === "not_required" && actors.length > 0
      ? createValidationError("must be empty when authorization is not_required", "actors")
      : undefined,
);

const validateResource = createUnionShape({
  balance: [{ account: validateIdentifier }],
  allowance: [{ from: validateIdentifier, spender: validateIdentifier }],
  total_supply: [{}],
  ledger_sequence: [{}],
  custom: [{ name: validateSnakeCaseName, read: validateValueExpr }],
});

function validateOutcomeFields(expected: Expected): ValidationError | undefined {
  const failureField = (["failure", "failure_category"] as const).find((field) => expected[field] !== undefined);
  if (expected.outcome === "success")
    return failureField && createValidationError("is allowed only when the outcome is failure", failureField);
  if (failureField === undefined)
    return createValidationError("needs the field failure or failure_category when the outcome is failure");
  if (expected.events.required.length === 0) return undefined;
  return createValidationError("must be empty when the outcome is failure", "events", "required");
}

const validateExpected = createObjectShape(
  {
    outcome: createEnumShape("success", "failure"),
    state_assertions: createArrayShape(
      createObjectShape(
        { id: validateIdentifier, resource: validateResource, predicate: validatePredicate },
        { description: createStringShape(10, 1000) },
      ),
    ),
    events: createObjectShape({
      required: createArrayShape(
        createObjectShape({
          event: validateIdentifier,
          topics: createArrayShape(validateValueExpr),
          data: createArrayShape(validateValueExpr),
        }),
      ),
      forbidden: createUniqueArrayShape(validateIdentifier),
    }),
    invariants: createUniqueArrayShape(validateIdentifier),
  },
  { failure: validateIdentifier, failure_category: createEnumShape(...FAILURE_CATEGORIES), returns: validateValueExpr },
);

export const validateVectorShape = createObjectShape(
  {
    id: combineShapes(validateKebabCase, createStringShape(4, MAX_LENGTHS.id)),
    profile: validateKebabCaseOrWildcard,
    profile_version: validateVersion,
    title: createStringShape(5, MAX_LENGTHS.title),
    description: createStringShape(20, MAX_LENGTHS.description),
    kind: createEnumShape(...VECTOR_KINDS),
    method: validateIdentifier,
    tags: createUniqueArrayShape(validateKebabCase),
    fixtures: validateFixtures,
    inputs: createDictionaryShape(validateSnakeCaseName, validateValueExpr),
    authorization: validateAuthorization,
    expected: refineShape(validateExpected, validateOutcomeFields),
    assertions: createArrayShape(validateAssertion),
    rationale: createStringShape(20, MAX_LENGTHS.rationale),
    references: createArrayShape(validateUrl),
  },
  { $schema: validateString },
);
