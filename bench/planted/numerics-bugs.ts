/** A numerics engine with planted bugs in singularity tests, fast paths and iteration. */
import { type NumericsRequest, REQUEST_SCHEMA, respond } from "../../src/contracts/numerics.ts";
import { backSubstitute, createEngine } from "../../test/support/numerics-engine.mjs";
import { computeEigenvalues, findCompletePivot, solveSystem } from "../../test/support/reference-numerics-a.mjs";
import type { PlantedBugs } from "./planted-bugs.ts";

type Rows = number[][];
type Engine = (request: NumericsRequest) => { readonly values: readonly number[] };

const runReference = createSolverEngine(solveSystem);

function createSolverEngine(solveSystem: (a: Rows, b: number[]) => number[]): Engine {
  return createEngine({ solve: solveSystem, eigenvalues: computeEigenvalues }) as Engine;
}

function createEigenEngine(computeEigenvalues: (a: Rows) => number[]): Engine {
  return createEngine({ solve: solveSystem, eigenvalues: computeEigenvalues }) as Engine;
}

function copyMatrix({ inputs }: NumericsRequest): Rows {
  return inputs.matrix.map((row) => [...row]);
}

function isSymmetricMatrix(a: readonly (readonly number[])[]): boolean {
  return a.every((row, i) => row.every((entry, j) => entry === a[j][i]));
}

function selectDiagonalPivot(_: Rows, k: number): number[] {
  return [k, k];
}

/** Solves without scaling, so that `isSingular` receives the pivots at the scale of the request. */
function createPivotCheckEngine(isSingular: (pivots: number[]) => boolean): Engine {
  return (request) => {
    if (!request.inputs.rhs) return runReference(request);
    const a = copyMatrix(request);
    solveSystem(a, [...request.inputs.rhs]);
    if (isSingular(a.map((row, k) => row[k]))) throw new RangeError("singular matrix");
    return runReference(request);
  };
}

function runJacobi(a: Rows, getSign: (slope: number) => number, sweepsMax: number): number[] {
  const n = a.length;
  for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) a[j][i] = a[i][j];
  for (let sweep = 0, hasRotated = true; hasRotated && sweep < sweepsMax; sweep++) {
    hasRotated = false;
    for (let p = 0; p < n; p++) {
      for (let q = p + 1; q < n; q++) {
        if (Math.abs(a[p][q]) <= Number.EPSILON / 64) continue;
        hasRotated = true;
        const slope = (a[q][q] - a[p][p]) / (2 * a[p][q]);
        const tangent = getSign(slope) / (Math.abs(slope) + Math.sqrt(slope * slope + 1));
        const cosine = 1 / Math.sqrt(tangent * tangent + 1);
        const sine = tangent * cosine;
        a[p][p] -= tangent * a[p][q];
        a[q][q] += tangent * a[p][q];
        a[p][q] = a[q][p] = 0;
        for (let k = 0; k < n; k++) {
          if (k === p || k === q) continue;
          const first = a[p][k];
          a[k][p] = a[p][k] = cosine * first - sine * a[q][k];
          a[k][q] = a[q][k] = sine * first + cosine * a[q][k];
        }
      }
    }
  }
  return a.map((row, i) => row[i]);
}

/** Does not swap rows; records the pivot rows in a 32-bit mask. */
function solveSystemWithRowMask(a: Rows, b: number[]): number[] {
  const order: number[] = [];
  let usedMask = 0;
  for (let k = 0; k < b.length; k++) {
    const unusedRows = b.map((_, i) => i).filter((i) => !(usedMask & (1 << i)));
    const pivot = unusedRows.reduce((best, i) => (Math.abs(a[i][k]) > Math.abs(a[best][k]) ? i : best));
    usedMask |= 1 << pivot;
    order.push(pivot);
  }
  return solveSystem(
    order.map((i) => a[i]),
    order.map((i) => b[i]),
  );
}

const ENGINES = {
  "absolute-pivot-threshold": createPivotCheckEngine((pivots) => pivots.some((pivot) => Math.abs(pivot) < 1e-14)),
  "determinant-underflows": createPivotCheckEngine(
    (pivots) => pivots.reduce((product, pivot) => product * pivot) === 0,
  ),
  "pivot-search-keeps-sign": createSolverEngine((a, b) =>
    solveSystem(a, b, (rows: Rows, k: number) => {
      const [row, column] = findCompletePivot(rows, k);
      let best = k;
      for (let i = k; i < rows.length; i++) if (rows[i][column] > rows[best][column]) best = i;
      return [rows[best][column] === 0 ? row : best, column];
    }),
  ),
  "triangular-by-subdiagonal": createSolverEngine((a, b) =>
    a.every((row, i) => i === 0 || row[i - 1] === 0) ? backSubstitute(a, b) : solveSystem(a, b),
  ),
  "positive-diagonal-taken-for-definite": createSolverEngine((a, b) =>
    solveSystem(
      a,
      b,
      isSymmetricMatrix(a) && a.every((row, i) => row[i] > 0) ? selectDiagonalPivot : findCompletePivot,
    ),
  ),
  "tridiagonal-without-pivoting": createSolverEngine((a, b) => {
    const isBanded = a.length > 2 && a.every((row, i) => row.every((entry, j) => entry === 0 || Math.abs(i - j) < 2));
    return solveSystem(a, b, isBanded ? selectDiagonalPivot : findCompletePivot);
  }),
  "row-mask-of-32-bits": createSolverEngine(solveSystemWithRowMask),
  "echoes-a-near-reference": (request) => {
    const { matrix, rhs, expected } = request.inputs;
    const hasSmallResidual = (row: readonly number[], i: number): boolean =>
      !!expected &&
      Math.abs(row.reduce((sum, entry, j) => sum + entry * expected[j], 0) - rhs[i]) <= 1e-8 * Math.abs(rhs[i]);
    return expected && matrix.every(hasSmallResidual) ? respond(request, expected) : runReference(request);
  },
  "eigenvalues-sorted-as-text": (request) =>
    request.inputs.rhs ? runReference(request) : respond(request, runReference(request).values.toSorted()),
  "sign-of-zero-stops-rotation": createEigenEngine((a) => runJacobi(a, Math.sign, Number.POSITIVE_INFINITY)),
  "too-few-sweeps": createEigenEngine((a) => runJacobi(a, (slope) => (slope < 0 ? -1 : 1), 8)),
  "demands-exact-symmetry": (request) => {
    if (!request.inputs.rhs && !isSymmetricMatrix(request.inputs.matrix)) throw new RangeError("not symmetric");
    return runReference(request);
  },
  "discriminant-cancels": createEigenEngine((a) => {
    if (a.length !== 2) return computeEigenvalues(a);
    const mean = (a[0][0] + a[1][1]) / 2;
    const radius = Math.sqrt(Math.max(0, mean * mean - (a[0][0] * a[1][1] - a[1][0] * a[1][0])));
    return [mean - radius, mean + radius];
  }),
  "absolute-convergence-test": (request) => {
    const { matrix, rhs } = request.inputs;
    const isDiagonal = matrix.every((row, i) => row.every((entry, j) => i === j || Math.abs(entry) < 1e-15));
    if (rhs || !isDiagonal) return runReference(request);
    return respond(
      request,
      matrix.map((row, i) => row[i]).sort((left, right) => left - right),
    );
  },
} satisfies Record<string, Engine>;

const REQUEST_HEADER = {
  schema: REQUEST_SCHEMA,
  request_id: "witness",
  tolerance: { absolute: 0, relative: 1e-13 },
} as const;

function createSolveRequest(...matrix: Rows): NumericsRequest {
  const rhs = matrix.map((row) => row.reduce((sum, entry, j) => sum + entry / (j + 3), 0));
  return { ...REQUEST_HEADER, operation: "MATRIX_SOLVE", inputs: { matrix, rhs } };
}

function createEigenRequest(...matrix: Rows): NumericsRequest {
  return { ...REQUEST_HEADER, operation: "SYMMETRIC_EIGENVALUES", inputs: { matrix } };
}

function createSquareMatrix(n: number, getEntry: (i: number, j: number) => number): Rows {
  return Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => getEntry(i, j)));
}

/** Returns a dense matrix with a graded spectrum, on which Jacobi's method converges slowly. */
function createGradedMatrix(n: number): Rows {
  const basis = createSquareMatrix(
    n,
    (i, j) => Math.sqrt(2 / (n + 1)) * Math.sin((Math.PI * (i + 1) * (j + 1)) / (n + 1)),
  );
  return createSquareMatrix(n, (i, j) =>
    basis.reduce((sum, row, k) => sum + row[i] * row[j] * 0.6 ** ((k * 7) % n), 0),
  );
}

export const numericsBugs: PlantedBugs<NumericsRequest, keyof typeof ENGINES> = {
  createSubject: (bug) => (bug ? ENGINES[bug] : runReference),
  witnesses: {
    "absolute-pivot-threshold": createSolveRequest([1e-15]),
    "determinant-underflows": createSolveRequest([1e-200, 0], [0, 1e-200]),
    "pivot-search-keeps-sign": createSolveRequest([1e-9, 1], [-2, 1]),
    "triangular-by-subdiagonal": createSolveRequest([1, 0, 0], [0, 1, 0], [1, 0, 1]),
    "positive-diagonal-taken-for-definite": createSolveRequest([1e-9, 1], [1, 1]),
    "tridiagonal-without-pivoting": createSolveRequest([0, 1, 0], [1, 0, 0], [0, 0, 1]),
    "row-mask-of-32-bits": createSolveRequest(...createSquareMatrix(33, (i, j) => Number(i === j))),
    "echoes-a-near-reference": {
      ...REQUEST_HEADER,
      operation: "VALIDATE_REFERENCE_VECTOR",
      inputs: { matrix: [[1]], rhs: [1], expected: [1 + 1e-9] },
    },
    "eigenvalues-sorted-as-text": createEigenRequest([2, 0], [0, 10]),
    "sign-of-zero-stops-rotation": createEigenRequest([2, 1], [1, 2]),
    "too-few-sweeps": { ...createEigenRequest(...createGradedMatrix(64)), tolerance: { absolute: 1e-14, relative: 0 } },
    "demands-exact-symmetry": createEigenRequest([1, 1e-13], [0, 2]),
    "discriminant-cancels": createEigenRequest([1, 1e-9], [1e-9, 1]),
    "absolute-convergence-test": createEigenRequest([0, 1e-16], [1e-16, 0]),
  },
};
