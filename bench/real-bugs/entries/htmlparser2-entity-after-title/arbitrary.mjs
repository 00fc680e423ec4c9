import * as fc from "fast-check";
import { joinItems, makeOptional } from "../../shared/arbitraries.mjs";

const text = fc.constantFrom("a", " ", "&amp;", "&#65;", "&lt", "<!-- c -->", "<br/>");
const attribute = fc.constantFrom(" id=a", ' class="b &amp; c"', " hidden");
export default fc.letrec((tie) => ({
  nodes: joinItems(
    fc.oneof(
      { maxDepth: 3 },
      text,
      fc
        .tuple(
          fc.constantFrom("p", "div", "a", "li", "title", "script", "style", "svg"),
          makeOptional(attribute),
          tie("nodes"),
        )
        .map(([name, attributes, children]) => `<${name}${attributes}>${children}</${name}>`),
    ),
    "",
    4,
  ),
})).nodes;
