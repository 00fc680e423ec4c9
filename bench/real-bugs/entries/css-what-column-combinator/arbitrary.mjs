import * as fc from "fast-check";

const joinItems = (item, separator, maxLength = 4) =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
const concatenateParts = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((values) => values.join(""));
const makeOptional = (part) => fc.oneof(fc.constant(""), typeof part === "string" ? fc.constant(part) : part);

const name = fc.constantFrom("a", "div", "foo", "foo-bar", "H1", "_x", "a\\:b", "\\31 0", "é");
const whitespace = fc.constantFrom("", " ", "\n");
const namespace = fc.constantFrom("", "", "", "svg|", "*|", "|");
const quotedValue = fc.tuple(fc.constantFrom('"', "'"), fc.string()).map(([quote, content]) => quote + content + quote);
const comparison = concatenateParts(
  fc.constantFrom("=", "~=", "|=", "^=", "$=", "*="),
  fc.oneof(name, quotedValue),
  makeOptional(" i"),
);
const { selectorList } = fc.letrec((tie) => ({
  qualifier: fc.oneof(
    { maxDepth: 2 },
    concatenateParts(fc.constantFrom(".", "#"), name),
    concatenateParts("[", whitespace, namespace, name, makeOptional(comparison), whitespace, "]"),
    fc.constantFrom(":hover", "::before", ":nth-child(2n + 1)", "/* comment */"),
    concatenateParts(fc.constantFrom(":not(", ":is(", ":has("), tie("selectorList"), ")"),
  ),
  compound: fc.oneof(
    concatenateParts(namespace, fc.oneof(name, fc.constant("*")), makeOptional(tie("qualifier"))),
    joinItems(tie("qualifier"), "", 2),
  ),
  combination: concatenateParts(whitespace, fc.constantFrom(" ", ">", "+", "~"), whitespace, tie("compound")),
  selectorList: joinItems(
    concatenateParts(tie("compound"), makeOptional(joinItems(tie("combination"), "", 2))),
    ", ",
    2,
  ),
}));

export default selectorList;
