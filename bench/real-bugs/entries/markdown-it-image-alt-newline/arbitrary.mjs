import * as fc from "fast-check";

const joinItems = (item, separator, maxLength = 4) =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
const concatenateParts = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((values) => values.join(""));
const makeOptional = (part) => fc.oneof(fc.constant(""), typeof part === "string" ? fc.constant(part) : part);

const word = fc.constantFrom(
  "a",
  "word",
  "two words",
  " ",
  ".",
  "\\*",
  "&amp;",
  "<b>",
  "<https://example.com>",
  "\n",
  "  \n",
);
const destination = concatenateParts(
  fc.constantFrom("page.html", "/a/b?c=1", "https://example.com/", "#top"),
  makeOptional(' "title"'),
);
const { inline } = fc.letrec((tie) => ({
  inline: joinItems(fc.oneof({ maxDepth: 3 }, { arbitrary: word, weight: 3 }, tie("span"), tie("link")), "", 3),
  span: fc
    .tuple(fc.constantFrom("*", "**", "_", "__", "~~", "`"), tie("inline"))
    .map(([delimiter, content]) => delimiter + content + delimiter),
  link: concatenateParts(
    fc.constantFrom("[", "!["),
    tie("inline"),
    "]",
    fc.oneof(concatenateParts("(", destination, ")"), fc.constant("[ref]")),
  ),
}));
const indent = fc.constantFrom("", "", "", "  ", "    ", "\t");
const marker = fc.oneof(
  fc.constantFrom("", "# ", "## ", "> ", "- ", "* ", "- [ ] "),
  fc.integer({ min: 1, max: 3 }).map((number) => `${number}. `),
);
const line = fc.oneof(
  { arbitrary: concatenateParts(indent, marker, inline), weight: 3 },
  fc.constantFrom("", "---", "===", "```", "```js", "| a | b |", "|---|:-:|", "[ref]: page.html", "<div>", "</div>"),
);

export default joinItems(line, "\n", 8);
