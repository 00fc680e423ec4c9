import { describe, expect, test } from "vitest";
import { ApiGenerator } from "../../../generators/openapi/generator.ts";
import { ApiModel } from "../../../generators/openapi/sequence.ts";
import { ApiDocument } from "../../../oracles/openapi/document.ts";
import { listRequestViolations } from "../../../oracles/openapi/request-validity.ts";
import { Random } from "../../../src/core/random.ts";
import { createContent, createDocument } from "../../support/api.ts";

function createModel(value) {
  const document = new ApiDocument({ value, name: "api.json", uri: "file:///api.json" });
  return new ApiModel(document, [...document.operations.values()]);
}

function buildRequest(document, args) {
  const model = createModel(document);
  return model.builder.buildRequest([...model.operations.values()][0], args);
}

function createParameterDocument(parameter) {
  return createDocument({
    [parameter.in === "path" ? "/{c}" : "/"]: { get: { parameters: [{ name: "c", schema: {}, ...parameter }] } },
  });
}

describe("serialization", () => {
  const VALUES = ["x y", ["a", "b"], { R: 1, G: 2 }];

  test.each([
    ["path", "simple", false, ["/x%20y", "/a,b", "/R,1,G,2"]],
    ["path", "simple", true, ["/x%20y", "/a,b", "/R=1,G=2"]],
    ["path", "label", false, ["/.x%20y", "/.a,b", "/.R,1,G,2"]],
    ["path", "label", true, ["/.x%20y", "/.a.b", "/.R=1.G=2"]],
    ["path", "matrix", false, ["/;c=x%20y", "/;c=a,b", "/;c=R,1,G,2"]],
    ["path", "matrix", true, ["/;c=x%20y", "/;c=a;c=b", "/;R=1;G=2"]],
    ["query", "form", false, ["/?c=x%20y", "/?c=a,b", "/?c=R,1,G,2"]],
    ["query", undefined, undefined, ["/?c=x%20y", "/?c=a&c=b", "/?R=1&G=2"]],
    ["query", "spaceDelimited", false, ["/?c=x%20y", "/?c=a%20b", "/?c=R%201%20G%202"]],
    ["query", "pipeDelimited", false, ["/?c=x%20y", "/?c=a%7Cb", "/?c=R%7C1%7CG%7C2"]],
    ["query", "deepObject", true, ["/?c=x%20y", "/?c%5B0%5D=a&c%5B1%5D=b", "/?c%5BR%5D=1&c%5BG%5D=2"]],
    ["header", undefined, true, ["x y", "a,b", "R=1,G=2"]],
    ["cookie", undefined, false, ["c=x%20y", "c=a,b", "c=R,1,G,2"]],
  ])("%s, style %s, explode %s", (location, style, explode, expected) => {
    const requests = VALUES.map((c) =>
      buildRequest(createParameterDocument({ in: location, style, explode }), { [location]: { c } }),
    );
    expect(requests.map(({ target, headers }) => headers.c ?? headers.cookie ?? target)).toEqual(expected);
  });

  test("a multipart body is parsed back, with its files", async () => {
    const properties = {
      file: { type: "string", format: "binary" },
      tags: { type: "array" },
      meta: { type: "object" },
    };
    const document = createDocument({
      "/": { post: { requestBody: createContent({ properties }, "multipart/form-data") } },
    });
    const fields = { file: "--quarrel-boundary--\r\n", tags: ["a", "é"], meta: { a: 1 }, 'q"\r\n': "x" };
    const { headers, body } = buildRequest(document, { body: fields });
    const form = await new Response(body, { headers }).formData();
    expect([await form.get("file").text(), form.getAll("tags"), form.get("meta"), form.get('q"\r\n')]).toEqual([
      fields.file,
      fields.tags,
      '{"a":1}',
      "x",
    ]);
  });

  test("Swagger 2.0 parameters have collection formats and form data", () => {
    const parameters = [
      { name: "ids", in: "query", type: "array", items: { type: "integer" } },
      {
        name: "tag",
        in: "formData",
        type: "array",
        items: { type: "string" },
        collectionFormat: "multi",
        required: true,
      },
    ];
    const document = { swagger: "2.0", paths: { "/": { post: { parameters } } } };
    expect(buildRequest(document, { query: { ids: [1, 2] }, body: { tag: ["a&", "b"] } })).toMatchObject({
      target: "/?ids=1,2",
      body: "tag=a%26&tag=b",
    });
    const model = createModel(document);
    expect(listRequestViolations(model.document, model.operations.get("POST /"), { body: {} })).toMatchObject([
      { keyword: "required tag" },
    ]);
  });
});

test("no generated value changes the route, the host or another parameter", () => {
  const parameters = [
    {
      name: "name",
      in: "path",
      required: true,
      schema: { type: "string" },
      examples: { a: { value: ".." }, b: { value: "me" }, c: { value: "a/b" } },
    },
    ...["query", "header", "cookie"].map((location) => ({
      name: "v",
      in: location,
      required: true,
      schema: { type: "string" },
    })),
    { name: "Host", in: "header", required: true, schema: { type: "string" } },
  ];
  const model = createModel(
    createDocument({ "/users/{name}/x": { get: { parameters } }, "/users/me/x": {}, "/users/0/x": { get: {} } }),
  );
  const operation = model.operations.get("GET /users/{name}/x");
  const cases = Array.from(
    { length: 1500 },
    new ApiGenerator(model).createBatch({ random: new Random(1), firstIndex: 0 }),
  );
  const calls = cases.flatMap(({ case: sequence }) => sequence.calls).filter(({ method }) => method === operation.name);
  expect(calls.length).toBeGreaterThan(500);
  for (const call of calls) {
    const { target, headers } = model.builder.buildRequest(operation, call.arguments);
    const url = new URL(target, "http://api.test");
    expect(decodeURIComponent(url.pathname)).toMatch(/^\/users\/(?!0\/)[^/\\]+\/x$/);
    expect([url.host, url.hash, [...url.searchParams.keys()].filter((key) => key !== "v")]).toEqual([
      "api.test",
      "",
      [],
    ]);
    expect([
      headers.Host,
      /[\r\n]/.test(headers.v),
      /;.*=/.test(headers.cookie) && typeof call.arguments.cookie.v === "string",
    ]).toEqual([undefined, false, false]);
  }
});

test.each([
  [{ type: "integer", maximum: 5 }, ["5", " 5", ["5"], "", [9, 5]], [6, "6", "x", 1.5]],
  [{ type: "string", maxLength: 2 }, [10, "ab", null], ["abc", 100]],
  [{ type: "boolean" }, ["yes", 0, "True"], ["maybe", 2]],
  [{ type: "array", items: { type: "integer" } }, [1, "1,2", ["1", 2], []], [["a"], "a"]],
  [{ type: "string", format: "date" }, ["never"], []],
])("a parameter of %j is invalid only if no server can parse it as valid", (schema, parsable, invalid) => {
  const model = createModel(createParameterDocument({ in: "query", schema }));
  const isInvalidValue = (c) =>
    listRequestViolations(model.document, model.operations.get("GET /"), { query: { c } }).length > 0;
  expect([parsable.filter(isInvalidValue), invalid.filter(isInvalidValue)]).toEqual([[], invalid]);
});

describe("links", () => {
  const createCreator = (schema, members = {}) => ({
    post: { responses: { 201: { ...createContent(schema), ...members } } },
  });
  const createObject = (...names) => ({
    properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
  });

  test.each([
    ["an id", { "/pets": createCreator(createObject("name", "id")), "/pets/{petId}": { get: {} } }, "body,id"],
    [
      "an envelope",
      { "/pets": createCreator({ properties: { data: createObject("pet_id") } }), "/pets/{id}": { get: {} } },
      "body,data,pet_id",
    ],
    [
      "a Location header",
      { "/pets": createCreator({}, { headers: { Location: {} } }), "/pets/{id}": { get: {} } },
      "location",
    ],
    [
      "another collection",
      { "/owners/categories": createCreator(createObject("id")), "/c/{categoryId}": { get: {} } },
      "body,id",
    ],
    [
      "a query parameter",
      {
        "/pets": createCreator(createObject("id")),
        "/visits": { get: { parameters: [{ name: "pet_id", in: "query" }] } },
      },
      "body,id",
    ],
    [
      "a name that the client chose",
      { "/pets/{name}": { put: { responses: { 201: {} } }, get: {} } },
      "request,path,name",
    ],
    [
      "a declared link",
      {
        "/a": createCreator(
          {},
          { links: { next: { operationId: "b", parameters: { "path.x": "$response.body#/deep/0/x" } } } },
        ),
        "/b/{x}": { get: { operationId: "b" } },
      },
      "body,deep,0,x",
    ],
  ])("are found for %s", (_, paths, source) => {
    const model = createModel(createDocument(paths));
    const consumer = [...model.operations.values()].find(({ method }) => method === "GET");
    expect(model.links.getLinks(consumer).map((link) => link.source.join())).toEqual([source]);
  });

  test.each([
    [createObject("from_pet_id", "id", "name", "petName"), "from_pet_id id"],
    [{ properties: { petIds: { items: { type: "string" } } } }, "petIds,0 id"],
    [{ properties: { pets: { items: createObject("id") } } }, "pets,0,id id"],
    [{ properties: { lines: { items: createObject("chip") } } }, "lines,0,chip chip"],
    [createObject("petChip"), "petChip chip"],
    [{ properties: { pet: { type: "string" }, chip: { enum: ["a"] } } }, "pet chip"],
  ])("are found in the body %j", (schema, expected) => {
    const model = createModel(
      createDocument({
        "/pets": createCreator(createObject("id", "chip")),
        "/pets/{chip}": { get: {} },
        "/visits": { post: { requestBody: createContent(schema) } },
      }),
    );
    const links = model.links.getLinks(model.operations.get("POST /visits"));
    expect(links.map(({ target, source }) => `${target.slice(1)} ${source.slice(1)}`)).toEqual([expected]);
  });
});
