/** Reference model of the failure categories that a token's rejection reason satisfies. */
import type { FailureCategory } from "../../../src/contracts/estamora/vector.ts";
import { toInteger } from "../values.ts";
import type { ScenarioModel } from "./scenario.ts";

const SIGNATURE_REASONS: readonly FailureCategory[] = ["unauthorized", "missing_authorization", "wrong_actor"];

export function getArgumentAddress({ args }: ScenarioModel, name: string | undefined): string | undefined {
  const value = args.get(name as string);
  return value?.type === "address" ? value.text : undefined;
}

/** Returns the initial balance of `from`, or its initial allowance for `spender`. An expired allowance is 0. */
export function getInitialAmount(
  { vector: { fixtures } }: ScenarioModel,
  ...addresses: (string | undefined)[]
): bigint {
  const [from, spender] = addresses;
  if (addresses.length === 1) return BigInt(new Map(Object.entries(fixtures.balances)).get(from as string) ?? 0);
  const entry = fixtures.allowances.findLast((item) => item.from === from && item.spender === spender);
  return entry && (entry.live_until_ledger ?? Infinity) >= fixtures.ledger.sequence ? BigInt(entry.amount) : 0n;
}

/** Returns the failure categories that apply to the call's arguments. Authorization categories are excluded. */
function listArgumentFailures(model: ScenarioModel): FailureCategory[] {
  const { args, profile, method, vector } = model;
  const { allowances, ledger } = vector.fixtures;
  const [amount = 0n, expiry] = ["amount", "live_until_ledger"].map((name) =>
    toInteger(args.get(name) ?? { type: "absent" }),
  );
  const [from, spender] = ["from", "spender"].map((name) => getArgumentAddress(model, name));
  const entry = allowances.findLast((item) => item.from === from && item.spender === spender);
  const categories: FailureCategory[] = [];
  const addDeclaredCategory = (category: FailureCategory, isTrue: boolean, isExpiry = false): void => {
    if (isTrue && profile.failures.some((item) => item.category === category && item.methods.includes(method.id)))
      categories.push(category, ...(isExpiry ? (["expired"] as const) : []));
  };
  addDeclaredCategory("invalid_amount", amount < 0n);
  addDeclaredCategory("insufficient_balance", amount > getInitialAmount(model, from));
  addDeclaredCategory(
    "insufficient_allowance",
    amount > getInitialAmount(model, from, spender),
    (entry?.live_until_ledger ?? Infinity) < ledger.sequence,
  );
  addDeclaredCategory("invalid_argument", amount !== 0n && expiry !== undefined && expiry < ledger.sequence, true);
  return categories;
}

/** Returns every failure category that applies to the call if `reason` is one of them, and otherwise only `reason`. */
export function listReasonCategories(model: ScenarioModel, reason: FailureCategory): FailureCategory[] {
  const { profile, method, args, signers } = model;
  const signatureCategories: FailureCategory[] = [
    "unauthorized",
    signers.length > 0 ? "wrong_actor" : "missing_authorization",
  ];
  const lacksSignature = profile.authorization_rules.some(
    ({ methods, actor: { argument } }) =>
      methods.includes(method.id) &&
      args.has(argument as string) &&
      !signers.some((name) => name === getArgumentAddress(model, argument)),
  );
  const trueCategories = [...listArgumentFailures(model), ...(lacksSignature ? signatureCategories : [])];
  if (SIGNATURE_REASONS.includes(reason)) return lacksSignature ? trueCategories : signatureCategories;
  return trueCategories.includes(reason) ? trueCategories : [reason];
}
