/**
 * Runtime validation of a config, a suite or the options of `fuzz`, which may not have been type-checked. Each
 * validator returns the first error message.
 */

import { isAsyncFunction } from "node:util/types";
import { DURATION_MS_MAX, parseDurationMs } from "../core/duration.ts";
import { isObject } from "../core/json.ts";
import { CASE_KEYS } from "../suites/define.ts";
import { BUILT_IN_SUITES } from "../suites/index.ts";

type Validator = (value: unknown, keyPath: string) => string | undefined;

function createValidator(description: string, predicate: (value: unknown) => boolean): Validator {
  return (value, keyPath) => (predicate(value) ? undefined : `${keyPath} must be ${description}`);
}

function findFirstError(errorMessages: readonly (string | undefined)[]): string | undefined {
  return errorMessages.find((errorMessage) => errorMessage !== undefined);
}

function createArrayValidator(validateValue: Validator): Validator {
  return (value, keyPath) =>
    Array.isArray(value)
      ? findFirstError(value.map((item, index) => validateValue(item, `${keyPath}[${index}]`)))
      : `${keyPath} must be an array`;
}

function createRecordValidator(getValidator: (key: string) => Validator): Validator {
  return (value, keyPath) =>
    isObject(value)
      ? findFirstError(
          Object.entries(value).map(([key, item]) =>
            item === undefined ? undefined : getValidator(key)(item, `${keyPath}.${key}`),
          ),
        )
      : `${keyPath} must be an object`;
}

function createStrictObjectValidator(validators: Readonly<Record<string, Validator>>): Validator {
  const rejectUnknownKey: Validator = (_value, keyPath) =>
    `${keyPath} is unknown. Valid keys: ${Object.keys(validators).join(", ")}`;
  return createRecordValidator((key) => (Object.hasOwn(validators, key) ? validators[key] : rejectUnknownKey));
}

const validateString = createValidator("a non-empty string", (value) => typeof value === "string" && value !== "");
const validateBoolean = createValidator("true or false", (value) => typeof value === "boolean");
const validateFunction = createValidator("a function", (value) => typeof value === "function");
// An async function is rejected, because the promise that it returns is always truthy.
const validateSyncFunction = createValidator(
  "a function that is not async",
  (value) => typeof value === "function" && !isAsyncFunction(value),
);
const validateTimeout = createValidator(
  `a positive number, at most ${DURATION_MS_MAX} (20 days)`,
  (value) => typeof value === "number" && value > 0 && value <= DURATION_MS_MAX,
);
const validateTolerance = createValidator("a non-negative number", (value) => typeof value === "number" && value >= 0);
const validateSubject = createValidator(
  "a function, a spec or { url, headers }",
  (value) => ["function", "string"].includes(typeof value) || isObject(value),
);
const validateSubjects = createRecordValidator(() => validateSubject);
const validateFormats = createRecordValidator(() =>
  createValidator("a regular expression or a JSON Schema", (value) => typeof value === "string" || isObject(value)),
);
/** The validator for a property that is validated later, by the code that reads it. */
const acceptAnyValue: Validator = () => undefined;
const toleranceValidators = { absolute: validateTolerance, relative: validateTolerance };

const validateSuiteName = createValidator(
  "letters, digits, - and _",
  (value) => typeof value === "string" && /^\w[\w-]*$/.test(value),
);

/** Returns a validator for an object that may be a class instance and may have additional properties. */
function createOpenObjectValidator(validators: Readonly<Record<string, Validator>>): Validator {
  return (value, keyPath) =>
    isObject(value)
      ? findFirstError(
          Object.entries(validators).map(([key, validateValue]) => validateValue(value[key], `${keyPath}.${key}`)),
        )
      : `${keyPath} must be an object with ${Object.keys(validators).join(", ")}`;
}

const validateFullForm = createOpenObjectValidator({
  name: validateSuiteName,
  generator: createOpenObjectValidator({ createBatch: validateSyncFunction }),
  oracle: createOpenObjectValidator({
    computeExpected: validateSyncFunction,
    evaluateExecution: validateSyncFunction,
    serializeExpected: validateSyncFunction,
  }),
  subjects: createArrayValidator(createOpenObjectValidator({ name: validateString, load: validateFunction })),
});

/** Returns true for a function too, because some libraries represent a schema as a function. */
function isSchemaLikeValue(value: unknown): boolean {
  return value !== "" && (["string", "boolean", "function"].includes(typeof value) || isObject(value));
}

const validateParameter = createValidator("a schema or an arbitrary", isSchemaLikeValue);
const validateParameters: Validator = (value, keyPath) =>
  Array.isArray(value)
    ? createArrayValidator(validateParameter)(value, keyPath)
    : createValidator("an array of schemas or arbitraries, or the schema of an array", isSchemaLikeValue)(
        value,
        keyPath,
      );
const validateStatefulKeys = createStrictObjectValidator({
  parameters: validateParameters,
  methods: createRecordValidator(() => validateParameters),
  invariant: validateFunction,
  maxCalls: createIntegerValidator("a positive integer", 1),
});

const shortFormValidators = {
  name: validateSuiteName,
  summary: validateString,
  schema: createValidator("a JSON Schema, a Standard Schema or a file name", isSchemaLikeValue),
  parameters: validateParameters,
  stateful: (value, keyPath) =>
    validateStatefulKeys(value, keyPath) ??
    (Object.keys(Object(Object(value).methods)).length > 0
      ? undefined
      : `${keyPath}.methods needs at least one method`),
  arbitrary: createValidator("a fast-check arbitrary", (value) => typeof Object(value).generate === "function"),
  formats: validateFormats,
  admissible: validateSyncFunction,
  subjects: validateSubjects,
  reference: validateSubject,
  property: validateFunction,
  tolerance: createStrictObjectValidator({
    ...toleranceValidators,
    paths: createRecordValidator((key) =>
      key.startsWith("/")
        ? createStrictObjectValidator(toleranceValidators)
        : (_value, keyPath) => `${keyPath} must be a JSON pointer, such as /total`,
    ),
  }),
  ignorePaths: createArrayValidator(
    createValidator(
      "a JSON pointer, such as /requestId",
      (value) => typeof value === "string" && value.startsWith("/"),
    ),
  ),
  knownDifferences: createRecordValidator(() => validateSyncFunction),
  labels: createRecordValidator(() => validateSyncFunction),
  referenceRefuses: validateBoolean,
  signature: validateSyncFunction,
  passes: createArrayValidator(validateSyncFunction),
} satisfies Record<string, Validator>;
const validateShortForm = createStrictObjectValidator(shortFormValidators);

const validateApiForm = createStrictObjectValidator({
  ...Object.fromEntries(
    (["name", "summary", "subjects", "reference", "formats", "tolerance", "ignorePaths"] as const).map((key) => [
      key,
      shortFormValidators[key],
    ]),
  ),
  openapi: validateString,
  operations: createArrayValidator(validateString),
  rateLimit: createValidator("a positive number", (value) => typeof value === "number" && value > 0),
  parameterValues: createRecordValidator(() => acceptAnyValue),
});

export const validateSuite: Validator = (value, keyPath) => {
  if (!isObject(value)) return `${keyPath} must be a suite, created with defineSuite`;
  if (value.name === undefined) return `${keyPath} needs a name`;
  if ("generator" in value) return validateFullForm(value, keyPath);
  if ("openapi" in value) return validateApiForm(value, keyPath);
  const errorMessage = validateShortForm(value, keyPath);
  if (errorMessage) return errorMessage;
  const caseKeys = CASE_KEYS.filter((key) => value[key] !== undefined);
  const hasModuleSubject = Object.values(Object(value.subjects)).some((spec) => typeof spec === "string");
  if (caseKeys.length === 0 && !hasModuleSubject)
    return `${keyPath} needs a schema, an arbitrary, parameters or stateful, or a subject that is a module with types`;
  return caseKeys.length > 1 && caseKeys[0] !== "arbitrary"
    ? `${keyPath} has both ${caseKeys[0]} and ${caseKeys[1]}. Keep one of them`
    : undefined;
};

const validateConfigKeys = createStrictObjectValidator({
  suites: createArrayValidator(validateSuite),
  subjects: createStrictObjectValidator(
    Object.fromEntries(Object.keys(BUILT_IN_SUITES).map((name) => [name, validateSubjects])),
  ),
  formats: validateFormats,
  fixtures: validateString,
  out: validateString,
  corpus: validateString,
  timeoutMs: validateTimeout,
  memoryMb: createIntegerValidator("a positive integer", 1),
  settings: createStrictObjectValidator({
    events: acceptAnyValue,
    numerics: acceptAnyValue,
    predicates: acceptAnyValue,
    programs: acceptAnyValue,
    vectors: acceptAnyValue,
    validators: createStrictObjectValidator({
      assertFormats: validateBoolean,
    }),
  }),
});

export function validateConfig(config: unknown): string | undefined {
  if (!isObject(config)) return "a config must be an object. A script must default-export the result of defineConfig";
  const errorMessage = validateConfigKeys(config, "config");
  if (errorMessage) return errorMessage;
  const names = [
    ...Object.keys(BUILT_IN_SUITES),
    ...((config.suites ?? []) as { name: string }[]).map(({ name }) => name),
  ];
  const duplicateName = names.find((name, index) => names.indexOf(name) < index);
  return duplicateName && `config.suites: there is already a suite named ${duplicateName}`;
}

function createIntegerValidator(description: string, min: number): Validator {
  return createValidator(description, (value) => Number.isSafeInteger(value) && (value as number) >= min);
}

export const validateFuzzOptions = createStrictObjectValidator({
  subjects: (value, keyPath) => {
    if (Array.isArray(value)) return createArrayValidator(validateString)(value, keyPath);
    return isObject(value)
      ? validateSubjects(value, keyPath)
      : `${keyPath} must be an array of specs, or subjects by name`;
  },
  config: validateString,
  timeoutMs: validateTimeout,
  seed: createIntegerValidator("an integer", Number.MIN_SAFE_INTEGER),
  runs: createIntegerValidator("a non-negative integer", 0),
  time: createValidator('a duration such as "90s"', (value) => parseDurationMs(String(value)) !== undefined),
  workers: createIntegerValidator("a positive integer", 1),
  fixtures: validateString,
  corpus: validateString,
  coverage: validateBoolean,
  observations: validateString,
  signal: createValidator("an AbortSignal", (value) => typeof Object(value).addEventListener === "function"),
  onFinding: validateFunction,
});
