/**
 * CPU time to the first failing verdict on each planted bug, for Quarrel and for tuned fast-check arbitraries. The bugs
 * and the arbitraries were written from the contracts, without access to the generators.
 */
import type { Json } from "../src/core/json.ts";
import { mixSeed } from "../src/core/random.ts";
import { type BenchmarkRow, computeMedian, getCpuMs } from "./measure.ts";
import {
  createFailurePredicate,
  DOMAINS,
  type Domain,
  runFastCheckSearch,
  runQuarrelSearch,
  type Search,
} from "./planted/searches.ts";

const PEER = "plain fast-check";
const SEARCHES = [runQuarrelSearch, runFastCheckSearch];
/**
 * The time to find a bug has a standard deviation close to its mean, so each bug gets as many seeds as the budget
 * allows.
 */
const SEEDS = { min: 5, max: 51 };
const BUDGET_MS = 1000;
const TIMEOUT_MS = 1000;
const WARM_UP_MS = 3000;
/** Below this time, the difference between the two tools is imperceptible. */
const HARD_BUG_MS = 10;
const LOSSES_SHOWN = 4;

/** Medians over the seeds. A time is Infinity if most searches timed out. */
interface BugResult {
  readonly bug: string;
  readonly quarrelMs: number;
  readonly peerMs: number;
}

/** Runs both searches on every subject, with a predicate that never ends the search. */
async function warmUpSearches(domain: Domain, bugs: readonly string[]): Promise<void> {
  for (const [seed, bug] of bugs.entries()) {
    const isFailing = createFailurePredicate(domain, bug);
    for (const runSearch of SEARCHES)
      await runSearch(domain, (input) => isFailing(input) && false, seed, WARM_UP_MS / bugs.length);
  }
}

/** Runs all searches of one tool consecutively, so that its garbage collection is not charged to the other. */
async function measureMedianMs(runSearch: Search, domain: Domain, bug: string): Promise<number> {
  const isFailing = createFailurePredicate(domain, bug);
  const isFailingOnReference = createFailurePredicate(domain);
  const durationsMs: number[] = [];
  const endMs = getCpuMs() + BUDGET_MS;
  while (
    durationsMs.length < SEEDS.min ||
    durationsMs.length % 2 === 0 ||
    (durationsMs.length < SEEDS.max && getCpuMs() < endMs)
  ) {
    // Each bug has its own seeds, so that one favorable batch does not affect all bugs.
    const seed = mixSeed(durationsMs.length, ...Buffer.from(bug));
    const { ms, input } = await runSearch(domain, isFailing, seed, TIMEOUT_MS);
    if (input !== undefined && (domain.suite.validateCase?.(input as Json) || isFailingOnReference(input))) {
      throw new Error(`The failure found for ${bug} at seed ${seed} is not caused by that bug.`);
    }
    durationsMs.push(ms <= TIMEOUT_MS ? ms : Infinity);
  }
  return computeMedian(durationsMs);
}

async function compareSearches(domain: Domain, bug: string): Promise<BugResult> {
  const quarrelMs = await measureMedianMs(runQuarrelSearch, domain, bug);
  const peerMs = await measureMedianMs(runFastCheckSearch, domain, bug);
  return { bug: `${domain.suite.name}/${bug}`, quarrelMs, peerMs };
}

function* summarizeResults(name: string, results: readonly BugResult[]): Iterable<BenchmarkRow> {
  const countDetectedBugs = (side: "quarrelMs" | "peerMs"): number =>
    results.filter((result) => result[side] < Infinity).length;
  yield {
    label: `${name}: of ${results.length} planted bugs, found within ${TIMEOUT_MS} ms each`,
    unit: "bugs",
    quarrel: countDetectedBugs("quarrelMs"),
    peer: { name: PEER, value: countDetectedBugs("peerMs") },
    target: "all",
  };
  const foundByBoth = results.filter(({ quarrelMs, peerMs }) => quarrelMs + peerMs < Infinity);
  yield {
    label: `${name}: how much sooner than ${PEER}, median of the ${foundByBoth.length} bugs that both find`,
    unit: "times",
    quarrel: computeMedian(foundByBoth.map(({ quarrelMs, peerMs }) => peerMs / quarrelMs)),
    target: "at least 10",
  };
}

function* summarizeLosses(results: readonly BugResult[]): Iterable<BenchmarkRow> {
  const losses = results
    .filter(({ quarrelMs, peerMs }) => quarrelMs >= peerMs)
    .sort((left, right) => right.quarrelMs - left.quarrelMs);
  yield { label: "Bugs that the peer finds sooner, or neither finds", unit: "bugs", quarrel: losses.length };
  for (const { bug, quarrelMs, peerMs } of losses.slice(0, LOSSES_SHOWN)) {
    yield {
      label: `the slowest of those: ${bug}`,
      unit: "CPU ms",
      quarrel: quarrelMs,
      peer: { name: PEER, value: peerMs },
    };
  }
}

export default async function* benchmarkPlantedBugs(): AsyncIterable<BenchmarkRow> {
  const allResults: BugResult[] = [];
  for (const domain of DOMAINS) {
    const bugs = Object.keys(domain.planted.witnesses);
    await warmUpSearches(domain, bugs);
    const results: BugResult[] = [];
    for (const bug of bugs) results.push(await compareSearches(domain, bug));
    allResults.push(...results);
    yield* summarizeResults(domain.suite.name, results);
  }
  yield* summarizeResults("all", allResults);
  const hardResults = allResults.filter(({ peerMs }) => peerMs > HARD_BUG_MS);
  yield* summarizeResults(`over ${HARD_BUG_MS} ms for the peer`, hardResults);
  yield* summarizeLosses(allResults);
}
