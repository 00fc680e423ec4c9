/**
 * The request and response types between the vector runner and a token. Both are JSON, so any program can implement a
 * token.
 */
import { isObject, type Json } from "../../core/json.ts";
import { type Allowance, type Balances, I128_MAX, I128_MIN, type TaggedValue } from "./expressions.ts";
import {
  createArrayShape,
  createDictionaryShape,
  createEnumShape,
  createLazyShape,
  createObjectShape,
  createPatternShape,
  createShape,
  createUnionShape,
  createValidationError,
  type Shape,
  validateBoolean,
  validateString,
} from "./shape.ts";
import { FAILURE_CATEGORIES, type FailureCategory, type Ledger, U32_MAX } from "./vector.ts";

/** `method` is the name that the token exports, such as `transfer_from`. */
export type Invocation = { readonly method: string; readonly args: readonly TaggedValue[] };

/** The token initializes its state from `seed`, executes `reads`, executes `call`, then executes `reads` again. */
export type Scenario = {
  readonly ledger: Ledger;
  readonly seed: { readonly balances: Balances; readonly allowances: readonly Required<Allowance>[] };
  readonly call: Invocation & { readonly signers: readonly string[] };
  readonly reads: readonly Invocation[];
};

/** The token initializes its state once, and executes each step like a scenario, on the ledger of that step. */
export type SequenceScenario = Pick<Scenario, "ledger" | "seed"> & {
  readonly steps: readonly Omit<Scenario, "seed">[];
};

export type Signature = { readonly args: readonly string[]; readonly returns: string };
export type TokenInterface = { readonly [method: string]: Signature };

export type RejectedInvocation = {
  readonly kind: "refused";
  readonly reason?: FailureCategory;
  /** The contract-defined error code. A number is equivalent to its decimal string. */
  readonly error_code?: string | number;
  readonly message?: string;
};

export function getFailureSignal({ error_code }: RejectedInvocation): "trap" | "panic" {
  return error_code === undefined ? "trap" : "panic";
}

export type InvocationResult = { readonly kind: "returned"; readonly value: TaggedValue } | RejectedInvocation;

export type TokenEvent = { readonly topics: readonly TaggedValue[]; readonly data: TaggedValue };

export type Transcript = {
  readonly interface: TokenInterface;
  /** The version of SEP-41 that the token implements, if it is not the latest. */
  readonly sep41_version?: string;
  /** The result of each read, in order. */
  readonly before: readonly InvocationResult[];
  readonly call: InvocationResult;
  /** The addresses from which the call required authorization. */
  readonly asked: readonly string[];
  readonly events: readonly TokenEvent[];
  readonly after: readonly InvocationResult[];
};

/**
 * Returns true if the token implements SEP-41 before version 0.4, in which the recipient of `transfer` is a plain
 * address.
 */
export function predatesMuxedAddresses({ sep41_version = "" }: Transcript): boolean {
  return /^0\.[0-3](?:\.|$)/.test(sep41_version);
}

export type SequenceTranscript = { readonly steps: readonly Transcript[] };

/** Returned instead of a transcript by a token whose environment lacks something that the scenario needs. */
export type UnsupportedScenario = { readonly unsupported: string };

/** Returned instead of a transcript by a token that cannot be set to the initial state. */
export type Skipped = { readonly skipped: string };

function isI128String(value: Json): boolean {
  if (typeof value !== "string" || !/^(?:0|-?[1-9]\d{0,38})$/.test(value)) return false;
  return value.length < 39 || (BigInt(value) >= I128_MIN && BigInt(value) <= I128_MAX);
}

export const validateI128String = createShape("an integer in quotes that fits i128", isI128String);

const validateNestedValue = createLazyShape(() => validateTaggedValue);
const TAGS = {
  integer: validateI128String,
  text: validateString,
  address: validateString,
  bool: validateBoolean,
  record: createDictionaryShape(validateString, validateNestedValue),
  sequence: createArrayShape(validateNestedValue),
};
const validateTags = createObjectShape({}, TAGS);

export const validateTaggedValue: Shape = (value, depth) => {
  if (value === null) return undefined;
  const [content, ...extraValues] = isObject(value) ? Object.values(value) : [];
  if (content !== undefined && extraValues.length === 0) return validateTags(value, depth);
  return createValidationError(`must be null, or an object with just one of ${Object.keys(TAGS).join(", ")}`);
};

const validateErrorCode = createShape(
  `a string, or an integer from 0 to ${U32_MAX}`,
  (value) => typeof value === "string" || (typeof value === "number" && value === value >>> 0),
);

const validateInvocationResult = createUnionShape({
  returned: [{ value: validateTaggedValue }],
  refused: [
    {},
    { reason: createEnumShape(...FAILURE_CATEGORIES), error_code: validateErrorCode, message: validateString },
  ],
});

export const validateSkipped = createObjectShape({ skipped: validateString });

export const validateUnsupported = createObjectShape({ unsupported: validateString });

export const validateTranscript = createObjectShape(
  {
    interface: createDictionaryShape(
      validateString,
      createObjectShape({ args: createArrayShape(validateString), returns: validateString }),
    ),
    before: createArrayShape(validateInvocationResult),
    call: validateInvocationResult,
    asked: createArrayShape(validateString),
    events: createArrayShape(
      createObjectShape({ topics: createArrayShape(validateTaggedValue), data: validateTaggedValue }),
    ),
    after: createArrayShape(validateInvocationResult),
  },
  { sep41_version: createPatternShape("a version such as 0.3", /^\d+\.\d+(?:\.\d+)?$/) },
);
