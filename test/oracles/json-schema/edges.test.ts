/** The exact documented limits, and the values that identifier lookup ignores. */
import { expect, test } from "vitest";
import { compileSchema } from "../../../oracles/json-schema/compile.ts";
import { META_SCHEMA_URIS, parseDraftUri } from "../../../oracles/json-schema/dialect.ts";
import { EXEMPTIONS, findIdentifierExemption, findInstanceExemption } from "../../../oracles/json-schema/exemptions.ts";
import { FORMATS } from "../../../oracles/json-schema/formats.ts";
import { iterateApplications, listReachableNodes } from "../../../oracles/json-schema/graph.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";

const ONE = { enum: [1] };
const setDraft = (draft, schema) => ({ $schema: META_SCHEMA_URIS[draft], ...schema });
const nestSchema = (levels, keyword, inner = {}) =>
  levels === 0 ? inner : { [keyword]: nestSchema(levels - 1, keyword, inner) };
const nestGroups = (levels, inner = "a") => `${"(".repeat(levels)}${inner}${")".repeat(levels)}`;

function getCompileError(schema, options) {
  try {
    compileSchema(schema, options);
    return undefined;
  } catch (error) {
    return error.message;
  }
}

function expectAcceptsOnlyOne(schema, options) {
  const node = compileSchema(schema, options);
  expect([isValid(node, 1), isValid(node, 2)]).toEqual([true, false]);
}

test("allows 200 nested in-place subschemas, including through an already visited chain", () => {
  const createSharedChain = (levels) => ({
    allOf: [{ anyOf: [nestSchema(99, "not"), {}] }, nestSchema(levels - 102, "not", { $ref: "#/allOf/0" })],
  });
  expect([getCompileError(nestSchema(200, "not")), getCompileError(createSharedChain(200))]).toEqual([
    undefined,
    undefined,
  ]);
  const cause = "more than the limit of 200 subschemas apply one inside another";
  expect(getCompileError(nestSchema(201, "not"))).toBe(`schema at ${"/not".repeat(201)}: ${cause}`);
  expect(getCompileError(createSharedChain(201))).toBe(`schema at /allOf/0: ${cause}`);
});

test("a document may have 500 levels of subschemas", () => {
  expect(getCompileError(nestSchema(500, "items"))).toBeUndefined();
  expect(getCompileError(nestSchema(501, "items"))).toMatch(/^schema: subschemas are nested deeper/);
});

test("a pattern may have 200 levels of groups, and other parentheses do not count", () => {
  const patterns = [nestGroups(200), nestGroups(200) + nestGroups(200), nestGroups(200, "\\([ab(][(]")];
  expect(patterns.map((pattern) => getCompileError({ pattern }))).toEqual([undefined, undefined, undefined]);
  expect(getCompileError({ pattern: nestGroups(201) })).toContain("limit of 200 levels");
});

test("component schemas resolve by identifier and anchor only in an OpenAPI document", () => {
  const schemas = {
    ById: { $ref: "urn:a:one" },
    ByAnchor: { $ref: "#one" },
    A: { $id: "urn:a:one", ...ONE },
    B: { $anchor: "one", ...ONE },
  };
  for (const name of ["ById", "ByAnchor"]) {
    const pointer = `/components/schemas/${name}`;
    expectAcceptsOnlyOne({ openapi: "3.1.0", components: { schemas } }, { pointer });
    expect(getCompileError({ components: { schemas } }, { pointer })).toContain("cannot resolve");
  }
});

test("strict mode allows a pointer through another resource only before draft 2019-09", () => {
  const createCrossResourceSchema = (draft) =>
    setDraft(draft, { allOf: [{ $ref: "#/not/items" }], not: { $id: "a", items: {} } });
  expect(getCompileError(createCrossResourceSchema(7), { isStrict: true })).toBeUndefined();
  expect(getCompileError(createCrossResourceSchema(2019), { isStrict: true })).toBe(
    "schema at /allOf/0: $ref points through another resource",
  );
  expect(getCompileError({ allOf: [{ $ref: "#/not" }], not: {} }, { isStrict: true })).toBeUndefined();
});

test.each([
  setDraft(7, { allOf: [{ $ref: "#a" }], not: { $anchor: "a" } }),
  setDraft(4, { allOf: [{ $ref: "a" }], not: { $id: "a" } }),
  setDraft(6, { allOf: [{ $ref: "a" }], if: { $id: "a" } }),
  { $ref: "1", not: { $id: 1 } },
])("%j has no such identifier in its draft", (schema) => expect(getCompileError(schema)).toContain("cannot resolve"));

test("a document resolves by both its retrieval URI and its identifier", () => {
  expectAcceptsOnlyOne(
    { $id: "urn:a:b", $ref: "https://a.invalid/s#/$defs/a", $defs: { a: ONE } },
    { baseUri: "https://a.invalid/s" },
  );
});

test("a location under an unknown keyword inherits the base URI of the enclosing subschema", () => {
  expectAcceptsOnlyOne({
    $ref: "#/$defs/a/x/y",
    $defs: { a: { $id: "urn:a:b", x: { y: { $ref: "#/$defs/b" } }, $defs: { b: ONE } }, b: {} },
  });
});

test("only the selected schema falls back to its wrapper", () => {
  const document = { x: { not: { $id: "urn:a:b", $ref: "#/$defs/a" } }, $defs: { a: {} } };
  expect(getCompileError(document, { pointer: "/x" })).toContain("cannot resolve");
});

test("ignores an unresolvable meta-schema and an undefined keyword", () => {
  expectAcceptsOnlyOne({ $schema: "urn:my:meta", ...ONE, not: undefined }, { retrieve: () => undefined });
});

test("does not accept near misses of a draft URI, a type or an OpenAPI version", () => {
  expect(
    ["#http://json-schema.org/draft-07/schema", "//json-schema.org/draft-07/schemahttp:"].map(parseDraftUri),
  ).toEqual([undefined, undefined]);
  expect(compileSchema({ openapi: "3.1.3" }).draft).toBe(2020);
  expect(getCompileError({ type: "text" })).toContain("at /type: must be one of");
  expect(getCompileError(null)).toBe("schema: a schema is an object or a boolean");
});

test("a keyword without members compiles to undefined", () => {
  const { properties, patternProperties, refs } = compileSchema({ properties: {}, patternProperties: {} });
  expect([properties, patternProperties, refs]).toEqual([undefined, undefined, undefined]);
});

test("traversals visit each subschema and value once", () => {
  const root = compileSchema({ patternProperties: { a: { items: {} } } });
  expect(listReachableNodes(root).map(({ pointer }) => pointer)).toEqual([
    "",
    "/patternProperties/a",
    "/patternProperties/a/items",
  ]);
  expect([...iterateApplications(compileSchema({ items: {} }), [1, 2, 1])].map(([, value]) => value)).toEqual([
    [1, 2, 1],
    1,
    2,
  ]);
});

test("an identifier in data and a 16-digit number are exempt", () => {
  const exemptions = [{ $schema: "a" }, { $dynamicAnchor: "a" }, { a: null }].map((data) =>
    findIdentifierExemption({ const: data }, 2020),
  );
  expect(exemptions).toEqual([EXEMPTIONS.identifier, EXEMPTIONS.identifier, undefined]);
  expect(findInstanceExemption(compileSchema({ multipleOf: 1e15 }), 0)).toBe(EXEMPTIONS.precision);
});

test("rethrows errors other than a stack overflow", () => {
  const unreadable = Object.defineProperty({}, "a", { enumerable: true, get: () => JSON.parse("") });
  expect(() => isValid(compileSchema({}), unreadable)).toThrow(SyntaxError);
});

test.each([
  ["hostname", "a--xn--b", true],
  ["hostname", "ab--c", true],
  ["hostname", "xn--abc-", false],
])("as a %s, %s is %s", (format, value, expected) => expect(FORMATS.get(format)(value)).toBe(expected));
