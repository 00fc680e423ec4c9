/** A test case for the vector runner: vectors, plus edits to the default profile and to the token's transcript. */

import { omitKeys } from "../../core/collections.ts";
import { getValueAt, isArray, isObject, type Json, parsePointer, replaceValueAt } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import type { Profile } from "./profile.ts";
import { BUNDLE_FILES } from "./profile-shape.ts";
import { SEP41_PROFILE } from "./sep41.ts";
import {
  createArrayShape,
  createObjectShape,
  createShape,
  createValidationError,
  prefixErrorPath,
  refineShape,
  type Shape,
  validateAnyValue,
  validateBoolean,
  validateString,
} from "./shape.ts";
import type { Scenario } from "./token.ts";
import type { Dimension, Vector } from "./vector.ts";

/** Sets the value at a JSON pointer, or deletes it if `value` is omitted. */
export type Edit = readonly [pointer: string, value: Json] | readonly [pointer: string];

export type RunnerInput = {
  /** May be invalid. Fields of `DEFAULT_METADATA` may be omitted. */
  readonly vectors: readonly Json[];
  /** Edits to the SEP-41 profile. */
  readonly profile?: readonly Edit[];
  /** Edits to the reference token's transcript. */
  readonly transcript?: readonly Edit[];
  readonly tokenThrows?: boolean;
};

/** `recorded` is ignored. Version 0.1.0 stored a digest of the runner's output in it. */
export type RunnerCase = RunnerInput & { readonly recorded?: string };

type Report = {
  readonly status: string;
  readonly checks: readonly {
    readonly dimension: Dimension;
    readonly id: string;
    readonly status: "passed" | "failed" | "excused" | "warning" | "error";
    readonly expected: string;
    readonly observed: string;
  }[];
};

/** The runner's output for one vector. An invalid vector has only `validationError`. */
export interface VectorResult {
  readonly validationError?: ValidationError;
  readonly bundleError?: ValidationError;
  readonly scenario?: Scenario;
  /** The reference token's transcript for `scenario`, with the edits of the case. */
  readonly transcript?: Json;
  /** The kind of the verdict, followed by the kind and cause of a failure. */
  readonly verdict?: string;
  readonly explanation?: string;
  readonly report?: Report;
}

export interface RunnerOutput {
  readonly profileError?: ValidationError;
  readonly results: readonly VectorResult[];
  /** For a case with several vectors: the result of `runCorpus`, or its error message. */
  readonly corpus?: { readonly conformance: string; readonly reports: readonly Report[] } | string;
}

const PLACEHOLDER = "It bears on no verdict.";

/** Defaults for the required vector fields that do not affect a verdict. */
export const DEFAULT_METADATA = {
  id: "staged",
  title: PLACEHOLDER,
  description: PLACEHOLDER,
  kind: "state",
  tags: [],
  rationale: PLACEHOLDER,
  references: [],
};

/**
 * Applies `edits` to `root`. An edit whose parent does not exist is ignored, and an index past the end of an array
 * appends.
 */
export function applyEdits(root: unknown, edits: readonly Edit[] = []): Json {
  return edits.reduce<Json>((document, [pointer, value]) => {
    const path = parsePointer(pointer);
    const key = path.pop();
    if (key === undefined) return value ?? null;
    const parent = getValueAt(document, path);
    const insertedItems = value === undefined ? [] : [value];
    if (isArray(parent)) return replaceValueAt(document, path, parent.toSpliced(Number(key), 1, ...insertedItems));
    if (!isObject(parent)) return document;
    return replaceValueAt(document, path, value === undefined ? omitKeys(parent, key) : { ...parent, [key]: value });
  }, root as Json);
}

export function getCaseVectors({ vectors }: RunnerInput): Vector[] {
  return vectors.map((vector) => (isObject(vector) ? { ...DEFAULT_METADATA, ...vector } : vector) as unknown as Vector);
}

export function getEditedProfile({ profile }: RunnerInput): Profile {
  return applyEdits(SEP41_PROFILE, profile) as Profile;
}

/** Adds the fields that bundle files require and `Profile` omits. */
function toBundleEntry(name: string, entry: Json): Json {
  if (!isObject(entry)) return entry;
  if (name === "invariants") return { title: PLACEHOLDER, summary: PLACEHOLDER, rationale: PLACEHOLDER, ...entry };
  if (name !== "failures") return entry;
  const expected = { outcome: "failure", ...(entry.expected as object) };
  return { summary: PLACEHOLDER, trigger: PLACEHOLDER, rationale: PLACEHOLDER, ...entry, expected };
}

const validatePointer = createShape("a JSON pointer", (value) => typeof value === "string" && /^(?:\/|$)/.test(value));
const validateEdit = refineShape<Json[]>(createArrayShape(validateAnyValue, 1), (pair) =>
  pair.length > 2 ? createValidationError("must be a pointer and a value") : validatePointer(pair[0]),
);
const validateFields = createObjectShape(
  { vectors: createArrayShape(validateAnyValue, 1) },
  {
    profile: createArrayShape(validateEdit),
    transcript: createArrayShape(validateEdit),
    tokenThrows: validateBoolean,
    recorded: validateString,
  },
);

/**
 * The edited profile must be a structurally valid bundle, because the loader validates that before it calls the runner.
 */
export const validateRunnerInput: Shape = refineShape<RunnerInput>(validateFields, (runnerInput) => {
  const profile = Object(getEditedProfile(runnerInput)) as Record<string, Json>;
  const defaultProfile = SEP41_PROFILE as Record<string, Json>;
  const validationErrors = Object.values(BUNDLE_FILES).map(({ list: name, shape }) => {
    const entries = profile[name];
    if (entries === defaultProfile[name]) return undefined;
    return shape({ [name]: isArray(entries) ? entries.map((entry) => toBundleEntry(name, entry)) : null });
  });
  return prefixErrorPath(
    validateString(profile.id) ?? validateString(profile.version) ?? validationErrors.find(Boolean),
    "profile",
  );
});
