/** Validators for the token state shared by predicate worlds and vector scenarios. */
import type { Allowance } from "./expressions.ts";
import {
  createArrayShape,
  createObjectShape,
  createShape,
  createValidationError,
  findDuplicateIndex,
  refineShape,
  type Shape,
} from "./shape.ts";
import { validateI128String } from "./token.ts";
import { U32_MAX } from "./vector.ts";

export const validateLedgerNumber = createShape(
  `a whole number from 0 to ${U32_MAX}`,
  (value) => typeof value === "number" && Object.is(value, value >>> 0),
);

/** Returns a unique key for the pair. The length prefix prevents collisions for any characters in the names. */
export function getAllowanceKey({ from, spender }: Allowance): string {
  return `${from.length}:${from}${spender}`;
}

export function createAllowancesShape(validateName: Shape): Shape {
  const validateEntry = createObjectShape(
    { from: validateName, spender: validateName, amount: validateI128String },
    { live_until_ledger: validateLedgerNumber },
  );
  return refineShape<Allowance[]>(createArrayShape(validateEntry), (entries) => {
    const index = findDuplicateIndex(entries.map(getAllowanceKey));
    return index === -1 ? undefined : createValidationError("repeats an earlier pair of from and spender", index);
  });
}
