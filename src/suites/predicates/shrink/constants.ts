/** Evaluates an expression in both worlds, and creates single nodes with the same values. */

import { toTaggedValue } from "../../../../generators/estamora/model-values.ts";
import { createScope, evaluateExpr, isAbort } from "../../../../oracles/estamora/expressions.ts";
import type { ModelValue } from "../../../../oracles/estamora/values.ts";
import {
  createDelta,
  createLiteral,
  createRead,
  createSum,
  createUnchangedPredicate,
  createInput as inputNamed,
} from "../../../contracts/estamora/builders.ts";
import type { CaseWorld, Predicate, PredicateCase, ValueExpr } from "../../../contracts/estamora/expressions.ts";

/** An element is undefined if the expression is an error in that world. */
export type WorldValues = readonly [before: ModelValue | undefined, after: ModelValue | undefined];

export const EMPTY_WORLD: CaseWorld = { balances: {}, ledger_sequence: 1, allowances: [] };

/** A two-node predicate for each outcome. */
export const MINIMAL_PREDICATES: Readonly<Record<string, Predicate>> = {
  held: createUnchangedPredicate(createLiteral(0)),
  violated: createDelta(createLiteral(0), "increase"),
  error: createUnchangedPredicate(inputNamed("missing")),
};

export function getWorldValues(input: PredicateCase, expr: ValueExpr, depth = 0): WorldValues {
  const getWorldValue = (world: CaseWorld): ModelValue | undefined => {
    const result = evaluateExpr(expr, createScope(input, world), depth);
    return isAbort(result) ? undefined : result;
  };
  return [getWorldValue(input.before), getWorldValue(input.after)];
}

export function findUnusedName(isTaken: (name: string) => boolean): string {
  let index = 1;
  while (isTaken(`v${index}`)) index++;
  return `v${index}`;
}

/**
 * Returns `input` with a new view that has exactly these values, including types and errors, and a read of that view.
 */
export function createEquivalentView(input: PredicateCase, [before, after]: WorldValues): [PredicateCase, ValueExpr] {
  const name = findUnusedName((candidate) =>
    [input.before, input.after].some(({ views }) => views?.[candidate] !== undefined),
  );
  const addView = (world: CaseWorld, modelValue: ModelValue | undefined): CaseWorld =>
    modelValue === undefined ? world : { ...world, views: { ...world.views, [name]: toTaggedValue(modelValue) } };
  // If neither world defined the view, the next call would reuse its name.
  const expr = createRead(before === undefined && after === undefined ? "missing" : name);
  return [{ ...input, before: addView(input.before, before), after: addView(input.after, after) }, expr];
}

/**
 * Returns the sum of a single allowance: one node that changes from `before` to `after` and that a vector can express.
 */
export function createEquivalentSum(input: PredicateCase, before: bigint, after: bigint): [PredicateCase, ValueExpr] {
  const setAllowance = (world: CaseWorld, amount: bigint): CaseWorld => ({
    ...world,
    allowances: [{ from: "alice", spender: "bob", amount: String(amount) }],
  });
  return [
    { ...input, before: setAllowance(input.before, before), after: setAllowance(input.after, after) },
    createSum("allowances"),
  ];
}
