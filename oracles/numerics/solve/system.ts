import type { Matrix, Vector } from "../../../src/contracts/numerics.ts";
import type { Enclosure } from "../enclosure.ts";
import { computeExactSolution, type IntegerSystem, isSingular, toIntegerSystem } from "./exact.ts";
import { type Conditioning, computeConditioning } from "./stability.ts";
import { computeVerifiedSolution } from "./verified.ts";

/** An exact solve is cheap if `primeCount` * n^2 is at most this value, which takes a few milliseconds at most. */
const CHEAP_WORK_MAX = 100_000;

/**
 * The expected result of a linear solve. Expensive properties are computed lazily; access order does not affect the
 * results.
 */
export class LinearSystem {
  /** Enclosure computed in doubles. Undefined if the matrix is singular or nearly singular. */
  readonly verified: Enclosure | undefined;
  private cachedIntegerSystem?: IntegerSystem;
  private cachedExact?: Enclosure | "singular";
  private cachedIsSingular?: boolean;
  private cachedConditioning?: Conditioning;
  readonly matrix: Matrix;
  readonly rhs: Vector;

  constructor(matrix: Matrix, rhs: Vector) {
    this.matrix = matrix;
    this.rhs = rhs;
    this.verified = computeVerifiedSolution(matrix, rhs);
  }

  /** The tightest enclosure, or undefined for a singular matrix. */
  get exact(): Enclosure | undefined {
    this.cachedExact ??= computeExactSolution(this.integerSystem) ?? "singular";
    return this.cachedExact === "singular" ? undefined : this.cachedExact;
  }

  get isExactCheap(): boolean {
    return this.rhs.length ** 2 * this.integerSystem.primeCount <= CHEAP_WORK_MAX;
  }

  get isSingular(): boolean {
    this.cachedIsSingular ??= !this.verified && isSingular(this.integerSystem);
    return this.cachedIsSingular;
  }

  get conditioning(): Conditioning {
    this.cachedConditioning ??= computeConditioning(this.matrix);
    return this.cachedConditioning;
  }

  private get integerSystem(): IntegerSystem {
    this.cachedIntegerSystem ??= toIntegerSystem(this.matrix, this.rhs);
    return this.cachedIntegerSystem;
  }
}
