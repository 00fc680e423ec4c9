/**
 * One token bug can appear in several methods and as several failure kinds. Each failure is reduced to the simplest
 * call that also fails.
 */
import {
  executeScenario,
  getFinalState,
  type Method,
  type Scenario,
} from "../../../generators/estamora/vectors/scenario.ts";
import { isI128 } from "../../../oracles/estamora/values.ts";
import type { Vector } from "../../contracts/estamora/vector.ts";
import { getMagnitude } from "../../core/numbers.ts";
import type { Experiment } from "../../core/suite.ts";
import type { Failure } from "../../core/verdict.ts";
import { buildVector, extractScenario } from "./shrink/codec.ts";
import { replaceMethod, rescaleAmounts } from "./shrink/passes.ts";

interface Occurrence {
  readonly scenario: Scenario;
  readonly failure: Failure;
}

type Reduction = Experiment<Vector, Occurrence | undefined>;

/** For each method, the simpler methods that are likely to share its code. */
export const SIMPLER_METHODS: Readonly<Partial<Record<Method, readonly Method[]>>> = {
  "transfer-from": ["transfer"],
  burn: ["transfer"],
  "burn-from": ["transfer", "burn", "transfer-from"],
};

/** These failure kinds are too expensive to reproduce. */
const EXECUTION_FAILURES = ["hang", "crash"];

function* tryScenario(scenario: Scenario): Reduction {
  const vector = buildVector(scenario);
  const verdict = vector && (yield vector);
  return verdict?.kind === "fail" ? { scenario, failure: verdict } : undefined;
}

/** Near the i128 limit, an incorrect result can cause an overflow, which would be classified as a different bug. */
function* trySmallAmounts({ scenario }: Occurrence): Reduction {
  const { args, balances, allowances } = scenario;
  const amount = getMagnitude(BigInt(args.amount ?? 0));
  const amounts = ["0", ...Object.values(balances), ...allowances.map((entry) => entry.amount)];
  if (amounts.every((item) => isI128(BigInt(item) + amount))) return undefined;
  const expectedFailure = buildVector(scenario)?.expected.failure;
  for (const rescaled of rescaleAmounts({ ...scenario, balances: {} }, [1n, -1n])) {
    const occurrence =
      buildVector(rescaled)?.expected.failure === expectedFailure ? yield* tryScenario(rescaled) : undefined;
    if (occurrence) return occurrence;
  }
  return undefined;
}

/** A state that is read incorrectly after a call is also read incorrectly when it is seeded. */
function* tryReadCall({ scenario, failure }: Occurrence): Reduction {
  const execution = failure.failure === "wrong-state" ? executeScenario(scenario) : undefined;
  if (!execution) return undefined;
  const occurrence = yield* tryScenario({ ...getFinalState(execution), method: "decimals", args: {}, signers: [] });
  return occurrence?.failure.failure === "wrong-read" && occurrence.failure.cause !== "decimals"
    ? occurrence
    : undefined;
}

function* trySimplerMethod({ scenario, failure: { failure, cause } }: Occurrence): Reduction {
  // Each method performs its own authorization check, so authorization failures are not merged.
  if (failure === "wrong-authorization" || !cause.includes(scenario.method)) return undefined;
  for (const method of SIMPLER_METHODS[scenario.method] ?? []) {
    const occurrence = yield* tryScenario(replaceMethod(scenario, method));
    if (occurrence?.failure.failure === failure && occurrence.failure.cause === cause.replace(scenario.method, method))
      return occurrence;
  }
  return undefined;
}

export function* diagnoseVector(vector: Vector, failure: Failure): Experiment<Vector> {
  if (EXECUTION_FAILURES.includes(failure.failure)) return failure.cause;
  const scenario = extractScenario(vector);
  let rootFailure = failure;
  if (scenario) {
    let occurrence: Occurrence = { scenario, failure };
    for (const reproduceFailure of [trySmallAmounts, tryReadCall, trySimplerMethod])
      occurrence = (yield* reproduceFailure(occurrence)) ?? occurrence;
    rootFailure = occurrence.failure;
  }
  return `=${[rootFailure.failure, rootFailure.cause].filter(Boolean).join(": ")}`;
}
