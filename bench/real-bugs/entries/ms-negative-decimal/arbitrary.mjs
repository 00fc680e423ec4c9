import * as fc from "fast-check";
import { concatenateParts, makeOptional } from "../../shared/arbitraries.mjs";

export default concatenateParts(
  makeOptional(fc.constant("-")),
  makeOptional(fc.nat(1000)),
  makeOptional(concatenateParts(".", fc.nat(99))),
  makeOptional(fc.constant(" ")),
  fc.constantFrom("", "ms", "s", "min", "h", "days", "w", "y"),
);
