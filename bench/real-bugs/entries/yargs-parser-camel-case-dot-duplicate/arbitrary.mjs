import * as fc from "fast-check";

const joinItems = (item, separator, maxLength = 4) =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
const concatenateParts = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((values) => values.join(""));
const makeOptional = (part) => fc.oneof(fc.constant(""), typeof part === "string" ? fc.constant(part) : part);

const name = fc.constantFrom("foo", "bar", "x", "foo-bar", "dry-run", "fooBar");
const key = fc.oneof({ arbitrary: name, weight: 3 }, concatenateParts(name, ".", name));
const value = fc.oneof(
  fc.constantFrom("hello", "1", "-2.5", "0x10", "true", '"two words"', "''", "a/b.js"),
  fc.string(),
);
const argument = fc.oneof(
  concatenateParts("--", key),
  concatenateParts("--", key, fc.constantFrom("=", " "), value),
  concatenateParts("--no-", key),
  concatenateParts(
    fc.constantFrom("-x", "-abc", "-n"),
    makeOptional(concatenateParts(fc.constantFrom("", "=", " "), value)),
  ),
  value,
  fc.constantFrom("--", "-"),
);

export default joinItems(argument, " ", 6);
