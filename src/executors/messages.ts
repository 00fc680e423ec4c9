/** Converts a subject's output into failure messages, which may contain values, and causes, which never do. */
import { parseJson } from "../core/json-text.ts";
import { getMessageTemplate } from "../core/message-template.ts";
import { stripControlCharacters } from "../core/reported-error.ts";
import { redactSecrets } from "../core/secrets.ts";
import type { ErrorInfo, Execution, ExecutionFailure } from "../core/verdict.ts";

/**
 * The maximum size of an output. It far exceeds any real output, and prevents unbounded output from exhausting memory.
 */
export const MAX_OUTPUT_BYTES = 16 * 2 ** 20;
const MAX_EXCERPT_LENGTH = 200;

export function createMalformedFailure(cause: string, message: string): ExecutionFailure {
  return { status: "protocol-error", error: { cause, message } };
}

export function createUnexpectedIdFailure(id: number): ExecutionFailure {
  return createMalformedFailure("out of turn", `responded with id ${id}, which has no pending request`);
}

export function replaceMessage<Failed extends { readonly error: ErrorInfo }>(
  execution: Failed,
  message: string,
): Failed {
  return { ...execution, error: { ...execution.error, message } };
}

/** Returns the start of `text` as one short line. */
export function formatExcerpt(text: string): string {
  const start = stripControlCharacters(redactSecrets(text).slice(0, MAX_EXCERPT_LENGTH)).trim();
  return text.length > MAX_EXCERPT_LENGTH ? `${start}...` : start;
}

/** Appends the template of the error's `reportedText`, without the values of `request`, to its cause. */
export function addMessageTemplate<Result extends Execution>(execution: Result, request: unknown): Result {
  if (execution.status === "returned" || !execution.error.reportedText) return execution;
  const { cause, reportedText } = execution.error;
  const error: ErrorInfo = {
    ...execution.error,
    get cause() {
      return [cause, getMessageTemplate(reportedText, request)].filter(Boolean).join(": ");
    },
  };
  return { ...execution, error };
}

/** Parses a complete response file or body. `redactText` is applied to any text quoted in a message. */
export function parseOutput(bytes: Uint8Array, redactText = (text: string): string => text): Execution {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return createMalformedFailure("not UTF-8", "wrote an output that is not UTF-8 text");
  }
  try {
    return { status: "returned", output: parseJson(text) };
  } catch {
    return createMalformedFailure(
      "not JSON",
      `wrote an output that is not JSON: ${formatExcerpt(redactText(text)) || "it is empty"}`,
    );
  }
}
