/** Parses the stdout of a `lines:` program: one `{ "id", "answer" }` or `{ "id", "error" }` line per request. */
import { isObject, type Json } from "../core/json.ts";
import { parseJson, stringifyJson } from "../core/json-text.ts";
import { getErrorFields, parseReportedError } from "../core/reported-error.ts";
import { redactSecrets } from "../core/secrets.ts";
import type { Execution, ExecutionFailure } from "../core/verdict.ts";
import { createMalformedFailure, formatExcerpt, MAX_OUTPUT_BYTES } from "./messages.ts";

const MAX_ERROR_LENGTH = 2000;
/** Matches non-finite numbers as Python, JavaScript and Octave print them. */
const NON_FINITE = /-?\b(?:NaN|Infinity|Inf)\b/g;

export interface ReadResult {
  readonly outcomes: [id: number, outcome: Execution][];
  /** Set if the output violated the protocol after `outcomes`. */
  readonly transportError?: ExecutionFailure;
}

export class LineReader {
  private readonly decoder = new TextDecoder("utf-8", { fatal: true });
  private partialChunks: Buffer[] = [];
  private partialByteCount = 0;

  readChunk(chunk: Buffer): ReadResult {
    const end = chunk.lastIndexOf("\n") + 1;
    if (end === 0) {
      this.partialChunks.push(chunk);
      this.partialByteCount += chunk.length;
      if (this.partialByteCount <= MAX_OUTPUT_BYTES) return { outcomes: [] };
      const transportError = createMalformedFailure(
        "too long",
        `printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB without ending a line`,
      );
      return { outcomes: [], transportError };
    }
    const lines = Buffer.concat([...this.partialChunks, chunk.subarray(0, end)]);
    this.partialChunks = [chunk.subarray(end)];
    this.partialByteCount = chunk.length - end;
    try {
      return parseLines(this.decoder.decode(lines));
    } catch {
      return {
        outcomes: [],
        transportError: createMalformedFailure("not UTF-8", "printed bytes that are not UTF-8 text"),
      };
    }
  }
}

function parseLines(text: string): ReadResult {
  const outcomes: ReadResult["outcomes"] = [];
  for (const line of text.split("\n")) {
    const response = parseResponse(line) ?? parseNonFiniteResponse(line);
    if (response) outcomes.push(response);
    else if (line.trim() !== "") {
      const message = `printed a line that is not { "id", "answer" } or { "id", "error" }: ${formatExcerpt(line)}`;
      return { outcomes, transportError: createMalformedFailure("noise", message) };
    }
  }
  return { outcomes };
}

function parseResponse(line: string): [number, Execution] | undefined {
  // Fast path: every chunk ends in an empty line, and a parser exception is slow.
  if (line === "") return undefined;
  let response: Json;
  try {
    response = parseJson(line);
  } catch {
    return undefined;
  }
  if (!isObject(response) || typeof response.id !== "number") return undefined;
  // Statically typed languages often write both keys, with null for the unused one.
  if (response.error !== undefined && response.error !== null) return [response.id, toErrorOutcome(response.error)];
  return response.answer === undefined ? undefined : [response.id, { status: "returned", output: response.answer }];
}

/** Parses a `line` that contains NaN or Infinity. It still has a request id, so the program need not be restarted. */
function parseNonFiniteResponse(line: string): [number, Execution] | undefined {
  const [id] = parseResponse(line.replace(NON_FINITE, "0")) ?? [];
  if (id === undefined) return undefined;
  const [token] = line.match(NON_FINITE) ?? [];
  return [id, createMalformedFailure("not JSON", `wrote an output with ${token}, which is not JSON`)];
}

function toErrorOutcome(error: Json): Execution {
  const message = redactSecrets(typeof error === "string" ? error : stringifyJson(error)).slice(0, MAX_ERROR_LENGTH);
  const { className, reportedText } = parseReportedError(typeof error === "string" ? message : getErrorFields(error));
  return { status: "threw", error: { message, cause: className ?? "", className, reportedText } };
}
