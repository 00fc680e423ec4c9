import type * as MlMatrix from "ml-matrix";
import { createMatrix, getMatrixMaxAbs, isSymmetric } from "../../../../generators/numerics/matrices.ts";
import type { Matrix } from "../../../contracts/numerics.ts";
import { createSubjectEntries } from "./library.ts";
import { addScaling, createUnderflowWorkaround } from "./scaling.ts";

/** Minimum distance from singularity, relative to the largest entry, at which a Cholesky solve is applicable. */
const DEFINITE_MARGIN = 1e-10;

/** Uses an independent elimination because the library's definiteness check is under test. */
function isPositiveDefiniteWithMargin(matrix: Matrix): boolean {
  if (!matrix.every((row, index) => row[index] > 0) || !isSymmetric(matrix)) return false;
  const n = matrix.length;
  const maxMagnitude = getMatrixMaxAbs(matrix);
  const reduced = createMatrix(n, (i, j) => matrix[i][j] / maxMagnitude - (i === j ? DEFINITE_MARGIN : 0));
  for (let k = 0; k < n; k++) {
    if (!(reduced[k][k] > 0)) return false;
    for (let i = k + 1; i < n; i++) {
      const factor = reduced[k][i] / reduced[k][k];
      for (let j = i; j < n; j++) reduced[i][j] -= factor * reduced[k][j];
    }
  }
  return true;
}

export const ML_MATRIX_ENTRIES = createSubjectEntries<typeof MlMatrix>({
  name: "ml-matrix",
  module: "ml-matrix",
  methods: [
    {
      name: "lu",
      summary: "ml-matrix's solve, by LU with partial pivoting",
      costMs: [0.002, 0.4],
      solveSystem: ({ solve, Matrix }, matrix, rhs) => solve(new Matrix(matrix), Matrix.columnVector(rhs)).to1DArray(),
    },
    {
      name: "qr",
      summary: "ml-matrix's QrDecomposition",
      costMs: [0.003, 0.9],
      solveSystem: ({ QrDecomposition, Matrix }, matrix, rhs) =>
        new QrDecomposition(new Matrix(matrix)).solve(Matrix.columnVector(rhs)).to1DArray(),
    },
    {
      name: "svd",
      summary: "ml-matrix's SingularValueDecomposition, throwing below full rank",
      costMs: [0.012, 7],
      workarounds: [
        { cause: "subnormal numbers", wrapCompute: (compute) => addScaling(compute, 0) },
        createUnderflowWorkaround(),
      ],
      solveSystem({ SingularValueDecomposition, Matrix }, matrix, rhs) {
        const svd = new SingularValueDecomposition(new Matrix(matrix));
        // Below full rank, `solve` returns a least-squares fit, which the contract does not allow.
        if (svd.rank < matrix.length) throw new RangeError("The library finds the matrix rank deficient");
        return svd.solve(Matrix.columnVector(rhs)).to1DArray();
      },
    },
    {
      name: "cholesky",
      summary: "ml-matrix's CholeskyDecomposition, on positive definite matrices",
      costMs: [0.003, 0.3],
      supportsMatrix: isPositiveDefiniteWithMargin,
      solveSystem: ({ CholeskyDecomposition, Matrix }, matrix, rhs) =>
        new CholeskyDecomposition(new Matrix(matrix)).solve(Matrix.columnVector(rhs)).to1DArray(),
    },
    {
      name: "evd",
      summary: "ml-matrix's EigenvalueDecomposition with assumeSymmetric",
      costMs: [0.003, 1.8],
      workarounds: [createUnderflowWorkaround()],
      computeEigenvalues: ({ EigenvalueDecomposition, Matrix }, matrix) =>
        new EigenvalueDecomposition(new Matrix(matrix), { assumeSymmetric: true }).realEigenvalues,
    },
    {
      name: "evd-general",
      summary: "ml-matrix's EigenvalueDecomposition with default options, where a slight asymmetry changes its method",
      costMs: [0.008, 6],
      workarounds: [createUnderflowWorkaround()],
      supportsMatrix: (matrix) => !isSymmetric(matrix),
      computeEigenvalues: ({ EigenvalueDecomposition, Matrix }, matrix) =>
        new EigenvalueDecomposition(new Matrix(matrix)).realEigenvalues,
    },
  ],
});
