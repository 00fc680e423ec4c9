import { runOperations } from "../../shared/answers.mjs";

export function createSubject(library) {
  return (operations) => {
    const cache = library.lru(4);
    const handlers = {
      set: ({ key, value }) => void cache.set(key, value),
      get: ({ key }) => cache.get(key),
      has: ({ key }) => cache.has(key),
      delete: ({ key }) => void cache.delete(key),
      evict: () => void cache.evict(),
      clear: () => void cache.clear(),
    };
    return runOperations(
      operations,
      (operation) => handlers[operation.op](operation),
      () => ({ size: cache.size, keys: cache.keys() }),
    );
  };
}
