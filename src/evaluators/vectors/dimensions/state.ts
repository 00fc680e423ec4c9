/** Checks the token's initial state and the vector's assertions. */
import { compareValues } from "../../predicates/values.ts";
import { type Check, createCheck } from "../checks.ts";
import { createInitialStateLookup } from "../initial-state.ts";
import type { VectorRun } from "../vector-run.ts";

const dimension = "state";

export function checkState(vectorRun: VectorRun): Check[] {
  const assertions = vectorRun.plan.vector.expected.state_assertions.map(({ id, predicate }) =>
    vectorRun.checkPredicate({ dimension, id, symptom: "state" }, predicate),
  );
  return checkInitialState(vectorRun).concat(assertions);
}

/**
 * Without this check, a read that is incorrect before the call would be attributed to the method that the vector calls.
 */
function checkInitialState({ plan, environment }: VectorRun): Check[] {
  const getInitialEntry = createInitialStateLookup(plan.scenario);
  return plan.reads.getReads().flatMap(({ method: { id: topic, name: methodName }, args, key }) => {
    const observed = environment.before.read(methodName, args);
    if (observed === undefined || (topic !== "balance" && topic !== "allowance")) return [];
    const expected = getInitialEntry(key).amount;
    const name = { dimension, id: `opening/${key}`, symptom: "read", topic } as const;
    return [createCheck(name, compareValues(expected, observed) === "equal", { kind: "value", expected, observed })];
  });
}

/** Checks the vector's top-level `assertions`, each under the dimension in its `category`. */
export function checkAssertions(vectorRun: VectorRun): Check[] {
  return vectorRun.plan.vector.assertions.map(({ id, category, predicate }) =>
    vectorRun.checkPredicate({ dimension: category, id, symptom: "assertion", topic: category }, predicate),
  );
}
