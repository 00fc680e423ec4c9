import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { META_SCHEMA_URIS } from "../../oracles/json-schema/dialect.ts";
import { isValid } from "../../oracles/json-schema/validate.ts";
import { loadSchema, schemaOf } from "../../src/files/schema-file.ts";

const CONST_ONE_SCHEMA = { const: 1 };

function createDirectoryWithFiles(files) {
  const directory = mkdtempSync(join(tmpdir(), "quarrel schemas-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return directory;
}

test.each([
  [{ openapi: "3.0.3", components: { schemas: { "a/b": CONST_ONE_SCHEMA } } }, "#/components/schemas/a~1b"],
  [{ swagger: "2.0", definitions: { a: CONST_ONE_SCHEMA } }, "#/definitions/a"],
  [{ title: "contract", request_schema: CONST_ONE_SCHEMA }, "#/request_schema"],
])("rejects a wrapper document without a pointer instead of accepting every value: %j", (wrapper, pointer) => {
  const file = join(createDirectoryWithFiles({ "a.json": wrapper }), "a.json");

  expect(() => loadSchema(file)).toThrow(`Specify one of them, such as ${file}${pointer}`);
});

const createOpenApiFiles = (schemas) => ({ "a.json": { openapi: "3.1.0", components: { schemas } } });

test.each([
  [
    "an anchor in another component",
    "a.json#/components/schemas/a",
    createOpenApiFiles({ a: { $ref: "#b" }, b: { $anchor: "b", ...CONST_ONE_SCHEMA } }),
  ],
  [
    "the $id of another component",
    "a.json#/components/schemas/a",
    createOpenApiFiles({ a: { $ref: "urn:x:b" }, b: { $id: "urn:x:b", ...CONST_ONE_SCHEMA } }),
  ],
  ["YAML with a BOM and CRLF", "a.yaml", { "a.yaml": "\uFEFFtype: integer\r\nconst: 1\r\n" }],
  ["a pointer with escapes", "a.json#/b~1c/d%20e", { "a.json": { "b/c": { "d e": CONST_ONE_SCHEMA } } }],
  ["a # in a file's name", "c#/a#.json#/b", { "c#/a#.json": { b: CONST_ONE_SCHEMA } }],
  [
    "a relative path",
    "x/a.json",
    { "x/a.json": { $ref: "../y/b c.yaml#/d" }, "y/b c.yaml": "d: { $ref: e.json }", "y/e.json": CONST_ONE_SCHEMA },
  ],
  [
    "a path relative to a web $id",
    "x/a.json",
    {
      "x/a.json": { $id: "https://a.invalid/s/x/a.json", $ref: "../y/b.json" },
      "y/b.json": CONST_ONE_SCHEMA,
      "x/b.json": {},
    },
  ],
  [
    "the $id of a sibling file",
    "a.json",
    { "a.json": { $ref: "urn:my:one" }, "broken.json": "{", "z.yml": "{ $id: 'urn:my:one', const: 1 }" },
  ],
  [
    "the $id of a sibling file, in preference to a matching file name",
    "a.json",
    {
      "a.json": { $id: "https://a.invalid/a", $ref: "one" },
      "one.json": { $id: "urn:my:other" },
      "z.json": { $id: "https://a.invalid/one", ...CONST_ONE_SCHEMA },
    },
  ],
  ["a base name", "a.json", { "a.json": { $ref: "https://a.invalid/v1/one" }, "one.json": CONST_ONE_SCHEMA }],
  [
    "a reference back to the first file",
    "a.json",
    {
      "a.json": { $id: "https://a.invalid/first", $ref: "b.json", $defs: { one: CONST_ONE_SCHEMA } },
      "b.json": { $ref: "a.json#/$defs/one" },
    },
  ],
])("resolves a schema by %s", (_, source, files) => {
  const node = loadSchema(join(createDirectoryWithFiles(files), source));
  expect([isValid(node, 1), isValid(node, 2)]).toEqual([true, false]);
});

test("referenced files inherit the dialect of an OpenAPI 3.0 document", () => {
  const directory = createDirectoryWithFiles({
    "api.yaml":
      "openapi: 3.0.3\ncomponents: { schemas: { A: { $ref: '#/components/schemas/B' }, B: { $ref: b.yaml } } }",
    "b.yaml": "{ type: number, nullable: true, minimum: 0, exclusiveMinimum: true }",
  });
  const node = loadSchema(join(directory, "api.yaml#/components/schemas/A"));
  expect([null, 1, 0].map((instance) => isValid(node, instance))).toEqual([true, true, false]);
});

test.each([
  ["none.json#/a", /none\.json: no such file$/],
  ["a.json#/none", /a\.json: there is nothing at #\/none$/],
  ["a.json#/web", /a\.json at \/web: cannot resolve \$ref "https:\/\/a\.invalid\/c"\.\nSchemas are never downloaded/],
  ["a.json#/lost", /cannot resolve \$ref "lost\/b\.json"/],
  ["own.json", /cannot resolve \$ref "https:\/\/b\.invalid\/own\.json"/],
  ["a.json#/next", /b\.json at \/minimum: must be a number$/],
])("the error for %s includes the file and the pointer", (source, message) => {
  const directory = createDirectoryWithFiles({
    "a.json": { web: { $ref: "https://a.invalid/c" }, next: { $ref: "b.json" }, lost: { $ref: "lost/b.json" } },
    "own.json": { $id: "https://a.invalid/own.json", items: { $ref: "https://b.invalid/own.json" } },
    "b.json": { minimum: "1" },
  });
  expect(() => loadSchema(join(directory, source))).toThrow(message);
});

test("an in-memory schema cannot reference a file", () => {
  const file = join(createDirectoryWithFiles({ "a.json": CONST_ONE_SCHEMA }), "a.json");
  expect(() => schemaOf({ $ref: `file://${file}` })).toThrow(/cannot resolve/);
});

test.each(Object.values(META_SCHEMA_URIS))("resolves the meta-schema %s", ($ref) => {
  const node = schemaOf({ $ref });
  expect([1, -1].map((minLength) => isValid(node, { not: { minLength } }))).toEqual([true, false]);
});
