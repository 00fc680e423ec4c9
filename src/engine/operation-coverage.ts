/** Decides which operations of an HTTP API a run has tested, from the statuses of their responses. */
import type { AnySuite } from "../core/suite.ts";
import type { Counts, SearchStats } from "./stats.ts";

/** Matches the statuses of a request that was rejected before it reached the operation's handler. */
const REJECTION_STATUS = /^(?:40[0135-7]|41[1345]|42[29]|431)$/;
const LISTED_OPERATIONS_MAX = 8;

/** Returns a note if no request of an operation succeeded. A not-found response or a server error counts as tested. */
export function describeOperation(
  statuses: Readonly<Counts>,
): { readonly remark: string; readonly isTested: boolean } | undefined {
  const codes = Object.keys(statuses);
  if (codes.length === 0) return { remark: "never sent", isTested: false };
  if (codes.some((code) => code < "400")) return undefined;
  // A router may respond with 404 to an unusual path before it authenticates the request.
  const isUnauthenticated = codes.some((code) => /^40[137]$/.test(code));
  if (codes.every((code) => REJECTION_STATUS.test(code) || (isUnauthenticated && code === "404")))
    return { remark: `never past ${isUnauthenticated ? "authentication" : "validation"}`, isTested: false };
  return { remark: "never succeeded", isTested: true };
}

/**
 * Describes the untested operations, as a clause that follows the subject's name. Returns undefined if enough were
 * tested.
 */
export function describeUntestedOperations(operations: Readonly<Record<string, Counts>>): string | undefined {
  const entries = Object.entries(operations).map(([name, statuses]) => ({ name, ...describeOperation(statuses) }));
  const untested = entries.filter(({ isTested }) => isTested === false);
  if (untested.length === 0)
    return entries.every(({ remark }) => remark)
      ? "answered no request with success. Check the path of its URL"
      : undefined;
  const listed = untested.slice(0, LISTED_OPERATIONS_MAX).map(({ name, remark }) => `${name} (${remark})`);
  const names = [...listed, ...(untested.length > listed.length ? ["..."] : [])].join(", ");
  return `was not tested on ${untested.length} of ${entries.length} operations: ${names}. Pass credentials with --header, run longer, or exclude them with --operation '!PATTERN'`;
}

/** Returns one message for each of the first few operations for which no request could be generated. */
export function listOperationProblems({ operations }: AnySuite, { subjects }: SearchStats): string[] {
  const unsentNames = (operations?.names ?? []).filter((name) =>
    Object.values(subjects).every((stats) => !stats.operations?.[name]),
  );
  return unsentNames.slice(0, 4 * LISTED_OPERATIONS_MAX).flatMap((name) => {
    const problem = operations?.getProblem(name);
    return problem === undefined ? [] : `${name} has no request: ${problem}`;
  });
}
