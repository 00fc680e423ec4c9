// The fast-check arbitraries that the entries use, as Hegel generators with the same domains.
import * as gs from "@hegeldev/hegel/generators";

const LENGTH_MAX = 10;

export const constant = gs.just;
export const constantFrom = (...values) => gs.sampledFrom(values);
export const boolean = () => gs.booleans();
export const tuple = gs.tuples;
export const integer = ({ min = -(2 ** 31), max = 2 ** 31 - 1 } = {}) => gs.integers({ minValue: min, maxValue: max });
export const nat = (max) => integer({ min: 0, max: max?.max ?? max });
export const double = ({ min, noNaN = min !== undefined, noDefaultInfinity } = {}) =>
  gs.floats({ minValue: min, allowNan: !noNaN, allowInfinity: !noDefaultInfinity });
export const date = ({ min = -8.64e15, max = 8.64e15 }) => integer({ min: +min, max: +max }).map((ms) => new Date(ms));
export const array = (item, { minLength = 0, maxLength = LENGTH_MAX } = {}) =>
  gs.arrays(item, { minSize: minLength, maxSize: maxLength });
export const uniqueArray = (item) => array(item).map((items) => [...new Set(items)]);
export const dictionary = (key, value, { maxKeys }) =>
  array(tuple(key, value), { maxLength: maxKeys }).map(Object.fromEntries);
export const stringMatching = (pattern) => gs.fromRegex(pattern.source.replace(/^\^|\$$/g, ""), { fullmatch: true });
export const ipV4 = () => gs.ipAddresses({ version: 4 });
export const ipV4Extended = ipV4;
export const ipV6 = () => gs.ipAddresses({ version: 6 });
export const json = () =>
  gs.oneOf(gs.booleans(), integer(), string(), array(string())).map((value) => JSON.stringify(value));

export function string({ unit, minLength = 0, maxLength = LENGTH_MAX } = {}) {
  if (unit instanceof gs.Generator) return array(unit, { minLength, maxLength }).map((units) => units.join(""));
  return gs.text({ minSize: minLength, maxSize: maxLength, ...(unit ? {} : { minCodepoint: 32, maxCodepoint: 126 }) });
}

export function record(fields, { requiredKeys = Object.keys(fields) } = {}) {
  return gs.composite((testCase) => {
    const entries = Object.entries(fields).filter(
      ([key]) => requiredKeys.includes(key) || testCase.draw(gs.booleans()),
    );
    return Object.fromEntries(entries.map(([key, generator]) => [key, testCase.draw(generator)]));
  });
}

/** As in fast-check, only the first alternative is selected at `maxDepth`. */
export function oneof(...args) {
  const { maxDepth } = args[0] instanceof gs.Generator || args[0].arbitrary ? {} : args.shift();
  const alternatives = args.flatMap((alternative) =>
    Array(alternative.weight ?? 1).fill(alternative.arbitrary ?? alternative),
  );
  const choice = gs.oneOf(...alternatives);
  if (maxDepth === undefined) return choice;
  let depth = 0;
  return gs.composite((testCase) => {
    try {
      return testCase.draw(depth++ < maxDepth ? choice : alternatives[0]);
    } finally {
      depth--;
    }
  });
}

export function letrec(createGenerators) {
  const generators = createGenerators((name) => gs.composite((testCase) => testCase.draw(generators[name])));
  return generators;
}
