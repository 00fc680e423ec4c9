import * as fc from "fast-check";
import { concatenateParts, joinItems } from "../../shared/arbitraries.mjs";

const literal = fc.constantFrom("a", "b", "index", "src", "test", "js", "ts", ".js", ".ts", ".test", ".");
const wildcard = fc.constantFrom("*", "?", "[a-c]", "[^a]", "[[:alpha:]]");
const sequence = joinItems(fc.oneof(literal, wildcard), "", 2);
const braces = concatenateParts("{", sequence, ",", sequence, "}");
const extglob = concatenateParts(fc.constantFrom("!", "@", "*", "+", "?"), "(", joinItems(sequence, "|", 2), ")");
const segment = fc.oneof(fc.constant("**"), {
  arbitrary: joinItems(fc.oneof(literal, wildcard, braces, extglob), "", 4),
  weight: 4,
});

export default concatenateParts(fc.constantFrom("", "", "!"), joinItems(segment, "/", 3));
