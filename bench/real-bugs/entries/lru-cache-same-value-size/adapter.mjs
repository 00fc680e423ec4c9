import { runOperations } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (operations) => {
    const cache = new library.LRUCache({ max: 4, maxSize: 20 });
    const handlers = {
      set: ({ key, value, size }) => void cache.set(key, value, { size }),
      get: ({ key }) => cache.get(key),
      peek: ({ key }) => cache.peek(key),
      has: ({ key }) => cache.has(key),
      delete: ({ key }) => cache.delete(key),
      pop: () => cache.pop(),
      clear: () => cache.clear(),
    };
    return runOperations(
      operations,
      (operation) => handlers[operation.op](operation),
      () => ({ entries: [...cache.entries()], calculatedSize: cache.calculatedSize }),
    );
  };
}
