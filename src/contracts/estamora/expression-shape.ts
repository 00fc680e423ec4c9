/** The grammar of value expressions and predicates. The published schema is stricter than a runner's parser. */
import { COMPARISONS, DIRECTIONS, OPERATORS, type Predicate } from "./expressions.ts";
import {
  createArrayShape,
  createEnumShape,
  createLazyShape,
  createShape,
  createUnionShape,
  createValidationError,
  refineShape,
  type Shape,
} from "./shape.ts";

export interface GrammarOptions {
  /** Validates the name of an actor or a set. */
  readonly validateIdentifier: Shape;
  /** Validates the name of an input, a method or a field. */
  readonly validateName: Shape;
  /**
   * If true, rejects well-defined but degenerate forms: an empty array, a single operand, and `by` with the direction
   * `unchanged`.
   */
  readonly rejectDegenerate: boolean;
}

const validateScalar = createShape("a string, a finite number, a boolean or null", (value) =>
  typeof value === "object" ? value === null : typeof value === "string" || Number.isFinite(Number(value)),
);

export function createGrammar({ validateIdentifier, validateName, rejectDegenerate }: GrammarOptions): {
  validateValueExpr: Shape;
  validatePredicate: Shape;
} {
  const minItems = rejectDegenerate ? 1 : 0;
  const validateOperand = createLazyShape(() => validateValueExpr);
  const validateValueExpr: Shape = createUnionShape({
    literal: [{ value: validateScalar }],
    actor: [{ ref: validateIdentifier }],
    input: [{ name: validateName }],
    read: [{ method: validateName, args: createArrayShape(validateOperand) }],
    sum: [{ over: validateIdentifier }],
    field: [{ of: validateOperand, field: validateName }],
    ledger_sequence: [{}],
    allowance_expiry: [{ from: validateOperand, spender: validateOperand }],
    resource_member: [{}],
    arithmetic: [{ op: createEnumShape(...OPERATORS), operands: createArrayShape(validateOperand, minItems + 1) }],
  });

  const validateSubpredicate = createLazyShape(() => validatePredicate);
  const validatePredicate: Shape = refineShape<Predicate>(
    createUnionShape({
      ...Object.fromEntries(
        COMPARISONS.map((kind) => [kind, [{ left: validateValueExpr, right: validateValueExpr }] as const]),
      ),
      one_of: [{ value: validateValueExpr, allowed: createArrayShape(validateValueExpr, minItems) }],
      in_range: [{ value: validateValueExpr, min: validateValueExpr, max: validateValueExpr }],
      delta: [{ target: validateValueExpr, direction: createEnumShape(...DIRECTIONS) }, { by: validateValueExpr }],
      unchanged: [{ target: validateValueExpr }],
      all_of: [{ predicates: createArrayShape(validateSubpredicate, minItems) }],
      any_of: [{ predicates: createArrayShape(validateSubpredicate, minItems) }],
      not: [{ predicate: validateSubpredicate }],
    }),
    (predicate) =>
      rejectDegenerate &&
      predicate.kind === "delta" &&
      predicate.direction === "unchanged" &&
      predicate.by !== undefined
        ? createValidationError("is not allowed with the direction unchanged", "by")
        : undefined,
  );
  return { validateValueExpr, validatePredicate };
}
