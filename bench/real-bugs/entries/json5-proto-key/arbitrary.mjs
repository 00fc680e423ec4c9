import * as fc from "fast-check";
import { concatenateParts, joinItems, makeOptional } from "../../shared/arbitraries.mjs";

const key = fc.oneof(
  fc.constantFrom("a", "$b", "'c'"),
  fc.string().map((text) => JSON.stringify(text)),
);
const scalar = fc.oneof(
  fc.constantFrom("null", "true", "0x1F", ".5", "+1", "NaN", "'a\\\nb'"),
  fc.string().map((text) => JSON.stringify(text)),
);
export default fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    concatenateParts("[", joinItems(tie("value"), ",", 3), makeOptional(fc.constant(",")), "]"),
    concatenateParts("{", joinItems(concatenateParts(key, ":", tie("value")), ", /* c */", 3), "}"),
  ),
})).value;
