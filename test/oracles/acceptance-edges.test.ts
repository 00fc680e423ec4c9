import { expect, test } from "vitest";
import { findSchemaViolations } from "../../oracles/acceptance/violations.ts";
import { createEventViolationFinder } from "../../oracles/events/violations.ts";
import { compileSchema } from "../../oracles/json-schema/compile.ts";
import { findRequestViolations } from "../../oracles/requests/violations.ts";
import { EVENT_LIMITS } from "../../src/contracts/event.ts";

test("reports an invalid key at its object's path, with the rule that the key violates", () => {
  const schema = compileSchema({ items: { propertyNames: { title: "key", maxLength: 1 } } });
  expect(findSchemaViolations(schema, [{ a: 1, bc: 1 }])).toEqual([
    { title: "key", rule: "maxLength", path: [0], key: "bc" },
  ]);
});

test("reports only a depth violation for a value too deep for the call stack", () => {
  const deep = Array.from({ length: 50_000 }).reduce((inner) => [inner], 0);
  expect(createEventViolationFinder(EVENT_LIMITS)(deep)).toEqual([{ rule: "depth", path: [] }]);
});

test("reports other violations of a request with a symmetric matrix", () => {
  const request = {
    schema: "szl.numerics.request/v1",
    request_id: "",
    operation: "SYMMETRIC_EIGENVALUES",
    inputs: { matrix: [[1]] },
    tolerance: { absolute: 0, relative: 0 },
  };
  expect(findRequestViolations(request)).toMatchObject([{ rule: "pattern", path: ["request_id"] }]);
});
