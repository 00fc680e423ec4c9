import { expect, test } from "vitest";
import { computeThrottling } from "../../src/engine/throttling.ts";

test("throttles a subject that crashes on every case, but not one that crashes on some", () => {
  expect(computeThrottling({ setbacksByRegion: { "": 9 }, callsByRegion: { "": 9 } })).toEqual({ "": 1 / 200 });
  expect(computeThrottling({ setbacksByRegion: { "": 9 }, callsByRegion: { "": 30 } })).toEqual({});
});
