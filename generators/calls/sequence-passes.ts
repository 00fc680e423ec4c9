/** Shrink passes for call sequences. Unlike the generic passes, they keep the references to results intact. */
import { type Json, replaceValueAt } from "../../src/core/json.ts";
import type { Pass } from "../../src/core/suite.ts";
import { type CallSequence, createReference, listReferences } from "./references.ts";

/** Passes that try pairs of calls apply to sequences of at most this length. */
const PAIRED_CALLS_MAX = 24;

/** Keeps the calls at `indexes`, in that order. A reference to a call that no longer precedes it becomes its fallback. */
function selectCalls(sequence: CallSequence, indexes: readonly number[]): CallSequence {
  const newIndexes = new Map(indexes.map((oldIndex, newIndex) => [oldIndex, newIndex]));
  const calls = indexes.map((oldIndex, newIndex) => {
    const call = sequence.calls[oldIndex];
    const references = listReferences(call.arguments);
    if (references.length === 0) return call;
    const args = references.reduce<Json>((root, { path, callIndex = -1, fallback }) => {
      const target = newIndexes.get(callIndex) ?? Infinity;
      return replaceValueAt(root, path, target < newIndex ? createReference(target, fallback) : fallback);
    }, call.arguments);
    return { ...call, arguments: args as Json[] };
  });
  return { ...sequence, calls };
}

function deleteCalls(sequence: CallSequence, shouldDelete: (index: number) => boolean): CallSequence {
  return selectCalls(
    sequence,
    [...sequence.calls.keys()].filter((index) => !shouldDelete(index)),
  );
}

function* deleteMethods(sequence: CallSequence): Generator<Json> {
  for (const method of new Set(sequence.calls.map((call) => call.method)))
    yield deleteCalls(sequence, (index) => sequence.calls[index].method === method);
}

/** Deletes ranges of calls, starting at the end, because calls after the failing one are irrelevant. */
function* deleteRanges(sequence: CallSequence): Generator<Json> {
  const { length } = sequence.calls;
  for (let size = length >> 1; size > 0; size >>= 1) {
    for (let end = length; end > 0; end -= size)
      yield deleteCalls(sequence, (index) => index >= end - size && index < end);
  }
}

/** An insertion and its removal can often be deleted only together. */
function* deletePairs(sequence: CallSequence): Generator<Json> {
  const { length } = sequence.calls;
  for (let first = 0; first < length && length <= PAIRED_CALLS_MAX; first++) {
    for (let second = first + 1; second < length; second++)
      yield deleteCalls(sequence, (index) => index === first || index === second);
  }
}

function* removeReferences(sequence: CallSequence): Generator<Json> {
  for (const [index, call] of sequence.calls.entries()) {
    for (const { path, callIndex, fallback } of listReferences(call.arguments))
      if (callIndex !== undefined) yield replaceValueAt(sequence, ["calls", index, "arguments", ...path], fallback);
  }
}

export const SEQUENCE_PASSES = [
  deleteMethods,
  deleteRanges,
  removeReferences,
  deletePairs,
] as unknown as readonly Pass<Json>[];
