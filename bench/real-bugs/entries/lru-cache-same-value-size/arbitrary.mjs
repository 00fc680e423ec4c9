import * as fc from "fast-check";
import { createOperationList } from "../../shared/arbitraries.mjs";

export default createOperationList({
  set: {
    key: fc.constantFrom("a", "b", "c", "d", "e", "f"),
    value: fc.integer(),
    size: fc.integer({ min: 1, max: 10 }),
  },
  get: { key: fc.constantFrom("a", "b", "c", "d", "e", "f") },
  peek: { key: fc.constantFrom("a", "b", "c", "d", "e", "f") },
  has: { key: fc.constantFrom("a", "b", "c", "d", "e", "f") },
  delete: { key: fc.constantFrom("a", "b", "c", "d", "e", "f") },
  pop: {},
  clear: {},
});
