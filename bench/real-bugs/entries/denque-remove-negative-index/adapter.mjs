import { runOperations } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (operations) => {
    const deque = new library();
    // splice: an out-of-range index is unspecified and skipped, and undefined is equivalent to an empty result.
    const handlers = {
      push: ({ value }) => deque.push(value),
      unshift: ({ value }) => deque.unshift(value),
      pop: () => deque.pop(),
      shift: () => deque.shift(),
      peekAt: ({ index }) => deque.peekAt(index),
      removeOne: ({ index }) => deque.removeOne(index),
      remove: ({ index, count }) => deque.remove(index, count),
      splice: ({ index, count, values }) =>
        Math.abs(index) > deque.length ? [] : (deque.splice(index, count, ...values) ?? []),
      clear: () => deque.clear(),
    };
    return runOperations(
      operations,
      (operation) => handlers[operation.op](operation),
      () => deque.toArray(),
    );
  };
}
