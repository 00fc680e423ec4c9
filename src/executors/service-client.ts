/** Sends arbitrary requests below one base URL. It follows no redirect, so they reach no other host. */
import type { IncomingHttpHeaders } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { urlToHttpOptions } from "node:url";
import { type Dispatcher, Pool } from "undici";
import { UsageError } from "../core/errors.ts";
import type { ExecutionFailure } from "../core/verdict.ts";
import {
  createEndpoint,
  type Endpoint,
  parseRetryAfterMs,
  RESTART_TIMEOUT_MS,
  toTransportError,
  waitForServer,
} from "./http.ts";
import { MAX_OUTPUT_BYTES } from "./messages.ts";
import { createTimeoutFailure } from "./timeout-policy.ts";

/** The maximum attempts per request. The last response is returned even if it requests a retry. */
const ATTEMPTS_MAX = 6;
/** The first delay without `Retry-After`. It doubles with each attempt. */
const BACKOFF_MS = 50;
const RETRY_DELAY_MS_MAX = 120_000;
const CLOSED_SOCKET_CODES = new Set<unknown>(["UND_ERR_SOCKET", "ECONNRESET", "EPIPE"]);
const STREAM_MEDIA_TYPE = /^(?:text\/event-stream|multipart\/x-mixed-replace)|stream=watch/i;

export interface ServiceRequest {
  readonly method: string;
  /** The path and the query, relative to the base URL. */
  readonly target: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface ServiceResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** The response body, or undefined for a stream or a body larger than `MAX_OUTPUT_BYTES`. */
  readonly bytes: Buffer | undefined;
  /** Set if the service declines the request because of its load. */
  readonly retryAfterMs?: number;
}

export interface ClientOptions {
  readonly timeoutMs: number;
  /** Requests per second. */
  readonly rateLimit?: number;
}

export class ServiceClient implements Disposable {
  readonly endpoint: Endpoint;
  private readonly pool: Pool;
  /** The headers and the query that are added to every request. They may contain credentials. */
  private readonly fixedHeaders: Readonly<Record<string, string>>;
  private readonly query: string;
  private readonly basePath: string;
  private readonly options: ClientOptions;
  /** A `performance.now` timestamp before which no request is sent. */
  private nextRequestMs = 0;
  private hasConnected = false;

  constructor(name: string, url: URL, headers: Readonly<Record<string, string>>, options: ClientOptions) {
    const lowerCaseHeaders = Object.entries(headers).map(([header, value]) => [header.toLowerCase(), value]);
    this.endpoint = createEndpoint(name, url, Object.fromEntries(lowerCaseHeaders));
    this.pool = new Pool(url.origin, { allowH2: false, headersTimeout: 0, bodyTimeout: 0 });
    const { auth } = urlToHttpOptions(url);
    const authorization = auth && { authorization: `Basic ${Buffer.from(auth).toString("base64")}` };
    this.fixedHeaders = {
      "accept-encoding": "identity",
      "user-agent": "quarrel",
      ...authorization,
      ...this.endpoint.headers,
    };
    this.query = url.search.slice(1);
    this.basePath = url.pathname.replace(/\/$/, "");
    this.options = options;
  }

  /** The host and the base path, as they appear in the service's links. */
  get base(): string {
    return this.endpoint.url.host + this.basePath;
  }

  /** Throws `UsageError` if the service is unreachable. One that was reachable before may take time to restart. */
  async checkConnection(): Promise<void> {
    await waitForServer(this.endpoint, this.hasConnected ? RESTART_TIMEOUT_MS : 0, new AbortController().signal);
    this.hasConnected = true;
  }

  /** Sends `request`, with the delays that `options.rateLimit` and the server's rate limit require. */
  async sendRequest(request: ServiceRequest): Promise<ServiceResponse | ExecutionFailure> {
    for (let attempt = 1; ; attempt++) {
      const nowMs = performance.now();
      const startMs = Math.max(nowMs, this.nextRequestMs);
      const intervalMs = 1000 / (this.options.rateLimit ?? Infinity);
      // The interval precedes the request, because another process may just have sent one.
      this.nextRequestMs = startMs + intervalMs;
      if (this.nextRequestMs > nowMs) await delay(this.nextRequestMs - nowMs);
      const result = await this.dispatchRequest(request);
      if (!("retryAfterMs" in result) || result.retryAfterMs === undefined || attempt === ATTEMPTS_MAX) return result;
      if (result.retryAfterMs > RETRY_DELAY_MS_MAX)
        throw new UsageError(
          `${this.endpoint.name}: its rate limit admits no request for over ${RETRY_DELAY_MS_MAX / 1000} s. Use --rate-limit, or run again later.`,
        );
      this.nextRequestMs = Math.max(
        this.nextRequestMs,
        performance.now() + (result.retryAfterMs || BACKOFF_MS * 2 ** (attempt - 1)),
      );
    }
  }

  [Symbol.dispose](): void {
    void this.pool.destroy();
  }

  private createOptions({ method, target, headers, body }: ServiceRequest): Dispatcher.DispatchOptions {
    const { fixedHeaders, query } = this;
    const allHeaders = { ...headers, ...fixedHeaders };
    if (headers.cookie && fixedHeaders.cookie) allHeaders.cookie = `${fixedHeaders.cookie}; ${headers.cookie}`;
    const path = this.basePath + target + (query && `${target.includes("?") ? "&" : "?"}${query}`);
    return { method, path, headers: allHeaders, body };
  }

  private dispatchRequest(request: ServiceRequest, isRetry = false): Promise<ServiceResponse | ExecutionFailure> {
    const { promise, resolve } = Promise.withResolvers<ServiceResponse | ExecutionFailure>();
    const { timeoutMs } = this.options;
    const chunks: Buffer[] = [];
    let controller: Dispatcher.DispatchController | undefined;
    let head: Omit<ServiceResponse, "bytes"> | undefined;
    let [byteCount, isFinished] = [0, false];
    const finishRequest = (result: Parameters<typeof resolve>[0]): void => {
      isFinished = true;
      clearTimeout(timer);
      resolve(result);
    };
    const abortRequest = (result: ServiceResponse | ExecutionFailure): void => {
      finishRequest(result);
      controller?.abort(new Error("The response is not needed."));
    };
    // Pending input is read first, so that a blocked event loop is not mistaken for a slow service.
    const timer = setTimeout(
      () => setImmediate(() => isFinished || abortRequest(createTimeoutFailure(timeoutMs))),
      timeoutMs,
    );
    this.pool.dispatch(this.createOptions(request), {
      onRequestStart(requestController) {
        controller = requestController;
        if (isFinished) abortRequest(createTimeoutFailure(timeoutMs));
      },
      onResponseStart(_, status, headers) {
        head = { status, headers, retryAfterMs: parseRetryAfterMs({ statusCode: status, headers }) };
        if (STREAM_MEDIA_TYPE.test(String(headers["content-type"]))) abortRequest({ ...head, bytes: undefined });
      },
      onResponseData(_, chunk) {
        byteCount += chunk.length;
        if (byteCount > MAX_OUTPUT_BYTES) abortRequest({ ...(head as ServiceResponse), bytes: undefined });
        else chunks.push(chunk);
      },
      onResponseEnd: () =>
        finishRequest({ ...(head as ServiceResponse), bytes: chunks.length === 1 ? chunks[0] : Buffer.concat(chunks) }),
      onResponseError: (_, error: NodeJS.ErrnoException) => {
        if (isFinished) return;
        // A server may close an idle socket just as it is reused.
        const mayBeStale = !isRetry && !head && CLOSED_SOCKET_CODES.has(error.code);
        finishRequest(mayBeStale ? this.dispatchRequest(request, true) : (toTransportError(error) as ExecutionFailure));
      },
    });
    return promise;
  }
}
