import { describe, expect, test } from "vitest";
import { compileSchema } from "../../../oracles/json-schema/compile.ts";
import { META_SCHEMA_URIS } from "../../../oracles/json-schema/dialect.ts";
import { listReachableNodes } from "../../../oracles/json-schema/graph.ts";
import { isValid } from "../../../oracles/json-schema/validate.ts";
import { UsageError } from "../../../src/core/errors.ts";

const setDraft = (draft, schema) => ({ $schema: META_SCHEMA_URIS[draft], ...schema });
const ONE = { enum: [1] };
const NONE = { not: {} };

function createRetriever(documents) {
  return (uri) => (uri in documents ? { value: documents[uri], name: uri, uri } : undefined);
}

function expectValidity(schema, valid, invalid, options) {
  const node = compileSchema(schema, options);
  expect([isValid(node, valid), isValid(node, invalid)]).toEqual([true, false]);
}

function getCompileError(schema, options) {
  try {
    compileSchema(schema, options);
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    return error.message;
  }
  return "no error";
}

describe("drafts", () => {
  test.each([
    [{ const: 1 }, 2, [6, 7, 2019, 2020]],
    [{ contains: NONE }, [], [6, 7, 2019, 2020]],
    [{ propertyNames: NONE }, { a: 1 }, [6, 7, 2019, 2020]],
    [{ if: {}, then: NONE }, 1, [7, 2019, 2020]],
    [{ dependentRequired: { a: ["b"] } }, { a: 1 }, [2019, 2020]],
    [{ dependentSchemas: { a: NONE } }, { a: 1 }, [2019, 2020]],
    [{ dependencies: { a: ["b"], c: {} } }, { a: 1 }, [4, 6, 7, 2019, 2020]],
    [{ dependencies: { a: NONE, c: [] } }, { a: 1 }, [4, 6, 7, 2019, 2020]],
    [{ unevaluatedProperties: NONE }, { a: 1 }, [2019, 2020]],
    [{ prefixItems: [NONE] }, [1], [2020]],
    [{ $ref: "#/definitions/a", definitions: { a: {} }, ...NONE }, 1, [2019, 2020]],
    [{ $recursiveRef: "#/definitions/a", definitions: { a: NONE } }, 1, [2019]],
    [{ $dynamicRef: "#/definitions/a", definitions: { a: NONE } }, 1, [2020]],
    [{ type: "string", nullable: true }, null, [4, 6, 7, 2019, 2020]],
  ])("%j rejects %j only in drafts %j", (schema, instance, drafts) => {
    const isInstanceRejected = (draft) => !isValid(compileSchema(setDraft(draft, schema)), instance);
    expect([4, 6, 7, 2019, 2020].filter(isInstanceRejected)).toEqual(drafts);
  });

  test.each([
    [setDraft(4, { minimum: 1, exclusiveMinimum: true }), 2, 1],
    [setDraft(4, { maximum: 1, exclusiveMaximum: false }), 1, 2],
    [setDraft(2019, { items: [ONE], additionalItems: false }), [1], [1, 1]],
    [setDraft(7, { items: ONE, additionalItems: false }), [1, 1], [2]],
    [{ maximum: 1, exclusiveMaximum: true }, 0, 1],
    [{ items: [ONE], additionalItems: false }, [1], [1, 1]],
    [{ $schema: "https://json-schema.org/draft-04/schema", const: 2, ...ONE }, 1, 2],
    [{ $schema: "https://unheard-of.invalid/", prefixItems: [ONE] }, [1], [2]],
    [{ openapi: "3.0.3", type: "string", nullable: true }, null, 1],
    [{ openapi: 3, type: "string", nullable: false, const: 1 }, "", null],
    [{ openapi: "3.1.0", type: "string", nullable: true }, "", null],
    [{ openapi: "3.1.0", jsonSchemaDialect: META_SCHEMA_URIS[4], const: 2, ...ONE }, 1, 2],
    [{ swagger: "2.0", const: 2, ...ONE }, 1, 2],
  ])("%j accepts %j and rejects %j", (schema, valid, invalid) => expectValidity(schema, valid, invalid));

  test("the default draft applies only to a schema without $schema", () => {
    expectValidity({ const: 2, ...ONE }, 1, 2, { defaultDraft: 4 });
    expectValidity(setDraft(6, { const: 2 }), 2, 1, { defaultDraft: 4 });
  });

  test("formats can be treated as annotations", () => {
    const node = compileSchema({ format: "date" }, { assertFormats: false });
    expect([node.format, isValid(node, "soon")]).toEqual(["date", true]);
  });
});

describe("vocabularies", () => {
  const getVocabularyUri = (name) => `https://json-schema.org/draft/2020-12/vocab/${name}`;
  const createVocabularyOptions = ($vocabulary) => ({
    assertFormats: false,
    retrieve: createRetriever({ "urn:my:meta": setDraft(2020, { $vocabulary }) }),
  });
  const schema = {
    $schema: "urn:my:meta",
    minLength: 20,
    format: "date",
    items: { $ref: "#/$defs/no" },
    $defs: { no: false },
  };

  test("a meta-schema selects the active keywords", () => {
    expectValidity(
      schema,
      "a",
      [1],
      createVocabularyOptions({ [getVocabularyUri("applicator")]: true, "urn:my:optional": false }),
    );
    expectValidity(
      schema,
      "2020-01-01",
      "a",
      createVocabularyOptions({ [getVocabularyUri("format-assertion")]: true }),
    );
    expectValidity(schema, "a".repeat(20), "a", createVocabularyOptions(undefined));
  });

  test("an unknown vocabulary that is required is an error", () => {
    expect(getCompileError(schema, createVocabularyOptions({ "urn:my:own": true }))).toBe(
      "schema at /$schema: requires the unknown vocabulary urn:my:own",
    );
  });
});

describe("references", () => {
  test.each([
    { $ref: "#/$defs/a~1b%20%C3%A9%", $defs: { "a/b é%": ONE } },
    { $ref: "#/unknown/0", unknown: [ONE] },
    { $ref: "#a", $defs: { x: { $anchor: "a", ...ONE } } },
    { $ref: "#a", $defs: { x: { $dynamicAnchor: "a", ...ONE } } },
    { $ref: "#a", anyOf: [true, { not: { $anchor: "a", ...ONE } }], default: { $anchor: "a" } },
    setDraft(4, { allOf: [{ $ref: "#a" }], definitions: { x: { id: "#a", ...ONE } } }),
    setDraft(7, { $ref: "#a", definitions: { x: { $id: "#a", ...ONE } } }),
    setDraft(7, { allOf: [{ $id: "other/", $ref: "a" }], definitions: { x: { $id: "a", ...ONE } } }),
    { $id: "https://a.invalid/b/c", $ref: "../d#/$defs/e", $defs: { d: { $id: "/d", $defs: { e: ONE } } } },
    { $id: "urn:a:b", $ref: "c", $defs: { c: { $id: "c", $ref: "urn:a:b#/$defs/d" }, d: ONE } },
    { $ref: "a", $defs: { first: { $id: "a", ...ONE }, second: { $id: "a" } } },
  ])("%j resolves to its target", (schema) => expectValidity(schema, 1, 2));

  test("an external document is retrieved once and inherits the draft unless it declares one", () => {
    const requestedUris = [];
    const documents = { "https://a.invalid/b": { const: 2, definitions: { one: ONE } } };
    const retrieve = (uri) => requestedUris.push(uri) && createRetriever(documents)(uri);
    const schema = setDraft(4, { allOf: [{ $ref: "b" }, { $ref: "b#/definitions/one" }] });

    expectValidity(schema, 1, 2, { retrieve, baseUri: "https://a.invalid/a" });
    expect(requestedUris).toEqual(["https://a.invalid/b"]);
  });

  test("an embedded schema resolves its own definitions before the wrapper's", () => {
    const inner = {
      items: { $ref: "#" },
      anyOf: [{ $ref: "#/$defs/own" }, { $ref: "#/$defs/list" }],
      $defs: { own: ONE },
    };
    const $defs = { own: {}, list: { type: "array" } };
    expectValidity({ x: [inner], $defs }, [[1]], [[2]], { pointer: "/x/0" });
    expectValidity({ x: { $id: "urn:a:b", ...inner }, $defs }, [[1]], [[2]], { pointer: "/x" });
  });

  test("a pointer or anchor selects a subschema whose references still resolve from the root", () => {
    const schema = { type: "array", $defs: { a: { $anchor: "a", items: { $ref: "#" } } } };
    expectValidity(schema, [[]], [1], { pointer: "/$defs/a" });
    expectValidity(schema, [[]], [1], { pointer: "a" });
  });

  const list = { $id: "list", items: { $dynamicRef: "#item" }, $defs: { item: { $dynamicAnchor: "item" } } };
  const createListSchema = (type) => ({ $id: type, $ref: "list", $defs: { item: { $dynamicAnchor: "item", type } } });

  test("a dynamic reference has one node per dynamic scope", () => {
    const schema = {
      prefixItems: [{ $ref: "string" }, { $ref: "number" }],
      $defs: { list, a: createListSchema("string"), b: createListSchema("number") },
    };
    expectValidity(schema, [["a"], [1]], [["a"], ["a"]]);
    const nodes = listReachableNodes(compileSchema(schema));
    expect(nodes.filter(({ pointer }) => pointer === "/$defs/list")).toHaveLength(2);
    expect(nodes.map(({ id }) => id).sort((a, b) => a - b)).toEqual(nodes.map((_, index) => index));
  });

  test.each([
    ["$dynamicRef", "$dynamicAnchor", false],
    ["$dynamicRef", "$anchor", true],
    ["$ref", "$dynamicAnchor", true],
  ])("%s to a %s is static: %s", (reference, anchor, isStatic) => {
    const inner = {
      $id: "list",
      items: { [reference]: "#item" },
      $defs: { item: { [anchor]: "item" }, other: { $dynamicAnchor: "other" } },
    };
    const outer = createListSchema("string");
    expect(isValid(compileSchema({ ...outer, $defs: { ...outer.$defs, inner } }), [1])).toBe(isStatic);
  });

  test.each([
    [true, true, false],
    [true, false, true],
    [false, true, true],
  ])("$recursiveAnchor %s outside and %s inside is static: %s", (outer, inner, isStatic) => {
    const tree = { $id: "tree", $recursiveAnchor: inner, items: { $recursiveRef: "#" } };
    const $defs = { tree, stray: { $recursiveAnchor: true, not: {} } };
    const schema = setDraft(2019, { $recursiveAnchor: outer, type: "array", $ref: "tree", $defs });
    expect(isValid(compileSchema(schema), [1])).toBe(isStatic);
  });

  const createReferenceChain = (length, wrapReference) => ({
    $ref: "#/$defs/0",
    $defs: Object.fromEntries(
      Array.from({ length: length + 1 }, (_, index) => [
        index,
        index === length ? {} : wrapReference({ $ref: `#/$defs/${index + 1}` }),
      ]),
    ),
  });

  test("compiles a long chain through items, and rejects an in-place chain over the limit", () => {
    expect(listReachableNodes(compileSchema(createReferenceChain(10_000, (next) => ({ items: next }))))).toHaveLength(
      20_002,
    );
    expect(isValid(compileSchema(createReferenceChain(99, (next) => ({ anyOf: [false, next] }))), 1)).toBe(true);
    expect(getCompileError(createReferenceChain(450, (next) => ({ anyOf: [next] })))).toMatch(
      /more than the limit of 200 subschemas apply/,
    );
  });

  test("rejects a cyclic object and groups nested over the limit", () => {
    const tree = { properties: {} };
    tree.properties = { left: tree, right: tree };

    expect(getCompileError(tree)).toMatch(/limit of 500 levels, or an object contains itself/);
    expect(getCompileError({ pattern: `${"(".repeat(3000)}a${")".repeat(3000)}` })).toMatch(
      /at \/pattern: .* limit of 200/,
    );
  });
});

test.each([
  [3, "schema: a schema is an object or a boolean"],
  [{ properties: { "a/b": [] } }, "schema at /properties/a~1b: a schema is an object or a boolean"],
  [
    { type: ["string", "text"] },
    "schema at /type: must be one of null, boolean, integer, number, string, array, object, or an array of them",
  ],
  [{ enum: 1 }, "schema at /enum: must be an array"],
  [{ minimum: "1" }, "schema at /minimum: must be a number"],
  [setDraft(6, { exclusiveMinimum: true }), "schema at /exclusiveMinimum: must be a number"],
  [{ multipleOf: 0 }, "schema at /multipleOf: must be a number above 0"],
  [{ multipleOf: "1" }, "schema at /multipleOf: must be a number above 0"],
  [{ minItems: -1 }, "schema at /minItems: must be a non-negative integer"],
  [{ maxLength: 1.5 }, "schema at /maxLength: must be a non-negative integer"],
  [{ pattern: 1 }, "schema at /pattern: must be a string"],
  [{ format: 1 }, "schema at /format: must be a string"],
  [{ pattern: "\\p{WSpace}" }, "schema at /pattern: Invalid regular expression"],
  [{ pattern: "(" }, "schema at /pattern: Invalid regular expression"],
  [{ patternProperties: { "[": {} } }, "schema at /patternProperties/[: Invalid regular expression"],
  [{ uniqueItems: 1 }, "schema at /uniqueItems: must be true or false"],
  [{ required: true }, "schema at /required: must be an array of property names"],
  [{ dependentRequired: { a: ["b", 1] } }, "schema at /dependentRequired/a: must be an array of property names"],
  [{ properties: [] }, "schema at /properties: must be an object"],
  [{ allOf: {} }, "schema at /allOf: must be an array of schemas"],
  [setDraft(2020, { items: [{}] }), "schema at /items: a schema is an object or a boolean"],
  [{ $ref: 1 }, "schema at /$ref: must be a string"],
  [
    { not: { $ref: "#/toString" } },
    'schema at /not: cannot resolve $ref "#/toString": schema has nothing at #/toString',
  ],
  [
    { $ref: "a.json" },
    'schema: cannot resolve $ref "a.json".\nSchemas are never downloaded. Put the referenced file beside schema.',
  ],
  [{ $ref: "#" }, "schema: refers back to itself without moving into the value"],
  [{ items: { anyOf: [{}, { $ref: "#/items" }] } }, "schema at /items: refers back to itself"],
  [{ dependentSchemas: { a: { not: { $ref: "#" } } } }, "schema: refers back to itself"],
  [{ $schema: "http://json-schema.org/draft-03/schema#" }, "schema at /$schema: drafts before 4 are not supported"],
])("rejects %j with its location and cause", (schema, message) => {
  expect(getCompileError(schema).slice(0, message.length)).toBe(message);
});

test.each(["/nothing", "nothing"])("rejects the unresolvable pointer %s", (pointer) => {
  expect(getCompileError({}, { pointer, name: "a.json" })).toBe(`a.json: there is nothing at #${pointer}`);
});

describe("strict mode", () => {
  test.each([
    [{ $defs: { unused: { minimum: "1" } } }, "must be a number"],
    [{ $ref: "#/$defs/a b", $defs: { "a b": {} } }, "$ref is not a URI reference"],
    [{ $ref: "#/default", default: {} }, "where no keyword expects a schema"],
    [setDraft(7, { $ref: "#/definitions/a", definitions: { a: {} } }), "where no keyword expects a schema"],
    [{ not: setDraft(7, {}) }, "$schema is not at the root"],
    [{ $id: "HTTP://A" }, "not in a plain form"],
    [setDraft(7, { not: { $id: "#/not" } }), "not in a plain form"],
    [{ $anchor: "a", not: { $anchor: "a" } }, "the anchor a is defined twice"],
    [{ $id: "a", not: { $id: "a" } }, "quarrel:/a is defined twice"],
    [{ allOf: [{ $id: "a" }, { $id: "a" }] }, "quarrel:/a is defined twice"],
    [setDraft(2019, { not: { $recursiveAnchor: true } }), "not at the root of a resource"],
    [setDraft(2019, { not: {}, $recursiveRef: "#/not" }), '$recursiveRef is not "#"'],
  ])("%j compiles only in non-strict mode", (schema, cause) => {
    expect(getCompileError(schema)).toBe("no error");
    expect(getCompileError(schema, { isStrict: true })).toContain(cause);
  });

  test.each([
    setDraft(7, { $id: "https://a.invalid/b/c.json#", not: { $id: "#name" }, items: { $ref: "#name" } }),
    setDraft(2019, { $id: "urn:uuid:12-34", $recursiveAnchor: true, items: { $recursiveRef: "#" } }),
    { $id: "http://a.invalid/b", $defs: { c: { $id: "c/d.json" } }, $ref: "c/d.json" },
  ])("%j compiles in strict mode", (schema) => expect(getCompileError(schema, { isStrict: true })).toBe("no error"));
});
