/** Solves a system exactly, by Cramer's rule modulo several primes and the Chinese remainder theorem. */
import { type Matrix, SIZE_MAX, type Vector } from "../../../src/contracts/numerics.ts";
import { getExponent, SUBNORMAL_EXPONENT_MIN, scaleByPowerOfTwo, scaleRadius } from "../doubles.ts";
import type { Enclosure } from "../enclosure.ts";
import { computeCramerResidues, getModularInverse, getPrime, PRIME_BITS, reduceModulo } from "./modular.ts";

/** [A | b] scaled to integers by powers of two on its rows and columns. Each entry is mantissa * 2^shift. */
export interface IntegerSystem {
  readonly n: number;
  readonly mantissas: number[];
  readonly shifts: number[];
  /** The exponent of the power of two factored out of each column. */
  readonly columnShifts: number[];
  /** The product of this many primes exceeds twice any determinant of n columns. */
  readonly primeCount: number;
}

const FRACTION_BITS = 52;
/** Minimum precision of a quotient before rounding. */
const QUOTIENT_BITS = 80;
/** A residue times 2^28 is exact, so shifts are applied in words of this many bits. */
const WORD_BITS = 28;

const rows = new Float64Array(SIZE_MAX * (SIZE_MAX + 1));
const residues = new Float64Array(SIZE_MAX + 1);
/**
 * Valid magnitudes range from 2^-1074 to 2^40. The right-hand side is shifted separately, so a shift may span twice
 * that range.
 */
const wordPowers = new Float64Array(Math.ceil((2 * (41 - SUBNORMAL_EXPONENT_MIN)) / WORD_BITS));

/** Returns the exponent of the least significant set bit of a nonzero `value`. */
function getLowestSetBit(value: number): number {
  const unit = getExponent(value) - FRACTION_BITS;
  const integer = scaleByPowerOfTwo(Math.abs(value), -unit);
  const word = integer | 0 || (integer / 2 ** 32) | 0;
  return unit + (integer | 0 ? 31 : 63) - Math.clz32(word & -word);
}

/** Subtracts the minimum shift from a row or column and returns it. Zero entries have an infinite shift. */
function extractCommonShift(shifts: number[], start: number, stride: number, count: number): number {
  let minShift = Number.POSITIVE_INFINITY;
  for (let k = 0; k < count; k++) minShift = Math.min(minShift, shifts[start + k * stride]);
  if (minShift === Number.POSITIVE_INFINITY) return 0;
  for (let k = 0; k < count; k++) shifts[start + k * stride] -= minShift;
  return minShift;
}

/** Returns Hadamard's bound in bits: a determinant is at most the product of its row norms, and of its column norms. */
function getDeterminantBitBound(mantissas: Vector, shifts: Vector, n: number): number {
  const columns: number[] = new Array(n + 1).fill(0);
  let byRows = 0;
  for (let row = 0; row < shifts.length; row += n + 1) {
    let maxWidth = 0;
    for (let j = 0; j <= n; j++) {
      const width = getExponent(mantissas[row + j]) + 1 + shifts[row + j];
      maxWidth = Math.max(maxWidth, width);
      columns[j] = Math.max(columns[j], width);
    }
    byRows += maxWidth;
  }
  const byColumns = columns.reduce((sum, width) => sum + width) - Math.min(...columns);
  return Math.min(byRows, byColumns) + (n * Math.log2(n)) / 2;
}

export function toIntegerSystem(matrix: Matrix, rhs: Vector): IntegerSystem {
  const n = matrix.length;
  const mantissas: number[] = [];
  const lowestBits: number[] = [];
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= n; j++) {
      const entry = j < n ? matrix[i][j] : rhs[i];
      const lowestBit = entry === 0 ? Number.POSITIVE_INFINITY : getLowestSetBit(entry);
      mantissas.push(entry === 0 ? 0 : scaleByPowerOfTwo(entry, -lowestBit));
      lowestBits.push(lowestBit);
    }
  }
  // Shift the right-hand side first; otherwise a tiny one would increase the bit width of every row.
  const rhsShift = extractCommonShift(lowestBits, n, n + 1, n);
  for (let i = 0; i < n; i++) extractCommonShift(lowestBits, i * (n + 1), 1, n + 1);
  const columnShifts = matrix.map((_, j) => extractCommonShift(lowestBits, j, n + 1, n));
  columnShifts.push(rhsShift + extractCommonShift(lowestBits, n, n + 1, n));
  const shifts = lowestBits.map((shift, offset) => (mantissas[offset] === 0 ? 0 : shift | 0));
  const primeCount = Math.ceil((getDeterminantBitBound(mantissas, shifts, n) + 2) / PRIME_BITS);
  return { n, mantissas, shifts, columnShifts, primeCount };
}

/** Fills `residues`. Returns false if `prime` divides the determinant. */
function solveModuloPrime({ n, mantissas, shifts }: IntegerSystem, prime: number): boolean {
  wordPowers[0] = 1;
  let computedWordCount = 0;
  for (let offset = 0; offset < shifts.length; offset++) {
    const words = (shifts[offset] / WORD_BITS) | 0;
    for (; computedWordCount < words; computedWordCount++)
      wordPowers[computedWordCount + 1] = reduceModulo(wordPowers[computedWordCount] * (1 << WORD_BITS), prime);
    // Truncation keeps the multiple of `prime` below 2^53, so it is exact.
    const residue = mantissas[offset] - Math.trunc(mantissas[offset] / prime) * prime;
    const shifted = reduceModulo(residue * (1 << (shifts[offset] - words * WORD_BITS)), prime);
    rows[offset] = words === 0 ? shifted : reduceModulo(shifted * wordPowers[words], prime);
  }
  return computeCramerResidues(rows, n, prime, residues);
}

/** For a nonsingular matrix, the first prime almost always decides the result. */
export function isSingular(system: IntegerSystem): boolean {
  for (let index = 0; index < system.primeCount; index++) if (solveModuloPrime(system, getPrime(index))) return false;
  return true;
}

/** Returns the n numerators followed by the determinant, or undefined if the determinant is zero. */
function computeCramerDeterminants(system: IntegerSystem): bigint[] | undefined {
  const integers = system.columnShifts.map(() => 0n);
  let modulus = 1n;
  for (let index = 0, usedPrimeCount = 0; usedPrimeCount < system.primeCount; index++) {
    if (usedPrimeCount === 0 && index === system.primeCount) return undefined;
    const prime = getPrime(index);
    if (!solveModuloPrime(system, prime)) continue;
    const bigPrime = BigInt(prime);
    const inverse = getModularInverse(Number(modulus % bigPrime), prime);
    // Signed digits keep each magnitude within half of `modulus`, so negative integers are reconstructed correctly.
    for (let i = 0; i < integers.length; i++) {
      const digit = reduceModulo((residues[i] - Number(integers[i] % bigPrime)) * inverse, prime);
      if (digit !== 0) integers[i] += BigInt(digit) * modulus;
    }
    modulus *= bigPrime;
    usedPrimeCount++;
  }
  return integers;
}

function estimateBitLength(integer: bigint): number {
  return integer.toString(16).length * 4;
}

/**
 * Encloses `numerator` / `denominator` * 2^`exponent`. The radius is zero if the result is representable as a double.
 */
function encloseQuotient(numerator: bigint, denominator: bigint, exponent: number): [value: number, radius: number] {
  if (numerator === 0n) return [0, 0];
  const shift = QUOTIENT_BITS + 8 + estimateBitLength(denominator) - estimateBitLength(numerator);
  const dividend = shift > 0 ? numerator << BigInt(shift) : numerator;
  const divisor = shift > 0 ? denominator : denominator << BigInt(-shift);
  const quotient = dividend / divisor;
  const rounded = Number(quotient);
  const error = Math.abs(Number(quotient - BigInt(rounded))) + (quotient * divisor === dividend ? 0 : 1);
  const value = scaleByPowerOfTwo(rounded, exponent - shift);
  if (!Number.isFinite(value)) return [value, 0];
  const isExact = error === 0 && scaleByPowerOfTwo(value, shift - exponent) === rounded;
  return [value, isExact ? 0 : scaleRadius(error, exponent - shift)];
}

/** Returns undefined for a singular matrix. Values that overflow are infinite. */
export function computeExactSolution(system: IntegerSystem): Enclosure | undefined {
  const { n, columnShifts } = system;
  const integers = computeCramerDeterminants(system);
  if (!integers) return undefined;
  const entries = integers
    .slice(0, n)
    .map((numerator, j) => encloseQuotient(numerator, integers[n], columnShifts[n] - columnShifts[j]));
  return { values: entries.map(([value]) => value), radii: entries.map(([, radius]) => radius) };
}
