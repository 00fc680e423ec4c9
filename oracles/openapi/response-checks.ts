/** The checks of one exchange that need no reference. */
import { getValueAt, hasMatchingLeaf, type Json, toPointer } from "../../src/core/json.ts";
import { getMessageTemplate } from "../../src/core/message-template.ts";
import { getErrorText } from "../../src/core/reported-error.ts";
import type { SchemaLocation } from "../json-schema/registry.ts";
import type { ApiDocument } from "./document.ts";
import { type DeclaredResponse, isJsonMediaType, isSuccess } from "./operation.ts";
import { listRequestViolations, listViolations, type Violation } from "./request-validity.ts";
import type { Step } from "./transcript.ts";

/** Gateways and servers send these before the API sees the request, so documents rarely declare them. */
const INFRASTRUCTURE_STATUSES = new Set([401, 403, 407, 413, 414, 429, 431]);
const ERROR_TEXT_LENGTH_MAX = 10_000;
const BODILESS_STATUSES = new Set([204, 205, 304]);

/** One way in which a step is wrong. */
export interface Symptom {
  readonly step: Step;
  readonly kind: string;
  /** Distinguishes bugs of the same kind. It contains no request or response values. */
  readonly cause: string;
  /** True if `cause` identifies the bug across operations, such as a violated rule of a shared schema. */
  readonly isShared?: boolean;
  /** Completes a sentence that starts with the name of the operation. */
  readonly description: string;
}

function describeViolation({ path, keyword, rule }: Violation, owner: string): string {
  return `${path.length === 0 ? owner : `${toPointer(path)} of ${owner}`} violates "${keyword}" at #${rule.slice(0, -keyword.length - 1)}`;
}

/** Returns the schema for a body of `contentType`, or undefined if the body need not be JSON. */
function findJsonSchema({ content }: DeclaredResponse, contentType: string): SchemaLocation | undefined {
  const getBaseMediaType = (mediaType: string): string => mediaType.split(";")[0].trim().toLowerCase();
  const essence = getBaseMediaType(contentType);
  const keys = [...content.keys()];
  const key =
    keys.find((mediaType) => mediaType.replaceAll(" ", "") === contentType.replaceAll(" ", "")) ??
    [essence, essence.replace(/\/.*/, "/*"), "*/*"].flatMap((range) =>
      keys.filter((mediaType) => getBaseMediaType(mediaType) === range),
    )[0];
  if (key !== undefined) return isJsonMediaType(essence) ? content.get(key) : undefined;
  return keys.every(isJsonMediaType) ? content.get(keys[0]) : undefined;
}

/** Returns the symptoms, or the error of a schema that cannot be compiled. */
function checkBody(
  document: ApiDocument,
  step: Step,
  declared: DeclaredResponse,
  isDefault: boolean,
  steps: readonly Step[],
): Symptom[] | Error {
  const { status, headers, text, body } = step.subject.response;
  const contentType = String(headers["content-type"] ?? "");
  const schema = findJsonSchema(declared, contentType);
  if (!schema || text === undefined || step.operation.method === "HEAD" || BODILESS_STATUSES.has(status)) return [];
  const node = document.compileSchema(schema, "response");
  if (node instanceof Error) return node;
  const kind = "schema-violation";
  if (body === undefined) {
    // A router or a proxy may send an error in its own format, and `default` usually describes only errors.
    const isExemptBody = isSuccess(status) ? isDefault && text === "" : !isJsonMediaType(contentType) || text === "";
    const description = `responds with ${status} and a body that is ${text === "" ? "empty" : "not JSON"}, where the document declares a schema`;
    return isExemptBody ? [] : [{ step, kind, cause: `${status} not JSON`, description }];
  }
  // A service may accept a value with an invalid format, such as a date, and return it unchanged.
  const isEchoedValue = ({ keyword, path }: Violation): boolean =>
    keyword === "format" &&
    steps.some(({ subject }) => hasMatchingLeaf(subject.args as Json, (leaf) => leaf === getValueAt(body, path)));
  return listViolations(node, body)
    .filter((violation) => !isEchoedValue(violation))
    .map((violation) => ({
      step,
      kind,
      cause: violation.rule,
      isShared: true,
      description: `responds with ${status}, and ${describeViolation(violation, "the body")}`,
    }));
}

function checkAcceptance(document: ApiDocument, step: Step): Symptom[] {
  const { args, response } = step.subject;
  const boundPaths = step.bindings.map(({ path }) => path);
  return listRequestViolations(document, step.operation, args, boundPaths).map((violation) => ({
    step,
    kind: "invalid-accepted",
    cause: violation.rule,
    description: `responds with ${response.status}, although ${describeViolation(violation, "the request")}`,
  }));
}

/** Returns the symptoms of `step`, which is one of `steps`, or the error of a schema that cannot be compiled. */
export function checkResponse(document: ApiDocument, step: Step, steps: readonly Step[]): Symptom[] | Error {
  const { args, response } = step.subject;
  const { status } = response;
  if (status >= 500) {
    const template = getMessageTemplate(getErrorText(response.text?.slice(0, ERROR_TEXT_LENGTH_MAX) ?? ""), args);
    return [
      { step, kind: "server-error", cause: `${status} ${template}`.trim(), description: `responds with ${status}` },
    ];
  }
  const { responses } = step.operation.getDetails();
  const specific = responses.get(String(status)) ?? responses.get(`${Math.floor(status / 100)}XX`);
  if (!specific && INFRASTRUCTURE_STATUSES.has(status)) return [];
  const declared = specific ?? responses.get("DEFAULT");
  // 202 promises only that the request will be processed, which may include validating it.
  const symptoms = isSuccess(status) && status !== 202 ? checkAcceptance(document, step) : [];
  if (!declared) {
    const description = `responds with ${status}, and the document declares only ${[...responses.keys()].join(", ")}`;
    return responses.size === 0
      ? symptoms
      : [...symptoms, { step, kind: "undeclared-status", cause: String(status), description }];
  }
  // Skip the remaining checks, because the response to an invalid request often contains the same invalid value.
  if (symptoms.length > 0) return symptoms;
  for (const [name, isRequired] of declared.headers) {
    if (isRequired && response.headers[name] === undefined)
      symptoms.push({
        step,
        kind: "schema-violation",
        cause: `${status} header ${name}`,
        description: `responds with ${status} and without the required header ${name}`,
      });
  }
  const bodySymptoms = checkBody(document, step, declared, !specific, steps);
  return bodySymptoms instanceof Error ? bodySymptoms : [...symptoms, ...bodySymptoms];
}
