// Property tests of splitCents.
import * as fc from "fast-check";
import { defineSuite } from "quarrel";
import { testFuzz } from "quarrel/vitest";
import { expect } from "vitest";
import { splitCents } from "./split.ts";

testFuzz(
  defineSuite({
    name: "split",
    arbitrary: fc.tuple(fc.nat(10_000), fc.integer({ min: 1, max: 12 })),
    subjects: { splitCents: ([totalCents, partCount]) => splitCents(totalCents, partCount) },
    property: ([totalCents], parts) => {
      expect(parts.reduce((sum, part) => sum + part, 0)).toBe(totalCents);
    },
  }),
);
