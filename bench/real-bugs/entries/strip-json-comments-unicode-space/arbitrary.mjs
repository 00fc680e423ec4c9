import * as fc from "fast-check";
import { concatenateParts, joinItems } from "../../shared/arbitraries.mjs";

const content = fc.oneof(fc.string(), fc.string({ unit: "binary" }));
export default joinItems(
  fc.oneof(fc.json({ maxDepth: 1 }), concatenateParts("//", content, "\n"), concatenateParts("/*", content, "*/")),
  " ",
  4,
);
