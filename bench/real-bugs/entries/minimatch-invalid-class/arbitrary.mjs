import * as fc from "fast-check";
import { concatenateParts, joinItems, makeOptional } from "../../shared/arbitraries.mjs";

const character = fc.constantFrom("a", "z", "0", "-", "\\-", "]");
const part = fc.oneof(
  fc.constantFrom("a", ".js", "*", "**", "?", "/", "{a,b}", "\\*"),
  concatenateParts("[", makeOptional(fc.constant("!")), joinItems(character, "", 4), "]"),
  concatenateParts(fc.constantFrom("!", "+", "@", "*", "?"), "(a|b*)"),
);
export default joinItems(part, "", 6);
