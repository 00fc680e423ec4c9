import { expect, test } from "vitest";
import { parseDocuments } from "../../../src/files/documents.ts";
import { SoundToken } from "../../../src/suites/vectors/subjects/reference-token.ts";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import * as faulty from "../../support/faulty-tokens.mjs";
import { findBugs, memoizeSuite, triageCase } from "../../support/planted-bugs.ts";
import { evaluateSubject } from "../../support/suites.ts";

const suite = memoizeSuite(createVectorsSuite({}));
const runReferenceToken = suite.adaptExport(SoundToken);

/** Tokens with one bug each, in code shared by several methods. */
const SHARED_CODE_BUGS = {
  SkipsBalanceCheck: class extends SoundToken {
    debit(holder, amount) {
      this.balances.set(holder, this.balance(holder) - amount);
    }
  },
  Reads64Bits: class extends SoundToken {
    balance(holder) {
      return BigInt.asUintN(64, super.balance(holder));
    }
  },
  NeverExpires: class extends SoundToken {
    allowance(from, spender) {
      return this.grant(from, spender).amount;
    }
  },
};

const EXPECTED_VECTOR_IDS = {
  SkipsAuthorization: "transfer-without-signature-fails",
  OmitsEvent: "transfer-has-exact-effect",
  DoubleEmits: "transfer-has-exact-effect",
  WrongEventAmount: "transfer-has-exact-effect",
  WrongCreditAmount: "transfer-has-exact-effect",
  AllowsOverdraft: "transfer-one-past-balance-fails",
  MissingDecimals: "decimals-changes-nothing",
  SelfTransferMints: "transfer-to-self-keeps-balance",
  ExpiresOneLedgerEarly: "transfer-from-on-last-ledger-succeeds",
  RefusesLateRevocation: "approve-of-zero-succeeds",
  RevivesLapsedAllowance: "approve-replaces-allowance",
  ComparesAsDoubles: "burn-one-past-balance-fails",
  KeepsExhaustedAllowance: "burn-from-of-whole-allowance-succeeds",
  ZeroNeedsNoSignature: "transfer-from-without-signature-fails",
  HolderNeedsNoAllowance: "transfer-from-without-allowance-fails",
  SkipsBalanceCheck: "transfer-one-past-balance-fails",
  Reads64Bits: "balance-of-large-amount-is-exact",
  NeverExpires: "allowance-after-expiry-is-zero",
};
const MAX_AMOUNTS = { ComparesAsDoubles: 2n ** 53n + 1n, Reads64Bits: 2n ** 64n };

test.each(Object.entries({ ...faulty, ...SHARED_CODE_BUGS }))(
  "%s produces one finding, exported as a minimal vector that reproduces it",
  async (name, token) => {
    const run = suite.adaptExport(token);
    const findings = await findBugs(suite, run, [200, 600, 4096], { rareAfter: 200 });
    expect(findings).toHaveLength(1);
    const [{ signature, case: input, explanation }] = findings;

    const file = suite.exportFinding({ id: "0a1b", input, explanation });
    const [{ value: exportedVector }] = parseDocuments(file.text, file.name);

    expect(file.name).toBe(`${EXPECTED_VECTOR_IDS[name]}-0a1b.yaml`);
    expect(suite.validateCase(exportedVector)).toBeUndefined();
    expect(await triageCase(suite, run, exportedVector)).toMatchObject([{ signature }]);
    expect(evaluateSubject(suite, runReferenceToken, exportedVector).kind).toMatch(/pass|excused/);
    expect(exportedVector.fixtures.actors.length).toBeLessThanOrEqual(3);
    const amounts = [
      exportedVector.inputs.amount?.value ?? 0,
      ...Object.values(exportedVector.fixtures.balances),
      ...exportedVector.fixtures.allowances.map(({ amount }) => amount),
    ];
    expect(amounts.filter((amount) => BigInt(amount) > (MAX_AMOUNTS[name] ?? 2n))).toEqual([]);
  },
);

test("a description contains the values of its vector", () => {
  const vector = suite.shrinking.codec.decode({
    method: "transfer-from",
    args: { spender: "carol", from: "alice", to: "bob", amount: "3" },
    signers: ["carol"],
    ledger: 7,
    balances: { alice: "10", bob: "1" },
    allowances: [{ from: "alice", spender: "carol", amount: "5", live_until_ledger: 7 }],
  });

  expect(suite.formatCase(vector).split("\n")).toEqual([
    "transfer_from on the allowance's last ledger succeeds",
    "At ledger 7, alice holds 10, bob holds 1 and alice has allowed carol 5 until ledger 7.",
    "The call transfer_from(spender: carol, from: alice, to: bob, amount: 3) is signed by carol.",
    "It must succeed and emit one transfer event.",
    "Afterwards alice holds 7, bob holds 4 and alice allows carol 2; nothing else changes.",
  ]);
});

test.each([null, [], { method: "burn", args: {}, signers: [], ledger: 1, balances: {}, allowances: [] }])(
  "returns undefined for the invalid scenario %j",
  (encoded) => {
    expect(suite.shrinking.codec.decode(encoded)).toBeUndefined();
  },
);
