/** Checks that a created resource can be read, and that a deleted resource cannot. */
import { getValueAt, isObject, type Json, listNodes } from "../../src/core/json.ts";
import { isJsonEqual } from "../json-schema/values.ts";
import {
  isReadOnlyMethod,
  isSuccess,
  listTemplateVariables,
  normalizeTemplate,
  TEMPLATE_VARIABLE,
} from "./operation.ts";
import type { Symptom } from "./response-checks.ts";
import type { Step } from "./transcript.ts";

const DELETION_MARKER = /delet|archiv|cancel|trash|inactiv|terminat|revok|remov|disabl/i;

/** Returns the step that created the resource at the path of `step`, if that path ends in its identifier. */
function findCreation({ operation, bindings }: Step): Step | undefined {
  if (!normalizeTemplate(operation.template).endsWith("/{}")) return undefined;
  const name = listTemplateVariables(operation.template).at(-1);
  return bindings.find(({ path, isIdentifier }) => isIdentifier && path[0] === "path" && path[1] === name)?.producer;
}

function getResourcePath({ operation, subject }: Step): string {
  return operation.template.replace(TEMPLATE_VARIABLE, (_, name) => String(subject.args.path?.[name]));
}

/**
 * Returns true if the headers, cookies and query of `read` agree with `write`. A different tenant, version or filter
 * may select a different resource.
 */
function hasSameScope(read: Step, write: Step): boolean {
  const getScope = ({ subject }: Step, location: "header" | "cookie"): Json => subject.args[location] ?? {};
  return (
    (isJsonEqual(getScope(read, "header"), getScope(write, "header")) ||
      Object.keys(getScope(read, "header") as object).length === 0) &&
    (["query", "cookie"] as const).every((location) =>
      Object.entries(read.subject.args[location] ?? {}).every(([name, value]) =>
        isJsonEqual(value, getValueAt(write.subject.args as Json, [location, name]) ?? null),
      ),
    )
  );
}

/** Returns true if `body` marks the resource as deleted and `createdBody` does not. */
function isTombstone(body: Json | undefined, createdBody: Json | undefined): boolean {
  return (
    isObject(body) &&
    listNodes(body).some(({ path, value }) => {
      if (typeof value === "object" || value === getValueAt(createdBody ?? null, path)) return false;
      const key = String(path.at(-1));
      return DELETION_MARKER.test(`${key} ${value}`) || /^(?:is_?)?(?:active|enabled)$|^stat(?:e|us)$/i.test(key);
    })
  );
}

export function checkLifecycle(step: Step, steps: readonly Step[]): Symptom[] {
  const creation = step.operation.method === "GET" ? findCreation(step) : undefined;
  if (!creation || ![200, 201].includes(creation.subject.response.status)) return [];
  // Any other request may have renamed, evicted or restored the resource.
  const writes = steps.filter(
    ({ index, operation, subject }) =>
      index > creation.index &&
      index < step.index &&
      !isReadOnlyMethod(operation.method) &&
      (subject.response.status < 400 || subject.response.status >= 500),
  );
  const { status, body } = step.subject.response;
  if (writes.length === 0 && (status === 404 || status === 410) && hasSameScope(step, creation)) {
    const description = `responds with ${status} for the resource that ${creation.operation.name} created`;
    return [{ step, kind: "created-not-found", cause: creation.operation.name, description }];
  }
  const deletion = writes.at(-1);
  const isDeleted =
    deletion?.operation.method === "DELETE" &&
    [200, 204].includes(deletion.subject.response.status) &&
    getResourcePath(deletion) === getResourcePath(step) &&
    // Arguments such as `dryRun` may change what a deletion does.
    Object.keys(deletion.subject.args.query ?? {}).length === 0 &&
    deletion.subject.args.body === undefined &&
    hasSameScope(step, deletion);
  if (!isDeleted || !isSuccess(status) || isTombstone(body, creation.subject.response.body)) return [];
  return [
    {
      step,
      kind: "deleted-still-found",
      cause: "",
      description: `responds with ${status} after ${deletion.operation.name} succeeded`,
    },
  ];
}
