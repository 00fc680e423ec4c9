import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { UsageError } from "../../src/core/errors.ts";
import { formatJson, stringifyJson, toJsonLine } from "../../src/core/json-text.ts";
import { parseDocuments } from "../../src/files/documents.ts";
import { fromSchema } from "../../src/index.ts";

const parseValues = (text: string, name: string) => parseDocuments(text, name).map(({ value }) => value);
const anyJson = fromSchema({});

test("generated values round-trip with any line ending", async () => {
  const roundTrip = fc.property(anyJson, fc.constantFrom("\n", "\r\n", "\r"), (value, lineEnding) => {
    const toFileContent = (text: string) => `\n${text}\n\n`.replaceAll("\n", lineEnding);
    const expected = stringifyJson(value);
    expect(parseValues(toFileContent(formatJson(value)), "a.json").map(stringifyJson)).toEqual([expected]);
    expect(parseValues(toFileContent(`${expected}\n\n${expected}`), "a.jsonl").map(stringifyJson)).toEqual([
      expected,
      expected,
    ]);
    expect(
      parseValues(
        toFileContent(
          stringify({ value }, { defaultStringType: "QUOTE_DOUBLE", lineWidth: 0, doubleQuotedAsJSON: true }),
        ),
        "a.yaml",
      ),
    ).toEqual([{ value }]);
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 500 });
});

test("corrupt text is parsed or rejected with a UsageError that names the file", async () => {
  const fragment = fc.constantFrom(
    ...'{}[],:"\\-&*!|>#%@`? \n\t\0',
    "<<",
    "---",
    "!!binary ",
    "!!set ",
    "1e999",
    ".nan",
  );
  const property = fc.property(
    anyJson,
    fc.nat(),
    fc.array(fragment),
    fc.constantFrom("a.json", "a.yaml", "a"),
    (value, offset, fragments, name) => {
      const text = formatJson(value);
      try {
        parseDocuments(
          text.slice(0, offset % text.length) + fragments.join("") + text.slice((offset % text.length) + 1),
          name,
        );
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
        expect(error.message).toMatch(/^a/);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

const ALIAS_BOMB = Array.from(
  { length: 12 },
  (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
);

test.each([
  ["a.json", '{\n"a": 1,\n}', "a.json:3: not valid JSON: trailing commas are not allowed"],
  ["a.json", "// why\n{}", "a.json:1: not valid JSON: comments are not allowed"],
  ["a.json", "```json\n{}\n```", "a.json:1: not valid JSON: it contains a Markdown code fence"],
  ["a.json", "{\n'a': 1}", "a.json:2: not valid JSON: a string must be in straight double quotes"],
  ["a.json", '{"a": 1,\n"b" 2}', "a.json:2: not valid JSON: colon expected"],
  ["a.json", '{"a": NaN}', "NaN and Infinity are not allowed"],
  ["a.json", '{"a": 1, "a": 2}', "Duplicate key"],
  ["a.json", "[1e999]", "too large for a double"],
  ["a.json", "9".repeat(10_001), "limit of 10000 characters"],
  ["a.yaml", `a: ${"9".repeat(10_001)}`, "a.yaml:1: a number is longer than the limit"],
  ["a.json", '{"a": {"b": 1, "b": 2}, "c:": "\\":"}', "Duplicate key"],
  ["a.json", "{\n<<<<<<< HEAD\n}", "a.json:2: not valid JSON: it contains a merge conflict marker"],
  ["a.json", "{\0}\0", "a.json: not UTF-8 text"],
  ["a", "Segmentation fault", "a:1: not valid JSON, and not a YAML object or array"],
  ["a.yaml", "a: 1\nb:\u00a02\nc: 3", "a.yaml:2: not valid YAML: a no-break space"],
  ["a.yaml", " ".repeat(2 ** 25 + 1), "limit of 32 MiB"],
  ["a.yaml", "a: .inf", "a.yaml:1 at /a: Infinity is not a JSON value"],
  ["a.yaml", "a: 1\nb: !include c.yaml", "a.yaml:2: not valid YAML: Unresolved tag: !include"],
  ["a.yaml", "? [a]\n: 1", "a.yaml:1: not valid YAML: a key must be a string"],
  ["a.yaml", "&loop [*loop]", "a.yaml:1: the alias *loop contains itself"],
  ["a.yaml", "[".repeat(5000) + "]".repeat(5000), "a.yaml:1: nested deeper than the limit of 500"],
  ["a.yaml", ["a0: &a0 0", ...ALIAS_BOMB].join("\n"), "aliases expanded: larger than the limit"],
  ["a.yaml", ["a0: &a0 []", ...ALIAS_BOMB].join("\n"), "aliases expanded: larger than the limit"],
  ["a.yaml", "a: 1\n---\nb: {c: 1}\nc: 1\n'b': 2", 'a.yaml:5: not valid YAML: the key "b" is duplicated'],
  ["a.yaml", "'<<': 1\n'<<': 2", 'a.yaml:2: not valid YAML: the key "<<" is duplicated'],
  ["a.yaml", "a: 1\n---\nb: 1\nc: .nan", "a.yaml:4 at /c: NaN is not a JSON value"],
])("rejects an invalid %s and reports the cause: %#", (name, text, message) => {
  expect(() => parseDocuments(text, name)).toThrow(message);
});

test("a JSON line escapes every Unicode line terminator", () => {
  expect(toJsonLine({ "\u2028": "\u0085\u2029\n" })).toBe('{"\\u2028":"\\u0085\\u2029\\n"}');
});

test("YAML supports anchors, merge keys, negative zero and the same depth as JSON", () => {
  const [value] = parseValues("a: &a { x: -0 }\nb: { <<: *a, y: *a }", "a.yaml");
  expect(value).toEqual({ a: { x: -0 }, b: { x: -0, y: { x: -0 } } });
  const deepest = `${"[".repeat(500)}1${"]".repeat(500)}`;
  expect(parseValues(deepest, "a.yaml")).toEqual(parseValues(deepest, "a.json"));
});

test("parses the fixture of a case at the depth limit", () => {
  const deepest = "[".repeat(500) + "]".repeat(500);
  expect(parseValues(`{ "format": "quarrel.fixture/v1", "case": ${deepest} }`, "a.json")).toHaveLength(1);
  expect(() => parseValues(`{ "case": ${deepest} }`, "a.json")).toThrow("limit of 500 levels");
});
