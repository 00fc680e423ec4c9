import * as fc from "fast-check";
import { createOperationList } from "../../shared/arbitraries.mjs";

export default createOperationList({
  push: { value: fc.integer() },
  unshift: { value: fc.integer() },
  pop: {},
  shift: {},
  peekAt: { index: fc.integer({ min: -20, max: 20 }) },
  removeOne: { index: fc.integer({ min: -20, max: 20 }) },
  remove: { index: fc.integer({ min: -20, max: 20 }), count: fc.integer({ min: 0, max: 20 }) },
  splice: {
    index: fc.integer({ min: -20, max: 20 }),
    count: fc.integer({ min: 0, max: 20 }),
    values: fc.array(fc.integer()),
  },
  clear: {},
});
