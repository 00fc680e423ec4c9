/**
 * HTTP subjects: POSTs each case and parses the response. Node's client follows no redirects and, with a custom agent,
 * uses no proxy.
 */
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import * as net from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import * as tls from "node:tls";
import { urlToHttpOptions } from "node:url";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";
import { getErrorText } from "../core/reported-error.ts";
import { redactSecrets } from "../core/secrets.ts";
import type { Executor } from "../core/subject.ts";
import type { Execution } from "../core/verdict.ts";
import { createMalformedFailure, formatExcerpt, MAX_OUTPUT_BYTES, parseOutput } from "./messages.ts";
import { PipelinedSubject } from "./pipeline.ts";
import { RateLimitRetry } from "./rate-limit-retry.ts";
import type { Connection, ConnectionListener, TransportError } from "./request-window.ts";
import { SecretRedactor } from "./secret-redactor.ts";

/** The maximum concurrent requests: enough to saturate a server without overflowing a short listen backlog. */
const MAX_IN_FLIGHT = 8;
const CONNECT_TIMEOUT_MS = 10_000;
/** How long to wait for a supervisor to restart a crashed server. */
export const RESTART_TIMEOUT_MS = 5000;
const RESTART_POLL_MS = 50;
/**
 * Statuses that indicate server load or health. They are attributed to a case only if they recur when it is sent in
 * isolation.
 */
const OVERLOAD_STATUSES = new Set([502, 503, 504]);
const TOO_MANY_REQUESTS = 429;
const SERVICE_UNAVAILABLE = 503;
/** Only the start of an error response is searched for its message. */
const ERROR_TEXT_LENGTH_MAX = 10_000;
/** Without `accept-encoding` a server may compress its response, and Node's client does not decompress it. */
const DEFAULT_HEADERS = {
  "content-type": "application/json",
  accept: "application/json",
  "accept-encoding": "identity",
};

export interface Endpoint {
  readonly name: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly secrets: SecretRedactor;
}

/** Validates `headers`, and registers the secrets in them and in `url`. */
export function createEndpoint(name: string, url: URL, headers: Readonly<Record<string, string>>): Endpoint {
  for (const [header, value] of Object.entries(headers)) validateHeader(name, header, value);
  return { name, url, headers, secrets: new SecretRedactor(url, headers) };
}

export function createHttpSubject(name: string, url: URL, headers: Readonly<Record<string, string>>): Executor {
  const endpoint = createEndpoint(name, url, headers);
  let hasConnected = false;
  const connectToServer = async (signal: AbortSignal): Promise<void> => {
    await waitForServer(endpoint, hasConnected ? RESTART_TIMEOUT_MS : 0, signal);
    hasConnected = true;
  };
  const executor = new PipelinedSubject({
    name,
    maxInFlight: MAX_IN_FLIGHT,
    isReliable: false,
    timeoutHint: "the server has stopped responding.",
    openConnection: () => new HttpConnection(endpoint, connectToServer),
  });
  return new RateLimitRetry(executor, name);
}

function validateHeader(subject: string, header: string, value: string): void {
  // Errors never include `value`, and include `header` only if it is valid, because a whole header line may have been
  // passed as the name.
  try {
    http.validateHeaderName(header);
  } catch {
    throw new UsageError(`${subject}: the name of a header has a character that HTTP does not allow.`);
  }
  try {
    http.validateHeaderValue(header, value);
  } catch {
    throw new UsageError(`${subject}: the header ${header} has no value, or one that HTTP does not allow.`);
  }
}

/** Connects and disconnects, to distinguish an unreachable server from a case that crashes a running one. */
export async function waitForServer(endpoint: Endpoint, timeoutMs: number, signal: AbortSignal): Promise<void> {
  const deadlineMs = performance.now() + timeoutMs;
  while (!signal.aborted) {
    try {
      return await probeServer(endpoint, signal);
    } catch (error) {
      if (performance.now() < deadlineMs) await delay(RESTART_POLL_MS);
      else if (!signal.aborted)
        throw new UsageError(`${endpoint.name}: cannot connect: ${formatExcerpt(getErrorReason(error))}`);
    }
  }
}

async function probeServer({ url, headers }: Endpoint, signal: AbortSignal): Promise<void> {
  const isSecure = url.protocol === "https:";
  const host = urlToHttpOptions(url).hostname ?? "";
  const address = { host, port: Number(url.port || (isSecure ? 443 : 80)) };
  // As in `https.request`, a Host header sets the TLS server name.
  const hostHeader = Object.entries(headers).findLast(([header]) => /^host$/i.test(header))?.[1];
  const serverName = hostHeader?.replace(/^\[(.*)\].*|:\d*$/, "$1") || host;
  const socket = isSecure
    ? tls.connect({ ...address, servername: net.isIP(serverName) ? undefined : serverName })
    : net.connect(address);
  socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy(new Error(`no reply in ${CONNECT_TIMEOUT_MS / 1000} s`)));
  await once(socket, isSecure ? "secureConnect" : "connect", { signal }).finally(() => socket.destroy());
}

/**
 * Returns the message of `error`. For a host name with several addresses, it is an `AggregateError` with an empty
 * message.
 */
function getErrorReason(error: unknown): string {
  return getErrorMessage(error instanceof AggregateError ? error.errors[0] : error);
}

class HttpConnection implements Connection {
  readonly started: Promise<void>;
  private readonly client: typeof http | typeof https;
  private readonly agent: http.Agent;
  private readonly abortController = new AbortController();
  private listener: ConnectionListener | undefined;
  private nextId = 1;
  private readonly endpoint: Endpoint;

  constructor(endpoint: Endpoint, connectToServer: (signal: AbortSignal) => Promise<void>) {
    this.endpoint = endpoint;
    this.client = endpoint.url.protocol === "https:" ? https : http;
    this.agent = new this.client.Agent({ keepAlive: true });
    this.started = connectToServer(this.abortController.signal);
  }

  setListener(listener: ConnectionListener | undefined): void {
    this.listener = listener;
  }

  sendRequest(request: unknown): number {
    const id = this.nextId++;
    const body = stringifyJson(request);
    // `RequestWindow` handles a rejection of `started` directly.
    this.started.then(
      () => this.postRequest(id, body),
      () => undefined,
    );
    return id;
  }

  flushRequests(): void {}

  annotateMessage(message: string): string {
    return message;
  }

  async close(): Promise<void> {
    this.abortController.abort();
    this.agent.destroy();
    this.listener?.onError({ status: "crash", error: { message: "was closed", cause: "" } });
  }

  private postRequest(id: number, body: string): void {
    if (this.abortController.signal.aborted) return;
    const headers = { ...DEFAULT_HEADERS, ...this.endpoint.headers };
    const request = this.client.request(this.endpoint.url, { method: "POST", headers, agent: this.agent });
    let hasResponse = false;
    request.on("response", (response) => {
      hasResponse = true;
      readBody(response)
        .then((bytes) => this.handleResponse(id, response, bytes, body))
        .catch((error) => this.listener?.onError(toTransportError(error)));
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      // A server may close an idle socket just as it is reused. Each retry discards one socket, so the retries are
      // bounded.
      const isStale = request.reusedSocket && !hasResponse && error.code === "ECONNRESET";
      if (isStale) this.postRequest(id, body);
      else this.listener?.onError(toTransportError(error));
    });
    request.end(body);
  }

  private handleResponse(
    id: number,
    response: http.IncomingMessage,
    bytes: Buffer | undefined,
    requestBody: string,
  ): void {
    const status = response.statusCode ?? 0;
    const outcome = toOutcome(status, bytes, this.endpoint.secrets, requestBody);
    const retryAfterMs = parseRetryAfterMs(response);
    if (outcome.status !== "threw") this.listener?.onOutcomes([[id, outcome]]);
    else if (retryAfterMs === undefined && OVERLOAD_STATUSES.has(status)) this.listener?.onError(outcome);
    else this.listener?.onOutcomes([[id, { ...outcome, retryAfterMs }]]);
  }
}

/**
 * Returns the retry delay of a response: that of `Retry-After`, 0 for status 429 without it, or undefined if no retry
 * is requested. `Retry-After` is a number of seconds or a date on the server's clock (RFC 9110, section 10.2.3).
 */
export function parseRetryAfterMs({
  statusCode,
  headers,
}: Pick<http.IncomingMessage, "statusCode" | "headers">): number | undefined {
  const retryAfter = headers["retry-after"];
  if (statusCode !== TOO_MANY_REQUESTS && (statusCode !== SERVICE_UNAVAILABLE || !retryAfter)) return undefined;
  const delayMs = /^[\d.]+$/.test(retryAfter ?? "")
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter ?? "") - (Date.parse(headers.date ?? "") || Date.now());
  return Math.max(0, delayMs || 0);
}

/** Returns the body of `response`, or undefined if it exceeds `MAX_OUTPUT_BYTES`. */
async function readBody(response: http.IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MAX_OUTPUT_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function toOutcome(status: number, bytes: Buffer | undefined, secrets: SecretRedactor, requestBody: string): Execution {
  if (!bytes) return createMalformedFailure("too long", `sent a body of more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB`);
  if (status >= 400) {
    const body = redactSecrets(secrets.redactText(bytes.toString())).slice(0, ERROR_TEXT_LENGTH_MAX);
    const message = `sent status ${status}${body.trim() && `: ${formatExcerpt(body)}`}`;
    const error = { cause: `status ${status}`, message, reportedText: getErrorText(body) };
    return { status: "threw", error, httpStatus: status };
  }
  if (status >= 300)
    return createMalformedFailure("redirect", `sent status ${status}, and redirects are never followed`);
  if (bytes.length === 0) return { status: "returned", output: null, httpStatus: status };
  const outcome = parseOutput(bytes, (text) => secrets.redactText(text));
  return outcome.status === "returned"
    ? { status: "returned", output: secrets.redactOutput(outcome.output as Json, requestBody), httpStatus: status }
    : outcome;
}

export function toTransportError(error: NodeJS.ErrnoException): TransportError {
  if (error.code?.startsWith("HPE_"))
    return createMalformedFailure("not HTTP", `sent a reply that is not HTTP (${error.code})`);
  return {
    status: "crash",
    error: { cause: "connection lost", message: `dropped the connection (${error.code ?? error.name})` },
  };
}
