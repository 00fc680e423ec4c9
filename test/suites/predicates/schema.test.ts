import { expect, test } from "vitest";
import { createDelta, createLiteral } from "../../../src/contracts/estamora/builders.ts";
import { validatePredicate } from "../../../src/contracts/estamora/vector-shape.ts";
import createPredicatesSuite from "../../../src/suites/predicates/suite.ts";
import { createPredicateCase } from "../../support/predicate-worlds.ts";
import { evaluateSubject, generateCases } from "../../support/suites.ts";

test.each([
  [{}, false, "excused"],
  [{ beyondSchema: true }, true, "fail"],
])(
  "with the settings %j, forbidden predicates are generated: %s; another outcome on one is %s",
  (predicates, isGenerated, kind) => {
    const suite = createPredicatesSuite({ settings: { predicates } });
    const forbiddenCase = createPredicateCase(createDelta(createLiteral(1), "unchanged", createLiteral(1)));

    expect([...generateCases(suite, 3000)].some((generated) => validatePredicate(generated.case.predicate))).toBe(
      isGenerated,
    );
    expect(evaluateSubject(suite, () => "held", forbiddenCase).kind).toBe(kind);
  },
);
