import { describe, expect, test } from "vitest";
import { createEventExpectation, createVector } from "../../../support/estamora.ts";
import {
  createApproval,
  createTokenEvent,
  createTransfer,
  getFailedChecks,
  getFailureKey,
  overrideProfile,
  overrideTranscript,
  toTaggedInteger,
} from "../support.ts";

describe("event", () => {
  const overridePayload = (data) => overrideTranscript(["events", 0, "data"], data);
  const muxedTransfer = createTransfer({ expectedEvents: [createEventExpectation("transfer", [], ["40", "9"])] });

  test.each([
    [toTaggedInteger(40), []],
    [null, ["amount"]],
    [{ sequence: [toTaggedInteger(40)] }, []],
    [{ sequence: [toTaggedInteger(40), toTaggedInteger(8)] }, ["to_muxed_id"]],
    [{ sequence: [] }, ["amount"]],
    [{ record: { to_muxed_id: toTaggedInteger(9), amount: toTaggedInteger(40), more: null } }, []],
    [{ record: { to_muxed_id: null, amount: toTaggedInteger(40) } }, ["to_muxed_id"]],
    [{ record: { value: toTaggedInteger(40) } }, ["amount"]],
  ])("the payload %j fails the checks of the fields %j", (data, fields) => {
    expect(getFailedChecks(muxedTransfer, overridePayload(data))).toEqual(
      fields.map((field) => `event transfer/0/data/${field}`),
    );
  });

  test("a scalar payload fails if a later field is required, even if the vector omits that field", () => {
    expect(getFailedChecks(createApproval([]), overridePayload(toTaggedInteger(7)))).toEqual([
      "event approve/0/data/live_until_ledger",
    ]);
    expect(getFailedChecks(createApproval(["7"]), overridePayload({ sequence: [toTaggedInteger(7)] }))).toEqual([]);
    expect(getFailedChecks(createApproval(["7", 70, "surplus"]))).toEqual([]);
    expect(
      getFailedChecks(createTransfer({ expectedEvents: [createEventExpectation("transfer", [], ["40"])] })),
    ).toEqual([]);
  });

  test("a missing topic is Absent, and an extra topic is ignored", () => {
    expect(
      getFailedChecks(
        createTransfer({ expectedEvents: [createEventExpectation("transfer", ["ann", "ben", null], [])] }),
      ),
    ).toEqual([]);
    expect(
      getFailureKey(
        createTransfer({ expectedEvents: [createEventExpectation("transfer", ["ann", "ben", "cat"], [])] }),
      ),
    ).toBe("wrong-event|transfer: topics");
  });

  const addEvents = (before, after) => ({
    transformTranscript: (transcript) => ({ ...transcript, events: [...before, ...transcript.events, ...after] }),
  });

  test("the nth expectation for an event is matched with the nth event of that name", () => {
    const vector = createTransfer({
      expectedEvents: [
        createEventExpectation("mint", [], [1]),
        createEventExpectation("transfer", [], [40]),
        createEventExpectation("mint", [], [2]),
      ],
    });
    const [firstMint, secondMint] = [1, 2].map((amount) => createTokenEvent("mint", toTaggedInteger(amount)));
    expect(getFailedChecks(vector, addEvents([], [firstMint, secondMint]))).toEqual([]);
    expect(getFailedChecks(vector, addEvents([secondMint], [secondMint]))).toEqual(["event mint/0/data/amount"]);
    expect(getFailedChecks(vector, addEvents([firstMint], []))).toEqual(["event mint/1/emitted"]);
  });

  test("unreferenced and unnamed events are ignored", () => {
    const unnamedEvents = [
      { topics: [], data: null },
      { topics: [{ address: "transfer" }], data: null },
    ];
    expect(getFailedChecks(createTransfer(), addEvents([createTokenEvent("burn")], unnamedEvents))).toEqual([]);
  });

  test("checks the event counts of a rule", () => {
    expect(getFailedChecks(createTransfer(), addEvents([createTokenEvent("transfer")], []))).toEqual([
      "event transfer-moves-exact-amount/transfer/count",
      "event transfer-does-not-change-total-balances/transfer/count",
    ]);
    expect(getFailureKey(createVector("balance", ["ann"]), addEvents([createTokenEvent("burn")], []))).toBe(
      "wrong-event|balance: forbidden",
    );
  });

  test.each([
    [true, [], ["mint"], false],
    [false, ["mint"], ["mint"], true],
    [true, [], [], true],
    [false, [], [], false],
  ])("ordering with strict=%s, %j before and %j after: failure is %s", (strict, before, after, shouldFail) => {
    const orderingOptions = overrideProfile("events", "transfer", { ordering: [{ before: "mint", strict }] });
    const options = addEvents(
      before.map((name) => createTokenEvent(name)),
      after.map((name) => createTokenEvent(name)),
    );
    expect(getFailedChecks(muxedTransfer, orderingOptions, options)).toEqual(
      shouldFail ? ["event transfer/before/mint"] : [],
    );
  });

  test("an event does not precede itself under another id", () => {
    const { profile } = overrideProfile("events", "mint", { name: "transfer" });
    expect(
      getFailureKey(muxedTransfer, overrideProfile("events", "transfer", { ordering: [{ before: "mint" }] }, profile)),
    ).toBe("wrong-event|transfer: order");
  });

  test("a missing required event fails the count check", () => {
    expect(getFailureKey(createTransfer({ expectedEvents: [createEventExpectation("mint", [], [])] }))).toBe(
      "wrong-event|transfer: count",
    );
  });

  test("a strict order fails when the first event is missing", () => {
    const orderingOptions = overrideProfile("events", "mint", { ordering: [{ before: "transfer", strict: true }] });
    expect(
      getFailedChecks(createTransfer({ expectedEvents: [createEventExpectation("mint", [], [])] }), orderingOptions),
    ).toContain("event mint/before/transfer");
  });
});
