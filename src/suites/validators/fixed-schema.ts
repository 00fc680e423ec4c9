/**
 * Support for a validator that implements only the schema of `--schema`, such as hand-written or generated code. It
 * ignores the schema of a case, so a case with a simplified schema would be a false alarm.
 */
import type { CaseOracle } from "../../../oracles/json-schema/case-oracle.ts";
import { breaches } from "../../../oracles/json-schema/validate.ts";
import { isJsonEqual } from "../../../oracles/json-schema/values.ts";
import type { ValidatorCase } from "../../contracts/validators.ts";
import type { Json } from "../../core/json.ts";
import type { Experiment, SupportProbe } from "../../core/suite.ts";
import type { Failure } from "../../core/verdict.ts";

/**
 * A subject that uses the case's schema passes both cases. A subject that ignores it returns the same output for both.
 */
const PROBE_CASES: readonly ValidatorCase[] = [
  { schema: { type: "string" }, instance: "" },
  { schema: { type: "null" }, instance: "" },
];

export function createFixedSchemaProbe(schema: Json): SupportProbe<ValidatorCase> {
  return { cases: PROBE_CASES, supportsCase: (input) => input.schema === schema || isJsonEqual(input.schema, schema) };
}

/** Runs `experiment`, which varies the schema, unless the subject supports only one schema. */
export function* diagnoseFixedSchemaFailure(
  oracle: CaseOracle,
  input: ValidatorCase,
  failure: Failure,
  experiment: Experiment<ValidatorCase>,
): Experiment<ValidatorCase> {
  if ((yield PROBE_CASES[0]) !== undefined) return yield* experiment;
  if (failure.failure !== "wrong-value") return failure.cause;
  if (oracle.computeExpected(input)) return "a valid instance";
  const [violation] = breaches(oracle.getSchemaNode(input.schema), input.instance);
  return violation ? `${violation.keyword} at #${violation.node.pointer}` : "format";
}
