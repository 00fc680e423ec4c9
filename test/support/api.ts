import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { fuzz } from "../../src/index.ts";
import { createProject } from "./cli.ts";

/** Serves `listener` on a loopback port until the test finishes, and returns its URL. */
export async function startServer(listener) {
  const server = createServer(listener);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Starts a JSON service. `respond` receives `{ method, url, headers, body }`, and returns `[status, body, headers]`.
 */
export async function startService(respond) {
  const requests = [];
  const url = await startServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    requests.push(request);
    const [status, body, headers] = await respond(request);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  return { url, requests };
}

export function createDocument(paths, members = {}) {
  return { openapi: "3.0.3", paths, ...members };
}

export function createContent(schema, mediaType = "application/json") {
  return { content: { [mediaType]: { schema } } };
}

/** Fuzzes `subject` against the OpenAPI `document`, which is a file name or a parsed document. */
export function fuzzApi(document, subject, { runs = 60, ...definition } = {}) {
  const directory = createProject({ "api.json": JSON.stringify(document) });
  const openapi = typeof document === "string" ? document : join(directory, "api.json");
  return fuzz({ name: "api", openapi, subjects: { subject }, ...definition }, { runs, seed: 1, fixtures: directory });
}
