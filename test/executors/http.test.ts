import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { createHttpSubject } from "../../src/executors/http.ts";
import {
  createEchoResults as createBodyResults,
  createTimeoutPolicy,
  loadSubject,
  ROUND_TRIP_VALUES,
} from "../support/external-subjects.ts";

const createEchoResults = (requests) => createBodyResults(requests).map((result) => ({ ...result, httpStatus: 200 }));
const REQUESTS_WITH_TRIGGER = [1, 2, 100, 3, 4];

/** Starts a loopback server that echoes each request, but calls `onTrigger` for the case 100. */
async function startServer(onTrigger, onRequest = (response, body) => response.end(body)) {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    if (body === "100") onTrigger(response, request);
    else onRequest(response, body);
  });
  const stopServer = () => server.close().closeAllConnections();
  onTestFinished(stopServer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/solve`, server, stopServer };
}

function writeInfiniteBody(response) {
  const writeChunk = () => response.write("x".repeat(2 ** 20));
  response.on("drain", writeChunk);
  writeChunk();
}

test("round-trips outputs exactly with several cases in flight", async () => {
  const pendingResponses = [];
  const { url } = await startServer(undefined, (response, body) => {
    if (pendingResponses.push(() => response.end(body)) === ROUND_TRIP_VALUES.length)
      for (const sendResponse of pendingResponses.reverse()) sendResponse();
  });
  expect(await (await loadSubject(url)).executeBatch(ROUND_TRIP_VALUES, createTimeoutPolicy())).toEqual(
    createEchoResults(ROUND_TRIP_VALUES),
  );
});

test.each([
  ["threw", "status 422: singular", (response) => response.writeHead(422).end("singular")],
  ["threw", "status 503", (response) => response.writeHead(503).end()],
  ["protocol-error", "not JSON", (response) => response.end("<html>")],
  ["protocol-error", "too long", writeInfiniteBody],
  ["protocol-error", "not HTTP", (response) => response.socket.end("hello\r\n\r\n")],
  ["crash", "connection lost", (response) => response.destroy()],
  ["crash", "connection lost", (response) => response.write("[1,", () => response.destroy())],
  ["timeout", "", (response) => response.write("[1,")],
])("attributes a %s (%s) only to the case that caused it", async (status, cause, onTrigger) => {
  const subject = await loadSubject((await startServer(onTrigger)).url);
  const outcomes = await subject.executeBatch(
    REQUESTS_WITH_TRIGGER,
    createTimeoutPolicy(status === "timeout" ? 500 : undefined),
  );
  expect(outcomes).toMatchObject([
    ...createEchoResults([1, 2]),
    { status, error: { cause } },
    ...createEchoResults([3, 4]),
  ]);
});

test("a redirect is not followed", async () => {
  let requestCount = 0;
  const redirectTarget = await startServer((response) => response.end(String(++requestCount)));
  const { url } = await startServer((response) => response.writeHead(307, { location: redirectTarget.url }).end());
  expect(await (await loadSubject(url)).executeBatch([100], createTimeoutPolicy())).toMatchObject([
    { status: "protocol-error", error: { cause: "redirect" } },
  ]);
  expect(requestCount).toBe(0);
});

test("reports no failure for a server that rejects concurrent requests", async () => {
  let isBusy = false;
  const { url } = await startServer(undefined, (response, body) => {
    if (isBusy) return response.writeHead(429).end();
    isBusy = true;
    return setImmediate(() => {
      isBusy = false;
      response.end(body);
    });
  });
  expect(await (await loadSubject(url)).executeBatch([1, 2, 3, 4], createTimeoutPolicy())).toEqual(
    createEchoResults([1, 2, 3, 4]),
  );
});

test("reports no failure for a server that closes idle sockets", async () => {
  const { url, server } = await startServer(undefined);
  const subject = await loadSubject(url);
  await subject.executeBatch([1], createTimeoutPolicy());
  server.closeIdleConnections();
  expect(await subject.executeBatch([2], createTimeoutPolicy())).toEqual(createEchoResults([2]));
});

test("throws for an unreachable server", async () => {
  const { url, stopServer } = await startServer(undefined);
  stopServer();
  await expect((await loadSubject(url)).executeBatch([1], createTimeoutPolicy())).rejects.toThrow(
    `${url}: cannot connect: connect ECONNREFUSED`,
  );
});

test("reports a crash for a case that stops a server that then restarts", async () => {
  const { url, server, stopServer } = await startServer(() => {
    stopServer();
    setTimeout(() => server.listen(Number(new URL(url).port), "127.0.0.1"), 100);
  });
  const outcomes = await (await loadSubject(url)).executeBatch(REQUESTS_WITH_TRIGGER, createTimeoutPolicy());
  expect(outcomes).toMatchObject([...createEchoResults([1, 2]), { status: "crash" }, ...createEchoResults([3, 4])]);
});

test.each([
  [401, (echoed) => echoed],
  [200, (echoed) => `not JSON ${echoed}`],
  [200, (echoed) => JSON.stringify({ [echoed]: [echoed] })],
])("secrets that a server echoes with status %i are masked", async (status, formatBody) => {
  let receivedSecrets = "";
  const { url } = await startServer((response, { url: path, headers }) => {
    receivedSecrets = `${headers.authorization.split(" ")[1]} ${headers.cookie.split("=")[1]} ${path}`;
    response.writeHead(status).end(formatBody(receivedSecrets));
  });
  const headers = { Authorization: "Bearer hunter2/bearer", Cookie: "session=hunter2-cookie" };
  const outcomes = await (await loadSubject(`${url}?api_key=hunter2%2Fquery`, headers)).executeBatch(
    [100],
    createTimeoutPolicy(),
  );
  expect(receivedSecrets.match(/hunter2/g)).toHaveLength(3);
  expect(JSON.stringify(outcomes)).toContain("[secret]");
  expect(JSON.stringify(outcomes)).not.toContain("hunter2");
});

test("does not redact the value of a non-credential header from an output", async () => {
  const { url } = await startServer((response) => response.end('"production"'));
  const subject = await loadSubject(url, { "X-Stage": "production" });
  expect(await subject.executeBatch([100], createTimeoutPolicy())).toEqual(createEchoResults(["production"]));
});

test("rejects an invalid header without revealing its value", async () => {
  const { url } = await startServer(undefined);
  await expect(loadSubject(url, { "X-Key": "hunter2\n" })).rejects.toThrow(
    /X-Key has no value, or one that HTTP does not allow\.$/,
  );
});

test("reports no failure for a server that compresses responses by default", async () => {
  const { url } = await startServer((response, { headers }) =>
    response.end(headers["accept-encoding"] === "identity" ? "100" : gzipSync("100")),
  );
  expect(await (await loadSubject(url)).executeBatch([100], createTimeoutPolicy())).toEqual(createEchoResults([100]));
});

test("the first connection uses the Host header as the TLS server name", async () => {
  const names = [];
  const server = createTlsServer({ SNICallback: (name, callback) => callback(new Error(String(names.push(name)))) });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const subject = createHttpSubject("it", new URL(`https://127.0.0.1:${server.address().port}`), {
    Host: "api.test:8443",
  });
  onTestFinished(() => subject[Symbol.asyncDispose]());

  await expect(subject.executeBatch([1], createTimeoutPolicy())).rejects.toThrow("cannot connect");
  expect(names).toEqual(["api.test"]);
});

test.each([201, 204])("an empty response with status %i is the output null", async (httpStatus) => {
  const subject = await loadSubject((await startServer((response) => response.writeHead(httpStatus).end())).url);
  expect(await subject.executeBatch([100], createTimeoutPolicy())).toEqual([
    { status: "returned", output: null, httpStatus },
  ]);
});

test.each([429, 503])("status %i is retried after the delay in Retry-After", async (status) => {
  let servedCount = 0;
  let blockedUntilMs = 0;
  let declinedCount = 0;
  const { url } = await startServer(undefined, (response, body) => {
    if (performance.now() < blockedUntilMs) {
      declinedCount++;
      return response.writeHead(status, { "retry-after": "0.2" }).end();
    }
    if (++servedCount % 30 === 0) blockedUntilMs = performance.now() + 200;
    return response.end(body);
  });
  const requests = [...Array(80).keys()];
  const timeoutPolicy = createTimeoutPolicy();
  expect(await (await loadSubject(url)).executeBatch(requests, timeoutPolicy)).toEqual(createEchoResults(requests));
  expect(servedCount).toBe(requests.length);
  // Only the requests that were already in flight reach the server while it is blocked.
  expect(declinedCount).toBeLessThanOrEqual(2 * 16);
});

test.each([[REQUESTS_WITH_TRIGGER], [[100]]])(
  "status 429 for one of %j alone is that case's error",
  async (requests) => {
    const { url } = await startServer((response) => response.writeHead(429, { "retry-after": "0.01" }).end());
    const executions = await (await loadSubject(url)).executeBatch(requests, createTimeoutPolicy());
    expect(executions.map(({ httpStatus }) => httpStatus)).toEqual(
      requests.map((value) => (value === 100 ? 429 : 200)),
    );
  },
);

test.each(["3600", new Date(Date.now() + 3_600_000).toUTCString()])(
  "a Retry-After of an hour ends the run (%#)",
  async (retryAfter) => {
    const { url } = await startServer((response) => response.writeHead(429, { "retry-after": retryAfter }).end());
    await expect((await loadSubject(url)).executeBatch([100], createTimeoutPolicy())).rejects.toThrow("its rate limit");
  },
);

test("the cause of an error response has its message, without ids and the values of the case", async () => {
  const { url } = await startServer(undefined, (response, body) => {
    const error = { requestId: "abc", path: "/orders", error: { message: `unknown currency ${JSON.parse(body)}` } };
    response.writeHead(400).end(JSON.stringify(error));
  });
  const executions = await (await loadSubject(url)).executeBatch(["EUR", "", "x y"], createTimeoutPolicy());
  expect(executions.map(({ error }) => error.cause)).toEqual(Array(3).fill("status 400: unknown currency"));
});
