import * as fc from "fast-check";
import { concatenateParts } from "../../shared/arbitraries.mjs";

export default fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom("a", "this", "1.5e3", "'s'", "true", "[]"),
    concatenateParts(
      tie("expression"),
      fc.constantFrom(" + ", " * ", " === ", " && ", " >>> ", ", ", " "),
      tie("expression"),
    ),
    concatenateParts(fc.constantFrom("!", "-"), tie("expression")),
    concatenateParts(tie("expression"), fc.constantFrom(".b", "?.b", "()")),
    concatenateParts(tie("expression"), "[", tie("expression"), "]"),
    concatenateParts("(", tie("expression"), ")"),
    concatenateParts(tie("expression"), " ? ", tie("expression"), " : ", tie("expression")),
  ),
})).expression;
