import * as fc from "fast-check";
import { concatenateParts, joinItems } from "../../shared/arbitraries.mjs";

const inline = joinItems(fc.constantFrom("text", "*a*", "**b**", "`c`", "[d](e)", "![f](g)", "<i>"), " ", 3);
const line = concatenateParts(
  fc.constantFrom("", "", " ", "  ", "    ", "\t"),
  fc.oneof(
    fc.constantFrom("", "```", "---"),
    concatenateParts(fc.constantFrom("", "# ", "## ", "> ", "- ", "1. "), inline),
  ),
);
export default joinItems(line, "\n", 6);
