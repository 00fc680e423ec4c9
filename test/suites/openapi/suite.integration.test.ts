import { randomInt, randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { createContent, createDocument, fuzzApi, startServer, startService } from "../../support/api.ts";
import { createShop, SHOP_DOCUMENT } from "../../support/shop/regressions.ts";

const listKinds = ({ findings }) => findings.map(({ kind }) => kind);
const COUNT = { name: "n", in: "query", required: true, schema: { type: "integer", minimum: 0, maximum: 9 } };
const COUNT_RESPONSES = { 200: createContent({ type: "object", required: ["n"] }), 400: {} };
const COUNT_API = createDocument({ "/count": { get: { parameters: [COUNT], responses: COUNT_RESPONSES } } });

const ITEM_API = createDocument({
  "/items": { post: { responses: { 201: createContent({ properties: { id: { type: "string" } } }) } } },
  "/items/{id}": { get: { responses: { 200: {}, 404: {} } }, delete: { responses: { 204: {}, 404: {} } } },
});

function respondToCount({ url }, overrides = {}) {
  const text = new URL(url, "http://api.test").searchParams.getAll("n").join();
  return overrides[text] ?? (/^\d$/.test(text) ? [200, { n: Number(text) }] : [400, {}]);
}

describe("without a reference", () => {
  test.each([
    ["server-error", 9, [500, {}]],
    ["undeclared-status", 9, [418, {}]],
    ["schema-violation", 0, [200, {}]],
    ["invalid-accepted", 10, [200, { n: 10 }]],
  ])("finds %s", async (kind, n, response) => {
    const { url } = await startService((request) => respondToCount(request, { [n]: response }));
    const { findings } = await fuzzApi(COUNT_API, url);
    expect(findings).toMatchObject([
      { kind, case: { calls: [{ method: "GET /count", arguments: { query: { n } } }] } },
    ]);
    expect(findings[0].text.case).toContain(`'${url}/count?n=${n}'`);
  });

  test("attributes a dropped connection to its request", async () => {
    const url = await startServer((request, response) => {
      const [status, body] = respondToCount(request);
      if (body.n === 9) request.socket.destroy();
      else response.writeHead(status).end(JSON.stringify(body));
    });
    expect((await fuzzApi(COUNT_API, url)).findings).toMatchObject([
      { kind: "crash", case: { calls: [{ arguments: { query: { n: 9 } } }] } },
    ]);
  });

  function createStore({
    addItem = (items, id) => items.set(id, { id }),
    deleteItem = (items, id) => items.delete(id),
  }) {
    const items = new Map();
    return Object.assign(
      ({ method, url }) => {
        const id = method === "POST" ? randomUUID() : url.split("/")[2];
        if (method === "POST") return addItem(items, id) && [201, { id }];
        if (!items.has(id)) return [404];
        return method === "GET" ? [200, items.get(id)] : deleteItem(items, id) && [204];
      },
      { items },
    );
  }

  test.each([
    ["a deletion has no effect", { deleteItem: () => true }, ["deleted-still-found"]],
    ["a creation has no effect", { addItem: () => true }, ["created-not-found"]],
    ["a deletion leaves a tombstone", { deleteItem: (items, id) => items.set(id, { id, deleted: true }) }, []],
  ])("%s", async (_, store, kinds) => {
    expect(listKinds(await fuzzApi(ITEM_API, (await startService(createStore(store))).url))).toEqual(kinds);
  });

  test("deletes what it creates, unless that operation is excluded", async () => {
    const store = createStore({});
    const { url, requests } = await startService(store);
    await fuzzApi(ITEM_API, url);
    expect(store.items.size).toBe(0);
    requests.length = 0;
    await fuzzApi(ITEM_API, url, { operations: ["!DELETE"] });
    expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(["POST", "GET"]));
  });
});

test("a resource with a unique name is deleted by that name, so its finding is reproducible", async () => {
  const named = createContent({ type: "object", required: ["name"], properties: { name: { enum: ["a"] } } });
  const document = createDocument({
    "/teams": { post: { requestBody: { required: true, ...named }, responses: { 201: named, default: {} } } },
    "/teams/{team}": { get: { responses: { default: {} } }, delete: { responses: { default: {} } } },
  });
  let isStored = false;
  const { url } = await startService(({ method, url, body }) => {
    if (method !== "POST" && (url !== "/teams/a" || !isStored)) return [404];
    if (method === "GET") return [500];
    if (method === "POST" && (isStored || !body.includes('"name":"a"'))) return [409];
    isStored = method === "POST";
    return isStored ? [201, { name: "a" }] : [204];
  });
  const { findings } = await fuzzApi(document, url, { runs: 3, rateLimit: 10_000 });
  expect(findings).toMatchObject([{ kind: "server-error", flaky: false }]);
});

describe("coverage of operations", () => {
  test.each([
    [401, "GET /count (never past authentication)"],
    [400, "GET /count (never past validation)"],
  ])("a run in which every response is %i is no pass", async (status, message) => {
    await expect(fuzzApi(COUNT_API, (await startService(() => [status, {}])).url)).rejects.toThrow(message);
  });

  test("an operation with an XML body is no pass, and callbacks are named", async () => {
    const xml = createContent({ type: "object", required: ["n"] }, "application/xml");
    const { url } = await startService(() => [200, {}]);
    for (const required of [true, false])
      await expect(
        fuzzApi(createDocument({ "/xml": { post: { requestBody: { required, ...xml } } }, "/ok": { get: {} } }), url, {
          runs: 4,
        }),
      ).rejects.toThrow("POST /xml (never sent)");
    const document = createDocument({ "/hooks": { post: { callbacks: { done: {} } } } }, { webhooks: { ping: {} } });
    expect((await fuzzApi(document, url, { runs: 1 })).notes).toEqual([
      "Callbacks and webhooks are not tested: POST /hooks, ping.",
    ]);
  });

  test("an operation with an invalid schema does not stop the others, and is no pass", async () => {
    const broken = { get: { parameters: [{ ...COUNT, schema: { $ref: "#/nowhere" } }] } };
    const { url, requests } = await startService(respondToCount);
    await expect(fuzzApi(createDocument({ "/broken": broken, ...COUNT_API.paths }), url)).rejects.toThrow(
      "GET /broken (never sent)",
    );
    expect(requests.length).toBeGreaterThanOrEqual(60);
  });
});

describe("transport", () => {
  test("credentials reach the given URL only, and no record", async () => {
    const other = await startService(() => [200, {}]);
    const { url, requests } = await startService((request) =>
      respondToCount(request, {
        9: [500, { headers: request.headers, url: request.url }],
        0: [307, {}, { location: other.url }],
      }),
    );
    const record = await fuzzApi(COUNT_API, {
      url: `${url}/?api_key=query-secret-1`,
      headers: { Authorization: "Bearer header-secret-2" },
    });
    expect(listKinds(record).sort()).toEqual(["server-error", "undeclared-status"]);
    expect(
      requests.filter(({ url, headers }) => !url.endsWith("api_key=query-secret-1") || !headers.authorization),
    ).toEqual([]);
    expect([other.requests, JSON.stringify(record).match(/\w+-secret-\d/)]).toEqual([[], null]);
  });

  test("keeps to the rate limit, and retries a request that the service declines", async () => {
    const { url, requests } = await startService((request) =>
      requests.length === 3 ? [429, {}] : respondToCount(request),
    );
    const startMs = performance.now();
    const record = await fuzzApi(COUNT_API, url, { rateLimit: 100, runs: 12 });
    expect(performance.now() - startMs).toBeGreaterThan(9 * requests.length);
    expect(record.verdicts).toEqual({ pass: 12, excused: 0, undecided: 0, fail: 0 });
  });
});

describe("with a reference", () => {
  test("two copies of a service with random ids and timestamps agree", async () => {
    const [subject, reference] = [await startServer(await createShop()), await startServer(await createShop())];
    const record = await fuzzApi(SHOP_DOCUMENT, subject, { reference, runs: 80 });
    expect([record.findings, record.verdicts.pass]).toEqual([[], 80]);
  });

  test("two services that number their resources differently agree", async () => {
    const startVersion = (nextId) =>
      startService(({ method, url }) => {
        const id = method === "POST" ? nextId++ : Number(url.split("/")[2]);
        return id < nextId && id >= 100 ? [method === "POST" ? 201 : 200, { id, shard: randomInt(2) }] : [404];
      });
    const document = createDocument({ "/items": ITEM_API.paths["/items"], "/items/{id}": { get: {} } });
    const { findings, verdicts } = await fuzzApi(document, (await startVersion(100)).url, {
      reference: (await startVersion(500)).url,
      runs: 20,
    });
    expect([findings, verdicts.pass > 15]).toEqual([[], true]);
  });

  test("a wrong side effect shrinks to the requests that it needs, although their resources cannot be deleted", async () => {
    const subject = await startServer(await createShop(["stock -= quantity", "stock -= 0"]));
    const { findings } = await fuzzApi(SHOP_DOCUMENT, subject, {
      reference: await startServer(await createShop()),
      operations: ["createCustomer", "createOrder", "createProduct", "getProduct"],
      runs: 4,
    });
    expect(findings.map(({ flaky, case: { calls } }) => [flaky, ...calls.map(({ method }) => method).sort()])).toEqual([
      [false, "GET /products/{sku}", "POST /customers", "POST /orders", "POST /products"],
    ]);
  });

  const HOUR_MS = 3600_000;
  test.each([
    ["a link to itself", (_, { headers }) => `http://${headers.host}/count`, []],
    ["a random token", () => Math.random().toString(36), []],
    [
      "its start time",
      (isSubject) => new Date(Math.floor(Date.now() / HOUR_MS) * HOUR_MS - (isSubject ? 61_000 : 1000)).toISOString(),
      [],
    ],
    [
      "another time zone",
      (isSubject) => new Date(Math.floor(Date.now() / HOUR_MS - Number(isSubject)) * HOUR_MS).toISOString(),
      ["wrong-value"],
    ],
    [
      "the current time in another time zone",
      (isSubject) => new Date(Date.now() - Number(isSubject) * HOUR_MS).toISOString(),
      ["wrong-value"],
    ],
    [
      "a random value of another type",
      (isSubject) => (isSubject ? Math.random() : String(Math.random())),
      ["wrong-value"],
    ],
  ])("a field with %s", async (_, getValue, kinds) => {
    const startVersion = (isSubject) => startService((request) => [200, { startedAt: getValue(isSubject, request) }]);
    const [subject, reference] = [await startVersion(true), await startVersion(false)];
    const document = createDocument({ "/status": { get: {} } });
    expect(listKinds(await fuzzApi(document, subject.url, { reference: reference.url, runs: 8 }))).toEqual(kinds);
  });
});
