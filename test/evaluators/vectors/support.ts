import { SEP41_PROFILE } from "../../../src/contracts/estamora/sep41.ts";
import { replaceValueAt } from "../../../src/core/json.ts";
import { createEventExpectation, createVector, evaluateVector, getCheckNames } from "../../support/estamora.ts";

export const createTransfer = (overrides?) => createVector("transfer", ["ann", "ben", "40"], overrides);
export const createOverdraft = (overrides?) =>
  createVector("transfer", ["ann", "ben", "101"], { failure: "insufficient-balance", ...overrides });
export const UNSIGNED_TRANSFER = createTransfer({
  failure: "missing-authorization",
  authorization: { actors: [], expected: "rejected" },
});
export const createApproval = (data) =>
  createVector("approve", ["ann", "cat", "7", 70], { expectedEvents: [createEventExpectation("approve", [], data)] });

export const toTaggedInteger = (value) => ({ integer: String(value) });
export const createReturnedResult = (value) => ({ kind: "returned", value });
export const createRejectedResult = (overrides?) => ({ kind: "refused", ...overrides });
export const createTokenEvent = (name, data = null) => ({ topics: [{ text: name }], data });
export const createPrimitiveType = (name) => ({ kind: "prim", name });

/**
 * `overrideTranscript` and `overrideProfile` return options for `evaluateVector` that replace one transcript value or
 * one profile entry.
 */
export const overrideTranscript = (path, value) => ({
  transformTranscript: (transcript) => replaceValueAt(transcript, path, value),
});
export const overrideProfile = (collection, id, overrides, base = SEP41_PROFILE) => ({
  profile: {
    ...base,
    [collection]: base[collection].map((entry) => (entry.id === id ? { ...entry, ...overrides } : entry)),
  },
});
export const getFailedChecks = (vector, ...options) =>
  getCheckNames(evaluateVector(vector, Object.assign({}, ...options)));
export const getFailedCheckIds = (dimension, vector, ...options) =>
  getFailedChecks(vector, ...options).flatMap((name) => (name.startsWith(`${dimension} `) ? [name.split(" ")[1]] : []));
export const getFailureKey = (vector, options?) => {
  const { failure, cause } = evaluateVector(vector, options);
  return `${failure}|${cause}`;
};
