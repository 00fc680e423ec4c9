/** Cramer's rule modulo a prime, computed in doubles. */
import { SIZE_MAX } from "../../../src/contracts/numerics.ts";
import { swapEntries } from "../scratch.ts";

/** Primes are just below 2^23, so a sum of 64 products of residues is exact in a double. */
const PRIME_LIMIT = 2 ** 23;
/** Minimum number of bits per prime. The largest system needs at most 6,300 of the 35,000 primes above 2^22.9. */
export const PRIME_BITS = 22.9;

const primes: number[] = [];
const pivotInverses = new Float64Array(SIZE_MAX);

function isPrime(candidate: number): boolean {
  for (let divisor = 3; divisor * divisor <= candidate; divisor += 2) if (candidate % divisor === 0) return false;
  return true;
}

export function getPrime(index: number): number {
  for (let candidate = (primes.at(-1) ?? PRIME_LIMIT + 1) - 2; primes.length <= index; candidate -= 2) {
    if (isPrime(candidate)) primes.push(candidate);
  }
  return primes[index];
}

/** Returns a signed residue with magnitude below `prime`, for an `integer` up to 2^52.5. Much faster than `%`. */
export function reduceModulo(integer: number, prime: number): number {
  return integer - Math.floor(integer / prime + 0.5) * prime;
}

/** Uses the extended Euclidean algorithm. */
export function getModularInverse(residue: number, prime: number): number {
  let remainder = prime | 0;
  let nextRemainder = (residue < 0 ? residue + prime : residue) | 0;
  let factor = 0;
  let nextFactor = 1;
  while (nextRemainder !== 0) {
    const quotient = (remainder / nextRemainder) | 0;
    const newRemainder = remainder - quotient * nextRemainder;
    const newFactor = factor - quotient * nextFactor;
    remainder = nextRemainder;
    nextRemainder = newRemainder;
    factor = nextFactor;
    nextFactor = newFactor;
  }
  return factor;
}

/** Reduces `rows` to upper triangular form and returns the determinant. Entries are reduced modulo `prime` lazily. */
function triangularizeMatrix(rows: Float64Array, n: number, prime: number): number {
  const width = n + 1;
  let determinant = 1;
  for (let k = 0; k < n; k++) {
    let pivotRow = k;
    while (pivotRow < n && reduceModulo(rows[pivotRow * width + k], prime) === 0) pivotRow++;
    if (pivotRow === n) return 0;
    const pivotOffset = k * width;
    swapEntries(rows, width, pivotOffset, pivotRow * width);
    for (let j = k; j < width; j++) rows[pivotOffset + j] = reduceModulo(rows[pivotOffset + j], prime);
    determinant = reduceModulo((pivotRow === k ? determinant : -determinant) * rows[pivotOffset + k], prime);
    pivotInverses[k] = getModularInverse(rows[pivotOffset + k], prime);
    for (let row = pivotOffset + width; row < n * width; row += width) {
      const multiplier = reduceModulo(reduceModulo(rows[row + k], prime) * pivotInverses[k], prime);
      if (multiplier !== 0) for (let j = k + 1; j < width; j++) rows[row + j] -= multiplier * rows[pivotOffset + j];
    }
  }
  return determinant;
}

/**
 * Writes the `n` numerators of Cramer's rule and the determinant to `result`. Overwrites `rows`, the residues of [A |
 * b]. Returns false if `prime` divides the determinant.
 */
export function computeCramerResidues(rows: Float64Array, n: number, prime: number, result: Float64Array): boolean {
  const determinant = triangularizeMatrix(rows, n, prime);
  if (determinant === 0) return false;
  for (let i = n - 1; i >= 0; i--) {
    const row = i * (n + 1);
    let sum = rows[row + n];
    for (let j = i + 1; j < n; j++) sum -= rows[row + j] * result[j];
    result[i] = reduceModulo(reduceModulo(sum, prime) * pivotInverses[i], prime);
  }
  for (let i = 0; i < n; i++) result[i] = reduceModulo(result[i] * determinant, prime);
  result[n] = determinant;
  return true;
}
