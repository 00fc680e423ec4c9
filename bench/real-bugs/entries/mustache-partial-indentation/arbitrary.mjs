import * as fc from "fast-check";
import { concatenateParts, joinItems } from "../../shared/arbitraries.mjs";

const name = fc.constantFrom("name", "items", "missing", ".");
export default fc.letrec((tie) => ({
  template: joinItems(
    fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        fc.constantFrom("text", " ", "\n", "{{>row}}", "{{! note }}"),
        concatenateParts("{{", fc.constantFrom("", "&"), name, "}}"),
      ),
      fc
        .tuple(fc.constantFrom("#", "^"), name, tie("template"))
        .map(([sigil, key, body]) => `{{${sigil}${key}}}${body}{{/${key}}}`),
    ),
    "",
    4,
  ),
})).template;
