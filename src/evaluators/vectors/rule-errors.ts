/** Error messages for the vector and profile rules that their schemas do not express. */
import type { Path } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import { truncateString } from "../predicates/messages.ts";

// Stryker disable all: wording: this file only formats messages
function quoteString(value: string): string {
  return JSON.stringify(truncateString(value));
}

function formatChoices(declaredNames: Iterable<string>): string {
  return [...declaredNames].slice(0, 20).map(truncateString).join(", ") || "none";
}

const RULE_MESSAGES = {
  undeclaredName: (entityType: string, name: string, declaredNames: Iterable<string>) =>
    `${quoteString(name)} is not a declared ${entityType} (declared: ${formatChoices(declaredNames)})`,
  duplicateName: (name: string | number) => `${quoteString(String(name))} is declared twice`,
  profileMismatch: (expected: string) => `must be ${quoteString(expected)} to run under this profile`,
  missingInput: (name: string) => `lacks the argument ${name}`,
  computedInput: () => "an argument must be a literal, an actor or another input",
  typeMismatch: (type: string) => `must give a value of the type ${type}`,
  beforeEpoch: () => "must not be before 1970",
  u32Overflow: () => "must fit u32",
  requiredAndForbidden: (event: string) => `the event ${event} is both required and forbidden`,
  wildcardFailure: () => 'a vector of the profile "*" must have failure_category instead of failure',
  bundleCategory: () => "a vector in a bundle must have failure instead of failure_category",
  literalAddress: () => "an address must be an actor, not a literal",
  voidReturn: () => "must be left out, because the method returns nothing",
  entryCount: (min: number, max: number) => `must have ${min === max ? min : `${min} to ${max}`} entries, as declared`,
  resultCount: (readCount: number) => `must have one answer for each of the ${readCount} reads`,
  emptyCoverage: () => "exact coverage must list an argument",
  invertedCardinality: () => "min must not be above max",
  forbiddenMinimum: () => "must be 0 for a forbidden event",
  selfOrdering: () => "an event cannot be ordered against itself",
  failureList: () => "must name a failure in a failure rule, and none in a success rule",
};

export function createRuleError<Rule extends keyof typeof RULE_MESSAGES>(
  path: Path,
  rule: Rule,
  ...messageArgs: Parameters<(typeof RULE_MESSAGES)[Rule]>
): ValidationError {
  return { path, reason: (RULE_MESSAGES[rule] as (...args: unknown[]) => string)(...messageArgs) };
}
