import { expect, test } from "vitest";
import { evaluateModelCase } from "../../../oracles/estamora/predicates.ts";
import { createDelta, createLiteral, createRead } from "../../../src/contracts/estamora/builders.ts";
import { createPredicateCase } from "../../support/predicate-worlds.ts";

test("a changed value violates an unchanged delta for any amount", () => {
  const balance = createRead("balance", { kind: "actor", ref: "alice" });
  const outcomes = [3, -3, 0].map(
    (amount) => evaluateModelCase(createPredicateCase(createDelta(balance, "unchanged", createLiteral(amount)))).type,
  );
  expect(outcomes).toEqual(["violated", "violated", "violated"]);
});
