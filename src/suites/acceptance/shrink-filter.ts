import { getRuleName, type Violation, type ViolationFinder } from "../../../oracles/acceptance/violations.ts";
import type { Json } from "../../core/json.ts";

function getViolationKey(violation: Violation): string {
  return violation.rule === "required" ? `${getRuleName(violation)} ${violation.key}` : getRuleName(violation);
}

/**
 * If `start` is valid, accepts only valid candidates. Otherwise accepts invalid candidates with no new rule violated
 * and no more violations.
 */
export function createViolationFilter(findViolations: ViolationFinder): (start: Json) => (candidate: Json) => boolean {
  return (start) => {
    const initialKeys = findViolations(start).map(getViolationKey);
    return (candidate) => {
      const violations = findViolations(candidate);
      if (violations.length === 0 || violations.length > initialKeys.length)
        return violations.length === initialKeys.length;
      return violations.every((violation) => initialKeys.includes(getViolationKey(violation)));
    };
  };
}
