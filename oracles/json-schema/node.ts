/** A compiled schema: a graph of nodes in the vocabulary of draft 2020-12, whatever draft it was written in. */
import type { Json } from "../../src/core/json.ts";

export type Draft = 4 | 6 | 7 | 2019 | 2020;
export type TypeName = "null" | "boolean" | "integer" | "number" | "string" | "array" | "object";
export type Numeric = number | bigint;

export interface Pattern {
  readonly source: string;
  /** Has the `u` flag, unless the source compiles only without it. */
  readonly regex: RegExp;
}

/** A constraint that the keywords cannot express, such as a CEL rule. */
export interface Predicate {
  readonly name: string;
  test(value: Json): boolean;
}

/** A keyword is undefined if it is absent or has no effect in its context. */
export interface Keywords {
  /** True for the schema `false`. */
  never?: true;
  type?: readonly TypeName[];
  const?: Json;
  enum?: readonly Json[];

  minimum?: Numeric;
  maximum?: Numeric;
  exclusiveMinimum?: Numeric;
  exclusiveMaximum?: Numeric;
  multipleOf?: Numeric;

  minLength?: number;
  maxLength?: number;
  pattern?: Pattern;
  /** The format name from the source, whether or not it is asserted. */
  format?: string;
  /** Defined if `format` is asserted. */
  matchesFormat?: (value: string) => boolean;

  prefixItems?: readonly SchemaNode[];
  /** The schema of the items after `prefixItems`. */
  items?: SchemaNode;
  contains?: SchemaNode;
  /** Defined only together with `contains`, which requires one match by default. */
  minContains?: number;
  maxContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: true;
  unevaluatedItems?: SchemaNode;

  properties?: ReadonlyMap<string, SchemaNode>;
  patternProperties?: readonly (readonly [Pattern, SchemaNode])[];
  additionalProperties?: SchemaNode;
  propertyNames?: SchemaNode;
  required?: readonly string[];
  dependentRequired?: ReadonlyMap<string, readonly string[]>;
  dependentSchemas?: ReadonlyMap<string, SchemaNode>;
  minProperties?: number;
  maxProperties?: number;
  unevaluatedProperties?: SchemaNode;

  /** The targets of `$ref`, `$dynamicRef` and `$recursiveRef`. They apply in place, like `allOf`. */
  refs?: readonly SchemaNode[];
  allOf?: readonly SchemaNode[];
  anyOf?: readonly SchemaNode[];
  oneOf?: readonly SchemaNode[];
  not?: SchemaNode;
  if?: SchemaNode;
  /** `then` and `else` are defined only together with `if`. */
  then?: SchemaNode;
  else?: SchemaNode;

  predicates?: readonly Predicate[];
  /** A schema that generated values satisfy if possible. It has no effect on validation. */
  preferred?: SchemaNode;
}

/**
 * Every reference is resolved, so the graph may have cycles, but each cycle descends into the instance. A subschema
 * whose dynamic references depend on the dynamic scope has one node per scope, all with the same location.
 */
export interface SchemaNode extends Readonly<Keywords> {
  /** Zero-based index within one compiled schema. */
  readonly id: number;
  /** The name of the document, and the JSON pointer of the subschema in it. */
  readonly file: string;
  readonly pointer: string;
  readonly draft: Draft;
  /** The source subschema, for annotations such as `default` and `examples`. */
  readonly source: Json;
}
