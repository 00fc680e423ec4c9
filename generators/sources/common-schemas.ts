/** The schemas that do not depend on a particular declaration, and the bundling of definitions. */
import { isArray, isObject, type Json, type JsonObject } from "../../src/core/json.ts";
import type { TypedArrayName } from "../../src/core/value-codec.ts";
import { NO_BOUNDARIES_KEYWORD } from "../schema/boundaries/schedule.ts";
import { TYPICAL_KEYWORD } from "../schema/values/typical.ts";
import {
  createBigintSchema,
  createDateSchema,
  createMapSchema,
  createSetSchema,
  createTaggedSchema,
  createTypedArraySchema,
  NON_FINITE_SCHEMA,
  UNDEFINED_SCHEMA,
} from "../value-schemas.ts";

/** The constants of the code under test, from which most unconstrained values are built. */
export type Dictionary = {
  /** String literals of the implementation. */
  readonly tokens: readonly string[];
  /** String arguments from tests and documentation. */
  readonly examples: readonly string[];
  /** The sources of regular expressions. */
  readonly patterns: readonly string[];
  readonly numbers: readonly number[];
  /** The property names that the implementation reads. */
  readonly keys: readonly string[];
  /**
   * The binary types, such as typed arrays, that the implementation references and so may check an `unknown` value
   * against.
   */
  readonly binaryTypes: readonly TypedArrayName[];
  /**
   * True if the implementation or a caller references `NaN` or `Infinity`, which suggests that they are expected
   * inputs.
   */
  readonly usesNonFinite: boolean;
};

export const EMPTY_DICTIONARY: Dictionary = {
  tokens: [],
  examples: [],
  patterns: [],
  numbers: [],
  keys: [],
  binaryTypes: [],
  usesNonFinite: false,
};

/** The keys of an object whose type is a type parameter `T`, and therefore the values of `keyof T`. */
export const GENERIC_KEYS = ["a", "b", "c"];
const REFERENCE_PREFIX = "#/$defs/";
const REGULAR_EXPRESSIONS = [
  ["a", ""],
  ["\\s+", "g"],
  ["^[a-z]+$", "i"],
  ["(\\d+)", ""],
  ["[,.]", "g"],
];

export function createReference(name: string): JsonObject {
  return { $ref: REFERENCE_PREFIX + name };
}

/** Returns the name of the definition that `node` references, if it is a reference. */
export function getReferenceName(node: Json): string | undefined {
  return isObject(node) && typeof node.$ref === "string" ? node.$ref.slice(REFERENCE_PREFIX.length) : undefined;
}

export function createUnionSchema(members: readonly Json[]): Json {
  return members.length === 1 ? members[0] : { anyOf: members };
}

export function createTupleSchema(prefixItems: readonly Json[], minItems: number, rest: Json = false): JsonObject {
  return { type: "array", ...(prefixItems.length > 0 && { prefixItems, minItems }), items: rest };
}

export function createRecordSchema(value: Json): JsonObject {
  return { type: "object", propertyNames: createReference("key"), additionalProperties: value };
}

export const REGEXP_SCHEMA = createTaggedSchema("$RegExp", { enum: REGULAR_EXPRESSIONS });
export const URL_SCHEMA = createTaggedSchema("$URL", {
  type: "string",
  pattern: "^https?://[a-z]{1,8}\\.test(?::[1-9]\\d{1,3})?(?:/[\\w.-]{0,8}){1,3}(?:\\?[a-z]=\\w{0,4})?(?:#\\w{1,4})?$",
});
export const ERROR_SCHEMA = createTaggedSchema("$NewError", createReference("string"));

/** Returns the built-in definitions that `createReference` can reference, in addition to those of declared types. */
export function createCommonDefinitions(dictionary: Dictionary): Record<string, Json> {
  const { tokens, examples, patterns, numbers, keys, binaryTypes } = dictionary;
  const unknown = createReference("unknown");
  const [number, string] = [createReference("number"), createReference("string")];
  const builtIns = [
    createDateSchema(),
    createMapSchema(string, unknown),
    createSetSchema(unknown),
    REGEXP_SCHEMA,
    createUnionSchema(
      [...new Set(["Uint8Array" as const, ...binaryTypes])].map((name) => createTypedArraySchema(name)),
    ),
    ERROR_SCHEMA,
  ];
  const containers = [createRecordSchema(unknown), { type: "array", items: unknown }];
  return {
    string: { type: "string", [TYPICAL_KEYWORD]: { tokens, examples, patterns } },
    key: { type: "string", [TYPICAL_KEYWORD]: { keys: [...GENERIC_KEYS, ...keys] } },
    number: { type: "number", [TYPICAL_KEYWORD]: { numbers } },
    object: { [NO_BOUNDARIES_KEYWORD]: true, anyOf: [...containers, { anyOf: builtIns }] },
    nonNullable: { anyOf: [number, string, { type: "boolean" }, createReference("object")] },
    unknown: {
      [NO_BOUNDARIES_KEYWORD]: true,
      anyOf: [
        number,
        string,
        { enum: [null, false, true] },
        ...containers,
        { anyOf: [UNDEFINED_SCHEMA, NON_FINITE_SCHEMA, createBigintSchema(), { anyOf: builtIns }] },
      ],
    },
  };
}

/**
 * Replaces the `unknown` definition in call sequences, whose hundreds of arguments are mostly stored without being
 * inspected.
 */
export const SHALLOW_UNKNOWN_SCHEMA: Json = {
  anyOf: [
    createReference("number"),
    createReference("string"),
    { enum: [null, false, true, "", 0] },
    { anyOf: [UNDEFINED_SCHEMA, { enum: [[], [1], {}, { a: 1 }] }] },
  ],
};

export const COMMON_DEFINITION_NAMES = Object.keys(createCommonDefinitions(EMPTY_DICTIONARY));

/** Returns `schema` with those of `definitions` that it references, directly or indirectly. */
export function bundleDefinitions(schema: JsonObject, definitions: Readonly<Record<string, Json>>): JsonObject {
  const $defs: Record<string, Json> = {};
  function collectReferences(node: Json): void {
    if (!isObject(node) && !isArray(node)) return;
    const name = getReferenceName(node);
    if (name !== undefined && !Object.hasOwn($defs, name)) {
      $defs[name] = definitions[name];
      collectReferences(definitions[name]);
    }
    Object.values(node).forEach(collectReferences);
  }
  collectReferences(schema);
  return { ...schema, $defs };
}
