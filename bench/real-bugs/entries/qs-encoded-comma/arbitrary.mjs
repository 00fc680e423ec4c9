import * as fc from "fast-check";
import { concatenateParts, joinItems, makeOptional } from "../../shared/arbitraries.mjs";

const name = fc.constantFrom("a", "b", "c");
const key = concatenateParts(
  name,
  makeOptional(joinItems(concatenateParts("[", fc.oneof(fc.constant(""), name, fc.nat(25)), "]"), "", 3)),
);
const value = joinItems(
  fc.string().map((item) => encodeURIComponent(item)),
  ",",
  3,
);

export default joinItems(concatenateParts(key, makeOptional(concatenateParts("=", value))), "&", 5);
