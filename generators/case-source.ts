import type { SchemaNode } from "../oracles/json-schema/node.ts";
import type { CaseGenerator } from "../src/core/generator.ts";
import type { Json } from "../src/core/json.ts";
import type { Shrinking, ValidationError } from "../src/core/suite.ts";

/**
 * The inputs that a schema, an arbitrary, a parameter list or a class describes. Cases are JSON; `toValue` converts one
 * to the value that the user's code receives.
 */
export interface CaseSource {
  readonly generator: CaseGenerator<Json>;
  /** A schema that every case satisfies, if the structure of the cases is known. */
  readonly schema?: SchemaNode;
  validateCase(input: Json): ValidationError | undefined;
  /**
   * The objects, such as a library's schemas, that contain the user predicates that `validateCase` calls. If this is
   * defined, `generator` may generate cases that `validateCase` rejects.
   */
  readonly refinements?: readonly object[];
  /**
   * Returns true if `input` is in the generator's domain. Defined only if that domain is narrower than the valid cases.
   * It may return false for a generated case.
   */
  canGenerate?(input: Json): boolean;
  /** Warnings about schema constructs that the generated cases may not satisfy. */
  readonly notes?: readonly string[];
  readonly shrinking: Shrinking<Json, Json>;
  /** Returns a value that shares no object with `input`, which must be valid. */
  toValue(input: Json): unknown;
}
