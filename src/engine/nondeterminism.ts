/**
 * Detects the output locations at which the reference is nondeterministic, such as a UUID or a timestamp, by executing
 * failing cases again. Those locations are compared by type only. Detection is per case, because a location may be
 * random for one input and deterministic for another, as in `input.id ?? randomUUID()`.
 */
import { getTypeName } from "../core/content.ts";
import { type Path, toPointer } from "../core/json.ts";
import type { Difference, Execution, Verdict } from "../core/verdict.ts";
import type { CaseResult, TestCase } from "./harness.ts";

/**
 * The number of cases that the reference executes before the subject, to detect a clock that advances between the two.
 */
const SENTINEL_COUNT = 4;
/**
 * At a location that has never varied, the first `SAMPLE_SIZE` failures are checked, and then one in every
 * `SAMPLE_SIZE`.
 */
const SAMPLE_SIZE = 16;
/**
 * The maximum executions of one case. `varying` applies at a location that has varied, where even a random boolean must
 * not repeat by chance.
 */
const ROUNDS_MAX = { stable: 4, varying: 24 };
/** Object keys may be data, so the tables of locations are bounded. */
const PATTERNS_MAX = { counted: 10_000, reported: 16 };
/** The location pattern that is used for a failure in which the reference threw. */
const ERROR_PATTERN = "error";

export type ExecuteCases = (testCases: readonly TestCase[]) => Promise<readonly (Execution | undefined)[]>;
type FindDifferences = (expected: unknown, observed: unknown) => readonly Difference[];

interface Mismatch {
  readonly index: number;
  readonly testCase: TestCase;
  /**
   * Maps the JSON pointer of each location that varies for this case to the types that the reference has returned
   * there.
   */
  readonly varyingTypes: Map<string, Set<string>>;
  readonly varyingPatterns: Set<string>;
  verdict: Verdict;
  /** The location pattern under which `shouldSampleMismatch` counts this mismatch. */
  pattern?: string;
}

/** Returns the JSON pointer of `path` with `*` for each array index. */
function toPattern(path: Path): string {
  return toPointer(path.map((segment) => (typeof segment === "number" ? "*" : segment)));
}

/** Returns `path` and its ancestors. */
function listPrefixes(path: Path): Path[] {
  return Array.from({ length: path.length + 1 }, (_, length) => path.slice(0, length));
}

/** Merges the differences of an object with both missing and extra keys into one, because its keys are then random. */
function mergeKeyDifferences(differences: readonly Difference[]): Difference[] {
  const getParents = (side: "expected" | "observed"): Set<string> =>
    new Set(differences.filter((item) => item[side] === undefined).map(({ path }) => toPointer(path.slice(0, -1))));
  const parents = getParents("expected").intersection(getParents("observed"));
  return differences.map((difference) => {
    const path = difference.path.slice(0, -1);
    const hasRandomKey = typeof difference.path.at(-1) === "string" && parents.has(toPointer(path));
    return hasRandomKey ? { path, expected: {}, observed: {} } : difference;
  });
}

function isDifferenceExplained({ varyingTypes }: Mismatch, { path, observed }: Difference): boolean {
  return listPrefixes(path).some((prefix) => {
    const types = varyingTypes.get(toPointer(prefix));
    return types !== undefined && (prefix.length < path.length || types.has(getTypeName(observed)));
  });
}

function getDifferences({ verdict }: Mismatch): readonly Difference[] {
  return (verdict.kind === "fail" && verdict.getDifferences?.()) || [];
}

export class NondeterminismDetector {
  private sentinels: readonly TestCase[] | undefined;
  private readonly varyingPatterns = new Set<string>();
  private readonly reportedPatterns = new Set<string>();
  private readonly failureCounts = new Map<string, number>();
  private readonly findDifferences: FindDifferences;

  constructor(findDifferences: FindDifferences) {
    this.findDifferences = findDifferences;
  }

  /** Returns the cases that the reference must execute before the subject does. */
  selectSentinels(testCases: readonly TestCase[]): readonly TestCase[] {
    if (this.sentinels || testCases.length === 0) return [];
    this.sentinels = testCases.slice(0, SENTINEL_COUNT);
    return this.sentinels;
  }

  /** Replaces, in place, the results whose verdicts depend on nondeterminism of the reference. */
  async reviseResults(
    results: (CaseResult | undefined)[],
    executeReference: ExecuteCases,
    executeSubject: ExecuteCases | undefined,
  ): Promise<void> {
    let mismatches = results.flatMap((result, index): Mismatch | [] => {
      if (result?.verdict.kind !== "fail") return [];
      const { testCase, execution, verdict } = result;
      const isError = testCase.reference?.status === "threw" && execution.status === "returned";
      if (!isError && !verdict.ignoreDifferences) return [];
      return { index, testCase, verdict, varyingTypes: new Map(), varyingPatterns: new Set() };
    });
    for (let round = 0; round < ROUNDS_MAX.varying; round++) {
      const { varying = [], sampled = [] } = Object.groupBy(mismatches, (mismatch) => {
        if (this.isAtVaryingLocation(mismatch)) return "varying";
        return round < ROUNDS_MAX.stable && this.shouldSampleMismatch(mismatch) ? "sampled" : "skipped";
      });
      if (varying.length + sampled.length === 0) return;
      // The subject runs before the reference, so that a clock change that the subject observes also affects the
      // reference.
      const compared = varying.filter(({ testCase }) => testCase.reference?.status === "returned");
      if (executeSubject && round > 0 && compared.length > 0) {
        const executions = await executeSubject(compared.map(({ testCase }) => testCase));
        for (const [index, mismatch] of compared.entries()) this.applySubjectExecution(mismatch, executions[index]);
      }
      const selected = [...varying, ...sampled];
      const sentinels = round === 0 && sampled.length > 0 ? (this.sentinels ?? []) : [];
      const executions = await executeReference([...selected.map(({ testCase }) => testCase), ...sentinels]);
      for (const [index, sentinel] of sentinels.entries())
        this.recordVariation(sentinel.reference, executions[selected.length + index]);
      for (const [index, mismatch] of selected.entries()) {
        this.applyReferenceExecution(mismatch, executions[index]);
        results[mismatch.index] = { ...(results[mismatch.index] as CaseResult), verdict: mismatch.verdict };
      }
      mismatches = mismatches.filter(({ verdict }) => verdict.kind === "fail");
    }
  }

  private hasPathVaried(path: Path): boolean {
    return listPrefixes(path).some((prefix) => this.varyingPatterns.has(toPattern(prefix)));
  }

  private isAtVaryingLocation(mismatch: Mismatch): boolean {
    if (this.varyingPatterns.size === 0) return false;
    if (mismatch.testCase.reference?.status === "threw") return this.varyingPatterns.has(ERROR_PATTERN);
    return getDifferences(mismatch).some(({ path }) => this.hasPathVaried(path));
  }

  /**
   * Returns true if `mismatch` should be checked. Only its first difference is counted, because one real difference
   * fails the case.
   */
  private shouldSampleMismatch(mismatch: Mismatch): boolean {
    const [difference] = getDifferences(mismatch);
    mismatch.pattern ??= difference ? toPattern(difference.path) : ERROR_PATTERN;
    const { pattern } = mismatch;
    if (this.failureCounts.size > PATTERNS_MAX.counted) this.failureCounts.clear();
    const count = (this.failureCounts.get(pattern) ?? 0) + 1;
    this.failureCounts.set(pattern, count);
    return count <= SAMPLE_SIZE || count % SAMPLE_SIZE === 0;
  }

  /** Returns the differences between two executions of one case by the reference. */
  private recordVariation(first: Execution | undefined, second: Execution | undefined): Difference[] {
    if (first?.status !== "returned" || second?.status !== "returned" || first.httpStatus !== second.httpStatus)
      return [];
    const differences = mergeKeyDifferences(this.findDifferences(first.output, second.output));
    if (this.varyingPatterns.size > PATTERNS_MAX.counted) this.varyingPatterns.clear();
    for (const { path } of differences) this.varyingPatterns.add(toPattern(path));
    return differences;
  }

  private addVaryingLocation(mismatch: Mismatch, path: Path, values: readonly unknown[]): void {
    const types = mismatch.varyingTypes.getOrInsertComputed(toPointer(path), () => new Set());
    for (const value of values) types.add(getTypeName(value));
    const pattern = toPattern(path);
    if (this.reportedPatterns.size < PATTERNS_MAX.reported) this.reportedPatterns.add(pattern);
    mismatch.varyingPatterns.add(this.reportedPatterns.has(pattern) ? pattern : "other paths");
  }

  /**
   * Marks a varying location at which `execution` now equals the reference's output: the earlier difference came from a
   * clock.
   */
  private applySubjectExecution(mismatch: Mismatch, execution: Execution | undefined): void {
    const { reference } = mismatch.testCase;
    if (reference?.status !== "returned" || execution?.status !== "returned") return;
    const paths = this.findDifferences(reference.output, execution.output).map(({ path }) => path);
    const pointers = new Set(paths.map(toPointer));
    const ancestors = new Set(paths.flatMap(listPrefixes).map(toPointer));
    for (const { path, expected } of getDifferences(mismatch)) {
      const stillDiffers =
        ancestors.has(toPointer(path)) || listPrefixes(path).some((prefix) => pointers.has(toPointer(prefix)));
      if (!stillDiffers && this.hasPathVaried(path)) this.addVaryingLocation(mismatch, path, [expected]);
    }
  }

  private applyReferenceExecution(mismatch: Mismatch, execution: Execution | undefined): void {
    const { testCase, verdict, varyingTypes, varyingPatterns } = mismatch;
    if (testCase.reference?.status === "threw" && execution?.status === "returned") {
      this.varyingPatterns.add(ERROR_PATTERN);
      mismatch.verdict = { kind: "undecided", reason: "the reference rejects the case only sometimes" };
      return;
    }
    for (const { path, expected, observed } of this.recordVariation(testCase.reference, execution))
      this.addVaryingLocation(mismatch, path, [expected, observed]);
    if (varyingTypes.size === 0 || verdict.kind !== "fail" || !verdict.ignoreDifferences) return;
    mismatch.verdict = verdict.ignoreDifferences((difference) => isDifferenceExplained(mismatch, difference));
    if (mismatch.verdict.kind !== "pass") return;
    const patterns = [...varyingPatterns].sort().join(", ");
    mismatch.verdict = varyingTypes.has("")
      ? { kind: "undecided", reason: "the whole output of the reference is nondeterministic" }
      : { kind: "pass", reason: `the reference is nondeterministic at ${patterns}, where only types are compared` };
  }
}
