/** Checks that the token implements the profile's methods and that its reads return their declared types. */
import { formatType, isSep41, type Method } from "../../../contracts/estamora/profile.ts";
import {
  type InvocationResult,
  predatesMuxedAddresses,
  type Signature,
  type TokenInterface,
} from "../../../contracts/estamora/token.ts";
import { fromTaggedValue } from "../../predicates/values.ts";
import { coerceValue, isIntegerType } from "../arguments.ts";
import { type Check, createCheck } from "../checks.ts";
import type { Read } from "../reads.ts";
import type { VectorRun } from "../vector-run.ts";

/** The type of a dynamically typed value. It matches any other type. */
const ANY_TYPE = "val";

export function checkInterface({ plan, transcript }: VectorRun): Check[] {
  const allowsPlainAddress = isSep41(plan.profile) && predatesMuxedAddresses(transcript);
  const signatures = plan.profile.methods.map((method) =>
    checkSignature(method, transcript.interface, allowsPlainAddress),
  );
  const infallibleReads = plan.reads.getReads().filter(({ method }) => isInfallibleIntegerRead(method));
  return signatures.concat(
    infallibleReads.map((read) => checkRead(read, transcript.before[read.index], transcript.after[read.index])),
  );
}

function matchesSignature(expected: Signature, observed: Signature, allowsPlainAddress: boolean): boolean {
  const matchesType = (type: string, expectedType: string): boolean => type === expectedType || type === ANY_TYPE;
  const matchesParameter = (type: string, index: number): boolean =>
    matchesType(type, expected.args[index]) ||
    (allowsPlainAddress && type === "address" && expected.args[index] === "muxed_address");
  return (
    observed.args.length === expected.args.length &&
    observed.args.every(matchesParameter) &&
    matchesType(observed.returns, expected.returns)
  );
}

function checkSignature(method: Method, tokenInterface: TokenInterface, allowsPlainAddress: boolean): Check {
  const name = { dimension: "interface", id: method.id, symptom: "interface", topic: method.id } as const;
  const observed = Object.hasOwn(tokenInterface, method.name) ? tokenInterface[method.name] : undefined;
  const declared = { args: method.args.map(({ type }) => formatType(type)), returns: formatType(method.returns.type) };
  const expected = method.requirement === "forbidden" ? undefined : declared;
  const isSatisfied =
    observed === undefined
      ? method.requirement !== "required"
      : expected !== undefined && matchesSignature(expected, observed, allowsPlainAddress);
  return createCheck(name, isSatisfied, { kind: "signature", expected, observed });
}

/**
 * Returns true for a required method that returns an integer and declares no failure. Sums and deltas depend on these
 * reads.
 */
function isInfallibleIntegerRead(method: Method): boolean {
  const returnsInteger = isIntegerType(formatType(method.returns.type));
  return method.requirement === "required" && method.failures.length === 0 && returnsInteger;
}

/** Without this check, a token that rejects `balance` would make every vector undecided instead of failing one. */
function checkRead({ method, key }: Read, before: InvocationResult, after: InvocationResult): Check {
  const type = formatType(method.returns.type);
  const name = { dimension: "interface", id: `answers/${key}`, symptom: "read", topic: method.id } as const;
  const isInvalidResult = (result: InvocationResult): boolean =>
    result.kind === "refused" || coerceValue(fromTaggedValue(result.value), type) === undefined;
  const result = isInvalidResult(before) ? before : after;
  return createCheck(name, !isInvalidResult(result), { kind: "type", type, result });
}
