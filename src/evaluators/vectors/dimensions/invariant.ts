/** Checks the invariants that are in scope, referenced by the vector, or referenced by an applicable rule. */
import { createSum } from "../../../contracts/estamora/builders.ts";
import type { Predicate } from "../../../contracts/estamora/expressions.ts";
import { type Behavior, getEntryById, type Invariant } from "../../../contracts/estamora/profile.ts";
import { WILDCARD } from "../../../contracts/estamora/vector.ts";
import { type Check, type CheckName, createErrorCheck } from "../checks.ts";
import type { VectorRun } from "../vector-run.ts";

const dimension = "invariant";

export function checkInvariants(vectorRun: VectorRun, rules: readonly Behavior[]): Check[] {
  const { profile, vector } = vectorRun.plan;
  const outcome = vectorRun.isAccepted ? "success" : "failure";
  const inScope = profile.invariants.filter(
    ({ scope }) =>
      scope.outcomes.includes(outcome) && scope.methods.some((id) => id === WILDCARD || id === vector.method),
  );
  const ids = [
    ...inScope.map(({ id }) => id),
    ...vector.expected.invariants,
    ...rules.flatMap((rule) => rule.invariants),
  ];
  return [...new Set(ids)].flatMap((id) => {
    const invariant = getEntryById(profile.invariants, id);
    const checks = checkInvariant(vectorRun, invariant);
    return invariant.severity === "warning" ? checks.map(toWarning) : checks;
  });
}

function toWarning(check: Check): Check {
  return check.status === "failed" ? { ...check, status: "warning" } : check;
}

function checkInvariant(vectorRun: VectorRun, invariant: Invariant): Check[] {
  const name: CheckName = { dimension, id: invariant.id, symptom: "state" };
  switch (invariant.kind) {
    case "conservation":
      return [vectorRun.checkPredicate(name, { kind: "unchanged", target: createSum(invariant.resource) })];
    case "monotonic": {
      const direction = invariant.direction === "non_increasing" ? "increase" : "decrease";
      const predicate: Predicate = { kind: "delta", target: createSum(invariant.resource), direction };
      return [vectorRun.checkPredicate(name, { kind: "not", predicate })];
    }
    case "bounds": {
      const { environment } = vectorRun;
      const members = environment.after.members(invariant.resource);
      if (members === undefined)
        return [createErrorCheck(name, { code: "failed-set", offendingValue: invariant.resource })];
      return members.map((member, index) =>
        vectorRun.checkPredicate({ ...name, id: `${name.id}/${index}` }, invariant.predicate, {
          ...environment,
          member,
        }),
      );
    }
    case "predicate":
      return [vectorRun.checkPredicate(name, invariant.predicate)];
    case "state_unchanged":
      return vectorRun.checkSnapshot(dimension, invariant.id);
    case "authorization_blocks_mutation":
      return vectorRun.isAccepted ? [] : vectorRun.checkSnapshot(dimension, invariant.id);
  }
}
