/** Call categories, which provide a vector's id, title and rationale. The first matching category is used. */
import {
  type AllowanceEntry,
  type FailureId,
  findAllowanceEntry,
  getAllowance,
  getBalance,
} from "../../../oracles/estamora/token.ts";
import type { Execution } from "./scenario.ts";

export interface CallCategory {
  /** Appended to the method name in a vector's id. */
  readonly slug: string;
  /** Appended to the method name in a vector's title. */
  readonly phrase: string;
  readonly rationale: string;
  readonly isBoundary: boolean;
}

/** The properties that distinguish categories. For a read, `amount` is the return value. */
interface CallProperties {
  readonly method: string;
  readonly failure?: FailureId;
  readonly amount?: bigint;
  readonly ledger: number;
  /** The balance that the call debits. */
  readonly balance?: bigint;
  /** The allowance that the call spends. */
  readonly allowance?: bigint;
  /** The allowance entry that the call spends, reads or replaces. */
  readonly grant?: AllowanceEntry;
  readonly liveUntil?: number;
  readonly isSelfTransfer: boolean;
}

type CategoryMatcher = CallCategory & { matchesCall(properties: CallProperties): boolean };

const defineCategory = (
  slug: string,
  phrase: string,
  matchesCall: CategoryMatcher["matchesCall"],
  rationale: string,
): CategoryMatcher => ({
  slug,
  phrase,
  matchesCall,
  rationale,
  isBoundary: false,
});
const defineBoundaryCategory = (...args: Parameters<typeof defineCategory>): CategoryMatcher => ({
  ...defineCategory(...args),
  isBoundary: true,
});

const isAllowanceExpired = ({ grant, ledger }: CallProperties): boolean => (grant?.liveUntil ?? ledger) < ledger;
const exceedsBoundByOne = (amount?: bigint, bound?: bigint): boolean => bound !== undefined && amount === bound + 1n;

const FAILURE_CATEGORIES: Readonly<Record<FailureId, readonly CategoryMatcher[]>> = {
  "missing-authorization": [
    defineCategory(
      "without-signature-fails",
      "with no signature is refused",
      () => true,
      "A token that asks for no signature lets anyone act for any account.",
    ),
  ],
  "wrong-actor": [
    defineCategory(
      "by-wrong-signer-fails",
      "signed by someone else is refused",
      () => true,
      "It is not enough that somebody signs: the signature must be that of the account in whose name the call is made.",
    ),
  ],
  "invalid-amount": [
    defineBoundaryCategory(
      "of-minus-one-fails",
      "of -1 is refused",
      ({ amount }) => amount === -1n,
      "Amounts are signed, and -1 is the closest to zero of those that must be refused.",
    ),
    defineCategory(
      "of-negative-amount-fails",
      "of a negative amount is refused",
      () => true,
      "Amounts are signed, and a negative one passes every check against a balance or an allowance.",
    ),
  ],
  "invalid-live-until-ledger": [
    defineBoundaryCategory(
      "until-last-ledger-fails",
      "that expired one ledger ago is refused",
      ({ liveUntil, ledger }) => liveUntil === ledger - 1,
      "The previous ledger is the latest expiry at which a grant could never be used.",
    ),
    defineCategory(
      "until-past-ledger-fails",
      "that has already expired is refused",
      () => true,
      "A grant that can never be used must be refused, not recorded as if it could.",
    ),
  ],
  "insufficient-allowance": [
    defineBoundaryCategory(
      "on-lapsed-allowance-fails",
      "on a lapsed allowance is refused",
      isAllowanceExpired,
      "An allowance counts as zero from the ledger after its last, whatever amount is still recorded.",
    ),
    defineCategory(
      "without-allowance-fails",
      "without an allowance is refused",
      ({ grant }) => grant === undefined,
      "Only an allowance from this holder to this spender permits spending, even where the two are the same.",
    ),
    defineBoundaryCategory(
      "one-past-allowance-fails",
      "of one more than the allowance is refused",
      ({ amount, allowance }) => exceedsBoundByOne(amount, allowance),
      "One unit past the allowance is the least overspend, and the one that an inexact check lets through.",
    ),
    defineCategory(
      "beyond-allowance-fails",
      "of more than the allowance is refused",
      () => true,
      "The allowance is all that protects a holder's balance from a spender.",
    ),
  ],
  "insufficient-balance": [
    defineBoundaryCategory(
      "one-past-balance-fails",
      "of one more than the balance is refused",
      ({ amount, balance }) => exceedsBoundByOne(amount, balance),
      "One unit past the balance is the least overdraft, and the one that an inexact check lets through.",
    ),
    defineCategory(
      "beyond-balance-fails",
      "of more than the balance is refused",
      () => true,
      "A token that allows an overdraft lets an account spend funds that do not exist.",
    ),
  ],
};

const LARGE_AMOUNT_RATIONALE =
  "Amounts are 128-bit integers, and a token that holds them in a double or in 64 bits changes the larger ones.";
const isLargeAmount = ({ amount = 0n }: CallProperties): boolean => amount >= 2n ** 53n;
const isLastLedger = ({ grant, ledger, method }: CallProperties): boolean =>
  method !== "approve" && grant?.liveUntil === ledger;
const LAST_LEDGER_RATIONALE = "An allowance is usable up to and including its live_until_ledger.";

const MUTATION_CATEGORIES: readonly CategoryMatcher[] = [
  defineBoundaryCategory(
    "of-zero-succeeds",
    "of zero succeeds",
    ({ amount }) => amount === 0n,
    "Zero is a valid amount: the call succeeds and emits its event like any other.",
  ),
  defineBoundaryCategory(
    "to-self-keeps-balance",
    "to the holder's own account changes no balance",
    ({ isSelfTransfer }) => isSelfTransfer,
    "A token that reads both balances before it writes either creates or destroys funds when they are the same balance.",
  ),
  defineBoundaryCategory(
    "of-large-amount-is-exact",
    "of a large amount is exact",
    isLargeAmount,
    LARGE_AMOUNT_RATIONALE,
  ),
  defineBoundaryCategory(
    "on-last-ledger-succeeds",
    "on the allowance's last ledger succeeds",
    isLastLedger,
    LAST_LEDGER_RATIONALE,
  ),
  defineBoundaryCategory(
    "until-this-ledger-succeeds",
    "that expires on the current ledger succeeds",
    ({ liveUntil, ledger }) => liveUntil === ledger,
    LAST_LEDGER_RATIONALE,
  ),
  defineBoundaryCategory(
    "of-whole-allowance-succeeds",
    "of the whole allowance succeeds",
    ({ amount, allowance }) => amount === allowance,
    "A spender may use an allowance to its last unit, after which none of it remains.",
  ),
  defineBoundaryCategory(
    "of-whole-balance-succeeds",
    "of the whole balance succeeds",
    ({ amount, balance }) => amount === balance,
    "A balance can be spent to its last unit, after which it reads as zero.",
  ),
  defineCategory(
    "replaces-allowance",
    "replaces the earlier allowance",
    ({ method, grant }) => method === "approve" && grant !== undefined,
    "An approval sets the allowance; a token that adds to the earlier one grants more than the holder signed for.",
  ),
  defineCategory(
    "has-exact-effect",
    "changes the state by exactly its amount",
    () => true,
    "Balances, allowances and the event must all agree with the amount in the call, or holders and indexers are misled.",
  ),
];

const READ_CATEGORIES: readonly CategoryMatcher[] = [
  defineCategory(
    "changes-nothing",
    "needs no signature and changes nothing",
    ({ amount }) => amount === undefined,
    "Clients read metadata freely, so the read must work unsigned and leave no trace.",
  ),
  defineBoundaryCategory(
    "after-expiry-is-zero",
    "reads as zero after its last ledger",
    isAllowanceExpired,
    "A lapsed allowance cannot be spent, so reporting its amount misleads the spender.",
  ),
  defineBoundaryCategory(
    "on-last-ledger-is-reported",
    "is still reported on its last ledger",
    isLastLedger,
    LAST_LEDGER_RATIONALE,
  ),
  defineBoundaryCategory(
    "of-nothing-is-zero",
    "reads as zero where there is none",
    ({ amount }) => amount === 0n,
    "Having none is not an error, and what others have must not be reported in its place.",
  ),
  defineBoundaryCategory(
    "of-large-amount-is-exact",
    "reports a large amount exactly",
    isLargeAmount,
    LARGE_AMOUNT_RATIONALE,
  ),
  defineCategory(
    "is-reported",
    "reports the amount on record",
    () => true,
    "Every other check of a token's state relies on this read being exact.",
  ),
];

function getCallProperties({ call, before, effect }: Execution): CallProperties {
  const { method } = call;
  const hasPair =
    method === "allowance" || method === "approve" || method === "transfer-from" || method === "burn-from";
  const spendsAllowance = method === "transfer-from" || method === "burn-from";
  const debitsBalance = spendsAllowance || method === "transfer" || method === "burn";
  return {
    method,
    failure: effect.kind === "refused" ? effect.failures[0] : undefined,
    amount:
      debitsBalance || method === "approve" ? call.amount : effect.kind === "accepted" ? effect.returns : undefined,
    ledger: before.ledger,
    balance: debitsBalance ? getBalance(before, call.from) : undefined,
    allowance: spendsAllowance ? getAllowance(before, call.from, call.spender) : undefined,
    grant: hasPair ? findAllowanceEntry(before, call.from, call.spender) : undefined,
    liveUntil: method === "approve" ? call.liveUntil : undefined,
    isSelfTransfer: "to" in call && call.to === call.from,
  };
}

export function classifyExecution(execution: Execution): CallCategory {
  const properties = getCallProperties(execution);
  const hasEvent = execution.effect.kind === "accepted" && execution.effect.event !== undefined;
  const categories = properties.failure
    ? FAILURE_CATEGORIES[properties.failure]
    : hasEvent
      ? MUTATION_CATEGORIES
      : READ_CATEGORIES;
  // The last category of each array matches every call.
  return categories.find(({ matchesCall }) => matchesCall(properties)) as CallCategory;
}

export const BOUNDARY_SLUGS = [
  ...new Set(
    [...Object.values(FAILURE_CATEGORIES).flat(), ...MUTATION_CATEGORIES, ...READ_CATEGORIES]
      .filter(({ isBoundary }) => isBoundary)
      .map(({ slug }) => slug),
  ),
];
