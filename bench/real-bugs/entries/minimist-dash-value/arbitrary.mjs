import * as fc from "fast-check";
import { concatenateParts, joinItems, makeOptional } from "../../shared/arbitraries.mjs";

const name = fc.constantFrom("a", "b", "name", "a.b");
const value = fc.oneof(fc.constantFrom("1", "-1", "0x10", "true", "file.txt"), fc.string({ maxLength: 3 }));
export default joinItems(
  fc.oneof(
    value,
    fc.constant("--"),
    concatenateParts(fc.constantFrom("-", "--", "--no-"), name, makeOptional(concatenateParts("=", value))),
  ),
  " ",
  6,
);
