import type { ConfigOptions, MathArray, MathJsInstance, MathType } from "mathjs";
import { createSubjectEntries, type Rows, type Workaround } from "./library.ts";
import { addScaling } from "./scaling.ts";

/**
 * The ordering that the `slu` documentation recommends for unsymmetric matrices, and its threshold for partial
 * pivoting.
 */
const SLU_ORDER = 2;
const SLU_THRESHOLD = 1;
const CONVERTED_DIGITS = 21;

/** `collection` is an array or matrix, shaped as a vector or column, of doubles or BigNumbers. */
function toDoubles(collection: MathType): number[] {
  return (collection.valueOf() as unknown[]).flat().map(Number);
}

/**
 * Converts through strings because `bignumber` uses the shortest decimal form of a double, which has a 1% error for
 * 5e-324.
 */
function toBigNumbers(math: MathJsInstance, values: Rows | number[]): MathArray {
  const convertEntry = (entry: number | number[]) =>
    Array.isArray(entry) ? toBigNumbers(math, entry) : math.bignumber(entry.toPrecision(CONVERTED_DIGITS));
  return values.map(convertEntry) as MathArray;
}

/** The `create` method of an instance takes only a config; the mathjs typings omit this signature. */
function createInstance(math: MathJsInstance, config: ConfigOptions): MathJsInstance {
  return (math.create as unknown as (config: ConfigOptions) => MathJsInstance)(config);
}

/** Returns a wrapper that computes on a separate mathjs instance, created on first use. */
function useInstance(
  createMathInstance: (math: MathJsInstance) => MathJsInstance,
): Workaround<MathJsInstance>["wrapCompute"] {
  let instance: MathJsInstance | undefined;
  return (compute) => (math, matrix, rhs) => {
    instance ??= createMathInstance(math);
    return compute(instance, matrix, rhs);
  };
}

const NO_ABSOLUTE_TOLERANCE: Workaround<MathJsInstance> = {
  cause: "small scale",
  rejectionCause: "small pivots",
  wrapCompute: useInstance((math) => createInstance(math, { absTol: 0 })),
};

const COMPARED_AS_NUMBERS: Workaround<MathJsInstance> = {
  cause: "decimal digits",
  wrapCompute: useInstance((math) => {
    const instance = createInstance(math, {});
    const { prototype } = instance.bignumber(0).constructor;
    // The `>` operator calls `valueOf`, which returns a string by default.
    prototype.valueOf = function (this: object): number {
      return Number(this.toString());
    };
    return instance;
  }),
};

/** Scales up until the threshold of `eigs`, 1e-12 / n, is below the rounding error. */
const SCALED_UP: Workaround<MathJsInstance> = {
  cause: "small scale",
  wrapCompute: (compute) => addScaling(COMPARED_AS_NUMBERS.wrapCompute(compute), 30),
};

export const MATHJS_ENTRIES = createSubjectEntries<MathJsInstance>({
  name: "mathjs",
  // This bundle has the same code as the main entry point, which takes six times as long to load.
  module: "mathjs/lib/browser/math.js",
  methods: [
    {
      name: "lusolve",
      summary: "mathjs's lusolve on a dense matrix",
      costMs: [0.02, 4],
      workarounds: [NO_ABSOLUTE_TOLERANCE],
      solveSystem: (math, matrix, rhs) => toDoubles(math.lusolve(matrix, rhs)),
    },
    {
      name: "lusolve-sparse",
      summary: "mathjs's lusolve on a sparse matrix",
      costMs: [0.05, 11],
      workarounds: [NO_ABSOLUTE_TOLERANCE],
      solveSystem: (math, matrix, rhs) => toDoubles(math.lusolve(math.sparse(matrix), rhs)),
    },
    {
      name: "slu",
      summary: "mathjs's lusolve on a sparse matrix, with the ordering and pivoting of slu",
      costMs: [0.04, 6],
      workarounds: [NO_ABSOLUTE_TOLERANCE],
      solveSystem: (math, matrix, rhs) => toDoubles(math.lusolve(math.sparse(matrix), rhs, SLU_ORDER, SLU_THRESHOLD)),
    },
    {
      name: "inv",
      summary: "mathjs's inv, times the right-hand side",
      costMs: [0.02, 8],
      solveSystem: (math, matrix, rhs) => toDoubles(math.multiply(math.inv(matrix), rhs)),
    },
    {
      name: "eigs",
      summary: "mathjs's eigs",
      costMs: [0.07, 50],
      workarounds: [SCALED_UP],
      computeEigenvalues: (math, matrix) => toDoubles(math.eigs(matrix, { eigenvectors: false }).values),
    },
    {
      name: "lusolve-bignumber",
      summary: "mathjs's lusolve on BigNumbers of 64 digits",
      costMs: [0.3, 250],
      workarounds: [NO_ABSOLUTE_TOLERANCE],
      solveSystem: (math, matrix, rhs) => toDoubles(math.lusolve(toBigNumbers(math, matrix), toBigNumbers(math, rhs))),
    },
    {
      name: "inv-bignumber",
      summary: "mathjs's inv on BigNumbers of 64 digits, times the right-hand side",
      costMs: [0.4, 500],
      workarounds: [COMPARED_AS_NUMBERS],
      solveSystem: (math, matrix, rhs) =>
        toDoubles(math.multiply(math.inv(toBigNumbers(math, matrix)), toBigNumbers(math, rhs))),
    },
    {
      name: "eigs-bignumber",
      summary: "mathjs's eigs on BigNumbers of 64 digits",
      costMs: [30, 100_000],
      workarounds: [COMPARED_AS_NUMBERS, SCALED_UP],
      computeEigenvalues: (math, matrix) =>
        toDoubles(math.eigs(toBigNumbers(math, matrix), { eigenvectors: false }).values),
    },
  ],
});
