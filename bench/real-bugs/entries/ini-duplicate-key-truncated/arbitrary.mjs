import * as fc from "fast-check";
import { concatenateParts, joinItems, makeOptional } from "../../shared/arbitraries.mjs";

const key = concatenateParts(fc.constantFrom("a", "name", "port"), makeOptional(fc.constant("[]")));
export default joinItems(
  fc.oneof(
    concatenateParts(key, fc.constantFrom("=", " = "), fc.string()),
    key,
    fc.constantFrom("[a]", "[a.b]", "; comment", ""),
  ),
  "\n",
  8,
);
