import { expect, test } from "vitest";
import { getConformance } from "../../../oracles/estamora/runner/conformance.ts";

const profile = {
  methods: [
    { id: "burn", requirement: "required" },
    { id: "mint", requirement: "optional" },
  ],
};

test.each([
  ["passed passed", "CONFORMANT"],
  ["passed failed", "PARTIALLY_CONFORMANT"],
  ["failed", "NON_CONFORMANT"],
  ["failed error", "INCONCLUSIVE"],
  ["skipped error", "EXECUTION_ERROR"],
  ["", "INCONCLUSIVE"],
])("required vectors with the statuses [%s] result in %s, regardless of other vectors", (statusNames, conformance) => {
  const statuses = statusNames.split(" ").filter(Boolean);
  const vectors = [...statuses.map(() => "burn"), "mint", "unknown"].map((method) => ({ method }));
  expect(getConformance(profile, vectors, [...statuses, "failed", "error"])).toBe(conformance);
});
