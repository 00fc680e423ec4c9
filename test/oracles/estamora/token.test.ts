import { expect, test } from "vitest";
import { executeCall } from "../../../oracles/estamora/token.ts";

const MAX = 2n ** 127n - 1n;
const active = { from: "alice", spender: "bob", amount: 6n, liveUntil: 100 };
const expired = { from: "alice", spender: "carol", amount: 6n, liveUntil: 99 };
const nonExpiring = { from: "carol", spender: "bob", amount: 50n };
const state = {
  ledger: 100,
  balances: new Map([
    ["alice", 10n],
    ["carol", 3n],
    ["rich", MAX],
  ]),
  allowances: [active, expired, nonExpiring],
};

const createTransfer = (amount, to = "bob") => ({ method: "transfer", from: "alice", to, amount });
const createBurn = (amount) => ({ method: "burn", from: "alice", amount });
const createApproval = (amount, liveUntil, spender = "bob") => ({
  method: "approve",
  from: "alice",
  spender,
  amount,
  liveUntil,
});
const createTransferFrom = (amount, spender = "bob", from = "alice") => ({
  method: "transfer-from",
  spender,
  from,
  to: "dave",
  amount,
});
const createBurnFrom = (amount, spender = "bob") => ({ method: "burn-from", spender, from: "alice", amount });
const createTransferEvent = (to, amount) => ({ name: "transfer", addresses: ["alice", to], data: [amount] });
const createBurnEvent = (amount) => ({ name: "burn", addresses: ["alice"], data: [amount] });
const createApprovalEvent = (spender, ...data) => ({ name: "approve", addresses: ["alice", spender], data });

test.each([
  [{ method: "balance", id: "alice" }, 10n],
  [{ method: "balance", id: "bob" }, 0n],
  [{ method: "allowance", from: "alice", spender: "bob" }, 6n],
  [{ method: "allowance", from: "bob", spender: "alice" }, 0n],
  [{ method: "allowance", from: "alice", spender: "carol" }, 0n],
  [{ method: "allowance", from: "carol", spender: "bob" }, 50n],
  [{ method: "decimals" }, undefined],
  [{ method: "name" }, undefined],
  [{ method: "symbol" }, undefined],
])("a read requires no signer and does not change the state: %o", (call, returns) => {
  expect(executeCall(state, call, [])).toEqual({ kind: "accepted", state, returns });
});

test.each([
  [createTransfer(10n), "alice", { alice: 0n, bob: 10n }, state.allowances, createTransferEvent("bob", 10n)],
  [createTransfer(0n, "rich"), "alice", {}, state.allowances, createTransferEvent("rich", 0n)],
  [createTransfer(4n, "alice"), "alice", {}, state.allowances, createTransferEvent("alice", 4n)],
  [createBurn(4n), "alice", { alice: 6n }, state.allowances, createBurnEvent(4n)],
  [
    createTransferFrom(6n),
    "bob",
    { alice: 4n, dave: 6n },
    [expired, nonExpiring, { ...active, amount: 0n }],
    createTransferEvent("dave", 6n),
  ],
  [createTransferFrom(0n, "dave"), "dave", { dave: 0n }, state.allowances, createTransferEvent("dave", 0n)],
  [createBurnFrom(2n), "bob", { alice: 8n }, [expired, nonExpiring, { ...active, amount: 4n }], createBurnEvent(2n)],
  [
    createApproval(99n, 100),
    "alice",
    {},
    [expired, nonExpiring, { ...active, amount: 99n }],
    createApprovalEvent("bob", 99n, 100n),
  ],
  [
    createApproval(0n, 5, "dave"),
    "alice",
    {},
    [...state.allowances, { from: "alice", spender: "dave", amount: 0n, liveUntil: 5 }],
    createApprovalEvent("dave", 0n, 5n),
  ],
])("an accepted call updates the state and emits one event: %o", (call, signer, changes, allowances, event) => {
  const balances = new Map([...state.balances, ...Object.entries(changes)]);

  expect(executeCall(state, call, ["eve", signer])).toEqual({
    kind: "accepted",
    state: { ledger: 100, balances, allowances },
    event,
  });
});

test.each([
  [createTransfer(1n), [], ["missing-authorization"]],
  [createTransfer(1n), ["bob"], ["wrong-actor"]],
  [createApproval(1n, 100), ["bob"], ["wrong-actor"]],
  [createTransferFrom(1n), ["alice"], ["wrong-actor"]],
  [createBurnFrom(1n), ["alice"], ["wrong-actor"]],
  [createTransfer(-1n), ["alice"], ["invalid-amount"]],
  [createApproval(-1n, 99), ["alice"], ["invalid-amount"]],
  [createApproval(1n, 99), ["alice"], ["invalid-live-until-ledger"]],
  [createTransfer(11n), ["alice"], ["insufficient-balance"]],
  [createTransfer(11n, "alice"), ["alice"], ["insufficient-balance"]],
  [createBurn(11n), ["alice"], ["insufficient-balance"]],
  [createTransferFrom(4n, "bob", "carol"), ["bob"], ["insufficient-balance"]],
  [createTransferFrom(7n), ["bob"], ["insufficient-allowance"]],
  [createTransferFrom(1n, "alice"), ["alice"], ["insufficient-allowance"]],
  [createBurnFrom(1n, "carol"), ["carol"], ["insufficient-allowance"]],
  [createBurnFrom(11n), [], ["missing-authorization", "insufficient-allowance", "insufficient-balance"]],
])("a rejected call reports every applicable failure: %o signed by %j", (call, signers, failures) => {
  expect(executeCall(state, call, signers)).toEqual({ kind: "refused", failures });
});

test("a credit that overflows i128 is unspecified", () => {
  expect(executeCall(state, createTransfer(1n, "rich"), ["alice"])).toEqual({ kind: "unspecified" });
});
