/**
 * Maps a token's rejection reason to the failure categories that it satisfies. A call can be invalid in several ways,
 * and no specification defines which one a token must report.
 */
import { AUTHORIZATION_CATEGORIES, type FailureCategory } from "../../contracts/estamora/vector.ts";
import { getAddress, toInteger, type Value } from "../predicates/values.ts";
import { createInitialStateLookup } from "./initial-state.ts";
import type { Plan } from "./plan.ts";
import { getReadKey } from "./reads.ts";

export function getMatchingCategories(reason: FailureCategory, plan: Plan): FailureCategory[] {
  // A token only detects that the required signature is missing. The scenario determines whether another actor signed.
  const authorizationCategories: FailureCategory[] = [
    "unauthorized",
    plan.scenario.call.signers.length === 0 ? "missing_authorization" : "wrong_actor",
  ];
  const reportedCategories = AUTHORIZATION_CATEGORIES.includes(reason) ? authorizationCategories : [reason];
  const applicableCategories = isSignatureMissing(plan)
    ? [...authorizationCategories, ...getArgumentFailures(plan)]
    : getArgumentFailures(plan);
  return applicableCategories.includes(reportedCategories[0]) ? applicableCategories : reportedCategories;
}

function isSignatureMissing({ profile, method, args, scenario }: Plan): boolean {
  const unsignedArguments = [...args].filter(
    ([, value]) => !scenario.call.signers.includes(getAddress(value) as string),
  );
  return profile.authorization_rules.some(
    ({ methods, actor }) => methods.includes(method.id) && unsignedArguments.some(([name]) => name === actor.argument),
  );
}

/**
 * Infers failures from the arguments that have SEP-41 names. Returns only those that the profile declares for the
 * method.
 */
function getArgumentFailures({ profile, method, args, scenario }: Plan): FailureCategory[] {
  const getArgument = (name: string): Value => args.get(name) ?? null;
  const getInitialEntry = createInitialStateLookup(scenario);
  const amount = toInteger(getArgument("amount")) ?? 0n;
  const balance = getInitialEntry(getReadKey("balance", [getArgument("from")]));
  const allowance = getInitialEntry(getReadKey("allowance", [getArgument("from"), getArgument("spender")]));
  const expiry = toInteger(getArgument("live_until_ledger")) ?? Number.POSITIVE_INFINITY;
  const isApplicable: Partial<Record<FailureCategory, boolean>> = {
    invalid_amount: amount < 0n,
    insufficient_balance: balance.amount < amount,
    insufficient_allowance: allowance.amount < amount,
    invalid_argument: amount !== 0n && expiry < scenario.ledger.sequence,
  };
  const declared = profile.failures.filter(({ methods }) => methods.includes(method.id));
  const applicableCategories = declared.map(({ category }) => category).filter((category) => isApplicable[category]);
  const isExpiry =
    applicableCategories.includes("invalid_argument") ||
    (applicableCategories.includes("insufficient_allowance") && allowance.isExpired);
  return isExpiry ? [...applicableCategories, "expired"] : applicableCategories;
}
