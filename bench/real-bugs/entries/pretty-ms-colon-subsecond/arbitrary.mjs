import * as fc from "fast-check";

const options = fc.record(
  {
    compact: fc.boolean(),
    verbose: fc.boolean(),
    colonNotation: fc.boolean(),
    separateMilliseconds: fc.boolean(),
    formatSubMilliseconds: fc.boolean(),
    keepDecimalsOnWholeSeconds: fc.boolean(),
    unitCount: fc.integer({ min: 1, max: 5 }),
    secondsDecimalDigits: fc.nat(5),
    millisecondsDecimalDigits: fc.nat(5),
  },
  { requiredKeys: [] },
);

export default fc.record({
  milliseconds: fc.oneof(fc.nat(), fc.double({ min: 0, noNaN: true, noDefaultInfinity: true })),
  options,
});
