/** Approximate equality of numbers, by location in an output. */
import { type Path, parsePointer } from "../../src/core/json.ts";

type Numeric = number | bigint;

/** Two numbers are considered equal if `|a - b| <= absolute + relative * max(|a|, |b|)`. */
export interface Tolerance {
  readonly absolute?: number;
  readonly relative?: number;
}

/** Each key of `paths` is a JSON pointer to a subtree, in which `*` matches any one segment. */
export type ToleranceRules = Tolerance & { readonly paths?: Readonly<Record<string, Tolerance>> };

/** Returns true if `path` is at or under `pattern`, in which `*` matches any one segment. */
export function startsWithPattern(path: Path, pattern: readonly string[]): boolean {
  return (
    pattern.length <= path.length &&
    pattern.every((segment, depth) => segment === "*" || segment === String(path[depth]))
  );
}

/** Big integers that round to the same double may still differ by a large amount. */
function getAbsoluteDifference(left: Numeric, right: Numeric): number {
  const isInteger = (value: Numeric): boolean => typeof value === "bigint" || Number.isInteger(value);
  const hasBigint = typeof left === "bigint" || typeof right === "bigint";
  return Math.abs(
    hasBigint && isInteger(left) && isInteger(right)
      ? Number(BigInt(left) - BigInt(right))
      : Number(left) - Number(right),
  );
}

function isWithinTolerance(left: Numeric, right: Numeric, { absolute = 0, relative = 0 }: Tolerance): boolean {
  const difference = getAbsoluteDifference(left, right);
  const magnitude = Math.min(Number.MAX_VALUE, Math.max(Math.abs(Number(left)), Math.abs(Number(right))));
  return Number.isFinite(difference) && difference <= absolute + relative * magnitude;
}

/** The rule with the longest matching pointer applies. The sign of zero is ignored. */
export function createNumberComparator(
  tolerance: ToleranceRules = {},
): (path: Path, expected: Numeric, observed: Numeric) => boolean {
  const rules = Object.entries(tolerance.paths ?? {})
    .map(([pointer, pathTolerance]) => ({ pattern: parsePointer(pointer), pathTolerance }))
    .sort((left, right) => right.pattern.length - left.pattern.length);
  return (path, expected, observed) => {
    if (expected <= observed && expected >= observed) return true;
    const pathTolerance = rules.find(({ pattern }) => startsWithPattern(path, pattern))?.pathTolerance ?? tolerance;
    return (
      Boolean(pathTolerance.absolute || pathTolerance.relative) && isWithinTolerance(expected, observed, pathTolerance)
    );
  };
}
