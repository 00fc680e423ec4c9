import * as fc from "fast-check";
import { concatenateParts, joinItems } from "../../shared/arbitraries.mjs";

export default fc.letrec((tie) => ({
  pattern: joinItems(
    fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("a", "$", "\\{", ".", "{1..3}", "{a..e..2}", "{}"),
      concatenateParts("{", joinItems(tie("pattern"), ",", 2), "}"),
    ),
    "",
    3,
  ),
})).pattern;
