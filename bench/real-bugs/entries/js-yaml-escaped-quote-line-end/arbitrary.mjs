import * as fc from "fast-check";

const joinItems = (item, separator, maxLength = 4) =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
const concatenateParts = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((values) => values.join(""));
const makeOptional = (part) => fc.oneof(fc.constant(""), typeof part === "string" ? fc.constant(part) : part);

const key = fc.constantFrom("a", "b", "name", "1", '"quoted key"', "<<");
const content = fc.oneof(fc.string(), joinItems(fc.string(), "\n", 3));
const scalar = fc.oneof(
  fc.constantFrom("text", "two words", "1", "-1.5e3", "0x1f", "true", "~", "", "2020-01-15", "*anchor"),
  content.map((value) => JSON.stringify(value)),
  content.map((value) => `'${value.replaceAll("'", "''")}'`),
);
const properties = fc.constantFrom("", "", "", "&anchor ", "!!str ");
const indentLines = (block) => block.replaceAll("\n", "\n  ");
const { block } = fc.letrec((tie) => ({
  flow: fc.oneof(
    { maxDepth: 2 },
    concatenateParts(properties, scalar),
    concatenateParts("[", joinItems(tie("flow"), ", ", 3), "]"),
    concatenateParts("{", joinItems(concatenateParts(key, ": ", tie("flow")), ", ", 3), "}"),
  ),
  value: fc
    .oneof(
      { maxDepth: 3 },
      concatenateParts(tie("flow"), makeOptional(" # comment")),
      concatenateParts(fc.constantFrom("|", ">", "|-", ">+"), "\n", content),
      concatenateParts(makeOptional("&anchor"), "\n", tie("block")),
    )
    .map(indentLines),
  block: fc.oneof(
    joinItems(concatenateParts(key, ": ", tie("value")), "\n", 3),
    joinItems(concatenateParts("- ", tie("value")), "\n", 3),
  ),
}));

export default concatenateParts(makeOptional("---\n"), block, makeOptional("\n"));
