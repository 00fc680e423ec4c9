/**
 * Validators for the files of a profile bundle. The manifest, invariants and failures follow their published schemas.
 * In the other four files, only fields that affect a verdict or reference an id are validated.
 */
import type { ValidationError } from "../../core/suite.ts";
import type { AuthorizationOutcome, AuthorizationRule, FailureDefinition, Invariant } from "./profile.ts";
import {
  createArrayShape,
  createEnumShape,
  createIntegerShape,
  createObjectShape,
  createPatternShape,
  createStringShape,
  createUniqueArrayShape,
  createValidationError,
  type Fields,
  refineShape,
  type Shape,
  validateAnyValue,
  validateBoolean,
  validateConditionalField,
  validateString,
} from "./shape.ts";
import { AUTHORIZATION_CATEGORIES, FAILURE_CATEGORIES } from "./vector.ts";
import {
  validateDate,
  validateIdentifier,
  validateKebabCaseOrWildcard,
  validatePredicate,
  validateSnakeCaseName,
  validateUrl,
  validateVersion,
} from "./vector-shape.ts";

/** The format allows topic indexes 0 to 7. */
const MAX_TOPIC_INDEX = 7;

const validateDescription = createStringShape(10, 4000);
const validateIds = createArrayShape(validateIdentifier);
const validateRequirement = createEnumShape("required", "optional", "forbidden");
const validateOutcome = createEnumShape("success", "failure");
const validateProfileReference = createPatternShape(
  "a profile and version, such as sep-41@1.0",
  /^[a-z0-9]+(?:-[a-z0-9]+)*@\d+\.\d+(?:\.\d+)?$/,
);
const validateFileName = createPatternShape("the name of a YAML file in the bundle", /^[A-Za-z0-9._-]+\.ya?ml$/);

function createOpenObjectShape(required: Fields, optional?: Fields): Shape {
  return createObjectShape(required, optional, validateAnyValue);
}

const validateMetadata = createObjectShape(
  {
    id: validateIdentifier,
    version: validateVersion,
    title: createStringShape(3, 120),
    status: createEnumShape("draft", "experimental", "stable", "deprecated"),
    summary: createStringShape(10, 300),
    description: validateDescription,
    license: createStringShape(3),
    specification: createObjectShape({
      name: createStringShape(2),
      title: createStringShape(3),
      version: validateVersion,
      status: createEnumShape("draft", "review", "final", "living", "deprecated", "superseded", "unknown"),
      url: validateUrl,
      updated: validateDate,
    }),
    maintainers: createUniqueArrayShape(
      createPatternShape("a GitHub handle", /^[A-Za-z0-9](?:[A-Za-z0-9]|-(?=[A-Za-z0-9])){0,38}$/),
      1,
    ),
    compatibility: createObjectShape({
      interface: createEnumShape("full", "partial"),
      notes: createArrayShape(validateDescription, 1),
    }),
    provenance: createObjectShape({
      source: createEnumShape("upstream-specification", "upstream-implementation", "ecosystem-convention", "composite"),
      derived_from: createStringShape(3),
      interpretation_notes: createArrayShape(validateDescription, 1),
    }),
  },
  { supersedes: validateProfileReference, superseded_by: validateProfileReference },
);

const validateType = createOpenObjectShape({ kind: createStringShape(1) }, { name: createStringShape(1) });

const validateMethod = createOpenObjectShape(
  {
    id: validateIdentifier,
    name: createStringShape(1),
    requirement: validateRequirement,
    args: createArrayShape(createOpenObjectShape({ name: validateSnakeCaseName, type: validateType })),
    returns: createOpenObjectShape({ type: validateType }),
    mutability: createEnumShape("readonly", "mutating"),
    failures: validateIds,
  },
  { authorization: validateIds, events: validateIds, behaviors: validateIds },
);

const validateAuthorizationOutcome = refineShape<AuthorizationOutcome>(
  createOpenObjectShape({ kind: createEnumShape("succeed", "fail") }, { failure: validateIdentifier }),
  (outcome) => validateConditionalField("with the kind fail", outcome.kind === "fail", outcome, "failure"),
);

const validateAuthorizationRule = createOpenObjectShape({
  id: validateIdentifier,
  methods: validateIds,
  actor: refineShape<AuthorizationRule["actor"]>(
    createOpenObjectShape(
      { kind: createEnumShape("none", "invoker", "argument") },
      { argument: validateSnakeCaseName },
    ),
    (actor) => validateConditionalField("with the kind argument", actor.kind === "argument", actor, "argument"),
  ),
  coverage: createOpenObjectShape({
    mode: createEnumShape("exact", "at_least", "at_most"),
    arguments: createArrayShape(validateSnakeCaseName),
  }),
  unauthorized: validateAuthorizationOutcome,
  wrong_actor: validateAuthorizationOutcome,
});

const validateEvent = createOpenObjectShape(
  {
    id: validateIdentifier,
    name: createStringShape(1),
    requirement: validateRequirement,
    topics: createArrayShape(createOpenObjectShape({ index: createIntegerShape(0, MAX_TOPIC_INDEX) })),
    data: createOpenObjectShape({
      fields: createArrayShape(createOpenObjectShape({ name: createStringShape(1) }, { optional: validateBoolean })),
    }),
    cardinality: createOpenObjectShape({ min: createIntegerShape(0), max: createIntegerShape(0) }),
    ordering: createArrayShape(createOpenObjectShape({ before: validateIdentifier }, { strict: validateBoolean })),
  },
  { correlations: validateIds },
);

const validateBehavior = createOpenObjectShape({
  id: validateIdentifier,
  method: validateIdentifier,
  kind: validateOutcome,
  preconditions: createArrayShape(validatePredicate),
  postconditions: createArrayShape(validatePredicate),
  expect_failures: validateIds,
  expect_events: validateIds,
  forbid_events: validateIds,
  invariants: validateIds,
});

const INVARIANT_FIELDS = {
  resource: ["conservation", "monotonic", "bounds"],
  direction: ["monotonic"],
  predicate: ["bounds", "predicate"],
};

function validateInvariantFields(invariant: Invariant): ValidationError | undefined {
  return Object.entries(INVARIANT_FIELDS)
    .map(([field, kinds]) =>
      validateConditionalField(`with the kind ${kinds.join(" or ")}`, kinds.includes(invariant.kind), invariant, field),
    )
    .find(Boolean);
}

const validateInvariant = createObjectShape(
  {
    id: validateIdentifier,
    title: createStringShape(5, 120),
    kind: createEnumShape(
      "conservation",
      "state_unchanged",
      "authorization_blocks_mutation",
      "monotonic",
      "bounds",
      "predicate",
    ),
    severity: createEnumShape("error", "warning"),
    summary: createStringShape(10, 300),
    scope: createObjectShape({
      methods: createUniqueArrayShape(validateKebabCaseOrWildcard, 1),
      outcomes: createUniqueArrayShape(validateOutcome, 1),
    }),
    rationale: createStringShape(20, 2000),
  },
  {
    description: validateDescription,
    resource: validateIdentifier,
    direction: createEnumShape("non_increasing", "non_decreasing"),
    predicate: validatePredicate,
    references: createArrayShape(validateUrl),
  },
);

function validateFailureFields({ category, expected, error_codes }: FailureDefinition): ValidationError | undefined {
  const { policy, allowed } = error_codes;
  if (policy !== "tolerated" && allowed.length !== (policy === "exact_required" ? 1 : 0)) {
    return createValidationError(
      "must be empty under semantic_only, and have exactly one code under exact_required",
      "error_codes",
      "allowed",
    );
  }
  if (expected.signal !== "host_error" || !AUTHORIZATION_CATEGORIES.includes(category)) return undefined;
  return createValidationError("cannot be host_error for a failure of authorization", "expected", "signal");
}

const validateFailure = createObjectShape(
  {
    id: validateIdentifier,
    category: createEnumShape(...FAILURE_CATEGORIES),
    summary: createStringShape(10, 200),
    methods: createUniqueArrayShape(validateIdentifier, 1),
    trigger: createStringShape(15, 1000),
    expected: createObjectShape({
      outcome: createEnumShape("failure"),
      signal: createEnumShape("trap", "panic", "host_error", "either"),
      state_effect: createEnumShape("reverted", "unchanged", "unspecified"),
      events_emitted: createEnumShape("none", "unspecified"),
    }),
    error_codes: createObjectShape({
      policy: createEnumShape("semantic_only", "tolerated", "exact_required"),
      allowed: createUniqueArrayShape(createStringShape(2, 128)),
    }),
    rationale: createStringShape(20, 2000),
  },
  { description: validateDescription, references: createArrayShape(validateUrl) },
);

function defineBundleFile<Name extends string>(
  name: Name,
  validateEntries: Shape,
): { readonly list: Name; readonly shape: Shape } {
  return { list: name, shape: createObjectShape({ [name]: validateEntries }, { $schema: validateString }) };
}

/** Maps each key of the manifest's `includes` to the name of the file's top-level array and the file's validator. */
export const BUNDLE_FILES = {
  methods: defineBundleFile("methods", createArrayShape(validateMethod)),
  authorization: defineBundleFile("authorization_rules", createArrayShape(validateAuthorizationRule)),
  events: defineBundleFile("events", createArrayShape(validateEvent)),
  behavior: defineBundleFile("behaviors", createArrayShape(validateBehavior)),
  invariants: defineBundleFile(
    "invariants",
    createArrayShape(refineShape(validateInvariant, validateInvariantFields), 1),
  ),
  failures: defineBundleFile("failures", createArrayShape(refineShape(validateFailure, validateFailureFields), 1)),
};

export type Manifest = {
  readonly estamora_spec_version: string;
  readonly profile: { readonly id: string; readonly version: string; readonly status: string };
  readonly includes: Readonly<Record<keyof typeof BUNDLE_FILES, string>> & {
    readonly vectors: readonly string[];
    readonly shared_vectors: readonly string[];
  };
};

export const validateManifest = createObjectShape(
  {
    estamora_spec_version: createPatternShape('a quoted version such as "1.0"', /^\d+\.\d+$/),
    profile: refineShape<Manifest["profile"]>(validateMetadata, (metadata) =>
      validateConditionalField(
        "with the status deprecated",
        metadata.status === "deprecated",
        metadata,
        "superseded_by",
      ),
    ),
    includes: createObjectShape({
      ...Object.fromEntries(Object.keys(BUNDLE_FILES).map((key) => [key, validateFileName])),
      vectors: createUniqueArrayShape(validateIdentifier),
      shared_vectors: createUniqueArrayShape(validateIdentifier),
    }),
  },
  { $schema: validateString },
);
