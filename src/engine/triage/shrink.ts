/** Shrinks one failing case on its subject. */
import type { Json } from "../../core/json.ts";
import { formatSignature, hasSameCause } from "../../core/signature.ts";
import type { AnySuite } from "../../core/suite.ts";
import { type MinimizeOptions, minimizeValue } from "../../shrink/minimize.ts";
import { isCaseInDomain } from "../target.ts";
import type { Counterexample } from "../workers/tasks.ts";
import type { DiagnosedFailure, TriageContext } from "./classifier.ts";

/** Maximum timeouts and process crashes in one shrink. Each costs as much as thousands of other candidates. */
const EXECUTION_FAILURES_MAX = 80;
const CRASHES_MAX = 24;
/** A shrink restarts after a process crash. It may exceed its deadline by this long to recover its progress. */
const CATCH_UP_MS = 5000;

/** The value to shrink, and its conversion to a case. */
interface ShrinkView {
  readonly start: Json;
  readonly options: MinimizeOptions<Json>;
  toCase(value: Json): Json | undefined;
}

export function createShrinkView(
  suite: AnySuite,
  { input, origin }: Pick<Counterexample, "input" | "origin">,
): ShrinkView | undefined {
  const { passes, casePasses, rank, createCandidateFilter, codec } = suite.shrinking ?? {};
  const start: Json | undefined = codec ? codec.encode(input, origin) : input;
  if (start === undefined) {
    const isAdmissibleCase = (candidate: Json): boolean => isCaseInDomain(suite, candidate);
    return suite.canGenerate?.(input)
      ? { start: input, options: { admits: isAdmissibleCase, passes: casePasses }, toCase: (value) => value }
      : undefined;
  }
  const toCase = (value: Json): Json | undefined => (codec ? codec.decode(value) : value);
  const acceptsCandidate = createCandidateFilter?.(start);
  const isAdmissibleCase = (candidate: Json): boolean => {
    const decoded = toCase(candidate);
    if (decoded === undefined) return false;
    return (
      (codec ? !suite.validateCase?.(decoded) : isCaseInDomain(suite, decoded)) &&
      acceptsCandidate?.(candidate) !== false
    );
  };
  return { start, options: { admits: isAdmissibleCase, passes, rank }, toCase };
}

export interface ShrinkRules {
  /** Returns true if `failure`, which has the original cause, is the same bug as `previous`, the best case so far. */
  isSameBug(failure: DiagnosedFailure, previous?: DiagnosedFailure): boolean | Promise<boolean>;
  /** Returns true if there is no need to shrink beyond `failure`. */
  isFinalFailure?(failure: DiagnosedFailure): boolean;
}

export interface ShrunkCase {
  readonly smallest: DiagnosedFailure;
  /** The generator's representation of `smallest`, from which shrinking can continue. */
  readonly origin?: Json;
  /** The simplest candidate of each other cause. */
  readonly alsoFound: Counterexample[];
}

export function formatCause({ signature }: DiagnosedFailure): string {
  return formatSignature({ ...signature, differences: [] });
}

export async function shrinkFailure(
  { classifier, options, endsAt }: TriageContext,
  original: DiagnosedFailure,
  origin: Json | undefined,
  rules: ShrinkRules,
): Promise<ShrunkCase> {
  const { harness, executor } = classifier;
  const { suite } = harness;
  const classifyCase = async (input: Json | undefined): Promise<DiagnosedFailure | undefined> =>
    input === undefined ? undefined : (await classifier.classifyCases([input], options))[0];
  const view = createShrinkView(suite, { input: original.input, origin });
  // A case that was encoded and decoded may no longer fail.
  const rebuilt = view?.start === original.input ? original : await classifyCase(view?.toCase(view.start));
  if (!view || !rebuilt || !hasSameCause(rebuilt.signature, original.signature) || !(await rules.isSameBug(rebuilt))) {
    return { smallest: original, origin, alsoFound: [] };
  }

  let smallest = rebuilt;
  let isFinalFailure = rules.isFinalFailure?.(smallest);
  const otherFailures = new Map<Json, DiagnosedFailure>();
  const getCandidateSignature = async (value: Json): Promise<string | undefined> => {
    if (value === view.start) return formatCause(original);
    const failure = await classifyCase(view.toCase(value));
    if (!failure) return undefined;
    if (!hasSameCause(failure.signature, original.signature)) otherFailures.set(value, failure);
    else if (await rules.isSameBug(failure, smallest))
      [smallest, isFinalFailure] = [failure, rules.isFinalFailure?.(failure)];
    else return undefined;
    return formatCause(failure);
  };
  const shouldStop = (): boolean => {
    harness.heartbeat?.sendHeartbeat();
    const isBudgetExhausted =
      executor.executionFailureCount >= EXECUTION_FAILURES_MAX || executor.replayedCrashCount >= CRASHES_MAX;
    const isCatchingUp = executor.replayedCrashCount < options.attempt.crashRecords.length;
    return isFinalFailure || isBudgetExhausted || Date.now() > endsAt + (isCatchingUp ? CATCH_UP_MS : 0);
  };
  const shrunk = await minimizeValue(view.start, getCandidateSignature, { ...view.options, isOver: shouldStop });
  const toOrigin = (value: Json): Json | undefined => suite.shrinking?.codec && value;
  const alsoFound = shrunk.alsoFound.map(({ input }) =>
    classifier.createCounterexample(otherFailures.get(input) as DiagnosedFailure, toOrigin(input)),
  );
  return { smallest, origin: toOrigin(shrunk.smallest), alsoFound };
}
