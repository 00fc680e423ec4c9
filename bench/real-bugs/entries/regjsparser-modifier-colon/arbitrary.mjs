import * as fc from "fast-check";
import { concatenateParts, joinItems } from "../../shared/arbitraries.mjs";

export default fc.letrec((tie) => ({
  pattern: joinItems(
    joinItems(
      concatenateParts(
        fc.oneof(
          { maxDepth: 3 },
          fc.constantFrom("a", ".", "\\d", "\\1", "\\u0041", "[a-z]", "[^\\s]"),
          concatenateParts(
            "(",
            fc.constantFrom("", "?:", "?=", "?!", "?<=", "?<name>", "?i:", "?-m:"),
            tie("pattern"),
            ")",
          ),
        ),
        fc.constantFrom("", "", "*", "+?", "{1,2}"),
      ),
      "",
      3,
    ),
    "|",
    2,
  ),
})).pattern;
