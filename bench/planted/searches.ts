/** Searches for one bug with Quarrel's generator and with fast-check, using the same subject and oracle. */
import * as fc from "fast-check";
import { getErrorMessage } from "../../src/core/errors.ts";
import type { AnySuite } from "../../src/core/suite.ts";
import { type CallResult, PASS } from "../../src/core/verdict.ts";
import { Campaign } from "../../src/engine/campaign.ts";
import { runSearch } from "../../src/engine/scheduler.ts";
import { InProcessWorker } from "../../src/engine/workers/in-process-worker.ts";
import events from "../../src/suites/events/suite.ts";
import numerics from "../../src/suites/numerics/suite.ts";
import predicates from "../../src/suites/predicates/suite.ts";
import { getCpuMs } from "../measure.ts";
import { eventsBugs } from "./events-bugs.ts";
import { eventsPeer } from "./events-peer.ts";
import { numericsBugs } from "./numerics-bugs.ts";
import { numericsPeer } from "./numerics-peer.ts";
import type { PlantedBugs } from "./planted-bugs.ts";
import { predicatesBugs } from "./predicates-bugs.ts";
import { predicatesPeer } from "./predicates-peer.ts";

export interface Domain {
  readonly suite: AnySuite;
  // biome-ignore lint/suspicious/noExplicitAny: each domain has its own cases and bug names
  readonly planted: PlantedBugs<any, any>;
  readonly peer: fc.Arbitrary<unknown>;
}

/** If the search timed out, `ms` is Infinity and `input` is undefined. */
export interface SearchResult {
  readonly ms: number;
  readonly caseCount: number;
  readonly input?: unknown;
}

export type FailurePredicate = (input: unknown) => boolean;
export type Search = (
  domain: Domain,
  isFailing: FailurePredicate,
  seed: number,
  timeoutMs: number,
) => Promise<SearchResult>;

export const DOMAINS: readonly Domain[] = [
  { suite: numerics({}), planted: numericsBugs, peer: numericsPeer },
  { suite: events(), planted: eventsBugs, peer: eventsPeer },
  { suite: predicates(), planted: predicatesBugs, peer: predicatesPeer },
];

/** Reading the clock costs about as much as evaluating a small case. */
const CASES_PER_CLOCK_CHECK = 64;

function callSubject(subject: (input: unknown) => unknown, input: unknown): CallResult {
  try {
    return { status: "returned", output: subject(input) };
  } catch (error) {
    return { status: "threw", error: { message: getErrorMessage(error), cause: "" } };
  }
}

/** Returns a predicate that is true if the suite's oracle fails the subject with `bug` on an input. */
export function createFailurePredicate(
  { suite: { oracle, reference }, planted }: Domain,
  bug?: string,
): FailurePredicate {
  const subject = planted.createSubject(bug);
  const runReference = planted.createSubject();
  return (input) => {
    const expected = oracle.computeExpected(input, reference && callSubject(runReference, input));
    return oracle.evaluateExecution(input, callSubject(subject, input), expected).kind === "fail";
  };
}

/** Passes cases to `isFailing` until the first failure or the timeout. Both tools are timed by it. */
class SearchTimer {
  result: SearchResult | undefined;
  private caseCount = 0;
  private readonly startMs = getCpuMs();
  private readonly isFailing: FailurePredicate;
  private readonly timeoutMs: number;

  constructor(isFailing: FailurePredicate, timeoutMs: number) {
    this.isFailing = isFailing;
    this.timeoutMs = timeoutMs;
  }

  /** Returns false once the search has a result. */
  testCase(input: unknown): boolean {
    if (this.result) return false;
    const caseCount = ++this.caseCount;
    if (this.isFailing(input)) this.result = { ms: getCpuMs() - this.startMs, caseCount, input };
    else if (caseCount % CASES_PER_CLOCK_CHECK === 0 && getCpuMs() - this.startMs > this.timeoutMs)
      this.result = { ms: Infinity, caseCount };
    return this.result === undefined;
  }
}

/** The engine's campaign on an in-process worker. The subject includes the oracle, so it gives no coverage feedback. */
export const runQuarrelSearch: Search = async (domain, isFailing, seed, timeoutMs) => {
  const timer = new SearchTimer(isFailing, timeoutMs);
  const runCase = (input: unknown): boolean => timer.testCase(input);
  const subjects = [{ name: "planted", summary: "", isDefault: true, load: async () => ({ run: runCase }) }];
  const oracle = { computeExpected: () => null, evaluateExecution: () => PASS, serializeExpected: () => null };
  const target = {
    suite: { ...domain.suite, reference: undefined, extractFeatures: undefined, plot: undefined, oracle, subjects },
    subjects,
    getReplayArguments: () => [],
  };
  const worker = new InProcessWorker(() => target);
  const abortController = new AbortController();
  await runSearch({
    campaigns: [new Campaign(target, { seed, runs: Number.MAX_SAFE_INTEGER })],
    workers: {
      capacity: 1,
      runTask: (task) => worker.runTask(task).finally(() => timer.result && abortController.abort()),
    },
    signal: abortController.signal,
    getElapsedSeconds: () => 0,
    onCounterexample: () => undefined,
  });
  return timer.result as SearchResult;
};

/** One fast-check run, with its default bias towards boundary values. */
export const runFastCheckSearch: Search = async ({ peer }, isFailing, seed, timeoutMs) => {
  const timer = new SearchTimer(isFailing, timeoutMs);
  const property = fc.property(peer, (input) => timer.testCase(input));
  try {
    await fc.assert(property, { seed, numRuns: Infinity, endOnFailure: true });
  } catch (error) {
    if (!timer.result) throw error;
  }
  return timer.result as SearchResult;
};
