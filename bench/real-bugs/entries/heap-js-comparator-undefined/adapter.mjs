import { runOperations } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (operations) => {
    const heap = new library.Heap((left, right) => left.priority - right.priority);
    const handlers = {
      push: ({ priority }) => heap.push({ priority }),
      pop: () => heap.pop(),
      peek: () => heap.peek(),
      replace: ({ priority }) => heap.replace({ priority }),
      pushpop: ({ priority }) => heap.pushpop({ priority }),
      clear: () => heap.clear(),
    };
    return runOperations(
      operations,
      (operation) => handlers[operation.op](operation),
      () => heap.toArray(),
    );
  };
}
